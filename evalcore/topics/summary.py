"""The decision, the three things that matter most about it, and then the rest in plain words."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from evalcore import phrasing
from evalcore.blocks import Block, Cell, Grid, Notes, Section, Text, figure_cell
from evalcore.caching import cached
from evalcore.evaluation.ambiguity.certainties import applied_defaults
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.gates.checks import Check
from evalcore.evaluation.gates.requirements import gates
from evalcore.evaluation.rows.subset import Subset
from evalcore.evaluation.scope import rows_of
from evalcore.findings import Finding
from evalcore.phrasing import amount, counted, percent, quoted
from evalcore.stats.intervals import Estimates
from evalcore.stats.metrics import METRICS
from evalcore.topics import classes, headline, provenance, raters
from evalcore.topics.findings import findings
from evalcore.topics.groups.folds import honest_result
from evalcore.topics.models import comparison
from evalcore.topics.registry import section
from evalcore.topics.thresholds.expected_loss import expected_loss, what_scaling_would_save
from evalcore.topics.thresholds.group_thresholds import worth
from evalcore.topics.wording import (
    at_prevalence,
    checked,
    chosen_how,
    looking_for,
    saved,
    true_rate,
    what_it_does,
    where_it,
    zones,
)

_DECISIVE_NOTES = (
    "guarantee_assumption",
    "review_assumption",
    "shared_threshold",
    "ranked_by_loss",
    "positive_is_common",
    "scores_binned",
)


_MOST_TOLD = 3  # models that get sentences of their own
# Findings that put the figures themselves in doubt, the gravest first. They outrank a saving.
_GRAVE = (
    "looks_like_confidence",
    "prediction_disagrees",
    "performance_fell",
    "auc_below_half",
    "labels_corrected",
    "one_class",
    "possible_leakage",
    "clusters_leak",
    "changed_after_test",
    "labels_missing",
    "goal_unmet",
    "changed_over_time",
    "segment_differs",
    "weak_spot",
    "chosen_on_same_data",
)
_TOLD_ANYWAY = ("missed_on_test", "metrics_disagree")


@dataclass(frozen=True)
class _Story:
    decision: tuple[str, str]  # the rule, and how it came about
    points: list[str]  # its result, then the rest by weight
    fallback: list[str]  # for when there is little else to say
    background: list[str]


@section(1)
def summary(evaluation: Evaluation) -> Section:
    rule, how = _story(evaluation).decision
    if evaluation.baseline and evaluation.baseline == evaluation.deciding:
        rule = f"Keep {quoted(evaluation.baseline)}. {rule}"
    if evaluation.deciding in evaluation.worse:
        how = f"{quoted(evaluation.deciding)} was named to decide, against the verdict. {how}"
    blocks: list[Block] = [
        Text(rule, "decision"),
        *([Text(how)] if how else []),
        headline.figures(evaluation, evaluation.reported),
        *([] if evaluation.baseline else [headline.gate_badges(evaluation)]),
        Text("What matters most", "heading"),
    ]
    blocks += [
        Text(f"{number}. {point}", "lead") for number, point in enumerate(_foremost(evaluation), 1)
    ]
    if defaults := applied_defaults(evaluation):
        blocks.insert(0, Text(" ".join(f"{default.words}." for default in defaults), "aside"))
    if evaluation.test_hidden:
        blocks.append(
            Text(
                "The test rows were not revealed for this threshold, so they are not in this "
                "report."
            )
        )
    if evaluation.settings.notes:
        blocks.append(Text(evaluation.settings.notes))
    return Section("The decision", blocks)


@section(2)
def in_more_detail(evaluation: Evaluation) -> Section:
    story, text = _story(evaluation), _foremost(evaluation)
    blocks: list[Block] = [
        Text(sentence) for sentence in (*story.background, *story.points) if sentence not in text
    ]
    if decisive := [
        f for f in findings(evaluation) if _bears_on_decision(f) and f.message not in text
    ]:
        blocks += [Text("Be careful of", "heading"), Notes(decisive)]
    return Section("In more detail", blocks)


def _foremost(evaluation: Evaluation) -> list[str]:
    story = _story(evaluation)
    # One of each kind, or three labels with one fault would fill the list.
    warnings = {
        f.code: f.message
        for f in findings(evaluation)[::-1]
        if f.level == "warning"
        and f.code not in _TOLD_ANYWAY
        and f.subject not in set(evaluation.models) - {evaluation.first_model}
    }
    grave = [warnings.pop(code) for code in _GRAVE if code in warnings]
    result, *others = story.points
    ranked = [
        result,
        *_failures(evaluation),
        *grave[:1],
        *others[:1],
        *grave[1:],
        *others[1:],
        *list(warnings.values())[::-1],
        *story.fallback,
    ]
    return ranked[:3]


def _failures(evaluation: Evaluation) -> list[str]:
    """Each is told of the model that fails it, the deciding one first."""
    by_model: dict[str, list[str]] = {evaluation.first_model: []}
    for gate in gates(evaluation):
        if not gate.passed:
            model = gate.subject if gate.subject in evaluation.models else evaluation.first_model
            by_model.setdefault(model, []).append(gate.requirement)
    sentences = [
        f"{quoted(model) if len(evaluation.models) > 1 else 'It'} fails the requirement of "
        f"{phrasing.listed(dict.fromkeys(failed), 3)}."
        for model, failed in by_model.items()
        if failed
    ]
    return [" ".join(sentences[:_MOST_TOLD])] if sentences else []


@cached()
def _story(evaluation: Evaluation) -> _Story:
    story = _one_class(evaluation) if "one_class" in evaluation.traits else _classes(evaluation)
    if len(evaluation.models) > 1 and not evaluation.baseline:
        story.points.insert(1, comparison.verdict(evaluation, evaluation.reported))
    story.points[:0] = raters.verdict(evaluation, evaluation.reported, evaluation.first_model)
    return story


def _one_class(evaluation: Evaluation) -> _Story:
    subset, models = evaluation.reported, evaluation.models
    first = evaluation.first_model
    others = [name for name in models if name != first]
    background = [f"{looking_for(evaluation.of(subset, first))}."]
    background += [
        " ".join([*_rule(evaluation, name), *_outcome(evaluation, subset, name)])
        for name in others[: _MOST_TOLD - 1]
    ]
    if len(models) > _MOST_TOLD:
        background.append(
            f"The other {counted(len(models) - _MOST_TOLD, 'model is', 'models are')} in the "
            "tables below."
        )
    point, figures = evaluation.of(subset, first).point, evaluation.of(subset, first).in_use
    fallback = [_ranges(figures, () if evaluation.biased_sample else point.policy.trade)]
    if evaluation.choices[first].how == "default" and point.policy.score.in_use is None:
        fallback.append(
            "Nobody chose this threshold for a purpose. Set a target or the costs of errors, and "
            "it will probably move."
        )
    fallback.append(provenance.independence(evaluation))
    return _Story(
        _rule(evaluation, first),
        _outcome(evaluation, subset, first),
        list(filter(None, fallback)),
        background,
    )


def _rule(evaluation: Evaluation, name: str) -> tuple[str, str]:
    policy = evaluation.as_shown(name)
    which = "Each threshold" if policy.column else "This threshold"
    act = f"With {quoted(name)}, {policy}" if policy.flags_nobody else f"Flag a row when {policy}"
    return f"{act}.", f"{which} is {chosen_how(evaluation, name)}."


def _ranges(estimates: Estimates, metrics: Iterable[str]) -> str:
    spans = phrasing.listed(
        f"{METRICS[m].phrase} of {phrasing.span(e.low, e.high, percent)}"
        for m, e in ((m, estimates[m]) for m in metrics)
        if e.low is not None and e.high is not None
    )
    return f"The 95% confidence intervals allow a long-run {spans}." if spans else ""


def _outcome(evaluation: Evaluation, subset: Subset, name: str) -> list[str]:
    point, where = evaluation.of(subset, name).goal_point, where_it(evaluation.settings, subset)
    value = {metric: estimate.value for metric, estimate in point.estimates.items()}
    if (every_row := evaluation.all_rows.get(name)) and every_row.is_biased:
        told = what_it_does(every_row)
        if every_row.alerts_known:
            precision = evaluation.of(subset, name).value("precision")
            told += f" Of the alerts, {percent(precision)} are positive."
        return [" ".join([told, *checked(evaluation, name)])]
    is_estimated = bool(evaluation.all_rows) and subset.scored.is_estimated
    if evaluation.all_rows and not (is_estimated or evaluation.settings.prevalence):
        where = "On the rows that have a truth it"
    recall = f" (recall {percent(value['recall'])})" if value["support"] else ""
    negatives = float(point.counts.negatives)
    cleared = f" among {subset.counted(negatives, 'negative')}" if negatives else ""
    missed = f", misses {subset.count(value['fn'])} (false negatives)" * ("reviewed" not in value)
    counts = (
        f"{where} flags {amount(value['flagged'])}, finds {subset.count(value['tp'])} of the "
        f"{subset.count(value['support'])} positives{recall}{missed}, and raises "
        f"{subset.counted(value['fp'], 'false positive')}{cleared}."
    )
    text = [
        " ".join(
            [counts, *zones(point), *checked(evaluation, name), *honest_result(evaluation, name)]
        )
    ]
    text += worth(evaluation, name)
    text += [true_rate(evaluation.of(subset, name))] if is_estimated else []
    if point.costs.costed:
        text.append(f"{provenance.prices(point.costs)} {saved(evaluation.of(subset, name))}")
    text += expected_loss(evaluation, subset, name) + what_scaling_would_save(evaluation, name)
    if evaluation.settings.prevalence:
        text.append(
            at_prevalence(evaluation.of(subset, name).point, evaluation.settings.prevalence)
        )
    return text


def _classes(evaluation: Evaluation) -> _Story:
    subset, first = evaluation.reported, evaluation.first_model
    points = [
        classes.overview(evaluation, subset, first),
        classes.to_fix(evaluation.of_model(subset, first)),
    ]
    figures = evaluation.of_model(subset, first).without_abstaining.overall
    fallback = [
        _ranges(figures, figures.keys() & {"accuracy", "subset_accuracy"}),
        provenance.independence(evaluation),
    ]
    who = quoted(first) if len(evaluation.models) > 1 else "the model"
    decision = (
        f"Take the {evaluation.class_noun['labels' in evaluation.traits]} that {who} predicts.",
        "",
    )
    if "labels" in evaluation.traits and evaluation.acting:
        ways = list(dict.fromkeys(chosen_how(evaluation, name) for name in evaluation.choices))
        decision = (
            "Give a row each label that reaches its own threshold.",
            f"Each is {'; or '.join(ways[:3])}.",
        )
    elif first in [policy.score.name for policy in evaluation.acting]:
        model = first
        rule, how, result = abstaining(evaluation, subset, model)
        decision = rule, how
        if evaluation.biased_sample:
            result, points, fallback = what_it_does(evaluation.all_rows[model]), [], []
        points = [
            " ".join([result, *checked(evaluation, model), *honest_result(evaluation, model)]),
            *points[::-1],
        ]
    return _Story(decision, points, list(filter(None, fallback)), [])


@section(95)
def further_notes(evaluation: Evaluation) -> Section:
    notes = [f for f in findings(evaluation) if not _bears_on_decision(f)]
    return Section("Further notes", [Notes(notes)] if notes else [])


def _bears_on_decision(finding: Finding) -> bool:
    return finding.level == "warning" or finding.code in _DECISIVE_NOTES


@section(5, truth=None)
def requirements(evaluation: Evaluation) -> Section:
    prevalence = evaluation.settings.prevalence
    note = f"At a prevalence of {percent(prevalence)}." if prevalence else ""
    rows = [
        [
            phrasing.capital(replace(g, where="").requirement),
            g.subject + g.where,
            _value_cell(g),
            "passed" if g.passed else "FAILED",
        ]
        for g in gates(evaluation)
    ]
    return Section(
        "Requirements",
        [Grid(["Requirement", "Model", "Value", "Result"], rows, note)] if rows else [],
    )


def abstaining(evaluation: Evaluation, subset: Subset, model: str) -> tuple[str, str, str]:
    """The rule, how it came about, and what it does."""
    point = evaluation.of(subset, model).point
    coverage, accuracy = (percent(point.estimates[m].value) for m in point.policy.trade)
    return (
        f"Answer only when {evaluation.as_shown(model)}, and pass the rest to a person.",
        f"This threshold is {chosen_how(evaluation, model)}.",
        f"It answers {coverage} of the {rows_of(subset)}, with accuracy {accuracy}.",
    )


def _value_cell(gate: Check) -> Cell:
    cell = figure_cell(gate.constraint.metric.name, gate.estimate)
    return gate.shown if isinstance(cell, str) else (gate.shown, cell[1])
