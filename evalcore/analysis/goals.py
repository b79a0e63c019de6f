"""What a threshold is chosen for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from evalcore import phrasing
from evalcore.analysis.constraints import Constraint, parse_constraint
from evalcore.analysis.metrics import CHOOSABLE, Metric, metric_named
from evalcore.errors import InputError


@dataclass(frozen=True)
class Goal:
    objective: Metric
    constraints: tuple[Constraint, ...] = ()
    guarantee: float | None = None

    @property
    def metrics(self) -> list[Metric]:
        return list(dict.fromkeys([self.objective, *(c.metric for c in self.constraints)]))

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
        return text + f", guaranteed in the long run with {sure} confidence" * bool(self.guarantee)

    def __str__(self) -> str:
        return f"the {self.phrase}"


def parse_goal(
    optimize: str | None,
    subject_to: Iterable[str] = (),
    guarantee: float | None = None,
    among: Mapping[str, Metric] = CHOOSABLE,
) -> Goal:
    constraints = tuple(parse_constraint(text, among) for text in subject_to)
    if any(constraint.of for constraint in constraints):
        raise InputError(
            "A goal applies to each label by itself, so leave out the class or average."
        )
    if optimize:
        return Goal(metric_named(optimize, among), constraints, guarantee)
    limited = {constraint.metric.name for constraint in constraints}
    names = [n for n in ("recall", "precision", "coverage", "accuracy") if n in among]
    other_side = next((n for n in names if n not in limited), names[0])
    return Goal(among[other_side], constraints, guarantee)
