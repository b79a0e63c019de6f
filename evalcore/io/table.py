"""A file's cells, with the row numbers that a spreadsheet would show."""

import difflib
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.findings import Finding
from evalcore.options import Reading
from evalcore.predictions import Array

T = TypeVar("T")
NEXT_FILE = 10**9  # in stacked files, each one's row numbers start this much higher


@dataclass(frozen=True)
class Runs:
    """Each case has a row for each run of a model."""

    case: str  # the column that says which
    column: str  # and the one that numbers the runs
    stacked: tuple[tuple[str, tuple[str, ...]], ...] = ()  # a column, and those that it was made of


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    cells: pa.Table
    rows: range | Array
    reading: Reading = field(default_factory=Reading)  # as given, or as worked out
    sha256: str | None = None
    sheets: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    aggregated: bool = False  # an engine counted the rows, so they are not here to be shown
    vectors: dict[str, tuple[str, ...]] = field(default_factory=dict)  # a list in a cell, by item
    written_names: dict[str, str] = field(default_factory=dict)  # where the file pads a name
    aliases: dict[str, str] = field(
        default_factory=dict
    )  # of a joined column: its name in its file
    unmatched: int = (
        0  # rows that have a truth, and were left out in a join for want of a prediction
    )
    stacked: tuple[str, ...] = ()  # the files, if there are several one below the other
    inputs: frozenset[str] = frozenset()  # of the truth's file or the raters: no model's
    runs: Runs | None = None
    was_long: bool = False  # the file has a row for each case and rater
    header: tuple[str, ...] = ()  # as the file spells it, empty names too
    set_aside: "Table | None" = None  # its empty rows and totals, which `apply` gives back
    _parsed: dict[tuple[str, str], Any] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def names(self) -> list[str]:
        return self.parsed("names", "", lambda: self.cells.column_names)

    def parsed(self, kind: str, column: str, parse: Callable[[], T]) -> T:
        """Each column is parsed once, however often the settings change."""
        if (kind, column) not in self._parsed:
            self._parsed[kind, column] = parse()
        return self._parsed[kind, column]

    def row_numbers(self, positions: Array) -> Array:
        if isinstance(self.rows, range):
            return positions + self.rows.start
        return self.rows[positions]

    def positions_of(self, part: "Table", positions: Array) -> Array:
        """Where some rows of a part that was taken from this table are in the whole."""
        numbers = part.row_numbers(positions)
        if isinstance(self.rows, range):
            return numbers - self.rows.start
        order = np.argsort(self.rows, kind="stable")
        return order[np.searchsorted(self.rows, numbers, sorter=order)]

    def row_names(self, positions: Array) -> list[Any]:
        numbers = self.row_numbers(positions).tolist()
        if not self.stacked:
            return numbers
        return [
            f"{number % NEXT_FILE} of {self.stacked[number // NEXT_FILE]}" for number in numbers
        ]

    def row_name(self, position: int) -> Any:
        return self.row_names(np.array([position]))[0]

    def renamed(self, names: dict[str, str]) -> "Table":
        return replace(self, cells=self.cells.rename_columns([names.get(n, n) for n in self.names]))

    def take(self, positions: Array) -> "Table":
        return replace(self, cells=self.cells.take(positions), rows=self.row_numbers(positions))

    def spread(self, most: int) -> "Table":
        """At most this many rows, from all over the table, since files are often sorted."""
        if len(self) <= most:
            return self
        rows = np.unique(np.random.default_rng(0).integers(len(self), size=most))
        # A chunk at a time, or Arrow would first copy each text column whole.
        batches = self.cells.to_batches()
        starts = np.cumsum([0, *map(len, batches)])
        parts = np.split(rows, np.searchsorted(rows, starts[1:-1]))
        taken = [
            batch.take(taken - start)
            for batch, taken, start in zip(batches, parts, starts, strict=False)
        ]
        return replace(
            self, cells=pa.Table.from_batches(taken).combine_chunks(), rows=self.row_numbers(rows)
        )

    def find(self, column: str) -> str:
        """The column that a user means, whatever its letter case."""
        if column in self.names:
            return column
        alike = [name for name in self.names if _folded(name) == _folded(column)]
        if len(alike) == 1:
            return alike[0]
        close = difflib.get_close_matches(column, self.names, 1)
        hint = f"Did you mean {phrasing.quoted(close[0])}? " if close else ""
        raise InputError(
            f"{phrasing.quoted(self.name)} has no column {phrasing.quoted(column)}. "
            f"{hint}Choose from {phrasing.names(self.names, 15)}."
        )

    def cell_error(self, column: str, position: int, problem: str) -> InputError:
        cell = self.cells[column][int(position)].as_py()
        holds = "is empty" if cell in (None, "") else f"holds {phrasing.quoted(cell)}"
        part, row = divmod(int(self.rows[position]), NEXT_FILE)
        where, name = "" if self.aggregated else f" in row {row}", (*self.stacked, self.name)[part]
        return InputError(
            f"Column {phrasing.quoted(column)} of {phrasing.quoted(name)} {holds}{where}, {problem}"
        )


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def is_text(column: pa.ChunkedArray) -> bool:
    return pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
