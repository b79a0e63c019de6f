import streamlit as st

from evalcore.report.sections import classes
from pages.ui import class_views, draw, pickers, state

session = state.require_data()
evaluation = session.whole
if "classes" not in evaluation.topics:
    state.elsewhere(
        "This page is for more than two classes, or several labels in a row. Here one class is "
        "set against the rest.",
        "Threshold",
    )

with st.container(horizontal=True, vertical_alignment="center"):
    model = pickers.subject(session, evaluation.models)
    subset = pickers.subset(session, evaluation)
has_labels = "labels" in evaluation.topics
with st.container(horizontal=True, vertical_alignment="center"):
    draw.text(classes.overview(evaluation, subset, model), lead=True)
    if model in subset.analyses and not has_labels:
        class_views.automate_button(session, model)
draw.text(classes.to_fix(evaluation, subset, model), lead=True)
draw.findings(evaluation, "classes", None if has_labels else model)

if has_labels:
    draw.blocks([classes.worst(evaluation, subset, model)])
    st.page_link(
        "pages/threshold.py", label="Tune each label's threshold", icon=":material/arrow_forward:"
    )
    class_views.each_class(evaluation, subset, model)
    draw.blocks(classes.overall(evaluation, subset, model))
    st.stop()

fix, matrix, each, averages = st.tabs(
    ["What to fix", "Confusion matrix", "Each class", "Averages"],
    on_change="rerun",
    key="class_tabs",
)
if fix.open:
    with fix:
        class_views.what_to_fix(evaluation, subset, model)
if matrix.open:
    with matrix:
        class_views.confusion_matrix(subset, model)
if each.open:
    with each:
        class_views.each_class(evaluation, subset, model)
if averages.open:
    with averages:
        draw.blocks(classes.overall(evaluation, subset, model))
