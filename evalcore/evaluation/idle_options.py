"""An option that would have no effect is an error, since whoever gave it expects one."""

from evalcore.columns.roles import context_columns
from evalcore.errors import InputError, OptionError
from evalcore.evaluation.evaluation import Evaluation
from evalcore.options import EVERY_OTHER, Settings


def require_effect(given: Settings, evaluation: Evaluation) -> None:
    for option, (has_use, reason) in _uses(evaluation).items():
        if getattr(given, option) and not has_use:
            raise OptionError(option, f"would have no effect, because {reason}. Leave it out.")
    known = [*evaluation.dataset.head.names, *evaluation.dataset.source_columns]
    if evaluation.saved:
        known += context_columns(evaluation.saved.settings)
    for name in given.ignore_column:
        if name != EVERY_OTHER and name.casefold() not in map(str.casefold, known):
            evaluation.dataset.head.find(name)
    chosen = evaluation.choices.values() if given.has_goal else ()
    if chosen and not any(choice.goal or choice.how == "goal" for choice in chosen):
        raise InputError(
            "The goal would have no effect, because every threshold is fixed. Keep one of the two."
        )


def _uses(evaluation: Evaluation) -> dict[str, tuple[object, str]]:
    dataset, settings = evaluation.dataset, evaluation.settings
    columns = dataset.columns
    scored = (
        set(columns.outputs) - set(columns.pred) or dataset.table.aliases,
        "there is no score column",
    )
    tested = (dataset.test_table, "there is no test file")
    return {
        "intersect": (len(settings.by) > 1, "it takes two columns to split by"),
        "reference": (
            settings.by and "one_class" in evaluation.traits,
            "no class is split by a column",
        ),
        "max_fpr": (
            "one_class" in evaluation.traits and scored[0],
            "there is no score of one class",
        ),
        "ordered": (len(columns.truth) == 1, "the truth is in several columns"),
        "cost_unit": (settings.costed, "no costs are given"),
        "test_reading": tested,
        "test_column": tested,
        "stack": (len(dataset.files) > 1, "there is one file"),
        "score_kind": scored,
        "missing_score": scored,
        "label_separator": (len(columns.truth) == 1, "the truth is in several columns"),
        "sheet": (dataset.head.sheets or not dataset.head.reading.separator, "this is no workbook"),
    }
