"""Columns as each tool names them. All the data is synthetic."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score

from evalcore import InputError
from evalcore.errors import Question
from tests.helpers import binary, cells, codes, message, multiclass, report, value

FRAME = binary(120)
Y, P = FRAME.y_true, FRAME.score
HARD, SURE = (P >= 0.5) * 1, np.maximum(P, 1 - P)
ID, AGE = np.arange(1, 121), np.random.default_rng(3).integers(18, 90, 120)
RATIO, FLAG = np.random.default_rng(4).random(120).round(3), AGE % 2
WORDS, SAID = Y.map({0: "No", 1: "Yes"}), HARD.map({0: "No", 1: "Yes"})

BINARY = {
    "scikit-learn": {"y_test": Y, "y_pred": HARD, "y_proba": P},
    "predict_proba": {"y_true": Y, "proba_0": 1 - P, "proba_1": P},
    "decision function": {"target": Y * 2 - 1, "decision_function": P * 8 - 4},
    "PyCaret 3": {
        "age": AGE,
        "smoker": FLAG,
        "Purchase": Y,
        "prediction_label": HARD,
        "prediction_score": SURE,
    },
    "PyCaret 2": {"age": AGE, "Purchase": WORDS, "Label": SAID, "Score": SURE},
    "tidymodels": {
        ".pred_class": SAID,
        ".pred_No": 1 - P,
        ".pred_Yes": P,
        ".row": ID,
        "churned": WORDS,
    },
    "caret": {
        "pred": SAID,
        "obs": WORDS,
        "No": 1 - P,
        "Yes": P,
        "rowIndex": ID,
        "Resample": "Fold1",
    },
    "H2O": {"predict": HARD, "p0": 1 - P, "p1": P, "response": Y},
    "AutoGluon": {"class": Y, "0": 1 - P, "1": P},
    "mljar": {"target": Y, "prediction": P},
    "ML.NET": {
        "Instance": ID,
        "Label": Y,
        "Score": P * 8 - 4,
        "Probability": P,
        "Log-loss": RATIO,
        "Assigned": HARD,
    },
    "Korean": {"번호": ID, "실제값": Y, "예측값": HARD, "예측확률": P},
    "Japanese": {"正解ラベル": Y, "予測確率": P},
    "Chinese": {"真实标签": Y, "预测标签": HARD, "预测概率": P},
    "features": {
        "id": ID,
        "credit_score": AGE * 9,
        "ratio": RATIO,
        "has_car": FLAG,
        "label": Y,
        "prob": P,
    },
    "label is the prediction": {"actual": Y, "label": HARD, "score": P},
    "correct is a flag": {"label": Y, "prediction": HARD, "correct": Y == HARD, "probability": P},
    "booleans": {"is_fraud": Y == 1, "risk": P},
    "one score names its class": {"truth": Y.map({0: "ham", 1: "spam"}), "p_spam": P},
}


@pytest.mark.parametrize("tool", BINARY)
def test_binary_files_open_unasked(tool):
    found = report(pd.DataFrame(BINARY[tool]).to_csv(index=False))
    assert found["task"] == "binary"
    assert value(found, "roc_auc") == pytest.approx(roc_auc_score(Y, P))


MANY = multiclass(rows=90)
SCORES = {name: MANY[f"p_{name}"] for name in ("fox", "cat", "dog")}
TOP = pd.DataFrame(SCORES).idxmax(axis=1)
MULTICLASS = {
    "bare class names": {"species": MANY.actual, **SCORES},
    "tidymodels": {"obs": MANY.actual, **{f".pred_{k}": v for k, v in SCORES.items()}},
    "mljar": {**{f"prediction_{k}": v for k, v in SCORES.items()}, "target": MANY.actual},
    "logits": {"label": MANY.actual, **{f"logit_{k}": np.log(v) for k, v in SCORES.items()}},
    "one-hot": {
        **{k: (MANY.actual == k) * 1 for k in SCORES},
        **{f"p_{k}": v for k, v in SCORES.items()},
    },
    "labels alone": {"correct": MANY.actual, "prediction": TOP},
    "confidence": {
        "실제값": MANY.actual,
        "예측값": TOP,
        "신뢰도": pd.DataFrame(SCORES).max(axis=1),
    },
}


@pytest.mark.parametrize("tool", MULTICLASS)
def test_multiclass_files_open_unasked(tool):
    found = report(pd.DataFrame(MULTICLASS[tool]).to_csv(index=False))
    assert found["task"] == "multiclass"
    assert value(found, "accuracy") == pytest.approx(accuracy_score(MANY.actual, TOP))


@pytest.mark.parametrize(
    ("columns", "question"),
    [
        (
            {"truth": Y.map({0: "ham", 1: "spam"}), "score": P},
            r"ham.*rows, mean score.*spam.*--positive",
        ),
        ({"truth": Y + 1, "score": P}, "--positive"),
        ({"a": Y, "b": FLAG, "score": P}, '"a".*"b".*--truth'),
        ({"disease": Y, "crp": P * 40, "albumin": RATIO * 50}, '"crp".*"albumin".*--score'),
        (
            {"y_true": MANY.actual, **{f"p{i}": v for i, v in enumerate(SCORES.values())}},
            "--class-score",
        ),
    ],
)
def test_two_plausible_readings_get_a_question(columns, question):
    with pytest.raises(InputError, match=question):
        report(pd.DataFrame(columns))


def test_a_question_about_classes_keeps_the_columns_that_match_by_name():
    with pytest.raises(InputError, match=r"\(kitten=p_cat\)"):
        report(MANY.replace({"cat": "kitten"}))


def test_a_confidence_turned_round_meets_the_threshold_that_it_equals():
    text = "target,prediction_label,prediction_score\n1,0,0.9\n0,0,0.95\n1,1,0.98\n0,1,0.6\n"
    assert cells(report(text, threshold=0.1)) == (2, 1, 0, 1)


@pytest.mark.parametrize("sure", [(0.95, 0.7), (0.7, 0.95)])
def test_a_confidence_that_could_be_a_score_is_asked_about(sure):
    stump = pd.DataFrame({"target": Y, "prediction_label": HARD * 1})
    with pytest.raises(InputError, match=r"confidence in the predicted class.*--confidence-column"):
        report(stump.assign(prediction_score=[sure[int(hard)] for hard in HARD]))


def test_high_scores_that_the_prediction_cuts_are_scores():
    frame = FRAME.assign(score=0.5 + FRAME.score / 2)
    found = report(frame.assign(y_pred=(frame.score > 0.8) * 1), threshold=0.8)
    assert value(found, "flagged") == (frame.score >= 0.8).sum()


def test_a_marker_is_not_chosen_for_lying_between_0_and_1():
    markers = pd.DataFrame({"truth": Y, "CRP": FRAME.score * 40, "Prealbumin": FRAME.score / 3})
    assert "columns_unused" in codes(report(markers))
    with pytest.raises(InputError, match="Which column scores"):
        report(markers.rename(columns={"Prealbumin": "Prealbumin (g/l)"}))


def test_a_confidence_given_as_a_score_is_called_out():
    found = report(pd.DataFrame(BINARY["PyCaret 3"]), truth="Purchase", score="prediction_score")
    assert "looks_like_confidence" in codes(found)


def test_a_confidence_without_its_prediction_is_called_out():
    assert "looks_like_confidence" in codes(report(FRAME.assign(score=SURE)))
    assert "looks_like_confidence" not in codes(report(FRAME))


@pytest.mark.parametrize("cut", [0.5, 0.3])
@pytest.mark.parametrize("positive", [None, "Yes"])
def test_a_stray_prediction_does_not_turn_a_confidence_into_a_score(cut, positive):
    said = pd.Series(np.where(cut <= P, "Yes", "No")).mask(ID == 7, "Error")
    sure = np.where(cut <= P, P, 1 - P)
    frame = pd.DataFrame({"target": WORDS, "prediction_label": said, "prediction_score": sure})
    found = report(frame, positive=positive)
    pair = (WORDS.eq(positive), said.eq(positive)) if positive else (WORDS, said)
    assert value(found, "accuracy") == pytest.approx(accuracy_score(*pair))
    assert ("macro" in message(found, "unknown_predictions")) == (found["task"] == "multiclass")
    assert ("columns_unused" in codes(found)) == bool(positive)


@pytest.mark.parametrize("cell", [np.inf, 87, -1])
def test_a_stray_number_does_not_turn_a_confidence_into_a_score(cell):
    columns = {"target": Y, "prediction_label": HARD, "prediction_score": SURE.mask(ID == 7, cell)}
    with pytest.raises(InputError, match="in row 7, but a confidence lies between 0 and 1"):
        report(pd.DataFrame(columns).head(30))


def test_low_scores_beside_another_prediction_are_no_confidence():
    frame = pd.DataFrame({"y_true": Y, "y_pred": FLAG, "y_score": P / 4})
    with pytest.raises(Question, match="don't follow from") as asked:
        report(frame)
    found = report(frame, **asked.value.answers[1].options)
    assert value(found, "roc_auc") == pytest.approx(roc_auc_score(Y, P))


def test_a_missing_column_is_named_with_the_nearest():
    with pytest.raises(InputError, match=r'no column "scoer". Did you mean "score"'):
        report(FRAME, score="scoer")
