"""How often each verdict cries wolf, on synthetic data in which nothing differs."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from scipy.special import expit, logit

from benchmarks.measuring import Rows
from benchmarks.simulations import CLUSTERED, SIZES, WEIGHTED, Population
from evalcore.evaluation.comparison.model_verdict import model_verdict
from evalcore.evaluation.evaluation import Evaluation
from evalcore.loading.file import File
from evalcore.loading.inputs import Inputs
from evalcore.options import Settings
from evalcore.topics.calibration import calibration_verdict
from evalcore.topics.groups.over_time import time_verdict
from evalcore.topics.groups.segments import segment_verdict

DRAWS = 1000


def _tables(population: Population) -> Iterator[dict[str, Any]]:
    """Two equally good models whose scores are the true probabilities, and groups by chance."""
    for actual, scores, design in itertools.islice(population.draws(models=2), DRAWS):
        one, other = expit(
            logit(population.prevalence) + population.gap * (scores - population.gap / 2)
        )
        units = np.arange(len(actual)) if design.cluster is None else design.cluster
        yield {
            "y_true": actual,
            "a": one,
            "b": other,
            "unit": units,
            "group": units % 5,
            "day": np.datetime64("2026-01-15") + 30 * (units % 6),
        } | ({} if design.weight is None else {"sample_weight": design.weight})


def _opened(table: dict[str, Any], population: Population, **options: Any) -> Evaluation:
    options |= {"truth": "y_true", "cluster": "unit" if population.clusters else None}
    return Inputs(File(table)).evaluation(Settings(**options))


def false_alarms(populations: Iterable[Population] = ()) -> Rows:
    for population in populations or (*SIZES[1:], *CLUSTERED, *WEIGHTED):
        cried = []
        for table in _tables(population):
            one = _opened(table, population, score="a", threshold=population.prevalence, time="day")
            both = _opened(table, population, score=["a", "b"])
            aimed = _opened(
                table,
                population,
                score=["a", "b"],
                optimize="specificity",
                subject_to="recall>=0.8",
            )
            cried.append(
                {
                    "Models": model_verdict(both, both.reported).outcome in ("ahead", "split"),
                    "Models, at a goal": model_verdict(aimed, aimed.reported).outcome == "ahead",
                    "Five segments": bool(segment_verdict(one, one.reported, "group", "a").clear),
                    "Six periods": bool(time_verdict(one, "a").changes),
                    "Calibration": calibration_verdict(one.reported.analyses["a"]).outcome
                    in ("off", "slight"),
                }
            )
        yield population.label | {
            name: f"{np.mean([c[name] for c in cried]):.1%}" for name in cried[0]
        }
