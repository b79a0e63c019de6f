"""The parts of the Multiclass page."""

from functools import partial

import streamlit as st

from evalcore import phrasing
from evalcore.blocks import Text, chart
from evalcore.charts import groups
from evalcore.evaluation import input_rows
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.model_results import ModelResults
from evalcore.evaluation.rows.subset import Subset
from evalcore.report.writers.markdown import escaped
from evalcore.session import forms
from evalcore.session.state import Session
from evalcore.stats.classes.multiclass import worst_classes
from evalcore.topics import classes, mistakes, ranking
from pages.ui import charts, draw, pickers, row_reader, state

_MOST_SHOWN = 40
_SHARES: dict[groups.Shares, str] = {
    "counts": "Counts",
    "row": "Share of the row",
    "column": "Share of the column",
}


def automate_button(session: Session, model: str) -> None:
    if st.button("How much can be automated?", icon=":material/arrow_forward:"):
        state.apply(forms.look_at, None)
        if not session.whole.acting:
            state.apply(forms.set_mode, model, "target")
        st.switch_page("pages/threshold.py")


def what_to_fix(model: ModelResults) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        draw.blocks(
            [
                classes.worst(model),
                Text(
                    "Ordered by the top of each interval, so that a class of three rows isn't "
                    "taken for a trend. Hollow dots rest on few rows.",
                    "aside",
                ),
            ]
        )
    with right, st.container(gap="xxsmall", key="goal_table"):
        draw.blocks([Text("The commonest mistakes: click one to read its rows", "heading")])
        for number, (actual, predicted, rows, share) in enumerate(
            classes.confusions(model.subset, model.name).rows
        ):
            label = (
                f"{phrasing.shortened(str(actual), 30)} predicted as "
                f"{phrasing.shortened(str(predicted), 30)}: {rows} ({share} of the class)"
            )
            st.button(
                escaped(label),
                key=f"mistake{number}",
                width="stretch",
                on_click=_look_at_cell,
                args=(str(actual), str(predicted)),
            )
    _rows_in_a_cell(model)


def confusion_matrix(model: ModelResults) -> None:
    matrix = model.subset.confusion(model.name)
    size = len(matrix.classes)
    orders = {
        "Most confused": matrix.most_confused(size),
        "Largest": matrix.largest(),
        "By name" if matrix.grades is None else "By grade": matrix.by_name(),
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shares = st.segmented_control(
            "Show",
            list(_SHARES),
            format_func=_SHARES.__getitem__,
            default="counts",
            required=True,
            key="shares",
            persist_state="session",
        )
        order = st.selectbox(
            "Order",
            list(orders),
            index=0 if size > classes.MOST_IN_MATRIX and matrix.grades is None else 2,
            width=160,
        )
        most = size
        if size > 12:
            most = st.number_input(
                "Classes",
                2,
                min(size, _MOST_SHOWN),
                min(size, classes.MOST_IN_MATRIX),
                step=5,
                width=130,
            )
        wanted = st.multiselect(
            "Find classes",
            matrix.classes,
            max_selections=_MOST_SHOWN,
            placeholder="Show a class and its confusions",
            width=320,
        )
        draw.blocks([Text("Click a count to read its rows.", "aside")])
    shown = (
        matrix.around([matrix.classes.index(name) for name in wanted], most)
        if wanted
        else orders[order][:most]
    )
    title = "Confusion matrix" + (
        f": {len(shown)} of {size:,} classes" if len(shown) < size else ""
    )
    key = "wide_matrix" if len(shown) > 6 else None  # scrolls sideways on a phone
    names, scope = [matrix.classes[code] for code in shown], model.scope()
    figure = partial(groups.confusion_matrix, matrix, shown, shares, model.subset.count)
    with st.container(width=min(420 + 90 * len(shown), 1300), key=key):
        charts.show(
            chart(title, figure, scope),
            lambda x, y: _look_at_cell(names[int(y)], names[int(x)]),
        )
    _rows_in_a_cell(model)


def each_class(evaluation: Evaluation, subset: Subset, model: str) -> None:
    names = list(evaluation.of_model(subset, model).results().classes)
    wanted = (
        st.multiselect("Find classes", names, placeholder="All", width=420)
        if len(names) > 15
        else []
    )
    draw.blocks([classes.each_class(evaluation, subset, model, 100, wanted)])


def curves(evaluation: Evaluation, subset: Subset) -> None:
    names = ranking.with_curves(evaluation, subset)
    label = "Classes, each against the rest"
    chosen = st.multiselect(label, names, names[:3], max_selections=8, label_visibility="collapsed")
    draw.blocks(ranking.of_classes(evaluation, subset, chosen))


def label_mistakes(session: Session, subset: Subset) -> None:
    def mistakes() -> None:
        label = pickers.subject(session, session.whole.subjects, subset)
        wrong = input_rows.of_classes(session.whole, subset, label, None, None)
        row_reader.show(subset, wrong, "label mistakes")

    draw.fold("Each label's most confident mistakes", "label_mistakes", mistakes)


def _look_at_cell(actual: str, predicted: str) -> None:
    st.session_state["actual"], st.session_state["predicted"] = actual, predicted
    state.scroll_to("rows_in_a_cell")


def _rows_in_a_cell(model: ModelResults) -> None:
    """The two boxes follow a click on a count, and are the keyboard's way to the same rows."""
    matrix = model.subset.confusion(model.name)
    ranked = worst_classes(model.without_abstaining.classes)
    with st.container(horizontal=True, vertical_alignment="bottom", key="rows_in_a_cell"):
        name = st.selectbox(
            "Rows of the class",
            ["", *ranked],
            format_func=lambda c: c or "any class",
            key="actual",
            width=260,
        )
        other = st.selectbox(
            "Predicted as",
            ["", *matrix.classes],
            format_func=lambda c: c or "any other class",
            key="predicted",
            width=260,
        )
        if name and st.button("Open it against the rest"):
            state.apply(forms.look_at, name)
            st.switch_page("pages/threshold.py")
    if not (name or other):
        draw.blocks([Text(f"Every mistake, the most confident first. {mistakes.ADVICE}", "aside")])
    rows = input_rows.confused(model.subset, model.name, name or None, other or None)
    row_reader.show(model.subset, rows, "confusion")
