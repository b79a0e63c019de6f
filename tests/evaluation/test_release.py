"""A candidate against the baseline, and a policy's history."""

import json

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import f1_score, precision_score, recall_score, roc_auc_score

import evalcore
from evalcore import InputError
from evalcore.evaluation.comparison.release import outcome_of
from evalcore.evaluation.gates.requirements import gates
from evalcore.report.json_format import as_json
from evalcore.report.writers.html import as_html
from evalcore.report.writers.markdown import as_markdown
from evalcore.session import forms
from evalcore.stats.intervals import Estimate
from evalcore.topics.monitoring.months import month_by_month
from tests.helpers import binary, codes, holding, multiclass, opened, report, saved, value


def two_models(rows=2000, seed=0, gain=0.6):
    random = np.random.default_rng(seed)
    y, shared = (random.random(rows) < 0.3) * 1, random.normal(size=rows)
    live, new = (
        expit(shared + random.normal(size=rows) / 2 + (1.5 + g) * y - 1) for g in (0, gain)
    )
    return pd.DataFrame(
        {"y_true": y, "score_live": live, "score_new": new, "region": ["n", "s"] * (rows // 2)}
    )


FRAME = two_models()
Y, LIVE = FRAME.y_true, FRAME.score_live >= 0.5
GAP = {"model": "score_new", "versus": "score_live"}


def test_flips_and_differences_are_the_candidates_gain():
    found, new = report(FRAME, baseline="score_live", by="region"), FRAME.score_new >= 0.5
    assert value(found, "roc_auc", **GAP) == pytest.approx(
        roc_auc_score(Y, FRAME.score_new) - roc_auc_score(Y, FRAME.score_live)
    )
    north = FRAME.region == "n"
    assert value(found, "fixed", segment="n", **GAP) == ((new == Y) & (LIVE != Y) & north).sum()
    assert value(found, "negative_flip_rate", **GAP) == pytest.approx(
        ((new != Y) & (LIVE == Y)).mean()
    )


@pytest.mark.parametrize("match", ["flagged", "fpr", "recall"])
def test_a_match_is_the_best_threshold_by_brute_force(match):
    frame = FRAME[:300]
    y, live = frame.y_true, frame.score_live >= 0.5
    every = [frame.score_new >= t for t in frame.score_new]
    allowed = {
        "flagged": lambda flags: flags.sum() <= live.sum(),
        "fpr": lambda flags: flags[y == 0].sum() <= live[y == 0].sum(),
        "recall": lambda flags: flags[y == 1].sum() >= live[y == 1].sum(),
    }[match]
    name, metric = ("precision", precision_score) if match == "recall" else ("recall", recall_score)
    found = report(frame, baseline="score_live", match=match)
    assert value(found, name, model="score_new") == pytest.approx(
        max(metric(y, flags) for flags in filter(allowed, every))
    )


def test_a_match_is_made_on_validation_and_the_report_opens_with_the_verdict():
    frame, options = (
        FRAME.assign(split=["valid"] * 1000 + ["test"] * 1000),
        {"baseline": "score_live", "match": "flagged"},
    )
    alone = report(FRAME[:1000], **options)
    assert value(report(frame, **options), "threshold", model="score_new", split="test") == value(
        alone, "threshold", model="score_new"
    )
    top = as_markdown(opened(FRAME, require="recall>=baseline-0.02", **options))[:700]
    assert (
        '"score\\_new" is better than' in top
        and "more positives (95% CI" in top
        and "Passed" in top
    )


def test_a_loss_in_one_region_fails_its_gate_and_decides_the_verdict():
    frame = FRAME.assign(
        score_new=FRAME.score_new.where(FRAME.region == "n", FRAME.score_live / 1.5)
    )
    found = report(
        frame, baseline="score_live", by="region", require="recall[region=*]>=baseline-0.02"
    )
    assert [(gate["model"], gate["passed"]) for gate in found["gates"]] == [
        ("score_new", True),
        ("score_new", False),
    ]
    assert found["release"][0]["verdict"] == "worse"


def test_classes_have_their_own_flips_and_gates():
    actual = multiclass(rows=300).actual
    frame = pd.DataFrame(
        {
            "actual": actual,
            "pred_a": actual.where(actual.index % 4 > 0, "cat"),
            "pred_b": actual.where(actual != "fox", "dog"),
        }
    )
    found = report(frame, baseline="pred_a", require_interval="recall[fox]>=baseline-0.05")
    assert (
        value(found, "broken", model="pred_b", versus="pred_a", class_="fox")
        == ((frame.pred_a == "fox") & (actual == "fox")).sum()
    )
    assert not found["gates"][0]["passed"] and found["release"][0]["verdict"] == "worse"


def test_last_releases_report_is_a_baseline(tmp_path):
    earlier = saved(tmp_path, FRAME.drop(columns="score_new"), threshold=0.7)
    assert (
        value(report(FRAME, baseline=str(earlier)), "flagged", model="score_live")
        == (FRAME.score_live >= 0.7).sum()
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"baseline": "old"}, 'no model "old"'),
        ({"match": "fpr"}, "--baseline"),
        ({"require": "recall>=baseline"}, "--baseline"),
        (
            {"baseline": "score_live", "match": "fpr", "threshold": {"score_live": 2}},
            "flags nobody",
        ),
        (
            {"baseline": "score_live", "match": "fpr", "threshold": {"score_new": 0.4}},
            "its threshold is fixed",
        ),
        ({"baseline": "score_live", "subject_to": "recall>=baseline"}, "--match"),
    ],
)
def test_bad_input_says_what_to_do(options, words):
    with pytest.raises(InputError, match=words):
        evalcore.evaluate(FRAME, **options)


