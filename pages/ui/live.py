"""The live panel as a Streamlit component. `st.slider` would report only on release."""

from pathlib import Path

import streamlit as st

from evalcore.charts.panel import content as panel
from evalcore.session import forms
from evalcore.session.state import Session
from pages.ui import state

_MOUNT = Path(__file__).with_suffix(".js").read_text("utf-8")


def live_panel(session: Session, name: str, group: str | None = None) -> None:
    policy = session.evaluation.choices[name].policy
    handles = policy.handles if group is None else (policy.handle_of(group),)

    def commit() -> None:
        typed = st.session_state.get("panel", {}).get("threshold")
        if typed is not None:
            # A new echo makes the box show the real threshold again, even after a typing slip.
            st.session_state["echo"] = st.session_state.get("echo", 0) + 1
            state.apply(forms.set_threshold, name, typed["text"], handles[int(typed["handle"])])

    def open_cell() -> None:
        if cell := st.session_state.get("panel", {}).get("cell"):
            st.session_state["cell"], st.session_state["details"] = cell, "Rows in a cell"
            state.scroll_to("details")

    live = panel.panel(session.evaluation, name, group)
    mount = st.components.v2.component(
        "evalcore_panel",
        html='<div class="ec-host"></div>',
        css=panel.CSS,
        js=panel.SCRIPT + _MOUNT,
        isolate_styles=False,
    )
    mount(
        key="panel",
        data={
            "signature": live.signature,
            "markup": live.empty_markup,
            "stops": live.stops,
            "chosen": panel.chosen_stops(session.evaluation, name, group),
            "echo": st.session_state.get("echo", 0),
        },
        on_threshold_change=state.callback("panel", commit),
        on_cell_change=state.callback("panel cell", open_cell),
    )
