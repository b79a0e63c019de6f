"""Which model is better."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from evalcore import phrasing
from evalcore.blocks import (
    Block,
    Grid,
    KeyFigure,
    KeyFigures,
    Section,
    Text,
    figure_cell,
    methods_note,
    metrics_across,
    scoped,
)
from evalcore.caching import cached
from evalcore.evaluation.comparison import differences, goal_difference
from evalcore.evaluation.evaluation import Evaluation, Pair
from evalcore.evaluation.scope import scope_of
from evalcore.evaluation.subset import Subset
from evalcore.findings import Finding
from evalcore.phrasing import number, quoted
from evalcore.stats.contrasts import times_as_many
from evalcore.stats.intervals import Estimate, holm
from evalcore.stats.metrics import CHOOSABLE, METRICS
from evalcore.topics.ranking import at_their_thresholds
from evalcore.topics.registry import finds, section
from evalcore.topics.wording import titled

Outcome = Literal["backwards", "untestable", "ahead", "split", "leaning", "level", "too_few"]
_SMALL_GAP = 0.03  # models are called level only if the interval rules out more than this
Gaps = dict[tuple[str, Pair], Estimate]  # by metric and pair: the first model minus the second
_DIFFERENCES = (
    "roc_auc",
    "average_precision",
    "brier",
    "precision",
    "recall",
    "f1",
    "accuracy",
    "balanced_accuracy",
)
_TESTS = {"roc_auc": "DeLong", "accuracy": "McNemar"}
_USES = {
    "roc_auc": "ranking all the cases",
    "average_precision": "finding positives among the first alerts",
    "brier": "using the probability itself",
    "accuracy": "being right most often",
    "balanced_accuracy": "a rare class",
}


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
        n: evaluation.goal_point(subset, n).estimates[goal.objective.name]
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
    return _SMALL_GAP * abs(evaluation.headline(subset, lead.leader)[lead.metric].value)


def _negated(gap: Estimate) -> Estimate:
    low, high = (None if end is None else -end for end in (gap.high, gap.low))
    return replace(gap, value=-gap.value, low=low, high=high)


@section(55)
def models_section(evaluation: Evaluation) -> Section:
    subset = evaluation.reported
    blocks = models(evaluation, subset, with_curves=False) if len(evaluation.models) > 1 else []
    return Section(titled("Which model is better", subset), blocks)


def verdict(evaluation: Evaluation, subset: Subset) -> str:
    judgement = model_verdict(evaluation, subset)
    if judgement.outcome == "backwards":
        return (
            f"The order of {phrasing.names(judgement.named)} is the wrong way round, so no "
            "model is called better. If low values mean positive there, say so first."
        )
    if judgement.outcome == "untestable":
        return "The difference between the models can't be tested on these rows."
    if judgement.outcome == "split":
        return who_suits_what(judgement.leads)
    lead, several = judgement.leads[0], len(evaluation.rivals) > 2
    best, rival, gaps = (
        quoted(lead.leader),
        quoted(lead.rival),
        phrasing.listed(map(_gap, judgement.leads)),
    )
    pair = f"{'the best two, ' if several else ''}{best} and {rival}"
    more = ""
    if judgement.more_rows < 1000 * subset.predictions.cases:
        more = (
            f" About {phrasing.roughly(judgement.more_rows)} more rows would settle a gap of that "
            "size."
        )
    text = {
        "ahead": (
            f"{best} is better than {'every other model' if several else rival}: it leads "
            f"{'the next ' if several else ''}{gaps}."
        ),
        "leaning": (
            f"{best} leads {rival} {gaps}, but chance can explain that among all the comparisons "
            f"made.{more}"
        ),
        "level": (
            f"No clear difference between {pair}: the gap is at most {_most(judgement.leads)}."
        ),
        "too_few": (
            f"These rows can't tell {pair}{',' if several else ''} apart: {best} leads "
            f"{gaps}.{more}"
        ),
    }[judgement.outcome]
    if judgement.by_goal:
        text = f"For {evaluation.goal}: {text}{_missed(evaluation, subset, lead.leader)}"
    if judgement.outcome == "ahead":
        text += "".join(_otherwise(other, lead) for other in judgement.others)
    return text


def _gap(lead: Lead) -> str:
    metric, gap = METRICS[lead.metric], lead.gap
    return (
        f"by {metric.text(gap.value)} in {metric.phrase} (95% CI "
        f"{phrasing.span(gap.low or 0, gap.high or 0, metric.text)})"
    )


def _most(leads: tuple[Lead, ...]) -> str:
    return phrasing.listed(
        f"{METRICS[lead.metric].text(lead.gap.high or 0)} in {METRICS[lead.metric].phrase}"
        for lead in leads
    )


def _otherwise(other: Lead, lead: Lead) -> str:
    if other.leader == lead.leader or not other.gap.value:
        return f" On {METRICS[other.metric].phrase} its lead is not clear."
    return (
        f" On {METRICS[other.metric].phrase}, {quoted(other.leader)} is ahead, though not clearly."
    )


def _missed(evaluation: Evaluation, subset: Subset, name: str) -> str:
    checks = evaluation.checks if subset is evaluation.reported else []
    missed = [
        str(check.constraint) for check in checks if check.subject == name and not check.passed
    ]
    return (
        f" But {quoted(name)} misses the target of {phrasing.listed(missed)} here."
        if missed
        else ""
    )


def _untuned_note(evaluation: Evaluation) -> list[Block]:
    untuned = [name for name, choice in evaluation.choices.items() if choice.how == "default"]
    if "one_class" not in evaluation.traits:
        return []
    subset = evaluation.choosing
    if silent := [name for name in untuned if not evaluation.point(subset, name).counts.flagged]:
        why = f"At the default threshold {phrasing.names(silent)} flags nobody"
    elif not all(subset.analyses[name].is_probability for name in untuned):
        why = "These scores have no natural threshold"
    else:
        return []
    return [
        Text(
            f"{why}, so only ROC AUC and average precision compare the models fairly. Choose "
            "a goal, or match them to a baseline, to compare the rest."
        )
    ]


def _key_gaps(evaluation: Evaluation, subset: Subset) -> KeyFigures:
    judgement = model_verdict(evaluation, subset)
    figures = []
    for lead in (*judgement.leads, *judgement.others):
        metric, gap = METRICS[lead.metric], lead.gap
        figure = KeyFigure(
            f"Gap in {metric.phrase}",
            metric.text(gap.value),
            f"95% CI {phrasing.span(gap.low or 0, gap.high or 0, metric.text)}",
            f"▲ {phrasing.shortened(lead.leader, 24)} leads" if lead.clear else "No clear leader",
            meaning=metric.meaning,
        )
        figures.append(replace(figure, mood="good") if lead.clear else figure)
    scope = scope_of(evaluation, subset, judgement.by_goal, evaluation.first_model)
    return KeyFigures(figures, scope)


def models(evaluation: Evaluation, subset: Subset, with_curves: bool = True) -> list[Block]:
    blocks: list[Block] = []
    if not evaluation.baseline:  # or the release review has the verdict
        blocks += [_key_gaps(evaluation, subset), Text(verdict(evaluation, subset), "lead")]
    if with_curves and "one_class" in evaluation.traits:
        blocks += at_their_thresholds(evaluation, subset, evaluation.models)
    calibrated = {
        n: a.calibration for n, a in subset.analyses.items() if n not in subset.classifiers
    }
    figures = {n: calibrated.get(n, {}) | evaluation.headline(subset, n) for n in evaluation.models}
    shown = _comparable(evaluation, subset, evaluation.model_columns)
    table = metrics_across("Model", figures, shown)
    blocks += [*_untuned_note(evaluation), table, _differences_table(evaluation, subset)]
    return scoped(blocks, scope_of(evaluation, subset, answered_by=evaluation.first_model))


def _comparable(evaluation: Evaluation, subset: Subset, metrics: Sequence[str]) -> list[str]:
    """At thresholds that suit only some of the models, the areas alone are fair."""
    ranked = any("roc_auc" in gaps for gaps in differences(evaluation, subset).values())
    unfair = CHOOSABLE if ranked and _untuned_note(evaluation) else {}
    return [metric for metric in metrics if metric not in unfair]


def _differences_table(evaluation: Evaluation, subset: Subset) -> Grid:
    pairs = differences(evaluation, subset)
    known = set().union(*pairs.values())
    if "roc_auc" in known:
        known.discard("balanced_accuracy")
    present = _comparable(evaluation, subset, [m for m in _DIFFERENCES if m in known])
    tested = {
        m: f"{METRICS[m].label if subset.clusters else test} p"
        for m, test in _TESTS.items()
        if m in present
    }
    rows = [
        [
            " minus ".join(pair),
            *(figure_cell(m, gaps.get(m)) for m in present),
            *(_p_cell(gaps.get(m), len(pairs) > 1) for m in tested),
        ]
        for pair, gaps in pairs.items()
    ]
    header = ["Difference", *(METRICS[m].label for m in present), *tested.values()]
    methods = methods_note(list(pairs.values()), present)
    return Grid(header, rows, has_intervals=True, methods=methods)


def _p_cell(gap: Estimate | None, several: bool) -> tuple[str, str]:
    if gap is None or gap.p_value is None or gap.p_adjusted is None:
        return ("", "")
    return (
        phrasing.p_value(gap.p_value),
        (f"adjusted {phrasing.p_value(gap.p_adjusted)}" if several else ""),
    )


def who_suits_what(leads: tuple[Lead, ...]) -> str:
    text = (
        f"{quoted(lead.leader)} is clearly better than {quoted(lead.rival)} on "
        f"{METRICS[lead.metric].phrase}, by {number(lead.gap.value)}, which suits "
        f"{_USES[lead.metric]}."
        for lead in leads
    )
    return " ".join(["It depends on the use.", *text])


@finds(52)
def of_disagreement(evaluation: Evaluation) -> Iterator[Finding]:
    if len(evaluation.models) > 1 and (
        split := disagreement(headline_gaps(evaluation, evaluation.reported))
    ):
        yield Finding("metrics_disagree", who_suits_what(split), "comparison")
