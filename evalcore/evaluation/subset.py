"""Rows that are judged together: a whole file, one split, or one segment."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evalcore.caching import cached
from evalcore.columns.formulas.expression import Expression, values_in
from evalcore.columns.predictions import groupings
from evalcore.columns.predictions.assemble import Assembled, amounts
from evalcore.columns.predictions.groupings import Cut
from evalcore.grouping import Grouping, crossed
from evalcore.io.table import Table
from evalcore.options import CROSS
from evalcore.predictions import Array, Classifier, Detector, score_kind
from evalcore.stats import multiclass
from evalcore.stats.class_scores import score_results
from evalcore.stats.counts import Counts
from evalcore.stats.intervals import Results
from evalcore.stats.multiclass import Confusion
from evalcore.stats.scores import ScoreAnalysis

RIGHT = "right answers"  # the positive class of "is this answer right?"


class Subset:
    def __init__(
        self,
        name: str | None,
        source: Assembled,
        rows: Array | None = None,
        title: str | None = None,
        first_file: Table | None = None,
    ) -> None:
        self.name, self.source = name, source
        self.title = title or name  # in a sentence, where "valid rows" or "1 rows" would puzzle
        self.first_file = source.table if first_file is None else first_file  # with every split
        self.rows = rows  # a part of the source's predictions, or None for all of them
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
    def class_results(self, model: str, beta: float) -> Results:
        return multiclass.class_results(self.confusion(model), beta)

    @cached()
    def class_score_results(self, model: str) -> Results:
        return score_results(self.classifiers[model], self.predictions.design)

    def part(self, rows: Array) -> "Subset":
        rows = rows if self.rows is None else self.rows[rows]
        return Subset(self.name, self.source, rows, self.title, self.first_file)

    def parts(self, grouping: Grouping) -> dict[str, "Subset"]:
        sizes = grouping.sizes(self.predictions.design.mass)
        return {name: self.part(rows) for name, rows in grouping.rows.items() if sizes[name]}

    def grouping(self, column: str, cut: Cut | None = None) -> Grouping:
        return self._grouping(column, cut)  # cached once, whether or not `cut` is given

    @cached(8)
    def _grouping(self, column: str, cut: Cut | None) -> Grouping:
        if CROSS in column and column not in self.source.table.names:
            return crossed([self.grouping(part, cut) for part in column.split(CROSS)], CROSS)
        table, rows = self.source.table, self.positions(np.arange(self.predictions.length))
        name = self.source.find(column)
        cells = replace(table, cells=table.cells.select([name]))
        whole = len(rows) == len(table) and not self.source.merged_by
        if cut is None:
            basis = self.first_file if name in self.first_file.names else table
            count = self.source.columns.count
            cut = groupings.usual_cut(basis, name, count if count in basis.names else None)
        return cut(cells if whole else cells.take(rows), name)

    @cached(8)
    def segments(self, column: str, cut: Cut | None = None) -> dict[str, "Subset"]:
        return self.parts(self.grouping(column, cut))

    @property
    def clusters(self) -> int | None:
        codes = self.predictions.design.cluster
        if codes is None:
            return self.predictions.length if self.source.merged_by else None
        return int(np.count_nonzero(np.bincount(codes)))

    def positions(self, rows: Array) -> Array:
        """Where these rows are in the table."""
        return self.source.positions(rows if self.rows is None else self.rows[rows])

    def analysis_of(self, detector: Detector) -> ScoreAnalysis:
        design = self.predictions.design.only(detector.known)
        return ScoreAnalysis(
            detector,
            design.for_classes(detector.actual, detector.scores),
            _Beside(self.source, self.rows),
        )


@dataclass(frozen=True, eq=False)
class _Beside:
    source: Assembled
    rows: Array | None

    @property
    def _positions(self) -> Array:
        length = self.source.predictions.length
        return self.source.positions(np.arange(length) if self.rows is None else self.rows)

    def amounts(self, column: str, needed: Array) -> Array:
        table, positions = self.source.table, self._positions
        required = np.zeros(len(table), bool)
        required[positions[needed]] = True
        return amounts(table, self.source.find(column), required, "a cost or an amount")[positions]

    def values(self, expression: Expression) -> Array:
        return values_in(self.source.table, expression)[0][self._positions]


def _is_it_right(model: Classifier, confidence: Array) -> Detector:
    detector = Detector(
        model.name, RIGHT, model.actual == model.predicted, confidence, score_kind(confidence)
    )
    detector = replace(
        detector, answers=model.predicted, classes=model.classes, probabilities=model.held_out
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
