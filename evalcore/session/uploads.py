"""Adding and removing files, and changing their roles. None leaves the list without a word."""

from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import PurePath

from evalcore import phrasing
from evalcore.columns.joins.alignment import id_columns
from evalcore.columns.joins.truth_file import named_as_truth
from evalcore.errors import Answer, DifferentCases, InputError, Question
from evalcore.io.sources import head_of
from evalcore.loading.file import File
from evalcore.loading.file_sets import FileSet, Role, Roles
from evalcore.loading.inputs import Inputs
from evalcore.options import Columns, Reading, Settings
from evalcore.session import relabelling
from evalcore.session.restoring import restored
from evalcore.session.state import Draft, Session
from evalcore.session.work import Work

_ONE_OF_EACH = (Role.TRUTH, Role.TEST, Role.EARLIER, Role.BASELINE, Role.OWN)


def drop(session: Session, *files: File) -> Session:
    """Files join those that are open. Only what has nothing to do with them takes their place."""
    if fixes := [file for file in files if relabelling.is_of_corrections(file)]:
        rest = [file for file in files if file not in fixes]
        session = drop(session, *rest) if rest else session
        return relabelling.from_files(session, *fixes)
    if session.draft is None:
        return open_alone(session, *files)
    on_an_example = all(file.is_example for file in session.draft.work.files.files)
    if on_an_example and not any(file.is_report for file in files):
        return open_alone(session, *files)
    return _announced(session, _best_fit(session, files))


def _best_fit(session: Session, files: tuple[File, ...]) -> Session:
    tries = [add(session, *files)]
    if session.pending and session.work:  # what was pending may have been a slip
        tries.append(add(replace(session, pending=None), *files))
        waiting = [f for f in session.pending.work.files.files if f not in session.work.files.files]
        tries.append(open_alone(session, *waiting, *files))
    tries.append(open_alone(session, *files))
    best, alone = min(tries, key=lambda tried: _distance(tried, files)), tries[-1].pending
    fault = alone.error if alone and not isinstance(alone.error, Question) else None
    if fault and not fault.role and best.pending and isinstance(best.pending.error, _WhatAreThey):
        best = tries[-1]  # its fault comes before the question of what it is
    return best


def _distance(tried: Session, new: tuple[File, ...]) -> int:
    """How far from opening. Of equals, the first is taken, which has more of the files."""
    if tried.pending is None:
        return 0
    error, files = tried.pending.error, tried.pending.work.files
    if isinstance(error, _WhatAreThey):  # a report says that its file is meant to be alone
        return 1 if any(file.is_report for file in new) else 0
    if not files.data or (error and error.role == "truth"):  # a file is still to come
        return 3 if tried.work and set(tried.work.files.data) & set(files.data) else 2
    is_alone = len(files.data) == len(new)
    if isinstance(error, Question):
        return 0 if is_alone or not tried.work or _share_ids(tried.pending) else 1
    return 2 if is_alone else 4


def _share_ids(draft: Draft) -> bool:
    with suppress(InputError):
        return (
            id_columns([head_of(f.source(Reading())) for f in draft.work.files.data], None)
            is not None
        )
    return False


def _announced(before: Session, after: Session) -> Session:
    assert before.draft and after.draft
    left = {f.name for own in (after.work, after.draft.work) if own for f in own.files.files}
    gone = [f.name for f in before.draft.work.files.files if f.name not in left]
    if not gone or (before.work and not (after.pending or before.pending)):  # `_tried` said it
        return after
    return after.telling(
        f"{phrasing.names(gone, 3)} did not go with the new file, and was removed."
    )


def open_alone(session: Session, *files: File) -> Session:
    return _tried(session, _with_files(Work(FileSet()), files))


