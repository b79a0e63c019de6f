"""How well scores rank, whatever the threshold: ROC AUC, average precision and their curves."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evalcore.design.replicates import draws
from evalcore.predictions import Array
from evalcore.stats.sweep import NOBODY, Corners, Steps, Sweep

AREAS = ("roc_auc", "average_precision", "pr_auc_trapezoid")


@dataclass(frozen=True, eq=False)
class Band:
    """Pointwise 95% limits of a curve's height."""

    x: Array
    low: Array
    high: Array


def blocks(corners: Corners) -> Iterator[tuple[slice, slice]]:
    """Each corner and the one before it, in blocks small enough to stay in cache."""
    size = len(corners.tp)
    for start in range(1, size, 16384):
        end = min(start + 16384, size)
        yield slice(start - 1, end - 1), slice(start, end)


def areas(sweep: Sweep) -> tuple[float, float, float]:
    """ROC AUC, average precision and the trapezoid PR area."""
    c = sweep.corners
    outranked = steps = lead_in = 0.0
    for before, here in blocks(c):
        gained = c.tp[here] - c.tp[before]
        outranked += float((gained * (c.fp[here] + c.fp_above[here])).sum()) / 2
        steps += float((gained * (c.tp[here] / (c.tp[here] + c.fp[here]))).sum())
        flagged = c.tp[before] + c.fp_above[here]
        earlier = np.divide(c.tp[before], flagged, out=np.ones(len(gained)), where=flagged > 0)
        lead_in += float((gained * earlier).sum())
    positives = sweep.positives.total
    auc = 1 - outranked / positives / sweep.negatives.total
    return min(max(auc, 0.0), 1.0), min(steps / positives, 1.0), (steps + lead_in) / 2 / positives


def cumulated(masses: Array) -> tuple[Array, Array]:
    """For each row of a sweep's cells: TP and FP at nobody, at each cut, and at everybody."""
    steps = np.pad(masses.reshape(len(masses), 2, -1).cumsum(axis=2), ((0, 0), (0, 0), (1, 0)))
    return steps[:, 0], steps[:, 1]


def outline(sweep: Sweep, most: int = 400) -> Steps:
    """Enough of the steps to draw the curves. The counts at each are exact."""
    scores = np.unique(np.concatenate([side.landmarks(most) for side in sweep.sides]))
    return sweep.at(np.append(NOBODY, scores[::-1]))


def bands(sweep: Sweep) -> tuple[Band, Band]:
    """Bootstrap bands for the PR and the ROC curve."""
    cells = sweep.cells(outline(sweep, 200).thresholds[1:])
    tp, fp = cumulated(draws(cells, 400, of_a_curve=True))
    both = (tp[:, -1] > 0) & (fp[:, -1] > 0)
    grid = np.unique(np.append(np.linspace(0, 1, 81), np.geomspace(1e-3, 0.05, 12)))
    precisions, recalls = [], []
    for hits, alarms in zip(tp[both], fp[both], strict=True):
        reached = np.searchsorted(hits, np.maximum(grid, 1e-12) * hits[-1]).clip(max=len(hits) - 1)
        precisions.append(hits[reached] / (hits[reached] + alarms[reached]))
        recalls.append(np.interp(grid, alarms / alarms[-1], hits / hits[-1]))
    pr, roc = (
        Band(grid, *np.quantile(heights, [0.025, 0.975], axis=0))
        for heights in (precisions, recalls)
    )
    return pr, roc
