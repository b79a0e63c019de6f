from collections.abc import Callable
from functools import partial

import streamlit as st

from pages.ui import compare_views, draw, frame, pickers, release_view

session = frame.require_data(all_models=True)
evaluation = session.evaluation
if len(evaluation.models) < 2 and not evaluation.saved:
    frame.elsewhere(
        "To compare models, export a score column for each, or add a file or an earlier report.",
        "Upload",
    )

with st.container(horizontal=True, vertical_alignment="center"):
    pickers.focus(session)
    subset = pickers.subset(session, evaluation)

panes: dict[str, Callable[[], None]] = {}
if evaluation.saved:
    panes["Then and now"] = partial(compare_views.then_and_now, evaluation, evaluation.saved)
if len(evaluation.models) > 1:
    panes["Models"] = partial(compare_views.models, evaluation, subset)
    panes["Release review"] = partial(release_view.review, session, subset)
draw.tabs(panes, "compare_tabs")
