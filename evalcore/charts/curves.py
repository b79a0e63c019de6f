"""PR, ROC, gain and lift curves, and metrics against the threshold."""

from typing import Any

import numpy as np

from evalcore import phrasing
from evalcore.analysis.metrics import LIFT, METRICS, Counts
from evalcore.analysis.ranking import Band, outline
from evalcore.analysis.scores import ScoreAnalysis
from evalcore.analysis.stops import is_crowded, score_range
from evalcore.analysis.tally import Tally
from evalcore.charts import style
from evalcore.charts.style import UNIT, Figure, Trace
from evalcore.options import Stakes

_DECADES = {"type": "log", "dtick": 1, "tickformat": "~g"}
Marked = list[tuple[ScoreAnalysis, float | None]]  # each curve, and the threshold to mark on it


def precision_recall(curves: Marked) -> Figure:
    traces, marks = _curves(curves, "recall", "precision", "vh")
    if len(curves) == 1:
        traces.insert(0, _band(curves[0][0].bands[0]))
    prevalences = {float(METRICS["prevalence"].of(_counts(analysis))[0]) for analysis, _ in curves}
    if len(prevalences) == 1:
        prevalence = prevalences.pop()
        traces.append(
            style.reference([0, 1], [prevalence] * 2, f"Prevalence {phrasing.number(prevalence)}")
        )
    return style.figure(
        traces, "Recall", "Precision", 440, xaxis=UNIT, yaxis=UNIT, annotations=marks
    )


def roc(curves: Marked) -> Figure:
    traces, marks = _curves(curves, "fpr", "recall", "linear")
    if len(curves) == 1:
        traces.insert(0, _band(curves[0][0].bands[1]))
    traces.append(style.reference([0, 1], [0, 1], "Chance"))
    return style.figure(traces, "FPR", "Recall", 440, xaxis=UNIT, yaxis=UNIT, annotations=marks)


def gain(curves: Marked) -> Figure:
    traces, marks = _curves(curves, "flagged_share", "recall", "linear")
    traces.append(style.reference([0, 1], [0, 1], "Chance"))
    return style.figure(
        traces,
        "Share of rows worked, from the top",
        "Recall (cumulative gain)",
        xaxis=UNIT,
        yaxis=UNIT,
        annotations=marks,
    )


def lift(curves: Marked) -> Figure:
    traces, marks = _curves(curves, "flagged_share", "lift", "linear")
    traces.append(style.reference([0, 1], [1, 1], "Chance"))
    return style.figure(
        traces,
        "Share of rows worked, from the top",
        "Lift over chance",
        xaxis=UNIT,
        yaxis={"rangemode": "tozero"},
        annotations=marks,
    )


def against_threshold(analysis: ScoreAnalysis, threshold: float, stakes: Stakes) -> Figure:
    counts = Tally(analysis.sweep, stakes.beta).counts(analysis.outline)
    x = counts.threshold * analysis.detector.sign
    names = {
        "precision": "Precision",
        "recall": "Recall",
        "specificity": "Specificity",
        "f1": "F1",
        "fbeta": f"F-beta (β = {stakes.beta:g})",
    }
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


def _counts(analysis: ScoreAnalysis, curves: int = 1) -> Counts:
    """Many curves share the points that a few would have, which bounds the report's size."""
    steps = analysis.outline if curves <= 3 else outline(analysis.sweep, 1200 // curves)
    return Tally(analysis.sweep).counts(steps)


def _axis(name: str, counts: Counts) -> Any:
    return (LIFT if name == LIFT.name else METRICS[name]).of(counts)


def _curves(curves: Marked, x: str, y: str, shape: str) -> tuple[list[Trace], list[dict[str, Any]]]:
    traces, marks = [], []
    for i, (analysis, threshold) in enumerate(curves):
        counts = _counts(analysis, len(curves))
        heights = _axis(y, counts)
        if y == "precision":  # the first step starts at the axis
            heights[0] = heights[1]
        hover = [
            f"Threshold {phrasing.threshold(analysis.raw(t))}<br>TP {phrasing.amount(tp)}, FP "
            f"{phrasing.amount(fp)}"
            for t, tp, fp in zip(
                counts.threshold.tolist(), counts.tp.tolist(), counts.fp.tolist(), strict=True
            )
        ]
        traces.append(
            style.line(
                _axis(x, counts),
                heights,
                analysis.name,
                i,
                shape,
                text=hover,
                hoverinfo="text+x+y+name",
            )
        )
        here = None if threshold is None else Tally(analysis.sweep).at(threshold)
        if here is None or not np.isfinite([_axis(x, here), _axis(y, here)]).all():
            continue
        at = float(_axis(x, here)), float(_axis(y, here))
        label = f"TP {phrasing.amount(float(here.tp))}, FP {phrasing.amount(float(here.fp))}"
        named = f"Threshold {phrasing.threshold(analysis.raw(float(here.threshold)))}"
        dot = style.dots(
            [at[0]],
            [at[1]],
            analysis.name,
            i,
            showlegend=False,
            text=[f"{named}<br>{label}"],
            hoverinfo="text",
        )
        traces.append(
            dot
            | {
                "marker": {
                    "color": style.colour(i),
                    "size": 13,
                    "line": {"color": "white", "width": 2},
                }
            }
        )
        marks.append((*at, i, f"{named}: {label}" if len(curves) == 1 else label))
    return traces, _labels(marks, y) if len(curves) <= 3 else []


def _labels(marks: list[tuple[float, float, int, str]], axis: str) -> list[dict[str, Any]]:
    """They fan out the same way, in the order of their marks, so that none covers another."""
    highest = max((y for _, y, _, _ in marks), default=0)
    room_above = axis == "lift" or highest <= (0.25 if axis == "recall" else 0.75)
    ordered = sorted(marks, key=lambda mark: mark[1], reverse=not room_above)
    return [
        {
            "x": x,
            "y": y,
            "text": text,
            "xanchor": "left" if x < 0.55 else "right",
            "ax": 24 if x < 0.55 else -24,
            "ay": (28 + 26 * rank) * (-1 if room_above or y < 0.1 + 0.08 * rank else 1),
            "arrowcolor": style.colour(curve),
            "arrowwidth": 1,
            "arrowhead": 0,
            "borderpad": 3,
            "bgcolor": "rgba(255,255,255,0.92)",
            "bordercolor": style.colour(curve),
            "font": {"color": "#1c2530"},
        }
        for rank, (x, y, curve, text) in enumerate(ordered)
    ]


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
