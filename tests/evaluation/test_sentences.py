"""Verdicts, on data made to embarrass them."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import evalcore
from evalcore import InputError
from evalcore.blocks import Grid
from evalcore.report.writers.markdown import as_markdown
from evalcore.topics.mistakes import mistakes_section
from tests.helpers import (
    PAYMENTS,
    binary,
    clustered,
    codes,
    message,
    multilabel,
    opened,
    report,
    row,
    value,
    whole_text,
)


def told(data, **options):
    return " ".join(whole_text(opened(data, **options)).split())


def test_models_that_win_on_different_figures_are_not_ranked():
    random = np.random.default_rng(0)
    actual = random.random(20_000) < 0.03
    broad = random.normal(size=20_000) + 1.4 * actual
    sharp = random.normal(size=20_000) + 6 * actual * (random.random(20_000) < 0.45)
    frame = pd.DataFrame({"y_true": actual * 1, "score_a": broad, "score_b": sharp})
    assert "metrics_disagree" in codes(report(frame))
    assert "is better than" not in told(frame)
    assert '"score_a" is better than "score_b": it leads by' in told(
        frame, optimize="specificity", subject_to="recall>=0.9"
    )
    assert "in specificity" in told(frame, optimize="specificity", subject_to="recall>=0.9")


def test_models_that_differ_only_in_calibration():
    frame = binary(3000, decimals=9).assign(score_hot=lambda f: expit(4 * logit(f.score) + 3))
    assert '"score" is better than "score_hot"' in told(frame) and "in Brier score" in told(frame)


def test_a_group_that_finds_nothing_leads_and_can_be_gated():
    east = binary(70, seed=1).assign(region="east", score=0.1)
    frame = pd.concat([binary(900, gap=3).assign(region=["north", "south"] * 450), east]).assign(
        sex=["f", "f", "m", "m", "m"] * 194
    )
    found = report(
        frame,
        by=["sex", "region"],
        require=["recall[region=east]>=0.5", "recall[region=north]>=0.5"],
    )
    assert '"east" does clearly worse on recall (0.000' in message(found, "segment_differs")
    assert {r["by"] for r in found["results"] if "segment" in r} == {"sex", "region"}
    assert [gate["passed"] for gate in found["gates"]] == [False, True]


def test_groups_that_differ_only_in_false_alarms():
    frame = binary(4000).assign(site=["a", "b"] * 2000)
    frame.loc[(frame.site == "b") & (frame.y_true == 0), "score"] **= 0.5
    assert '"b" does clearly worse on FPR' in message(report(frame, by="site"), "segment_differs")


def test_a_curve_that_bends_is_miscalibrated():
    random = np.random.default_rng(0)
    score = random.choice([0.1, 0.3, 0.7, 0.9], 4000)
    chance = pd.Series(score).map({0.1: 0.3, 0.3: 0.02, 0.7: 0.98, 0.9: 0.7})
    assert "miscalibrated" in codes(
        report({"y_true": random.random(4000) < chance, "score": score})
    )
    assert "miscalibrated" not in codes(
        report({"y_true": random.random(4000) < score, "score": score})
    )


def test_a_saving_is_against_what_the_limit_allows():
    frame = binary(1000)
    found = report(frame, cost_fp=1, cost_fn=50, optimize="cost", subject_to="flagged<=100")
    assert value(found, "saving") == 50 * frame.y_true.sum() - value(found, "cost")
    free = report(frame, cost_fp=1, cost_fn=50, optimize="cost")
    assert value(free, "saving") == (frame.y_true == 0).sum() - value(free, "cost")


def test_a_refused_guarantee_on_many_rows_gives_the_real_reason():
    with pytest.raises(InputError, match=r"No threshold gives|not by enough") as refusal:
        report(binary(6000, gap=0.6), subject_to="precision>=0.95", guarantee=0.95)
    assert "at least 59" not in str(refusal.value)


def test_a_near_perfect_model_on_many_rows_is_suspected():
    assert "possible_leakage" in codes(report(binary(12_000, gap=7, decimals=9)))


def test_the_two_ends_of_one_confusion_are_one_thing_to_fix():
    actual = np.repeat(list("abcde"), 200)
    predicted = actual.copy()
    predicted[:120], predicted[400:430] = "b", np.repeat(list("ade"), 10)
    sentence = (
        told({"actual": actual, "predicted": predicted})
        .partition("Fix first: ")[2]
        .partition(". The commonest")[0]
    )
    assert sentence.startswith('"a" (F1') and 'mostly confused with "b"' in sentence
    assert '"b" (F1' not in sentence and '"c" (F1' in sentence


def test_the_mistakes_of_every_label_come_surest_first():
    frame = multilabel().round(3)
    evaluation = opened(frame, include_rows=True)
    grids = [block for block in mistakes_section(evaluation).blocks if isinstance(block, Grid)]
    for name, grid in zip("abc", grids, strict=True):
        chance, actual = frame[f"p_{name}"], frame[f"true_{name}"]
        sure = np.maximum(chance, 1 - chance)[(chance >= 0.5) != actual].sort_values(
            ascending=False
        )
        assert grid.header == ["Row", "Actual", "Predicted", "Confidence"]
        assert [float(line[3]) for line in grid.rows] == pytest.approx(sure[:50].tolist())
        assert all(
            line[1] != line[2] and line[1].startswith("not") != actual[int(line[0]) - 1]
            for line in grid.rows
        )


def test_a_failed_requirement_is_told_of_the_model_that_fails_it():
    said = str(evalcore.evaluate(PAYMENTS, optimize="f1", require="recall>=0.6"))
    assert '"linear" fails the requirement of recall at least 0.6' in " ".join(said.split())
    assert '"boosted" fails' not in said and "It fails" not in said


def test_a_wide_interval_of_a_ratio_is_printed_as_it_is():
    frame = binary(120, gap=2.5)
    odds = row(report(frame), "diagnostic_odds_ratio")
    assert odds["high"] - odds["low"] > 20
    assert f"{odds['low']:.3f} to {odds['high']:.3f}" in as_markdown(opened(frame))


def test_the_methods_paragraph_says_what_was_done():
    frame = clustered(50, 4)
    text = as_markdown(opened(frame, per_cluster="max", cluster="patient_id", prevalence=0.05))
    paragraph = text.partition("<summary>Methods")[2].split("\n\n")[1]
    positives = frame.groupby("patient_id").y_true.max().sum()
    assert f"on 50 cases; {positives} were positive" in paragraph
    assert "by Wilson's score method" in paragraph and "prevalence of 5%" in paragraph


def test_text_speaks_of_no_picture():
    text = told(PAYMENTS, by="channel", optimize="f1")
    assert "slider" not in text and "Hollow dots" not in text
