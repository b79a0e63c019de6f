"""One model's scores on one sample: all that can be known before a threshold is chosen."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from evalcore.caching import cached
from evalcore.design.rows import Design
from evalcore.design.strata import Bands
from evalcore.grouping import Grouping
from evalcore.options import Costs
from evalcore.parsing import Cost
from evalcore.predictions import Array, Detector, within_unit
from evalcore.stats import paired, separation
from evalcore.stats.area_intervals import ranking
from evalcore.stats.calibration import (
    Bins,
    DecisionCurve,
    calibration,
    curve,
    decision_curve,
    reliability,
)
from evalcore.stats.counts import Counts
from evalcore.stats.intervals import Estimates
from evalcore.stats.ranking import Band, areas, bands, outline
from evalcore.stats.sweep import Ranked, Steps, Sweep
from evalcore.stats.tally import Price, Tally
from evalcore.stats.thresholds.goals import Goal
from evalcore.stats.thresholds.search import Optimum, Stability, best_threshold, stability


class Beside(Protocol):
    """The other columns of the same rows."""

    def amounts(self, column: str, needed: Array) -> Array:
        """Costs or sizes, checked in the rows that need them."""

    def values(self, expression: Any) -> Array: ...

    def grouping(self, column: str) -> Grouping: ...

    def take(self, rows: Array) -> "Beside": ...


class ScoreAnalysis:
    """Thresholds here are on the detector's scale, where higher always means positive."""

    def __init__(self, detector: Detector, design: Design, beside: Beside) -> None:
        self.detector, self.design = detector, design
        self.name = detector.name
        self.everyone: Ranked | None = None  # the scores of all the rows that these stand for
        self.acted_on: Ranked | None = None  # or of all, where these stand only for themselves
        self.bands_of_labels: Bands | None = None
        self.is_recut = False  # see `Tally`
        self.rows_by_group: Callable[[str], dict[str, Ranked]] | None = None  # of either of those
        self.beside = beside

    @property
    def has_scores(self) -> bool:
        return self.detector.kind != "labels"

    @property
    def is_probability(self) -> bool:
        return self.detector.kind == "probability"

    @property
    def has_probabilities(self) -> bool:
        return self.is_probability or self.detector.probabilities is not None

    @property
    def of_probabilities(self) -> "ScoreAnalysis":
        """Of the probabilities that calibration is about, which are mostly the scores
        themselves."""
        return self if self.detector.probabilities is None else self._on_given_probabilities

    @cached_property
    def _on_given_probabilities(self) -> "ScoreAnalysis":
        given = np.asarray(self.detector.probabilities)
        detector = replace(
            self.detector,
            scores=np.nan_to_num(given),
            kind="probability",
            sign=1,
            probabilities=None,
            overfitted=False,
        )
        design = self.design.only(~np.isnan(given) if np.isnan(given).any() else None)
        return ScoreAnalysis(detector, design, self.beside)

    def raw(self, threshold: float) -> float:
        """To the file's own scale, and back."""
        return threshold * self.detector.sign + 0.0

    def of_zones(self, zones: Array) -> "ScoreAnalysis":
        """The same rows, each scored by what a policy did with it."""
        detector = replace(
            self.detector,
            scores=zones * 1.0,
            kind="labels",
            sign=1,
            probabilities=None,
            overfitted=False,
        )
        return ScoreAnalysis(detector, self.design, self.beside)

    def grouping(self, column: str | None) -> Grouping:
        """By a column's values; or, of a model's confidence, by the class that it predicts."""
        if column:
            return self.beside.grouping(column)
        assert self.detector.answers is not None
        return Grouping("", self.detector.classes, self.detector.answers)

    @cached(2)
    def parts(self, column: str | None) -> dict[str, "ScoreAnalysis"]:
        """Those of its groups that have rows."""
        grouping = self.grouping(column)
        sizes = grouping.sizes(self.design.mass)
        all_rows = self.rows_by_group(column) if column and self.rows_by_group else {}
        parts = {}
        for name, rows in grouping.rows.items():
            part = ScoreAnalysis(
                self.detector.take(rows), self.design.take(rows), self.beside.take(rows)
            )
            if name in all_rows:
                parts[name] = part.among(all_rows[name], self.everyone is not None)
            elif sizes[name]:
                parts[name] = part
        return parts

    @cached_property
    def sweep(self) -> Sweep:
        return Sweep.of(self.detector.actual, self.detector.scores, self.design)

    @cached_property
    def default_threshold(self) -> float:
        scores = self.detector.scores
        low, high = sorted((self.raw(float(scores.min())), self.raw(float(scores.max()))))
        if within_unit(low, high):
            return self.raw(0.5)
        if low <= 0 <= high:
            return 0.0
        below, above = self.sweep.quantiles(np.array([0.5, 0.5 + 1e-11])).tolist()
        return below / 2 + above / 2

    @cached_property
    def areas(self) -> tuple[float, float, float]:
        return areas(self.sweep)

    @cached_property
    def ranking(self) -> Estimates:
        return ranking(self._ranked.sweep, self._ranked.bands_of_labels) if self.has_scores else {}

    @property
    def _ranked(self) -> "ScoreAnalysis":
        return self.of_probabilities if self.detector.overfitted else self

    @cached_property
    def outline(self) -> Steps:
        return outline(self.sweep)

    @cached_property
    def deciles(self) -> dict[str, Estimates]:
        return separation.deciles(self.sweep) if self.has_scores and self.sweep.has_both else {}

    @cached(2)
    def separating(self, max_fpr: float | None) -> Estimates:
        if not self.has_scores or not self.sweep.has_both:
            return {}
        ranked = self._ranked
        figures = {
            "ks": separation.ks(ranked.sweep),
            "gini": separation.gini(self.ranking["roc_auc"]),
        }
        if max_fpr:
            figures["partial_auc"] = separation.partial_auc(
                ranked.detector, ranked.sweep, ranked.design, max_fpr
            )
        return figures

    @cached_property
    def bands(self) -> tuple[Band, Band]:
        return bands(self.sweep)

    @cached_property
    def calibration(self) -> Estimates:
        if not self.has_probabilities or not self.of_probabilities.sweep.total:
            return {}
        return calibration(self.of_probabilities.sweep)

    @cached_property
    def reliability(self) -> Bins:
        return reliability(self.of_probabilities.sweep)

    @cached_property
    def calibration_curve(self) -> tuple[Array, Array, str]:
        return curve(self.of_probabilities.sweep)

    @cached_property
    def decision_curve(self) -> DecisionCurve:
        return decision_curve(self.of_probabilities.sweep)

    @cached_property
    def top_tenth(self) -> Counts:
        return Tally(self.sweep).at(float(self.sweep.quantiles(np.array([0.9 + 1e-9]))[0]))

    @cached_property
    def influences(self) -> dict[str, Array]:
        """Each row's influence on the figures that need no threshold, to compare models by."""
        by_metric = paired.influences(
            self._ranked.detector, self._ranked.sweep, self.ranking["roc_auc"].value
        )
        if self.has_probabilities:
            errors = (self.of_probabilities.detector.scores - self.detector.actual) ** 2
            by_metric["brier"] = (errors - self.calibration["brier"].value) / self.sweep.total
        return by_metric

    @cached(2)
    def at_prevalence(self, prevalence: float) -> "ScoreAnalysis":
        """As many rows, weighted to another share of positives."""
        sweep = self.sweep

        up = prevalence * sweep.total / sweep.positives.total
        down = (1 - prevalence) * sweep.total / sweep.negatives.total
        design = self.design.restated(self.detector.actual, up, down)
        restated = ScoreAnalysis(self.detector, design, self.beside)
        restated.sweep = replace(restated.sweep, sample=sweep)
        return restated

    @cached(4)
    def among(self, rows: Ranked, stands_for_them: bool = True) -> "ScoreAnalysis":
        sample = ScoreAnalysis(self.detector, self.design, self.beside)
        sample.sweep, sample.bands_of_labels = self.sweep, self.bands_of_labels
        sample.everyone, sample.acted_on = (rows, None) if stands_for_them else (None, rows)
        return sample

    @property
    def size(self) -> float:
        """That a limit on a count is for."""
        return (self.acted_on or self.sweep).total

    def tally(self, costs: Costs) -> Tally:
        cuts = self.bands_of_labels.cuts if self.bands_of_labels else ()
        plain = Tally(
            self.sweep,
            costs.beta,
            everyone=self.everyone,
            cuts=cuts,
            is_recut=self.is_recut,
            acted_on=self.acted_on,
        )
        if costs.cost_fp is None or costs.cost_fn is None:
            return plain
        prices = self._price(costs.cost_fp, False), self._price(costs.cost_fn, True)
        return replace(plain, prices=prices, of_right=(costs.cost_tp or 0.0, costs.cost_tn or 0.0))

    def optimum(self, goal: Goal, costs: Costs) -> Optimum:
        return self._optimum(goal.at_one_threshold, _relevant(costs, goal))

    def stability(self, goal: Goal, costs: Costs) -> Stability | None:
        return self._stability(goal.at_one_threshold, _relevant(costs, goal))

    @cached()
    def _optimum(self, goal: Goal, costs: Costs) -> Optimum:
        return best_threshold(self.tally(costs), goal)

    @cached()
    def _stability(self, goal: Goal, costs: Costs) -> Stability | None:
        return stability(self.tally(costs), goal, self._optimum(goal, costs))

    @cached(4)
    def _price(self, cost: Cost, positives: bool) -> Price:
        if not isinstance(cost, str):
            return cost
        rows = self.detector.actual == positives
        return Ranked.of(
            self.detector.scores, self.design.times(self.beside.amounts(cost, rows)), rows
        )


def _relevant(costs: Costs, goal: Goal) -> Costs:
    return costs if any(metric.name in ("fbeta", "cost") for metric in goal.metrics) else Costs()
