"""Opening files in a session. One that doesn't open waits as a draft, and the rest stays."""

from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

from evalcore.errors import Answer, InputError, Question
from evalcore.evaluation.evaluation import Evaluation
from evalcore.options import ByHand, Columns, ForGoal, Reading, Stakes
from evalcore.report.json_format import read_report
from evalcore.session.inputs import File, Inputs
from evalcore.session.state import Draft, Session, View


def open_file(session: Session, file: File) -> Session:
    return open_draft(session, Draft(Inputs(file)))


def open_draft(session: Session, draft: Draft) -> Session:
    same_file = session.inputs is not None and session.inputs.file is draft.inputs.file
    seen = session.seen if same_file else ()
    try:
        loaded = replace(draft.inputs.evaluation(draft.settings), hide_test=True, seen_on_test=seen)
        evaluation = _with_what_fits(loaded)
    except InputError as error:
        # Without its traceback, which would keep the failed file's tables alive.
        return replace(session, pending=replace(draft, error=error.with_traceback(None)))
    return Session(draft.inputs, {None: View(evaluation)}, subject=session.subject, seen=seen)


def set_columns(session: Session, columns: Columns, **options: Any) -> Session:
    draft = _draft(session)
    settings = replace(draft.settings.with_parts(columns), **options)
    return open_draft(session, replace(draft, settings=settings))


def set_reading(session: Session, **options: Any) -> Session:
    other_columns = options.keys() - {"decimal", "encoding"}
    columns = Columns() if other_columns else _draft(session).settings.columns
    return set_columns(session, columns, **options)


def answer(session: Session, question: Question, chosen: Answer) -> Session:
    if chosen.options.keys() & {field.name for field in fields(Reading)}:
        return set_reading(session, **chosen.options)
    columns = question.settled or _draft(session).settings.columns
    return set_columns(session, columns, **chosen.options)


def set_test(session: Session, test: File | None) -> Session:
    draft = _draft(session)
    settings = replace(draft.settings, split=None, choose_on=None, test_on=None)
    return open_draft(session, Draft(replace(draft.inputs, test=test), settings))


def set_saved(session: Session, file: File | None) -> Session:
    draft, saved = _draft(session), read_report(file.content, file.name) if file else None
    inputs = replace(draft.inputs, saved=saved, test=None if saved else draft.inputs.test)
    settings = inputs.frozen_settings(draft.settings.reading) if saved else draft.settings
    return open_draft(session, Draft(inputs, settings))


def look_at(session: Session, positive: str | None) -> Session:
    """Set one class of a multiclass file against the rest, or go back to all of them."""
    session = replace(session, focus=positive)
    if positive in session.views or session.inputs is None:
        return session
    whole = session.whole
    settings = whole.settings.with_parts(
        replace(whole.dataset.columns, positive=positive), ForGoal(), ByHand()
    )
    evaluation = session.inputs.evaluation(settings)
    return session.with_view(
        View(replace(evaluation, saved=None, hide_test=True, seen_on_test=session.seen))
    )


def _draft(session: Session) -> Draft:
    assert session.draft is not None
    return session.draft


def _with_what_fits(evaluation: Evaluation) -> Evaluation:
    """With as many of the settings as still fit the new columns."""
    full = evaluation.settings
    plain = full.with_parts(ByHand())
    for settings in (full, plain):
        with suppress(InputError):
            return replace(evaluation, settings=settings).validated()
    bare = replace(plain.with_parts(ForGoal(), Stakes(beta=full.beta)), prevalence=None, by=None)
    return replace(evaluation, settings=bare).validated()
