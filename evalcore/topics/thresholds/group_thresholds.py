"""A threshold for each group: what each does, and whether they are worth it."""

from collections.abc import Iterator
from functools import partial

from evalcore import phrasing
from evalcore.blocks import (
    Block,
    Cell,
    Chart,
    Charts,
    Grid,
    Section,
    Text,
    figure_cell,
)
from evalcore.charts import curves
from evalcore.columns.predictions import groupings
from evalcore.evaluation.comparison.group_gain import group_gain, groups_of
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.model_results import ModelResults
from evalcore.evaluation.monitoring.all_rows import all_rows
from evalcore.evaluation.scope import of_the_slider
from evalcore.findings import Finding
from evalcore.phrasing import quoted
from evalcore.policy.policy import Policy
from evalcore.stats.metrics import METRICS
from evalcore.topics.registry import finds, section

_SHOWN = (METRICS["recall"], METRICS["precision"])
_MOST_DRAWN, _MOST_MODELS, _MOST_ON_FIRST_PAGE = 8, 3, 12


def _by_group(evaluation: Evaluation) -> list[Policy]:
    names = evaluation.deciding_first(n for n, c in evaluation.choices.items() if c.policy.column)
    return [evaluation.choices[name].policy for name in names[:_MOST_MODELS]]


@section(3, "one_class", truth=None)
def groups_section(evaluation: Evaluation) -> Section | None:
    """It takes the slider's place on the first page, if it fits."""
    if not (policies := _by_group(evaluation)):
        return None
    if evaluation.is_measurable:
        model = evaluation.of(evaluation.reported, policies[0].score.name)
        table, drawn = each_group(model), group_curves(model)
    else:
        table, drawn = _alerts(evaluation, policies[0]), []
    return Section(
        "A threshold for each group",
        [table, *drawn],
        phrasing.counted(len(groups_of(evaluation, policies[0].column or "")), "group"),
        "first" if len(table.rows) <= _MOST_ON_FIRST_PAGE else "asked",
    )


def _alerts(evaluation: Evaluation, policy: Policy) -> Grid:
    rows, column = evaluation.scored, policy.column or ""
    parts = all_rows(rows, policy).parts(rows.grouping(column, groupings.as_written))
    lines = [
        [
            g,
            phrasing.threshold(policy.threshold_of(g)),
            phrasing.amount(part.figures["flagged"].value),
        ]
        for g, part in parts.items()
    ]
    return Grid([column, "Threshold", "Alerts"], lines)


@section(18, "one_class")
def other_models_groups(evaluation: Evaluation) -> Section:
    names, blocks = [policy.score.name for policy in _by_group(evaluation)[1:]], list[Block]()
    for name in names:
        model = evaluation.of(evaluation.reported, name)
        blocks += [Text(name, "heading"), each_group(model), *group_curves(model)]
    return Section(f"The groups' thresholds of {phrasing.names(names)}", blocks)


def each_group(model: ModelResults) -> Grid:
    point = model.goal_point
    policy, rows = point.policy, list[list[Cell]]()
    sharing = policy.sharing(point.groups)
    for group, (analysis, cut) in point.groups.items():
        tally, threshold = (
            analysis.tally(point.costs),
            phrasing.threshold(policy.threshold_of(group)),
        )
        figures, alerts = (
            tally.estimates(cut, _SHOWN),
            tally.as_limited(METRICS["flagged"], tally.at(cut)),
        )
        rows.append(
            [
                group,
                (threshold, "shared") if group in sharing else threshold,
                phrasing.amount(float(alerts)),
                *(figure_cell(m.name, figures[m.name]) for m in _SHOWN),
            ]
        )
    alerts = point.tally.as_limited(METRICS["flagged"], point.counts)
    total = [
        phrasing.amount(float(alerts)),
        *(figure_cell(m.name, point.estimates[m.name]) for m in _SHOWN),
    ]
    return Grid(
        [policy.column or "", "Threshold", "Alerts", *(metric.label for metric in _SHOWN)],
        [*rows, ["All groups", "", *total]],
        f"Any other group gets the shared threshold, {phrasing.threshold(policy.threshold)}.",
        scope=of_the_slider(model.subset, model.settings),
    )


def group_curves(model: ModelResults) -> list[Block]:
    point = model.goal_point
    drawn = [(g, *part) for g, part in point.groups.items() if part[0].sweep.has_both]
    largest = sorted(drawn, key=lambda own: -own[1].sweep.total)[:_MOST_DRAWN]
    marked = [
        curves.Curve(rows, (rows.tally(point.costs).at(cut),), name=g) for g, rows, cut in largest
    ]
    which = "each group" if len(drawn) == len(largest) else f"the {len(largest)} largest groups"
    charts = (
        Chart(f"Precision-recall in {which}", partial(curves.precision_recall, marked)),
        Chart(f"ROC in {which}", partial(curves.roc, marked)),
    )
    return [Charts(charts, of_the_slider(model.subset, model.settings))] if marked else []


def worth(evaluation: Evaluation, name: str) -> list[str]:
    """The verdict on whether the thresholds gain anything."""
    choice = evaluation.choices[name]
    if not choice.policy.column or len(choice.policy.by_handle) < 2:
        return []
    gain = group_gain(evaluation, name)
    if gain is None or not gain.gap.defined:
        return ["There are too few rows to tell whether a threshold for each group gains anything."]
    write = evaluation.settings.costs.money if gain.metric.name == "cost" else gain.metric.text
    gap, where = gain.gap, "On these rows"
    if gain.is_cross_fitted or evaluation.tested:
        where = "By cross-fitting" if gain.is_cross_fitted else "On the test rows"
    size = f"{gain.metric.phrase} changes by {'+' * (gap.value > 0)}{write(gap.value)}"
    if gap.low is not None and gap.high is not None:
        size += f" (95% CI {phrasing.span(gap.low, gap.high, write)})"
    verdict = "a clear gain" if gain.outcome > 0 else "no clear gain"
    if gain.outcome < 0:
        verdict += ", and in fact a clear loss"
    same = "for the same goal" if choice.goal else "with at most as many alerts"
    text = (
        f"A threshold for each {choice.policy.column} gives {verdict}. {where}, {size} against the "
        f"best one threshold {same}."
    )
    if missed := [choice.policy.owner(check.asked.of or "") for check in gain.missed_by_one]:
        groups = phrasing.names(dict.fromkeys(missed), 4)
        text += f" That one clearly misses the constraint in {groups}."
    return [text]


@finds(41, "one_class", truth=None)
def of_shared_thresholds(evaluation: Evaluation) -> Iterator[Finding]:
    for policy in _by_group(evaluation)[:1]:
        column, how = policy.column or "", evaluation.choices[policy.score.name].how
        sharing = policy.sharing(groups_of(evaluation, column))
        if not sharing or (len(policy.by_handle) < 2 and how != "goal"):
            continue
        why = " That is what a new, missing or small group gets." * (how == "goal")
        yield Finding(
            "shared_threshold",
            f"In {quoted(column)}, the shared threshold {phrasing.threshold(policy.threshold)} is "
            f"for {phrasing.names(sharing, 12)}.{why}",
            "threshold",
            "note",
        )
