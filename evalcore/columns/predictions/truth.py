"""Read the truth and the predicted classes against one list of classes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from evalcore import limits, phrasing
from evalcore.columns.rules.evidence import is_listed
from evalcore.findings import Finding
from evalcore.io.cells import privacy, vocabulary
from evalcore.io.cells.label_lists import items
from evalcore.io.cells.labels import (
    Labels,
    commonest,
    in_order,
    key_of,
    labels,
    predicted_labels,
    spelling,
)
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.predictions import Array


@dataclass(frozen=True, eq=False)
class Classes:
    """One class in each row. Codes are places in `names`, or -1 where the class is missing."""

    names: tuple[str, ...]
    actual: Array
    predicted: dict[str, Array]
    findings: tuple[Finding, ...] = ()

    def place(self, name: str) -> int | None:
        return next(
            (i for i, label in enumerate(self.names) if key_of(label) == key_of(name)), None
        )


@dataclass(frozen=True, eq=False)
class LabelSets:
    """Any number of labels in each row."""

    present: dict[str, Array]
    known: Array  # the rows in which every label is
    findings: tuple[Finding, ...] = ()
    partly: dict[str, Array] = field(default_factory=dict)  # the rows in which a label with gaps is


def read_classes(table: Table, columns: Columns) -> Classes:
    truth = labels(table, columns.truth[0])
    preds = {name: predicted_labels(table, name, columns.map_prediction) for name in columns.pred}
    declared = [*dict(columns.class_score), *filter(None, [columns.positive])]
    ignored = set(map(key_of, columns.ignore_truth))
    aliases = {name: _same_pair(pred, truth, columns.positive) for name, pred in preds.items()}
    spellings = _spellings(
        truth,
        [pred for name, pred in preds.items() if not aliases[name]],
        _missing_marks(truth, preds.values(), declared),
        ignored,
    )
    for name in chain(declared, *(alias.values() for alias in aliases.values())):
        spellings.setdefault(key_of(name), Counter([spelling(name)]))
    what, advice = "Actual and predicted classes", "Check that neither column holds ids."
    limits.require_at_most(len(spellings), limits.CLASSES, what, advice)
    known = {*truth.keys, *map(key_of, declared)}
    keys = _named(spellings, known, set(map(key_of, declared)))
    names = in_order(keys)
    places = {keys[name]: i for i, name in enumerate(names)}
    predicted = {name: _codes(pred, aliases[name], places) for name, pred in preds.items()}
    actual = truth.recoded({key: place for key, place in places.items() if key not in ignored})
    classes = Classes(tuple(names), actual, predicted)
    findings = _merged(spellings, [truth, *preds.values()]) + _similar(names)
    expected = {name for name in names if keys[name] in known}
    findings += _of_strangers(classes, expected, columns)
    return replace(classes, findings=findings)


def _named(
    spellings: dict[str, Counter[str]], actual: set[str], declared: set[str]
) -> dict[str, str]:
    """Each class's key by its name. A stray answer or truth that isn't plain may be anyone's data,
    so it gets a number for a name."""
    keys, strays = {}, 0
    for key, raw in sorted(spellings.items()):
        name = commonest(raw)
        if key in actual:
            is_stray = raw.total() == 1 and len(spellings) > 2 and privacy.is_personal(name)
        else:
            is_stray = not privacy.is_plain(name)
        strays += is_stray and key not in declared
        keys[f"(other {strays})" if is_stray and key not in declared else name] = key
    return keys


def _missing_marks(truth: Labels, preds: Iterable[Labels], declared: list[str]) -> frozenset[str]:
    """NA and its like, unless the file treats one as a class."""
    marks = vocabulary.CELLS["missing_label"] - set(map(key_of, declared))
    if all(key.lstrip("-").isdigit() for key in truth.classes):
        return marks
    return marks - {key for pred in preds for key in pred.keys if key in truth.keys}


def _spellings(
    truth: Labels, preds: list[Labels], marks: frozenset[str], ignored: set[str]
) -> dict[str, Counter[str]]:
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for column in (truth, *preds):
        for key, raw in zip(column.keys, column.spellings, strict=True):
            if key not in marks and not (column is truth and key in ignored):
                spellings[key] += raw
    return spellings


def _codes(pred: Labels, alias: dict[str, str], places: dict[str, int]) -> Array:
    return pred.recoded({key: places[meant] for key, meant in alias.items()} or places)


def _of_strangers(classes: Classes, expected: set[str], columns: Columns) -> tuple[Finding, ...]:
    """Of the answers that are no class of the truth."""
    if len(classes.names) <= 2:
        return ()
    strange = {name: i for i, name in enumerate(classes.names) if name not in expected}
    findings = (_unknown(strange, classes.predicted, columns.positive),) if strange else ()
    if columns.positive and columns.confidence_column:
        message = (
            f"Not used: {phrasing.quoted(columns.confidence_column)}. With more than two classes, "
            "the confidence in the predicted one gives no score for the others."
        )
        return (*findings, Finding("columns_unused", message, level="note"))
    return findings


def read_indicators(table: Table, names: tuple[str, ...], ignored: tuple[str, ...]) -> LabelSets:
    partly: dict[str, Array] = {}
    present, known = {}, np.ones(len(table), bool)
    for name in names:
        column = labels(table, name)
        sides = {key: vocabulary.side(key) for key in column.classes - set(map(key_of, ignored))}
        strange = column.recoded({key: 0 for key, side in sides.items() if side is None}) == 0
        if strange.any():
            raise table.cell_error(
                name,
                int(strange.argmax()),
                "but each of several truth columns holds 0 or 1. Fix the cell, or choose one "
                "truth column.",
            )
        codes = column.recoded({key: int(bool(side)) for key, side in sides.items()})
        present[name] = codes == 1
        known &= codes >= 0
        partly |= {name: codes >= 0} if (codes < 0).any() else {}
    return LabelSets(present, known, partly=partly)


def read_lists(table: Table, name: str, separator: str) -> LabelSets:
    column = labels(table, name)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    holders = defaultdict(list)
    for code, (cell, raw) in enumerate(zip(column.names, column.spellings, strict=True)):
        for item in items(cell, separator):
            spellings[key_of(item)][item] += raw.total()
            holders[key_of(item)].append(code)
    limits.require_at_most(
        len(holders),
        limits.LABELS,
        f"Labels in column {phrasing.quoted(name)}",
        "Keep the commoner ones.",
    )
    present = {
        commonest(spellings[key]): np.isin(column.codes, codes) for key, codes in holders.items()
    }
    findings = _merged(spellings, [])
    empty = int((column.codes < 0).sum())
    if empty:
        message = (
            f"Column {phrasing.quoted(name)} is empty in {phrasing.counted(empty, 'row')}, read "
            "as having no labels."
        )
        findings += (Finding("empty_label_lists", message, level="note"),)
    return LabelSets(
        {n: present[n] for n in in_order(present)}, np.ones(len(table), bool), findings
    )


def _same_pair(pred: Labels, truth: Labels, positive: str | None) -> dict[str, str]:
    """Predictions of 0 and 1 beside a truth of no and yes mean the same two classes."""
    pairs = [p for p in vocabulary.PAIRS if truth.classes and truth.classes <= set(p)]
    if not pairs or not positive or not vocabulary.obvious_positive(pred.classes):
        return {}
    if any(pred.classes <= set(pair) for pair in pairs):
        return {}
    return {key: pairs[0][int(bool(vocabulary.side(key)))] for key in pred.classes}


def _merged(spellings: dict[str, Counter[str]], columns: list[Labels]) -> tuple[Finding, ...]:
    # A space after every separator pads a whole column alike, and that merges nothing.
    uneven = {
        k for c in columns for k, raw in zip(c.keys, c.spellings, strict=True) if len(raw) > 1
    }
    merged = [
        f"{phrasing.names(sorted(raw), 4)} as {phrasing.quoted(commonest(raw))}"
        for key, raw in spellings.items()
        if (key in uneven or len(set(map(spelling, raw))) > 1) and not key.lstrip("-").isdigit()
        if not privacy.is_personal(key)
    ]
    message = (
        f"Labels that differ only in case or spaces were taken as one: {'; '.join(merged[:5])}."
    )
    return (Finding("labels_merged", message),) if merged else ()


def _unknown(strange: dict[str, int], predicted: dict[str, Array], positive: str | None) -> Finding:
    places = list(strange.values())
    rows = int(np.any([np.isin(codes, places) for codes in predicted.values()], axis=0).sum())
    effect = (
        f"Each counts as not {phrasing.quoted(positive)}; if it is a slip, fix the cells."
        if positive
        else "Each is a mistake, and also a class with an F1 of 0 in the macro average. The macro "
        "average over actual classes leaves them out."
    )
    return Finding(
        "unknown_predictions",
        f"In {phrasing.counted(rows, 'row')} the answer is no class of the truth: "
        f"{phrasing.names(strange, 4)}. {effect}",
    )


def _similar(names: list[str]) -> tuple[Finding, ...]:
    groups = list(map(phrasing.names, look_alikes(names)))
    message = (
        f"These labels look alike and are counted as different classes: {'; '.join(groups[:5])}. "
        "If they are one class, fix the cells."
    )
    return (Finding("similar_labels", message),) if groups else ()


def read_truth(table: Table, columns: Columns) -> Classes | LabelSets:
    if columns.label_separator and is_listed(columns):
        return read_lists(table, columns.truth[0], columns.label_separator)
    if len(columns.truth) == 1:
        return read_classes(table, columns)
    return read_indicators(table, columns.truth, columns.ignore_truth)


def is_one_hot(table: Table, columns: Columns) -> bool:
    """Whether several truth columns have exactly one 1 in each row."""
    if len(columns.truth) < 2:
        return False

    def look() -> bool:
        sets = read_indicators(table, columns.truth, columns.ignore_truth)
        labels_in_row = np.sum(list(sets.present.values()), axis=0)
        return bool((labels_in_row[sets.known] == 1).all()) and 2 * sets.known.sum() > len(table)

    return table.parsed("one-hot", repr((columns.truth, columns.ignore_truth)), look)


def look_alikes(names: Iterable[str]) -> list[list[str]]:
    """Labels that differ only in punctuation."""
    alike = defaultdict(list)
    for name in names:
        alike[re.sub(r"[\s._,;:!'\"]+", " ", key_of(name)).strip()].append(name)
    return [group for group in alike.values() if len(group) > 1]
