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
    seen: Estimates, metrics: Iterable[Metric], counts: Counts, flagged: float, others: float
) -> Estimates:
    """With so many flagged and other rows unknown. A figure that they can't move stays as it is."""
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
            figures[metric.name] = within(low, high)
    return figures


def _is_extreme_at_a_corner(metric: Metric) -> bool:
    """A ratio of two sums of counts is."""
    if metric.name == "majority_accuracy":
        return False
    return metric.kind != "index" or metric.name in ("f1", "fbeta")
