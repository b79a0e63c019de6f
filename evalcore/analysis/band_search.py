"""The cheapest pair of thresholds, found exactly and without trying the pairs."""

from dataclasses import replace

import numpy as np

from evalcore.analysis.constraints import Constraint
from evalcore.analysis.sweep import Ranked, Steps
from evalcore.analysis.tally import Tally
from evalcore.predictions import Array


def candidates(tally: Tally, review: float, plain: bool) -> Steps:
    """With nothing to restrict the pair, and reviews cheaper than false alarms, the corners do."""
    assert tally.prices is not None
    alarm = tally.prices[0]
    return (
        tally.sweep.corners
        if plain and not isinstance(alarm, Ranked) and alarm >= review
        else tally.sweep.every
    )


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
    assert tally.prices is not None
    flagged = steps.tp + steps.fp
    alarms, misses = (
        replace(tally, prices=p).counts(steps).cost
        for p in ((tally.prices[0], 0.0), (0.0, tally.prices[1]))
    )
    upper = np.where(allowed[0], alarms - review * flagged, np.inf)
    lower = np.where(allowed[1], misses + review * flagged, np.inf)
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
