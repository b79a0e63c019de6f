"""A model's columns in a file that has no truth to hold them against."""

from dataclasses import replace
from typing import Any

from evalcore import phrasing
from evalcore.columns.rules.recognisers import is_automatic
from evalcore.columns.rules.score_columns import is_named_as_a_score
from evalcore.columns.rules.score_kinds import with_score_kinds
from evalcore.columns.rules.truth_columns import is_prediction
from evalcore.errors import Answer, Question
from evalcore.io.cells import vocabulary
from evalcore.io.profile import Profile, profiles, sum_to_one
from evalcore.io.table import Table
from evalcore.options import Columns

_MOST_VERDICTS = 20


def with_outputs(table: Table, given: Columns) -> Columns:
    """One model's. A wrong guess would make the sample less telling, but no less fair."""
    found = given if given.outputs else replace(given, **_found(table, given))
    spelled = replace(
        found,
        score=[table.find(name) for name in found.score[:1]],
        pred=[table.find(name) for name in found.pred[:1]],
        class_score=[(label, table.find(name)) for label, name in found.class_score],
        lower_is_positive=[table.find(name) for name in found.lower_is_positive],
    )
    return with_score_kinds(table, spelled, exclusive=True)


def _found(table: Table, given: Columns) -> dict[str, Any]:
    taken = (*given.truth, given.sampling_probability)
    free = [
        column
        for name, column in profiles(table).items()
        if not (column.bystander or given.ignores(name) or name in taken)
    ]
    numeric = [column for column in free if column.fractional]
    verdicts = list(filter(_may_hold_verdicts, free))
    scores = list(filter(is_named_as_a_score, numeric))
    preds = list(filter(is_prediction, free)) or list(filter(is_automatic, verdicts))
    if certain := _if_certain(scores, preds):
        return certain
    answers = [Answer(c.name, c.describe(), {"score": c.name}) for c in scores or numeric]
    answers += [Answer(c.name, c.describe(), {"pred": c.name}) for c in preds or verdicts]
    prompt = f"Which column of {phrasing.quoted(table.name)} is the model's?"
    raise Question(prompt, "--score COLUMN or --pred COLUMN", answers)


def _may_hold_verdicts(column: Profile) -> bool:
    return not column.fractional and 1 < len(column.classes) <= _MOST_VERDICTS


def _if_certain(scores: list[Profile], preds: list[Profile]) -> dict[str, Any]:
    if len(scores) > 1 and sum_to_one([column.values for column in scores]):
        return {"class_score": [(vocabulary.subject(c.name) or c.name, c.name) for c in scores]}
    if len(preds) == len(scores) == 1 and "confidence" in scores[0].meanings:
        return {"pred": preds[0].name, "confidence_column": scores[0].name}
    if len(scores) == 1:
        return {"score": scores[0].name}
    return {"pred": preds[0].name} if len(preds) == 1 and not scores else {}
