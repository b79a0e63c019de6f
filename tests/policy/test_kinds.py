"""Choosing bands, recalibrations and thresholds for each class."""

import itertools
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score

from evalcore.session import forms
from evalcore.stats.metrics import METRICS
from evalcore.stats.thresholds.constraints import parse_constraint
from evalcore.stats.thresholds.goals import parse_goal
from tests.helpers import binary, binary_frames, holding, message, multilabel, report, value


@given(binary_frames(), st.integers(0, 12), st.none() | st.integers(0, 10), st.booleans())
def test_no_pair_of_thresholds_is_cheaper(frame, review, limit, by_amount):
    miss = frame.mass if by_amount else 9
    cuts = [*sorted(set(frame.score)), np.inf]
    costs = []
    for lower, upper in itertools.combinations_with_replacement(cuts, 2):
        between = ((frame.score >= lower) & (frame.score < upper)).sum()
        errors = (
            4 * ((frame.score >= upper) & (frame.y_true == 0)).sum()
            + (miss * ((frame.score < lower) & (frame.y_true == 1))).sum()
        )
        costs += [errors + review * between] * int(limit is None or between <= limit)
    rules = [] if limit is None else [f"reviewed<={limit}"]
    found = report(
        frame,
        truth="y_true",
        score="score",
        optimize="cost",
        cost_fp=4,
        cost_fn="mass" if by_amount else 9,
        cost_review=review,
        subject_to=rules,
    )
    assert value(found, "cost") == pytest.approx(min(costs))
    assert value(found, "flagged") + value(found, "reviewed") + value(found, "cleared") == len(
        frame
    )


def test_rule_out_and_rule_in_and_no_program_takes_it_for_one_threshold():
    frame = binary(1000, decimals=9)
    found = report(frame, subject_to="specificity>=0.95", lower_subject_to="recall>=0.95")
    positives = np.sort(frame.score[frame.y_true == 1])[::-1]
    assert value(found, "lower_threshold") == positives[math.ceil(0.95 * len(positives)) - 1]
    assert value(found, "threshold") == value(
        report(frame, subject_to="specificity>=0.95"), "threshold"
    )
    assert "threshold" not in found["decisions"][0]


@pytest.mark.parametrize("method", ["logistic", "isotonic"])
def test_a_map_is_fitted_on_validation_and_judged_on_test(method):
    frame = binary(2000, decimals=9).assign(
        score=lambda f: expit(3 * logit(f.score) + 1), part=["valid", "test"] * 1000
    )
    fit, test = frame[::2], frame[1::2]
    if method == "isotonic":
        chances = (
            IsotonicRegression(out_of_bounds="clip").fit(fit.score, fit.y_true).predict(test.score)
        )
    else:
        line = LogisticRegression(C=1e12, tol=1e-10).fit(logit(fit[["score"]]), fit.y_true)
        chances = line.predict_proba(logit(test[["score"]]))[:, 1]
    found = report(frame, split="part", recalibrate=method)
    assert value(found, "brier", split="test", model="score (recalibrated)") == pytest.approx(
        brier_score_loss(test.y_true, chances), abs=1e-6
    )


def test_without_test_rows_a_map_is_not_judged_on_its_own():
    frame = binary(150, gap=0.5, decimals=9)
    flattered = brier_score_loss(
        frame.y_true, IsotonicRegression().fit_transform(frame.score, frame.y_true)
    )
    assert (
        value(report(frame, recalibrate="isotonic"), "brier", model="score (recalibrated)")
        > flattered + 0.005
    )


def test_one_label_out_of_reach_leaves_the_others(run):
    frame = multilabel().assign(p_c=0.5)
    frame.to_csv("labels.csv", index=False)
    for more, status in (([], 2), (["--per-class"], 0)):
        done = run("report", "labels.csv", "--subject-to", "precision>=0.8", "--json", *more)
        found = json.loads(done[1])
        assert done[0] == status and value(found, "precision", class_="true_a") >= 0.8
        assert "true_c" in message(found, "goal_unmet")


def test_a_band_in_a_session_keeps_each_handle_s_goal():
    session = forms.set_mode(holding(binary(1000)), "score", "f1")
    upper = session.evaluation.policies[0].threshold
    session = forms.set_threshold(forms.set_band(session, True), "score", "0.1", "lower_threshold")
    assert session.evaluation.policies[0].thresholds == (upper, 0.1) and session.evaluation.goal
    session = forms.set_lower_target(session, (parse_constraint("recall>=0.95", METRICS),))
    lower = session.evaluation.policies[0].thresholds[1]
    session = forms.set_threshold(session, "score", "0.9")
    assert (
        session.evaluation.policies[0].thresholds == (0.9, lower)
        and session.evaluation.settings.lower_subject_to
    )
    assert forms.set_band(session, False).evaluation.policies[0].thresholds == (0.9,)


def test_a_label_s_own_limit_survives_a_change_to_the_others():
    def goal(bound):
        return parse_goal("recall", [f"precision>={bound}"])

    session = forms.set_target(holding(multilabel()), "true_a", goal(0.6))
    session = forms.set_target(
        forms.set_target(session, "true_b", goal(0.9), alone=True), "true_a", goal(0.7)
    )
    assert [choice.goal for choice in session.evaluation.choices.values()] == [
        goal(0.7),
        goal(0.9),
        goal(0.7),
    ]


def test_a_label_called_review_or_lower_makes_no_band():
    frame = multilabel(("review", "lower")).rename(columns=lambda name: name.removeprefix("true_"))
    found = report(
        frame, subject_to=["recall[review]>=0.8", "recall[lower]>=0.9"], optimize="precision"
    )
    assert (
        "reviewed" not in {r["metric"] for r in found["results"]}
        and value(found, "recall", class_="lower") >= 0.9
    )


def test_across_folds_the_map_is_fitted_again():
    frame = binary(200, gap=1, decimals=9).assign(fold=np.arange(200) % 4)
    found = report(frame, fold="fold", recalibrate="isotonic", optimize="f1")
    others, own = frame[frame.fold != 1], frame[frame.fold == 1]
    chances = (
        IsotonicRegression(out_of_bounds="clip").fit(others.score, others.y_true).predict(own.score)
    )
    keys = {"model": "score (recalibrated)", "fold": "1"}
    assert value(found, "roc_auc", **keys) == pytest.approx(roc_auc_score(own.y_true, chances))
