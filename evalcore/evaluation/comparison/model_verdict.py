"""Which of several models is better, as data."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from evalcore.caching import cached
from evalcore.evaluation.comparison.differences import goal_difference
from evalcore.evaluation.evaluation import Evaluation, Pair
from evalcore.evaluation.rows.subset import Subset
from evalcore.stats.contrasts import times_as_many
from evalcore.stats.intervals import Estimate, holm
from evalcore.stats.metrics import METRICS

Outcome = Literal["backwards", "untestable", "ahead", "split", "leaning", "level", "too_few"]
_SMALL_GAP = 0.03  # models are called level only if the interval rules out more than this
Gaps = dict[tuple[str, Pair], Estimate]  # by metric and pair: the first model minus the second


@dataclass(frozen=True)
class Lead:
    """On one metric, the best model against its closest rival, or against one that it beats."""

    metric: str
    leader: str
    rival: str
    gap: Estimate  # how much better it is, so never negative

    @property
    def clear(self) -> bool:
        return (self.gap.p_adjusted or 0) < 0.05 and self.gap.excludes(0)


@dataclass(frozen=True)
class ModelVerdict:
    outcome: Outcome
    leads: tuple[Lead, ...] = ()  # those that the outcome rests on
    others: tuple[Lead, ...] = ()
    named: tuple[str, ...] = ()  # the models that rank backwards
    by_goal: bool = False
    more_rows: float = math.inf  # that would settle a gap of the size seen


@cached()
def model_verdict(evaluation: Evaluation, subset: Subset) -> ModelVerdict:
    if len(evaluation.rivals) < 2:
        return ModelVerdict("untestable")
    areas = {name: analysis.ranking.get("roc_auc") for name, analysis in subset.analyses.items()}
    backwards = tuple(n for n, a in areas.items() if a and a.value < 0.5 and a.excludes(0.5))
    if backwards and not subset.classifiers:
        return ModelVerdict("backwards", named=backwards)
    gaps = _at_goal(evaluation, subset)
    verdict = _weighed(evaluation, subset, gaps or headline_gaps(evaluation, subset))
    return replace(verdict, by_goal=bool(gaps))


def headline_gaps(evaluation: Evaluation, subset: Subset) -> Gaps:
    pairs = evaluation.pairs(evaluation.rivals)
    each = {pair: evaluation.headline_difference(subset, pair) for pair in pairs}
    common = [m for m in next(iter(each.values())) if all(m in gaps for gaps in each.values())]
    return {(metric, pair): gaps[metric] for metric in common for pair, gaps in each.items()}


def disagreement(gaps: Gaps) -> tuple[Lead, ...]:
    """Two models' clear leads over each other, if there are such."""
    clear = [lead for lead in _leads(gaps) if lead.clear]
    beaten = {(lead.leader, lead.rival) for lead in clear}
    pair = next(({a, b} for a, b in sorted(beaten) if (b, a) in beaten), None)
    return tuple(lead for lead in clear if {lead.leader, lead.rival} == pair)


def _at_goal(evaluation: Evaluation, subset: Subset) -> Gaps:
    goal = evaluation.goal
    if goal is None or evaluation.unmet or not set(evaluation.rivals) <= evaluation.choices.keys():
        return {}
    figures = {
        n: evaluation.of(subset, n).goal_point.estimates[goal.objective.name]
        for n in evaluation.rivals
    }
    best = max(
        figures,
        key=lambda n: figures[n].value * goal.objective.better if figures[n].defined else -math.inf,
    )
    pairs = (pair for pair in evaluation.pairs(evaluation.rivals) if best in pair)
    gaps = {pair: goal_difference(evaluation, subset, pair) for pair in pairs}
    known = {(goal.objective.name, pair): gap for pair, gap in gaps.items() if gap}
    return known if len(known) == len(gaps) else {}


def _leads(gaps: Gaps, untried: int = 0) -> list[Lead]:
    """One for each gap that can be tested, with Holm's adjustment over all of them."""
    tests = {
        k: replace(g, p_value=g.p_against(0) if g.p_value is None else g.p_value)
        for k, g in gaps.items()
    }
    tests = {key: gap for key, gap in tests.items() if gap.p_value is not None and gap.defined}
    adjusted = holm([*tests.values(), *[Estimate(0, p_value=1)] * untried])
    leads = []
    for (metric, pair), gap in zip(tests, adjusted, strict=False):
        first_wins = gap.value * METRICS[metric].better >= 0
        leads.append(
            Lead(
                metric,
                pair[not first_wins],
                pair[first_wins],
                gap if gap.value >= 0 else _negated(gap),
            )
        )
    return leads


def _weighed(evaluation: Evaluation, subset: Subset, gaps: Gaps) -> ModelVerdict:
    models = evaluation.rivals
    # The best of several was picked by looking, so every pair counts as tried.
    every = _leads(gaps, max(math.comb(len(models), 2) - len(gaps), 0))
    if not every:
        return ModelVerdict("untestable")
    leads = [_of_the_best(models, every, m) for m in dict.fromkeys(lead.metric for lead in every)]

    def verdict(outcome: Outcome, chosen: list[Lead], more: float = math.inf) -> ModelVerdict:
        others = tuple(lead for lead in leads if lead not in chosen)
        return ModelVerdict(outcome, tuple(chosen), others, more_rows=more)

    clear = [lead for lead in leads if lead.clear]
    if clear:
        winners = {lead.leader for lead in clear}
        against = [
            lead for lead in every if lead.clear and lead.rival in winners and lead not in clear
        ]
        if len(winners) == 1 and not against:
            return verdict("ahead", clear)
        return verdict("split", clear + against[: len(winners) == 1])
    closest = min(leads, key=lambda lead: lead.gap.p_value or 0)
    more = subset.predictions.cases * (times_as_many(closest.gap, len(every)) - 1)
    if closest.gap.excludes(0):
        return verdict("leaning", [closest], more)
    wide = [lead for lead in leads if (lead.gap.high or 0) > _small(evaluation, subset, lead)]
    if not wide:
        return verdict("level", leads)
    more = subset.predictions.cases * (times_as_many(wide[0].gap, len(every)) - 1)
    return verdict("too_few", wide[:1], more)


def _of_the_best(models: list[str], every: list[Lead], metric: str) -> Lead:
    """The least clear lead of the model that leads most often on this metric."""
    leads = [lead for lead in every if lead.metric == metric]
    best = max(models, key=lambda name: sum(lead.leader == name for lead in leads))
    over = [lead for lead in leads if lead.leader == best]
    return max(over, key=lambda lead: (not lead.clear, -lead.gap.value))


def _small(evaluation: Evaluation, subset: Subset, lead: Lead) -> float:
    if METRICS[lead.metric].kind != "amount":
        return _SMALL_GAP
    return _SMALL_GAP * abs(evaluation.of(subset, lead.leader).headline[lead.metric].value)


def _negated(gap: Estimate) -> Estimate:
    low, high = (None if end is None else -end for end in (gap.high, gap.low))
    return replace(gap, value=-gap.value, low=low, high=high)
