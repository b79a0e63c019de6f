"""The line that says which files, model and rows a page shows."""

import streamlit as st

from evalcore import phrasing
from evalcore.blocks import Text
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.rows.subset import Subset
from evalcore.evaluation.scope import rows_of
from evalcore.report.writers.html import block_html
from evalcore.session.state import Session


def reserve() -> None:
    """Its place is at the top, and it is written once the page's pickers have spoken."""
    st.session_state["header"] = st.empty()


def write(
    session: Session, evaluation: Evaluation, models: list[str], subsets: tuple[Subset, ...]
) -> None:
    inputs = session.inputs
    assert inputs is not None
    files = phrasing.shortened(inputs.name, 34)
    files += f", truth from {phrasing.shortened(inputs.truth.name, 26)}" if inputs.truth else ""
    files += f", test file {phrasing.shortened(inputs.test.name, 26)}" if inputs.test else ""
    named = phrasing.listed((phrasing.shortened(model, 28) for model in models), 2)
    sizes = phrasing.listed(map(rows_of, subsets)) or "rows without a truth"
    noun = "Column" if len(evaluation.models) == 1 else "Models" if len(models) > 1 else "Model"
    # The name of a model with a column for each class would only be their prefix.
    is_nameless = len(evaluation.models) == 1 and len(evaluation.dataset.columns.class_score) > 1
    words = f"{files}\n{sizes}" if is_nameless else f"{files}\n{noun} {named}, on {sizes}"
    st.session_state["header"].html(block_html(Text(words, "aside")))
