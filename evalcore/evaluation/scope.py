"""Which rows and which prevalence figures are for. It stays with them when they are copied."""

from evalcore import phrasing
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.subset import Subset


def rows_of(subset: Subset, noun: str = "rows") -> str:
    return f"{subset.predictions.cases:,} {subset.title + ' ' if subset.title else ''}{noun}"


def scope_of(
    evaluation: Evaluation, subset: Subset, restated: bool = False, answered_by: str | None = None
) -> str:
    """Empty where there is only one thing that a figure could be for."""
    answered = evaluation.answered(subset, answered_by)
    rows = rows_of(subset)
    if answered is not subset:
        some = f"The {answered.predictions.cases:,} that are answered, of {rows}"
        return some if answered_by else f"All {rows}, answered or not"
    if prevalence := prevalence_of(evaluation, restated):
        return f"{rows}, {prevalence}"
    return rows if subset.title else ""


def prevalence_of(evaluation: Evaluation, restated: bool) -> str:
    prevalence = evaluation.settings.prevalence
    if prevalence is None:
        return ""
    if restated:
        return f"restated for a prevalence of {phrasing.percent(prevalence)}"
    return f"at their own prevalence, not {phrasing.percent(prevalence)}"


def scope_of_each(evaluation: Evaluation, restated: bool = False) -> str:
    """For a table whose lines or columns name their own rows."""
    if len(evaluation.subsets) == 1:
        return scope_of(evaluation, evaluation.choosing, restated)
    rows = phrasing.listed(map(rows_of, evaluation.subsets))
    return ", ".join(filter(None, [rows, prevalence_of(evaluation, restated)]))


def of_the_slider(evaluation: Evaluation) -> str:
    """A confidence threshold moves over all the rows, answered or not."""
    subset = evaluation.choosing
    if evaluation.settings.prevalence:
        return scope_of(evaluation, subset, restated=True)
    return rows_of(subset) if subset.title else ""
