"""What a reading must not be."""

import numpy as np

from evalcore import limits, phrasing
from evalcore.columns.joins.raters import MAJORITY
from evalcore.columns.roles import CONTEXT, context_columns
from evalcore.columns.rules.evidence import Evidence
from evalcore.errors import InputError
from evalcore.io.cells.label_lists import SINGLE
from evalcore.io.cells.labels import key_of, labels
from evalcore.io.cells.numbers import numbers
from evalcore.io.profile import Profile, profiles
from evalcore.io.table import Table
from evalcore.options import Columns


def truth_holds_classes(evidence: Evidence, columns: Columns) -> Columns:
    for name in columns.truth:
        _check_truth(evidence.table, profiles(evidence.table)[name])
    return columns


def cells_fit_their_roles(evidence: Evidence, columns: Columns) -> Columns:
    """A bad cell is named now, in its own file."""
    for name in columns.outputs:
        if name not in columns.pred:
            numbers(evidence.table, name)
    for role in CONTEXT:
        for name in role.held(columns):
            if role.parse:
                role.parse(evidence.table, name)
    return columns


def _check_truth(table: Table, truth: Profile) -> None:
    if truth.fractional and len(np.unique(truth.present)) > min(20, max(len(truth.present) / 2, 2)):
        raise InputError(
            f"Column {phrasing.quoted(truth.name)} holds continuous {truth.describe()}, but the "
            "truth must be classes. Choose another column, or cut this one into classes first.",
            "--truth COLUMN",
        )
    classes = labels(table, truth.name).keys
    if not classes:
        raise InputError(
            f"Column {phrasing.quoted(truth.name)} is empty. Fill in some labels, or choose "
            "another column as the truth.",
            "--truth COLUMN",
            role="truth",
        )


def roles_go_together(evidence: Evidence, columns: Columns) -> Columns:
    clash = set(columns.truth) & set(columns.outputs)
    if clash:
        raise InputError(
            f"Column {phrasing.names(clash)} can't be both the truth and the model's output. "
            "Choose another column."
        )
    if columns.truth == (MAJORITY,) and columns.label_separator not in (None, SINGLE):
        raise InputError(
            "The raters' majority needs one class in each cell, and these are read as several "
            "labels. Make one rater the truth.",
            "--truth COLUMN",
        )
    if columns.per_cluster and not columns.cluster:
        raise InputError("Say which column names each row's cluster.", "--cluster COLUMN")
    if set(columns.lower_is_positive) & set(columns.of_other_class):
        raise InputError("A score can be turned round in one way only. Keep one of the two.")
    if columns.score and columns.class_score:
        raise InputError("Give either score columns or a column for each class, not both.")
    if {*columns.score, *dict(columns.class_score).values()} & set(columns.pred):
        raise InputError("A column can't be both a score and a predicted class. Keep one role.")
    if columns.confidence_column and len(columns.pred) != 1:
        raise InputError(
            "A confidence column needs exactly one predicted class beside it.", "--pred COLUMN"
        )
    if len({key_of(name) for name, _ in columns.class_score}) < len(columns.class_score):
        raise InputError("A class was given two score columns. Keep one for each class.")
    models = len(columns.score) + len(columns.pred) * (len(columns.truth) == 1)
    limits.require_at_most(models, limits.MODELS, "Models", "Choose fewer score columns.")
    return columns


def ignored_columns_have_no_role(evidence: Evidence, columns: Columns) -> Columns:
    for name in (*columns.truth, *columns.outputs, *context_columns(columns)):
        if columns.ignores(name):
            raise InputError(
                f"Column {phrasing.quoted(name)} is both ignored and given a role. Keep one "
                "of the two."
            )
    return columns
