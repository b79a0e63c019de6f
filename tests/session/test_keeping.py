"""Nothing that a person has set is lost, or changes without a word."""

from dataclasses import replace

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from evalcore.loading.file import File
from evalcore.loading.file_sets import Role
from evalcore.report.json_format import as_json, document
from evalcore.report.writers.spreadsheets import as_csv
from evalcore.session import forms, freezing, relabelling, roles, undo_stack, uploads
from evalcore.session.state import Session
from evalcore.session.store import Holder, Store
from evalcore.stats.thresholds.goals import parse_goal
from evalcore.topics.thresholds import threshold
from tests.helpers import PAYMENTS, TWENTY, binary, codes, file, holding, multiclass, value


def worked_on():
    session = holding(PAYMENTS)
    session = forms.pin(forms.set_threshold(session, "boosted", 0.3), "boosted")
    session = forms.set_costs(freezing.freeze(session), cost_fp=5, cost_fn=200, cost_unit="€")
    session = forms.set_goal(session, "boosted", parse_goal("cost", ["flagged<=100"]))
    return forms.change(freezing.freeze(session), notes="For Tuesday")


@pytest.mark.parametrize("order", ["together", "report first", "data first"])
def test_a_report_and_its_file_restore_the_session(order):
    before = worked_on()
    files = [
        File(as_json(before.evaluation).encode(), "r.json"),
        File(PAYMENTS.read_bytes(), PAYMENTS.name),
    ]
    files = files[::-1] if order == "data first" else files
    after = Session()
    for dropped in [files] if order == "together" else [[own] for own in files]:
        after = uploads.drop(after, *dropped)
    assert document(after.evaluation) == document(before.evaluation)
    assert after.evaluation.pins == before.evaluation.pins and after.evaluation.tested
    assert after.evaluation.goal == before.evaluation.goal
    assert after.evaluation.seen_on_test == before.evaluation.seen_on_test != ()


def test_a_report_restores_its_work_only_once():
    earlier = File(as_json(worked_on().evaluation).encode(), "r.json")
    session = uploads.drop(Session(), earlier, File(PAYMENTS.read_bytes(), PAYMENTS.name))
    session = forms.set_costs(session, cost_fp=7)
    for role in (Role.UNUSED, Role.OWN):
        session = uploads.set_roles(session, {earlier: role})
    assert session.evaluation.settings.cost_fp == 7
    assert session.evaluation.settings.notes == "For Tuesday"


@pytest.mark.parametrize("name", ["a.json", "z.json"])
def test_a_second_report_of_the_same_file_is_the_one_to_go_on_from(name):
    session = holding(TWENTY, threshold=0.3)
    later = as_json(forms.set_threshold(session, "score", 0.7).evaluation).encode()
    session = uploads.drop(replace(session, notices=()), File(later, name))
    assert session.evaluation.choices["score"].policy.threshold == 0.7
    assert session.evaluation.saved is None and name in session.notices[0]


def test_loading_a_file_can_be_undone():
    before = replace(worked_on(), subject="linear")
    loaded = undo_stack.recorded(
        before, uploads.drop(before, File(b"y,score\n1,0.9\n0,0.2\n", "b.csv"))
    )
    assert loaded.subject is None and not loaded.evaluation.pins
    assert document(undo_stack.undo(loaded).evaluation) == document(before.evaluation)
    assert document(undo_stack.redo(undo_stack.undo(loaded)).evaluation) == document(
        loaded.evaluation
    )


def test_undo_goes_one_change_at_a_time_and_a_new_change_ends_redo():
    session = holding(binary())
    for typed in ("0.3", "0.3", "0.6", "0.7"):
        session = undo_stack.recorded(session, forms.set_threshold(session, "score", typed))
    seen = []
    while session.past:
        session = undo_stack.undo(session)
        seen.append(session.evaluation.policies[0].threshold)
    assert seen == [0.6, 0.3, 0.5] and undo_stack.undo(session) is session
    assert not undo_stack.recorded(session, forms.pin(session, "score")).future


def test_a_target_outlives_a_nudge_and_loading_the_file_again():
    goal = parse_goal("precision", ["recall>=0.93"])
    session = forms.set_goal(holding(binary()), "score", goal)
    nudged = forms.set_threshold(session, "score", "0.4")
    assert forms.set_mode(nudged, "score", "target").evaluation.goal == goal
    again = uploads.drop(session, File(binary(500).to_csv(index=False).encode(), "file.csv"))
    assert again.evaluation.goal == goal and again.evaluation.choosing.predictions.cases == 500


