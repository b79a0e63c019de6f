"""A policy, which is chosen on one set of rows and applied to any other, and how it came about."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np

from evalcore import phrasing
from evalcore.analysis.goals import Goal
from evalcore.analysis.intervals import Estimate, Estimates, undefined
from evalcore.analysis.metrics import Metric
from evalcore.analysis.scores import ScoreAnalysis
from evalcore.analysis.search import Optimum
from evalcore.options import Columns, ForGoal, Settings, Stakes
from evalcore.parsing import threshold_text
from evalcore.policy.expression import Expression, compared
from evalcore.policy.score import Score
from evalcore.predictions import Array, Detector
from evalcore.reading.table import Table


@dataclass(frozen=True)
class Policy:
    """A task names a kind. A subclass of that kind takes its place wherever it is `wanted`."""

    score: Score
    threshold: float = field(compare=False)  # on the file's own scale; NaN flags nobody
    exact: str = field(init=False)  # the same as text, by which NaN equals itself

    metrics: ClassVar[Mapping[str, Metric]]  # what a goal can name
    trade: ClassVar[tuple[str, str]]  # the two metrics that it trades against each other
    usual_target: ClassVar[str]  # a first constraint on the second of those
    verified: ClassVar[tuple[str, ...]]  # what is set beside its result on the test rows
    compared: ClassVar[tuple[str, ...]]  # what is shown beside other thresholds
    cells: ClassVar[dict[str, str]]  # what it calls the four counts
    action: ClassVar[str]  # the name of the column that the exported code adds
    adjustable: ClassVar[bool] = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "exact", threshold_text(self.threshold))

    @classmethod
    def wanted(cls, analysis: ScoreAnalysis, settings: Settings) -> bool:
        return False

    @staticmethod
    def score_of(detector: Detector, columns: Columns, table: Table) -> Score:
        raise NotImplementedError

    @classmethod
    def default(cls, score: Score, analysis: ScoreAnalysis) -> Self:
        raise NotImplementedError

    @classmethod
    def choose(
        cls, score: Score, analysis: ScoreAnalysis, settings: Settings, goal: Goal | None
    ) -> "Choice":
        """For the goal, or else as the settings fix it by hand."""
        if goal:
            optimum = analysis.optimum(goal, settings.stakes)
            return Choice(cls(score, analysis.raw(optimum.threshold)), "goal", goal, optimum)
        fixed = settings.fixed
        if fixed.keys() & {score.name, None}:
            return Choice(cls(score, fixed[score.name if score.name in fixed else None]), "hand")
        return Choice(cls.default(score, analysis), "default")

    def fixed_in(self, settings: Settings) -> Settings:
        """The settings that give this policy by hand."""
        raise NotImplementedError

    def measure(self, analysis: ScoreAnalysis, stakes: Stakes) -> Estimates:
        raise NotImplementedError

    def zones(self, detector: Detector) -> Array:
        return (detector.scores >= self.cut).view(np.int8) * 2

    def on_zones(self) -> "Policy":
        """The policy that takes a row's zone for its score, and decides as the zone says."""
        return replace(self, score=replace(self.score, sign=1), threshold=2)

    @property
    def acts(self) -> bool:
        """Whether it adds anything to the model's own answers."""
        return self.adjustable

    @property
    def cut(self) -> float:
        """The threshold on the detector's scale, where higher always means positive."""
        return self.threshold * self.score.sign + 0.0

    @property
    def cuts(self) -> tuple[float, ...]:
        """One for each handle of the slider."""
        return (self.cut,)

    @property
    def operator(self) -> str:
        return ">=" if self.score.sign > 0 else "<="

    @property
    def flags_nobody(self) -> bool:
        return math.isnan(self.threshold)

    @property
    def rule(self) -> str:
        if self.flags_nobody:
            return "flag nobody"
        return f"{self.score.words} {self.operator} {phrasing.exact(self.threshold)}"

    @property
    def brief(self) -> str:
        return phrasing.threshold(self.threshold) if self.acts else "none"

    def __str__(self) -> str:
        return self.rule.replace(" >= ", " ≥ ").replace(" <= ", " ≤ ")

    def expression(self) -> Expression:
        return compared(self.score.expression(), self.operator, self.threshold)

    def as_json(self) -> dict[str, Any]:
        return {"operator": self.operator, "threshold": self.threshold, "frozen": self.exact}

    def described(self) -> Estimates:
        """Its own numbers, as results."""
        if math.isfinite(self.threshold):
            return {"threshold": Estimate(self.threshold)}
        why = "nobody is flagged" if self.flags_nobody else f"the threshold is {self.threshold}"
        return {"threshold": undefined(why)}


@dataclass(frozen=True, eq=False)
class Choice:
    policy: Policy
    how: Literal["default", "hand", "goal", "report", "labels"]
    goal: Goal | None = None
    optimum: Optimum | None = None


def fixing(policies: Iterable[Policy], settings: Settings) -> Settings:
    """The settings that give these policies by hand, in place of any goal."""
    settings = settings.with_parts(ForGoal())
    for policy in policies:
        settings = policy.fixed_in(settings)
    return settings
