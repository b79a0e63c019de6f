"""With no option given: act where the file is certain, ask where it matters, and else say
nothing."""

import io
import zipfile

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score, precision_score, recall_score, roc_auc_score

import evalcore
from evalcore.errors import InputError, Question
from evalcore.evaluation.ambiguity.certainties import applied_defaults
from evalcore.report import files
from evalcore.report.json_format import document
from evalcore.session import roles
from tests.helpers import (
    binary,
    cells,
    clustered,
    codes,
    counted,
    holding,
    message,
    multiclass,
    opened,
    report,
    saved,
    value,
)
from tests.policy.contract import in_duckdb, in_pandas


def asked(data, **options):
    with pytest.raises(Question) as raised:
        opened(data, **options)
    return raised.value


def with_training_rows(seed=0):
    """The model knows its training rows by heart."""
    train, test = binary(400, gap=6, seed=seed), binary(200, gap=1, seed=seed + 1)
    return pd.concat([train.assign(split="train"), test.assign(split="test")], ignore_index=True)


def long_file(seed=0):
    frame = binary(120, seed=seed).assign(id=range(120))
    worse = frame.assign(score=binary(120, seed=seed + 9).score)
    return pd.concat([frame.assign(model="forest"), worse.assign(model="rules")]).sample(
        frac=1, random_state=0
    )


def grouped(seed=0):
    frame = binary(500, seed=seed).assign(y_pred=lambda f: (f.pop("score") > 0.5) * 1)
    return frame.value_counts().reset_index()


def padded(seed=0):
    frame = multiclass(("0", "1", "2"), seed=seed).rename(columns={"actual": "y_true"})
    return frame.assign(y_true=frame.y_true.mask(np.arange(150) % 4 == 0, "-100"))


SPELLED_OUT = {
    "training rows": (with_training_rows, {"split": "split", "choose_on": "test"}),
    "is_test": (
        lambda seed: with_training_rows(seed).assign(is_test=lambda f: f.pop("split") == "test"),
        {"split": "is_test", "choose_on": "True"},
    ),
    "three parts": (
        lambda seed: binary(300, seed=seed).assign(part=["Train", "Valid", "Test"] * 100),
        {"split": "part", "choose_on": "Valid", "test_on": "Test"},
    ),
    "weights": (
        lambda seed: binary(seed=seed).assign(ipw=lambda f: 20 - 19 * f.y_true),
        {"weight": "ipw"},
    ),
    "counts": (grouped, {"count": "count"}),
    "models": (long_file, {"model_column": "model", "id": "id"}),
    "clusters": (lambda seed: clustered(seed=seed), {"cluster": "patient_id"}),
    "folds": (lambda seed: binary(seed=seed).assign(fold=np.arange(200) % 5), {"fold": "fold"}),
    "padding": (padded, {"ignore_truth": -100}),
}


@pytest.mark.parametrize("name", SPELLED_OUT)
@hypothesis_settings(max_examples=4)
@given(seed=st.integers(0, 1000), as_file=st.booleans())
def test_each_default_gives_what_its_option_gives(name, seed, as_file):
    make, options = SPELLED_OUT[name]
    data = make(seed).to_csv(index=False) if as_file else make(seed)
    unasked, spelled = report(data), report(data, ignore_column="*", **options)
    assert unasked["results"] == spelled["results"]
    assert "default_applied" in codes(unasked)
    assert unasked["results"] == report(data, **unasked["settings"])["results"]


@pytest.mark.parametrize("name", SPELLED_OUT)
def test_an_engine_applies_the_same_defaults(name):
    frame = SPELLED_OUT[name][0](0)
    here, there = report(frame), report(duckdb.from_df(frame))

    def values(found):
        return sorted(r["value"] for r in found["results"] if r["metric"] in ("accuracy", "recall"))

    assert values(there) == pytest.approx(values(here))
    assert there["data"]["independent"] == here["data"]["independent"]


def test_an_engine_sees_test_rows_that_come_after_its_first_rows(monkeypatch):
    monkeypatch.setattr("evalcore.io.engines.remote.HEAD_ROWS", 100)
    assert report(duckdb.from_df(with_training_rows()))["data"]["rows"] == 200


@pytest.mark.parametrize("name", SPELLED_OUT)
def test_a_default_is_undone_in_one_click_and_stays_undone(name):
    session = holding(SPELLED_OUT[name][0](0))
    (default,) = applied_defaults(session.whole)
    undone = roles.say(roles.undo_default(session, default), seed=1)
    assert not undone.pending
    assert default.words not in [other.words for other in applied_defaults(undone.whole)]