@given(st.floats(-0.2, 0.2), st.floats(0.001, 0.2), st.floats(0, 0.1), st.sampled_from([1, -1]))
def test_the_verdict_agrees_with_its_interval(gain, half, margin, better):
    outcome = outcome_of(
        Estimate(gain * better, gain * better - half, gain * better + half), better, margin
    )
    holds = {
        "better": gain - half > 0,
        "no_worse": gain - half >= -margin,
        "worse": gain + half < 0,
        "too_few": gain - half < -margin and gain + half >= 0,
    }
    assert holds[outcome]


@pytest.mark.slow
def test_an_interval_gate_seldom_passes_a_candidate_at_the_margin():
    gate = {"baseline": "score_live", "require_interval": ["roc_auc>=baseline", "recall>=baseline"]}
    passed = [
        [g.passed for g in gates(opened(two_models(400, seed, gain=0), **gate))]
        for seed in range(300)
    ]
    assert (np.mean(passed, axis=0) <= 0.05).all()


def test_the_dashboard_matches_and_gives_it_up_with_a_word():
    session = forms.change(holding(FRAME), baseline="score_live")
    session = forms.change(forms.set_threshold(session, "score_live", "0.6"), match="flagged")
    evaluation = session.evaluation
    assert (
        evaluation.of(evaluation.choosing, "score_new").value("flagged")
        <= (FRAME.score_live >= 0.6).sum()
    )
    moved = forms.set_threshold(session, "score_new", "0.2")
    assert (
        "no longer matched" in moved.notices[-1] and moved.evaluation.policies[0].threshold == 0.6
    )


def test_a_history_keeps_its_reference_and_replaces_a_month(tmp_path):
    def month(number, frame, **options):
        frame.to_csv(tmp_path / "scores.csv", index=False)  # every month's file has one name
        if number:
            options["from_report"] = tmp_path / "last.json"
        evaluation = opened(tmp_path / "scores.csv", **options)
        (tmp_path / "last.json").write_text(as_json(evaluation))
        return evaluation, json.loads((tmp_path / "last.json").read_text())

    frames = [
        binary(1000 + n).assign(score=lambda f, n=n: f.score ** (1 + n / 8)) for n in range(6)
    ]
    month(0, frames[0], subject_to="recall>=0.8")
    for number in range(1, 5):
        month(number, frames[number])
    evaluation, found = month(5, frames[5].drop(columns="y_true"))
    assert [entry["estimated"] for entry in found["history"]] == [False] * 5 + [True]
    assert "drifted_from_reference" in codes(found) and "Month by month" in as_html(evaluation)
    assert (
        found["earlier"]["population_stability_index"]["score"]
        < 0.1
        < found["history"][-1]["population_stability_index"]
    )
    found = month(5, frames[5])[1]
    assert [(e["rows"], e["reference"], e["estimated"]) for e in found["history"]] == [
        (1000 + n, n == 0, False) for n in range(6)
    ]


def test_a_fall_is_called_one(tmp_path):
    frame = binary(1000)
    shuffled = frame.assign(score=frame.score.sample(frac=1, random_state=0).to_numpy())
    assert "performance_fell" in codes(report(shuffled, from_report=saved(tmp_path, frame)))
    assert "performance_fell" not in codes(report(frame, from_report=saved(tmp_path, frame)))


def test_a_breach_shows_the_digits_that_decide():
    frame = {"y_true": [0] * 790 + [1] * 10, "score": [0.1] * 789 + [0.9] * 11}
    assert "0.00127" in repr(evalcore.evaluate(frame, require="fpr<=0.001"))


def two_files(folder, candidate):
    for name, scores in (("live", FRAME.score_live), ("new", candidate)):
        rows = FRAME[["y_true", "region"]].assign(score=scores)
        rows.to_csv(folder / f"{name}.csv", index_label="id")
    return [folder / "live.csv", folder / "new.csv"]


def test_last_releases_report_names_its_file_among_two(tmp_path):
    files = two_files(tmp_path, FRAME.score_new)
    earlier = str(saved(tmp_path, files[0], threshold=0.7))
    result = evalcore.evaluate(files, baseline=earlier, match="flagged")
    assert result.value("flagged", model="live") == (FRAME.score_live >= 0.7).sum()
    decided = duckdb.sql(f"SELECT {result.to_sql()} AS decision FROM '{files[1]}'").df()
    assert (decided.decision == "flag").sum() == result.value("flagged", model="new")
    with pytest.raises(InputError, match=r"--baseline NAME --threshold NAME=0\.7"):
        evalcore.evaluate(FRAME, baseline=earlier)
    with pytest.raises(InputError, match="another positive class, direction"):
        evalcore.evaluate(files, baseline=earlier, positive=0)


