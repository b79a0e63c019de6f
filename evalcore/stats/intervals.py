"""Estimates and the ways of putting a 95% interval on them."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from evalcore.design.cells import Cells
from evalcore.design.replicates import Replicates
from evalcore.design.rows import Design
from evalcore.design.shares import shares, wilson_bounds
from evalcore.design.variance import Spread, Z, of_clusters, spread
from evalcore.predictions import Array
from evalcore.stats.metrics import Metric


@dataclass(frozen=True)
class Estimate:
    value: float  # NaN when it is undefined, and then `reason` says why
    low: float | None = None
    high: float | None = None
    method: str | None = None
    reason: str | None = None
    p_value: float | None = None
    p_adjusted: float | None = None
    cases: float | None = field(default=None, compare=False)  # a rate's effective sample size
    is_rough: bool = field(default=False, compare=False)  # a count that was estimated, not counted

    @property
    def defined(self) -> bool:
        return not math.isnan(self.value)

    @property
    def binomial_cases(self) -> float | None:
        """If its interval is that of a share of so many cases."""
        return self.cases if self.method in ("wilson", "cluster_wilson") else None

    def excludes(self, value: float) -> bool:
        return self.low is not None and self.high is not None and not self.low <= value <= self.high

    def moved_to(self, value: float) -> "Estimate":
        """With an interval that keeps its proportions."""
        if self.low is None or self.high is None or not self.value * value > 0:
            return Estimate(value)
        low, high = (end * value / self.value for end in (self.low, self.high))
        return replace(self, value=value, low=low, high=high)

    def shifted_to(self, value: float) -> "Estimate":
        """With an interval that keeps its width, and a p-value that goes with that."""
        if self.low is None or self.high is None or math.isnan(value):
            return Estimate(value, reason=self.reason)
        by = value - self.value
        moved = replace(self, value=value, low=self.low + by, high=self.high + by)
        return replace(moved, p_value=None if self.p_value is None else moved.p_against(0))

    def widened_to(self, other: "Estimate") -> "Estimate":
        if self.low is None or self.high is None or other.low is None or other.high is None:
            return Estimate(self.value)
        return replace(self, low=min(self.low, other.low), high=max(self.high, other.high))

    def error_towards(self, value: float) -> float | None:
        """The standard error that the interval's end on that side implies."""
        end = self.high if value > self.value else self.low
        return None if end is None else abs(end - self.value) / Z

    def p_against(self, value: float) -> float | None:
        """Under 0.05 exactly when the interval leaves the value out."""
        error = self.error_towards(value)
        if error is None or not self.defined:
            return None
        gap = abs(value - self.value)
        return math.erfc(gap / error / math.sqrt(2)) if error and gap > 1e-12 else 1.0


Estimates = dict[str, Estimate]


def undefined(reason: str) -> Estimate:
    return Estimate(math.nan, reason=reason)


def wilson(share: float, cases: float, clustered: bool = False) -> Estimate:
    low, high = wilson_bounds(share, cases)
    method = "cluster_wilson" if clustered else "wilson"
    return Estimate(float(share), float(low), float(high), method, cases=float(cases))


def rates(hits: Cells, misses: Cells, reason: str) -> list[Estimate]:
    """Cell by cell. `reason` is for those without a case."""
    found, prefix = shares(hits, misses), "cluster_" * hits.clustered
    columns = (found.value, found.low, found.high, found.cases, found.even)
    return [
        undefined(reason)
        if math.isnan(value)
        else Estimate(value, low, high, prefix + ("wilson" if even else "gamma"), cases=cases)
        for value, low, high, cases, even in zip(*(c.tolist() for c in columns), strict=True)
    ]


def rate(
    cells: Cells, hit: Array, among: Array | None = None, reason: str = "there are no rows"
) -> Estimate:
    """The share of the mass in some cells that is in the `hit` ones among them."""
    hit = np.asarray(hit, float)
    both = cells.summed(np.column_stack([hit, (1.0 if among is None else among) - hit]))
    return rates(both.take(slice(1)), both.take(slice(1, 2)), reason)[0]


def share_of_rows(right: Array, design: Design) -> Estimate:
    return rate(Cells.of(design, right, 2), np.array([0, 1]))


def _never_flat(estimate: Estimate, bounds: tuple[float, float], units: float) -> Estimate:
    """A sample with no variety still allows what a few unseen cases would do."""
    if estimate.low is None or estimate.high is None or estimate.high - estimate.low > 1e-12:
        return estimate
    if not math.isfinite(bounds[1] - bounds[0]):
        return Estimate(estimate.value)
    reach = Z**2 / (units + Z**2)
    low, high = max(estimate.value - reach, bounds[0]), min(estimate.value + reach, bounds[1])
    return replace(estimate, low=low, high=high)


