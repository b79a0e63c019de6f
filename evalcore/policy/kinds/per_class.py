"""Answer when the confidence reaches the threshold of the class that is predicted."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.io.cells.labels import key_of
from evalcore.options import Settings
from evalcore.policy.families import Abstaining
from evalcore.policy.goals import goal_of
from evalcore.policy.kinds.abstain import Abstain
from evalcore.policy.lifted import Lifted
from evalcore.policy.policy import Choice, Parts, Policy
from evalcore.policy.score import Score
from evalcore.stats.intervals import Estimate, Estimates, undefined
from evalcore.stats.metrics import ABSTAINING
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.thresholds.goals import Goal


@dataclass(frozen=True, eq=False)
class PerClass(Lifted, Abstaining):
    """A class whose threshold is NaN, or that it has never met, is not answered."""

    kind = "per_class"
    metrics = ABSTAINING | {
        "precision": replace(ABSTAINING["accuracy"], name="precision", label="Precision")
    }
    measured = tuple(metrics.values())

    @classmethod
    def wanted(cls, analysis: ScoreAnalysis, settings: Settings) -> bool:
        return settings.per_class

    @classmethod
    def choose(
        cls, score: Score, analysis: ScoreAnalysis, settings: Settings, goal: Goal | None
    ) -> Choice:
        typed = cls.typed_for_groups(score, settings)
        usual = score.from_typed(settings.fixed.get(None, -math.inf))
        classes = analysis.detector.classes
        goals = {n: goal_of(settings, cls.metrics, n) for n in classes if key_of(n) not in typed}
        thresholds, unmet = {name: typed.get(key_of(name), usual) for name in classes}, {}
        for name, class_goal in goals.items():
            try:
                if class_goal:
                    thresholds[name] = _best_for(analysis, name, class_goal, settings)
            except InputError as error:
                thresholds[name], unmet[name] = math.nan, error.message
        if len(unmet) == len(classes):
            raise InputError(
                f"No class can meet the goal. For {phrasing.quoted(name)}: {unmet[name]}"
            )
        policy = cls(score, tuple(thresholds.values()), classes)
        return Choice(policy, "goal" if any(goals.values()) else "hand", goal, unmet=unmet)

    @classmethod
    def adopt(cls, fixed: Policy, analysis: ScoreAnalysis, settings: Settings) -> Policy:
        if not isinstance(fixed, Abstain):
            return fixed
        classes = analysis.detector.classes
        return cls(fixed.score, fixed.thresholds * len(classes), classes)

    def checked_on(self, ranked: ScoreAnalysis, cuts: tuple[float, float], each: Parts) -> Parts:
        return {
            name: part for name, part in each.items() if not math.isnan(self.threshold_of(name))
        }

    def with_typed(self, typed: Mapping[str, float]) -> Self:
        """One threshold for all is where each class starts."""
        shared = typed.get(self.handles[0])
        start = {} if shared is None else dict.fromkeys(self.groups, shared)
        return super().with_typed(start | dict(typed))

    @property
    def by_handle(self) -> dict[str, float]:
        return self.own

    @property
    def by_owner(self) -> dict[str, float]:
        return self.by_handle

    def owner(self, handle: str) -> str:
        return handle

    def is_bound_by(self, name: str) -> bool:
        return True

    @property
    def brief(self) -> str:
        return "one for each class"

    @property
    def rule(self) -> str:
        return f"{self.score.words} reaches the threshold of the class that is predicted"

    def of_classes(self) -> dict[str, Estimates]:
        def estimate(threshold: float) -> Estimate:
            why = "it is never answered" if math.isnan(threshold) else "it is always answered"
            return Estimate(threshold) if math.isfinite(threshold) else undefined(why)

        return {name: {"threshold": estimate(t)} for name, t in self.by_handle.items()}

    @classmethod
    def from_numbers(cls, score: Score, numbers: Mapping[str, Any]) -> Self:
        return cls(score, ()).with_own(cls.own_in(numbers))

    def in_command(self, settings: Settings) -> Settings:
        typed = {name: self.score.as_typed(t) for name, t in self.by_handle.items()}
        return replace(
            settings, per_class=True, min_confidence=None, threshold={None: math.nan, **typed}
        )


def _best_for(analysis: ScoreAnalysis, name: str, goal: Goal, settings: Settings) -> float:
    if name not in analysis.parts(None):
        raise InputError("It is never predicted here.")
    return analysis.parts(None)[name].optimum(goal, settings.costs).threshold
