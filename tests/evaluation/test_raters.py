"""Raters, grades and repeated runs, against scikit-learn and the krippendorff package."""

import krippendorff
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import evalcore
from benchmarks.raters import Study
from evalcore.session import forms, grading, roles
from tests.helpers import (
    binary,
    codes,
    holding,
    opened,
    report,
    row,
    saved,
    value,
    whole_text,
)

HUMANS = ["human_0", "human_1", "human_2"]
RATED = pd.DataFrame(Study(300, 3).table(0, 300)).astype(int)
GRADED = pd.DataFrame(Study(300, 3, grades=5).table(0, 300)).astype(int) + 1
PAIR = pd.DataFrame({"human_score": GRADED.human_0, "judge_score": GRADED.pred})
RUNS = (
    pd.DataFrame(Study(200, 1, runs=3).table(0, 200))
    .astype(int)
    .rename(columns=lambda n: n.replace("pred", "short").replace("human_0", "y_true"))
)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("ordered", [False, True])
def test_alpha_and_each_pairs_kappa(ordered, seed):
    frame = pd.DataFrame(Study(80, 4, grades=5, gaps=0.3).table(seed, 80))
    humans, weights = frame.filter(like="human"), "quadratic" if ordered else None
    found = report(frame, ordered=ordered, unlabelled="drop")["raters"]
    level = "ordinal" if ordered else "nominal"
    assert found["alpha"] == pytest.approx(
        krippendorff.alpha(humans.T.to_numpy(), level_of_measurement=level)
    )
    for pair in found["pairs"]:
        both = frame[pair["raters"]].dropna().astype(int)
        assert pair["rows"] == len(both)
        assert pair["kappa"] == pytest.approx(
            cohen_kappa_score(*both.T.to_numpy(), labels=range(5), weights=weights)
        )


def test_the_truth_is_the_majority_and_the_verdict_counts_the_ties():
    two = RATED.drop(columns="human_2")
    found, agreed = report(two), two[two.human_0 == two.human_1]
    assert (found["data"]["rows"], found["raters"]["ties"]) == (len(agreed), 300 - len(agreed))
    assert value(found, "kappa") == pytest.approx(cohen_kappa_score(agreed.human_0, agreed.pred))
    its = np.mean([cohen_kappa_score(two[name], two.pred) for name in HUMANS[:2]])
    (model,) = found["raters"]["models"]
    assert model["difference"] == pytest.approx(its - cohen_kappa_score(two.human_0, two.human_1))


def test_a_tie_breaker_costs_no_row_and_is_left_out_of_the_verdict():
    called_in = RATED.assign(human_2=RATED.human_2.where(RATED.human_0 != RATED.human_1))
    found = report(called_in)
    assert found["data"]["rows"] == 300 and found["raters"]["tie_breakers"] == ["human_2"]
    assert found["raters"]["models"][0]["difference"] == pytest.approx(
        report(RATED.drop(columns="human_2"))["raters"]["models"][0]["difference"]
    )


@pytest.mark.parametrize(
    ("answers", "verdict"),
    [
        (RATED.human_0 * 0 + RATED.index % 2, "worse"),
        (RATED[HUMANS].median(axis=1).astype(int), "better"),
    ],
)
def test_the_verdict_on_a_guesser_and_on_the_majority_itself(answers, verdict):
    assert report(RATED.assign(pred=answers))["raters"]["models"][0]["verdict"] == verdict


def test_unanimous_and_disputed_rows_have_results_of_their_own():
    same = RATED[HUMANS].nunique(axis=1) == 1
    right = RATED[HUMANS].median(axis=1) == RATED.pred
    found = report(RATED)
    assert value(found, "accuracy", segment="unanimous") == pytest.approx(right[same].mean())
    assert value(found, "accuracy", segment="disputed") == pytest.approx(right[~same].mean())


