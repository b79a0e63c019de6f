"""Estimates for all the rows from a few labels, on synthetic populations that are drawn anew."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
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


def _evaluated(table: dict[str, Any], seed: int, **options: Any) -> Estimates:
    settings = Settings(truth="y_true", unlabelled="estimate", seed=seed, **options)
    evaluation = Inputs(File(table)).evaluation(settings)
    return evaluation.of(evaluation.reported, evaluation.first_model).headline


@cache
def estimates(population: Population, design: str, labels: int = LABELS) -> list[Estimates]:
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
        drawn = estimates(population, design)
        yield {"Population": population.name, "Labels": design} | {
            METRICS[m].label: _covered((own[m] for own in drawn), population.long_run[m])
            for m in COVERED
        }


def plan(populations: Iterable[Population] = POPULATIONS) -> Rows:
    """The root mean squared error, and how many random labels would give the planned one."""
    for population in populations:
        line = {"Population": population.name}
        for metric in ("f1", "recall"):
            planned, random = (
                float(
                    np.sqrt(
                        np.nanmean(
                            [
                                (own[metric].value - population.long_run[metric]) ** 2
                                for own in drawn
                            ]
                        )
                    )
                )
                for drawn in (estimates(population, "planned"), estimates(population, "random"))
            )
            label = METRICS[metric].label
            line |= {f"{label}, planned": f"{planned:.3f}", f"{label}, random": f"{random:.3f}"}
            if metric == "f1":
                errors = [
                    own["f1"].value - population.long_run["f1"]
                    for own in estimates(population, "random", 3 * LABELS)
                ]
                line["F1, 1,500 random"] = f"{np.sqrt(np.mean(np.square(errors))):.3f}"
        yield line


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
