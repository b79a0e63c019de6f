"""Which rows to label next, and a place to label them."""

from functools import partial

from evalcore.session import sampling
from pages.ui import draw, frame, label_views

session = frame.start(all_models=False)
if session.draft is None:
    frame.elsewhere(f"No file is open. {frame.KEPT}", "Upload")
if not sampling.has_rows_to_label(session):
    frame.elsewhere("There are no rows here that a label can be added to.", "Upload")

if sheet := sampling.sheet_in(session):
    label_views.progress(session, sheet)
    label_views.rows(session, sheet)
    draw.fold("Draw more rows", "more_rows", partial(label_views.plan, session))
else:
    label_views.plan(session)
