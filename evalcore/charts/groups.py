"""Charts with a row for each class, segment or pair of models."""

from collections.abc import Callable, Collection
from typing import Any, Literal

import numpy as np

from evalcore import phrasing
from evalcore.charts import style
from evalcore.charts.style import Figure
from evalcore.predictions import Array
from evalcore.stats.classes.multiclass import Confusion
from evalcore.stats.intervals import Estimate

Shares = Literal["counts", "row", "column"]


def dots_and_intervals(
    estimates: dict[str, Estimate],
    axis: str,
    against: tuple[float, str],
    hollow: Collection[str] = (),
) -> Figure:
    """Hollow dots rest on few rows."""
    names = list(estimates)
    middle = np.array([e.value for e in estimates.values()])
    low, high = (
        np.array(
            [e.value if getattr(e, end) is None else getattr(e, end) for e in estimates.values()]
        )
        for end in ("low", "high")
    )
    hover = [f"{style.text(n, 80)}: {phrasing.number(e.value)}" for n, e in estimates.items()]
    trace = style.dots(
        middle,
        np.arange(len(names)),
        axis,
        error_x=style.error_bars(middle, low, high, style.colour(0)),
        text=hover,
        hoverinfo="text",
        cliponaxis=False,
    )
    trace["marker"]["line"] = {"width": 2, "color": style.colour(0)}
    trace["marker"]["symbol"] = ["circle-open" if name in hollow else "circle" for name in names]
    ticks = _ticks([n if estimates[n].defined else f"{n}: undefined" for n in names], 48) | {
        "range": [len(names) - 0.5, -0.5]
    }
    mark = style.upright(*against) if np.isfinite(against[0]) else {}
    return style.figure(
        [trace],
        f"{axis}, with 95% CI",
        "",
        110 + 26 * len(names),
        yaxis=ticks,
        showlegend=False,
        **mark,
    )


def confusion_matrix(
    matrix: Confusion, shown: Array, shares: Shares, count: Callable[[float], str]
) -> Figure:
    """Shaded by share, never by count: one large class would drown the rest."""
    cells, totals = matrix.dense(shown), matrix.counts(matrix.mass)
    whole = (
        totals.flagged[0, shown][None, :]
        if shares == "column"
        else totals.positives[0, shown][:, None]
    )
    shaded = np.divide(cells, whole, out=np.zeros_like(cells), where=whole > 0)
    names = [matrix.classes[i] for i in shown]
    hover = [
        [
            f"Actual: {style.text(a, 80)}<br>Predicted: "
            f"{style.text(p, 80)}<br>{phrasing.counted(c, 'row')} ({phrasing.percent(s)})"
            if c
            else ""
            for p, c, s in zip(names, row, share, strict=True)
        ]
        for a, row, share in zip(names, cells.tolist(), shaded.tolist(), strict=True)
    ]
    written = [
        [
            ""
            if not c
            else count(c)
            if shares == "counts"
            else f"{s:.0%}"
            if s >= 0.005
            else "&lt;1%"
            for c, s in zip(row, share, strict=True)
        ]
        for row, share in zip(cells.tolist(), shaded.tolist(), strict=True)
    ]
    right, wrong = style.CELL_COLOURS["tp"], style.CELL_COLOURS["fp"]
    trace = {
        "type": "heatmap",
        "z": (np.sqrt(shaded) * (2 * np.eye(len(shown)) - 1)).round(3).tolist(),
        "zmin": -1,
        "zmax": 1,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "colorscale": [
            [0, style.tint(wrong, 0.8)],
            [0.499, style.tint(wrong, 0.08)],
            [0.5, style.tint(style.GREY, 0.08)],
            [0.501, style.tint(right, 0.08)],
            [1, style.tint(right, 0.65)],
        ],
        "hoverinfo": "skip",
    }
    # As a scatter trace the numbers take the theme's text colour and can be clicked.
    rows, columns = np.nonzero(cells)
    numbers = {
        "type": "scatter",
        "mode": "markers+text",
        "marker": {"symbol": "square", "size": 22, "color": "rgba(0,0,0,0)"},
        "hovertext": [hover[r][c] for r, c in zip(rows, columns, strict=True)],
        "showlegend": False,
        "x": columns.tolist(),
        "y": rows.tolist(),
        "text": [written[r][c] for r, c in zip(rows, columns, strict=True)],
        "hoverinfo": "text",
        "textfont": {"size": 14 if len(shown) <= 12 else 11},
    }
    long = max(map(len, names)) * len(names) > 70
    across = _ticks(names, 20) | {
        "side": "top",
        "showgrid": False,
        "tickangle": -40 if long else 0,
        "range": [-0.5, len(names) - 0.5],
    }
    down = _ticks(names, 28) | {"showgrid": False, "range": [len(names) - 0.5, -0.5]}
    height = 90 + 90 * long + len(names) * int(np.clip(400 / len(names), 20, 64))
    return style.figure(
        [trace, numbers],
        "Predicted class",
        "Actual class",
        height,
        margin={"l": 10, "r": 80 if long else 16, "t": 28, "b": 10},
        xaxis=across,
        yaxis=down,
        showlegend=False,
    )


