"""A truth file that is a sample of the rows, as `evalcore sample` writes one.

It repeats their cells for whoever labels them, and may add to labels that were in already."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalcore import phrasing
from evalcore.columns.joins.truth_file import named_as_truth
from evalcore.columns.predictions.blanks import ROUND
from evalcore.columns.rules import recognisers
from evalcore.errors import InputError
from evalcore.io.cells import numbers, vocabulary
from evalcore.io.cells.ids import id_cells
from evalcore.io.profile import profiles, unique_id
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.predictions import Array

PROBABILITY = "sampling_probability"
_ENOUGH_MARKS = 10


def probabilities_in(table: Table) -> str | None:
    named = filter(recognisers.sampling_probabilities, profiles(table).values())
    return next((column.name for column in named), None)


def key_for(run: Table, given: str | None) -> str:
    """The run's id, or else what a column of its rows' numbers is called."""
    by_number = "row" if "row" not in map(str.casefold, run.names) else "row in the file"
    if given == by_number and given not in run.names:  # as a repeated run names it
        return by_number
    return run.find(given) if given else unique_id(run) or by_number


def with_key(run: Table, key: str) -> Table:
    if key in run.names:
        return run
    return replace(run, cells=run.cells.add_column(0, key, [run.row_numbers(np.arange(len(run)))]))


def as_truth_file(
    runs: list[Table], sample: Table, given: Columns
) -> tuple[list[Table], Table, Columns]:
    """Every label is then in the truth file alone, and all else in the runs alone."""
    first, key = runs[0], key_for(runs[0], given.id)
    if key not in sample.names:
        return runs, sample, given
    run = with_key(first, key)
    places = pc.index_in(id_cells(sample, key), id_cells(run, key)).fill_null(-1).to_numpy()
    if run is not first:
        _require_same_rows(run, sample, key, places)
    chances = given.sampling_probability or probabilities_in(sample)
    shared = [name for name in sample.names if name in run.names and name != key]
    filled = [name for name in shared if _is_filled_in(run, sample, name, places, given)]
    copies = [name for name in shared if name not in filled]
    if not set(sample.names) - {key, chances, ROUND, *copies}:  # then a copy is the truth
        copies = [name for name in copies if name not in named_as_truth(sample, given)]
    truth = _with_earlier_labels(sample.cells.drop_columns(copies), sample, run, key, filled)
    runs = [_without(with_key(own, key), filled) for own in runs]
    is_truth = [name for name in filled if name not in (chances, ROUND)]
    for name in is_truth or named_as_truth(sample, given)[:1]:
        _require_more_than_marks(sample, name)
    roles = replace(given, id=key, sampling_probability=chances)
    return runs, truth, replace(roles, truth=given.truth or is_truth[:1])


def _require_more_than_marks(sample: Table, truth: str) -> None:
    """Whoever marks only the frauds leaves labels that stand for no other row."""
    filled = np.flatnonzero(~is_blank(sample, truth))
    classes = pc.unique(sample.cells[truth].take(filled))
    if len(classes) == 1 and len(filled) >= _ENOUGH_MARKS and filled[-1] >= 1.25 * len(filled):
        name, label = map(phrasing.quoted, (sample.name, classes[0].as_py()))
        raise InputError(
            f"Every label in {name} is {label}, "
            "and the rows between them are blank. A blank is a row that is not labelled yet, so "
            "fill in the other class too."
        )


def _without(run: Table, names: list[str]) -> Table:
    return replace(run, cells=run.cells.drop_columns([n for n in names if n in run.names]))


def is_blank(table: Table, name: str) -> Array:
    text = pc.utf8_lower(pc.utf8_trim_whitespace(table.cells[name].cast(pa.large_string())))
    marks = pa.array(["", *vocabulary.CELLS["missing_label"]], text.type)
    return pc.is_in(text.fill_null(""), marks).to_numpy()


def _is_filled_in(run: Table, sample: Table, name: str, places: Array, given: Columns) -> bool:
    """A truth or a sampling probability that the run has for other rows, or for none."""
    if name in (ROUND, given.sampling_probability or probabilities_in(sample)):
        return True
    lacking = is_blank(run, name)[places[places >= 0]]
    is_new = lacking & ~is_blank(sample, name)[places >= 0]
    return bool(is_new.any() or (lacking.all() and name in named_as_truth(run, given)))


def _with_earlier_labels(
    cells: pa.Table, sample: Table, run: Table, key: str, filled: list[str]
) -> Table:
    keys = id_cells(run, key)
    said = [~is_blank(run, name) for name in filled if name not in (ROUND, probabilities_in(run))]
    is_first = pc.index_in(keys, keys).to_numpy() == np.arange(len(run))  # a long file repeats ids
    is_new = ~pc.is_in(keys, id_cells(sample, key)).to_numpy(zero_copy_only=False)
    rows = np.flatnonzero(np.any(said, axis=0) & is_first & is_new)
    if not len(rows):
        return replace(sample, cells=cells)
    parts = [cells, run.cells.select([key, *filled]).take(rows)]
    texts = [part.cast(pa.schema(dict.fromkeys(part.column_names, pa.string()))) for part in parts]
    whole = pa.concat_tables(texts, promote_options="default")
    numbered = np.append(sample.row_numbers(np.arange(len(sample))), run.row_numbers(rows))
    return replace(sample, cells=whole, rows=numbered)


def _require_same_rows(run: Table, sample: Table, key: str, places: Array) -> None:
    """Row numbers hold for one file only. A spreadsheet may have rounded the scores."""
    differs = places < 0
    for name in (n for n, c in profiles(run).items() if c.numeric and n in sample.names):
        if profiles(run)[name].scored or "prediction" in profiles(run)[name].meanings:
            own, copy = (numbers.parse(table, name, ask=False)[0] for table in (run, sample))
            differs |= np.abs(own[places] - copy) > 0.0051 * np.maximum(np.abs(copy), 1)
    for name in (n for n, c in profiles(run).items() if not c.numeric and n in sample.names):
        same = pc.equal(id_cells(run, name).take(places.clip(0)), id_cells(sample, name))
        is_other = ~same.fill_null(True).to_numpy(zero_copy_only=False)
        if not recognisers.dates(profiles(run)[name]) and is_other.mean() > 0.1:
            differs |= is_other
    if differs.mean() > 0.1:
        raise InputError(
            f"{phrasing.quoted(sample.name)} goes by the numbers in {phrasing.quoted(key)}, and "
            f"{phrasing.quoted(run.name)} has other rows there. Use the file that the sample was "
            "drawn from, in the same order."
        )
