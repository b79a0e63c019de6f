"""Undo and redo. Work is a value, so a step back gives exactly the earlier result."""

from dataclasses import replace

from evalcore import phrasing
from evalcore.loading.file import File
from evalcore.session.state import Session, Step
from evalcore.session.work import Work

_MOST_STEPS = 30
_MOST_WORKED_ON = 3  # sets of files besides the open one; more would only fill the memory


def recorded(before: Session, after: Session) -> Session:
    """`after`, with a way back if it differs in more than what is being looked at."""
    if before.work == after.work and _draft(before) == _draft(after):
        return replace(after, past=before.past, future=before.future)
    steps = (*before.past, _step(before)) if before.draft else before.past
    return _with_a_word(before, replace(after, past=_worth_keeping(steps, after), future=()))


def _draft(session: Session) -> Work | None:
    return session.pending.work if session.pending else None


def _files(work: Work | None) -> set[File]:
    return set(work.files.files) if work else set()


def _worth_keeping(steps: tuple[Step, ...], now: Session) -> tuple[Step, ...]:
    """Files that never opened, or that nothing was done with, don't push real work out."""
    at_hand = _files(now.work) | _files(_draft(now))
    kept: list[Step] = []
    others: list[set[File]] = []
    for step in reversed(steps):
        if step.pending and not _files(step.pending.work) & at_hand and (kept or step.work):
            continue
        files = _files(step.work)
        if step.work and not any(files & known for known in (at_hand, *others)):
            if len(others) == _MOST_WORKED_ON or (kept and step.work.is_untouched):
                continue
            others.append(files)
        kept.append(step)
    return tuple(reversed(kept[:_MOST_STEPS]))


def _with_a_word(before: Session, after: Session) -> Session:
    """Which model decides follows from the rest, so any change may move it."""
    if not _files(before.work) & _files(after.work) or before.focus != after.focus:
        return after
    then, now = before.evaluation, after.evaluation
    if len(now.models) > 1 and now.deciding != then.deciding:
        return after.telling(f"{phrasing.quoted(now.deciding)} now decides.")
    return after


def undo(session: Session) -> Session:
    if not session.past:
        return session
    back = _back_to(session.past[-1], session)
    return replace(back, past=session.past[:-1], future=(*session.future, _step(session)))


def redo(session: Session) -> Session:
    if not session.future:
        return session
    again = _back_to(session.future[-1], session)
    return replace(again, past=(*session.past, _step(session)), future=session.future[:-1])


def _back_to(step: Step, now: Session) -> Session:
    """Test results that were seen stay seen."""
    work = step.work
    if work and now.work and _files(work) & _files(now.work):
        work = replace(work, seen=(*work.seen, *(s for s in now.work.seen if s not in work.seen)))
    return replace(now, work=work, pending=step.pending, focus=step.focus).in_focus()


def _step(session: Session) -> Step:
    """A copy of the work holds none of its results."""
    return Step(session.work and replace(session.work), session.pending, session.focus)
