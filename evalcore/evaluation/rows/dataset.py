"""Files with their column roles settled, cut into the subsets for choosing and for testing."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from evalcore import limits, phrasing
from evalcore.caching import cached
from evalcore.columns.engine_counts import Reduced, reduce
from evalcore.columns.joins.raters import CONSENSUS
from evalcore.columns.joins.repeats import PAIR
from evalcore.columns.predictions import groupings
from evalcore.columns.predictions.assemble import assemble
from evalcore.columns.predictions.blanks import Blanks
from evalcore.columns.predictions.clusters import shared
from evalcore.columns.predictions.groupings import Cut
from evalcore.columns.predictions.periods import (
    Periods,
    before_and_after,
    the_date_column,
    usual_unit,
)
from evalcore.columns.predictions.row_filter import filtered, with_the_marks_left
from evalcore.columns.predictions.second_file import (
    about_the_test_file,
    with_same_labels,
    with_same_names,
)
from evalcore.columns.predictions.truth import is_one_hot
from evalcore.columns.resolver import Resolution, resolve
from evalcore.columns.roles import CONTEXT, context_columns
from evalcore.columns.rules import defaults
from evalcore.columns.rules.evidence import Evidence, as_meant
from evalcore.columns.rules.remarks import remarks
from evalcore.columns.rules.score_kinds import (
    is_converted_already,
    require_same_scale,
)
from evalcore.columns.rules.split_marks import marked_split, marks_by_part
from evalcore.columns.subtotals import without_subtotals
from evalcore.errors import InputError
from evalcore.evaluation.monitoring.saved_report import SavedReport
from evalcore.evaluation.rows.corrections import Corrected
from evalcore.evaluation.rows.derived import Maps, with_derived
from evalcore.evaluation.rows.scored_rows import ScoredRows
from evalcore.evaluation.rows.subset import Subset
from evalcore.evaluation.rows.threshold_in_use import InUse, thresholds_in_use
from evalcore.findings import Finding
from evalcore.io.cells.dates import dates
from evalcore.io.cells.numbers import numbers
from evalcore.io.engines.remote import Remote
from evalcore.io.profile import profiles
from evalcore.io.sources import Source, head_of
from evalcore.io.table import Table
from evalcore.options import CROSS, Columns, Settings
from evalcore.predictions import Array, Task


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    task: Task
    table: Table
    head: Table  # the same; or, of rows that an engine counted, the first ones
    columns: Columns  # complete, and in terms of the user's own file
    findings: tuple[Finding, ...]
    maps: Maps
    # Each split's rows, labelled or not: those to choose on, then any to test on.
    scored: tuple[ScoredRows, ...]
    # The labelled ones among each. Without a truth there is none.
    subsets: tuple[Subset, ...] = ()
    underived: Subset | None = None  # the rows for choosing, with the file's own scores alone
    test_table: Table | None = None
    uncorrected: "Dataset | None" = None  # with the file's own labels, if any were corrected
    corrected: Corrected | None = None
    bins: dict[str, tuple[Array, Array]] = field(default_factory=dict)  # of an engine's scores
    files: tuple[str, ...] = ()  # of predictions, if the table was made of several files
    truth_file: str | None = None
    source_columns: tuple[str, ...] = ()  # of all those files
    in_use: dict[str, InUse] = field(default_factory=dict)  # thresholds that the file shows

    @cached(4)
    def periods(self, unit: str | None) -> Periods:
        """One unit and one order of day and month, for all the subsets."""
        parsed = dates(self.table, self.columns.time or "")
        return Periods(unit or usual_unit(parsed.days), parsed.order)

    @property
    def spare(self) -> list[str]:
        """The columns that are neither the truth nor a model's."""
        taken = {*self.columns.truth, *self.columns.outputs, CONSENSUS, PAIR}
        return [name for name in self.head.names if name not in taken]

    @property
    def left_aside(self) -> list[str]:
        return [name for name in self.spare if name not in context_columns(self.columns)]

    def is_of_test_file(self, subset: Subset) -> bool:
        return self.test_table is not None and subset.name == self.subsets[-1].name

    @property
    def likely_segment(self) -> str | None:
        """The first unused column that holds a few groups."""
        unused = (profiles(self.head)[name] for name in self.left_aside)
        few = (c.name for c in unused if not c.prose and 2 <= len(c.classes) <= 12)
        return None if self.table.aggregated else next(few, None)

    @property
    def group_columns(self) -> list[str]:
        """The unused ones whose values could each have a threshold."""
        unused = (profiles(self.head)[name] for name in self.left_aside)
        whole = (column for column in unused if not (column.prose or column.fractional))
        return [
            c.name for c in whole if 2 <= len(c.classes) <= min(limits.SEGMENTS, len(c.sample) / 4)
        ]

    @property
    def spare_numbers(self) -> list[str]:
        return [name for name in self.spare if profiles(self.head)[name].numeric]


