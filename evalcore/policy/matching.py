"""The goal that gives a candidate the baseline's number of alerts, recall or FPR."""

import math

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.options import Costs
from evalcore.policy.operating_point import OperatingPoint
from evalcore.stats.metrics import METRICS
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.thresholds.constraints import Constraint
from evalcore.stats.thresholds.goals import Goal


def matching(metric: str, baseline: OperatingPoint, candidate: ScoreAnalysis, free: bool) -> Goal:
    name, level = phrasing.quoted(candidate.name), float(METRICS[metric].of(baseline.counts))
    if not free:
        why = "its threshold is fixed" if candidate.has_scores else "it has only predicted classes"
        raise InputError(
            f"{name} can't be matched to the baseline, because {why}. Leave out the match."
        )
    if math.isnan(level) or not baseline.counts.flagged:
        raise InputError(
            "The baseline flags nobody here, so there is nothing to match. Give the "
            "threshold that it runs at.",
            "--threshold NAME=VALUE",
        )
    if metric == "recall":
        return Goal(METRICS["precision"], (Constraint(METRICS[metric], ">=", level),))
    limit = Constraint(METRICS[metric], "<=", level)
    if not limit.holds(
        limit.metric.of(candidate.tally(Costs()).at(candidate.sweep.finite_range()[1]))
    ):
        raise InputError(
            f"Even the top score of {name} is shared by too many rows for {limit}. Match on "
            "recall, or export scores with more digits."
        )
    return Goal(METRICS["recall"], (limit,))
