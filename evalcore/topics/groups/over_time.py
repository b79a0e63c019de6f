"""The frozen policy's results in each period."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from evalcore import phrasing
from evalcore.blocks import Block, Chart, Charts, Section, Text, heading_for, metrics_across, scoped
from evalcore.caching import cached
from evalcore.charts import groups
from evalcore.columns.predictions.periods import NO_DATE
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.rows.subset import Subset
from evalcore.findings import Finding
from evalcore.phrasing import number
from evalcore.stats.intervals import Estimate
from evalcore.stats.metrics import METRICS
from evalcore.topics.groups.segments import (
    VAGUE,
    Contrast,
    Figures,
    figures_of,
    of_every_row,
    significant,
    size_of,
)
from evalcore.topics.registry import finds, section
from evalcore.topics.wording import with_leads

_MOST_SUBJECTS = 3
_MIX = ("prevalence", "flagged_share", "coverage")


@dataclass(frozen=True)
class Change:
    contrast: Contrast  # its group is the period
    lasting: bool  # from that period on, and not in it alone


@dataclass(frozen=True)
class TimeVerdict:
    metrics: tuple[str, ...]
    changes: tuple[Change, ...]  # the clearest in each metric that has one, the worst first
    mix: tuple[Change, ...]  # in the prevalence or the share flagged, which say nothing of merit
    vague: bool


def _mix(evaluation: Evaluation) -> tuple[str, ...]:
    """Those that need no truth may have a section of their own."""
    return _MIX[:1] if evaluation.many_unlabelled or evaluation.saved else _MIX


def timeline(evaluation: Evaluation) -> dict[str, Subset]:
    """The periods of the judged rows, after those of the rows for choosing if they come earlier."""
    first, last = (
        {n: part for n, part in evaluation.periods(s).items() if n != NO_DATE}
        for s in (evaluation.choosing, evaluation.reported)
    )
    if not evaluation.tested or not first or not last or max(first) > min(last):
        return last or first
    return first | {
        name + (" (test)" if name in first else ""): part for name, part in last.items()
    }


@cached()
def time_verdict(evaluation: Evaluation, name: str) -> TimeVerdict:
    parts, overall = timeline(evaluation), evaluation.of(evaluation.reported, name).headline
    metrics = tuple(m for m in (*evaluation.segment_tests, "roc_auc") if m in overall)
    periods = [evaluation.of(part, name) for part in parts.values()]
    figures = [figures_of(periods, metric) for metric in metrics]
    mix = [figures_of(periods, m) for m in _mix(evaluation) if m in overall and m != "coverage"]
    later = range(len(parts) // 2, len(parts))
    halves = (figures[0].of(places) for places in (range(later.start), later))
    vague = any(half is None or (half.high or 1) - (half.low or 0) > VAGUE for half in halves)
    families = len(evaluation.subjects)
    return TimeVerdict(
        metrics,
        changes_in(figures, list(parts), families),
        changes_in(mix, list(parts), families),
        vague,
    )


def changes_in(each: list[Figures], periods: list[str], families: int) -> tuple[Change, ...]:
    """Every point at which the periods can be cut in two, and every period against the rest."""
    tried, size = [], len(periods)
    for figures in each:
        spans = [(i, range(i, size)) for i in range(1, size)] + [
            (i, range(i, i + 1)) for i in range(1, size - 1)
        ]
        contrasts = ((figures.contrast(periods[i], span), span.stop == size) for i, span in spans)
        tried += [Change(contrast, lasting) for contrast, lasting in contrasts if contrast]
    clear = {
        id(contrast) for contrast in significant([change.contrast for change in tried], families)
    }

    def clearness(change: Change) -> tuple[float, float]:
        return -change.contrast.p_value, abs(change.contrast.worse_by)

    best = {
        change.contrast.metric: change
        for change in sorted(tried, key=clearness)
        if id(change.contrast) in clear
    }
    return tuple(sorted(best.values(), key=lambda change: -change.contrast.worse_by))


@section(57)
def over_time_section(evaluation: Evaluation) -> Section:
    names = (
        evaluation.deciding_first(evaluation.subjects) if evaluation.dataset.columns.time else []
    )
    changed = [
        n
        for n in names[:20]
        if len(timeline(evaluation)) > 1 and time_verdict(evaluation, n).changes
    ]
    shown = list(dict.fromkeys(changed + names))[:_MOST_SUBJECTS]
    blocks = [
        b for name in shown for b in (*heading_for(name, names), *by_period(evaluation, name))
    ]
    if changed:
        brief = "a clear change" + f" for {phrasing.names(changed, 3)}" * (len(names) > 1)
    elif names and len(timeline(evaluation)) > 1 and not time_verdict(evaluation, names[0]).vague:
        brief = "no clear change"
    else:
        brief = "too few cases or periods to tell"
    return Section("Over time", blocks, brief, "asked")


def verdict(judgement: TimeVerdict, periods: int) -> str:
    metrics = phrasing.listed((METRICS[m].phrase for m in judgement.metrics), joint="or")
    steady = (
        "There are too few cases to tell whether the results changed."
        if judgement.vague
        else f"Over the {periods} periods, no change in {metrics} is more than chance explains."
    )
    return " ".join(
        filter(
            None, [describe_changes(judgement.changes) or steady, describe_changes(judgement.mix)]
        )
    )


def by_period(evaluation: Evaluation, name: str) -> list[Block]:
    parts = timeline(evaluation)
    if len(parts) < 2:
        return [Text("All the dates are in one period. Choose a shorter one.", "lead")]
    periods = {period: evaluation.of(part, name) for period, part in parts.items()}
    judgement, figures = time_verdict(evaluation, name), [p.headline for p in periods.values()]

    def drawn(title: str, metrics: Iterable[str], changes: tuple[Change, ...]) -> list[Chart]:
        series = {
            METRICS[m].label: [period.get(m, Estimate(math.nan)) for period in figures]
            for m in metrics
            if m in figures[0]
        }
        when = changes[0].contrast.group if changes else None
        return [Chart(title, lambda: groups.over_time(list(parts), series, when))] if series else []

    merits = [
        m for m in dict.fromkeys([*evaluation.family.trade, *judgement.metrics]) if m not in _MIX
    ]
    charts = (
        *drawn("Results by period", merits, judgement.changes),
        *drawn("The mix by period", _mix(evaluation), judgement.mix),
    )
    labels = (f"{period} ({size_of(part)})" for period, part in periods.items())
    undated = sum(
        each[NO_DATE].predictions.cases
        for each in map(evaluation.periods, evaluation.subsets)
        if NO_DATE in each
    )
    aside = ("Every period gets the same threshold." if evaluation.acting else "") + (
        f" {phrasing.counted(undated, 'row has', 'rows have')} no date." if undated else ""
    )
    mix = _mix(evaluation) if evaluation.many_unlabelled else (*_MIX, "flagged")
    aside += "" if evaluation.many_unlabelled else of_every_row(periods.values())
    table = metrics_across("Period", dict(zip(labels, figures, strict=True)), [*mix, *merits])
    rows, *more = (s for s in evaluation.subsets if s.name in {p.name for p in parts.values()})
    scope = evaluation.scope_of_each() if more else evaluation.of(rows, name).scope(answered=True)
    lead = Text(verdict(judgement, len(parts)), "lead")
    return scoped([lead, Charts(charts), Text(aside.strip(), "aside"), table], scope)


def describe_changes(changes: tuple[Change, ...]) -> str:
    def text(change: Change) -> str:
        contrast, metric = change.contrast, METRICS[change.contrast.metric]
        way = "higher" if contrast.inside.value > contrast.rest.value else "lower"
        when, rest = (
            (f"From {contrast.group} on", "before")
            if change.lasting
            else (f"In {contrast.group}", "in the other periods")
        )
        return (
            f"{when}, {metric.phrase} is clearly {way}: {number(contrast.inside.value)}, against "
            f"{number(contrast.rest.value)} {rest}."
        )

    return " ".join(map(text, changes))


@finds(56)
def of_changes(evaluation: Evaluation) -> Iterator[Finding]:
    for name, lead in with_leads(evaluation.subjects if len(timeline(evaluation)) > 1 else []):
        if changes := time_verdict(evaluation, name).changes:
            yield Finding(
                "changed_over_time", lead + describe_changes(changes), "comparison", subject=name
            )