def add(session: Session, *files: File, role: Role | None = None) -> Session:
    """A file that comes again under its name, as after a fix, takes the earlier one's role."""
    work = session.draft.work if session.draft else Work(FileSet())
    for file in files:
        old = next((known for known in work.files.files if known.name == file.name), None)
        if old and old.digest == file.digest and _has_sheets(old):
            work = _with_files(work, (replace(file, name=f"test {file.name}"),), Role.TEST)
        elif old and old.digest == file.digest:
            session = session.telling(f"{phrasing.quoted(file.name)} is open already.")
            work = _with_roles(work, {old: role}) if role else work
        elif old and old not in files and not role and not _is_another_run(old, file):
            session = session.telling(
                f"{phrasing.quoted(file.name)} was read again, with the same settings. The "
                "earlier file of that name stays in the list, and is not used."
            )
            work = _in_place_of(work, old, file)
        else:
            is_newer = work.files.own_report and file.is_report and work.files.are_those_of(file)
            work = _with_files(work, (file,), role or (Role.OWN if is_newer else None))
    return _tried(session, work)


def _has_sheets(file: File) -> bool:
    """If so, it may come a second time for the test rows."""
    try:
        return not file.is_report and len(head_of(file.source(Reading())).sheets) > 1
    except InputError as error:
        return error.option == "--sheet NAME"


def _is_another_run(old: File, new: File) -> bool:
    """Of the same cases, with other predictions."""
    with suppress(InputError):
        pair = Inputs(old, others=(replace(new, name=f"new {new.name}"),))
        table = head_of(pair.rows(Settings())[0])
        one, other = (table.cells[name] for name in table.aliases)
        return not one.equals(other)
    heads = [head_of(file.source(Reading())) for file in (old, new) if _is_readable(file)]
    return (
        len(heads) == 2
        and not any(named_as_truth(h, Columns()) for h in heads)
        and len(heads[0]) == len(heads[1])
    )


def _is_readable(file: File) -> bool:
    with suppress(InputError):
        return not file.is_report and bool(file.source(Reading()))
    return False


def _in_place_of(work: Work, old: File, new: File) -> Work:
    said = work.files.said
    earlier = replace(old, name=f"earlier {old.name}")
    files = [file for file in work.files.files if file.name not in (old.name, earlier.name)]
    roles = {file: role for file, role in said.items() if file in files} | {earlier: Role.UNUSED}
    roles |= {new: said[old]} if said.get(old, Role.UNUSED) is not Role.UNUSED else {}
    return replace(work, files=_in_order([*files, earlier, new], roles))


def _with_files(work: Work, new: tuple[File, ...], role: Role | None = None) -> Work:
    """A second file of one name is numbered."""
    files, said = list(work.files.files), dict(work.files.said)
    for file in new:
        if file.is_report:
            _ = file.report  # a damaged one is refused here
        twin = next((known for known in files if known.name == file.name), None)
        if twin and twin.digest == file.digest:
            continue
        if twin:
            path, taken = PurePath(file.name), {known.name for known in files}
            spare = next(
                n for i in count(2) if (n := f"{path.stem} ({i}){path.suffix}") not in taken
            )
            file = replace(file, name=spare)
        files.append(file)
        work = replace(work, files=_in_order(files, said))
        if role:
            work = _with_roles(work, {file: role})
            said = dict(work.files.said)
    return work


def _in_order(files: list[File], said: Roles) -> FileSet:
    return FileSet(tuple(sorted(files, key=lambda file: PurePath(file.name).stem)), said)


def _with_roles(work: Work, roles: Roles) -> Work:
    taken = [role for role in roles.values() if role in _ONE_OF_EACH]
    said = {file: role for file, role in work.files.said.items() if role not in taken}
    if Role.MODEL in roles.values() and Role.ROWS not in roles.values():
        stacked = work.files.roles(Settings(**work.said))
        if any(stacked[file] is Role.ROWS for file in roles):  # a model each, or one model's rows
            said = {file: role for file, role in said.items() if role is not Role.ROWS}
            work = work.with_options(stack=None)
    return replace(work, files=replace(work.files, said=said | dict(roles)))


