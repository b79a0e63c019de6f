"""Every figure says which rows and which prevalence it is for, and agrees with those beside it."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, precision_score

from evalcore import phrasing
from evalcore.blocks import Charts, Grid, KeyFigures, plain
from evalcore.charts.panel import content
from evalcore.report import outline
from evalcore.report.writers.html import block_html
from evalcore.report.writers.markdown import as_markdown
from evalcore.topics import classes, headline, ranking, standard_tables
from evalcore.topics.thresholds import threshold
from tests.helpers import DIGITS, PAYMENTS, binary, opened

AT_ONE_PERCENT = {
    "score": "boosted",
    "prevalence": 0.01,
    "optimize": "cost",
    "cost_fp": 1,
    "cost_fn": 10,
    "subject_to": "flagged<=100",
}


def restated(split, evaluation):
    """The truth, the scores, the flags, and the weights that make 1% of the rows positive."""
    rows = pd.read_csv(PAYMENTS).query("split == @split")
    actual = rows[evaluation.dataset.columns.truth[0]].to_numpy() == 1
    weights = np.where(actual, 0.01 / actual.mean(), 0.99 / (1 - actual.mean()))
    return actual, rows.boosted, rows.boosted >= evaluation.policies[0].threshold, weights


def test_the_slider_and_the_saving_are_at_the_prevalence_that_the_goal_reads():
    evaluation = opened(PAYMENTS, **AT_ONE_PERCENT)
    actual, scores, flags, weights = restated("validation", evaluation)
    (stop,) = content.chosen_stops(evaluation, "boosted")
    assert stop["flagged"] == phrasing.amount(weights[flags].sum()) and weights[flags].sum() <= 100
    saving = 10 * weights[actual & flags].sum() - weights[~actual & flags].sum()
    assert f"a saving of {phrasing.amount(saving)}" in threshold.status(evaluation, "boosted")
    area = average_precision_score(actual, scores, sample_weight=weights)
    areas = ranking.areas_of(evaluation.of(evaluation.choosing, "boosted"))
    assert areas["average_precision"].value == pytest.approx(area)
    charts = ranking.ranking(evaluation, evaluation.choosing, ["boosted"])[0]
    assert f"AP {area:.3f}" in str(charts.charts[0].draw()) and "of 1%" in charts.scope
    markup = content.panel(evaluation, "boosted").empty_markup
    assert f"AP {area:.3f}" in markup and "validation rows, restated for a prevalence" in markup


def test_the_test_verdict_has_one_precision():
    goal = {"optimize": "recall", "subject_to": "precision>=0.5"}
    evaluation = opened(PAYMENTS, **AT_ONE_PERCENT | goal)
    actual, _, flags, weights = restated("test", evaluation)
    precision = f"{precision_score(actual, flags, sample_weight=weights):.3f}"
    assert threshold.test_verdict(evaluation, "boosted").count(f"recision is {precision}") == 2
    assert precision in [f.value for f in headline.figures(evaluation, evaluation.reported).figures]


def has_intervals(grid):
    remarks = (cell[1] for line in grid.rows for cell in line if isinstance(cell, tuple))
    return bool(grid.methods) or any(re.search(r"\d to -?\d", remark) for remark in remarks)


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (PAYMENTS, {"by": "channel", "baseline": "linear"}, "rows"),
        (PAYMENTS, {"by": "channel", "prevalence": 0.01, "find_slices": True}, "prevalence"),
        (DIGITS, {"min_confidence": 0.6}, "answered"),
    ],
)
def test_each_table_and_chart_has_its_scope(data, options, words):
    evaluation, bare = opened(data, **options), []
    for section in outline.sections(evaluation):
        for block in section.blocks:
            has_figures = isinstance(block, Charts | KeyFigures) or (
                isinstance(block, Grid) and has_intervals(block) and block.header[0] != "Rows"
            )
            if has_figures and words not in block.scope:
                bare.append(section.title)
    assert not bare


def test_a_tables_scope_goes_with_it():
    evaluation = opened(PAYMENTS)
    table = standard_tables.diagnostic(evaluation.of(evaluation.reported, "boosted"), ())
    rows = f"{(pd.read_csv(PAYMENTS).split == 'test').sum():,} test rows"
    assert f">{rows}</caption>" in block_html(table) and f"\n{rows}." in as_markdown(evaluation)


def test_two_accuracies_are_told_apart():
    evaluation = opened(DIGITS, min_confidence=0.6)
    subset, (model,) = evaluation.reported, evaluation.models
    assert headline.figures(evaluation, subset).scope == "The 650 that are answered, of 899 rows"
    assert classes.overview(evaluation, subset, model).startswith("Made to answer every row")


def test_with_a_band_the_table_has_the_cells_of_the_matrix():
    frame = binary(400)
    matrix = threshold.all_metrics(opened(frame, threshold=0.6, lower_threshold=0.3), "score")[0]
    counts = pd.crosstab(frame.y_true, np.digitize(frame.score, [0.3, 0.6])).to_numpy().tolist()
    assert [[int(plain(cell).split()[-1]) for cell in row[1:]] for row in matrix.rows] == counts
