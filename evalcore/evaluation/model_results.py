"""One model's, or one label's, results on one set of rows. Each task has its own kind."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import ClassVar, Self

from evalcore.caching import cached
from evalcore.errors import InputError
from evalcore.evaluation import scope
from evalcore.evaluation.monitoring.all_rows import (
    AllRows,
    all_rows,
    every_score,
    every_score_by_group,
)
from evalcore.evaluation.rows.subset import Subset
from evalcore.evaluation.runs import run_agreement
from evalcore.options import Settings
from evalcore.policy.operating_point import OperatingPoint
from evalcore.policy.policy import Choice, Policy
from evalcore.policy.score import Score
from evalcore.predictions import Array
from evalcore.stats.intervals import Estimate, Estimates, Results
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.thresholds.search import Stability

_FEW_SCORES = 20  # so few are classes of their own, and one says little of the next


def among_all_rows(subset: Subset, score: Score) -> ScoreAnalysis:
    """With every row's score, where some have no truth and nobody said to go without them."""
    analysis, rows = subset.analyses[score.name], subset.scored
    if subset.rows is None and rows.share_unlabelled and rows.columns.unlabelled != "drop":
        everyone = every_score(rows, score)
        analysis = analysis.among(everyone, rows.is_estimated)
        analysis.is_recut = everyone.distinct_count > _FEW_SCORES
        analysis.rows_by_group = partial(every_score_by_group, rows, score)
    return analysis


@dataclass(frozen=True, eq=False)
class Answers:
    """What a model or label says in each row."""

    given: Array
    wrong: Array
    confidence: Array | None


@dataclass(frozen=True, eq=False)
class ModelResults(ABC):
    subset: Subset
    name: str
    settings: Settings
    choice: Choice | None  # None if it has no score to put a threshold on
    # Those that its policy was chosen under, and the size of the rows that they were for.
    constraints: tuple[tuple[str, ...], float] = ((), math.nan)

    class_noun: ClassVar[tuple[str, str]] = ("class", "classes")

    @property
    def analysis(self) -> ScoreAnalysis:
        return self.subset.analyses[self.name]

    @cached_property
    def point(self) -> OperatingPoint:
        assert self.choice is not None
        policy, analysis = self.choice.policy, self.analysis
        if self.subset.group and self.all_rows and self.subset.scored.blanks.are_estimated:
            analysis = analysis.among(self.all_rows.scores.runs[0])
        elif self.subset.rows is None:
            analysis = among_all_rows(self.subset, policy.score)
        all_zones = self.all_rows.by_zone if self.all_rows and not policy.slides else None
        return OperatingPoint(analysis, policy, self.settings.costs, all_zones=all_zones)

    def point_at(self, policy: Policy) -> OperatingPoint:
        """Another policy on the same rows."""
        is_same = policy == self.point.policy
        return self.point if is_same else replace(self.point, policy=policy, all_zones=None)

    @property
    def stability(self) -> Stability | None:
        """Of a threshold that was chosen on these rows."""
        if not (self.choice and self.choice.goal and self.choice.optimum):
            return None
        return self.goal_point.analysis.stability(self.choice.goal, self.settings.costs)

    @property
    def unknown(self) -> tuple[float, float]:
        """The flagged rows and the others that no label stands for. In a group, that may be a
        whole side of the threshold."""
        blanks = self.subset.scored.blanks
        if self.all_rows is None or blanks.treatment == "drop":
            return 0.0, 0.0
        if not (blanks.are_estimated and self.subset.group):
            return self.all_rows.unknown
        counts, (flagged, others) = self.point.counts, self.all_rows.flags.mass.tolist()
        return 0.0 if counts.flagged else flagged, 0.0 if counts.cleared else others

    @property
    def goal_point(self) -> OperatingPoint:
        """What goals, constraints and gates read: at the prevalence in use, if one is given."""
        return self.point.at_prevalence(self.settings.prevalence)

    def on(self, subset: Subset) -> Self:
        return replace(self, subset=subset)

    @cached(4)
    def segments(self, column: str) -> dict[str, Self]:
        return {group: self.on(part) for group, part in self.subset.segments(column).items()}

    @cached_property
    def all_rows(self) -> AllRows | None:
        """With the rows beside these that have no truth, if the file has any."""
        rows, group = self.subset.scored, self.subset.group
        if not (rows.share_unlabelled and self.choice and self.choice.policy.sorts_rows):
            return None
        if group is None:
            return all_rows(rows, self.choice.policy) if self.subset.rows is None else None
        parts = all_rows(rows, self.choice.policy).parts(rows.grouping(group.column, group.cut))
        return parts.get(group.name)

    @property
    def on_every_row(self) -> Estimates:
        """The figures that need no truth, if they count more rows than the others."""
        return self.all_rows.figures if self.all_rows else {}

    @property
    def _recounted(self) -> Estimates:
        """They stand for the whole's too, unless its other figures leave those rows out."""
        is_of_all = self.subset.group or self.subset.scored.blanks.treatment != "drop"
        return self.on_every_row if is_of_all else {}

    @property
    def share_acted_on(self) -> Estimate:
        """Flagged or answered."""
        return (self.point.estimates | self.on_every_row)[self.point.policy.acted]

    def mass_behind(self, metric: str) -> float:
        if metric in self._recounted and self.all_rows:
            return self.all_rows.size
        return self._labelled_mass_behind(metric)

    @property
    def in_use(self) -> Estimates:
        """The headline figures as goals and gates read them."""
        return self.headline | self.restated

    @property
    def restated(self) -> Estimates:
        """Every figure that depends on the prevalence, at the one in use if one is given."""
        return {}

    def value(self, metric: str) -> float:
        """One figure without its interval."""
        figures = self.headline
        if metric not in figures:
            calibration = self.analysis.calibration if self.name in self.subset.analyses else {}
            figures = calibration | self.results().overall
        if metric not in figures:
            raise InputError(f"These results have no {metric}. Choose another metric.")
        return figures[metric].value

    @property
    def answered(self) -> Subset:
        """The rows that it does not abstain on."""
        return self.subset

    @property
    def without_abstaining(self) -> Results:
        return self.results()

    def scope(self, restated: bool = False, answered: bool = False) -> str:
        """`answered` says that the figures are of the rows that it does not abstain on."""
        return scope.in_words(self.subset, self.answered, self.settings, restated, answered)

    @property
    def headline(self) -> Estimates:
        """One flat set of figures."""
        return self.results(brief=True).overall

    def _labelled_mass_behind(self, metric: str) -> float:
        return self.subset.predictions.mass

    @abstractmethod
    def results(self, brief: bool = False) -> Results:
        """`brief` may leave out what is slow with many classes."""

    @property
    @abstractmethod
    def errors(self) -> tuple[Array, Array]:
        """Which rows it gets wrong, and a code for each row's actual class."""


class Subject(ModelResults):
    """What gives one answer in each row: a binary or multiclass model, or a label."""

    @property
    @abstractmethod
    def answers(self) -> Answers: ...

    @property
    def of_runs(self) -> Estimates:
        has_runs = self.subset.source.table.runs and self.subset.predictions.length
        return run_agreement(self.subset, self.answers.given) if has_runs else {}

    @abstractmethod
    def in_words(self, rows: Array) -> tuple[list[str], list[str], Array]:
        """These rows' actual and predicted classes, and how sure it is of each, if it says."""
