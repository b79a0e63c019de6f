"""Do guarantees, intervals and tests keep their word? Seeded draws from a known population."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from benchmarks.measuring import Rows
from evalcore.analysis import paired
from evalcore.analysis.goals import parse_goal
from evalcore.analysis.metrics import METRICS, Counts
from evalcore.analysis.ranking import ranking, step_sum
from evalcore.analysis.resampling import Resampling
from evalcore.analysis.search import best_threshold, stability
from evalcore.analysis.sweep import Sweep
from evalcore.analysis.tally import Tally
from evalcore.errors import InputError
from evalcore.predictions import Array, Detector, Weights

DRAWS, PREVALENCE, GAP, TIE_STEP = 2000, 0.2, 2.0, 0.25
GOALS = {"recall>=0.8": "specificity", "specificity>=0.9": "recall", "precision>=0.7": "recall"}
COVERED = ("precision", "recall", "specificity", "f1", "mcc", "roc_auc", "average_precision")


@dataclass(frozen=True)
class Population:
    """Normal scores, GAP apart for the two classes. With ties, they are floored to TIE_STEP."""

    positives: int  # expected in a draw: each row's class is drawn too, as in real data
    tied: bool

    @property
    def label(self) -> dict[str, str]:
        return {"Positives": f"{self.positives:,}", "Ties": "yes" if self.tied else "no"}

    def draws(self, models: int = 1) -> Iterator[tuple[Array, Array]]:
        random = np.random.default_rng([self.positives, self.tied])
        rows = round(self.positives / PREVALENCE)
        for _ in range(DRAWS):
            actual = random.random(rows) < PREVALENCE
            shared, own = random.normal(size=rows), random.normal(size=(models, rows))
            scores = (shared + own) / np.sqrt(2) + GAP * actual
            yield actual, np.floor(scores / TIE_STEP) * TIE_STEP if self.tied else scores

    def tallies(self) -> Iterator[Tally]:
        return (Tally(Sweep.of(actual, scores[0], Weights())) for actual, scores in self.draws())

    def counts(self, threshold: float | Array) -> Counts:
        threshold = np.nan_to_num(threshold, nan=np.inf)
        tp, fp = PREVALENCE * ndtr(GAP - threshold), (1 - PREVALENCE) * ndtr(-threshold)
        return Counts(tp, fp, PREVALENCE - tp, 1 - PREVALENCE - fp)

    def truth(self, name: str, threshold: float) -> float:
        if METRICS[name].parts:
            return float(METRICS[name].of(self.counts(threshold)))
        curve = self.counts(np.arange(10, -10, -TIE_STEP if self.tied else -0.001))
        if name == "average_precision":
            return float(step_sum(curve.tp, curve.fp))
        return float(np.trapezoid(curve.tp / PREVALENCE, curve.fp / (1 - PREVALENCE)))


POPULATIONS = [Population(*case) for case in itertools.product((30, 100, 1000), (False, True))]


def guarantees() -> Rows:
    for (limit, objective), population in itertools.product(GOALS.items(), POPULATIONS):
        plain, sure = (parse_goal(objective, (limit,), g) for g in (None, 0.95))
        (constraint,) = plain.constraints
        missed, refused = dict.fromkeys((plain, sure), 0), dict.fromkeys((plain, sure), 0)
        for tally, goal in itertools.product(population.tallies(), (plain, sure)):
            try:
                threshold = best_threshold(tally, goal).threshold
            except InputError:
                refused[goal] += 1
            else:
                missed[goal] += (
                    population.truth(constraint.metric.name, threshold) < constraint.bound
                )
        yield {
            "Target": str(constraint),
            **population.label,
            "Plain choice misses": f"{missed[plain] / DRAWS:.1%}",
            "Guarantee misses": f"{missed[sure] / DRAWS:.1%}",
            "Guarantee refused": f"{refused[sure] / DRAWS:.1%}",
        }


def coverage(threshold: float = 1.0) -> Rows:
    for population in POPULATIONS:
        truths = {name: population.truth(name, threshold) for name in COVERED}
        covered = dict.fromkeys(COVERED, 0)
        for seed, tally in enumerate(population.tallies()):
            found = tally.estimates(threshold, Resampling(seed)) | ranking(
                tally.sweep, Resampling(seed)
            )
            for name, truth in truths.items():
                covered[name] += found[name].low is not None and not found[name].excludes(truth)
        yield population.label | {METRICS[n].label: f"{c / DRAWS:.1%}" for n, c in covered.items()}


def equal_models(threshold: float = 1.0) -> Rows:
    for population in POPULATIONS:
        called = np.zeros(4)
        for seed, (actual, scores) in enumerate(population.draws(models=2)):
            models = [
                (Detector("", "", actual, s, "decision"), Sweep.of(actual, s, Weights()))
                for s in scores
            ]
            one, other = (ranking(sweep, None) for _, sweep in models)
            auc, ap = (one[m].value - other[m].value for m in ("roc_auc", "average_precision"))
            places = [paired.placements(*model) for model in models]
            first, second = (paired.precision_bins(*model) for model in models)
            flags = (scores[0] >= threshold, scores[1] >= threshold)
            cut = paired.threshold_differences(flags, actual, Weights(), 2.0, Resampling(seed))
            delong = paired.delong_difference(auc, places[0] - places[1], actual, Weights())
            called += [
                delong.p_value is not None and delong.p_value < 0.05,
                cut["accuracy"].p_value is not None and cut["accuracy"].p_value < 0.05,
                paired.precision_difference(
                    ap, (first, second), actual, Weights(), Resampling(seed)
                ).excludes(0),
                cut["f1"].excludes(0),
            ]
        tests = ("ROC AUC (DeLong)", "Accuracy (McNemar)", "Average precision", "F1")
        yield population.label | {t: f"{c / DRAWS:.1%}" for t, c in zip(tests, called, strict=True)}


def optimism() -> Rows:
    goal = parse_goal("f1")
    for population in POPULATIONS:
        gaps = []
        for seed, tally in enumerate(itertools.islice(population.tallies(), 400)):
            choice = best_threshold(tally, goal)
            seen = float(goal.objective.of(tally.at(choice.threshold)))
            found = stability(tally, goal, choice, Resampling(seed))
            assert found is not None
            gaps.append([seen - population.truth("f1", choice.threshold), found.optimism["f1"]])
        real, estimated = np.mean(gaps, axis=0)
        yield population.label | {"Real drop in F1": f"{real:.3f}", "Estimated": f"{estimated:.3f}"}
