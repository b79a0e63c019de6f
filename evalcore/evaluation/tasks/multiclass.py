"""Each row has one of several classes, and a model may abstain where it is unsure."""

from dataclasses import replace

import numpy as np

from evalcore.caching import cached
from evalcore.errors import InputError
from evalcore.evaluation.evaluation import TOP_SCORE_CALIBRATION, Answers, Evaluation, Pair
from evalcore.evaluation.subset import Subset
from evalcore.policy.families import Abstaining
from evalcore.policy.operating_point import zones_of
from evalcore.policy.policy import Policy
from evalcore.predictions import Array
from evalcore.stats import paired
from evalcore.stats.intervals import Estimates, Results, undefined
from evalcore.stats.metrics import METRICS


class Multiclass(Evaluation):
    traits = frozenset({"classes", "confusions", "operating_point"})
    family = Abstaining
    calibration_metrics = TOP_SCORE_CALIBRATION  # Brier score and log loss are about all classes
    segment_metrics = ("accuracy", "f1", "balanced_accuracy", "mcc")
    segment_tests = ("accuracy", "coverage")
    model_columns = ("accuracy", "balanced_accuracy", "mcc")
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
        if self.settings.threshold and not (self.settings.per_class or self.dataset.maps):
            raise InputError(
                "With more than two classes, set one against the rest, or abstain below a "
                "confidence.",
                "--positive CLASS or --min-confidence",
            )

    def answered(self, subset: Subset, model: str | None = None) -> Subset:
        """A model with no confidence of its own is judged on the rows that the first one
        answers."""
        policy = (
            self.choices[model].policy if model in self.choices else next(iter(self.acting), None)
        )
        return _answered(subset, policy) if policy and policy.acts else subset

    def results(self, subset: Subset, model: str, brief: bool = False) -> Results:
        answered = self.answered(subset, model)
        results = answered.class_results(model, self.settings.beta)
        if not brief and results.classes and answered.classifiers[model].class_scores:
            results = results.merged(answered.class_score_results(model))
        abstaining = {m: e for m, e in self._abstaining(subset, model).items() if m != "accuracy"}
        each = self.choices[model].policy.of_classes() if model in self.choices else {}
        return replace(results, overall=abstaining | results.overall, by_policy=each)

    def on_all_rows(self, subset: Subset, model: str) -> Results:
        return subset.class_results(model, self.settings.beta)

    def headline(self, subset: Subset, name: str) -> Estimates:
        results = self.results(subset, name, brief=True)
        return results.overall | results.averages.get("macro", {})

    def answers(self, subset: Subset, name: str) -> Answers:
        model = subset.classifiers[name]
        return Answers(model.predicted, model.predicted != model.actual, model.confidence)

    def errors(self, subset: Subset, model: str) -> tuple[Array, Array]:
        return self.answers(subset, model).wrong, subset.classifiers[model].actual

    def in_words(
        self, subset: Subset, name: str, rows: Array
    ) -> tuple[list[str], list[str], Array]:
        model = subset.classifiers[name].take(rows)
        sure = np.full(len(rows), np.nan) if model.confidence is None else model.confidence
        names = np.array(model.classes)
        return (
            names[model.actual].tolist(),
            names[model.predicted].tolist(),
            np.where(np.isfinite(sure), sure, np.nan),
        )

    def mass_behind(self, subset: Subset, name: str, metric: str) -> float:
        return (subset if metric == "coverage" else self.answered(subset, name)).predictions.mass

    def difference(self, subset: Subset, pair: Pair) -> Estimates:
        answered = subset if self.dataset.maps else self.answered(subset)
        if not answered.predictions.length:
            return {"accuracy": undefined("nothing is answered")}
        one, other = (~self.answers(answered, name).wrong for name in pair)
        design = answered.predictions.design
        actual = answered.classifiers[pair[0]].actual
        return {
            "accuracy": paired.accuracy_difference((one, other), design),
            "balanced_accuracy": paired.balanced_difference(one * 1.0 - other, actual, design),
        }

    def _abstaining(self, subset: Subset, model: str) -> Estimates:
        acts = model in self.choices and self.choices[model].policy.acts
        return self.point(subset, model).estimates if acts else {}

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


@cached(3)
def _answered(subset: Subset, policy: Policy) -> Subset:
    return subset.part(np.flatnonzero(zones_of(subset.analyses[policy.score.name], policy)))
