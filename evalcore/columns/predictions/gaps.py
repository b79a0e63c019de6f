"""Which rows lack what, and which of those can be judged all the same."""

from collections import Counter
from dataclasses import replace

import numpy as np

from evalcore import phrasing
from evalcore.columns.predictions.truth import Classes, LabelSets
from evalcore.findings import Finding
from evalcore.io.cells import privacy
from evalcore.io.cells.labels import key_of, labels
from evalcore.io.cells.numbers import numbers
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.predictions import Array


def ignored_rows(table: Table, columns: Columns) -> Array:
    if len(columns.truth) > 1 or not columns.ignore_truth:
        return np.zeros(len(table), bool)
    marks = dict.fromkeys(map(key_of, columns.ignore_truth), 0)
    return labels(table, columns.truth[0]).recoded(marks) == 0


def marks_left_out(table: Table, columns: Columns) -> dict[str, int]:
    """How many truths and ratings hold each."""
    names = {*columns.truth, *columns.rater} & set(table.names) if columns.ignore_truth else ()
    cells: Counter[str] = Counter()
    for column in (labels(table, name) for name in names):
        cells.update(dict(zip(column.keys, map(Counter.total, column.spellings), strict=True)))
    return {mark: cells[key_of(mark)] for mark in columns.ignore_truth}


def gaps_in(
    table: Table, columns: Columns, truth: Classes | LabelSets
) -> tuple[Array, dict[str, Array], tuple[Finding, ...]]:
    """The rows that have a truth; for each column, the rows that it costs; and what was kept."""
    lacking = {
        name: np.isnan(numbers(table, name)) for name in columns.outputs if name not in columns.pred
    }
    ignored, findings = ignored_rows(table, columns), []
    if isinstance(truth, Classes):
        known = truth.actual >= 0
        lacking |= {name: codes < 0 for name, codes in truth.predicted.items()}
    else:
        each = [truth.partly.get(name, np.ones(len(table), bool)) for name in truth.present]
        known = (np.any(each, axis=0) if truth.partly else truth.known) & ~ignored
        for name, column in columns.class_score:
            lacking[column] &= truth.partly.get(name, True)
        if cells := sum(int((known & ~same).sum()) for same in truth.partly.values()):
            message = (
                f"The truth is missing in {phrasing.counted(cells, 'cell')}. Each label is judged "
                "on the rows where it is known."
            )
            findings.append(Finding("labels_partly_known", message, level="note"))
    if ignored.any():
        marks = marks_left_out(table, replace(columns, rater=None))
        message = (
            f"Left out: {phrasing.counted(int(ignored.sum()), 'row')} whose truth is "
            f"{privacy.named_or_counted({mark: n for mark, n in marks.items() if n})}."
        )
        findings.append(Finding("rows_skipped", message, level="note"))
    if unsure := int((lacking.pop(columns.confidence_column or "", False) & known).sum()):
        message = (
            f"{phrasing.counted(unsure, 'answer has', 'answers have')} no confidence. They are "
            "judged all the same, as the least confident."
        )
        findings.append(Finding("confidence_missing", message))
    if columns.no_prediction == "wrong" and lacking:
        if silent := int((np.any(list(lacking.values()), axis=0) & known).sum()):
            message = (
                f"{phrasing.counted(silent, 'row has', 'rows have')} no prediction, and each "
                "counts as a mistake."
            )
            findings.append(Finding("unanswered_rows", message, level="note"))
        lacking = {}
    gaps = {phrasing.listed(columns.truth, 3): ~known} | lacking
    return (
        known,
        {name: gap & ~ignored for name, gap in gaps.items() if (gap & ~ignored).any()},
        tuple(findings),
    )
