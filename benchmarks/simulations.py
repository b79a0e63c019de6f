"""Do guarantees and intervals keep their word? Seeded draws from a known population."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

from benchmarks.measuring import Rows
from evalcore.design.rows import Design
from evalcore.errors import InputError
from evalcore.predictions import Array
from evalcore.stats.area_intervals import ranking
from evalcore.stats.counts import Counts
from evalcore.stats.metrics import METRICS
from evalcore.stats.sweep import Sweep
from evalcore.stats.tally import Tally
from evalcore.stats.thresholds.goals import parse_goal
from evalcore.stats.thresholds.search import best_threshold, stability

DRAWS, TIE_STEP, CLUSTER_ROWS = 2000, 0.25, 10
GOALS = {"recall>=0.8": "specificity", "specificity>=0.9": "recall", "precision>=0.7": "recall"}
COVERED = ("precision", "recall", "specificity", "f1", "mcc", "roc_auc", "average_precision")


@dataclass(frozen=True)
class Population:
    """Normal scores, `gap` apart for the two classes. With ties, they are floored to TIE_STEP."""

    positives: int = 0  # expected in a draw: each row's class is drawn too, as in real data
    tied: bool = False
    gap: float = 2.0
    clusters: int = 0
    correlation: float = 0.0  # within a cluster, of the scores and of what decides the class
    prevalence: float = 0.2
    weights: Literal["", "unrelated", "by class", "audit"] = ""
    one_in: int = 1  # so many negatives, or in an audit unflagged rows, have a label

    @property
    def label(self) -> dict[str, str]:
        size = f"{self.positives:,} positives" + (", tied" if self.tied else "")
        if self.clusters:
            size = f"{self.clusters} clusters, ICC {self.correlation:g}"
        size += {
            "": "",
            "unrelated": ", unrelated weights",
            "by class": f", 1 negative in {self.one_in}",
            "audit": f", audit of 1 in {self.one_in}",
        }[self.weights]
        return {
            "Sample": size + (f", ROC AUC {ndtr(self.gap / 2**0.5):.2f}" if self.gap != 2 else "")
        }

    def draws(self, models: int = 1) -> Iterator[tuple[Array, Array, Design]]:
        random = np.random.default_rng([self.positives, self.tied, self.clusters])
        rows = self.clusters * CLUSTER_ROWS or round(self.positives / self.prevalence)
        cluster = np.arange(rows) // CLUSTER_ROWS

        def noise() -> Array:
            shared, per_row = random.normal(size=(2, rows))
            return self.correlation**0.5 * shared[cluster] + (1 - self.correlation) ** 0.5 * per_row

        for seed in range(DRAWS):
            actual, shared = ndtr(noise()) < self.prevalence, noise()
            scores = (
                shared + np.array([noise() for _ in range(models)])
            ) / 2**0.5 + self.gap * actual
            scores = np.floor(scores / TIE_STEP) * TIE_STEP if self.tied else scores
            design = Design(cluster=cluster if self.clusters else None, seed=seed)
            if self.weights:
                weight, kept = self._sampled(actual, scores[0], random)
                actual, scores, design = (
                    actual[kept],
                    scores[:, kept],
                    design.times(weight).take(kept),
                )
            if 0 < actual.sum() < len(actual):
                yield actual, scores, design

    def _sampled(self, actual: Array, scores: Array, random: Generator) -> tuple[Array, Array]:
        """Each row's weight, and whether it has a label."""
        if self.weights == "unrelated":
            return random.lognormal(size=len(actual)), np.ones(len(actual), bool)
        certain = actual if self.weights == "by class" else scores >= self.gap / 2
        weight = np.where(certain, 1.0, self.one_in)
        return weight, random.random(len(weight)) < 1 / weight

    def tallies(self) -> Iterator[Tally]:
        for actual, scores, design in self.draws():
            yield Tally(Sweep.of(actual, scores[0], design.for_classes(actual, scores[0])))

    def counts(self, threshold: float | Array) -> Counts:
        threshold, positives = np.nan_to_num(threshold, nan=np.inf), self.prevalence
        tp, fp = positives * ndtr(self.gap - threshold), (1 - positives) * ndtr(-threshold)
        return Counts(tp, fp, positives - tp, 1 - positives - fp)

    def truth(self, name: str, threshold: float) -> float:
        if METRICS[name].parts:
            return float(METRICS[name].of(self.counts(threshold)))
        curve = self.counts(np.arange(10, -10, -TIE_STEP if self.tied else -0.001))
        if name == "average_precision":
            return float(np.diff(curve.tp) @ (curve.tp / curve.flagged)[1:] / self.prevalence)
        return float(np.trapezoid(curve.tp / curve.positives, curve.fp / curve.negatives))


SIZES = [Population(positives) for positives in (10, 30, 100, 1000)]
CLUSTERED = [Population(clusters=n, correlation=c) for n in (30, 200) for c in (0, 0.7)]

WEIGHTED = [
    *(Population(positives, weights="unrelated") for positives in (30, 300)),
    *(Population(n, prevalence=0.02, weights="by class", one_in=20) for n in (50, 400)),
    *(Population(400, prevalence=0.02, weights="audit", one_in=n) for n in (10, 50, 100)),
    Population(clusters=200, correlation=0.7, weights="audit", one_in=10),
]


def guarantees() -> Rows:
    cases = list(itertools.product(GOALS, [*SIZES[1:], Population(100, tied=True), *CLUSTERED]))
    # The worst case: scores that say nothing, and a target that every threshold just misses.
    cases += [("precision>=0.201", Population(positives, gap=0)) for positives in (30, 1000)]
    for limit, population in cases:
        plain, sure = (parse_goal(GOALS.get(limit), (limit,), g) for g in (None, 0.95))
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


def coverage(populations: Iterable[Population] = ()) -> Rows:
    others = [Population(30, tied=True), *(Population(n, gap=g) for g in (1, 3) for n in (10, 100))]
    for population in populations or (*SIZES, *others, *CLUSTERED, *WEIGHTED):
        threshold = population.gap / 2
        truths = {name: population.truth(name, threshold) for name in COVERED}
        covered: dict[str, list[bool]] = {name: [] for name in COVERED}
        for tally in population.tallies():
            metrics = tuple(METRICS[name] for name in COVERED if METRICS[name].parts)
            estimates = tally.estimates(threshold, metrics) | ranking(tally.sweep)
            for name, truth in truths.items():
                covered[name].append(
                    estimates[name].low is not None and not estimates[name].excludes(truth)
                )
        yield population.label | {METRICS[n].label: f"{np.mean(c):.1%}" for n, c in covered.items()}


def optimism() -> Rows:
    goal = parse_goal("f1")
    for population in SIZES[1:]:
        gaps = []
        for tally in itertools.islice(population.tallies(), 400):
            choice = best_threshold(tally, goal)
            seen = float(goal.objective.of(tally.at(choice.threshold)))
            again = stability(tally, goal, choice)
            assert again is not None
            gaps.append([seen - population.truth("f1", choice.threshold), again.optimism["f1"]])
        real, estimated = np.mean(gaps, axis=0)
        yield population.label | {"Real drop in F1": f"{real:.3f}", "Estimated": f"{estimated:.3f}"}
