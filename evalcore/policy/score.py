"""The number that a policy reads in each row, and how it follows from the file's columns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from evalcore import phrasing
from evalcore.options import Columns
from evalcore.policy.expression import Expression, column, first_of, greatest, is_one_of
from evalcore.predictions import Detector, complement
from evalcore.reading.cells.labels import key_of, labels
from evalcore.reading.cells.vocabulary import side
from evalcore.reading.table import Table


@dataclass(frozen=True)
class Score:
    """Two are equal if they rank rows for the same class, in the same direction."""

    name: str  # of the model or label
    looks_for: str | bool  # see `class_key`
    sign: int = 1
    words: str = field(default="", compare=False)
    expression: Callable[[], Expression] = field(default=partial(column, ""), compare=False)


def class_key(label: str) -> str | bool:
    """1, true and yes are one class, whichever a file writes."""
    key = key_of(label)
    return key if side(key) is None else bool(side(key))


def score_of_class(detector: Detector, columns: Columns, table: Table) -> Score:
    name, positive = detector.name, detector.positive
    own = (c for label, c in columns.class_score if key_of(label) == key_of(name))
    words = name if name in columns.outputs else next(own, name)
    expression: Callable[[], Expression] = partial(column, words)
    if words in columns.of_other_class:
        words, expression = f"1 - {words}", partial(complement, column(words))
    if name == columns.confidence_column:
        words = f"the probability of {phrasing.quoted(positive)} from {name}"
        expression = partial(_from_confidence, table, columns.pred[0], name, positive)
    return Score(name, class_key(positive), detector.sign, words, expression)


def score_of_answer(detector: Detector, columns: Columns, table: Table) -> Score:
    """A multiclass model's confidence in the class that it predicts."""

    def expression() -> Expression:
        if columns.confidence_column:
            return column(columns.confidence_column)
        if not columns.pred:
            return greatest([c for _, c in columns.class_score])
        cases = [(_predicts(table, columns.pred[0], n), column(c)) for n, c in columns.class_score]
        return first_of(cases, cases[0][1] * 0)

    words = "the predicted class's score" if columns.pred else "the top score"
    return Score(
        detector.name, detector.positive, 1, columns.confidence_column or words, expression
    )


def _from_confidence(table: Table, pred: str, confidence: str, positive: str) -> Expression:
    own = column(confidence)
    return first_of([(_predicts(table, pred, positive, class_key), own)], complement(own))


def _predicts(
    table: Table, pred: str, label: str, same: Callable[[str], object] = key_of
) -> Expression:
    """In each of the ways in which the prediction column writes this class."""
    cells, wanted = labels(table, pred), same(label)
    alike = (
        raw for key, raw in zip(cells.keys, cells.spellings, strict=True) if same(key) == wanted
    )
    return is_one_of(pred, [text for raw in alike for text in raw])
