"""New rows without a truth, beside an earlier report."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from evalcore.blocks import Notes, Text
from evalcore.evaluation.evaluation import Evaluation
from evalcore.parsing import threshold_text
from evalcore.policy.apply_file import apply_to_table
from evalcore.session import forms
from evalcore.session.state import Session
from evalcore.topics.findings import findings
from evalcore.topics.monitoring import group_drift, months, unlabelled_rows
from pages.ui import apply_form, downloads, draw, error_views, pickers
from pages.ui.number_box import text_box
from pages.ui.upload import roles_form


def show(session: Session) -> None:
    evaluation = session.evaluation
    name = evaluation.dataset.table.name
    earlier = f", by the report on {evaluation.saved.file}" if evaluation.saved else ""
    with draw.line():
        draw.blocks([Text(name + earlier, "heading")])
        downloads.buttons(evaluation)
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
    draw.section(months.month_by_month(evaluation))
    label = "Apply the threshold: to rows, in Python or in SQL"
    draw.fold(label, "apply_open", partial(_apply_it, session))


def _apply_it(session: Session) -> None:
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
    if not (error_views.segment_columns(session) or error_views.date_columns(session)):
        return
    draw.blocks([Text("By segment and period", "heading")])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        error_views.segment_control(session)
        if error_views.date_columns(session):
            error_views.date_controls(session)
    draw.blocks(group_drift.every_row_by_group(session.evaluation).blocks)


def _decisions(evaluation: Evaluation) -> bytes:
    return apply_to_table(evaluation.dataset.table, evaluation.deployed())
