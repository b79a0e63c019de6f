"""This visitor's session, and widgets that show and change it."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st

import evalcore
from evalcore.errors import InputError
from evalcore.report.writers.plain import escaped
from evalcore.serving import FILE_VARIABLE
from evalcore.session import deciding, loading
from evalcore.session.inputs import File
from evalcore.session.state import Session
from pages.ui import draw

EXAMPLES = {
    "twenty.csv": ("20 rows", "Small enough to count by hand. Synthetic."),
    "payments.csv": (
        "Payment fraud",
        "Two models, validation and test rows, amounts and channels. Synthetic.",
    ),
    "digits.csv": (
        "Ten digits",
        "Ten classes with a probability each, on the UCI handwritten digits.",
    ),
}


Change = Callable[..., Session]  # from the session, and whatever else it is given


@dataclass
class Holder:
    session: Session = field(default_factory=Session)
    actions: dict[str, Callable[[], object]] = field(default_factory=dict)  # of widgets, by name


def holder() -> Holder:
    if "holder" not in st.session_state:
        st.session_state["holder"] = Holder()
        if os.environ.get(FILE_VARIABLE):
            with st.spinner("Opening the file…"):
                apply(_open_path, Path(os.environ[FILE_VARIABLE]))
    return st.session_state["holder"]


def apply(change: Change, *arguments: Any, **options: Any) -> None:
    """A change that is refused leaves the session as it was, and says why."""
    held, before = holder(), holder().session
    try:
        held.session = change(before, *arguments, **options)
    except InputError as error:
        # A toast, because any fixed place on the page may be scrolled out of sight.
        st.toast(escaped(error.message), duration="long")
    if held.session.inputs is not before.inputs:
        held.actions.clear()


def callback(name: str, action: Callable[[], object]) -> Callable[[], None]:
    """Streamlit keeps every widget's callback until the session ends, and with it any file that the
    callback refers to. So the holder keeps the action, and Streamlit only its name."""
    holder().actions[name] = action
    return partial(_act, name)


def _act(name: str) -> None:
    if action := holder().actions.get(name):
        action()


def bound(key: str, value: Any, change: Change) -> dict[str, Any]:
    """Widget arguments that show `value`, and give a new one to `change` after the session."""
    st.session_state[key] = value
    return {"key": key, "on_change": callback(key, lambda: apply(change, st.session_state[key]))}


def setting(option: str) -> Change:
    return lambda session, value: deciding.change(
        session, **{option: None if value == "" else value}
    )


def button(label: str, change: Change, *arguments: Any, key: str = "", **looks: Any) -> None:
    action = callback(key or label, partial(apply, change, *arguments))
    st.button(escaped(label), key or None, on_click=action, **looks)


def require_data() -> Session:
    """Every page but Upload starts here."""
    draw.styles()
    session = holder().session
    if session.inputs is None:
        st.info("No file is open yet. A reload starts afresh, because nothing is stored.")
        st.page_link("pages/upload.py", label="Upload predictions", icon=":material/upload:")
        example_buttons()
        st.stop()
    return session


def example_buttons() -> None:
    folder = Path(evalcore.__file__).with_name("examples")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text("Or open an example:")
        for name, (label, about) in EXAMPLES.items():
            button(label, _open_path, folder / name, help=about)


def _open_path(session: Session, path: Path) -> Session:
    return loading.open_file(session, File(path, path.name))


def elsewhere(reason: str, page: str) -> NoReturn:
    """For a page that doesn't apply to this file."""
    st.info(escaped(reason))
    st.page_link(f"pages/{page.lower()}.py", label=f"Go to {page}", icon=":material/arrow_forward:")
    st.stop()
