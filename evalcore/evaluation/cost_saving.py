"""What a policy saves, against doing without the model."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from evalcore.evaluation.gates.checks import constraints_of
from evalcore.policy.goals import LOWER
from evalcore.policy.operating_point import OperatingPoint
from evalcore.stats.sweep import NOBODY


@dataclass(frozen=True)
class Saving:
    cost: float
    baseline: Literal["nobody", "everybody"]  # who is flagged without the model
    baseline_cost: float
    barred: bool  # the other extreme would be cheaper, but a constraint rules it out

    @property
    def amount(self) -> float:
        return self.baseline_cost - self.cost


def cost_saving(point: OperatingPoint, rules: Iterable[str], set_for: float) -> Saving | None:
    if not point.costs.costed:
        return None
    scale = point.analysis.size / set_for
    rules = list(rules)
    both = constraints_of(rules, point) + constraints_of(rules, point, LOWER)
    limits = [c.scaled(scale) for c in both if c.metric.parts]
    nobody, everybody = point.tally.at(NOBODY), point.tally.at(-math.inf)
    allowed = [
        end
        for end in (nobody, everybody)
        if all(c.holds(point.tally.as_limited(c.metric, end)) for c in limits)
    ]
    baseline = min(allowed, key=lambda end: end.cost, default=nobody)
    return Saving(
        point.estimates["cost"].value,
        "nobody" if baseline is nobody else "everybody",
        float(baseline.cost),
        bool(baseline.cost > min(nobody.cost, everybody.cost)),
    )
