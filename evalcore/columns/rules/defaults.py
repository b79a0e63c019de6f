"""What is applied without being asked for, because the file makes it certain."""

from dataclasses import replace
from typing import Any

import numpy as np

from evalcore.columns.roles import ROLES
from evalcore.columns.rules.class_columns import families
from evalcore.columns.rules.evidence import Evidence, has_one_class_a_row, is_listed, truth_classes
from evalcore.columns.rules.performance import row_performance
from evalcore.columns.rules.proposals import offered
from evalcore.io.cells import vocabulary
from evalcore.io.cells.ids import dependence_codes
from evalcore.io.cells.labels import key_of, labels, predicted_labels
from evalcore.io.cells.vocabulary import CELLS
from evalcore.io.profile import profiles
from evalcore.io.table import Table
from evalcore.options import Columns

PADDING = "-100"  # PyTorch's ignore_index


def certain_columns(table: Table, columns: Columns, option: str) -> list[str]:
    """Those that are sure to have this role."""
    certain = ROLES[option].certain
    names = filter(columns.may_have_a_role, offered(table, columns, option))
    return [name for name in names if certain and certain(profiles(table)[name])]


def sampling_probabilities(evidence: Evidence, columns: Columns) -> Columns:
    """Before the outputs, or it would be taken for a model."""
    names = certain_columns(evidence.table, columns, "sampling_probability")
    return replace(columns, sampling_probability=names[0]) if names else columns


def certain_roles(evidence: Evidence, columns: Columns) -> Columns:
    """Of several weights, `evaluation/ambiguity/` tries each."""
    table = evidence.table
    for option in () if table.aggregated else ("weight", "count", "cluster"):
        names = certain_columns(table, columns, option)
        if option == "cluster" and len(names) > 1:
            names = [_most_alike_within(table, columns, names)]
        columns = _with(columns, option, names[0]) if names else columns
    return columns


def _most_alike_within(table: Table, columns: Columns, names: list[str]) -> str:
    """The clusters that widen the intervals most."""
    performance = row_performance(table, columns)
    residuals = np.nan_to_num(performance - np.nan_to_num(performance).mean())
    return max(names, key=lambda n: (np.bincount(dependence_codes(table, n), residuals) ** 2).sum())


def marked_folds(evidence: Evidence, columns: Columns) -> Columns:
    """Unless the rows for choosing are all of one fold, as test rows often are."""
    table = evidence.table
    for name in certain_columns(table, columns, "fold")[:1]:
        codes = labels(table, name).codes
        if columns.split:
            marks = dict.fromkeys(map(key_of, columns.choose_on), 0)
            codes = codes[labels(table, columns.split).recoded(marks) == 0]
        if len(np.unique(codes[codes >= 0])) > 1 and not columns.split_at:
            return certain_roles(evidence, replace(columns, fold=name))
    return columns


def _with(columns: Columns, option: str, value: Any) -> Columns:
    return replace(columns, **{option: value})


def padding_is_left_out(evidence: Evidence, columns: Columns) -> Columns:
    named = {key_of(columns.positive or ""), *(key_of(label) for label, _ in columns.map_truth)}
    if PADDING in named or is_listed(columns):
        return columns
    padded = any(PADDING in labels(evidence.table, name).keys for name in columns.truth)
    return replace(columns, ignore_truth=(*columns.ignore_truth, PADDING)) if padded else columns


def placeholders_are_no_class(evidence: Evidence, columns: Columns) -> Columns:
    """They are left out. Where that matters, `evaluation/ambiguity/` asks."""
    if not has_one_class_a_row(columns):
        return columns
    return replace(
        columns, ignore_truth=(*columns.ignore_truth, *_placeholders(evidence.table, columns))
    )


def _placeholders(table: Table, columns: Columns) -> list[str]:
    classes = truth_classes(table, columns)
    if len(classes) < 3:
        return []
    known = {key_of(columns.positive or ""), *(key_of(n) for n, _ in columns.class_score)}
    known |= {key_of(label) for pair in columns.map_truth for label in pair}
    for name in columns.pred:
        known |= set(predicted_labels(table, name, columns.map_prediction).keys)
    marks = (classes.keys() & CELLS["ignore"]) - known
    if columns.score or len(classes.keys() & known) == 2:
        marks |= _beside_two_classes(set(classes) - marks) - known
    return [classes[key] for key in sorted(marks)] if len(classes) - len(marks) > 1 else []


def _beside_two_classes(keys: set[str]) -> set[str]:
    """A word that says "not known"; or anything beside yes and no, or any word beside 0 and 1."""
    for pair in map(set, vocabulary.PAIRS):
        others = keys - pair
        if pair < keys and len(others) < 4 and not all(key.lstrip("-").isdigit() for key in keys):
            return others
    return keys & CELLS["placeholder"] if len(keys - CELLS["placeholder"]) == 2 else set()


def score_of_the_other_class(evidence: Evidence, columns: Columns) -> Columns:
    """prob_legit, where the class that is looked for is fraud."""
    if columns.positive is None or evidence.given.outputs or not has_one_class_a_row(columns):
        return columns
    others = truth_classes(evidence.table, columns).keys() - {key_of(columns.positive)}
    if len(others) != 1:
        return columns
    turned = []
    for name in columns.score:
        score = profiles(evidence.table)[name]
        named = {
            key
            for family in families([score], {*others, key_of(columns.positive)})
            for key in family
        }
        if named == others and score.unit and name not in columns.lower_is_positive:
            turned.append(name)
    return replace(columns, of_other_class=(*columns.of_other_class, *turned))
