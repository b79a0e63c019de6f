"""Whether the probabilities mean what they say. After Van Calster and others, arXiv 2412.10288."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evalcore.design.cells import Cells
from evalcore.design.replicates import Replicates, replicates, with_twins
from evalcore.design.shares import cases_behind, shares
from evalcore.design.variance import spread
from evalcore.predictions import Array
from evalcore.stats import logistic
from evalcore.stats.counts import Counts
from evalcore.stats.intervals import Estimate, Estimates, around, replicated, undefined
from evalcore.stats.metrics import METRICS, ONE_CLASS
from evalcore.stats.sweep import Ranked, Sweep
from evalcore.stats.tally import Tally

EPSILON = float(np.finfo(float).eps)  # scikit-learn's clipping for log loss
_STEADY_CASES = 200_000
_GROUPS = 150
_FITTED = 100_000  # scores of each class that a line is fitted to, at the least


@dataclass(frozen=True, eq=False)
class Bins:
    """Rising groups of rows, each with its mean probability and its share of positives."""

    predicted: Array
    observed: Array
    low: Array
    high: Array
    mass: Array
    cases: Array  # effective ones


@dataclass(frozen=True, eq=False)
class DecisionCurve:
    thresholds: Array
    model: Array
    everybody: Array


@dataclass(frozen=True, eq=False)
class _Groups:
    """Each class's rows in groups of like score, with each group's mean of what is needed."""

    cells: Cells
    positive: Array
    exact: bool  # each group holds a single score
    probability: Array
    squared_error: Array
    surprise: Array
    logit: Array
    possible: Array | None = None  # with unequal weights: where a case may have gone unseen

    def estimate(self, value: float, influence: Array, bounds: tuple[float, float]) -> Estimate:
        plain = around(value, spread(influence, self.cells), bounds, self.cells.units)
        if self.possible is None:
            return plain
        moves = (self._replicates.masses - self.cells.mass) @ influence
        return replicated(value + moves, self._replicates, bounds).widened_to(plain)

    @cached_property
    def _replicates(self) -> Replicates:
        return replicates(self.cells, self.possible)


def calibration(sweep: Sweep) -> Estimates:
    """Point values use every row. Intervals come from the influence of groups of like scores."""
    groups = _groups(sweep)
    cells = groups.cells

    def ratio(name: str, top: Array, bottom: Array) -> Estimate:
        value = float(cells.mass @ top / (cells.mass @ bottom))
        influence = (top - value * bottom) / (cells.mass @ bottom)
        return groups.estimate(value, influence, METRICS[name].bounds)

    prevalence, ones = sweep.positives.total / sweep.total, np.ones(len(cells.mass))
    bins = reliability(sweep)
    estimates = {
        "brier": ratio("brier", groups.squared_error, ones),
        "brier_baseline": Estimate(prevalence * (1 - prevalence)),
        "log_loss": ratio("log_loss", groups.surprise, ones),
        "observed_expected": ratio("observed_expected", groups.positive * 1.0, groups.probability)
        if cells.mass @ groups.probability > 1e-60
        else undefined("every probability is 0"),
        "ece": Estimate(
            float(np.average(np.abs(bins.observed - bins.predicted), weights=bins.mass))
        ),
    }
    (positives, of_positives), (negatives, of_negatives) = map(_logits, sweep.sides)
    rows = [(positives, True, of_positives), (negatives, False, of_negatives)]
    for name, free_slope in (("calibration_intercept", False), ("calibration_slope", True)):
        reason = why_no_fit(sweep, free_slope)
        line = np.full(2, np.nan) if reason else _fit(rows, groups, free_slope)
        estimates[name] = (
            undefined(reason or "the fit does not converge")
            if np.isnan(line).any()
            else _coefficient(line, groups, free_slope)
        )
    return estimates


def reliability(sweep: Sweep, bins: int = 10) -> Bins:
    """Bins of equal count, as scikit-learn's quantile strategy makes them: ties stay together."""
    cases = sum(
        len(s.scores) if s.design.count is None else s.design.count.sum() for s in sweep.sides
    )
    ranks = np.floor(np.arange(1, bins) * (cases - 1) / bins) + 1
    return binned(sweep, np.nextafter(np.unique(sweep.quantiles(ranks / cases)), np.inf))


