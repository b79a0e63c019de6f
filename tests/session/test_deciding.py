"""The dashboard deploys what the command would, and looking decides nothing."""

from dataclasses import replace

import numpy as np
import pytest

from evalcore import InputError
from evalcore.report.json_format import document
from evalcore.session import forms, freezing, undo_stack
from evalcore.topics.thresholds import threshold
from tests.helpers import DIGITS, PAYMENTS, binary, holding, opened

ROWS = binary(600).rename(columns={"score": "score_live"})
ROWS["score_poor"] = np.random.default_rng(1).random(600).round(4)
ROWS["score_new"] = (0.9 * ROWS.score_live + 0.1 * ROWS.y_true).round(4)


def flagged(session, name=None):
    evaluation = session.evaluation
    return evaluation.of(evaluation.choosing, name or evaluation.deciding).point.flags.sum()


def test_a_worse_candidate_decides_only_despite_the_verdict():
    frame = ROWS.drop(columns="score_new")
    session = forms.change(holding(frame), baseline="score_live")
    assert session.evaluation.deciding == opened(frame, baseline="score_live").deciding
    assert session.evaluation.deployed()[0].score.name == "score_live"
    with pytest.raises(InputError, match="worse than the baseline"):
        forms.let_decide(session, "score_poor")
    overruled = forms.let_decide(session, "score_poor", despite_verdict=True)
    assert overruled.evaluation.deployed()[0].score.name == "score_poor"


def test_a_match_follows_the_baseline():
    session = forms.change(holding(ROWS), baseline="score_live", match="flagged")
    session = forms.change(session, baseline="score_poor")
    alerts = (ROWS.score_poor >= 0.5).sum()
    for name in ("score_live", "score_new"):
        found = session.evaluation.of(session.evaluation.choosing, name).value("tp")
        assert (
            flagged(session, name) <= alerts and found == ROWS.nlargest(alerts, name).y_true.sum()
        )


def test_a_look_at_a_model_and_at_its_recalibration_changes_nothing():
    start = holding(PAYMENTS)
    session = forms.recalibrate(replace(start, subject="linear"), "linear", "logistic")
    session = forms.recalibrate(session, session.subject, None)
    assert document(session.evaluation) == document(start.evaluation)
    assert (session.subject, session.evaluation.deciding) == ("linear", "boosted")


def test_another_deciding_model_is_announced():
    session = holding(ROWS)
    changed = undo_stack.recorded(session, forms.change(session, baseline="score_new"))
    assert changed.evaluation.deciding == "score_new" and not changed.notices
    changed = undo_stack.recorded(session, forms.let_decide(session, "score_live"))
    assert changed.notices == ('"score_live" now decides.',)


def test_a_freeze_outlives_a_recalibration():
    frozen = freezing.freeze(holding(PAYMENTS))
    session = forms.recalibrate(frozen, "boosted", "logistic")
    assert not session.evaluation.tested
    assert threshold.test_verdict(freezing.as_frozen(session), "boosted")
    assert freezing.return_to_frozen(session).evaluation.policies == frozen.evaluation.policies


@pytest.mark.parametrize(("data", "method"), [(DIGITS, "temperature"), (PAYMENTS, "isotonic")])
def test_a_threshold_is_carried_over_a_recalibration_and_back(data, method):
    session = holding(data)
    name = session.evaluation.deciding
    session = forms.set_threshold(session, name, "0.6")
    mapped = forms.recalibrate(session, name, method)
    moved = flagged(mapped, mapped.subject) != flagged(session, name)
    assert moved == any("in place of" in notice for notice in mapped.notices)
    assert flagged(mapped, mapped.subject) == pytest.approx(flagged(session, name), rel=0.1)
    back = forms.recalibrate(mapped, mapped.subject, None)
    assert back.evaluation.choices[name].policy.threshold == 0.6


def test_a_threshold_of_65_gets_a_hint():
    with pytest.raises(InputError, match=r"type 0\.65 or 65%"):
        forms.set_threshold(holding(binary()), "score", "65")
