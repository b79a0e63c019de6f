"""The command's options for what a form says."""

from dataclasses import replace
from typing import Any

from evalcore.evaluation.evaluation import Evaluation
from evalcore.options import ByHand, ForGoal, Settings
from evalcore.policy import review
from evalcore.policy.goals import goal_of
from evalcore.policy.policy import Policy
from evalcore.session.typed import by_handle
from evalcore.session.work import Form
from evalcore.stats.metrics import METRICS
from evalcore.stats.thresholds.constraints import Constraint, parse_constraint
from evalcore.stats.thresholds.goals import Goal, parse_goal

_FIRST_COSTS = {"cost_fp": 1.0, "cost_fn": 10.0}


def costs(form: Form) -> dict[str, Any]:
    """The Cost form starts with costs of its own, which count nowhere else until one is typed."""
    given = {name: form.cost_columns.get(name) or form.options.get(name) for name in _FIRST_COSTS}
    if form.mode != "cost" and all(cost is None for cost in given.values()):
        return {}
    others = {name: form.options.get(name) for name in ("cost_tp", "cost_tn", "cost_unit")}
    return {n: _FIRST_COSTS[n] if cost is None else cost for n, cost in given.items()} | others


def capacity(form: Form) -> tuple[Constraint, ...]:
    return Goal(METRICS["cost"], form.limits).capacity


def aim(form: Form, evaluation: Evaluation) -> ForGoal:
    """The goal of the form that is open."""
    family = evaluation.family
    if form.mode == "cost":
        return ForGoal(optimize="cost", subject_to=[limit.text for limit in form.limits])
    if form.mode != "target":
        return ForGoal(optimize="f1" if form.mode == "f1" else None)
    if form.target:
        return form.target
    if limits := capacity(form):
        return ForGoal(**Goal(family.metrics[family.trade[1]], limits).options)
    return ForGoal(optimize=family.trade[0], subject_to=family.usual_target)


def goal_for(form: Form, evaluation: Evaluation, name: str) -> Goal:
    """As the form shows it for this model or label, whether or not it can be met."""
    wanted, policy = aim(form, evaluation), evaluation.choices[name].policy
    known = {**METRICS, **policy.metrics}
    rules = [rule for rule in wanted.subject_to if policy.reviews or not _limits_reviews(rule)]
    settings = Settings(threshold_by=policy.column).with_parts(replace(wanted, subject_to=rules))
    return goal_of(settings, known, name) or parse_goal(wanted.optimize, among=known)


def _limits_reviews(rule: str) -> bool:
    return parse_constraint(rule, METRICS).metric.name == "reviewed"


def thresholds(
    form: Form, start: Evaluation, with_goal: bool = False, matched: bool = False
) -> dict[str, Any]:
    """`start` has the policies that hold while nothing is typed."""
    wanted = aim(form, start) if with_goal else ForGoal()
    settings, follows = Settings(), False
    for name, choice in start.choices.items():
        policy, typed = choice.policy, by_handle(form.typed, start, name)
        if not policy.adjustable or (matched and name != start.baseline):
            continue
        if with_goal and not all(is_by_hand(form, start, owner) for owner in policy.by_owner):
            settings, follows = _with_those_by_hand(settings, form, policy, typed), True
        elif with_goal or typed or choice.how == "hand" or (policy.reviews and form.band is False):
            settings = review.without_band(policy).with_typed(typed).in_command(settings)
    rules = [rule for rule in wanted.subject_to if _is_for_a_threshold(rule, start)]
    goal = replace(wanted, subject_to=rules) if follows else ForGoal()
    return {**vars(settings.part(ByHand)), **vars(goal)}


def _is_for_a_threshold(rule: str, start: Evaluation) -> bool:
    named = parse_constraint(rule, METRICS).of
    if not named or "labels" in start.traits or ("=" in named and "one_class" in start.traits):
        return not _limits_reviews(rule)
    return any(policy.is_bound_by(named) for policy in start.policies)


