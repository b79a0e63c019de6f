"""The evaluation that every page and report shows. `tasks/` has a subclass for each task."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from evalcore import phrasing
from evalcore.caching import cached
from evalcore.columns.predictions import groupings
from evalcore.errors import InputError
from evalcore.evaluation import scope
from evalcore.evaluation.conflicts import (
    require_consistent,
    require_no_need_of_every_truth,
    require_no_total_of_some_rows,
)
from evalcore.evaluation.deciding import earlier_standing, standing
from evalcore.evaluation.gates.checks import Check, constraint_checks
from evalcore.evaluation.model_results import ModelResults, Subject, among_all_rows
from evalcore.evaluation.monitoring.all_rows import COUNTED, MANY_UNLABELLED, AllRows, all_rows
from evalcore.evaluation.monitoring.saved_report import SavedReport
from evalcore.evaluation.reference_group import reference_group
from evalcore.evaluation.rows.dataset import Dataset, class_counts
from evalcore.evaluation.rows.scored_rows import ScoredRows
from evalcore.evaluation.rows.scores import scores_of
from evalcore.evaluation.rows.subset import Subset
from evalcore.grouping import Grouping
from evalcore.options import Settings
from evalcore.policy.apply import of_model, one_named
from evalcore.policy.choice import choose_policies, kind_for
from evalcore.policy.families import Flagging
from evalcore.policy.goals import goal_of, rules_of
from evalcore.policy.policy import Choice, Policies, Policy, Request
from evalcore.policy.score import Score
from evalcore.predictions import Array
from evalcore.stats.distribution import Scores
from evalcore.stats.intervals import Estimate, Estimates
from evalcore.stats.label_free import ScoreRates, score_rates
from evalcore.stats.metrics import METRICS
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.thresholds.constraints import parse_constraint, parse_gate
from evalcore.stats.thresholds.goals import Goal
from evalcore.stats.thresholds.stops import shortest_alike

Pair = tuple[str, str]
TOP_SCORE_CALIBRATION = ("calibration_intercept", "calibration_slope", "observed_expected", "ece")


@dataclass(frozen=True, eq=False)
class Evaluation(ABC):
    """Without a truth it has no subsets, and only counts what its `fixed` policies do."""

    dataset: Dataset
    settings: Settings
    saved: SavedReport | None = None
    fixed: Policies = ()  # held whole: an earlier report's, a fold's, or one that was set by hand
    worse: frozenset[str] = frozenset()  # the candidates that the release review turns down
    ahead: str | None = None  # the model that is clearly the best on the rows for choosing
    hide_test: bool = False  # the dashboard holds test rows back until a policy is frozen
    seen_on_test: tuple[Policies, ...] = ()  # others whose test results were looked at
    pins: Policies = ()  # the dashboard's, for the JSON report to keep

    traits: ClassVar[frozenset[str]]  # which sections and pages it has; see topics/registry.py
    family: ClassVar[type[Policy]]
    subject_noun: ClassVar[str] = "model"  # what has a policy of its own
    class_noun: ClassVar[tuple[str, str]] = ModelResults.class_noun
    calibration_metrics: ClassVar[tuple[str, ...]]
    segment_metrics: ClassVar[tuple[str, ...]]
    segment_tests: ClassVar[tuple[str, ...]]  # tested in every group, unasked
    segment_columns: ClassVar[tuple[str, ...]]
    model_columns: ClassVar[tuple[str, ...]] = ()
    headline_average: ClassVar[str | None] = None  # of the classes' figures in `headline`

    @property
    def subsets(self) -> tuple[Subset, ...]:
        return self.dataset.subsets[:1] if self.hide_test else self.dataset.subsets

    @property
    def has_truth(self) -> bool:
        return bool(self.dataset.subsets)

    @property
    def has_unknown(self) -> bool:
        """Whether there are rows that no label stands for, though some rows have a truth."""
        return any(subset.scored.blanks.unknown is not None for subset in self.subsets)

    @property
    def is_measurable(self) -> bool:
        """Whether it has curves, and all else that needs the truth at every score."""
        return self.has_truth and not self.has_unknown

    @property
    def request(self) -> Request:
        return Request(self.settings, self.fixed)

    def asked(self, request: Request) -> Self:
        return replace(self, settings=request.settings, fixed=request.fixed)

    @property
    def choosing(self) -> Subset:
        if not self.has_truth:
            raise InputError(
                "These rows have no truth, so how well the model does can't be measured."
            )
        return self.subsets[0]

    @property
    def reported(self) -> Subset:
        """The test rows where there are any."""
        return self.subsets[-1] if self.tested else self.choosing

    @property
    def judged_split(self) -> str | None:
        return self.reported.name if self.has_truth else None

    @property
    def tested(self) -> bool:
        return len(self.subsets) > 1

    @property
    def test_hidden(self) -> bool:
        return len(self.dataset.subsets) > len(self.subsets)

    @property
    def models(self) -> list[str]:
        return self.subjects

    @property
    def first_model(self) -> str:
        return self.deciding or self.models[0]

    def deciding_first(self, names: Iterable[str]) -> list[str]:
        return sorted(names, key=lambda name: name != self.deciding)

    @property
    def baseline(self) -> str | None:
        if not (self.settings.baseline and self.has_truth):
            return None
        if len(self.models) < 2:
            raise InputError(
                "A baseline needs a candidate beside it. Add the other model's column or file."
            )
        return one_named(self.settings.baseline, self.models)

    @property
    def candidates(self) -> list[str]:
        baseline = self.baseline
        others = [name for name in self.models if name != baseline]
        return [
            name for name in others if not baseline or self.recalibrated.get(name) != baseline
        ] or others

    def pairs(self, among: list[str]) -> list[Pair]:
        """Each difference is the first minus the second, so a candidate's gain is positive."""
        if self.baseline:
            return [(name, self.baseline) for name in self.candidates]
        return list(itertools.combinations(among, 2))

    def as_shown(self, name: str) -> Policy:
        """With the shortest thresholds that give the same counts. One that was typed, or is
        already in use, stays."""
        choice = self.choices[name]
        if choice.how in ("hand", "report") or not choice.policy.cuts or self.dataset.bins:
            return choice.policy
        cuts, sweeps = np.array(choice.policy.cuts), [s.analyses[name].sweep for s in self.subsets]
        short = shortest_alike(cuts, sweeps) * choice.policy.score.sign + 0.0
        return replace(choice.policy, thresholds=tuple(short.tolist()))

    @property
    def subjects(self) -> list[str]:
        """The models or, where one model has several labels, those."""
        if not self.has_truth:
            return list(self.choices)
        return list(self.choosing.classifiers or self.choosing.analyses)

    @property
    def positive(self) -> str | None:
        return None

    @property
    def classes(self) -> list[str]:
        """Those of the truth; or, without one, those that the earlier report knew."""
        if self.has_truth:
            return list(class_counts(self.dataset.subsets))
        return list(self.saved.classes if self.saved else ())

    @property
    def goal(self) -> Goal | None:
        """What the models, labels or classes have in common."""
        if not self.settings.has_goal:
            return None
        first = next((a for a in self.choosing.analyses.values() if a.has_scores), None)
        if first is None:
            return None
        return goal_of(self.settings, kind_for(self.family, first, self.settings).metrics)

    @property
    def scores(self) -> dict[str, Score]:
        return scores_of(self.dataset, self.settings.scale_by)

    @cached_property
    def recalibrated(self) -> dict[str, str]:
        """For each model that has one, the name of its recalibrated twin."""
        scores = self.scores.values() if self.has_truth else (p.score for p in self.fixed)
        return {score.model: score.name for score in scores if score.model != score.name}

    def original(self, name: str) -> str:
        return next((plain for plain, twin in self.recalibrated.items() if twin == name), name)

    @property
    def rivals(self) -> list[str]:
        """The models that a verdict is about. Several are compared once they are recalibrated."""
        recalibrated = [name for name in self.models if name in self.dataset.maps]
        among = recalibrated if len(recalibrated) > 1 else self.models
        return [name for name in among if name not in self.copies]

    @cached_property
    def copies(self) -> dict[str, str]:
        """The models that are an earlier one again, with its scores and its threshold."""

        def output(name: str) -> Array:
            classifier = None if self.dataset.maps else self.choosing.classifiers.get(name)
            if classifier or name not in self.choices:
                return self.choosing.classifiers[name].predicted
            return self.choosing.analyses[name].detector.scores

        def are_same(one: str, other: str) -> bool:
            cuts = {self.choices[n].policy.cuts for n in (one, other) if n in self.choices}
            return len(cuts) < 2 and np.array_equal(output(one), output(other))

        pairs = itertools.combinations([] if self.baseline else self.models, 2)
        return {later: first for first, later in reversed(list(pairs)) if are_same(first, later)}

    @property
    def unmet(self) -> dict[str, str]:
        return {name: why for choice in self.choices.values() for name, why in choice.unmet.items()}

    @cached_property
    def choices(self) -> dict[str, Choice]:
        if not self.has_truth:
            return {policy.score.name: Choice(policy, "report") for policy in self.fixed}
        self.check_settings()
        choices = choose_policies(
            self.family, self.for_goals(self.choosing), self.scores, self.request
        )
        earlier = self.saved.policies if self.saved else {}
        for name, choice in choices.items():
            if choice.how == "hand" and earlier.get(name) == choice.policy:
                choices[name] = replace(choice, how="report")
        return choices

    def policies_from(self, part: Subset) -> Policies:
        """What the same goal would choose on a part of the rows for choosing."""
        share = part.predictions.mass / self.choosing.predictions.mass
        rules = [
            parse_constraint(rule, METRICS).scaled(share).text for rule in self.settings.subject_to
        ]
        request = self.request.with_options(subject_to=rules)
        chosen = choose_policies(self.family, self.for_goals(part), self.scores, request)
        for choice in chosen.values():
            if choice.how == "unmet" and not self.unmet:
                raise InputError(next(iter(choice.unmet.values())))
        return tuple(choice.policy for choice in chosen.values())

    @property
    def policies(self) -> Policies:
        return tuple(choice.policy for choice in self.choices.values())

    @property
    def acting(self) -> Policies:
        """The policies that there are to apply."""
        return tuple(policy for policy in self.policies if policy.acts)

    def deployed(self, model: str | None = None) -> Policies:
        """One model's policy, or those of all the labels."""
        policies = {name: choice.policy for name, choice in self.choices.items()}
        model = model or self.deciding
        if model in self.models and model not in policies:  # it gives only its own classes
            policies = {}
        return of_model(policies, model, "labels" in self.traits, "model=NAME")

    @cached_property
    def deciding(self) -> str | None:
        """The model that the headline, `apply` and the exports follow. Labels have none."""
        if "labels" in self.traits:
            return None
        if self.settings.model:
            return one_named(self.settings.model, self.models)
        recalibrated = [name for name in self.candidates if name in self.dataset.maps]
        candidates = [name for name in recalibrated or self.candidates if name not in self.worse]
        if self.ahead in candidates:
            return self.ahead
        if len(candidates) > 1:
            return self._best_of(candidates)
        return next(iter(candidates), self.baseline)

    def _best_of(self, names: list[str]) -> str:
        """Never on the rows that judge them: on the rows for choosing, or in the earlier report."""
        choices = {name: self.choices[name] for name in names if name in self.choices}
        by_goal = all(choice.goal for choice in choices.values() if choice.policy.adjustable)

        def rank(name: str) -> tuple[float, ...]:
            if self.saved and name in choices and choices[name].how == "report":
                return earlier_standing(self.saved.figures(name))
            return standing(self.of(self.choosing, name), by_goal)

        return max(names, key=rank)

    def share_acted_on(self, name: str) -> float | None:
        """Flagged or answered, for `apply` to set its own share beside."""
        if not self.has_truth:
            return None
        return self.of(self.reported, name).share_acted_on.value

    @cached_property
    def checks(self) -> list[Check]:
        """The goal's constraints on the test rows, or a saved report's on these rows."""
        checks: list[Check] = []
        for name, choice in self.choices.items():
            if not self.has_truth:
                column = choice.policy.column
                groups = self.scored.grouping(column, None) if column else None
                checks += self.all_rows[name].checks(*self.constraints(name), groups)
            elif self.tested or choice.how == "report":
                model, (rules, size) = self.of(self.reported, name), self.constraints(name)
                measured = constraint_checks(rules, model.goal_point, size)
                if self.has_unknown:
                    measured = [c.as_far_as_known(model.headline) for c in measured]
                every = self.all_rows.get(name)
                checks += (
                    every.recounted(c, self.settings.prevalence) if every else c for c in measured
                )
        return checks

    def validated(self) -> Self:
        """Raise now whatever these settings would raise later."""
        _ = self.choices, self.baseline
        for subset in self.subsets:
            for analysis in subset.analyses.values():
                analysis.tally(self.settings.costs)
            for column in self.settings.segmented_by:
                reference_group(self.settings, subset, column)
            self.periods(subset)
        if self.settings.model and not self.deciding:
            raise InputError(
                "These are one model's labels, so there is no model to choose. Leave it out."
            )
        if self.settings.find_slices and not self.has_truth:
            raise InputError("Weak spots need the truth, and these rows have none. Leave them out.")
        if self.settings.find_slices and self.dataset.table.aggregated:
            raise InputError(
                "The rows stayed in the engine that counted them, so they can't be searched for "
                "weak spots. Search a sample of them."
            )
        if self.has_truth and self.dataset.columns.fold and len(self.fold_rows) < 2:
            raise InputError(
                f"Column {phrasing.quoted(self.dataset.columns.fold)} has fewer than two folds. "
                "Choose another."
            )
        if self.saved:
            _ = self.all_rows, self.checks
        for column in self.settings.segmented_by:
            self.scored.grouping(column, None)
        self.dates_of(self.scored)
        return self

    def of(self, subset: Subset, name: str) -> Subject:
        """One of `subjects`."""
        return self._of_whole(subset, name) if subset.rows is None else self._subject(subset, name)

    @cached(2000)
    def _of_whole(self, subset: Subset, name: str) -> Subject:
        return self._subject(subset, name)

    def of_model(self, subset: Subset, model: str) -> ModelResults:
        """One of `models`. It differs from `of` where a model has several labels."""
        return self.of(subset, model)

    def for_goals(self, subset: Subset) -> dict[str, ScoreAnalysis]:
        """What goals, constraints and gates read: the rows at the prevalence in use, if one is
        given."""
        prevalence = self.settings.prevalence
        return {
            name: analysis.at_prevalence(prevalence)
            if prevalence and analysis.sweep.has_both
            else among_all_rows(subset, self.scores[name])
            for name, analysis in subset.analyses.items()
        }

    def check_settings(self) -> None:
        require_consistent(self.settings, self.family is Flagging)
        if self.has_unknown:
            require_no_need_of_every_truth(self.settings)
        for rows in (subset.scored for subset in self.subsets if not self.settings.unlabelled):
            if rows.blanks.treatment == "drop" and rows.share_unlabelled >= MANY_UNLABELLED:
                require_no_total_of_some_rows(self.settings, rows.share_unlabelled)

    def about(self, name: str) -> dict[str, str]:
        """How results name this subject."""
        return {"model": name}

    def constraints(self, name: str) -> tuple[tuple[str, ...], float]:
        """Those that its policy was chosen under, and the size of the rows that they were for."""
        choice = self.choices[name]
        if choice.how == "report" and self.saved:
            return self.saved.constraints, self.saved.rows
        rules = rules_of(self.settings, choice.how == "goal") if choice.how != "unmet" else ()
        return rules, self.for_goals(self.choosing)[name].size

    @property
    def fold_rows(self) -> dict[str, Subset]:
        column = self.dataset.columns.fold
        return self.choosing.segments(column, groupings.by_value) if column else {}

    def dates_of(self, rows: ScoredRows) -> Grouping | None:
        """None for a test file that has no dates."""
        column = self.dataset.columns.time
        if not column or column.casefold() not in map(str.casefold, rows.table.names):
            return None
        return rows.grouping(column, self.dataset.periods(self.settings.period))

    def periods(self, subset: Subset) -> dict[str, Subset]:
        column = self.dataset.columns.time
        if not (column and self.dates_of(subset.scored)):
            return {}
        return subset.segments(column, self.dataset.periods(self.settings.period))

    @property
    def scored(self) -> ScoredRows:
        """The judged rows, and those beside them that have no truth."""
        return self.dataset.scored[-1 if self.tested else 0]

    @property
    def many_unlabelled(self) -> bool:
        """Any are many beside an earlier report, or where they are not left out."""
        share = self.scored.share_unlabelled
        is_told = self.saved or self.scored.blanks.treatment != "drop"
        return share >= MANY_UNLABELLED or bool(share and is_told)

    @cached_property
    def all_rows(self) -> dict[str, AllRows]:
        """If many rows have no truth; or if some have none, and groups or limits count them."""
        settings = self.settings
        limits = map(parse_gate, settings.require + settings.require_interval + settings.subject_to)
        is_counted = any(limit.metric.name in COUNTED for limit in limits)
        is_wanted = is_counted or settings.by or self.dataset.columns.time
        if not (self.many_unlabelled or (self.scored.share_unlabelled and is_wanted)):
            return {}
        policies = (p for p in self.policies if p.sorts_rows or not self.has_truth)
        return {policy.score.name: all_rows(self.scored, policy) for policy in policies}

    @property
    def rows_without_score(self) -> int:
        """Among rows that have no truth."""
        scored = min(len(every.scores.by_row) for every in self.all_rows.values())
        return 0 if self.settings.per_cluster else len(self.scored.table) - scored

    def all_scores(self, name: str) -> Scores:
        every = self.all_rows.get(name)
        return every.scores if every else Scores.of(self.reported.analyses[name])

    def estimated(self, name: str) -> Estimates:
        """Without labels, by the earlier report's calibration."""
        every = self.all_rows[name]
        rates = self.saved and self.saved.rates_for(every.policy)
        return every.estimated(rates) if rates else {}

    def rates(self, name: str) -> ScoreRates | None:
        """What to estimate from later. Without a fair sample, the earlier report's is handed on."""
        every, policy = self.all_rows.get(name), self.choices[name].policy
        if every and not self.is_measurable:
            return self.saved.rates_for(policy) if self.saved else None
        return score_rates(self.reported.analyses[name].sweep, policy.cuts) if policy.cuts else None

    def answered(self, subset: Subset) -> Subset:
        """The rows that the model does not abstain on."""
        return subset

    def scope(self, subset: Subset, restated: bool = False) -> str:
        return scope.in_words(subset, self.answered(subset), self.settings, restated, False)

    def scope_of_each(self, restated: bool = False) -> str:
        """For a table whose lines or columns name their own rows."""
        if len(self.subsets) == 1:
            return self.scope(self.choosing, restated)
        rows = phrasing.listed(map(scope.rows_of, self.subsets))
        return ", ".join(filter(None, [rows, scope.prevalence_of(self.settings, restated)]))

    def headline_difference(self, subset: Subset, pair: Pair) -> Estimates:
        """In the figures that models are judged by when there is no goal."""
        return self.difference(subset, pair)

    def goal_difference(self, subset: Subset, pair: Pair) -> Estimate | None:
        """In what the goal makes best, if it is the same for both."""
        return None

    def restated_difference(self, subset: Subset, pair: Pair) -> Estimates:
        """In the figures that depend on the prevalence, at the one in use."""
        return {}

    def differences_by_class(self, subset: Subset, pair: Pair) -> dict[str, Estimates]:
        return {}

    def difference(self, subset: Subset, pair: Pair) -> Estimates:
        """The first model minus the second. A task with one model has no pairs."""
        raise NotImplementedError

    @abstractmethod
    def _subject(self, subset: Subset, name: str) -> Subject: ...
