"""What kind of numbers the scores are, by their names and their values."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evalcore import phrasing
from evalcore.columns.formulas.scores import SHARED_OUT
from evalcore.columns.predictions.truth import is_one_hot
from evalcore.columns.rules.confidence import is_in_percent
from evalcore.columns.rules.evidence import Evidence, has_one_class_a_row
from evalcore.errors import InputError
from evalcore.findings import Finding
from evalcore.io.cells import vocabulary
from evalcore.io.cells.labels import key_of, labels
from evalcore.io.cells.numbers import numbers
from evalcore.io.profile import Profile, profiles, sum_to_one
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.predictions import ROUNDING, outside_unit

ENOUGH_TO_TELL = 50  # rows, before scores that all lie within 0 and 1 mean another kind


def score_kinds(evidence: Evidence, columns: Columns) -> Columns:
    exclusive = has_one_class_a_row(columns) or is_one_hot(evidence.table, columns)
    return with_score_kinds(evidence.table, columns, exclusive)


def with_score_kinds(table: Table, columns: Columns, exclusive: bool) -> Columns:
    """With a kind for each score that is not simply taken as it is. `exclusive` says that a row has
    one class, so that the classes' scores compete."""
    together = exclusive and len(columns.class_score) > 1
    kinds = _kinds(table, columns, together)
    for name, kind in kinds.items():
        if kind == "votes" and not (together and name not in columns.score):
            raise InputError(
                "Votes become shares only with a column for each class.",
                "--class-score CLASS=COLUMN",
            )
        kinds[name] = "log_odds" if kind == "logits" and not exclusive else kind
        _check_range(table, name, kind)
    if len(set(kinds.values())) == 1:
        return replace(columns, score_kind=next(iter(kinds.values())))
    return replace(columns, score_kind=[f"{name}={kind}" for name, kind in kinds.items() if kind])


def _kinds(table: Table, columns: Columns, together: bool) -> dict[str, str | None]:
    """As named for the column; or for all; or as the columns look together; or alone."""
    pairs = (text.rpartition("=") for text in columns.score_kind)
    named = {table.find(column) if column else "": kind for column, _, kind in pairs}
    joint = named.get("") or (_joint_kind(table, columns) if together else None)
    return {
        name: named.get(name) or joint or _own_kind(profiles(table)[name])
        for name in columns.outputs
        if name not in columns.pred
    }


def _own_kind(column: Profile) -> str | None:
    if not column.numeric:
        return None
    is_probability = bool(column.meanings & {"probability", "confidence"})
    in_percent = "%" in column.name or vocabulary.hints(column.name, "percent")
    low, high = column.present.min(), column.present.max()
    if (
        low >= 0
        and high <= 100
        and (
            (high > 1 and in_percent and column.scored)
            or (high > 5 and "probability" in column.meanings)
            or is_in_percent(column)
        )
    ):
        return "percent"
    named_otherwise = vocabulary.hints(column.name, "not_probability") and not is_probability
    return "decision" if named_otherwise and column.unit else None


def _joint_kind(table: Table, columns: Columns) -> str | None:
    family = [profiles(table)[name] for _, name in columns.class_score]
    values = [column.values for column in family]
    if not all(c.numeric and np.isfinite(c.present).all() for c in family) or sum_to_one(values):
        return None
    if len(columns.truth) == 1:  # shares of some of the classes would flatter those
        ignored = set(map(key_of, columns.ignore_truth))
        if (
            labels(table, columns.truth[0]).classes
            - ignored
            - {key_of(n) for n, _ in columns.class_score}
        ):
            return None
    if min(c.present.min() for c in family) < -ROUNDING or all(
        vocabulary.hints(c.name, "logits") for c in family
    ):
        return "logits"
    if sum_to_one([scores / 100 for scores in values]) and all(
        c.present.max() <= 100 for c in family
    ):
        return "percent"
    return "votes"


def _check_range(table: Table, name: str, kind: str | None) -> None:
    top = {"probability": 1, "percent": 100, "votes": np.inf}.get(kind or "")
    if (
        top is not None
        and (
            outside := (numbers(table, name) < -ROUNDING) | (numbers(table, name) > top + ROUNDING)
        ).any()
    ):
        span = "is never negative" if kind == "votes" else f"lies between 0 and {top}"
        problem = (
            f"but a score of the kind {kind} {span}. Fix the cell, or name another kind of score."
        )
        raise table.cell_error(name, int(outside.argmax()), problem)
    if kind == "logits" and (endless := numbers(table, name) == np.inf).any():
        raise table.cell_error(
            name, int(endless.argmax()), "which no softmax can take. Fix the cell."
        )


def kind_findings(columns: Columns) -> Iterator[Finding]:
    scores = [name for name in columns.outputs if name not in columns.pred]
    text = {
        "logits": "logits, and turned into probabilities"
        + (" by a softmax" if len(columns.class_score) > 1 else ""),
        "log_odds": "logits, and turned into probabilities",
        "votes": "votes, and turned into shares of their row's sum",
        "percent": "percentages, and divided by 100",
    }
    for kind, how in text.items():
        if names := [name for name in scores if columns.kind_of(name) == kind]:
            undo = (
                " To judge them as they are, set the kind of score to decision."
                if kind in SHARED_OUT
                else ""
            )
            yield Finding(
                "scores_normalised",
                f"{phrasing.names(names, 3)}: read as {how}.{undo}",
                level="note",
            )


def is_converted_already(table: Table, columns: Columns) -> bool:
    """Whether what is to be read as logits or percentages holds probabilities."""
    names = [
        n
        for n in columns.outputs
        if columns.kind_of(n) in ("logits", "log_odds", "percent")
        and n in table.names
        and n not in columns.pred
    ]
    values = [numbers(table, name) for name in names]
    if not values or any(outside_unit(scores).any() for scores in values):
        return False
    return len(table) >= ENOUGH_TO_TELL or (len(values) > 1 and sum_to_one(values))


def other_scale(file: str) -> InputError:
    return InputError(
        "The policy was made on logits or percentages, and the scores of "
        f"{phrasing.quoted(file)} stay within "
        "0 and 1, as probabilities do. Export the same kind of score as then, or say what "
        "these are.",
        "--score-kind probability",
    )


def require_same_scale(table: Table, now: Columns, then: Columns) -> None:
    """Unless another kind was named for these rows."""
    if now.score_kind == then.score_kind and is_converted_already(table, now):
        raise other_scale(table.name)
