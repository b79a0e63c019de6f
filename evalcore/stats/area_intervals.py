"""Intervals for ROC AUC and average precision that hold from ten positives up."""

import math
from collections.abc import Callable

import numpy as np

from evalcore.design.cells import Cells
from evalcore.design.replicates import curve_replicates, with_known_totals
from evalcore.design.shares import wilson_bounds
from evalcore.design.strata import Bands
from evalcore.design.variance import Spread, Z, critical, spread
from evalcore.predictions import Array
from evalcore.stats.intervals import Estimate, Estimates, around, replicated, undefined
from evalcore.stats.metrics import ONE_CLASS
from evalcore.stats.ranking import AREAS, areas, blocks
from evalcore.stats.sweep import Sweep

PLAIN_DELONG = 200  # rows in the smaller class from which the interval is DeLong's own
_CORNERS = 400
_TRUST = 8  # a model's variance counts as much as that of so many rows in the smaller class


def ranking(sweep: Sweep, bands: Bands | None = None) -> Estimates:
    if not sweep.has_both:
        return dict.fromkeys(AREAS, undefined(ONE_CLASS))
    auc, steps, trapezoid = areas(sweep)
    cells = sweep.cells(corner_cuts(sweep))
    sides = np.arange(len(cells.mass)).reshape(2, -1)
    if sweep.positives.design.stands_for_blanks:
        estimates = _by_gamma_variates(sweep, auc, steps, bands)
    elif cells.is_even:
        estimates = _roc_auc(auc, sweep, cells), _average_precision(steps, sweep, cells)
    else:
        estimates = _by_gamma_variates(sweep, auc, steps)
        if all(cells.take(side).is_even for side in sides):
            estimates = _roc_auc(auc, sweep, cells), estimates[1]  # a class's weight cancels
    return dict(zip(AREAS, (*estimates, Estimate(trapezoid)), strict=True))


def _by_gamma_variates(
    sweep: Sweep, auc: float, precision: float, bands: Bands | None = None
) -> tuple[Estimate, Estimate]:
    """The areas are drawn on coarse curves, and moved to their exact values."""
    known = np.array(bands.cuts if bands else ())
    cuts = np.concatenate([corner_cuts(sweep, 40), sweep.negatives.landmarks(20), known])
    cuts = np.unique(cuts[~np.isnan(cuts)])[::-1]
    cells = sweep.cells(cuts)
    again = curve_replicates(cells)
    if bands and bands.cuts:
        sides = np.tile(np.append(np.searchsorted(-known, -cuts), len(known)), 2)
        sizes = np.bincount(sides, cells.mass)
        totals = Cells(sizes, sizes * sizes.sum() / bands.rows, seed=cells.seed)
        again = with_known_totals(again, sides, totals)
    gained, raised = np.hsplit(again.masses, 2)
    tp, fp = gained.cumsum(axis=1), raised.cumsum(axis=1)
    with np.errstate(all="ignore"):
        outranked = np.einsum("ij,ij->i", raised, tp - gained / 2) / fp[:, -1]
        steps = np.einsum("ij,ij->i", gained, tp / (tp + fp + 1e-300))
        areas = outranked / tp[:, -1], steps / tp[:, -1]
    units = min(_sides(cells)[1:])
    roc, pr = (
        replicated(exact + (drawn - drawn[0]), again, (0, 1), units=units)
        for drawn, exact in zip(areas, (auc, precision), strict=True)
    )
    return roc, pr


def corner_cuts(sweep: Sweep, most: int = _CORNERS) -> Array:
    """Falling cuts that give the rows at each corner a cell, and those between two another."""
    corners = sweep.positives.landmarks(most)
    with np.errstate(over="ignore"):  # above the largest float comes infinity
        above = np.where(corners == np.inf, np.nan, np.nextafter(corners, np.inf))
    return np.column_stack([above, corners]).ravel()


def precision_influence(sweep: Sweep, cells: Cells) -> Array:
    """How far leaving out a row of each cell moves average precision, for a unit of its mass."""
    gained, raised = cells.mass.reshape(2, -1)
    unit, negative = (side.design.least_weight for side in sweep.sides)
    tp, fp, positives = gained.cumsum(), raised.cumsum(), gained.sum()
    flagged = np.maximum(tp + fp, unit)
    value = (gained * tp / flagged).sum() / positives
    fewer = np.maximum(flagged - unit, unit)
    lifted = (gained * (fp / flagged) / fewer)[::-1].cumsum()[::-1]
    without_negative = np.maximum(flagged - negative, unit)
    lowered = (gained * (tp / flagged) / without_negative)[::-1].cumsum()[::-1]
    precision_without = np.where(flagged > unit, (tp - unit) / fewer, 1)
    return np.append(
        (lifted + precision_without - value) / max(positives - unit, unit), -lowered / positives
    )