@pytest.mark.parametrize(
    "layout", ["long", "named", "truth file", "long truth file", "shuffled long"]
)
def test_every_layout_gives_the_same_result(layout, tmp_path):
    wide = RATED.assign(item_id=[f"q{i}" for i in range(300)])
    long = wide.melt(["item_id", "pred"], HUMANS, "annotator", "label")
    data, options = {
        "long": (long, {}),
        "shuffled long": (long.sample(frac=1, random_state=0), {}),
        "named": (
            wide.rename(columns=dict(zip(HUMANS, "xyz", strict=True))),
            {"rater": list("xyz")},
        ),
        "truth file": (wide[["item_id", "pred"]], {"truth_file": wide.drop(columns="pred")}),
        "long truth file": (wide[["item_id", "pred"]], {"truth_file": long.drop(columns="pred")}),
    }[layout]
    found, plain = report(data, **options), report(RATED)
    assert found["raters"]["alpha"] == pytest.approx(plain["raters"]["alpha"])
    assert value(found, "kappa") == pytest.approx(value(plain, "kappa"))
    again = report(data, **options | found["settings"])
    assert again["results"] == found["results"]
    if "truth_file" not in options:
        earlier = saved(tmp_path, data, **options)
        assert value(report(data, from_report=earlier), "kappa") == value(found, "kappa")


def test_readers_beside_a_truth_and_no_model_are_the_models():
    frame = RATED.rename(
        columns=lambda n: n.replace("human", "reader_pred").replace("pred", "y_true", n == "pred")
    )
    found = report(frame)
    assert "raters" not in found and len({own["model"] for own in found["results"]}) == 3


def test_a_few_rated_rows_give_the_true_rate():
    whole = pd.DataFrame(Study(0, 3).table(1, 50_000))
    whole["pred"] = whole.pred | (whole.index % 5 == 0)
    truth, covered = whole[HUMANS].median(axis=1).mean(), 0
    for start in range(10):
        few = whole.assign(**{n: whole[n].where(whole.index % 167 == start) for n in HUMANS})
        rate = row(report(few), "prevalence")
        covered += rate["low"] < truth < rate["high"] < whole.pred.mean()
    assert covered >= 8


def test_grades_open_as_they_are_and_get_their_figures():
    assert "classes_look_ordered" in codes(report(PAIR))
    found = report(PAIR, ordered=True)
    gap = PAIR.judge_score - PAIR.human_score
    kappa = cohen_kappa_score(PAIR.human_score, PAIR.judge_score, weights="quadratic")
    assert value(found, "kappa_quadratic") == pytest.approx(kappa)
    assert value(found, "within_one") == pytest.approx((gap.abs() <= 1).mean())
    assert value(found, "grade_bias") == pytest.approx(gap.mean())
    lenient = PAIR.assign(judge_score=(PAIR.judge_score + 1).clip(1, 5))
    assert "grades clearly high" in " ".join(whole_text(opened(lenient, ordered=True)).split())


def test_grades_in_words_go_by_their_order():
    words = ["awful", "poor", "fair", "good", "best"]
    frame = PAIR.map(lambda grade: words[grade - 1]).set_axis(["actual", "predicted"], axis=1)
    found = report(frame, class_order=",".join(words))
    assert value(found, "kappa_quadratic") == pytest.approx(
        value(report(PAIR, ordered=True), "kappa_quadratic")
    )
    with pytest.raises(evalcore.InputError, match="--class-order"):
        report(frame, ordered=True)


def test_the_median_of_an_even_number_of_grades_is_the_lower():
    two = GRADED.drop(columns="human_2")
    right = two[HUMANS[:2]].min(axis=1) == two.pred
    assert value(report(two, ordered=True), "accuracy") == pytest.approx(right.mean())


@pytest.mark.parametrize("frame", [PAIR, GRADED])
def test_a_cut_of_the_grades_gives_the_slider(frame):
    graded = roles.say(holding(frame), ordered=True)
    session = grading.set_pass_mark(graded, "4")
    name = frame.columns[-1]
    point = forms.set_threshold(session, name, "4").evaluation
    passes = frame.iloc[:, :-1].median(axis=1) >= 4
    assert point.of(point.choosing, name).value("tp") == (passes & (frame[name] >= 4)).sum()
    assert grading.set_pass_mark(session, None).whole.traits == graded.whole.traits


