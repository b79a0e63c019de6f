"""Charts, drawn by the Plotly that the panel has loaded. `st.plotly_chart` would load a second one,
and takes twice as long to draw."""

import json
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from evalcore.blocks import Charts
from evalcore.charts import style
from pages.ui import state

_SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")


def show(block: Charts, on_click: Callable[[float, float], None] | None = None) -> None:
    """`on_click` is given the x and the y of a point."""
    st.session_state["charts"] += 1
    key = f"charts-{st.session_state['charts']}"

    def clicked() -> None:
        if on_click and (point := st.session_state.get(key, {}).get("point")):
            on_click(*point)

    content = {
        "charts": [{"title": chart.title, **chart.draw()} for chart in block.charts],
        "scope": block.scope,
        "config": style.CONFIG,
        "clickable": bool(on_click),
    }
    mount = st.components.v2.component(
        "evalcore_charts", html='<div class="ec-charts"></div>', js=_SCRIPT, isolate_styles=False
    )
    mount(key=key, data=json.dumps(content), on_point_change=state.callback(key, clicked))
