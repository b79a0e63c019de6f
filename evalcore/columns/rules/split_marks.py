"""Whether a column is a split, and which of its marks are for choosing and which for testing."""

from dataclasses import replace

import numpy as np

from evalcore import phrasing
from evalcore.columns.rules.evidence import Evidence
from evalcore.columns.rules.performance import do_clearly_better
from evalcore.columns.rules.proposals import offered
from evalcore.columns.rules.recognisers import is_called_split, parts_marked
from evalcore.errors import Answer, InputError, Question
from evalcore.io.cells import vocabulary
from evalcore.io.cells.labels import key_of, labels
from evalcore.io.profile import profiles
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.predictions import Array

_OPTIONS = "--choose-on VALUE and --test-on VALUE"


def marked_split(evidence: Evidence, columns: Columns) -> Columns:
    table = evidence.table
    proposed = [] if columns.split else offered(table, columns, "split")
    names = [n for n in proposed if columns.may_have_a_role(n) and _is_split(table, columns, n)]
    sizes = {name: len(labels(table, name).keys) for name in names}
    # Such as split and is_test, where one follows from the other.
    if names[1:] and len(table.cells.group_by(names).aggregate([])) > max(sizes.values()):
        answers = [Answer(n, profiles(table)[n].describe(), {"split": n}) for n in names]
        raise Question("Which column marks the training and test rows?", "--split COLUMN", answers)
    return replace(columns, split=columns.split or max(names, key=sizes.__getitem__, default=None))


def _is_split(table: Table, columns: Columns, name: str) -> bool:
    cells, marks = labels(table, name), marks_by_part(table, name)
    shares = {part: _rows_of(table, name, own).mean() for part, own in marks.items()}
    if not any(marks.values()):  # then only the results can show which rows were trained on
        return any(_do_better(table, columns, name, [mark]) for mark in cells.names)
    if len(cells.classes) < 2:
        if shares["training"] and trained_on(table, columns, name):
            raise Question(
                f"Column {phrasing.quoted(name)} marks training rows, and is blank in the others. "
                "To judge the others alone, mark them too, such as with test.",
                "--ignore-column COLUMN",
                [_no_split(replace(columns, split=name))],
                columns,
            )
        return False
    if profiles(table)[name].indicator:
        is_plain = vocabulary.words(name)[:2] in (["is", "test"], ["is", "train"])
        is_certain = is_plain and min(filter(None, shares.values())) >= 0.1
    elif sum(shares.values()) > 0.5 and sum(map(bool, shares.values())) > 1:
        is_certain = True
    else:
        is_certain = is_called_split(name) and bool(shares["training"] or shares["validation"])
    return is_certain or trained_on(table, columns, name)


def trained_on(table: Table, columns: Columns, name: str) -> bool:
    """Whether the rows that this column calls training rows do clearly better."""
    return _do_better(table, columns, name, marks_by_part(table, name)["training"])


def _do_better(table: Table, columns: Columns, name: str, marks: list[str]) -> bool:
    sample = table.spread(200_000)
    return do_clearly_better(_rows_of(sample, name, marks), sample, columns)


def _rows_of(table: Table, column: str, marks: list[str]) -> Array:
    return np.equal(labels(table, column).recoded(dict.fromkeys(map(key_of, marks), 0)), 0)


def split_marks(evidence: Evidence, columns: Columns) -> Columns:
    """`choose_on` and `test_on` as the split column spells them. Training rows are for neither."""
    if columns.split is None:
        if columns.choose_on or columns.test_on:
            raise InputError(
                "Say which column marks the validation and test rows.", "--split COLUMN"
            )
        return columns
    table = evidence.table
    choose_on, test_on = (
        _spelled(table, columns.split, marks) for marks in (columns.choose_on, columns.test_on)
    )
    usual = marks_by_part(table, columns.split)
    if not choose_on and not test_on:
        choose_on, test_on = _by_their_words(table, columns.split, columns)
    choose_on = choose_on or usual["validation"]
    if not choose_on:
        raise _choosing_question(table, columns.split, test_on, columns)
    if set(choose_on) & set(test_on):
        raise InputError(
            "The validation and the test rows must differ, or the test proves nothing."
        )
    return replace(columns, choose_on=choose_on, test_on=test_on)


def _by_their_words(table: Table, column: str, columns: Columns) -> tuple[list[str], list[str]]:
    """A part that has no usual name is never dropped unasked."""
    cells, usual = labels(table, column), marks_by_part(table, column)
    named = {mark for marks in usual.values() for mark in marks}
    others = [n for n in cells.names if n not in named and key_of(n) in cells.classes]
    validation, test = usual["validation"], usual["test"]
    if not (validation or test):
        return others if usual["training"] and len(others) == 1 else [], []

    def as_options(choose_on: list[str], test_on: list[str]) -> dict[str, list[str]]:
        both = {"choose_on": choose_on, "test_on": test_on}
        return both if choose_on else {"choose_on": test_on, "test_on": []}

    if not others:
        return (validation, test) if validation or not usual["training"] else (test, [])
    readings = {
        "test rows": as_options(validation, test + others),
        "validation rows": as_options(validation + others, test),
        "to be left out": as_options(validation, test),
    }
    answers = [Answer(label, "", options) for label, options in readings.items()]
    rows = phrasing.counted(int(_rows_of(table, column, others).sum()), "row")
    prompt = f"Column {phrasing.quoted(column)} marks {rows} as {phrasing.names(others, 3)}."
    raise Question(f"{prompt} What are those?", _OPTIONS, [*answers, _no_split(columns)], columns)


def _no_split(columns: Columns) -> Answer:
    options = {"split": None, "ignore_column": (*columns.ignore_column, columns.split)}
    return Answer("it is no split", "judge all the rows together", options)


def marks_by_part(table: Table, column: str) -> dict[str, list[str]]:
    """The marks of the training, the validation and the test rows."""
    cells = labels(table, column)
    parts = parts_marked(column, cells.classes)
    return {
        part: [name for name in cells.names if parts.get(key_of(name)) == part]
        for part in ("training", "validation", "test")
    }


def _spelled(table: Table, column: str, marks: tuple[str, ...]) -> list[str]:
    cells = labels(table, column)
    names = dict(zip(cells.keys, cells.names, strict=True))
    for mark in marks:
        if key_of(mark) not in names:
            raise InputError(
                f"Column {phrasing.quoted(column)} has no rows marked {phrasing.quoted(mark)}. "
                f"Choose from {phrasing.names(names.values())}."
            )
    return [names[key_of(mark)] for mark in marks]


def _choosing_question(table: Table, column: str, test_on: list[str], columns: Columns) -> Question:
    cells = labels(table, column)
    answers = [
        Answer(
            name,
            phrasing.counted(spellings.total(), "row"),
            {"choose_on": name, "test_on": [mark for mark in test_on if mark != name]},
        )
        for name, spellings in zip(cells.names, cells.spellings, strict=True)
    ]
    prompt = f"On which rows of {phrasing.quoted(column)} is the threshold chosen?"
    return Question(prompt, _OPTIONS, [*answers[:40], _no_split(columns)], columns)
