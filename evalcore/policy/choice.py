"""Each model's or label's policy, from the settings and the rows for choosing."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

from evalcore import phrasing
from evalcore.columns.predictions.groupings import MISSING
from evalcore.errors import InputError
from evalcore.io.cells.labels import key_of
from evalcore.options import Costs, Settings
from evalcore.plugins import modules_in
from evalcore.policy import kinds
from evalcore.policy.goals import goal_of, group_in
from evalcore.policy.matching import matching
from evalcore.policy.operating_point import OperatingPoint
from evalcore.policy.policy import KINDS, Choice, Policy, Request
from evalcore.policy.score import Score
from evalcore.stats.metrics import METRICS
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.thresholds.constraints import Constraint, parse_constraint
from evalcore.stats.thresholds.goals import Goal

modules_in(kinds)  # each enters itself in KINDS


def kind_for(family: type[Policy], analysis: ScoreAnalysis, settings: Settings) -> type[Policy]:
    wanted = [k for k in KINDS.values() if issubclass(k, family) and k.wanted(analysis, settings)]
    return max(wanted, key=lambda kind: kind.precedence)


def kind_named(name: str) -> type[Policy]:
    if name not in KINDS:
        raise InputError(
            f"{phrasing.quoted(name)} is no kind of policy. Choose from {phrasing.names(KINDS)}."
        )
    return KINDS[name]


def choose_policies(
    family: type[Policy],
    analyses: Mapping[str, ScoreAnalysis],
    scores: Mapping[str, Score],
    request: Request,
) -> dict[str, Choice]:
    """One that can't meet the goal flags nobody, and doesn't stop the others."""
    settings = _with_own_names(request.settings, analyses)
    fixed = _fixed_by_name(family, request, scores)
    _check_request(settings, analyses, fixed)
    choices: dict[str, Choice] = {}
    errors: list[InputError] = []
    baseline = _named(settings.baseline, analyses) if settings.match else None
    for name in sorted(analyses, key=lambda name: name != baseline):
        analysis = analyses[name]
        kind = kind_for(family, analysis, settings)
        to_match = None
        if baseline and name != baseline:
            to_match = OperatingPoint(analyses[baseline], choices[baseline].policy, Costs())
        goal = None if name in fixed else _goal_for(kind, analysis, settings, to_match)
        try:
            if name in fixed and kind.adjustable:
                choices[name] = Choice(kind.adopt(fixed[name], analysis, settings), "hand")
            else:
                choices[name] = kind.choose(scores[name], analysis, settings, goal)
        except InputError as error:
            named = InputError(f"For {phrasing.quoted(name)}: {error.message}", error.option)
            errors.append(error if len(analyses) == 1 else named)
            if not (goal or settings.lower_subject_to):
                raise errors[-1] from None
            nobody = kind_for(family, analysis, Settings())(scores[name], (math.nan,))
            choices[name] = Choice(nobody, "unmet", goal, unmet={name: error.message})
    if errors and len(errors) == sum(analysis.has_scores for analysis in analyses.values()):
        raise errors[0] from None
    in_order = ((name, choices[name]) for name in analyses)
    return {
        name: replace(c, policy=c.policy.for_any_float(c.how == "goal")) for name, c in in_order
    }


def _goal_for(
    kind: type[Policy], analysis: ScoreAnalysis, settings: Settings, to_match: OperatingPoint | None
) -> Goal | None:
    free = kind.adjustable and analysis.name not in settings.fixed
    goal = goal_of(settings, kind.metrics, analysis.name) if free else None
    if to_match:
        goal = matching(settings.match or "", to_match, analysis, free)
    if goal:
        _check_goal(goal, analysis, settings)
    return goal


def _check_request(
    settings: Settings, analyses: Mapping[str, ScoreAnalysis], fixed: Mapping[str, Policy]
) -> None:
    sets_lower = settings.lower_threshold or settings.lower_subject_to
    asked = (
        settings.has_goal
        or settings.fixed
        or sets_lower
        or settings.per_class
        or settings.threshold_by
    )
    held = any(policy.adjustable for policy in fixed.values())
    if (asked or held) and not any(analysis.has_scores for analysis in analyses.values()):
        raise InputError(
            "Predicted classes alone have no threshold to set. Give the model's scores or its "
            "confidence too.",
            "--score or --confidence-column",
        )
    if settings.has_goal and None in settings.fixed:
        raise InputError("A threshold is either fixed or chosen for a goal. Keep one of the two.")


def _fixed_by_name(
    family: type[Policy], request: Request, scores: Mapping[str, Score]
) -> dict[str, Policy]:
    """Those that are held whole or given whole, each now reading this file's score."""
    fixed: dict[str, Policy] = {}
    for text in request.settings.policy:
        fixed |= _given_whole(text, scores)
    for policy in request.fixed:
        name = _named(policy.score.name, scores) or ""
        fixed[name] = replace(policy, score=scores[name])
    for policy in fixed.values():
        if not isinstance(policy, family):
            raise InputError(
                f"A policy of the kind {policy.kind} doesn't fit these predictions. Check the "
                "positive class."
            )
    return fixed


