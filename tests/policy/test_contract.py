"""What every registered kind of policy must do. A new kind is tested by being in `kinds/`."""

import re
from dataclasses import dataclass

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import evalcore
from evalcore import phrasing
from evalcore.charts.panel import content
from evalcore.evaluation import input_rows
from evalcore.evaluation.evaluation import Evaluation
from evalcore.policy.policy import Policy
from evalcore.policy.storage import restored
from evalcore.report import files
from evalcore.report.json_format import document
from evalcore.session import forms
from evalcore.session.store import Holder
from tests.helpers import ROOT, cells, counted, holding, opened, report, saved, value, whole_text
from tests.policy.contract import (
    KIND_NAMES,
    by_hand,
    example,
    in_duckdb,
    in_pandas,
    in_sqlite,
    words,
)


@dataclass
class Case:
    frame: pd.DataFrame
    options: dict
    evaluation: Evaluation
    policy: Policy
    expected: list
    cells: tuple  # TP, FP, FN and TN; for a model that abstains, of "is the answer right?"


@pytest.fixture(params=KIND_NAMES)
def case(request):
    frame, options = example(request.param)
    evaluation = opened(frame, **options)
    (policy,) = evaluation.policies
    assert policy.kind == request.param
    expected = by_hand(policy, frame)
    if policy.score.positive is None:
        right = frame.filter(like="p_").idxmax(axis=1).str[2:] == frame.actual
        counts = counted(right, [word != "" for word in expected])
    else:
        counts = counted(frame.y_true, [word == "flag" for word in expected])
    assert min(counts) > 0
    return Case(frame, options, evaluation, policy, expected, counts)


def test_the_report_counts_its_decisions(case):
    found, (tp, fp, _, _) = document(case.evaluation), case.cells
    if case.policy.score.positive is None:
        assert value(found, "coverage") == pytest.approx((tp + fp) / len(case.frame))
        assert value(found, "accuracy") == pytest.approx(tp / (tp + fp))
    else:
        assert cells(found) == case.cells
        assert f"flags {tp + fp}, finds {tp} " in " ".join(whole_text(case.evaluation).split())
    if case.policy.reviews:
        assert value(found, "reviewed") == case.expected.count("review")
    assert all(files.render(case.evaluation, suffix) for suffix in (".html", ".md", ".xlsx"))


def test_the_page_and_its_panel_show_those_counts(case):
    name, (tp, fp, fn, tn) = case.policy.score.name, case.cells
    session = holding(case.frame, **case.options)
    page = AppTest.from_file(str(ROOT / "pages/threshold.py"), default_timeout=60)
    page.session_state["holder"] = Holder(session)
    page.run()
    assert not page.exception
    shown = " ".join(element.proto.body for element in page.get("html"))
    if case.policy.adjustable and case.policy.slides:
        stop = content.chosen_stops(case.evaluation, name)[0]
        assert tuple(int(stop[cell]) for cell in ("tp", "fp", "fn", "tn")) == case.cells
    elif case.policy.column:
        assert content.chosen_stops(case.evaluation, name, "north")[0]["all_flagged"] == str(
            tp + fp
        )
        assert re.search(rf"All groups\D*{tp + fp}\D", shown)
    elif case.policy.score.positive is None:
        assert f"It answers {phrasing.percent((tp + fp) / len(case.frame))}" in shown
    else:
        assert all(text in shown for text in (f"TP {tp}", f"FP {fp}", f"FN {fn}", f"TN {tn}"))


def test_each_cell_lists_its_rows(case):
    subset = case.evaluation.choosing
    point = case.evaluation.of(subset, case.policy.score.name).point
    sizes = (len(input_rows.in_cell(subset, point, cell)) for cell in ("tp", "fp", "fn", "tn"))
    reviewed = case.frame[[word == "review" for word in case.expected]]
    tp, fp, fn, tn = case.cells
    held_back = int(reviewed.y_true.sum()) if len(reviewed) else 0
    assert tuple(sizes) == (tp, fp, fn - held_back, tn - (len(reviewed) - held_back))
    assert len(input_rows.in_cell(subset, point, "review")) == len(reviewed)


def test_it_comes_back_from_json_and_from_the_repeat_command(case, tmp_path):
    first = document(case.evaluation)
    assert restored(first["policies"][0]) == case.policy
    again = report(case.frame, from_report=saved(tmp_path, case.frame, **case.options))
    # Beside an earlier report, each segment also gets its drift.
    assert [r for r in again["results"] if r.get("split") != "all_rows"] == first["results"]
    assert report(case.frame, **again["settings"])["results"] == first["results"]


def test_a_moved_handle_is_held_whole(case):
    if not case.policy.adjustable:
        pytest.skip("it has no handle")
    session = holding(case.frame, **case.options)
    handle = next(iter(case.policy.by_handle))
    session = forms.set_threshold(session, case.policy.score.name, "0.8", handle)
    assert session.evaluation.policies == (case.policy.moved(handle, 0.8),)
    assert (
        opened(case.frame, **document(session.evaluation)["settings"]).policies
        == session.evaluation.policies
    )


def test_apply_decides_the_same_rows(case, run, tmp_path):
    assert words(evalcore.evaluate(case.frame, **case.options).apply(case.frame)) == case.expected
    if case.policy.adjustable:
        case.frame.to_csv("rows.csv", index=False)
        earlier = saved(tmp_path, case.frame, **case.options)
        status, _, error = run("apply", "rows.csv", "--from-report", earlier, "-o", "out.csv")
        assert status == 0, error
        assert words(pd.read_csv("out.csv")) == case.expected


@pytest.mark.parametrize("engine", [in_pandas, in_duckdb, in_sqlite])
def test_the_exported_code_decides_the_same_rows(case, engine):
    assert words(engine((case.policy,), case.evaluation.dataset.head, case.frame)) == case.expected
