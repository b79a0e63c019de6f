"""What can be said where some rows' classes are unknown, and nothing is assumed of them."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from evalcore.stats.counts import Counts
from evalcore.stats.intervals import Estimate, Estimates, undefined
from evalcore.stats.metrics import Metric

UNKNOWN = undefined("it depends on rows that no label stands for")


def within(low: float, high: float) -> Estimate:
    return replace(UNKNOWN, low=low, high=high, method="bounds")


def bounded(
    seen: Estimates,
    metrics: Iterable[Metric],
    counts: Counts,
    unknown: tuple[float, float],
    are_estimates: bool,
) -> Estimates:
    """With so many flagged and other rows unknown. A figure that they can't move stays as it is.
    Where the other rows' counts are estimates, a range has their uncertainty too."""
    flagged, others = unknown
    hits, misses = np.array([0, 0, 1, 1]) * flagged, np.array([0, 1, 0, 1]) * others
    corners = replace(
        counts,
        tp=counts.tp + hits,
        fp=counts.fp + flagged - hits,
        fn=counts.fn + misses,
        tn=counts.tn + others - misses,
    )
    figures = {name: seen[name] if "threshold" in name else UNKNOWN for name in seen}
    for metric in (m for m in metrics if m.name in seen and m.name != "cost"):
        values = np.broadcast_to(metric.of(corners), 4)
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        if math.isclose(low, high) and math.isclose(low, seen[metric.name].value):
            figures[metric.name] = seen[metric.name]
        elif _is_extreme_at_a_corner(metric) and not math.isnan(low):
            own = seen[metric.name] if are_estimates else Estimate(math.nan)
            figures[metric.name] = within(*_widened(low, high, own, metric))
    return figures


def _widened(low: float, high: float, by: Estimate, metric: Metric) -> tuple[float, float]:
    if by.low is None or by.high is None:
        return low, high
    least, most = metric.bounds
    return max(low - (by.value - by.low), least), min(high + (by.high - by.value), most)


def _is_extreme_at_a_corner(metric: Metric) -> bool:
    """A ratio of two sums of counts is."""
    if metric.name == "majority_accuracy":
        return False
    return metric.kind != "index" or metric.name in ("f1", "fbeta")
