"""Whether new rows, beside an earlier report, have no truth yet."""

import numpy as np

from evalcore import phrasing
from evalcore.columns.formulas.scores import class_key
from evalcore.columns.joins.runs import under_model_names
from evalcore.columns.joins.stack import stacked
from evalcore.columns.roles import context_columns
from evalcore.columns.rules.truth_columns import is_prediction
from evalcore.errors import Answer, InputError, Question
from evalcore.evaluation.monitoring.saved_report import SavedReport
from evalcore.io.cells.labels import labels
from evalcore.io.profile import Profile, profiles
from evalcore.io.table import Table
from evalcore.options import Settings


def lacks_truth(table: Table, saved: SavedReport, settings: Settings) -> bool:
    """Its columns are empty; or absent, and no new one looks like the truth under another name."""
    names, wanted = (
        {name.casefold(): name for name in table.names},
        [name.casefold() for name in settings.truth],
    )
    if wanted != [name.casefold() for name in saved.settings.truth] or not saved.policies:
        return False
    if present := [names[name] for name in wanted if name in names]:
        return not any(labels(table, name).classes for name in present)
    known = {
        name.casefold()
        for name in (
            *saved.left_aside,
            *settings.ignore_column,
            *saved.settings.outputs,
            *context_columns(saved.settings),
            *saved.aliases.values(),
        )
    }
    for column in (profiles(table)[name] for key, name in names.items() if key not in known):
        if _may_be_the_truth(column, saved):
            raise Question(
                f"{phrasing.quoted(table.name)} has no column "
                f"{phrasing.names(saved.settings.truth, 3)}, but "
                f"{phrasing.quoted(column.name)} looks like it. Is it the truth?",
                "--truth COLUMN or --ignore-column COLUMN",
                [
                    Answer("yes", column.describe(), {"truth": column.name}),
                    Answer(
                        "no",
                        "the labels are not in yet",
                        {"ignore_column": (*settings.ignore_column, column.name)},
                    ),
                ],
            )
    return True


def require_a_truth(head: Table, settings: Settings) -> None:
    """Of rows that an engine counts."""
    if not set(map(str.casefold, settings.truth)) & set(map(str.casefold, head.names)):
        raise InputError(
            f"{phrasing.quoted(head.name)} has no column {phrasing.names(settings.truth, 3)}, and "
            "rows without a truth can't be counted in an engine. Name the truth, or pass them as "
            "a file or a data frame."
        )


def _may_be_the_truth(column: Profile, saved: SavedReport) -> bool:
    if "truth" in column.meanings or ("label" in column.meanings and column.indicator):
        return True
    if column.fractional or column.prose or is_prediction(column) or len(column.classes) < 2:
        return False
    if not set(map(class_key, column.classes)) <= set(map(class_key, saved.classes)):
        return False
    # A new 0/1 feature has the truth's classes too, but the score doesn't follow it.
    score = profiles(column.sample).get(next(iter(saved.settings.score), ""))
    if score is None or not column.indicator:
        return True
    ranks = np.argsort(np.argsort(score.values)) / len(score.values)
    return abs(ranks[column.class_codes == 0].mean() - ranks[column.class_codes == 1].mean()) > 0.15


def as_one_table(tables: list[Table], saved: SavedReport, settings: Settings) -> Table:
    if len(saved.aliases) > 1 and not saved.aliases.keys() <= set(tables[0].names):
        return under_model_names(tables, saved.aliases, settings.columns)
    if len(tables) > 1 and not settings.stack:
        raise InputError(
            "The earlier report had one file. If these are parts of its model's rows, say so.",
            "--stack",
        )
    return saved.with_its_names(stacked(tables) if len(tables) > 1 else tables[0])
