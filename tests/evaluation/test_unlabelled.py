"""What needs no truth counts every scored row."""

import numpy as np
import pandas as pd
import pytest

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
)


def months(rows=6000, seed=0):
    frame = binary(rows, prevalence=0.05, seed=seed, gap=3)
    dates = [f"2026-0{month}-15" for month in range(1, 5)]
    return frame.assign(
        region=np.resize(["east", "west", "north"], rows), day=np.repeat(dates, rows // 4)
    )


def audited(frame, one_in=20):
    """Every alert has a label, and a few of the rest."""
    weight = np.where(frame.score >= 0.5, 1, one_in)
    has_label = np.random.default_rng(1).random(len(frame)) < 1 / weight
    return frame.assign(y_true=frame.y_true.where(has_label)), weight, has_label


def psi(then, now):
    cuts = np.quantile(then, np.arange(1, 10) / 10, method="inverted_cdf")
    one, other = (np.bincount(np.searchsorted(cuts, s), minlength=10) / len(s) for s in (then, now))
    return ((other - one) * np.log(other / one)).sum()


def test_segments_and_periods_of_rows_without_a_truth(tmp_path):
    may, june = months(), months(seed=1).drop(columns="y_true")
    june.loc[june.region == "east", "score"] **= 0.6
    options = {"by": "region", "time": "day", "require": "flagged_share[region=*]<=0.2"}
    found = report(june, from_report=saved(tmp_path, may), **options)
    for key, column in (("segment", june.region), ("period", june.day.str[:7])):
        for name, part in june.groupby(column):
            keys = {"split": "all_rows", key: name}
            assert value(found, "flagged", **keys) == (part.score >= 0.5).sum()
            index = value(found, "population_stability_index", **keys)
            assert index == pytest.approx(psi(may.score, part.score))
    shares = (june.score >= 0.5).groupby(june.region).mean()
    assert (
        [gate["passed"] for gate in found["gates"]]
        == (shares <= 0.2).tolist()
        == [False, True, True]
    )


def test_a_segment_drifts_only_against_itself(tmp_path):
    def shifted(frame, *regions):
        return frame.assign(score=frame.score.where(~frame.region.isin(regions), frame.score**0.5))

    earlier = saved(tmp_path, shifted(months(), "east"), by="region")
    june = months(seed=1).drop(columns="y_true")
    assert "segment_drifted" not in codes(
        report(shifted(june, "east"), from_report=earlier, by="region")
    )
    said = message(
        report(shifted(june, "east", "west"), from_report=earlier, by="region"), "segment_drifted"
    )
    assert '"west"' in said and '"east"' not in said


def test_labels_that_thin_out_change_no_share_flagged():
    frame = months()
    late = frame.day >= "2026-03"
    frame["y_true"] = frame.y_true.where(~late | (audited(frame)[2] & (frame.day < "2026-04")))
    found = report(frame, time="day", unlabelled="drop")
    for period, part in frame.groupby(frame.day.str[:7]):
        share = pytest.approx((part.score >= 0.5).mean())
        assert value(found, "flagged_share", period=period, split="all_rows") == share
        assert period == "2026-04" or value(found, "flagged_share", period=period) == share
    assert b"share flagged is clearly" not in files.render(
        opened(frame, time="day", unlabelled="drop"), ".md"
    )


@pytest.mark.parametrize("how", ["on every row", "on the labelled", "rescaled"])
def test_sampling_weights_are_not_counted_on_the_rows_that_they_stand_for(how, tmp_path):
    whole = months(20_000)
    frame, weight, has_label = audited(whole)
    given = {"on the labelled": np.where(has_label, weight, np.nan), "rescaled": weight / 7}
    frame["sample_weight"] = given.get(how, weight)
    found = report(frame, require=["flagged_share<=0.05", "recall>=0.5"])
    assert found["data"]["all_rows"] == len(frame)
    assert found["gates"][0]["value"] == pytest.approx((whole.score >= 0.5).mean())
    assert [gate["passed"] for gate in found["gates"]] == [False, True]
    recall = row(found, "recall")
    assert recall["low"] < (whole.score[whole.y_true == 1] >= 0.5).mean() < recall["high"]
    later = report(frame.drop(columns="y_true"), from_report=saved(tmp_path, frame))
    assert later["data"]["all_rows"] == len(frame)


def test_weights_that_say_how_much_a_row_matters_count_on_every_row():
    random, frame = np.random.default_rng(2), months()
    frame["sample_weight"] = random.lognormal(size=len(frame))
    frame["y_true"] = frame.y_true.where(random.random(len(frame)) < 0.6)
    share = np.average(frame.score >= 0.5, weights=frame.sample_weight)
    assert value(report(frame), "flagged_share", split="all_rows") == pytest.approx(share)


def test_answers_and_labels_are_counted_by_segment_too(tmp_path):
    region = np.resize(["east", "west"], 300)
    classes, labels = multiclass(rows=300).assign(region=region), multilabel().assign(region=region)
    earlier = saved(tmp_path, classes, min_confidence=0.7, per_class=True)
    found = report(classes.drop(columns="actual"), from_report=earlier, by="region")
    answered = classes.filter(like="p_").max(axis=1)[region == "east"] >= 0.7
    assert value(found, "coverage", split="all_rows", segment="east") == answered.mean()
    scores = pd.concat([labels.filter(like="p_"), labels.region], axis=1)
    found = report(scores, from_report=saved(tmp_path, labels), by="region")
    flagged = value(found, "flagged", split="all_rows", segment="west", class_="true_b")
    assert flagged == (labels.p_b[region == "west"] >= 0.5).sum()


def test_a_row_with_neither_truth_nor_weight_changes_no_reading():
    frame = months().assign(sample_weight=lambda f: np.where(f.score >= 0.5, 50.0, 2.0))
    frame.loc[0, ["y_true", "sample_weight"]] = np.nan
    east = frame[1:][frame[1:].region == "east"]
    share = value(report(frame, by="region"), "flagged_share", segment="east")
    assert share == pytest.approx(np.average(east.score >= 0.5, weights=east.sample_weight))


def test_the_selection_ratio_counts_every_row_and_every_group():
    frame = months()
    frame.loc[frame.region == "east", "score"] **= 0.5
    frame["y_true"] = audited(frame)[0].y_true.where(frame.region != "north")
    found = report(
        frame, by="region", unlabelled="estimate", require="selection_ratio[region=*]>=0.8"
    )
    shares = (frame.score >= 0.5).groupby(frame.region).mean()
    values = sorted(gate["value"] for gate in found["gates"])
    assert values == pytest.approx(sorted(shares / shares.max()))


def test_a_gate_on_every_group_fails_for_one_without_labels():
    frame = months().assign(y_true=lambda f: f.y_true.where(f.region != "north"))
    gates = report(frame, by="region", unlabelled="drop", require="recall[region=*]>=0.1")["gates"]
    assert {g["where"]: g["passed"] for g in gates} == {
        f'in region "{name}"': name != "north" for name in ("east", "west", "north")
    }


def test_a_limit_and_its_groups_count_the_same_rows_however_few_are_blank():
    frame = months().assign(y_true=lambda f: f.y_true.where(f.index % 25 > 0))
    whole, *groups = report(frame, by="region", require=["flagged<=9", "flagged[region=*]<=9"])[
        "gates"
    ]
    assert whole["value"] == sum(g["value"] for g in groups) == (frame.score >= 0.5).sum()
    restated = report(frame, by="region", prevalence=0.5, require="flagged_share[region=*]<=0.3")
    assert not any(gate["passed"] for gate in restated["gates"])


@pytest.mark.parametrize("hidden", [[], ["y_true"]])
def test_a_band_of_numbers_is_set_against_itself_with_labels_or_without(hidden, tmp_path):
    random = np.random.default_rng(0)
    may, june = (months(seed=s).assign(age=random.uniform(18, 80 + s, 6000)) for s in (0, 1))
    june.loc[june.age < 28, "score"] **= 0.3
    gates = ["population_stability_index[age=*]<=0.1", "population_stability_index<=0.25"]
    found = report(
        june.drop(columns=hidden),
        from_report=saved(tmp_path, may, by="age"),
        by="age",
        require=gates,
    )
    assert [gate["passed"] for gate in found["gates"]] == [False, True, True, True, True, True]
    assert '"under ' in message(found, "segment_drifted")


def test_a_cluster_has_a_truth_if_any_of_its_rows_has():
    frame = binary(600).assign(patient=np.arange(600) // 2)
    frame["y_true"] = frame.y_true.where(frame.index % 2 == 1)
    assert "labels_missing" not in codes(report(frame, cluster="patient", per_cluster="max"))


@pytest.mark.parametrize(("has_truth", "outcome"), [(True, "missed"), (False, "can't be told")])
def test_then_and_now_says_what_became_of_the_goal(tmp_path, has_truth, outcome):
    earlier = saved(tmp_path, months(), optimize="precision", subject_to="recall>=0.8")
    june = binary(3000, prevalence=0.05, seed=1, gap=0.5)
    june = opened(june if has_truth else june.drop(columns="y_true"), from_report=earlier)
    written = files.render(june, ".md").decode()
    assert f"| The goal | chosen for it | {outcome} |" in written
    assert "The goal is recall at least 0.8." in written
    assert "| Rows | 6,000 | 3,000 |" in written
    assert ("estimated now" in written) != has_truth


def test_then_and_now_counts_labels_and_not_what_they_stand_for(tmp_path):
    (may, _, in_may), (june, _, in_june) = (audited(months(seed=seed)) for seed in (0, 1))
    earlier = saved(tmp_path, may, unlabelled="estimate")
    written = files.render(opened(june, from_report=earlier), ".md").decode()
    assert f"| Rows with a truth | {in_may.sum():,} | {in_june.sum():,} |" in written
