"""The history of a policy, month by month, and its drift from the data that it was chosen on."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import PurePath

from evalcore import phrasing
from evalcore.blocks import Cell, Grid, Section, Text, chart, figure_cell
from evalcore.charts import groups, style
from evalcore.charts.style import Figure
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.gates.requirements import gates
from evalcore.evaluation.monitoring.history import history, replaced, up_to_now
from evalcore.evaluation.monitoring.months import Month
from evalcore.findings import Finding
from evalcore.stats.distribution import index_by_chance
from evalcore.stats.metrics import METRICS
from evalcore.topics.registry import finds, section

_LISTED, _LONGEST = 12, 18


@section(11, truth=None)
def month_by_month(evaluation: Evaluation) -> Section | None:
    months = history(evaluation) if evaluation.saved else []
    if len(months) < 3:  # two are side by side already
        return None
    known = {m for month in months for m, figure in month.figures.items() if figure.defined}
    shown = [m for m in (*evaluation.family.trade, "roc_auc") if m in known]
    shown += ["accuracy"] if not known & {*evaluation.family.trade} and "accuracy" in known else []
    names = _told_apart([month.name for month in months])
    rows: list[list[Cell]] = [
        [
            (
                name,
                "reference"
                if month.reference
                else "estimated, without labels"
                if month.estimated
                else "",
            ),
            phrasing.amount(month.rows),
            *(figure_cell(m, month.figure(m)) if month.figure(m).defined else "" for m in shown),
            "" if (index := month.population_stability_index) is None else phrasing.number(index),
        ]
        for name, month in list(zip(names, months, strict=True))[-_LISTED:]
    ]
    note = "PSI is the population stability index, against the rows that the policy was chosen on."
    header = ["File", "Rows", *(METRICS[m].full_label for m in shown), "PSI"]
    drawn = chart("Month by month", partial(_figure, evaluation, months, names, shown))
    return Section(
        "History",
        [
            drawn,
            Text("Hollow dots are estimates without labels.", "caption"),
            Grid(header, rows, note),
        ],
        f"{len(months):,} entries",
        "asked",
    )


def _told_apart(files: list[str]) -> list[str]:
    """Without the words that long names share, and numbered where they are still alike."""
    words = [re.findall(r"[^\W_]+[\W_]*", PurePath(file).stem) for file in files]
    while max(len("".join(own)) for own in words) > _LONGEST and min(map(len, words)) > 1:
        if len({own[0] for own in words}) == 1:
            words = [own[1:] for own in words]
        elif len({own[-1] for own in words}) == 1:
            words = [own[:-1] for own in words]
        else:
            break
    names = [phrasing.shortened("".join(own).rstrip("_-. "), _LONGEST) for own in words]
    if len(set(names)) == len(names):
        return names
    return [f"{number}. {name}" for number, name in enumerate(names, 1)]


def _figure(
    evaluation: Evaluation, months: list[Month], names: list[str], shown: list[str]
) -> Figure:
    series = {METRICS[m].label: [month.figure(m) for month in months] for m in shown}
    figure = groups.over_time([style.text(name, 30) for name in names], series, None)
    for trace in figure["data"]:
        symbols = ["circle-open" if month.estimated else "circle" for month in months]
        trace["marker"] = {"size": 9, "symbol": symbols}
    for place in (i for i, month in enumerate(months) if i and month.reference):
        for key, marks in style.upright(place - 0.5, "new policy").items():
            figure["layout"].setdefault(key, []).extend(marks)
    limits = {check.asked.text: check.asked for check in (*evaluation.checks, *gates(evaluation))}
    for limit in (
        c for c in limits.values() if c.metric.name in shown and not (c.of or c.relative)
    ):
        figure["data"].append(
            style.reference([0, len(months) - 1], [limit.bound] * 2, f"Limit: {limit}")
        )
    return figure


@finds(16, truth=None)
def of_the_drift(evaluation: Evaluation) -> Iterator[Finding]:
    """Set against the month before, a slow drift never shows."""
    months = up_to_now(evaluation) if evaluation.saved else []
    reference = next((month for month in reversed(months) if month.reference), None)
    if len(months) < 3 or reference is None or reference is months[-2]:
        return
    index = months[-1].population_stability_index or 0
    scores = evaluation.all_scores(evaluation.deciding or evaluation.subjects[0]) if index else None
    if not (scores and reference.scores):
        return
    if index >= max(0.1, index_by_chance(reference.scores, scores.cases)):
        message = (
            f"The scores have drifted since {phrasing.quoted(reference.file)}, which the policy "
            f"was chosen on (population stability index {phrasing.number(index)})."
        )
        yield Finding("drifted_from_reference", message, "comparison")


@finds(17, truth=None)
def of_a_month_run_again(evaluation: Evaluation) -> Iterator[Finding]:
    if month := replaced(evaluation) if evaluation.saved else None:
        message = (
            f"These rows take the place of {phrasing.quoted(month.name)} in the history, where "
            f"they are judged by the rule {up_to_now(evaluation)[-1].policy}."
        )
        yield Finding("history_replaced", message, "comparison", "note")
