"""Change what each column means, and how the file is read."""

import itertools
from collections.abc import Iterable
from functools import partial
from typing import Any

import streamlit as st

from evalcore import phrasing
from evalcore.columns.roles import CONTEXT, ROLES, context_columns
from evalcore.errors import InputError
from evalcore.io.cells.label_lists import SINGLE
from evalcore.io.cells.labels import in_order, key_of, labels
from evalcore.io.layout.text import ENCODINGS
from evalcore.io.table import Table
from evalcore.options import Columns, Reading
from evalcore.parsing import SEPARATORS, pair_text
from evalcore.session import roles
from evalcore.session.state import Draft, Session
from pages.ui.number_box import number_box
from pages.ui.state import Change, bound, button, choice

_MOST_MAPPED = 24
_MOST_BOXES = 3
_UNANSWERED = {None: "Ask where it matters", "drop": "Is left out", "wrong": "Is a mistake"}
_KINDS: dict[str | None, str] = {
    None: "Automatic",
    "probability": "Probabilities",
    "percent": "Percentages",
    "decision": "Decision scores",
    "logits": "Logits",
    "votes": "Votes",
}
_PER_CLUSTER = {
    None: "Every row",
    "max": "Each cluster's highest score",
    "mean": "Each cluster's mean score",
}
_DIRECTIONS = {
    None: "High means positive",
    "lower_is_positive": "Low means positive",
    "of_other_class": "The probability of the other class",
}


def columns_form(session: Session, table: Table) -> None:
    columns, names = roles.in_force(session), table.names
    truth = next(iter(columns.truth), None)
    classes = list(columns.truth) if len(columns.truth) > 1 else _values(table, truth)

    def value(option: str, label: str, among: list[str], change: Change | None = None) -> None:
        held = getattr(columns, option)
        change = change or partial(_set, option)
        choice(label, option, _words([*among, *filter(None, [held])]), held, change)

    first, second, third = st.columns(3)
    rare = st.expander("More roles and options").columns(3)
    with first:
        _role(columns, names, "truth", "Truth", "Another truth column, for several labels")
        value("positive", "Positive class", classes, roles.set_positive)
    with (
        first
        if columns.label_separator or columns.ignore_truth or columns.no_prediction
        else rare[0]
    ):
        value(
            "label_separator",
            "Several labels in a cell, separated by",
            [";", ",", "|", " ", SINGLE],
        )
        ignored = list(columns.ignore_truth)
        shown = bound("ignore_truth", ignored, partial(_set, "ignore_truth"))
        st.multiselect(
            "Leave out the rows whose truth is",
            dict.fromkeys([*classes, *ignored]),
            placeholder="None",
            **shown,
        )
        choice(
            "A row with no prediction",
            "no_prediction",
            _UNANSWERED,
            columns.no_prediction,
            partial(_set, "no_prediction"),
        )
    with second:
        _role(columns, names, "score", "Score", "Another model's score")
        for number, name in enumerate(columns.score):
            how = next((o for o in _DIRECTIONS if o and name in getattr(columns, o)), None)
            label = f"What {phrasing.quoted(name)} says"
            choice(label, f"direction{number}", _DIRECTIONS, how, partial(_turn, name))
    with second if columns.pred or not columns.outputs else rare[1]:
        _role(columns, names, "pred", "Predicted class", "Another model's predicted class")
        _role(columns, names, "confidence_column", "Confidence in the predicted class")
    with (
        second if columns.score_kind or columns.missing_score or columns.ignore_column else rare[1]
    ):
        kind = ", ".join(columns.score_kind) or None
        kinds = ({kind: kind} if kind else {}) | _KINDS
        choice("Kind of score", "score_kind", kinds, kind, partial(_set, "score_kind"))
        _marks(columns, names)
    for role in CONTEXT:
        with third if role.held(columns) else rare[2]:
            _role(columns, names, role.option, role.label)
            _what_rests_on(role.option, columns, table)
    if len(columns.truth) == 1 and len(classes) <= _MOST_MAPPED:
        with first if columns.map_truth else rare[0]:
            _truth_mapping(columns, classes)
    if len(columns.pred) == len(columns.truth) == 1 and not columns.label_separator:
        _mapping(columns, _values(table, columns.pred[0]), classes)
    if 1 < len(classes) <= _MOST_MAPPED and (columns.class_score or len(classes) > 2):
        _class_scores(columns, classes, names)


def _what_rests_on(option: str, columns: Columns, table: Table) -> None:
    if option == "split" and columns.split:
        for part, label in (("choose_on", "Choose on"), ("test_on", "Test on")):
            held = list(getattr(columns, part))
            marks = dict.fromkeys([*_values(table, columns.split), *held])
            st.multiselect(label, marks, **bound(part, held, partial(_set, part)))
    if option == "cluster" and columns.cluster:
        change = partial(_set, "per_cluster")
        choice("Judge", "per_cluster", _PER_CLUSTER, columns.per_cluster, change)


def _marks(columns: Columns, names: list[str]) -> None:
    marks, ignored = list(columns.missing_score), list(columns.ignore_column)
    shown = bound("missing_score", marks, partial(_set, "missing_score"))
    st.multiselect(
        "A score that means there is none",
        marks,
        placeholder="Type one, such as -1",
        accept_new_options=True,
        **shown,
    )
    free = [
        n for n in names if n not in (*columns.truth, *columns.outputs, *context_columns(columns))
    ]
    shown = bound("ignore_column", ignored, partial(_set, "ignore_column"))
    st.multiselect(
        "Columns to ignore", dict.fromkeys([*free, *ignored]), placeholder="None", **shown
    )


