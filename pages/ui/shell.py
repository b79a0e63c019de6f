"""Join each browser tab to its session, which outlives Streamlit's own."""

import secrets
from pathlib import Path

import streamlit as st

from evalcore.charts import style
from evalcore.session.store import Store
from pages.ui import internals, state

_SCRIPT = style.TAKE_AWAY + Path(__file__).with_suffix(".js").read_text("utf-8")


@st.cache_resource(show_spinner=False)
def _store() -> Store:
    store = Store()
    store.tidy_every_minute()
    return store


def attach() -> bool:
    """Whether the tab has said who it is. Until then there is nothing to draw."""
    tab = st.session_state.get("shell", {}).get("tab")
    # A new connection is sent the old one's answer, which may name no ticket yet.
    asked = st.session_state.setdefault("asked", secrets.token_hex(4))
    if "holder" not in st.session_state and isinstance(tab, dict) and tab.get("asked") == asked:
        st.session_state["holder"] = _store().claim(str(tab.get("ticket")), bool(tab.get("copy")))
        if not state.holder().session.draft and not tab.get("ticket"):
            state.open_served_file()
    holder = st.session_state.get("holder")
    if holder:
        holder.keep = _store().touch
        holder.keep(holder)
    return holder is not None


def mount() -> None:
    """Call it after `st.navigation`. The script answers with a rerun, and one that the browser
    sends before it knows which page it is on goes to the default page."""
    holder = st.session_state.get("holder")
    with st.container(key="shell_slot"):
        st.components.v2.component("evalcore_shell", js=_SCRIPT, isolate_styles=False)(
            key="shell",
            data={
                "ticket": holder and holder.ticket,
                "unsaved": bool(holder and holder.unsaved_labels),
                "scroll": st.session_state.pop("scroll", None),
                "has_data": bool(holder and holder.session.draft),
                "markup": internals.MARKUP,
                "run": secrets.token_hex(4) if holder else st.session_state["asked"],
            },
            on_tab_change=lambda: None,
        )
