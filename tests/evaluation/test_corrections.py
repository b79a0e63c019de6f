"""The rows behind a count, and corrected labels."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score

import evalcore
from evalcore import InputError
from evalcore.evaluation import input_rows
from evalcore.evaluation.rows.corrections import LEFT_OUT
from evalcore.report.json_format import document
from evalcore.session import forms, relabelling, undo_stack
from evalcore.topics.corrected_labels import control_sample
from tests.helpers import binary, holding, message, multiclass, report, value

FRAME = binary(300).assign(id=np.arange(300) + 1000)


def test_the_rows_of_a_cell_come_the_most_confident_first():
    missed = FRAME[(FRAME.y_true == 1) & (FRAME.score < 0.5)].sort_values("score", kind="stable")
    assert list(evalcore.evaluate(FRAME).rows(actual=1, predicted=0).id) == list(missed.id)
    frame = multiclass(rows=200)
    top = frame.filter(like="p_").idxmax(axis=1)
    result = evalcore.evaluate(frame)
    assert len(result.rows("cat", "dog")) == ((frame.actual == "cat") & (top == "p_dog")).sum()
    with pytest.raises(InputError, match='no class "wolf"'):
        result.rows("wolf")


def test_rows_are_searched_as_text_and_sorted_as_numbers():
    table = holding(FRAME.assign(size=np.arange(300), note=["a (b", "c"] * 150)).whole.dataset.table
    found = input_rows.searched(table, np.arange(300), "A (B")
    assert list(input_rows.sorted_by(table, found, "size", True)) == list(range(298, -1, -2))


@pytest.mark.parametrize("frame", [FRAME, FRAME.drop(columns="id")])
def test_the_dashboards_corrections_give_the_same_figures_in_the_command(frame, tmp_path):
    start = forms.set_threshold(holding(frame), "score", "0.4")
    flipped = {row: str(1 - frame.y_true[row]) for row in (3, 7)}
    session = undo_stack.recorded(start, relabelling.relabel(start, flipped | {9: LEFT_OUT}))
    truth = frame.y_true.where(~frame.index.isin(flipped), 1 - frame.y_true).drop(9)
    shown = document(session.evaluation)
    assert value(shown, "accuracy") == accuracy_score(truth, frame.score.drop(9) >= 0.4)
    assert f"accuracy {accuracy_score(frame.y_true, frame.score >= 0.4):.3f} to" in message(
        shown, "labels_corrected"
    )
    assert document(undo_stack.undo(session).evaluation) == document(start.evaluation)
    frame.to_csv(tmp_path / "file.csv", index=False)
    header, *rows = relabelling.held(session).as_rows("y_true")
    pd.DataFrame(rows, columns=header).to_csv(tmp_path / "fixes.csv", index=False)
    found = report(tmp_path / "file.csv", corrections=tmp_path / "fixes.csv", threshold=0.4)
    assert found["results"] == shown["results"] and found["data"]["labels_corrected"] == 3
    if "id" not in frame:
        with pytest.raises(InputError, match="made for another file"):
            report(frame[::-1], corrections=tmp_path / "fixes.csv")


@pytest.mark.parametrize(
    ("line", "words"),
    [("5,1", 'id "5"'), ("1001,maybe", 'class "maybe"'), ("1001,1\n1001,0", "another label")],
)
def test_a_bad_correction_is_named(tmp_path, line, words):
    (tmp_path / "fixes.csv").write_text(f"id,y_true\n{line}\n")
    with pytest.raises(InputError, match=words):
        report(FRAME, corrections=tmp_path / "fixes.csv")


def test_the_share_of_wrong_labels_among_the_right_rows_is_given_once_they_are_checked():
    session = holding(FRAME)
    sample = control_sample(session.evaluation)[1]
    assert ((FRAME.score >= 0.5) == FRAME.y_true)[sample].all()
    session = relabelling.relabel(
        session, {int(row): str(1 - FRAME.y_true[row]) for row in sample[:3]}
    )
    assert "can only raise" in message(document(session.evaluation), "labels_corrected")
    session = relabelling.confirm(session, control_sample(session.evaluation)[1])
    assert "3 had a wrong label (10%" in message(document(session.evaluation), "labels_corrected")


def test_the_random_check_is_of_the_rows_that_are_reported():
    frame = FRAME.assign(split=["train", "test"] * 150)
    session = holding(frame)
    subset, positions = control_sample(session.evaluation)
    sample = session.whole.dataset.table.positions_of(subset.source.table, positions)
    assert set(frame.split[sample]) == {"test"}
    session = relabelling.confirm(session, sample)
    assert "0 had a wrong label" in message(document(session.evaluation), "labels_corrected")
