"""The parts of the Label page."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from evalcore import phrasing
from evalcore.blocks import Record, Text
from evalcore.errors import Answer, InputError, Question
from evalcore.io.cells.labels import in_order, key_of
from evalcore.labelling.sheet import Sheet
from evalcore.loading.file_sets import Role
from evalcore.report.writers.markdown import escaped
from evalcore.session import roles, sampling
from evalcore.session.outcome import file_with
from evalcore.session.state import Session
from evalcore.topics import headline
from evalcore.topics.story import story_of
from pages.ui import draw, frame, state
from pages.ui.number_box import number_box, text_box
from pages.ui.upload import upload_views

_PAGE, _MOST_BUTTONS, _MOST_COLUMNS = 10, 6, 200


def plan(session: Session) -> None:
    draw.blocks([Text("Choose the rows to label", "heading")])
    draw.text(
        "A random sample, with more of the rows whose labels say most. Each row's chance "
        "of being drawn is recorded, so the figures stay fair."
    )
    try:
        sample = sampling.planned(session)
        forecast = sample.blocks
    except InputError as error:
        _form(session, None, session.pending is not None and not isinstance(error, Question))
        upload_views.answers(error, _answered)
        return
    _form(session, sample.size, bool(sample.pool.score and sample.pool.score.kind != "labels"))
    with st.container(width=640):
        draw.blocks(forecast)
    state.button("Draw the sample", sampling.draw, type="primary")


def _form(session: Session, size: int | None, has_scores: bool) -> None:
    wish = sampling.wish_of(session)
    shown: dict[str, Any] = {"label_visibility": "visible"}

    def box(label: str, name: str, value: float | None, kind: Any, empty: str) -> None:
        number_box(label, f"sample_{name}", value, partial(_typed, name), 210, kind, empty, **shown)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        box("Rows to label", "size", size, "count", "500")
        box("Or the width of each 95% CI", "width", wish.width, "share", "such as 0.1")
        if has_scores and session.pending:
            typed = partial(_typed, "threshold")
            text_box(
                "Threshold in use",
                "sample_threshold",
                wish.threshold,
                typed,
                210,
                placeholder="0.5",
                **shown,
            )
        if has_scores:
            box("Aim at a move of the threshold to", "move_to", wish.move_to, "share", "no move")


def _answered(session: Session, question: Question, answer: Answer) -> Session:
    return roles.say(session, **answer.options)


def _typed(name: str, session: Session, value: object) -> Session:
    return sampling.wish(session, **{name: None if value == "" else value})


def progress(session: Session, sheet: Sheet) -> None:
    done, file = sum(map(bool, sheet.labels)), file_with(roles.draft_of(session).work, Role.TRUTH)
    assert file is not None
    with draw.line():
        draw.blocks(
            [Text(f"{done:,} of {phrasing.counted(len(sheet.labels), 'row')} labelled", "heading")]
        )
        frame.labels_download(file, "Download the sample and its labels")
    draw.text(
        "Label from the top down, here or in the file, and stop whenever you like. The model's "
        "output is hidden here. Drop the filled file in on the Upload page."
    )
    error = session.pending and session.pending.error
    if done and isinstance(error, Question):
        upload_views.answers(error)
        return
    with st.container(height=125, border=False):  # fixed, so that the rows below stay in place
        if not session.pending and session.whole.is_measurable:
            figures = headline.figures(session.whole, session.whole.reported)
            scope = f"{figures.scope}. {story_of(session.whole).rule}".removeprefix(". ")
            draw.blocks([replace(figures, scope=scope)])
        elif done and error:
            draw.error(error.message)
        else:
            draw.blocks([Text("The figures will show here as the labels come.", "aside")])


def rows(session: Session, sheet: Sheet) -> None:
    try:
        pool = sampling.pool(session)
    except InputError as error:
        upload_views.answers(error, _answered)
        return
    pages, names = math.ceil(len(sheet.labels) / _PAGE), sampling.shown_columns(sheet, pool)
    first_open = next((row for row, given in enumerate(sheet.labels) if not given), 0)
    key = f"label page {sheet.table.name} {len(sheet.labels)}"
    page = st.session_state.setdefault(key, first_open // _PAGE + 1)
    for row in range((page - 1) * _PAGE, min(page * _PAGE, len(sheet.labels))):
        cells = {name: sheet.table.cells[name][row].as_py() or "" for name in names[:_MOST_COLUMNS]}
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            _label_box(row, sheet.labels[row], pool.classes)
            draw.blocks([Record(f"{row + 1:,}", cells)])
    st.number_input(f"Page, of {pages:,}", 1, pages, key=key, width=160)


def _label_box(row: int, given: str | None, classes: tuple[str, ...]) -> None:
    label, key = f"Label of sampled row {row + 1}", f"sampled {row}"
    by_key = {key_of(name): name for name in (*filter(None, [given]), *classes)}
    names, given = in_order(by_key.values()), given and by_key[key_of(given)]
    if len(names) > _MOST_BUTTONS:
        words: dict[str | None, str] = {None: "(no label yet)"} | {name: name for name in names}
        change = partial(_labelled, row)
        state.choice(label, key, words, given, change, width=200, label_visibility="collapsed")
        return
    shown = state.bound(key, given, partial(_labelled, row))
    st.segmented_control(label, names, format_func=escaped, label_visibility="collapsed", **shown)


def _labelled(row: int, session: Session, given: str | None) -> Session:
    return sampling.label(session, row, given)
