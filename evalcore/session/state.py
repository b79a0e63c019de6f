"""The session's value: a person's work, and where they are looking. A page keeps no second copy."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.rows.subset import Subset
from evalcore.io.sources import head_of
from evalcore.io.table import Table
from evalcore.loading.file import File
from evalcore.loading.inputs import Inputs
from evalcore.options import Columns, Reading, Settings
from evalcore.session.outcome import Outcome, file_options, form_key, outcome
from evalcore.session.work import Form, Work


@dataclass(frozen=True, eq=False)
class Draft:
    """What the Upload page shows of some work, with what stops it from opening."""

    work: Work
    error: InputError | None = None

    @cached_property
    def settings(self) -> Settings:
        return Settings(**file_options(self.work))

    @property
    def inputs(self) -> Inputs | None:
        with suppress(InputError):
            return self.work.files.inputs(self.settings)
        return None

    @property
    def name(self) -> str:
        files = self.work.files
        return (
            self.inputs.name if self.inputs else phrasing.listed((f.name for f in files.files), 2)
        )

    @property
    def _rows(self) -> tuple[Table | None, Columns]:
        with suppress(InputError):
            stacks = self.work.files.stacks(self.settings)
            rows, columns = self.work.files.inputs(self.settings).rows(
                replace(self.settings, stack=stacks)
            )
            return head_of(rows), columns
        return self.first_table, self.settings.columns

    @property
    def table(self) -> Table | None:
        return self._rows[0]

    @property
    def columns(self) -> Columns:
        """As they were given, with what follows from how the files are put together."""
        return self._rows[1]

    @property
    def first_table(self) -> Table | None:
        return _cells(self.inputs.file if self.inputs else None, self.settings.reading)

    @property
    def test_table(self) -> Table | None:
        return _cells(self.inputs.test if self.inputs else None, self.settings.reading_of_test)


def _cells(file: File | None, reading: Reading) -> Table | None:
    """If the file can be read at all."""
    with suppress(InputError):
        return head_of(file.source(reading)) if file else None
    return None


@dataclass(frozen=True, eq=False)
class Step:
    work: Work | None
    pending: Draft | None
    focus: str | None


@dataclass(frozen=True, eq=False)
class Session:
    work: Work | None = None  # it always opens
    pending: Draft | None = None  # files or roles that don't, yet
    # These four are only where a person is looking.
    focus: str | None = None  # the class that is set against the rest
    subject: str | None = None  # the model or label
    show_test: bool = False
    group: str | None = None  # whose threshold the slider moves
    past: tuple[Step, ...] = ()  # for undo, the latest last
    future: tuple[Step, ...] = ()  # for redo
    notices: tuple[str, ...] = ()  # until they are shown

    @property
    def opened(self) -> Work:
        assert self.work is not None
        return self.work

    @property
    def outcome(self) -> Outcome:
        return outcome(self.opened, self.focus)

    @property
    def evaluation(self) -> Evaluation:
        return self.outcome.evaluation

    @property
    def whole(self) -> Evaluation:
        return outcome(self.opened, None).evaluation

    @property
    def form(self) -> Form:
        return self.opened.forms.get(form_key(self.opened, self.focus), Form())

    @cached_property
    def inputs(self) -> Inputs | None:
        return Draft(self.work).inputs if self.work else None

    @cached_property
    def draft(self) -> Draft | None:
        """What the Upload page is working on."""
        return self.pending or (Draft(self.work) if self.work else None)

    def shown(self, evaluation: Evaluation) -> Subset:
        return evaluation.reported if self.show_test else evaluation.choosing

    def subject_among(self, names: Sequence[str]) -> str:
        liked = (self.subject, self.evaluation.deciding, *names)
        return next(name for name in liked if name is not None and name in names)

    def telling(self, *notices: str) -> "Session":
        return replace(self, notices=(*self.notices, *notices))

    def trying(self, work: Work, *needed: str) -> "Session":
        """With this work open or, if it doesn't open with the `needed` options, pending."""
        try:
            if waiting := outcome(work, None).waits(*needed):
                raise InputError(waiting.reason)
        except InputError as error:
            # Without its traceback, which would keep the failed file's tables alive.
            return replace(self, pending=Draft(work, error.with_traceback(None)))
        return replace(self, work=work, pending=None).in_focus()

    def in_focus(self) -> "Session":
        """Back to all classes, if the one in focus is gone."""
        if self.work and self.focus:
            with suppress(InputError):
                if "confusions" in self.whole.traits and self.outcome:
                    return self
            told = f"{phrasing.quoted(self.focus)} is no longer in view against the rest."
            return replace(self.telling(told), focus=None)
        return replace(self, focus=None)

    def edited(self, change: Callable[[Work], Work], *needed: str) -> "Session":
        """It raises if one of the `needed` options would have to wait. Files that are pending
        beside the open ones get the change too."""
        pending = self.pending
        if pending and set(pending.work.files.files) & set(self.opened.files.files):
            pending = replace(pending, work=change(pending.work))
        session = replace(self, work=change(self.opened), pending=pending)
        if waiting := session.outcome.waits(*needed):
            raise InputError(waiting.reason)
        return session

    def with_form(self, form: Form, *needed: str) -> "Session":
        key = form_key(self.opened, self.focus)
        return self.edited(lambda work: work.with_form(key, form), *needed)
