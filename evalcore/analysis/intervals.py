"""Estimates and the ways of putting a 95% interval on them."""

import math
from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import Any

import numpy as np

from evalcore.analysis.metrics import Counts, Metric
from evalcore.analysis.resampling import Resampling
from evalcore.predictions import Array, Weights

Z = 1.959963984540054


@dataclass(frozen=True)
class Estimate:
    value: float  # NaN when it is undefined, and then `reason` says why
    low: float | None = None
    high: float | None = None
    method: str | None = None
    reason: str | None = None
    p_value: float | None = None
    p_adjusted: float | None = None

    @property
    def defined(self) -> bool:
        return not math.isnan(self.value)

    def excludes(self, value: float) -> bool:
        return self.low is not None and self.high is not None and not self.low <= value <= self.high


def stands_apart(estimate: Estimate, value: float, among: int) -> bool:
    """Whether it differs from the value by more than the luckiest of so many would (Bonferroni)."""
    end = estimate.high if value > estimate.value else estimate.low
    stricter = NormalDist().inv_cdf(1 - 0.025 / among) / Z
    return (
        end is not None and abs(value - estimate.value) > abs(end - estimate.value) * stricter > 0
    )


Estimates = dict[str, Estimate]


def undefined(reason: str) -> Estimate:
    return Estimate(math.nan, reason=reason)


def wilson_bounds(
    hits: Any, total: Any, hit_squares: Any, squares: Any, z: float = Z
) -> tuple[Array, Array]:
    """Wilson's interval, at the number of equal-weight cases that would be as informative."""
    with np.errstate(all="ignore"):
        share = np.true_divide(hits, total)
        spread = (1 - share) ** 2 * hit_squares + share**2 * np.maximum(squares - hit_squares, 0)
        kish = np.true_divide(np.square(total), squares)
        inside = (share > 1e-12) & (share < 1 - 1e-12)
        cases = np.where(inside, share * (1 - share) * np.square(total) / spread, kish)
        centre = (share + z**2 / (2 * cases)) / (1 + z**2 / cases)
        half = (
            z
            * np.sqrt(np.abs(share * (1 - share)) / cases + z**2 / (4 * cases**2))
            / (1 + z**2 / cases)
        )
        return np.minimum(centre - half, share).clip(0, 1), np.maximum(centre + half, share).clip(
            0, 1
        )


def wilson(
    hits: float, total: float, hit_squares: float, squares: float, reason: str = "there are no rows"
) -> Estimate:
    if not total:
        return undefined(reason)
    low, high = wilson_bounds(hits, total, hit_squares, squares)
    return Estimate(float(hits / total), float(low), float(high), "wilson")


def normal(value: float, variance: float, method: str, bounds: tuple[float, float]) -> Estimate:
    if not math.isfinite(variance):
        return Estimate(value)
    half = Z * math.sqrt(max(variance, 0))
    return Estimate(value, max(value - half, bounds[0]), min(value + half, bounds[1]), method)


def smoothed(mass: Array, squares: Array, possible: Array) -> tuple[Array, Array]:
    """Half a case in each empty cell: no false alarm in 80 rows doesn't mean none, ever."""
    unit = squares.sum() / mass.sum()
    empty = possible & (mass <= 0)
    return np.where(empty, unit / 2, mass), np.where(empty, unit**2 / 2, squares)


def percentile(
    value: float, draws: Array, bounds: tuple[float, float], method: str = "bootstrap"
) -> Estimate:
    """The middle 95% of resampled values, if most resamples have one."""
    finite = draws[np.isfinite(draws)]
    if len(finite) <= len(draws) / 2:
        return Estimate(value)
    low, high = np.quantile(finite, [0.025, 0.975]).clip(*bounds)
    return Estimate(value, min(float(low), value), max(float(high), value), method)


def mean_estimate(values: Array, weights: Weights, resampling: Resampling) -> Estimate:
    """The mean of a loss that is never negative, resampled in 200 groups of like value."""
    groups = (np.sqrt(values / max(values.max(), 1e-300)) * 199).astype(int)
    mass, squares = weights.sums(groups, 200)
    sums = np.bincount(groups, values if weights.mass is None else values * weights.mass, 200)
    draws = resampling.draws(mass, squares)
    means = (draws * np.divide(sums, mass, out=np.zeros(200), where=mass > 0)).sum(
        axis=1
    ) / draws.sum(axis=1)
    return percentile(float(sums.sum() / mass.sum()), means, (0, math.inf), "bootstrap_binned")


def resampled_counts(counts: Counts, squares: Counts, resampling: Resampling) -> Counts:
    possible = (
        np.array([counts.positives, counts.negatives, counts.positives, counts.negatives]) > 0
    )
    return counts.with_cells(resampling.draws(*smoothed(counts.cells, squares.cells, possible)))


def estimate(metric: Metric, counts: Counts, squares: Counts, draws: Counts) -> Estimate:
    """A metric of one confusion matrix: Wilson for a rate, the bootstrap for an index."""
    assert metric.parts is not None
    value = float(metric.of(counts))
    if math.isnan(value):
        return undefined(metric.undefined)
    if metric.kind == "rate":
        return wilson(*metric.parts(counts), *metric.parts(squares))
    if metric.kind == "amount":
        return Estimate(value)
    return percentile(value, metric.of(draws), metric.bounds)


def holm(estimates: list[Estimate]) -> list[Estimate]:
    """Adjust p-values for being several, keeping the chance of any false verdict at 5%."""
    adjusted = list(estimates)
    tested = sorted((e.p_value, i) for i, e in enumerate(estimates) if e.p_value is not None)
    floor = 0.0
    for rank, (p_value, i) in enumerate(tested):
        floor = max(floor, min(p_value * (len(tested) - rank), 1.0))
        adjusted[i] = replace(estimates[i], p_adjusted=floor)
    return adjusted


@dataclass(frozen=True, eq=False)
class Results:
    """One model's figures: overall, for each class or label, and averaged over those."""

    overall: Estimates
    classes: dict[str, Estimates] = field(default_factory=dict)
    averages: dict[str, Estimates] = field(default_factory=dict)

    def merged(self, other: "Results") -> "Results":
        return Results(
            self.overall | other.overall,
            {name: own | other.classes.get(name, {}) for name, own in self.classes.items()},
            {name: own | other.averages.get(name, {}) for name, own in self.averages.items()},
        )
