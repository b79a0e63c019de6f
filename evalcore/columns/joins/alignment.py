"""Which rows of several tables are the same case."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalcore import phrasing
from evalcore.errors import Answer, DifferentCases, InputError, Question
from evalcore.findings import Finding
from evalcore.io.cells import vocabulary
from evalcore.io.cells.ids import id_cells
from evalcore.io.profile import profiles
from evalcore.io.table import Table
from evalcore.predictions import Array

_INDEX = "row id"  # a frame's unnamed index, which starts again in each file


def id_columns(tables: Sequence[Table], given: str | None) -> list[str] | None:
    """Each table's id, or None if they have to meet by position."""
    if given:
        return [table.find(given) for table in tables]
    if key := _shared_key(tables):
        return [table.find(key) for table in tables]
    possible = [[name for name in table.names if _may_be_id(table, name)] for table in tables]
    shared = [
        n for n in possible[0] if all(n.casefold() in map(str.casefold, ids) for ids in possible)
    ]
    if shared:
        likeliest = max(shared, key=lambda n: pc.count_distinct(id_cells(tables[0], n)).as_py())
        return _unless_in_step(tables, [table.find(likeliest) for table in tables])
    if not all(possible):
        return None
    if all(len(names) == 1 for names in possible):
        return [names[0] for names in possible]
    raise InputError(
        "Each file has ids, but under other names. Give the id one name in all.", "--id COLUMN"
    )


def _shared_key(tables: Sequence[Table]) -> str | None:
    """The column that every file has, with each value once, whatever it is called."""
    spelled = [{name.casefold(): name for name in table.names} for table in tables]
    pairings = {}
    for name in (n for n in tables[0].names if all(n.casefold() in names for names in spelled)):
        ids = [names[name.casefold()] for names in spelled]
        if (pairing := _pairing(tables, ids)) is not None:
            pairings[name] = pairing
    # A counter may start again in each file, so it is the id only if nothing else is.
    for weak in (
        lambda n: n == _INDEX,
        lambda n: _counts_rows(tables, n),
        lambda n: not _may_be_id(tables[0], n),
    ):
        pairings = {n: p for n, p in pairings.items() if not weak(n)} or pairings
    if any(not np.array_equal(one, other) for one, other in pairwise(pairings.values())):
        answers = [
            Answer(name, "is in every file, once in each row", {"id": name}) for name in pairings
        ]
        raise Question("By which column do the files' rows meet?", "--id COLUMN", answers)
    return next(iter(pairings), None)


def _pairing(tables: Sequence[Table], ids: list[str]) -> Array | None:
    """Where the first table's rows are in the others, if these columns are a key."""
    first, named = profiles(tables[0])[ids[0]], _may_be_id(tables[0], ids[0])
    if first.meanings & vocabulary.ROLE_MEANINGS or (first.unit and first.fractional):
        return None
    keys = list(map(id_cells, tables, ids))
    if any(pc.count_distinct(cells).as_py() < len(cells) - cells.null_count for cells in keys):
        return None
    keys = _comparable(keys)
    places = np.array(
        [pc.index_in(keys[0], cells, skip_nulls=True).fill_null(-1) for cells in keys[1:]]
    )
    met = (places >= 0).all(axis=0).sum()
    return places if met > (0 if named else max(min(map(len, keys)) / 2, 4)) else None


def _counts_rows(tables: Sequence[Table], name: str) -> bool:
    columns = (profiles(table)[table.find(name)] for table in tables)
    return all(c.numeric and c.present[0] <= 1 and (np.diff(c.present) > 0).all() for c in columns)


def _unless_in_step(tables: Sequence[Table], ids: list[str]) -> list[str] | None:
    """An id that repeats is an error later, unless every file has the same ids in the same
    order."""
    first, *others = map(id_cells, tables, ids)
    return None if all(cells.equals(first) for cells in others) else ids


def _may_be_id(table: Table, name: str) -> bool:
    column = profiles(table)[name]
    if column.meanings & vocabulary.ROLE_MEANINGS or column.fractional or column.prose:
        return False
    named = "identifier" in column.meanings or vocabulary.hints(name, "cluster")
    return named or (not column.numeric and len(column.classes) == len(column.sample) > 5)


@dataclass(frozen=True, eq=False)
class Aligned:
    tables: list[Table]  # with a case in the same row of each; empty cells where one lacks it
    findings: list[Finding]
    unmatched: int = 0  # cases that have a truth, and were left out for want of a prediction


