"""The release review on the Compare page."""

from functools import partial

import streamlit as st

from evalcore.evaluation import input_rows
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.rows.subset import Subset
from evalcore.loading.file_sets import Role
from evalcore.parsing import threshold_text
from evalcore.phrasing import quoted
from evalcore.report.writers.markdown import escaped
from evalcore.session import forms, uploads
from evalcore.session.state import Session
from evalcore.topics.models import release
from pages.ui import draw, row_reader, state
from pages.ui.upload.uploader import uploader

_MATCHES = {
    None: "its own threshold",
    "flagged": "the same alerts",
    "recall": "the same recall",
    "fpr": "the same FPR",
}


def review(session: Session, subset: Subset) -> None:
    evaluation = session.evaluation
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names: dict[str | None, str] = {None: "(none)"} | {name: name for name in evaluation.models}
        state.choice(
            "Baseline: the model in use",
            "baseline",
            names,
            evaluation.baseline,
            state.setting("baseline"),
            width=220,
        )
        if (
            (baseline := evaluation.baseline)
            and baseline in evaluation.choices
            and evaluation.choices[baseline].policy.adjustable
        ):
            typed = threshold_text(evaluation.as_shown(baseline).threshold)
            st.text_input(
                "Its threshold",
                width=130,
                **state.bound(
                    "live_threshold",
                    typed,
                    lambda now, text: forms.set_threshold(now, baseline, text),
                ),
            )
        if baseline and "one_class" in evaluation.traits:
            st.segmented_control(
                "Give each candidate",
                list(_MATCHES.values()),
                required=True,
                **state.bound("match", _MATCHES[evaluation.settings.match], _matched),
            )
        with st.popover("From a report"):
            uploader(
                "The JSON report of the model in use", partial(uploads.add, role=Role.BASELINE)
            )
    if not baseline:
        draw.text("Name the model in use, to see what changes if a candidate replaces it.")
        return
    _who_decides(evaluation)
    draw.blocks(release.blocks_for(evaluation, subset))
    _flipped_rows(evaluation, subset, baseline)


def _who_decides(evaluation: Evaluation) -> None:
    """The report and the exported code follow it."""
    name = evaluation.deciding
    with st.container(key="not_deciding", horizontal=True, vertical_alignment="center"):
        if name in evaluation.worse:
            draw.text(f"{quoted(name)} decides, because you overruled the verdict.")
            state.button("Follow the verdict", forms.let_decide, None, type="tertiary")
            return
        rows = f" on the {evaluation.reported.title} rows" if evaluation.tested else ""
        stays = evaluation.worse and name == evaluation.baseline
        draw.text(
            f"By the verdict{rows}, {quoted(name)} stays in use."
            if stays
            else f"{quoted(name)} decides."
        )
        for worse in sorted(evaluation.worse)[:3] if stays else ():
            label = f"Use {quoted(worse)} despite the verdict"
            state.button(label, forms.let_decide, worse, True, type="tertiary")


def _flipped_rows(evaluation: Evaluation, subset: Subset, baseline: str) -> None:
    parts = {"All rows": subset} | {
        f"{column}: {name}": part
        for column in evaluation.settings.segmented_by
        for name, part in subset.segments(column).items()
    }
    ways = {
        f"{how.capitalize()} by {name}": ((name, baseline), how)
        for name in evaluation.candidates
        for how in ("fixed", "broken")
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        way = st.pills("Read the rows", ways, format_func=escaped, key="flips")
        part = parts[st.selectbox("Among", parts, width=240)] if len(parts) > 1 else subset
    if way:
        row_reader.show(part, input_rows.flipped(evaluation, part, *ways[way]), "flips")


def _matched(session: Session, words: str) -> Session:
    return forms.change(session, match=next(key for key, said in _MATCHES.items() if said == words))
