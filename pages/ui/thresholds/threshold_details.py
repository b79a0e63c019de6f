"""What lies below the live panel: the test, pinned thresholds, and depth one click away."""

import html
from collections.abc import Callable
from functools import partial

import streamlit as st

from evalcore import phrasing
from evalcore.blocks import Text, chart, plain
from evalcore.charts import curves
from evalcore.evaluation import input_rows
from evalcore.evaluation.scope import of_the_slider
from evalcore.session import forms, freezing
from evalcore.session.state import Session
from evalcore.topics import guide, standard_tables
from evalcore.topics.thresholds import threshold
from evalcore.topics.wording import chosen_how
from pages.ui import draw, row_reader
from pages.ui.number_box import percent_box
from pages.ui.state import button, setting


def freeze_button(session: Session) -> None:
    if session.evaluation.test_hidden:
        label = "Freeze again" if session.form.freeze else "Freeze and test"
        text = "Fix this threshold, and reveal how it does on the test rows."
        button(label, freezing.freeze, type="primary", help=text)


def test_verdict(session: Session, name: str) -> None:
    """One line above the panel. Its table is below, so that the panel stays in the window."""
    evaluation = session.evaluation
    if not (session.form.freeze and evaluation.dataset.subsets[1:]):
        return
    with st.container(key="test_verdict", horizontal=True, vertical_alignment="center"):
        if evaluation.tested:
            draw.text(f"Frozen. {threshold.test_verdict(evaluation, name)}")
        else:
            draw.text(
                "The threshold or the rows changed since the freeze, so the report has no test."
            )
            if freezing.as_frozen(session):
                button("Back to the frozen threshold", freezing.return_to_frozen, type="tertiary")


def test_result(session: Session, name: str) -> None:
    frozen = freezing.as_frozen(session)
    if frozen and name in frozen.choices:
        with st.container(border=True, key="test_result", gap=None):
            choice = f"Frozen at {frozen.as_shown(name)}, {chosen_how(frozen, name)}."
            draw.text(f"{choice} {threshold.test_verdict(frozen, name)}")
            draw.blocks([threshold.verification(frozen, name)])


def pin_button(name: str) -> None:
    text = "Keep this threshold below, to compare it with others."
    button("Pin", forms.pin, name, icon=":material/push_pin:", help=text)


def pinned(session: Session, name: str) -> None:
    pins = [policy for policy in session.evaluation.pins if policy.score.name == name]
    if pins:
        with st.container(border=True, key="pinned", gap=None):
            draw.blocks(
                threshold.pinned(session.evaluation.of(session.evaluation.choosing, name), pins)
            )
            button("Clear the pins", forms.clear_pins, name, type="tertiary")


def tabs(session: Session, name: str) -> None:
    evaluation, analysis = session.evaluation, session.evaluation.choosing.analyses[name]
    # The first is open unasked, so it is the one that takes no time.
    panes: dict[str, Callable[[Session, str], None]] = {
        "Which metric when": lambda session, name: draw.blocks(guide.GUIDE)
    }
    if "f1" in evaluation.family.metrics:
        if analysis.has_scores:
            panes["Other thresholds"] = _other_thresholds
        panes |= {
            "Another prevalence": _prevalence,
            "All metrics": _all_metrics,
        }
    panes["Rows in a cell"] = _rows
    draw.tabs({title: partial(pane, session, name) for title, pane in panes.items()}, "details")


def _other_thresholds(session: Session, name: str) -> None:
    _best_thresholds(session, name)
    evaluation = session.evaluation
    figure = partial(
        curves.against_threshold,
        evaluation.for_goals(evaluation.choosing)[name],
        evaluation.choices[name].policy.mark,
        evaluation.settings.costs,
    )
    scope = of_the_slider(evaluation.choosing, evaluation.settings)
    draw.blocks([chart("Metrics against the threshold", figure, scope)])


def _all_metrics(session: Session, name: str) -> None:
    evaluation = session.evaluation
    diagnostic = standard_tables.diagnostic(
        evaluation.of(evaluation.reported, name), evaluation.pins
    )
    draw.blocks([Text("Diagnostic accuracy", "heading"), diagnostic])
    others = threshold.all_metrics(evaluation, name, but=standard_tables.DIAGNOSTIC)
    draw.blocks([Text("The other metrics", "heading"), *others[1:]])


def _best_thresholds(session: Session, name: str) -> None:
    offered = forms.offered(session, name)
    # From the strictest down, so that the table reads as one trade-off.
    choices = dict(sorted(offered.items(), key=lambda item: item[1].cuts, reverse=True))
    labels = {goal: phrasing.capital(goal.phrase) for goal in choices}
    grid = threshold.side_by_side(
        session.evaluation.of(session.evaluation.choosing, name),
        {labels[goal]: policy for goal, policy in choices.items()},
        without=("tp", "tn", "fbeta"),
    )

    first = "banded" if session.evaluation.choices[name].policy.reviews else ""

    def figures(cells: list[str]) -> None:
        threshold, *others = map(html.escape, cells)
        spans = "".join(f"<span>{cell}</span>" for cell in others)
        st.html(f'<div class="goal-figures"><span class="{first}">{threshold}</span>{spans}</div>')

    with st.container(key="goal_table", gap="xxsmall"):
        with st.container(horizontal=True):
            st.text("Click a goal to set the slider", width=420)
            figures(list(grid.header[1:]))
        for goal, row in zip(choices, grid.rows, strict=True):
            with st.container(horizontal=True, vertical_alignment="center"):
                button(labels[goal], forms.set_goal, name, goal, width=420)
                figures([plain(cell) for cell in row[1:]])
        draw.blocks([Text(grid.scope, "aside")] if grid.scope else [])


def _prevalence(session: Session, name: str) -> None:
    draw.text(
        "Precision depends on how common the positives are. If they will be rarer or commoner in "
        "use than in this file, type their share, and the figures are restated for it."
    )
    percent_box(
        "Share of positives expected in use",
        "prevalence",
        session.evaluation.settings.prevalence,
        setting("prevalence"),
        width=280,
    )
    draw.blocks(
        threshold.other_prevalence(session.evaluation.of(session.evaluation.reported, name))
    )


def _rows(session: Session, name: str) -> None:
    subset, names = session.evaluation.choosing, dict(session.evaluation.family.cells)
    point = session.evaluation.of(subset, name).point
    if point.policy.reviews:
        names |= {"fn": "Missed", "tn": "Rightly cleared", "review": "Reviewed"}
    if st.session_state.get("cell") not in names:
        st.session_state["cell"] = "fp"
    cell = st.segmented_control(
        "The rows of",
        list(names),
        format_func=names.__getitem__,
        required=True,
        key="cell",
        persist_state="session",
    )
    if session.evaluation.settings.prevalence:
        draw.text("These are the file's own rows, so there are not as many as the matrix expects.")
    row_reader.show(subset, input_rows.in_cell(subset, point, cell or "fp"), "cell")
