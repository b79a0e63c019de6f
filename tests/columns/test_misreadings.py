"""Files that could open, and give wrong numbers."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.special import softmax
from sklearn.metrics import f1_score, recall_score, roc_auc_score

from evalcore import InputError
from evalcore.errors import Question
from tests.helpers import (
    binary,
    cells,
    codes,
    counted,
    message,
    multiclass,
    multilabel,
    report,
    value,
)

TWO, THREE = binary(300), multiclass(rows=300)
CHANCES = THREE[["p_cat", "p_dog", "p_fox"]].to_numpy()
TOP = np.array(["cat", "dog", "fox"])[CHANCES.argmax(axis=1)]
ACCURACY, AUC = (THREE.actual == TOP).mean(), roc_auc_score(TWO.y_true, TWO.score)
CODES = THREE.actual.map({"cat": 0, "dog": 1, "fox": 2})


def csv(columns, **options):
    return pd.DataFrame(columns).to_csv(index=False, **options)


@pytest.mark.parametrize("name", ["price", "age", "gender", "date", "cost", "error"])
def test_a_label_is_a_label_whatever_it_is_called(name):
    frame = multilabel(("sport", "tech", name)).assign(shop="x")
    found = report(csv(frame))
    assert value(found, "f1", average="macro") == pytest.approx(
        f1_score(frame.iloc[:, :3], frame.iloc[:, 3:6] >= 0.5, average="macro")
    )
    assert found["data"]["left_aside"] == ["shop"]


def test_two_logits_or_vote_counts_are_one_model():
    level = np.random.default_rng(1).normal(0, 3, 300)
    gap = np.log(TWO.score / (1 - TWO.score))
    for columns in (
        {"logit_0": level, "logit_1": level + gap},
        {"votes_0": (1 - TWO.score) * np.exp(level), "votes_1": TWO.score * np.exp(level)},
    ):
        found = report(csv({"label": TWO.y_true, **columns}))
        assert value(found, "roc_auc") == pytest.approx(
            AUC, abs=1e-3
        ) and "scores_normalised" in codes(found)


@pytest.mark.parametrize(
    "spelled",
    [
        lambda p: json.dumps(p.tolist()),
        str,
        lambda p: f"tensor({p.tolist()})",
        lambda p: ",".join(map(str, p)),
        lambda p: str(list(p)),
    ],
)
@pytest.mark.parametrize(("name", "values"), [("probs", CHANCES), ("logits", np.log(CHANCES) + 3)])
def test_a_list_in_a_cell(spelled, name, values):
    rated = np.roll(CODES, 1)
    found = report(csv({"label": CODES, "rater_label": rated, name: list(map(spelled, values))}))
    assert value(found, "accuracy") == pytest.approx(ACCURACY)
    assert value(found, "log_loss") == pytest.approx(
        -np.log(softmax(np.log(CHANCES), axis=1)[np.arange(300), CODES]).mean(), abs=1e-5
    )


@pytest.mark.parametrize(
    "content",
    [
        TWO.to_json(),
        TWO.to_json(orient="split"),
        TWO.to_json(orient="index"),
        json.dumps({"summary": {"rows": 300}, "rows": TWO.to_dict("records")}),
        csv(
            {
                "truth": TWO.y_true,
                ".pred_class": (TWO.score >= 0.5) * 1,
                ".pred_0": 1 - TWO.score,
                ".pred_1": TWO.score,
            }
        ),
        csv({"outcome": TWO.y_true, "Probability (%)": (100 * TWO.score).round(2)}),
        csv(
            {
                "true_ham": 1 - TWO.y_true,
                "true_spam": TWO.y_true,
                "p_ham": 1 - TWO.score,
                "p_spam": TWO.score,
            }
        ),
    ],
)
def test_other_layouts_of_one_binary_model(content):
    assert cells(report(content)) == counted(TWO.y_true, TWO.score >= 0.5)


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        (
            {"y_true": TWO.y_true, "pred": np.where(TWO.score >= 0.5, -1, 1)},
            {"map_prediction": ["-1=1", "1=0"]},
        ),
        (
            {"y_true": CODES + 1, "pred": CHANCES.argmax(axis=1)},
            {"map_prediction": ["0=1", "1=2", "2=3"]},
        ),
    ],
)
def test_classes_in_another_code_are_asked_about(columns, options):
    with pytest.raises(InputError, match="--map-prediction"):
        report(csv(columns))
    expected = (
        ACCURACY
        if len(options["map_prediction"]) == 3
        else ((TWO.score >= 0.5) == TWO.y_true).mean()
    )
    assert value(report(csv(columns), **options), "accuracy") == pytest.approx(expected)


def test_a_prefix_and_a_parsed_answer_need_no_question():
    prefixed = {"y_true": CODES, "pred": [f"LABEL_{code}" for code in CHANCES.argmax(axis=1)]}
    parsed = {
        "label": THREE.actual,
        "answer": TOP,
        "raw_response": [f"I think {top}.\nCase {i}" for i, top in enumerate(TOP)],
    }
    for columns in (prefixed, parsed):
        found = report(csv(columns))
        assert value(found, "accuracy") == pytest.approx(ACCURACY)
    assert found["settings"]["truth"] == ["label"]


def test_signs_of_a_wrong_reading_are_told():
    swapped = THREE.rename(columns={"p_cat": "p_dog", "p_dog": "p_cat"}).assign(predicted=TOP)
    with pytest.raises(Question, match="named after the wrong classes"):
        report(swapped)
    padded = {"y_true": CODES.where(CODES.index % 5 > 0, -100), "pred": CHANCES.argmax(axis=1)}
    assert report(padded)["data"]["rows"] == 240
    invented = report(
        {"actual": THREE.actual, "predicted": np.where(np.arange(300) < 9, "a wolf, I think", TOP)}
    )
    assert "In 9 rows" in message(invented, "unknown_predictions")


def test_a_row_without_a_prediction_can_count_as_wrong():
    content = csv(
        {"actual": THREE.actual, "predicted": np.where(np.arange(300) < 30, "", THREE.actual)}
    )
    assert [value(report(content, no_prediction=how), "accuracy") for how in ("drop", "wrong")] == [
        1,
        0.9,
    ]


def test_an_unknown_cell_costs_that_label_alone_and_none_is_an_answer():
    frame = multilabel()
    frame["true_a"] = frame.true_a.where(frame.index >= 100)
    found = report(csv(frame))
    assert value(found, "recall", class_="true_b") == pytest.approx(
        recall_score(frame.true_b, frame.p_b >= 0.5)
    )
    assert value(found, "recall", class_="true_a") == pytest.approx(
        recall_score(frame.true_a[100:], frame.p_a[100:] >= 0.5)
    )
    lists = report("actual,predicted\n" + "a;b,a;b\na,a\nb,b\na,none\n" * 5)
    assert value(lists, "recall", average="micro") == 0.8


@pytest.mark.parametrize(
    "words", [("Gekündigt", "Bestandskunde", "Größe"), ("Résilié", "Fidèle", "À relancer")]
)
def test_western_exports_keep_their_letters(words):
    names = dict(zip(("cat", "dog", "fox"), words, strict=True))
    content = csv(
        {"actual": THREE.actual.map(names), "predicted": pd.Series(TOP).map(names)}, sep=";"
    )
    assert set(report(content.encode("cp1252"))["data"]["classes"]) == set(words)


def test_an_error_quotes_no_more_than_a_line():
    with pytest.raises(InputError) as error:
        report(
            csv(
                {
                    "a": ["x\n" * 500 + str(i % 9) for i in range(40)],
                    "b": ["y\n" * 500 + str(i % 7) for i in range(40)],
                }
            )
        )
    assert "\n" not in str(error.value) and len(str(error.value)) < 600


def test_folders_of_parquet(tmp_path):
    for name, part in (
        ("day=1/a.parquet", TWO[:100]),
        ("day=2/b", TWO[100:]),
        ("_temporary/c.parquet", TWO),
    ):
        (tmp_path / name).parent.mkdir()
        part.to_parquet(tmp_path / name, index=False)
    assert cells(report(tmp_path)) == counted(TWO.y_true, TWO.score >= 0.5)
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(InputError, match="Delta"):
        report(tmp_path)


def test_a_failed_checksum_and_a_damaged_workbook_are_refused(tmp_path):
    pq.write_table(
        pa.table(TWO),
        tmp_path / "a.parquet",
        write_page_checksum=True,
        compression="none",
        use_dictionary=False,
    )
    TWO.to_excel(tmp_path / "a.xlsx", index=False)
    for name in ("a.parquet", "a.xlsx"):
        content = bytearray((tmp_path / name).read_bytes())
        content[len(content) // 2 : len(content) // 2 + 40] = bytes(range(40))
        with pytest.raises(InputError, match=r"damaged|can be opened"):
            report(bytes(content))


def test_periods_and_intervals_show_as_they_are_written():
    frame = TWO.assign(
        term=pd.period_range("2026-01", periods=3, freq="M").repeat(100),
        band=pd.cut(np.arange(300), [-1, 99, 300]),
    )
    found = report(frame, by=["term", "band"])
    assert {r["segment"] for r in found["results"] if "segment" in r} == {
        "2026-01",
        "2026-02",
        "2026-03",
        "(-1, 99]",
        "(99, 300]",
    }


def test_a_threshold_is_on_its_columns_own_scale_and_a_percent_sign_makes_it_a_probability():
    frame = binary(300).assign(score=lambda f: np.log(f.score / (1 - f.score)))
    for typed, logit in ((2, 2), (0.5, 0.5), ("75%", np.log(3))):
        found = report(frame, score_kind="logits", threshold=typed)
        assert value(found, "flagged") == (frame.score >= logit).sum()
        assert report(frame, **found["settings"])["results"] == found["results"]


def test_no_one_column_of_several_logits_has_the_thresholds_scale():
    frame = multiclass()
    logits = np.log(frame.filter(like="p_")) + 3
    frame = frame.assign(**logits)
    with pytest.raises(InputError, match="--score-kind raw"):
        report(frame, min_confidence=2.7)
    found = report(frame, min_confidence=2.7, score_kind="raw")
    assert value(found, "coverage") == pytest.approx((logits.max(axis=1) >= 2.7).mean())
