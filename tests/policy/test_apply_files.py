"""`apply` gives back the user's file with one more column, decided by the model that was judged."""

import codecs
import gzip
import os
import threading

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, recall_score
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.svm import SVC

import evalcore
from evalcore.io import blocks
from evalcore.session import forms
from tests.helpers import binary, cells, holding, opened, report, saved

FRAME = binary(400)
TWO = FRAME.assign(score_old=np.random.default_rng(1).random(400).round(4))


@pytest.fixture
def apply(run, tmp_path):
    def apply(content, *arguments, out="out.csv", **options):
        if isinstance(content, bytes):
            (tmp_path / "new").write_bytes(content)
        earlier = saved(tmp_path, options.pop("judged", FRAME), **options)
        return run("apply", "new", "--from-report", earlier, "-o", out, *arguments)

    return apply


@pytest.mark.parametrize(
    ("encoding", "mark"),
    [("utf-8", codecs.BOM_UTF8), ("cp1252", b""), ("utf-16-le", codecs.BOM_UTF16_LE)],
)
def test_every_row_and_cell_comes_back_as_it_was_saved(apply, tmp_path, encoding, mark):
    lines = [
        ";note;score",
        "0;+44 (0)20 7946 0000;0,9",
        ";;",
        "1;-;0,1",
        "2;café crème brûlée;0,2",
        "3;average;0,7",
    ]
    assert apply(mark + "\r\n".join(lines).encode(encoding), "--encoding", encoding)[0] == 0
    added = ["decision", "flag", "", "clear", "clear", "flag"]
    expected = "".join(f"{line};{word}\r\n" for line, word in zip(lines, added, strict=True))
    assert (tmp_path / "out.csv").read_bytes() == mark + expected.encode(encoding)


def test_a_true_total_comes_back_undecided_and_formulas_are_guarded_and_counted(apply, tmp_path):
    status, said, _ = apply(
        b"note,score,decision,decision_before\n=SUM(A1),0.9,a,b\n@cmd,0.8,a,b\n-2+3|x,0.1,a,b\nTotal,1.8,,\n"
    )
    assert status == 0 and "3 cells that a spreadsheet could run" in said
    assert f"against {(FRAME.score >= 0.5).mean():.0%}"[:-2] in said
    assert (tmp_path / "out.csv").read_text().splitlines()[::4] == [
        "note,score,decision_before_2,decision_before,decision",
        "Total,1.8,,,",
    ]


def test_a_folder_keeps_its_types_and_is_never_written_into(apply, tmp_path):
    (tmp_path / "new").mkdir()
    days = pa.array([1, 2], pa.date32())
    pq.write_table(
        pa.table({"score": [0.9, 0.1], "day": days, "x": pa.nulls(2)}), tmp_path / "new/a.parquet"
    )
    pq.write_table(
        pa.table({"score": [0.2, 0.8], "day": days, "x": [1, 2]}), tmp_path / "new/b.parquet"
    )
    assert apply(None, out="out.parquet")[0] == 0
    assert pq.read_schema(tmp_path / "out.parquet").types == [
        pa.float64(),
        pa.date32(),
        pa.int64(),
        pa.string(),
    ]
    assert "a part of the input" in apply(None, out="new/a.parquet")[2]


def test_a_pipe_is_written_to(apply, tmp_path):
    os.mkfifo(pipe := tmp_path / "out.csv")
    read = []
    reader = threading.Thread(target=lambda: read.append(pipe.read_text()), daemon=True)
    reader.start()
    assert apply(b"id,score\n1,0.9\n")[0] == 0
    reader.join(30)
    assert read == ["id,score,decision\n1,0.9,flag\n"] and pipe.is_fifo()


def test_blocks_share_an_encoding_and_a_decimal_mark(apply, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 1000)
    text = "note;score\n" + "a;12.5\n" * 500 + "a;1,250\n" * 500 + "café crème brûlée;3\n"
    assert (
        apply(text.encode("cp1252"), judged=FRAME.assign(score=FRAME.score * 2000), threshold=1000)[
            0
        ]
        == 0
    )
    out = pd.read_csv(tmp_path / "out.csv", sep=";", encoding="cp1252")
    assert (out.decision == "flag").sum() == 500 and out.note.iloc[-1] == "café crème brûlée"


