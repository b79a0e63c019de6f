"""One class is looked for, by one model or by several."""

import numpy as np

from evalcore.caching import cached
from evalcore.design.rows import Design
from evalcore.evaluation.evaluation import Pair
from evalcore.evaluation.rows.subset import Subset
from evalcore.evaluation.tasks.detection import Detecting
from evalcore.stats import paired
from evalcore.stats.intervals import Estimate, Estimates, undefined
from evalcore.stats.metrics import ONE_CLASS, Metric

_AREAS = ("roc_auc", "average_precision")
_AT_THRESHOLD = ("threshold", "tp", "fp", "precision", "recall", "f1", "accuracy", "cost")


class Binary(Detecting):
    traits = frozenset({"one_class", "operating_point"})
    model_columns = (*_AREAS, "brier", *_AT_THRESHOLD, "run_agreement")

    @property
    def positive(self) -> str:
        if not self.has_truth:
            return self.fixed[0].score.positive or ""
        return self.choosing.predictions.detectors[0].positive

    def difference(self, subset: Subset, pair: Pair) -> Estimates:
        metrics = paired.AGAINST_A_BASELINE if self.baseline else paired.COMPARED
        gaps = _ranking_difference(subset, pair) | self._at_thresholds(subset, pair, metrics)
        if self.baseline and self.settings.costed:
            one, other = (self.of(subset, name).point.row_costs() for name in pair)
            gaps["cost"] = paired.cost_difference(one - other, subset.analyses[pair[0]].design)
        return gaps

    def restated_difference(self, subset: Subset, pair: Pair) -> Estimates:
        prevalence = self.settings.prevalence
        if not (prevalence and subset.analyses[pair[0]].sweep.has_both):
            return {}
        gaps = self._at_thresholds(subset, pair, paired.RESTATED, prevalence=prevalence)
        if self.settings.costed:
            one, other = (self.of(subset, name).goal_point for name in pair)
            extra = one.row_costs() - other.row_costs()
            gaps["cost"] = paired.cost_difference(extra, one.analysis.design)
        return gaps

    def headline_difference(self, subset: Subset, pair: Pair) -> Estimates:
        if pair[1] == self.recalibrated.get(pair[0]):  # the order of the rows is the same
            return {m: gap for m, gap in _ranking_difference(subset, pair).items() if m == "brier"}
        if all(analysis.has_scores for analysis in subset.analyses.values()):
            return _ranking_difference(subset, pair)
        gaps = self._at_thresholds(subset, pair, paired.COMPARED)
        return {metric: gaps[metric] for metric in ("accuracy", "balanced_accuracy")}

    def goal_difference(self, subset: Subset, pair: Pair) -> Estimate | None:
        goal, other = (self.choices[name].goal for name in pair)
        if (
            goal is None
            or goal != other
            or self.unmet
            or self.original(pair[0]) == self.original(pair[1])
            or goal.objective.name == "net_benefit"
        ):
            return None
        points, objective = [self.of(subset, name).goal_point for name in pair], goal.objective
        design = points[0].analysis.design
        if objective.name == "cost":
            return paired.cost_difference(points[0].row_costs() - points[1].row_costs(), design)
        if (
            subset is self.choosing
            and goal.constraints
            and all(point.policy.slides for point in points)
            and all(m.name not in ("cost", "net_benefit") and m.parts for m in goal.metrics)
        ):
            one, two = (point.estimates[objective.name].value for point in points)
            models = [(p.analysis.detector, p.tally, p.cut) for p in points]
            return paired.rechosen_difference(one - two, models, design, goal)
        return self._at_thresholds(subset, pair, (objective,), design)[objective.name]

    def _at_thresholds(
        self,
        subset: Subset,
        pair: Pair,
        metrics: tuple[Metric, ...],
        design: Design | None = None,
        prevalence: float | None = None,
    ) -> Estimates:
        flags = (self.of(subset, pair[0]).point.flags, self.of(subset, pair[1]).point.flags)
        actual, design = (
            subset.analyses[pair[0]].detector.actual,
            design or subset.analyses[pair[0]].design,
        )
        return paired.threshold_differences(
            flags, actual, design, self.settings.beta, metrics, prevalence
        )


@cached(200)
def _ranking_difference(subset: Subset, pair: Pair) -> Estimates:
    one, other = (subset.analyses[name] for name in pair)
    if not (one.has_scores and other.has_scores):
        return {}
    if not one.sweep.has_both:
        return dict.fromkeys(_AREAS, undefined(ONE_CLASS))
    first, second = (analysis.ranking | analysis.calibration for analysis in (one, other))
    return {
        metric: paired.score_difference(
            metric,
            first[metric].value - second[metric].value,
            influence - other.influences[metric],
            one.detector.actual,
            one.design,
            one.sweep.cells(np.empty(0)).take([1, 0]),
        )
        for metric, influence in one.influences.items()
        if metric in other.influences
    }
