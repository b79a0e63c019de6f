"""This visitor's session, and widgets that show and change it."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from evalcore.errors import InputError
from evalcore.loading.file import File
from evalcore.report.writers.markdown import escaped
from evalcore.serving import FILE_VARIABLE
from evalcore.session import forms, undo_stack, uploads
from evalcore.session.state import Session
from evalcore.session.store import Holder

Change = Callable[..., Session]  # from the session, and whatever else it is given


def holder() -> Holder:
    return st.session_state.setdefault("holder", Holder())


def open_served_file() -> None:
    if os.environ.get(FILE_VARIABLE):
        with st.spinner("Opening the file…"):
            apply(open_path, Path(os.environ[FILE_VARIABLE]))


def apply(change: Change, *arguments: Any, **options: Any) -> None:
    """As one step that can be undone."""
    step(lambda before: undo_stack.recorded(before, change(before, *arguments, **options)))


def step(change: Change) -> None:
    """A change that is refused leaves the session as it was, and says why."""
    held, before = holder(), holder().session
    try:
        held.session = change(before)
    except InputError as error:
        held.session = before.telling(error.message)
    held.note_labels(before)
    held.keep(held)
    if (held.session.work and held.session.work.files) is not (before.work and before.work.files):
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
    return {"key": key, "on_change": callback(key, partial(_changed, key, change))}


def _changed(key: str, change: Change) -> None:
    if key in st.session_state:
        apply(change, st.session_state[key])


def choice(
    label: str, key: str, words: Mapping[Any, str], value: Any, change: Change, **looks: Any
) -> None:
    """None is an entry like any other, because Esc empties a box that may be empty."""
    keys = {word: option for option, word in words.items()}
    shown = bound(key, words[value], lambda now, word: change(now, keys[word]))
    st.selectbox(escaped(label), list(keys), **looks, **shown)


def setting(option: str) -> Change:
    return lambda session, value: forms.change(session, **{option: None if value == "" else value})


def button(label: str, change: Change, *arguments: Any, key: str = "", **looks: Any) -> None:
    action = callback(key or label, partial(apply, change, *arguments))
    st.button(escaped(label), key or None, on_click=action, **looks)


def open_path(session: Session, path: Path, is_example: bool = False) -> Session:
    return uploads.open_alone(session, File(path, path.name, is_example=is_example))


def scroll_to(key: str) -> None:
    """Bring the container with this key into view, once the page is drawn."""
    st.session_state["scroll"] = key
