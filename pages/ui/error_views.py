"""The tabs of the Errors page."""

from dataclasses import replace
from functools import partial

import streamlit as st

from evalcore.blocks import Grid, Text, metrics_across, scoped
from evalcore.columns.predictions.periods import UNITS
from evalcore.columns.roles import ROLES
from evalcore.columns.rules.proposals import offered
from evalcore.evaluation import input_rows
from evalcore.evaluation.rows.subset import Subset
from evalcore.evaluation.runs import where_runs_differ
from evalcore.evaluation.standard_tables import group_ratios
from evalcore.report.writers.markdown import escaped
from evalcore.session import forms, roles
from evalcore.session.state import Session
from evalcore.stats.metrics import METRICS
from evalcore.topics import raters as rater_topic
from evalcore.topics import standard_tables
from evalcore.topics.groups import segments as wording
from evalcore.topics.groups import weak_spots as spots
from evalcore.topics.groups.folds import each_fold
from evalcore.topics.groups.over_time import by_period
from evalcore.topics.groups.weak_spots import describe_slice
from evalcore.topics.monitoring import group_drift
from pages.ui import draw, pickers, row_reader, state
from pages.ui.upload import upload_views


def segment_columns(session: Session) -> list[str]:
    dataset, chosen = session.evaluation.dataset, session.evaluation.settings.by
    return list(dict.fromkeys([*dataset.left_aside, *ROLES["time"].held(dataset.columns), *chosen]))


def segment_control(session: Session) -> None:
    shown = state.bound("by", list(session.evaluation.settings.by), state.setting("by"))
    columns = segment_columns(session)
    st.multiselect(
        "Split the results by", columns, placeholder="Choose a column", width=340, **shown
    )


def segments(session: Session, subset: Subset) -> None:
    evaluation, chosen = session.evaluation, list(session.evaluation.settings.by)
    if not segment_columns(session):
        draw.text(
            "This file has no other column to split by. Export one, such as a region or an age, "
            "beside the predictions."
        )
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        segment_control(session)
        words = {"": "The usual ones"} | {m: METRICS[m].label for m in evaluation.segment_metrics}
        metric = st.selectbox(
            "Metric",
            words,
            format_func=words.__getitem__,
            width=200,
            key="segment_metric",
            persist_state="session",
        )
        name = pickers.subject(session, evaluation.subjects, subset)
    if not chosen:
        _first_look(session, subset, name, metric or None)
    if len(chosen) > 1:
        st.checkbox(
            "Also cross them",
            **state.bound("intersect", evaluation.settings.intersect, state.setting("intersect")),
        )
    for column in evaluation.settings.segmented_by:
        if len(chosen) > 1:
            draw.blocks([Text(f"By {column}", "heading")])
        draw.blocks(wording.segments(evaluation, subset, column, name, metric or None))
        if subset is evaluation.reported:
            draw.blocks(group_drift.in_segments(evaluation, name, column))
        if "one_class" in evaluation.traits:
            ratios = partial(_ratios, session, subset, column, name)
            draw.fold("Ratios against a reference group", f"ratios {column}", ratios)
        parts = subset.segments(column)
        group = st.selectbox(
            "Read the rows of", parts, None, key=f"group {column}", placeholder="a group", width=280
        )
        if group is not None:
            model = name if name in evaluation.models else evaluation.first_model
            row_reader.show(
                parts[group],
                input_rows.in_group(evaluation.of_model(parts[group], model)),
                f"group {column}",
            )


def _first_look(session: Session, subset: Subset, name: str, metric: str | None) -> None:
    """Until a column is chosen, a likely one is shown, and stays out of the report."""
    column = session.evaluation.dataset.likely_segment
    if column is None or column not in subset.source.table.names:
        draw.text(
            "See for whom the model works: pick a column such as a region or an amount. Every "
            "group gets the same threshold. Here are its mistakes"
            f"{' on the rows that have a label' if subset.scored.share_unlabelled else ''}."
        )
        wrong = input_rows.of_classes(session.evaluation, subset, name, None, None)
        row_reader.show(subset, wrong, "mistakes")
        return
    with draw.line():
        draw.blocks([Text(f"By {column}, as a first look", "heading")])
        state.button("Put this in the report", state.setting("by"), [column], key="keep_segments")
    draw.blocks(wording.segments(session.evaluation, subset, column, name, metric))


def _ratios(session: Session, subset: Subset, column: str, name: str) -> None:
    evaluation = session.evaluation

    def against(now: Session, group: str) -> Session:
        return forms.change(
            now, reference=dict(now.form.options.get("reference") or ()) | {column: group}
        )

    groups = {group: group for group in subset.segments(column)}
    reference = group_ratios(evaluation.of(subset, name), column)[0]
    state.choice("Reference group", f"reference {column}", groups, reference, against, width=220)
    draw.blocks(standard_tables.between_groups(evaluation.of(subset, name), column))


