"""The reliability diagram, the decision curve, and scores then and now."""

import numpy as np

from evalcore import phrasing
from evalcore.charts import style
from evalcore.charts.style import Figure
from evalcore.stats.distribution import Distribution
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.thresholds.stops import Scale


def reliability(
    analysis: ScoreAnalysis, observed: str, before: ScoreAnalysis | None = None
) -> Figure:
    bins, (x, y, name) = analysis.reliability, analysis.calibration_curve
    bars = sum(Scale(analysis.of_probabilities, by_share=False).histogram(), np.zeros(1))
    # Rare events keep every bin near zero, so the frame closes in on them.
    top = min(max(bins.predicted.max() * 1.5, bins.high.max() * 1.5, x.max(), y.max()) + 1e-9, 1)
    hover = [
        f"{phrasing.amount(m)} rows: said {phrasing.number(p)}, got {phrasing.number(o)}"
        for m, p, o in zip(
            bins.mass.tolist(), bins.predicted.tolist(), bins.observed.tolist(), strict=True
        )
    ]
    traces = [
        style.reference([0, 1], [0, 1], "Perfect"),
        style.line(x, y, name, 1),
        style.dots(
            bins.predicted,
            bins.observed,
            "Tenths of the rows, 95% Wilson",
            error_y=style.error_bars(bins.observed, bins.low, bins.high, style.colour(0)),
            text=hover,
            hoverinfo="text",
        ),
        {
            "type": "bar",
            "x": style.values((np.arange(len(bars)) + 0.5) / len(bars)),
            "y": style.values(bars),
            "yaxis": "y2",
            "name": "Rows",
            "marker": {"color": style.GREY},
            "showlegend": False,
        },
    ]
    if before:
        old = before.reliability
        top = max(top, min(old.predicted.max() * 1.1, 1))
        grey = {"mode": "lines+markers", "line": {"color": style.GREY, "width": 1.5}}
        traces.insert(1, style.line(old.predicted, old.observed, "Before") | grey)
    span = [-0.02 * top, 1.03 * top]
    rows = {
        "domain": [0, 0.14],
        "title": {"text": "Rows"},
        "showticklabels": False,
        "showgrid": False,
        "zeroline": False,
    }
    return style.figure(
        traces,
        "Predicted probability",
        observed,
        440,
        xaxis={"range": span, "anchor": "y2"},
        yaxis={"range": span, "domain": [0.2, 1]},
        yaxis2=rows,
        bargap=0.1,
    )


def net_benefit(analysis: ScoreAnalysis, threshold: float) -> Figure:
    curve = analysis.decision_curve
    top = max(float(curve.model.max()), float(curve.everybody.max()), 1e-6)
    traces = [
        style.line(curve.thresholds, curve.model, analysis.name),
        style.reference(curve.thresholds, curve.everybody, "Flag everybody"),
        style.reference([0, 1], [0, 0], "Flag nobody", "dot"),
    ]
    mark = style.upright(threshold, phrasing.threshold(threshold)) if 0 <= threshold <= 1 else {}
    return style.figure(
        traces,
        "Threshold probability",
        "Net benefit",
        440,
        xaxis=style.UNIT,
        yaxis={"range": [-0.3 * top, 1.1 * top]},
        **mark,
    )


def then_and_now(then: Distribution, now: Distribution) -> Figure:
    names = [f"to {cut:.4g}" for cut in then.cuts] + ["higher"]
    traces = [
        {
            "type": "bar",
            "x": list(range(len(names))),
            "y": style.values(d.shares),
            "name": name,
            "marker": {"color": shade},
        }
        for d, name, shade in ((then, "Then", style.GREY), (now, "Now", style.colour(0)))
    ]
    return style.figure(
        traces,
        "Score",
        "Share of rows",
        300,
        xaxis={"tickvals": list(range(len(names))), "ticktext": names},
        yaxis={"tickformat": ".0%"},
    )
