"""Files whose roles are known, read and put together."""

from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from evalcore import phrasing
from evalcore.caching import cached
from evalcore.columns.joins.long_files import with_model_column
from evalcore.columns.joins.raters import with_raters
from evalcore.columns.joins.runs import combined
from evalcore.columns.joins.shapes import reshaped
from evalcore.columns.joins.stack import stacked
from evalcore.columns.predictions.second_file import about_the_test_file
from evalcore.columns.roles import ROLES, context_columns
from evalcore.columns.rules.proposals import likely_role
from evalcore.columns.rules.score_kinds import require_same_scale
from evalcore.errors import InputError
from evalcore.evaluation.ambiguity.questions import settled
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.monitoring.all_rows import MANY_UNLABELLED
from evalcore.evaluation.monitoring.comparability import require_known_labels, require_same_scales
from evalcore.evaluation.monitoring.missing_truth import as_one_table, lacks_truth, require_a_truth
from evalcore.evaluation.monitoring.saved_report import SavedReport
from evalcore.evaluation.rows.corrections import Corrected, Corrections, corrected, positions_of
from evalcore.evaluation.rows.dataset import Dataset, load
from evalcore.evaluation.rows.derived import DERIVING
from evalcore.evaluation.tasks import TASKS
from evalcore.io.profile import profiles
from evalcore.io.sources import Source, head_of, in_memory
from evalcore.io.table import Table
from evalcore.loading.file import File
from evalcore.options import Columns, Reading, Settings
from evalcore.policy.apply import with_kind_of
from evalcore.policy.policy import Policies
from evalcore.policy.score import Score

# The options that a dataset depends on. With all the others, the same one is used again.
_OF_THE_ROWS = (
    *(option.name for part in (Reading, Columns) for option in fields(part)),
    *DERIVING,
    "test_reading",
    "test_column",
    "seed",
    "threshold_by",
)


