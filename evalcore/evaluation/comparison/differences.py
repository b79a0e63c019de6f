"""The differences between models on the same rows."""

from evalcore.caching import cached
from evalcore.evaluation.evaluation import Evaluation, Pair
from evalcore.evaluation.rows.subset import Subset
from evalcore.stats import paired
from evalcore.stats.intervals import Estimate, Estimates, holm


@cached(400)
def differences(evaluation: Evaluation, subset: Subset) -> dict[Pair, Estimates]:
    """The first model minus the second. Each has one interval, wherever it is shown."""
    gaps = {
        pair: _of_pair(evaluation, subset, pair) for pair in evaluation.pairs(evaluation.models)
    }
    for metric in ("roc_auc", "accuracy"):
        tested = [estimates for estimates in gaps.values() if metric in estimates]
        for estimates, adjusted in zip(tested, holm([t[metric] for t in tested]), strict=True):
            estimates[metric] = adjusted
    return gaps


def _of_pair(evaluation: Evaluation, subset: Subset, pair: Pair) -> Estimates:
    gaps, goal = evaluation.difference(subset, pair), evaluation.goal
    whole = subset in evaluation.subsets and not evaluation.settings.prevalence
    if goal and whole and (gap := goal_difference(evaluation, subset, pair)):
        gaps[goal.objective.name] = gap
    gaps = _as_each_is_reported(evaluation, subset, pair, gaps)
    if evaluation.baseline:
        one, other = (~evaluation.of(subset, name).answers.wrong for name in pair)
        gaps |= paired.flips((one, other), subset.predictions.design)
    return gaps


def _as_each_is_reported(
    evaluation: Evaluation, subset: Subset, pair: Pair, gaps: Estimates
) -> Estimates:
    """An estimate gives each model's flagged rows their exact number, and so must a difference."""
    rows = subset.scored
    if not (rows.is_estimated and evaluation.positive):
        return gaps
    one, other = (evaluation.of(subset, name).headline for name in pair)
    return {
        m: gap.shifted_to(one[m].value - other[m].value) if m in one and m in other else gap
        for m, gap in gaps.items()
    }


@cached(400)
def goal_difference(evaluation: Evaluation, subset: Subset, pair: Pair) -> Estimate | None:
    return (
        evaluation.goal_difference(subset, pair) if set(pair) <= evaluation.choices.keys() else None
    )


@cached(400)
def restated_differences(evaluation: Evaluation, subset: Subset) -> dict[Pair, Estimates]:
    """Each candidate against the baseline, at the prevalence in use."""
    pairs = evaluation.pairs(evaluation.models) if evaluation.baseline else []
    return {pair: evaluation.restated_difference(subset, pair) for pair in pairs}
