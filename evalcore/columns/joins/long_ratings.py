"""A file with a row for each case and rater, to one with a column for each rater."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalcore import limits
from evalcore.columns.rules import recognisers
from evalcore.errors import Answer, Question
from evalcore.io.cells import vocabulary
from evalcore.io.cells.ids import cluster_codes, id_cells
from evalcore.io.profile import Profile, profiles
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.predictions import Array

_MOST_NAMED = 20  # raters; a crowd's ratings of a case are numbered in their place


def one_row_a_case(
    table: Table, given: Columns, is_truth_file: bool
) -> tuple[Table, Columns] | None:
    known = set(map(str.casefold, table.names))
    is_named = len(given.rater) == 1 and given.rater[0].casefold() in known
    if not is_named and given.rater and known >= set(map(str.casefold, given.rater)):
        return None
    free = [column for name, column in profiles(table).items() if not given.ignores(name)]
    who = (
        [table.find(given.rater[0])]
        if is_named
        else [c.name for c in free if _names_raters(c, given)]
    )
    needs_a_model = not (is_named or is_truth_file)
    tried = (
        _widened(table, given, free, rater, case, needs_a_model)
        for rater in who[:1]
        for case in _cases(table, free, rater, given)
    )
    return next(filter(None, tried), None)


def _widened(
    table: Table, given: Columns, free: list[Profile], rater: str, case: str, needs_a_model: bool
) -> tuple[Table, Columns] | None:
    cases = cluster_codes(table, case)
    first = np.sort(np.unique(cases, return_index=True)[1])
    places = np.argsort(cases[first])[cases]  # of each row's case, in the file's order
    fixed = [name for name in table.names if _is_fixed(table, name, first[places])]
    models = (n in given.outputs or recognisers.is_an_output(profiles(table)[n]) for n in fixed)
    if needs_a_model and not any(models):
        return None
    if not (label := _label([c for c in free if c.name not in (*fixed, rater)], given)):
        return None
    wide = _spread(table, rater, label, places, len(first))
    cells = pa.table({name: table.cells[name].take(first) for name in fixed} | wide)
    whole = replace(table.take(first), cells=cells, was_long=True)
    truth = None if label.casefold() in map(str.casefold, given.truth) else given.truth
    return whole, replace(given, rater=list(wide), truth=truth)


def _names_raters(column: Profile, given: Columns) -> bool:
    words = set(vocabulary.words(column.name))
    is_called = bool(words & vocabulary.HINTS["rater"]) and words <= {
        *vocabulary.HINTS["rater"],
        "id",
        "name",
        "no",
    }
    taken = (*given.truth, *given.outputs, given.model_column, given.cluster)
    return is_called and given.may_have_a_role(column.name) and column.name not in taken


def _cases(table: Table, free: list[Profile], rater: str, given: Columns) -> list[str]:
    """The ids that repeat, but never with the same rater."""
    named = [c.name for c in free if recognisers.ids(c) or vocabulary.hints(c.name, "item")]
    ids = (
        [table.find(given.id)]
        if given.id
        else named or [c.name for c in free if not (c.meanings or c.fractional)]
    )
    raters = cluster_codes(table, rater)

    def is_crossed(name: str) -> bool:
        cases = cluster_codes(table, name).astype(np.int64)
        return 2 < cases.max() < 0.9 * len(table) and len(
            np.unique(cases * len(table) + raters)
        ) == len(table)

    return [name for name in ids if name != rater and is_crossed(name)]


def _is_fixed(table: Table, name: str, first_of_case: Array) -> bool:
    cells = table.cells[name].cast(pa.large_string()).fill_null("")
    return bool(pc.all(pc.equal(cells, cells.take(first_of_case))).as_py())


def _label(varying: list[Profile], given: Columns) -> str | None:
    """The column in which a case's raters differ. None if it is a prediction that does."""
    said = {name.casefold() for name in given.truth}
    if any(c.name in given.outputs or "prediction" in c.meanings for c in varying):
        return None
    few = [c for c in varying if not c.bystander and len(c.classes) <= max(20, len(c.sample) / 10)]
    named = [
        c
        for c in few
        if c.meanings & {"truth", "label", "score"} or vocabulary.hints(c.name, "rating")
    ]
    found = [column for column in varying if column.name.casefold() in said] or named or few
    if len(found) > 1:
        answers = [Answer(c.name, c.describe(), {"truth": c.name}) for c in found]
        raise Question("Which column holds each rater's label?", "--truth COLUMN", answers)
    return found[0].name if found else None


def _spread(table: Table, rater: str, label: str, places: Array, size: int) -> dict[str, pa.Array]:
    who = id_cells(table, rater)
    if who.null_count:
        row = pc.index(who.is_null(), True).as_py()
        raise table.cell_error(rater, row, "but each row must name its rater. Fill the cell.")
    names = pc.unique(who).sort()
    slots, titles = (
        pc.index_in(who, names).to_numpy(),
        [f"{rater} {name}" for name in names.to_pylist()],
    )
    if len(names) > _MOST_NAMED:
        order = np.lexsort((cluster_codes(table, rater), places))
        slots = np.empty(len(table), int)
        slots[order] = np.arange(len(table)) - np.searchsorted(places[order], places[order])
        titles = [f"rating {slot + 1}" for slot in range(slots.max() + 1)]
    limits.require_at_most(len(titles), limits.RATERS, "Ratings of one case", "Keep fewer.")
    rows = np.full((len(titles), size), -1)
    rows[slots, places] = np.arange(len(table))
    cells = table.cells[label].combine_chunks()
    return {
        title: cells.take(pa.array(own, mask=own < 0))
        for title, own in zip(titles, rows, strict=True)
    }
