"""Rows of totals among counted rows, as ROLLUP or a pivot table's margins leave them."""

from contextlib import suppress
from dataclasses import replace
from itertools import compress

import numpy as np

from evalcore import phrasing
from evalcore.columns.rules.defaults import certain_columns
from evalcore.errors import InputError
from evalcore.findings import Finding
from evalcore.io.cells.ids import cluster_codes
from evalcore.io.cells.labels import labels
from evalcore.io.cells.numbers import numbers
from evalcore.io.cells.vocabulary import CELLS, ROLE_MEANINGS
from evalcore.io.profile import profiles
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.predictions import Array

_MARKS = CELLS["total"] | CELLS["subtotal"]


def columns_with_totals(table: Table, columns: Columns) -> list[str]:
    free = (c for c in profiles(table).values() if columns.may_have_a_role(c.name) and not c.prose)
    return [
        c.name
        for c in free
        if not c.fractional and (c.classes & _MARKS or (c.labels.codes < 0).any())
    ]


def without_subtotals(table: Table, columns: Columns) -> Table:
    """A row goes only where the sums bear its word, or its empty cell, out."""
    count = columns.count or next(iter(certain_columns(table, columns, "count")), None)
    if count is None:
        return table
    cases = np.nan_to_num(numbers(table, table.find(count)))
    names = [name for name in columns_with_totals(table, columns) if name != table.find(count)]
    keys = [
        c.name
        for c in profiles(table).values()
        if c.name != table.find(count)
        and (c.name in names or not c.numeric or c.indicator or c.meanings & ROLE_MEANINGS)
    ]
    for with_gaps in (False, True):
        marks = {name: _marked(table, name, with_gaps) for name in names}
        marked = np.any([np.zeros(len(table), bool), *marks.values()], axis=0)
        if marked.any() and _are_sums(table, keys, marks, cases):
            message = f"Not read as data: {phrasing.counted(int(marked.sum()), 'row')} of totals."
            kept = table.take(np.flatnonzero(~marked))
            return replace(
                kept, findings=(*table.findings, Finding("rows_skipped", message, level="note"))
            )
    return table


def _are_sums(table: Table, keys: list[str], marks: dict[str, Array], cases: Array) -> bool:
    """Whether each marked row is the sum of the unmarked ones that agree with its other cells."""
    patterns = np.column_stack(list(marks.values()))
    plain = ~patterns.any(axis=1)
    for pattern in np.unique(patterns[~plain], axis=0):
        summed = set(compress(marks, pattern))
        kept = [cluster_codes(table, key) for key in keys if key not in summed]
        cells = np.unique(np.column_stack([plain * 0, *kept]), axis=0, return_inverse=True)[1]
        own = (patterns == pattern).all(axis=1)
        sums = (np.bincount(cells.ravel(), cases * rows) for rows in (own, plain))
        if not np.array_equal(*(total[cells.ravel()[own]] for total in sums)):
            return False
    return True


def _marked(table: Table, column: str, with_gaps: bool) -> Array:
    with suppress(InputError):  # too many values for a grouping
        cells = labels(table, column)
        return (cells.recoded(dict.fromkeys(_MARKS, 0)) == 0) | ((cells.codes < 0) & with_gaps)
    return np.zeros(len(table), bool)