def test_every_goal_on_offer_keeps_the_limit_on_alerts():
    session = worked_on()
    scores = session.evaluation.choosing.analyses["boosted"].detector.scores
    offered = forms.offered(session, "boosted")
    assert "cost" in {goal.objective.name for goal in offered}
    assert all((scores >= policy.threshold).sum() <= 100 for policy in offered.values())
    back = forms.set_mode(forms.set_mode(session, "boosted", "hand"), "boosted", "cost")
    assert back.evaluation.goal == session.evaluation.goal


def test_a_fixed_cost_comes_back():
    session = forms.set_costs(worked_on(), cost_fn="amount")
    assert forms.set_costs(session, cost_fn="").evaluation.settings.cost_fn == 200


def test_a_wrong_guess_is_corrected_in_one_choice():
    frame = binary().rename(columns={"y_true": "bought"}).assign(label=binary(seed=1).y_true)
    session = holding(frame)
    assert roles.in_force(session).truth == ("label",)
    assert "stays the truth" in roles.assign(session, "truth", []).notices[-1]
    corrected = roles.assign(session, "truth", ["bought"])
    assert value(document(corrected.evaluation), "roc_auc") == pytest.approx(
        roc_auc_score(frame.bought, frame.score)
    )
    pair = holding(pd.DataFrame({"actual": list("abcabc"), "predicted": list("abcaac")}))
    swapped = roles.in_force(roles.assign(pair, "truth", ["predicted"]))
    assert (swapped.truth, swapped.pred) == (("predicted",), ("actual",))


@pytest.mark.parametrize("both_columns", [True, False])
def test_another_positive_class_takes_that_classes_probability(both_columns):
    one, other = binary(), binary().assign(score=lambda f: f.score**2)
    frame = pd.DataFrame({"y_true": one.y_true, "prob_1": one.score})
    if both_columns:
        frame = frame.drop(columns="prob_1").assign(
            a_prob_0=1 - one.score,
            a_prob_1=one.score,
            b_prob_0=1 - other.score,
            b_prob_1=other.score,
        )
    session = holding(frame) if both_columns else roles.assign(holding(frame), "score", ["prob_1"])
    session = forms.set_threshold(session, session.evaluation.models[0], 0.7)
    session = roles.set_positive(session, "0")
    for model in session.evaluation.models:
        assert value(document(session.evaluation), "roc_auc", model=model) == pytest.approx(
            roc_auc_score(one.y_true, one.score)
        )
    assert any("threshold 0.7" in waiting.what for waiting in session.outcome.waiting)


def test_a_test_file_keeps_the_split_and_the_pins_and_is_read_on_its_own():
    frame = binary(300).assign(split=["train", "validation", "test"] * 100)
    first = File(b"Title,,\n" + frame.to_csv(index=False).encode(), "first.csv")
    session = roles.say(uploads.drop(Session(), first), header_row=2)
    session = forms.pin(roles.say(session, split="split"), "score")
    later = binary(80, seed=3)
    session = uploads.add(
        session, file(later.rename(columns={"score": "prob"}), sep=";"), role=Role.TEST
    )
    question = session.pending.error
    session = roles.answer(
        session, question, next(a for a in question.answers if a.label == "prob")
    )
    told, valid = document(freezing.freeze(session).evaluation), frame[frame.split == "validation"]
    for split, rows in (("validation", valid), ("test", later)):
        assert value(told, "roc_auc", split=split) == pytest.approx(
            roc_auc_score(rows.y_true, rows.score)
        )
    assert len(session.evaluation.pins) == 1


def test_a_frozen_result_outlives_a_change_that_leaves_its_policies():
    session = roles.say(worked_on(), encoding="utf-8")
    assert session.evaluation.tested and session.evaluation.pins
    changed = roles.assign(session, "score", ["linear"])
    assert not changed.evaluation.tested and not changed.evaluation.pins
    back = roles.assign(changed, "score", ["boosted", "linear"])
    assert back.evaluation.tested and back.evaluation.pins == session.evaluation.pins


def test_the_store_is_bounded_and_forgets():
    now = [0.0]
    store = Store(most_sessions=2, clock=lambda: now[0])
    holders = [Holder(holding(TWENTY)) for _ in range(3)]
    for holder in holders:
        store.touch(holder)
    assert [store.claim(h.ticket) is h for h in holders] == [False, True, True]
    assert holders[0].session.inputs is None and "make room" in holders[0].session.notices[0]
    copy = store.claim(holders[1].ticket, copy=True)
    assert copy.session is holders[1].session and copy.ticket != holders[1].ticket
    now[0] = 25 * 3600
    assert store.claim(holders[2].ticket).session.inputs is holders[2].session.inputs is None
    small, pair = Store(most_bytes=1000), [Holder(holding(binary())) for _ in range(2)]
    for holder in pair:
        small.touch(holder)
    assert [holder.session.inputs is None for holder in pair] == [True, False]


