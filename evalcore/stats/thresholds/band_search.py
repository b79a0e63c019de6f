"""The cheapest pair of thresholds, found exactly and without trying the pairs."""

import numpy as np

from evalcore.predictions import Array
from evalcore.stats.sweep import Ranked, Steps
from evalcore.stats.tally import Tally
from evalcore.stats.thresholds.constraints import Constraint


def candidates(tally: Tally, review: float, free: bool, limit: Constraint | None) -> Steps:
    """`free` says that nothing but the limit on reviews restricts the pair."""
    assert tally.prices is not None
    alarm, corners = tally.prices[0], tally.sweep.corners
    if not free:
        return tally.sweep.every
    if limit is None:
        return corners if not isinstance(alarm, Ranked) and alarm >= review else tally.sweep.every
    # No upper threshold will do whose false alarms alone cost more than the best single one.
    flagged, alarms = corners.tp + corners.fp, tally.alarms_cost(corners)
    too_dear = np.searchsorted(alarms, (alarms + tally.misses_cost(corners)).min(), "right")
    beyond = np.searchsorted(flagged, np.append(flagged, np.inf)[too_dear] + limit.bound, "right")
    return tally.sweep.down_to(np.append(corners.thresholds, -np.inf)[beyond])


def cost_terms(tally: Tally, steps: Steps, review: float) -> tuple[Array, Array]:
    """What each step adds to a band's cost as its upper threshold, and as its lower one."""
    assert tally.prices is not None
    reviews = review * (steps.tp + steps.fp)
    return tally.alarms_cost(steps) - reviews, tally.misses_cost(steps) + reviews


def cheapest_pair(
    tally: Tally,
    steps: Steps,
    review: float,
    allowed: tuple[Array, Array],
    limit: Constraint | None,
) -> tuple[float, float] | None:
    """The upper and the lower threshold, each among the steps that are `allowed` for it.

    The cost is a term in the upper threshold plus a term in the lower one. So each lower threshold
    needs only the least upper term above it, within the limit on reviews.
    """
    flagged = steps.tp + steps.fp
    upper, lower = (
        np.where(ok, term, np.inf)
        for ok, term in zip(allowed, cost_terms(tally, steps, review), strict=True)
    )
    starts = np.zeros(len(flagged), int)
    if limit is not None:
        slack = 1e-9 if limit.operator == "<=" else -1e-9
        starts = np.searchsorted(flagged, flagged - limit.bound - slack)
    totals = lower + (np.minimum.accumulate(upper) if limit is None else _least_from(upper, starts))
    best = int(totals.argmin())
    if totals[best] == np.inf:
        return None
    start = starts[best]
    return float(steps.thresholds[start + upper[start : best + 1].argmin()]), float(
        steps.thresholds[best]
    )


def _least_from(values: Array, starts: Array) -> Array:
    """For each place, the least value from its start up to it. Windows double in width each
    round."""
    widths = np.arange(1, len(values) + 1) - starts
    least, spans, width = np.full(len(values), np.inf), values, 1
    while width <= widths.max():
        ends = np.flatnonzero((widths >= width) & (widths < 2 * width))
        least[ends] = np.minimum(spans[starts[ends]], spans[ends - width + 1])
        spans, width = np.minimum(spans[:-width], spans[width:]), 2 * width
    return least
