"""A test file, read with the validation file's column names and labels."""

from dataclasses import replace

import pyarrow as pa

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.findings import Finding
from evalcore.options import Columns
from evalcore.reading.cells import vocabulary
from evalcore.reading.cells.labels import key_of, labels
from evalcore.reading.roles.resolve import is_listed, spelled_as_in
from evalcore.reading.table import Table


def with_same_names(test: Table, columns: Columns) -> Table:
    spelled_as_in(test, columns)  # names the column that is missing
    wanted = [*columns.truth, *columns.outputs, columns.weight, columns.count]
    names = {test.find(name): name for name in wanted if name}
    return replace(test, cells=test.cells.rename_columns([names.get(n, n) for n in test.names]))


def with_same_labels(test: Table, validation: Table, columns: Columns) -> Table:
    """Any label but the positive one counts as negative, so a new one must not pass unnoticed."""
    if columns.positive is None or len(columns.truth) > 1 or is_listed(columns):
        return test
    column, positive = columns.truth[0], key_of(columns.positive)
    known, in_test = labels(validation, column).classes | {positive}, labels(test, column)
    new = in_test.classes - known
    if not new or len(known | new) <= 2:
        return test
    pair = next((pair for pair in vocabulary.PAIRS if known <= set(pair)), None)
    if pair and vocabulary.obvious_positive(in_test.classes):  # True and False, beside 1 and 0
        sides = in_test.recoded({key: int(bool(vocabulary.side(key))) for key in in_test.classes})
        cells = pa.array(pair).take(pa.array(sides, mask=sides < 0))
        return replace(test, cells=test.cells.set_column(test.names.index(column), column, cells))
    names = phrasing.names(n for k, n in zip(in_test.keys, in_test.names, strict=True) if k in new)
    fact = (
        f"Column {phrasing.quoted(column)} of the test file holds {names}, "
        "which the validation file doesn't"
    )
    if positive not in in_test.keys:
        raise InputError(
            f"{fact}, and never the positive class {phrasing.quoted(columns.positive)}. Write the "
            "labels the same way in both files."
        )
    finding = Finding("new_test_labels", f"{fact}. Those rows count as negatives.")
    return replace(test, findings=(*test.findings, finding))