def matched(
    tables: Sequence[Table],
    ids: list[str] | None,
    truth_from: float | None = None,
    keep_gaps: bool = False,
) -> Aligned:
    """The cases that all of them have, in the first one's order.

    With `truth_from`, the last table is the truth; if at least that share of the scored cases is
    missing from it, those stay. With `keep_gaps`, so do the cases that a model lacks.
    """
    if ids is None:
        return _by_position(tables)
    keys = _comparable(list(map(_keys, tables, ids)))
    every = pc.unique(pa.concat_arrays(keys).drop_null())
    places = [
        pc.fill_null(pc.index_in(every, cells, skip_nulls=True), -1).to_numpy() for cells in keys
    ]
    present = np.array(places) >= 0
    everywhere = present.all(axis=0)
    if not everywhere.any():
        raise DifferentCases(
            f"No value of {phrasing.quoted(ids[0])} is in all of "
            f"{phrasing.names(table.name for table in tables)}. Check the id, or stack the files "
            "if they are parts of one model's rows.",
            "--id COLUMN, --stack or --test FILE",
        )
    labelled = present.any(axis=0) if truth_from is None else present[-1]
    kept, scored = everywhere, present[:-1].all(axis=0)
    if truth_from is not None and 1 - everywhere.sum() / scored.sum() >= truth_from:
        kept = scored
    # Rows that only lack a truth, and stay, are told of as unlabelled.
    met = [rows[kept & (rows >= 0)] for rows in places]
    kept = kept | labelled if keep_gaps else kept
    return Aligned(
        [_taken(table, rows[kept]) for table, rows in zip(tables, places, strict=True)],
        _without_partner(tables, ids, met),
        int((labelled & ~kept).sum()),
    )


def _by_position(tables: Sequence[Table]) -> Aligned:
    if len({len(table) for table in tables}) > 1:
        sizes = phrasing.listed(f"{phrasing.quoted(t.name)} has {len(t):,}" for t in tables)
        raise DifferentCases(
            f"There is no id to match rows by, and their numbers differ: {sizes}. Add an id to "
            "each file. If they are parts of one model's rows, stack them.",
            "--id COLUMN, --stack or --test FILE",
        )
    names = phrasing.names(table.name for table in tables)
    message = f"{names} share no id that is unique, so their rows were matched by position."
    return Aligned(list(tables), [Finding("matched_by_position", message)])


def _without_partner(tables: Sequence[Table], ids: list[str], met: list[Array]) -> list[Finding]:
    sizes, examples = [], []
    for table, name, rows in zip(tables, ids, met, strict=True):
        if len(left := np.setdiff1d(np.arange(len(table)), rows)):
            sizes.append(f"{phrasing.counted(len(left), 'row')} of {phrasing.quoted(table.name)}")
            examples += table.cells[name].take(left[:3]).to_pylist()
    message = f"Without a partner in the other files: {phrasing.listed(sizes)}."
    cells = f"Among them are {phrasing.names(examples, 6)}."
    return [Finding("rows_unmatched", message, cells=cells)] if sizes else []


def _taken(table: Table, places: Array) -> Table:
    cells = table.cells.take(pa.array(places, mask=places < 0))
    return replace(table, cells=cells, rows=np.where(places < 0, 0, table.row_numbers(places)))


def _keys(table: Table, name: str) -> pa.Array:
    keys = id_cells(table, name)
    firsts = pc.fill_null(pc.index_in(keys, keys, skip_nulls=True), -1).to_numpy()
    again = np.flatnonzero((firsts >= 0) & (firsts != np.arange(len(keys))))
    if len(again):
        earlier = table.row_names(firsts[again[:1]])[0]
        problem = (
            f"as row {earlier} does. An id must be in one row only: remove the repeat, or choose "
            "another id."
        )
        raise table.cell_error(name, int(again[0]), problem)
    return keys


def _comparable(keys: list[pa.Array]) -> list[pa.Array]:
    """As they are written, unless one file's ids were respelled: a spreadsheet drops the zeros of
    0451, and a float the last digits of a long id. No two ids ever become one."""

    def met(cells: list[pa.Array]) -> int:
        return sum(
            pc.sum(pc.is_in(cells[0], other, skip_nulls=True)).as_py() or 0 for other in cells[1:]
        )

    for respell in (_without_zeros, pc.utf8_lower, _as_floats):
        if (before := met(keys)) == min(map(len, keys)) * (len(keys) - 1):
            break
        bare = list(map(respell, keys))
        apart = all(
            pc.count_distinct(a) == pc.count_distinct(b) for a, b in zip(keys, bare, strict=True)
        )
        keys = bare if apart and met(bare) > before else keys
    return keys


def _without_zeros(cells: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(cells, r"^0+(\d+)$", r"\1")


def _as_floats(cells: pa.Array) -> pa.Array:
    try:
        return cells.cast(pa.float64()).cast(cells.type)
    except pa.ArrowInvalid:
        return cells
