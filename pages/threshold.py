import streamlit as st

from evalcore.blocks import Text
from evalcore.charts.panel.content import uses_fbeta
from evalcore.topics import lessons, raters, wording
from evalcore.topics.thresholds import threshold
from pages.ui import draw, frame, live, pickers, state
from pages.ui.number_box import number_box
from pages.ui.thresholds import goals, policy_controls
from pages.ui.thresholds import threshold_details as details

session = frame.require_data("choosing")
evaluation = session.evaluation
top = draw.line()
with top:
    pickers.focus(session)
    if not evaluation.choices:
        details.freeze_button(session)
if not evaluation.choices:
    frame.elsewhere(
        "This file has only predicted classes, so there is no threshold to move. Pick a class "
        "above to see it against the rest.",
        "Multiclass",
    )

with top:
    name = pickers.subject(session, list(evaluation.choices), evaluation.choosing)
    has_scores = evaluation.choosing.analyses[name].has_scores
    draw.text(
        "Pass unsure rows to a person"
        if "confusions" in evaluation.traits
        else wording.looking_for(evaluation.of(evaluation.choosing, name))
    )
    if has_scores:
        goals.chooser(session, name)
    if uses_fbeta(evaluation):
        with draw.line("content"):
            st.text("β", help="Over 1, F-beta weights recall above precision.")
            beta = evaluation.settings.beta
            number_box("Beta", "beta", beta, state.setting("beta"), width=64)
    slides = has_scores and bool(evaluation.choices[name].policy.cuts)
    if slides:
        details.pin_button(name)
    if has_scores:
        policy_controls.more(session, name)
    details.freeze_button(session)

with st.container(gap="xsmall"):  # one slot, so that the panel keeps its place and its focus
    pickers.unless_it_decides(session, name)
    if has_scores:
        goals.goal_form(session, name)
        policy_controls.band_form(session, name)
    details.test_verdict(session, name)

if slides:
    live.live_panel(session, name)
elif evaluation.choices[name].policy.column:
    policy_controls.each_group(session, name)
elif has_scores:
    policy_controls.each_threshold(session, name)
else:
    st.info(
        "This model has only predicted classes, so there is no threshold to move. Export its "
        "scores to get the slider."
    )
    draw.blocks(threshold.all_metrics(evaluation, name)[:1])

with st.container(gap="xsmall"):
    details.test_result(session, name)
    details.pinned(session, name)
    if slides or evaluation.choices[name].policy.column:
        draw.blocks([Text(threshold.status(evaluation, name))])
    draw.blocks(map(Text, raters.verdict(evaluation, evaluation.choosing, name)))
    draw.findings(evaluation, "threshold", name)
    if "one_class" in evaluation.traits:
        draw.blocks(map(Text, lessons.on_accuracy(evaluation.of(evaluation.choosing, name))))
    draw.blocks(threshold.guarantee_cost(evaluation.of(evaluation.choosing, name)))
details.tabs(session, name)
