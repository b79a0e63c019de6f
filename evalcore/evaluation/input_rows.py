"""The input rows behind a number, the most confident first."""

from typing import TYPE_CHECKING

import numpy as np

from evalcore.errors import InputError
from evalcore.evaluation.evaluation import Answers
from evalcore.evaluation.subset import Subset
from evalcore.policy.operating_point import OperatingPoint
from evalcore.predictions import Array
from evalcore.reading.table import Table

if TYPE_CHECKING:
    import pandas as pd

CELLS = {"fp": (False, True), "fn": (True, False), "tp": (True, True), "tn": (False, False)}


def in_cell(
    subset: Subset, point: OperatingPoint, cell: str, most: int | None = None
) -> "pd.DataFrame":
    (actual, flagged), detector = CELLS[cell], point.analysis.detector
    chosen = (detector.actual == actual) & (point.flags == flagged)
    return _sorted(subset, chosen, detector.scores if flagged else -detector.scores, most)


def confused(
    subset: Subset, model: str, actual: str, predicted: str | None, most: int | None = None
) -> "pd.DataFrame":
    """One class's rows that were taken for another, or for any other."""
    classifier = subset.classifiers[model]
    chosen = classifier.actual == classifier.classes.index(actual)
    if predicted is None:
        chosen &= classifier.predicted != classifier.actual
    else:
        chosen &= classifier.predicted == classifier.classes.index(predicted)
    return _sorted(subset, chosen, classifier.confidence, most)


def mistakes(subset: Subset, answers: Answers, most: int) -> "pd.DataFrame":
    return _sorted(subset, answers.wrong, answers.confidence, most)


def disagreements(
    subset: Subset, one: Answers, other: Answers, most: int | None = None
) -> "pd.DataFrame":
    return _sorted(subset, one.given != other.given, None, most)


def dropped(subset: Subset, most: int | None = None) -> "pd.DataFrame":
    return frame(
        subset.source.table, np.unique(np.concatenate(list(subset.source.missing.values())))[:most]
    )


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
        0, "row" if "row" not in rows else "row in the file", part.rows, allow_duplicates=True
    )
    return rows


def _sorted(
    subset: Subset, chosen: Array, confidence: Array | None, most: int | None
) -> "pd.DataFrame":
    rows = np.flatnonzero(chosen)
    if confidence is not None:
        if most is not None and len(rows) > most:
            rows = np.sort(rows[np.argpartition(-confidence[rows], most)[:most]])
        rows = rows[np.argsort(-confidence[rows], kind="stable")]
    return frame(subset.source.table, subset.positions(rows[:most]))
