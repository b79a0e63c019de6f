"""A file that holds the truth, beside the files of predictions."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from evalcore import phrasing
from evalcore.columns.roles import context_columns
from evalcore.columns.rules.truth_columns import classes_of, is_prediction, quotes
from evalcore.errors import Answer, Question
from evalcore.io.cells import vocabulary
from evalcore.io.cells.labels import key_of
from evalcore.io.profile import Profile, profiles
from evalcore.io.table import Table
from evalcore.options import Columns


def _named_as_truth(free: list[Profile], run: Table) -> list[Profile]:
    quoted = [c for c in free if any(quotes(name, c.name) for name in run.names)]
    return _with_meaning(free, "truth") or quoted or _with_meaning(free, "label")


def truth_columns(truth: Table, run: Table, ids: Sequence[str], given: Columns) -> tuple[str, ...]:
    if given.truth:
        return tuple(map(truth.find, given.truth))
    free = _unclaimed(truth, (*ids[-1:], *context_columns(given)))
    said = {key for c in profiles(run).values() if is_prediction(c) for key in classes_of(c)}
    indicators = [column for column in free if column.indicator]
    if sum(_is_scored(column, run, said) for column in indicators) > 1:
        return tuple(column.name for column in indicators)
    named = _named_as_truth(free, run) or [c for c in free if c.classes == said] or free
    if len(named) == 1:
        return (named[0].name,)
    answers = [Answer(c.name, c.describe(), {"truth": c.name}) for c in named]
    prompt = f"Which column of {phrasing.quoted(truth.name)} holds the actual class?"
    raise Question(prompt, "--truth COLUMN", answers)


def _unclaimed(truth: Table, taken: Sequence[str]) -> list[Profile]:
    """Without fractions, bystanders and ids, unless there is nothing else."""
    free = [column for column in profiles(truth).values() if column.name not in taken]
    free = [column for column in free if not column.fractional and not column.bystander] or free
    return [c for c in free if c.meanings or len(c.classes) <= max(20, len(c.sample) / 3)] or free


def _is_scored(label: Profile, run: Table, said: set[str]) -> bool:
    """Whether the run has a column about it, or gives it as an answer."""
    topics = {*map(vocabulary.topic, run.names), *run.names} - {""}
    return bool({label.name, vocabulary.topic(label.name)} & topics) or key_of(label.name) in said


def _with_meaning(columns: list[Profile], meaning: str) -> list[Profile]:
    return [column for column in columns if meaning in column.meanings]


def named_as_truth(table: Table, given: Columns) -> list[str]:
    """The columns that were given as the truth, or else that are called so."""
    if given.truth:
        return [name for name in table.names if name.casefold() in map(str.casefold, given.truth)]
    return [
        column.name
        for column in profiles(table).values()
        if column.meanings & {"truth", "label"}
        and not (column.fractional or is_prediction(column) or column.bystander)
    ]


def with_a_shared_truth(runs: list[Table], given: Columns) -> list[Table]:
    """Of runs that are lined up, those without a truth take it from the first that has one."""
    names = [named_as_truth(run, given) for run in runs]
    truth = next((run.cells.select(own) for run, own in zip(runs, names, strict=True) if own), None)
    if truth is None:
        return runs
    return [
        run if own else replace(beside(run, replace(run, cells=truth), (), {}), inputs=frozenset())
        for run, own in zip(runs, names, strict=True)
    ]


def namesakes_in(run: Table, model: str, truth: tuple[str, ...]) -> dict[str, tuple[str, str]]:
    """A run's column that has a truth column's name is the model's: that truth, and a new name."""
    by_name = {name.casefold(): name for name in truth}
    namesakes = {}
    for name in run.names:
        if label := by_name.get(name.casefold()):
            namesakes[name] = (
                label,
                model if len(truth) == 1 and model != label else f"predicted {label}",
            )
    return namesakes


def beside(run: Table, truth: Table, ids: Sequence[str], renamed: dict[str, str]) -> Table:
    table = run.renamed(renamed)
    cells = dict(zip(table.names, table.cells.columns, strict=True))
    cells |= {n: truth.cells[n] for n in truth.names if n not in cells and n not in ids[-1:]}
    aliases = {new: old for old, new in renamed.items()}
    inputs = frozenset(cells) - set(table.names) | table.inputs
    return replace(table, cells=pa.table(cells), aliases=aliases, findings=(), inputs=inputs)
