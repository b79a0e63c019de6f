"""How the results and the scores compare with an earlier report's."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from evalcore import phrasing
from evalcore.blocks import Block, Cell, Grid, Section, Text, chart, heading_for, metrics_down
from evalcore.charts import probabilities
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.gates.checks import Check
from evalcore.evaluation.monitoring.all_rows import AllRows
from evalcore.evaluation.monitoring.saved_report import SavedReport
from evalcore.findings import Finding
from evalcore.stats.contrasts import p_between
from evalcore.stats.distribution import (
    Distribution,
    Scores,
    distribution,
    index_by_chance,
    stability_index,
)
from evalcore.stats.intervals import Estimate, Estimates
from evalcore.stats.metrics import METRICS
from evalcore.stats.thresholds.constraints import Constraint, parse_constraint
from evalcore.topics.headline import clearly_differ
from evalcore.topics.registry import finds, section
from evalcore.topics.wording import with_leads

_THEN_AND_NOW = (
    "prevalence",
    "flagged_share",
    "coverage",
    "precision",
    "recall",
    "specificity",
    "f1",
    "accuracy",
    "roc_auc",
    "average_precision",
)


_MOVED = {
    "steady": "The distribution of the scores, which says nothing of accuracy, is much the same",
    "shifted": "The scores have shifted somewhat",
    "at_threshold": "Away from the threshold the scores have moved little",
    "unknown": "The earlier report has its scores in one bin, so it can't show a shift",
    "far": "The scores have shifted a lot",
    "too_few": "There are too few rows to tell whether the scores have shifted",
}


@dataclass(frozen=True)
class DriftVerdict:
    index: float  # the population stability index
    then: Distribution
    now: Distribution
    outcome: Literal["steady", "shifted", "far", "too_few", "unknown"]
    acted: tuple[float, float] | None  # the shares flagged or answered, if they clearly differ


def drift_verdict(
    then: Distribution,
    scores: Scores,
    shares: tuple[Estimate | None, Estimate | None] = (None, None),
) -> DriftVerdict:
    now = distribution(scores, then.cuts)
    index, (before, after), acted = stability_index(then, now), shares, None
    by_chance = index_by_chance(then, now.cases)
    if before and after and (p_between(before, after) or 0) < 0.025:
        low, high = sorted((before.value, after.value))
        acted = (before.value, after.value) if high > 1.1 * low else None
    if math.isnan(index):
        return DriftVerdict(index, then, now, "unknown", acted)
    if index < by_chance and by_chance > 0.1:
        return DriftVerdict(index, then, now, "too_few", acted)
    return DriftVerdict(
        index, then, now, "steady" if index < 0.1 else "shifted" if index < 0.25 else "far", acted
    )


def drift_of(every_row: AllRows, saved: SavedReport) -> DriftVerdict | None:
    if every_row.name not in saved.distributions:
        return None
    shares = saved.figures(every_row.name).get(every_row.acted), every_row.figures[every_row.acted]
    return drift_verdict(saved.distributions[every_row.name], every_row.scores, shares)


@section(10)
def then_and_now(evaluation: Evaluation) -> Section | None:
    if not evaluation.saved:
        return None
    fell = [name for name in evaluation.subjects[:20] if any(_fallen(evaluation, name))]
    verdict = f"{phrasing.names(fell, 3)} clearly got worse" if fell else ""
    return Section("Then and now", compared(evaluation, evaluation.saved), verdict, "asked")


def compared(evaluation: Evaluation, saved: SavedReport) -> list[Block]:
    subset, names = evaluation.reported, evaluation.subjects
    blocks: list[Block] = []
    for name in names[:20]:
        model, every_row = evaluation.of(subset, name), evaluation.all_rows.get(name)
        now = model.headline | (every_row.figures if every_row else {})
        blocks += [
            *heading_for(name, names),
            *map(Text, _fallen(evaluation, name)),
            replace(table(evaluation, saved, name, now), scope=model.scope(answered=True)),
        ]
        if name in saved.distributions and name in subset.analyses:
            acted = "coverage" if name in subset.classifiers else "flagged_share"
            shares = saved.figures(name).get(acted), now.get(acted)
            scores = evaluation.all_scores(name)
            blocks += moved(drift_verdict(saved.distributions[name], scores, shares), acted)
    if evaluation.headline_average:
        blocks.append(Text("Precision, recall, specificity and F1 are macro averages.", "aside"))
    return blocks


def table(evaluation: Evaluation, saved: SavedReport, name: str, now: Estimates) -> Grid:
    """The earlier report's figures beside these, which may be estimates without labels."""
    then, source = saved.figures(name, evaluation.headline_average), evaluation.scored.table.name
    shown = [metric for metric in _THEN_AND_NOW if metric in now]
    grid = metrics_down({f"Then: {saved.file}": then, f"Now: {source}": now}, shown, meanings=False)
    figures: list[Sequence[Cell]] = [
        [f"{label}, estimated now" if now[metric].method == "estimated" else label, *cells]
        for metric, (label, *cells) in zip(shown, grid.rows, strict=True)
    ]
    if "cost" in then and "cost" in now:
        sides = (then, saved.reported_rows), (now, evaluation.reported.predictions.mass)
        per_thousand = (side["cost"].value / size * 1000 for side, size in sides)
        figures.append(["Cost per 1,000 rows", *map(evaluation.settings.costs.money, per_thousand)])
    facts, note = list(_sizes(evaluation, saved, name)), "Ranges are 95% confidence intervals."
    if name in saved.policies and name in evaluation.choices:
        facts.append(
            ["Threshold", saved.policies[name].brief, evaluation.choices[name].policy.brief]
        )
    checks = [check for check in evaluation.checks if check.subject == name]
    # Without a truth, most of a goal has no check.
    rules = evaluation.constraints(name)[0] if checks or not evaluation.has_truth else ()
    if goal := [parse_constraint(rule, METRICS) for rule in rules]:
        facts.append(
            ["The goal", _outcome_then(saved, name), _outcome_now(evaluation, goal, checks)]
        )
        note = f"The goal is {phrasing.listed(map(str, goal))}. {note}"
    return replace(grid, rows=[*facts, *figures], note=note)


