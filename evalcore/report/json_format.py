"""The JSON report, in the newest format."""

import datetime
import json
import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from evalcore.columns.predictions.groupings import Bands
from evalcore.evaluation import results as results_table
from evalcore.evaluation.comparison.rater_agreement import as_a_rater, panel_of
from evalcore.evaluation.comparison.release import reviews
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.gates.checks import Check
from evalcore.evaluation.gates.requirements import gates
from evalcore.evaluation.monitoring.all_rows import ALL_ROWS
from evalcore.evaluation.monitoring.group_drift import scores_by_segment
from evalcore.evaluation.monitoring.history import history
from evalcore.evaluation.monitoring.saved_report import SavedReport
from evalcore.evaluation.repetition import command, options, versions
from evalcore.evaluation.rows.dataset import class_counts
from evalcore.evaluation.rows.subset import Subset
from evalcore.findings import Finding
from evalcore.policy.storage import for_programs, stored
from evalcore.stats.distribution import distribution, stability_index
from evalcore.topics.findings import findings
from evalcore.topics.groups.weak_spots import conditions, describe_slice, quotable, weak_spots

FORMAT = 1
_MOST_WITH_SEGMENTS = 5  # models or labels


def as_json(evaluation: Evaluation) -> str:
    return json.dumps(document(evaluation), indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def document(evaluation: Evaluation) -> dict[str, Any]:
    report = {
        "format": FORMAT,
        "task": evaluation.dataset.task,
        "data": _data(evaluation),
        "decisions": [_decision(evaluation, name) for name in evaluation.choices],
        "policies": [stored(policy) for policy in evaluation.policies],
        "findings": [_finding(finding) for finding in findings(evaluation)],
        "results": [row.as_dict() for row in results_table.rows(evaluation)],
        "checks": [
            evaluation.about(c.subject)
            | _condition(c)
            | {"asked_bound": c.asked.bound, "within_chance": c.by_chance}
            for c in evaluation.checks
        ],
        "gates": [
            {"model": gate.subject}
            | _condition(gate)
            | ({"where": gate.where.strip()} if gate.where else {})
            | ({"versus": evaluation.baseline} if gate.asked.relative else {})
            | (
                {"low": gate.estimate.low, "high": gate.estimate.high}
                if gate.whole_interval
                else {}
            )
            for gate in gates(evaluation)
        ],
        **({"earlier": _earlier(evaluation, evaluation.saved)} if evaluation.saved else {}),
        "history": [month.as_dict() for month in history(evaluation)],
        **(
            {
                "release": [
                    {"model": r.candidate, "versus": r.baseline, "verdict": r.outcome}
                    for r in reviews(evaluation, evaluation.reported)
                ]
            }
            if evaluation.baseline
            else {}
        ),
        **_slices(evaluation),
        **_raters(evaluation),
        **_dashboard(evaluation),
        "settings": {"beta": evaluation.settings.beta, "seed": evaluation.settings.seed}
        | options(evaluation),
        "command": command(evaluation),
        "versions": versions(),
        "created": datetime.date.today().isoformat(),
    }
    return _strict(report)


def _slices(evaluation: Evaluation) -> dict[str, Any]:
    if not evaluation.settings.find_slices:
        return {}
    found = [
        {
            "model": model,
            "where": conditions(weak_spot, quotable(evaluation, search)),
            "description": describe_slice(weak_spot, quotable(evaluation, search)),
            "rows": round(weak_spot.rows),
        }
        | {
            "errors": round(weak_spot.errors),
            "expected": weak_spot.expected,
            "p_adjusted": weak_spot.p_adjusted,
        }
        for model in evaluation.models
        for search in [weak_spots(evaluation.of_model(evaluation.reported, model))]
        for weak_spot in search.slices
    ]
    return {"slices": found}


def _raters(evaluation: Evaluation) -> dict[str, Any]:
    if not (panel := evaluation.has_truth and panel_of(evaluation.reported)):
        return {}
    models = {name: as_a_rater(evaluation, evaluation.reported, name) for name in evaluation.models}
    raters = {
        "columns": panel.names,
        "alpha": panel.alpha.value,
        "alpha_low": panel.alpha.low,
        "alpha_high": panel.alpha.high,
        "ties": panel.ties,
        "pairs": [
            {"raters": pair, "kappa": kappa, "rows": round(rows)}
            for pair, (kappa, rows) in panel.pairs.items()
        ],
        "tie_breakers": panel.tie_breakers,
        "models": [
            {"model": name, "kappa": own.with_raters.value, "raters_kappa": own.among_raters.value}
            | {
                "difference": own.gap.value,
                "low": own.gap.low,
                "high": own.gap.high,
                "verdict": own.outcome,
            }
            for name, own in models.items()
            if own
        ],
    }
    return {"raters": raters}


def _dashboard(evaluation: Evaluation) -> dict[str, Any]:
    kept = {
        "pins": list(map(stored, evaluation.pins)),
        "seen_on_test": [list(map(stored, policies)) for policies in evaluation.seen_on_test],
    }
    return {"dashboard": kept} if any(kept.values()) else {}


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, str):  # a command line may hold bytes that are not text
        return value.encode(errors="replace").decode()
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _finding(finding: Finding) -> dict[str, str]:
    entry = {"code": finding.code, "message": finding.message, "level": finding.level}
    return entry | ({"subject": finding.subject} if finding.subject else {})


def _condition(check: Check) -> dict[str, Any]:
    constraint = check.constraint
    return {
        "metric": constraint.metric.name,
        **({"of": constraint.of} if constraint.of else {}),
        "operator": constraint.operator,
        "bound": constraint.bound,
        "value": check.estimate.value,
        "passed": check.passed,
    }


