"""The controls that choose a threshold by a goal or by cost. They show the session's own goal."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from evalcore.parsing import CURRENCY, parse_typed
from evalcore.session import forms
from evalcore.session.state import Session
from evalcore.stats.metrics import CHOOSABLE, Metric
from evalcore.stats.thresholds.constraints import Constraint
from evalcore.stats.thresholds.goals import Goal
from evalcore.topics.wording import chosen_how
from pages.ui import draw
from pages.ui.number_box import text_box
from pages.ui.state import Change, bound, button, setting

_MODES = {
    "hand": "By hand",
    "f1": "Best F1",
    "target": "A target",
    "cost": "Cost",
    "matched": "Matched",
}
_OPERATORS = {">=": "at least", "<=": "at most", ">": "above", "<": "below"}


def chooser(session: Session, name: str) -> None:
    known, shown = session.evaluation.family.metrics, forms.mode_for(session, name) or "matched"
    st.segmented_control(
        "Choose the threshold",
        [mode for mode in _MODES if mode in ("hand", "target", shown, *known)],
        format_func=_MODES.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bound("mode", shown, lambda now, mode: forms.set_mode(now, name, mode)),
    )


def goal_form(session: Session, name: str) -> None:
    goal, mode = forms.goal_shown(session, name), forms.mode_for(session, name)
    if goal and mode == "target":
        _target_form(session, name, goal)
    if session.evaluation.settings.costed:
        _cost_form(session, name, goal if mode == "cost" else None)
    if waiting := session.outcome.waits("mode"):
        how = chosen_how(session.evaluation, name)
        draw.error(f"{waiting.reason} Until the goal can be met, the threshold is {how}.")


def select(
    label: str, key: str, words: dict[Any, str], value: Any, change: Change, width: int
) -> None:
    shown = bound(key, value, change)
    st.selectbox(
        label,
        words,
        format_func=words.__getitem__,
        width=width,
        label_visibility="collapsed",
        **shown,
    )


def usual(metric: Metric) -> Constraint:
    limit = 500.0 if metric.kind == "amount" else 0.8 if metric.better > 0 else 0.05
    return Constraint(metric, ">=" if metric.better > 0 else "<=", limit)


def _metrics(session: Session, name: str) -> dict[str, Metric]:
    known = session.evaluation.choices[name].policy.metrics
    return {
        option: m
        for option, m in known.items()
        if option != "cost" or session.evaluation.settings.costed
    }


def _words(known: Mapping[str, Metric]) -> dict[str, str]:
    return {option: " / ".join([m.phrase, *m.other_names[:1]]) for option, m in known.items()}


def constraint_widgets(
    key: str, limit: Constraint, known: Mapping[str, Metric], put: Change
) -> None:
    """`put` takes the session, and the constraint that takes this one's place."""
    known = {**known, limit.metric.name: limit.metric}
    name = f"{int(key) + 1}" if key.isdigit() else "of the lower threshold" + key[5:]
    select(
        f"Constraint {name}",
        f"limit{key}",
        _words(known),
        limit.metric.name,
        lambda now, metric: put(
            now, replace(now.form.bounds.get(metric) or usual(known[metric]), of=limit.of)
        ),
        185,
    )
    select(
        f"Direction {name}",
        f"operator{key}",
        _OPERATORS,
        limit.operator,
        lambda now, operator: put(now, replace(limit, operator=operator)),
        110,
    )
    decimals = 0 if limit.metric.kind == "amount" else 2
    text_box(
        f"Limit {name}",
        f"bound{key}",
        limit.bound,
        lambda now, text: put(now, limit.with_typed_bound(text)),
        85,
        decimals,
    )


