"""Can the probabilities be believed? After Van Calster and others, arXiv 2412.10288."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from evalcore.analysis import logistic
from evalcore.analysis.intervals import (
    Estimate,
    Estimates,
    percentile,
    undefined,
    wilson_bounds,
)
from evalcore.analysis.metrics import METRICS, ONE_CLASS, Counts
from evalcore.analysis.resampling import Resampling
from evalcore.analysis.sweep import NOBODY, Ranked, Sweep
from evalcore.analysis.tally import Tally
from evalcore.predictions import Array

EPSILON = float(np.finfo(float).eps)  # scikit-learn's clipping for log loss
_GROUPS = 150


@dataclass(frozen=True, eq=False)
class Bins:
    """Rising groups of rows, each with its mean probability and its share of positives."""

    predicted: Array
    observed: Array
    low: Array
    high: Array
    mass: Array


@dataclass(frozen=True, eq=False)
class DecisionCurve:
    thresholds: Array
    model: Array
    everybody: Array


@dataclass(frozen=True, eq=False)
class _Groups:
    """One class's rows in groups of like score, with each group's mean of what is needed."""

    exact: bool  # each group holds a single score
    mass: Array
    squares: Array
    probability: Array
    squared_error: Array
    surprise: Array
    logit: Array


def calibration(sweep: Sweep, resampling: Resampling) -> Estimates:
    """Point values use every row. Intervals resample groups of like scores."""
    pos, neg = _groups(sweep.positives, True), _groups(sweep.negatives, False)
    mass = np.concatenate([pos.mass, neg.mass])
    draws = resampling.draws(mass, np.concatenate([pos.squares, neg.squares]))
    both = np.vstack([mass, draws])  # the first row is the sample itself
    method = "bootstrap" if pos.exact and neg.exact else "bootstrap_binned"

    def total(name: str) -> Array:
        return (both * np.concatenate([getattr(pos, name), getattr(neg, name)])).sum(axis=1)

    def estimate(name: str, values: Array) -> Estimate:
        return percentile(float(values[0]), values[1:], METRICS[name].bounds, method)

    prevalence = sweep.positives.total / sweep.total
    with np.errstate(all="ignore"):
        ratio = both[:, : len(pos.mass)].sum(axis=1) / total("probability")
    bins = reliability(sweep)
    estimates = {
        "brier": estimate("brier", total("squared_error") / both.sum(axis=1)),
        "brier_baseline": Estimate(prevalence * (1 - prevalence)),
        "log_loss": estimate("log_loss", total("surprise") / both.sum(axis=1)),
        "observed_expected": estimate("observed_expected", ratio)
        if np.isfinite(ratio[0])
        else undefined("every probability is 0"),
        "ece": Estimate(
            float(np.average(np.abs(bins.observed - bins.predicted), weights=bins.mass))
        ),
    }
    for name, free_slope in (("calibration_intercept", False), ("calibration_slope", True)):
        reason = _why_no_fit(sweep, free_slope)
        values = np.array([np.nan]) if reason else _fits(sweep, pos, neg, both, free_slope)
        estimates[name] = (
            undefined(reason or "the fit does not converge")
            if math.isnan(values[0])
            else estimate(name, values)
        )
    return estimates


def reliability(sweep: Sweep, bins: int = 10) -> Bins:
    """Bins of equal count, as scikit-learn's quantile strategy makes them: ties stay together."""
    cases = sum(
        len(s.scores) if s.weights.count is None else s.weights.count.sum() for s in sweep.sides
    )
    ranks = np.floor(np.arange(1, bins) * (cases - 1) / bins) + 1
    lower_edges = np.append(
        -np.inf, np.nextafter(np.unique(sweep.quantiles(ranks / cases)), np.inf)
    )
    edges = np.append(lower_edges, NOBODY)
    hits, misses = (-np.diff(side.at_least(edges)) for side in sweep.sides)
    hit_squares, miss_squares = (-np.diff(side.squares_at_least(edges)) for side in sweep.sides)
    expected = sum(
        _sums(side, side.scores, np.searchsorted(side.scores, edges)) for side in sweep.sides
    )
    mass = hits + misses
    low, high = wilson_bounds(hits, mass, hit_squares, hit_squares + miss_squares)
    held = mass > 0
    return Bins(
        np.asarray(expected)[held] / mass[held],
        hits[held] / mass[held],
        low[held],
        high[held],
        mass[held],
    )


