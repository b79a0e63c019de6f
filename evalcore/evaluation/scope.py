"""Which rows and which prevalence figures are for. It stays with them when they are copied."""

from evalcore import phrasing
from evalcore.evaluation.rows.subset import Subset
from evalcore.options import Settings


def rows_of(subset: Subset, noun: str = "rows") -> str:
    """Those that its figures are for, which may be more than have a truth."""
    blanks = subset.scored.blanks
    is_for_all = blanks.treatment != "drop" and subset.rows is None
    size = round(blanks.rows) if is_for_all else subset.predictions.cases
    return f"{size:,} {subset.title + ' ' if subset.title else ''}{noun}"


def in_words(
    subset: Subset, answered: Subset, settings: Settings, restated: bool, of_the_answered: bool
) -> str:
    """Empty where there is only one thing that a figure could be for."""
    rows = rows_of(subset)
    if subset.scored.is_estimated:
        which = "the answered ones among " * (answered is not subset and of_the_answered)
        estimated = (
            f"Estimated for {which}all {rows}, from {subset.predictions.cases:,} with a truth"
        )
        return ", ".join(filter(None, [estimated, prevalence_of(settings, restated)]))
    if answered is not subset:
        some = f"The {answered.predictions.cases:,} that are answered, of {rows}"
        return some if of_the_answered else f"All {rows}, answered or not"
    if prevalence := prevalence_of(settings, restated):
        return f"{rows}, {prevalence}"
    return rows if subset.title else ""


def prevalence_of(settings: Settings, restated: bool) -> str:
    prevalence = settings.prevalence
    if prevalence is None:
        return ""
    if restated:
        return f"restated for a prevalence of {phrasing.percent(prevalence)}"
    return f"at their own prevalence, not {phrasing.percent(prevalence)}"


def of_the_slider(subset: Subset, settings: Settings) -> str:
    """A confidence threshold moves over all the rows, answered or not."""
    return in_words(subset, subset, settings, True, False)
