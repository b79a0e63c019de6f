"""The colours and the frame that every chart shares."""

import functools
import html
import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evalcore import phrasing

Figure = dict[str, Any]
Trace = dict[str, Any]

# Okabe and Ito's palette, which colour-blind eyes can tell apart, on light and dark alike.
CELL_COLOURS = {"tp": "#2b83c6", "fp": "#e69f00", "fn": "#cc79a7", "tn": "#8a94a0"}
SERIES = ("#2b83c6", "#d55e00", "#009e73", "#9a6fd0", "#56b4e9", "#b8a500")
GREY = "#8a94a0"
CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "responsive": True,
    "modeBarButtonsToRemove": ["toImage", "select2d", "lasso2d", "autoScale2d"],
}
TAKE_AWAY = Path(__file__).with_name("take_away.js").read_text("utf-8")
UNIT = {"range": [-0.02, 1.03]}
_DASHES = ("solid", "dash", "dot", "dashdot")


def text(value: str, most: int = 40) -> str:
    """Plotly reads a subset of HTML, and users' words must stay words."""
    return html.escape(
        phrasing.shortened(phrasing.printable(value).replace("\n", " "), most), quote=False
    )


def values(array: ArrayLike) -> list[float | None]:
    return [
        float(f"{v:.6g}") if math.isfinite(v) else None for v in np.asarray(array, float).tolist()
    ]


def colour(index: int) -> str:
    return SERIES[index % len(SERIES)]


def tint(hex_colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def line(
    x: ArrayLike, y: ArrayLike, name: str, index: int = 0, shape: str = "linear", **extra: Any
) -> Trace:
    stroke = {
        "color": colour(index),
        "width": 2,
        "shape": shape,
        "dash": _DASHES[index // len(SERIES) % 4],
    }
    return {
        "type": "scatter",
        "mode": "lines",
        "x": values(x),
        "y": values(y),
        "name": text(name),
        "line": stroke,
        **extra,
    }


def reference(x: ArrayLike, y: ArrayLike, name: str, dash: str = "dash") -> Trace:
    return line(x, y, name, hoverinfo="skip") | {
        "line": {"color": GREY, "width": 1.5, "dash": dash}
    }


def dots(x: ArrayLike, y: ArrayLike, name: str, index: int = 0, **extra: Any) -> Trace:
    marker = {"color": colour(index), "size": 9}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": values(x),
        "y": values(y),
        "name": text(name),
        "marker": marker,
        **extra,
    }


def mark(x: ArrayLike, y: ArrayLike, name: str, index: int, **extra: Any) -> Trace:
    """A small dot in a thick ring. A large one would lose the hover to the curve beneath it."""
    ring = {"color": colour(index), "size": 6, "line": {"color": colour(index), "width": 6}}
    return dots(x, y, name, showlegend=False, hoverinfo="text", **extra) | {"marker": ring}


@functools.cache
def plotly_script() -> bytes:
    from plotly.offline import get_plotlyjs

    return get_plotlyjs().encode()


def error_bars(middle: ArrayLike, low: ArrayLike, high: ArrayLike, shade: str) -> dict[str, Any]:
    above, below = np.subtract(high, middle), np.subtract(middle, low)
    return {
        "type": "data",
        "array": values(above),
        "arrayminus": values(below),
        "color": shade,
        "thickness": 1.5,
        "width": 0,
    }


def upright(x: float, label: str) -> dict[str, Any]:
    """Layout for a labelled vertical line."""
    return {
        "shapes": [
            {
                "type": "line",
                "x0": x,
                "x1": x,
                "yref": "paper",
                "y0": 0,
                "y1": 1,
                "line": {"color": GREY, "dash": "dot", "width": 1.5},
            }
        ],
        "annotations": [
            {
                "x": x,
                "yref": "paper",
                "y": 1,
                "yanchor": "bottom",
                "text": label,
                "showarrow": False,
            }
        ],
    }


def figure(traces: list[Trace], x: str, y: str, height: int = 380, **layout: Any) -> Figure:
    axes = {
        name: {
            "title": {"text": title},
            "automargin": True,
            "zeroline": False,
            "gridcolor": tint(GREY, 0.2),
            **layout.pop(name, {}),
        }
        for name, title in (("xaxis", x), ("yaxis", y))
    }
    frame = {
        "height": height,
        "margin": {"l": 10, "r": 16, "t": 28, "b": 10},
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0},
        "hovermode": "closest",
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
    }
    return {"data": traces, "layout": frame | axes | layout}
