"""Change what each column means, and how the file is read."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from evalcore import phrasing
from evalcore.errors import InputError, Question
from evalcore.options import Columns
from evalcore.parsing import SEPARATORS
from evalcore.reading.cells.label_lists import SINGLE
from evalcore.reading.cells.labels import in_order, key_of, labels
from evalcore.reading.table import Table
from evalcore.report.writers.plain import escaped
from evalcore.session import loading
from evalcore.session.state import Draft, Session
from pages.ui.state import bound

_MOST_MAPPED = 24
_ENCODINGS = (
    "utf-8",
    "utf-16le",
    "cp949",
    "cp932",
    "gb18030",
    "big5",
    "cp1252",
    "cp1250",
    "cp1251",
)


def columns_form(session: Session, draft: Draft, table: Table) -> None:
    columns = _shown_columns(session, draft)
    names = table.names

    def change(now: Session, **options: Any) -> Session:
        kept = columns
        if "score" in options:
            lower = tuple(
                name for name in columns.lower_is_positive if name in (options["score"] or ())
            )
            kept = replace(columns, lower_is_positive=lower)
        return loading.set_columns(now, kept, threshold=None, **options)

    def several(option: str, label: str, among: list[str], **also: Any) -> None:
        chosen = [name for name in getattr(columns, option) if name in among]
        st.multiselect(
            label,
            among,
            placeholder="None",
            **bound(option, chosen, lambda now, new: change(now, **{option: new or None}, **also)),
        )

    def one(option: str, label: str, among: list[str], **also: Any) -> None:
        chosen = getattr(columns, option)
        st.selectbox(
            label,
            among,
            index=None,
            placeholder="None",
            **bound(
                option,
                chosen if chosen in among else None,
                lambda now, new: change(now, **{option: new}, **also),
            ),
        )

    classes = (
        list(columns.truth)
        if len(columns.truth) > 1
        else _values(table, next(iter(columns.truth), None))
    )
    first, second, third = st.columns(3)
    with first:
        several("truth", "Truth", names, positive=None, label_separator=None, class_score=None)
        one(
            "positive",
            "Positive class",
            list(dict.fromkeys([*classes, *filter(None, [columns.positive])])),
        )
        one(
            "label_separator",
            "Several labels in a cell, separated by",
            [";", ",", "|", " ", SINGLE],
        )
    with second:
        several(
            "score", "Scores of the positive class", names, class_score=None, confidence_column=None
        )
        several("pred", "Predicted class", names)
        one("confidence_column", "Confidence in the predicted class", names, score=None)
        several("lower_is_positive", "Scores where low means positive", list(columns.score))
    with third:
        one("weight", "Weights", names)
        one("count", "Counts", names)
        one("split", "Validation and test marks", names, choose_on=None, test_on=None)
        if columns.split:
            one("choose_on", "Choose on", _values(table, columns.split))
            one("test_on", "Test on", _values(table, columns.split))
    if 1 < len(classes) <= _MOST_MAPPED and (columns.class_score or len(classes) > 2):
        _class_scores(columns, classes, names)


def reading_form(draft: Draft, table: Table | None) -> None:
    given = draft.settings.reading

    def choose(option: str, label: str, among: list[Any], value: Any) -> None:
        st.selectbox(
            label,
            among,
            index=None,
            placeholder="Automatic",
            width=170,
            **bound(option, value, lambda now, new: loading.set_reading(now, **{option: new})),
        )

    with st.container(horizontal=True):
        if table is not None and len(table.sheets) > 1:
            choose("sheet", "Sheet", list(table.sheets), table.reading.sheet)
        choose(
            "separator",
            "Separator",
            list(SEPARATORS),
            {v: k for k, v in SEPARATORS.items()}.get(given.separator or ""),
        )
        choose("encoding", "Encoding", list(_ENCODINGS), given.encoding)
        choose(
            "decimal",
            "Decimal mark",
            ["point", "comma"],
            {".": "point", ",": "comma"}.get(given.decimal or ""),
        )
        st.number_input(
            "Header row (0 for none)",
            min_value=0,
            max_value=10_000,
            value=None,
            placeholder="Automatic",
            width=190,
            **bound(
                "header_row",
                given.header_row,
                lambda now, row: loading.set_reading(now, header_row=row),
            ),
        )


def _shown_columns(session: Session, draft: Draft) -> Columns:
    if draft.error is None:
        return session.whole.dataset.columns
    settled = draft.error.settled if isinstance(draft.error, Question) else None
    return settled or draft.settings.columns


def _values(table: Table, column: str | None) -> list[str]:
    try:
        return in_order(labels(table, table.find(column)).names)[:1000] if column else []
    except InputError:
        return []


def _class_scores(columns: Columns, classes: list[str], names: list[str]) -> None:
    mapped = {key_of(name): column for name, column in columns.class_score}

    def change(name: str, now: Session, column: str | None) -> Session:
        pairs = [(n, c) for n, c in columns.class_score if key_of(n) != key_of(name)] + (
            [(name, column)] if column else []
        )
        return loading.set_columns(
            now, replace(columns, score=(), lower_is_positive=()), class_score=pairs or None
        )

    with st.container(horizontal=True):
        for number, name in enumerate(classes):
            st.selectbox(
                escaped(f"Score of {phrasing.shortened(name, 24)}"),
                names,
                index=None,
                placeholder="None",
                width=190,
                **bound(f"class_score{number}", mapped.get(key_of(name)), partial(change, name)),
            )