@dataclass(frozen=True, eq=False)
class Inputs:
    file: File
    test: File | None = None
    saved: SavedReport | None = None
    others: tuple[File, ...] = ()  # more predictions: a model each, or more rows of the same one
    truth: File | None = None
    _in_use: WeakValueDictionary[object, Dataset] = field(
        default_factory=WeakValueDictionary, init=False
    )

    @property
    def files(self) -> list[File]:
        return [self.file, *self.others, *filter(None, [self.truth, self.test])]

    @property
    def name(self) -> str:
        return phrasing.listed((file.name for file in (self.file, *self.others)), 2)

    def rows(self, settings: Settings) -> tuple[Source, Columns]:
        """All the predictions as one table, with the roles that were given or follow from that."""
        return self._rows(settings.reading, settings.columns, settings.by)

    @cached(3)
    def _rows(
        self, reading: Reading, columns: Columns, by: tuple[str, ...]
    ) -> tuple[Source, Columns]:
        source, truth, given = self.file.source(reading), None, columns
        if self.truth:
            truth = in_memory(self.truth.source(reading))
            if set(map(str.casefold, given.rater)).isdisjoint(
                map(str.casefold, head_of(source).names)
            ):
                truth, columns = with_raters(truth, given, is_truth_file=True)
        if not self.others:
            source, columns = reshaped(source, columns, columns is given or not columns.rater)
            head, is_new = (
                head_of(source),
                self.saved is not None and not self.saved.settings.model_column,
            )
            by += (head.runs.column,) if head.runs else ()
            columns = with_model_column(head, columns, by, must_ask=is_new)
        if not (self.others or self.truth or columns.model_column):
            if self.saved and isinstance(source, Table):
                source = self.saved.with_its_names(source)
            return source, columns
        runs = [in_memory(source), *(in_memory(file.source(reading)) for file in self.others)]
        if self.others and not truth:
            runs, columns = _with_their_raters(runs, columns)
        if columns.stack and self.others:
            columns = with_model_column(stacked(runs), columns)
        return combined(runs, truth, columns, 0 if self.saved else MANY_UNLABELLED)

    def evaluation(
        self, settings: Settings, fixed: Policies = (), corrections: Corrections | None = None
    ) -> Evaluation:
        """Its policies are chosen when they are first asked for. It asks what the file leaves
        open."""
        settings = self._with_one_role_each(settings)
        if self.saved and (tables := self._tables_that_lack_a_truth(settings)):
            table = as_one_table(tables, self.saved, settings)
            require_same_scale(table, settings.columns, self.saved.settings.columns)
            dataset = load(table, settings, saved=self.saved, has_truth=False)
            dataset = replace(dataset, files=tuple(part.name for part in tables))
            scores = (p for p in self.frozen if _is_at_hand(p.score, dataset.table))
            fixed = tuple(with_kind_of(policy, settings.columns) for policy in scores)
        else:
            # An engine counts exactly at the thresholds of its first count, and a drag of the
            # slider must not start another.
            exact_at = _Unkeyed(settings.threshold, settings.min_confidence)
            dataset = self._settled(_naming_columns(settings), corrections, exact_at)
        evaluation = TASKS[dataset.task](dataset, settings, self.saved, fixed)
        require_same_scales(evaluation)
        return evaluation

    def _with_one_role_each(self, settings: Settings) -> Settings:
        """A column that is named for segments or costs gets no other role unasked."""
        named = (*settings.by, settings.cost_fp, settings.cost_fn, settings.scale_by)
        free = {str(name).casefold() for name in named if name}
        free -= {str(n).casefold() for n in (*context_columns(settings), settings.model_column)}
        files = (self.file, *filter(None, [self.truth])) if free else ()
        ignored = [
            name
            for file in files
            for name, column in profiles(head_of(file.source(settings.reading))).items()
            if name.casefold() in free and likely_role(column) not in (None, ROLES["time"])
        ]
        return replace(settings, ignore_column=(*settings.ignore_column, *ignored))

    @property
    def frozen(self) -> Policies:
        return tuple(self.saved.policies.values()) if self.saved else ()

    @cached(6)
    def _settled(
        self, settings: Settings, corrections: Corrections | None, exact_at: "_Unkeyed"
    ) -> Dataset:
        settings = replace(settings, **vars(exact_at))
        earlier = self.saved.settings.columns if self.saved else None
        return settled(partial(self._dataset, corrections=corrections), settings, earlier)

    def _dataset(self, settings: Settings, corrections: Corrections | None = None) -> Dataset:
        in_memory = isinstance(self.file.source(settings.reading), Table)
        finds_dates = not settings.time and (settings.period or settings.split_at)
        plain = in_memory and not finds_dates
        key = _only(settings, _OF_THE_ROWS) if plain else _naming_columns(settings), corrections
        dataset = self._in_use.get(key) or self._in_use.get((key, settings.by))
        if dataset is None:
            dataset = self._with_truth(settings, corrections)
            has_strata = any(rows.blanks.rows for rows in dataset.scored)  # which segments may be
            self._in_use[(key, settings.by) if has_strata else key] = dataset
        return dataset

    def _with_truth(self, settings: Settings, corrections: Corrections | None) -> Dataset:
        source, columns = self.rows(settings)
        with about_the_test_file(settings):
            test = self.test.source(settings.reading_of_test) if self.test else None
            if test and (columns.rater or head_of(source).runs):
                test, _ = reshaped(test, settings.columns)
        if isinstance(test, Table) and columns.model_column:
            test = combined(
                [test],
                None,
                replace(settings.columns, model_column=columns.model_column, id=columns.id),
            )[0]
        if self.saved:
            require_same_scale(head_of(source), columns, self.saved.settings.columns)
            require_known_labels(head_of(source), columns, self.saved)
        if corrections and corrections.labels:
            dataset = _corrected(self._dataset(settings), corrections, settings, test, self.saved)
        else:
            dataset = load(source, settings.with_parts(columns), test, self.saved)
        if not (self.others or self.truth):
            return dataset
        names = [head_of(file.source(settings.reading)).name for file in (self.file, *self.others)]
        truth = head_of(self.truth.source(settings.reading)).name if self.truth else None
        every = [
            name
            for file in self.files
            for name in head_of(
                file.source(settings.reading if file is not self.test else settings.reading_of_test)
            ).names
        ]
        return replace(dataset, files=tuple(names), truth_file=truth, source_columns=tuple(every))

    def _tables_that_lack_a_truth(self, settings: Settings) -> list[Table]:
        """All of them, if these are new rows for a saved report's policy; or else none."""
        if self.saved is None or self.truth or self.test:
            return []
        sources = [file.source(settings.reading) for file in (self.file, *self.others)]
        with suppress(InputError):  # its raters may still be to come
            sources[0], columns = reshaped(sources[0], settings.columns)
            if columns.rater:
                return []
        tables = [source for source in sources if isinstance(source, Table)]
        if len(tables) < len(sources):
            require_a_truth(head_of(sources[0]), settings)
            return []
        return tables if all(lacks_truth(table, self.saved, settings) for table in tables) else []

    def frozen_settings(self, given: Settings) -> Settings:
        """Those that apply the saved report, if there is one."""
        if self.saved is None:
            return Settings().with_parts(given.reading)
        files = (self.file, *filter(None, [self.truth]))
        reading = self.saved.reading(given.reading)
        return self.saved.settings_for([head_of(file.source(reading)) for file in files], given)

    @cached(2)
    def for_its_models(self, reading: Reading, model: str | None) -> "Inputs | None":
        """If the saved report has models that this file lacks, and can do without."""
        if self.saved is None or self.others or self.saved.settings.model_column:
            return None
        saved = self.saved.for_models_in(
            head_of(self.file.source(self.saved.reading(reading))), model
        )
        return None if saved is self.saved else replace(self, saved=saved)


