"""A sweep with its costs: the full confusion matrix and the cost at any threshold."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from evalcore.design.cells import Cells
from evalcore.design.replicates import Replicates, replicates, with_known_totals
from evalcore.design.strata import IN_A_BAND
from evalcore.design.variance import of_a_total
from evalcore.predictions import Array
from evalcore.stats.counts import Counts
from evalcore.stats.intervals import (
    Estimate,
    Estimates,
    around,
    f1_of,
    from_replicates,
    rate,
    replicated,
    undefined,
)
from evalcore.stats.metrics import AT_THRESHOLD, BASELINES, METRICS, ONE_CLASS, Metric
from evalcore.stats.sweep import Ranked, Steps, Sweep

Price = float | Ranked  # for each error, or the class's scores weighted by each row's amount
AT_ANY_PREVALENCE = (
    "threshold",
    "lower_threshold",
    "recall",
    "specificity",
    "fpr",
    "balanced_accuracy",
    "youden",
    "roc_auc",
    "lr_positive",
    "lr_negative",
    "diagnostic_odds_ratio",
    "ks",
    "gini",
    "partial_auc",
)
OF_EVERY_ROW = ("flagged", "flagged_share", "coverage")
# The amounts that are estimates where few rows have a label.
ESTIMATED = ("tp", "fp", "fn", "tn", "support", "cost", "reviewed_positives", "cleared_positives")
_FEW_LABELS = 30
_OF_ONE_SIDE = ("flagged rows", "unflagged rows", "answers")
RESTATED = ("precision", "npv", "f1", "accuracy", "alerts_per_1000")


@dataclass(frozen=True, eq=False)
class Tally:
    sweep: Sweep
    beta: float = 2.0
    prices: tuple[Price, Price] | None = None  # of a false alarm, and of a miss
    of_right: tuple[float, float] = (0.0, 0.0)  # the costs of a true positive and a true negative
    # Every row's score, where the sweep is a sample of those. The flagged rows and the others then
    # have their exact numbers, and the sample says only how many of each are positive.
    everyone: Ranked | None = None
    cuts: tuple[float, ...] = ()  # between these too, the sample was weighted to the exact numbers
    is_recut: bool = False  # see `_recut`; otherwise each side is only scaled to its exact size
    acted_on: Ranked | None = None  # the same, where the sweep leaves out those without a truth

    def as_limited(self, metric: Metric, counts: Counts) -> Array:
        """A limit on alerts counts every row."""
        if self.acted_on is None or metric.name not in OF_EVERY_ROW:
            return metric.of(counts)
        sides = self.acted_on.at_least(counts.threshold), self.acted_on.below(counts.threshold)
        return metric.of(Counts(sides[0], 0, 0, sides[1]))

    def counts(self, steps: Steps) -> Counts:
        if self.everyone is not None:
            return self._among_everyone(steps)
        fn, tn = (
            self._unflagged(side, flagged, steps)
            for side, flagged in zip(self.sweep.sides, (steps.tp, steps.fp), strict=True)
        )
        cost = self.alarms_cost(steps) + self.misses_cost(steps) if self.prices else math.nan
        if any(self.of_right):
            cost = cost + self.of_right[0] * steps.tp + self.of_right[1] * tn
        return Counts(steps.tp, steps.fp, fn, tn, steps.thresholds, self.beta, cost)

    def _among_everyone(self, steps: Steps) -> Counts:
        upper, lower, share = self._recut(steps.thresholds)
        sample, ends = replace(self, everyone=None), (self.sweep.at(upper), self.sweep.at(lower))

        def between(figure: Callable[[Steps], Array]) -> Array:
            return figure(ends[0]) * (1 - share) + figure(ends[1]) * share

        tp, fp, fn, tn = between(lambda end: sample.counts(end).cells)
        seen = Counts(tp, fp, fn, tn, steps.thresholds, self.beta)
        up, down = self._factors(seen)
        tp, fp, fn, tn = seen.tp * up, seen.fp * up, seen.fn * down, seen.tn * down
        cost = between(self.alarms_cost) * up + between(self.misses_cost) * down
        cost = cost + self.of_right[0] * tp + self.of_right[1] * tn
        return replace(seen, tp=tp, fp=fp, fn=fn, tn=tn, cost=cost)

    def _recut(self, thresholds: Array) -> tuple[Array, Array, Array]:
        """Where the sample, taken from the top, stands for as many rows as each threshold flags:
        that is some share of the way from one of its scores to the next. So a lower threshold never
        finds fewer positives, and rows just under an audit's edge are not taken for alerts."""
        assert self.everyone is not None
        if not self.is_recut:
            return thresholds, thresholds, np.zeros(np.shape(thresholds))
        steps, wanted = self.sweep.every, self.everyone.at_least(thresholds)
        taken = self.sweep.taken
        last = np.searchsorted(taken, wanted).clip(1, len(taken) - 1)
        share = (wanted - taken[last - 1]) / np.maximum(taken[last] - taken[last - 1], 1e-300)
        return steps.thresholds[last - 1], steps.thresholds[last], share.clip(0, 1).round(9)

    def _factors(self, seen: Counts) -> tuple[Array, Array]:
        """For the flagged side of the sample, and for the other."""
        assert self.everyone is not None
        exact = self.everyone.at_least(seen.threshold), self.everyone.below(seen.threshold)
        up, down = (
            np.divide(rows, own, out=np.ones(np.shape(own)), where=own > 0)
            for rows, own in zip(exact, (seen.flagged, seen.cleared), strict=True)
        )
        return up, down

    def _unflagged(self, side: Ranked, flagged: Array, steps: Steps) -> Array:
        return side.below(steps.thresholds) if self.sweep.weighted else side.total - flagged

    def alarms_cost(self, steps: Steps) -> Array:
        price = self.prices[0] if self.prices else math.nan
        return price.at_least(steps.thresholds) if isinstance(price, Ranked) else price * steps.fp

    def misses_cost(self, steps: Steps) -> Array:
        price = self.prices[1] if self.prices else math.nan
        if isinstance(price, Ranked):
            return price.below(steps.thresholds)
        return price * self._unflagged(self.sweep.positives, steps.tp, steps)

    def at(self, threshold: float | Array) -> Counts:
        return self.counts(self.sweep.at(threshold))

    def cells(self, threshold: float) -> Cells:
        """TP, FP, FN and TN."""
        if self.everyone is None:
            return self.sweep.cells(np.array([threshold])).take([0, 2, 1, 3])
        return self._in_bands(threshold, np.empty(0), np.empty(0)).take([0, 2, 1, 3])

    def _in_bands(self, threshold: float, above: Array, below: Array) -> Cells:
        """The cells between these cuts, with each side of the threshold at its exact size."""
        upper, lower, share = self._recut(np.array(threshold))
        cells = self.sweep.cells(np.concatenate([above, [upper, lower], below]))
        bands = np.eye(len(above) + len(below) + 2)
        parted = bands[len(above)] * share + bands[len(above) + 1] * (1 - share)
        cells = cells.summed(np.kron(np.eye(2), np.insert(bands, len(above) + 1, parted, axis=0)))
        is_flagged = np.tile(np.arange(len(bands)) <= len(above), 2)
        flagged, cleared = (float(cells.mass[side].sum()) for side in (is_flagged, ~is_flagged))
        up, down = self._factors(Counts(flagged, 0, 0, cleared, threshold))
        # The rows that the sample falls short by may be unlike it, as those beside an audit are.
        short = np.where(is_flagged, flagged * (up - 1), cleared * (down - 1))
        usual = self.sweep.negatives if self.sweep.negatives.total else self.sweep.positives
        unseen = np.minimum(short, usual.design.typical_weight)
        scaled = cells.times(np.where(is_flagged, up, down))
        return (
            scaled
            if scaled.unseen is None
            else replace(scaled, unseen=np.maximum(scaled.unseen, unseen))
        )

    def estimates(
        self,
        threshold: float,
        metrics: tuple[Metric, ...] = AT_THRESHOLD + BASELINES,
    ) -> Estimates:
        counts, cells = self.at(threshold), self.cells(threshold)
        is_estimated = self.everyone is not None
        again = self._within_bands(threshold) if is_estimated else _replicates(cells)
        estimates = of_matrix(counts, cells, metrics, again, is_estimated)
        if is_estimated and self.is_recut:
            estimates |= self._of_thin_sides(threshold, metrics, estimates)
        if estimates.pop("cost", None) and self.prices:
            cost = self.cost(threshold, threshold)
            cost = cost.moved_to(float(counts.cost)) if is_estimated else cost
            estimates["cost"] = replace(cost, is_rough=is_estimated)
        return estimates

    def _of_thin_sides(
        self, threshold: float, metrics: tuple[Metric, ...], found: Estimates
    ) -> Estimates:
        """Where a side has few labels, those that `_recut` moved across may be unlike it. So its
        rate's interval also spans that of its own labels."""
        own, widened = replace(self, is_recut=False).cells(threshold), {}
        for metric in (m for m in metrics if m.among in _OF_ONE_SIDE and m.kind == "rate"):
            assert metric.parts is not None
            seen = rate(own, *metric.parts(Counts(0, 0, 0, 0).with_cells(np.eye(4))))
            if found[metric.name].defined and 0 < (seen.cases or 0) < _FEW_LABELS:
                widened[metric.name] = found[metric.name].widened_to(seen)
        return widened

    def _within_bands(self, threshold: float) -> Replicates:
        """The matrix drawn again, with each band of the scores as large as it is known to be."""
        assert self.everyone is not None
        cut, usual = np.array([threshold]), np.array(self.cuts)
        upper, lower = (self.sweep.rows_from(end) for end in self._recut(cut)[:2])
        labels = self.sweep.rows_from(usual)
        above, below = usual[labels < upper - IN_A_BAND / 2], usual[labels > lower + IN_A_BAND / 2]
        cuts = np.concatenate([above, cut, below])
        bands, is_flagged = np.arange(len(cuts) + 1), np.arange(len(cuts) + 1) <= len(above)
        cells = self._in_bands(threshold, above, below)
        sizes, totals = (
            cells.mass.reshape(2, -1).sum(axis=0),
            self.everyone.cells(np.sort(cuts)[::-1]),
        )
        # An unseen case of each class may lie in the largest band on each side.
        possible = np.zeros(len(bands), bool)
        for side in (sizes * is_flagged, sizes * ~is_flagged):
            possible[side.argmax()] |= side.any()
        totals = totals.times(np.divide(sizes, totals.mass, out=sizes * 0, where=totals.mass > 0))
        again = with_known_totals(
            replicates(cells, np.tile(possible, 2)), np.tile(bands, 2), totals
        )
        tp_fn, fp_tn = np.where(is_flagged, 0, 2), np.where(is_flagged, 1, 3)
        return replace(again, masses=again.masses @ np.eye(4)[np.append(tp_fn, fp_tn)])

    def restated(self, threshold: float, prevalence: float) -> Estimates:
        """The results among another share of positives."""
        if not self.sweep.has_both:
            return dict.fromkeys(RESTATED, undefined(ONE_CLASS))
        again = _replicates(self.cells(threshold))
        counts = self.at(threshold).with_cells(again.masses).at_prevalence(prevalence)
        return {
            name: from_replicates(METRICS[name], METRICS[name].of(counts), again)
            for name in RESTATED
        }

    def cost(self, upper: float, lower: float, review: float = 0.0) -> Estimate:
        """Of the false alarms from `upper`, the misses under `lower`, and reviews in between."""
        assert self.prices is not None
        zones = self.sweep.cells(np.array([upper, lower]))
        priced = [(zones.take([1, 4]), review)]
        for price, zone, place in zip(self.prices, (0, 2), (3, 2), strict=True):
            errors = zones.take([place])
            if isinstance(price, Ranked):
                side = self.sweep.sides[place // 3]
                amounts = price.cells(np.array([upper, lower])).take([zone])
                priced.append((amounts.as_heavy_as(_next_amount(errors, price, side)), 1.0))
            else:
                priced.append((errors, price))
        priced += [(zones.take([p]), c) for c, p in zip(self.of_right, (0, 5), strict=True) if c]
        costs = Cells.joined(*(cells.times(price) for cells, price in priced))
        cost, bounds = (
            float(costs.mass.sum()),
            (-math.inf if min(self.of_right) < 0 else 0, math.inf),
        )
        if zones.is_even:
            return around(cost, of_a_total(costs, zones), bounds, zones.units)
        # The rows come along, so that each draw is for as many of them.
        cells = Cells.joined(*(cells for cells, _ in priced), zones)
        again = replicates(cells, np.ones(len(cells.mass), bool))
        prices = np.concatenate([np.full(len(cells.mass), price) for cells, price in priced])
        spent, rows = np.hsplit(again.masses, [len(prices)])
        totals = spent @ prices * zones.mass.sum() / rows.sum(axis=1)
        return replicated(np.append(cost, totals[1:]), again, bounds, units=zones.units)


def _next_amount(errors: Cells, price: Ranked, side: Ranked) -> Array | float:
    """What one more of these errors would cost, at its class's mean amount."""
    return 0.0 if errors.unseen is None else errors.unseen * price.total / (side.total or 1)


def _replicates(cells: Cells) -> Replicates:
    return replicates(cells, np.tile(cells.mass[:2] + cells.mass[2:] > 0, 2))


def of_matrix(
    counts: Counts, cells: Cells, metrics: tuple[Metric, ...], again: Replicates, is_estimated: bool
) -> Estimates:
    """Metrics of one confusion matrix: Wilson for a rate, and replicates for an index. If it is
    estimated from a sample, the replicates also serve the rates that span the threshold."""
    replicas, alone = counts.with_cells(again.masses), counts.with_cells(np.eye(4))
    fewest = min(cells.take([0, 2]).units or np.inf, cells.take([1, 3]).units or np.inf)
    estimates = {}
    for metric in metrics:
        assert metric.parts is not None
        value = float(metric.of(counts))
        if math.isnan(value):
            estimates[metric.name] = undefined(metric.undefined)
        elif is_estimated and metric.name in ESTIMATED and metric.name != "cost":
            counted = from_replicates(metric, metric.of(replicas), again, fewest)
            estimates[metric.name] = replace(counted, is_rough=True)
        elif metric.kind == "amount":
            estimates[metric.name] = Estimate(value)
        elif is_estimated and metric.among not in _OF_ONE_SIDE:
            estimates[metric.name] = from_replicates(metric, metric.of(replicas), again, fewest)
        elif metric.name == "majority_accuracy":
            estimates[metric.name] = rate(
                cells, alone.positives == (counts.positives >= counts.negatives)
            )
        elif metric.kind == "rate":
            estimates[metric.name] = rate(cells, *metric.parts(alone))
        elif metric.name == "f1":
            estimates["f1"] = f1_of(value, rate(cells, alone.tp, 1 - alone.tn))
        else:
            estimates[metric.name] = from_replicates(metric, metric.of(replicas), again, fewest)
    return estimates
