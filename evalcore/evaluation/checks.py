"""Whether a constraint holds: on rows that it was not chosen on, or as a gate."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from evalcore.analysis.constraints import Constraint, parse_constraint
from evalcore.analysis.intervals import Estimate
from evalcore.policy.operating_point import OperatingPoint


@dataclass(frozen=True)
class Check:
    subject: str
    asked: Constraint
    estimate: Estimate
    scale: tuple[float, float] = (1, 1)  # these rows, and those that a limit on a count was set for
    where: str = ""  # the segment, fold or period, in words

    @property
    def constraint(self) -> Constraint:
        return self.asked.scaled(self.scale[0] / self.scale[1])

    @property
    def passed(self) -> bool:
        return bool(self.constraint.holds(self.estimate.value))

    @property
    def by_chance(self) -> bool:
        """The target lies within the interval, so a miss may be bad luck."""
        return not self.estimate.excludes(self.constraint.bound)

    def __str__(self) -> str:
        metric, target = self.asked.metric, self.asked.target
        if self.constraint != self.asked:
            scaled = metric.text(self.constraint.bound)
            target += f", which is {scaled} as the same share of these rows"
        subject = f"the number of {metric.phrase}" if metric.counts_rows else metric.phrase
        fact = f"{subject} is {metric.text(self.estimate.value)} against a target of {target}"
        if self.passed:
            return f"{fact}: it held."
        if not self.estimate.defined:
            return f"{fact}: {self.estimate.reason}."
        if self.by_chance:
            return f"{fact}: it was missed, though chance alone can explain that."
        return f"{fact}: it was missed, by more than chance explains."


def constraints_of(rules: Iterable[str], point: OperatingPoint) -> list[Constraint]:
    constraints = (parse_constraint(rule, point.policy.metrics) for rule in rules)
    return [c for c in constraints if c.metric.name != "cost" or point.stakes.costed]


def constraint_checks(rules: Iterable[str], point: OperatingPoint, set_for: float) -> list[Check]:
    """`set_for` is the size of the subset that the constraints were set for."""
    sizes = (point.analysis.sweep.total, set_for)
    return [
        Check(point.analysis.name, c, _estimate(c, point), sizes)
        for c in constraints_of(rules, point)
    ]


def _estimate(constraint: Constraint, point: OperatingPoint) -> Estimate:
    metric, cut, resampling = constraint.metric, point.policy.cut, point.analysis.resampling
    estimate = point.tally.estimates(cut, resampling, (metric,))[metric.name]
    if not metric.counts_rows:
        return estimate
    share = replace(metric, kind="rate", parts=lambda c: (getattr(c, metric.name), c.total))
    rate = point.tally.estimates(cut, resampling, (share,))[metric.name]
    low, high = ((end or 0) * point.analysis.sweep.total for end in (rate.low, rate.high))
    return replace(estimate, low=low, high=high, method=rate.method)
