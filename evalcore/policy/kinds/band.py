"""Flag from one threshold up, clear below a lower one, and have a person review the rest."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.options import Costs, Settings
from evalcore.parsing import threshold_text
from evalcore.policy.families import Flagging
from evalcore.policy.kinds.threshold import Threshold
from evalcore.policy.policy import Choice, Policy
from evalcore.policy.score import Score
from evalcore.policy.zones import Zone
from evalcore.stats.intervals import Estimate, Estimates, undefined
from evalcore.stats.metrics import CHOOSABLE, METRICS
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.thresholds import band_search
from evalcore.stats.thresholds.constraints import Constraint, parse_constraint
from evalcore.stats.thresholds.goals import Goal
from evalcore.stats.thresholds.search import meeting


@dataclass(frozen=True, eq=False)
class Band(Flagging):
    kind = "band"
    handles = ("threshold", "lower_threshold")
    zones = (Zone.FLAG, Zone.REVIEW, Zone.CLEAR)
    metrics = CHOOSABLE | {"reviewed": METRICS["reviewed"]}
    verified = (
        "flagged",
        "fp",
        "precision",
        "reviewed",
        "reviewed_positives",
        "cleared_positives",
        "cost",
    )
    compared = ("tp", "fp", "reviewed", "cleared_positives", "precision", "recall")

    def __post_init__(self) -> None:
        upper, lower = self.cuts
        if lower > upper or (math.isnan(lower) and not math.isnan(upper)):
            raise InputError(
                f"The lower threshold, {threshold_text(self.lower)}, must not flag fewer rows than "
                f"the threshold, {threshold_text(self.threshold)}. Swap them, or move one."
            )

    @property
    def lower(self) -> float:
        return self.thresholds[1]

    @classmethod
    def wanted(cls, analysis: ScoreAnalysis, settings: Settings) -> bool:
        limited = any(
            parse_constraint(rule, METRICS).metric.name == "reviewed"
            for rule in settings.subject_to
        )
        return _sets_lower(settings, analysis.name) or settings.cost_review is not None or limited

    @classmethod
    def choose(
        cls, score: Score, analysis: ScoreAnalysis, settings: Settings, goal: Goal | None
    ) -> Choice:
        lower, target, limit = _asked_of_lower(score, settings, goal)
        if goal and goal.objective.name == "cost":
            cut = None if lower is None else analysis.raw(lower)
            pair = _by_cost(analysis, settings.costs, goal, target, limit, cut)
            return Choice(cls(score, tuple(map(analysis.raw, pair))), "goal", goal)
        upper = Threshold.choose(score, analysis, settings, goal)
        band = cls._under(upper.policy, analysis, settings, goal)
        return replace(upper, policy=band, how="hand" if upper.how == "default" else upper.how)

    @classmethod
    def adopt(cls, fixed: Policy, analysis: ScoreAnalysis, settings: Settings) -> Policy:
        new_lower = isinstance(fixed, Band) and _sets_lower(settings, analysis.name)
        if new_lower or isinstance(fixed, Threshold):
            return cls._under(fixed, analysis, settings, None)
        return fixed

    @classmethod
    def _under(
        cls, upper: Policy, analysis: ScoreAnalysis, settings: Settings, goal: Goal | None
    ) -> Self:
        lower, target, limit = _asked_of_lower(upper.score, settings, goal)
        if lower is None:
            lower = analysis.raw(_below(upper.cuts[0], analysis, settings.costs, target, limit))
        return cls(upper.score, (upper.threshold, lower))

    @property
    def brief(self) -> str:
        if math.isnan(self.lower):
            return f"{phrasing.threshold(self.threshold)}; no review"
        return f"{phrasing.threshold(self.threshold)}; review from {phrasing.threshold(self.lower)}"

    @property
    def rule(self) -> str:
        if math.isnan(self.lower):
            return super().rule
        review = f"{self.score.words} {self.operator} {phrasing.exact(self.lower)}"
        return f"{super().rule}; otherwise review it when {review}, and clear the rest"

    def described(self) -> Estimates:
        reviews = math.isfinite(self.lower)
        lower = Estimate(self.lower) if reviews else undefined("nobody is reviewed")
        return super().described() | {"lower_threshold": lower}

    def in_command(self, settings: Settings) -> Settings:
        upper = Threshold(self.score, (self.threshold,)).in_command(settings)
        if settings.lower_subject_to:
            return upper
        lower = {self.score.name: self.score.as_typed(self.lower)}
        return replace(upper, lower_threshold=dict(settings.lower_threshold) | lower)


def _sets_lower(settings: Settings, name: str) -> bool:
    return settings.sets_lower(name) or bool(settings.lower_subject_to)


def _asked_of_lower(
    score: Score, settings: Settings, goal: Goal | None
) -> tuple[float | None, Goal | None, Constraint | None]:
    """The lower threshold that was typed, its target, and the limit on reviews."""
    typed = dict(settings.lower_threshold)
    lower, target = score.typed_threshold(typed), _lower_goal(settings)
    limits = [c for c in goal.constraints if not c.metric.parts] if goal else []
    if any(c.direction > 0 for c in limits) or (goal and not goal.objective.parts):
        raise InputError("The number of reviews can be limited, as in reviewed<=100, and no more.")
    if score.name in typed:  # the other models may still follow a target
        return lower, None, None
    if lower is not None and (target or limits):
        raise InputError(
            "A lower threshold is either fixed or chosen for a target. Keep one of the two."
        )
    return lower, target, min(limits, key=lambda c: c.bound, default=None)


def _lower_goal(settings: Settings) -> Goal | None:
    rules = tuple(parse_constraint(rule, CHOOSABLE) for rule in settings.lower_subject_to)
    return Goal(CHOOSABLE["flagged"], rules, settings.guarantee) if rules else None


def _by_cost(
    analysis: ScoreAnalysis,
    costs: Costs,
    goal: Goal,
    rules: Goal | None,
    limit: Constraint | None,
    lower: float | None,
) -> tuple[float, float]:
    if costs.cost_review is None and not (limit or rules or lower is not None):
        raise InputError(
            "Choosing both thresholds by cost needs the cost of a review.", "--cost-review"
        )
    tally, review, goal = analysis.tally(costs), costs.cost_review or 0.0, goal.at_one_threshold
    steps = band_search.candidates(
        tally, review, not (goal.constraints or rules or lower is not None), limit
    )
    if lower is not None:
        steps = tally.sweep.at(np.append(steps.thresholds[~(steps.thresholds <= lower)], lower))
    upper_ok, lower_ok = np.ones((2, len(steps.tp)), bool)
    if goal.constraints or rules:
        counts = tally.counts(steps)
        upper_ok = meeting(
            tally, counts, goal if goal.constraints else replace(goal, guarantee=None)
        )
        lower_ok = meeting(tally, counts, rules) if rules else lower_ok
    lower_ok[:-1] &= lower is None
    pair = band_search.cheapest_pair(tally, steps, review, (upper_ok, lower_ok), limit)
    if pair is None:
        wanted = [*goal.constraints, *(rules.constraints if rules else ()), *filter(None, [limit])]
        raise InputError(
            f"No pair of thresholds gives {phrasing.listed(map(str, wanted))}. Loosen the goal."
        )
    return pair


def _below(
    upper: float,
    analysis: ScoreAnalysis,
    costs: Costs,
    rules: Goal | None,
    limit: Constraint | None,
) -> float:
    """The lower threshold: the highest that meets its targets, the lowest that the reviewers have
    time for, or else the cheapest."""
    # If the targets can't be met, this says how near one can get.
    if rules and (highest := analysis.optimum(rules, costs).threshold) <= upper and not limit:
        return highest
    tally = analysis.tally(costs)
    every = tally.sweep.every.thresholds
    counts = tally.at(np.append(upper, every[1:][~(every[1:] >= upper)]))
    reviewed = counts.flagged - counts.flagged[0]
    room = np.ones(len(reviewed), bool) if limit is None else limit.holds(reviewed)
    if rules:
        allowed = meeting(tally, tally.counts(tally.sweep.every), rules)
        met = np.flatnonzero(
            allowed[
                np.searchsorted(tally.sweep.every.tp + tally.sweep.every.fp, counts.flagged - 1e-9)
            ]
        )
        wanted = phrasing.listed(map(str, rules.constraints))
        if not len(met):
            raise InputError(
                f"No lower threshold under the threshold gives {wanted}. Loosen that target."
            )
        if not room[met[0]]:
            raise InputError(
                f"Reaching {wanted} takes {phrasing.amount(reviewed[met[0]])} reviews, and the "
                f"limit is {phrasing.amount(limit.bound if limit else 0)}. Loosen one."
            )
        return float(counts.threshold[met[0]])
    if limit:
        found = counts.tp[: max(int(room.sum()), 1)]
        return float(counts.threshold[found.argmax()])
    if not tally.prices:
        raise InputError(
            "A review's cost goes with those of a false positive and a false negative.",
            "--cost-fp and --cost-fn",
        )
    misses = replace(tally, prices=(0.0, tally.prices[1])).at(counts.threshold).cost
    return float(counts.threshold[(misses + (costs.cost_review or 0) * reviewed).argmin()])
