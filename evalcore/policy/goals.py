"""The goal that the settings give each model, label or class."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from evalcore.io.cells.labels import key_of
from evalcore.options import Settings
from evalcore.stats.metrics import METRICS, Metric
from evalcore.stats.thresholds.constraints import Constraint, parse_constraint
from evalcore.stats.thresholds.goals import Goal, parse_goal

LOWER = "at the lower threshold"  # in a constraint's brackets, for one on the lower threshold
NEEDS_A_LIMIT = ("recall", "precision", "specificity")  # alone, each is best at an extreme


def constraints_for(constraints: list[Constraint], name: str | None) -> list[Constraint]:
    """One that names the label or class takes the place of a general one on the same metric."""
    specific = [
        replace(c, of=None) for c in constraints if c.of and name and key_of(c.of) == key_of(name)
    ]
    replaced = {(c.metric.name, c.direction) for c in specific}
    return [
        c for c in constraints if not c.of and (c.metric.name, c.direction) not in replaced
    ] + specific


def group_in(constraint: Constraint, column: str | None) -> str | None:
    """The group that it is for, as in recall[country=DE]; or * for each."""
    start = f"{column}=".casefold()
    is_for_one = column and (constraint.of or "").casefold().startswith(start)
    return (constraint.of or "")[len(start) :].strip() if is_for_one else None


def constraints_of_group(
    constraints: Iterable[Constraint], column: str, group: str
) -> tuple[Constraint, ...]:
    """One that names the group takes the place of one for each group, on the same metric."""
    named = ((c, group_in(c, column)) for c in constraints)
    own = [replace(c, of=None if name == "*" else name) for c, name in named if name]
    return tuple(constraints_for(own, group))


def goal_of(
    settings: Settings, metrics: Mapping[str, Metric], name: str | None = None
) -> Goal | None:
    """Without a name, the goal of those that no constraint names."""
    if not settings.has_goal:
        return None
    every = [parse_constraint(text, metrics) for text in settings.subject_to]
    specific = constraints_for(every, name) + [
        c for c in every if group_in(c, settings.threshold_by)
    ]
    if every and not specific and (not settings.optimize or settings.optimize in NEEDS_A_LIMIT):
        return None
    guarantee = settings.guarantee if specific or not (every or settings.lower_subject_to) else None
    return parse_goal(settings.optimize, [c.text for c in specific], guarantee, metrics)


def rules_of(settings: Settings, upper: bool = True) -> tuple[str, ...]:
    """The constraints on the threshold, and those on a band's lower one, which say so."""
    lower = (
        replace(parse_constraint(rule, METRICS), of=LOWER).text
        for rule in settings.lower_subject_to
    )
    return (*(settings.subject_to if upper else ()), *lower)
