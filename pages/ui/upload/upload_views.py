"""Say what was made of the files, and ask what is still open."""

from dataclasses import replace
from functools import partial

import streamlit as st

from evalcore import phrasing
from evalcore.blocks import Grid
from evalcore.columns.roles import JOINING
from evalcore.columns.rules.proposals import proposals
from evalcore.errors import InputError, Question
from evalcore.evaluation import input_rows
from evalcore.evaluation.rows.subset import Subset
from evalcore.io.table import Table
from evalcore.report.writers.markdown import escaped
from evalcore.session import roles, sampling
from evalcore.session.state import Session
from evalcore.topics import provenance, raters
from evalcore.topics.wording import chosen_how
from pages.ui import draw, row_reader
from pages.ui.state import Change, button
from pages.ui.upload import roles_form

SHAPES = Grid(
    ["Your model gives", "The file has columns like"],
    [
        ["A probability or a score", "y_true, score"],
        ["A score for each class", "actual, prob_cat, prob_dog, prob_fox"],
        ["Predicted classes alone", "actual, predicted"],
        ["A class and its confidence", "actual, predicted, confidence"],
    ],
    "One row for each case. Other columns are welcome. CSV, text, gzip, Excel, Parquet, "
    "ARFF, NumPy or JSON "
    "Lines, up to 1 GB. Add a JSON report to go on from it. Nothing leaves the machine that runs "
    "evalcore.",
)


def answers(error: InputError, answered: Change = roles.answer) -> None:
    """A question with a button for each answer; any other error as it is."""
    if not isinstance(error, Question):
        draw.error(error.message)
        return
    with st.container(border=True, gap="xsmall"):
        draw.text(error.message, lead=True)
        for number, answer in enumerate(error.answers):
            # Its own key, so that a click on one question's answer is never another's.
            key = f"answer{number} {hash(error.message)}"
            with st.container(horizontal=True, vertical_alignment="center"):
                button(phrasing.shortened(answer.label), answered, error, answer, key=key)
                st.text(answer.evidence)


def problem(session: Session, error: InputError) -> None:
    if isinstance(error, Question):
        answers(error)
    else:
        inputs = session.pending and session.pending.inputs
        test = inputs.test if inputs else None
        is_new = test is not None and session.inputs is not None and test is not session.inputs.test
        draw.error(
            f"The test file {test.name} can't be used. {error.message}"
            if test and is_new
            else error.message
        )
    if (
        session.pending
        and error.role == "truth"
        and not any(f.is_report for f in session.pending.work.files.files)
    ):
        draw.text(
            "If the truth is in another file, drop that in too. No labels yet? Drop in an earlier "
            "JSON report, for what can be said without them."
        )
    if sampling.has_rows_to_label(session):
        st.page_link(
            "pages/label.py", label="Choose rows to label", icon=":material/arrow_forward:"
        )
    if session.inputs:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"{session.inputs.name} stays open as it was.")
            button("Go back to it", partial(replace, pending=None))


def outcome(session: Session, table: Table | None) -> None:
    evaluation = session.whole
    dataset = evaluation.dataset
    sizes = [provenance.size_row(subset) for subset in dataset.subsets]
    if evaluation.saved and evaluation.choices:
        sizes.append(["Threshold", chosen_how(evaluation, next(iter(evaluation.choices)))])
    draw.blocks([Grid([], sizes)])
    for text in raters.verdict(evaluation, evaluation.choosing, evaluation.first_model):
        draw.text(text)
    draw.findings(evaluation, "data", skip=["default_applied"])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if table is not None:
            roles_form.positive_class(session, table)
            roles_form.pass_mark(session)
        if evaluation.saved and st.button("See then and now", type="primary"):
            st.switch_page("pages/compare.py")
        page, label = (
            ("threshold", "Choose a threshold")
            if "one_class" in evaluation.traits
            else ("multiclass", "See what to fix")
        )
        if st.button(label, type="primary", icon=":material/arrow_forward:"):
            st.switch_page(f"pages/{page}.py")
        roles_form.offer_grades(session)
        for proposal in proposals(dataset.head, dataset.columns):
            label = f"Use {phrasing.quoted(proposal.column)} as {proposal.role.noun}"
            if proposal.role.option in JOINING:
                button(label, roles.set_layout, proposal.role.option, proposal.column)
            else:
                button(label, roles.assign, proposal.role.option, [proposal.column])
        for name in (
            n for n in dataset.columns.score if n not in dataset.columns.lower_is_positive
        ):
            if evaluation.choosing.analyses[name].ranking["roc_auc"].value < 0.5:
                label = f"Low {phrasing.quoted(name)} means positive"
                button(label, roles.turn, name, "lower_is_positive")
                if evaluation.choosing.analyses[name].is_probability:
                    label = f"{phrasing.quoted(name)} is the other class's probability"
                    button(label, roles.turn, name, "of_other_class")
    for place, subset in enumerate(dataset.subsets):
        if subset.source.missing:
            label, key = escaped(f"The dropped {subset.title or ''} rows"), f"dropped {place}"
            draw.fold(label, f"{key} open", partial(_dropped_rows, subset, key))


def _dropped_rows(subset: Subset, key: str) -> None:
    row_reader.show(subset, input_rows.dropped(subset), key)
