"""The command's options for what a form says."""

from dataclasses import replace
from typing import Any

from evalcore.evaluation.evaluation import Evaluation
from evalcore.io.cells.labels import key_of
from evalcore.options import ByHand, ForGoal, Settings
from evalcore.policy import review
from evalcore.policy.goals import goal_of
from evalcore.policy.policy import Policy
from evalcore.policy.recalibration import SUFFIX
from evalcore.session.typed import by_handle
from evalcore.session.work import Form
from evalcore.stats.constraints import Constraint, parse_constraint
from evalcore.stats.goals import Goal, parse_goal
from evalcore.stats.metrics import METRICS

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
    settings = Settings().with_parts(replace(wanted, subject_to=rules))
    return goal_of(settings, known, name) or parse_goal(wanted.optimize, among=known)


def _limits_reviews(rule: str) -> bool:
    return parse_constraint(rule, METRICS).metric.name == "reviewed"


def thresholds(
    form: Form, start: Evaluation, with_goal: bool = False, matched: bool = False
) -> dict[str, Any]:
    """`start` has the policies that hold while nothing is typed."""
    wanted = aim(form, start) if with_goal else ForGoal()
    by_class = any(policy.by_class for policy in start.policies) or "labels" in start.traits
    rules = [
        rule
        for rule in wanted.subject_to
        if not _limits_reviews(rule) and (by_class or not parse_constraint(rule, METRICS).of)
    ]
    settings, follows = Settings(), False
    for name, choice in start.choices.items():
        policy, typed = choice.policy, by_handle(form.typed, start, name)
        if not policy.adjustable or (matched and name != start.baseline):
            continue
        if with_goal and policy.by_class:
            own = {n: policy.score.as_typed(t) for n, t in typed.items() if n in form.by_hand}
            settings, follows = replace(settings, threshold=own), True
        elif with_goal and not is_by_hand(form, start, name):
            follows = True
        elif with_goal or typed or choice.how == "hand" or (policy.reviews and form.band is False):
            settings = _moved(policy, typed).in_command(settings)
    goal = replace(wanted, subject_to=rules) if follows else ForGoal()
    return {**vars(settings.part(ByHand)), **vars(goal)}


def is_by_hand(form: Form, evaluation: Evaluation, name: str) -> bool:
    """A recalibrated model is, if the model that it comes from is."""
    plain = evaluation.scores[name].model
    return form.mode == "hand" or not form.by_hand.isdisjoint({name, plain})


def _moved(policy: Policy, typed: dict[str, float]) -> Policy:
    policy = review.without_band(policy)
    if policy.by_class and review.UPPER in typed:  # the one threshold is where each class starts
        typed = dict.fromkeys(policy.by_class, typed[review.UPPER]) | typed
    own = {key_of(handle): handle for handle in policy.by_handle}
    for handle, value in typed.items():
        policy = policy.moved(own[key_of(handle)], value) if key_of(handle) in own else policy
    return policy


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
    lowers, lowered, follows = {}, [], False
    for name, policy in ((n, c.policy) for n, c in uppers.choices.items()):
        lower = by_handle(form.typed, uppers, name).get(review.LOWER)
        if chooser and (chooser, name) not in form.lower_by_hand:
            follows = True
            continue
        lower = review.lower_of(start.choices[name].policy) if lower is None else lower
        if not review.takes_a_band(policy) or (
            lower is None and (price is not None or not form.band)
        ):
            continue
        if lower is None:
            lower = review.first_lower(uppers.choosing.analyses[name], policy.cuts[0])
        if lower != policy.threshold and not lower * policy.score.sign < policy.cuts[0]:
            lowered += [] if policy.flags_nobody else [name]
            lower = lower if policy.flags_nobody else policy.threshold
        lowers[name] = policy.score.as_typed(lower)
    options = {"lower_threshold": lowers, "cost_review": price}
    if form.band and form.mode == "cost" and settings.costed and price is None:
        options["cost_review"] = (
            settings.cost_fp if isinstance(settings.cost_fp, float) else 2
        ) / 2
    if follows and chooser == "target":
        options["lower_subject_to"] = form.options["lower_subject_to"]
        options["guarantee"] = settings.guarantee or form.options.get("guarantee")
    if follows and settings.has_goal:
        options["subject_to"] = aim(form, uppers).subject_to
    return options, lowered


def model(form: Form, evaluation: Evaluation) -> str | None:
    """The one that was named, with or without its recalibration."""
    named = form.options.get("model")
    if not named:
        return None
    plain = named.removesuffix(SUFFIX)
    has_twin = plain + SUFFIX in evaluation.models and plain != evaluation.baseline
    return plain + SUFFIX if has_twin and not form.model_as_it_is else plain
