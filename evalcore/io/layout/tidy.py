"""Name a grid's columns, and take out the rows that are not cases."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalcore import limits, phrasing
from evalcore.errors import InputError
from evalcore.findings import Finding
from evalcore.io.cells.vocabulary import CELLS
from evalcore.io.layout.header import Header
from evalcore.io.table import Table, is_text
from evalcore.predictions import Array


def tidied(table: Table, header: Header) -> Table:
    keep = np.ones(len(table), bool)
    keep[rows_equal_to(table.cells, [""] * len(header.names))] = False
    aside = ~keep
    aside[max(keep.tobytes().rfind(1), 0) :] = False  # empty rows after the last case
    if len(header.names) == 1:  # an empty line is then a row with no value
        keep, aside = keep | aside, np.zeros(len(table), bool)
    skipped = {} if header.units_row is None else {header.units_row: "units or a rule"}
    repeats = rows_equal_to(table.cells, header.names) if header.row else np.empty(0, int)
    if not all(name.isdigit() or not name for name in header.names):
        keep[repeats] = False
        skipped |= {int(row): "the header again" for row in table.row_numbers(repeats)}
    for position in _last(keep, 3):
        if not _is_total(table.cells, position):
            break
        keep[position], aside[position] = False, True
        skipped[int(table.rows[position])] = "a total"
    cases = table if keep.all() else table.take(np.flatnonzero(keep))
    names = _names(cases.cells, header)

    def named(part: Table) -> Table:
        return replace(
            part, cells=part.cells.select(list(names)).rename_columns(list(names.values()))
        )

    spelled = (header.names[place] if header.row else name for place, name in names.items())
    return checked(
        replace(
            named(cases),
            findings=table.findings + skipped_rows(skipped),
            header=tuple(table.written_names.get(name, name) for name in spelled),
            set_aside=named(table.take(np.flatnonzero(aside))) if aside.any() else None,
        )
    )


def skipped_rows(reasons: dict[int, str]) -> tuple[Finding, ...]:
    rows = phrasing.listed(f"row {row} ({reason})" for row, reason in sorted(reasons.items()))
    return (Finding("rows_skipped", f"Not read as data: {rows}.", level="note"),) if reasons else ()


def checked(table: Table) -> Table:
    """What every table must be, wherever it came from."""
    names = table.cells.column_names
    limits.require_at_most(len(names), limits.COLUMNS, "Columns", "Keep only those that you need.")
    for name, times in Counter(names).items():
        if times > 1:
            places = phrasing.listed(str(i + 1) for i, other in enumerate(names) if other == name)
            raise InputError(
                f"Columns {places} have the duplicate name {phrasing.quoted(name)}. "
                "Give each its own name."
            )
    if not len(table) or not names:
        raise InputError(f"{phrasing.quoted(table.name)} has no data rows. Export it again.")
    return table


def _last(keep: Array, most: int) -> list[int]:
    start = max(len(keep) - 100_000, 0)
    return (start + np.flatnonzero(keep[start:]))[::-1][:most].tolist()


def _equal(column: pa.ChunkedArray, text: str) -> Array:
    if not is_text(column):
        may_be = column.null_count and not text
        return column.is_null().to_numpy() if may_be else np.zeros(len(column), bool)
    return pc.equal(pc.utf8_trim_whitespace(column), text).to_numpy()


def rows_equal_to(cells: pa.Table, row: list[str]) -> Array:
    # Numeric columns rule nearly every row out at no cost, so they go first.
    pairs = sorted(zip(cells.columns, row, strict=True), key=lambda pair: is_text(pair[0]))
    positions = np.flatnonzero(_equal(*pairs[0]))
    for column, text in pairs[1:]:
        if len(positions):
            positions = positions[_equal(column.take(positions), text)]
    return positions


def _is_total(cells: pa.Table, position: int) -> bool:
    for column in filter(is_text, cells.columns):
        cell = column[position].as_py().strip()
        if cell.rstrip(":").casefold() in CELLS["total"]:
            # "average" may well be a class, and then other rows have it too.
            return sum(_equal(other, cell).sum() for other in filter(is_text, cells.columns)) == 1
    return False


def _names(cells: pa.Table, header: Header) -> dict[int, str]:
    """By their places. A column with neither a name nor a value has none."""
    names: dict[int, str] = {}
    for place, (name, column) in enumerate(zip(header.names, cells.columns, strict=True)):
        if not name and _equal(column, "").all():
            continue
        # R names neither its row numbers nor a column that was bound on from outside the frame.
        distinct = 0 if name else pc.count_distinct(column).as_py()
        is_labels = 1 < distinct <= min(len(column) / 3, 20) and not _equal(column, "").any()
        if not name and any(header.names[:place]) and not is_labels:
            raise InputError(
                f"Column {place + 1} has values, but its name in row {header.row} is empty. "
                "Name it, or remove it."
            )
        unnamed = (
            "row id" + (f" {place + 1}" if names else "")
            if header.row and not is_labels
            else f"column {place + 1}"
        )
        twin = header.names.index(name)
        is_copy = bool(name) and twin < place and column.equals(cells.column(twin))
        names[place] = f"column {place + 1}" if is_copy else " ".join(name.splitlines()) or unnamed
    return names