def test_long_json_lines_go_a_block_at_a_time(apply, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 1000)
    monkeypatch.setattr(evalcore.limits, "FILE_BYTES", 5000)
    assert apply(gzip.compress(FRAME.to_json(orient="records", lines=True).encode()))[0] == 0
    assert list(pd.read_csv(tmp_path / "out.csv").decision == "flag") == list(FRAME.score >= 0.5)


def test_scores_that_shrank_stop_it_unless_their_kind_is_named(apply, tmp_path):
    shrunk = FRAME.assign(score=FRAME.score / 100).to_csv(index=False).encode()
    assert "its scale has changed" in apply(shrunk)[2] and not (tmp_path / "out.csv").exists()
    assert apply(shrunk, "--score-kind", "probability")[0] == 0


def test_the_model_that_decides_is_recorded_and_followed(apply, tmp_path):
    assert report(TWO)["settings"]["model"] == "score"
    assert apply(TWO.to_csv(index=False).encode(), judged=TWO, model="score_old")[0] == 0
    assert list(pd.read_csv(tmp_path / "out.csv").decision == "flag") == list(TWO.score_old >= 0.5)
    earlier = saved(tmp_path, TWO, model="score_old")
    result = evalcore.evaluate(TWO, from_report=earlier)
    assert (
        "when score_old" in repr(result).split("This threshold")[0]
        and "score_old" in result.to_sql()
    )
    alone = evalcore.evaluate(TWO.drop(columns="score"), from_report=earlier)
    assert alone.value("recall") == recall_score(TWO.y_true, TWO.score_old >= 0.5) and repr(alone)
    assert repr(evalcore.evaluate(TWO[["score_old"]], from_report=earlier))
    with pytest.raises(evalcore.InputError, match='no model "new"'):
        report(TWO, model="new")


def test_a_split_is_remembered(tmp_path):
    frame = FRAME.assign(half=["a", "b"] * 200)
    options = {"split": "half", "choose_on": "a", "test_on": "b", "optimize": "f1"}
    again = report(frame, from_report=saved(tmp_path, frame, **options))
    assert cells(again, split="b") == cells(report(frame, **options), split="b")


def test_recalibrating_keeps_the_rows_that_are_flagged():
    session = forms.set_threshold(holding(FRAME), "score", "0.31")
    for method in ("logistic", "temperature", None):
        session = forms.recalibrate(session, session.evaluation.deciding, method)
        evaluation = session.evaluation
        assert ("recalibrated" in evaluation.deciding) == bool(method)
        flags = evaluation.of(evaluation.choosing, evaluation.deciding).point.flags
        assert list(flags) == list(FRAME.score >= 0.31)


@pytest.mark.parametrize("scale", [5e6, 1e-9])
def test_a_logistic_map_fits_at_any_scale(scale):
    def probabilities(frame):
        evaluation = opened(frame, recalibrate="logistic", score_kind="decision")
        return evaluation.choosing.analyses[evaluation.deciding].detector.scores

    line = LogisticRegression(C=1e12, tol=1e-10).fit(FRAME[["score"]], FRAME.y_true)
    expected = line.predict_proba(FRAME[["score"]])[:, 1]
    assert probabilities(FRAME.assign(score=(FRAME.score + 3) * scale)) == pytest.approx(
        expected, abs=1e-4
    )


def test_models_are_judged_as_they_predict():
    X, y = make_classification(300, random_state=0, flip_y=0.2)
    for options in (
        {"threshold": 0.2},
        {"threshold": 0.8, "pos_label": 0},
        {"threshold": -1.0, "response_method": "decision_function"},
    ):
        model = FixedThresholdClassifier(LogisticRegression(), **options).fit(X, y)
        assert evalcore.evaluate_model(model, X, y).value("recall") == recall_score(
            y, model.predict(X)
        )
    for classes in (3, 4):
        X, y = make_classification(300, n_classes=classes, n_informative=5, random_state=0)
        model = SVC(decision_function_shape="ovo").fit(X, y)
        assert evalcore.evaluate_model(model, X, y).value("accuracy") == accuracy_score(
            y, model.predict(X)
        )
    labels = np.column_stack([y == 0, y == 1, y < 0]) * 1
    result = evalcore.evaluate_model(
        RandomForestClassifier(9, random_state=0).fit(X, labels), X, labels
    )
    assert result.value("flagged", list(result.thresholds)[2]) == 0


def test_the_repeat_command_has_quotation_marks_that_windows_knows():
    command = report(FRAME, subject_to="recall>=0.8", title="May, week 2")["command"]
    assert '"recall>=0.8"' in command and '"May, week 2"' in command and "'" not in command
