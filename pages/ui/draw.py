"""Show report blocks on a page. Users' text goes through escaped HTML or `escaped`, never raw."""

from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalcore.blocks import Block, Charts, Code, Notes, Section, Text
from evalcore.evaluation.evaluation import Evaluation
from evalcore.findings import Topic
from evalcore.report.writers.html import BLOCK_CSS, block_html
from evalcore.report.writers.markdown import escaped
from evalcore.topics.findings import findings as all_findings
from pages.ui import charts

_PAGE_CSS = Path(__file__).with_name("page.css").read_text("utf-8")


def line(width: Literal["stretch", "content"] = "stretch") -> DeltaGenerator:
    """Controls that read as a sentence. With "content", they wrap as one on a narrow screen."""
    return st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width=width)


def start() -> None:
    st.session_state["charts"] = 0
    st.html(f"<style>{BLOCK_CSS}{_PAGE_CSS}</style>")


def text(words: str, lead: bool = False) -> None:
    blocks([Text(words, "lead" if lead else "body")])


def blocks(content: Iterable[Block]) -> None:
    for block in content:
        if isinstance(block, Charts):
            charts.show(block)
        elif isinstance(block, Code):
            st.code(block.text, block.language, wrap_lines=True)
        elif markup := block_html(block).strip():
            st.html(markup)


def section(part: Section | None) -> None:
    if part:
        blocks([Text(part.title, "heading"), *part.blocks])


def fold(label: str, key: str, pane: Callable[[], None]) -> None:
    """It is worked out only while it is open."""
    expander = st.expander(label, key=key, on_change="rerun")
    if expander.open:
        with expander:
            pane()


def tabs(panes: Mapping[str, Callable[[], None]], key: str) -> None:
    """Only the open one is worked out."""
    drawn = st.tabs(list(panes), on_change="rerun", key=key)
    for tab, pane in zip(drawn, panes.values(), strict=True):
        if tab.open:
            with tab:
                pane()


def findings(
    evaluation: Evaluation, topic: Topic, subject: str | None = None, skip: Collection[str] = ()
) -> None:
    """Those on this topic, and every warning about the data."""
    shown = [
        f.with_cells()
        for f in all_findings(evaluation, subject)
        if f.code not in skip and (f.topic == topic or (f.topic == "data" and f.level == "warning"))
    ]
    if shown:
        blocks([Notes(shown)])


def error(message: str) -> None:
    st.error(escaped(message))
