"""A report's first page: the decision, and at most three things to know. Then the rest in words."""

from dataclasses import replace

from evalcore import phrasing
from evalcore.blocks import Block, Cell, Grid, Notes, Section, Text, figure_cell
from evalcore.caching import cached
from evalcore.evaluation.ambiguity.certainties import applied_defaults
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.gates.checks import Check
from evalcore.evaluation.gates.requirements import gates
from evalcore.findings import Finding
from evalcore.phrasing import counted, percent, quoted
from evalcore.topics import headline
from evalcore.topics.findings import findings
from evalcore.topics.registry import section
from evalcore.topics.story import MOST_TOLD, Story, has_a_purpose, is_unchosen, story_of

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
    "missed_on_test",
    "changed_over_time",
    "segment_differs",
    "weak_spot",
    "chosen_on_same_data",
)
# Notes that say what the decision rests on.
_ASSUMPTIONS = (
    "labels_missing",
    "guarantee_assumption",
    "review_assumption",
    "shared_threshold",
    "positive_is_common",
)
_TOLD_ANYWAY = ("missed_on_test", "metrics_disagree")  # of the model that decides


@section(1)
def summary(evaluation: Evaluation) -> Section:
    story = story_of(evaluation)
    rule, how = story.rule, story.how
    if evaluation.baseline and evaluation.baseline == evaluation.deciding:
        rule = f"Keep {quoted(evaluation.baseline)}. {rule}"
    if evaluation.deciding in evaluation.worse:
        how = f"{quoted(evaluation.deciding)} was named to decide, against the verdict. {how}"
    asides = [f"{default.words}." for default in applied_defaults(evaluation)]
    if evaluation.test_hidden:
        asides.append("The test rows were not revealed for this threshold, so they are left out.")
    texts = (
        Text(rule, "decision"),
        Text(" ".join([how, *story.outcome]).strip()),
        Text(" ".join(asides), "aside"),
        Text(evaluation.settings.notes or ""),
    )
    blocks: list[Block] = [text for text in texts if text.text]
    blocks.append(headline.figures(evaluation, evaluation.reported))
    if not evaluation.baseline:
        blocks.append(headline.gate_badges(evaluation))
    return Section(_title(evaluation), blocks, shown="first")


def _title(evaluation: Evaluation) -> str:
    if evaluation.baseline:
        return "The decision"
    if is_unchosen(evaluation):
        return "At the default threshold"
    acting = (evaluation.choices[policy.score.name] for policy in evaluation.acting)
    is_decided = any(choice.how not in ("default", "labels") for choice in acting)
    return "The decision" if is_decided else "As the model predicts"


@section(2, truth=None)
def things_to_know(evaluation: Evaluation) -> Section:
    points = enumerate(_foremost(evaluation), 1)
    return Section("Things to know", [Text(f"{n}. {point}") for n, point in points], shown="first")


@cached()
def _foremost(evaluation: Evaluation) -> list[str]:
    story = story_of(evaluation) if evaluation.is_measurable else Story("", "", [], [])
    # One of each kind, or three labels with one fault would fill the list.
    warnings = {f.code: f for f in findings(evaluation)[::-1] if _is_pressing(evaluation, f)}
    grave = [warnings.pop(code).message for code in _GRAVE if code in warnings]
    others = list(warnings.values())[::-1]
    ranked = [
        *_failures(evaluation),
        *grave[:1],
        *story.points[:1],
        *grave[1:],
        *story.points[1:],
        *(finding.message for finding in others if finding.topic != "calibration"),
        *story.lessons,
        *(finding.message for finding in others if finding.topic == "calibration"),
    ]
    return ranked[:3]


def _is_pressing(evaluation: Evaluation, finding: Finding) -> bool:
    is_of_another = finding.subject in set(evaluation.models) - {evaluation.first_model}
    is_beside_the_point = finding.code == "not_above_baseline" and has_a_purpose(evaluation)
    is_told = finding.code in _TOLD_ANYWAY and evaluation.deciding
    matters = finding.level == "warning" or finding.code in _ASSUMPTIONS
    return matters and not (is_of_another or is_beside_the_point or is_told)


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
    return [" ".join(sentences[:MOST_TOLD])] if sentences else []


@section(6, truth=None)
def warnings_and_notes(evaluation: Evaluation) -> Section:
    rest = [f for f in findings(evaluation) if f.message not in _foremost(evaluation)]
    warnings = sum(finding.level == "warning" for finding in rest)
    counts = ((warnings, "warning"), (len(rest) - warnings, "note"))
    verdict = phrasing.listed(counted(count, noun) for count, noun in counts if count)
    return Section("Warnings and notes", [Notes(rest)] if rest else [], verdict, "asked")


@section(7)
def in_more_detail(evaluation: Evaluation) -> Section:
    story = story_of(evaluation)
    told = (*story.background, *story.points, *story.lessons)
    return Section("More, in words", [Text(t) for t in told if t not in _foremost(evaluation)])


@section(6, truth=None)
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
    failed = sum(not gate.passed for gate in gates(evaluation))
    return Section(
        "Requirements",
        [Grid(["Requirement", "Model", "Value", "Result"], rows, note)] if rows else [],
        f"{failed:,} of {len(rows):,} failed" if failed else "none failed",
        "asked" if len(rows) > headline.MOST_BADGES else "folded",
    )


def _value_cell(gate: Check) -> Cell:
    cell = figure_cell(gate.constraint.metric.name, gate.estimate)
    return gate.shown if isinstance(cell, str) else (gate.shown, cell[1])
