"""How far scores set the classes apart: KS, Gini, the partial AUC and the deciles."""

import math
from dataclasses import replace

import numpy as np

from evalcore.design.cells import Cells
from evalcore.design.rows import Design
from evalcore.design.variance import Z, spread
from evalcore.predictions import Array, Detector
from evalcore.stats.intervals import Estimate, Estimates, around, rate, wilson
from evalcore.stats.ranking import blocks
from evalcore.stats.ratios import ratio
from evalcore.stats.sweep import Ranked, Sweep


def gini(auc: Estimate) -> Estimate:
    low, high = (None if end is None else 2 * end - 1 for end in (auc.low, auc.high))
    return replace(auc, value=2 * auc.value - 1, low=low, high=high)


def widest_gap(sweep: Sweep) -> tuple[float, int]:
    """The threshold at which the distributions are furthest apart, and which lies ahead there."""
    corners, (positives, negatives) = sweep.corners, (side.total for side in sweep.sides)
    widest, place = {1: 0.0, -1: -np.inf}, {1: 0, -1: 0}
    for before, here in blocks(corners):
        ahead = corners.tp[here] / positives - corners.fp[here] / negatives
        behind = corners.fp_above[here] / negatives - corners.tp[before] / positives
        for sign, gaps in ((1, ahead), (-1, behind)):
            if gaps.max() > widest[sign]:
                widest[sign], place[sign] = gaps.max(), here.start + gaps.argmax()
    if widest[1] >= widest[-1]:
        return float(corners.thresholds[place[1]]), 1
    return math.nextafter(corners.thresholds[place[-1]], math.inf), -1


def ks(sweep: Sweep) -> Estimate:
    cut, sign = widest_gap(sweep)
    cells = sweep.cells(np.array([cut]))  # TP, FN, FP and TN
    padded = cells.smoothed(np.ones(4, bool))
    value = sign * float(
        cells.mass[0] / cells.mass[:2].sum() - cells.mass[2] / cells.mass[2:].sum()
    )
    sizes = np.repeat([padded.mass[:2].sum(), padded.mass[2:].sum()], 2)
    influence = padded.mass[[1, 0, 3, 2]] * np.array([1, -1, -1, 1]) / sizes**2
    scatter = spread(influence, cells if sweep.clustered else padded, np.array([1, 1, 0, 0], bool))
    units = min(cells.take([0, 1]).units, cells.take([2, 3]).units)
    found = around(value, scatter, (0, 1), units, plain=True)
    if found.low is None:
        return found
    # The largest of many gaps is too large by a term of this order, so the interval reaches lower.
    return replace(found, low=max(found.low - 0.2 * units ** (-2 / 3), 0.0))


def partial_auc(detector: Detector, sweep: Sweep, design: Design, most: float) -> Estimate:
    """With McClish's standardisation, as scikit-learn's `max_fpr` has it."""
    every, (positives, negatives) = sweep.every, (side.total for side in sweep.sides)
    fpr, tpr = every.fp / negatives, every.tp / positives
    stop = int(np.searchsorted(fpr, most, "right"))
    height = float(np.interp(most, fpr[stop - 1 : stop + 1], tpr[stop - 1 : stop + 1]))
    area = float(np.trapezoid(np.append(tpr[:stop], height), np.append(fpr[:stop], most)))

    def share_above(side: Ranked) -> Array:
        return (side.at_least(detector.scores) + side.above(detector.scores)) / (2 * side.total)

    of_negatives, of_positives = share_above(sweep.negatives), share_above(sweep.positives)
    own = np.where(detector.actual, most - of_negatives, (of_positives - height)).clip(
        np.where(detector.actual, 0, -1), np.where(detector.actual, 1, 0)
    )
    sizes, mass = (
        np.where(detector.actual, positives, negatives),
        1 if design.mass is None else design.mass,
    )
    means = np.bincount(detector.actual, own * mass / sizes, 2)
    scale = 0.5 / (most - most**2 / 2)
    scatter = spread(scale * (own - means[detector.actual * 1]) / sizes, design, detector.actual)
    sides = sweep.cells(np.empty(0))
    units = min(sides.take([0]).units, sides.take([1]).units)
    return around(0.5 + scale * (area - most**2 / 2), scatter, (0, 1), units)


def deciles(sweep: Sweep) -> dict[str, Estimates]:
    """From the highest scores down. Tied scores stay together, so a decile may be missing."""
    cuts = sweep.quantiles(np.arange(9, 0, -1) / 10 + 1e-11)
    cells, place = sweep.cells(cuts), np.tile(np.arange(10), 2)
    positive, everything = np.repeat([1.0, 0.0], 10), np.ones(20)
    near, table = _rates_near(sweep, cuts), {}
    for decile in range(10):
        inside = (place == decile) * 1.0
        if rows := float(inside @ cells.mass):
            table[str(decile + 1)] = {
                "threshold": Estimate(float(np.append(cuts, -np.inf)[decile])),
                "flagged": Estimate(rows),
                "tp": Estimate(float(cells.mass[decile])),
                "precision": rate(cells, inside * positive, inside),
                "lift": ratio("lift", cells, [inside * positive, everything], [inside, positive]),
                "cumulative_gain": _gain(sweep, cells, decile, near[decile]),
            }
    return table


def _rates_near(sweep: Sweep, cuts: Array) -> Array:
    """The rate of positives about each decile's lower edge, or NaN where ties hold it still."""
    between = sweep.cells(sweep.quantiles(np.arange(9.5, 0, -1) / 10)).mass.reshape(2, -1)[:, 1:-1]
    at_the_edge = sum(side.at_least(cuts) - side.above(cuts) for side in sweep.sides)
    with np.errstate(invalid="ignore"):
        rates = between[0] / between.sum(axis=0)
    return np.append(np.where(at_the_edge > 0.01 * sweep.total, np.nan, rates), np.nan)


def _gain(sweep: Sweep, cells: Cells, decile: int, rate_at_edge: float) -> Estimate:
    """The edge moves with the sample to keep its share of the rows, which steadies the gain."""
    top, positive = np.tile(np.arange(10) <= decile, 2) * 1.0, np.repeat([1.0, 0.0], 10)
    plain = rate(cells, top * positive, positive)
    gain, share = plain.value, top @ cells.mass / sweep.total
    if np.isnan(rate_at_edge) or not 0 < gain < 1:
        return plain
    influence = (positive * (top - gain) - rate_at_edge * (top - share)) / sweep.positives.total
    scatter = spread(influence, cells)
    if not 0 < scatter.variance < np.inf:
        return plain
    cases = gain * (1 - gain) / scatter.variance
    if scatter.clustered:
        cases *= (Z / scatter.critical) ** 2
    return wilson(gain, cases, scatter.clustered)
