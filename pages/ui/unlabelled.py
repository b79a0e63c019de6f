"""New rows without a truth, beside an earlier report."""

from functools import partial
from pathlib import PurePath
from typing import Literal

import streamlit as st

from evalcore.blocks import Notes, Text
from evalcore.evaluation.evaluation import Evaluation
from evalcore.parsing import threshold_text
from evalcore.policy.apply_file import apply_to_table
from evalcore.report import files
from evalcore.session import forms
from evalcore.session.state import Session
from evalcore.topics.findings import findings
from evalcore.topics.monitoring import group_drift, months, unlabelled_rows
from pages.ui import apply_form, draw, error_views, pickers, state
from pages.ui.number_box import text_box
from pages.ui.upload import roles_form


def show(session: Session) -> None:
    evaluation = session.evaluation
    name = evaluation.dataset.table.name
    earlier = f", by the report on {evaluation.saved.file}" if evaluation.saved else ""
    downloads: dict[str, tuple[str, Literal["primary", "secondary"]]] = {
        ".html": ("Download the report", "primary"),
        ".json": ("JSON", "secondary"),
    }
    with draw.line():
        draw.blocks([Text(name + earlier, "heading")])
        for suffix, (label, kind) in downloads.items():
            content = partial(files.render, evaluation, suffix)
            file_name = f"{PurePath(name).stem}-report{suffix}"
            st.download_button(label, content, file_name, type=kind, on_click="ignore")
        st.download_button(
            "Download the decisions",
            partial(_decisions, evaluation),
            f"{PurePath(name).stem}-decisions.csv",
            key="own_decisions",
            on_click="ignore",
        )
    if evaluation.has_truth:
        _what_is_assumed(session)
    names = evaluation.deciding_first(evaluation.subjects)
    noted = [finding for finding in findings(evaluation) if finding.code != "default_applied"]
    draw.blocks([*unlabelled_rows.as_far_as_known(evaluation, names), Notes(noted)])
    if labelled := unlabelled_rows.which_have_a_label(evaluation):
        draw.blocks(labelled.blocks)
    st.page_link("pages/label.py", label="Choose rows to label", icon=":material/arrow_forward:")
    _by_group(session)
    if history := months.month_by_month(evaluation):
        draw.blocks([Text(history.title, "heading"), *history.blocks])
    with st.expander("Apply the threshold: to rows, in Python or in SQL"):
        pickers.deciding(session)
        apply_form.apply_it(session)


def _what_is_assumed(session: Session) -> None:
    evaluation, name = session.evaluation, session.evaluation.first_model

    def moved(now: Session, typed: str) -> Session:
        return forms.set_threshold(now, name, typed)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        roles_form.unlabelled(session)
        if evaluation.positive and (policy := evaluation.choices[name].policy).adjustable:
            st.text("Threshold")
            text_box(
                "Threshold", "blind_threshold", threshold_text(policy.threshold), moved, 130, 2
            )


def _by_group(session: Session) -> None:
    evaluation, chosen = session.evaluation, list(session.evaluation.settings.by)
    columns = list(dict.fromkeys([*evaluation.dataset.left_aside, *chosen]))
    if not (columns or error_views.date_columns(session)):
        return
    draw.blocks([Text("By segment and period", "heading")])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shown = state.bound("by", chosen, state.setting("by"))
        st.multiselect(
            "Split the rows by", columns, placeholder="Choose a column", width=340, **shown
        )
        if error_views.date_columns(session):
            error_views.date_controls(session)
    draw.blocks(group_drift.every_row_by_group(evaluation).blocks)


def _decisions(evaluation: Evaluation) -> bytes:
    return apply_to_table(evaluation.dataset.table, evaluation.deployed())
