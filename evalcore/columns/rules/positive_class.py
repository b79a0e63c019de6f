"""Which class is looked for."""

from dataclasses import replace

import numpy as np

from evalcore import phrasing
from evalcore.columns.predictions.truth import is_one_hot
from evalcore.columns.rules.class_columns import families
from evalcore.columns.rules.evidence import Evidence, has_one_class_a_row, truth_classes
from evalcore.columns.rules.predicted_classes import idle_predictions
from evalcore.errors import Answer, InputError, Question
from evalcore.io.cells import vocabulary
from evalcore.io.cells.labels import in_order, key_of, labels, predicted_labels, spelling
from evalcore.io.cells.numbers import numbers
from evalcore.io.profile import is_cut_of, profiles
from evalcore.io.table import Table
from evalcore.options import Columns


def positive_class(evidence: Evidence, columns: Columns) -> Columns:
    """With one truth column, `positive` ends up set exactly when the task is binary."""
    if not has_one_class_a_row(columns):
        return columns
    table = evidence.table
    classes = _every_class(table, columns)
    if columns.positive is not None:
        return _as_spelled(columns, classes)
    if len(classes) > 2 and not columns.score:
        return columns
    named, usual = _named_by_scores(table, columns, classes), vocabulary.obvious_positive(classes)
    one_name = len(named) == 1 and (len(columns.score) < 2 or not usual)
    positive = named.pop() if one_name else usual
    if positive is None:
        raise _positive_question(table, columns, classes)
    return replace(columns, positive=classes.get(positive, positive))


def _every_class(table: Table, columns: Columns) -> dict[str, str]:
    """Those of the truth, and those that are only predicted or scored."""
    actual = truth_classes(table, columns)
    classes = {key_of(name): spelling(name) for name, _ in columns.class_score} | actual
    for name in columns.pred:
        pred = predicted_labels(table, name, columns.map_prediction)
        if not (vocabulary.obvious_positive(actual) and vocabulary.obvious_positive(pred.classes)):
            names = zip(pred.keys, pred.names, strict=True)
            classes = {key: label for key, label in names if key in pred.classes} | classes
    return classes


def _as_spelled(columns: Columns, classes: dict[str, str]) -> Columns:
    key = key_of(columns.positive)
    if key not in classes and len(classes) > 1:
        raise InputError(
            f"The positive class {phrasing.quoted(columns.positive)} is not in column "
            f"{phrasing.quoted(columns.truth[0])}. Choose from "
            f"{phrasing.names(in_order(classes.values()))}."
        )
    return replace(columns, positive=classes.get(key, spelling(columns.positive)))


def _named_by_scores(table: Table, columns: Columns, classes: dict[str, str]) -> set[str]:
    if len(columns.class_score) == 1:
        return {key_of(columns.class_score[0][0])}
    scores = [profiles(table)[n] for n in columns.score if n not in columns.of_other_class]
    named = {key for score in scores for own in families([score], set(classes)) for key in own}
    if named or len(scores) != 1 or columns.lower_is_positive:
        return named
    if vocabulary.obvious_positive(classes):
        return set()
    # The class that is predicted for the high scores.
    preds, values = (profiles(table)[n] for n in idle_predictions(table, columns)), scores[0].values
    return {
        max(pred.classes, key=lambda key: np.nanmean(values[pred.labels.recoded({key: 0}) == 0]))
        for pred in preds
        if pred.classes == classes.keys() and is_cut_of(pred, values)
    }


def _instead(table: Table, columns: Columns) -> str:
    """What the question may be a sign of."""
    if columns.is_graded:
        return f"To compare grades, round {phrasing.names(columns.score, 2)} to half points. "
    if not profiles(table)[columns.truth[0]].meanings & {"truth", "label"} and not columns.rater:
        return "If it is not the truth, add the column that is, or choose rows to label. "
    return ""


def _positive_question(table: Table, columns: Columns, classes: dict[str, str]) -> InputError:
    truth = labels(table, columns.truth[0])
    if not classes:
        return InputError(
            f"Column {phrasing.quoted(columns.truth[0])} has only missing values. Choose another "
            "column as the truth."
        )
    if len(classes) > 20 and len(classes) > 0.9 * len(table):
        return InputError(
            f"Column {phrasing.quoted(columns.truth[0])} has a different value in nearly every "
            "row, so it holds ids, not classes. Choose another column as the truth.",
            "--truth COLUMN",
        )
    by_class = {key_of(name): column for name, column in columns.class_score}
    answers = []
    for key in in_order(classes)[:40]:
        rows = truth.recoded({key: 0}) == 0
        evidence = phrasing.counted(int(rows.sum()), "row")
        score = by_class.get(key) or next(iter(columns.score), None)
        values = numbers(table, score)[rows] if score else np.empty(0)
        values = values[np.isfinite(values)]
        if len(values):
            evidence += f", mean {score} {phrasing.number(float((values / len(values)).sum()))}"
        answers.append(Answer(classes[key], evidence, {"positive": classes[key]}))

    prompt = "Which class are you looking for?"
    if len(classes) > 2:
        prompt = (
            f"Column {phrasing.quoted(columns.truth[0])} has {len(classes):,} classes, and one "
            f"score can stand for only one. {_instead(table, columns)}{prompt}"
        )
    return Question(prompt, "--positive CLASS", answers, columns)


def positive_of_one_hot_pair(evidence: Evidence, columns: Columns) -> Columns:
    """A one-hot truth of two columns is a yes-or-no question, about the later unless a name
    says."""
    if len(columns.truth) != 2 or not is_one_hot(evidence.table, columns):
        return columns
    sides = {vocabulary.side(key_of(vocabulary.topic(name))): name for name in columns.truth}
    if False in sides and True not in sides:
        sides[True] = next(name for name in columns.truth if name != sides[False])
    return replace(columns, positive=columns.positive or sides.get(True, columns.truth[1]))
