"""CSV and its relatives."""

import csv
import io
import itertools
import re
from collections.abc import Sequence, Set
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.io.cells.numbers import looks_numeric
from evalcore.io.cells.vocabulary import CELLS
from evalcore.io.layout.dialect import (
    HEAD_BYTES,
    Layout,
    csv_reader,
    data_offset,
    first_records,
    layout_of,
)
from evalcore.io.layout.header import Row, filled
from evalcore.io.layout.tidy import rows_equal_to, skipped_rows, tidied
from evalcore.io.table import Table
from evalcore.options import Reading

_FRACTION = re.compile(r"-?\d+\.\d+(e[+-]?\d+)?", re.I)
_WORTH_SAVING = 2**22  # bytes


def read_delimited(body: bytes, name: str, reading: Reading, as_text: bool = False) -> Table:
    """`as_text` keeps every number as it is written, for a file that is to be written out again."""
    layout = layout_of(body, reading)
    return read_rows(body, name, reading, layout, layout.header.first_data, as_text)


def read_rows(
    body: bytes,
    name: str,
    reading: Reading,
    layout: Layout,
    skip: int,
    as_text: bool = False,
    known: Set[int] = frozenset(),
) -> Table:
    """The rows after the first `skip`, of a whole file or of one block of it. Earlier blocks have
    shown the `known` columns to be fractions."""
    separator, header = layout.separator, layout.header
    if separator == " ":
        body = re.sub(rb"(?m)^ | (?=\r|$)", b"", re.sub(rb"[ \t]+", b" ", body))
    elif (separator + ' "').encode() in body[:HEAD_BYTES]:
        body = re.sub(re.escape(separator).encode() + rb' +"', separator.encode() + b'"', body)
    start = data_offset(body, separator, skip)
    try:
        fractions = set() if as_text else _fraction_columns(layout, reading, len(body)) | known
        cells, odd = _parse(body, start, layout, fractions, threads=True)
    except pa.ArrowInvalid:
        cells, odd = _parse(body, start, layout, set(), threads=False)
    first = header.first_data + 1
    if _has_quotes(body, start) and body.count(b"\n", start) > len(cells) + len(odd):
        _check_quotes(body[start:], separator, first)
    reading = replace(reading, separator=separator, header_row=header.row)
    table = Table(name, cells, range(first, first + len(cells)), reading)
    table = replace(table, written_names=_padded_names(body[:start], separator))
    return tidied(_with_odd_rows(table, odd, layout) if odd else table, header)


def read_columns(
    body: bytes, layout: Layout, places: list[int], fractions: set[int]
) -> pa.Table | None:
    """A few columns of a block. None unless each of its lines is plainly a case, since telling what
    else a line is takes all the columns."""
    try:
        cells, _ = _parse(body, 0, layout, fractions, threads=True, only=places)
    except pa.ArrowInvalid:
        return None
    names = [layout.header.names[place] for place in places]
    odd = (len(rows_equal_to(cells, row)) for row in (names, [""] * len(names)))
    return None if any(odd) or body.count(b"\n") != len(cells) else cells.rename_columns(names)


def _padded_names(above: bytes, separator: str) -> dict[str, str]:
    """Other tools keep the space in "label, score", so exported code has to know of it."""
    cells = (
        c for line in above.decode(errors="ignore").splitlines() for c in line.split(separator)
    )
    return {c.strip(): c for c in cells if c != c.strip() and '"' not in c}


def _fraction_columns(layout: Layout, reading: Reading, size: int) -> set[int]:
    """Columns that can go straight to float64, which saves a large file's time and memory."""
    width = len(layout.header.names)
    rows = [row for row in layout.head[layout.header.first_data :] if len(row) == width][:60]
    if len(rows) < 60 or reading.decimal == ",":
        return set()
    return {
        place
        for place, cells in enumerate(zip(*rows, strict=True))
        if sum(bool(_FRACTION.fullmatch(cell)) for cell in cells) > 50 and _are_amounts(cells, size)
    }


def _are_amounts(cells: Sequence[str], size: int) -> bool:
    """A trailing zero may matter, in a label such as 250.10 or an id such as 1.10."""
    decimals = {len(cell.partition(".")[2]) for cell in cells}
    if all(cell[:2] in ("0.", "0", "1") or cell == "1.0" for cell in cells) or max(decimals) > 5:
        return True
    uneven_zeros = len(decimals) > 1 and any(re.search(r"\.\d+0$", cell) for cell in cells)
    return len(set(cells)) > 55 and size > _WORTH_SAVING and not uneven_zeros


