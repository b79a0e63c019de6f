"""Drawing a sample in a session, and labelling it. The sample is a truth file like any other."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from evalcore.caching import cached
from evalcore.columns.joins.sample_file import PROBABILITY, is_blank
from evalcore.columns.joins.truth_file import named_as_truth
from evalcore.columns.predictions.blanks import ROUND
from evalcore.errors import InputError
from evalcore.evaluation.evaluation import Evaluation
from evalcore.io.cells import vocabulary
from evalcore.io.files import read_bytes
from evalcore.labelling.pool import Pool, pool_in, pool_of
from evalcore.labelling.sample import Sample, sample_for
from evalcore.labelling.sheet import Sheet, sheet_of
from evalcore.loading.file import File
from evalcore.loading.file_sets import FileSet, Role
from evalcore.options import Reading
from evalcore.session.outcome import file_options, file_with
from evalcore.session.roles import draft_of
from evalcore.session.state import Draft, Session
from evalcore.session.work import Work

_OF_A_MODEL = vocabulary.SCORE_MEANINGS | {"prediction", "model"}


@dataclass(frozen=True)
class Wish:
    """What is typed in the form."""

    size: float | None = None
    width: float | None = None
    threshold: str | None = None  # where there is no evaluation yet to have one
    move_to: float | None = None


def wish_of(session: Session) -> Wish:
    return Wish(**draft_of(session).work.sample_form)


def wish(session: Session, **typed: Any) -> Session:
    """A size takes the place of a width, and the reverse."""
    work = draft_of(session).work
    unset = dict.fromkeys(("size", "width")) if typed.keys() & {"size", "width"} else {}
    work = replace(work, sample_form={**work.sample_form, **unset, **typed})
    if session.pending:
        changed = replace(session, pending=replace(session.pending, work=work))
    else:
        changed = replace(session, work=work)
    _ = planned(changed).forecast  # it raises if that can't be had
    return changed


def has_rows_to_label(session: Session) -> bool:
    if draft := session.pending:
        if draft.table is None or sheet_in(session):
            return draft.table is not None
        truth = named_as_truth(draft.table, draft.columns)
        return not truth or bool(is_blank(draft.table, truth[0]).any())
    if session.work is None or "labels" in session.whole.traits:
        return False
    return any(rows.share_unlabelled for rows in session.whole.dataset.scored) or bool(
        sheet_in(session)
    )


def pool(session: Session) -> Pool:
    return _pool(session.pending) if session.pending else _of_evaluation(session.whole)


@cached(1)
def _of_evaluation(evaluation: Evaluation) -> Pool:
    return pool_of(evaluation, evaluation.settings.unlabelled)


@cached(1)
def _pool(draft: Draft) -> Pool:
    files, sheet = draft.work.files, _sheet(draft.work)
    if sheet:  # its labels may be too few to be judged by
        files = replace(files, said={**files.said, sheet[0]: Role.UNUSED})
    options = file_options(draft.work) | {"threshold": draft.work.sample_form.get("threshold")}
    return pool_in(files, options)


def planned(session: Session) -> Sample:
    return _planned(pool(session), wish_of(session))


@cached(2)
def _planned(rows: Pool, wanted: Wish) -> Sample:
    size = None if wanted.size is None else round(wanted.size)
    return sample_for(rows, size, wanted.width, wanted.move_to)


def draw(session: Session) -> Session:
    if session.pending and (sheet := sheet_in(session)) and any(sheet.labels):
        raise InputError("The labels so far can't be judged yet. Settle that first, or add more.")
    draft = draft_of(session)
    return _with_sheet(session, sheet_of(planned(session), draft.settings.seed))


def label(session: Session, row: int, given: str | None) -> Session:
    sheet = sheet_in(session)
    return _with_sheet(session, sheet.with_labels({row: given})) if sheet else session


def _with_sheet(session: Session, sheet: Sheet) -> Session:
    """It takes the place of the truth file, whose labels it holds."""
    work = draft_of(session).work
    old = file_with(work, Role.TRUTH)
    was_open = _sheet(work)
    name = was_open[0].name if was_open else sheet.table.name
    new = File(sheet.as_bytes(), name, has_typed_labels=any(sheet.labels))
    files = [file for file in work.files.files if file.name != name]
    said = {file: role for file, role in work.files.said.items() if file in files}
    said |= {old: Role.UNUSED} if old in files else {}
    said[new] = Role.TRUTH
    return session.trying(replace(work, files=FileSet((*files, new), said)))


def sheet_in(session: Session) -> Sheet | None:
    found = _sheet(session.draft.work) if session.draft else None
    return found and found[1]


def _sheet(work: Work) -> tuple[File, Sheet] | None:
    file = file_with(work, Role.TRUTH)
    sheet = file and _as_sheet(file)
    return (file, sheet) if file and sheet else None


@cached(1)
def _as_sheet(file: File) -> Sheet | None:
    """Its truth is the column before the probabilities."""
    if not isinstance(file.content, bytes):
        return None
    with suppress(InputError):
        table = read_bytes(file.content, file.name, Reading(), as_text=True)
        if PROBABILITY in table.names[1:]:
            return Sheet(table, table.names[table.names.index(PROBABILITY) - 1])
    return None


def shown_columns(sheet: Sheet, rows: Pool) -> list[str]:
    """Whoever labels a row should not see what the model made of it."""
    hidden = {*rows.columns.outputs, sheet.truth, PROBABILITY, ROUND}
    return [
        name
        for name in sheet.table.names
        if name not in hidden and not vocabulary.meanings(name) & _OF_A_MODEL
    ]
