"""The tabs of the Compare page."""

import itertools

import streamlit as st

from evalcore.evaluation import input_rows
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.monitoring.saved_report import SavedReport
from evalcore.evaluation.rows.subset import Subset
from evalcore.topics import headline
from evalcore.topics.models import comparison
from evalcore.topics.monitoring import drift, months, unlabelled_rows
from pages.ui import draw, row_reader


def then_and_now(evaluation: Evaluation, saved: SavedReport) -> None:
    figures = headline.figures(evaluation, evaluation.reported)
    draw.blocks([figures, *unlabelled_rows.partly_labelled(evaluation).blocks])
    draw.blocks(drift.compared(evaluation, saved))
    draw.section(months.month_by_month(evaluation))


def models(evaluation: Evaluation, subset: Subset) -> None:
    with st.spinner("Comparing…"):
        draw.blocks(comparison.models(evaluation, subset))
        draw.findings(evaluation, "ranking")
    if st.toggle("Show the rows on which two models disagree"):
        pairs = list(itertools.combinations(evaluation.models, 2))
        pair = st.selectbox("Models", pairs, format_func=" and ".join, width=360)
        one, other = (evaluation.of(subset, name).answers for name in pair)
        row_reader.show(subset, input_rows.disagreements(subset, one, other), "disagreements")
