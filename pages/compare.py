from collections.abc import Callable
from functools import partial

import streamlit as st

from evalcore.report.sections import drift
from pages.ui import compare_views, draw, frame, pickers

session = frame.require_data(all_models=True)
evaluation = session.evaluation

with st.container(horizontal=True, vertical_alignment="center"):
    pickers.focus(session)
    subset = pickers.subset(session, evaluation)

panes: dict[str, Callable[[], None]] = {}
if evaluation.saved:
    panes["Then and now"] = lambda: draw.blocks(drift.then_and_now(evaluation).blocks)
if len(evaluation.models) > 1:
    panes["Models"] = partial(compare_views.models, evaluation, subset)
panes["Segments"] = partial(compare_views.segments, session, subset)
if evaluation.dataset.columns.fold:
    panes["Folds"] = partial(compare_views.folds, session)
draw.tabs(panes, "compare_tabs")
