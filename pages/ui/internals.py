"""What the dashboard needs of Streamlit, and Streamlit has no public way to give.

requirements.txt bounds the version, and tests/pages/test_internals.py fails if one of them moves.
"""

from pathlib import Path

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

STATIC_FOLDER = Path(st.__file__).with_name("static")
# For shell.js, which has to know when a run is under way and which elements are text boxes.
MARKUP = {
    "app": "[data-testid=stApp]",
    "boxes": "[data-testid=stTextInput] input, [data-testid=stTextArea] textarea",
    "scriptState": "data-test-script-state",
    "connectionState": "data-test-connection-state",
}


def index_page() -> str:
    return (STATIC_FOLDER / "index.html").read_text("utf-8")


def release_upload(file_id: str) -> None:
    """Streamlit would keep the bytes until its own session ends."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]
