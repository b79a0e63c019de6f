"""A box for a number. In an English browser, `st.number_input` drops a typed comma, so that 0,9
arrives as 9. shell.js steps these with the arrow keys."""

from collections.abc import Callable
from typing import Any, Literal

import streamlit as st

from evalcore.errors import InputError
from evalcore.parsing import parse_number, parse_typed, typed_form
from evalcore.session.state import Session
from pages.ui.state import Change, bound


def text_box(
    label: str,
    key: str,
    value: float | str | None,
    typed: Callable[[Session, str], Session],
    width: int,
    decimals: int = 0,
    **looks: Any,
) -> None:
    """For a line of controls, where the words beside it stand in for its label."""
    looks.setdefault("label_visibility", "collapsed")
    with st.container(key=f"steps-{decimals}-{key}", width=width):
        shown = bound(
            key, typed_form(value) if isinstance(value, float | int) else value or "", typed
        )
        st.text_input(label, autocomplete="off", **looks, **shown)


def number_box(
    label: str,
    key: str,
    value: float | None,
    change: Change,
    width: int,
    kind: Literal["share", "count", "amount"] = "amount",
    empty: str | None = None,  # what it means to leave the box empty, if that is allowed
    **looks: Any,
) -> None:
    def typed(session: Session, text: str) -> Session:
        return change(
            session, None if empty and not text.strip() else parse_typed(label, text, kind)
        )

    decimals = 2 if kind == "share" else 0
    text_box(label, key, value, typed, width, decimals, placeholder=empty, **looks)


def percent_box(label: str, key: str, share: float | None, change: Change, width: int) -> None:
    """Shows a share as a percentage. It may be left empty."""

    def typed(session: Session, text: str) -> Session:
        if not text.strip():
            return change(session, None)
        percent = parse_typed(label, text.strip().removesuffix("%"), "share")
        if not 0 < percent < 100:
            raise InputError(f"{label} must be above 0% and below 100%, not {percent:g}%.")
        # Dividing would leave a rounding error.
        return change(session, parse_number(label, f"{percent:.15f}%"))

    shown = None if share is None else float(f"{100 * share:.12g}")
    text_box(f"{label} (%)", key, shown, typed, width, label_visibility="visible")
