"""Estimates for all the rows from a few labels, on synthetic populations that are drawn anew."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import expit, logit
from sklearn.metrics import f1_score, precision_score, recall_score, roc_auc_score

from benchmarks.measuring import Rows
from evalcore.loading.file import File
from evalcore.loading.inputs import Inputs
from evalcore.options import Settings
from evalcore.predictions import Array
from evalcore.stats.intervals import Estimates
from evalcore.stats.metrics import METRICS

DRAWS, ROWS, LABELS = 500, 20_000, 500
COVERED = ("precision", "recall", "f1", "prevalence", "roc_auc")


@dataclass(frozen=True)
class Population:
    name: str
    prevalence: float
    shift: float = 0.0  # of the log odds, which makes the scores miscalibrated
    invisible: float = 0.0  # the share of positives whose scores are like a negative's

    def draw(self, random: Generator, rows: int) -> tuple[Array, Array]:
        actual = random.random(rows) < self.prevalence
        seen = actual & (random.random(rows) >= self.invisible)
        log_odds = logit(self.prevalence) + 2.5 * (random.normal(size=rows) + 2.5 * seen - 1.25)
        return actual, expit(log_odds + self.shift)

    @cached_property
    def long_run(self) -> dict[str, float]:
        actual, scores = self.draw(np.random.default_rng(0), 2_000_000)
        at_half = {"precision": precision_score, "recall": recall_score, "f1": f1_score}
        figures = {name: score(actual, scores >= 0.5) for name, score in at_half.items()}
        return figures | {"prevalence": self.prevalence, "roc_auc": roc_auc_score(actual, scores)}


POPULATIONS = (
    Population("3% positives", 0.03),
    Population("30% positives", 0.3),
    Population("3%, miscalibrated", 0.03, shift=2.0),
    Population("3%, a fifth invisible", 0.03, invisible=0.2),
)


def estimates(population: Population, design: str) -> Iterator[Estimates]:
    for seed in range(1, DRAWS + 1):
        random = np.random.default_rng(seed)
        actual, scores = population.draw(random, ROWS)
        labelled = (random.random(ROWS) < LABELS / ROWS) | ((design == "audit") & (scores >= 0.5))
        table: dict[str, Any] = {"y_true": np.where(labelled, actual, np.nan), "score": scores}
        settings = Settings(truth="y_true", score="score", unlabelled="estimate", seed=seed)
        evaluation = Inputs(File(table)).evaluation(settings)
        yield evaluation.of(evaluation.reported, "score").headline


def coverage_of(population: Population, design: str) -> dict[str, float]:
    covered = [
        [own[m].low is not None and not own[m].excludes(population.long_run[m]) for m in COVERED]
        for own in estimates(population, design)
    ]
    return dict(zip(COVERED, np.mean(covered, axis=0).tolist(), strict=True))


def coverage() -> Rows:
    for population in POPULATIONS:
        for design in ("audit", "random"):
            shares = coverage_of(population, design)
            line = {METRICS[metric].label: f"{share:.1%}" for metric, share in shares.items()}
            yield {"Population": population.name, "Labels": design, **line}
