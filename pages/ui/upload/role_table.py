"""The file's first rows, with each column's role as a control above it."""

import html
from functools import partial

import streamlit as st

from evalcore import phrasing
from evalcore.blocks import Text
from evalcore.evaluation import input_rows
from evalcore.io.table import Table
from evalcore.session import column_uses, roles
from evalcore.session.state import Session
from evalcore.topics import provenance
from pages.ui import draw, state

_ROWS, _MOST_COLUMNS, _MOST_ALIKE = 4, 24, 6


def show(session: Session, table: Table) -> None:
    columns = roles.in_force(session)
    uses = {name: column_uses.use_of(columns, name) for name in table.names}
    words = column_uses.on_offer(columns, table)
    shown = _shown(uses, st.session_state.get("another_column"))
    rows = input_rows.first(table, _ROWS)
    with st.container(key="role_table", horizontal=True, gap="xxsmall"):
        for name in shown:
            use = uses[name]
            with st.container(width=172, gap=None, key=f"{'used' if use else 'idle'}-{hash(name)}"):
                state.choice(
                    f"Role of the column {name}",
                    f"use {name}",
                    words if use in words else words | {use: column_uses.label(use)},
                    use,
                    partial(_give, name),
                    label_visibility="collapsed",
                )
                st.html(_cells(name, rows[name].tolist()))
    with draw.line():
        draw.blocks([Text(f"Read as: {provenance.read_as(table)}.", "aside")])
        if len(shown) < len(uses):
            st.selectbox(
                "Show another column",
                table.names,
                None,
                key="another_column",
                placeholder=f"Show another of the {len(uses):,} columns",
                width=320,
                label_visibility="collapsed",
            )


def _give(name: str, session: Session, use: column_uses.Use | None) -> Session:
    return column_uses.give(session, name, use)


def _shown(uses: dict[str, column_uses.Use | None], wanted: str | None) -> list[str]:
    """Those that have a role come first, where there are too many to see at once."""
    if len(uses) <= 7:
        return list(uses)
    by_option: dict[str, list[str]] = {}
    for name, use in uses.items():
        by_option.setdefault(use.option if use else "", []).append(name)
    idle = by_option.pop("", [])
    truth = by_option.pop("truth", [])
    most = _MOST_ALIKE if len(uses) > _MOST_COLUMNS else None
    used = [name for names in (truth, *by_option.values()) for name in names[:most]]
    first = [wanted] if wanted in uses else []
    return list(dict.fromkeys([*first, *used, *idle]))[:_MOST_COLUMNS]


def _cells(name: str, values: list[object]) -> str:
    def cell(tag: str, value: object) -> str:
        text = "" if value is None or value != value else phrasing.shortened(str(value), 200)
        return f'<{tag} title="{html.escape(text)}">{html.escape(text) or "&nbsp;"}</{tag}>'

    cells = [cell("b", name), *(cell("span", value) for value in values)]
    return f'<div class="column-cells">{"".join(cells)}</div>'
