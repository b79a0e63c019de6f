"""Whether a constraint holds: on rows that it was not chosen on, or as a gate."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from evalcore import phrasing
from evalcore.policy.goals import LOWER
from evalcore.policy.operating_point import OperatingPoint
from evalcore.stats.bounds import UNKNOWN
from evalcore.stats.intervals import Estimate, Estimates
from evalcore.stats.metrics import METRICS
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.thresholds.constraints import Constraint, parse_constraint


@dataclass(frozen=True)
class Check:
    subject: str
    asked: Constraint
    estimate: Estimate
    scale: tuple[float, float] = (1, 1)  # these rows, and those that a limit on a count was set for
    where: str = ""  # the segment, fold or period, in words
    whole_interval: bool = False

    @property
    def constraint(self) -> Constraint:
        return self.asked.scaled(self.scale[0] / self.scale[1])

    def as_far_as_known(self, figures: Estimates) -> "Check":
        """Where some rows are unknown, only the overall figures have their ranges."""
        known = {} if self.asked.of else figures
        return replace(self, estimate=known.get(self.asked.metric.name, UNKNOWN))

    @property
    def passed(self) -> bool:
        return bool(self.constraint.holds(self.decisive))

    @property
    def decisive(self) -> float:
        """The value; or the end of its interval, or of its range, that is nearest to failing."""
        if not self.whole_interval and self.estimate.method != "bounds":
            return self.estimate.value
        end = self.estimate.low if self.asked.direction > 0 else self.estimate.high
        return math.nan if end is None else end

    @property
    def requirement(self) -> str:
        constraint = self.constraint
        if self.where and constraint.of:  # the brackets name the group last, and `where` has it
            constraint = replace(constraint, of=constraint.of.rpartition(";")[0].strip() or None)
        over = " over the whole 95% CI" if self.whole_interval else ""
        return f"{constraint}{self.where}{over}"

    @property
    def shown(self) -> str:
        if self.estimate.method == "bounds":
            end = self.asked.metric.text_beside(self.decisive, self.constraint.bound)
            return f"possibly as {'low' if self.asked.direction > 0 else 'high'} as {end}"
        text = self.asked.metric.text_beside(self.estimate.value, self.constraint.bound)
        if self.asked.relative and self.estimate.defined:
            text = f"{'+' if self.estimate.value > 0 else ''}{text} against the baseline"
        if self.whole_interval and not math.isnan(self.decisive):
            end = self.asked.metric.text_beside(self.decisive, self.constraint.bound)
            text += f", with a 95% CI {'down' if self.asked.direction > 0 else 'up'} to {end}"
        return text

    @property
    def by_chance(self) -> bool:
        """The target lies within the interval, so a miss may be bad luck."""
        return not self.estimate.excludes(self.constraint.bound)

    def __str__(self) -> str:
        metric, target = self.asked.metric, self.asked.target
        if (scaled := metric.text(self.constraint.bound)) != metric.text(self.asked.bound):
            target += f", which is {scaled} as the same share of these rows"
        subject = f"the number of {metric.phrase}" if metric.counts_rows else metric.phrase
        if self.asked.of:
            subject += (
                f" {LOWER}" if self.asked.of == LOWER else f" for {phrasing.quoted(self.asked.of)}"
            )
        fact = f"{subject} is {self.shown} against a target of {target}"
        if self.passed:
            return f"{fact}: it held."
        if not self.estimate.defined:
            return f"{fact}: {self.estimate.reason}."
        if self.by_chance:
            return f"{fact}: it was missed, though chance alone can explain that."
        return f"{fact}: it was missed, by more than chance explains."


def constraints_of(rules: Iterable[str], point: OperatingPoint, part: str = "") -> list[Constraint]:
    """Those that are for this label or, with `part`, for one class or the lower threshold."""
    every = [parse_constraint(rule, {**METRICS, **point.policy.metrics}) for rule in rules]
    every = [c for c in every if c.of == LOWER] if part == LOWER else every
    applying = point.policy.constraints_on(every, part)
    known = [c for c in applying if c.metric.parts or c.metric.name in point.estimates]
    return [c for c in known if c.metric.name != "cost" or point.costs.costed]


def constraint_checks(rules: Iterable[str], point: OperatingPoint, set_for: float) -> list[Check]:
    """`set_for` is the size of the subset that the constraints were set for."""
    sizes, rules = (point.analysis.size, set_for), list(rules)
    return [
        Check(
            point.analysis.name,
            replace(c, of=part or None),
            _estimate(c, point, analysis, cut),
            sizes,
        )
        for part, (analysis, cut) in point.parts.items()
        for c in constraints_of(rules, point, part)
    ]


def _estimate(
    constraint: Constraint, point: OperatingPoint, analysis: ScoreAnalysis, cut: float
) -> Estimate:
    metric, tally = constraint.metric, analysis.tally(point.costs)
    if not metric.parts or metric.name == "cost":
        return point.estimates[metric.name]
    estimate = tally.estimates(cut, (metric,))[metric.name]
    if not metric.counts_rows:
        return estimate
    share = replace(metric, kind="rate", parts=lambda c: (getattr(c, metric.name), c.total))
    rate = tally.estimates(cut, (share,))[metric.name]
    low, high = ((end or 0) * analysis.sweep.total for end in (rate.low, rate.high))
    return replace(estimate, low=low, high=high, method=rate.method)
