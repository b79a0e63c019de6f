"""Changing one control of a policy's form. What can't be used raises, and changes nothing."""

import math
from dataclasses import replace
from typing import Any

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.evaluation.alternatives import common_choices
from evalcore.io.cells.labels import key_of
from evalcore.options import ForGoal, Settings
from evalcore.parsing import parse_threshold
from evalcore.policy import review
from evalcore.policy.goals import group_in
from evalcore.policy.policy import Policy
from evalcore.session import form_options
from evalcore.session.outcome import Waiting
from evalcore.session.state import Session
from evalcore.session.typed import Typed, file_of
from evalcore.session.work import COSTS, OF_A_FORM, Form, Mode
from evalcore.stats.metrics import METRICS
from evalcore.stats.thresholds.constraints import Constraint, parse_constraint
from evalcore.stats.thresholds.goals import Goal, parse_goal

_MOST_PINS = 8
_OF_THE_COST_FORM = ("flagged", "flagged_share", "reviewed")


def change(session: Session, **options: Any) -> Session:
    """Set options that leave the columns' roles as they are."""
    parsed, column = Settings(**options), session.evaluation.settings.threshold_by
    if "by" in options and column and column not in parsed.by:
        raise InputError(f"Each {phrasing.quoted(column)} has a threshold, so its results stay.")
    given = {n: None if value is None else getattr(parsed, n) for n, value in options.items()}
    if shared := {name: given[name] for name in given.keys() - OF_A_FORM}:
        session = session.edited(lambda work: work.with_options(**shared), *shared)
    if own := {name: given[name] for name in given.keys() & OF_A_FORM}:
        session = session.with_form(session.form.with_options(**own), *own)
    return _taken_back(session, [name for name, value in options.items() if not value])


def _taken_back(session: Session, names: list[str]) -> Session:
    settings, usual = session.evaluation.settings, Settings()
    if session.evaluation.saved and any(getattr(settings, n) != getattr(usual, n) for n in names):
        raise InputError("That comes from the earlier report. Remove the report to go without it.")
    return session


def look_at(session: Session, positive: str | None) -> Session:
    """Set one class of a multiclass file against the rest, or go back to all of them."""
    turned = replace(session, focus=positive)
    _ = turned.outcome  # it raises if that class can't be judged
    return turned


def mode_for(session: Session, name: str) -> Mode | None:
    """None for a candidate that is matched to the baseline."""
    evaluation, form = session.evaluation, session.form
    if evaluation.settings.match and name != evaluation.baseline:
        return None
    return "hand" if form_options.is_by_hand(form, evaluation, name) else form.mode


def goal_shown(session: Session, name: str) -> Goal | None:
    if mode_for(session, name) in ("hand", None):
        return None
    return form_options.goal_for(session.form, session.evaluation, name)


def set_mode(session: Session, name: str, mode: Mode) -> Session:
    return _on_the_goal(session, name, replace(session.form, mode=mode))


def _on_the_goal(session: Session, name: str, form: Form) -> Session:
    """Models share a goal, to be compared. The baseline and other labels keep their thresholds."""
    evaluation = session.evaluation
    if form.mode != "hand":
        freed = {name, evaluation.scores[name].model, *evaluation.candidates}
        form = replace(form, by_hand=form.by_hand - freed)
    session, form = _unmatched(session, name, form)
    return session.with_form(form)


def _unmatched(session: Session, name: str, form: Form) -> tuple[Session, Form]:
    """To set a candidate's threshold is to give up its match."""
    if mode_for(session, name) is not None:
        return session, form
    told = session.telling("The candidates are no longer matched to the baseline.")
    return told, form.with_options(match=None)


def set_threshold(
    session: Session, name: str, typed: object, handle: str = review.UPPER
) -> Session:
    if session.form.mode == "cost" and session.evaluation.settings.costed:
        session = set_costs(session)  # the form's first costs stay beside the slider
    evaluation, form = session.evaluation, session.form
    policy = evaluation.choices[name].policy
    moved = policy.moved(handle, _on_the_sliders_scale(session, name, typed))
    given = {handle: moved.by_handle[handle]}
    chooser = form_options.lower_chosen_by(form, evaluation)
    if handle == review.LOWER and review.takes_a_band(policy):
        form = replace(form, lower_by_hand=form.lower_by_hand | {(chooser or "", name)})
    else:
        lower = review.lower_of(policy)
        if lower is not None and not chooser and evaluation.settings.cost_review is None:
            given[review.LOWER] = lower  # both handles are on the slider, and that one was left
        if goal := goal_shown(session, name):
            session = session.telling(f"This threshold is now set by hand, and not for {goal}.")
        owner = policy.owner(handle)
        if policy.column:  # the groups share the goal, so the others stay where it put them
            owner, given = name, moved.by_handle if goal else given
            form = replace(
                form, typed=tuple(e for e in form.typed if not (goal and e.score.name == name))
            )
        form = replace(form, by_hand=form.by_hand | {owner})
        session, form = _unmatched(session, name, form)
    file = file_of(evaluation)
    kept = [e for e in form.typed if not (e.handle in given and e.is_for(policy.score, file))]
    new = [Typed(policy.score, file, own, value) for own, value in given.items()]
    # The page stays on this model, even if another now does better.
    session = replace(session, subject=name) if len(evaluation.models) > 1 else session
    return session.with_form(replace(form, typed=(*kept, *new)), "typed")


