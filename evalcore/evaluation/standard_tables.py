"""The figures that a paper, a credit validation or a fairness audit reports."""

import math

from evalcore.caching import cached
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.reference_group import is_a_group, reference_group
from evalcore.evaluation.subset import Subset
from evalcore.stats import ratios
from evalcore.stats.intervals import Estimate, Estimates

ITSELF = Estimate(1.0, 1.0, 1.0)  # a group's ratio to itself
STANDARD = ("lr_positive", "lr_negative", "diagnostic_odds_ratio", "ks", "gini", "partial_auc")


def standard_figures(evaluation: Evaluation, subset: Subset, name: str) -> Estimates:
    point = evaluation.point(subset, name)
    likelihoods = ratios.likelihood_ratios(point.tally.cells(point.cut))
    return likelihoods | point.analysis.separating(evaluation.settings.max_fpr)


def group_ratios(
    evaluation: Evaluation, subset: Subset, column: str, name: str
) -> tuple[str, dict[str, Estimates]]:
    """The reference group, and each other group's ratios to it."""
    reference = reference_group(evaluation.settings, subset, column)
    return reference, _ratios_to(evaluation, subset, column, name, reference)


def ratios_to_the_extreme(
    evaluation: Evaluation, subset: Subset, column: str, name: str, ratio: str, highest: bool
) -> tuple[str, dict[str, Estimate]]:
    """The group with the highest or the lowest rate, and each group's ratio to it. The four-fifths
    rule reads those to the highest (29 CFR 1607.4(D))."""
    parts = subset.segments(column)
    rates = {g: evaluation.value(part, name, ratios.RATES[ratio]) for g, part in parts.items()}

    def extremity(group: str) -> tuple[bool, bool, float]:
        return is_a_group(group), not math.isnan(rates[group]), rates[group] * (highest - 0.5)

    extreme = max(rates, key=extremity)
    others = _ratios_to(evaluation, subset, column, name, extreme)
    return extreme, {g: others[g][ratio] if g in others else ITSELF for g in parts}


@cached(40)
def _ratios_to(
    evaluation: Evaluation, subset: Subset, column: str, name: str, reference: str
) -> dict[str, Estimates]:
    points = {g: evaluation.point(part, name) for g, part in subset.segments(column).items()}
    cells = {group: point.tally.cells(point.cut) for group, point in points.items()}
    others = (group for group in cells if group != reference)
    return {g: ratios.against_reference(cells[g], cells[reference]) for g in others}
