"""What a policy's rule reads and gives. The one rule is judged on scores that are at hand, counted
on a table, and written out as code."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evalcore.columns.formulas.expression import Expression, first_of, is_label, of, same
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
    def by_group(
        self, column: str | None, own: Mapping[str, float], shared: float, rule: "Rule"
    ) -> Expression:
        """The rule with the threshold of each row's group: its value in a column or, without one,
        its predicted class."""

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


Rule = Callable[[Inputs, Threshold, str | None], Any]  # the last is the predicted class


@dataclass(frozen=True)
class AtHand(Inputs):
    """Scores that are read already, to zones."""

    analysis: ScoreAnalysis

    def reaches(self, threshold: Threshold) -> Expression:
        return of(">=", of("given", self.analysis.detector.scores), threshold * self.score.sign)

    def by_group(
        self, column: str | None, own: Mapping[str, float], shared: float, rule: Rule
    ) -> Expression:
        grouping = self.analysis.grouping(column)
        each = np.array(list(_of_each(grouping.labels, own, shared).values()))
        return rule(self, of("given", each[grouping.codes]), None)

    def read(self, expression: Expression) -> Expression:
        return of("given", self.analysis.beside.values(expression))


@dataclass(frozen=True)
class FromColumns(Inputs):
    """A table's own columns, to zones."""

    has_score: bool = False  # an outer case has dealt with the rows that have none

    def first_of(self, cases: list[tuple[Expression | None, Outcome]], last: Outcome) -> Any:
        is_constant = self.has_score and not any(test for test, _ in cases)
        return last if is_constant else super().first_of(cases, last)

    def reaches(self, threshold: Threshold) -> Expression | None:
        if isinstance(threshold, Expression):
            return of(">=" if self.score.sign > 0 else "<=", self.score.expression(), threshold)
        return self.score.reaches(threshold)

    def by_group(
        self, column: str | None, own: Mapping[str, float], shared: float, rule: Rule
    ) -> Expression:
        if column is None:
            columns = self.score.columns
            names = in_order(own if columns.pred else dict(columns.class_score))
            each = _of_each(names, own, shared).items()
            return first_of([(self.score.answers(name), rule(self, t, name)) for name, t in each])
        by_key, scored = {key_of(name): t for name, t in own.items()}, replace(self, has_score=True)
        cases = [(is_label(column, [key]), rule(scored, t, None)) for key, t in by_key.items()]
        written = first_of([*self.unscored(), *cases], rule(scored, shared, None))
        return same(rule(self, of("by_label", column, by_key, shared), None), written)

    def unscored(self) -> list[tuple[Expression, Outcome]]:
        return [] if self.has_score else [(self.score.is_missing(), None)]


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


def _of_each(groups: Iterable[str], own: Mapping[str, float], shared: float) -> dict[str, float]:
    by_key = {key_of(name): threshold for name, threshold in own.items()}
    return {name: by_key.get(key_of(name), shared) for name in groups}
