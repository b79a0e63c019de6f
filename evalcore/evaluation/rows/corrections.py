"""Corrected labels. They live beside the user's file, which is never changed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalcore import phrasing
from evalcore.columns.rules.evidence import is_listed
from evalcore.errors import InputError
from evalcore.io.cells.ids import id_cells
from evalcore.io.cells.labels import key_of, labels
from evalcore.io.cells.vocabulary import PAIRS
from evalcore.io.profile import unique_id
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.predictions import Array

BY_ROW = ("row", "sha256")  # the columns of a file of corrections for rows that have no id
LEFT_OUT = "(leave out)"


@dataclass(frozen=True)
class Corrections:
    id: str | None  # the column; or None for row numbers, which hold for one file only
    labels: tuple[
        tuple[str, str], ...
    ] = ()  # an id and its label; one that is unchanged was checked
    sha256: str | None = None
    name: str = "corrections.csv"  # of their file

    def with_labels(self, new: Mapping[str, str]) -> "Corrections":
        return replace(self, labels=tuple((dict(self.labels) | dict(new)).items()))

    def keys_of(self, table: Table) -> pa.Array:
        if self.id is None:
            return pa.array(table.row_numbers(np.arange(len(table)))).cast(pa.large_string())
        return id_cells(table, table.find(self.id))

    def as_rows(self, truth: str) -> list[list[str]]:
        if self.id is None:
            return [
                [*BY_ROW, truth],
                *([row, self.sha256 or "", label] for row, label in self.labels),
            ]
        return [[self.id, truth], *map(list, self.labels)]


def none_yet(table: Table) -> Corrections:
    return Corrections(unique_id(table), sha256=table.sha256)


def corrections_in(file: Table) -> Corrections:
    by_row = tuple(map(str.casefold, file.names[:2])) == BY_ROW
    if len(file.names) != 2 + by_row:
        raise InputError(
            f"{phrasing.quoted(file.name)} must have two columns, the id and the corrected "
            f"label. It has {phrasing.names(file.names)}."
        )
    ids = [key and _unguarded(key) for key in id_cells(file, file.names[0]).to_pylist()]
    given: dict[str, str] = {}
    for row, (key, cell) in enumerate(
        zip(ids, file.cells[file.names[-1]].to_pylist(), strict=True)
    ):
        label = "" if cell is None else _unguarded(str(cell).strip())
        if key is None or not label:
            raise file.cell_error(
                file.names[-1 if key else 0],
                row,
                f"but each needs an id and a label, or {LEFT_OUT}.",
            )
        if key_of(given.setdefault(key, label)) != key_of(label):
            raise file.cell_error(
                file.names[0], row, "which an earlier row gives another label. Keep one."
            )
    sha256 = str(file.cells[file.names[1]][0]) if by_row else None
    return Corrections(
        None if by_row else _unguarded(file.names[0]), tuple(given.items()), sha256, file.name
    )


def _unguarded(cell: str) -> str:
    """Without the apostrophe that kept a spreadsheet from running it."""
    return re.sub(r"^'(?='* *[=+@-])", "", cell)


def classes_to_choose(table: Table, columns: Columns) -> dict[str, str]:
    """By their keys. A batch that had no positive may get its first."""
    present = labels(table, table.find(columns.truth[0]))
    pair = next((pair for pair in PAIRS if present.classes <= set(pair)), ())
    others = (*pair, *filter(None, [columns.positive]), *dict(columns.class_score))
    return {key_of(name): name for name in (*others, *present.names)}


def positions_of(corrections: Corrections, table: Table) -> Array:
    if corrections.id is None and (corrections.sha256 or "") != (table.sha256 or ""):
        raise InputError(
            "These corrections go by row number, and were made for another file than "
            f"{phrasing.quoted(table.name)}. Use that file, or give the rows an id."
        )
    keys, wanted = corrections.keys_of(table), [key for key, _ in corrections.labels]
    places = pc.index_in(pa.array(wanted, keys.type), keys).fill_null(-1).to_numpy()
    if unknown := [key for key, place in zip(wanted, places, strict=True) if place < 0]:
        raise InputError(
            f"The corrections name the {corrections.id or 'row'} "
            f"{phrasing.names(unknown, 4)}, which {phrasing.quoted(table.name)} lacks. Remove "
            "those rows."
        )
    if (pc.sum(pc.is_in(keys, pa.array(wanted, keys.type))).as_py() or 0) > len(wanted):
        raise InputError(
            f"Several rows share a corrected {phrasing.quoted(corrections.id)}. Use a column "
            "with each value once."
        )
    return places


def corrected(table: Table, columns: Columns, corrections: Corrections) -> tuple[Table, Array]:
    """The table with the new labels, and the positions of those that differ."""
    if len(columns.truth) > 1 or is_listed(columns):
        raise InputError(
            "Labels can be corrected only where each row has one class, in one column."
        )
    truth, places = table.find(columns.truth[0]), positions_of(corrections, table)
    old = labels(table, truth)
    known = classes_to_choose(table, columns)
    codes = {key: code for code, key in enumerate(known)}
    if strange := [
        label for _, label in corrections.labels if label != LEFT_OUT and key_of(label) not in known
    ]:
        raise InputError(
            f"The corrections have the class {phrasing.names(dict.fromkeys(strange), 4)}, "
            f"which the file lacks. Choose from {phrasing.names(known.values())}."
        )
    before = old.recoded(codes)
    after = before.copy()
    after[places] = [codes.get(key_of(label), -1) for _, label in corrections.labels]
    cells = pa.array(list(known.values()), pa.string()).take(pa.array(after, mask=after < 0))
    whole = table.cells.set_column(table.names.index(truth), truth, cells)
    return replace(table, cells=whole), np.flatnonzero(before != after)


@dataclass(frozen=True, eq=False)
class Corrected:
    changed: Array  # positions in the table
    checked: Array  # those, and the ones whose labels were confirmed
