"""What a report opens with, in each format."""

import re

import numpy as np
import pytest

import evalcore
from evalcore.blocks import Grid, KeyFigures, Live
from evalcore.report import outline
from evalcore.report.writers.markdown import as_markdown
from evalcore.report.writers.terminal import as_text, blocks_as_text
from evalcore.topics.findings import findings
from tests.helpers import DIGITS, EXAMPLES, PAYMENTS, TWENTY, binary, multilabel, opened

RARE = binary(20_000, 0.01, gap=2.4).assign(score=lambda frame: frame.score**10)
GATES = [f"{metric}>=0.7" for metric in ("recall", "precision", "f1", "roc_auc", "mcc", "npv")]
REPORTS = {
    "payments": (PAYMENTS, {}),
    "twenty": (TWENTY, {}),
    "digits": (DIGITS, {}),
    "abstaining": (DIGITS, {"threshold": 0.6}),
    "labels": (multilabel(), {"optimize": "f1"}),
    "audit": (EXAMPLES / "audit.csv", {"unlabelled": "estimate"}),
    "unknown": (EXAMPLES / "audit.csv", {"unlabelled": "unknown"}),
    "review": (PAYMENTS, {"baseline": "linear", "by": "channel", "require": GATES}),
    "groups": (PAYMENTS, {"threshold_by": "channel", "optimize": "f1"}),
}


def things_to_know(evaluation):
    found = (s for s in outline.first_page(evaluation) if s.title == "Things to know")
    return [block.text for section in found for block in section.blocks]


@pytest.mark.parametrize("name", REPORTS)
def test_it_fits_a_pull_request_and_a_terminal(name):
    evaluation = opened(REPORTS[name][0], **REPORTS[name][1])
    markdown, text = as_markdown(evaluation), as_text(evaluation, "The rest:")
    assert markdown.partition("<details>")[0].count("\n") < 60
    assert markdown.count("<details>") == markdown.count("</details>") > 0
    assert max(map(len, text.splitlines())) <= 110
    assert text.count("\n") <= 70 and len(things_to_know(evaluation)) <= 3
    for fold in outline.folds(evaluation, with_appendix=False):
        assert fold.title in " ".join(text.split())  # it is shown, or named


def test_no_warning_gives_way_to_the_screen():
    evaluation = opened(PAYMENTS, baseline="boosted", by="channel", require=GATES)
    text = " ".join(as_text(evaluation, "The rest:").split())
    warnings = [f.message for f in findings(evaluation) if f.level == "warning"]
    assert len(warnings) > 3 and [message for message in warnings if message not in text] == []


def test_a_wide_table_may_have_an_empty_column():
    grid = Grid(list("abcde"), [["x", "", *[("0.5", "a long remark " * 3)] * 3]])
    assert blocks_as_text([grid]).splitlines()[:2] == ["a  b  c    d    e", "x     0.5  0.5  0.5"]


def test_the_slider_is_that_of_the_model_that_decides():
    blocks = (b for s in outline.first_page(opened(PAYMENTS, model="linear")) for b in s.blocks)
    assert [block for block in blocks if isinstance(block, Live)] == [Live("linear")]


def test_only_a_threshold_that_was_chosen_is_a_decision():
    titles = [
        outline.first_page(opened(TWENTY, **options))[0].title
        for options in ({}, {"threshold": 0.5}, {"optimize": "f1"})
    ]
    assert titles == ["At the default threshold", "The decision", "The decision"]


@pytest.mark.parametrize("name", ["twenty", "digits", "abstaining", "audit"])
def test_no_point_repeats_a_key_figure(name):
    evaluation = opened(REPORTS[name][0], **REPORTS[name][1])
    blocks = outline.first_page(evaluation)[0].blocks
    (shown,) = (block.figures for block in blocks if isinstance(block, KeyFigures))
    told = " ".join(things_to_know(evaluation))
    assert [figure.value for figure in shown if figure.value in told] == []


def test_the_two_lessons_are_taught_with_this_files_numbers():
    told, positives = " ".join(things_to_know(opened(RARE))), RARE.y_true.sum()
    accuracy = np.mean((RARE.score >= 0.5) == RARE.y_true)
    assert accuracy > 1 - RARE.y_true.mean()
    assert (
        f'{accuracy:.3f}, but always answering "no" would score {1 - RARE.y_true.mean():.3f}'
        in told
    )
    alarms = round(0.01 * (len(RARE) - positives))
    assert f"only 1% would here be {alarms} false positives, beside {positives} positives" in told


def test_no_lesson_is_taught_where_it_does_not_apply():
    assert not re.search(
        "always answering|flatters", " ".join(things_to_know(opened(binary(2000))))
    )
    goal = {"optimize": "precision", "subject_to": "recall>=0.9"}
    for purpose in (goal, {"threshold": 0.0001, "cost_fp": 1, "cost_fn": 99}):
        assert "always answering" not in " ".join(things_to_know(opened(RARE, **purpose)))


def test_metrics_are_the_overall_ones_of_one_model():
    result = evalcore.evaluate(PAYMENTS, by="channel")
    for model in ("boosted", "linear"):
        figures = result.metrics(model)
        assert {type(value) for value in figures.values()} == {float}
        for metric in ("precision", "roc_auc", "brier", "threshold"):
            assert figures[metric] == result.value(metric, model)
    assert result.metrics() == result.metrics("boosted")
    assert "precision" not in evalcore.evaluate(TWENTY, threshold=2).metrics()
    assert {"accuracy", "f1_macro"} <= evalcore.evaluate(DIGITS).metrics().keys()
    assert "f1_micro" in evalcore.evaluate(multilabel()).metrics()


def test_metrics_are_the_figures_that_a_gate_reads():
    figures = evalcore.evaluate(TWENTY, prevalence=0.01).metrics()
    assert figures["precision"] == pytest.approx(0.01 / (0.01 + 0.99 / 3))
    each = evalcore.evaluate(DIGITS, per_class=True, subject_to="precision>=0.9").metrics()
    assert "precision" not in each and "precision_macro" in each


def test_a_labels_missed_target_is_among_the_things_to_know():
    test = multilabel(seed=9).assign(p_a=lambda frame: frame.p_a / 3)
    told = things_to_know(opened(multilabel(), test=test, subject_to="recall>=0.9"))
    assert "target" in told[0]


def test_assert_passed_names_each_failed_gate_with_its_value():
    evalcore.evaluate(TWENTY, require="recall>=1").assert_passed()
    result = evalcore.evaluate(TWENTY, require=["recall>=1", "precision>=0.9", "fpr<=0.1"])
    with pytest.raises(AssertionError, match=r"precision.*0\.500\.\n.*FPR.*0\.333\.$"):
        result.assert_passed()


@pytest.mark.parametrize(("rows", "verdict"), [(24, "too few cases"), (6000, "no clear")])
def test_a_folds_title_says_where_the_rows_are_too_few_to_tell(rows, verdict):
    frame = binary(rows).assign(
        region=np.resize(["a", "b"], rows),
        day=np.resize(["2026-01-05"] * 3 + ["2026-02-05"] * 3, rows),
    )
    folds = outline.folds(opened(frame, by="region", time="day", period="month"))
    found = [fold.verdict for fold in folds if fold.title.startswith(("Over time", "Segments"))]
    assert len(found) == 2 and all(own.startswith(verdict) for own in found)
