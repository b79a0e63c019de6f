"""What a policy's rule reads and gives. The one rule is judged on scores that are at hand, counted
on a table, and written out as code."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from evalcore.columns.formulas.expression import Expression, first_of, of
from evalcore.io.cells.labels import in_order, key_of
from evalcore.policy.score import Score
from evalcore.policy.zones import Zone
from evalcore.stats.scores import ScoreAnalysis

Outcome = Expression | str | np.int8 | None
Threshold = float | Expression  # the same in every row, or each row's own


@dataclass(frozen=True)
class Inputs(ABC):
    score: Score

    @abstractmethod
    def reaches(self, threshold: Threshold) -> Expression | None:
        """None if no row can."""

    @abstractmethod
    def by_answer(
        self, thresholds: Mapping[str, float], rule: Callable[[Threshold, str | None], Expression]
    ) -> Expression:
        """The rule with the threshold of each row's predicted class, and that class."""

    def read(self, expression: Expression) -> Expression:
        """For a rule that reads another column."""
        return expression

    def unscored(self) -> list[tuple[Expression, Outcome]]:
        """The first case of a rule."""
        return []

    def outcome(self, zone: Zone, label: str | None = None) -> Outcome:
        return np.int8(zone)

    def first_of(self, cases: list[tuple[Expression | None, Outcome]], last: Outcome) -> Expression:
        possible = [(test, outcome) for test, outcome in cases if test]
        return first_of([*self.unscored(), *possible], last)


@dataclass(frozen=True)
class AtHand(Inputs):
    """Scores that are read already, to zones."""

    analysis: ScoreAnalysis

    def reaches(self, threshold: Threshold) -> Expression:
        return of(">=", of("given", self.analysis.detector.scores), threshold * self.score.sign)

    def by_answer(
        self, thresholds: Mapping[str, float], rule: Callable[[Threshold, str | None], Expression]
    ) -> Expression:
        detector = self.analysis.detector
        each = np.array(list(_of_each(detector.classes, thresholds).values()))
        return rule(of("given", each[detector.answers]), None)

    def read(self, expression: Expression) -> Expression:
        return of("given", self.analysis.beside.values(expression))


class FromColumns(Inputs):
    """A table's own columns, to zones."""

    def reaches(self, threshold: Threshold) -> Expression | None:
        if isinstance(threshold, Expression):
            return of(">=" if self.score.sign > 0 else "<=", self.score.expression(), threshold)
        return self.score.reaches(threshold)

    def by_answer(
        self, thresholds: Mapping[str, float], rule: Callable[[Threshold, str | None], Expression]
    ) -> Expression:
        columns = self.score.columns
        names = in_order(thresholds if columns.pred else dict(columns.class_score))
        each = _of_each(names, thresholds)
        return first_of([(self.score.answers(name), rule(t, name)) for name, t in each.items()])

    def unscored(self) -> list[tuple[Expression, Outcome]]:
        return [(self.score.is_missing(), None)]


class InWords(FromColumns):
    """To the decision column: a zone's word or, of a model that may abstain, its answer."""

    def reaches(self, threshold: Threshold) -> Expression | None:
        """A class stays in the rule even if it is never answered, so that the column is text."""
        never = of("<", self.score.plain(), -math.inf) if self.score.positive is None else None
        return super().reaches(threshold) or never

    def outcome(self, zone: Zone, label: str | None = None) -> Outcome:
        if self.score.positive is not None:
            return zone.word
        return (label or self.score.answer()) if zone == Zone.ANSWER else None


def _of_each(classes: Iterable[str], thresholds: Mapping[str, float]) -> dict[str, float]:
    """A class that has none is never answered."""
    by_key = {key_of(name): threshold for name, threshold in thresholds.items()}
    return {name: by_key.get(key_of(name), math.nan) for name in classes}
