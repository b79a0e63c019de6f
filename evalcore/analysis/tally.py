"""A sweep with its stakes: the full confusion matrix and the cost at any threshold."""

import math
from dataclasses import dataclass

import numpy as np

from evalcore.analysis.intervals import (
    Estimate,
    Estimates,
    estimate,
    percentile,
    resampled_counts,
    undefined,
)
from evalcore.analysis.metrics import AT_THRESHOLD, BASELINES, METRICS, ONE_CLASS, Counts, Metric
from evalcore.analysis.resampling import Resampling
from evalcore.analysis.sweep import Ranked, Steps, Sweep
from evalcore.predictions import Array

Price = float | Ranked  # for each error, or the class's scores weighted by each row's amount
RESTATED = ("precision", "npv", "f1", "accuracy", "alerts_per_1000")


@dataclass(frozen=True, eq=False)
class Tally:
    sweep: Sweep
    beta: float = 2.0
    prices: tuple[Price, Price] | None = None  # of a false alarm, and of a miss

    def counts(self, steps: Steps) -> Counts:
        fn, tn = self.sweep.positives.total - steps.tp, self.sweep.negatives.total - steps.fp
        cost: float | Array = math.nan
        if self.prices:
            alarm, miss = self.prices
            cost = (
                alarm.at_least(steps.thresholds) if isinstance(alarm, Ranked) else alarm * steps.fp
            )
            cost = cost + (
                miss.total - miss.at_least(steps.thresholds)
                if isinstance(miss, Ranked)
                else miss * fn
            )
        return Counts(steps.tp, steps.fp, fn, tn, steps.thresholds, self.beta, cost)

    def at(self, threshold: float | Array) -> Counts:
        return self.counts(self.sweep.at(threshold))

    def squares(self, threshold: float | Array) -> Counts:
        tp, fp = (side.squares_at_least(threshold) for side in self.sweep.sides)
        positives, negatives = (side.squares_at_least(-np.inf) for side in self.sweep.sides)
        return Counts(tp, fp, positives - tp, negatives - fp)

    def estimates(
        self,
        threshold: float,
        resampling: Resampling,
        metrics: tuple[Metric, ...] = AT_THRESHOLD + BASELINES,
    ) -> Estimates:
        counts, squares = self.at(threshold), self.squares(threshold)
        draws = resampled_counts(counts, squares, resampling)
        estimates = {metric.name: estimate(metric, counts, squares, draws) for metric in metrics}
        if estimates.pop("cost", None) and self.prices:
            estimates["cost"] = self._cost(counts, squares, self.prices, resampling)
        return estimates

    def restated(self, threshold: float, prevalence: float, resampling: Resampling) -> Estimates:
        """The results among another share of positives."""
        if not self.sweep.has_both:
            return dict.fromkeys(RESTATED, undefined(ONE_CLASS))

        counts = self.at(threshold)
        draws = resampled_counts(counts, self.squares(threshold), resampling).at_prevalence(
            prevalence
        )
        estimates = {}
        for metric in map(METRICS.__getitem__, RESTATED):
            value = float(metric.of(counts.at_prevalence(prevalence)))
            estimates[metric.name] = (
                undefined(metric.undefined)
                if math.isnan(value)
                else percentile(value, metric.of(draws), metric.bounds)
            )
        return estimates

    def _cost(
        self, counts: Counts, squares: Counts, prices: tuple[Price, Price], resampling: Resampling
    ) -> Estimate:
        alarm, miss = prices
        spread = (
            alarm.squares_at_least(counts.threshold)
            if isinstance(alarm, Ranked)
            else alarm**2 * squares.fp
        )
        if isinstance(miss, Ranked):
            spread = (
                spread + miss.squares_at_least(-np.inf) - miss.squares_at_least(counts.threshold)
            )
        else:
            spread = spread + miss**2 * squares.fn
        cost = float(counts.cost)
        if cost <= 0 or spread <= 0:
            return Estimate(cost)
        free = max(counts.total**2 / squares.total - cost**2 / spread, 0)  # rows that cost nothing
        draws = resampling.draws(np.array([cost, free]), np.array([spread, free]))[:, 0]
        return percentile(cost, draws, (0, math.inf))
