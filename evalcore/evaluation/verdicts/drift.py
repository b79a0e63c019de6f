"""Whether the scores have moved since a saved report."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from evalcore.analysis.distribution import Distribution, distribution, stability_index
from evalcore.analysis.scores import ScoreAnalysis


@dataclass(frozen=True)
class DriftVerdict:
    index: float  # the population stability index
    then: Distribution
    now: Distribution

    @property
    def outcome(self) -> Literal["steady", "shifted", "far"]:
        return "steady" if self.index < 0.1 else "shifted" if self.index < 0.25 else "far"


def drift_verdict(then: Distribution, analysis: ScoreAnalysis) -> DriftVerdict:
    now = distribution(analysis, np.array(then.cuts))
    return DriftVerdict(stability_index(then, now), then, now)
