"""The figures are for the rows that the policy acts on, however few of them have a label."""

import io

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score, recall_score

import evalcore
from benchmarks import few_labels
from evalcore.blocks import figure_cell
from evalcore.errors import InputError, Question
from evalcore.report import files
from evalcore.topics import standard_tables
from evalcore.topics.thresholds import threshold
from tests.helpers import (
    binary,
    cells,
    codes,
    counted,
    multiclass,
    multilabel,
    opened,
    report,
    row,
    saved,
    value,
)

WHOLE = binary(20_000, prevalence=0.08, gap=2.2).assign(region=np.resize(["a", "b"], 20_000))
FLAGS = WHOLE.score >= 0.5
LUCK = np.random.default_rng(5).random(len(WHOLE))
CHANCE = np.where(WHOLE.score >= 0.7, 1, 0.05)


def labelled(rows, frame=WHOLE, truth="y_true"):
    return frame.assign(**{truth: frame[truth].where(rows)})


AUDIT = labelled(LUCK < CHANCE)


def covers(found, truth):
    return found["low"] < truth < found["high"]


def test_an_audit_is_asked_about_with_each_answer_s_result():
    with pytest.raises(Question, match="--unlabelled") as asked:
        report(AUDIT)
    evidence = {a.options["unlabelled"]: a.evidence for a in asked.value.answers}
    seen = AUDIT.dropna()
    assert f"{recall_score(seen.y_true, seen.score >= 0.5):.3f}" in evidence["drop"]


@pytest.mark.parametrize("source", [lambda frame: frame, duckdb.from_df])
@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (AUDIT, {"unlabelled": "estimate"}),
        (AUDIT.assign(sampling_probability=CHANCE), {}),
        (AUDIT.assign(sampling_probability=np.where(LUCK < CHANCE, CHANCE, np.nan)), {}),
        (labelled(LUCK < 0.1), {}),
    ],
)
def test_the_estimates_are_for_all_the_rows(frame, options, source):
    found = report(source(frame), by="region", cost_fp=1, cost_fn=9, **options)
    tp, fp, fn, tn = cells(found)
    assert (tp + fp, fn + tn) == pytest.approx((FLAGS.sum(), (~FLAGS).sum()))
    assert value(found, "cost") == pytest.approx(fp + 9 * fn)
    assert covers(row(found, "recall"), recall_score(WHOLE.y_true, FLAGS))
    assert covers(row(found, "precision"), precision_score(WHOLE.y_true, FLAGS))
    assert covers(row(found, "prevalence"), WHOLE.y_true.mean())
    assert sum(cells(found, segment="a")[:2]) == pytest.approx(FLAGS[WHOLE.region == "a"].sum())
    assert "labels_missing" in codes(found) and "rows_dropped" not in codes(found)


def test_the_estimate_is_begg_and_greenes_s_for_predicted_classes():
    frame = labelled(np.where(FLAGS, 0.4, 0.04) > LUCK).assign(score=FLAGS * 1)
    frame = frame.rename(columns={"score": "predicted"})
    rates = frame.groupby("predicted").y_true.mean()
    hits, misses = rates[1] * FLAGS.sum(), rates[0] * (~FLAGS).sum()
    found = report(frame, unlabelled="estimate")
    assert value(found, "recall") == pytest.approx(hits / (hits + misses))


def test_a_budget_counts_every_row():
    result = evalcore.evaluate(labelled(LUCK < 0.2), optimize="recall", subject_to="flagged<=1000")
    assert 900 < (WHOLE.score >= result.threshold).sum() == result.value("flagged") <= 1000


def test_a_guarantee_is_refused():
    with pytest.raises(InputError, match="no guarantee"):
        report(AUDIT, unlabelled="estimate", subject_to="recall>=0.9", guarantee=0.95)


def test_the_other_answers():
    assert cells(report(AUDIT, unlabelled="negative")) == counted(AUDIT.y_true == 1, FLAGS)
    seen = AUDIT.dropna()
    assert cells(report(AUDIT, unlabelled="drop")) == counted(seen.y_true, seen.score >= 0.5)
    blank = AUDIT.y_true.isna()
    ends = [recall_score(AUDIT.y_true.mask(blank, fill * 1), FLAGS) for fill in (~FLAGS, FLAGS)]
    gates = [f"recall>={ends[0] - 0.001}", f"recall>={ends[0] + 0.001}"]
    found = report(AUDIT, unlabelled="unknown", require=gates)
    assert [row(found, "recall")[end] for end in ("value", "low", "high")] == [
        None,
        *map(pytest.approx, ends),
    ]
    assert [gate["passed"] for gate in found["gates"]] == [True, False]