def _ticks(names: list[str], most: int) -> dict[str, Any]:
    def clipped(name: str) -> str:  # in the middle, since long names often differ only at the end
        return name if len(name) <= most else f"{name[: most // 2 - 1]}…{name[-(most // 2) :]}"

    return {
        "tickmode": "array",
        "tickvals": list(range(len(names))),
        "ticktext": [style.text(clipped(n), most) for n in names],
    }


def over_time(periods: list[str], series: dict[str, list[Estimate]], change: str | None) -> Figure:
    """Each metric by period, with its interval. A line marks the period in which one changed."""
    traces, x = [], np.arange(len(periods))
    for index, (name, estimates) in enumerate(series.items()):
        middle, low, high = (
            np.array([getattr(e, end) for e in estimates], float)
            for end in ("value", "low", "high")
        )
        hover = [
            f"{period}: {phrasing.number(value)}"
            for period, value in zip(periods, middle.tolist(), strict=True)
        ]
        bars = style.error_bars(middle, low, high, style.tint(style.colour(index), 0.6))
        nudged = x + 0.06 * (index - (len(series) - 1) / 2)  # or the bars would cover each other
        traces.append(
            style.line(nudged, middle, name, index, error_y=bars, text=hover, hoverinfo="text+name")
            | {"mode": "lines+markers"}
        )
    step = len(periods) // 9 + 1
    ticks = {"tickmode": "array", "tickvals": x[::step].tolist(), "ticktext": periods[::step]}
    mark = style.upright(periods.index(change) - 0.5, "change") if change in periods else {}
    return style.figure(
        traces,
        "",
        "With 95% CI",
        330,
        xaxis=ticks,
        yaxis={"rangemode": "tozero"},
        showlegend=True,
        **mark,
    )


def share_labelled(groups: dict[str, tuple[float, float]], along: str) -> Figure:
    """`groups` has the rows with a label, and all of them."""
    shares = [seen / rows for seen, rows in groups.values()]
    bars = {
        "type": "bar",
        "x": list(range(len(groups))),
        "y": style.values(shares),
        "marker": {"color": style.colour(0)},
        "text": list(map(phrasing.percent, shares)) if len(groups) <= 14 else [],
        "textposition": "outside",
        "cliponaxis": False,
        "hovertext": [
            f"{style.text(name)}: {phrasing.amount(seen)} of {phrasing.counted(rows, 'row')}"
            for name, (seen, rows) in groups.items()
        ],
        "hoverinfo": "text",
    }
    return style.figure(
        [bars],
        style.text(along, 60),
        "Share with a label",
        260,
        xaxis=_ticks(list(groups), 16) | {"showgrid": False},
        yaxis={"tickformat": "~%", "rangemode": "tozero"},
        showlegend=False,
    )