def test_a_role_that_is_taken_away_does_not_come_back():
    session = roles.assign(holding(with_training_rows()), "split", [])
    assert session.whole.choosing.predictions.cases == 600
    assert roles.assign(session, "split", ["split"]).whole.choosing.predictions.cases == 200


def test_a_gate_reads_the_test_rows_alone():
    frame = with_training_rows()
    test = frame[frame.split == "test"]
    found = report(frame, require="recall>=0.8")
    assert found["gates"][0]["value"] == pytest.approx(recall_score(test.y_true, test.score >= 0.5))
    assert not found["gates"][0]["passed"]
    assert "Evaluated on the 200 test rows; 400 training rows left out" in message(
        found, "default_applied"
    )


def test_a_test_files_training_rows_are_left_out_too():
    assert report(binary(), test=with_training_rows())["data"]["splits"]["test"]["rows"] == 200


@pytest.mark.parametrize(
    "column",
    [
        {"test": np.arange(200) % 2},
        {"vehicle": ["train", "bus", "car", "test", "bike"] * 40},
        {"birth_weight": lambda f: 20 - 19 * f.y_true},
        {"weight": np.random.default_rng(0).uniform(60, 90, 200)},
        {"word_count": np.arange(200) % 7},
        {"region_id": np.arange(200) % 6},
        {"model": ["Golf"] * 90 + ["Polo"] * 110},
    ],
)
def test_a_look_alike_changes_nothing_and_asks_nothing(column):
    assert report(binary().assign(**column))["results"] == report(binary())["results"]


def test_a_bare_weight_that_matters_is_asked_about_with_both_results():
    frame = binary(600).assign(weight=lambda f: 20 - 19 * f.y_true)
    question = asked(frame)
    for answer, weights in zip(question.answers, (None, frame.weight), strict=True):
        right = precision_score(frame.y_true, frame.score >= 0.5, sample_weight=weights)
        assert f"precision {right:.3f}" in answer.evidence
        assert value(report(frame, **answer.options), "precision") == pytest.approx(right)


@pytest.mark.parametrize("mark", ["Total", "All", None])
def test_subtotals_are_not_counted_again(mark):
    east, west = grouped(0).assign(region="east"), grouped(1).assign(region="west")
    cases = pd.concat([east, west])
    totals = cases.groupby(["y_true", "y_pred"], as_index=False)["count"].sum().assign(region=mark)
    assert report(pd.concat([totals, cases]))["data"]["rows"] == 1000


def test_a_column_under_any_name_that_crosses_the_ids_is_asked_about():
    frame = long_file().rename(columns={"model": "arm"})
    models, _ = asked(frame).answers
    assert {r["model"] for r in report(frame, **models.options)["results"]} == {"forest", "rules"}