def _on_the_sliders_scale(session: Session, name: str, typed: object) -> float:
    """The box shows a probability, so only what can't be one is on the column's own scale."""
    value, score = parse_threshold("threshold", typed), session.evaluation.scores[name]
    if 0 <= value <= 1 or not math.isfinite(value):
        return float(value)
    if session.evaluation.choosing.analyses[name].is_probability and not score.converted_from:
        percent = (
            f" For {value:g}%, type {value / 100:g} or {value:g}%." if 1 < value <= 100 else ""
        )
        raise InputError(f"These scores are probabilities, from 0 to 1.{percent}")
    return score.from_typed(value)


def mode_of(goal: Goal) -> Mode:
    """The simplest form that shows all of the goal."""
    names = [c.metric.name for c in goal.constraints if c.operator == "<=" and not c.of]
    fits = len(names) == len(goal.constraints) and set(names) <= set(_OF_THE_COST_FORM)
    if goal.objective.name == "cost" and fits and len(goal.capacity) < 2 and not goal.guarantee:
        return "cost"
    return "f1" if goal == parse_goal("f1") else "target"


def set_goal(session: Session, name: str, goal: Goal) -> Session:
    """One that was offered whole."""
    if mode_of(goal) == "cost":
        return set_limits(session, name, goal.constraints)
    return (
        set_mode(session, name, "f1") if mode_of(goal) == "f1" else set_target(session, name, goal)
    )


def set_limits(session: Session, name: str, limits: tuple[Constraint, ...]) -> Session:
    """Of the Cost form. A limit on reviews is kept while there is no band to show it."""
    form, banded = session.form, session.evaluation.choices[name].policy.reviews
    hidden = () if banded else tuple(c for c in form.limits if c.metric.name == "reviewed")
    return _on_the_goal(session, name, replace(form, mode="cost", limits=limits + hidden))


def set_target(session: Session, name: str, goal: Goal, alone: bool | None = None) -> Session:
    """`alone` says whether the constraints are for this label alone; by default they stay as they
    were."""
    alone = has_own_target(session, name) if alone is None else alone
    column = session.evaluation.settings.threshold_by
    others = (c for c in _targets(session) if not group_in(c, column))
    kept = [c for c in others if (key_of(c.of) != key_of(name) if c.of else alone)]
    rules = [*kept, *(replace(c, of=c.of or (name if alone else None)) for c in goal.constraints)]
    target = replace(ForGoal(**goal.options), subject_to=[rule.text for rule in rules])
    replaced = (c for c in _targets(session) if c not in goal.constraints)
    form = _remembering(session.form, *_targets(session), *goal.constraints, *replaced)
    return _on_the_goal(session, name, replace(form, mode="target", target=target))


def _remembering(form: Form, *limits: Constraint) -> Form:
    last = {limit.metric.name: replace(limit, of=None) for limit in limits}
    return replace(form, bounds={**form.bounds, **last})


def _targets(session: Session) -> list[Constraint]:
    wanted = form_options.aim(replace(session.form, mode="target"), session.evaluation)
    return [parse_constraint(rule, METRICS) for rule in wanted.subject_to]


def has_own_target(session: Session, name: str) -> bool:
    return key_of(name) in (key_of(limit.of) for limit in _targets(session) if limit.of)


def offered(session: Session, name: str) -> dict[Goal, Policy]:
    """The common goals that can be met, each with the policy that choosing it would give."""
    evaluation, shown = session.evaluation, goal_shown(session, name)
    analysis, policy = (
        evaluation.for_goals(evaluation.choosing)[name],
        evaluation.choices[name].policy,
    )
    capacity = shown.capacity if shown else form_options.capacity(session.form)
    cuts = common_choices(analysis, evaluation.settings.costs, capacity)
    if len(policy.cuts) == 1:
        return {goal: policy.at_cut(cut) for goal, cut in cuts.items()}
    chosen = {goal: set_goal(session, name, goal).outcome for goal in cuts}
    return {
        goal: outcome.evaluation.choices[name].policy
        for goal, outcome in chosen.items()
        if not outcome.waits("mode")
    }


