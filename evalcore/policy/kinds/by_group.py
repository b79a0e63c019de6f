"""Flag a row when its score reaches the threshold of its group."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from evalcore import phrasing
from evalcore.columns.predictions.groupings import MISSING
from evalcore.errors import InputError
from evalcore.io.cells.labels import key_of
from evalcore.options import Settings
from evalcore.parsing import parse_threshold, threshold_text
from evalcore.policy.families import Flagging
from evalcore.policy.goals import NEEDS_A_LIMIT, constraints_of_group, group_in
from evalcore.policy.kinds.threshold import Threshold
from evalcore.policy.lifted import Lifted
from evalcore.policy.policy import Choice, Parts, Policy
from evalcore.policy.score import Score
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.thresholds.constraints import Constraint
from evalcore.stats.thresholds.goals import Goal
from evalcore.stats.thresholds.group_search import Options, best_together, options_at
from evalcore.stats.thresholds.search import meeting

FEWEST_TO_TUNE = 10  # positives, and negatives


@dataclass(frozen=True, eq=False)
class ByGroup(Lifted, Flagging):
    """Its first threshold is the shared one."""

    kind = "by_group"

    @classmethod
    def wanted(cls, analysis: ScoreAnalysis, settings: Settings) -> bool:
        return bool(settings.threshold_by)

    @classmethod
    def choose(
        cls, score: Score, analysis: ScoreAnalysis, settings: Settings, goal: Goal | None
    ) -> Choice:
        plain = Threshold.choose(score, analysis, settings, None)
        policy = cls.adopt(plain.policy, analysis, settings)
        assert isinstance(policy, ByGroup)
        if goal is None:
            return Choice(policy, "hand" if policy.groups else plain.how)
        shared = _shared(analysis, settings, goal)
        policy = policy if shared is None else policy.moved(cls.handles[0], analysis.raw(shared))
        return Choice(policy._for_goal(analysis, settings, goal), "goal", goal)

    @classmethod
    def adopt(cls, fixed: Policy, analysis: ScoreAnalysis, settings: Settings) -> Policy:
        """With the thresholds that were typed for single groups."""
        column, typed = settings.threshold_by, cls.typed_for_groups(fixed.score, settings)
        if fixed.reviews:
            raise InputError("That policy has a band for review, which groups can't have.")
        if not (isinstance(fixed, ByGroup) and key_of(fixed.grouped_by) == key_of(column)):
            fixed = cls(fixed.score, fixed.thresholds[:1], (), column)
        groups = (group for group in analysis.parts(column) if key_of(group) in typed)
        return fixed.with_typed({fixed.handle_of(g): typed[key_of(g)] for g in groups})

    def _for_goal(self, analysis: ScoreAnalysis, settings: Settings, goal: Goal) -> Self:
        """The thresholds that it has already stay, and so use up their part of a budget."""
        column, tuned = self.grouped_by or "", {}
        whole = replace(goal, constraints=tuple(c for c in goal.constraints if not c.of))
        _require_searchable(whole, analysis)
        named = {key_of(group_in(constraint, column)) for constraint in goal.constraints}
        options: list[Options] = []
        for group, (rows, cut) in self.in_groups(analysis).items():
            tally, is_free = rows.tally(settings.costs), group != MISSING and group not in self.own
            if is_free and (_is_tunable(rows) or key_of(group) in named):
                own = constraints_of_group(goal.constraints, column, group)
                tuned[group] = len(options)
                options.append(
                    _allowed(rows, settings, Goal(goal.objective, own, goal.guarantee), group)
                )
            else:
                options.append(options_at(tally, tally.at(np.array([cut]))))
        cuts = best_together(options, replace(whole, guarantee=None), settings.beta)
        if cuts is None:
            raise InputError(
                f"No thresholds by {phrasing.quoted(column)} give "
                f"{phrasing.listed(map(str, goal.constraints))}. Loosen the goal."
            )
        return self.with_typed({self.handle_of(g): analysis.raw(cuts[i]) for g, i in tuned.items()})

    @property
    def shared(self) -> float:
        return self.thresholds[0]

    def handle_of(self, group: str) -> str:
        return f"{self.grouped_by}={group}"

    @property
    def by_handle(self) -> dict[str, float]:
        return {self.handles[0]: self.shared} | {self.handle_of(g): t for g, t in self.own.items()}

    def owner(self, handle: str) -> str:
        return self.score.name if handle in self.handles else handle[len(self.handle_of("")) :]

    def moved(self, handle: str, threshold: float) -> Self:
        return self.with_typed({handle: threshold})

    def with_typed(self, typed: Mapping[str, float]) -> Self:
        """A group that had the shared threshold gets one of its own."""
        own = {key_of(group): (group, t) for group, t in self.own.items()}
        for handle in (h for h in typed if h.startswith(self.handle_of(""))):
            own[key_of(self.owner(handle))] = self.owner(handle), typed[handle]
        shared = typed.get(self.handles[0], self.shared)
        return replace(self, thresholds=(shared,), groups=()).with_own(dict(own.values()))

    def for_any_float(self, on_a_score: bool = False) -> Self:
        each = {h: Threshold(self.score, (t,)) for h, t in self.by_handle.items()}
        return self.with_typed({h: p.for_any_float(on_a_score).threshold for h, p in each.items()})

    def checked_on(self, ranked: ScoreAnalysis, cuts: tuple[float, float], each: Parts) -> Parts:
        groups = {self.handle_of(group): part for group, part in each.items() if group != MISSING}
        return {"": (ranked, cuts[0]), **groups}

    def constraints_on(self, every: list[Constraint], part: str) -> list[Constraint]:
        if part.startswith(self.handle_of("")):
            return list(constraints_of_group(every, self.grouped_by or "", self.owner(part)))
        return super().constraints_on(every, part)

    def is_bound_by(self, name: str) -> bool:
        return name.casefold().startswith(self.handle_of("").casefold()) or super().is_bound_by(
            name
        )

    @property
    def brief(self) -> str:
        return f"one for each {self.grouped_by}"

    @property
    def rule(self) -> str:
        return f"{self.score.words} {self.operator} the threshold of its {self.grouped_by}"

    def numbers(self) -> dict[str, Any]:
        return {
            "column": self.grouped_by,
            "shared": threshold_text(self.shared),
            **super().numbers(),
        }

    @classmethod
    def from_numbers(cls, score: Score, numbers: Mapping[str, Any]) -> Self:
        shared = parse_threshold("shared", numbers["shared"])
        return cls(score, (shared,), (), str(numbers["column"])).with_own(cls.own_in(numbers))


def _is_tunable(rows: ScoreAnalysis) -> bool:
    sizes = ((s.design.count, len(s.scores)) for s in rows.sweep.sides)
    return all((size if count is None else count.sum()) >= FEWEST_TO_TUNE for count, size in sizes)


def _shared(analysis: ScoreAnalysis, settings: Settings, goal: Goal) -> float | None:
    """The best one threshold for the goal, with a rate for each group read as one for them all."""
    column = settings.threshold_by or ""
    whole = tuple(c for c in goal.constraints if not c.of)
    of_each = (c for c in goal.constraints if group_in(c, column) == "*")
    rates = tuple(replace(c, of=None) for c in of_each if c.metric.kind != "amount")
    for limits in (whole + rates, whole, Goal(goal.objective, whole).capacity):
        with suppress(InputError):
            if limits or goal.objective.name not in NEEDS_A_LIMIT:
                return analysis.optimum(Goal(goal.objective, limits), settings.costs).threshold
    return None


def _require_searchable(whole: Goal, analysis: ScoreAnalysis) -> None:
    if any(metric.name == "net_benefit" for metric in whole.metrics):
        raise InputError("Net benefit is for one threshold. Choose another metric, such as cost.")
    has_a_rate = any(
        c.metric.kind != "amount" and c.metric.among != "rows" for c in whole.constraints
    )
    if whole.guarantee and (has_a_rate or analysis.sweep.sample):
        raise InputError(
            "With a threshold for each group, only each group's own rate can be guaranteed, at the "
            "file's own prevalence. Put the constraint on each group, or drop the guarantee."
        )


def _allowed(rows: ScoreAnalysis, settings: Settings, goal: Goal, group: str) -> Options:
    tally = rows.tally(settings.costs)
    counts = tally.counts(tally.sweep.every)
    try:
        allowed = meeting(tally, counts, goal)
        if not allowed.any():
            rows.optimum(goal, settings.costs)  # it says how near one can get
    except InputError as error:
        raise InputError(f"In {phrasing.quoted(group)}: {error.message}") from None
    return options_at(tally, counts, allowed)
