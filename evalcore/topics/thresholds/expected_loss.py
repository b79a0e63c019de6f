"""What flagging by expected loss gains over flagging by the probability alone."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from evalcore.errors import InputError
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.rows.subset import Subset
from evalcore.options import Costs
from evalcore.phrasing import quoted
from evalcore.policy.choice import choose_policies
from evalcore.policy.operating_point import OperatingPoint
from evalcore.policy.policy import Request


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
