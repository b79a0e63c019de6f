"""Take files from the browser, and don't keep its copy."""

from typing import Any

import streamlit as st

from evalcore.loading.file import File
from pages.ui import internals
from pages.ui.state import Change, apply, callback


def uploader(
    label: str, receive: Change, several: bool = False, place: str = "", labelled: bool = True
) -> None:
    # A new key empties the widget, and the upload is dropped by hand, or its bytes would stay.
    key = f"{label}{place} {st.session_state.get('uploads', 0)}"

    def take() -> None:
        given = st.session_state.get(key)
        files: list[Any] = given if isinstance(given, list) else list(filter(None, [given]))
        if files:
            st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
            for file in files:
                internals.release_upload(file.file_id)
            with st.spinner("Reading the file…"):
                apply(receive, *(File(file.getvalue(), file.name) for file in files))

    st.file_uploader(
        label,
        key=key,
        accept_multiple_files=several,
        on_change=callback(label + place, take),
        label_visibility="visible" if labelled else "collapsed",
    )
