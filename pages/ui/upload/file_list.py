"""The files that are open, each with its role."""

from functools import partial

import streamlit as st

from evalcore import phrasing
from evalcore.loading.file import File
from evalcore.loading.file_sets import Role
from evalcore.session import undo_stack, uploads
from evalcore.session.state import Draft, Session
from pages.ui import draw, state
from pages.ui.upload.uploader import uploader

_OF_DATA = (Role.MODEL, Role.TRUTH, Role.TEST, Role.ROWS, Role.UNUSED)
_OF_A_REPORT = (Role.EARLIER, Role.BASELINE, Role.OWN, Role.UNUSED)


def show(draft: Draft) -> None:
    with st.container(key="files", border=True, gap="xxsmall"):
        for file, role in draft.work.files.roles(draft.settings).items():
            words = {
                r: phrasing.capital(r.value) for r in (_OF_A_REPORT if file.is_report else _OF_DATA)
            }
            with draw.line():
                st.text(phrasing.shortened(file.name, 36), width="stretch")
                state.choice(
                    f"Role of {file.name}",
                    f"role {file.name}",
                    words,
                    role,
                    partial(_set_role, file),
                    width=250,
                    label_visibility="collapsed",
                )
                state.button(
                    "Remove", uploads.remove, file, key=f"remove {file.name}", type="tertiary"
                )
        with st.container(
            horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
        ):
            with st.popover("Add a file", type="tertiary", icon=":material/add:"):
                label = "Another model, the truth, test rows, more rows or an earlier report"
                uploader(label, uploads.add, several=True)
            text = "Close the files and clear the settings. Undo brings them back."
            state.button("Start afresh", lambda _: Session(), type="tertiary", help=text)


def _set_role(file: File, session: Session, role: Role) -> Session:
    return uploads.set_roles(session, {file: role})


def closed(session: Session) -> None:
    """After starting afresh, the files stay in memory only for the sake of Undo."""
    if session.past:
        with draw.line():
            st.text("Your files and settings are closed.")
            for label, change in (
                ("Bring them back", undo_stack.undo),
                ("Forget them for good", lambda _: Session()),
            ):
                st.button(label, on_click=state.callback(label, partial(state.step, change)))