def _sizes(evaluation: Evaluation, saved: SavedReport, name: str) -> Iterator[list[Cell]]:
    every_row = evaluation.all_rows.get(name)
    scored = every_row.size if every_row else evaluation.reported.predictions.mass
    is_weighted = (
        evaluation.dataset.columns.weight and evaluation.scored.blanks.given_by != "weights"
    )
    yield [
        "Rows, by weight" if is_weighted else "Rows",
        *map(phrasing.amount, (saved.scored_rows, scored)),
    ]
    if evaluation.has_truth and (every_row or saved.scored_rows != saved.reported_rows):
        labelled = saved.labelled_rows, evaluation.reported.predictions.cases
        yield ["Rows with a truth", *map(phrasing.amount, labelled)]


def _outcome_then(saved: SavedReport, name: str) -> str:
    if name in saved.held:
        return "held" if saved.held[name] else "missed"
    return "chosen for it" if saved.has_truth else "can't be told"


def _outcome_now(evaluation: Evaluation, goal: list[Constraint], checks: list[Check]) -> str:
    if any(check.estimate.defined and not check.passed for check in checks):
        return "missed"
    checked = {check.asked.metric.name for check in checks}
    is_all_checked = evaluation.has_truth or all(limit.metric.name in checked for limit in goal)
    return "held" if is_all_checked and all(check.passed for check in checks) else "can't be told"


def moved(drift: DriftVerdict, acted: str) -> list[Block]:
    outcome = "at_threshold" if drift.acted and drift.outcome == "steady" else drift.outcome
    text = f"{_MOVED[outcome]} (population stability index {phrasing.number(drift.index)})."
    if drift.acted:
        then, now = map(phrasing.percent, drift.acted)
        text = f"The {METRICS[acted].phrase} has clearly changed, from {then} to {now}. {text}"
    return [
        Text(text),
        chart("Scores, then and now", partial(probabilities.then_and_now, drift.then, drift.now)),
    ]


def _fallen(evaluation: Evaluation, name: str) -> Iterator[str]:
    """Scores can look the same as a whole, and no longer rank the rows."""
    if evaluation.saved is None:
        return
    headline = evaluation.of(evaluation.reported, name).headline
    for file, figures in evaluation.saved.measured(name, evaluation.headline_average).items():
        metric = "accuracy" if name in evaluation.reported.classifiers else "roc_auc"
        if "kappa_quadratic" in headline.keys() & figures.keys():
            metric = "kappa_quadratic"
        then, now = figures.get(metric), headline.get(metric)
        if then and now and now.value < then.value - 0.02 and clearly_differ(then, now):
            yield (
                f"The model has clearly got worse: {METRICS[metric].phrase} fell from "
                f"{phrasing.number(then.value)} to {phrasing.number(now.value)} since "
                f"{phrasing.quoted(file)}."
            )
            return


@finds(15)
def of_the_earlier_results(evaluation: Evaluation) -> Iterator[Finding]:
    for name, lead in with_leads(evaluation.subjects if evaluation.saved else ()):
        for sentence in _fallen(evaluation, name):
            yield Finding("performance_fell", lead + sentence, "comparison", subject=name)
