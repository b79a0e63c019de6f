"""A yes-or-no question: what the binary and the multilabel task share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalcore.evaluation.cost_saving import cost_saving
from evalcore.evaluation.evaluation import TOP_SCORE_CALIBRATION, Evaluation
from evalcore.evaluation.model_results import Answers, Subject
from evalcore.evaluation.rows.subset import Subset
from evalcore.io.cells.labels import key_of
from evalcore.policy.families import Flagging
from evalcore.policy.operating_point import OperatingPoint
from evalcore.policy.policy import Policy
from evalcore.policy.zones import Zone
from evalcore.predictions import Array
from evalcore.stats.bounds import UNKNOWN, bounded
from evalcore.stats.intervals import Estimate, Estimates, Results
from evalcore.stats.metrics import METRICS
from evalcore.stats.ranking import AREAS


@dataclass(frozen=True, eq=False)
class Detection(Subject):
    """Of a binary model, or of one label."""

    is_label: bool = False

    def results(self, brief: bool = False) -> Results:
        return Results(self.headline)

    @cached_property
    def headline(self) -> Estimates:
        figures = self.point.estimates | self._saving_at(self.point) | self.analysis.ranking
        policy, group = self.point.policy, self.subset.group
        if group and policy.column and key_of(group.column) == key_of(policy.column):
            figures |= Policy(policy.score, (policy.threshold_of(group.name),)).described()
        if any(self.unknown):
            is_sampled = self.subset.scored.blanks.treatment == "estimate"
            measured, counts = self.point.policy.measured, self.point.counts
            figures = bounded(figures, measured, counts, self.unknown, is_sampled)
        return figures | self._recounted | self.of_runs

    @property
    def restated(self) -> Estimates:
        prevalence, analysis = self.settings.prevalence, self.analysis
        figures = self.point.restated(prevalence)
        if prevalence is None or not analysis.sweep.has_both:
            return figures
        if analysis.has_scores:
            areas = zip(AREAS, analysis.at_prevalence(prevalence).areas, strict=True)
            figures |= {metric: Estimate(area) for metric, area in areas if metric != "roc_auc"}
        return figures | self._saving_at(self.goal_point)

    def _saving_at(self, point: OperatingPoint) -> Estimates:
        saved = cost_saving(point, *self.constraints)
        return {"saving": Estimate(saved.amount)} if saved else {}

    def value(self, metric: str) -> float:
        """As quickly as it can be had."""
        if any(self.unknown):
            return self.headline.get(metric, UNKNOWN).value
        analysis, known = self.analysis, Flagging.metrics.get(metric)
        is_ranked = analysis.has_scores and analysis.sweep.has_both
        if metric in AREAS and is_ranked and not analysis.detector.overfitted:
            return analysis.areas[AREAS.index(metric)]
        if known and metric not in ("cost", "net_benefit", *self._recounted):
            return float(known.of(self.point.counts))
        return super().value(metric)

    @property
    def answers(self) -> Answers:
        """A row that goes to review is taken to be right."""
        point, detector = self.point, self.analysis.detector
        zones, cut = point.zones, 0.5 if detector.kind == "probability" else point.cut
        with np.errstate(invalid="ignore", over="ignore"):
            sure = (detector.scores - np.nan_to_num(cut)) * (zones - Zone.REVIEW)
        wrong = zones == np.where(detector.actual, Zone.CLEAR, Zone.FLAG)
        return Answers(
            point.flags, wrong if detector.known is None else wrong & detector.known, sure
        )

    @property
    def errors(self) -> tuple[Array, Array]:
        return self.answers.wrong, self.analysis.detector.actual.view(np.int8)

    def in_words(self, rows: Array) -> tuple[list[str], list[str], Array]:
        analysis, flags = self.analysis, self.point.flags[rows]
        positive = analysis.detector.positive
        others = [name for name in self.subset.source.class_counts if name != positive]
        negative = others[0] if len(others) == 1 and not self.is_label else f"not {positive}"
        words, chance = np.array([negative, positive]), np.full(len(rows), np.nan)
        if analysis.has_probabilities:
            chance = analysis.of_probabilities.detector.scores[rows]
        actual = words[analysis.detector.actual[rows] * 1].tolist()
        return actual, words[flags * 1].tolist(), np.where(flags, chance, 1 - chance)

    def _labelled_mass_behind(self, metric: str) -> float:
        counts, known = self.point.counts, METRICS[metric]
        if known.parts and known.kind == "rate":
            return float(known.parts(counts)[1])
        return float(min(counts.positives, counts.negatives))


class Detecting(Evaluation):
    family = Flagging
    calibration_metrics = ("brier", "brier_baseline", "log_loss", *TOP_SCORE_CALIBRATION)
    segment_metrics = (
        *("recall", "precision", "specificity", "fpr"),
        *("f1", "accuracy", "roc_auc", "flagged_share"),
    )
    segment_tests = ("recall", "fpr")
    segment_columns = ("tp", "fp", "fn", "tn", "precision", "recall", "fpr", "roc_auc")

    def _subject(self, subset: Subset, name: str) -> Detection:
        choice, is_label = self.choices[name], self.positive is None
        return Detection(subset, name, self.settings, choice, self.constraints(name), is_label)
