"""Each segment's and each period's share flagged and drift, on every scored row."""

import math
from dataclasses import dataclass
from functools import cached_property

from evalcore.caching import cached
from evalcore.columns.predictions.periods import NO_DATE
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.monitoring.all_rows import AllRows, all_rows
from evalcore.stats.distribution import (
    Distribution,
    Scores,
    distribution,
    index_by_chance,
    stability_index,
)
from evalcore.stats.intervals import Estimate, Estimates, undefined
from evalcore.stats.metrics import METRICS

PSI = METRICS["population_stability_index"]
_STEADY = 0.1


@dataclass(frozen=True, eq=False)
class GroupDrift:
    rows: AllRows
    reference: Distribution | None  # that its scores are set against
    acted_then: Estimate | None = None  # if that is this same group in the earlier report

    @cached_property
    def index(self) -> Estimate:
        return drift_index(self.reference, self.rows.scores)

    @property
    def figures(self) -> Estimates:
        return self.rows.figures | ({PSI.name: self.index} if self.reference else {})

    @property
    def has_drifted(self) -> bool:
        """By the usual 0.1, and by more than chance on so few rows."""
        return self.index.value >= _STEADY


def drift_index(reference: Distribution | None, scores: Scores) -> Estimate:
    """Undefined if it is over the usual limit, and chance alone can do that on so few rows."""
    if reference is None:
        return undefined("there is no earlier report")
    index = stability_index(reference, distribution(scores, reference.cuts))
    if _STEADY <= index < index_by_chance(reference, scores.cases):
        return undefined("there are too few rows, now or then, to tell a shift from chance")
    return undefined(PSI.undefined) if math.isnan(index) else Estimate(index)


def counted_in_groups(evaluation: Evaluation) -> list[str]:
    """The models or labels that have unlabelled rows, or an earlier report to drift from."""
    is_grouped = evaluation.settings.by or evaluation.dataset.columns.time
    if not (is_grouped and (evaluation.scored.share_unlabelled or evaluation.saved)):
        return []
    policies = (
        p for p in evaluation.policies if p.adjustable or p.score.name in evaluation.all_rows
    )
    return evaluation.deciding_first(policy.score.name for policy in policies)


@cached()
def by_segment(evaluation: Evaluation, name: str, column: str) -> dict[str, GroupDrift]:
    """Each against itself in the earlier report, or else against all of that report's rows."""
    rows, saved = evaluation.scored, evaluation.saved
    grouping = rows.grouping(column, None)
    parts = all_rows(rows, evaluation.choices[name].policy).parts(grouping)
    overall = saved.distributions.get(name) if saved else None
    then = saved.segments if saved else {}
    return {
        group: GroupDrift(part, *then.get((name, grouping.column, group), (overall, None)))
        for group, part in parts.items()
    }


def scores_by_segment(
    evaluation: Evaluation, name: str, column: str
) -> dict[str, tuple[Scores, Estimate]]:
    """With the share flagged or answered. Where every row has a truth, both are at hand."""
    if evaluation.scored.share_unlabelled:
        parts = {g: group.rows for g, group in by_segment(evaluation, name, column).items()}
        return {g: (rows.scores, rows.figures[rows.acted]) for g, rows in parts.items()}
    segments = evaluation.of(evaluation.reported, name).segments(column)
    return {g: (Scores.of(part.analysis), part.share_acted_on) for g, part in segments.items()}


@cached()
def by_period(evaluation: Evaluation, name: str) -> dict[str, GroupDrift]:
    """Against the earlier report's rows, or else against the first period."""
    rows, saved = evaluation.scored, evaluation.saved
    if (grouping := evaluation.dates_of(rows)) is None:
        return {}
    parts = all_rows(rows, evaluation.choices[name].policy).parts(grouping)
    first = next((part for period, part in parts.items() if period != NO_DATE), None)
    reference = saved.distributions.get(name) if saved else None
    if reference is None and first:
        reference = distribution(first.scores)
    return {period: GroupDrift(part, reference) for period, part in parts.items()}
