"""Repeated runs of one model. Each case gets a row for each run, and is their cluster."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalcore.columns.rules import recognisers
from evalcore.io.cells import vocabulary
from evalcore.io.cells.ids import cluster_codes, id_cells
from evalcore.io.cells.labels import labels
from evalcore.io.profile import Profile, profiles, unique_id
from evalcore.io.table import Runs, Table
from evalcore.options import Columns

_WORDS = "|".join(sorted(vocabulary.HINTS["repetition"], key=len, reverse=True))
_NUMBERED = re.compile(rf"(?:(.*?)[\W_]+)??({_WORDS})[\W_]*(\d+)(?:[\W_]+(.*))?", re.I | re.S)
_MOST_RUNS = 100
Families = dict[str, dict[int, str]]  # the columns of each stem, by the run's number
PAIR = "case and run"  # what the models of a long file are joined on


def _parts(name: str) -> tuple[str, int] | None:
    """The model and the run in prompt_run1, or in run1_prompt."""
    found = _NUMBERED.fullmatch(name)
    return found and ("_".join(filter(None, found.group(1, 4))), int(found[3]))


def with_runs(table: Table, given: Columns) -> tuple[Table, Columns]:
    """A table without repeated runs stays as it is."""
    if given.per_cluster or not (found := _stacked(table, given) or _long(table, given)):
        return table, given
    assert found.runs is not None
    case = None if given.ignores(found.runs.case) else found.runs.case
    return found, replace(given, cluster=given.cluster or case)


def _families(table: Table, given: Columns) -> Families:
    families: Families = defaultdict(dict)
    for name in filter(given.may_have_a_role, table.names):
        if parts := _parts(name):
            families[parts[0] or "model"][parts[1]] = name
    return {stem: own for stem, own in families.items() if len(own) > 1 and stem not in table.names}


def _models_among(
    families: Families, others: list[Profile], table: Table, given: Columns
) -> list[str]:
    said = {name.casefold() for name in (*given.truth, *given.outputs, *given.rater)}
    if any(name.casefold() in said for own in families.values() for name in own.values()):
        return []
    if given.outputs:
        return [stem for stem in families if stem.casefold() in said]
    is_alone = not any(map(recognisers.is_an_output, others))
    return [
        stem
        for stem, own in families.items()
        if _are_a_models([profiles(table)[name] for name in own.values()], is_alone)
    ]


def _stacked(table: Table, given: Columns) -> Table | None:
    families = _families(table, given)
    wide = {name for own in families.values() for name in own.values()}
    others = [column for name, column in profiles(table).items() if name not in wide]
    models = _models_among(families, others, table, given)
    numbers = sorted({number for own in families.values() for number in own})
    if not models or len(numbers) > _MOST_RUNS:
        return None
    rows, runs = np.tile(np.arange(len(table)), len(numbers)), _spare("run", table)
    case = unique_id(table) or _spare("case", table)
    cells = {column.name: table.cells[column.name].take(rows) for column in others}
    cells.setdefault(case, pa.array(table.row_numbers(rows)))
    cells[runs] = pa.array(np.repeat(numbers, len(table)))
    cells |= {stem: _one_below_another(table, own, numbers) for stem, own in families.items()}
    made = tuple((stem, tuple(families[stem].values())) for stem in models)
    return replace(
        table,
        cells=pa.table(cells),
        rows=table.row_numbers(rows),
        runs=Runs(case, runs, made),
        inputs=table.inputs | {case, runs},
    )


def _spare(name: str, table: Table) -> str:
    return name if name not in map(str.casefold, table.names) else f"{name} number"


def _are_a_models(runs: list[Profile], is_alone: bool) -> bool:
    """Beside another model, they must also be alike: trial_1 and trial_2 may be features."""
    one, other = runs[:2]
    if one.meanings & {"truth", "weight"} or one.prose or (one.bystander and not _is_a_seed(one)):
        return False
    if not (
        one.unit
        or one.scored
        or (not one.fractional and len(one.classes) <= max(20, len(one.sample) / 3))
    ):
        return False
    if is_alone or recognisers.is_an_output(one):
        return True
    if one.fractional:
        with np.errstate(all="ignore"):
            return bool(np.corrcoef(np.nan_to_num([one.values, other.values]))[0, 1] > 0.8)
    return vocabulary.hints(one.name, "run_name") and one.classes == other.classes


def _is_a_seed(column: Profile) -> bool:
    """That word alone would make it a bystander."""
    parts = _parts(column.name)
    return parts is not None and not vocabulary.meanings(parts[0]) & {"other", "identifier"}


def _one_below_another(table: Table, own: dict[int, str], numbers: list[int]) -> pa.ChunkedArray:
    """A run that this model lacks is empty."""
    kinds = {table.cells[name].type for name in own.values()}
    are_numbers = all(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in kinds)
    kind = kinds.pop() if len(kinds) == 1 else pa.float64() if are_numbers else pa.large_string()
    parts = (
        table.cells[own[n]].cast(kind).chunks if n in own else [pa.nulls(len(table), kind)]
        for n in numbers
    )
    return pa.chunked_array([chunk for chunks in parts for chunk in chunks], kind)


def _long(table: Table, given: Columns) -> Table | None:
    """With a column that numbers the runs, or with models that are called as prompt_run1 is."""
    free = [c for c in profiles(table).values() if given.may_have_a_role(c.name)]
    model = next((c.name for c in free if _names_models(c)), None)
    model = table.find(given.model_column) if given.model_column else model
    run = next((c.name for c in free if _numbers_runs(c) and c.name != model), None)
    if run is None and model and (split := _with_runs_apart(table, model)):
        table, run = split
    if run is None:
        return None
    if not (case := _case_of_runs(table, given, free, run, model)):
        return None
    if model:
        space = pa.scalar(" / ", pa.large_string())
        pairs = pc.binary_join_element_wise(id_cells(table, case), id_cells(table, run), space)
        table = replace(table, cells=table.cells.append_column(PAIR, pairs))
    return replace(table, runs=Runs(case, run), inputs=table.inputs | {run})


def _case_of_runs(
    table: Table, given: Columns, free: list[Profile], run: str, model: str | None
) -> str | None:
    """The id that repeats, but never within one run of one model."""
    ids = [c.name for c in free if recognisers.ids(c) or vocabulary.hints(c.name, "item")]
    rows_of_a_model = len(table) / (len(labels(table, model).keys) if model else 1)
    for case in ids if given.id in (None, PAIR) else [table.find(given.id)]:
        keys = [case, run, *filter(None, [model])]
        repeats = case != run and cluster_codes(table, case).max() < 0.6 * rows_of_a_model
        if repeats and len(table.cells.group_by(keys).aggregate([])) == len(table):
            return case
    return None


def _numbers_runs(column: Profile) -> bool:
    words = set(vocabulary.words(column.name)) - {"id", "no", "number", "idx", "index", "random"}
    if len(words) != 1 or not words <= vocabulary.HINTS["repetition"] or column.fractional:
        return False
    is_numbered = column.numeric or all((_parts(key) or ("?",))[0] == "" for key in column.classes)
    return is_numbered and 1 < len(column.classes) <= _MOST_RUNS


def _names_models(column: Profile) -> bool:
    return recognisers.model_names(column) and not _numbers_runs(column)


def _with_runs_apart(table: Table, model: str) -> tuple[Table, str] | None:
    said = labels(table, model)
    parts = [found for name in said.names if (found := _parts(name)) and found[0]]
    if len(parts) < len(said.names) or len({stem for stem, _ in parts}) == len(parts):
        return None
    places, run = pa.array(said.codes, mask=said.codes < 0), _spare("run", table)
    stems, numbers = (pa.array(list(values)).take(places) for values in zip(*parts, strict=True))
    cells = table.cells.set_column(table.names.index(model), model, stems)
    return replace(table, cells=cells.append_column(run, numbers)), run