def binned(sweep: Sweep, starts: Array) -> Bins:
    """A bin starts at each of these rising scores, and one lies below them all."""
    expected = sum(_sums(side, starts, [np.asarray])[0] for side in sweep.sides)
    positives, negatives = cells_by_bin(sweep, starts)
    mass = positives.mass + negatives.mass
    held = mass > 0
    predicted, cells = (
        np.asarray(expected)[held] / mass[held],
        (positives.take(held), negatives.take(held)),
    )
    seen = shares(*cells)
    return Bins(
        predicted, seen.value, seen.low, seen.high, mass[held], cases_behind(predicted, *cells)
    )


def cells_by_bin(sweep: Sweep, starts: Array) -> tuple[Cells, Cells]:
    """The positives and the negatives of each rising bin."""
    cells = sweep.cells(starts[::-1])
    positives, negatives = np.arange(len(cells.mass)).reshape(2, -1)
    return cells.take(positives[::-1]), cells.take(negatives[::-1])


def curve(sweep: Sweep) -> tuple[Array, Array, str]:
    """The rate of positives against the probability, and its name. On many rows, plain bins are
    steady enough, and can show a dip that a fit would hide."""
    bins = reliability(sweep, 100)
    if bins.cases.sum() >= _STEADY_CASES:
        return bins.predicted, bins.observed, "Hundredths of the rows"
    return *_isotonic(sweep), "Isotonic fit"


def _isotonic(sweep: Sweep) -> tuple[Array, Array]:
    """The best never-falling curve, drawn through the middle of each of its flat stretches."""
    bins = reliability(sweep, 500)
    stretches: list[Array] = []  # the sums of each: its mass, its probabilities and its positives
    for sums in np.column_stack([bins.mass, bins.mass * bins.predicted, bins.mass * bins.observed]):
        while stretches and stretches[-1][2] * sums[0] >= sums[2] * stretches[-1][0]:
            sums = sums + stretches.pop()  # adjacent violators are pooled
        stretches.append(sums)
    mass, predicted, observed = np.array(stretches).T
    return predicted / mass, observed / mass


def decision_curve(sweep: Sweep) -> DecisionCurve:
    thresholds = np.unique(np.append(np.arange(1, 100) / 100, [0.001, 0.002, 0.005]))
    everybody = Counts(sweep.positives.total, sweep.negatives.total, 0, 0, thresholds)
    benefit = METRICS["net_benefit"]
    return DecisionCurve(thresholds, benefit.of(Tally(sweep).at(thresholds)), benefit.of(everybody))


def logit(probabilities: Array) -> Array:
    clipped = probabilities.clip(EPSILON, 1 - EPSILON)
    return np.log(clipped / (1 - clipped))


def _sums(side: Ranked, starts: Array, functions: list[Callable[[Array], Array]]) -> Array:
    """Of each function of the scores, in each bin."""
    scores, mass = side.merged
    return _sums_between(scores, mass, np.searchsorted(scores, starts), functions)