def test_a_model_that_ranks_worse_neither_wins_by_its_threshold_nor_decides():
    frame, thresholds = two_models(gain=-0.7), {"score_live": 0.9, "score_new": 0.4}
    found = report(frame, baseline="score_live", threshold=thresholds)
    assert value(found, "f1", **GAP) > 0.1
    assert (found["release"][0]["verdict"], found["settings"]["model"]) == ("worse", "score_live")
    named = report(frame, baseline="score_live", threshold=thresholds, model="score_new")
    assert named["settings"]["model"] == "score_new"


def test_the_verdict_names_a_segment_that_lost_and_a_failed_requirement():
    frame = two_models(6000, gain=1.2).assign(region=["n"] * 5000 + ["s"] * 1000)
    frame.loc[5000:, "score_new"] = frame.score_new[5000:].clip(lower=0.9)  # recall only rises
    options = {"baseline": "score_live", "by": "region", "require": "recall>=0.999"}
    headline = as_markdown(opened(frame, **options)).split("\n\n")[2]
    assert "is better than" in headline and 'clearly worse in "s"' in headline
    assert "fails the requirement of recall at least 0.999" in headline


def test_a_month_without_labels_hides_no_fall(tmp_path):
    earlier = saved(tmp_path, binary(1000))
    earlier = saved(tmp_path, binary(900, seed=1)[["score"]], from_report=earlier)
    assert "performance_fell" in codes(report(binary(1000, seed=2, gap=0.5), from_report=earlier))


def test_the_verdict_is_at_the_prevalence_in_use():
    y = np.repeat([1, 0], [3000, 7000])
    live = np.r_[np.arange(3000) < 600, np.arange(7000) < 7]
    new = np.r_[np.arange(3000) < 2000, np.arange(7000) < 420]
    frame = pd.DataFrame(
        {"y_true": y, "score_live": live * 0.8 + 0.1, "score_new": new * 0.8 + 0.1}
    )
    assert report(frame, baseline="score_live")["release"][0]["verdict"] == "better"
    gate = {"require_interval": "f1>=baseline-0.02"}
    found = report(frame, baseline="score_live", prevalence=0.01, **gate)
    weight = np.where(y, 0.01 / 0.3, 0.99 / 0.7)
    gap = f1_score(y, new, sample_weight=weight) - f1_score(y, live, sample_weight=weight)
    assert value(found, "f1", prevalence=0.01, **GAP) == pytest.approx(gap)
    assert found["release"][0]["verdict"] == "worse" and not found["gates"][0]["passed"]


def test_months_of_percentiles_stay_apart_and_an_old_month_has_its_own_drift(tmp_path):
    earlier = None
    for seed in range(3):
        ranked = binary(500, seed=seed, decimals=9).assign(score=lambda f: f.score.rank() / 500)
        earlier = saved(tmp_path, ranked, from_report=earlier)
    assert len(json.loads(earlier.read_text())["history"]) == 3
    frames = [binary(2000, seed=seed) for seed in range(4)]
    frames[3]["score"] **= 3
    earlier = None
    for frame in frames:
        earlier = saved(tmp_path, frame, from_report=earlier)
    assert "drifted_from_reference" not in codes(report(frames[2], from_report=earlier))


def test_drift_is_from_the_rows_for_choosing(tmp_path):
    valid, test = binary(2000), binary(2000, seed=1).assign(score=lambda f: f.score**3)
    both = pd.concat([valid.assign(split="valid"), test.assign(split="test")])
    found = report(binary(2000, seed=2), from_report=saved(tmp_path, both, optimize="f1"))
    assert found["history"][-1]["population_stability_index"] < 0.05


@pytest.mark.parametrize(
    ("stem", "labels"),
    [
        ("scores", ["1. scores", "2. scores", "3. scores"]),
        (
            "fraud_model_predictions_2026_0{}_final",
            ["2026_01_final", "2026_02_final", "2026_03_final"],
        ),
    ],
)
def test_a_history_has_roc_auc_and_labels_that_differ(tmp_path, stem, labels):
    options = {}
    for month in (1, 2, 3):
        path, frame = tmp_path / f"{stem.format(month)}.csv", binary(seed=month)
        (frame if month < 3 else frame[["score"]]).to_csv(path, index=False)
        evaluation, options = (
            opened(path, **options),
            {"from_report": saved(tmp_path, path, **options)},
        )
    drawn, *_, table = month_by_month(evaluation).blocks
    assert [row[0][0] for row in table.rows] == labels and "without labels" in table.rows[-1][0][1]
    assert "ROC AUC" in [trace["name"] for trace in drawn.charts[0].draw()["data"]]
