"""A box for a number with decimals. In an English browser, `st.number_input` drops a typed comma,
so that 0,9 arrives as 9."""

import streamlit as st

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.parsing import parse_number
from evalcore.session.state import Session
from pages.ui.state import Change, bound


def number_box(
    label: str, key: str, value: float, change: Change, width: int, is_share: bool = False
) -> None:
    """For a line of controls, where the words beside it stand in for its label."""

    def typed(session: Session, text: str) -> Session:
        if "%" in text and not is_share:
            raise InputError(f"{label} is a plain number, not a share. Leave out the % sign.")
        return change(session, parse_number(label, text))

    shown = bound(key, phrasing.exact(value), typed)
    st.text_input(label, width=width, label_visibility="collapsed", autocomplete="off", **shown)


def percent_box(label: str, key: str, share: float | None, change: Change, width: int) -> None:
    """Shows a share as a percentage. It may be left empty."""

    def typed(session: Session, text: str) -> Session:
        if not text.strip():
            return change(session, None)
        percent = parse_number(label, text.strip().removesuffix("%"))
        if not 0 < percent < 100:
            raise InputError(f"{label} must be above 0% and below 100%, not {percent:g}%.")
        # Dividing would leave a rounding error.
        return change(session, parse_number(label, f"{percent:.15f}%"))

    shown = bound(key, "" if share is None else f"{100 * share:.12g}", typed)
    st.text_input(f"{label} (%)", width=width, autocomplete="off", **shown)
