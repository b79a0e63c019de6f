"""Weak spots, changes over time, and rows without a truth."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import precision_score, recall_score

import evalcore
from evalcore.errors import Question
from evalcore.report import files
from tests.helpers import (
    binary,
    codes,
    message,
    multiclass,
    multilabel,
    opened,
    report,
    row,
    saved,
    value,
    whole_text,
)


def features(rows, seed=0):
    random = np.random.default_rng(seed + 100)
    columns = {
        "language": random.choice(["de", "en", "fr", "es"], rows),
        "channel": random.choice(["voice", "mail", "chat"], rows),
    }
    return pd.DataFrame(
        columns | {"age": random.integers(18, 90, rows), "ticket_id": np.arange(rows)}
    )


def spoilt(task, where):
    """The model is shuffled among these rows."""
    frame = task(rows=len(where))
    outputs = [c for c in frame if c.startswith(("p_", "score"))]
    frame.loc[where, outputs] = frame.loc[where, outputs].sample(frac=1, random_state=0).to_numpy()
    return frame


@pytest.mark.parametrize("task", [binary, multiclass, multilabel])
def test_a_planted_slice_is_found_alone_and_counted_rightly(task):
    others = features(8000)
    where = (others.language == "de") & (others.channel == "voice")
    frame = spoilt(task, where).join(others)
    (found,) = report(frame, find_slices=True)["slices"]
    assert found["where"] == [
        {"column": "language", "equals": "de"},
        {"column": "channel", "equals": "voice"},
    ]
    assert found["rows"] == where.sum() and found["p_adjusted"] < 1e-3
    if task is binary:
        wrong = (frame.score >= 0.5) != frame.y_true
        assert (found["errors"], found["expected"]) == pytest.approx(
            (wrong[where].sum(), wrong.groupby(frame.y_true).transform("mean")[where].sum())
        )


def test_a_weak_column_brings_no_pairs_with_it():
    others = features(8000)
    slices = report(spoilt(binary, others.age >= 68).join(others), find_slices=True)["slices"]
    assert [[c["column"] for c in own["where"]] for own in slices] == [["age"]]


def test_more_positives_are_no_weak_spot_and_neither_is_one_patient():
    frame = binary(8000).join(features(8000))
    frame["channel"] = np.where(
        (frame.y_true == 1) & (frame.index % 2 == 0), "risky", frame.channel
    )
    assert report(frame, find_slices=True, threshold=0.9)["slices"] == []
    assert "Nothing stands out" in whole_text(opened(frame, find_slices=True, threshold=0.9))
    copied = pd.concat([binary(200).join(features(200))] * 20)
    assert report(copied.drop(columns="ticket_id"), find_slices=True)["slices"]
    assert report(copied, find_slices=True, cluster="ticket_id")["slices"] == []


@pytest.mark.parametrize("task", [binary, multiclass, multilabel])
@pytest.mark.parametrize(
    ("months", "when"), [((5, 6), "From 2026-05 on"), ((3,), "In 2026-03"), ((), None)]
)
def test_a_change_is_dated(task, months, when):
    month = np.arange(6000) // 1000 + 1
    found = report(
        spoilt(task, pd.Series(np.isin(month, months))).assign(
            day=[f"2026-0{m}-15" for m in month]
        ),
        time="day",
    )
    told = message(found, "changed_over_time")
    assert (when in told and told.count("2026-") == told.count(when)) if when else not told


def population(rows, shift, seed):
    """The chance at a score never changes, and the scores are not that chance."""
    random = np.random.default_rng(seed)
    risk = random.normal(-2.5 + shift, 2, rows)
    return pd.DataFrame(
        {"y_true": (random.random(rows) < expit(risk)) * 1, "score": expit(0.5 * risk + 0.5)}
    )


THEN, NOW = population(40_000, 0, 1), population(40_000, 1, 2)


@pytest.fixture
def earlier(tmp_path):
    return saved(tmp_path, THEN, optimize="f1", subject_to=["flagged<=9000", "recall>=0.3"])


@pytest.mark.parametrize("rows", [NOW[["score"]], NOW.assign(y_true=None)])
def test_new_rows_without_a_truth(earlier, rows, tmp_path):
    flags = NOW.score >= value(json.loads(earlier.read_text()), "threshold")
    found = report(rows, from_report=earlier, require=["recall>=0.01", "flagged_share<=0.9"])
    assert value(found, "flagged", split="all_rows") == flags.sum()
    for metric, truth in (("precision", precision_score), ("recall", recall_score)):
        estimate = row(found, metric, split="all_rows")
        assert estimate["method"] == "estimated" and estimate["value"] == pytest.approx(
            truth(NOW.y_true, flags), abs=0.02
        )
        assert estimate["low"] < truth(NOW.y_true, flags) < estimate["high"]
    assert [gate["passed"] for gate in found["gates"]] == [False, True]
    assert [(check["metric"], check["passed"]) for check in found["checks"]] == [("flagged", False)]
    assert "labels_missing" in codes(found)
    (tmp_path / "next.json").write_text(json.dumps(found))
    assert report(rows, from_report=tmp_path / "next.json")["results"] == found["results"]
    assert all(
        files.render(opened(rows, from_report=earlier), suffix)
        for suffix in (".html", ".md", ".xlsx")
    )


def test_when_only_the_alerts_have_labels(earlier):
    whole = report(NOW, from_report=earlier)
    alerts = NOW.assign(y_true=NOW.y_true.where(NOW.score >= value(whole, "threshold")))
    found = report(
        alerts, from_report=earlier, require=["recall>=0.9", "precision>=0.3", "flagged_share<=0.5"]
    )
    assert (
        found["earlier"]["population_stability_index"]
        == whole["earlier"]["population_stability_index"]
    )
    assert value(found, "flagged_share", split="all_rows") == value(whole, "flagged_share")
    assert "no random sample" in message(found, "labels_missing")
    assert [gate["passed"] for gate in found["gates"]] == [False, True, True]
    assert found["checks"][0]["value"] == whole["checks"][0]["value"]
    sample = report(NOW.assign(y_true=NOW.y_true.where(NOW.index % 2 == 0)), from_report=earlier)
    assert "no random sample" not in message(sample, "labels_missing")


def test_a_report_without_calibration_gives_what_it_can(earlier):
    old = json.loads(earlier.read_text())
    del old["decisions"][0]["calibration"]
    earlier.write_text(json.dumps(old))
    result = evalcore.evaluate(NOW[["score"]], from_report=earlier)
    assert set(result.results.metric) == {"flagged", "flagged_share"}
    assert "holds no calibration" in " ".join(repr(result).split())


@pytest.mark.parametrize("name", ["actual", "churned"])
def test_a_renamed_truth_is_no_missing_truth(earlier, name):
    with pytest.raises(evalcore.InputError, match='no column "y_true"'):
        report(NOW.rename(columns={"y_true": name}), from_report=earlier)


def test_other_tasks_without_a_truth(tmp_path):
    new = multiclass(rows=5000, seed=1)
    options = {"from_report": saved(tmp_path, multiclass(rows=5000), min_confidence=0.7)}
    whole, found = report(new, **options), report(new.drop(columns="actual"), **options)
    assert value(found, "coverage", split="all_rows") == value(whole, "coverage")
    assert value(found, "accuracy", split="all_rows") == pytest.approx(
        value(whole, "accuracy"), abs=0.02
    )
    new, options = multilabel(seed=9), {"from_report": saved(tmp_path, multilabel())}
    assert (
        value(report(new.iloc[:, 3:], **options), "flagged", split="all_rows", class_="true_b")
        == (new.p_b >= 0.5).sum()
    )


def test_a_truth_file_of_the_likelier_alerts_passes_no_gate(earlier):
    rows = NOW.assign(id=NOW.index)
    at_worst = NOW.y_true[NOW.score > 0.8].sum() / value(
        report(NOW, from_report=earlier), "flagged"
    )
    found = report(
        rows[["id", "score"]],
        truth_file=rows[["id", "y_true"]][NOW.score > 0.8],
        from_report=earlier,
        require=["recall>=0.9", f"precision>={at_worst + 0.001}"],
    )
    assert [gate["passed"] for gate in found["gates"]] == [False, False]
    assert value(found, "flagged", split="all_rows") == value(
        report(NOW, from_report=earlier), "flagged"
    )


def test_a_new_word_in_the_truth_is_asked_about(earlier):
    pending = NOW.assign(y_true=NOW.y_true.astype(str).where(NOW.index >= 700, "pending"))
    with pytest.raises(Question, match='What is "pending"'):
        report(pending, from_report=earlier)
    found = report(pending, from_report=earlier, ignore_truth="pending")
    assert found["data"]["rows"] == len(NOW) - 700


def test_a_policy_on_logits_refuses_probabilities(tmp_path, run):
    chances = multiclass()
    logits = chances.assign(**{c: np.log(chances[c]) + 2 for c in chances.columns[1:]})
    earlier = saved(tmp_path, logits, min_confidence=0.6)
    chances.to_csv("new.csv", index=False)
    assert (
        "same kind of score"
        in run("apply", "new.csv", "--from-report", earlier, "-o", "out.csv")[2]
    )
    for data, options in (
        (chances, {"from_report": earlier}),
        (chances.iloc[:, 1:], {"from_report": earlier}),
        (logits, {"test": chances}),
    ):
        with pytest.raises(evalcore.InputError, match="same kind of score"):
            report(data, **options)


def test_a_file_for_each_model_next_month(tmp_path):
    frames = {
        name: binary(seed=0, gap=gap).assign(id=range(200))
        for name, gap in (("old", 1), ("new", 3))
    }
    paths = [tmp_path / f"{name}.csv" for name in frames]
    for columns in (["id", "y_true", "p_0", "p_1"], ["id", "p_0", "p_1"]):
        for path, frame in zip(paths, frames.values(), strict=True):
            frame.assign(p_0=1 - frame.score, p_1=frame.score)[columns].to_csv(path, index=False)
        if "y_true" in columns:
            earlier = saved(tmp_path, paths)
    for given in (paths, paths[1:]):
        assert (
            value(report(given, from_report=earlier), "flagged", split="all_rows", model="new")
            == (frames["new"].score >= 0.5).sum()
        )


def test_a_group_with_a_stray_full_stop_is_that_group():
    frame = binary(60).assign(region=["Nord", "Süd", "St."] * 20)
    slipped = frame.assign(region=["Nord.", *frame.region[1:]])
    assert report(slipped, by="region")["results"] == report(frame, by="region")["results"]
