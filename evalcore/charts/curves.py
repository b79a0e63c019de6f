"""PR, ROC, gain and lift curves, and metrics against the threshold."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evalcore import phrasing
from evalcore.charts import style
from evalcore.charts.mark_labels import Mark, labels
from evalcore.charts.style import UNIT, Figure, Trace
from evalcore.options import Costs
from evalcore.predictions import Array
from evalcore.stats.counts import Counts
from evalcore.stats.metrics import METRICS
from evalcore.stats.ranking import Band, outline
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.separation import widest_gap
from evalcore.stats.tally import Tally
from evalcore.stats.thresholds.stops import is_crowded, score_range

_DECADES = {"type": "log", "dtick": 1, "tickformat": "~g"}
_MOST_LABELS = 3
_AREAS = {"recall": ("average_precision", "AP"), "fpr": ("roc_auc", "AUC")}  # by the x axis


@dataclass(frozen=True, eq=False)
class Curve:
    analysis: ScoreAnalysis
    marks: tuple[Counts, ...]  # without a threshold, a mark is the model's own prediction
    behind: tuple[ScoreAnalysis, ...] = ()  # its folds, to draw faintly
    name: str | None = None  # in the legend, if not its model's
    rule: str = ""  # beside the marks, where they are not one threshold on this curve

    def area(self, across: str) -> str:
        """For the legend, so that a chart that is taken away has its figure."""
        metric, name = _AREAS.get(across, ("", ""))
        area = self.analysis.ranking.get(metric)
        if area is None or not area.defined:
            return ""
        return f" ({name} {phrasing.number(area.value)})"

    def told(self, threshold: float) -> str:
        return f"Threshold {phrasing.threshold(self.analysis.raw(threshold))}"


Marked = list[Curve]


def precision_recall(curves: Marked) -> Figure:
    traces, marks = _curves(curves, "recall", "precision", "vh")
    if len(curves) == 1 and curves[0].analysis.sweep.sample is None:  # it is not restated
        traces.insert(0, _band(curves[0].analysis.bands[0]))
    prevalences = {round(float(_along("prevalence", _counts(c.analysis))[0]), 12) for c in curves}
    if len(prevalences) == 1:
        prevalence = prevalences.pop()
        traces.append(
            style.reference([0, 1], [prevalence] * 2, f"Prevalence {phrasing.number(prevalence)}")
        )
    return style.figure(
        traces,
        "Recall",
        "Precision",
        440,
        xaxis=UNIT,
        yaxis=UNIT,
        annotations=labels(marks, traces),
    )


def roc(curves: Marked, logarithmic: bool = False) -> Figure:
    """With rare positives, only a logarithmic axis shows the false positive rates that matter."""
    negatives = max(len(curve.analysis.sweep.negatives.scores) for curve in curves)
    lowest = -float(np.log10(max(negatives, 10)))

    def in_decades(x: Array, y: Array) -> tuple[Array, Array]:
        return 1 - np.log10(np.maximum(x, 10**lowest)) / lowest, y

    traces, marks = _curves(curves, "fpr", "recall", "linear")
    if len(curves) == 1:
        traces.insert(0, _band(curves[0].analysis.bands[1]))
    across: dict[str, Any] = UNIT
    diagonal = np.array([0.0, 1.0])
    if logarithmic:
        across, diagonal = _DECADES | {"range": [lowest, 0.03]}, np.logspace(lowest, 0, 60)
    traces.append(style.reference(diagonal.tolist(), diagonal.tolist(), "Chance"))
    if logarithmic:
        notes = labels([mark for mark in marks if mark.x > 0], traces, in_decades)
        notes = [note | {"x": float(np.log10(note["x"]))} for note in notes]  # as Plotly wants
    else:
        notes = labels(marks, traces)
    return style.figure(
        traces,
        "False positive rate",
        "True positive rate",
        440,
        xaxis=across,
        yaxis=UNIT,
        annotations=notes,
    )


def ks(analysis: ScoreAnalysis) -> Figure:
    counts, cut = _counts(analysis), widest_gap(analysis.sweep)[0]
    x = counts.threshold * analysis.detector.sign
    traces = [
        style.line(x, METRICS[name].of(counts), label, i, "hv")
        for i, (name, label) in enumerate((("recall", "Positives"), ("fpr", "Negatives")))
    ]
    label = f"KS {phrasing.number(analysis.separating(None)['ks'].value)}"
    mark = style.upright(analysis.raw(cut), label) if np.isfinite(cut) else {}
    return style.figure(traces, "Threshold", "Share of the class flagged", yaxis=UNIT, **mark)


def gain(curves: Marked) -> Figure:
    traces, marks = _curves(curves, "flagged_share", "recall", "linear")
    traces.append(style.reference([0, 1], [0, 1], "Chance"))
    return style.figure(
        traces,
        "Share of rows worked, from the top",
        "Recall (cumulative gain)",
        xaxis=UNIT,
        yaxis=UNIT,
        annotations=labels(marks, traces),
    )


def lift(curves: Marked) -> Figure:
    traces, marks = _curves(curves, "flagged_share", "lift", "linear")
    traces.append(style.reference([0, 1], [1, 1], "Chance"))
    top = max(np.nanmax(np.array(trace["y"], float)) for trace in traces)
    return style.figure(
        traces,
        "Share of rows worked, from the top",
        "Lift over chance",
        xaxis=UNIT,
        yaxis={"rangemode": "tozero"},
        annotations=labels(marks, traces, lambda x, y: (x, y / top)),
    )


def against_threshold(analysis: ScoreAnalysis, threshold: float, costs: Costs) -> Figure:
    counts = Tally(analysis.sweep, costs.beta).counts(analysis.outline)
    x = counts.threshold * analysis.detector.sign
    names = {
        "precision": "Precision",
        "recall": "Recall",
        "specificity": "Specificity",
        "f1": "F1",
    }
    if costs.beta != Costs().beta:
        names["fbeta"] = f"F-beta (β = {costs.beta:g})"
    traces = [
        style.line(x, METRICS[name].of(counts), label, i, "hv")
        for i, (name, label) in enumerate(names.items())
    ]
    logarithmic = analysis.is_probability and is_crowded(analysis) and score_range(analysis)[0] >= 0
    layout: dict[str, Any] = {"xaxis": _DECADES} if logarithmic else {}
    if np.isfinite(threshold) and (threshold > 0 or not logarithmic):
        layout |= style.upright(
            analysis.raw(threshold), phrasing.threshold(analysis.raw(threshold))
        )
        if logarithmic:  # Plotly places notes, though not lines, by their logarithm
            layout["annotations"][0]["x"] = float(np.log10(threshold))
    return style.figure(traces, "Threshold", "", 340, yaxis=UNIT, hovermode="x unified", **layout)


def _along(metric: str, counts: Counts) -> Array:
    return METRICS[metric].of(counts)


def _counts(analysis: ScoreAnalysis, curves: int = 1) -> Counts:
    """Many curves share the points that a few would have, which bounds the report's size."""
    steps = analysis.outline if curves <= 3 else outline(analysis.sweep, 1200 // curves)
    return Tally(analysis.sweep).counts(steps)


def _curves(curves: Marked, x: str, y: str, shape: str) -> tuple[list[Trace], list[Mark]]:
    lines, dots, marks = [], [], []
    for i, curve in enumerate(curves):
        counts, name = _counts(curve.analysis, len(curves)), curve.name or curve.analysis.name
        heights = _along(y, counts)
        if y == "precision":  # the first step starts at the axis
            heights[0] = heights[1]
        steps = zip(counts.threshold.tolist(), counts.tp.tolist(), counts.fp.tolist(), strict=True)
        hover = [f"{curve.told(t)}<br>{_found(curve, tp, fp)}" for t, tp, fp in steps]
        across = _along(x, counts)
        line = style.line(across, heights, name, i, shape, text=hover, hoverinfo="text+x+y+name")
        lines.append(line | {"name": line["name"] + curve.area(x)})
        for number, fold in enumerate(curve.behind if len(curves) == 1 else ()):
            fold_counts = _counts(fold, 12)
            faint = {"line": {"color": style.tint(style.GREY, 0.55), "width": 1, "shape": shape}}
            named_once = {"showlegend": not number, "legendgroup": "folds", "hoverinfo": "skip"}
            lines.insert(
                0,
                style.line(_along(x, fold_counts), _along(y, fold_counts), "Each fold")
                | faint
                | named_once,
            )
        for here in curve.marks:
            at = float(_along(x, here)), float(_along(y, here))
            if not np.isfinite(at).all():
                continue
            label = _found(curve, float(here.tp), float(here.fp))
            named = "As predicted" if here.threshold is None else curve.told(float(here.threshold))
            named = curve.rule or named
            dots.append(style.mark([at[0]], [at[1]], name, i, text=[f"{named}<br>{label}"]))
            if len(curves) == 1:
                marks.append(Mark(*at, i, f"{named}<br>{label}"))
            elif here is curve.marks[0]:  # there is no room for the lower thresholds' too
                marks.append(Mark(*at, i, label))
    return lines + dots, marks if len(marks) <= _MOST_LABELS else []


def _found(curve: Curve, tp: float, fp: float) -> str:
    write = phrasing.about if curve.analysis.design.stands_for_blanks else phrasing.amount
    return f"TP {write(tp)}, FP {write(fp)}"


def _band(band: Band) -> Trace:
    shape = style.line(
        np.append(band.x, band.x[::-1]),
        np.append(band.high, band.low[::-1]),
        "95% band (bootstrap)",
    )
    return shape | {
        "fill": "toself",
        "fillcolor": style.tint(style.colour(0), 0.15),
        "line": {"width": 0},
        "hoverinfo": "skip",
    }