def test_with_labels_on_the_alerts_alone_only_their_figures_are_known(tmp_path):
    alerts, earlier = labelled(FLAGS), saved(tmp_path, binary(2000))
    for options in ({}, {"from_report": earlier}, {"by": "region"}):
        evaluation = opened(alerts, **options)
        assert all(files.render(evaluation, suffix) for suffix in (".html", ".md", ".xlsx"))
        found = report(alerts, **options)
        assert value(found, "precision") == pytest.approx(precision_score(WHOLE.y_true, FLAGS))
        unknown = ("recall", "roc_auc", "average_precision", "f1", "brier", "ks", "recall_ratio")
        labels = (r for r in found["results"] if r.get("split") != "all_rows")
        assert {r["value"] for r in labels if r["metric"] in unknown} == {None}
    assert np.isnan(evalcore.evaluate(alerts).value("recall"))
    with pytest.raises(InputError, match="No label stands for"):
        report(alerts, optimize="f1")


def test_labels_that_follow_the_predicted_class():
    whole = multiclass(rows=12_000)
    predicted = whole.filter(like="p_").idxmax(axis=1).str[2:]
    frame = labelled(LUCK[:12_000] < np.where(predicted == "cat", 1, 0.1), whole, "actual")
    with pytest.raises(Question):
        report(frame)
    recall = row(report(frame, unlabelled="estimate"), "recall", class_="cat")
    assert covers(recall, (predicted[whole.actual == "cat"] == "cat").mean())


def test_labels_that_are_not_in_yet_get_the_date_up_to_which_they_are():
    days = np.datetime64("2025-01-01") + np.arange(len(WHOLE)) // 50
    is_late = days >= np.datetime64("2025-10-01")
    frame = labelled(~is_late | ((WHOLE.y_true == 1) & (LUCK < 0.5))).assign(
        opened=days.astype(str)
    )
    with pytest.raises(Question, match="--where 'opened<2025-10-01'"):
        report(frame)
    found = report(frame, where="opened<2025-10-01")
    assert cells(found) == counted(WHOLE.y_true[~is_late], FLAGS[~is_late])


@pytest.mark.parametrize("seed", range(5))
def test_a_few_blanks_at_random_change_nothing(seed):
    frame = labelled(np.random.default_rng(seed).random(len(WHOLE)) > 0.05 * seed + 0.001)
    assert cells(report(frame)) == cells(report(frame.dropna()))


@pytest.mark.slow
def test_the_intervals_cover_when_the_model_misses_some_positives(monkeypatch):
    monkeypatch.setattr(few_labels, "DRAWS", 100)
    for line in few_labels.coverage(few_labels.POPULATIONS[3:]):
        assert min(float(share[:-1]) for share in list(line.values())[2:]) >= 89


@pytest.mark.parametrize(
    "limit", [{"require": "fn<=400"}, {"optimize": "recall", "subject_to": "fp<=900"}]
)
def test_a_limit_on_a_total_is_never_met_by_leaving_rows_out(limit):
    with pytest.raises(InputError, match="--unlabelled estimate"):
        report(labelled(LUCK < 0.6), **limit)


def test_a_segment_with_fewer_labels_counts_in_full_and_one_with_none_is_unknown():
    is_b = WHOLE.region == "b"
    whole = WHOLE.assign(score=WHOLE.score.where(~is_b, WHOLE.score.to_numpy()[::-1]))
    thin = labelled(np.where(is_b, 0.05, 0.5) > LUCK, whole)
    recall = row(report(thin, by="region", unlabelled="estimate"), "recall")
    assert covers(recall, recall_score(whole.y_true, whole.score >= 0.5))
    assert value(report(labelled((LUCK < 0.3) & ~is_b, whole), by="region"), "recall") is None


def test_bands_differences_and_the_threshold_table_count_the_same_rows():
    frame = AUDIT.assign(old=(WHOLE.score + LUCK[::-1]) / 2)
    options = {"score": ["score", "old"], "unlabelled": "estimate"}
    found = report(frame, baseline="old", **options)
    gap = value(found, "flagged", model="score", versus="old")
    assert gap == FLAGS.sum() - (frame.old >= 0.5).sum()
    recalls = [value(found, "recall", model=model) for model in ("score", "old")]
    assert value(found, "recall", model="score", versus="old") == pytest.approx(
        np.subtract(*recalls)
    )
    band = report(AUDIT, unlabelled="estimate", threshold=0.6, lower_threshold=0.2)
    assert value(band, "cleared") == pytest.approx((WHOLE.score < 0.2).sum())
    table = pd.read_csv(io.BytesIO(files.render(opened(AUDIT, unlabelled="estimate"), ".csv")))
    for line in table[1::100].itertuples():
        assert line.flagged == pytest.approx((WHOLE.score >= float(line.threshold)).sum())


