"""Figures and gates, on data that is made to embarrass them."""

import io
import sqlite3
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.calibration import _sigmoid_calibration
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, recall_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

import evalcore
from evalcore import InputError
from evalcore.evaluation.rows.corrections import Corrections
from evalcore.report.writers.spreadsheets import as_csv
from tests.helpers import (
    HOSTILE,
    binary,
    codes,
    message,
    opened,
    report,
    row,
    saved,
    value,
    whole_text,
)


def selected(**groups):
    """Each group's rows, and how many of them are flagged."""
    parts = [
        pd.DataFrame({"sex": name.strip("_"), "y_pred": np.arange(rows) < flagged})
        for name, (rows, flagged) in groups.items()
    ]
    return pd.concat(parts).assign(y_true=lambda f: np.arange(len(f)) % 2 == 0)


@pytest.mark.parametrize("others", [{}, {"_": (2000, 900)}])
def test_the_four_fifths_rule_reads_the_lowest_rate_over_the_highest(others):
    frame = selected(men=(700, 210), women=(300, 180), **others)

    def worst(rule, **options):
        return sorted(g["value"] for g in report(frame, by="sex", require=rule, **options)["gates"])

    assert worst("selection_ratio[sex=*]>=0.8")[0] == pytest.approx(0.5)
    assert worst("selection_ratio[sex=*]<=1.25")[-1] == pytest.approx(2)
    assert worst("selection_ratio[sex=men]>=0.8") == [pytest.approx(0.5)]
    assert worst("selection_ratio[sex=men]>=0.8", reference={"sex": "men"}) == [1]
    assert 'flagged 0.500 ("men" over "women")' in " ".join(
        whole_text(opened(frame, by="sex")).split()
    )


def test_mirrored_scores_drift_alike(tmp_path):
    def month(at_the_top, mirrored):
        frame = binary(1000).assign(score=lambda f: np.where(f.index < at_the_top, 1, 0.1))
        return 1 - frame if mirrored else frame

    for mirrored in (False, True):
        earlier = saved(tmp_path, month(950, mirrored))
        found = report(month(300, mirrored), from_report=earlier)["earlier"]
        index = 0.65 * (np.log(0.95 / 0.3) + np.log(0.7 / 0.05))
        assert found["population_stability_index"]["score"] == pytest.approx(index)


def test_weights_times_a_constant_change_no_drift_verdict(tmp_path):
    for weight in (1, 1000):
        months = [binary(200, seed=seed).assign(sample_weight=weight) for seed in (0, 1)]
        told = whole_text(opened(months[1], from_report=saved(tmp_path, months[0])))
        assert "too few rows to tell whether the scores have shifted" in told


def test_a_tie_at_one_half_goes_as_predict_has_it():
    X, y = make_classification(1000, flip_y=0.3, random_state=0)
    model = KNeighborsClassifier(4).fit(X[:500], y[:500])
    result = evalcore.evaluate_model(model, X[500:], y[500:])
    assert result.value("recall") == recall_score(y[500:], model.predict(X[500:]))
    assert (result.to_sklearn(model).predict(X) == model.predict(X)).all()


def recalibrated(frame):
    evaluation = opened(frame, recalibrate="logistic", score_kind="decision")
    return evaluation.choosing.analyses[evaluation.deciding].detector.scores


def test_one_huge_score_does_not_flatten_the_map():
    frame = binary(400).assign(score=lambda f: np.log(f.score / (1 - f.score)))
    line = LogisticRegression(C=1e12).fit(frame[["score"]], frame.y_true)
    frame.loc[400] = [1, 1e12]
    brier = brier_score_loss(frame.y_true, line.predict_proba(frame[["score"]])[:, 1])
    assert brier_score_loss(frame.y_true, recalibrated(frame)) == pytest.approx(brier, abs=1e-4)


def test_separated_classes_get_platts_targets():
    frame = pd.DataFrame({"y_true": [0] * 12 + [1] * 8, "score": np.arange(20.0) / 3})
    slope, intercept = _sigmoid_calibration(frame.score.to_numpy(), frame.y_true.to_numpy())
    assert recalibrated(frame) == pytest.approx(expit(-slope * frame.score - intercept), abs=1e-4)


def test_no_false_positive_gives_a_lower_end_that_a_gate_can_pass_on():
    frame = pd.DataFrame({"y_true": [1] * 100 + [0] * 400, "y_pred": [1] * 80 + [0] * 420})
    found = report(frame, require="lr_positive>=10", require_interval="diagnostic_odds_ratio>=10")
    error = (1 / 80 - 1 / 100 + 1 / 0.5 - 1 / 400.5) ** 0.5  # Simel's, with half a case
    assert row(found, "lr_positive")["low"] == pytest.approx(0.8 * 801 / np.exp(1.96 * error), 1e-3)
    assert all(gate["passed"] for gate in found["gates"])


def test_the_partial_auc_may_be_whole():
    frame = binary()
    area = value(report(frame, max_fpr=1), "partial_auc")
    assert area == pytest.approx(roc_auc_score(frame.y_true, frame.score))