def test_two_eyes_with_their_own_truths_are_one_cluster_and_no_models():
    frame = binary(400).assign(patient_id=np.arange(400) // 2, eye=["left", "right"] * 200)
    assert report(frame)["data"]["clusters"] == 200


def test_of_two_repeated_ids_the_one_that_widens_the_intervals_is_taken():
    frame = clustered()
    frame.insert(0, "user_id", np.random.default_rng(0).integers(100, size=len(frame)))
    assert report(frame)["data"]["independent"] == "patient_id"


@pytest.mark.parametrize(
    ("no", "yes", "mark"),
    [(0, 1, -1), ("no", "yes", "unknown"), ("no", "yes", "maybe"), ("legit", "fraud", "-")],
)
@pytest.mark.parametrize("rows", [2, 120])
def test_a_third_truth_is_never_a_negative_unasked(no, yes, mark, rows):
    known = binary(400, gap=3)
    unknown = pd.DataFrame({"y_true": [mark] * rows, "score": 0.9})
    frame = pd.concat([known.assign(y_true=known.y_true.map({0: no, 1: yes})), unknown])
    options = asked(frame, positive=yes).answers[0].options if rows > 2 else {}
    found = report(frame, positive=yes, **options)
    assert value(found, "roc_auc") == pytest.approx(roc_auc_score(known.y_true, known.score))
    mapped = report(frame, positive=yes, map_truth={mark: yes})
    assert value(mapped, "support") == known.y_true.sum() + rows


def test_a_hair_outside_0_and_1_is_a_probability():
    frame = binary()
    frame.loc[[0, 1], "score"] = [-1e-7, 1 + 1e-7]
    found = report(frame)
    assert value(found, "threshold") == 0.5 and value(found, "brier") < 0.25


@pytest.mark.parametrize("mark", [-1, "timeout"])
def test_a_mark_for_no_score_is_none_in_the_report_and_wherever_the_policy_goes(mark):
    frame = binary().astype({"score": object})
    frame.loc[:1, "score"] = mark
    frame = frame.astype({"score": float if mark == -1 else str})
    if mark == -1:
        assert asked(frame).answers[0].options == {"missing_score": ("-1",)}
    result = evalcore.evaluate(frame, missing_score=mark)
    assert result.value("roc_auc") == pytest.approx(
        roc_auc_score(frame.y_true[2:], frame.score[2:].astype(float))
    )
    evaluation = opened(frame, missing_score=mark)
    for decided in (
        result.apply(frame),
        *(
            run(evaluation.policies, evaluation.dataset.head, frame)
            for run in (in_pandas, in_duckdb)
        ),
    ):
        assert decided.decision.isna().tolist() == [True, True] + [False] * 198


def test_gaps_that_flatter_are_asked_about_and_a_few_are_not():
    frame = binary(400)
    hard = (frame.y_true == 1) & (frame.score < 0.6)
    drop, wrong = asked(frame.assign(score=frame.score.mask(hard))).answers
    assert "recall 1.000" in drop.evidence
    assert f"recall {1 - hard.sum() / frame.y_true.sum():.3f}" in wrong.evidence
    assert "rows_dropped" in codes(report(frame.assign(score=frame.score.mask(frame.index < 2))))


@pytest.mark.parametrize("truth_apart", [True, False])
def test_cases_that_a_file_lacks_can_count_as_mistakes(truth_apart, tmp_path):
    frame = binary(400).assign(id=range(400))
    easy = frame[(frame.y_true == 0) | (frame.score >= 0.6)]
    easy.drop(columns=["y_true"] if truth_apart else []).to_csv(tmp_path / "easy.csv", index=False)
    frame.drop(columns=["score"] if truth_apart else []).to_csv(tmp_path / "all.csv", index=False)
    data, options = [tmp_path / "easy.csv", tmp_path / "all.csv"], {}
    if truth_apart:
        data, options = data[0], {"truth_file": data[1]}
    assert "--no-prediction" in str(asked(data, **options))
    found = report(data, no_prediction="wrong", **options)
    recall = value(found, "recall", model="score" if truth_apart else "easy")
    assert recall == pytest.approx(easy.y_true.sum() / frame.y_true.sum())


def test_the_score_of_the_common_class_does_not_choose_the_positive_one():
    frame = binary(600, prevalence=0.1)
    named = pd.DataFrame(
        {"y_true": frame.y_true.map({0: "legit", 1: "fraud"}), "prob_legit": 1 - frame.score}
    )
    for options in (asked(named).answers[0].options, {"positive": "fraud"}):
        assert value(report(named, **options), "recall") == pytest.approx(
            recall_score(frame.y_true, frame.score >= 0.5)
        )


def test_a_predicted_class_shows_the_threshold_in_use():
    frame = binary(1000).assign(y_pred=lambda f: (f.score >= 0.2) * 1)
    assert cells(report(frame)) == counted(frame.y_true, frame.y_pred)
    assert value(report(frame), "threshold") == 0.2
    assert value(report(frame, ignore_column="y_pred"), "threshold") == 0.5


def test_a_small_threshold_on_percentages_is_asked_about():
    frame = binary().assign(prob=lambda f: 100 * f.pop("score"))
    with pytest.raises(InputError, match="1% or 100%"):
        report(frame, threshold=1)
    assert value(report(frame, threshold="1%"), "flagged") == (frame.prob >= 1).sum()


def test_goals_and_gates_read_the_figures_at_the_prevalence_in_use():
    frame = binary(600, prevalence=0.5, gap=3)
    share = frame.y_true.mean()
    weights = np.where(frame.y_true, 0.02 / share, 0.98 / (1 - share))

    def precision(threshold):
        return precision_score(frame.y_true, frame.score >= threshold, sample_weight=weights)

    (gate,) = report(frame, prevalence=0.02, require="precision>=0.5")["gates"]
    assert gate["value"] == pytest.approx(precision(0.5)) and not gate["passed"]
    chosen = report(frame, prevalence=0.02, optimize="recall", subject_to="precision>=0.4")
    lowest = min(t for t in frame.score[frame.y_true == 1] if precision(t) >= 0.4)
    assert value(chosen, "threshold") == lowest


def test_a_guarantee_on_recall_is_the_same_at_any_prevalence():
    options = {"optimize": "specificity", "subject_to": "recall>=0.8", "guarantee": 0.95}
    assert value(report(binary(600), prevalence=0.02, **options), "threshold") == value(
        report(binary(600), **options), "threshold"
    )


@pytest.mark.parametrize("average", ["macro", "weighted", "micro"])
def test_an_ignored_class_is_in_no_average_and_still_a_mistake(average):
    scores = multiclass(("cat", "dog", "fox", "other"), 400)
    frame = pd.DataFrame(
        {"actual": scores.actual, "predicted": scores.filter(like="p_").idxmax(axis=1).str[2:]}
    )
    kept, found = frame[frame.actual != "other"], report(frame, ignore_truth="other")
    right = f1_score(kept.actual, kept.predicted, labels=["cat", "dog", "fox"], average=average)
    assert value(found, "f1", average=average) == pytest.approx(right)
    assert value(found, "accuracy") == pytest.approx(accuracy_score(kept.actual, kept.predicted))


@pytest.mark.parametrize(
    "options",
    [
        {"threshold": {"score": 0.5}, "optimize": "f1"},
        {"cost_unit": "€"},
        {"stack": True},
        {"ignore_column": "nosuch"},
        {"test_column": {"a": "b"}},
    ],
)
def test_an_option_that_would_have_no_effect_is_an_error(options):
    with pytest.raises(InputError, match=r"no effect|no column"):
        report(binary(), **options)


@pytest.mark.parametrize("with_truth", [True, False])
def test_next_month_in_percent_stops_until_its_kind_is_named(with_truth, tmp_path):
    earlier, june = saved(tmp_path, binary(), threshold=0.4), binary(seed=1)
    percent = june.assign(score=100 * june.score).drop(columns=[] if with_truth else "y_true")
    with pytest.raises(InputError, match="--score-kind"):
        report(percent, from_report=earlier)
    assert (
        evalcore.evaluate(percent, from_report=earlier, score_kind="percent").value("flagged")
        == (june.score >= 0.4).sum()
    )


def test_next_months_new_label_stops_even_after_a_month_without_labels(tmp_path):
    earlier = saved(tmp_path, binary())
    earlier = saved(tmp_path, binary(seed=1)[["score"]], from_report=earlier)
    july = binary(seed=2).astype({"y_true": str})
    july.loc[0, "y_true"] = "Y"
    _, as_positive, _ = asked(july, from_report=earlier).answers
    found = report(july, from_report=earlier, **as_positive.options)
    assert value(found, "support") == july.y_true.isin(["1", "Y"]).sum()


def test_next_month_without_the_weights_stops(tmp_path):
    earlier = saved(tmp_path, binary().assign(sample_weight=2.0))
    with pytest.raises(InputError, match="--ignore-column sample_weight"):
        report(binary(), from_report=earlier)
    assert (
        "weight" not in report(binary(), from_report=earlier, ignore_column="sample_weight")["data"]
    )


@pytest.mark.parametrize("suffix", files.KINDS)
def test_no_report_holds_an_id_or_a_cell_of_an_unused_column(suffix, tmp_path):
    frame = binary(300).assign(email=[f"secret{i}@example.org" for i in range(300)])
    scores = frame[2:].assign(
        name="Zoë Secretémy",
        owner=lambda f: np.where(f.score.between(0.3, 0.7), "secret@a.org", "b@a.org"),
    )
    scores.drop(columns="y_true").to_csv(tmp_path / "a.csv", index=False, encoding="cp1252")
    frame.drop(columns="score").to_csv(tmp_path / "b.csv", index=False)
    evaluation = opened(
        tmp_path / "a.csv", truth_file=tmp_path / "b.csv", id="email", find_slices=True
    )
    assert {"rows_unmatched", "encoding_guessed"} <= codes(document(evaluation))
    content = files.render(evaluation, suffix)
    if suffix == ".xlsx":
        book = zipfile.ZipFile(io.BytesIO(content))
        content = b"".join(map(book.read, book.namelist()))
    assert b"secret" not in content.lower()


def test_the_screen_and_standard_error_still_show_them(run):
    frame = binary().assign(email=[f"secret{i}@example.org" for i in range(200)])
    frame[1:].drop(columns="y_true").to_csv("a.csv", index=False)
    frame.drop(columns="score").to_csv("b.csv", index=False)
    _, out, error = run("report", "a.csv", "--truth-file", "b.csv")
    assert "secret0@" in error and "secret" not in out