@dataclass(frozen=True, eq=False)
class Part:
    """The rows that become one subset."""

    name: str | None
    table: Table
    columns: Columns
    title: str | None = None  # in a sentence, if its name won't do


def load(
    source: Source,
    settings: Settings,
    test: Source | None = None,
    saved: SavedReport | None = None,
    has_truth: bool = True,
) -> Dataset:
    """Rows without a truth come with an earlier report, which has settled their columns."""
    head = head_of(source)
    settings = _with_its_split_settled(settings, head, test is not None)
    cuts = saved.thresholds if saved else []
    reduced = (
        reduce(source, settings, cuts)
        if isinstance(source, Remote)
        else Reduced(head, settings.columns, {})
    )
    resolution = Resolution(head, settings.columns, {})
    if has_truth:
        resolution = resolve(without_subtotals(reduced.table, reduced.columns), reduced.columns)
    table = resolution.table
    columns = resolution.columns if test is None else replace(resolution.columns, test_on=None)
    judged, narrowed = filtered(table, columns.where, columns.count)
    columns = with_the_marks_left(judged, columns) if narrowed and has_truth else columns
    in_the_file = _in_users_terms(columns, source, settings.columns, reduced.count)
    bands: dict[str, Cut] = dict(saved.bands if saved else {})
    if settings.threshold_by:
        bands[head.find(settings.threshold_by)] = groupings.as_written
    dataset = partial(Dataset, table=table, head=head, columns=in_the_file)
    if saved and not has_truth:
        blanks = Blanks(given_by="weights" if saved.has_sampling_weights else None)
        rows = ScoredRows(judged, columns, table, np.ones(len(judged), bool), blanks, bands)
        findings = [*table.findings, *narrowed]
        return dataset(task=saved.task, scored=(rows,), findings=tuple(findings), maps=saved.maps)
    parts, left_out = _parts(judged, columns)
    findings = [*table.findings, *remarks(table, resolution), *narrowed, *left_out]
    if test is not None:
        second = _test_part(test, table, columns, settings.with_parts(in_the_file))
        parts = [replace(parts[0], name="validation", title=None), second]
        findings += [*second.table.findings, *_same_file(table, second.table)]
    plain = _subsets(parts, table, settings, bands)
    subsets, maps = with_derived(plain, settings, columns.fold)
    return dataset(
        task=subsets[0].predictions.task,
        findings=(*findings, *_shared_clusters(parts)),
        maps=maps,
        scored=tuple(subset.scored for subset in subsets),
        subsets=subsets,
        underived=plain[0],
        test_table=None if test is None else parts[-1].table,
        bins=reduced.bins,
        in_use={} if reduced.bins else thresholds_in_use(plain[0]),
    )


def _with_its_split_settled(settings: Settings, head: Table, has_test_file: bool) -> Settings:
    if has_test_file and (settings.test_on or settings.split_at):
        raise InputError(
            "Test rows come from a split column or from a second file. Keep one of the two."
        )
    if (settings.period or settings.split_at) and not settings.time:
        return replace(settings, time=the_date_column(head, settings.by or head.names))
    return settings


def _parts(table: Table, columns: Columns) -> tuple[list[Part], tuple[Finding, ...]]:
    """The rows for choosing and those for testing, and what is to be said of the others."""
    if not columns.split:
        return _by_date(table, columns) if columns.split_at else ([Part(None, table, columns)], ())
    split, usual = groupings.marks(table, columns.split), marks_by_part(table, columns.split)
    groups = [marks for marks in (columns.choose_on, columns.test_on) if marks]
    left_out = groupings.rows_left_out(table, split, [*chain(*groups)], usual, columns.count)
    if columns.split_at:
        parts, undated = _by_date(table.take(split.rows_of(chain(*groups))), columns)
        return parts, left_out + undated
    titles = {tuple(marks): part for part, marks in usual.items()}
    return [
        Part("+".join(marks), table.take(split.rows_of(marks)), columns, titles.get(marks))
        for marks in groups
    ], left_out


