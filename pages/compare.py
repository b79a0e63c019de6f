import itertools
from functools import partial

import streamlit as st

from evalcore.analysis.metrics import METRICS
from evalcore.evaluation import input_rows
from evalcore.report.sections import comparison, drift
from evalcore.report.sections.segments import segments as by_segment
from pages.ui import draw, frame, pickers, state

session = frame.require_data(all_models=True)
evaluation = session.evaluation
with st.container(horizontal=True, vertical_alignment="center"):
    pickers.focus(session)
    subset = pickers.subset(session, evaluation)
several = len(evaluation.models) > 1
titles = ["Models", "Segments", *(["Then and now"] if evaluation.saved else [])]
first = "Then and now" if evaluation.saved else "Models" if several else "Segments"
models, segments, *earlier = st.tabs(titles, default=first, on_change="rerun", key="compare_tabs")

if models.open and not several:
    models.info(
        "One model is being evaluated. To compare, add another score or prediction column under "
        '"Change the columns" on the Upload page.'
    )
if models.open and several:
    with models, st.spinner("Comparing…"):
        draw.blocks(comparison.models(evaluation, subset))
        draw.findings(evaluation, "ranking")
        if st.toggle("Show the rows on which two models disagree"):
            pair = st.selectbox(
                "Models",
                list(itertools.combinations(evaluation.models, 2)),
                format_func=" and ".join,
                width=360,
            )
            one, other = (evaluation.answers(subset, name) for name in pair)
            draw.rows(partial(input_rows.disagreements, subset, one, other), "disagreements.csv")

if segments.open:
    columns = evaluation.dataset.spare
    with segments:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.selectbox(
                "Split the results by",
                columns,
                index=None,
                placeholder="Choose a column",
                width=260,
                **state.bound("by", evaluation.settings.by, state.setting("by")),
            )
            metric = st.selectbox(
                "Metric",
                evaluation.segment_metrics,
                format_func={name: metric.label for name, metric in METRICS.items()}.__getitem__,
                width=200,
                key="segment_metric",
                persist_state="session",
            )
            name = pickers.subject(session, evaluation.subjects)
        if evaluation.settings.by:
            draw.blocks(by_segment(evaluation, subset, evaluation.settings.by, name, metric))
        else:
            draw.text(
                "See for whom the model works: pick a column such as a region or an amount. "
                "Every group gets the same threshold."
                if columns
                else "This file has no other column to split by. Export one, such as a region or "
                "an age, beside the predictions."
            )

if evaluation.saved and earlier[0].open:
    with earlier[0]:
        draw.blocks(drift.compared(evaluation, evaluation.saved))
