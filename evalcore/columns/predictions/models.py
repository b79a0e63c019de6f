"""Build the models of each task from their columns."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from evalcore import limits, phrasing
from evalcore.columns.formulas.expression import Expression, values_in
from evalcore.columns.formulas.scores import from_confidence, of_classes, single
from evalcore.columns.predictions.truth import Classes, LabelSets, read_lists
from evalcore.columns.rules.evidence import is_listed
from evalcore.design.rows import Design
from evalcore.errors import InputError
from evalcore.io.cells.labels import key_of
from evalcore.io.cells.numbers import numbers
from evalcore.io.profile import sum_to_one
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.predictions import Array, Classifier, Detector, Predictions, outside_unit, score_kind

NO_ANSWER = "(no answer)"


def _scored(
    table: Table, columns: Columns, column: str, formula: Expression, question: Detector
) -> Detector:
    """`question` has the name, the positive class and the truth."""
    if column in columns.of_other_class and columns.kind_of(column) is None:
        _require_unit(table, column, "a probability", "say that low values mean positive")
    sign = -1 if column in columns.lower_is_positive else 1
    (scores,) = values_in(table, formula)
    scores = scores if sign > 0 else -scores
    if (question.known is not None or columns.no_prediction == "wrong") and np.isnan(scores).any():
        seen = scores[~np.isnan(scores)]
        worst = (0, 1) if len(seen) and score_kind(seen) == "probability" else (-np.inf, np.inf)
        scores = np.where(np.isnan(scores), np.where(question.actual, *worst), scores)
    return replace(question, scores=scores, kind="decision", sign=sign)


def _asked(name: str, positive: str, actual: Array, known: Array | None = None) -> Detector:
    return Detector(name, positive, actual, actual, "labels", known=known)


def _require_unit(table: Table, column: str, what: str, otherwise: str) -> None:
    outside = outside_unit(numbers(table, column))
    if outside.any():
        problem = f"but {what} lies between 0 and 1. Fix the cell, or {otherwise}."
        raise table.cell_error(column, int(outside.argmax()), problem)


def with_kinds(predictions: Predictions, columns: Columns) -> Predictions:
    """Unless it was named, the kind of score is judged on the rows that are kept."""
    column = {key_of(name): score_column for name, score_column in columns.class_score}

    def settled(d: Detector) -> bool:
        named = columns.kind_of(
            d.name if d.name in columns.outputs else column.get(key_of(d.name), "")
        )
        return d.kind == "labels" or d.sign < 0 or named == "decision"

    detectors = [
        d if settled(d) else replace(d, kind=score_kind(d.scores)) for d in predictions.detectors
    ]
    classifiers = []
    for model in predictions.classifiers:
        scores = list(model.class_scores.values())
        unit = bool(scores) and all(score_kind(s) == "probability" for s in scores)
        unit = unit and columns.kind_of(columns.class_score[0][1]) != "decision"
        classifiers.append(replace(model, probabilities=unit and sum_to_one(scores)))
    return replace(predictions, detectors=tuple(detectors), classifiers=tuple(classifiers))


def binary(table: Table, columns: Columns, truth: Classes, design: Design) -> Predictions:
    place = truth.place(columns.positive or "")
    if place is None:
        raise InputError(
            f"The positive class {phrasing.quoted(columns.positive)} is none of "
            f"{phrasing.names(truth.names)}. Choose one of those."
        )
    positive, actual = truth.names[place], truth.actual == place
    positive_columns = [
        column for name, column in columns.class_score if key_of(name) == key_of(positive)
    ]
    if columns.class_score and not positive_columns and not columns.pred:
        raise InputError(
            f"No score column belongs to {phrasing.quoted(positive)}. Choose another class, or "
            "give its column."
        )
    formulas = {column: single(columns, column) for column in columns.score}
    formulas |= {
        c: of_classes(columns)[name] for name, c in columns.class_score if c in positive_columns
    }
    detectors = [
        _scored(table, columns, c, f, _asked(c, positive, actual)) for c, f in formulas.items()
    ]
    # One class of many has its own score, which says more than the predicted class does.
    for name, codes in (
        {} if positive_columns and len(truth.names) > 2 else truth.predicted
    ).items():
        if (sure := columns.confidence_column) and len(truth.names) <= 2:
            if columns.kind_of(sure) in (None, "raw", "decision"):
                _require_unit(table, sure, "a confidence", "give the column as a score")
            formula = from_confidence(columns, positive)
            detectors.append(_scored(table, columns, sure, formula, _asked(sure, positive, actual)))
        else:
            flags = np.where(codes < 0, ~actual, codes == place)
            detectors.append(Detector(name, positive, actual, flags * 1.0, "labels"))
    return Predictions("binary", design, tuple(detectors))


def model_name(columns: Columns) -> str:
    """What to call a set of class-score columns."""
    names = [column for _, column in columns.class_score]
    if not names:
        return columns.pred[0]
    start = re.match(r"\W*(\w+?)[\W_]", names[0])
    return start[1] if start and all(name.startswith(start[0]) for name in names) else "scores"


def multiclass(table: Table, columns: Columns, truth: Classes, design: Design) -> Predictions:
    if columns.score or columns.lower_is_positive:
        raise InputError("A single score stands for one class: say which.", "--positive CLASS")
    scores, silent = _class_scores(table, columns, truth), np.zeros(len(table), bool)
    if scores and columns.no_prediction == "wrong":
        silent = np.any([np.isnan(values) for values in scores.values()], axis=0)
        scores = {code: np.where(silent, 0, values) for code, values in scores.items()}
    predicted, names = dict(truth.predicted), truth.names
    if not predicted:
        _require_scored_classes(columns, truth, scores)
        predicted = {model_name(columns): np.where(silent, -1, _top_class(scores))}
    if columns.no_prediction == "wrong" and any((codes < 0).any() for codes in predicted.values()):
        predicted = {
            n: np.where(c < 0, len(names), c.astype(np.int32)) for n, c in predicted.items()
        }
        names += (NO_ANSWER,)
    left_out = set(map(key_of, (*columns.ignore_truth, NO_ANSWER)))
    ignored = frozenset(name for name in names if key_of(name) in left_out)
    first, *others = (
        Classifier(name, names, truth.actual, codes, ignored=ignored)
        for name, codes in predicted.items()
    )
    confidence = _confidence(table, columns, scores, first.predicted)
    first = replace(first, confidence=confidence, class_scores=scores)
    return Predictions("multiclass", design, (), (first, *others))


def _class_scores(table: Table, columns: Columns, truth: Classes) -> dict[int, Array]:
    places = {key_of(name): i for i, name in enumerate(truth.names)}
    if strangers := [name for name, _ in columns.class_score if key_of(name) not in places]:
        raise InputError(
            f"{phrasing.names(strangers)} is none of the classes {phrasing.names(truth.names)}. "
            "Correct the name."
        )
    formulas = dict(sorted((places[key_of(n)], f) for n, f in of_classes(columns).items()))
    return dict(zip(formulas, values_in(table, *formulas.values()), strict=True))


def _require_scored_classes(columns: Columns, truth: Classes, scores: dict[int, Array]) -> None:
    present = set(np.unique(truth.actual[truth.actual >= 0]).tolist())
    if len(present & scores.keys()) < min(2, len(present)):
        raise InputError(
            f"The score columns are for {phrasing.names(n for n, _ in columns.class_score)}, "
            f"but the classes are {phrasing.names(truth.names[i] for i in sorted(present))}. "
            "Give each class its column.",
            "--class-score CLASS=COLUMN",
        )


def _confidence(
    table: Table, columns: Columns, scores: dict[int, Array], predicted: Array
) -> Array | None:
    if columns.confidence_column:
        (confidence,) = values_in(table, single(columns, columns.confidence_column))
        return np.where(np.isnan(confidence), -np.inf, confidence)
    if not scores:
        return None
    confidence = np.full(len(table), min(0.0, *(np.fmin.reduce(s) for s in scores.values())))
    for code, values in scores.items():
        np.copyto(confidence, values, where=predicted == code)
    return confidence


def _top_class(scores: dict[int, Array]) -> Array:
    """A tie goes to the class that sorts first, whatever the order of the columns."""
    first, *others = scores
    best, top = np.full(len(scores[first]), first, np.int32), scores[first].copy()
    for code in others:
        best[scores[code] > top] = code
        np.maximum(top, scores[code], out=top)
    return best


def multilabel(table: Table, columns: Columns, truth: LabelSets, design: Design) -> Predictions:
    one_list = len(columns.pred) == 1 and is_listed(columns) and not columns.class_score
    if columns.score or (columns.pred and not one_list):
        raise InputError(
            "A multilabel file needs a score column for each label, or one column of predicted "
            "lists.",
            "--class-score LABEL=COLUMN",
        )
    detectors = (_of_predicted_lists if one_list else _of_label_scores)(table, columns, truth)
    limits.require_at_most(len(detectors), limits.LABELS, "Labels", "Keep the commoner ones.")
    if columns.positive is None:
        return Predictions("multilabel", design, tuple(detectors))
    chosen = tuple(d for d in detectors if key_of(d.name) == key_of(columns.positive))
    if not chosen:
        raise InputError(
            f"The positive class {phrasing.quoted(columns.positive)} is none of "
            f"{phrasing.names(d.name for d in detectors)}. Choose one of those."
        )
    return Predictions("binary", design, chosen)


def _with_absent(truth: LabelSets, names: Iterable[str]) -> dict[str, Array]:
    """With the labels that the model knows, and that no row of the truth has."""
    known, nowhere = set(map(key_of, truth.present)), np.zeros(len(truth.known), bool)
    return truth.present | {name: nowhere for name in names if key_of(name) not in known}


def _of_predicted_lists(table: Table, columns: Columns, truth: LabelSets) -> list[Detector]:
    lists = read_lists(table, columns.pred[0], columns.label_separator or "").present
    predicted, nowhere = {key_of(name): rows for name, rows in lists.items()}, np.zeros(len(table))
    return [
        Detector(name, name, actual, predicted.get(key_of(name), nowhere) * 1.0, "labels")
        for name, actual in _with_absent(truth, lists).items()
    ]


def _of_label_scores(table: Table, columns: Columns, truth: LabelSets) -> list[Detector]:
    scored = {key_of(name): column for name, column in columns.class_score}
    actual = _with_absent(truth, dict(columns.class_score) if is_listed(columns) else ())
    names = {key_of(name): name for name in actual}
    if odd := sorted(scored.keys() - names.keys()):
        raise InputError(
            f"There is a score for {phrasing.names(odd)}, and no truth. Name the labels as "
            "the truth does.",
            "--class-score LABEL=COLUMN",
        )
    detectors = []
    for key, name in ((key, name) for key, name in names.items() if key in scored):
        question = _asked(name, name, actual[name], truth.partly.get(name))
        detectors.append(
            _scored(table, columns, scored[key], single(columns, scored[key]), question)
        )
    return detectors
