"""Cells to class labels: 1, 1.0 and " 1 " are one label, and so are Cat and cat."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalcore import limits, phrasing
from evalcore.errors import InputError
from evalcore.io.cells.vocabulary import CELLS
from evalcore.io.table import Table, is_text
from evalcore.predictions import Array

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
        lookup = np.array([*(places.get(key, -1) for key in self.keys), -1], kind)
        if len(self.keys) == 2 and self.codes.min(initial=0) == 0:  # far quicker than a look-up
            return self.codes.astype(kind, copy=False) * (lookup[1:2] - lookup[0]) + lookup[0]
        return lookup[self.codes]


def spelling(cell: object) -> str:
    if (
        isinstance(cell, str) and cell.isascii() and cell.isidentifier()
    ):  # most are, and it is quick
        return cell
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
        names,
        key=lambda n: (0, Decimal(n), n) if re.fullmatch(r"-?\d{1,18}(\.5)?", n) else (1, 0, n),
    )


def labels(table: Table, column: str) -> Labels:
    return table.parsed("labels", column, lambda: _parse(table, column))


def predicted_labels(table: Table, column: str, mapping: tuple[tuple[str, str], ...]) -> Labels:
    """With each class of the mapping's left sides read as its right side."""
    parsed, meant = labels(table, column), {key_of(said): to for said, to in mapping}
    if not meant.keys() & set(parsed.keys):
        return parsed
    spellings: dict[str, Counter[str]] = {}
    for key, raw in zip(parsed.keys, parsed.spellings, strict=True):
        raw = Counter({meant[key]: raw.total()}) if key in meant else raw
        spellings[key_of(meant.get(key, key))] = (
            spellings.get(key_of(meant.get(key, key)), Counter()) + raw
        )
    places = {key: place for place, key in enumerate(spellings)}
    codes = parsed.recoded({key: places[key_of(meant.get(key, key))] for key in parsed.keys})
    return Labels(tuple(spellings), tuple(spellings.values()), codes)


def _parse(table: Table, column: str) -> Labels:
    distinct, raw, rows = _counted(table.cells[column], column)
    spellings: dict[str, Counter[str]] = {}
    keys = []
    for cell, count in zip(distinct, rows, strict=False):
        keys.append("" if cell != cell else key_of(cell))
        if keys[-1]:
            spellings.setdefault(keys[-1], Counter())[str(cell)] += count
    places = {key: place for place, key in enumerate(spellings)}
    kind = np.int8 if len(places) < 100 else np.int32
    lookup = [places.get(key, -1) for key in keys]
    as_it_is = lookup == list(range(len(lookup))) and sum(rows[: len(lookup)]) == len(raw)
    codes = raw.astype(kind, copy=False) if as_it_is else np.array([*lookup, -1], kind).take(raw)
    return Labels(tuple(spellings), tuple(spellings.values()), codes)


def _counted(cells: pa.ChunkedArray, column: str) -> tuple[list[Any], Array, list[int]]:
    """The distinct cells, each row's place among them, and the rows of each."""
    flags = _as_flags(cells)
    if flags is not None:  # they need no hashing
        second = flags != flags[0]
        seconds = int(np.count_nonzero(second))
        distinct = [cells[0].as_py(), cells[int(second.argmax())].as_py()]
        return distinct, second.view(np.int8), [len(cells) - seconds, seconds]
    # The head alone shows an id column up, before millions of values are hashed.
    for part in (cells[: 2 * MOST_SPELLINGS], cells):
        encoded = part.dictionary_encode().chunks
        dictionary = encoded[-1].dictionary if encoded else pa.array([])
        if len(dictionary) > MOST_SPELLINGS:
            raise InputError(
                f"Column {phrasing.quoted(column)} has over {MOST_SPELLINGS:,} different values, "
                f"so it holds ids or measurements; the limit for classes is {limits.CLASSES:,}. "
                "Choose another column."
            )
    places = np.empty(len(cells), np.int8 if len(dictionary) < 100 else np.int32)
    rows, start = np.zeros(len(dictionary) + 1, int), 0
    for chunk in encoded:  # a chunk stays in the processor's cache
        codes = chunk.indices.fill_null(len(dictionary)).to_numpy()
        rows += np.bincount(codes, minlength=len(rows))
        places[start : start + len(codes)] = codes
        start += len(codes)
    return dictionary.to_pylist(), places, rows[:-1].tolist()


def _as_flags(cells: pa.ChunkedArray) -> Array | None:
    """A number for each cell, if the cells are plainly 0 and 1."""
    if cells.null_count or not len(cells):
        return None
    if pa.types.is_boolean(cells.type) or pa.types.is_integer(cells.type):
        values = cells.to_numpy()
    elif is_text(cells) and pc.min_max(pc.binary_length(cells)).as_py() == {"min": 1, "max": 1}:
        values = np.concatenate([_bytes_of(chunk) for chunk in cells.chunks if len(chunk)])
        values -= ord("0")
    else:
        return None
    return values if (values.min(), values.max()) == (0, 1) else None


def _bytes_of(texts: pa.Array) -> Array:
    """Of texts that have one each."""
    _, offsets, data = texts.buffers()
    width = np.int64 if pa.types.is_large_string(texts.type) else np.int32
    return np.frombuffer(data, np.uint8, len(texts), np.frombuffer(offsets, width)[texts.offset])
