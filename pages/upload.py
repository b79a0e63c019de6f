from functools import partial

import streamlit as st

from evalcore.blocks import Text
from evalcore.errors import Question
from evalcore.session import roles, uploads
from evalcore.topics import provenance
from evalcore.topics.monitoring.unlabelled_rows import share_charts
from pages.ui import draw, frame, unlabelled
from pages.ui.upload import file_list, role_table, roles_form, upload_views
from pages.ui.upload.uploader import uploader

session = frame.start()
draft = session.draft

if draft is None:
    st.title("Judge a classifier, and choose its threshold", anchor=False)
    draw.text("Drop in your model's predictions. The columns are worked out for you.", lead=True)
left, right = st.columns(2, vertical_alignment="center")
with left:
    uploader("Predictions", uploads.drop, several=True, labelled=False)
with right:
    frame.example_buttons()
if draft is None:
    file_list.closed(session)
    draw.blocks([upload_views.SHAPES])
    st.stop()

table, test = draft.table, draft.inputs and draft.inputs.test
if not draft.error and not session.whole.is_measurable and table is not None:
    file_list.show(draft)
    unlabelled.show(session)
    draw.fold(
        "The truth is in another column", "truth_open", partial(role_table.show, session, table)
    )
    st.stop()
left, right = st.columns(2, gap="medium")
with left:
    draw.blocks(
        [Text(draft.name + (f", with the test file {test.name}" if test else ""), "heading")]
    )
    if draft.error:
        upload_views.problem(session, draft.error)
    else:
        upload_views.outcome(session, table)
with right:
    file_list.show(draft)
    if isinstance(draft.error, Question):
        for shares in draft.error.label_shares:
            draw.blocks(share_charts([shares]))
if table is not None:
    role_table.show(session, table)
    if draft.error:
        roles_form.positive_class(session, table)
    else:
        draw.blocks(provenance.rows_in_words(session.whole))
    cells = partial(roles_form.cells_form, session, table)
    draw.fold("Change what the cells mean", "columns_open", cells)


def reading() -> None:
    assert draft is not None
    roles_form.files_form(draft)
    roles_form.reading_form(draft.settings.reading, table, roles.say)
    if test:
        roles_form.test_file_form(draft)


draw.fold("Change how the file is read", "reading_open", reading)