def _given_whole(text: str, scores: Mapping[str, Score]) -> dict[str, Policy]:
    try:
        given = json.loads(text)
        named = _named(given.get("model"), scores)
        kind, names = kind_named(given["kind"]), [named] if named else list(scores)
        return {name: kind.from_numbers(scores[name], given) for name in names}
    except (json.JSONDecodeError, LookupError, AttributeError, TypeError, RecursionError):
        raise InputError(
            f"{phrasing.quoted(text)} is no whole policy. Copy one from `decisions` in a JSON "
            "report, with its kind and each threshold."
        ) from None


def _with_own_names(settings: Settings, analyses: Mapping[str, ScoreAnalysis]) -> Settings:
    classes = [name for analysis in analyses.values() for name in analysis.detector.classes]
    among = classes if settings.per_class and classes else list(analyses)
    column, first = settings.threshold_by, next(iter(analyses.values()), None)
    groups = [g for g in first.parts(column) if g != MISSING] if column and first else []
    for rule in settings.subject_to:
        _check_subject(parse_constraint(rule, METRICS), settings, among, groups, bool(classes))
    # A frozen policy may know of classes that these rows lack.
    lenient = settings.per_class and classes and None in settings.fixed
    threshold = (
        settings.threshold
        if lenient
        else [(_named(n, among + groups), t) for n, t in settings.threshold]
    )
    return replace(
        settings,
        threshold=threshold,
        lower_threshold=[(_named(n, among), t) for n, t in settings.lower_threshold],
    )


def _check_subject(
    constraint: Constraint,
    settings: Settings,
    among: list[str],
    groups: list[str],
    has_classes: bool,
) -> None:
    """What a constraint names must have a threshold of its own."""
    column, named = settings.threshold_by, constraint.of
    if group := group_in(constraint, column):
        _named(group, [*groups, "*"], "constraint")
        return
    if not named:
        return
    if has_classes and not settings.per_class:
        raise InputError(
            "A constraint on one class needs a threshold for each class.", "--per-class"
        )
    if not has_classes and key_of(named) not in map(key_of, among) and (column or "=" in named):
        raise InputError(
            f"The constraint {phrasing.quoted(constraint.text)} is for no group that has "
            "a threshold of its own. Write it like recall[country=DE]>=0.8, with a "
            "threshold for each group of that column.",
            "--threshold-by COLUMN",
        )
    _named(named, among, "constraint")


def _named(name: str | None, among: Iterable[str], what: str = "threshold") -> str | None:
    names = list(among)
    if name is None or name in names:
        return name
    for known in names:
        if key_of(known) == key_of(name):
            return known
    raise InputError(
        f"A {what} was given for {phrasing.quoted(name)}, which is not evaluated. "
        f"Choose from {phrasing.names(names)}."
    )


def _check_goal(goal: Goal, analysis: ScoreAnalysis, settings: Settings) -> None:
    names = {metric.name for metric in goal.metrics}
    if "cost" in names and not settings.costed:
        raise InputError(
            "Choosing by cost needs the costs of a false positive and a false negative.",
            "--cost-fp and --cost-fn",
        )
    if "net_benefit" in names and not analysis.is_probability:
        raise InputError(
            f"Net benefit needs probabilities, and {phrasing.quoted(analysis.name)} holds other "
            "scores. Choose another metric."
        )
