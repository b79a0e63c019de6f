"""What several files are to each other, in whatever order they came."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from pathlib import PurePath

from evalcore import phrasing
from evalcore.caching import cached
from evalcore.columns.joins.sample_file import PROBABILITY
from evalcore.columns.joins.stack import joint_digest
from evalcore.columns.joins.truth_file import named_as_truth
from evalcore.columns.resolver import resolve
from evalcore.columns.rules.truth_columns import is_prediction
from evalcore.errors import Answer, InputError, Question
from evalcore.io.cells import vocabulary
from evalcore.io.profile import profiles
from evalcore.io.sources import head_of
from evalcore.io.table import Table
from evalcore.loading.file import File
from evalcore.loading.inputs import Inputs
from evalcore.options import Columns, Reading, Settings


class Role(Enum):
    MODEL = "a model's predictions"
    ROWS = "more rows"
    TRUTH = "the truth"
    TEST = "the test rows"
    EARLIER = "an earlier report, to apply"
    BASELINE = "the report of the model in use"
    OWN = "a report to go on from"
    UNUSED = "not used"


Roles = Mapping[File, Role]


@dataclass(frozen=True, eq=False)
class FileSet:
    files: tuple[File, ...] = ()
    said: Roles = field(default_factory=dict)  # the other files' roles are worked out

    def inputs(self, given: Settings) -> Inputs:
        roles, doubt = self._worked_out(given.reading, _joining(given))
        if doubt:
            raise doubt
        return self._inputs(tuple(roles.items()))

    def roles(self, given: Settings) -> Roles:
        return self._worked_out(given.reading, _joining(given))[0]

    def stacks(self, given: Settings) -> bool:
        return given.stack or Role.ROWS in self.roles(given).values()

    @cached_property
    def data(self) -> list[File]:
        unread = (Role.UNUSED, Role.EARLIER)
        return [f for f in self.files if not f.is_report and self.said.get(f) not in unread]

    @cached_property
    def own_report(self) -> File | None:
        """One that was made on these very files."""
        reports = [f for f in self.files if f.is_report and self.said.get(f, Role.OWN) is Role.OWN]
        reports.sort(key=lambda file: file not in self.said)
        return next((file for file in reports if self.are_those_of(file)), None)

    def are_those_of(self, report: File) -> bool:
        first, *_, last = report.report.digests * 2
        tests = {f for f in self.data if self.said.get(f) is Role.TEST or _is_called(f, "test")}
        tests |= {file for file in self.data if file.digest == last != first}
        every, untested = ([f.digest for f in self.data if f not in out] for out in ((), tests))
        return report.report.has_truth and any(
            digests == [first] or joint_digest(digests) == first for digests in (every, untested)
        )

    @cached(3)
    def _worked_out(self, reading: Reading, columns: Columns) -> tuple[Roles, Question | None]:
        roles, doubt = dict(self.said), None
        truths = self._likely_truths(reading, columns)
        if len(truths) == 1:
            roles[truths[0]] = Role.TRUTH
        elif truths:
            doubt = _which_is_the_truth(truths, reading)
        scored = [file for file in self.data if roles.get(file) is not Role.TRUTH]
        if Role.TEST not in roles.values() and (test := self._test_file(scored, reading, columns)):
            roles[test] = Role.TEST
        scored = [file for file in scored if roles.get(file) is not Role.TEST]
        stacks = columns.stack or Role.ROWS in map(roles.get, scored)
        first = min(scored, key=lambda file: roles.get(file) is Role.ROWS, default=None)
        roles |= {f: Role.ROWS if stacks and f is not first else Role.MODEL for f in scored}
        for report in (file for file in self.files if file not in roles):
            roles[report] = self._role_of(report, roles)
        return {file: roles[file] for file in self.files}, doubt

    def _likely_truths(self, reading: Reading, columns: Columns) -> list[File]:
        free = [file for file in self.data if file not in self.said]
        if free and len(self.data) > 1 and Role.TRUTH not in self.said.values():
            with suppress(InputError):  # it comes again when the files are read
                return _truth_files(self.data, free, reading, columns)
        return []

    def _test_file(self, scored: list[File], reading: Reading, columns: Columns) -> File | None:
        """A name proposes it. Files of the same cases are still models, unless both names speak."""
        free = [file for file in scored if file not in self.said]
        if self.own_report and len(set(digests := self.own_report.report.digests)) > 1:
            return next((file for file in free if file.digest == digests[-1]), None)
        named = [file for file in free if _is_called(file, "test")]
        others = [file for file in scored if file not in named]
        if len(named) != 1 or not others or columns.stack:
            return None
        if any(map(self._is_to_choose_on, others)):
            return named[0]
        if len(scored) < len(self.data):  # they have no truth of their own to be tested on
            return None
        return named[0] if _have_other_cases(others[0], named[0], reading, columns) else None

    def _is_to_choose_on(self, file: File) -> bool:
        is_called = _is_called(file, "validation") or _is_called(file, "training")
        return is_called or self.said.get(file) is Role.ROWS

    def _role_of(self, report: File, roles: Roles) -> Role:
        """Beside more models than it knows, a report is that of the one in use."""
        models = sum(role is Role.MODEL for role in roles.values())
        role = Role.BASELINE if models > max(len(report.report.aliases), 1) else Role.EARLIER
        if self.own_report and self.are_those_of(report):
            role = Role.OWN if report is self.own_report else Role.UNUSED
        return Role.UNUSED if role in roles.values() else role

    @cached(2)
    def _inputs(self, roles: tuple[tuple[File, Role], ...]) -> Inputs:
        def with_role(role: Role) -> list[File]:
            return [file for file, held in roles if held is role]

        predictions = with_role(Role.MODEL) + with_role(Role.ROWS)
        if not predictions:
            raise _nothing_to_judge(dict(roles))
        test, truth, earlier = (
            next(iter(with_role(role)), None) for role in (Role.TEST, Role.TRUTH, Role.EARLIER)
        )
        saved = earlier.report if earlier else None
        return Inputs(predictions[0], test, saved, tuple(predictions[1:]), truth)


def _joining(given: Settings) -> Columns:
    names = ("truth", "score", "pred", "class_score", "positive", "id", "stack")
    return Columns(**{name: getattr(given, name) for name in names})


def _have_other_cases(one: File, other: File, reading: Reading, columns: Columns) -> bool:
    try:
        Inputs(one, others=(other,)).rows(Settings().with_parts(reading, columns))
    except InputError as error:
        return not (isinstance(error, Question) or error.role)
    return False


def _is_called(file: File, part: str) -> bool:
    return not vocabulary.CELLS[part].isdisjoint(vocabulary.words(PurePath(file.name).name))


def _truth_files(
    data: list[File], free: list[File], reading: Reading, columns: Columns
) -> list[File]:
    """Those that hold no model's output, and that the others have a need of."""
    heads = {file: head_of(file.source(reading)) for file in data}
    if samples := [file for file in free if _is_a_sample_of(heads[file], heads.values())]:
        return samples
    with_truth = {file for file in data if named_as_truth(heads[file], columns)}
    hinted = {file for file in data if vocabulary.hints(PurePath(file.name).name, "truth_file")}

    def may_be_it(file: File) -> bool:
        if _names_an_output(heads[file], columns):
            return False
        if _may_hold_scores(heads[file]):  # or they are a feature, beside the only truth
            return {file} in (with_truth, hinted)
        return file in with_truth | hinted or len(with_truth) < len(data) - 1

    bare = [file for file in free if may_be_it(file)]
    if bare and all(_is_complete(head, columns) for head in heads.values()):
        return []
    for telling in (hinted, with_truth):
        if len(told := [file for file in bare if file in telling]) == 1:
            return told
    return [] if _are_of_one_layout(heads.values()) else bare


