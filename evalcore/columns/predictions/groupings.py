"""A column to a `Grouping`: the marks of a split, or segments."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise

import numpy as np
import pyarrow.compute as pc

from evalcore import limits, phrasing
from evalcore.caching import cached
from evalcore.columns.predictions.periods import Periods, usual_unit
from evalcore.findings import Finding
from evalcore.grouping import Grouping
from evalcore.io.cells.dates import dates, holds_dates
from evalcore.io.cells.labels import in_order, labels
from evalcore.io.cells.numbers import looks_numeric, numbers, parse
from evalcore.io.cells.vocabulary import CELLS
from evalcore.io.table import Table

Cut = Callable[[Table, str], Grouping]  # how a column is cut into groups
MISSING = "(missing)"
MOST_UNBINNED = 20
_BINS = 5


def marks(table: Table, column: str) -> Grouping:
    """Rows with no mark are in the first group, which has no name."""
    cells = labels(table, column)
    return Grouping(column, ("", *cells.names), cells.codes.astype(np.int32) + 1)


def rows_left_out(
    table: Table, split: Grouping, used: list[str], usual: dict[str, list[str]], count: str | None
) -> tuple[Finding, ...]:
    sizes = split.sizes(None if count is None else np.nan_to_num(numbers(table, count)))
    others = {name: size for name, size in sizes.items() if size and name not in used}
    if not others:
        return ()
    text = phrasing.listed(
        f"{phrasing.counted(size, 'row')} "
        + (f"marked {phrasing.quoted(name)}" if name else "with no mark")
        for name, size in others.items()
    )
    expected = set(others) <= {*chain(*usual.values())}
    message = f"Left out by the split on {phrasing.quoted(split.column)}: {text}."
    return (Finding("rows_outside_splits", message, level="note" if expected else "warning"),)


@dataclass(frozen=True)
class Bands:
    """A way to cut a column of numbers."""

    edges: tuple[float, ...]

    def __call__(self, table: Table, column: str) -> Grouping:
        values, unreadable = parse(table, column, ask=False)
        if len(unreadable):
            raise table.cell_error(column, int(unreadable[0]), "which is no number. Fix the cell.")
        text = [phrasing.exact(edge) for edge in self.edges]
        names = [
            f"under {text[0]}",
            *(f"{a} to under {b}" for a, b in pairwise(text)),
            f"{text[-1]} and over",
        ]
        codes = np.where(np.isnan(values), len(names), np.searchsorted(self.edges, values, "right"))
        return Grouping(column, (*names, MISSING), codes)


@cached(16)
def usual_cut(table: Table, column: str, count: str | None) -> Cut:
    """Numbers with many values are cut into fifths, and many dates into periods. It is settled on
    the whole file, so that each part has the same groups."""
    if (
        holds_dates(table, column)
        and pc.count_distinct(table.cells[column]).as_py() > MOST_UNBINNED
    ):
        parsed = dates(table, column)
        return Periods(usual_unit(parsed.days), parsed.order)
    if len(parse(table.take(np.arange(min(len(table), 100))), column, ask=False)[1]):
        return partial(by_value, among_words=True)  # parsing every word would be slow
    values, unreadable = parse(table, column, ask=False)
    finite = np.isfinite(values)
    if len(unreadable) or len(np.unique(values[finite])) <= MOST_UNBINNED:
        return partial(by_value, among_words=bool(len(unreadable)))
    repeats = np.nan_to_num(numbers(table, count)).clip(0)[finite] if count else None
    cuts = np.quantile(
        values[finite], np.arange(1, _BINS) / _BINS, method="inverted_cdf", weights=repeats
    )
    return Bands(tuple(np.unique([float(f"{cut:.4g}") for cut in cuts]).tolist()))


def as_written(table: Table, column: str) -> Grouping:
    """Each value is a group, just as a policy's rule tells them apart."""

    def cut() -> Grouping:
        has_words = not all(map(looks_numeric, labels(table, column).classes))
        return by_value(table, column, has_words, with_slips=False)

    return table.parsed("groups", column, cut)


def by_value(
    table: Table, column: str, among_words: bool = False, with_slips: bool = True
) -> Grouping:
    groups = labels(table, column)
    # Among words, NA may be North America and None a real answer; among numbers they are gaps.
    gaps = CELLS["missing_label"] - ({"na", "none"} if among_words else set())
    # "Nord." is a slip for "Nord", where both occur.
    present = set(groups.keys if with_slips else ())
    slips = {key: key[:-1] for key in groups.keys if key[-1] == "." and key[:-1] in present}
    keys = {
        name: key
        for key, name in zip(groups.keys, groups.names, strict=True)
        if key not in gaps and key not in slips
    }
    limits.require_at_most(
        len(keys),
        limits.SEGMENTS,
        f"Groups in column {phrasing.quoted(column)}",
        "Choose a column with fewer.",
    )
    names = in_order(keys)
    places = {keys[name]: i for i, name in enumerate(names)}
    places |= {slip: places[meant] for slip, meant in slips.items() if meant in places}
    codes = groups.recoded(places).astype(int)
    return Grouping(column, (*names, MISSING), np.where(codes < 0, len(names), codes))
