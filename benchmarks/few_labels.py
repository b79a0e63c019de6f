"""Estimates for all the rows from a few labels, on synthetic populations that are drawn anew."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import expit, logit
from sklearn.metrics import f1_score, precision_score, recall_score, roc_auc_score

import evalcore
from benchmarks.measuring import Rows
from evalcore.loading.file import File
from evalcore.loading.inputs import Inputs
from evalcore.options import Settings
from evalcore.predictions import Array
from evalcore.stats.intervals import Estimate, Estimates
from evalcore.stats.metrics import METRICS

DRAWS, ROWS, LABELS = 2000, 20_000, 500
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

    def least_error(self, labels: int) -> float:
        """Of F1, by Neyman's allocation to 200 strata whose true rates are known. No plan with
        an unbiased estimate from the scores can do better."""
        actual, scores = self.draw(np.random.default_rng(0), 2_000_000)
        f1, flagged = self.long_run["f1"], scores >= 0.5
        influence = (2 * actual * flagged - f1 * (1.0 * actual + flagged)) / (
            actual.mean() + flagged.mean()
        )
        strata = np.minimum(scores * 200, 199).astype(int)
        rows, sums, squares = (np.bincount(strata, influence**power) for power in (0, 1, 2))
        within = np.sqrt((rows * squares - sums**2).clip(0)).sum() / len(actual)
        between = (sums**2 / rows.clip(1)).sum() / len(actual)
        return float(np.sqrt(within**2 / labels + between / ROWS))


POPULATIONS = (
    Population("3% positives", 0.03),
    Population("30% positives", 0.3),
    Population("3%, miscalibrated", 0.03, shift=2.0),
    Population("3%, a fifth invisible", 0.03, invisible=0.2),
)


def _evaluated(table: dict[str, Any], seed: int, **options: Any) -> Estimates:
    settings = Settings(truth="y_true", unlabelled="estimate", seed=seed, **options)
    evaluation = Inputs(File(table)).evaluation(settings)
    return evaluation.of(evaluation.reported, evaluation.first_model).headline


@cache
def estimates(population: Population, design: str, labels: int) -> list[Estimates]:
    found = []
    for seed in range(1, DRAWS + 1):
        random = np.random.default_rng([seed, 1])
        actual, scores = population.draw(random, ROWS)
        table: dict[str, Any] = {"score": scores}
        labelled = (random.random(ROWS) < labels / ROWS) | ((design == "audit") & (scores >= 0.5))
        if design == "planned":
            chosen = evalcore.sample(table, labels, 0.5, seed, score="score")
            table["sampling_probability"] = chosen.sampling_probability.reindex(range(ROWS))
            labelled = table["sampling_probability"].notna()
        table["y_true"] = np.where(labelled, actual, np.nan)
        found.append(_evaluated(table, seed, score="score"))
    return found


def _covered(figures: Iterable[Estimate], truth: float) -> str:
    return f"{np.mean([e.low is not None and not e.excludes(truth) for e in figures]):.1%}"


def coverage(populations: Iterable[Population] = POPULATIONS) -> Rows:
    for population, design in itertools.product(populations, ("audit", "random", "planned")):
        drawn = estimates(population, design, LABELS)
        yield {"Population": population.name, "Labels": design} | {
            METRICS[m].label: _covered((own[m] for own in drawn), population.long_run[m])
            for m in COVERED
        }


def plan(populations: Iterable[Population] = POPULATIONS) -> Rows:
    for population in populations:
        error = partial(_root_mean_squared_error, population)
        yield {
            "Population": population.name,
            "F1, 500 planned": error("f1", "planned"),
            "F1, 500 random": error("f1", "random"),
            "F1, 1,500 random": error("f1", "random", 3 * LABELS),
            "F1, least possible with 500": f"{population.least_error(LABELS):.3f}",
            "Recall, 500 planned": error("recall", "planned"),
            "Recall, 500 random": error("recall", "random"),
        }


def _root_mean_squared_error(
    population: Population, metric: str, design: str, labels: int = LABELS
) -> str:
    values = np.array([own[metric].value for own in estimates(population, design, labels)])
    return f"{np.sqrt(np.nanmean((values - population.long_run[metric]) ** 2)):.3f}"


def true_rate(populations: Iterable[Population] = POPULATIONS) -> Rows:
    """Beside prediction-powered inference with its tuned weight, on the same random labels."""
    from ppi_py import ppi_mean_ci

    for population, output in itertools.product(populations, ("score", "pred")):
        ours, theirs = [], []
        for seed in range(1, DRAWS + 1):
            random = np.random.default_rng([seed, 1])
            actual, scores = population.draw(random, ROWS)
            labelled, said = random.random(ROWS) < LABELS / ROWS, scores
            if output == "pred":
                said = (scores >= 0.5) * 1.0
            table = {"y_true": np.where(labelled, actual, np.nan), output: said}
            ours.append(_evaluated(table, seed, **{output: output})["prevalence"])
            low, high = ppi_mean_ci(actual[labelled] * 1.0, said[labelled], said[~labelled], 0.05)
            theirs.append(Estimate(0, float(low[0]), float(high[0])))
        widths = [np.mean([(e.high or 0) - (e.low or 0) for e in own]) for own in (ours, theirs)]
        yield {
            "Population": population.name,
            "The model gives": "a score" if output == "score" else "pass or fail",
            "Coverage": _covered(ours, population.prevalence),
            "ppi_py's": _covered(theirs, population.prevalence),
            "Width, as times ppi_py's": f"{widths[0] / widths[1]:.2f}",
        }
