"""From arrays: `evaluate` beside scikit-learn and two fast peers."""

import itertools
from functools import partial
from typing import Any

import numpy as np
from sklearn import metrics

import evalcore
from benchmarks.measuring import CONDITIONS, Rows, condition, fastest, scores
from evalcore.design.replicates import RESAMPLES
from evalcore.design.rows import Design
from evalcore.predictions import Array
from evalcore.stats.area_intervals import ranking
from evalcore.stats.sweep import Sweep
from evalcore.stats.tally import Tally


def ours(actual: Array, score: Array) -> list[float]:
    result = evalcore.evaluate(actual, score, optimize="f1")
    return [result.value(metric) for metric in ("roc_auc", "average_precision", "f1")]


def scikit_learn(actual: Array, score: Array) -> list[float]:
    precision, recall, _ = metrics.precision_recall_curve(actual, score)
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-300)
    return [
        metrics.roc_auc_score(actual, score),
        metrics.average_precision_score(actual, score),
        f1.max(),
    ]


def with_scors(actual: Array, score: Array) -> list[float]:
    """It has no F1, so it does less work."""
    import scors

    return [scors.roc_auc(actual, score), scors.average_precision(actual, score)]


def with_rapidstats(actual: Array, score: Array) -> list[float]:
    """The two areas only, like scors."""
    from rapidstats import metrics as rapid

    return [rapid.roc_auc(actual, score), rapid.average_precision(actual, score)]


def arrays() -> Rows:
    rivals = {"scikit-learn": scikit_learn, "scors": with_scors, "rapidstats": with_rapidstats}
    for rows, (prevalence, tied) in itertools.product((10**6, 10**7), CONDITIONS):
        data = scores(rows, prevalence, tied)
        np.testing.assert_allclose(ours(*data), scikit_learn(*data), rtol=1e-9)
        works = {name: partial(work, *data) for name, work in {"ours": ours, **rivals}.items()}
        took = fastest({**works, "sort": partial(np.sort, data[1])}, rounds=3)
        yield {
            "Rows": f"{rows:,}",
            **condition(prevalence, tied),
            "evalcore": f"{1000 * took['ours']:.0f} ms",
            **{f"Times as fast as {name}": f"{took[name] / took['ours']:.1f}" for name in rivals},
            "In sorts": f"{took['ours'] / took['sort']:.1f}",
        }


def intervals() -> Rows:
    for prevalence, tied in CONDITIONS:
        yield condition(prevalence, tied) | _intervals(*scores(100_000, prevalence, tied))


def _intervals(actual: Array, score: Array) -> dict[str, str]:
    ends = {}

    def fast() -> None:
        sweep = Sweep.of(actual, score, Design())
        found = (
            ranking(sweep)["average_precision"],
            Tally(sweep).estimates(0.5)["f1"],
        )
        ends["fast"] = np.array([[estimate.low, estimate.high] for estimate in found])

    def loop() -> None:
        random, draws = np.random.default_rng(0), []
        for _ in range(RESAMPLES):
            rows = random.integers(len(score), size=len(score))
            y, s = actual[rows], score[rows]
            draws.append([metrics.average_precision_score(y, s), metrics.f1_score(y, s >= 0.5)])
        ends["loop"] = np.quantile(draws, [0.025, 0.975], axis=0).T

    took = fastest({"fast": fast}, 3) | fastest({"loop": loop}, 1)
    gap = (np.abs(ends["fast"] - ends["loop"]) / np.diff(ends["loop"])).max()
    return {
        "evalcore": f"{1000 * took['fast']:.0f} ms",
        "Times as fast as the loop": f"{took['loop'] / took['fast']:.0f}",
        "Largest gap between the ends, in widths": f"{gap:.2f}",
    }


def policies() -> Rows:
    """Each against the same work on one threshold and independent rows."""
    actual, score = scores(10**6, 0.05, False)
    costs: dict[str, Any] = {"optimize": "cost", "cost_fp": 5, "cost_fn": 50}
    limit = {"subject_to": "flagged<=20000"}
    cluster = np.random.default_rng(0).integers(50_000, size=len(score))
    pairs: dict[str, tuple[dict[str, Any], dict[str, Any], str]] = {
        "A band by cost": (costs, costs | {"cost_review": 1}, "thresholds"),
        "The same, with a limit on reviews": (
            costs | limit,
            costs | {"cost_review": 1, "subject_to": "reviewed<=20000"},
            "thresholds",
        ),
        "A band by targets": (
            {"subject_to": "fpr<=0.01"},
            {"subject_to": "fpr<=0.01", "lower_subject_to": "recall>=0.95"},
            "thresholds",
        ),
        "Every result, with 50,000 clusters": ({}, {"cluster": cluster}, "results"),
    }

    def work(options: dict[str, Any], part: str) -> object:
        return getattr(evalcore.evaluate(actual, score, **options), part)

    for name, (plain, more, part) in pairs.items():
        took = fastest({"plain": partial(work, plain, part), "more": partial(work, more, part)}, 5)
        yield {
            "At 1M rows": name,
            "Time": f"{1000 * took['more']:.0f} ms",
            "Times the plain one": f"{took['more'] / took['plain']:.1f}",
        }
