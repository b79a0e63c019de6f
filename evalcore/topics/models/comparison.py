"""Which model is better."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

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
from evalcore.evaluation.comparison.differences import differences
from evalcore.evaluation.comparison.model_verdict import (
    Lead,
    disagreement,
    headline_gaps,
    model_verdict,
)
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.rows.subset import Subset
from evalcore.findings import Finding
from evalcore.phrasing import number, quoted
from evalcore.stats.intervals import Estimate
from evalcore.stats.metrics import CHOOSABLE, METRICS
from evalcore.topics.ranking import at_their_thresholds
from evalcore.topics.registry import finds, section
from evalcore.topics.wording import titled

_DIFFERENCES = (
    "roc_auc",
    "average_precision",
    "brier",
    "precision",
    "recall",
    "f1",
    "kappa_quadratic",
    "accuracy",
    "balanced_accuracy",
)
_TESTS = {"roc_auc": "DeLong", "accuracy": "McNemar"}
_USES = {
    "roc_auc": "ranking all the cases",
    "average_precision": "finding positives among the first alerts",
    "brier": "using the probability itself",
    "kappa_quadratic": "giving a grade close to the right one",
    "accuracy": "being right most often",
    "balanced_accuracy": "a rare class",
}


@section(55)
def models_section(evaluation: Evaluation) -> Section | None:
    subset = evaluation.reported
    if len(evaluation.models) < 2:
        return None
    blocks = models(evaluation, subset, with_curves=False)
    return Section(titled("Which model is better", subset), blocks, _in_brief(evaluation))


def _in_brief(evaluation: Evaluation) -> str:
    if len(evaluation.rivals) < 2:
        return "they are the same"
    judgement = model_verdict(evaluation, evaluation.reported)
    if judgement.outcome == "ahead":
        return quoted(judgement.leads[0].leader)
    unclear = {"split": "it depends on the use", "leaning": "none clearly", "level": "none clearly"}
    return unclear.get(judgement.outcome, "these rows can't tell")


def verdict(evaluation: Evaluation, subset: Subset) -> str:
    twins = [name for name in evaluation.models if name in evaluation.copies]
    same = " ".join(
        f"{quoted(name)} is the same as {quoted(evaluation.copies[name])}, and counts once."
        for name in twins[:3]
    )
    if len(evaluation.rivals) < 2:
        return same
    parts = _verdict(evaluation, subset), _who_decides(evaluation, subset), same
    return " ".join(filter(None, parts))


def _who_decides(evaluation: Evaluation, subset: Subset) -> str:
    """Where that is not the model that the verdict puts first."""
    leads, name = model_verdict(evaluation, subset).leads, evaluation.deciding
    if name is None or {lead.leader for lead in leads} <= {evaluation.copies.get(name, name)}:
        return ""
    if evaluation.settings.model or evaluation.saved:
        why = "it was named"
    elif subset is not evaluation.choosing:
        why = f"it did best on the {evaluation.choosing.title} rows"
    elif name in evaluation.dataset.maps and evaluation.original(name) in evaluation.rivals:
        why = "you asked for the recalibration"
    elif evaluation.goal:
        why = "it does best by the goal"
    elif evaluation.dataset.columns.is_graded and subset.classifiers:
        why = "it has the higher quadratic kappa"
    else:
        why = f"it has the higher {'accuracy' if subset.classifiers else 'ROC AUC'}"
    return f"{quoted(name)} decides, because {why}."


def _verdict(evaluation: Evaluation, subset: Subset) -> str:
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
    if silent := [name for name in untuned if not evaluation.of(subset, name).point.counts.flagged]:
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
    scope = evaluation.of_model(subset, evaluation.first_model).scope(
        judgement.by_goal, answered=True
    )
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
    figures = {
        n: calibrated.get(n, {}) | evaluation.of(subset, n).headline for n in evaluation.models
    }
    shown = _comparable(evaluation, subset, evaluation.model_columns)
    table = metrics_across("Model", figures, shown)
    blocks += [*_untuned_note(evaluation), table, _differences_table(evaluation, subset)]
    return scoped(blocks, evaluation.of(subset, evaluation.first_model).scope(answered=True))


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
    return Grid(header, rows, methods=methods)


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
    if len(evaluation.rivals) > 1 and (
        split := disagreement(headline_gaps(evaluation, evaluation.reported))
    ):
        yield Finding("metrics_disagree", who_suits_what(split), "comparison")