def raters(session: Session, subset: Subset) -> None:
    evaluation = session.evaluation
    model = pickers.subject(session, evaluation.models, subset)
    for text in rater_topic.verdict(evaluation, subset, model):
        draw.text(text, lead=True)
    draw.blocks(rater_topic.details(evaluation, subset, model))
    parts = input_rows.by_consensus(evaluation.of_model(subset, model))
    which = st.segmented_control(
        "Read the rows", list(parts), format_func=str.capitalize, key="consensus"
    )
    if which in parts:
        row_reader.show(subset, parts[which], "consensus")


def runs(session: Session, subset: Subset) -> None:
    evaluation = session.evaluation
    model = evaluation.of(subset, pickers.subject(session, evaluation.subjects, subset))
    each = {name: evaluation.of(subset, name).headline for name in evaluation.subjects}
    grid = metrics_across(evaluation.subject_noun.capitalize(), each, ("accuracy", "run_agreement"))
    draw.blocks(
        [
            *scoped([grid], evaluation.scope(subset)),
            Text("The cases on which its runs differ", "heading"),
        ]
    )
    row_reader.show(subset, where_runs_differ(subset, model.answers.given), "runs", "Case by case")


def folds(session: Session) -> None:
    evaluation = session.evaluation
    name = pickers.subject(session, evaluation.subjects, evaluation.choosing)
    draw.blocks(each_fold(evaluation, name))


def weak_spots(session: Session, subset: Subset) -> None:
    evaluation = session.evaluation
    with draw.line():
        model = pickers.subject(session, evaluation.models, subset)
        st.checkbox(
            "Put this in the report",
            **state.bound(
                "find_slices", evaluation.settings.find_slices, state.setting("find_slices")
            ),
        )
    with st.spinner("Searching…"):
        search = spots.weak_spots(evaluation.of_model(subset, model))
    draw.text(spots.verdict(search), lead=True)
    if not search.slices:
        draw.blocks([Text(spots.method(search), "aside")])
        return
    names = [describe_slice(found) for found in search.slices]
    rows = [[name, *spots.figures(found)] for name, found in zip(names, search.slices, strict=True)]
    scope = evaluation.scope(subset)
    draw.blocks([Grid(["Rows where", *spots.FIGURES], rows, spots.method(search), scope=scope)])
    place = st.pills(
        "Show the rows where",
        range(len(names)),
        format_func=lambda i: escaped(names[i]),
        key=f"slice {hash(tuple(names))}",
    )
    if place is not None:
        row_reader.show(
            subset,
            input_rows.in_group(evaluation.of_model(subset, model), search.slices[place].mask),
            "weak spot",
        )


def date_columns(session: Session) -> list[str]:
    dataset = session.evaluation.dataset
    others = offered(dataset.head, replace(dataset.columns, time=None), "time")
    return list(dict.fromkeys([*ROLES["time"].held(dataset.columns), *others]))


def date_controls(session: Session) -> None:
    evaluation, columns = session.evaluation, session.evaluation.dataset.columns
    words: dict[str | None, str] = {None: "(none)"} | {name: name for name in date_columns(session)}
    state.choice(
        "Dates",
        "time",
        words,
        columns.time,
        lambda now, name: roles.assign(now, "time", [name] if name else []),
        width=220,
    )
    if columns.time:
        units: dict[str | None, str] = {None: "Automatic"} | {
            unit: unit.capitalize() for unit in UNITS[::-1]
        }
        state.choice(
            "Period",
            "period",
            units,
            evaluation.settings.period,
            state.setting("period"),
            width=150,
        )


def over_time(session: Session) -> None:
    evaluation = session.evaluation
    columns, pending = evaluation.dataset.columns, session.pending
    if pending and pending.error and pending.work.files is session.opened.files:
        upload_views.problem(session, pending.error)  # such as whether the day comes first
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        date_controls(session)
        if columns.time:
            if not columns.split and not evaluation.dataset.test_table:
                shown = state.bound("split_at", columns.split_at or "", roles.set_split_date)
                st.text_input(
                    "Hold out for testing from",
                    placeholder="2026-05-01",
                    width=200,
                    autocomplete="off",
                    **shown,
                )
            name = pickers.subject(session, evaluation.subjects)
    if not columns.time:
        draw.text("Choose the column of dates to see whether the results change over time.")
        return
    if evaluation.test_hidden:
        draw.text("The test rows show here once the threshold is frozen.")
    draw.blocks([*by_period(evaluation, name), *group_drift.over_time(evaluation, name)])
