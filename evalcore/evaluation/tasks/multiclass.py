"""Each row has one of several classes, and a model may abstain where it is unsure."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evalcore.caching import cached
from evalcore.errors import InputError
from evalcore.evaluation.comparison.grade_bias import against_the_raters
from evalcore.evaluation.evaluation import TOP_SCORE_CALIBRATION, Evaluation, Pair
from evalcore.evaluation.model_results import Answers, Subject
from evalcore.evaluation.rows.subset import Subset
from evalcore.policy.families import Abstaining
from evalcore.policy.operating_point import zones_of
from evalcore.policy.policy import Policy
from evalcore.predictions import Array
from evalcore.stats import paired
from evalcore.stats.bounds import UNKNOWN, within
from evalcore.stats.classes import multiclass
from evalcore.stats.intervals import Estimates, Results, undefined
from evalcore.stats.metrics import METRICS


@dataclass(frozen=True, eq=False)
class Classification(Subject):
    abstains_by: Policy | None = None

    @property
    def answered(self) -> Subset:
        return _answered(self.subset, self.abstains_by)

    def results(self, brief: bool = False) -> Results:
        if (unknown := self.subset.scored.blanks.unknown) is not None:
            return self._with_unknown_rows(unknown)
        answered = self.answered
        results = _class_results(answered, self.name, self.settings.beta)
        if not brief and results.classes and answered.classifiers[self.name].class_scores:
            results = results.merged(answered.class_score_results(self.name))
        results = replace(results, overall=results.overall | self.of_runs)
        if self.choice is None:
            return results
        abstaining = self.point.estimates | self._recounted if self.choice.policy.acts else {}
        abstaining.pop("accuracy", None)
        each = self.choice.policy.of_classes()
        return replace(results, overall=abstaining | results.overall, by_policy=each)

    def _with_unknown_rows(self, unknown: Array) -> Results:
        """Only the accuracy of all the rows has a range worth giving."""
        seen = self.without_abstaining
        overall = dict.fromkeys(seen.overall, UNKNOWN)
        if self.subset.rows is None and self.answered is self.subset:
            rows, more = (
                self.subset.predictions.mass,
                self.subset.scored.design.masses(unknown, 2)[1],
            )
            right = seen.overall["accuracy"].value * rows
            overall["accuracy"] = within(right / (rows + more), (right + more) / (rows + more))
        classes, averages = (
            {name: dict.fromkeys(figures, UNKNOWN) for name, figures in each.items()}
            for each in (seen.classes, seen.averages)
        )
        return Results(overall | self._recounted, classes, averages)

    @property
    def without_abstaining(self) -> Results:
        return _class_results(self.subset, self.name, self.settings.beta)

    @cached_property
    def headline(self) -> Estimates:
        results = self.results(brief=True)
        return results.overall | results.averages.get("macro", {})

    @property
    def answers(self) -> Answers:
        model = self.subset.classifiers[self.name]
        return Answers(model.predicted, model.predicted != model.actual, model.confidence)

    @property
    def errors(self) -> tuple[Array, Array]:
        return self.answers.wrong, self.subset.classifiers[self.name].actual

    def in_words(self, rows: Array) -> tuple[list[str], list[str], Array]:
        model = self.subset.classifiers[self.name].take(rows)
        sure = np.full(len(rows), np.nan) if model.confidence is None else model.confidence
        actual, predicted = (
            np.array(model.classes)[c].tolist() for c in (model.actual, model.predicted)
        )
        return actual, predicted, np.where(np.isfinite(sure), sure, np.nan)

    def _labelled_mass_behind(self, metric: str) -> float:
        return (self.subset if metric == "coverage" else self.answered).predictions.mass


class Multiclass(Evaluation):
    traits = frozenset({"classes", "confusions", "operating_point"})
    family = Abstaining
    calibration_metrics = TOP_SCORE_CALIBRATION  # Brier score and log loss are about all classes
    segment_metrics = ("accuracy", "f1", "balanced_accuracy", "mcc")
    segment_tests = ("accuracy", "coverage")
    model_columns = (
        "accuracy",
        "balanced_accuracy",
        "mcc",
        "kappa_quadratic",
        "within_one",
        "run_agreement",
    )
    segment_columns = ("coverage", *model_columns)
    headline_average = "macro"

    def check_settings(self) -> None:
        super().check_settings()
        if (
            self.settings.costed
            or self.settings.prevalence
            or self.settings.lower_threshold
            or self.settings.lower_subject_to
        ):
            raise InputError(
                "Costs, a band and another prevalence are about one class against the rest: say "
                "which.",
                "--positive CLASS",
            )
        if self.settings.per_class and self.dataset.maps:
            raise InputError(
                "A threshold for each class already makes up for its calibration. Keep one of the "
                "two."
            )

    def answered(self, subset: Subset) -> Subset:
        return _answered(subset, next(iter(self.acting), None))

    def _subject(self, subset: Subset, name: str) -> Classification:
        """A model with no confidence of its own is judged on the rows that the first answers."""
        if name not in self.choices:
            first = next(iter(self.acting), None)
            return Classification(subset, name, self.settings, None, abstains_by=first)
        choice, constraints = self.choices[name], self.constraints(name)
        return Classification(subset, name, self.settings, choice, constraints, choice.policy)

    def difference(self, subset: Subset, pair: Pair) -> Estimates:
        answered = subset if self.dataset.maps else self.answered(subset)
        if not answered.predictions.length:
            return {"accuracy": undefined("nothing is answered")}
        one, other = (~self.of(answered, name).answers.wrong for name in pair)
        design = answered.predictions.design
        models = [answered.classifiers[name] for name in pair]
        gaps = {
            "accuracy": paired.accuracy_difference((one, other), design),
            "balanced_accuracy": paired.balanced_difference(
                one * 1.0 - other, models[0].actual, design
            ),
        }
        if models[0].grades is not None:
            gaps["kappa_quadratic"] = paired.kappa_difference(models, design)
        return gaps

    def headline_difference(self, subset: Subset, pair: Pair) -> Estimates:
        """Accuracy would count a grade that is one off as fully wrong."""
        gaps = self.difference(subset, pair)
        return {"kappa_quadratic": gaps["kappa_quadratic"]} if "kappa_quadratic" in gaps else gaps

    def differences_by_class(self, subset: Subset, pair: Pair) -> dict[str, Estimates]:
        one, other = (subset.classifiers[name] for name in pair)
        design, gaps = subset.predictions.design, {}
        metrics = tuple(METRICS[name] for name in ("recall", "precision", "f1"))
        for code in np.unique(one.actual).tolist():
            name, actual = one.classes[code], one.actual == code
            flags = one.predicted == code, other.predicted == other.classes.index(name)
            gaps[name] = paired.flips(
                (flags[0][actual], flags[1][actual]), design.take(np.flatnonzero(actual))
            )
            if len(one.classes) <= 200:  # each takes a pass over all the rows
                gaps[name] |= paired.threshold_differences(
                    flags, actual, design, self.settings.beta, metrics
                )
        return gaps


@cached()
def _class_results(subset: Subset, name: str, beta: float) -> Results:
    results = multiclass.class_results(subset.confusion(name), beta)
    for figures in results.classes.values() if subset.scored.is_estimated else ():
        figures["support"] = replace(figures["support"], is_rough=True)
    return replace(results, overall=results.overall | against_the_raters(subset, name))


def _answered(subset: Subset, policy: Policy | None) -> Subset:
    return _answered_by(subset, policy) if policy and policy.acts else subset


@cached(3)
def _answered_by(subset: Subset, policy: Policy) -> Subset:
    return subset.part(np.flatnonzero(zones_of(subset.analyses[policy.score.name], policy)))