def _are_of_one_layout(tables: Iterable[Table]) -> bool:
    """Two columns may be an id and a class in a model's file and in the truth's alike."""
    first, *others = {tuple(table.names) for table in tables}
    return not others and len(first) > 2


def _is_a_sample_of(table: Table, every: Iterable[Table]) -> bool:
    """It has a larger file's columns, and adds the probabilities or a row's number."""
    return PROBABILITY in table.names and any(
        len(table) <= len(other) and set(other.names) < set(table.names) for other in every
    )


def _names_an_output(table: Table, columns: Columns) -> bool:
    if set(table.names) & (set(columns.outputs) - set(columns.truth)):
        return True
    return any(is_prediction(c) or (c.fractional and c.scored) for c in profiles(table).values())


def _may_hold_scores(table: Table) -> bool:
    columns = profiles(table).values()
    return any(c.fractional and (c.unit or len(columns) < 3) for c in columns)


def _is_complete(table: Table, columns: Columns) -> bool:
    """Whether it has both a truth and a model's output, though one may have to be asked for."""
    try:
        resolve(table, Columns(truth=columns.truth), first_rows=True)
    except InputError as error:
        return isinstance(error, Question) and error.role != "truth"
    return True


def _which_is_the_truth(files: list[File], reading: Reading) -> Question:
    answers = [
        Answer(
            file.name,
            f"has the columns {phrasing.names(head_of(file.source(reading)).names, 4)}",
            {"files": {file: Role.TRUTH}},
        )
        for file in files
    ]
    return Question("Which file holds the actual classes?", "--truth-file FILE", answers)


def _nothing_to_judge(roles: Roles) -> InputError:
    for file in (
        file for file, role in roles.items() if file.is_report and role is not Role.UNUSED
    ):
        return InputError(
            f"{phrasing.quoted(file.name)} is a report on {phrasing.quoted(file.report.file)}. "
            "Add that file to go on with it, or a new file to apply its threshold."
        )
    return InputError("No file holds a model's predictions. Add one, or change a file's role.")
