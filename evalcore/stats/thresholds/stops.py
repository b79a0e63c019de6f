"""The slider's stops: a bounded set of thresholds, and where each sits on its two scales."""

import math
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context, Decimal

import numpy as np

from evalcore.predictions import Array, within_unit
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.sweep import NOBODY, Sweep

BARS = 60
_LANDMARKS = (600, 400)  # of the positives and of the negatives


@dataclass(frozen=True, eq=False)
class Scale:
    """Places thresholds between 0 and 1, rising with the file's own scores."""

    analysis: ScoreAnalysis
    by_share: bool

    def place(self, thresholds: Array) -> Array:
        sweep = self.analysis.sweep
        if self.by_share:
            steps = sweep.at(thresholds)
            upwards = 1 - self._stretched((steps.tp + steps.fp) / sweep.total)
        else:
            low, high = score_range(self.analysis)
            upwards = np.nan_to_num(
                ((thresholds / 2 - low / 2) / (high / 2 - low / 2)).clip(0, 1), nan=1
            )
        return upwards if self.analysis.detector.sign > 0 else 1 - upwards

    def ticks(self) -> list[tuple[float, float]]:
        """(value, place): shares of rows flagged, or scores on the file's own scale."""
        if not self.by_share:
            values = round_values(*score_range(self.analysis), 5)
            return [
                (self.analysis.raw(v), p)
                for v, p in zip(values.tolist(), self.place(values).tolist(), strict=True)
            ]
        shares = 10.0 ** -np.arange(0, math.log10(self._stretch) + 0.01)
        upwards = 1 - self._stretched(shares)
        return list(
            zip(
                shares.tolist(),
                (upwards if self.analysis.detector.sign > 0 else 1 - upwards).tolist(),
                strict=True,
            )
        )

    def histogram(self) -> tuple[Array, Array]:
        """The mass of the positives and of the negatives under each bar, from left to right."""
        sweep, upwards = self.analysis.sweep, np.arange(1, BARS) / BARS
        if self.by_share:
            edges = sweep.quantiles(
                1 - np.expm1((1 - upwards) * math.log1p(self._stretch)) / self._stretch
            )
        else:
            low, high = score_range(self.analysis)
            edges = low * (1 - upwards) + high * upwards
        edges = np.concatenate([[-np.inf], edges, [NOBODY]])
        positives, negatives = (
            -np.diff(side.at_least(edges))[:: self.analysis.detector.sign] for side in sweep.sides
        )
        return positives, negatives

    @property
    def _stretch(self) -> float:
        """Fraud work lives in the top fraction of a percent, so the share scale is logarithmic."""
        sweep = self.analysis.sweep
        return min(
            max(20 * sweep.total / (sweep.positives.total or sweep.total), 10),
            max(len(self.analysis.detector.scores), 10),
            1e5,
        )

    def _stretched(self, shares: Array) -> Array:
        return np.log1p(shares * self._stretch) / math.log1p(self._stretch)


def score_range(analysis: ScoreAnalysis) -> tuple[float, float]:
    low, high = analysis.sweep.finite_range()
    if within_unit(*sorted((analysis.raw(low), analysis.raw(high)))):
        return (0.0, 1.0) if analysis.detector.sign > 0 else (-1.0, 0.0)
    low, high = np.clip([low, high], -1e300, 1e300).tolist()
    margin = max((high - low) / 50 or abs(high) / 2, abs(high) * 1e-9, 1e-300)
    return low - margin, high + margin


def round_values(low: float, high: float, about: int) -> Array:
    exponent = math.floor(math.log10((high - low) / about))
    step = next(m for m in (1, 2, 5, 10) if m * 10.0**exponent * about * 1.4 >= high - low)
    first, last = (
        math.ceil(low / (step * 10.0**exponent) - 1e-9),
        math.floor(high / (step * 10.0**exponent) + 1e-9),
    )
    return np.array([float(f"{k * step}e{exponent}") for k in range(first, last + 1)])


def is_crowded(analysis: ScoreAnalysis) -> bool:
    """Whether most scores sit in a sliver of their range, where a plain slider can't reach them."""
    low, high = score_range(analysis)
    bottom, top = analysis.sweep.quantiles(np.array([0.05, 0.95])).tolist()
    return len(analysis.detector.scores) > 200 and bottom < top < bottom + 0.08 * (high - low)


def stop_thresholds(analysis: ScoreAnalysis, with_round: bool = True) -> Array:
    """Falling: nobody, round values, and the scores themselves or landmarks among them."""
    sweep = analysis.sweep
    scores = [side.landmarks(most) for side, most in zip(sweep.sides, _LANDMARKS, strict=True)]
    rounded = [round_values(*score_range(analysis), 100)] if with_round else []
    return np.append(NOBODY, np.unique(np.concatenate(scores + rounded))[::-1])


def shortest_alike(cuts: Array, sweeps: list[Sweep]) -> Array:
    """In place of a long threshold, the shortest number that flags the same rows."""
    below = np.full(len(cuts), -np.inf)
    for side in (side for sweep in sweeps for side in sweep.sides if len(side.scores)):
        places = np.searchsorted(side.scores, cuts)
        below = np.maximum(below, np.where(places > 0, side.scores[places - 1], -np.inf))

    def shortest(cut: float, next_lower: float) -> float:
        if len(repr(cut)) <= 10:
            return cut
        exact = Decimal(repr(cut))
        floors = (float(Context(digits, ROUND_FLOOR).plus(exact)) for digits in range(3, 17))
        return next((value for value in floors if value > next_lower), cut)

    return np.array(list(map(shortest, cuts.tolist(), below.tolist())))
