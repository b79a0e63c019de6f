"""Answer when the confidence reaches the threshold of the class that is predicted."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from evalcore import phrasing
from evalcore.columns.formulas.expression import Expression, first_of
from evalcore.errors import InputError
from evalcore.io.cells.labels import in_order, key_of
from evalcore.options import Settings
from evalcore.parsing import parse_threshold
from evalcore.policy.families import Abstaining
from evalcore.policy.goals import goal_of
from evalcore.policy.kinds.abstain import Abstain
from evalcore.policy.policy import Choice, Policy
from evalcore.policy.score import Score
from evalcore.policy.zones import Zone
from evalcore.predictions import Array, Detector
from evalcore.stats.goals import Goal
from evalcore.stats.intervals import Estimate, Estimates, undefined
from evalcore.stats.metrics import ABSTAINING
from evalcore.stats.scores import ScoreAnalysis


@dataclass(frozen=True, eq=False)
class PerClass(Abstaining):
    """A class whose threshold is NaN, or that it has never met, is not answered."""

    classes: tuple[str, ...] = ()  # one for each threshold

    kind = "per_class"
    metrics = ABSTAINING | {
        "precision": replace(ABSTAINING["accuracy"], name="precision", label="Precision")
    }
    measured = tuple(metrics.values())

    @cached_property
    def _identity(self) -> tuple[object, ...]:
        answered = frozenset((key, t) for key, t in self._by_key.items() if not math.isnan(t))
        return self.kind, self.score, answered

    @cached_property
    def _by_key(self) -> dict[str, float]:
        return {key_of(name): threshold for name, threshold in self.by_class.items()}

    @classmethod
    def wanted(cls, analysis: ScoreAnalysis, settings: Settings) -> bool:
        return settings.per_class

    @classmethod
    def choose(
        cls, score: Score, analysis: ScoreAnalysis, settings: Settings, goal: Goal | None
    ) -> Choice:
        typed = {key_of(n): score.from_typed(t) for n, t in settings.fixed.items() if n is not None}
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

    def decide(self, detector: Detector) -> Array:
        assert detector.answers is not None
        cuts = np.array([self._by_key.get(key_of(name), math.nan) for name in detector.classes])
        answered = detector.scores >= cuts[detector.answers]
        return np.where(answered, Zone.ANSWER, Zone.PASS_ON).astype(np.int8)

    def decision(self) -> Expression:
        columns = self.score.columns
        names = in_order(self.classes if columns.pred else dict(columns.class_score))
        thresholds = {name: self._by_key.get(key_of(name), math.nan) for name in names}
        return first_of(
            [
                (self.score.answers(name), self.answer_from(t, name))
                for name, t in thresholds.items()
            ]
        )

    @property
    def slides(self) -> bool:
        return False

    @property
    def by_class(self) -> dict[str, float]:
        return dict(zip(self.classes, self.thresholds, strict=True))

    @property
    def by_handle(self) -> dict[str, float]:
        return self.by_class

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

        return {name: {"threshold": estimate(t)} for name, t in self.by_class.items()}

    def numbers(self) -> dict[str, Any]:
        return {"thresholds": super().numbers()}

    @classmethod
    def from_numbers(cls, score: Score, numbers: Mapping[str, Any]) -> Self:
        texts = numbers["thresholds"]
        thresholds = tuple(parse_threshold(name, text) for name, text in texts.items())
        return cls(score, thresholds, tuple(map(str, texts)))

    def in_command(self, settings: Settings) -> Settings:
        typed = {name: self.score.as_typed(t) for name, t in self.by_class.items()}
        return replace(
            settings, per_class=True, min_confidence=None, threshold={None: math.nan, **typed}
        )


def _best_for(analysis: ScoreAnalysis, name: str, goal: Goal, settings: Settings) -> float:
    if name not in analysis.by_answer:
        raise InputError("It is never predicted here.")
    return analysis.by_answer[name].optimum(goal, settings.costs).threshold
