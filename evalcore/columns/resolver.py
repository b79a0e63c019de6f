"""The one resolver: complete the user's choices from the table, or ask what is still open.

Files, joined files, arrays, the lean reader and the engines all come here.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any

from evalcore.columns.roles import JOINING, ROLES
from evalcore.columns.rules import answers, checks, defaults
from evalcore.columns.rules.evidence import Evidence, as_meant, truth_classes
from evalcore.columns.rules.mismatch import predictions_match_the_truth
from evalcore.columns.rules.output_columns import find_outputs
from evalcore.columns.rules.positive_class import positive_class, positive_of_one_hot_pair
from evalcore.columns.rules.score_kinds import score_kinds
from evalcore.columns.rules.split_marks import marked_split, split_marks
from evalcore.columns.rules.truth_columns import find_truth
from evalcore.errors import InputError
from evalcore.io.cells.label_lists import list_separator, listed_keys
from evalcore.io.cells.labels import labels
from evalcore.io.layout.dialect import one_column
from evalcore.io.profile import profiles
from evalcore.io.table import Table
from evalcore.options import OPTIONS, Columns

Rule = Callable[[Evidence, Columns], Columns]


@dataclass(frozen=True)
class Resolution:
    table: Table  # with its cells as they are meant
    columns: Columns
    reasons: dict[str, str]  # for each option that was worked out, the name of the rule that did


def names_as_in_the_file(evidence: Evidence, columns: Columns) -> Columns:
    table = evidence.table
    if len(table.names) < 2 and table.reading.separator:
        raise one_column()
    if evidence.named_list:
        columns = replace(columns, score=())
    options = [option for option in ROLES if option not in JOINING]
    spelled: dict[str, Any] = {}
    for option in (*options, "lower_is_positive", "of_other_class"):
        names = getattr(columns, option)
        if names:
            spelled[option] = (
                list(map(table.find, names)) if OPTIONS[option].repeats else table.find(names)
            )
    pairs = [(label, table.find(column)) for label, column in columns.class_score]
    return replace(columns, class_score=pairs, **spelled)


def truth_column(evidence: Evidence, columns: Columns) -> Columns:
    return replace(columns, truth=columns.truth or find_truth(evidence.candidates, columns))


def lists_in_the_truth(evidence: Evidence, columns: Columns) -> Columns:
    if len(columns.truth) > 1 or columns.label_separator:
        return columns
    return replace(
        columns, label_separator=list_separator(labels(evidence.table, columns.truth[0]))
    )


def turned_scores_are_scores(evidence: Evidence, columns: Columns) -> Columns:
    """To say which way a column points is to name it as a score, beside any others."""
    turned = columns.lower_is_positive + columns.of_other_class
    if not turned or columns.class_score:
        return columns
    scores = columns.score
    if not scores:
        classes = truth_classes(evidence.table, columns)
        with suppress(InputError):
            scores = find_outputs(evidence.candidates, columns, classes).score
    return replace(columns, score=scores + turned)


def output_columns(evidence: Evidence, columns: Columns) -> Columns:
    classes = truth_classes(evidence.table, columns)
    if columns.score or columns.class_score or columns.pred:
        return columns
    return find_outputs(evidence.candidates, columns, classes)


def lists_in_the_prediction(evidence: Evidence, columns: Columns) -> Columns:
    """The truth may happen to have one label a row, while the model gives several."""
    one_each = len(columns.truth) == len(columns.pred) == 1
    if not one_each or columns.label_separator or columns.class_score:
        return columns
    pred = profiles(evidence.table)[columns.pred[0]]
    separator = None if pred.numeric else list_separator(pred.labels)
    classes = truth_classes(evidence.table, columns)
    if separator and listed_keys(pred.labels, separator) <= classes.keys():
        return replace(columns, label_separator=separator)
    return columns


# Which column is which. A file's first rows are enough for these.
OF_COLUMNS: tuple[Rule, ...] = (
    names_as_in_the_file,
    checks.ignored_columns_have_no_role,
    answers.a_persons_grades,
    truth_column,
    checks.truth_holds_classes,
    lists_in_the_truth,
    defaults.padding_is_left_out,
    defaults.sampling_probabilities,
    turned_scores_are_scores,
    answers.stacked_runs,
    answers.a_judges_answers,
    output_columns,
    lists_in_the_prediction,
    defaults.certain_roles,
    checks.roles_go_together,
)
# What their cells mean. These need every class, and so every row.
OF_CELLS: tuple[Rule, ...] = (
    defaults.placeholders_are_no_class,
    predictions_match_the_truth,
    positive_class,
    defaults.score_of_the_other_class,
    marked_split,
    split_marks,
    defaults.marked_folds,
    positive_of_one_hot_pair,
    score_kinds,
    checks.cells_fit_their_roles,
)


def resolve(table: Table, given: Columns, first_rows: bool = False) -> Resolution:
    """With `first_rows`, the table is only the start of the data, and the cells' rules wait."""
    evidence, columns, reasons = Evidence(table, given), given, {}
    for rule in OF_COLUMNS if first_rows else OF_COLUMNS + OF_CELLS:
        before, columns = columns, rule(evidence, columns)
        for option in (option.name for option in fields(Columns)):
            if getattr(columns, option) and not getattr(before, option):
                reasons[option] = rule.__name__
        if (meant := as_meant(table, columns)) is not evidence.table:
            evidence = Evidence(meant, given)
    return Resolution(evidence.table, columns, reasons)
