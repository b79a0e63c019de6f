"""Revealing the test rows, and going back to the policy that they were revealed for."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from evalcore.caching import cached
from evalcore.errors import InputError
from evalcore.evaluation.evaluation import Evaluation
from evalcore.session.outcome import adjustable, form_key, outcome, test_rows
from evalcore.session.state import Session
from evalcore.session.typed import Typed, file_of
from evalcore.session.work import COSTS, Form, Freeze, Work


def freeze(session: Session) -> Session:
    if session.outcome.waits("mode"):
        raise InputError(
            "The goal on the form can't be met, so there is nothing to test. Change it first."
        )
    evaluation, form = session.evaluation, session.form
    look = Freeze(
        replace(form, freeze=None), adjustable(evaluation.policies), test_rows(evaluation)
    )
    session = session.edited(lambda work: replace(work, seen=(*work.seen, look)))
    return session.with_form(replace(form, freeze=look))


def as_frozen(session: Session) -> Evaluation | None:
    """None if there was no freeze, or if the data no longer gives its policies."""
    if session.evaluation.tested:
        return session.evaluation
    return _as_frozen(session.opened, session.focus) if session.form.freeze else None


@cached(1)
def _as_frozen(work: Work, focus: str | None) -> Evaluation | None:
    key = form_key(work, focus)
    for form in _ways_back(work.forms[key], outcome(work, focus).evaluation):
        evaluation = outcome(work.with_form(key, form), focus).evaluation
        if evaluation.tested:
            return evaluation
    return None


def return_to_frozen(session: Session) -> Session:
    for form in _ways_back(session.form, session.evaluation):
        with suppress(InputError):
            if (back := session.with_form(form)).evaluation.tested:
                return back
    raise InputError("The scores or the test rows are no longer those that were frozen.")


def _ways_back(now: Form, evaluation: Evaluation) -> Iterator[Form]:
    """The one that changes least comes first. The costs stay, unless they would choose another
    threshold; and if corrected labels would, it is set by hand."""
    assert now.freeze is not None
    then = replace(now.freeze.form, pins=now.pins, freeze=now.freeze)
    stays = ("reference", "model", *COSTS)
    costs = {name: now.options.get(name) for name in stays}
    target, limits = now.target if then.mode != "target" else then.target, now.limits
    then = replace(then, target=target, limits=then.limits if then.mode == "cost" else limits)
    yield replace(then.with_options(**costs), cost_columns=now.cost_columns)
    yield then
    typed = [
        Typed(policy.score, file_of(evaluation), handle, value)
        for policy in now.freeze.policies
        for handle, value in policy.by_handle.items()
    ]
    by_hand = then.with_options(match=None, lower_subject_to=None)
    yield replace(by_hand, mode="hand", typed=tuple(typed))