def _with_those_by_hand(
    settings: Settings, form: Form, policy: Policy, typed: dict[str, float]
) -> Settings:
    """Some of a policy's thresholds may be set by hand while its others follow the goal."""
    owned = {policy.owner(handle): threshold for handle, threshold in typed.items()}
    own = {name: policy.score.as_typed(t) for name, t in owned.items() if name in form.by_hand}
    return replace(settings, threshold=dict(settings.threshold) | own)


def is_by_hand(form: Form, evaluation: Evaluation, name: str) -> bool:
    """A recalibrated model is, if the model that it comes from is."""
    return form.mode == "hand" or not form.by_hand.isdisjoint({name, evaluation.original(name)})


def lower_chosen_by(form: Form, evaluation: Evaluation) -> str | None:
    if form.options.get("lower_subject_to"):
        return "target"
    if form.mode == "cost":
        return "cost"
    return "reviews" if any(map(_limits_reviews, aim(form, evaluation).subject_to)) else None


def band(form: Form, start: Evaluation, uppers: Evaluation) -> tuple[dict[str, Any], list[str]]:
    """The options that put a band under the thresholds of `uppers`, and the models or labels whose
    lower threshold had to give way."""
    if form.band is False or not any(map(review.takes_a_band, uppers.policies)):
        return {}, []
    settings = uppers.settings
    chooser = lower_chosen_by(form, uppers) if form.band else None
    if chooser != "target" and not settings.has_goal:
        chooser = None  # its goal is not in force
    price = form.options.get("cost_review") if form.band and settings.costed else None
    by_hand = [n for n in uppers.choices if not chooser or (chooser, n) in form.lower_by_hand]
    lowers, lowered = _lower_thresholds(form, start, uppers, by_hand, price is None)
    options = {"lower_threshold": lowers, "cost_review": _cost_of_a_review(form, settings, price)}
    if len(by_hand) < len(uppers.choices):
        options |= _goal_of_the_lower(form, uppers, chooser)
    return options, lowered


def _lower_thresholds(
    form: Form, start: Evaluation, uppers: Evaluation, names: list[str], is_unpriced: bool
) -> tuple[dict[str, float], list[str]]:
    lowers, lowered = {}, []
    for name in (name for name in names if review.takes_a_band(uppers.choices[name].policy)):
        policy = uppers.choices[name].policy
        typed = by_handle(form.typed, uppers, name)
        lower = typed.get(review.LOWER, review.lower_of(start.choices[name].policy))
        if lower is None and form.band and is_unpriced:
            lower = review.first_lower(uppers.choosing.analyses[name], policy.cuts[0])
        if lower is None:
            continue
        is_under = lower == policy.threshold or lower * policy.score.sign < policy.cuts[0]
        if not (is_under or policy.flags_nobody):
            lowered.append(name)
            lower = policy.threshold
        lowers[name] = policy.score.as_typed(lower)
    return lowers, lowered


def _cost_of_a_review(form: Form, settings: Settings, typed: float | None) -> float | None:
    """In the Cost form it starts at half that of a false positive."""
    if typed is None and form.band and form.mode == "cost" and settings.costed:
        return settings.cost_fp / 2 if isinstance(settings.cost_fp, float) else 1.0
    return typed


def _goal_of_the_lower(form: Form, uppers: Evaluation, chooser: str | None) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if chooser == "target":
        options["lower_subject_to"] = form.options["lower_subject_to"]
        options["guarantee"] = uppers.settings.guarantee or form.options.get("guarantee")
    if uppers.settings.has_goal:
        options["subject_to"] = aim(form, uppers).subject_to
    return options


def model(form: Form, evaluation: Evaluation) -> str | None:
    """The one that was named, with or without its recalibration."""
    named = form.options.get("model")
    if not named:
        return None
    is_replaced = not form.model_as_it_is and named != evaluation.baseline
    return evaluation.recalibrated.get(named, named) if is_replaced else named
