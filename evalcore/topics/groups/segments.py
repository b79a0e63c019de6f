"""For whom the model works."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from evalcore import phrasing
from evalcore.blocks import Block, Chart, Charts, Section, Text, metrics_across, scoped
from evalcore.caching import cached
from evalcore.charts import groups
from evalcore.charts.style import Figure
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.model_results import ModelResults
from evalcore.evaluation.rows.subset import Subset
from evalcore.findings import Finding
from evalcore.phrasing import number, quoted
from evalcore.stats.contrasts import p_between, pooled
from evalcore.stats.intervals import Estimate, holm
from evalcore.stats.metrics import METRICS
from evalcore.topics.registry import finds, section
from evalcore.topics.wording import of_the_first, titled, with_leads

SMALL_GROUP = 30  # cases behind a figure, below which it is marked
VAGUE = 0.3  # an interval this wide could hide a gap that matters
_MOST_DRAWN, _MOST_SUBJECTS = 40, 3


@dataclass(frozen=True)
class Contrast:
    group: str
    metric: str
    inside: Estimate
    rest: Estimate
    p_value: float

    @property
    def worse_by(self) -> float:
        return (self.rest.value - self.inside.value) * (METRICS[self.metric].better or 1)


@dataclass(frozen=True)
class SegmentVerdict:
    column: str
    metrics: tuple[str, ...]
    clear: tuple[Contrast, ...]  # after Holm's adjustment over all of them; the worst off first
    hinted: tuple[Contrast, ...]  # only before it
    vague: tuple[str, ...]  # groups with too few cases to tell


@dataclass(frozen=True)
class Figures:
    """One metric in each group, with the mass that each figure rests on."""

    metric: str
    estimates: tuple[Estimate, ...]
    masses: tuple[float, ...]

    def of(self, places: Sequence[int]) -> Estimate | None:
        return pooled([self.estimates[i] for i in places], [self.masses[i] for i in places])

    def contrast(self, name: str, places: Sequence[int]) -> Contrast | None:
        rest = [i for i in range(len(self.masses)) if i not in places]
        inside, other = self.of(places), self.of(rest)
        p_value = p_between(inside, other) if inside and other else None
        return (
            None
            if inside is None or other is None or p_value is None
            else Contrast(name, self.metric, inside, other, p_value)
        )


def figures_of(parts: Iterable[ModelResults], metric: str) -> Figures:
    pairs = [(p.headline.get(metric, Estimate(math.nan)), p.mass_behind(metric)) for p in parts]
    return Figures(metric, tuple(e for e, _ in pairs), tuple(mass for _, mass in pairs))


def size_of(part: ModelResults) -> str:
    cases = part.subset.predictions.cases
    return f"{cases:,} with a truth" if part.all_rows else phrasing.counted(cases, "row")


def of_every_row(parts: Iterable[ModelResults]) -> str:
    """Says so, if their share flagged or answered is of more rows than their other figures."""
    every = next((part.all_rows for part in parts if part.all_rows), None)
    return f" The {METRICS[every.acted].phrase} counts unlabelled rows too." if every else ""


def significant(contrasts: Sequence[Contrast], families: int = 1) -> list[Contrast]:
    adjusted = holm([Estimate(0, p_value=contrast.p_value) for contrast in contrasts])
    return [
        c
        for c, test in zip(contrasts, adjusted, strict=True)
        if (test.p_adjusted or 0) * families < 0.05
    ]


@cached()
def segment_verdict(
    evaluation: Evaluation, subset: Subset, column: str, name: str, metric: str | None = None
) -> SegmentVerdict:
    """The usual metrics are always tested, and so is the one that is asked for or made best."""
    model = evaluation.of(subset, name)
    parts, overall = model.segments(column), model.headline | model.on_every_row
    goal = evaluation.goal
    wanted = (metric, *evaluation.segment_tests, goal and goal.objective.name)
    metrics = tuple(
        dict.fromkeys(m for m in wanted if m and m in overall and METRICS[m].kind != "amount")
    )
    contrasts, vague = _each_against_the_rest(
        [figures_of(parts.values(), m) for m in metrics], list(parts)
    )
    families = len(evaluation.subjects) * max(len(evaluation.settings.segmented_by), 1)
    clear = sorted(significant(contrasts, families), key=lambda c: -c.worse_by)
    # Beside a group that is far worse, every other looks better than "the rest".
    poor = {c.metric for c in clear if c.worse_by > 0}
    shown = tuple(c for c in clear if c.worse_by > 0 or c.metric not in poor)
    hinted = [
        c
        for c in contrasts
        if c not in clear and (c.p_value < 0.05 or c.inside.excludes(overall[c.metric].value))
    ]
    named = {c.group for c in shown}
    return SegmentVerdict(
        column,
        metrics,
        shown,
        tuple(sorted(hinted, key=lambda c: c.p_value)),
        tuple(g for g in vague if g not in named),
    )


def _each_against_the_rest(
    each: list[Figures], groups: list[str]
) -> tuple[list[Contrast], list[str]]:
    """And the groups that are too small to tell."""
    contrasts: list[Contrast] = []
    vague: dict[str, None] = {}
    for figures in each:
        for place, (group, estimate) in enumerate(zip(groups, figures.estimates, strict=True)):
            contrasts += filter(None, [figures.contrast(group, [place])])
            if (
                estimate.low is None
                or estimate.high is None
                or estimate.high - estimate.low > VAGUE
            ):
                vague[group] = None
    if len(groups) == 2:  # each against the other is one test, not two
        worst = {c.metric: c for c in sorted(contrasts, key=lambda c: c.worse_by)}
        contrasts = list(worst.values())
    return contrasts, list(vague)


@section(60)
def segments_section(evaluation: Evaluation) -> Section | None:
    columns, subset, names = (
        evaluation.settings.segmented_by,
        evaluation.reported,
        evaluation.deciding_first(evaluation.subjects),
    )
    blocks: list[Block] = []
    for column in columns:
        shown = names[: 1 if len(subset.segments(column)) > _MOST_DRAWN else _MOST_SUBJECTS]
        for name in shown:
            parts = ((f"By {column}", columns), (name, names))
            if title := ", ".join(words for words, among in parts if len(among) > 1):
                blocks.append(Text(title, "heading"))
            blocks += segments(evaluation, subset, column, name)
        if len(names) > len(shown):
            blocks.append(Text("The JSON report and the workbook have the others.", "aside"))
    verdicts = [segment_verdict(evaluation, subset, column, names[0]) for column in columns]
    apart = dict.fromkeys(contrast.group for found in verdicts for contrast in found.clear)
    groups = sum(len(subset.segments(column)) for column in columns)
    vague = sum(len(found.vague) for found in verdicts)
    if apart:
        brief = f"a clear difference in {phrasing.names(apart, 3)}"
    elif vague == groups:
        brief = "too few cases to tell"
    else:
        brief = "no clear difference" + f", with {vague:,} of {groups:,} too small to tell" * bool(
            vague
        )
    title = titled(f"Segments by {phrasing.listed(columns)}", subset)
    return Section(title, blocks, of_the_first(evaluation, brief), "asked")


def describe_verdict(judgement: SegmentVerdict) -> str:
    metrics = phrasing.listed((METRICS[m].phrase for m in judgement.metrics), joint="or")
    vague = (
        f" In {phrasing.names(judgement.vague, 4)} there are too few cases to tell."
        if judgement.vague
        else ""
    )
    if judgement.clear:
        return f"{describe_contrasts(judgement.clear)}.{vague}"
    hint = "".join(
        f" {phrasing.quoted(c.group)} stands out most, on {METRICS[c.metric].phrase}, but among "
        "this many comparisons chance can explain that."
        for c in judgement.hinted[:1]
    )
    return (
        f"No group{' with enough cases' if vague else ''} clearly differs from the rest on "
        f"{metrics}.{hint}{vague}"
    )


def segments(
    evaluation: Evaluation, subset: Subset, column: str, name: str, metric: str | None = None
) -> list[Block]:
    model = evaluation.of(subset, name)
    parts, overall = model.segments(column), model.headline | model.on_every_row
    judgement = segment_verdict(evaluation, subset, column, name, metric)
    labels = {group: f"{group} ({size_of(part)})" for group, part in parts.items()}
    apart = {contrast.group for contrast in judgement.clear}
    drawn = list(parts)
    if len(drawn) > _MOST_DRAWN:
        drawn = sorted(parts, key=lambda g: (g not in apart, -parts[g].subset.predictions.cases))[
            :_MOST_DRAWN
        ]

    def chart(shown: str) -> Chart:
        label = (
            "Macro F1" if evaluation.headline_average and shown == "f1" else METRICS[shown].label
        )

        def draw() -> Figure:
            figures = figures_of((parts[g] for g in drawn), shown)
            estimates = dict(zip((labels[g] for g in drawn), figures.estimates, strict=True))
            sizes = zip(estimates.items(), figures.masses, strict=True)
            small = [
                group for (group, estimate), mass in sizes if (estimate.cases or mass) < SMALL_GROUP
            ]
            mark = overall[shown].value, "overall"
            return groups.dots_and_intervals(estimates, label, mark, small)

        return Chart(f"{label} in each group", draw)

    shown = dict.fromkeys(
        [*judgement.metrics[:1], *(c.metric for c in judgement.clear), *judgement.metrics]
    )
    table = {labels[group]: part.headline for group, part in parts.items()}
    blocks: list[Block] = [
        Text(
            describe_verdict(judgement) if len(parts) > 1 else "All the rows are in one group.",
            "lead",
        ),
        *([Charts(tuple(map(chart, list(shown)[:2])))] if shown else []),
        Text(
            f"Each group is tested against the rest. Hollow dots rest on under {SMALL_GROUP} "
            f"cases.{of_every_row(parts.values())}",
            "caption",
        ),
        metrics_across(
            "Group", table, list(dict.fromkeys([*evaluation.segment_columns, *judgement.metrics]))
        ),
    ]
    return scoped(blocks, model.scope(answered=True))


def describe_contrasts(contrasts: tuple[Contrast, ...]) -> str:
    figures: dict[str, list[str]] = {}
    for c in contrasts:
        claim = f"{quoted(c.group)} does clearly {'worse' if c.worse_by > 0 else 'better'}"
        figures.setdefault(claim, []).append(
            f"on {METRICS[c.metric].phrase} ({number(c.inside.value)}, against "
            f"{number(c.rest.value)} in the rest)"
        )
    return phrasing.listed((f"{claim} {phrasing.listed(on)}" for claim, on in figures.items()), 3)


@finds(58)
def of_segments(evaluation: Evaluation) -> Iterator[Finding]:
    for name, lead in with_leads(evaluation.subjects):
        for column in evaluation.settings.segmented_by:
            if clear := segment_verdict(evaluation, evaluation.reported, column, name).clear:
                message = f"{lead}By {column}, {describe_contrasts(clear)}."
                yield Finding("segment_differs", message, "comparison", subject=name)
