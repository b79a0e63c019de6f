"""Test a reading against the data: do the predictions speak of the truth's classes?"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

import numpy as np

from evalcore import phrasing
from evalcore.columns.formulas.scores import class_key
from evalcore.columns.rules.evidence import Evidence, has_one_class_a_row, truth_classes
from evalcore.columns.rules.output_columns import agreement
from evalcore.columns.rules.truth_columns import is_prediction, share_classes
from evalcore.errors import Answer, InputError, Question
from evalcore.findings import Finding
from evalcore.io.cells import vocabulary
from evalcore.io.cells.labels import in_order, key_of, predicted_labels
from evalcore.io.profile import Profile, profiles
from evalcore.io.table import Table
from evalcore.options import Columns

Mapping = dict[str, str]  # from a predicted class to the actual one that it stands for


def predictions_match_the_truth(evidence: Evidence, columns: Columns) -> Columns:
    """A prefix is certain, and is taken off. Any other mismatch is a question."""
    if not has_one_class_a_row(columns):
        return columns
    return _matched(evidence.table, columns, truth_classes(evidence.table, columns))


def _matched(table: Table, columns: Columns, actual: dict[str, str]) -> Columns:
    meant = {key_of(said): meant for said, meant in columns.map_prediction}
    if meant and not {key_of(name) for name, _ in columns.class_score} <= actual.keys():
        pairs = [(meant.get(key_of(name), name), column) for name, column in columns.class_score]
        columns = replace(
            columns,
            class_score=pairs
            if {key_of(n) for n, _ in pairs} >= actual.keys()
            else columns.class_score,
        )
    for name in columns.pred:
        said = predicted_labels(table, name, columns.map_prediction).classes
        if profiles(table)[name].fractional and not said <= actual.keys():
            _require_half_grades(profiles(table)[name], columns)
            continue
        if not said or said <= actual.keys():
            continue
        if not meant and (certain := _by_prefix(said, actual)):
            return _matched(table, replace(columns, map_prediction=certain), actual)
        _ask_if_unmatched(table, columns, name, said, actual)
    return columns


def _require_half_grades(column: Profile, columns: Columns) -> None:
    name = phrasing.quoted(column.name)
    if column.continuous:
        raise InputError(
            f"Column {name} holds fractions, not predicted classes. Give it as a score.",
            "--score COLUMN",
        )
    if not columns.is_graded:
        answers = [
            Answer("grades", "a half point lies between two grades", {"ordered": True}),
            Answer(
                "a score", "for one class against the rest", {"score": column.name, "pred": None}
            ),
        ]
        prompt = f"Column {name} holds half points, which the truth lacks. What are they?"
        raise Question(prompt, "--ordered or --score COLUMN", answers, columns)


def _bare(keys: set[str]) -> dict[str, str]:
    """Each without the prefix that all share: LABEL_, class or __label__."""
    alike = takewhile(lambda pair: pair[0] == pair[1], zip(min(keys), max(keys), strict=False))
    shared = "".join(letter for letter, _ in alike).rstrip("0123456789")
    numbered = all(key[len(shared) :].isdigit() for key in keys)
    cut = len(shared) if numbered else max(shared.rfind(mark) + 1 for mark in "_ :")
    return {key: key_of(key[cut:]) for key in keys}


def _by_prefix(said: set[str], actual: dict[str, str]) -> Mapping | None:
    if said & actual.keys():
        return None
    for ours, theirs in (
        (_bare(said), {k: k for k in actual}),
        ({k: k for k in said}, _bare(set(actual))),
    ):
        meant = {bare: actual[key] for key, bare in theirs.items()}
        shared = {key: meant[bare] for key, bare in sorted(ours.items()) if bare in meant}
        # Codes such as 682 can't be counted from another start, as 1, 2 and 3 can.
        if len(shared) > 0.8 * len(said) and not meant.keys() & {"0", "1"} and min(meant).isdigit():
            return shared
        if set(ours.values()) <= meant.keys() and (
            len(said) == len(actual) or "0" in meant or not min(meant).isdigit()
        ):
            return {key: meant[ours[key]] for key in sorted(said)}
    return None


def _ask_if_unmatched(
    table: Table, columns: Columns, name: str, said: set[str], actual: dict[str, str]
) -> None:
    pred, truth = profiles(table)[name], profiles(table)[columns.truth[0]]
    keys, names = in_order(said), in_order(actual.values())
    in_turn = dict(zip(keys, names, strict=False))
    crossed = dict(zip(keys, names[::-1], strict=False))

    def accuracy(mapping: Mapping) -> float:
        places = {key: i for i, key in enumerate(actual)}
        given = pred.labels.recoded(
            {k: places.get(key_of(mapping.get(k, k)), -2) for k in pred.labels.keys}
        )
        return float((given == truth.labels.recoded(places))[given != -1].mean())

    if said == {"-1", "1"} and vocabulary.obvious_positive(actual) and len(actual) == 2:
        readings = {
            "-1 is positive, as an outlier detector writes it": crossed,
            "1 is positive": in_turn,
        }
    elif vocabulary.obvious_positive(said) and vocabulary.obvious_positive(actual):
        return
    elif not said & actual.keys() and len(said) + len(actual) > 2:
        readings = {"in this order": in_turn} if len(said) == len(actual) else {}
        readings |= {"the other way round": crossed} if len(said) == len(actual) == 2 else {}
    elif (
        (shifted := _shifted(said, actual))
        and not columns.map_prediction
        and accuracy(shifted) > accuracy({})
    ):
        readings = {
            "they are counted from another start": shifted,
            "as they are": {k: k for k in keys},
        }
    else:
        return
    prompt = (
        f"The classes in {phrasing.quoted(name)} ({phrasing.names(keys, 3)}) are not those in "
        f"{phrasing.quoted(truth.name)} ({phrasing.names(names, 3)}). Which stands for which?"
    )
    if not readings:
        raise InputError(
            f"{prompt} Write both columns with the same labels, or map them.",
            "--map-prediction FROM=TO",
        )
    answers = [
        Answer(
            label,
            f"{phrasing.listed((f'{a}={b}' for a, b in mapping.items()), 4)}, which gives accuracy "
            f"{phrasing.number(accuracy(mapping))}",
            {"map_prediction": mapping},
        )
        for label, mapping in readings.items()
    ]
    raise Question(prompt, "--map-prediction FROM=TO", answers, columns)


def _shifted(said: set[str], actual: dict[str, str]) -> Mapping | None:
    if not all(re.fullmatch(r"-?\d{1,9}", key) for key in (*said, *actual)):
        return None
    mappings = ({key: str(int(key) + step) for key in in_order(said)} for step in (1, -1))
    return next((mapping for mapping in mappings if set(mapping.values()) <= actual.keys()), None)


def mismatch_findings(table: Table, columns: Columns, mapped_unasked: bool) -> Iterator[Finding]:

    if mapped_unasked:
        pairs = phrasing.listed(
            (f"{phrasing.quoted(a)} as {phrasing.quoted(b)}" for a, b in columns.map_prediction), 3
        )
        yield Finding(
            "labels_merged",
            f"The predicted classes were read without their prefix: {pairs}.",
            level="note",
        )
    for pred in contradicting(table, columns):
        message = (
            f"The class in {phrasing.quoted(pred)} is mostly not the one that the scores favour. "
            "Check that each score column is given for the right class."
        )
        yield Finding("prediction_disagrees", message)


def contradicting(table: Table, columns: Columns) -> list[str]:
    """The columns of predicted classes that mostly go against the scores."""
    profiled = profiles(table)
    preds = (c for c in profiled.values() if is_prediction(c) and c.name not in columns.truth)
    return [
        pred.name
        for pred in preds
        if not columns.map_prediction
        and not columns.ignores(pred.name)
        and _contradicts(pred, columns, profiled)
    ]


def _contradicts(pred: Profile, columns: Columns, profiled: dict[str, Profile]) -> bool:
    family = {key_of(name): column for name, column in columns.class_score}
    if len(family) > 2:
        return pred.share_in(set(family)) > 0.5 and agreement(pred, family, profiled) < 0.5
    score_columns = [family.get(key_of(columns.positive or ""))] if family else list(columns.score)
    turned = columns.lower_is_positive + columns.of_other_class
    if (
        len(score_columns) != 1
        or score_columns[0] is None
        or score_columns[0] in turned
        or len(pred.classes) != 2
        or not columns.positive
        or not share_classes(pred.classes, profiled[columns.truth[0]].classes)
    ):
        return False
    # Any threshold may lie behind a prediction, so only the direction can be wrong.
    wanted = {key: class_key(key) == class_key(columns.positive) for key in pred.classes}
    codes, scores = (
        pred.labels.recoded({k: int(v) for k, v in wanted.items()}),
        profiled[score_columns[0]].values,
    )
    yes, no = (scores[(codes == code) & np.isfinite(scores)] for code in (1, 0))
    return min(len(yes), len(no)) > 2 and bool(np.quantile(yes, 0.75) < np.quantile(no, 0.25))
