"""Per-class counts to macro, weighted and micro averages, for multiclass and multilabel alike."""

import math

import numpy as np

from evalcore.analysis.intervals import Estimate, Estimates, percentile, undefined
from evalcore.analysis.metrics import METRICS, ONE_CLASS, Counts
from evalcore.analysis.resampling import RESAMPLES
from evalcore.predictions import Array

AVERAGED = ("precision", "recall", "f1", "fbeta")
MEANINGS = {
    "macro": "The plain mean over classes: a small class counts as much as a large one.",
    "weighted": "The mean weighted by support: large classes decide it.",
    "micro": "All decisions pooled before dividing.",
}


def resamples_for(cells: int) -> int:
    """Fewer resamples where each is costly."""
    return int(np.clip(4_000_000 // max(cells, 1), 200, RESAMPLES))


def from_draws(name: str, values: Array) -> Estimate:
    """The first value is the sample's own, and the rest are its resamples'."""
    metric = METRICS[name]
    if math.isnan(values[0]):
        return undefined(metric.undefined)
    return percentile(float(values[0]), values[1:], metric.bounds)


def averaged(counts: Counts) -> dict[str, Estimates]:
    """`counts` has a row for the sample and for each resample, and a column for each class."""
    pooled = counts.with_cells(counts.cells.sum(axis=2).T)
    support = counts.positives
    # A class that a resample happens to miss says nothing there, so it must not count as 0.
    seen = (support + counts.fp > 0) | (support[:1] + counts.fp[:1] == 0)
    means: dict[str, Estimates] = {average: {} for average in MEANINGS}
    for name in AVERAGED:
        values = np.nan_to_num(
            METRICS[name].of(counts)
        )  # undefined counts as 0, as in scikit-learn
        with np.errstate(all="ignore"):
            means["macro"][name] = from_draws(name, values.sum(axis=1) / seen.sum(axis=1))
            means["weighted"][name] = from_draws(
                name, (values * support).sum(axis=1) / support.sum(axis=1)
            )
        means["micro"][name] = from_draws(name, METRICS[name].of(pooled))
    return means


def averaged_ranking(classes: list[Estimates]) -> dict[str, Estimates]:
    """ROC AUC and average precision, over the classes that have them."""
    means: dict[str, Estimates] = {"macro": {}, "weighted": {}}
    for name in ("roc_auc", "average_precision"):
        ranked = [c for c in classes if name in c and c[name].defined]
        values, support = [c[name].value for c in ranked], [c["support"].value for c in ranked]
        for average, weights in (("macro", None), ("weighted", support)):
            means[average][name] = (
                Estimate(float(np.average(values, weights=weights)))
                if ranked
                else undefined(ONE_CLASS)
            )
    return means