@pytest.mark.parametrize(
    "layout", ["run", "trial", "seed", "long", "long with models", "in the name"]
)
def test_repeated_runs_are_one_model(layout):
    runs = RUNS.filter(like="short")
    long = RUNS.assign(id=RUNS.index).melt(["id", "y_true"], var_name="model", value_name="y_pred")
    other = long.assign(model=long.model.str.replace("short", "rubric"), y_pred=long.y_true)
    both = pd.concat([long, other])
    frame = {
        "long": long.assign(run=long.model.str[-1].astype(int))
        .drop(columns="model")
        .rename(columns={"y_pred": "short_pred"}),
        "long with models": both.assign(
            seed=both.model.str[-1].astype(int), model=both.model.str[:-5]
        ),
        "in the name": both,
    }.get(layout, RUNS.rename(columns=lambda name: name.replace("run", layout)))
    found = report(frame)
    model = "short_pred" if layout == "long" else "short"
    assert value(found, "accuracy", model=model) == pytest.approx(
        runs.eq(RUNS.y_true, axis=0).mean(axis=None)
    )
    assert value(found, "run_agreement", model=model) == pytest.approx(
        (runs.nunique(axis=1) == 1).mean()
    )
    assert found["data"]["clusters"] == 200
    assert report(frame, **found["settings"])["results"] == found["results"]


def test_numbered_features_beside_a_score_are_no_runs():
    luck = np.random.default_rng(0).random((2, 200))
    frame = binary(200).assign(trial_1=(luck[0] < 0.5) * 1, trial_2=(luck[1] < 0.5) * 1)
    assert report(frame)["results"] == report(binary(200))["results"]
    assert len({r["model"] for r in report(RUNS, pred=list(RUNS)[1:])["results"]}) == 3


@pytest.mark.parametrize("stray", ["skip", "Can't tell", "bad prompt", "-1"])
@pytest.mark.parametrize("skippers", [["human_1"], ["human_0", "human_2"]])
@pytest.mark.parametrize("positive", ["pass", "fail"])
def test_a_stray_rating_is_no_rating(stray, skippers, positive):
    frame = RATED.replace({0: "fail", 1: "pass"})
    for place, name in enumerate(skippers):  # one row is skipped by both
        frame.loc[11 * place : 11 * place + 11, name] = stray
    found, blank = (report(f, positive=positive) for f in (frame, frame.replace(stray, None)))
    rated = frame[HUMANS].replace({"fail": 0, "pass": 1, stray: np.nan}).astype(float)
    assert found["raters"]["alpha"] == pytest.approx(
        krippendorff.alpha(rated.T.to_numpy(), level_of_measurement="nominal")
    )
    assert (found["raters"], found["results"]) == (blank["raters"], blank["results"])
    assert any(f'Ratings of "{stray}" are left out' in f["message"] for f in found["findings"])
    kept = report(frame, positive=positive, map_truth={stray: stray})
    assert kept["raters"]["alpha"] != found["raters"]["alpha"]


def test_a_skipped_grade_is_no_grade():
    frame = GRADED.astype(str)
    frame.loc[:11, "human_1"] = "skip"
    found, blank = (report(f, ordered=True) for f in (frame, frame.replace("skip", None)))
    assert found["raters"] == blank["raters"]


@pytest.mark.parametrize("who", [HUMANS, ["human_0", "pred"]])
def test_a_rare_class_stays_if_the_raters_agree_on_it_or_the_model_knows_it(who):
    frame = RATED.replace({0: "fail", 1: "pass"})
    frame.loc[:11, who] = "partial"
    coded = frame[HUMANS].replace({"fail": 0, "pass": 1, "partial": 2}).astype(int)
    assert report(frame)["raters"]["alpha"] == pytest.approx(
        krippendorff.alpha(coded.T.to_numpy(), level_of_measurement="nominal")
    )


@pytest.mark.parametrize("judge_skips", [False, True])
@pytest.mark.parametrize(("classes", "stray"), [(("fail", "pass"), "skip"), (("0", "1"), "9")])
def test_a_stray_rating_beside_digits_or_a_judge_that_skips(classes, stray, judge_skips):
    frame = RATED.replace(dict(enumerate(classes)))
    frame.loc[20, "pred"] = "skip" if judge_skips else frame.pred[20]
    clean = frame.assign(human_1=frame.human_1.where(frame.index > 11))
    found, blank = (report(f, positive=classes[1]) for f in (clean.fillna(stray), clean))
    assert found["raters"] == blank["raters"]


def test_unknown_is_a_class_beside_three_others():
    frame = GRADED.replace({1: "unknown", 2: "cat", 3: "dog", 4: "fox", 5: "fox"})
    found = report(frame.assign(pred=frame.pred.replace("unknown", "cat")))
    assert "unknown" in found["data"]["classes"]


def test_a_grade_far_off_the_scale_is_a_slip():
    blank = GRADED.assign(human_1=GRADED.human_1.where(GRADED.index > 0))
    assert report(blank.fillna(44), ordered=True)["raters"] == report(blank, ordered=True)["raters"]