def _truth_mapping(columns: Columns, classes: list[str]) -> None:
    pairs = {
        pair_text(*pair): pair for pair in (*itertools.permutations(classes, 2), *columns.map_truth)
    }
    held = [pair_text(*pair) for pair in columns.map_truth]

    def change(now: Session, chosen: list[str]) -> Session:
        return _set("map_truth", now, [pairs[text] for text in chosen])

    st.multiselect(
        "A truth that is another class",
        pairs,
        placeholder="None",
        width=420,
        **bound("map_truth", held, change),
    )


def _words(names: Iterable[str], nothing: str = "(none)") -> dict[str | None, str]:
    return {None: nothing} | {name: name.strip() or "space" for name in names}


def _set(option: str, session: Session, value: Any) -> Session:
    return roles.say(session, **{option: value})


def _turn(name: str, session: Session, how: str | None) -> Session:
    return roles.turn(session, name, how)


def _role(columns: Columns, names: list[str], role: str, label: str, another: str = "") -> None:
    """A box for each column that has the role, so that replacing one is a single choice."""
    held = [name for name in ROLES[role].held(columns) if name in names]
    if len(held) > _MOST_BOXES:
        shown = bound(role, held, lambda now, new: roles.assign(now, role, new))
        st.multiselect(label, names, **shown)
        return

    def replaced(place: int, now: Session, name: str | None) -> Session:
        return roles.assign(now, role, [*held[:place], *filter(None, [name]), *held[place + 1 :]])

    boxes: list[str | None] = [*held, None] if another or not held else [*held]
    for place, name in enumerate(boxes):
        title = label if not place else another if name is None else f"{label} {place + 1}"
        free = [other for other in names if other == name or other not in held]
        choice(title, f"{role}{place}", _words(free), name, partial(replaced, place))


def reading_form(given: Reading, table: Table | None, change: Change, of: str = "") -> None:
    def changed(option: str, now: Session, new: Any) -> Session:
        return change(now, **{option: new})

    def choose(option: str, label: str, words: dict[str, str], value: str | None) -> None:
        among = {None: "Automatic"} | ({value: value} if value else {}) | words
        choice(label + of, option + of, among, value, partial(changed, option), width=170)

    def header_row(now: Session, row: float | None) -> Session:
        return change(now, header_row=None if row is None else phrasing.exact(row))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if table is not None and len(table.sheets) > 1:
            choose("sheet", "Sheet", {name: name for name in table.sheets}, table.reading.sheet)
        choose("separator", "Separator", {v: k for k, v in SEPARATORS.items()}, given.separator)
        choose("encoding", "Encoding", {name: name for name in ENCODINGS}, given.encoding)
        choose("decimal", "Decimal mark", {".": "point", ",": "comma"}, given.decimal)
        orders = {
            order: order.replace("-", " ") for order in ("day-first", "month-first", "year-first")
        }
        choose("date_order", "Order in dates", orders, given.date_order)
        label = f"Header row{of} (0 for none)"
        shown: dict[str, Any] = {"empty": "Automatic", "label_visibility": "visible"}
        number_box(label, f"header_row{of}", given.header_row, header_row, 260, "count", **shown)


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
        return roles.set_outputs(
            now, class_score=pairs, score=None, lower_is_positive=None, of_other_class=None
        )

    with st.container(horizontal=True):
        for number, name in enumerate(classes):
            label, column = f"Score of {phrasing.shortened(name, 24)}", mapped.get(key_of(name))
            choice(
                label,
                f"class_score{number}",
                _words(names),
                column,
                partial(change, name),
                width=190,
            )


def _mapping(columns: Columns, said: list[str], classes: list[str]) -> None:
    """For the predicted classes that the truth lacks, or that were mapped."""
    mapped = {key_of(name): meant for name, meant in columns.map_prediction}
    strange = [n for n in said if key_of(n) in mapped or key_of(n) not in map(key_of, classes)]

    def change(name: str, now: Session, meant: str | None) -> Session:
        pairs = {said: to for said, to in (mapped | {key_of(name): meant}).items() if to}
        return roles.say(now, map_prediction=pairs or None)

    with st.container(horizontal=True):
        for number, name in enumerate(strange[:_MOST_MAPPED]):
            meant = mapped.get(key_of(name))
            words = _words([*classes, *filter(None, [meant])], "(itself)")
            choice(
                f"Predicted {phrasing.shortened(name, 24)} means",
                f"map{number}",
                words,
                meant,
                partial(change, name),
                width=190,
            )


def files_form(draft: Draft) -> None:
    """How several files, or the models of a long one, are put together."""
    inputs, first = draft.inputs, draft.first_table
    if inputs is None or first is None:
        return

    def layout(option: str, label: str, words: dict[Any, str]) -> None:
        held = getattr(draft.columns, option)
        words = words if held in words else words | {held: held}
        choice(
            label,
            option,
            words,
            held,
            lambda now, new: roles.set_layout(now, **{option: new}),
            width=240,
        )

    with st.container(horizontal=True):
        if not inputs.others or draft.columns.stack:
            layout("model_column", "Column that names each row's model", _words(first.names))
        if inputs.others or inputs.truth or draft.columns.model_column:
            layout("id", "Rows are joined on", _words(first.names, "Automatic"))


def test_file_form(draft: Draft) -> None:
    reading_form(
        draft.settings.reading_of_test,
        draft.test_table,
        roles.set_test_reading,
        " of the test file",
    )
    if draft.settings.test_column:
        pairs = (
            f"{phrasing.quoted(test_name)} for {phrasing.quoted(n)}"
            for n, test_name in draft.settings.test_column
        )
        label = f"Stop taking the test file's {phrasing.listed(pairs, 3)}"
        button(label, partial(roles.say, test_column=None))