@pytest.mark.parametrize("kind", ["one class", "labels", "clusters"])
def test_clearly_uneven_labels_are_never_left_out_unasked(kind):
    """Even where an estimate is not possible, or the rows are too few to show a difference."""
    frame, options = binary(400, prevalence=0.1), {}
    if kind == "labels":
        frame = multilabel(rows=400)
    elif kind == "clusters":
        frame = pd.concat([frame.assign(unit=frame.index)] * 2, ignore_index=True)
        options = {"cluster": "unit", "per_cluster": "max"}
    truth, score = list(frame.filter(like="true")), frame.filter(regex="score|p_a").iloc[:, 0]
    luck = np.resize(LUCK[:400], len(frame))

    def with_labels(rows):
        return frame.assign(**{name: frame[name].where(rows) for name in truth})

    uneven = with_labels((score >= 0.5) | (luck < 0.55))
    with pytest.raises(Question, match="verification bias") as asked:
        report(uneven, **options)
    answers = [answer.options["unlabelled"] for answer in asked.value.answers]
    assert ("estimate" in answers) == (kind == "one class")
    for answer in answers:
        assert report(uneven, unlabelled=answer, **options)["results"]
    assert "labels_missing" in codes(report(with_labels(luck < 0.7), **options))


def test_one_labels_uneven_blanks_and_one_answers_are_asked_about():
    frame = multilabel(rows=400)
    one_label = frame.assign(true_a=frame.true_a.where((frame.p_a > 0.5) | (LUCK[:400] < 0.1)))
    classes = multiclass(rows=600).assign(pred=lambda f: f.filter(like="p_").idxmax(axis=1).str[2:])
    one_answer = labelled((classes.pred == "cat") | (LUCK[:600] < 0.5), classes, "actual")
    for table in (one_label, one_answer[["actual", "pred"]]):
        with pytest.raises(Question, match="verification bias"):
            report(table)


def test_an_estimate_has_one_interval_and_looks_estimated_in_every_table():
    evaluation = opened(AUDIT, unlabelled="estimate", cost_fp=1, cost_fn=5)
    model = evaluation.of(evaluation.reported, "score")
    lines = {line[0]: line[1] for line in standard_tables.diagnostic(model, ()).rows}
    assert lines["Recall (sensitivity)"] == figure_cell("recall", model.headline["recall"])
    grid = threshold.side_by_side(model, {"here": model.point.policy})
    rough = {name for name, cell in zip(grid.header, *grid.rows, strict=True) if "≈" in cell}
    assert {"TP", "FP", "FN"} <= rough and figure_cell("cost", model.headline["cost"])[0][0] == "≈"


@pytest.mark.parametrize("frame", [AUDIT, labelled(LUCK < 0.03)])
def test_a_lower_threshold_never_finds_fewer_positives(frame):
    evaluation, thresholds = opened(frame, unlabelled="estimate"), np.linspace(1, 0, 300)
    counts = evaluation.of(evaluation.reported, "score").point.tally.at(thresholds)
    assert counts.flagged == pytest.approx([(WHOLE.score >= t).sum() for t in thresholds], abs=1e-5)
    assert min(np.diff(counts.tp).min(), np.diff(counts.fp).min()) > -1e-5
    assert np.ptp(counts.positives) < 1e-5


def test_rows_just_under_an_audits_edge_are_not_taken_for_alerts():
    population, covered = few_labels.POPULATIONS[0], 0
    actual, scores = population.draw(np.random.default_rng(0), 10**6)
    truth = precision_score(actual, scores >= 0.35)
    for seed in range(1, 101):
        random = np.random.default_rng(seed)
        actual, scores = population.draw(random, 20_000)
        seen = (scores >= 0.5) | (random.random(20_000) < 0.025)
        table = {"y_true": np.where(seen, actual, np.nan), "score": scores}
        evaluation = opened(table, unlabelled="estimate", threshold=0.35)
        covered += (
            not evaluation.of(evaluation.reported, "score").headline["precision"].excludes(truth)
        )
    assert covered >= 93


def test_a_sample_without_a_negative_still_has_intervals():
    frame = binary(2000)
    drawn = (frame.y_true == 1) & (np.random.default_rng(0).random(2000) < 0.1)
    frame = frame.assign(y_true=frame.y_true.where(drawn), sampling_probability=0.1)
    precision = row(report(frame, unlabelled="estimate"), "precision")
    assert precision["low"] < precision["value"] == precision["high"] == 1
