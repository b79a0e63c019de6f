"""The input rows behind a number, the most confident first."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalcore import phrasing
from evalcore.columns.formulas.scores import class_key
from evalcore.columns.joins.raters import CONSENSUS
from evalcore.errors import InputError
from evalcore.evaluation.evaluation import Evaluation, Pair
from evalcore.evaluation.model_results import Answers, ModelResults, Subject
from evalcore.evaluation.rows.subset import Subset
from evalcore.io.cells import numbers
from evalcore.io.cells.labels import key_of, labels, spelling
from evalcore.io.cells.vocabulary import TIE
from evalcore.io.profile import profiles
from evalcore.io.table import Table
from evalcore.policy.operating_point import OperatingPoint
from evalcore.policy.zones import Zone
from evalcore.predictions import Array

if TYPE_CHECKING:
    import pandas as pd

CELLS = {"fp": (False, True), "fn": (True, False), "tp": (True, True), "tn": (False, False)}


_OUTCOMES = {Zone.CLEAR: "not flagged", Zone.REVIEW: "reviewed", Zone.FLAG: "flagged"}


def in_cell(subset: Subset, point: OperatingPoint, cell: str) -> Array:
    """Like the others here, it gives positions in the table. In a band, a cell is one zone."""
    detector = point.analysis.detector
    if cell == "review":
        return _in_order(subset, point.zones == Zone.REVIEW, detector.scores)
    actual, flagged = CELLS[cell]
    chosen = (detector.actual == actual) & (point.flags == flagged)
    if point.policy.reviews:
        chosen &= point.zones != Zone.REVIEW
    chosen &= True if detector.known is None else detector.known
    return _in_order(subset, chosen, detector.scores if flagged else -detector.scores)


def confused(subset: Subset, model: str, actual: str | None, predicted: str | None) -> Array:
    """One cell of the matrix. With a side left open, the mistakes along it."""
    classifier = subset.classifiers[model]
    chosen = np.ones(len(classifier.actual), bool)
    for name, codes in ((actual, classifier.actual), (predicted, classifier.predicted)):
        chosen &= (
            classifier.predicted != classifier.actual
            if name is None
            else codes == classifier.classes.index(name)
        )
    return _in_order(subset, chosen, classifier.confidence)


def of_classes(
    evaluation: Evaluation, subset: Subset, name: str, actual: object, predicted: object
) -> Array:
    """By the classes' names, for any task. With a side left open, the mistakes along it."""
    answers = evaluation.of(subset, name).answers
    everything = np.arange(len(answers.wrong))
    chosen = (
        answers.wrong.copy()
        if actual is None or predicted is None
        else np.ones(len(everything), bool)
    )
    if name in subset.classifiers:
        model = subset.classifiers[name]
        sides = [(actual, model.actual), (predicted, model.predicted)]
        codes = {class_key(label): code for code, label in enumerate(model.classes)}
    else:
        detector = subset.analyses[name].detector
        sides = [(actual, detector.actual), (predicted, answers.given)]
        others = evaluation.classes if evaluation.positive else ()
        codes = {
            False: 0,
            True: 1,
            **{class_key(label): 0 for label in others},
            class_key(detector.positive): 1,
        }
    for label, held in (side for side in sides if side[0] is not None):
        if class_key(str(label)) not in codes:
            raise InputError(
                f"There is no class {phrasing.quoted(label)}. Choose from "
                f"{phrasing.names(evaluation.classes)}."
            )
        chosen &= held == codes[class_key(str(label))]
    return _in_order(subset, chosen, answers.confidence)


def in_group(model: ModelResults, mask: Array | None = None) -> Array:
    """A segment or a weak spot, its mistakes first."""
    wrong = model.errors[0]
    return _in_order(model.subset, np.ones(len(wrong), bool) if mask is None else mask, wrong * 1.0)


def by_consensus(model: ModelResults) -> dict[str, Array]:
    """The rows on which the raters agree, differ and tie."""
    table, columns = model.subset.source.table, model.subset.source.columns
    if CONSENSUS not in table.names:
        return {}
    ties = np.flatnonzero(labels(table, columns.truth[0]).recoded({key_of(TIE): 0}) == 0)
    parts = {name: in_group(part) for name, part in model.segments(CONSENSUS).items()}
    return parts | ({"tied": ties} if len(ties) else {})


def flipped(evaluation: Evaluation, subset: Subset, pair: Pair, how: str) -> Array:
    """The rows that the first model has "fixed" or "broken"."""
    candidate, baseline = (evaluation.of(subset, name).answers for name in pair)
    chosen = (candidate.wrong != baseline.wrong) & (candidate.wrong == (how == "broken"))
    return _in_order(subset, chosen, candidate.confidence)


@dataclass(frozen=True)
class Mistake:
    row: object
    actual: str
    predicted: str
    confidence: float  # in the predicted class; NaN where the model gives no probability
    score: float  # on the file's own scale
    others: tuple[object, ...]  # the cells of the columns that were asked for