def _by_date(table: Table, columns: Columns) -> tuple[list[Part], tuple[Finding, ...]]:
    split = before_and_after(table, columns)
    used = list(split.labels[1:])
    parts = [Part(name, table.take(split.rows[name]), columns) for name in used]
    return parts, groupings.rows_left_out(table, split, used, {}, columns.count)


def _test_part(test: Source, validation: Table, columns: Columns, settings: Settings) -> Part:
    with about_the_test_file(settings):
        unsplit = replace(
            settings, split=None, choose_on=None, test_on=None, fold=None, sampling_probability=None
        )
        table, test_columns = _second(test, validation, unsplit)
        table, test_columns = _with_its_own_defaults(table, test_columns)
        judged, narrowed = filtered(table, columns.where, test_columns.count)
        table = replace(judged, findings=table.findings + narrowed) if narrowed else table
        for name in set(test_columns.outputs) - set(test_columns.pred):
            numbers(table, name)
        if not is_converted_already(validation, columns):
            require_same_scale(table, test_columns, columns)
    return Part("test", table, test_columns)


def _with_its_own_defaults(table: Table, columns: Columns) -> tuple[Table, Columns]:
    """A test file may have weights, padding or training rows that the first file lacks."""
    evidence = Evidence(table, columns)
    columns = defaults.sampling_probabilities(evidence, columns)
    columns = defaults.padding_is_left_out(evidence, defaults.certain_roles(evidence, columns))
    if not (split := marked_split(evidence, columns).split):
        return table, columns
    usual, marks = marks_by_part(table, split), groupings.marks(table, split)
    used = usual["test"] or [mark for mark in marks.labels[1:] if mark not in usual["training"]]
    left_out = groupings.rows_left_out(table, marks, used, usual, columns.count)
    return replace(table.take(marks.rows_of(used)), findings=table.findings + left_out), columns


def _shared_clusters(parts: list[Part]) -> Iterator[Finding]:
    column = parts[0].columns.cluster
    if column and len(parts) > 1 and (both := shared(parts[0].table, parts[1].table, column)):
        yield Finding(
            "clusters_leak",
            f"{phrasing.counted(both, 'value')} of {phrasing.quoted(column)} occur among both the "
            "validation and the test rows, so the test is no independent check. "
            "Split by cluster.",
        )


def class_counts(subsets: tuple[Subset, ...]) -> dict[str, int]:
    totals: Counter[str] = Counter()
    for subset in subsets:
        totals.update(subset.source.class_counts)
    return dict(totals)


def _in_users_terms(
    columns: Columns, source: Source, given: Columns, counted: str | None
) -> Columns:
    """Without the columns that an engine made."""
    if not isinstance(source, Remote):
        return columns
    if set(columns.outputs) <= set(source.head.names):
        return replace(columns, count=counted)
    context: dict[str, Any] = {role.option: getattr(columns, role.option) for role in CONTEXT}
    context["count"] = counted
    return replace(given, truth=columns.truth, **context)


def _second(test: Source, validation: Table, settings: Settings) -> tuple[Table, Columns]:
    if isinstance(test, Remote):
        reduced = reduce(test, settings)
        table, columns = reduced.table, reduced.columns
    else:
        table, columns = (
            with_same_names(test, settings.columns, dict(settings.test_column)),
            settings.columns,
        )
    table = as_meant(table, columns)
    if columns.truth != settings.columns.truth:
        return table, columns
    return with_same_labels(table, validation, columns), columns


def _same_file(validation: Table, test: Table) -> tuple[Finding, ...]:
    if not test.sha256 or (test.sha256, test.reading.sheet) != (
        validation.sha256,
        validation.reading.sheet,
    ):
        return ()
    message = "The test file is the same as the validation file, so it proves nothing."
    return (Finding("chosen_on_same_data", message, "threshold"),)


def _subsets(
    parts: list[Part], table: Table, settings: Settings, bands: Mapping[str, Cut]
) -> tuple[Subset, ...]:
    one_hot = is_one_hot(table, parts[0].columns) and all(
        is_one_hot(part.table, part.columns) for part in parts[1:]
    )

    def subset(part: Part) -> Subset:
        by = tuple(name for name in settings.by if CROSS not in name)
        source = assemble(part.table, part.columns, one_hot, settings.seed, by)
        scored = ScoredRows(
            part.table, source.columns, table, source.unlabelled, source.blanks, bands
        )
        return Subset(part.name, source, scored, part.title)

    subsets = tuple(map(subset, parts))
    if len({tuple(subset.analyses) for subset in subsets}) > 1:
        raise InputError(
            "The validation and the test rows hold different labels. Give each label a score "
            "column of its own."
        )
    return subsets
