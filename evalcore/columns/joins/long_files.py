"""Whether a table has a row for each case and each model. Such rows are never pooled."""

import shlex
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from evalcore import phrasing
from evalcore.columns.roles import context_columns
from evalcore.columns.rules import recognisers
from evalcore.columns.rules.evidence import Evidence
from evalcore.columns.rules.truth_columns import find_truth
from evalcore.errors import Answer, InputError, Question
from evalcore.io.cells import vocabulary
from evalcore.io.cells.ids import cluster_codes
from evalcore.io.cells.labels import labels
from evalcore.io.profile import Profile, profiles
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.predictions import Array


def with_model_column(
    table: Table, given: Columns, by: tuple[str, ...] = (), must_ask: bool = False
) -> Columns:
    if given.model_column or given.per_cluster or len(table.names) < 3:
        return given
    used = {
        name.casefold() for name in (*given.truth, *given.outputs, *context_columns(given), *by)
    }
    free = [
        c
        for c in profiles(table).values()
        if c.name.casefold() not in used and given.may_have_a_role(c.name)
    ]
    for column in sorted(
        filter(_may_name_models, free), key=lambda c: not recognisers.model_names(c)
    ):
        if found := _as_models(table, given, column, free, must_ask):
            return found
    return given


def _may_name_models(column: Profile) -> bool:
    other_roles = (recognisers.split, recognisers.folds, recognisers.dates, recognisers.counts)
    return recognisers.few_even_groups(column) and not any(test(column) for test in other_roles)


def _as_models(
    table: Table, given: Columns, column: Profile, free: list[Profile], must_ask: bool
) -> Columns | None:
    named = recognisers.model_names(column)
    ids = (
        [table.find(given.id)]
        if given.id
        else [c.name for c in free if c is not column and _may_be_the_id(c, named)]
    )
    if named and given.cluster:
        ids.append(table.find(given.cluster))
    case = next((name for name in ids if _crossed(table, name, column.name)), None)
    if case is None:
        return _without_an_id(table, given, column.name) if named else None
    truth = _truth(table, given)
    if truth is not None and not _same_within(cluster_codes(table, case), truth):
        return None  # such as a patient's left eye and right eye
    if named and not must_ask:
        return replace(given, model_column=column.name, id=case)
    answers = [
        Answer(
            "models", "compare them on the same cases", {"model_column": column.name, "id": case}
        ),
        Answer(
            "repeated measurements",
            "judge them together",
            {"ignore_column": (*given.ignore_column, column.name)},
        ),
    ]
    raise Question(
        f"Each {phrasing.quoted(case)} has one row for each value of "
        f"{phrasing.quoted(column.name)}. "
        "What are those values?",
        f"--model-column {shlex.quote(column.name)} or --ignore-column {shlex.quote(column.name)}",
        answers,
    )


def _may_be_the_id(column: Profile, under_any_name: bool) -> bool:
    if recognisers.ids(column):
        return True
    plain = not (column.fractional or column.meanings & vocabulary.ROLE_MEANINGS)
    return under_any_name and plain


def _crossed(table: Table, case: str, model: str) -> bool:
    """No pair twice, and few missing."""
    sample = profiles(table)[case].sample
    if pc.count_distinct(sample.cells[case]).as_py() == len(sample):  # it doesn't repeat
        return False
    cases, models = cluster_codes(table, case).astype(np.int64), labels(table, model)
    size, distinct = len(models.keys), int(cases.max()) + 1
    if (models.codes < 0).any() or distinct < 3 or len(table) < max(0.75 * size, 1.25) * distinct:
        return False
    return bool(np.bincount(cases * size + models.codes).max() == 1)


def _truth(table: Table, given: Columns) -> Array | None:
    """A code for each row, if the table has one column of truth."""
    with suppress(InputError):
        truth = given.truth or find_truth(Evidence(table, given).candidates, given)
        return labels(table, table.find(truth[0])).codes
    return None


def _same_within(cases: Array, truth: Array) -> bool:
    of_case = np.zeros(cases.max() + 1, truth.dtype)
    of_case[cases] = truth
    return bool((of_case[cases] == truth).mean() > 0.98)


def _without_an_id(table: Table, given: Columns, column: str) -> Columns | None:
    """The models' rows meet by position, if their truths are the same all the way down."""
    truth, models = _truth(table, given), labels(table, column)
    if truth is None:
        return None
    first, *others = (truth[models.codes == code] for code in range(len(models.keys)))
    if all(np.array_equal(first, other) for other in others) and len(first) > 3:
        return replace(given, model_column=column)
    same_mix = all(np.array_equal(np.sort(first), np.sort(other)) for other in others)
    if same_mix and vocabulary.hints(column, "model_name") and len(first) > 3:
        raise InputError(
            f"Column {phrasing.quoted(column)} seems to name several models of the same cases, "
            "but no id says which rows are the same case. Add one; or, to judge all the rows "
            "together, ignore that column.",
            f"--ignore-column {shlex.quote(column)}",
        )
    return None
