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
    return column.numeric and not column.continuous and 2 < len(column.classes) <= limits.GRADES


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
    """Whole or half points on the truth's own scale are predicted classes, not scores."""
    if columns.outputs or not has_one_class_a_row(columns):
        return columns
    free, classes = _free(evidence, columns), set(truth_classes(evidence.table, columns))
    outputs = list(filter(recognisers.is_an_output, free))
    if any(column.continuous for column in outputs):
        return columns
    if len(classes) == 2 and (graded := _on_the_scale_that_was_cut(outputs, columns)):
        return replace(columns, score=graded)
    alike = [c for c in outputs if c.classes <= classes or share_classes(c.classes, classes)]
    are_grades = len(classes) > 2 and any(map(_is_a_judges_grade, alike))
    are_the_only_answers = columns.rater and alike and not any(map(is_prediction, free))
    if are_grades or are_the_only_answers:
        return replace(columns, pred=[column.name for column in alike])
    return columns


def _free(evidence: Evidence, columns: Columns) -> list[Profile]:
    return [column for column in evidence.candidates.values() if column.name not in columns.truth]


def _on_the_scale_that_was_cut(outputs: list[Profile], columns: Columns) -> list[str]:
    """Once the truth's grades are pass or fail, a judge's grades are its scores."""
    cut = set() if columns.map_prediction else {key_of(grade) for grade, _ in columns.map_truth}
    return [c.name for c in outputs if _holds_grades(c) and len(c.classes & cut) > 1]


def _is_a_judges_grade(column: Profile) -> bool:
    is_called_so = column.scored or recognisers.is_automatic(column)
    return bool(is_called_so and column.numeric and column.classes and not is_prediction(column))


def _is_a_probability(column: Profile) -> bool:
    return column.scored and column.unit


def stacked_runs(evidence: Evidence, columns: Columns) -> Columns:
    """They are models whatever they are called. Beside its scores, a model's classes are idle."""
    runs = evidence.table.runs
    if columns.outputs or not (runs and runs.stacked and has_one_class_a_row(columns)):
        return columns
    classes, stems = set(truth_classes(evidence.table, columns)), dict(runs.stacked)
    free = _free(evidence, columns)
    if scores := [c for c in free if c.fractional and (c.name in stems or _is_a_probability(c))]:
        is_binary = len(classes) <= 2 and not any("confidence" in c.meanings for c in scores)
        return replace(columns, score=[c.name for c in scores]) if is_binary else columns
    answers = (c for c in free if not c.fractional and (c.name in stems or is_prediction(c)))
    return replace(columns, pred=[c.name for c in answers if share_classes(c.classes, classes)])
