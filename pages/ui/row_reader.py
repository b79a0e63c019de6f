"""The one reader of the rows behind a count, in which their labels can be corrected."""

import io
import math
from functools import partial

import streamlit as st

from evalcore import phrasing
from evalcore.blocks import Record
from evalcore.columns.rules.evidence import has_one_class_a_row
from evalcore.evaluation import input_rows
from evalcore.evaluation.rows.corrections import LEFT_OUT, classes_to_choose
from evalcore.evaluation.rows.subset import Subset
from evalcore.io.blocks import Block
from evalcore.io.cells.labels import in_order
from evalcore.io.row_writer import write_rows
from evalcore.io.table import Table
from evalcore.predictions import Array
from evalcore.report.writers.spreadsheets import as_csv
from evalcore.session import relabelling
from evalcore.session.state import Session
from evalcore.topics import corrected_labels
from pages.ui import draw, state
from pages.ui.upload.uploader import uploader

_PAGE, _MOST_COLUMNS, _MOST_DOWNLOADED = 10, 200, 1_000_000
_USUAL_ORDER = "Most confident first"


def show(subset: Subset, positions: Array, key: str, order: str = _USUAL_ORDER) -> None:
    """`positions` are in the subset's table, in that order."""
    table, session = subset.source.table, state.holder().session
    if table.aggregated:
        draw.text("The rows stayed in the engine that counted them, so they can't be listed here.")
        return
    dataset = session.whole.dataset
    editable = has_one_class_a_row(dataset.columns) and not dataset.is_of_test_file(subset)
    editable &= not table.runs  # a case is then in several rows
    _listed(subset, positions, key, editable, order)
    if editable:
        _corrections(session, key)


def _listed(
    subset: Subset, positions: Array, key: str, editable: bool, as_given: str = _USUAL_ORDER
) -> None:
    table = subset.source.table
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = st.text_input("Search these rows", key=f"search {key}", width=220)
        orders = {as_given: None} | {
            f"{name} {arrow}": (name, arrow == "↓")
            for name in table.names[:_MOST_COLUMNS]
            for arrow in "↑↓"
        }
        order = orders[st.selectbox("Sort by", orders, key=f"sort {key}", width=220)]
        positions = input_rows.searched(table, positions, text)
        positions = input_rows.sorted_by(table, positions, *order) if order else positions
        pages = max(math.ceil(len(positions) / _PAGE), 1)
        page = st.number_input(
            f"Page, of {pages:,}", 1, pages, key=f"page {key} {pages}", width=140
        )
        label = f"Download {phrasing.counted(min(len(positions), _MOST_DOWNLOADED), 'row')}"
        st.download_button(
            label,
            partial(_as_csv, table, positions[:_MOST_DOWNLOADED]),
            "rows.csv",
            "text/csv",
            key=f"download {key}",
            on_click="ignore",
        )
    if not len(positions):
        draw.text("There are no such rows.")
    shown = positions[(page - 1) * _PAGE : page * _PAGE]
    _records(subset, shown, key, editable)


def _records(subset: Subset, positions: Array, key: str, editable: bool) -> None:
    table, said = subset.source.table, {}
    if subset.classifiers:
        model = state.holder().session.subject_among(list(subset.classifiers))
        said = input_rows.predicted_at(subset, model, positions)
    whole = state.holder().session.whole.dataset.table
    places = whole.positions_of(table, positions) if editable else positions
    rows = zip(positions.tolist(), places.tolist(), table.row_names(positions), strict=True)
    with st.container(key=f"records {key}", gap="xxsmall"):
        for position, place, number in rows:
            cells = {n: table.cells[n][position].as_py() for n in table.names[:_MOST_COLUMNS]}
            texts = {name: "" if cell is None else str(cell) for name, cell in cells.items()}
            title = ", ".join(filter(None, [f"Row {number}", said.get(position)]))
            with st.container(horizontal=True, vertical_alignment="center", border=True):
                if editable:
                    _label_box(place, number, key)
                draw.blocks([Record(title, texts)])


def _label_box(position: int, number: object, key: str) -> None:
    session = state.holder().session
    dataset = session.whole.dataset
    now = relabelling.label_at(dataset, position)
    classes = in_order(
        classes_to_choose((dataset.uncorrected or dataset).table, dataset.columns).values()
    )
    words = {label: label for label in (*classes, now, LEFT_OUT)}
    state.choice(
        f"Label of row {number}",
        f"label {key} {position}",
        words,
        now,
        lambda before, label: relabelling.relabel(before, {position: label}),
        width=170,
        label_visibility="collapsed",
    )


def _corrections(session: Session, key: str) -> None:
    evaluation, corrections = session.whole, relabelling.held(session)
    table = evaluation.dataset.table
    with st.container(horizontal=True, vertical_alignment="center"):
        if corrections.labels:
            rows = corrections.as_rows(evaluation.dataset.columns.truth[0])
            st.download_button(
                "Download the corrections",
                as_csv(rows),
                corrections.name,
                "text/csv",
                key=f"corrections {key}",
                on_click="ignore",
            )
            st.download_button(
                "Download a corrected copy",
                partial(_corrected_copy, table),
                "corrected.csv",
                "text/csv",
                key=f"copy {key}",
                on_click="ignore",
            )
        with st.popover("Earlier corrections", key=f"earlier {key}"):
            uploader("A file of corrections", relabelling.from_files, place=key)
    _each_correction(session, key)
    if corrections.labels and st.toggle(
        "Check a random sample of the rows that the model got right", key=f"control {key}"
    ):
        subset, positions = corrected_labels.control_sample(evaluation)
        _listed(subset, positions, f"{key} control", True)
        sample = table.positions_of(subset.source.table, positions)
        state.button(
            f"I have checked all {len(sample)}", relabelling.confirm, sample, key=f"checked {key}"
        )


def _each_correction(session: Session, key: str) -> None:
    changed, table = relabelling.changed(session), session.whole.dataset.table
    if not changed:
        return
    with st.expander(phrasing.counted(len(changed), "corrected label"), key=f"corrected {key}"):
        pages = math.ceil(len(changed) / _PAGE)
        page = 1
        if pages > 1:
            page = st.number_input(
                f"Page, of {pages:,}", 1, pages, key=f"corrected {key} {pages}", width=140
            )
        for position, own, new in changed[(page - 1) * _PAGE : page * _PAGE]:
            with draw.line():
                st.text(f"Row {table.row_name(position)}: from {own} to {new}")
                undone = {position: own}
                state.button(
                    "Take back",
                    relabelling.relabel,
                    undone,
                    key=f"undo {key} {position}",
                    type="tertiary",
                )


def _as_csv(table: Table, positions: Array) -> bytes:
    whole = input_rows.frame(table, positions)
    cells = whole.astype(object).where(whole.notna(), None)
    return as_csv([list(whole.columns), *cells.itertuples(index=False)])


def _corrected_copy(table: Table) -> bytes:
    write_rows(iter([Block(table, table.cells)]), out := io.BytesIO(), ".csv", b"")
    return out.getvalue()
