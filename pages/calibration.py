import streamlit as st

from evalcore.blocks import scoped
from evalcore.topics import calibration
from evalcore.topics.headline import key_figures
from pages.ui import draw, frame, pickers
from pages.ui.thresholds import policy_controls

session = frame.require_data()
evaluation = session.evaluation
with st.container(horizontal=True, vertical_alignment="center"):
    pickers.focus(session)
    subset = pickers.subset(session, evaluation)
    name = pickers.subject(session, list(subset.analyses), subset) if subset.analyses else None
    if name is not None and subset.analyses[name].has_scores:
        policy_controls.recalibration(session, name)

if name is None:
    frame.elsewhere(
        "Calibration is about probabilities, and this file has only predicted classes.",
        "Multiclass",
    )
if not subset.analyses[name].has_probabilities:
    frame.elsewhere(calibration.why_not(subset.analyses[name]), "Threshold")
shown = ("brier", "calibration_slope", "calibration_intercept", "ece")
figures = key_figures(subset.analyses[name].calibration, shown)
draw.blocks(scoped([figures, calibration.verdict(subset, name)], evaluation.scope(subset)))
draw.findings(evaluation, "calibration", name, skip=["miscalibrated"])
draw.blocks(calibration.evidence(evaluation, subset, name))
