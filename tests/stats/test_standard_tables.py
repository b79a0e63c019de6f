"""Likelihood ratios, KS, Gini, the partial AUC, deciles and groups' ratios, against other
libraries."""

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate, true_positive_rate
from scipy.stats import ks_2samp, norm
from scipy.stats.contingency import relative_risk
from sklearn.metrics import class_likelihood_ratios, roc_auc_score

import evalcore
from evalcore import InputError
from evalcore.design.rows import Design
from evalcore.options import Costs
from evalcore.predictions import Detector
from evalcore.stats import ratios
from evalcore.stats.scores import ScoreAnalysis
from tests.helpers import binary, report, row, value

RANDOM = np.random.default_rng(3)
FRAME = binary(1000, decimals=2).assign(
    sex=RANDOM.choice(["f", "m", "m"], 1000),
    age=["old", "young"] * 500,
    mass=RANDOM.uniform(0.5, 2, 1000),
)
Y, SCORE, FLAGS = FRAME.y_true, FRAME.score, FRAME.score >= 0.5


@pytest.mark.parametrize("weight", [None, "mass"])
def test_ratios_and_areas(weight):
    found, mass = report(FRAME, weight=weight, max_fpr=0.13), FRAME.get(weight)
    plus, minus = class_likelihood_ratios(Y, FLAGS, sample_weight=mass)
    expected = {
        "lr_positive": plus,
        "lr_negative": minus,
        "diagnostic_odds_ratio": plus / minus,
        "gini": 2 * roc_auc_score(Y, SCORE, sample_weight=mass) - 1,
        "partial_auc": roc_auc_score(Y, SCORE, sample_weight=mass, max_fpr=0.13),
    }
    assert {name: value(found, name) for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("scores", [SCORE, 1 - SCORE])
def test_ks_either_way_round(scores):
    assert value(report(FRAME.assign(score=scores)), "ks") == pytest.approx(
        ks_2samp(scores[Y == 1], scores[Y == 0]).statistic
    )


def test_deciles_by_counting():
    frame = binary(1000, decimals=12)
    found, tenths = (
        report(frame),
        frame.sort_values("score", ascending=False).y_true.to_numpy().reshape(10, 100),
    )
    for decile in range(10):
        assert value(found, "lift", decile=str(decile + 1)) == pytest.approx(
            tenths[decile].mean() / tenths.mean()
        )
        assert value(found, "cumulative_gain", decile=str(decile + 1)) == pytest.approx(
            tenths[: decile + 1].sum() / tenths.sum()
        )


def test_groups_ratios_and_intersections():
    metrics = {
        "selection": selection_rate,
        "recall": true_positive_rate,
        "fpr": false_positive_rate,
    }
    rates = MetricFrame(
        metrics=metrics, y_true=Y, y_pred=FLAGS * 1, sensitive_features=FRAME[["sex", "age"]]
    ).by_group
    found = report(FRAME, by=["sex", "age"], intersect=True, reference={"sex": "m", "age": "old"})
    for name in metrics:
        assert value(found, f"{name}_ratio", segment="f / young") == pytest.approx(
            rates[name]["f", "young"] / rates[name]["m", "old"]
        )
    women = FRAME.sex == "f"
    risk = relative_risk(
        int(FLAGS[women].sum()), int(women.sum()), int(FLAGS[~women].sum()), int((~women).sum())
    )
    ours = row(found, "selection_ratio", segment="f")
    assert (ours["low"], ours["high"]) == pytest.approx(tuple(risk.confidence_interval()))
    with pytest.raises(InputError, match='no group "x"'):
        report(FRAME, by="sex", reference={"sex": "x"})


def test_copying_rows_within_clusters_narrows_nothing():
    plain = report(FRAME, max_fpr=0.2, by="sex")
    copied = report(
        pd.concat([FRAME.reset_index(names="case")] * 4), cluster="case", max_fpr=0.2, by="sex"
    )
    for metric, keys in {
        "lr_positive": {},
        "ks": {},
        "partial_auc": {},
        "lift": {"decile": "3"},
        "selection_ratio": {"segment": "f"},
    }.items():
        one, other = (row(found, metric, **keys) for found in (plain, copied))
        assert other["high"] - other["low"] == pytest.approx(one["high"] - one["low"], rel=0.2), (
            metric
        )


def test_four_payoffs_by_brute_force():
    def cost(flags):
        return np.select([flags & (Y == 1), flags, Y == 1], [-15, 8, 60], -3).sum()

    found = report(FRAME, optimize="cost", cost_fp=8, cost_fn=60, cost_tp=-15, cost_tn=-3)
    assert value(found, "cost") == min(cost(t <= SCORE) for t in SCORE.unique()) < 0


@pytest.mark.slow
@pytest.mark.parametrize("positives", [50, 500])
def test_each_interval_covers_its_true_value(positives):
    random, shift, cut, size = np.random.default_rng(0), 1.2, 0.6, 4 * positives
    recall, fpr = norm.sf(cut - shift), norm.sf(cut)
    grid = np.linspace(1e-9, 0.2, 20_001)
    area = np.trapezoid(norm.sf(norm.isf(grid) - shift), grid)
    every = np.linspace(-4, 6, 100_001)
    top = every[np.argmin(abs(0.25 * norm.sf(every - shift) + 0.75 * norm.sf(every) - 0.1))]
    truth = {
        "lr_positive": recall / fpr,
        "lr_negative": (1 - recall) / (1 - fpr),
        "diagnostic_odds_ratio": recall * (1 - fpr) / (fpr * (1 - recall)),
        "ks": 2 * norm.cdf(shift / 2) - 1,
        "gini": 2 * norm.cdf(shift / 2**0.5) - 1,
        "partial_auc": 0.5 + 0.5 * (area - 0.02) / 0.18,
        "lift": 10 * norm.sf(top - shift),
        "cumulative_gain": norm.sf(top - shift),
        "selection_ratio": 1,
        "recall_ratio": 1,
        "fpr_ratio": 1,
    }

    def draw():
        actual = random.random(size) < 0.25
        detector = Detector(
            "score", "1", actual, random.normal(size=size) + shift * actual, "decision"
        )
        analysis = ScoreAnalysis(detector, Design(), None)
        return analysis, analysis.tally(Costs()).cells(cut)

    covered = []
    for _ in range(1000):
        (analysis, cells), (_, other) = draw(), draw()
        found = (
            ratios.likelihood_ratios(cells)
            | analysis.separating(0.2)
            | analysis.deciles["1"]
            | ratios.against_reference(cells, other, ratios.RATES)
        )
        covered.append({name: not found[name].excludes(true) for name, true in truth.items()})
    coverage = pd.DataFrame(covered).mean()
    assert coverage.between(0.93, 0.98).all(), coverage.to_dict()


def test_a_crossed_table_keeps_to_the_named_reference():
    frame = binary(600).assign(g=["u", "v", "v"] * 200, h=["p"] * 150 + ["q"] * 450)
    found = report(frame, by=["g", "h"], intersect=True, reference={"g": "u"})
    compared = {r["segment"] for r in found["results"] if r["metric"] == "selection_ratio"}
    assert {"u / p", "v / p", "v / q"} <= compared and "u / q" not in compared
    with pytest.raises(evalcore.InputError, match='no group "nope"'):
        evalcore.evaluate(frame, by="g", reference={"g": "nope"})
