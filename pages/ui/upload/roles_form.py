"""Say what the cells mean, and how the file is read. `role_table.py` has the columns' roles."""

import itertools
from collections.abc import Iterable
from functools import partial
from typing import Any

import streamlit as st

from evalcore import phrasing
from evalcore.io.cells.label_lists import SINGLE
from evalcore.io.cells.labels import key_of
from evalcore.io.cells.numbers import looks_numeric
from evalcore.io.cells.vocabulary import TIE
from evalcore.io.layout.text import ENCODINGS
from evalcore.io.table import Table
from evalcore.options import Columns, Reading
from evalcore.parsing import SEPARATORS, pair_text
from evalcore.session import grading, roles
from evalcore.session.column_uses import classes_of, use_of, values_of
from evalcore.session.state import Draft, Session
from evalcore.topics.class_checks import may_be_grades
from pages.ui.number_box import number_box
from pages.ui.state import Change, bound, button, choice

_MOST_MAPPED = 24
_UNANSWERED = {None: "Ask where it matters", "drop": "Is left out", "wrong": "Is a mistake"}
_UNLABELLED = {
    None: "Automatic: ask where it matters",
    "estimate": "Is estimated from the labelled rows",
    "negative": "Is a negative",
    "unknown": "Is unknown",
    "drop": "Is left out",
}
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


def positive_class(session: Session, table: Table) -> None:
    columns = roles.in_force(session)
    among = [*classes_of(columns, table), *filter(None, [columns.positive])]
    if among:
        words = _words(among, "(all classes)")
        choice("Positive class", "positive", words, columns.positive, roles.set_positive, width=220)


def offer_grades(session: Session) -> None:
    if may_be_grades(session.whole):
        button("Treat the classes as grades", partial(_set, "ordered"), True)


def pass_mark(session: Session) -> None:
    """A cut of the grades, which makes the question one of pass or fail."""
    grades, mark = grading.grades(session), grading.pass_mark(session)
    if len(grades) > 2:
        words: dict[str | None, str] = {None: "No: judge the grades"}
        words |= {grade: f"{grade} or more passes" for grade in grades[1:]}
        choice("Pass or fail", "pass_mark", words, mark, grading.set_pass_mark, width=220)


def unlabelled(session: Session) -> None:
    held, change = roles.in_force(session).unlabelled, partial(_set, "unlabelled")
    choice("A row without a truth", "unlabelled", _UNLABELLED, held, change, width=320)


def cells_form(session: Session, table: Table) -> None:
    columns = roles.in_force(session)
    classes = classes_of(columns, table)

    def value(option: str, label: str, words: dict[Any, str]) -> None:
        held = getattr(columns, option)
        held = (", ".join(held) or None) if isinstance(held, tuple) else held
        words = words if held in words else words | {held: str(held)}
        choice(label, option, words, held, partial(_set, option))

    first, second, third = st.columns(3)
    with first:
        ignored = [name for name in columns.ignore_truth if name != TIE]
        st.multiselect(
            "Leave out the rows whose truth is",
            dict.fromkeys([*classes, *ignored]),
            placeholder="None",
            **bound("ignore_truth", ignored, partial(_set, "ignore_truth")),
        )
        if len(columns.truth) == 1 and len(classes) <= _MOST_MAPPED:
            _truth_mapping(columns, classes)
        if len(columns.truth) == 1 and (len(classes) > 2 or columns.is_graded):
            _order(columns, classes)
        separators = _words([";", ",", "|", " ", SINGLE])
        value("label_separator", "Several labels in a cell, separated by", separators)
    with second:
        value("score_kind", "Kind of score", _KINDS)
        marks = list(columns.missing_score)
        st.multiselect(
            "A score that means there is none",
            marks,
            placeholder="Type one, such as -1",
            accept_new_options=True,
            **bound("missing_score", marks, partial(_set, "missing_score")),
        )
        unlabelled(session)
        value("no_prediction", "A row with no prediction", _UNANSWERED)
    with third:
        rules = list(columns.where)
        st.multiselect(
            "Judge only the rows with",
            rules,
            placeholder="Type a rule, such as age>=18",
            accept_new_options=True,
            **bound("where", rules, partial(_set, "where")),
        )
        _what_rests_on_roles(columns, table)
    if len(columns.pred) == len(columns.truth) == 1 and not columns.label_separator:
        _mapping(columns, values_of(table, columns.pred[0]), classes)


def _what_rests_on_roles(columns: Columns, table: Table) -> None:
    if columns.split:
        for part, label in (("choose_on", "Choose on"), ("test_on", "Test on")):
            held = list(getattr(columns, part))
            marks = dict.fromkeys([*values_of(table, columns.split), *held])
            st.multiselect(label, marks, **bound(part, held, partial(_set_marks, part)))
    if columns.cluster:
        change = partial(_set, "per_cluster")
        choice("Judge", "per_cluster", _PER_CLUSTER, columns.per_cluster, change)
    free = [n for n in table.names if use_of(columns, n) is None]
    ignored = list(columns.ignore_column)
    shown = bound("ignore_column", ignored, partial(_set, "ignore_column"))
    st.multiselect(
        "Columns to ignore", dict.fromkeys([*free, *ignored]), placeholder="None", **shown
    )


def _order(columns: Columns, classes: list[str]) -> None:
    if all(map(looks_numeric, classes)) and not columns.class_order:
        shown = bound("ordered", columns.ordered, partial(_set, "ordered"))
        st.checkbox("The classes are grades, in order", **shown)
        return

    def typed(now: Session, text: str) -> Session:
        return _set("class_order", now, text.strip() or None)

    shown = bound("class_order", ",".join(columns.class_order), typed)
    st.text_input(
        "Grades, from the lowest up", placeholder="poor,fair,good", autocomplete="off", **shown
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


def _set_marks(part: str, session: Session, marks: list[str]) -> Session:
    return roles.set_marks(session, part, marks)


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
            lambda now, new: roles.set_layout(now, option, new),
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
