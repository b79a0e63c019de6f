"""The choices that several pages offer: which model, which class, which rows."""

from dataclasses import replace

import streamlit as st

from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.rows.subset import Subset
from evalcore.phrasing import quoted
from evalcore.report.writers.markdown import escaped
from evalcore.session import forms
from evalcore.session.state import Session
from pages.ui import draw, header
from pages.ui.state import bound, button, choice


def subject(
    session: Session,
    names: list[str],
    rows: Subset | None = None,
    evaluation: Evaluation | None = None,
) -> str:
    """The model or label in view. To look at a model is not to let it decide."""
    evaluation, chosen = evaluation or session.evaluation, session.subject_among(names)
    if len(names) > 1:
        label = evaluation.subject_noun.capitalize()
        st.selectbox(
            label,
            names,
            format_func=lambda name: f"{label}: {name}",
            width=200,
            label_visibility="collapsed",
            **bound("model", chosen, lambda now, name: replace(now, subject=name)),
        )
    models = [chosen] if chosen in evaluation.models else evaluation.models
    header.write(session, evaluation, models, (rows,) if rows else evaluation.subsets)
    return chosen


def deciding(session: Session) -> None:
    evaluation = session.evaluation
    if len(evaluation.models) > 1:
        named = evaluation.deciding if session.form.options.get("model") else None
        named = None if session.outcome.waits("model") else named
        words: dict[str | None, str] = {
            None: "Automatic" + f": {evaluation.deciding}" * (not named)
        }
        worse = evaluation.worse
        words |= {n: f"{n}, despite the verdict" if n in worse else n for n in evaluation.models}
        choice(
            "The model that decides",
            "deciding",
            words,
            named,
            lambda now, name: forms.let_decide(now, name, name in worse),
            width=260,
        )


def unless_it_decides(session: Session, name: str) -> None:
    """Say so where the model in view is not the one that the report and the code follow."""
    evaluation = session.evaluation
    if evaluation.deciding in (None, name):
        return
    with st.container(key="not_deciding", horizontal=True, vertical_alignment="center"):
        is_worse = name in evaluation.worse
        why = ", which the release review finds worse" if is_worse else ""
        draw.text(f"{quoted(evaluation.deciding)} decides. You are looking at {quoted(name)}{why}.")
        label = "Use it despite the verdict" if is_worse else "Let this one decide"
        button(label, forms.let_decide, name, is_worse, type="tertiary")


def focus(session: Session) -> None:
    """In a multiclass file, any class can be set against the rest."""
    whole = session.whole
    if "confusions" in whole.traits:
        st.selectbox(
            "Class",
            ["", *whole.choosing.confusion(whole.models[0]).classes],
            format_func=lambda name: f"{name} against the rest" if name else "All classes",
            width=220,
            label_visibility="collapsed",
            **bound(
                "focus", session.focus or "", lambda now, name: forms.look_at(now, name or None)
            ),
        )


def subset(session: Session, evaluation: Evaluation) -> Subset:
    """Validation rows, until the test rows are revealed."""
    if evaluation.tested:
        titles = [escaped(f"{subset.title} rows") for subset in evaluation.subsets]
        st.segmented_control(
            "Rows",
            [False, True],
            format_func=titles.__getitem__,
            required=True,
            label_visibility="collapsed",
            **bound("show_test", session.show_test, lambda now, on: replace(now, show_test=on)),
        )
    return session.shown(evaluation)