def test_the_model_that_the_verdict_calls_better_decides():
    frame = binary(2000)
    frame = frame.assign(score_a=frame.score**6, score_b=frame.pop("score"))
    frame.loc[frame.index[frame.y_true == 1][0], "score_a"] = 0.99
    evaluation = opened(frame.assign(score_copy=frame.score_b))
    told = " ".join(whole_text(evaluation).split())
    assert roc_auc_score(frame.y_true, frame.score_a) > roc_auc_score(frame.y_true, frame.score_b)
    assert evaluation.deciding == "score_b" and '"score_b" is better than "score_a"' in told
    assert '"score_copy" is the same as "score_b"' in told
    told = " ".join(whole_text(opened(frame, model="score_a")).split())
    assert '"score_a" decides, because it was named' in told


def test_backward_scores_are_not_said_to_rank():
    frame = binary(1000).assign(score=lambda f: 1 - f.score)
    told = message(report(frame), "miscalibrated")
    assert told and "still rank" not in told


def test_sqlite_decides_no_row_without_a_score():
    code = evalcore.evaluate(binary(), threshold=0).to_sql("sqlite")
    cells = "(''), ('NA'), ('-'), (NULL), ('0.25'), (1e-9), (9e999), ('-inf')"
    rows = sqlite3.connect(":memory:").execute(
        f"WITH t(score) AS (VALUES {cells}) SELECT {code} FROM t"
    )
    assert [decision for (decision,) in rows] == [None] * 4 + ["flag"] * 3 + ["clear"]


def test_postgresql_folds_the_ascii_letters_of_any_name():
    frame = binary().rename(columns={"score": "ProbabilitÉ"})
    assert '"probabilitÉ"' in evalcore.evaluate(frame).to_sql("postgres")


def audit(month, ids=True):
    random = np.random.default_rng(month)
    frame = pd.DataFrame({"score": np.repeat([0.1, 0.3, 0.7, 0.9], 50)})
    frame["y_true"] = (random.random(200) < frame.score) * 1
    return frame.assign(id=np.arange(200) + 1000 * month) if ids else frame


@pytest.mark.parametrize("ids", [True, False])
def test_months_with_the_same_scores_each_have_an_entry(tmp_path, ids):
    earlier = saved(tmp_path, audit(0, ids))
    for month in range(1, 4):
        earlier = saved(tmp_path, audit(month, ids), from_report=earlier)
    found = report(audit(3, ids), from_report=earlier)
    assert len(found["history"]) == 4 and "history_replaced" in codes(found)


def test_late_labels_are_judged_under_their_own_months_threshold(tmp_path):
    earlier = saved(tmp_path, binary(), threshold=0.3)
    late = binary(seed=1)
    earlier = saved(tmp_path, late[["score"]], from_report=earlier, as_of="May")
    earlier = saved(tmp_path, binary(seed=2), from_report=earlier, threshold=0.7)
    found = report(late, from_report=earlier)
    _, may, _ = found["history"]
    recall = next(r["value"] for r in may["results"] if r["metric"] == "recall")
    assert recall == recall_score(late.y_true, late.score >= 0.3) and may["as_of"] == "May"
    assert found["decisions"][0]["threshold"] == 0.7
    assert len(report(binary(seed=9), from_report=earlier, as_of="May")["history"]) == 3


@pytest.mark.parametrize("option", ["baseline", "corrections"])
def test_saving_overwrites_no_input(tmp_path, option):
    frame = binary().assign(id=range(200))
    paths = {"baseline": saved(tmp_path, frame), "corrections": tmp_path / "fixes.csv"}
    paths["corrections"].write_text("id,y_true\n3,1\n")
    result = evalcore.evaluate(frame.assign(score_b=frame.score**2), **{option: paths[option]})
    with pytest.raises(InputError, match="is an input here"):
        result.save(paths[option])


@pytest.mark.parametrize("text", ["+ve", "-", "@user1", "'+ve", *HOSTILE])
def test_corrections_are_read_back_as_they_were_meant(tmp_path, text):
    frame = pd.DataFrame({"id": [text, "b", "c"], "actual": ["x", text, "x"], "predicted": text})
    fixes = Corrections("id", ((text, text),)).as_rows("actual")
    (tmp_path / "fixes.csv").write_bytes(as_csv(fixes))
    found = report(frame, positive=text, corrections=tmp_path / "fixes.csv")
    assert value(found, "tp") == 2


def test_a_batchs_first_positive_can_be_added(tmp_path):
    (tmp_path / "fixes.csv").write_text("id,y_true\n3,1\n")
    frame = binary().assign(y_true=0, id=range(200))
    assert value(report(frame, corrections=tmp_path / "fixes.csv"), "support") == 1


def test_small_files_of_many_cells_are_refused_by_their_headers():
    header, packed = io.BytesIO(), io.BytesIO()
    shape = {"descr": "|i1", "fortran_order": False, "shape": (900_000_000,)}
    np.lib.format.write_array_header_1_0(header, shape)
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("y_true.npy", header.getvalue())
    sparse = "@relation r\n" + "".join(f"@attribute a{i} real\n" for i in range(5000))
    for data in (packed.getvalue(), sparse + "@data\n" + "{0 1}\n" * 20_000):
        with pytest.raises(InputError, match=r"Cells: .* and the limit is"):
            opened(data)