def _sides(cells: Cells) -> tuple[Array, float, float]:
    positive = np.arange(len(cells.mass)) < len(cells.mass) // 2
    return positive, cells.take(positive).units, cells.take(~positive).units


def _roc_auc(auc: float, sweep: Sweep, cells: Cells) -> Estimate:
    positive, m, n = _sides(cells)
    if sweep.clustered:
        hits, alarms = (mass / mass.sum() for mass in cells.mass.reshape(2, -1))
        places = (1 - alarms.cumsum() + alarms / 2, hits.cumsum() - hits / 2)
        centred = [
            (p - hits @ places[0]) / s.total for p, s in zip(places, sweep.sides, strict=True)
        ]
        scatter = spread(np.concatenate(centred), cells, positive)
    else:
        scatter = Spread(delong_variance(sweep, auc, (m, n)))
        if (
            min(m, n) >= PLAIN_DELONG - 1e-6
            and Z * math.sqrt(scatter.variance) < min(auc, 1 - auc)
            and scatter.variance > 0
        ):
            return around(auc, scatter, (0, 1), min(m, n), "delong", plain=True)

    def newcombe(area: float) -> float:
        """Hanley and McNeil's variance, with Newcombe's mean of the two class sizes."""
        shape = (1 - area) / (2 - area) + area / (1 + area)
        return area * (1 - area) * (1 + ((m + n) / 2 - 1) * shape) / (m * n)

    return _score_interval(auc, newcombe, scatter, min(m, n))


def _average_precision(value: float, sweep: Sweep, cells: Cells) -> Estimate:
    positive, m, n = _sides(cells)
    scatter = spread(precision_influence(sweep, cells), cells, positive)
    # With a binomial variance, the score interval is Wilson's.
    cases = min(m, n) + 2
    reach = _reach(value, value * (1 - value) / cases, scatter, min(m, n))
    low, high = wilson_bounds(value, cases * Z**2 / reach)
    return Estimate(value, float(low), float(high), _score_method(scatter))


def _score_interval(
    value: float, model: Callable[[float], float], seen: Spread, units: float
) -> Estimate:
    """The values that the estimate is near enough to, by the variance that each would have. The
    model gives that variance its shape, and the data, as far as there is enough, its size."""
    reach = _reach(value, model(value), seen, units)

    def excess(area: float) -> float:
        return (area - value) ** 2 - reach * model(area)

    low, high = (_root_towards(excess, value, far) for far in (0.0, 1.0))
    return Estimate(value, low, high, _score_method(seen))


def _reach(value: float, modelled: float, seen: Spread, units: float) -> float:
    """How many of the model's variances a squared distance may be."""
    if not (modelled > 1e-15 and 1e-24 < seen.variance < math.inf):
        return Z**2
    ratio = seen.variance / modelled
    # Near 0 or 1, a few cases make all the variance that is seen.
    behind = units * min(1, 20 * value * (1 - value))
    if seen.clustered:
        return float(critical(min(seen.freedom, behind - 1))) ** 2 * ratio
    return Z**2 * (behind * ratio + _TRUST * max(ratio, 1)) / (behind + _TRUST)


def _score_method(seen: Spread) -> str:
    return "cluster_score" if seen.clustered else "score"


def delong_variance(sweep: Sweep, auc: float, cases: tuple[float, float]) -> float:
    """DeLong, DeLong and Clarke-Pearson (1988), summed over the corners in place of the rows.
    `cases` has the number in each class, whose weights are equal."""
    if min(cases) < 1 + 1e-9:
        return math.inf
    c, (positives, negatives) = sweep.corners, (side.total for side in sweep.sides)
    spread = [0.0, (negatives - c.fp[-1]) * (1 - auc) ** 2]  # negatives below every positive
    for before, here in blocks(c):
        beats = 1 - (c.fp[here] + c.fp_above[here]) / (2 * negatives)
        spread[0] += ((c.tp[here] - c.tp[before]) * (beats - auc) ** 2).sum()
        between = c.fp_above[here] - c.fp[before]
        spread[1] += (between * (c.tp[before] / positives - auc) ** 2).sum()
        tied = (c.tp[before] + c.tp[here]) / (2 * positives)
        spread[1] += ((c.fp[here] - c.fp_above[here]) * (tied - auc) ** 2).sum()
    return float(spread[0] / positives / (cases[0] - 1) + spread[1] / negatives / (cases[1] - 1))


def _root_towards(excess: Callable[[float], float], value: float, far: float) -> float:
    # At 0 and 1 the variance vanishes, so the value itself would be a root.
    near = value + (far - value) * 1e-12
    if excess(near) >= 0:
        return value
    if excess(far) <= 0:
        return far
    while abs(far - near) > 1e-13:
        middle = (near + far) / 2
        near, far = (near, middle) if excess(middle) > 0 else (middle, far)
    return far
