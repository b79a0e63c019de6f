import streamlit as st

from evalcore.analysis.multiclass import worst_classes
from evalcore.report.blocks import metrics_across
from evalcore.report.sections import ranking, wording
from pages.ui import draw, pickers, state

session = state.require_data()
evaluation = session.evaluation
top = st.container(horizontal=True, vertical_alignment="center")
with top:
    pickers.focus(session)
    subset = pickers.subset(session, evaluation)

if "confusions" in evaluation.topics:
    model = evaluation.models[0]
    classifier = subset.classifiers[model]
    with_scores = {classifier.classes[code] for code in classifier.class_scores}
    if not with_scores:
        state.elsewhere(
            "Curves need a score for each class, and this file has only the predicted class.",
            "Multiclass",
        )
    worst = [
        name
        for name in worst_classes(evaluation.on_all_rows(subset, model).classes)
        if name in with_scores
    ]
    with top:
        chosen = st.multiselect(
            "Classes, each against the rest",
            worst,
            worst[:3],
            max_selections=8,
            label_visibility="collapsed",
        )
    classes = {name: subset.against_rest(model, name) for name in chosen}
    draw.blocks(
        ranking.both_curves(
            [(analysis, None) for analysis in classes.values() if analysis.sweep.has_both]
        )
    )
    draw.blocks(
        [
            metrics_across(
                "Class",
                {name: analysis.ranking for name, analysis in classes.items()},
                ranking.AREAS,
            )
        ]
    )
    st.stop()

names = [name for name, analysis in subset.analyses.items() if analysis.has_scores]
if not names:
    state.elsewhere("Curves need scores, and this file has only predicted classes.", "Threshold")
with top:
    name = pickers.subject(session, names)
    draw.text(wording.looking_for(evaluation, subset, name))
draw.findings(evaluation, "ranking", name)
draw.blocks(ranking.ranking(evaluation, subset, [name]))
gain = st.expander(
    "Gain and lift, for working a ranked list from the top", key="gain", on_change="rerun"
)
if gain.open:
    with gain:
        draw.blocks(ranking.from_the_top(evaluation, subset, [name]))