@pytest.mark.parametrize("halves", ["one truth", "the judge", "both"])
def test_a_half_point_is_half_a_grade(halves):
    frame = PAIR.astype(float)
    rows = frame.index == 0 if halves == "one truth" else frame.index % 3 == 0
    for name in {"one truth": ["human_score"], "the judge": ["judge_score"], "both": list(PAIR)}[
        halves
    ]:
        frame.loc[rows, name] = (frame[name] - 0.5).clip(1.5)
    found, gap = report(frame, ordered=True), frame.judge_score - frame.human_score
    doubled = (frame.to_numpy().T * 2).astype(int)
    assert value(found, "within_one") == pytest.approx((gap.abs() <= 1).mean())
    assert value(found, "grade_bias") == pytest.approx(gap.mean())
    assert value(found, "kappa_quadratic") == pytest.approx(
        cohen_kappa_score(*doubled, labels=range(2, 11), weights="quadratic")
    )
    if halves == "the judge":
        with pytest.raises(evalcore.InputError, match="--ordered"):
            report(frame)


def test_a_fair_judge_beside_two_raters_does_not_grade_high():
    two = GRADED.drop(columns="pred").rename(columns={"human_2": "pred"})
    bias = row(report(two, ordered=True), "grade_bias")
    assert bias["value"] == pytest.approx((two.pred - two[HUMANS[:2]].mean(axis=1)).mean())
    assert bias["low"] < 0 < bias["high"] < (two.pred - two[HUMANS[:2]].min(axis=1)).mean()


def test_the_gap_in_kappa_is_that_of_the_table_with_stray_answers_too():
    frame = pd.DataFrame({"y_true": GRADED.human_0, "a": GRADED.human_1, "b": GRADED.pred}).astype(
        str
    )
    frame.loc[:9, "a"], frame.loc[0, "b"] = "refused", "9"
    found = report(frame, ordered=True, pred=["a", "b"])
    one, other = (value(found, "kappa_quadratic", model=name) for name in "ab")
    assert value(found, "kappa_quadratic", versus="b") == pytest.approx(one - other)


def test_graded_models_are_compared_by_quadratic_kappa():
    """One is never far off, and the other is more often exact, and else wild."""
    random = np.random.default_rng(0)
    truth = random.integers(1, 6, 600)
    near = (truth + random.choice([-1, 0, 1], 600)).clip(1, 5)
    wild = np.where(random.random(600) < 0.55, truth, 6 - truth)
    frame = pd.DataFrame({"y_true": truth, "wild": wild, "near": near})
    found = report(frame, ordered=True, pred=["wild", "near"])
    one, other = (cohen_kappa_score(truth, own, weights="quadratic") for own in (wild, near))
    gap = row(found, "kappa_quadratic", versus="near")
    assert (
        gap["value"] == pytest.approx(one - other) and gap["low"] < gap["value"] < gap["high"] < 0
    )
    assert opened(frame, ordered=True, pred=["wild", "near"]).deciding == "near"
    assert opened(frame, pred=["wild", "near"]).deciding == "wild"
    review = report(frame, ordered=True, pred=["wild", "near"], baseline="near")["release"]
    assert review[0]["verdict"] == "worse"


@pytest.mark.parametrize("words", [{"pass": "yes", "fail": "no"}, {"pass": "passed"}])
@pytest.mark.parametrize("named", [None, HUMANS])
def test_a_rater_who_uses_other_words_is_named(words, named):
    clean = RATED.replace({0: "fail", 1: "pass"})
    frame = clean.assign(human_2=clean.human_2.replace(words))
    with pytest.raises(evalcore.InputError, match='Only the rater "human_2"'):
        report(frame, positive="pass", rater=named)
    mapped = report(frame, positive="pass", rater=named, map_truth={w: c for c, w in words.items()})
    assert mapped["raters"]["alpha"] == report(clean, positive="pass")["raters"]["alpha"]


def test_several_labels_in_a_cell_have_no_majority():
    lists = GRADED.replace({1: "a", 2: "b", 3: "a;b", 4: "b;c", 5: "c"})
    with pytest.raises(evalcore.InputError, match="one class in each cell"):
        report(lists)
    assert report(lists, truth="human_0", pred="pred")["task"] == "multilabel"
    assert "raters" not in report(lists.assign(y_true=lists.human_0), pred="pred")
