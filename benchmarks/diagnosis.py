"""Weak spots, and estimates without labels, on synthetic data whose truth is known."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import expit

import evalcore
from benchmarks.measuring import Rows, fastest, features, scores
from evalcore.loading.file import File
from evalcore.loading.inputs import Inputs
from evalcore.options import Settings
from evalcore.predictions import Array
from evalcore.topics.groups.weak_spots import conditions, weak_spots

DRAWS = 200


def _table(rows: int, seed: int, planted: bool) -> dict[str, Array]:
    """In the planted slice, a sixth of a sixth of the rows, the scores say nothing."""
    random = np.random.default_rng([seed, 1])
    actual, score = scores(rows, 0.3, False, seed)
    score = expit(2 * np.log(score / (1 - score)) + 1.5 * actual - 0.25)
    table = features(rows, 20, random)
    inside = (table["x0"] == "a") & (table["x1"] > 0.915) & planted
    score[inside] = random.permutation(score[inside])
    return {"y_true": actual, "score": score, **table}


def _search(table: dict[str, Array]) -> list[set[str]]:
    evaluation = Inputs(File(table)).evaluation(Settings(truth="y_true", score="score"))
    found = weak_spots(evaluation.of_model(evaluation.reported, "score")).slices
    return [{condition["column"] for condition in conditions(weak_spot)} for weak_spot in found]


def _sliceline(table: dict[str, Array]) -> object:
    from sliceline.slicefinder import Slicefinder

    frame = pd.DataFrame(table)
    errors = ((frame.pop("score") >= 0.5) != frame.pop("y_true")).to_numpy(float)
    binned = frame.apply(
        lambda c: pd.qcut(c, 10, labels=False) if c.dtype.kind == "f" else pd.factorize(c)[0]
    )
    return Slicefinder(alpha=0.95, k=3, max_l=2, min_sup=10, verbose=False).fit(binned, errors)


def slices() -> Rows:
    found = np.mean(
        [_search(_table(10_000, seed, True))[:1] == [{"x0", "x1"}] for seed in range(DRAWS)]
    )
    cried = np.mean([bool(_search(_table(10_000, seed, False))) for seed in range(DRAWS)])
    large = _table(200_000, 0, True)
    took = fastest({"ours": partial(_search, large)}, 3) | fastest(
        {"theirs": partial(_sliceline, large)}, 1
    )
    yield {
        "Planted slice comes first": f"{found:.1%}",
        "One is reported in noise": f"{cried:.1%}",
        "200,000 rows": f"{took['ours']:.2f} s",
        "Times as fast as sliceline": f"{took['theirs'] / took['ours']:.0f}",
    }


def _month(seed: int, shift: float = 0, drift: float = 0, blunted: float = 1) -> pd.DataFrame:
    """`shift` moves the scores and the risk together. The other two change what a score means."""
    random = np.random.default_rng(seed)
    risk = random.normal(-3 + shift, 2, 40_000)
    chance = expit(blunted * (risk + 3) - 3 + drift)
    return pd.DataFrame(
        {"y_true": random.random(len(risk)) < chance, "score": expit(0.5 * risk + 0.5)}
    )


def estimates() -> Rows:
    changes: dict[str, dict[str, float]] = {
        "Nothing": {},
        "The scores rise": {"shift": 1},
        "The scores fall": {"shift": -0.7},
        "Every score's odds halve": {"drift": -0.7},
        "The scores say half as much": {"blunted": 0.5},
    }
    for name, change in changes.items():
        gaps, covered = [], []
        for seed in range(100):
            with TemporaryDirectory() as folder:
                earlier, now = Path(folder) / "then.json", _month(seed + 1000, **change)
                evalcore.evaluate(_month(seed), threshold=0.5).save(earlier)
                said = (
                    evalcore.evaluate(now[["score"]], from_report=earlier)
                    .results.set_index("metric")
                    .loc[["precision", "recall"]]
                )
            found = (now.y_true & (now.score >= 0.5)).sum()
            truth = found / np.array([(now.score >= 0.5).sum(), now.y_true.sum()])
            gaps.append(np.abs(said["value"] - truth))
            covered.append((said["low"] <= truth) & (truth <= said["high"]))
        yield {
            "What changes": name,
            "Mean error in precision": f"{np.mean(gaps, axis=0)[0]:.3f}",
            "In recall": f"{np.mean(gaps, axis=0)[1]:.3f}",
            "Within 0.02": f"{np.mean(np.array(gaps) <= 0.02):.0%}",
            "Within the range": f"{np.mean(covered):.0%}",
        }
