"""A name proposes a role, and only what the column holds confirms it."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, precision_score, roc_auc_score

import evalcore
from evalcore.errors import InputError, Question
from tests.helpers import binary, clustered, codes, opened, report, row, saved, value

CLEAN = binary(600)
RANDOM = np.random.default_rng(5)
FLAGS = (CLEAN.score >= 0.5) * 1


def asked(data, **options):
    with pytest.raises(Question) as raised:
        opened(data, **options)
    return {answer.label: answer.options for answer in raised.value.answers}


def trained(marks=("train", "eval"), name="split"):
    parts = [binary(400, gap=6), *(binary(200, gap=1, seed=i + 1) for i in range(len(marks) - 1))]
    return pd.concat([p.assign(**{name: m}) for p, m in zip(parts, marks, strict=True)])


def auc(frame):
    return pytest.approx(roc_auc_score(frame.y_true, frame.score))


@pytest.mark.parametrize(
    "column",
    [
        {"environment": ["prod"] * 580 + ["dev", "test"] * 10},
        {"is_test": np.arange(600) % 50 == 0},
        {"holdout": np.arange(600) % 4 == 0},
        {"training": np.arange(600) % 2},
        {"user_type_id": np.arange(600) % 5},
        {"frequency": RANDOM.integers(1, 3, 600), "recency": RANDOM.integers(90, size=600)},
    ],
)
def test_a_feature_gets_no_role(column):
    assert report(CLEAN.assign(**column))["results"] == report(CLEAN)["results"]


def test_a_feature_called_a_count_is_asked_about_if_it_matters():
    frame = CLEAN.assign(cnt=1 + 9 * CLEAN.y_true, temp=RANDOM.integers(300, size=600))
    precision = value(report(frame, **asked(frame)["no"]), "precision")
    assert precision == precision_score(CLEAN.y_true, FLAGS)


@pytest.mark.parametrize("name", ["split", "phase"])
@pytest.mark.parametrize("mark", ["eval", "held-out", "2_Testing", "oot"])
def test_any_one_mark_beside_training_rows_is_judged(name, mark):
    frame = trained(("train", mark), name)
    assert report(frame)["data"]["rows"] == 200
    assert evalcore.evaluate(frame).value("roc_auc") == auc(frame[400:])


def test_a_part_without_a_usual_name_is_asked_about():
    frame = trained(("train", "val", "spare"))
    assert evalcore.evaluate(frame, **asked(frame)["test rows"]).value("roc_auc") == auc(
        frame[600:]
    )
    frame = trained(("latih", "uji"))
    assert evalcore.evaluate(frame, **asked(frame)["uji"]).value("roc_auc") == auc(frame[400:])


def test_counts_under_a_name_that_we_do_not_know_are_asked_about():
    frame = CLEAN.assign(y_pred=FLAGS).value_counts(["y_true", "y_pred"]).reset_index(name="jumlah")
    accuracy = value(report(frame, **asked(frame)["yes"]), "accuracy")
    assert accuracy == accuracy_score(CLEAN.y_true, FLAGS)


def test_a_column_that_is_named_for_segments_has_no_other_role():
    frame = CLEAN.assign(is_test=np.arange(600) % 4 == 0)
    assert report(frame)["data"]["rows"] == 150
    assert value(report(frame, by="is_test"), "roc_auc") == auc(CLEAN)


def test_next_month_gets_no_new_role_unasked(tmp_path):
    earlier = saved(tmp_path, CLEAN)
    accounts = CLEAN.assign(is_test=np.arange(600) % 4 == 0, user_id=np.arange(600) // 3)
    found = report(accounts, from_report=earlier)
    assert value(found, "roc_auc") == auc(CLEAN) and "clusters" not in found["data"]
    assert set(asked(trained(), from_report=earlier)) == {"no", "yes"}


def test_a_group_called_total_stays():
    frame = pd.DataFrame(
        {"surgery": ["partial"] * 4 + ["total"] * 4, "count": [90, 10, 5, 95, 50, 50, 40, 60]}
    ).assign(y_true=[0, 0, 1, 1] * 2, y_pred=[0, 1] * 4)
    assert value(report(frame), "accuracy") == (90 + 95 + 50 + 60) / 400


def test_a_payments_method_is_not_taken_for_models():
    frame = CLEAN.assign(
        customer_id=np.arange(600) // 3, payment_method=["card", "cash", "wire"] * 200
    )
    frame["y_true"] = frame.groupby("customer_id").y_true.transform("first")
    assert "repeated measurements" in asked(frame)
    assert value(report(frame, by="payment_method"), "roc_auc") == auc(frame)


def test_guests_are_not_one_customer():
    frame = CLEAN.assign(customer_id=np.where(np.arange(600) < 300, 0, np.arange(600) // 3))
    assert report(frame)["data"]["clusters"] == 300 + 100


@pytest.mark.parametrize("seed", range(5))
def test_clusters_never_narrow_an_interval(seed):
    frame = binary(600, seed=seed)
    plain, grouped = report(frame), report(frame.assign(customer_id=np.arange(600) // 20))
    for metric in ("recall", "precision", "f1", "roc_auc", "average_precision", "brier"):
        one, other = row(plain, metric), row(grouped, metric)
        assert other["high"] - other["low"] >= 0.99 * (one["high"] - one["low"]), metric


def test_of_many_ids_the_one_that_matters_is_the_cluster():
    ids = {f"thing{i}_id": RANDOM.integers(60, size=480) for i in range(200)}
    assert report(pd.DataFrame(ids).join(clustered()))["data"]["independent"] == "patient_id"


def test_copies_of_a_case_are_pointed_out():
    copies = binary(100).assign(molecule=[f"m{i}" for i in range(100)]).loc[np.arange(300) // 3]
    assert "rows_repeated" in codes(report(copies))


SURE = np.maximum(CLEAN.score, 1 - CLEAN.score)
WORDS = np.array(["ham", "spam", "eggs"])[np.arange(600) % 3]
SAID = np.where(np.arange(600) % 7, WORDS, "ham")
BY_CLASS = {"y_true": CLEAN.y_true, "y_pred": FLAGS}


@pytest.mark.parametrize(
    "columns",
    [
        BY_CLASS | {"prediction margin": (2 * SURE - 1) * np.where(CLEAN.y_true == FLAGS, 1, -1)},
        BY_CLASS | {"confidence": SURE.mask(CLEAN.index == 0, 0)},
        BY_CLASS | {"regression_pred": CLEAN.score * 1e-9},
        BY_CLASS | {"shap_high_confidence": 0.0 * SURE},
    ],
)
def test_what_is_no_score_leaves_the_predicted_class_as_the_model(columns):
    assert evalcore.evaluate(columns).value("accuracy") == accuracy_score(CLEAN.y_true, FLAGS)


@pytest.mark.parametrize(
    "columns",
    [
        {
            "gold": WORDS,
            "raw_response": [f"I say {w}." if i % 2 else w for i, w in enumerate(SAID)],
            "parsed": SAID,
        },
        {"true_idx": pd.factorize(WORDS)[0], "true_label": WORDS, "predicted_label": SAID},
    ],
)
def test_the_column_of_the_truths_classes_is_the_model(columns):
    assert evalcore.evaluate(columns).value("accuracy") == accuracy_score(WORDS, SAID)


def test_another_targets_columns_are_no_models():
    other = binary(600, seed=1)
    scores = {"y_late": CLEAN.y_true, "oof_p_late": CLEAN.score, "oof_p_lost": other.score}
    assert opened(scores).models == ["oof_p_late"]
    tasks = {"true_late": CLEAN.y_true, "true_lost": other.y_true, "pred_late": FLAGS}
    assert opened(tasks | {"pred_lost": 1 - FLAGS}, truth="true_late").models == ["pred_late"]


def test_a_lone_discount_is_not_judged_unasked():
    discount = 0.05 * RANDOM.integers(4, size=600) + 0.1 * CLEAN.y_true
    assert list(asked({"y_true": CLEAN.y_true, "discount": discount})) == ["discount"]
    assert evalcore.evaluate(CLEAN.rename(columns={"score": "peluang"})).value("roc_auc") == auc(
        CLEAN
    )


def test_outputs_that_are_numbered_after_the_classes_are_logits():
    logit, shared = np.log(CLEAN.score / (1 - CLEAN.score)), RANDOM.normal(size=600)
    frame = {"y_true": CLEAN.y_true, "output_0": shared, "output_1": shared + logit}
    assert evalcore.evaluate(frame).value("roc_auc") == auc(CLEAN)


def test_the_right_answer_is_on_offer():
    codes_of = {"sebenarnya": pd.factorize(WORDS)[0]}
    codes_of["tebakan"] = pd.Series(SAID).map({"ham": 0, "spam": 1, "eggs": 2})
    frame = pd.DataFrame(codes_of).assign(retak=CLEAN.y_true, luas=CLEAN.score)
    accuracy = value(report(frame, **asked(frame)["sebenarnya"]), "accuracy")
    assert accuracy == accuracy_score(WORDS, SAID)
    words = CLEAN.y_true.map({0: "no", 1: "yes"}).mask((CLEAN.y_true == 1) & (FLAGS == 0), "Y")
    frame = CLEAN.assign(y_true=words)
    assert value(report(frame, **asked(frame)["the class yes"]), "roc_auc") == auc(CLEAN)


def test_positive_is_looked_for_unasked():
    frame = CLEAN.assign(y_true=CLEAN.y_true.map({0: "negative", 1: "positive"}))
    assert value(report(frame), "roc_auc") == auc(CLEAN)


@pytest.mark.parametrize(
    "line", ["{score},{y},{{{w}}}", "{score}\t{y} {{{w}}} % seen", "{{0 {score}, 1 {y}}}, {{{w}}}"]
)
def test_arff_is_read_by_its_specification(line):
    weights = 1 + np.arange(600) % 4
    rows = [
        line.format(score=s, y=y, w=w)
        for y, s, w in zip(*CLEAN.T.values.tolist(), weights, strict=True)
    ]
    head = "@relation r\n@attribute score integer\n@attribute 'y true' {0.0,1.0}\n@data\n"
    assert value(report(head + "\n".join(rows)), "roc_auc") == pytest.approx(
        roc_auc_score(CLEAN.y_true, CLEAN.score, sample_weight=weights)
    )


def test_an_arff_date_is_read_as_it_is_declared():
    head = '@relation r\n@attribute day date "dd/MM/yyyy"\n@attribute y_true {0,1}\n'
    rows = [f"01/0{2 + i % 2}/2026,{y},{s}" for i, (y, s) in enumerate(CLEAN.itertuples(False))]
    found = report(head + "@attribute score real\n@data\n" + "\n".join(rows), time="day")
    assert {r["period"][:7] for r in found["results"] if "period" in r} == {"2026-02", "2026-03"}


def test_only_an_array_called_so_names_the_classes():
    def archive(**more):
        stream = io.BytesIO()
        np.savez(
            stream, y_true=np.arange(90) % 3, proba=0.1 + 0.7 * np.eye(3)[np.arange(90) % 3], **more
        )
        return stream.getvalue()

    found = report(archive(worst_classes=[2, 0, 1], nothing=[]))
    assert value(found, "accuracy") == 1 and "worst_classes" in json.dumps(found["findings"])
    with pytest.raises(InputError, match="differ in length"):
        opened(archive(y_pred=np.arange(89) % 3))


SURE = np.maximum(CLEAN.score, 1 - CLEAN.score)
ANSWERED = pd.DataFrame({"label": CLEAN.y_true, "pred": FLAGS, "confidence": SURE})


@pytest.mark.parametrize("column", [{"prob": CLEAN.score}, {"confidence": 100 * SURE}])
def test_a_confidence_is_no_score(column):
    found = report(ANSWERED.assign(**column))
    assert len(found["policies"]) == 1 and value(found, "roc_auc") == auc(CLEAN)


def test_each_model_keeps_its_own_confidence():
    other = CLEAN.assign(score=(CLEAN.score + RANDOM.random(600)) / 2)
    frame = ANSWERED.rename(columns={"pred": "bert_pred", "confidence": "bert_confidence"}).assign(
        gpt_pred=(other.score >= 0.5) * 1, gpt_confidence=np.maximum(other.score, 1 - other.score)
    )
    assert value(report(frame, **asked(frame)["gpt_pred"]), "roc_auc") == auc(other)
    assert value(report(frame, confidence_column="gpt_confidence"), "roc_auc") == auc(other)


def test_a_score_that_quotes_another_column_puts_the_truth_in_doubt():
    columns = {"target": np.arange(600) % 2, "converted": CLEAN.y_true, "p_converted": CLEAN.score}
    assert asked(pd.DataFrame(columns)).keys() == {"converted", "target"}


def test_the_score_of_another_target_is_no_model():
    frame = binary(600, seed=3).set_axis(["churn", "churn_prob"], axis=1)
    found = report(frame.assign(upsell=CLEAN.y_true, upsell_prob=CLEAN.score), truth="upsell")
    assert len(found["policies"]) == 1 and value(found, "roc_auc") == auc(CLEAN)


def test_a_derivation_cohort_and_lone_training_marks_are_never_pooled():
    frame = trained(("derivation", "external validation"), "cohort")
    assert report(frame)["data"]["rows"] == 200
    assert list(asked(trained(("train", None)))) == ["it is no split"]
