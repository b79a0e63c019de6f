"""The session is a value, so none of this needs Streamlit."""

import pandas as pd
import pytest

from evalcore import InputError
from evalcore.errors import Question
from evalcore.loading.file import File
from evalcore.report.json_format import document
from evalcore.session import forms, freezing, roles, uploads
from evalcore.session.state import Session
from evalcore.stats.thresholds.goals import parse_goal
from evalcore.stats.thresholds.stops import stop_thresholds
from tests.helpers import PAYMENTS, TWENTY, binary, cells, codes, holding, report, value


@pytest.mark.parametrize("data", [b"", b"y_true,score\n1,high\n0,0.2\n1,0.4\n", b"a\n1\n2\n"])
def test_a_bad_file_leaves_the_data_and_the_settings(data):
    session = forms.set_threshold(holding(TWENTY), "score", "0.65")
    session = uploads.drop(session, File(data, "bad.csv"))
    assert session.pending.error and session.inputs.file.name == "twenty.csv"
    assert cells(document(session.evaluation)) == (4, 3, 1, 12)


def test_an_impossible_goal_or_a_slip_leaves_the_threshold():
    session = forms.set_threshold(holding(TWENTY), "score", "0,65")
    refused = forms.set_goal(
        session, "score", parse_goal("recall", ["precision>=0.9", "recall>=1"])
    )
    assert "No threshold gives" in refused.outcome.waits("mode").reason
    assert value(document(refused.evaluation), "threshold") == 0.65
    with pytest.raises(InputError, match="must be a number"):
        forms.set_threshold(session, "score", "abc")


def test_a_question_is_settled_by_its_answer():
    session = uploads.drop(Session(), File(b"truth,score\nham,0.1\nspam,0.9\nham,0.6\n", "a.csv"))
    question = session.pending.error
    assert isinstance(question, Question)
    session = roles.answer(session, question, question.answers[1])
    assert session.evaluation.positive == "spam"
    assert cells(document(session.evaluation)) == (1, 1, 0, 1)


def test_test_rows_stay_hidden_until_the_freeze_and_a_later_change_is_recorded():
    def splits(session):
        return {row.get("split") for row in document(session.evaluation)["results"]}

    session = roles.say(holding(PAYMENTS), split="split", score="boosted")
    session = forms.set_goal(session, "boosted", parse_goal("f1"))
    assert splits(session) == {"validation"}
    session = freezing.freeze(session)
    frozen = document(session.evaluation)
    assert frozen == report(PAYMENTS, split="split", score="boosted", optimize="f1") | {
        "findings": frozen["findings"]
    }
    assert "changed_after_test" not in codes(frozen)
    session = forms.set_threshold(session, "boosted", 0.01)
    assert splits(session) == {"validation"}
    assert cells(document(freezing.as_frozen(session)), split="test") == cells(frozen, split="test")
    assert "changed_after_test" in codes(document(freezing.freeze(session).evaluation))


def test_a_change_of_goal_or_columns_does_not_read_the_file_again(tmp_path):
    path = tmp_path / "gone.csv"
    path.write_bytes(TWENTY.read_bytes())
    session = holding(path)
    path.unlink()
    session = roles.say(session, score="score")
    session = forms.change(forms.set_goal(session, "score", parse_goal("f1")), beta=3)
    assert not session.pending and value(document(session.evaluation), "threshold") == 0.82


def test_the_sliders_stops_are_bounded_and_reach_the_top_ranks():
    session = holding(binary(300_000, 0.005, decimals=12).to_parquet())
    analysis = session.evaluation.choosing.analyses["score"]
    steps = analysis.sweep.at(stop_thresholds(analysis))
    assert len(steps.tp) < 1300
    assert pd.Series(steps.tp + steps.fp).between(1, 750).sum() > 50