def set_roles(session: Session, roles: Roles) -> Session:
    assert session.draft is not None
    for file in (file for file, role in roles.items() if role is Role.OWN):
        if not session.draft.work.files.are_those_of(file):
            raise InputError(
                f"{phrasing.quoted(file.name)} is a report on other files, so there is no work of "
                "theirs to go on from."
            )
    return _tried(session, _with_roles(session.draft.work, roles))


def remove(session: Session, *gone: File) -> Session:
    assert session.draft is not None
    work = session.draft.work
    files = [file for file in work.files.files if file not in gone]
    if session.pending and session.work and files in ([], list(session.work.files.files)):
        return replace(session, pending=None)
    if not files:
        return Session(notices=session.notices)
    said = {file: role for file, role in work.files.said.items() if file in files}
    return _tried(session, replace(work, files=FileSet(tuple(files), said)))


def _tried(session: Session, work: Work) -> Session:
    own = work.files.own_report
    if own and own is not work.restored_from:
        session = session.telling(f"Your work was restored from {phrasing.quoted(own.name)}.")
        if work.forms:
            session = session.telling("Its settings replace yours. Undo brings yours back.")
        work = replace(restored(work, own.report), restored_from=own)
        if own.report.settings.corrections and not work.corrections:
            session = session.telling("It had corrected labels. Add their file too.")
    tried = session.trying(work)
    if tried.pending:
        return replace(tried, pending=_asking(tried.pending, session))
    return _with_what_it_closed(session, session.work, tried, work) if session.work else tried


def _with_what_it_closed(session: Session, before: Work, tried: Session, work: Work) -> Session:
    closed = [file for file in before.files.files if file not in work.files.files]
    if len(closed) < len(before.files.files):
        return _telling_who_decides(session, tried)
    if {file.name for file in closed} & {file.name for file in work.files.files}:
        return tried
    fresh = replace(tried, focus=None, subject=None, show_test=False)
    if all(file.is_example for file in closed) and before.is_untouched:
        return fresh
    names = phrasing.names((file.name for file in closed), 3)
    return fresh.telling(f"This takes the place of {names}. Undo brings that back, with your work.")


def _telling_who_decides(before: Session, after: Session) -> Session:
    then, now = before.whole, after.whole
    if len(now.models) < 2 or now.deciding is None or now.deciding == then.deciding:
        return after
    return after.telling(
        f"{phrasing.quoted(now.deciding)} now decides, at {now.as_shown(now.deciding)}. To "
        'keep another, set "The model that decides".'
    )


class _WhatAreThey(Question):
    """Files with the same columns and other cases."""


def _asking(draft: Draft, session: Session) -> Draft:
    if not isinstance(draft.error, DifferentCases) or draft.inputs is None:
        return draft
    files, reading = [draft.inputs.file, *draft.inputs.others], draft.settings.reading
    if len({frozenset(head_of(file.source(reading)).names) for file in files}) > 1:
        return draft
    is_open = session.work.files.files if session.work else ()
    new = [file for file in files if file not in is_open] or files
    rows = dict.fromkeys(files[1:] if new == files else new, Role.ROWS)
    answers = [Answer("One model's rows, in parts", "They are judged together.", {"files": rows})]
    for file in new if len(files) == 2 and not draft.inputs.test else ():
        evidence = "The threshold is chosen on the other file, and checked on this one."
        answers.append(Answer(f"Test on {file.name}", evidence, {"files": {file: Role.TEST}}))
    for file in new if new != files else ():
        evidence = "The other files are closed. Undo brings them back."
        answers.append(Answer(f"Open only {file.name}", evidence, {"only": file}))
    names = phrasing.names((file.name for file in files), 4)
    prompt = f"{names} have the same columns, and hold different cases. What are they?"
    return replace(draft, error=_WhatAreThey(prompt, "--stack or --test FILE", answers))
