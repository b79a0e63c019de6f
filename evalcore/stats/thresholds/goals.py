"""What a threshold is chosen for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from evalcore import phrasing
from evalcore.stats.metrics import CHOOSABLE, Metric, metric_named
from evalcore.stats.thresholds.constraints import Constraint, parse_constraint


@dataclass(frozen=True)
class Goal:
    objective: Metric
    constraints: tuple[Constraint, ...] = ()
    guarantee: float | None = None

    @property
    def metrics(self) -> list[Metric]:
        return list(dict.fromkeys([self.objective, *(c.metric for c in self.constraints)]))

    @property
    def at_one_threshold(self) -> "Goal":
        """Without a limit on reviews, which takes two."""
        return replace(self, constraints=tuple(c for c in self.constraints if c.metric.parts))

    @property
    def capacity(self) -> tuple[Constraint, ...]:
        """Its limits on how many rows are flagged."""
        limits = (c for c in self.constraints if c.direction < 0 and not c.of)
        return tuple(c for c in limits if c.metric.name in ("flagged", "flagged_share"))

    @property
    def options(self) -> dict[str, Any]:
        rules = tuple(constraint.text for constraint in self.constraints)
        return {"optimize": self.objective.name, "subject_to": rules, "guarantee": self.guarantee}

    @property
    def phrase(self) -> str:
        text = f"{'best' if self.objective.better > 0 else 'lowest'} {self.objective.phrase}"
        text += f" with {phrasing.listed(map(str, self.constraints))}" if self.constraints else ""
        sure = phrasing.percent(self.guarantee or 0)
        return text + (
            f", guaranteed in the long run with {sure} confidence" if self.guarantee else ""
        )

    def __str__(self) -> str:
        return f"the {self.phrase}"


def parse_goal(
    optimize: str | None,
    subject_to: Iterable[str] = (),
    guarantee: float | None = None,
    among: Mapping[str, Metric] = CHOOSABLE,
) -> Goal:
    constraints = tuple(parse_constraint(text, among) for text in subject_to)
    if optimize:
        return Goal(metric_named(optimize, among), constraints, guarantee)
    limited = {constraint.metric.name for constraint in constraints}
    names = ("coverage", "accuracy") if "coverage" in among else ("recall", "precision")
    return Goal(
        among[next((n for n in names if n not in limited), names[0])], constraints, guarantee
    )
