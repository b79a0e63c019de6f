"""What surrounds every page: which file, model and rows it shows, and what has just changed."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, NoReturn

import streamlit as st

import evalcore
from evalcore import limits, phrasing
from evalcore.blocks import Text
from evalcore.evaluation.ambiguity.certainties import applied_defaults
from evalcore.loading.file import File
from evalcore.report.writers.markdown import escaped
from evalcore.session import forms, roles, sampling, undo_stack
from evalcore.session.state import Session
from evalcore.topics import findings
from pages.ui import draw, header, state, unlabelled

Rows = Literal["choosing", "picked", "all"]
EXAMPLES = {
    "twenty.csv": ("20 rows", "Small enough to count by hand. Synthetic."),
    "payments.csv": (
        "Payment fraud",
        "Two models, validation and test rows, amounts and channels. Synthetic.",
    ),
    "audit.csv": (
        "Few labels",
        "Every alert was reviewed, and one in twenty of the other orders. Synthetic.",
    ),
    "digits.csv": (
        "Ten digits",
        "Ten classes with a probability each, on the UCI handwritten digits.",
    ),
}
_MOST_WAITING = 3
KEPT = f"Your work stays in this tab, in the server's memory only, for {limits.KEPT_HOURS} hours."


def start(rows: Rows = "all", all_models: bool = True) -> Session:
    draw.start()
    held = state.holder()
    session, notices = held.session, held.session.notices
    with st.container(key="context", horizontal=True, vertical_alignment="center", gap="xsmall"):
        if session.work:
            header.reserve()
            _write_header(session, rows, all_models)
        for label, steps, step in (
            ("Undo", session.past, undo_stack.undo),
            ("Redo", session.future, undo_stack.redo),
        ):
            if steps:
                action = state.callback(label, partial(state.step, step))
                st.button(label, type="tertiary", on_click=action)
        for notice in dict.fromkeys(notices):
            # A toast, because any fixed place on the page may be scrolled out of sight.
            st.toast(escaped(notice), duration="long")
    _closed_labels()
    _defaults(session)
    _waiting_options(session, on_its_form=rows == "choosing")
    if notices:
        held.session = session = replace(session, notices=())
    return session


def _write_header(session: Session, rows: Rows, all_models: bool) -> None:
    evaluation = session.evaluation
    subsets = {
        "choosing": evaluation.subsets[:1],
        "picked": evaluation.subsets[-1:] if session.show_test else evaluation.subsets[:1],
        "all": evaluation.subsets,
    }[rows]
    header.write(
        session, evaluation, evaluation.models if all_models else [evaluation.first_model], subsets
    )


def _waiting_options(session: Session, on_its_form: bool) -> None:
    """The Threshold page says beside its form why a goal waits."""
    every = session.outcome.waiting if session.work else ()
    shown = [waiting for waiting in every if not (on_its_form and "mode" in waiting.options)]
    with st.container(key="waiting_options", gap=None):
        for number, waiting in enumerate(shown[:_MOST_WAITING]):
            with draw.line():
                draw.blocks(
                    [Text(f"{waiting.what} waits, and is not in force. {waiting.reason}", "aside")]
                )
                if waiting.options or waiting.typed:
                    state.button(
                        "Forget it", forms.forget, waiting, key=f"forget{number}", type="tertiary"
                    )
        if more := len(shown[_MOST_WAITING:]):
            draw.blocks(
                [
                    Text(
                        f"{phrasing.counted(more, 'more setting waits', 'more settings wait')}.",
                        "aside",
                    )
                ]
            )


def labels_download(file: File, label: str, **looks: Any) -> None:
    key = f"labels {id(file)}"
    saved = state.callback(key, partial(state.holder().saved, file))
    st.download_button(label, file.content, file.name, "text/csv", key, on_click=saved, **looks)


def _closed_labels() -> None:
    with st.container(key="closed_labels", gap=None):
        for file in state.holder().closed_labels:
            with draw.line():
                draw.text("Labels that you typed are no longer open, and were not downloaded.")
                labels_download(file, "Download them", type="primary")
                forget = state.callback(f"forget {id(file)}", partial(state.holder().saved, file))
                st.button("Discard them", f"forget {id(file)}", on_click=forget, type="tertiary")


def _defaults(session: Session) -> None:
    """What the file made certain, on one line."""
    with st.container(key="defaults", horizontal=True, vertical_alignment="center", gap="xsmall"):
        shown = applied_defaults(session.whole) if session.work and not session.pending else []
        for number, default in enumerate(shown):
            draw.blocks([Text(f"{default.words}.", "aside")])
            state.button(
                default.action,
                roles.undo_default,
                default,
                key=f"default{number}",
                type="tertiary",
                icon=":material/undo:",
                help="Undo this. The Upload page can bring it back.",
            )


def idle_pages(session: Session) -> set[str]:
    """Those that the open file has no use for."""
    idle = set() if sampling.has_rows_to_label(session) else {"Label"}
    if session.work is None:
        return idle
    whole = session.whole
    if not whole.is_measurable:  # they would all show the same
        return idle | {"Curves", "Calibration", "Multiclass", "Errors", "Compare"}
    scored = any(analysis.has_scores for analysis in whole.choosing.analyses.values())
    uses = {
        "Curves": scored,
        "Calibration": scored,
        "Multiclass": "classes" in whole.traits,
        "Errors": set(whole.dataset.spare) - {whole.dataset.columns.split},
        "Compare": len(whole.models) > 1 or whole.saved,
    }
    return idle | {title for title, used in uses.items() if not used}


def require_data(rows: Rows = "picked", all_models: bool = False) -> Session:
    """Every page but Upload starts here."""
    session = start(rows, all_models)
    if session.work and not session.evaluation.is_measurable:
        why = (
            "No label stands for some of these rows"
            if session.evaluation.has_truth
            else "These rows have no truth yet"
        )
        st.info(f"{why}, so there are no curves, and no slider.")
        unlabelled.show(session)
        st.stop()
    with st.container(key="waiting"):
        if session.pending:
            name, stays = session.pending.name, session.inputs
            what = (
                "A change waits"
                if stays and stays.name == name
                else f"{phrasing.quoted(name)} waits"
            )
            still = (
                f" This page still shows {phrasing.quoted(stays.name)} as it was." if stays else ""
            )
            text = escaped(f"{what} for you on the Upload page.{still}")
            st.page_link("pages/upload.py", label=text, icon=":material/warning:")
        if session.work:
            # Nearly every page needs these, and they are most of its work.
            with st.spinner("Working out the results…", show_time=True):
                findings.findings(session.evaluation)
    if session.work is None:
        st.info(f"No file is open. {KEPT}")
        st.page_link("pages/upload.py", label="Upload predictions", icon=":material/upload:")
        example_buttons()
        st.stop()
    return session


def example_buttons() -> None:
    folder = Path(evalcore.__file__).with_name("examples")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text("Or open an example:")
        for name, (label, about) in EXAMPLES.items():
            state.button(label, state.open_path, folder / name, True, help=about)


def elsewhere(reason: str, page: str) -> NoReturn:
    """For a page that doesn't apply to this file."""
    st.info(escaped(reason))
    st.page_link(f"pages/{page.lower()}.py", label=f"Go to {page}", icon=":material/arrow_forward:")
    st.stop()
