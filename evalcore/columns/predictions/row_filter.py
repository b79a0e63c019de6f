"""The rows that rules such as `age>=18` let through."""

import operator
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from evalcore import parsing, phrasing
from evalcore.errors import InputError
from evalcore.findings import Finding
from evalcore.io.cells.dates import dates, holds_dates
from evalcore.io.cells.labels import key_of, labels
from evalcore.io.cells.numbers import numbers, parse
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.predictions import Array

_TESTS: dict[str, Any] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


def filtered(
    table: Table, rules: Iterable[str], count: str | None
) -> tuple[Table, tuple[Finding, ...]]:
    """A row whose cell is empty meets no rule."""
    if not (rules := list(rules)):
        return table, ()
    kept = np.logical_and.reduce([_meeting(table, rule) for rule in rules])
    wanted = phrasing.listed(rules)
    if not kept.any():
        raise InputError(f"No row of {phrasing.quoted(table.name)} has {wanted}. Change the rule.")
    cases = np.nan_to_num(numbers(table, count)) if count else np.ones(len(table))
    message = (
        f"Only the rows with {wanted} are judged: {phrasing.amount(cases[kept].sum())} of "
        f"{phrasing.amount(cases.sum())}."
    )
    return table.take(np.flatnonzero(kept)), (Finding("rows_skipped", message, level="note"),)


def with_the_marks_left(judged: Table, columns: Columns) -> Columns:
    """Where the rules leave only one part of a split, that part is judged alone."""
    if not columns.split:
        return columns
    left = labels(judged, columns.split)
    names = dict(zip(left.keys, left.names, strict=True))
    choose_on, test_on = (
        [names[key_of(mark)] for mark in marks if key_of(mark) in names]
        for marks in (columns.choose_on, columns.test_on)
    )
    if not (choose_on or test_on):
        raise InputError(
            f"None of the rows with {phrasing.listed(columns.where)} is a validation or test row. "
            f"Change the rule, or ignore the split in {phrasing.quoted(columns.split)}.",
            f"--ignore-column {columns.split}",
        )
    return replace(columns, choose_on=choose_on or test_on, test_on=test_on if choose_on else ())


def _meeting(table: Table, rule: str) -> Array:
    name, sign, value = parsing.split_rule("where", rule)
    column, test = table.find(name), _TESTS[sign]
    if holds_dates(table, column):
        days, day = dates(table, column).days, np.datetime64(parsing.day("where", value))
        is_month = len(value) <= len("2026-05")
        days = days.astype("datetime64[M]").astype(days.dtype) if is_month else days
        return test(days, day) & ~np.isnat(days)
    if sign in ("=", "!=") and len(parse(table, column, ask=False)[1]):
        return test(_is_label(table, column, value), True) & (labels(table, column).codes >= 0)
    values = numbers(table, column)
    return test(values, parsing.parse_number("where", value)) & ~np.isnan(values)


def _is_label(table: Table, column: str, value: str) -> Array:
    cells = labels(table, column)
    if key_of(value) not in cells.keys:
        raise InputError(
            f"Column {phrasing.quoted(column)} never holds {phrasing.quoted(value)}. Check its "
            "spelling."
        )
    return cells.recoded({key_of(value): 0}) == 0
