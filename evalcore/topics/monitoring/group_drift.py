"""Segments and periods on every row, labelled or not: the share flagged, and the scores' drift."""

import math
from collections.abc import Iterator, Mapping

from evalcore import phrasing
from evalcore.blocks import Block, Cell, Grid, Section, Text, chart, figure_cell, heading_for
from evalcore.charts import groups as charts
from evalcore.columns.predictions.periods import NO_DATE
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.monitoring.group_drift import (
    PSI,
    GroupDrift,
    by_period,
    by_segment,
    counted_in_groups,
)
from evalcore.findings import Finding
from evalcore.phrasing import percent, quoted
from evalcore.stats.contrasts import p_between
from evalcore.stats.metrics import METRICS
from evalcore.topics.groups.over_time import changes_in, describe_changes
from evalcore.topics.groups.segments import Figures
from evalcore.topics.registry import finds, section
from evalcore.topics.wording import with_leads

_MOST_SUBJECTS, _MOST_DRAWN = 3, 40
Groups = Mapping[str, GroupDrift]


@section(9, truth=None)
def every_row_by_group(evaluation: Evaluation) -> Section:
    names = counted_in_groups(evaluation)
    blocks: list[Block] = []
    for name in names[:_MOST_SUBJECTS]:
        found = over_time(evaluation, name)
        for column in evaluation.settings.segmented_by:
            found += in_segments(evaluation, name, column)
        blocks += [*heading_for(name, names), *found] if found else []
    return Section("All the rows, by segment and period", blocks, shown="asked")


def _are_worth_showing(evaluation: Evaluation, groups: Groups) -> bool:
    """A few blanks here and there get no table of their own."""
    return bool(groups) and bool(
        evaluation.many_unlabelled
        or evaluation.saved
        or not all(g.rows.labelled for g in groups.values())
    )


def in_segments(evaluation: Evaluation, name: str, column: str) -> list[Block]:
    groups = by_segment(evaluation, name, column) if name in counted_in_groups(evaluation) else {}
    if not _are_worth_showing(evaluation, groups):
        return []
    acted = _acted(groups)
    largest = sorted(groups, key=lambda group: -groups[group].rows.size)[:_MOST_DRAWN]
    shares = {g: groups[g].rows.figures[acted] for g in groups if g in largest}
    label, overall = METRICS[acted].label, _figures(groups).of(range(len(groups)))
    mark = (overall.value if overall else math.nan, "overall")
    return [
        Text(f"By {column}: {_segment_verdict(groups)}", "lead"),
        chart(f"{label} by {column}", lambda: charts.dots_and_intervals(shares, label, mark, [])),
        _table("Group", groups, _basis_of_segments(groups)),
    ]


def _segment_verdict(groups: Groups) -> str:
    acted = _acted(groups)
    shares = {name: group.rows.figures[acted].value for name, group in groups.items()}
    least, most = (pick(shares, key=shares.__getitem__) for pick in (min, max))
    spread = (
        f"the {METRICS[acted].phrase} runs from {percent(shares[least])} in {quoted(least)} to "
        f"{percent(shares[most])} in {quoted(most)}."
    )
    if least == most:
        spread = f"the {METRICS[acted].phrase} is {percent(shares[most])} in every group."
    if not any(group.acted_then for group in groups.values()):
        return spread
    return f"{spread} {_moved_since(groups) or 'No group has clearly moved since then.'}"


def _moved_since(groups: Groups) -> str:
    """Of the segments that the earlier report has too."""
    known = {name: (g, g.acted_then) for name, g in groups.items() if g.acted_then}
    acted, changed = _acted(groups), []
    for name, (group, then) in known.items():
        now = group.rows.figures[acted]
        low, high = sorted((then.value, now.value))
        if (p_between(then, now) or 0) * len(known) < 0.025 and high > 1.1 * low:
            changed.append(f"{quoted(name)} (from {percent(then.value)} to {percent(now.value)})")
    text = [f"The {METRICS[acted].phrase} has clearly changed in {phrasing.listed(changed, 3)}."]
    drifted = _drifted({name: group for name, (group, _) in known.items()})
    return " ".join(filter(None, [*text * bool(changed), drifted]))


def _basis_of_segments(groups: Groups) -> str:
    if not any(group.reference for group in groups.values()):
        return ""
    if any(group.acted_then for group in groups.values()):
        return "that group in the earlier report, or a new group against all its rows"
    return "all the earlier report's rows, since that report has no such groups"


def over_time(evaluation: Evaluation, name: str) -> list[Block]:
    groups = by_period(evaluation, name) if name in counted_in_groups(evaluation) else {}
    dated = {period: group for period, group in groups.items() if period != NO_DATE}
    if not _are_worth_showing(evaluation, dated):
        return []
    figures, metric = _figures(dated), METRICS[_acted(groups)]
    changes = changes_in([figures], list(dated), len(evaluation.subjects))
    steady = f"On all the rows, no change in the {metric.phrase} is more than chance explains."
    if len(dated) < 2:
        steady = "All the dates are in one period. Choose a shorter one."
    lead = " ".join(filter(None, [describe_changes(changes) or steady, _drifted(dated)]))
    series, when = (
        {metric.label: list(figures.estimates)},
        changes[0].contrast.group if changes else None,
    )
    has_earlier = evaluation.saved and name in evaluation.saved.distributions
    return [
        Text(lead, "lead"),
        chart(f"{metric.label} by period", lambda: charts.over_time(list(dated), series, when)),
        _table(
            "Period", groups, "the earlier report's rows" if has_earlier else "the first period"
        ),
    ]


def _acted(groups: Groups) -> str:
    return next(iter(groups.values())).rows.acted


def _figures(groups: Groups) -> Figures:
    acted, parts = _acted(groups), [group.rows for group in groups.values()]
    return Figures(acted, tuple(p.figures[acted] for p in parts), tuple(p.size for p in parts))


def _drifted(groups: Groups) -> str:
    names = sorted(
        (n for n, g in groups.items() if g.has_drifted), key=lambda n: -groups[n].index.value
    )
    where = (f"{quoted(name)} (PSI {phrasing.number(groups[name].index.value)})" for name in names)
    return f"The scores have shifted in {phrasing.listed(where, 3)}." if names else ""


def _table(noun: str, groups: Groups, basis: str) -> Grid:
    each = {name: group.figures for name, group in groups.items()}
    metrics = list(dict.fromkeys(metric for figures in each.values() for metric in figures))
    has_labels = (
        0
        < sum(g.rows.labelled for g in groups.values())
        < sum(g.rows.size for g in groups.values())
    )
    rows: list[list[Cell]] = [
        [
            name,
            phrasing.amount(group.rows.size),
            *[phrasing.amount(group.rows.labelled)] * has_labels,
            *(figure_cell(metric, each[name].get(metric)) for metric in metrics),
        ]
        for name, group in groups.items()
    ]
    header = [noun, "Rows", *["With a truth"] * has_labels, *(METRICS[m].label for m in metrics)]
    note = f"The population stability index ({PSI.label}) is against {basis}." if basis else ""
    return Grid(header, rows, note, scope="Every scored row, labelled or not")


@finds(18, truth=None)
def of_segments_that_moved(evaluation: Evaluation) -> Iterator[Finding]:
    names = counted_in_groups(evaluation) if evaluation.saved else []
    for name, lead in with_leads(names):
        for column in evaluation.settings.segmented_by:
            if moved := _moved_since(by_segment(evaluation, name, column)):
                yield Finding(
                    "segment_drifted", f"{lead}By {column}: {moved}", "comparison", subject=name
                )
