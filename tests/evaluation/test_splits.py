import numpy as np
import pandas as pd
import pytest

from evalcore import InputError
from evalcore.errors import Question
from evalcore.evaluation import input_rows
from evalcore.topics.groups.segments import segment_verdict
from tests.helpers import binary, cells, codes, counted, multiclass, opened, report, row, value

VALID, TEST = binary(400, seed=1), binary(200, seed=2)
BOTH = pd.concat([VALID.assign(part="valid"), TEST.assign(part="test")])
GOAL = {"optimize": "precision", "subject_to": "recall>=0.8"}


def message(document, code):
    return next(f["message"] for f in document["findings"] if f["code"] == code)


def test_the_threshold_is_chosen_on_validation_and_frozen_for_test():
    threshold = value(report(VALID, **GOAL), "threshold")
    for found in (report(BOTH, split="part", **GOAL), report(VALID, test=TEST, **GOAL)):
        assert cells(found, split="test") == counted(TEST.y_true, TEST.score >= threshold)
        assert "chosen_on_same_data" not in codes(found)


def test_a_miss_on_test_says_whether_chance_explains_it():
    far = report(VALID, test=TEST.assign(score=TEST.score / 2), **GOAL)
    assert "more than chance" in message(far, "missed_on_test")
    near = report(VALID, test=VALID.assign(score=(VALID.score - 0.02).clip(0)), **GOAL)
    assert "chance alone can explain" in message(near, "missed_on_test")


def test_a_limit_on_a_count_is_judged_as_a_share():
    (check,) = report(VALID, test=TEST, subject_to="flagged<=100")["checks"]
    assert (
        check["bound"] == 50
        and check["asked_bound"] == 100
        and check["passed"] == (check["value"] <= 50)
    )


@pytest.mark.parametrize("pair", [("no", "Yes"), (False, True), (-1, 1)])
def test_a_test_file_may_write_the_same_two_classes_another_way(pair):
    found = report(VALID, test=TEST.assign(y_true=np.array(pair)[TEST.y_true]))
    assert cells(found, split="test") == counted(TEST.y_true, TEST.score >= 0.5)
    assert list(found["data"]["classes"]) == ["0", "1"]


def test_new_labels_in_a_test_file_are_named():
    pending = TEST.assign(y_true=["pending"] * 5 + list(TEST.y_true[5:]))
    with pytest.raises(Question, match='What is "pending"'):
        report(VALID, test=pending)
    with pytest.raises(InputError, match='What is "spam"'):
        report(VALID, test=TEST.assign(y_true=np.where(TEST.y_true, "spam", "ham")))


def test_scores_on_another_scale_are_noticed():
    with pytest.raises(InputError, match="threshold is for probabilities"):
        report(VALID, test=TEST.assign(score=TEST.score * 100))
    assert "constant_scores" in codes(report(VALID, test=TEST.assign(score=0.5)))


def test_rows_in_neither_split_are_counted():
    assert "rows_outside_splits" not in codes(report(BOTH, split="part"))
    frame = pd.concat([BOTH, TEST[:3].assign(part=""), TEST[:5].assign(part="tset")])
    with pytest.raises(InputError, match="What are those") as asked:
        report(frame)
    told = message(report(frame, **asked.value.answers[2].options), "rows_outside_splits")
    assert '3 rows with no mark and 5 rows marked "tset"' in told


def test_the_same_rows_cannot_be_both():
    with pytest.raises(InputError, match="must differ"):
        report(BOTH, split="part", choose_on="test", test_on="test")


def test_abstaining_is_frozen_too():
    valid, test = multiclass(rows=400, seed=1), multiclass(seed=2)
    found = report(valid, test=test, subject_to="accuracy>=0.95")
    answered = test.iloc[:, 1:].max(axis=1) >= value(found, "threshold", split="validation")
    assert value(found, "coverage", split="test") == pytest.approx(answered.mean())


def test_segments_add_up_and_missing_values_form_one():
    frame = VALID.assign(shop=["a", "b", None, "c"] * 100)
    frame.loc[frame.shop == "c", "y_true"] = 0
    found = report(frame, by="shop")
    parts = [cells(found, segment=name) for name in ("a", "b", "c", "(missing)")]
    assert tuple(np.sum(parts, axis=0)) == cells(found) == counted(frame.y_true, frame.score >= 0.5)
    assert "one class" in row(found, "roc_auc", segment="c")["reason"]


def test_numbers_are_cut_into_fifths():
    found = report(VALID.assign(age=np.arange(400)), by="age")
    names = dict.fromkeys(r["segment"] for r in found["results"] if "segment" in r)
    assert [sum(cells(found, segment=name)) for name in names] == pytest.approx([80] * 5, abs=1)


def test_a_small_group_is_not_called_worse():
    tiny, weak = pd.DataFrame({"y_true": 1, "score": [0.1, 0.1, 0.9]}), binary(300, gap=0)
    frame = pd.concat(
        [binary(3000).assign(shop="usual"), tiny.assign(shop="tiny"), weak.assign(shop="weak")]
    )
    evaluation = opened(frame, by="shop")
    judged = segment_verdict(evaluation, evaluation.choosing, "shop", "score", "recall")
    assert ({c.group for c in judged.clear}, judged.vague) == ({"weak"}, ("tiny",))


def test_rows_in_a_cell_come_most_confident_first_with_their_row_numbers():
    evaluation = opened("id,y_true,score\na,0,0.6\nb,,0.99\nc,0,0.9\nd,1,0.8\ne,1,0.3\nf,1,0.1\n")
    alarms, misses = (
        input_rows.frame(
            evaluation.dataset.table,
            input_rows.in_cell(
                evaluation.choosing, evaluation.of(evaluation.choosing, "score").point, c
            ),
        )
        for c in ("fp", "fn")
    )
    assert (list(alarms["id"]), list(alarms["row"])) == (["c", "a"], [4, 2])
    assert list(misses["id"]) == ["f", "e"]


def test_a_column_of_numbers_has_the_same_bands_in_each_part():
    frame = binary(400).assign(split=["validation", "test"] * 200, age=np.arange(400) / 5)
    edges = np.quantile(frame.age, [0.2, 0.4, 0.6, 0.8], method="inverted_cdf")
    evaluation = opened(frame, by="age", reference={"age": f"under {edges[0]:g}"})
    for subset in evaluation.subsets:
        ages = frame.age[frame.split == subset.name]
        sizes = [part.predictions.cases for part in subset.segments("age").values()]
        assert sizes == np.bincount(np.digitize(ages, edges)).tolist()
