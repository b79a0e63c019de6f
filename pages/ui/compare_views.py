"""The tabs of the Compare page."""

import itertools
from functools import partial

import streamlit as st

from evalcore.analysis.metrics import METRICS
from evalcore.evaluation import input_rows
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.subset import Subset
from evalcore.report.blocks import Text
from evalcore.report.sections import comparison
from evalcore.report.sections import segments as wording
from evalcore.report.sections.folds import each_fold
from evalcore.session.state import Session
from pages.ui import draw, pickers, state


def models(evaluation: Evaluation, subset: Subset) -> None:
    with st.spinner("Comparing…"):
        draw.blocks(comparison.models(evaluation, subset))
        draw.findings(evaluation, "ranking")
    if st.toggle("Show the rows on which two models disagree"):
        pairs = list(itertools.combinations(evaluation.models, 2))
        pair = st.selectbox("Models", pairs, format_func=" and ".join, width=360)
        one, other = (evaluation.answers(subset, name) for name in pair)
        draw.rows(partial(input_rows.disagreements, subset, one, other), "disagreements.csv")


def segments(session: Session, subset: Subset) -> None:
    evaluation, chosen = session.evaluation, list(session.evaluation.settings.by)
    columns = list(dict.fromkeys([*evaluation.dataset.spare, *chosen]))
    if not columns:
        draw.text(
            "This file has no other column to split by. Export one, such as a region or an age, "
            "beside the predictions. To compare models, export a score column for each."
        )
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shown = state.bound("by", chosen, state.setting("by"))
        st.multiselect(
            "Split the results by", columns, placeholder="Choose a column", width=340, **shown
        )
        words = {"": "The usual ones"} | {m: METRICS[m].label for m in evaluation.segment_metrics}
        metric = st.selectbox(
            "Metric",
            words,
            format_func=words.__getitem__,
            width=200,
            key="segment_metric",
            persist_state="session",
        )
        name = pickers.subject(session, evaluation.subjects)
    if not chosen:
        draw.text(
            "See for whom the model works: pick a column such as a region or an amount. Every "
            "group gets the same threshold."
        )
    for column in chosen:
        draw.blocks([Text(f"By {column}", "heading")] * (len(chosen) > 1))
        draw.blocks(wording.segments(evaluation, subset, column, name, metric or None))


def folds(session: Session) -> None:
    draw.blocks(
        each_fold(session.evaluation, pickers.subject(session, session.evaluation.subjects))
    )
