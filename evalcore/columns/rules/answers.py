"""Models' answers that are called after no role: a judge's grades, and a model's repeated runs."""

from dataclasses import replace

from evalcore import limits
from evalcore.columns.rules import recognisers
from evalcore.columns.rules.evidence import Evidence, has_one_class_a_row, truth_classes
from evalcore.columns.rules.truth_columns import is_prediction, share_classes
from evalcore.io.cells import vocabulary
from evalcore.io.cells.labels import key_of
from evalcore.io.profile import Profile
from evalcore.options import Columns


def _holds_grades(column: Profile) -> bool:
    return column.numeric and not column.fractional and 2 < len(column.classes) <= limits.GRADES


def _is_called_the_truth(column: Profile) -> bool:
    """A label that is neither a person's nor a model's counts too."""
    has_an_author = vocabulary.hints(column.name, "rater") or recognisers.is_an_output(column)
    return "truth" in column.meanings or ("label" in column.meanings and not has_an_author)


def a_persons_grades(evidence: Evidence, columns: Columns) -> Columns:
    """human_score beside judge_score is the truth, though it is called a score."""
    every = evidence.candidates.values()
    if columns.truth or any(map(_is_called_the_truth, every)):
        return columns
    graded = [c for c in every if _holds_grades(c) and c.name not in columns.outputs]
    own = [c for c in graded if vocabulary.hints(c.name, "rater") and not c.bystander]
    has_a_model = columns.outputs or any(map(recognisers.is_an_output, every))
    return replace(columns, truth=own[0].name) if len(own) == 1 and has_a_model else columns


def a_judges_answers(evidence: Evidence, columns: Columns) -> Columns:
    """Whole numbers on the truth's own scale are predicted classes, even if called scores."""
    if columns.outputs or not has_one_class_a_row(columns):
        return columns
    free = [c for c in evidence.candidates.values() if c.name not in columns.truth]
    classes, outputs = (
        set(truth_classes(evidence.table, columns)),
        list(filter(recognisers.is_an_output, free)),
    )
    if any(column.fractional for column in outputs):
        return columns
    if (
        columns.map_truth and len(classes) == 2 and not columns.map_prediction
    ):  # the grades were cut
        cut = {key_of(grade) for grade, _ in columns.map_truth}
        if graded := [c.name for c in outputs if _holds_grades(c) and len(c.classes & cut) > 1]:
            return replace(columns, score=graded)
    alike = [c for c in outputs if c.classes <= classes or share_classes(c.classes, classes)]
    judges = [c for c in alike if c.numeric and c.classes and not is_prediction(c)]
    are_grades = len(classes) > 2 and any(c.scored or recognisers.is_automatic(c) for c in judges)
    is_needed = are_grades or (columns.rater and alike and not any(map(is_prediction, free)))
    return replace(columns, pred=[column.name for column in alike]) if is_needed else columns


def stacked_runs(evidence: Evidence, columns: Columns) -> Columns:
    """They are models whatever they are called. Beside its scores, a model's classes are idle."""
    runs = evidence.table.runs
    if columns.outputs or not (runs and runs.stacked and has_one_class_a_row(columns)):
        return columns
    classes, stems = set(truth_classes(evidence.table, columns)), dict(runs.stacked)
    free = [c for c in evidence.candidates.values() if c.name not in columns.truth]
    scores = [c.name for c in free if c.fractional and (c.name in stems or (c.scored and c.unit))]
    preds = [
        c.name
        for c in free
        if (c.name in stems or is_prediction(c))
        and not c.fractional
        and share_classes(c.classes, classes)
    ]
    if (
        scores
        and len(classes) <= 2
        and not any("confidence" in vocabulary.meanings(n) for n in scores)
    ):
        return replace(columns, score=scores)
    return columns if scores else replace(columns, pred=preds)
