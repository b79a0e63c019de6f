"""What flagging by expected loss gains over flagging by the probability alone."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from evalcore import phrasing
from evalcore.caching import cached
from evalcore.errors import InputError
from evalcore.evaluation.comparison.group_gain import difference
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.rows.subset import Subset
from evalcore.options import Costs
from evalcore.phrasing import quoted
from evalcore.policy.choice import choose_policies
from evalcore.policy.families import Flagging
from evalcore.policy.operating_point import OperatingPoint
from evalcore.policy.policy import Request
from evalcore.stats.scores import ScoreAnalysis


@dataclass(frozen=True)
class ScalingGain:
    caught: float  # the amounts of the flagged positives
    caught_plainly: float  # the same, by probability, with as many alerts
    saving: float | None  # in total cost, when both are chosen for the same goal


def scaling_gain(evaluation: Evaluation, subset: Subset, name: str) -> ScalingGain | None:
    choice = evaluation.choices[name]
    column = choice.policy.score.scale_by
    if column is None:
        return None
    point = evaluation.of(subset, name).goal_point
    plain = point.analysis.of_probabilities
    left = 1 - float(point.counts.flagged / point.counts.total)
    as_many = float(plain.sweep.quantiles(np.array([left + 1e-12]))[0]) if left < 1 else np.nan
    misses = Costs(cost_fp=0, cost_fn=column)
    caught, plainly = (
        float(np.subtract(*analysis.tally(misses).at(np.array([np.nan, cut])).cost))
        for analysis, cut in ((point.ranked, point.cut), (plain, as_many))
    )
    saving = None
    if choice.how == "goal" and point.costs.costed:
        with suppress(InputError):
            score = replace(choice.policy.score, scale_by=None)
            rows = {name: evaluation.for_goals(evaluation.choosing)[name].of_probabilities}
            request = Request(evaluation.settings)
            other = choose_policies(evaluation.family, rows, {name: score}, request)[name].policy
            saving = (
                OperatingPoint(plain, other, point.costs).estimates["cost"].value
                - point.estimates["cost"].value
            )
    return ScalingGain(caught, plainly, saving)


def expected_loss(evaluation: Evaluation, subset: Subset, name: str) -> list[str]:
    gain = scaling_gain(evaluation, subset, name)
    if gain is None:
        return []
    money, column = evaluation.settings.costs.money, quoted(evaluation.scores[name].scale_by)
    text = (
        f"The positives that it flags add up to {money(gain.caught)} of {column}. As many alerts "
        "by "
        f"the probability alone would catch {money(gain.caught_plainly)}."
    )
    if gain.saving is not None:
        change = (
            f"saves {money(gain.saving)}"
            if gain.saving >= 0
            else f"costs {money(-gain.saving)} more"
        )
        text += f" Against the same goal on the probability alone, it {change}."
    return [text]


@cached()
def what_scaling_would_save(evaluation: Evaluation, name: str) -> list[str]:
    """Where a miss costs a column's amount and one threshold was chosen by cost, if it is clear."""
    choice, costs, column = (
        evaluation.choices[name],
        evaluation.settings.costs,
        evaluation.settings.cost_fn,
    )
    goal, policy = choice.goal, choice.policy
    is_plain = (
        len(policy.cuts) == 1
        and policy.score.kind == "probability"
        and policy.score.sign > 0
        and not evaluation.dataset.bins
    )
    if not (isinstance(column, str) and is_plain and goal and goal.objective.name == "cost"):
        return []
    try:
        chosen_on = _by_expected_loss(evaluation.for_goals(evaluation.choosing)[name], column)
        cut = chosen_on.optimum(goal, costs).threshold
        point = evaluation.of(evaluation.reported, name).goal_point
        scaled = OperatingPoint(
            _by_expected_loss(point.analysis, column), Flagging(policy.score, (cut,)), costs
        )
    except InputError:
        return []
    gap = difference(point, scaled, goal.objective)
    if gap.low is None or gap.high is None or gap.low <= 0:
        return []
    return [
        f"Flagging by the probability times {quoted(column)} (the scale-by option) would save "
        f"{costs.money(gap.value)} more (95% CI {phrasing.span(gap.low, gap.high, costs.money)})."
    ]


def _by_expected_loss(analysis: ScoreAnalysis, column: str) -> ScoreAnalysis:
    detector = analysis.detector
    amounts = analysis.beside.amounts(column, np.ones(len(detector.actual), bool))
    if 2 * np.count_nonzero(amounts[~detector.actual]) < np.count_nonzero(~detector.actual):
        raise InputError("An amount that only the positives have is not known beforehand.")
    scaled = replace(detector, scores=detector.scores * amounts, kind="decision")
    return ScoreAnalysis(scaled, analysis.design, analysis.beside)
