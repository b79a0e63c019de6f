"""A predicted class that is exactly `score >= t` shows the threshold that the user runs."""

from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal

import numpy as np

from evalcore.columns.formulas.scores import class_key
from evalcore.columns.rules.predicted_classes import idle_predictions
from evalcore.evaluation.rows.subset import Subset
from evalcore.io.cells.labels import predicted_labels
from evalcore.predictions import Array
from evalcore.stats.scores import ScoreAnalysis


@dataclass(frozen=True)
class InUse:
    threshold: float
    column: str  # of the predicted classes


def thresholds_in_use(subset: Subset) -> dict[str, InUse]:
    """By model, where that is not the default threshold."""
    source, found = subset.source, dict[str, InUse]()
    if source.predictions.has_labels or source.merged_by:
        return found
    for column in idle_predictions(source.table, source.columns):
        for detector in subset.predictions.detectors:
            flags = _flags(subset, column, detector.positive) if detector.kind != "labels" else None
            cut = None if flags is None else _cut(subset.analyses[detector.name], flags)
            if cut is not None:
                found.setdefault(detector.name, InUse(cut * detector.sign + 0.0, column))
    return found


def _flags(subset: Subset, column: str, positive: str) -> Array | None:
    """1 where it predicts the positive class, 0 where it doesn't, and -1 where it is empty."""
    said = predicted_labels(subset.source.table, column, subset.source.columns.map_prediction)
    sides = {key: int(class_key(key) == class_key(positive)) for key in said.classes}
    if sorted(sides.values()) != [0, 1]:
        return None
    return said.recoded(sides)[subset.positions(np.arange(subset.predictions.length))]


def _cut(analysis: ScoreAnalysis, flags: Array) -> float | None:
    scores = analysis.detector.scores
    below = float(scores.max(where=flags == 0, initial=-np.inf))
    lowest = float(scores.min(where=flags == 1, initial=np.inf))
    if not -np.inf < below < lowest < np.inf or below < analysis.default_threshold <= lowest:
        return None
    return simplest_between(below, lowest)


def simplest_between(below: float, highest: float) -> float:
    """The number with the fewest digits that is above the one and not above the other."""
    exact = Decimal(repr(highest))
    for digits in range(1, 17):
        rounded = float(
            exact.quantize(Decimal(1).scaleb(exact.adjusted() - digits + 1), ROUND_FLOOR)
        )
        if rounded > below:
            return rounded
    return highest
