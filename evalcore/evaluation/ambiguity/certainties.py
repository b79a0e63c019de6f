"""What the file made certain, each in a few words and with the way to undo it."""

import shlex
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from evalcore import phrasing
from evalcore.columns.joins.raters import MAJORITY
from evalcore.columns.predictions import groupings
from evalcore.columns.predictions.gaps import marks_left_out
from evalcore.columns.roles import ROLES, Role
from evalcore.columns.rules import recognisers
from evalcore.columns.rules.split_marks import marks_by_part
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.rows.dataset import Dataset
from evalcore.io.cells import privacy
from evalcore.io.cells.numbers import numbers
from evalcore.io.cells.vocabulary import TIE
from evalcore.io.profile import profiles
from evalcore.options import EVERY_OTHER, Columns
from evalcore.parsing import pair_text


@dataclass(frozen=True)
class Default:
    words: str
    undo: dict[str, Any]  # options
    flag: str | None  # the same for the command, unless the option was given there
    action: str = "Turn off"  # on its button


def applied_defaults(evaluation: Evaluation) -> list[Default]:
    """Whether or not an option spells one out, so that a repeated run says the same."""
    dataset = evaluation.dataset
    found = []
    if rules := dataset.columns.where:
        words = f"Only rows with {phrasing.listed(rules)} are judged"
        found.append(Default(words, {"where": None}, None))
    if not evaluation.has_truth:
        return found
    for role in sorted(ROLES.values(), key=lambda role: role.option != "split"):
        for name in role.held(dataset.columns):
            if words := _of_role(dataset, role, name):
                unset = dict.fromkeys((role.option, *role.needs))
                found.append(_ignoring(dataset.columns, name, words, unset))
    for name, in_use in dataset.in_use.items():
        if evaluation.choices[name].how == "default" and evaluation.scores[name].in_use is not None:
            of = f" of {phrasing.quoted(name)}" * (len(evaluation.models) > 1)
            words = (
                f"The threshold{of} is {phrasing.exact(in_use.threshold)}, as "
                f"{phrasing.quoted(in_use.column)} shows"
            )
            found.append(_ignoring(dataset.columns, in_use.column, words, {}))
    return [*found, *_of_raters_and_runs(evaluation), *_of_marks(dataset)]


def _of_raters_and_runs(evaluation: Evaluation) -> Iterator[Default]:
    columns, runs = evaluation.dataset.columns, evaluation.dataset.table.runs
    if columns.truth == (MAJORITY,):
        how = "median" if columns.is_graded else "majority"
        is_long = evaluation.dataset.table.was_long
        undo = {"ignore_column": EVERY_OTHER} if is_long else {"truth": columns.rater[0]}
        words = f"The truth is the {how} of {phrasing.names(columns.rater, 4)}"
        words += " (the lower, of two middle grades)" * columns.is_graded
        words += ", and each case is judged once" * is_long
        flag = "--ignore-column '*'" if is_long else "--truth COLUMN"
        action = "Judge each rating" if is_long else "Use the first rater alone"
        yield Default(words, undo | {"rater": None}, flag, action)
    if runs and runs.stacked:
        option = "score" if columns.score else "pred"
        stems = [(stem, names) for stem, names in runs.stacked if stem in columns.outputs]
        each = [name for _, names in stems for name in names]
        words = f"{phrasing.names(each, 3)} are runs of {phrasing.names(dict(stems), 3)}"
        yield from [Default(words, {option: each, "cluster": None}, f"--{option} COLUMN")] * bool(
            each
        )
    elif runs and not columns.model_column:
        words = f"Each {phrasing.quoted(runs.column)} is a run of one model"
        yield Default(
            words, {"model_column": runs.column}, f"--model-column {shlex.quote(runs.column)}"
        )


def _ignoring(columns: Columns, name: str, words: str, unset: dict[str, Any]) -> Default:
    undo = unset | {"ignore_column": (*columns.ignore_column, name)}
    return Default(words, undo, f"--ignore-column {shlex.quote(name)}")


def _of_role(dataset: Dataset, role: Role, name: str) -> str:
    if role.option == "split":
        return _of_split(dataset, name)
    column = profiles(dataset.head).get(name)
    usual = role.option == "model_column" or (column and role.certain and role.certain(column))
    return role.applied.format(phrasing.quoted(name)) if usual else ""


def _of_split(dataset: Dataset, column: str) -> str:
    columns, usual = dataset.columns, marks_by_part(dataset.table, column)
    if (
        not recognisers.split(profiles(dataset.table)[column])
        or dataset.test_table
        or columns.split_at
    ):
        return ""
    sizes = [f"the {s.predictions.cases:,} {s.title} rows" for s in dataset.subsets]
    words = (
        phrasing.capital(f"{sizes[0]} are for choosing, and {sizes[1]} for testing")
        if sizes[1:]
        else f"Evaluated on {sizes[0]}"
    )
    count = next((subset.source.columns.count for subset in dataset.subsets), None)
    marked = groupings.marks(dataset.table, column).sizes(
        np.nan_to_num(numbers(dataset.table, count)) if count else None
    )
    training = sum(
        marked[mark]
        for mark in usual["training"]
        if mark not in (*columns.choose_on, *columns.test_on)
    )
    return f"{words}; {phrasing.counted(training, 'training row')} left out" if training else words


def _of_marks(dataset: Dataset) -> Iterator[Default]:
    columns = dataset.columns
    cells = marks_left_out(dataset.table, columns) if len(columns.truth) == 1 else {}
    cells = {mark: count for mark, count in cells.items() if count and mark != TIE}
    what = "Ratings of" if columns.truth == (MAJORITY,) else "Rows whose truth is"

    def keeping(marks: Collection[str]) -> dict[str, Any]:
        return {
            "ignore_truth": [other for other in columns.ignore_truth if other not in marks],
            "map_truth": (*columns.map_truth, *((mark, mark) for mark in marks)),
        }

    notes = [mark for mark in cells if not privacy.is_a_mark(mark, cells[mark])]
    for mark in (mark for mark in cells if mark not in notes):
        words = f"{what} {phrasing.quoted(mark)} are left out"
        yield Default(words, keeping([mark]), f"--map-truth={shlex.quote(pair_text(mark, mark))}")
    if notes:
        words = f"{what} {phrasing.counted(len(notes), 'rare value')} are left out"
        yield Default(words, keeping(notes), "--map-truth VALUE=CLASS")
