import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from tests.helpers import codes, multiclass, opened, report, value, whole_text

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
AVERAGED = ("precision", "recall", "f1")
CASES = st.tuples(st.sampled_from("abcd"), st.sampled_from("bcde"), st.floats(0.1, 5))


@given(st.lists(CASES, max_size=40), st.booleans())
def test_labels_agree_with_scikit_learn(cases, weighted):
    """Class a is never predicted, and e is only predicted."""
    frame = pd.DataFrame(
        [("a", "b", 1), ("b", "e", 1), ("c", "c", 1), *cases], columns=["y", "p", "mass"]
    )
    found = report(frame, truth="y", pred="p", weight="mass" if weighted else None)
    both, weights = (frame.y, frame.p), {"sample_weight": frame.mass if weighted else None}
    for average in ("macro", "weighted", "micro"):
        expected = sk.precision_recall_fscore_support(
            *both, average=average, zero_division=0, **weights
        )
        assert [value(found, m, average=average) for m in AVERAGED] == pytest.approx(expected[:3])
    for name, oracle in (
        ("accuracy", sk.accuracy_score),
        ("balanced_accuracy", sk.balanced_accuracy_score),
        ("mcc", sk.matthews_corrcoef),
        ("kappa", sk.cohen_kappa_score),
    ):
        assert value(found, name) == pytest.approx(oracle(*both, **weights), abs=1e-9)
    assert value(found, "f1", average="micro") == pytest.approx(value(found, "accuracy"))
    assert value(found, "precision", class_="a") is None
    assert {"class_never_predicted", "class_not_in_truth"} <= codes(found)


@pytest.mark.parametrize("seed", range(4))
def test_scores_agree_with_scikit_learn_whatever_the_column_order(seed):
    frame = multiclass(("a", "b", "c", "d"), seed=seed, gap=1)
    y, scores = frame.actual, frame.iloc[:, 1:].to_numpy()
    found = report(frame.iloc[:, [3, 0, 4, 1, 2]])
    for average in ("macro", "weighted"):
        assert value(found, "roc_auc", average=average) == pytest.approx(
            sk.roc_auc_score(y, scores, multi_class="ovr", average=average)
        )
        assert value(found, "average_precision", average=average) == pytest.approx(
            sk.average_precision_score(y, scores, average=average)
        )
    assert value(found, "roc_auc_ovo") == pytest.approx(
        sk.roc_auc_score(y, scores, multi_class="ovo")
    )
    assert value(found, "top2_accuracy") == pytest.approx(sk.top_k_accuracy_score(y, scores))
    assert value(found, "log_loss") == pytest.approx(sk.log_loss(y, scores))
    alone = report(frame, positive="c")
    assert value(alone, "roc_auc") == pytest.approx(sk.roc_auc_score(y == "c", frame.p_c))


@pytest.mark.parametrize("confidence_only", [False, True])
def test_abstaining_automates_as_much_as_the_target_allows(confidence_only):
    frame = multiclass(rows=400)
    top, predicted = frame.iloc[:, 1:].max(axis=1), frame.iloc[:, 1:].idxmax(axis=1).str[2:]
    right = predicted == frame.actual
    best = max((top >= t).mean() for t in top if right[top >= t].mean() >= 0.95)
    if confidence_only:
        frame = pd.DataFrame({"actual": frame.actual, "predicted": predicted, "confidence": top})
    found = report(frame, optimize="coverage", subject_to="accuracy>=0.95")
    assert value(found, "coverage") == pytest.approx(best)
    assert value(report(frame, min_confidence=0.7), "accuracy") == pytest.approx(
        right[top >= 0.7].mean()
    )


def test_a_class_of_three_rows_does_not_lead_the_list():
    pairs = [("big", "big")] * 900 + [("bad", "big")] * 70 + [("bad", "bad")] * 20
    pairs += [("tiny", "big")] * 3
    text = whole_text(opened(pd.DataFrame(pairs, columns=["actual", "predicted"])))
    assert 'Fix first: "bad"' in text and "hides small classes" in text


@pytest.mark.parametrize("listed", [False, True])
def test_multilabel_agrees_with_scikit_learn(listed):
    random, names = np.random.default_rng(0), np.array(["art", "law", "sport"])
    actual = random.random((120, 3)) < 0.4
    scores = 0.35 * actual + 0.65 * random.random((120, 3))
    frame = pd.DataFrame(scores, columns=[f"p_{name}" for name in names])
    if listed:
        frame["tags"] = [";".join(names[present]) for present in actual]
    else:
        frame[names] = actual * 1
    found = report(frame, threshold=["law=0.3"])
    flagged = scores >= [0.5, 0.3, 0.5]
    assert found["task"] == "multilabel"
    for average in ("macro", "weighted", "micro"):
        expected = sk.precision_recall_fscore_support(actual, flagged, average=average)
        assert [value(found, m, average=average) for m in AVERAGED] == pytest.approx(expected[:3])
    assert value(found, "subset_accuracy") == pytest.approx(sk.accuracy_score(actual, flagged))
    assert value(found, "hamming_loss") == pytest.approx(sk.hamming_loss(actual, flagged))
