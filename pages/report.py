from functools import partial
from typing import Any

import streamlit as st

from evalcore.blocks import Code
from evalcore.evaluation import repetition
from evalcore.report import outline
from evalcore.report.writers.html import as_html
from evalcore.session import freezing
from pages.ui import apply_form, downloads, draw, frame, pickers, state

session = frame.require_data("all", all_models=True)
evaluation = session.evaluation
settings = evaluation.settings


def described(option: str) -> dict[str, Any]:
    return state.bound(option, getattr(settings, option) or "", state.setting(option))


if evaluation.acting:
    label = "Apply the threshold: to new rows, in Python or in SQL"
    draw.fold(label, "apply_open", partial(apply_form.apply_it, session))
left, right = st.columns([1, 3], gap="medium")
with left:
    pickers.focus(session)
    pickers.deciding(session)
    with st.container(horizontal=True, gap="xsmall"):
        downloads.buttons(evaluation, in_a_column=True)
    if evaluation.test_hidden:
        st.warning("The test rows are not in the report until you freeze the threshold.")
        state.button("Freeze and test", freezing.freeze)
        if freezing.as_frozen(session):
            state.button("Back to the frozen threshold", freezing.return_to_frozen)
    st.text_input(
        "Title", placeholder=outline.title(evaluation), max_chars=200, **described("title")
    )
    st.text_input("Name in the history", placeholder="2026-05", max_chars=60, **described("as_of"))
    st.text_area("Notes on the model", max_chars=5000, **described("notes"))
    st.text_area("How the data was split", max_chars=5000, **described("split_notes"))
    st.checkbox(
        "List the most confident mistakes",
        help="Otherwise the report holds no input rows.",
        **state.bound("include_rows", settings.include_rows, state.setting("include_rows")),
    )
with right:
    whole = st.toggle("Preview the whole report, with its slider and charts", key="preview")
    if whole:
        with st.spinner("Making the report…"):
            st.iframe(as_html(evaluation), height=600, alt="Preview of the report")
    else:
        with st.container(border=True, gap="xsmall", key="first_page"):
            for section in outline.in_words(outline.first_page(evaluation)):
                draw.section(section)

draw.fold(
    "The command that repeats this",
    "command_open",
    lambda: draw.blocks([Code("bash", repetition.command(evaluation))]),
)
