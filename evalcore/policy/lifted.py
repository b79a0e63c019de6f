"""One threshold, lifted over groups of rows: the predicted classes, or the values of a column."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from evalcore.columns.formulas.expression import Expression
from evalcore.io.cells.labels import key_of
from evalcore.options import Settings
from evalcore.parsing import parse_threshold, threshold_text
from evalcore.policy.inputs import Inputs, InWords, Outcome, Threshold
from evalcore.policy.policy import Parts, Policy
from evalcore.policy.score import Score
from evalcore.stats.scores import ScoreAnalysis


@dataclass(frozen=True, eq=False)
class Lifted(Policy):
    """Its last thresholds are those of `groups`. Any other group gets the `shared` one."""

    groups: tuple[str, ...] = ()
    grouped_by: str | None = None  # a column; None is the predicted class

    @property
    def column(self) -> str | None:
        return self.grouped_by

    @property
    def shared(self) -> float:
        return math.nan

    @cached_property
    def own(self) -> dict[str, float]:
        first = len(self.thresholds) - len(self.groups)
        return dict(zip(self.groups, self.thresholds[first:], strict=True))

    @cached_property
    def _by_key(self) -> dict[str, float]:
        return {key_of(group): threshold for group, threshold in self.own.items()}

    def threshold_of(self, group: str) -> float:
        return self._by_key.get(key_of(group), self.shared)

    @cached_property
    def _identity(self) -> tuple[object, ...]:
        shared = repr(self.shared)
        own = frozenset((key, repr(t)) for key, t in self._by_key.items() if repr(t) != shared)
        return self.kind, self.score, key_of(self.grouped_by), shared, own

    @classmethod
    def typed_for_groups(cls, score: Score, settings: Settings) -> dict[str, float]:
        """By each group's key."""
        typed = settings.fixed.items()
        return {key_of(name): score.from_typed(t) for name, t in typed if name is not None}

    def with_own(self, own: Mapping[str, float]) -> Self:
        first = self.thresholds[: len(self.thresholds) - len(self.groups)]
        return replace(self, thresholds=(*first, *own.values()), groups=tuple(own))

    def decision(self, inputs: Inputs | None = None) -> Expression:
        def rule(given: Inputs, threshold: Threshold, label: str | None) -> Outcome:
            reached = given.reaches(threshold), given.outcome(self.zones[0], label)
            return given.first_of([reached], given.outcome(self.zones[1]))

        return (inputs or InWords(self.score)).by_group(
            self.grouped_by, self.own, self.shared, rule
        )

    def in_groups(self, analysis: ScoreAnalysis, cut: float | None = None) -> Parts:
        """Each group's rows at its threshold; or at `cut`, if they are scored by their zones."""
        return {
            group: (rows, self.threshold_of(group) * self.score.sign if cut is None else cut)
            for group, rows in analysis.parts(self.grouped_by).items()
        }

    @property
    def slides(self) -> bool:
        return False

    def numbers(self) -> dict[str, Any]:
        return {"thresholds": {group: threshold_text(t) for group, t in self.own.items()}}

    @classmethod
    def own_in(cls, numbers: Mapping[str, Any]) -> dict[str, float]:
        return {str(n): parse_threshold(n, text) for n, text in numbers["thresholds"].items()}