def isotonic(sweep: Sweep) -> tuple[Array, Array]:
    """The best never-falling curve, drawn through the middle of each of its flat stretches."""
    from scipy.optimize import isotonic_regression  # slow to import

    fine = reliability(sweep, 500)
    starts = isotonic_regression(fine.observed, weights=fine.mass).blocks[:-1]
    mass = np.add.reduceat(fine.mass, starts)
    x, y = (
        np.add.reduceat(values * fine.mass, starts) / mass
        for values in (fine.predicted, fine.observed)
    )
    return x, y


def decision_curve(sweep: Sweep) -> DecisionCurve:
    thresholds = np.unique(np.append(np.arange(1, 100) / 100, [0.001, 0.002, 0.005]))
    everybody = Counts(sweep.positives.total, sweep.negatives.total, 0, 0, thresholds)
    benefit = METRICS["net_benefit"]
    return DecisionCurve(thresholds, benefit.of(Tally(sweep).at(thresholds)), benefit.of(everybody))


def _logit(probabilities: Array) -> Array:
    clipped = probabilities.clip(EPSILON, 1 - EPSILON)
    return np.log(clipped / (1 - clipped))


def _sums(side: Ranked, values: Array, bounds: Array) -> Array:
    mass = side.weights.mass
    spans = pairwise(bounds)
    return np.array(
        [(values[a:b] if mass is None else values[a:b] * mass[a:b]).sum() for a, b in spans]
    )


def _groups(side: Ranked, positive: bool) -> _Groups:
    edges = np.append(side.landmarks(_GROUPS)[::-1], NOBODY)
    bounds = np.searchsorted(side.scores, edges)
    means = np.zeros((4, len(bounds) - 1))
    mass = np.zeros(len(bounds) - 1)
    exact = True
    for i, (a, b) in enumerate(pairwise(bounds)):
        p = side.scores[a:b]
        weights = None if side.weights.mass is None else side.weights.mass[a:b]
        right = p if positive else 1 - p
        columns = (p, (1 - right) ** 2, -np.log(right.clip(EPSILON, 1 - EPSILON)), _logit(p))
        means[:, i] = [np.average(column, weights=weights) for column in columns]
        mass[i] = b - a if weights is None else weights.sum()
        exact &= bool(p[0] == p[-1])
    squares = -np.diff(side.squares_at_least(edges))
    return _Groups(exact, mass, np.where(squares > 0, squares, mass**2), *means)


def _why_no_fit(sweep: Sweep, free_slope: bool) -> str | None:
    if not sweep.has_both:
        return ONE_CLASS
    pos, neg = (_logit(side.scores[[0, -1]]) for side in sweep.sides)
    if free_slope and pos[0] == pos[1] == neg[0] == neg[1]:
        return "every probability is the same"
    if free_slope and (pos[0] >= neg[1] or neg[0] >= pos[1]):
        return "the scores separate the classes perfectly, so the slope is infinite"
    return None


def _fits(sweep: Sweep, pos: _Groups, neg: _Groups, both: Array, free_slope: bool) -> Array:
    """The exact fit, followed by the fits to the resamples."""

    def grouped(weights: Array) -> list[logistic.Part]:
        return [
            (pos.logit, True, weights[:, : len(pos.mass)]),
            (neg.logit, False, weights[:, len(pos.mass) :]),
        ]

    def rows() -> Iterator[logistic.Part]:
        for side, positive in zip(sweep.sides, (True, False), strict=True):
            for start in range(0, len(side.scores), 16384):
                block, mass = slice(start, start + 16384), side.weights.mass
                yield _logit(side.scores[block]), positive, None if mass is None else mass[block]

    start = np.array([[0.0, 0.0 if free_slope else 1.0]])
    rough = logistic.fit(lambda: grouped(both[:1]), start, free_slope)
    if np.isnan(rough).any():
        return logistic.fit(rows, start, free_slope)[:, int(free_slope)]
    exact = rough if pos.exact and neg.exact else logistic.fit(rows, rough, free_slope)
    again = logistic.fit(lambda: grouped(both[1:]), rough.repeat(len(both) - 1, axis=0), free_slope)
    if np.isnan(again[:, 0]).mean() > 0.05:  # too many resamples separate perfectly
        again[:] = np.nan
    return np.vstack([exact, again + exact - rough])[:, int(free_slope)]
