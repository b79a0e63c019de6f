"""A band for review, as a threshold with a lower one under it."""

import numpy as np

from evalcore.policy.kinds.band import Band
from evalcore.policy.kinds.threshold import Threshold
from evalcore.policy.policy import Policy
from evalcore.stats.scores import ScoreAnalysis

UPPER, LOWER = Band.handles


def without_band(policy: Policy) -> Policy:
    return Threshold(policy.score, (policy.threshold,)) if isinstance(policy, Band) else policy


def lower_of(policy: Policy) -> float | None:
    return policy.lower if isinstance(policy, Band) else None


def takes_a_band(policy: Policy) -> bool:
    return isinstance(policy, Threshold | Band)


def first_lower(analysis: ScoreAnalysis, upper: float) -> float:
    """Somewhere to start from: where half the missed positives are reviewed."""
    positives = analysis.sweep.positives
    found = float(positives.at_least(upper))
    if found >= positives.total:
        return analysis.raw(upper)
    return analysis.raw(float(positives.score_at(np.array([(found + positives.total) / 2]))[0]))
