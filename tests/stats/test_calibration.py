import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.calibration import calibration_curve
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import evalcore
from evalcore.design.rows import Design
from evalcore.stats.calibration import curve
from evalcore.stats.sweep import Sweep
from tests.helpers import binary, codes, opened, report, value, whole_text


@pytest.mark.parametrize(("rows", "weighted"), [(100, False), (5000, False), (500, True)])
def test_intercept_and_slope_match_independent_fits(rows, weighted):
    frame = binary(rows, decimals=9).assign(mass=np.arange(rows) % 4 + 0.5 if weighted else 1.0)
    found = report(frame, weight="mass" if weighted else None)
    y, x, w = frame.y_true, logit(frame.score), frame.mass
    fit = LogisticRegression(C=1e12, tol=1e-10).fit(x.to_frame(), y, sample_weight=w)
    assert value(found, "calibration_slope") == pytest.approx(fit.coef_[0, 0], rel=1e-5)
    intercept = brentq(lambda a: w @ (y - expit(x + a)), -9, 9)
    assert value(found, "calibration_intercept") == pytest.approx(intercept, rel=1e-5)
    assert value(found, "observed_expected") == pytest.approx((w @ y) / (w @ frame.score))


def test_ece_uses_ten_bins_of_equal_count():
    frame = binary(500, decimals=9)
    observed, predicted = calibration_curve(
        frame.y_true, frame.score, n_bins=10, strategy="quantile"
    )
    assert value(report(frame), "ece") == pytest.approx(np.abs(observed - predicted).mean())


def test_net_benefit():
    frame = binary()
    flagged = frame.y_true[frame.score >= 0.2]
    expected = (flagged.sum() - (1 - flagged).sum() * 0.2 / 0.8) / len(frame)
    assert value(report(frame, threshold=0.2), "net_benefit") == pytest.approx(expected)


def test_probabilities_of_exactly_0_and_1():
    frame = pd.DataFrame({"y_true": [0, 1, 1, 0, 1, 0], "score": [0, 1, 0, 1, 0.7, 0.2]})
    found = report(frame)
    assert value(found, "log_loss") == pytest.approx(log_loss(frame.y_true, frame.score))
    assert "certain_and_wrong" in codes(found)


@pytest.mark.parametrize(
    ("shift", "stretch", "verdict"),
    [
        (1, 1, "too high"),
        (-1, 1, "too low"),
        (0, 2, "overconfident"),
        (0, 0.5, "underconfident"),
        (0, 1, "no clear"),
    ],
)
def test_the_verdict_says_which_way_the_model_errs(shift, stretch, verdict):
    random = np.random.default_rng(1)
    truth = random.normal(size=3000)
    actual = (random.random(3000) < expit(truth)) * 1
    text = whole_text(
        opened(pd.DataFrame({"y_true": actual, "score": expit(stretch * truth + shift)}))
    )
    assert verdict in text.partition("The probabilities ")[2][:40]


def test_on_many_rows_the_curve_shows_a_dip():
    random = np.random.default_rng(0)
    scores = random.random(250_000)
    chance = np.where(abs(scores - 0.6) < 0.05, 0.2, scores)
    x, y, _ = curve(Sweep.of(random.random(len(scores)) < chance, scores, Design()))
    assert y[abs(x - 0.6) < 0.04] == pytest.approx(0.2, abs=0.04)
    assert y[x < 0.5] == pytest.approx(x[x < 0.5], abs=0.04)


def test_the_line_of_very_many_rows_is_that_of_each_row():
    frame = binary(700_000, decimals=15)
    logits = np.log(frame[["score"]] / (1 - frame[["score"]]))
    line = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(
        logits, frame.y_true
    )
    slope = evalcore.evaluate(frame).value("calibration_slope")
    assert slope == pytest.approx(line.coef_[0, 0], abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_the_curve_is_scikit_learns_isotonic_fit(seed):
    frame = binary(300, seed=seed, decimals=2)
    evaluation = opened(frame)
    x, y, _ = evaluation.choosing.analyses["score"].calibration_curve
    fit = IsotonicRegression().fit(frame.score, frame.y_true)
    assert y == pytest.approx(np.unique(fit.predict(frame.score).round(12)))
    assert fit.predict(x) == pytest.approx(y)
