"""The report, in each kind of file."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from evalcore.evaluation.evaluation import Evaluation
from evalcore.report import files
from pages.ui import state

_KINDS = {
    ".html": "Download the report",
    ".json": "JSON",
    ".md": "Markdown",
    ".xlsx": "Workbook",
    ".csv": "Threshold table",
}


def buttons(evaluation: Evaluation, in_a_column: bool = False) -> None:
    holder, stem = state.holder(), PurePath(evaluation.dataset.table.name).stem
    analyses = evaluation.choosing.analyses.values() if evaluation.is_measurable else ()
    has_thresholds = any(analysis.has_scores for analysis in analyses)

    def latest(suffix: str) -> bytes:
        """Reads the session at the click, which may come straight after a note was typed."""
        return files.render(holder.session.evaluation, suffix)

    for suffix, label in _KINDS.items():
        if suffix != ".csv" or has_thresholds:
            is_main = suffix == ".html"
            st.download_button(
                label,
                partial(latest, suffix),
                f"{stem}-report{suffix}",
                type="primary" if is_main else "secondary",
                width="stretch" if is_main and in_a_column else "content",
                on_click="ignore",
            )
