"""Samples whose weights say how many rows each one stands for."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks import simulations, verdicts
from benchmarks.simulations import Population
from evalcore.stats.area_intervals import ranking
from evalcore.stats.metrics import METRICS
from tests.helpers import binary, report, row

THIN_AUDIT = Population(400, prevalence=0.02, weights="audit", one_in=100)


def audit_without_a_miss():
    random = np.random.default_rng(0)
    alerts = pd.DataFrame({"y_true": [1] * 300 + [0] * 100, "score": random.uniform(0.5, 1, 400)})
    audited = pd.DataFrame({"y_true": 0, "score": random.uniform(0, 0.5, 187)})
    return pd.concat([alerts.assign(sample_weight=1), audited.assign(sample_weight=100)])


def test_an_audit_that_saw_no_miss_allows_hundreds():
    found = report(audit_without_a_miss(), require_interval="recall>=0.95")
    # The mid-p limit for no event in 187 rows, each of which stands for 100.
    misses = 18_700 * stats.beta.ppf(0.95, 1, 187)
    assert row(found, "recall")["low"] == pytest.approx(300 / (300 + misses), abs=0.02)
    assert not found["gates"][0]["passed"]


@pytest.mark.parametrize("factor", [1e-3, 250])
def test_weights_times_a_constant_change_no_rate_or_interval(factor):
    random = np.random.default_rng(1)
    frame = binary(400).assign(other=binary(400).score * 0.7 + random.random(400) * 0.3)
    frame = frame.assign(sample_weight=random.lognormal(size=400), region=np.arange(400) % 3)
    one, other = (
        report(
            frame.assign(sample_weight=frame.sample_weight * k),
            score=["score", "other"],
            by="region",
        )
        for k in (1, factor)
    )
    for before, after in zip(one["results"], other["results"], strict=True):
        if METRICS[before["metric"]].kind != "amount":
            then, now = (
                [r.get(k) or 0 for k in ("value", "low", "high", "p_value")]
                for r in (before, after)
            )
            assert now == pytest.approx(then, rel=1e-4, abs=1e-7), before


def test_intervals_cover_in_a_thin_audit():
    covered = []
    for tally in itertools.islice(THIN_AUDIT.tallies(), 120):
        estimates = tally.estimates(1.0, (METRICS["recall"],)) | ranking(tally.sweep)
        covered.append(
            [not estimates[m].excludes(THIN_AUDIT.truth(m, 1.0)) for m in ("recall", "roc_auc")]
        )
    assert np.mean(covered, axis=0).min() >= 0.92


@pytest.mark.slow
@pytest.mark.parametrize("population", [simulations.WEIGHTED[2], THIN_AUDIT])
def test_verdicts_seldom_cry_wolf_on_weighted_samples(population, monkeypatch):
    monkeypatch.setattr(verdicts, "DRAWS", 120)
    (line,) = verdicts.false_alarms([population])
    assert all(float(v.rstrip("%")) <= 10 for name, v in line.items() if name != "Sample")


def test_oversampled_mistakes_make_no_weak_spot():
    frame = binary(9000, seed=3).assign(region=np.tile(["east", "north", "west"], 3000))
    thinned = (frame.region == "east") & ((frame.score >= 0.5) == frame.y_true)
    kept = ~thinned | (np.random.default_rng(0).random(9000) < 0.2)
    sample = frame.assign(sample_weight=np.where(thinned, 5, 1))[kept]
    assert report(sample.drop(columns="sample_weight"), find_slices=True)["slices"]
    assert report(sample, find_slices=True)["slices"] == []
