"""Per-class counts to macro, weighted and micro averages, for multiclass and multilabel alike."""

import numpy as np

from evalcore.design.replicates import RESAMPLES, Replicates
from evalcore.predictions import Array
from evalcore.stats.counts import Counts
from evalcore.stats.intervals import Estimate, Estimates, from_replicates, undefined
from evalcore.stats.metrics import AVERAGED, METRICS, ONE_CLASS
from evalcore.stats.ranking import AREAS

MEANINGS = {
    "macro": "The plain mean over classes: a small class counts as much as a large one.",
    "macro_actual": "The plain mean over the classes in the truth, without those only predicted.",
    "weighted": "The mean weighted by support: large classes decide it.",
    "micro": "All decisions pooled before dividing.",
}


def resamples_for(cells: int) -> int:
    """Fewer resamples where each is costly."""
    return int(np.clip(4_000_000 // max(cells, 1), 200, RESAMPLES))


def averaged(counts: Counts, again: Replicates) -> dict[str, Estimates]:
    """`counts` has a row for the sample and for each resample, and a column for each class."""
    pooled = counts.with_cells(counts.cells.sum(axis=2).T)
    support = counts.positives
    actual = support > 0
    # A class that a resample happens to miss says nothing there, so it must not count as 0.
    seen = (support + counts.fp > 0) | (support[:1] + counts.fp[:1] == 0)
    means: dict[str, Estimates] = {average: {} for average in MEANINGS}

    def from_draws(name: str, values: Array) -> Estimate:
        return from_replicates(METRICS[name], values, again)

    for name in (metric.name for metric in AVERAGED):
        # Undefined counts as 0, as in scikit-learn.
        values = np.nan_to_num(METRICS[name].of(counts)) * seen
        with np.errstate(all="ignore"):
            means["macro"][name] = from_draws(name, values.sum(axis=1) / seen.sum(axis=1))
            means["macro_actual"][name] = from_draws(
                name, (values * actual).sum(axis=1) / actual.sum(axis=1)
            )
            means["weighted"][name] = from_draws(
                name, (values * support).sum(axis=1) / support.sum(axis=1)
            )
        means["micro"][name] = from_draws(name, METRICS[name].of(pooled))
    if (support[0] > 0).all():
        del means["macro_actual"]
    return means


def averaged_ranking(classes: list[Estimates]) -> dict[str, Estimates]:
    """ROC AUC and average precision, over the classes that have them."""
    means: dict[str, Estimates] = {"macro": {}, "weighted": {}}
    for name in AREAS[:2]:
        ranked = [c for c in classes if name in c and c[name].defined]
        values, support = [c[name].value for c in ranked], [c["support"].value for c in ranked]
        for average, weights in (("macro", None), ("weighted", support)):
            means[average][name] = (
                Estimate(float(np.average(values, weights=weights)))
                if ranked
                else undefined(ONE_CLASS)
            )
    return means
