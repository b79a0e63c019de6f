from collections.abc import Callable

import streamlit as st

from evalcore.topics import classes, headline, raters
from pages.ui import class_views, draw, frame, pickers
from pages.ui.upload import roles_form

session = frame.require_data()
evaluation = session.whole
if "classes" not in evaluation.traits:
    frame.elsewhere(
        "This page is for more than two classes, or several labels in a row. Here one class is "
        "set against the rest.",
        "Threshold",
    )

with st.container(horizontal=True, vertical_alignment="center"):
    subset = pickers.subset(session, evaluation)
    model = pickers.subject(session, evaluation.models, subset, evaluation)
has_labels = "labels" in evaluation.traits
draw.blocks([headline.figures(evaluation, subset, model)])
with st.container(horizontal=True, vertical_alignment="center"):
    draw.text(classes.overview(evaluation, subset, model))
    if model in subset.analyses and not has_labels:
        class_views.automate_button(session, model)
draw.text(classes.to_fix(evaluation.of_model(subset, model)))
for text in raters.verdict(evaluation, subset, model):
    draw.text(text)
draw.findings(evaluation, "classes", None if has_labels else model)
roles_form.offer_grades(session)


def each_class() -> None:
    class_views.each_class(evaluation, subset, model)
    draw.blocks(classes.overall(evaluation.of_model(subset, model)))


if has_labels:
    draw.blocks([classes.worst(evaluation.of_model(subset, model))])
    st.page_link(
        "pages/threshold.py", label="Tune each label's threshold", icon=":material/arrow_forward:"
    )
    each_class()
    class_views.label_mistakes(session, subset)
    st.stop()

panes: dict[str, Callable[[], None]] = {
    "Confusion matrix": lambda: class_views.confusion_matrix(evaluation.of_model(subset, model)),
    "What to fix": lambda: class_views.what_to_fix(evaluation.of_model(subset, model)),
    "Each class, and averages": each_class,
}
draw.tabs(panes, "class_tabs")