def test_a_goal_under_the_lower_threshold_takes_it_down_with_a_word():
    session = holding(binary(), threshold=0.8, lower_threshold=0.7)
    session = forms.set_goal(session, "score", parse_goal("precision", ["recall>=0.95"]))
    (band,) = session.evaluation.policies
    assert band.thresholds[0] == band.thresholds[1] < 0.7
    assert "nobody is reviewed" in session.outcome.waiting[-1].reason
    assert forms.set_mode(session, "score", "hand").evaluation.policies[0].thresholds == (0.8, 0.7)


def test_pins_and_best_thresholds_follow_the_band():
    frame = binary(400)
    session = forms.set_band(holding(frame), True)
    for lower in (0.1, 0.3):
        session = forms.set_threshold(session, "score", lower, "lower_threshold")
        session = forms.pin(session, "score")
    (grid,) = threshold.pinned(
        session.evaluation.of(session.evaluation.choosing, "score"), list(session.evaluation.pins)
    )
    reviewed = [int(row[grid.header.index("Reviewed rows")]) for row in grid.rows]
    assert reviewed == [frame.score.between(t, 0.5, inclusive="left").sum() for t in (0.1, 0.3)]
    session = forms.set_costs(session, cost_fp=4, cost_fn=10, cost_review=1)
    offered = forms.offered(session, "score")
    assert parse_goal("cost") in offered
    for goal, policy in offered.items():
        assert forms.set_goal(session, "score", goal).evaluation.policies == (policy,)


def test_a_target_and_a_limit_outlive_a_look_at_best_f1():
    target = parse_goal("precision", ["recall>=0.93"])
    session = forms.set_goal(worked_on(), "boosted", target)
    session = forms.set_mode(session, "boosted", "f1")
    assert forms.set_mode(session, "boosted", "target").evaluation.goal == target
    assert forms.set_mode(session, "boosted", "cost").evaluation.goal == worked_on().evaluation.goal


def test_a_correction_leaves_a_class_threshold_and_the_rows_in_view():
    frame = multiclass().assign(split=["validation", "test"] * 75)
    session = forms.look_at(holding(frame), "cat")
    session = forms.set_threshold(session, session.evaluation.deciding, "0.3")
    session = replace(freezing.freeze(session), show_test=True)
    after = relabelling.relabel(session, {1: "dog" if frame.actual[1] != "dog" else "fox"})
    assert after.evaluation.policies[0].threshold == 0.3
    assert after.shown(after.evaluation).name == "test"


def test_earlier_corrections_join_the_present_ones_and_each_can_be_undone():
    frame = binary().assign(id=range(200))
    flipped = {row: str(1 - frame.y_true[row]) for row in (3, 7)}
    earlier = relabelling.held(relabelling.relabel(holding(frame), {3: flipped[3]}))
    session = relabelling.relabel(holding(frame), {7: flipped[7]})
    session = uploads.drop(session, File(as_csv(earlier.as_rows("y_true")), "corrections.csv"))
    assert sorted(row for row, *_ in relabelling.changed(session)) == [3, 7]
    session = relabelling.relabel(session, {row: str(frame.y_true[row]) for row in flipped})
    assert "labels_corrected" not in codes(document(session.evaluation))


def test_setting_the_positive_class_back_sets_the_score_back():
    start = holding(binary().rename(columns={"score": "prob_1"}))
    back = roles.set_positive(roles.set_positive(start, "0"), "1")
    assert document(back.evaluation)["results"] == document(start.evaluation)["results"]


def test_an_answer_is_for_its_own_question_alone():
    session = uploads.drop(
        Session(), File(b"truth,a,b\nham,0.1,0.2\nspam,0.9,0.3\nham,0.6,0.7\n", "a")
    )
    question = session.pending.error
    once = roles.answer(session, question, question.answers[0])
    assert roles.answer(once, question, question.answers[1]) is once


def test_starting_afresh_can_be_undone():
    before = worked_on()
    back = undo_stack.undo(undo_stack.recorded(before, Session()))
    assert document(back.evaluation) == document(before.evaluation)


def test_the_test_rows_come_back_when_they_are_no_longer_chosen_on():
    session = holding(binary(400).assign(split=["validation", "test"] * 200))
    both = roles.set_marks(session, "choose_on", ["validation", "test"])
    back = roles.set_marks(both, "choose_on", ["validation"])
    assert [len(s.whole.dataset.subsets) for s in (session, both, back)] == [2, 1, 2]
