"""Should the candidate replace the baseline? The verdict, and what it means for who decides."""

from dataclasses import dataclass, replace
from typing import Literal

from evalcore.caching import cached
from evalcore.evaluation.comparison.differences import differences, restated_differences
from evalcore.evaluation.comparison.model_verdict import model_verdict
from evalcore.evaluation.evaluation import Evaluation, Pair
from evalcore.evaluation.gates.checks import Check
from evalcore.evaluation.gates.requirements import gates
from evalcore.evaluation.model_results import Subject
from evalcore.evaluation.rows.subset import Subset
from evalcore.stats.intervals import Estimate, Estimates
from evalcore.stats.metrics import METRICS, Metric

Outcome = Literal["better", "no_worse", "worse", "too_few"]
USUAL_MARGIN = 0.02  # where no gate gives one


@dataclass(frozen=True)
class Review:
    candidate: str
    baseline: str
    outcome: Outcome
    metric: Metric  # that it is judged on
    gaps: Estimates
    margin: float
    breach: Check | None  # a gate against the baseline that it fails


@cached()
def reviews(evaluation: Evaluation, subset: Subset) -> list[Review]:
    pairs = evaluation.pairs(evaluation.models) if evaluation.baseline else []
    return [_review(evaluation, subset, pair, gaps_of(evaluation, subset, pair)) for pair in pairs]


def gaps_of(evaluation: Evaluation, subset: Subset, pair: Pair) -> Estimates:
    """As goals and gates read them: at the prevalence in use, if one is given."""
    return differences(evaluation, subset)[pair] | restated_differences(evaluation, subset)[pair]


def value_of(model: Subject, metric: str) -> float:
    restated = model.restated
    return restated[metric].value if metric in restated else model.value(metric)


def _review(evaluation: Evaluation, subset: Subset, pair: Pair, gaps: Estimates) -> Review:
    metric = _judged_on(evaluation, pair[0], gaps)
    checks = gates(evaluation) if subset is evaluation.reported else []
    # A gate that asks for a gain says nothing of being worse.
    floors = [
        g
        for g in checks
        if g.subject == pair[0] and g.asked.relative and g.asked.bound * g.asked.direction <= 0
    ]
    margins = [abs(g.asked.bound) for g in floors if g.asked.metric is metric and not g.asked.of]
    scale = (
        abs(value_of(evaluation.of(subset, pair[1]), metric.name)) if metric.kind == "amount" else 1
    )
    margin = min(margins, default=USUAL_MARGIN * scale)
    breach = max((g for g in floors if not g.passed), key=_is_clear_loss, default=None)
    outcome = outcome_of(gaps[metric.name], metric.better, margin, breach)
    return Review(*pair, outcome, metric, gaps, margin, breach)


def _judged_on(evaluation: Evaluation, candidate: str, gaps: Estimates) -> Metric:
    choice = evaluation.choices.get(candidate)
    objective = choice.goal.objective.name if choice and choice.goal else ""
    ranks_worse = "roc_auc" in gaps and outcome_of(gaps["roc_auc"], 1, USUAL_MARGIN) == "worse"
    if ranks_worse and not objective and "cost" not in gaps and "tp" in gaps:
        return METRICS["roc_auc"]  # any gain in F1 is then the thresholds' doing
    preferred = (objective, "cost", "f1", "kappa_quadratic", "accuracy")
    return METRICS[next(name for name in preferred if name in gaps)]


def _is_clear_loss(gate: Check) -> bool:
    """A figure that has no interval is taken at its word, as its gate takes it."""
    estimate = gate.estimate
    is_clear = estimate.excludes(0) or (estimate.defined and estimate.low is None)
    return is_clear and not gate.constraint.holds(estimate.value)


def outcome_of(gap: Estimate, better: int, margin: float, breach: Check | None = None) -> Outcome:
    if breach and _is_clear_loss(breach):
        return "worse"
    if gap.low is None or gap.high is None:
        return "too_few"
    least, most = sorted((gap.low * better, gap.high * better))
    if most < 0 and least < -margin:
        return "worse"
    if breach or least < -margin:
        return "too_few"
    return "better" if least > 0 else "no_worse"


def with_verdict(evaluation: Evaluation) -> Evaluation:
    """A candidate that is found worse decides only if it is named. Without a baseline or a goal,
    a model that is clearly the best decides."""
    settings = evaluation.settings
    if evaluation.baseline:
        found = reviews(evaluation, evaluation.reported)
        worse = frozenset(review.candidate for review in found if review.outcome == "worse")
        return evaluation if worse == evaluation.worse else replace(evaluation, worse=worse)
    is_settled = settings.model or settings.has_goal or evaluation.saved or evaluation.has_unknown
    if is_settled or len(evaluation.models) < 2:
        return evaluation
    verdict = model_verdict(evaluation, evaluation.choosing)
    leader = verdict.leads[0].leader if verdict.outcome == "ahead" else evaluation.deciding
    return evaluation if leader == evaluation.deciding else replace(evaluation, ahead=leader)
