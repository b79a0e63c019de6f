"""Rows that are judged together: a whole file, one split, or one segment."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evalcore import phrasing
from evalcore.caching import cached
from evalcore.columns.formulas.expression import Expression, values_in
from evalcore.columns.predictions import groupings
from evalcore.columns.predictions.assemble import Assembled, amounts
from evalcore.columns.predictions.groupings import Cut
from evalcore.evaluation.rows.scored_rows import ScoredRows
from evalcore.grouping import Grouping
from evalcore.predictions import Array, Classifier, Detector, score_kind
from evalcore.stats.classes import multiclass
from evalcore.stats.classes.class_scores import score_results
from evalcore.stats.classes.multiclass import Confusion
from evalcore.stats.counts import Counts
from evalcore.stats.intervals import Results
from evalcore.stats.scores import ScoreAnalysis

RIGHT = "right answers"  # the positive class of "is this answer right?"


class Group(NamedTuple):
    column: str
    cut: Cut | None
    name: str


class Subset:
    """Some of the rows in `scored` that have a truth."""

    def __init__(
        self,
        name: str | None,
        source: Assembled,
        scored: ScoredRows,
        title: str | None = None,
        rows: Array | None = None,
        group: Group | None = None,
    ) -> None:
        self.name, self.source, self.scored = name, source, scored
        self.title = title or name  # in a sentence, where "valid rows" or "1 rows" would puzzle
        self.rows = rows  # a part of the source's predictions, or None for all of them
        self.group = group  # if it is a segment or a period
        self.predictions = source.predictions if rows is None else source.predictions.take(rows)

    @cached_property
    def analyses(self) -> dict[str, ScoreAnalysis]:
        """What has a threshold: binary models, labels, or a multiclass model's confidence."""
        detectors = self.predictions.detectors + tuple(
            _is_it_right(m, m.confidence)
            for m in self.predictions.classifiers
            if m.confidence is not None and len(m.confidence)
        )
        return {detector.name: self.analysis_of(detector) for detector in detectors}

    @property
    def classifiers(self) -> dict[str, Classifier]:
        return {model.name: model for model in self.predictions.classifiers}

    @cached()
    def against_rest(self, model: str, name: str) -> ScoreAnalysis:
        classifier = self.classifiers[model]
        code = classifier.classes.index(name)
        actual, scores = classifier.actual == code, classifier.class_scores[code]
        return self.analysis_of(Detector(name, name, actual, scores, score_kind(scores)))

    @cached()
    def confusion(self, model: str) -> Confusion:
        return multiclass.confusion(self.classifiers[model], self.predictions.design)

    def as_predicted(self, model: str, name: str) -> Counts:
        """One class against the rest, by the model's own answers."""
        matrix = self.confusion(model)
        cells = matrix.counts(matrix.mass).cells[:, 0, matrix.classes.index(name)]
        return Counts(*cells.tolist(), threshold=None)  # type: ignore[misc]

    @cached()
    def class_score_results(self, model: str) -> Results:
        return score_results(self.classifiers[model], self.predictions.design)

    def part(self, rows: Array, group: Group | None = None) -> "Subset":
        rows = rows if self.rows is None else self.rows[rows]
        return Subset(self.name, self.source, self.scored, self.title, rows, group)

    def grouping(self, column: str, cut: Cut | None = None) -> Grouping:
        return self._grouping(column, cut)  # cached once, whether or not `cut` is given

    @cached(8)
    def _grouping(self, column: str, cut: Cut | None) -> Grouping:
        whole = self.scored.grouping(column, cut)
        if self.rows is None and self.source.kept is None:
            return whole
        return replace(whole, codes=whole.codes[self.positions(np.arange(self.predictions.length))])

    @cached(8)
    def segments(self, column: str, cut: Cut | None = None) -> dict[str, "Subset"]:
        grouping = self.grouping(column, cut)
        sizes = grouping.sizes(self.predictions.design.mass)
        return {
            name: self.part(rows, Group(column, cut, name) if self.rows is None else None)
            for name, rows in grouping.rows.items()
            if sizes[name]
        }

    @property
    def clusters(self) -> int | None:
        codes = self.predictions.design.cluster
        if codes is None:
            return self.predictions.length if self.source.merged_by else None
        return int(np.count_nonzero(np.bincount(codes)))

    def count(self, mass: float) -> str:
        """Of rows of some class, which may have been estimated."""
        return phrasing.about(mass) if self.scored.is_estimated else phrasing.amount(mass)

    def counted(self, mass: float, noun: str) -> str:
        return f"{self.count(mass)} {noun}{'s' * (mass != 1)}"

    def positions(self, rows: Array) -> Array:
        """Where these rows are in the table."""
        return self.source.positions(rows if self.rows is None else self.rows[rows])

    def analysis_of(self, detector: Detector) -> ScoreAnalysis:
        design = self.predictions.design.only(detector.known)
        design = design.for_classes(detector.actual, detector.scores)
        analysis = ScoreAnalysis(detector, design, _Beside(self.source, self.rows))
        if self.rows is None and detector.probabilities is None:  # an expected loss has no bands
            analysis.bands_of_labels = self.scored.blanks.bands.get(detector.name)
        return analysis


@dataclass(frozen=True, eq=False)
class _Beside:
    source: Assembled
    rows: Array | None

    @property
    def _positions(self) -> Array:
        length = self.source.predictions.length
        return self.source.positions(np.arange(length) if self.rows is None else self.rows)

    def amounts(self, column: str, needed: Array) -> Array:
        table, name = self.source.table, self.source.find(column)
        return amounts(table, name, needed, "a cost or an amount", self._positions)

    def values(self, expression: Expression) -> Array:
        return values_in(self.source.table, expression)[0][self._positions]

    def grouping(self, column: str) -> Grouping:
        whole = groupings.as_written(self.source.table, self.source.find(column))
        return replace(whole, codes=whole.codes[self._positions])

    def take(self, rows: Array) -> "_Beside":
        return _Beside(self.source, rows if self.rows is None else self.rows[rows])


def _is_it_right(model: Classifier, confidence: Array) -> Detector:
    detector = Detector(
        model.name, RIGHT, model.actual == model.predicted, confidence, score_kind(confidence)
    )
    detector = replace(
        detector,
        answers=model.predicted,
        classes=model.classes,
        probabilities=model.held_out,
        original=model.original,
    )
    given = confidence[confidence > -np.inf]
    if (
        detector.kind == "probability"
        or model.held_out is not None
        or not len(given)
        or score_kind(given) != "probability"
    ):
        return detector
    return replace(detector, probabilities=np.where(confidence > -np.inf, confidence, np.nan))