def _target_form(session: Session, name: str, goal: Goal) -> None:
    known = _metrics(session, name) | {goal.objective.name: goal.objective}

    def edit(now: Session, **parts: Any) -> Session:
        return forms.set_target(now, name, replace(goal, **parts))

    def put(i: int, now: Session, *new: Constraint) -> Session:
        return edit(now, constraints=(*goal.constraints[:i], *new, *goal.constraints[i + 1 :]))

    with draw.line():
        st.text("The best" if goal.objective.better > 0 else "The lowest")
        words = _words({option: metric for option, metric in known.items() if metric.parts})
        select(
            "Metric to make best",
            "objective",
            words,
            goal.objective.name,
            lambda now, metric: edit(now, objective=known[metric]),
            185,
        )
        for i, limit in enumerate(goal.constraints):
            st.text("and" if i else "with")
            constraint_widgets(str(i), limit, known, partial(put, i))
            _which_group(session, name, i, limit, partial(put, i))
            button("Remove", partial(put, i), key=f"remove{i}", type="tertiary")
        second = session.evaluation.family.trade[1]
        spare = usual(known["flagged" if "flagged" in known and goal.constraints else second])
        button(
            "Add a constraint",
            partial(put, len(goal.constraints)),
            spare,
            type="tertiary",
            icon=":material/add:",
        )
        levels = sorted({0.9, 0.95, 0.99, goal.guarantee or 0.9})
        sure = {0.0: "on these rows: no guarantee"}
        sure |= {level: f"guaranteed, {100 * level:g}% confidence" for level in levels}
        select(
            "Guarantee",
            "guarantee",
            sure,
            goal.guarantee or 0.0,
            lambda now, level: edit(now, guarantee=level or None),
            240,
        )
        if "labels" in session.evaluation.traits and goal.constraints:
            shown = bound(
                "own",
                forms.has_own_target(session, name),
                lambda now, alone: forms.set_target(now, name, goal, alone),
            )
            st.checkbox("Limits for this label only", **shown)


def _which_group(session: Session, name: str, number: int, limit: Constraint, put: Change) -> None:
    point = session.evaluation.of(session.evaluation.choosing, name).point
    if not (column := point.policy.column):
        return
    words = {"": "over all groups", point.policy.handle_of("*"): f"in each {column}"}
    words |= {
        part: f"in {point.policy.owner(part)}"
        for part in (*point.parts, limit.of)
        if part and part not in words
    }

    def moved(now: Session, part: str) -> Session:
        return put(now, replace(limit, of=part or None))

    select(f"Groups of constraint {number + 1}", f"of{number}", words, limit.of or "", moved, 170)


def _cost_form(session: Session, name: str, goal: Goal | None) -> None:
    evaluation = session.evaluation
    with draw.line():
        cost_widgets(session, "cost_fp", "false alarm")
        cost_widgets(session, "cost_fn", "miss")
        unit = bound("cost_unit", evaluation.settings.cost_unit or "", setting("cost_unit"))
        looks: dict[str, Any] = {"label_visibility": "collapsed", "autocomplete": "off"}
        st.text_input("Unit of the costs", placeholder="unit", width=70, **looks, **unit)
        if goal:
            _capacity(session, name, goal)
        button("Remove costs", forms.remove_costs, type="tertiary")


def cost_widgets(session: Session, option: str, error: str) -> None:
    dataset, cost = session.evaluation.dataset, getattr(session.evaluation.settings, option)
    amounts = {"": "in every row"} | {c: f"its {c}" for c in dataset.spare_numbers}

    def priced(now: Session, price: float | str, **unit: str) -> Session:
        return forms.set_costs(now, **{option: price}, **unit)

    def typed(now: Session, text: str) -> Session:
        unit = {"cost_unit": sign[0]} if (sign := CURRENCY.search(text)) else {}
        return priced(now, parse_typed(f"Cost of a {error}", text, "amount"), **unit)

    with draw.line("content"):
        st.text(f"A {error} costs")
        if isinstance(cost, float):
            text_box(f"Cost of a {error}", option, cost, typed, 80)
        if len(amounts) > 1:
            column = dataset.head.find(cost) if isinstance(cost, str) else ""
            words = amounts | ({column: f"its {column}"} if column else {})
            label = f"Column with the cost of a {error}"
            select(label, f"{option} column", words, column, priced, 140)


def _capacity(session: Session, name: str, goal: Goal) -> None:
    each = goal.at_one_threshold.constraints
    limit = next(iter(each), Constraint(CHOOSABLE["flagged"], "<=", 0))

    def typed(now: Session, text: str) -> Session:
        limits = (limit.with_typed_bound(text, CHOOSABLE["flagged"]),) if text.strip() else ()
        others = tuple(c for c in goal.constraints if c not in each)
        return forms.set_limits(now, name, limits + others)

    is_share = limit.metric.kind == "rate"
    with draw.line("content"):
        st.text("Flag at most")
        shown = f"{100 * limit.bound:.12g}%" if is_share else limit.bound
        text_box(
            "Flag at most", "capacity", shown if each else None, typed, 85, placeholder="no limit"
        )
        cases = session.evaluation.choosing.predictions.cases
        st.text("of the rows" if is_share else f"per {cases:,} rows")
