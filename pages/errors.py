from collections.abc import Callable
from functools import partial

import streamlit as st

from pages.ui import draw, error_views, frame, pickers

session = frame.require_data()
evaluation = session.evaluation

with st.container(horizontal=True, vertical_alignment="center"):
    pickers.focus(session)
    subset = pickers.subset(session, evaluation)

panes: dict[str, Callable[[], None]] = {"Segments": partial(error_views.segments, session, subset)}
if evaluation.dataset.columns.rater:
    panes = {"Raters": partial(error_views.raters, session, subset)} | panes
if evaluation.dataset.table.runs:
    panes = {"Runs": partial(error_views.runs, session, subset)} | panes
if not evaluation.dataset.table.aggregated and evaluation.dataset.left_aside:
    panes["Weak spots"] = partial(error_views.weak_spots, session, subset)
if error_views.date_columns(session):
    panes["Over time"] = partial(error_views.over_time, session)
if evaluation.dataset.columns.fold:
    panes["Folds"] = partial(error_views.folds, session)
draw.tabs(panes, "error_tabs")