def mistakes(model: Subject, most: int, columns: Sequence[str] = ()) -> tuple[list[Mistake], int]:
    """The most confident ones, and how many there are in all."""
    answers, analysis = model.answers, model.subset.analyses.get(model.name)
    rows = _most_confident(answers.wrong, answers.confidence, most)
    table, positions = model.subset.source.table, model.subset.positions(rows)
    scores = (
        analysis.detector.scores[rows] * analysis.detector.sign
        if analysis and analysis.has_scores
        else np.full(len(rows), np.nan)
    )
    cells = [table.cells[column].take(positions).to_pylist() for column in columns]
    actual, predicted, sure = model.in_words(rows)
    listed = [
        Mistake(
            number,
            actual[i],
            predicted[i],
            float(sure[i]),
            float(scores[i]),
            tuple(column[i] for column in cells),
        )
        for i, number in enumerate(table.row_names(positions))
    ]
    return listed, int(answers.wrong.sum())


def disagreements(subset: Subset, one: Answers, other: Answers) -> Array:
    return _in_order(subset, one.given != other.given, None)


def dropped(subset: Subset) -> Array:
    return np.unique(np.concatenate(list(subset.source.missing.values())))


def searched(table: Table, positions: Array, text: str) -> Array:
    found = np.zeros(len(positions), bool)
    for column in table.cells.columns if text else ():
        cells = column.take(positions).cast(pa.large_string())
        found |= pc.match_substring(cells, text, ignore_case=True).fill_null(False).to_numpy()
    return positions[found] if text else positions


def sorted_by(table: Table, positions: Array, column: str, falling: bool) -> Array:
    if profiles(table)[column].numeric:
        values = numbers.parse(table, column, ask=False)[0][positions]
        return positions[np.argsort(-values if falling else values, kind="stable")]
    order = pc.array_sort_indices(
        table.cells[column].take(positions), "descending" if falling else "ascending"
    )
    return positions[order.to_numpy()]


def _in_order(subset: Subset, chosen: Array, confidence: Array | None) -> Array:
    return subset.positions(_most_confident(chosen, confidence, None))


def first(table: Table, most: int) -> "pd.DataFrame":
    return frame(table, np.arange(min(len(table), most)))


def frame(table: Table, positions: Array) -> "pd.DataFrame":
    if table.aggregated:
        raise InputError(
            "The rows stayed in the engine that counted them, so they can't be listed here."
        )
    part = table.take(positions)
    rows = part.cells.to_pandas()
    rows.insert(
        0,
        "row" if "row" not in rows else "row in the file",
        table.row_names(positions),
        allow_duplicates=True,
    )
    return rows


def _most_confident(chosen: Array, confidence: Array | None, most: int | None) -> Array:
    rows = np.flatnonzero(chosen)
    if confidence is not None:
        if most is not None and len(rows) > most:
            rows = np.sort(rows[np.argpartition(-confidence[rows], most)[:most]])
        rows = rows[np.argsort(-confidence[rows], kind="stable")]
    return rows[:most]


@dataclass(frozen=True)
class Sample:
    number: object
    actual: str
    score: float | None
    outcome: str


def samples(evaluation: Evaluation, name: str) -> list[Sample]:
    """The first rows that are right and wrong, with and without the class that is looked for."""
    subset = evaluation.choosing
    answers = evaluation.of(subset, name).answers
    model = subset.classifiers.get(name)
    codes = model.actual % 3 if model else subset.analyses[name].detector.actual
    kinds = (codes[:5000] * 2 + answers.wrong[:5000]).astype(int)
    rows = np.sort(np.unique(kinds, return_index=True)[1])[:4]
    table, positions = subset.source.table, subset.positions(rows)
    text = []
    for row, position, number in zip(rows, positions, table.row_names(positions), strict=True):
        if model:
            sure = (
                None
                if model.confidence is None or model.confidence[row] == -np.inf
                else float(model.confidence[row])
            )
            text.append(
                Sample(
                    number,
                    model.classes[model.actual[row]],
                    sure,
                    f"predicted {model.classes[model.predicted[row]]}",
                )
            )
            continue
        point, truth = evaluation.of(subset, name).point, evaluation.dataset.columns.truth
        detector = point.analysis.detector
        actual = ("not " if not detector.actual[row] else "") + detector.positive
        if (
            len(truth) == 1
            and len(subset.source.class_counts) == 2
            and evaluation.positive
            and not subset.source.merged_by
        ):
            actual = spelling(table.cells[truth[0]][int(position)].as_py())
        score = (
            point.analysis.raw(float(detector.scores[row])) if point.analysis.has_scores else None
        )
        text.append(Sample(number, actual, score, _OUTCOMES[Zone(point.zones[row])]))
    return text


def predicted_at(subset: Subset, model: str, positions: Array) -> dict[int, str]:
    """In words, what a multiclass model said of the rows at these positions."""
    every = subset.positions(np.arange(subset.predictions.length))
    rows = np.flatnonzero(np.isin(every, positions))
    said = subset.classifiers[model].take(rows)
    words = [f"predicted {said.classes[code]}" for code in said.predicted]
    if said.confidence is not None:
        words = [
            f"{text} ({phrasing.number(sure)})" if np.isfinite(sure) else text
            for text, sure in zip(words, said.confidence, strict=True)
        ]
    return dict(zip(every[rows].tolist(), words, strict=True))
