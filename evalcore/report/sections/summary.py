"""The decision in a few plain sentences."""

from evalcore import phrasing
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.findings.collect import findings
from evalcore.evaluation.gates import gates
from evalcore.evaluation.subset import Subset
from evalcore.evaluation.unlabelled import Reportable
from evalcore.findings import Finding
from evalcore.phrasing import amount, counted, percent, quoted
from evalcore.report.blocks import Block, Grid, Notes, Section, Text, figure_cell
from evalcore.report.sections import classes, comparison, provenance, section
from evalcore.report.sections.folds import honest_result
from evalcore.report.sections.wording import (
    at_prevalence,
    checked,
    chosen_how,
    expected_loss,
    looking_for,
    rows_of,
    saved,
    zones,
)

_DECISIVE_NOTES = ("guarantee_assumption", "review_assumption", "column_proposed", "scores_binned")
_MOST_TOLD = 3  # models that get sentences of their own


@section(1)
def summary(evaluation: Evaluation) -> Section:
    told = _one_class(evaluation) if "one_class" in evaluation.topics else _classes(evaluation)
    blocks: list[Block] = [Text(sentence, "lead") for sentence in told]
    if len(evaluation.models) > 1:
        blocks.insert(1, Text(comparison.verdict(evaluation, evaluation.judged), "lead"))
    if evaluation.test_hidden:
        hidden = (
            "The test rows were not revealed for this threshold, so they are not in this report."
        )
        blocks.append(Text(hidden))
    if evaluation.settings.notes:
        blocks.append(Text(evaluation.settings.notes))
    if decisive := list(filter(_bears_on_decision, findings(evaluation))):
        blocks += [Text("Be careful of", "heading"), Notes(decisive)]
    return Section("The decision", blocks)


@section(95)
def further_notes(evaluation: Evaluation) -> Section:
    notes = [f for f in findings(evaluation) if not _bears_on_decision(f)]
    return Section("Further notes", [Notes(notes)] if notes else [])


def _bears_on_decision(finding: Finding) -> bool:
    return finding.level == "warning" or finding.code in _DECISIVE_NOTES


@section(5)
def requirements(evaluation: Reportable) -> Section:
    rows = [
        [
            phrasing.capital(str(g.constraint)),
            g.subject + g.where,
            figure_cell(g.constraint.metric.name, g.estimate),
            "passed" if g.passed else "FAILED",
        ]
        for g in gates(evaluation)
    ]
    return Section(
        "Requirements", [Grid(["Requirement", "Model", "Value", "Result"], rows)] if rows else []
    )


def _one_class(evaluation: Evaluation) -> list[str]:
    subset, models = evaluation.judged, evaluation.models
    sentences = [f"{looking_for(evaluation, subset, models[0])}."]
    for name in models[:_MOST_TOLD]:
        policy = evaluation.choices[name].policy
        act = (
            f"With {quoted(name)}, {policy}" if policy.flags_nobody else f"Flag a row when {policy}"
        )
        how = f"{act}. This threshold is {chosen_how(evaluation, name)}."
        told = [how, *_outcome(evaluation, subset, name)]
        sentences += told if len(models) == 1 else [" ".join(told)]
    if len(models) > _MOST_TOLD:
        others = counted(len(models) - _MOST_TOLD, "model is", "models are")
        sentences.append(f"The other {others} in the tables below.")
    return sentences


def _outcome(evaluation: Evaluation, subset: Subset, name: str) -> list[str]:
    point = evaluation.point(subset, name)
    value = {metric: estimate.value for metric, estimate in point.estimates.items()}
    where = f"On the {subset.title} rows it" if subset.title else "It"
    recall = f" ({percent(value['recall'])})" if value["support"] else ""
    negatives = float(point.counts.negatives)
    cleared = f" among {counted(negatives, 'negative')}" if negatives else ""
    missed = f", misses {amount(value['fn'])}" * ("reviewed" not in value)
    counts = (
        f"{where} flags {amount(value['flagged'])}, finds {amount(value['tp'])} of the "
        f"{amount(value['support'])} positives{recall}{missed}, and raises "
        f"{counted(value['fp'], 'false alarm')}{cleared}."
    )
    told = [" ".join([counts, *checked(evaluation, name)])]
    told += [*zones(point), *expected_loss(evaluation, subset, name)]
    told += honest_result(evaluation, name)
    if point.stakes.costed:
        told.append(f"{provenance.prices(point.stakes)} {saved(evaluation, subset, name)}")
    if evaluation.settings.prevalence:
        told.append(at_prevalence(point, evaluation.settings.prevalence))
    return told


def _classes(evaluation: Evaluation) -> list[str]:
    subset, model = evaluation.judged, evaluation.models[0]
    sentences = [told(evaluation, subset, model) for told in (classes.overview, classes.to_fix)]
    model = evaluation.acting[-1].score.name if evaluation.acting else model
    if evaluation.answered(subset) is not subset:
        answers = " ".join([abstaining(evaluation, subset, model), *checked(evaluation, model)])
        sentences = [answers, *honest_result(evaluation, model), *sentences]
    return sentences


def abstaining(evaluation: Evaluation, subset: Subset, model: str) -> str:
    point = evaluation.point(subset, model)
    coverage, accuracy = (percent(point.estimates[m].value) for m in point.policy.trade)
    return (
        f"Answer only when {point.policy}, and pass the rest to a person. This threshold is "
        f"{chosen_how(evaluation, model)}. It answers {coverage} of the {rows_of(subset)}, "
        f"with accuracy {accuracy}."
    )
