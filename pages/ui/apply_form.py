"""Take the policy home from the Report page: as decisions for new rows, or as code."""

from dataclasses import replace
from pathlib import PurePath

import streamlit as st

from evalcore.columns.formulas.sql import DIALECTS
from evalcore.errors import InputError, Question
from evalcore.evaluation.evaluation import Evaluation
from evalcore.loading.file import File
from evalcore.options import Reading
from evalcore.policy.apply_file import apply_to_bytes, suffix_for
from evalcore.report.writers.markdown import escaped
from evalcore.session.state import Session
from evalcore.topics import appendix
from pages.ui import draw


def apply_it(session: Session) -> None:
    evaluation = session.evaluation
    dialect = st.selectbox(
        "SQL dialect", DIALECTS, width=160, key="dialect", persist_state="session"
    )
    left, right = st.columns([2, 3], gap="medium")
    with left:
        if upload := st.file_uploader("New rows to decide. They need no truth.", key="to_decide"):
            _decided(
                evaluation,
                File(upload.getvalue(), upload.name),
                Reading(decimal=evaluation.settings.decimal),
            )
    with right:
        draw.blocks(appendix.exported(evaluation, evaluation.deployed(), dialect))


def _decided(evaluation: Evaluation, file: File, reading: Reading) -> None:
    try:
        with st.spinner("Deciding…"):
            policies = evaluation.deployed()
            expected = evaluation.share_acted_on(policies[0].score.name)
            content, done = apply_to_bytes(file.content, file.name, policies, reading, expected)
    except Question as question:  # such as which sheet
        answers = {answer.label: answer.options for answer in question.answers}
        if (label := st.selectbox(escaped(question.message), answers, None)) is not None:
            _decided(evaluation, file, replace(reading, **answers[label]))
        return
    except InputError as error:
        draw.error(error.message)
        return
    draw.text(str(done))
    name = f"{PurePath(file.name).stem}-decisions{suffix_for(file.content)}"
    st.download_button("Download the decisions", content, name, type="primary", on_click="ignore")