def set_costs(session: Session, **costs: Any) -> Session:
    """A cost is a number or a column; "" goes back from the column to the number."""
    form, settings = session.form, session.evaluation.settings
    errors = {name: getattr(settings, name) for name in ("cost_fp", "cost_fn")}
    columns = {n: cost for n, cost in costs.items() if n in errors and isinstance(cost, str)}
    parsed = Settings(**{name: costs[name] for name in costs.keys() - columns.keys()})
    numbers = {name: getattr(parsed, name) for name in costs.keys() - columns.keys()}
    # The cost beside it is on the screen too, and so is taken as typed.
    shown = {name: cost for name, cost in errors.items() if isinstance(cost, float)}
    columns = {n: cost for n, cost in errors.items() if isinstance(cost, str)} | columns
    columns = {name: column for name, column in columns.items() if name not in numbers}
    form = replace(form.with_options(**shown | numbers), cost_columns=columns)
    return session.with_form(form, *COSTS)


def remove_costs(session: Session) -> Session:
    form = replace(session.form.with_options(**dict.fromkeys(COSTS)), cost_columns={})
    session = session.with_form(replace(form, mode="hand") if form.mode == "cost" else form)
    return _taken_back(session, ["cost_fp"])


def set_band(session: Session, wanted: bool) -> Session:
    """A band that came from a report comes back as it was."""
    form = session.form
    if not wanted:
        form = replace(form, band=False, band_was_given=form.band is None)
        return _taken_back(session.with_form(form, "band"), ["cost_review"])
    if form.band_was_given:
        given = session.with_form(replace(form, band=None, band_was_given=False), "band")
        if any(policy.reviews for policy in given.evaluation.policies):
            return given
    return session.with_form(replace(form, band=True, band_was_given=False), "band")


def set_lower_target(session: Session, constraints: tuple[Constraint, ...]) -> Session:
    held = [
        parse_constraint(r, METRICS) for r in session.form.options.get("lower_subject_to") or ()
    ]
    form = _remembering(session.form, *held).with_options(
        lower_subject_to=[constraint.text for constraint in constraints]
    )
    by_hand = frozenset(entry for entry in form.lower_by_hand if entry[0] != "target")
    return session.with_form(replace(form, band=True, lower_by_hand=by_hand), "band")


def recalibrate(session: Session, name: str, method: str | None) -> Session:
    """The page turns to the recalibrated model, and says if that acts on other rows."""
    plain = session.evaluation.original(name)
    changed = change(session, recalibrate=method, calibration_map=None)
    now = changed.evaluation.recalibrated.get(plain, plain)
    changed = replace(changed, subject=now)
    before, after = (
        float(own.evaluation.of(own.evaluation.choosing, subject).point.counts.flagged)
        for own, subject in ((session, name), (changed, now))
    )
    if math.isclose(before, after):
        return changed
    acts = "answers" if "confusions" in changed.evaluation.traits else "flags"
    why = {
        "hand": ": no threshold on these scores gives the same rows" * bool(method),
        "default": ", since the default threshold stays",
    }.get(changed.evaluation.choices[now].how, "")
    return changed.telling(
        f"{phrasing.quoted(now)} {acts} {phrasing.counted(after, 'row')} in place of "
        f"{phrasing.amount(before)}{why}."
    )


def let_decide(session: Session, name: str | None, despite_verdict: bool = False) -> Session:
    """None leaves it to the results."""
    evaluation = session.evaluation
    overruled = (
        (name, evaluation.baseline) if name and evaluation.baseline and despite_verdict else None
    )
    form = replace(
        session.form, overruled=overruled, model_as_it_is=name in evaluation.recalibrated
    )
    return session.with_form(form.with_options(model=name and evaluation.original(name)), "model")


def pin(session: Session, name: str) -> Session:
    policy, pins = session.evaluation.choices[name].policy, session.form.pins
    own = [p for p in pins if p.score.name == name and p != policy]
    if len(own) >= _MOST_PINS:
        session = session.telling(f"{_MOST_PINS} pins are kept, so {own.pop(0)} was let go.")
    others = [p for p in pins if p.score.name != name]
    return session.with_form(replace(session.form, pins=(*others, *own, policy)))


def clear_pins(session: Session, name: str) -> Session:
    pins = tuple(policy for policy in session.form.pins if policy.score.name != name)
    return session.with_form(replace(session.form, pins=pins))


def forget(session: Session, waiting: Waiting) -> Session:
    form, names = session.form, set(waiting.options)
    typed = () if "typed" in names else tuple(e for e in form.typed if e is not waiting.typed)
    form = replace(
        form.with_options(**dict.fromkeys(names & OF_A_FORM)),
        typed=typed,
        mode="hand" if "mode" in names else form.mode,
        band=False if "band" in names else form.band,
        cost_columns={} if "cost_fp" in names else form.cost_columns,
    )
    shared = dict.fromkeys(names - OF_A_FORM - {"typed", "mode", "band", "corrections"})
    corrections = None if "corrections" in names else session.opened.corrections
    return session.with_form(form).edited(
        lambda work: replace(work.with_options(**shared), corrections=corrections)
    )
