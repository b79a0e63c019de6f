"""A file is read by what its columns hold, whatever they are called."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit
from sklearn.metrics import accuracy_score, roc_auc_score

from evalcore.errors import InputError, Question
from tests.helpers import binary, message, opened, report, value

FRAME = binary(200)
Y, SCORE = FRAME.y_true, FRAME.score
AUC = pytest.approx(roc_auc_score(Y, SCORE))
RANDOM = np.random.default_rng(5)
NOISE, COIN = RANDOM.random(200).round(4), RANDOM.integers(2, size=200)
WORDS = np.array(["keep", "drop", "merge"])
ACTUAL = RANDOM.integers(3, size=200)
SAID = np.where(NOISE < 0.7, ACTUAL, RANDOM.integers(3, size=200))
NUMBERS = np.arange(200)


def joined(tmp_path, run, truth, **options):
    run.sample(frac=1, random_state=1).to_csv(tmp_path / "run.csv", index=False)
    truth.to_csv(tmp_path / "truth.csv", index=False)
    return report(tmp_path / "run.csv", truth_file=tmp_path / "truth.csv", **options)


@pytest.mark.parametrize(
    ("name", "ours", "theirs"),
    [
        ("customerid", NUMBERS * 7 + 5000, None),
        ("", NUMBERS, None),
        ("zq", [f"{n // 20 + 1}.{n % 20 + 1}" for n in NUMBERS], None),
        ("id", [("ab", "aB")[n % 2] + str(n // 2) for n in NUMBERS], None),
        ("id", NUMBERS + 1.2e15, NUMBERS + 12 * 10**14),
        ("id", NUMBERS * 4096.0 + 1e18, NUMBERS * 4096 + 10**18 + 1),
        ("id", [f"P{n}" for n in NUMBERS], [f"p{n}" for n in NUMBERS]),
    ],
)
def test_files_meet_by_the_column_that_they_share(tmp_path, name, ours, theirs):
    truth = pd.DataFrame(
        {name: ours if theirs is None else theirs, "member": COIN, "discount": NOISE, "y_true": Y}
    )
    found = joined(tmp_path, pd.DataFrame({name: ours, "score": SCORE}), truth)
    assert value(found, "roc_auc") == AUC and found["data"]["rows"] == 200


def test_the_labels_that_have_scores_are_judged_and_the_others_named(tmp_path):
    truth = pd.DataFrame({"id": NUMBERS, "edema": Y, "mass": COIN, "hernia": 1 - COIN})
    found = joined(tmp_path, pd.DataFrame({"id": NUMBERS, "edema": SCORE, "mass": NOISE}), truth)
    assert value(found, "roc_auc", class_="edema") == AUC
    assert '"hernia"' in message(found, "columns_unused")


@pytest.mark.parametrize(
    "columns",
    [
        {"device_risk": NOISE, "is_fraud": Y, "proba_fraud": SCORE},
        {"zq_flag": Y, "has_phone": COIN, "P (zq_flag=1)": SCORE, "P (zq_flag=0)": 1 - SCORE},
        {"zq_flag": Y, "has_phone": COIN, "P_zq_flag1": SCORE, "P_zq_flag0": 1 - SCORE},
        {"y_true": Y, "zq_0": NOISE * 3, "zq_1": NOISE * 3 + logit(SCORE)},
        {"on_time": Y, "probability": SCORE},
    ],
)
def test_one_model_is_found_among_its_inputs(columns):
    assert value(report(columns), "roc_auc") == pytest.approx(roc_auc_score(Y, SCORE), abs=1e-3)


def test_a_decision_function_within_0_and_1_is_no_probability():
    assert (
        report({"y_true": Y, "decision_function": SCORE})["decisions"][0]["score_kind"]
        == "decision"
    )


@pytest.mark.parametrize(
    "columns",
    [
        {"gold": WORDS[ACTUAL], "zq": WORDS[SAID], "rules_baseline": WORDS[COIN * 2]},
        {"job": [f"D{682 + n}" for n in ACTUAL], "pred_job": SAID + 682},
        {
            "label": WORDS[ACTUAL],
            "prediction": np.where(COIN, WORDS[SAID], [f"I say {w}." for w in WORDS[SAID]]),
            "zq": WORDS[SAID],
        },
    ],
)
def test_a_column_of_the_truths_classes_is_a_prediction(columns):
    model = "zq" if "zq" in columns else "pred_job"
    assert value(report(columns), "accuracy", model=model) == accuracy_score(ACTUAL, SAID)


def test_the_truth_is_the_column_with_the_predicted_classes():
    words = np.array(["no", "yes"])
    found = report({".pred_class": words[(SCORE > 0.5) * 1], "zq": COIN, "xw": words[Y]})
    assert value(found, "accuracy") == accuracy_score(Y, SCORE > 0.5)


@pytest.mark.parametrize(
    "times",
    [
        ("2026-03-28T00:30:00+01:00", "2026-03-30T00:30:00+02:00"),
        ("2026032800", "2026033023"),
        ("2026-W13-6", "2026-W14-1"),
    ],
)
def test_a_day_is_the_day_that_is_written(times):
    found = report(FRAME.assign(when=list(times) * 100), time="when", period="day")
    assert {row.get("period") for row in found["results"]} == {None, "2026-03-28", "2026-03-30"}


def saved_by(save, *arrays, **named):
    save(file := io.BytesIO(), *arrays, **named)
    return file.getvalue()


def test_arff_and_numpy_files():
    words = np.array(["no", "yes"])
    head = (
        "% a run\n@relation r\n@attribute note string\n@attribute confidence.no "
        "numeric\n@attribute confidence.yes numeric\n"
    )
    head += "@attribute prediction {no,yes}\n@attribute correct {no,yes}\n@data\n"
    rows = (
        f"'a b',{1 - s},{s},{words[int(s > 0.5)]},{words[y]}\n"
        for y, s in zip(Y, SCORE, strict=True)
    )
    both = np.column_stack([1 - SCORE, SCORE])
    for content in (
        head + "".join(rows),
        saved_by(np.savez_compressed, y_true=Y, y_score=SCORE, seed=3),
        saved_by(np.savez, labels=words[Y], probs=both, classes=words),
        saved_by(np.save, np.column_stack([Y, SCORE])),
    ):
        assert value(report(content), "roc_auc") == AUC


def test_pickles_and_plain_archives_are_refused_for_what_they_are():
    with pytest.raises(InputError, match="Python objects"):
        opened(saved_by(np.savez, y_true=np.array([{}, {}]), y_score=[0.1, 0.2]))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("a.csv", "y,p")
    with pytest.raises(InputError, match='zip archive, with "a'):
        opened(file.getvalue())


PADDING = {
    "kw": COIN,
    "vx": NOISE,
    "jj": NOISE * 900,
    "qh": WORDS[COIN],
    "zz": NUMBERS * 3,
    "wb": ACTUAL + 7,
}
READINGS = {
    "roc_auc": ({"y_true": Y, "score": SCORE}, roc_auc_score(Y, SCORE)),
    "accuracy": (
        {"actual": np.array(list("abc"))[ACTUAL], "predicted": np.array(list("abc"))[SAID]},
        accuracy_score(ACTUAL, SAID),
    ),
}


@given(
    st.sampled_from(list(READINGS)),
    st.sets(st.sampled_from(list(PADDING))),
    st.sets(st.sampled_from([0, 1])),
    st.randoms(),
)
def test_shuffled_renamed_and_padded_it_is_right_or_a_fair_question(
    metric, padding, renamed, random
):
    columns, expected = READINGS[metric]
    cells = [
        (("xq", "qx")[i] if i in renamed else name, v)
        for i, (name, v) in enumerate(columns.items())
    ]
    cells += [(name, PADDING[name]) for name in sorted(padding)]
    random.shuffle(cells)
    frame = pd.DataFrame(dict(cells)).sample(frac=1, random_state=random.randrange(99))

    def reaches(options, depth):
        try:
            found = report(frame, **options)
        except Question as question:
            return depth < 3 and any(
                reaches(options | a.options, depth + 1) for a in question.answers
            )
        except InputError as error:  # only where no name is left to go by
            return bool(renamed) and "--" in str(error)
        values = [
            r["value"] for r in found["results"] if r["metric"] == metric and "class" not in r
        ]
        return values == [pytest.approx(expected)]

    assert reaches({}, 0)
