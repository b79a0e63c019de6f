"""The controls for a policy that is more than one threshold on the file's own score."""

from dataclasses import replace
from functools import partial

import streamlit as st

from evalcore import phrasing
from evalcore.columns.predictions.groupings import MISSING
from evalcore.parsing import threshold_text
from evalcore.session import forms
from evalcore.session.state import Session
from evalcore.stats.metrics import CHOOSABLE, METRICS
from evalcore.stats.thresholds.constraints import Constraint, parse_constraint
from evalcore.stats.thresholds.goals import Goal
from evalcore.topics import story
from evalcore.topics.thresholds import group_thresholds, threshold
from pages.ui import draw, live
from pages.ui.number_box import number_box, text_box
from pages.ui.state import bound, button, choice, setting
from pages.ui.thresholds import goals

_METHODS = {
    "": "As it is",
    "logistic": "Logistic",
    "isotonic": "Isotonic",
    "temperature": "Temperature",
}
_FIRST_TARGET = Constraint(CHOOSABLE["recall"], ">=", 0.95)


def more(session: Session, name: str) -> None:
    evaluation, settings = session.evaluation, session.evaluation.settings
    panel = st.popover("More", key="more", on_change="rerun")
    if not panel.open:  # a closed one would keep its old values, and send them again
        return
    with panel:
        if "confusions" in evaluation.traits:
            st.checkbox(
                "A threshold for each predicted class",
                **bound(
                    "per_class",
                    not evaluation.choices[name].policy.slides,
                    setting("per_class"),
                ),
            )
            return
        banded, column = (
            evaluation.choices[name].policy.reviews,
            evaluation.choices[name].policy.column,
        )
        text = (
            "A second handle: clear the rows below it, and have a person review those in between."
        )
        st.checkbox(
            "A band for review",
            help=text,
            disabled=bool(column),
            **bound("band", banded, forms.set_band),
        )
        columns = [*evaluation.dataset.group_columns, *filter(None, [column])]
        if columns and "one_class" in evaluation.traits:
            each = {None: "One threshold for all"} | {c: f"One for each {c}" for c in columns}
            change = setting("threshold_by")
            choice("Thresholds", "threshold_by", each, column, change, width=280, disabled=banded)
        amounts = dict.fromkeys(
            [*evaluation.dataset.spare_numbers, *filter(None, [settings.scale_by])]
        )
        if amounts:
            words = {None: "its score"} | {
                column: f"its probability × {column}" for column in amounts
            }
            choice(
                "Flag a row by",
                "scale_by",
                words,
                settings.scale_by,
                setting("scale_by"),
                width=280,
            )


def band_form(session: Session, name: str) -> None:
    evaluation, settings = session.evaluation, session.evaluation.settings
    if not evaluation.choices[name].policy.reviews:
        return
    rules, goal = (
        [parse_constraint(rule, CHOOSABLE) for rule in settings.lower_subject_to],
        forms.goal_shown(session, name),
    )

    def put(i: int, now: Session, *new: Constraint) -> Session:
        return forms.set_lower_target(now, (*rules[:i], *new, *rules[i + 1 :]))

    with draw.line():
        for i, rule in enumerate(rules):
            st.text("and" if i else "Flagged and reviewed together have")
            goals.constraint_widgets(
                "lower" + (f" {i + 1}" if i else ""),
                rule,
                {n: m for n, m in CHOOSABLE.items() if n != "cost"},
                partial(put, i),
            )
            button("Remove", partial(put, i), key=f"remove lower{i}", type="tertiary")
        if settings.costed:
            st.text("A review costs")
            number_box(
                "Cost of a review",
                "cost_review",
                settings.cost_review,
                lambda now, price: forms.set_costs(now, cost_review=price or 0.0),
                80,
                empty="nothing",
            )
        if goal and forms.mode_for(session, name) == "cost":
            _review_limit(name, goal)
        if not rules:
            button(
                "A target for the lower threshold",
                partial(put, 0),
                _FIRST_TARGET,
                type="tertiary",
                icon=":material/add:",
            )


def _review_limit(name: str, goal: Goal) -> None:
    def limited(now: Session, most: float | None) -> Session:
        limits = () if most is None else (Constraint(METRICS["reviewed"], "<=", most),)
        return forms.set_limits(now, name, goal.at_one_threshold.constraints + limits)

    held = next((c.bound for c in goal.constraints if not c.metric.parts), None)
    st.text("Review at most")
    number_box("Review at most", "review_limit", held, limited, 85, "count", "no limit")


def each_class(session: Session, name: str) -> None:
    """In place of the slider, where each class has a threshold of its own."""
    evaluation = session.evaluation
    typed = {
        label: threshold_text(t) for label, t in evaluation.choices[name].policy.by_handle.items()
    }
    draw.text(" ".join(story.abstaining(evaluation, evaluation.choosing, name)), lead=True)
    with draw.line():
        st.text("Answer")
        label = st.selectbox(
            "Predicted class", list(typed), width=240, label_visibility="collapsed", key="own_class"
        )
        st.text("from a confidence of")
        text_box(
            "Threshold of the class",
            "class_threshold",
            typed[label],
            lambda now, text: forms.set_threshold(now, name, text, label),
            190,
            2,
        )
    draw.blocks(threshold.each_class(evaluation.of(evaluation.choosing, name)))


def each_group(session: Session, name: str) -> None:
    """The slider is for the group that is picked."""
    model = session.evaluation.of(session.evaluation.choosing, name)
    policy = model.point.policy
    groups = {
        g: g for g, (rows, _) in model.point.groups.items() if g != MISSING and rows.sweep.total
    }
    group = session.group if session.group in groups else next(iter(groups), None)
    with draw.line():
        if groups:
            st.text(f"Move the threshold of {policy.column}")
            choice(
                "Group", "group", groups, group, _picked, width=200, label_visibility="collapsed"
            )
        st.text("Shared threshold, for groups without their own")
        shared = partial(_moved, name, policy.handles[0])
        text_box("Shared threshold", "shared", threshold_text(policy.threshold), shared, 130, 2)
    if groups:
        live.live_panel(session, name, group)
    draw.blocks([group_thresholds.each_group(model)])


def _picked(session: Session, group: str) -> Session:
    return replace(session, group=group)


def recalibration(session: Session, name: str) -> None:
    st.text("Recalibrate")
    st.segmented_control(
        "Recalibrate",
        list(_METHODS),
        format_func=_METHODS.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bound(
            "recalibrate",
            session.evaluation.settings.recalibrate or "",
            lambda now, method: forms.recalibrate(now, name, method or None),
        ),
    )


def each_threshold(session: Session, name: str) -> None:
    """In place of the slider, where the thresholds are no points on a curve."""
    policy = session.evaluation.choices[name].policy
    if "confusions" in session.evaluation.traits:
        each_class(session, name)
        return
    draw.text(f"Flag a row when {policy}.", lead=True)
    with draw.line():
        for handle, value in policy.by_handle.items():
            label = phrasing.capital(handle.replace("_", " "))
            st.text(label)
            text_box(label, handle, threshold_text(value), partial(_moved, name, handle), 190, 2)
    draw.blocks(threshold.all_metrics(session.evaluation, name)[:1])


def _moved(name: str, handle: str, session: Session, typed: str) -> Session:
    return forms.set_threshold(session, name, typed, handle)
