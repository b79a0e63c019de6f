"""Which rows to label next, and a place to label them."""

import streamlit as st

from evalcore.session import sampling
from pages.ui import frame, label_views

session = frame.start(all_models=False)
if session.draft is None:
    frame.elsewhere(f"No file is open. {frame.KEPT}", "Upload")
if not sampling.has_rows_to_label(session):
    frame.elsewhere("There are no rows here that a label can be added to.", "Upload")

if sheet := sampling.sheet_in(session):
    label_views.progress(session, sheet)
    label_views.rows(session, sheet)
    more = st.expander("Draw more rows", key="more_rows", on_change="rerun")
    if more.open:
        with more:
            label_views.plan(session)
else:
    label_views.plan(session)
