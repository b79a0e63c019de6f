"""Differences between two models on the same rows."""

import math
from dataclasses import replace

import numpy as np

from evalcore.analysis.intervals import (
    Estimate,
    Estimates,
    normal,
    percentile,
    smoothed,
    undefined,
)
from evalcore.analysis.metrics import METRICS, Counts
from evalcore.analysis.ranking import mean_variance, step_sum
from evalcore.analysis.resampling import Resampling
from evalcore.analysis.sweep import Sweep
from evalcore.predictions import Array, Detector, Weights

COMPARED = (
    "precision",
    "recall",
    "specificity",
    "f1",
    "fbeta",
    "accuracy",
    "balanced_accuracy",
    "mcc",
)
_CORNERS = 64


def placements(detector: Detector, sweep: Sweep) -> Array:
    """For each row, the share of the other class that it is ranked rightly against."""
    shares = np.empty(len(detector.scores))
    for rows, other, positive in (
        (detector.actual, sweep.negatives, True),
        (~detector.actual, sweep.positives, False),
    ):
        positions = np.flatnonzero(rows)
        positions = positions[
            np.argsort(detector.scores[positions])
        ]  # searching in order is faster
        scores = detector.scores[positions]
        higher = (other.at_least(scores) + other.above(scores)) / (2 * other.total)
        shares[positions] = 1 - higher if positive else higher
    return shares


def delong_difference(value: float, gaps: Array, actual: Array, weights: Weights) -> Estimate:
    """DeLong's paired test, from the differences between the two models' placements."""
    mass, squares = weights.sums(actual, 2)
    spread = (gaps - value) ** 2
    spreads = np.bincount(
        actual, spread if weights.squares is None else spread * weights.squares, 2
    )
    variance = sum(map(mean_variance, spreads, mass, squares))
    estimate = normal(value, variance, "delong", (-1, 1))
    if not math.isfinite(variance) or (variance < 1e-24 and abs(value) > 1e-12):
        return Estimate(value)
    p_value = math.erfc(abs(value) / math.sqrt(2 * variance)) if variance >= 1e-24 else 1.0
    return replace(estimate, p_value=p_value)


def precision_bins(detector: Detector, sweep: Sweep) -> Array:
    """Each row's place among a few falling corners; the last place is below them all."""
    cuts = sweep.positives.landmarks(_CORNERS)
    return (len(cuts) - np.searchsorted(cuts[::-1], detector.scores, "right")).astype(np.int16)


def precision_difference(
    value: float, bins: tuple[Array, Array], actual: Array, weights: Weights, resampling: Resampling
) -> Estimate:
    """A paired bootstrap of average precision, over the cells that the two rankings cross in."""
    size = _CORNERS + 1
    mass, squares = weights.sums((actual * size + bins[0]) * size + bins[1], 2 * size * size)
    cells = np.flatnonzero(mass)
    both = np.vstack([mass[cells], resampling.draws(mass[cells], squares[cells])])
    sums = []
    for places in (cells // size % size, cells % size):
        groups = cells // size**2 * size + places
        totals = np.array([np.bincount(groups, row, 2 * size) for row in both]).reshape(-1, 2, size)
        steps = np.pad(totals.cumsum(axis=2), ((0, 0), (0, 0), (1, 0)))
        sums.append(step_sum(steps[:, 1], steps[:, 0]))
    gaps = sums[0] - sums[1]
    method = "paired_bootstrap" if abs(gaps[0] - value) < 1e-12 else "paired_bootstrap_binned"
    return percentile(value, gaps[1:] + value - gaps[0], (-1, 1), method)


def threshold_differences(
    flags: tuple[Array, Array], actual: Array, weights: Weights, beta: float, resampling: Resampling
) -> Estimates:
    codes = actual.view(np.int8) * 4 + flags[0].view(np.int8) * 2 + flags[1].view(np.int8)
    mass, squares = weights.sums(codes, 8)
    cells = np.vstack([mass, resampling.draws(mass, squares)]).reshape(-1, 2, 2, 2)
    first, second = (
        Counts(c[:, 1, 1], c[:, 0, 1], c[:, 1, 0], c[:, 0, 0], beta=beta)
        for c in (cells.sum(axis=3), cells.sum(axis=2))
    )
    differences = {}
    for metric in map(METRICS.__getitem__, COMPARED):
        gaps = metric.of(first) - metric.of(second)
        width = metric.bounds[1] - metric.bounds[0]
        differences[metric.name] = (
            undefined(f"it is undefined for one model: {metric.undefined}")
            if math.isnan(gaps[0])
            else percentile(float(gaps[0]), gaps[1:], (-width, width), "paired_bootstrap")
        )
    right = (flags[0] == actual, flags[1] == actual)
    return differences | {"accuracy": accuracy_difference(right, weights, resampling)}


def accuracy_difference(
    right: tuple[Array, Array], weights: Weights, resampling: Resampling
) -> Estimate:
    """With McNemar's exact test, which looks only at the rows where one model alone is right."""
    mass, squares = weights.sums(right[0].view(np.int8) * 2 + right[1].view(np.int8), 4)
    differ = mass[1] + mass[2] > 0
    draws = resampling.draws(*smoothed(mass, squares, np.array([False, differ, differ, False])))
    value = float((mass[2] - mass[1]) / mass.sum())
    estimate = percentile(
        value, (draws[:, 2] - draws[:, 1]) / draws.sum(axis=1), (-1, 1), "paired_bootstrap"
    )
    if weights.weight is not None:  # weights are not counts, so use the normal form of the test
        z = abs(mass[2] - mass[1]) / math.sqrt(squares[1] + squares[2]) if differ else 0.0
        return replace(estimate, p_value=math.erfc(z / math.sqrt(2)))
    from scipy.special import betainc  # slow to import

    fewer, more = sorted(mass[1:3])
    return replace(
        estimate, p_value=min(2 * float(betainc(more, fewer + 1, 0.5)), 1.0) if differ else 1.0
    )