def _sizes(subsets: tuple[Subset, ...]) -> dict[str, Any]:
    sizes = {
        "rows": sum(subset.predictions.cases for subset in subsets),
        "rows_dropped": sum(subset.source.rows_dropped for subset in subsets),
        "classes": class_counts(subsets),
        "file": subsets[0].source.table.name,
        "sha256": subsets[0].source.table.sha256,
    }
    if subsets[0].predictions.design.weight is not None:
        sizes["weight"] = sum(subset.predictions.mass for subset in subsets)
    if any(s.scored.share_unlabelled and s.scored.columns.unlabelled != "drop" for s in subsets):
        designs = [(s.scored.design.mass, len(s.scored.table)) for s in subsets]
        sizes["scored"] = sum(rows if mass is None else float(mass.sum()) for mass, rows in designs)
    if subsets[0].clusters is not None:
        sizes["clusters"] = sum(subset.clusters or 0 for subset in subsets)
    return sizes


def _data(evaluation: Evaluation) -> dict[str, Any]:
    dataset = evaluation.dataset
    data = _sizes(evaluation.subsets) if evaluation.has_truth else _sizes_without_truth(evaluation)
    data["positive"] = evaluation.positive
    data["read_as"] = {k: v for k, v in asdict(dataset.table.reading).items() if v is not None}
    data["left_aside"] = dataset.left_aside
    if dataset.table.aliases:
        data["read_from"] = dataset.table.aliases
    if evaluation.saved:
        data["known_classes"] = list(
            dict.fromkeys([*evaluation.saved.classes, *evaluation.classes])
        )
    if dataset.corrected:
        data["labels_corrected"] = len(dataset.corrected.changed)
    data["independent"] = dataset.columns.cluster or "rows"
    if any(subset.name is not None for subset in evaluation.subsets):
        data["splits"] = {subset.name: _sizes((subset,)) for subset in evaluation.subsets}
    if evaluation.all_rows:
        data[ALL_ROWS] = max(every.size for every in evaluation.all_rows.values())
    if bands := _bands(evaluation):
        data["bands"] = bands
    if evaluation.scored.has_sampling_weights:
        data["sampling_weights"] = True
    return data


def _bands(evaluation: Evaluation) -> dict[str, tuple[float, ...]]:
    rows = evaluation.scored
    names = (rows.grouping(column, None).column for column in evaluation.settings.by)
    cuts = {name: rows.usual_cut(name) for name in names if name in rows.table.names}
    return {name: cut.edges for name, cut in cuts.items() if isinstance(cut, Bands)}


def _sizes_without_truth(evaluation: Evaluation) -> dict[str, Any]:
    table, dropped = evaluation.scored.table, evaluation.rows_without_score
    sizes = {"rows": len(table) - dropped, "rows_dropped": dropped, "classes": {}}
    return sizes | {"file": table.name, "sha256": table.sha256}


def _decision(evaluation: Evaluation, name: str) -> dict[str, Any]:
    choice = evaluation.choices[name]
    policy = choice.policy
    entry: dict[str, Any] = evaluation.about(name)
    entry |= {"score_kind": policy.score.kind, "rule": policy.rule, "chosen_by": choice.how}
    entry |= for_programs(policy)
    if choice.unmet:
        entry["unmet"] = choice.unmet
    if policy.adjustable:
        entry["scores"] = asdict(distribution(evaluation.all_scores(name)))
        if segments := _segments(evaluation, name, entry["scores"]["cuts"]):
            entry["segments"] = segments
    if rates := evaluation.rates(name):
        entry["calibration"] = vars(rates)
    if choice.goal:
        entry |= {"goal": str(choice.goal), "chosen_on": evaluation.choosing.name}
    if choice.optimum:
        analysis = evaluation.choosing.analyses[name]
        entry["ties"] = [analysis.raw(tie) for tie in choice.optimum.ties]
        if stability := evaluation.of(evaluation.choosing, name).stability:
            ends = [analysis.raw(stability.lowest), analysis.raw(stability.highest)]
            entry["resampled_range"] = ends[:: analysis.detector.sign]
            entry["optimism"] = stability.optimism
    return entry


def _segments(evaluation: Evaluation, name: str, cuts: list[float]) -> list[dict[str, Any]]:
    """For a later report to set each segment against itself."""
    if name not in evaluation.deciding_first(evaluation.choices)[:_MOST_WITH_SEGMENTS]:
        return []
    return [
        {
            "by": evaluation.scored.grouping(column, None).column,
            "segment": segment,
            "scores": {"shares": distribution(scores, cuts).shares, "cases": scores.cases},
            "acted_on": {"value": acted.value, "low": acted.low, "high": acted.high},
        }
        for column in evaluation.settings.segmented_by
        for segment, (scores, acted) in scores_by_segment(evaluation, name, column).items()
    ]


def _earlier(evaluation: Evaluation, saved: SavedReport) -> dict[str, Any]:
    shifts = {
        name: stability_index(then, distribution(evaluation.all_scores(name), then.cuts))
        for name, then in saved.distributions.items()
        if name in evaluation.choices
    }
    entry: dict[str, Any] = {
        "file": saved.file,
        "results": saved.overall_rows,
        "population_stability_index": shifts,
    }
    if any(choice.how == "report" for choice in evaluation.choices.values()):
        entry["chosen"] = {"subject_to": saved.constraints, "rows": saved.rows}
        if saved.prevalence:
            entry["chosen"]["prevalence"] = saved.prevalence
    return entry


def subject_of(entry: Mapping[str, Any]) -> str:
    """The model or label that a row of results, a check or a decision is about."""
    return str(entry.get("class", entry["model"]))
