import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, ks_2samp, norm
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score

import evalcore
from evalcore.design.rows import Design
from evalcore.stats.area_intervals import ranking
from evalcore.stats.sweep import Sweep
from tests.helpers import binary, binary_frames, cells, codes, report, row, value


def wins(frame, column):
    """Every positive against every negative, as in DeLong and others (1988)."""
    positive, negative = (frame[column][frame.y_true == side].to_numpy() for side in (1, 0))
    return (positive[:, None] > negative) + (positive[:, None] == negative) / 2


def variance(pairs):
    return sum(means.var(ddof=1) / len(means) for means in (pairs.mean(0), pairs.mean(1)))


def two_models(rows=300, decimals=2):
    frame = binary(rows, decimals=decimals)
    noise = np.random.default_rng(5).normal(0, 0.15, rows)
    return frame.assign(rival=(frame.score + noise).clip(0, 1).round(decimals))


@given(binary_frames(), st.booleans())
def test_the_sweep_counts_exactly_at_every_score(frame, weighted):
    mass = frame.mass.to_numpy() if weighted else np.ones(len(frame))
    actual, scores = frame.y_true.to_numpy() == 1, frame.score.to_numpy()
    steps = Sweep.of(actual, scores, Design(mass if weighted else None)).every
    assert steps.thresholds[1:].tolist() == sorted(set(scores), reverse=True)
    for threshold, tp, fp in zip(steps.thresholds, steps.tp, steps.fp, strict=True):
        flagged = scores >= threshold
        assert (tp, fp) == pytest.approx((mass @ (flagged & actual), mass @ (flagged & ~actual)))


@pytest.mark.parametrize("decimals", [1, 8])
def test_delong_interval_and_paired_test_match_the_quadratic_formula(decimals):
    frame = two_models(900, decimals)
    found = report(frame, score=["score", "rival"])
    own, gaps = wins(frame, "score"), wins(frame, "score") - wins(frame, "rival")
    auc, difference = row(found, "roc_auc", model="score"), row(found, "roc_auc", versus="rival")
    assert (auc["low"], auc["high"]) == pytest.approx(
        norm.interval(0.95, own.mean(), variance(own) ** 0.5)
    )
    assert difference["value"] == pytest.approx(gaps.mean())
    assert difference["p_value"] == pytest.approx(
        2 * norm.sf(abs(gaps.mean()) / variance(gaps) ** 0.5)
    )


def test_swapping_models_negates_the_difference_and_keeps_the_p_value():
    forth, back = (report(two_models(), score=s) for s in (["score", "rival"], ["rival", "score"]))
    for metric in ("roc_auc", "accuracy", "average_precision", "f1"):
        one, other = row(forth, metric, versus="rival"), row(back, metric, versus="score")
        assert one["value"] == pytest.approx(-other["value"])
        assert one.get("p_value") == pytest.approx(other.get("p_value"))


def test_mcnemar_is_the_exact_binomial_test():
    frame = two_models().assign(a=lambda f: (f.score > 0.5) * 1, b=lambda f: (f.rival > 0.5) * 1)
    only_a = ((frame.a == frame.y_true) & (frame.a != frame.b)).sum()
    expected = binomtest(only_a, (frame.a != frame.b).sum()).pvalue
    assert row(report(frame, pred=["a", "b"]), "accuracy", versus="b")["p_value"] == pytest.approx(
        expected
    )


def test_three_models_get_holm_adjusted_p_values():
    frame = two_models().assign(third=lambda f: (f.score + f.rival) / 2)
    results = report(frame, score=["score", "rival", "third"])["results"]
    tests = sorted(
        (r["p_value"], r["p_adjusted"])
        for r in results
        if r["metric"] == "roc_auc" and "versus" in r
    )
    raw, adjusted = np.transpose(tests)
    assert adjusted == pytest.approx(np.maximum.accumulate(raw * [3, 2, 1]).clip(max=1))


def test_identical_and_perfect_models():
    frame = binary(gap=20).assign(twin=lambda f: f.score)
    found = report(frame, score=["score", "twin"])
    assert (
        value(found, "roc_auc", versus="twin"),
        row(found, "roc_auc", versus="twin")["p_value"],
    ) == (0, 1)
    assert row(found, "roc_auc", model="score")["low"] < 0.99 and "possible_leakage" not in codes(
        found
    )
    assert (
        "separate the classes perfectly" in row(found, "calibration_slope", model="score")["reason"]
    )


def test_intervals_agree_with_resampling_rows():
    frame = two_models(3000, decimals=8)
    y, one, other = (frame[name].to_numpy() for name in ("y_true", "score", "rival"))
    picks = np.random.default_rng(0).integers(len(y), size=(500, len(y)))
    own, rival = (
        np.array([average_precision_score(y[p], s[p]) for p in picks]) for s in (one, other)
    )
    found = report(frame, score=["score", "rival"])
    for ours, draws in (
        (row(found, "average_precision", model="score"), own),
        (row(found, "average_precision", versus="rival"), own - rival),
        (row(found, "brier", model="score"), ((y - one) ** 2)[picks].mean(axis=1)),
    ):
        low, high = np.quantile(draws, [0.025, 0.975])
        assert (ours["low"], ours["high"]) == pytest.approx((low, high), abs=(high - low) / 8)


def test_the_seed_decides_the_bootstrap():
    first, again, other = (row(report(binary(), seed=seed), "mcc") for seed in (1, 1, 2))
    assert first == again != other


def test_ten_positives_are_covered_and_no_interval_is_flat():
    random, truth = np.random.default_rng(0), norm.cdf(2.5 / 2**0.5)
    actual = np.arange(110) < 10
    drawn = [
        ranking(Sweep.of(actual, random.normal(size=110) + 2.5 * actual, Design()))
        for _ in range(300)
    ]
    assert np.mean([not own["roc_auc"].excludes(truth) for own in drawn]) >= 0.92
    assert all(
        own[m].high - own[m].low > 0.01 for own in drawn for m in ("roc_auc", "average_precision")
    )


@pytest.mark.parametrize("odd", [1e8, 1e-6, 1e16])
def test_one_weight_far_from_the_others(odd):
    frame = binary(300).assign(mass=1.0)
    frame.loc[frame[(frame.y_true == 1) & (frame.score < 0.5)].index[0], "mass"] = odd
    found = report(frame, weight="mass")
    assert cells(found)[3] == ((frame.y_true == 0) & (frame.score < 0.5)).sum()
    assert all(r["low"] <= r["value"] <= r["high"] for r in found["results"] if "low" in r)


def test_the_largest_float_is_a_score_like_any_other():
    frame = binary(40)
    frame.loc[frame.y_true.idxmax(), "score"] = np.finfo(float).max
    found = report(frame, score_kind="decision")
    assert value(found, "roc_auc") == pytest.approx(roc_auc_score(frame.y_true, frame.score.rank()))


@pytest.mark.parametrize(("decimals", "gap"), [(3, 1.0), (6, 1.0), (12, -1.0)])
def test_enough_rows_for_threads_and_many_blocks(decimals, gap):
    frame = binary(700_000, prevalence=0.1, gap=gap, decimals=decimals)
    actual, score = frame.y_true.to_numpy() == 1, frame.score.to_numpy()
    result = evalcore.evaluate(actual, score)
    expected = {
        "roc_auc": roc_auc_score(actual, score),
        "average_precision": average_precision_score(actual, score),
        "brier": brier_score_loss(actual, score),
        "ks": ks_2samp(score[actual], score[~actual]).statistic,
    }
    assert {name: result.value(name) for name in expected} == pytest.approx(expected, rel=1e-10)
