"""Cells to class labels: 1, 1.0 and " 1 " are one label, and so are Cat and cat."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from evalcore import limits, phrasing
from evalcore.errors import InputError
from evalcore.predictions import Array
from evalcore.reading.cells.vocabulary import CELLS
from evalcore.reading.table import Table

_WHOLE = re.compile(r"([+-]?(?:0|[1-9]\d*))(?:[.,]0{1,2}|\.0*|(?<=\b[01]),0+)?")
_EXPONENT = re.compile(r"[+-]?\d(\.\d+e[+-]?|e[+-])\d{1,2}", re.I)
MOST_SPELLINGS = 20 * limits.CLASSES  # lists of labels come in many combinations


@dataclass(frozen=True, eq=False)
class Labels:
    keys: tuple[str, ...]  # what two spellings of one label have in common
    spellings: tuple[Counter[str], ...]  # for each key, the raw cells and their numbers of rows
    codes: Array  # for each row, its place in `keys`, or -1 where it is empty

    @property
    def names(self) -> list[str]:
        return [commonest(spellings) for spellings in self.spellings]

    @property
    def classes(self) -> set[str]:
        """The keys, without the usual marks for a missing value."""
        return set(self.keys) - CELLS["missing_label"]

    def recoded(self, places: dict[str, int]) -> Array:
        """Each row's place in another list of keys, or -1."""
        kind = np.int8 if len(places) < 100 else np.int32
        return np.array([*(places.get(key, -1) for key in self.keys), -1], kind)[self.codes]


def spelling(cell: object) -> str:
    text = unicodedata.normalize("NFC", str(cell)).replace("\0", "").strip()
    plain = unicodedata.normalize("NFKC", text).replace("−", "-")
    if _EXPONENT.fullmatch(plain):
        plain = f"{float(plain):.15g}"
    whole = _WHOLE.fullmatch(plain[:40]) if len(plain) <= 40 else None
    return str(int(whole[1])) if whole else text


def key_of(cell: object) -> str:
    return unicodedata.normalize("NFKC", spelling(cell)).casefold()


def commonest(spellings: Counter[str]) -> str:
    tidy: Counter[str] = Counter()
    for raw, rows in spellings.items():
        tidy[spelling(raw)] += rows
    return min(tidy, key=lambda text: (-tidy[text], text))


def in_order(names: Iterable[str]) -> list[str]:
    """Numbers by value and words by code point, as scikit-learn orders classes."""
    return sorted(
        names, key=lambda n: (0, int(n), n) if re.fullmatch(r"-?\d{1,18}", n) else (1, 0, n)
    )


def labels(table: Table, column: str) -> Labels:
    return table.parsed("labels", column, lambda: _parse(table, column))


def predicted_labels(table: Table, column: str, mapping: tuple[tuple[str, str], ...]) -> Labels:
    """With each class of the mapping's left sides read as its right side."""
    own, meant = labels(table, column), {key_of(said): to for said, to in mapping}
    if not meant.keys() & set(own.keys):
        return own
    spellings: dict[str, Counter[str]] = {}
    for key, raw in zip(own.keys, own.spellings, strict=True):
        raw = Counter({meant[key]: raw.total()}) if key in meant else raw
        spellings[key_of(meant.get(key, key))] = (
            spellings.get(key_of(meant.get(key, key)), Counter()) + raw
        )
    places = {key: place for place, key in enumerate(spellings)}
    codes = own.recoded({key: places[key_of(meant.get(key, key))] for key in own.keys})
    return Labels(tuple(spellings), tuple(spellings.values()), codes)


def _parse(table: Table, column: str) -> Labels:
    cells = table.cells[column]
    # The head alone shows an id column up, before millions of values are hashed.
    for part in (cells[: 2 * MOST_SPELLINGS], cells):
        distinct = pc.drop_null(pc.unique(part))
        if len(distinct) > MOST_SPELLINGS:
            raise InputError(
                f"Column {phrasing.quoted(column)} has over {MOST_SPELLINGS:,} different values, "
                f"so it holds ids or measurements; the limit for classes is {limits.CLASSES:,}. "
                "Choose another column."
            )
    raw = pc.fill_null(pc.index_in(cells, distinct), len(distinct)).to_numpy()
    rows = np.bincount(raw, minlength=len(distinct))
    spellings: dict[str, Counter[str]] = {}
    keys = []
    for cell, count in zip(distinct.to_pylist(), rows.tolist(), strict=False):
        keys.append("" if cell != cell else key_of(cell))
        if keys[-1]:
            spellings.setdefault(keys[-1], Counter())[str(cell)] += count
    places = {key: place for place, key in enumerate(spellings)}
    kind = np.int8 if len(places) < 100 else np.int32
    codes = np.array([*(places.get(key, -1) for key in keys), -1], kind)[raw]
    return Labels(tuple(spellings), tuple(spellings.values()), codes)
