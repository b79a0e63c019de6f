"""What a JSON report from another day holds, so that its policy can be applied to new data."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import PurePath
from typing import Any

from evalcore import phrasing
from evalcore.columns.predictions.groupings import Bands
from evalcore.columns.roles import CONTEXT, JOINING, context_columns
from evalcore.errors import InputError
from evalcore.evaluation.monitoring.months import Month
from evalcore.io.cells.labels import key_of, labels
from evalcore.io.table import Table
from evalcore.options import Columns, Reading, Settings
from evalcore.policy.policy import Policies, Policy
from evalcore.policy.recalibration import Recalibration
from evalcore.predictions import Task
from evalcore.stats.distribution import Distribution
from evalcore.stats.intervals import Estimate, Estimates
from evalcore.stats.label_free import ScoreRates

_OF_THAT_FILE = {
    "where",
    *JOINING,
    *(option for role in CONTEXT for option in (role.option, *role.needs)),
} - {"per_cluster"}


@dataclass(frozen=True, eq=False, kw_only=True)
class SavedReport:
    file: str
    task: Task
    constraints: tuple[str, ...]  # that its policy was chosen under, however many reports ago
    rows: float  # in the subset that it was chosen on
    reported_rows: float  # in the one that its results are of
    labelled_rows: float  # the same, whatever they stand for
    held: dict[str, bool]  # whether each subject's constraints held there, if they were checked
    settings: Settings
    policies: dict[str, Policy]
    results: dict[tuple[str, str, str | None], Estimate]  # by model or label, metric and average
    overall_rows: list[dict[str, Any]]  # the same results, as the report had them
    distributions: dict[str, Distribution]
    # By subject, column and group: the scores, and the share flagged or answered.
    segments: dict[tuple[str, str, str], tuple[Distribution, Estimate]]
    bands: dict[str, Bands]  # that its segments of numbers were cut into
    digests: tuple[str | None, ...]  # of the file that it chose on, then of the one it tested on
    pins: Policies
    seen_on_test: tuple[Policies, ...]
    aliases: dict[str, str]  # what a model that was named after its file was called in that file
    rates: dict[str, ScoreRates]  # how often each score was positive
    scored_rows: float  # those judged, and any beside them that had no truth
    left_aside: tuple[str, ...]
    classes: tuple[str, ...]  # that its truth, or an earlier one, is known to hold
    has_truth: bool
    has_sampling_weights: bool  # they stood for its unlabelled rows
    prevalence: float | None  # that its constraints are for
    history: tuple[Month, ...]
    name: str  # of the report's own file

    def with_its_names(self, table: Table) -> Table:
        """A single file may hold the column that one model of the report was read from."""
        missing = {old: new for new, old in self.aliases.items() if new not in table.names}
        return (
            table.renamed(missing)
            if len(self.aliases) == 1 and missing.keys() <= set(table.names) and missing
            else table
        )

    def figures(self, name: str, average: str | None = None) -> Estimates:
        return {
            m: e
            for (subject, m, mean), e in self.results.items()
            if subject == name and mean in (None, average)
        }

    @property
    def thresholds(self) -> list[float]:
        return [threshold for policy in self.policies.values() for threshold in policy.thresholds]

    @property
    def maps(self) -> dict[str, Recalibration]:
        scores = (policy.score for policy in self.policies.values())
        return {score.name: score.recalibration for score in scores if score.recalibration}

    def rates_for(self, policy: Policy) -> ScoreRates | None:
        """If they are of its scores, and it is one threshold on those."""
        then = self.policies.get(policy.score.name)
        fits = then is not None and then.score == policy.score and policy.cuts
        return self.rates.get(policy.score.name) if fits else None

    @property
    def origin(self) -> str:
        """The file that its policy was chosen on, however many reports ago."""
        return next((month.file for month in reversed(self.history) if month.reference), self.file)

    def measured(self, name: str, average: str | None = None) -> dict[str, Estimates]:
        """By file, what to set new results beside: the latest that had labels, then the first."""
        labelled = [m for m in self.history if not m.estimated and m.subject == name]
        own = self.figures(name, average)
        latest = {self.file: own}
        if labelled and not own.keys() & {"roc_auc", "accuracy"}:
            latest = {labelled[-1].file: labelled[-1].figures}
        first = [month for month in labelled if month.reference][-1:]
        return latest | {m.file: m.figures for m in first if m.file not in latest}

    def settings_for(self, tables: Sequence[Table], given: Settings) -> Settings:
        """The settings that give its policies their scores in these tables."""
        then = self.settings
        present = {name.casefold() for table in tables for name in table.names}
        self._require_its_weights(present, given)
        present = {name for name in present if not given.ignores(name)}
        kept = [*self._options_that_fit(present), *self._split_in(tables[0], given)]
        options = {name: getattr(then, name) for name in kept} | self._deriving()
        named = {
            name.casefold() for name in (*given.truth, *given.outputs, *context_columns(given))
        }
        options["ignore_column"] = [
            name for name in then.ignore_column if name.casefold() not in named
        ]
        return Settings(**options, prevalence=self.prevalence).with_parts(
            self.reading(given.reading)
        )

    def _options_that_fit(self, present: set[str]) -> list[str]:
        """Those that carry over to a file with these columns."""
        then = self.settings
        kept = [option.name for option in fields(Columns) if option.name not in _OF_THAT_FILE]
        kept += ["beta", "cost_unit", "recalibrate", "model"]
        carried = [role.option for role in CONTEXT if role.of_every_file]
        kept += [
            name for name in (*carried, *JOINING) if str(getattr(then, name)).casefold() in present
        ]
        if then.rater and present >= set(map(str.casefold, then.rater)):
            kept.append("rater")
        if then.per_cluster:  # the threshold is for a cluster's score
            kept.append("cluster")
        if all(
            isinstance(c, float) or str(c).casefold() in present
            for c in (then.cost_fp, then.cost_fn)
        ):
            kept += ["cost_fp", "cost_fn", "cost_tp", "cost_tn", "cost_review"]
        return kept

    def _require_its_weights(self, present: set[str], given: Settings) -> None:
        then = self.settings
        if (
            then.weight
            and not self.has_sampling_weights
            and then.weight.casefold() not in present
            and not (given.weight or given.ignores(then.weight))
        ):
            raise InputError(
                f"The earlier report was weighted by {phrasing.quoted(then.weight)}, which this "
                "file lacks, so then and now can't be compared. Add the column, name another, or "
                "go without.",
                f"--weight COLUMN or --ignore-column {shlex.quote(then.weight)}",
            )

    def reading(self, given: Reading) -> Reading:
        """What was answered about numbers and dates holds for the next file too."""
        then = self.settings
        return replace(
            given,
            decimal=given.decimal or then.decimal,
            date_order=given.date_order or then.date_order,
        )

    def for_models_in(self, table: Table, model: str | None) -> "SavedReport":
        """Next month's file needs only the model that decides."""
        model, then = model or self.settings.model, self.settings
        names = set(map(str.casefold, self.with_its_names(table).names))
        deciding = next(
            (p.score for n, p in self.policies.items() if key_of(n) == key_of(model or "")), None
        )
        absent = {name for name in (*then.score, *then.pred) if name.casefold() not in names}
        if deciding is None or not absent:
            return self
        aliases = {new: old for new, old in self.aliases.items() if new not in absent}
        if deciding.column in absent:
            of_another = PurePath(table.name).stem in absent - {deciding.column}
            if of_another or self.aliases.get(deciding.column) not in table.names:
                return self
            absent, aliases = (
                absent - {deciding.column},
                {deciding.column: self.aliases[deciding.column]},
            )
        return replace(self._without(absent), aliases=aliases)

    def _without(self, absent: set[str]) -> "SavedReport":
        then, lists = self.settings, ("score", "pred", "lower_is_positive", "of_other_class")
        left: dict[str, Any] = {o: [n for n in getattr(then, o) if n not in absent] for o in lists}
        kinds = [text for text in then.score_kind if text.rpartition("=")[0] not in absent]
        policies = {n: p for n, p in self.policies.items() if p.score.column not in absent}
        return replace(self, settings=replace(then, score_kind=kinds, **left), policies=policies)

    def _split_in(self, table: Table, given: Settings) -> list[str]:
        """The options of its split, if this table is split in the same way."""
        then = self.settings
        if given.split or given.split_at or given.choose_on or given.test_on:
            return []
        if then.split_at and table.sha256 and table.sha256 in self.digests:
            return ["time", "split_at"]
        if then.split not in table.names or given.ignores(then.split):
            return []
        marks = set(map(key_of, then.choose_on + then.test_on))
        return (
            ["split", "choose_on", "test_on"]
            if marks <= set(labels(table, then.split).keys)
            else []
        )

    def _deriving(self) -> dict[str, Any]:
        scores = [policy.score for policy in self.policies.values()]
        maps = {name: str(recalibration) for name, recalibration in self.maps.items()}
        scaled = [score for score in scores if score.scale_by]
        scale_by = scaled[0].scale_by if scaled else None
        if len(scaled) == 1 < len(scores):
            scale_by = f"{scaled[0].name}={scale_by}"
        column = next(filter(None, (policy.column for policy in self.policies.values())), None)
        return {"calibration_map": maps or None, "scale_by": scale_by, "threshold_by": column}