@dataclass(frozen=True)
class _Unkeyed:
    """An argument that is no part of a cache's key."""

    threshold: Any = field(compare=False)
    min_confidence: Any = field(compare=False)


def _with_their_raters(runs: list[Table], given: Columns) -> tuple[list[Table], Columns]:
    """Of several models' files, only the first need have them."""
    first, columns = with_raters(runs[0], given)
    have_them = (bool(columns.rater) and set(runs[0].names) <= set(run.names) for run in runs[1:])
    others = [
        with_raters(run, given)[0] if has else run
        for run, has in zip(runs[1:], have_them, strict=True)
    ]
    return [first, *others], columns


def _only(settings: Settings, names: tuple[str, ...]) -> Settings:
    return Settings(**{name: getattr(settings, name) for name in names})


def _naming_columns(settings: Settings) -> Settings:
    """A column that is named for segments or costs is counted by an engine, and is no weight."""
    costs = (name for name in ("cost_fp", "cost_fn") if isinstance(getattr(settings, name), str))
    return _only(settings, (*_OF_THE_ROWS, "by", "period", *costs))


def _corrected(
    plain: Dataset,
    corrections: Corrections,
    settings: Settings,
    test: Source | None,
    saved: SavedReport | None,
) -> Dataset:
    if plain.table.aggregated:
        raise InputError(
            "The rows stayed in the engine that counted them. Correct the labels in your query."
        )
    table, changed = corrected(plain.table, plain.columns, corrections)
    dataset = load(table, settings.with_parts(plain.columns), test, saved)
    record = Corrected(changed, positions_of(corrections, table))
    return replace(dataset, uncorrected=plain, corrected=record, findings=plain.findings)


def _is_at_hand(score: Score, table: Table) -> bool:
    """Of models that came in a file each, next month may bring only some."""
    return score.source is None or score.column in table.names