def _sums_between(
    scores: Array, mass: Array | None, places: Array, functions: list[Callable[[Array], Array]]
) -> Array:
    """A few bins at a time, to spare memory."""
    bounds = np.concatenate([[0], places, [len(scores)]])
    held = np.flatnonzero(np.diff(bounds))
    sums = np.zeros((len(functions), len(bounds) - 1))
    for bins in filter(len, np.array_split(held, len(scores) // 2**15 + 1)):
        rows = slice(bounds[bins[0]], bounds[bins[-1] + 1])
        for row, function in zip(sums, functions, strict=True):
            values = function(scores[rows]) if mass is None else function(scores[rows]) * mass[rows]
            row[bins] = np.add.reduceat(values, bounds[bins] - rows.start)
    return sums


def _groups(sweep: Sweep) -> _Groups:
    parts, sums, exact = [], [], True
    for side, right in zip(sweep.sides, (lambda p: p, lambda p: 1 - p), strict=True):
        cuts = side.landmarks(_GROUPS)
        parts.append(side.cells(cuts).take(slice(None, None, -1)))
        sums.append(_sums(side, cuts[::-1], _averaged(right)))
        exact &= side.distinct_count <= _GROUPS
    cells = Cells.joined(*parts)
    held, positive = cells.mass > 0, np.arange(len(cells.mass)) < len(parts[0].mass)
    means = np.hstack(sums)[:, held] / cells.mass[held]
    cells, positive = cells.take(held), positive[held]
    if cells.is_even:
        return _Groups(cells, positive, exact, *means)
    probability, logits = means[0], means[3]
    right = np.where(positive, 1 - probability, probability)  # had it been of the other class
    twins = [probability, (1 - right) ** 2, -np.log(right.clip(EPSILON)), logits]
    cells, possible = with_twins(cells, positive, right, sweep.positives.design)
    groups = _Groups(cells, np.append(positive, ~positive), exact, *np.hstack([means, twins]))
    return replace(groups, possible=possible)


def _averaged(right: Callable[[Array], Array]) -> list[Callable[[Array], Array]]:
    """`right` is the probability that was given to what happened."""
    return [
        np.asarray,
        lambda p: (1 - right(p)) ** 2,
        lambda p: -np.log(right(p).clip(EPSILON, 1 - EPSILON)),
        logit,
    ]


def why_no_fit(sweep: Sweep, free_slope: bool) -> str | None:
    if not sweep.has_both:
        return ONE_CLASS
    pos, neg = (logit(side.scores[[0, -1]]) for side in sweep.sides)
    if free_slope and pos[0] == pos[1] == neg[0] == neg[1]:
        return "every probability is the same"
    if free_slope and (pos[0] >= neg[1] or neg[0] >= pos[1]):
        return "the scores separate the classes perfectly, so the slope is infinite"
    return None


def _logits(side: Ranked) -> tuple[Array, Array | None]:
    """And their masses. Among very many sorted scores, neighbours are alike to many digits, so a
    few of them stand as one, at their mean."""
    scores, mass = side.merged
    run = len(scores) // _FITTED
    if run < 2:
        return logit(scores), mass
    places = np.arange(run, len(scores), run)
    sums, masses = _sums_between(scores, mass, places, [logit, np.ones_like])
    return sums / masses, masses


def _fit(rows: list[logistic.Part], groups: _Groups, free_slope: bool) -> Array:
    """The groups give a start that leaves a step or two for all the rows."""
    start = np.array([0.0, 0.0 if free_slope else 1.0])
    sides = ((groups.positive == positive, positive) for positive in (True, False))
    grouped = [(groups.logit[own], positive, groups.cells.mass[own]) for own, positive in sides]
    rough = logistic.fit(grouped, start, free_slope)
    if np.isnan(rough).any():
        return logistic.fit(rows, start, free_slope)
    return rough if groups.exact else logistic.fit(rows, rough, free_slope)


def _coefficient(line: Array, groups: _Groups, free_slope: bool) -> Estimate:
    """With the sandwich variance, which holds even where the line is the wrong shape."""
    fitted = 1 / (1 + np.exp(-(line[0] + line[1] * groups.logit).clip(-500, 500)))
    curvature, value = groups.cells.mass * fitted * (1 - fitted), float(line[int(free_slope)])
    with np.errstate(all="ignore"):
        lever = (
            groups.logit - curvature @ groups.logit / curvature.sum()
            if free_slope
            else np.ones(len(fitted))
        )
        influence = lever * (groups.positive - fitted) / (curvature @ lever**2)
    if not (np.abs(influence) * groups.cells.mass < 1e30).all():
        return Estimate(value)
    return groups.estimate(value, influence, (-math.inf, math.inf))
