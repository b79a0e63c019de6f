"""The columns that have no role, as a few codes each, for the search for weak spots."""

import itertools
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from evalcore.columns.rules import recognisers
from evalcore.errors import InputError
from evalcore.io.cells import numbers, privacy, vocabulary
from evalcore.io.cells.dates import holds_dates
from evalcore.io.cells.labels import labels
from evalcore.io.profile import profiles
from evalcore.io.table import Table
from evalcore.predictions import Array

MOST_COLUMNS = 60
_BINS, _MOST_VALUES = 10, 40
Cut = tuple[
    Array, list[range], list[dict[str, Any]]
]  # the codes; each set of them, and its meaning


def cut_up(table: Table, column: str) -> Cut | None:
    """None for ids, free text, dates, and whatever speaks of the truth, a prediction or an
    error."""
    profile = profiles(table)[column]
    telling = profile.meanings & {
        "identifier",
        "truth",
        "prediction",
        "probability",
        "confidence",
        "correct",
    }
    if (
        telling
        or (profile.scored and not vocabulary.subject(column))
        or vocabulary.hints(column, "of_errors")
    ):
        return None
    if profile.prose or holds_dates(table, column) or recognisers.names_people(profile):
        return None
    head = replace(table, cells=table.cells.select([column]).slice(0, 200), rows=table.rows[:200])
    cells = [
        str(c)
        for c in head.cells[0].to_pylist()
        if c is not None and str(c).strip().lower() not in vocabulary.MISSING_NUMBER
    ]
    if cells and all(map(numbers.looks_numeric, cells)):
        values, unreadable = numbers.parse(table, column, ask=False)
        if not len(unreadable):
            return _ranges(values)
    distinct = pc.count_distinct(table.cells[column][:5000]).as_py()
    return (
        None if distinct > max(min(len(table), 5000) / 4, _MOST_VALUES) else _values(table, column)
    )


def may_be_quoted(table: Table, column: str, meanings: Iterable[dict[str, Any]]) -> bool:
    """A plain category, or a measurement: not the numbers of cards, or a customer's number."""
    if any(isinstance(meaning.get("equals"), str) for meaning in meanings):
        return privacy.is_category(column, labels(table, column).names)
    profile = profiles(table)[column]
    is_long = len(profile.present) > 0 and np.median(np.abs(profile.present)) >= 1e7
    is_a_number = {"no", "number", "code", "zip"} & set(vocabulary.words(column)[-1:])
    return profile.fractional or not (is_long or is_a_number)


def _ranges(values: Array) -> Cut | None:
    """Up to a tenth or from one, and any one or two tenths. A gap is a value of its own."""
    sample = np.sort(values[:: len(values) // 20_000 + 1])
    sample = sample[np.isfinite(sample)]
    distinct = np.unique(sample)
    if not len(distinct) or (len(values) > 50 and (np.diff(values[:1000]) == 1).all()):
        return None
    few = len(distinct) <= _BINS + 2 and np.isin(values[~np.isnan(values)], distinct).all()
    tenths = sample[np.arange(1, _BINS) * len(sample) // _BINS]
    digits = next(
        (
            d
            for d in (2, 3, 4, 6)
            if np.abs(
                np.searchsorted(sample, _rounded(tenths, d)) - np.searchsorted(sample, tenths)
            ).max()
            <= len(sample) / 100
        ),
        17,
    )
    edges = (
        distinct[1:]
        if few
        else np.unique(
            np.append(_rounded(tenths, digits), distinct[1:2] if tenths[0] == distinct[0] else [])
        )
    )
    edges = edges[edges > distinct[0]]
    size, codes = len(edges) + 1, np.zeros(len(values), np.uint8)
    for edge in edges:  # quicker than a search, for so few
        codes += values >= edge
    codes[np.isnan(values)] = size
    runs = [
        range(a, b)
        for a, b in itertools.combinations(range(size + 1), 2)
        if (a == 0) != (b == size) or (b - a <= 2 and b - a < size)
    ]
    meanings: list[dict[str, Any]] = [
        {"equals": float(distinct[run.start])}
        if few and len(run) == 1
        else ({"at_least": float(edges[run.start - 1])} if run.start else {})
        | ({"below": float(edges[run.stop - 1])} if run.stop < size else {})
        for run in runs
    ]
    return codes, [*runs, range(size, size + 1)], [*meanings, {"missing": True}]


def _rounded(values: Array, digits: int) -> Array:
    return np.array([float(f"{value:.{digits}g}") for value in values.tolist()])


def _values(table: Table, column: str) -> Cut | None:
    try:
        parsed = labels(table, column)
    except InputError:  # too many, further down
        return None
    commonest = sorted(
        range(len(parsed.keys)), key=lambda i: (-parsed.spellings[i].total(), parsed.keys[i])
    )[:_MOST_VALUES]
    codes = parsed.recoded({parsed.keys[i]: place for place, i in enumerate(commonest)}).astype(
        np.uint8
    )
    size, names = len(commonest), parsed.names
    codes = np.where(parsed.codes < 0, size, np.minimum(codes, size + 1)).astype(np.uint8)
    meanings: list[dict[str, Any]] = [{"equals": names[i]} for i in commonest]
    return codes, [range(i, i + 1) for i in range(size + 1)], [*meanings, {"missing": True}]
