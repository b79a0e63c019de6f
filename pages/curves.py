import streamlit as st

from evalcore.blocks import Text, scoped
from evalcore.topics import lessons, ranking, standard_tables, wording
from evalcore.topics.headline import key_figures
from evalcore.topics.thresholds import group_thresholds
from pages.ui import class_views, draw, frame, pickers

session = frame.require_data()
evaluation = session.evaluation
top = st.container(horizontal=True, vertical_alignment="center")
with top:
    pickers.focus(session)
    subset = pickers.subset(session, evaluation)

if "confusions" in evaluation.traits:
    if not ranking.with_curves(evaluation, subset):
        told = "Curves need a score for each class, and this file has only the predicted class."
        frame.elsewhere(told, "Multiclass")
    class_views.curves(evaluation, subset)
    st.stop()

names = [name for name, analysis in subset.analyses.items() if analysis.has_scores]
if not names:
    frame.elsewhere("Curves need scores, and this file has only predicted classes.", "Threshold")
with top:
    name = pickers.subject(session, names, subset)
    draw.text(wording.looking_for(evaluation.of(subset, name)))
areas = key_figures(ranking.areas_of(evaluation.of(subset, name)), ("roc_auc", "average_precision"))
draw.blocks(scoped([areas], evaluation.scope(subset, restated=True)))
draw.findings(evaluation, "ranking", name)
with top:
    logarithmic = st.toggle(
        "Logarithmic FPR", key="log_fpr", persist_state="session", help="For rare positives."
    )
draw.blocks(ranking.ranking(evaluation, subset, [name], logarithmic))
draw.blocks(group_thresholds.group_curves(evaluation.of(subset, name)))
if "one_class" in evaluation.traits:
    draw.blocks(map(Text, lessons.on_roc(evaluation.of(subset, name))))


def from_the_top() -> None:
    draw.blocks(ranking.from_the_top(evaluation, subset, [name]))
    draw.blocks(standard_tables.separation(evaluation.of(subset, name)))


draw.fold(
    "Gain, lift, deciles and KS, for working a ranked list from the top", "gain", from_the_top
)
