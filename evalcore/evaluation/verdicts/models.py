"""Which model is better."""

from dataclasses import dataclass, field, replace
from typing import Literal

from evalcore.analysis.intervals import Estimate
from evalcore.evaluation.comparison import differences
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.subset import Subset


@dataclass(frozen=True)
class ModelVerdict:
    outcome: Literal["backwards", "untestable", "level", "ahead"]
    metric: str = "roc_auc"
    leader: str = ""
    gaps: dict[str, Estimate] = field(default_factory=dict)  # the leader minus each rival
    named: tuple[str, ...] = ()  # the models that rank backwards, or are level with the leader


def model_verdict(evaluation: Evaluation, subset: Subset) -> ModelVerdict:
    areas = {name: evaluation.headline(subset, name).get("roc_auc") for name in evaluation.models}
    backwards = tuple(n for n, a in areas.items() if a and a.value < 0.5 and a.excludes(0.5))
    if backwards:
        return ModelVerdict("backwards", named=backwards)
    pairs = differences(evaluation, subset)
    metric = "roc_auc" if any("roc_auc" in gaps for gaps in pairs.values()) else "accuracy"
    gaps = {pair: estimates[metric] for pair, estimates in pairs.items() if metric in estimates}
    gaps |= {(b, a): _negated(gap) for (a, b), gap in gaps.items()}
    if any(gap.p_adjusted is None for gap in gaps.values()):
        return ModelVerdict("untestable", metric)
    leader = max(
        dict.fromkeys(a for a, _ in gaps),
        key=lambda name: min(gap.value for (a, _), gap in gaps.items() if a == name),
    )
    rivals = {b: gap for (a, b), gap in gaps.items() if a == leader}
    level = tuple(name for name, gap in rivals.items() if (gap.p_adjusted or 0) >= 0.05)
    return ModelVerdict("level" if level else "ahead", metric, leader, rivals, level)


def _negated(gap: Estimate) -> Estimate:
    low, high = (None if end is None else -end for end in (gap.high, gap.low))
    return replace(gap, value=-gap.value, low=low, high=high)
