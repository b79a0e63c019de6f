"""The figures that a paper, a credit validation or a fairness audit reports."""

import math

from evalcore.caching import cached
from evalcore.evaluation.model_results import Subject
from evalcore.evaluation.monitoring.all_rows import AllRows
from evalcore.evaluation.reference_group import is_a_group, reference_group
from evalcore.stats import ratios
from evalcore.stats.intervals import Estimate, Estimates

ITSELF = Estimate(1.0, 1.0, 1.0)  # a group's ratio to itself
STANDARD = ("lr_positive", "lr_negative", "diagnostic_odds_ratio", "ks", "gini", "partial_auc")


def standard_figures(model: Subject) -> Estimates:
    point = model.point
    likelihoods = ratios.likelihood_ratios(point.tally.cells(point.cut))
    return likelihoods | point.analysis.separating(model.settings.max_fpr)


def group_ratios(model: Subject, column: str) -> tuple[str, dict[str, Estimates]]:
    """The reference group, and each other group's ratios to it."""
    reference = reference_group(model.settings, model.subset, column)
    return reference, _ratios_to(model, column, reference, tuple(ratios.RATES))


def ratios_to_the_extreme(
    model: Subject, column: str, ratio: str, highest: bool
) -> tuple[str, dict[str, Estimate]]:
    """The group with the highest or the lowest rate, and each group's ratio to it. The four-fifths
    rule reads those to the highest (29 CFR 1607.4(D))."""
    rates = {g: part.value(ratios.RATES[ratio]) for g, part in model.segments(column).items()}
    if ratio == ratios.SELECTION:
        rates |= {
            g: rows.figures[rows.acted].value for g, rows in on_all_rows(model, column).items()
        }

    def extremity(group: str) -> tuple[bool, bool, float]:
        return is_a_group(group), not math.isnan(rates[group]), rates[group] * (highest - 0.5)

    extreme = max(rates, key=extremity)
    others = _ratios_to(model, column, extreme, (ratio,))
    return extreme, {g: others[g][ratio] if g in others else ITSELF for g in rates}


@cached(40)
def _ratios_to(
    model: Subject, column: str, reference: str, wanted: tuple[str, ...]
) -> dict[str, Estimates]:
    points = {g: part.point for g, part in model.segments(column).items()}
    cells = {group: point.tally.cells(point.cut) for group, point in points.items()}
    others = cells.keys() - {reference} if reference in cells else ()
    table = {
        g: ratios.against_reference(cells[g], cells[reference], wanted)
        for g in cells
        if g in others
    }
    every = on_all_rows(model, column)
    for group in (group for group in every if group != reference):
        selection = ratios.selection_ratio(every[group].flags, every[reference].flags)
        table[group] = table.get(group, {}) | {ratios.SELECTION: selection}
    return table


def on_all_rows(model: Subject, column: str) -> dict[str, AllRows]:
    """The groups with their unlabelled rows, if there are any."""
    return (
        model.all_rows.parts(model.subset.scored.grouping(column, None)) if model.all_rows else {}
    )
