"""A policy at work on one set of rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalcore.analysis.intervals import Estimates
from evalcore.analysis.metrics import Counts
from evalcore.analysis.scores import ScoreAnalysis
from evalcore.analysis.tally import Tally
from evalcore.caching import cached
from evalcore.options import Stakes
from evalcore.policy.policy import Policy
from evalcore.predictions import Array


@dataclass(frozen=True, eq=False)
class OperatingPoint:
    analysis: ScoreAnalysis
    policy: Policy
    stakes: Stakes

    @cached_property
    def tally(self) -> Tally:
        return self.analysis.tally(self.stakes)

    @property
    def counts(self) -> Counts:
        return self.tally.at(self.policy.cut)

    @property
    def marks(self) -> tuple[Counts, ...]:
        """Where it is on the curves."""
        return tuple(map(self.tally.at, self.policy.cuts))

    @property
    def flags(self) -> Array:
        return self.zones == 2

    @property
    def zones(self) -> Array:
        """For each row, 2 if it is flagged, 1 if it is to be reviewed, and 0 if it is cleared."""
        return self.policy.zones(self.analysis.detector)

    def row_costs(self) -> Array:
        actual, zones = self.analysis.detector.actual, self.zones
        alarm, miss = (
            self.analysis.amounts(cost, rows) if isinstance(cost, str) else cost or 0.0
            for cost, rows in ((self.stakes.cost_fp, ~actual), (self.stakes.cost_fn, actual))
        )
        return np.where(actual, miss * (zones == 0), alarm * (zones == 2)) + (zones == 1) * (
            self.stakes.cost_review or 0
        )

    @property
    def estimates(self) -> Estimates:
        return _measured(self.analysis, self.policy, self.stakes)

    def restated(self, prevalence: float | None) -> Estimates:
        if prevalence is None:
            return {}
        return self.tally.restated(self.policy.cut, prevalence, self.analysis.resampling)


@cached()
def _measured(analysis: ScoreAnalysis, policy: Policy, stakes: Stakes) -> Estimates:
    return policy.measure(analysis, stakes)
