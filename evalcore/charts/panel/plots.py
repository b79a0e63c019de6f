"""The panel's Plotly figures. Their curves and marks are filled in from the stops, by plots.js."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from evalcore import phrasing
from evalcore.charts import style
from evalcore.predictions import Array
from evalcore.stats.counts import Counts
from evalcore.stats.metrics import ABSTAINING, METRICS, Metric
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.thresholds.stops import Scale, is_crowded

_POINT = "TP {tp}, FP {fp}"
_UNIT = style.UNIT | {"nticks": 6}


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    x: str
    y: str
    point: Callable[[Counts], tuple[Array, Array]]
    label: str  # beside the mark; {field} stands for that field at the stop
    aside: str = ""
    references: tuple[tuple[str, float, float], ...] = ()  # a name, and its height at each end
    shape: str = "linear"
    notes_right: bool = False
    rising: str = ""  # the axes along which more alerts can only move on
    xaxis: dict[str, Any] = field(default_factory=lambda: _UNIT)
    yaxis: dict[str, Any] = field(default_factory=lambda: _UNIT)

    def figure(self) -> dict[str, Any]:
        """The references, then the curve, then a mark."""
        low, high = self.yaxis["range"]
        notes = [
            {
                "x": 0.58 if left != right else 1 if self.notes_right else 0.02,
                "y": left if left == right else 0.56,
                "xanchor": "right" if self.notes_right else "left",
                "yanchor": "top" if left != right or left > low + 0.88 * (high - low) else "bottom",
                "text": name,
                "showarrow": False,
                "opacity": 0.8,
            }
            for name, left, right in self.references
        ]
        traces = [
            *(style.reference([0, 1], ends, name) for name, *ends in self.references),
            style.line([], [], self.title, 0, self.shape, hoverinfo="text"),
            style.mark([], [], "Threshold", 0) | {"mode": "markers+text", "cliponaxis": False},
        ]
        xaxis, yaxis = (
            axis
            | {"automargin": False, "title": {"text": title, "standoff": 4, "font": {"size": 12}}}
            for axis, title in ((self.xaxis, self.x), (self.yaxis, self.y))
        )
        frame: dict[str, Any] = {"margin": {"l": 50, "r": 10, "t": 8, "b": 38}, "hoverdistance": -1}
        drawn = style.figure(
            traces, "", "", xaxis=xaxis, yaxis=yaxis, annotations=notes, showlegend=False, **frame
        )
        del drawn["layout"]["height"]
        return drawn | {"name": self.name, "label": self.label}


def _point(x: Metric, y: Metric) -> Callable[[Counts], tuple[Array, Array]]:
    return lambda counts: (x.of(counts), y.of(counts))


def both_curves(analysis: ScoreAnalysis, prevalence: float) -> list[Plot]:
    auc, area = (
        phrasing.number(analysis.ranking[name].value) for name in ("roc_auc", "average_precision")
    )
    recall, precision, fpr = (METRICS[name] for name in ("recall", "precision", "fpr"))
    pr = Plot(
        "pr",
        "Precision-recall",
        "Recall",
        "Precision",
        _point(recall, precision),
        _POINT,
        f"AP {area}",
        (("prevalence", prevalence, prevalence),),
        "vh",
        rising="x",
    )
    chance = (("chance", 0, 1),)
    return [
        pr,
        Plot(
            "roc",
            "ROC",
            "False positive rate",
            "True positive rate",
            _point(fpr, recall),
            _POINT,
            f"AUC {auc}",
            chance,
            rising="xy",
        ),
    ]


def cost(analysis: ScoreAnalysis, costs: Array, nobody: float, everybody: float) -> Plot:
    # The dearer extreme can be a hundred times the other, and would flatten the part that matters.
    top = 1.15 * (min(float(costs.max()), 3 * min(nobody, everybody)) or float(costs.max()) or 1)
    scale = Scale(analysis, is_crowded(analysis))
    write = phrasing.percent if scale.by_share else "{:g}".format
    ticks = {
        "tickvals": [p for _, p in scale.ticks()],
        "ticktext": [write(v) for v, _ in scale.ticks()],
    }
    ends = (("flag nobody", nobody), ("flag everybody", everybody))
    return Plot(
        "cost_curve",
        "Total cost",
        "Share flagged" if scale.by_share else "Threshold",
        "",
        lambda counts: (scale.place(counts.threshold), counts.cost),
        "{cost}",
        references=tuple((name, v, v) for name, v in ends if v <= top),
        notes_right=True,
        xaxis=style.UNIT | ticks,
        yaxis={"range": [0, top]},
    )


def coverage(overall: float) -> Plot:
    # Accuracy mostly lies between the overall value and 1, so the frame closes in on that.
    bottom = max(math.floor(10 * (overall - 0.02)) / 10, 0)
    return Plot(
        "coverage_curve",
        "Accuracy against coverage",
        "Coverage",
        "Accuracy of the answers",
        _point(ABSTAINING["coverage"], ABSTAINING["accuracy"]),
        "{tp} right, {fp} wrong",
        references=(("answering everything", overall, overall),),
        yaxis={"range": [bottom, 1 + 0.03 * (1 - bottom)]},
    )
