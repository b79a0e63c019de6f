"""Choosing rows to label, and the report on them, against a population whose labels are known."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

import evalcore
from evalcore import cli
from evalcore.design.plan import planned
from evalcore.session import sampling, undo_stack, uploads
from evalcore.session.state import Session
from evalcore.session.store import Holder
from tests.helpers import binary, file, message, multiclass, report, row, saved, value

WHOLE = binary(6000, prevalence=0.1, seed=3)
RECALL = (WHOLE.score[WHOLE.y_true == 1] >= 0.7).mean()


def command(*words):
    done = CliRunner().invoke(cli.cli, list(map(str, words)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def labelled(frame, chosen):
    frame = frame.copy()
    frame.loc[chosen.index, "y_true"] = WHOLE.y_true[chosen.index]
    for name in chosen.filter(like="sampling_"):
        frame.loc[chosen.index, name] = chosen[name]
    return frame


def filled_in(path, rows=None):
    sheet = pd.read_csv(path)
    open_rows = sheet.index[sheet.y_true.isna()][:rows]
    sheet.loc[open_rows, "y_true"] = WHOLE.y_true.to_numpy()[sheet.row[open_rows] - 2]
    sheet.to_csv(path, index=False)
    return sheet


def test_it_needs_no_truth_and_keeps_the_index():
    scored = WHOLE[["score"]].set_axis([f"c{i}" for i in WHOLE.index])
    chosen = evalcore.sample(scored, size=300, threshold=0.7, seed=1)
    assert len(chosen) == 300 and chosen.index.is_unique
    assert (chosen.score == scored.score[chosen.index]).all()
    assert (1 / chosen.sampling_probability).sum() == pytest.approx(len(scored))
    assert (chosen.score >= 0.7).mean() >= 0.29
    assert chosen.equals(evalcore.sample(scored, size=300, threshold=0.7, seed=1))
    same = evalcore.sample(pl.from_pandas(scored), size=300, threshold=0.7, seed=1)
    assert same["score"].to_list() == chosen.score.tolist()


def test_each_row_is_drawn_as_often_as_its_probability_says():
    chance = np.linspace(0.01, 0.99, 200)
    plan = planned(60, chance, (chance > 0.8) * 2, np.arange(200) % 10 > 0, {2: 0.3}, False)
    times = np.bincount(np.concatenate([plan.draw(seed) for seed in range(2000)]), minlength=200)
    assert times / 2000 == pytest.approx(plan.probabilities * plan.free, abs=0.045)


@pytest.mark.parametrize("seed", range(30))
def test_any_plan_has_its_size_and_leaves_no_row_without_a_chance(seed):
    random = np.random.default_rng(seed)
    rows, size = random.integers(12, 3000), random.integers(10, 2000)
    chance = (random.random(rows) ** 4).round(random.integers(1, 4)).clip(1e-4, 1 - 1e-4)
    free = np.append(True, random.random(rows - 1) < random.random())
    plan = planned(size, chance, (chance > 0.5) * 2, free, {2: 0.3}, bool(seed % 2))
    assert len(set(plan.draw(0))) == min(size, free.sum()) and free[plan.draw(0)].all()
    assert 0 < plan.probabilities[free].min() <= plan.probabilities[free].max() <= 1


@pytest.mark.parametrize("earlier", ["none", "complaints", "random", "a round", "a part"])
def test_the_estimate_is_unbiased_whatever_labels_were_in(earlier):
    recalls, options = [], {"unlabelled": "estimate"} if earlier == "random" else {}
    for seed in range(25):
        luck = np.random.default_rng(seed).random(len(WHOLE))
        known = {"complaints": (WHOLE.y_true == 1) & (luck < 0.4), "random": luck < 0.05}
        frame = WHOLE.assign(y_true=WHOLE.y_true.where(known.get(earlier, luck < 0)))
        if earlier == "a round":
            frame = labelled(frame, evalcore.sample(frame, 400, 0.3, seed + 100))
        chosen = evalcore.sample(frame, 400, 0.7, seed, **options)
        assert chosen.y_true.isna().all()
        frame = labelled(frame, chosen[: 250 if earlier == "a part" else None])
        result = evalcore.evaluate(frame, threshold=0.7, **options)
        recalls.append((result.value("recall"), result.value("prevalence")))
    errors = np.abs(np.mean(recalls, axis=0) - (RECALL, WHOLE.y_true.mean()))
    assert (errors < 3 * np.std(recalls, axis=0) / 5).all()


def test_a_second_small_round_does_not_widen_the_interval():
    def width(frame):
        found = row(report(frame, threshold=0.7), "prevalence")
        return found["high"] - found["low"]

    frame = WHOLE.assign(y_true=np.nan)
    first = labelled(frame, evalcore.sample(frame, 1000, 0.7))
    assert width(labelled(first, evalcore.sample(first, 100, 0.7))) < 1.03 * width(first)


def test_the_forecast_is_near_the_interval_that_comes():
    random = np.random.default_rng(0)
    score = random.beta(0.4, 3, 20_000)
    frame = pd.DataFrame({"score": score, "y_true": (random.random(20_000) < score) * 1})
    chosen = evalcore.sample(frame[["score"]], width="recall=0.1", threshold=0.3)
    assert 0.095 < chosen.attrs["widths"]["recall"] <= 0.1
    frame["sampling_probability"] = chosen.sampling_probability
    found = report(frame.assign(y_true=frame.y_true[chosen.index]), threshold=0.3)
    for metric, width in chosen.attrs["widths"].items():
        assert row(found, metric)["high"] - row(found, metric)["low"] == pytest.approx(width, 0.2)


def test_a_move_gets_most_of_the_labels():
    chosen = evalcore.sample(WHOLE[["score"]], 200, 0.7, move_to=0.6)
    assert chosen.score.between(0.6, 0.7, "left").sum() >= 118


def test_the_command_joins_by_row_number_over_two_rounds(tmp_path):
    scored, one, two = (tmp_path / f"{name}.csv" for name in ("scored", "one", "two"))
    WHOLE[["score"]].assign(note="x").to_csv(scored, index=False)
    told = command("sample", scored, "--size", 300, "--threshold", 0.7, "-o", one)
    assert "--truth-file" in told and "Recall" in told
    assert list(pd.read_csv(one)) == ["row", "score", "note", "y_true", "sampling_probability"]
    filled_in(one, 200)
    with pytest.raises(evalcore.InputError, match="may hold labels"):
        command("sample", scored, "-o", one)
    command("sample", scored, "--truth-file", one, "--size", 400, "--threshold", 0.7, "-o", two)
    assert filled_in(two).sampling_round.value_counts().to_dict() == {2: 400, 1: 200}
    found = json.loads(command("report", scored, "--truth-file", two, "--threshold", 0.7, "--json"))
    assert found["data"]["rows"] == 600 and value(found, "flagged") == (WHOLE.score >= 0.7).sum()
    assert row(found, "recall")["low"] < RECALL < row(found, "recall")["high"]
    assert not message(found, "rows_unmatched")

    WHOLE[["score"]].assign(note="x")[::-1].to_csv(scored, index=False)
    with pytest.raises(evalcore.InputError, match="other rows there"):
        report(scored, truth_file=two)


def test_a_sample_adds_to_the_labels_in_the_file(tmp_path):
    scored, sheet = tmp_path / "scored.csv", tmp_path / "to_label.csv"
    alerts = WHOLE.score >= 0.7
    WHOLE.assign(y_true=WHOLE.y_true.where(alerts)).to_csv(scored, index=False)
    command("sample", scored, "--size", 400, "--threshold", 0.7, "-o", sheet)
    assert (filled_in(sheet).score < 0.7).all()
    found = report(scored, truth_file=sheet, threshold=0.7)
    assert value(found, "precision") == pytest.approx(WHOLE.y_true[alerts].mean())
    assert row(found, "recall")["low"] < RECALL < row(found, "recall")["high"]


def test_several_classes_and_a_judge_can_be_sampled():
    classes = multiclass(rows=2000)
    chosen = evalcore.sample(classes.drop(columns="actual"), 200)
    assert list(chosen.attrs["widths"]) == ["accuracy"] and len(chosen) == 200
    verdicts = pd.DataFrame({"judge_verdict": ["pass"] * 900 + ["fail"] * 100})
    assert (
        evalcore.sample(verdicts, 100).groupby("judge_verdict").sampling_probability.nunique().max()
        == 1
    )


def test_a_judge_gives_its_true_rate_under_an_earlier_report(tmp_path):
    then = pd.DataFrame(
        {
            "y_pred": ["pass"] * 100 + ["fail"] * 100,
            "y_true": ["pass"] * 80 + ["fail"] * 110 + ["pass"] * 10,
        }
    )
    now = pd.DataFrame({"y_pred": ["pass"] * 750 + ["fail"] * 250})
    found = report(now, from_report=saved(tmp_path, then, positive="pass"))
    assert value(found, "prevalence", split="all_rows") == pytest.approx(0.75 * 0.8 + 0.25 * 0.1)


def test_a_budget_counts_the_few_rows_that_are_left_out():
    frame = WHOLE.assign(y_true=WHOLE.y_true.where(WHOLE.index % 20 > 0))
    result = evalcore.evaluate(frame, optimize="recall", subject_to="flagged<=500")
    assert 490 < (frame.score >= result.threshold).sum() <= 500


def test_typed_labels_move_the_figures_and_outlive_a_fresh_start():
    holder = Holder(uploads.drop(Session(), file(WHOLE[["score"]].assign(note="x"))))

    def step(change, *arguments):
        before = holder.session
        holder.session = undo_stack.recorded(before, change(before, *arguments))
        holder.note_labels(before)

    assert sampling.has_rows_to_label(holder.session)
    step(lambda now: sampling.wish(now, size=40, threshold="0.7"))
    step(sampling.draw)
    sheet = sampling.sheet_in(holder.session)
    assert sampling.shown_columns(sheet, sampling.pool(holder.session)) == ["row", "note"]
    for place, number in enumerate(sheet.table.cells["row"].to_pylist()):
        step(sampling.label, place, str(WHOLE.y_true[int(number) - 2]))
    assert holder.session.whole.reported.predictions.cases == 40 and not holder.closed_labels
    assert holder.session.whole.policies[0].threshold == 0.7
    step(lambda _: Session())
    (kept,) = holder.closed_labels
    again = uploads.drop(
        Session(), file(kept.content, "mine.csv"), file(WHOLE[["score"]].assign(note="x"))
    )
    assert again.whole.reported.predictions.cases == 40 and again.whole.scored.is_estimated


def sampled(tmp_path, frame, *options):
    frame.to_csv(tmp_path / "scored.csv", index=False)
    command("sample", tmp_path / "scored.csv", "--size", 300, *options, "-o", tmp_path / "s.csv")
    return tmp_path / "scored.csv", tmp_path / "s.csv"


def test_a_range_from_a_part_of_the_sample_allows_for_its_being_a_sample(tmp_path):
    scored, path = sampled(tmp_path, WHOLE[["score"]], "--threshold", 0.7)
    sheet = filled_in(path)
    sheet.assign(y_true=sheet.y_true.where(sheet.score >= 0.7)).to_csv(path, index=False)
    precision = row(report(scored, truth_file=path, threshold=0.7), "precision")
    assert precision["high"] - precision["low"] > 0.1
    assert precision["low"] < WHOLE.y_true[WHOLE.score >= 0.7].mean() < precision["high"]


def test_a_sample_with_only_its_positives_marked_is_refused(tmp_path):
    scored, path = sampled(tmp_path, WHOLE[["score"]])
    sheet = filled_in(path)
    sheet.assign(y_true=sheet.y_true.where(sheet.y_true == 1)).to_csv(path, index=False)
    with pytest.raises(evalcore.InputError, match="fill in the other class too"):
        report(scored, truth_file=path)


def test_labels_in_a_sample_count_beside_the_raters(tmp_path):
    humans = {f"human_{i}": WHOLE.y_true.where(WHOLE.index < 200) for i in (1, 2, 3)}
    scored, path = sampled(tmp_path, WHOLE[["score"]].assign(**humans))
    sheet = pd.read_csv(path)
    sheet["raters' majority"] = WHOLE.y_true.to_numpy()[sheet.row - 2]
    sheet.to_csv(path, index=False)
    assert "Only 500 of 6,000" in message(report(scored, truth_file=path), "labels_missing")


def test_the_rows_numbers_can_be_named_as_the_id(tmp_path):
    scored, path = sampled(tmp_path, WHOLE[["score"]])
    filled_in(path)
    named, unnamed = (report(scored, truth_file=path, id=name) for name in ("row", None))
    assert named["results"] == unnamed["results"]
