"""The few kinds of content that a section is made of. All text in them is plain text."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from evalcore import phrasing
from evalcore.charts.style import Figure
from evalcore.findings import Finding
from evalcore.stats.intervals import Estimate, Estimates
from evalcore.stats.metrics import METRICS

Cell = str | tuple[str, str]  # a value, or a value and a quieter remark
METHODS = {
    "wilson": "Wilson's score method",
    "wilson_jaccard": "Wilson's score method on the Jaccard index",
    "delong": "DeLong's method",
    "score": "an inverted score test",
    "estimated": "an estimate without labels",
    "stratified": "gamma variates within bands of the score, whose sizes are known",
    "bounds": "the range that the unlabelled rows allow",
    "influence": "the influence function",
    "log": "the delta method on the log scale",
    "bootstrap": "the percentile bootstrap",
    "paired_bootstrap": "the paired percentile bootstrap",
    "paired_influence": "the paired influence function",
    "gamma": "the mid-p gamma method for unequal weights",
    "gamma_jaccard": "the mid-p gamma method on the Jaccard index",
    "paired_gamma": "the paired mid-p gamma method",
    "cluster_gamma": "the mid-p gamma method, widened for clusters",
    "cluster_gamma_jaccard": "the mid-p gamma method on the Jaccard index, widened for clusters",
    "cluster_wilson": "Wilson's score method with Korn and Graubard's effective sample size",
    "cluster_wilson_jaccard": "Wilson's score method on the Jaccard index, adjusted for clusters",
    "cluster_score": "an inverted score test with a cluster-robust variance",
    "cluster_jackknife": "the jackknife over clusters",
}


@dataclass(frozen=True)
class Text:
    text: str
    # A caption is about a chart, so it is left out wherever charts are.
    style: Literal["decision", "lead", "body", "aside", "caption", "heading"] = "body"
    scope: str = ""  # of the chart that it is the heading of


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]  # empty for a list of names and values
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    explained: bool = False  # its last column gives meanings, which a terminal has no room for
    methods: str = ""  # behind its intervals, for a tooltip
    scope: str = ""  # which rows and which prevalence it is for; see evaluation/scope.py

    @property
    def footnote(self) -> str:
        """Where a table can have no caption."""
        return f"{self.scope}. {self.note}".strip() if self.scope else self.note


@dataclass(frozen=True)
class Chart:
    title: str
    draw: Callable[[], Figure]  # called only by what can show a picture


@dataclass(frozen=True)
class Charts:
    """Side by side."""

    charts: tuple[Chart, ...]
    scope: str = ""


@dataclass(frozen=True)
class Code:
    language: str
    text: str


@dataclass(frozen=True)
class Notes:
    findings: Sequence[Finding]


@dataclass(frozen=True)
class Live:
    name: str  # the model or label whose slider this is


@dataclass(frozen=True)
class KeyFigure:
    label: str
    value: str
    interval: str = ""
    change: str = ""  # with its arrow
    mood: Literal["good", "bad", ""] = ""  # of a change that chance doesn't explain
    meaning: str = ""


@dataclass(frozen=True)
class KeyFigures:
    """The few large numbers that a page or a report opens with."""

    figures: Sequence[KeyFigure]
    scope: str = ""

    def as_grid(self) -> Grid:
        rows: list[list[Cell]] = [[f.label, (f.value, f.interval), f.change] for f in self.figures]
        changed = any(figure.change for figure in self.figures)
        return Grid([], rows if changed else [row[:2] for row in rows], scope=self.scope)


@dataclass(frozen=True)
class Badges:
    outcomes: Sequence[tuple[bool, str]]  # whether it passed, and what


@dataclass(frozen=True)
class Record:
    """One input row."""

    title: str
    cells: Mapping[str, str]


Block = Text | Record | KeyFigures | Badges | Grid | Charts | Code | Notes | Live
# On the first page; in a fold that the user asked for, which a terminal shows if it has room; or in
# a plain fold.
Shown = Literal["first", "asked", "folded"]


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    verdict: str = ""  # a few words, for the title of its fold
    shown: Shown = "folded"

    @property
    def heading(self) -> str:
        return f"{self.title}: {self.verdict}" if self.verdict else self.title


def chart(title: str, draw: Callable[[], Figure], scope: str = "") -> Charts:
    return Charts((Chart(title, draw),), scope)


def scoped(blocks: Iterable[Block], scope: str) -> list[Block]:
    """Those that have a scope already keep it."""
    return [
        replace(block, scope=block.scope or scope)
        if isinstance(block, Grid | KeyFigures | Charts)
        else block
        for block in blocks
    ]


def heading_for(name: str, among: Sequence[str]) -> list[Block]:
    """A model or label needs one only beside others."""
    return [Text(name, "heading")] if len(among) > 1 else []


def figure_cell(metric: str, estimate: Estimate | None) -> Cell:
    if estimate is None:
        return ""
    if estimate.method == "bounds" and estimate.low is not None and estimate.high is not None:
        return (
            "unknown",
            f"anywhere from {phrasing.span(estimate.low, estimate.high, METRICS[metric].text)}",
        )
    if not estimate.defined:
        return (phrasing.UNDEFINED, estimate.reason or "")
    write = phrasing.threshold if "threshold" in metric else METRICS[metric].text
    value = phrasing.about(estimate.value) if estimate.is_rough else write(estimate.value)
    if estimate.low is None or estimate.high is None:
        return value
    return (value, phrasing.span(estimate.low, estimate.high, write))


def plain(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell[0]} ({cell[1]})" if all(cell) else "".join(cell)


def methods_note(columns: Sequence[Estimates], metrics: Sequence[str]) -> str:
    used: dict[str, dict[str, None]] = {}
    for estimates in columns:
        for metric in metrics:
            method = estimates[metric].method if metric in estimates else None
            if method:
                used.setdefault(METHODS.get(method, method), {})[METRICS[metric].phrase] = None
    parts = [
        m if len(used) == 1 else f"{m} for {phrasing.listed(names, 20)}"
        for m, names in used.items()
    ]
    return f"Ranges are 95% confidence intervals: {'; '.join(parts)}." if parts else ""


def metrics_down(
    columns: Mapping[str, Estimates], metrics: Sequence[str], meanings: bool = True
) -> Grid:
    """A row for each metric, and a column for each model or subset."""
    present = [m for m in metrics if any(m in estimates for estimates in columns.values())]
    explained = meanings and len(columns) <= 2
    rows = [
        [
            METRICS[m].full_label,
            *(figure_cell(m, e.get(m)) for e in columns.values()),
            *([("", METRICS[m].meaning)] if explained else []),
        ]
        for m in present
    ]
    return Grid(
        ["Metric", *columns, *(["Meaning"] if explained else [])],
        rows,
        explained=explained,
        methods=methods_note(list(columns.values()), present),
    )


def metrics_across(first: str, rows: Mapping[str, Estimates], metrics: Sequence[str]) -> Grid:
    """A row for each class, segment or model, and a column for each metric."""
    present = [m for m in metrics if any(m in estimates for estimates in rows.values())]
    cells = [
        [name, *(figure_cell(m, estimates.get(m)) for m in present)]
        for name, estimates in rows.items()
    ]
    return Grid(
        [first, *(METRICS[m].label for m in present)],
        cells,
        methods=methods_note(list(rows.values()), present),
    )
