"""Which segments stand out."""

import math
from dataclasses import dataclass

from evalcore.analysis.intervals import Estimate, Estimates, stands_apart
from evalcore.analysis.metrics import METRICS
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.subset import Subset

SMALL_GROUP = 30  # cases behind a figure, below which it is marked


@dataclass(frozen=True)
class Group:
    name: str
    rows: int
    estimates: Estimates
    tested: Estimate  # of the metric in question
    small: bool  # too few cases behind that
    apart: bool  # it differs from the overall value by more than chance, allowing for all groups


@dataclass(frozen=True)
class SegmentVerdict:
    metric: str
    overall: float
    groups: tuple[Group, ...]

    @property
    def apart(self) -> list[Group]:
        """The worst first."""
        better = METRICS[self.metric].better
        return sorted((g for g in self.groups if g.apart), key=lambda g: g.tested.value * better)


def segment_verdict(
    evaluation: Evaluation, subset: Subset, column: str, name: str, metric: str
) -> SegmentVerdict:
    parts, groups = subset.segments(column), []
    overall = evaluation.headline(subset, name).get(metric, Estimate(math.nan)).value
    for label, part in parts.items():
        estimates = evaluation.headline(part, name)
        own = estimates.get(metric, Estimate(math.nan))
        small = evaluation.cases_behind(part, name, metric) < SMALL_GROUP
        apart = not small and stands_apart(own, overall, len(parts))
        groups.append(Group(label, part.predictions.cases, estimates, own, small, apart))
    return SegmentVerdict(metric, overall, tuple(groups))
