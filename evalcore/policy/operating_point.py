"""A policy at work on one set of rows. Every count that is shown comes from here."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evalcore.caching import cached
from evalcore.columns.formulas.expression import values_in
from evalcore.options import Costs
from evalcore.policy.inputs import AtHand
from evalcore.policy.policy import Parts, Policy
from evalcore.policy.zones import Zone
from evalcore.predictions import Array
from evalcore.stats.counts import Counts
from evalcore.stats.intervals import Estimate, Estimates, rate
from evalcore.stats.metrics import Metric
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.sweep import Ranked
from evalcore.stats.tally import AT_ANY_PREVALENCE, ESTIMATED, Tally


@dataclass(frozen=True, eq=False)
class OperatingPoint:
    analysis: ScoreAnalysis
    policy: Policy
    costs: Costs
    decided: Array | None = None  # each row's zone, where each fold had a policy of its own
    all_zones: Ranked | None = None  # of every scored row, if some have no truth

    @property
    def zones(self) -> Array:
        return zones_of(self.analysis, self.policy) if self.decided is None else self.decided

    @property
    def flags(self) -> Array:
        return self.zones == Zone.FLAG

    @property
    def _by_score(self) -> bool:
        return self.decided is None and self.policy.slides

    @cached_property
    def ranked(self) -> ScoreAnalysis:
        """The rows in an order that has the zones one above the other: by score, or by zone."""
        if self.decided is not None:
            return self.analysis.of_zones(self.decided)
        return (
            self.analysis
            if self.policy.slides
            else _by_zone(self.analysis, self.policy, self.all_zones)
        )

    @property
    def cut(self) -> float:
        """In `ranked`, the rows from here up are flagged."""
        return self.policy.cuts[0] if self._by_score else float(Zone.FLAG)

    @property
    def lowest_cut(self) -> float:
        """And those under this are cleared."""
        return self.policy.cuts[-1] if self._by_score else float(Zone.REVIEW)

    @cached_property
    def tally(self) -> Tally:
        return self.ranked.tally(self.costs)

    @property
    def counts(self) -> Counts:
        return self.tally.at(self.cut)

    @property
    def marks(self) -> tuple[Counts, ...]:
        """Where it is, beside the curves."""
        cuts = (self.cut, self.lowest_cut) if self.policy.reviews else (self.cut,)
        return tuple(map(self.tally.at, cuts))

    @property
    def groups(self) -> Parts:
        if self.decided is None:
            return self.policy.in_groups(self.analysis)
        return self.policy.in_groups(self.ranked, self.cut)

    @property
    def parts(self) -> Parts:
        return self.policy.checked_on(self.ranked, (self.cut, self.lowest_cut), self.groups)

    @property
    def estimates(self) -> Estimates:
        if self.decided is None:
            return _estimates(self.analysis, self.policy, self.costs, self.all_zones)
        return self.measured()

    def measured(self) -> Estimates:
        estimates = self.tally.estimates(self.cut, self.policy.measured)
        if not self.ranked.is_probability:
            estimates.pop("net_benefit", None)
        return estimates | self.of_review() if self.policy.reviews else estimates

    def of_review(self) -> Estimates:
        cells = self.ranked.sweep.cells(np.array([self.cut, self.lowest_cut]))
        _, reviewed_hits, missed, _, reviewed_others, others = cells.mass.tolist()
        share = rate(cells, np.array([0, 1, 0] * 2))
        if self.tally.everyone:
            upper, lower = self.counts, self.tally.at(self.lowest_cut)
            reviewed = float(lower.flagged - upper.flagged)
            reviewed_hits = float(np.clip(lower.tp - upper.tp, 0, reviewed))
            reviewed_others, missed, others = (
                reviewed - reviewed_hits,
                float(lower.fn),
                float(lower.tn),
            )
            share = share.moved_to(reviewed / float(upper.total))
        low, high = ((end or 0) * float(self.counts.total) for end in (share.low, share.high))
        estimates = {
            "reviewed": Estimate(reviewed_hits + reviewed_others, low, high, share.method),
            "reviewed_positives": Estimate(reviewed_hits),
            "cleared": Estimate(missed + others),
            "cleared_positives": Estimate(missed),
        }
        if self.costs.costed:
            review = self.costs.cost_review or 0
            estimates["cost"] = self.tally.cost(self.cut, self.lowest_cut, review)
        is_estimated = self.tally.everyone is not None
        return {
            m: replace(e, is_rough=is_estimated and m in ESTIMATED) for m, e in estimates.items()
        }

    def value(self, metric: Metric) -> float:
        """Without its interval, which may take a bootstrap."""
        of_zones = self.of_review() if self.policy.reviews or not metric.parts else {}
        if metric.name in of_zones:
            return of_zones[metric.name].value
        return float(metric.of(self.counts))

    def row_costs(self) -> Array:
        actual, zones = self.analysis.detector.actual, self.zones
        alarm, miss = (
            self.analysis.beside.amounts(cost, rows) if isinstance(cost, str) else cost or 0.0
            for cost, rows in ((self.costs.cost_fp, ~actual), (self.costs.cost_fn, actual))
        )
        errors = np.where(actual, miss * (zones == Zone.CLEAR), alarm * (zones == Zone.FLAG))
        of_tp, of_tn = self.tally.of_right
        errors = errors + np.where(
            actual, of_tp * (zones == Zone.FLAG), of_tn * (zones == Zone.CLEAR)
        )
        return errors + (zones == Zone.REVIEW) * (self.costs.cost_review or 0)

    def at_prevalence(self, prevalence: float | None) -> "OperatingPoint":
        if prevalence is None or not self.analysis.sweep.has_both:
            return self
        return replace(self, analysis=self.analysis.at_prevalence(prevalence))

    def restated(self, prevalence: float | None) -> Estimates:
        """Every figure at the threshold that depends on the share of positives."""
        if prevalence is None:
            return {}
        resampled = self.tally.restated(self.cut, prevalence)
        if not self.analysis.sweep.has_both:
            return resampled
        weighted = self.at_prevalence(prevalence).estimates
        return resampled | {
            m: e for m, e in weighted.items() if m not in (*resampled, *AT_ANY_PREVALENCE)
        }


def zones_of(analysis: ScoreAnalysis, policy: Policy) -> Array:
    """Each row's `Zone`."""
    return values_in(None, policy.decision(AtHand(policy.score, analysis)))[0]


@cached(4)
def _by_zone(analysis: ScoreAnalysis, policy: Policy, all_zones: Ranked | None) -> ScoreAnalysis:
    ranked = analysis.of_zones(zones_of(analysis, policy))
    if all_zones and (analysis.everyone or analysis.acted_on):
        return ranked.among(all_zones, analysis.everyone is not None)
    return ranked


@cached()
def _estimates(
    analysis: ScoreAnalysis, policy: Policy, costs: Costs, all_zones: Ranked | None
) -> Estimates:
    return policy.described() | OperatingPoint(analysis, policy, costs, None, all_zones).measured()