def replicated(
    values: Array,
    of: Replicates,
    bounds: tuple[float, float],
    paired: bool = False,
    units: float | None = None,
) -> Estimate:
    """The first value is the sample's own. `units` says how many cases are behind it."""
    value, units = float(values[0]), of.units if units is None else units
    jackknife, drawn = (part[np.isfinite(part)] for part in np.split(values[1:], [of.left_out]))
    ends: list[float] = []
    if len(drawn) > (len(values) - 1 - of.left_out) / 2:
        # So many draws cut the line into one part more, each as likely as the others.
        places = np.arange(1, len(drawn) + 1) / (len(drawn) + 1)
        ends = np.interp([0.025, 0.975], places, np.sort(drawn)).tolist()
    method = "paired_" * paired + of.method
    if of.left_out:
        if len(jackknife) <= of.left_out / 2:
            return Estimate(value)
        variance, freedom = of_clusters(jackknife - jackknife.mean(), np.float64(len(jackknife)))
        scatter = Spread(float(variance), float(freedom), True)
        clustered = around(value, scatter, bounds, units, plain=paired)
        if not ends or clustered.low is None or clustered.high is None:
            return clustered
        ends, method = [*ends, clustered.low, clustered.high], "cluster_gamma"
    if not ends:
        return Estimate(value)
    low, high = np.clip([min(ends), max(ends)], *bounds).tolist()
    return _never_flat(Estimate(value, min(low, value), max(high, value), method), bounds, units)


def from_replicates(
    metric: Metric, values: Array, of: Replicates, units: float | None = None
) -> Estimate:
    if math.isnan(values[0]):
        return undefined(metric.undefined)
    return replicated(values, of, metric.bounds, units=units)


def f1_of(value: float, jaccard: Estimate) -> Estimate:
    """F1 is 2J / (1 + J) for the rate J = TP / (TP + FP + FN), whose interval holds up for a class
    of three rows, where a bootstrap would have no width."""
    low, high = (2 * j / (1 + j) for j in (jaccard.low or 0, jaccard.high or 0))
    return Estimate(value, min(low, value), max(high, value), f"{jaccard.method}_jaccard")


def around(
    value: float,
    scatter: Spread,
    bounds: tuple[float, float],
    units: float,
    method: str = "influence",
    plain: bool = False,
) -> Estimate:
    """A t interval. Unless it is `plain`, it leans away from the bounds, as the estimate does."""
    if not math.isfinite(scatter.variance):
        return Estimate(value)
    half, (least, most) = scatter.critical * math.sqrt(scatter.variance), bounds
    low, high = max(value - half, least), min(value + half, most)
    if not plain and least < value < most and half and math.isfinite(least):
        if math.isfinite(most):
            share, width = (value - least) / (most - least), most - least
            ends = wilson_bounds(share, share * (1 - share) * (Z * width / half) ** 2)
            low, high = (least + width * float(end) for end in ends)
        else:
            ratio = math.exp(min(half / (value - least), 50))
            low, high = least + (value - least) / ratio, least + (value - least) * ratio
    method = "cluster_jackknife" if scatter.clustered else method
    return _never_flat(Estimate(value, low, high, method), bounds, units)


def tested(
    value: float, scatter: Spread, bounds: tuple[float, float], units: float, method: str
) -> Estimate:
    """A difference between two models on the same rows, with its p-value."""
    estimate = around(value, scatter, bounds, units, method, plain=True)
    if 1e-24 < scatter.variance < math.inf:
        return replace(estimate, p_value=scatter.p_value(value))
    return replace(estimate, p_value=estimate.p_against(0))


def mean_estimate(values: Array, design: Design, bounds: tuple[float, float]) -> Estimate:
    total = len(values) if design.mass is None else design.mass.sum()
    mean = float(np.average(values, weights=design.mass))
    units = Cells.of(design, np.zeros(len(values), np.int8), 1).units
    return around(mean, spread((values - mean) / total, design), bounds, units)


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
    by_policy: dict[str, Estimates] = field(default_factory=dict)  # each class's own threshold

    def merged(self, other: "Results") -> "Results":
        return Results(
            self.overall | other.overall,
            {
                name: estimates | other.classes.get(name, {})
                for name, estimates in self.classes.items()
            },
            {
                name: estimates | other.averages.get(name, {})
                for name, estimates in self.averages.items()
            },
        )