def _parse(
    body: bytes,
    start: int,
    layout: Layout,
    fractions: set[int],
    threads: bool,
    only: Sequence[int] = (),
) -> tuple[pa.Table, dict[int, str]]:
    """The rows of the usual width, and the others' text by row number."""
    odd: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        odd[row.number + layout.header.first_data] = row.text
        return "skip"

    types = {
        str(place): pa.float64() if place in fractions else pa.string()
        for place in range(len(layout.header.names))
    }
    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(body)[start:]),
            pyarrow.csv.ReadOptions(
                column_names=list(types),
                use_threads=threads,
                block_size=2**20 if threads else 2**23,  # small is quick, but a row must fit in one
            ),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator,
                ignore_empty_lines=False,
                newlines_in_values=_has_quotes(body, start),
                # Only a single thread knows row numbers.
                invalid_row_handler=None if threads else set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=types,
                null_values=["", "NA", "NaN", "nan"],
                include_columns=list(map(str, only)),
            ),
        )
    except pa.ArrowInvalid as error:
        if threads:
            raise
        _check_quotes(body[start:], layout.separator, layout.header.first_data + 1)
        raise InputError(
            f"The file can't be read as a table: {phrasing.quoted(error)}. Export it again."
        ) from None
    return cells, odd


def _has_quotes(body: bytes, start: int) -> bool:
    """Many files quote only their header, and rows without quotes parse much faster."""
    return body.find(b'"', start) >= 0


def _check_quotes(body: bytes, separator: str, first_row: int) -> None:
    """A quotation mark that never closes would swallow the rows below it."""
    row = first_row
    lines = io.TextIOWrapper(io.BytesIO(body), "utf-8", errors="replace", newline="")
    try:
        for _ in csv_reader(lines, separator, strict=True):
            row += 1
    except csv.Error:
        raise InputError(
            f"Row {row} has a quotation mark that is not closed properly, or the file is cut "
            "short there. Fix the row, or export the file again."
        ) from None


def _with_odd_rows(table: Table, odd: dict[int, str], layout: Layout) -> Table:
    """Put back rows that differ only in trailing separators, skip notes, and refuse the rest."""
    names = layout.header.names
    needed = max((i + 1 for i, name in enumerate(names) if name), default=len(names))
    first = layout.header.first_data + 1
    usual = np.setdiff1d(np.arange(first, first + len(table) + len(odd)), list(odd))
    tail = table.cells.slice(max(len(table) - 50, 0)).to_pylist()
    blank_tail = len(list(itertools.takewhile(lambda r: not any(r.values()), reversed(tail))))
    last = usual[-blank_tail - 1] if len(usual) > blank_tail else np.inf
    mended: dict[int, Row] = {}
    skipped = {}
    for number, text in odd.items():
        row = next(iter(first_records(text, layout.separator, 1)), [])
        if not filled(row) or text.startswith("```"):
            continue
        if text.startswith("#") and filled(row) < needed:
            skipped[number] = "a comment"
        elif len(row) >= needed and not filled(row[len(names) :]):
            mended[number] = (row + [""] * len(names))[: len(names)]
        elif number > last and _is_footer(row):
            skipped[number] = "a note below the table"
        else:
            cut = " The file may be cut short." if number > last and len(row) < needed else ""
            raise InputError(
                f"Row {number} has {phrasing.counted(len(row), 'cell')} where the other rows have "
                f"{needed}: {phrasing.quoted(text)}.{cut} Fix the row, or export the file again."
            )
    table = replace(table, rows=usual, findings=skipped_rows(skipped))
    if not mended:
        return table
    extra = pa.table(list(zip(*mended.values(), strict=True)), schema=table.cells.schema)
    rows = np.concatenate([usual, list(mended)])
    joined = replace(table, cells=pa.concat_tables([table.cells, extra]), rows=rows)
    return joined.take(np.argsort(rows))


def _is_footer(row: Row) -> bool:
    first = row[0].strip()
    sentence = filled(row) == 1 and len(first.split()) > 1 and not looks_numeric(first.split()[-1])
    return sentence or first.partition(":")[0].casefold() in CELLS["total"] or ": " in first
