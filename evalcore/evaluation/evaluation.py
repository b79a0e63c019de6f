"""The evaluation that every page and report shows. `tasks/` has a subclass for each task."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from evalcore import phrasing
from evalcore.analysis.constraints import parse_constraint
from evalcore.analysis.goals import Goal
from evalcore.analysis.intervals import Estimate, Estimates, Results
from evalcore.analysis.metrics import METRICS
from evalcore.analysis.ranking import AREAS
from evalcore.analysis.search import Stability
from evalcore.errors import InputError
from evalcore.evaluation.checks import Check, constraint_checks
from evalcore.evaluation.dataset import Dataset
from evalcore.evaluation.saved_report import SavedReport
from evalcore.evaluation.subset import Subset
from evalcore.evaluation.verdicts.saving import Saving, saving
from evalcore.findings import Finding
from evalcore.options import Settings
from evalcore.policy.choosing import choose_policies, kind_for
from evalcore.policy.goals import goal_of, rules_of
from evalcore.policy.kinds.threshold import Threshold
from evalcore.policy.operating_point import OperatingPoint
from evalcore.policy.policy import Choice, Policy
from evalcore.policy.score import Score, score_for
from evalcore.predictions import Array
from evalcore.reading.building import groupings

Pair = tuple[str, str]
Policies = tuple[Policy, ...]
TOP_SCORE_CALIBRATION = ("calibration_intercept", "calibration_slope", "observed_expected", "ece")


@dataclass(frozen=True, eq=False)
class Answers:
    """What a model or label says in each row."""

    given: Array
    wrong: Array
    confidence: Array | None


@dataclass(frozen=True, eq=False)
class Evaluation(ABC):
    """What is written here holds for yes-or-no questions: a binary model, or one label."""

    dataset: Dataset
    settings: Settings
    saved: SavedReport | None = None
    hide_test: bool = False  # the dashboard holds test rows back until a policy is frozen
    seen_on_test: tuple[Policies, ...] = ()  # others whose test results were looked at
    pins: Policies = ()  # the dashboard's, for the JSON report to keep

    topics: ClassVar[frozenset[str]]  # which sections and pages it has; see report/outline.py
    policy_kind: ClassVar[type[Policy]] = Threshold
    subject_noun: ClassVar[str] = "model"  # what has a policy of its own
    class_noun: ClassVar[tuple[str, str]] = ("class", "classes")
    calibration_metrics: ClassVar[tuple[str, ...]] = (
        "brier",
        "brier_baseline",
        "log_loss",
        *TOP_SCORE_CALIBRATION,
    )
    segment_metrics: ClassVar[tuple[str, ...]] = (
        "recall",
        "precision",
        "specificity",
        "fpr",
        "f1",
        "accuracy",
        "roc_auc",
        "flagged_share",
    )
    segment_tests: ClassVar[tuple[str, ...]] = ("recall", "fpr")  # tested in every group, unasked
    segment_columns: ClassVar[tuple[str, ...]] = (
        "tp",
        "fp",
        "fn",
        "tn",
        "precision",
        "recall",
        "fpr",
        "roc_auc",
    )
    model_columns: ClassVar[tuple[str, ...]] = ()
    headline_average: ClassVar[str | None] = None  # of the classes' figures in `headline`

    @property
    def subsets(self) -> tuple[Subset, ...]:
        return self.dataset.subsets[:1] if self.hide_test else self.dataset.subsets

    @property
    def choosing(self) -> Subset:
        return self.subsets[0]

    @property
    def judged(self) -> Subset:
        """The test rows where there are any."""
        return self.subsets[-1]

    @property
    def tested(self) -> bool:
        return len(self.subsets) > 1

    @property
    def test_hidden(self) -> bool:
        return len(self.dataset.subsets) > len(self.subsets)

    @property
    def models(self) -> list[str]:
        return self.subjects

    @property
    def subjects(self) -> list[str]:
        """The models or, where one model has several labels, those."""
        return list(self.choosing.classifiers or self.choosing.analyses)

    @property
    def positive(self) -> str | None:
        return None

    @property
    def goal(self) -> Goal | None:
        """What the models, labels or classes have in common."""
        first = next((own for own in self.choosing.analyses.values() if own.has_scores), None)
        return (
            goal_of(self.settings, kind_for(self.policy_kind, first, self.settings))
            if first
            else None
        )

    @cached_property
    def scores(self) -> dict[str, Score]:
        columns, scale = self.dataset.columns, self.settings.scale_by
        return {
            name: score_for(
                name,
                None if name in self.choosing.classifiers else analysis.detector.positive,
                columns,
                self.dataset.maps.get(name),
                self.dataset.table.find(scale) if scale and analysis.has_probabilities else None,
            )
            for name, analysis in self.choosing.analyses.items()
        }

    @property
    def rivals(self) -> list[str]:
        """The models that a verdict is about. Several are compared once they are recalibrated."""
        recalibrated = [name for name in self.models if name in self.dataset.maps]
        return recalibrated if len(recalibrated) > 1 else self.models

    @property
    def unmet(self) -> dict[str, str]:
        return {name: why for choice in self.choices.values() for name, why in choice.unmet.items()}

    def stability(self, name: str) -> Stability | None:
        choice, analysis = self.choices[name], self.choosing.analyses[name]
        return (
            analysis.stability(choice.goal, self.settings.stakes)
            if choice.goal and choice.optimum
            else None
        )

    @cached_property
    def choices(self) -> dict[str, Choice]:
        self.check_settings()
        choices = choose_policies(
            self.policy_kind, self.choosing.analyses, self.scores, self.settings
        )
        then = self.saved.policies if self.saved else {}
        return {
            name: replace(c, how="report") if c.how == "hand" and then.get(name) == c.policy else c
            for name, c in choices.items()
        }

    def policies_from(self, part: Subset) -> Policies:
        """What the same goal would choose on a part of the rows for choosing."""
        share, rules = (
            part.predictions.mass / self.choosing.predictions.mass,
            self.settings.subject_to,
        )
        scaled = [parse_constraint(rule, METRICS).scaled(share).text for rule in rules]
        settings = replace(self.settings, subject_to=scaled)
        chosen = choose_policies(self.policy_kind, part.analyses, self.scores, settings)
        for choice in chosen.values():
            if choice.how == "unmet" and not self.unmet:
                raise InputError(next(iter(choice.unmet.values())))
        return tuple(choice.policy for choice in chosen.values())

    @property
    def policies(self) -> Policies:
        return tuple(choice.policy for choice in self.choices.values())

    @property
    def acting(self) -> Policies:
        """The policies that there are to apply."""
        return tuple(policy for policy in self.policies if policy.acts)

    @cached_property
    def checks(self) -> list[Check]:
        """The goal's constraints on the test rows, or a saved report's on these rows."""
        checks: list[Check] = []
        for name, choice in self.choices.items():
            if self.tested or choice.how == "report":
                rules, size = self.constraints(name)
                checks += constraint_checks(rules, self.point(self.judged, name), size)
        return checks

    def validated(self) -> Self:
        """Raise now whatever these settings would raise later."""
        _ = self.choices
        for subset in self.subsets:
            for analysis in subset.analyses.values():
                analysis.tally(self.settings.stakes)
            for column in self.settings.by:
                subset.segments(column)
        if self.dataset.columns.fold and len(self.fold_rows) < 2:
            raise InputError(
                f"Column {phrasing.quoted(self.dataset.columns.fold)} has fewer than two folds. "
                "Choose another."
            )
        if self.saved:
            _ = self.checks
        return self

    def point(self, subset: Subset, name: str) -> OperatingPoint:
        policy = self.choices[name].policy
        return OperatingPoint(
            policy.seen_through(subset.analyses[name]), policy, self.settings.stakes
        )

    def check_settings(self) -> None:
        if (self.settings.cost_fp is None) != (self.settings.cost_fn is None):
            raise InputError(
                "Costs come as a pair: one for a false alarm and one for a miss.",
                "both --cost-fp and --cost-fn",
            )
        if self.settings.cost_review is not None and not self.settings.costed:
            raise InputError(
                "A review's cost goes with those of a false alarm and a miss.",
                "--cost-fp and --cost-fn",
            )
        if self.settings.min_confidence is not None and self.policy_kind is Threshold:
            raise InputError(
                "Abstaining is for files with more than two classes; this one has a threshold.",
                "--threshold",
            )

    def about(self, name: str) -> dict[str, str]:
        """How results name this subject."""
        return {"model": name}

    def headline(self, subset: Subset, name: str) -> Estimates:
        """One flat set of figures for a subject."""
        saved = self.saving(subset, name)
        own = {"saving": Estimate(saved.amount)} if saved else {}
        return self.point(subset, name).estimates | own | subset.analyses[name].ranking

    def value(self, subset: Subset, name: str, metric: str) -> float:
        """One figure without its interval, as quickly as it can be had."""
        if name not in subset.classifiers:
            analysis, known = subset.analyses[name], self.policy_kind.metrics.get(metric)
            if (
                metric in AREAS
                and analysis.has_scores
                and analysis.sweep.has_both
                and not analysis.detector.overfitted
            ):
                return analysis.areas[AREAS.index(metric)]
            if known and metric not in ("cost", "net_benefit"):
                return float(known.of(self.point(subset, name).counts))
        figures = self.headline(subset, name)
        if metric not in figures:
            figures = (subset.analyses[name].calibration if name in subset.analyses else {}) | (
                self.results(subset, name).overall if name in self.models else {}
            )
        if metric not in figures:
            raise InputError(f"These results have no {metric}. Choose another metric.")
        return figures[metric].value

    def constraints(self, name: str) -> tuple[tuple[str, ...], float]:
        """Those that its policy was chosen under, and the size of the rows that they were for."""
        choice = self.choices[name]
        if choice.how == "report" and self.saved:
            return self.saved.constraints, self.saved.rows
        rules = rules_of(self.settings, choice.how == "goal") if choice.how != "unmet" else ()
        return rules, self.choosing.analyses[name].sweep.total

    def saving(self, subset: Subset, name: str) -> Saving | None:
        return (
            saving(self.point(subset, name), *self.constraints(name))
            if self.settings.costed
            else None
        )

    @property
    def fold_rows(self) -> dict[str, Subset]:
        column = self.dataset.columns.fold
        return self.choosing.segments(column, groupings.by_value) if column else {}

    def answered(self, subset: Subset, model: str | None = None) -> Subset:
        """The rows that the model does not abstain on."""
        return subset

    def on_all_rows(self, subset: Subset, model: str) -> Results:
        """Its results if it abstains on none."""
        return self.results(subset, model)

    def answers(self, subset: Subset, name: str) -> Answers:
        point, detector = self.point(subset, name), subset.analyses[name].detector
        with np.errstate(invalid="ignore", over="ignore"):
            distance = np.abs(detector.scores - np.nan_to_num(point.policy.cut))
        wrong = (point.flags != detector.actual) & (
            True if detector.known is None else detector.known
        )
        return Answers(point.flags, wrong, distance)

    def mass_behind(self, subset: Subset, name: str, metric: str) -> float:
        counts, known = self.point(subset, name).counts, METRICS[metric]
        if known.parts and known.kind == "rate":
            return float(known.parts(counts)[1])
        return float(min(counts.positives, counts.negatives))

    def headline_difference(self, subset: Subset, pair: Pair) -> Estimates:
        """In the figures that models are judged by when there is no goal."""
        return self.difference(subset, pair)

    def goal_difference(self, subset: Subset, pair: Pair) -> Estimate | None:
        """In what the goal makes best, if it is the same for both."""
        return None

    def difference(self, subset: Subset, pair: Pair) -> Estimates:
        """The first model minus the second. A task with one model has no pairs."""
        raise NotImplementedError

    @abstractmethod
    def results(self, subset: Subset, model: str, brief: bool = False) -> Results:
        """`brief` may leave out what is slow with many classes."""

    @abstractmethod
    def findings_on(self, subset: Subset) -> Iterator[Finding]: ...
