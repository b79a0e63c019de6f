"""Thresholds worth a look besides the chosen one."""

from contextlib import suppress
from dataclasses import replace

from evalcore.caching import cached
from evalcore.errors import InputError
from evalcore.options import Costs
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.thresholds.constraints import Constraint
from evalcore.stats.thresholds.goals import Goal, parse_goal

_COMMON_GOALS = (
    *map(parse_goal, ("f1", "fbeta", "youden", "mcc")),
    *(parse_goal("precision", [rule]) for rule in ("recall>=0.8", "recall>=0.9")),
    *(parse_goal("recall", [rule]) for rule in ("precision>=0.8", "fpr<=0.01")),
)


@cached()
def common_choices(
    analysis: ScoreAnalysis, costs: Costs, capacity: tuple[Constraint, ...]
) -> dict[Goal, float]:
    """The best threshold under each common goal that can be met within the limit on alerts."""
    thresholds = {}
    for goal in (*_COMMON_GOALS, *([parse_goal("cost")] if costs.costed else [])):
        goal = replace(goal, constraints=goal.constraints + capacity)
        with suppress(InputError):
            thresholds[goal] = analysis.optimum(goal, costs).threshold
    return thresholds


def without_guarantee(analysis: ScoreAnalysis, goal: Goal, costs: Costs) -> float:
    return analysis.optimum(replace(goal, guarantee=None), costs).threshold
