"""The JSON report: written in the newest format, and read in every released one."""

import datetime
import json
import math
import re
from dataclasses import asdict
from typing import Any

import numpy as np

from evalcore import phrasing
from evalcore.analysis.distribution import Distribution, distribution, stability_index
from evalcore.analysis.intervals import Estimate
from evalcore.errors import InputError
from evalcore.evaluation import results as results_table
from evalcore.evaluation.checks import Check
from evalcore.evaluation.dataset import class_counts
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.findings.collect import findings
from evalcore.evaluation.gates import gates
from evalcore.evaluation.saved_report import SavedReport
from evalcore.evaluation.subset import Subset
from evalcore.findings import Finding
from evalcore.options import OPTIONS, Settings, options_of
from evalcore.policy.choosing import kind_named
from evalcore.policy.goals import rules_of
from evalcore.policy.policy import Policy, fixing
from evalcore.policy.recalibration import Recalibration
from evalcore.policy.score import score_for
from evalcore.report.repeating import command, options, versions
from evalcore.tasks import TASKS

FORMAT = 1


def as_json(evaluation: Evaluation) -> str:
    return json.dumps(document(evaluation), indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def document(evaluation: Evaluation) -> dict[str, Any]:
    report = {
        "format": FORMAT,
        "task": evaluation.dataset.task,
        "data": _data(evaluation),
        "decisions": [_decision(evaluation, name) for name in evaluation.choices],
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
            for gate in gates(evaluation)
        ],
        **({"earlier": _earlier(evaluation, evaluation.saved)} if evaluation.saved else {}),
        **_dashboard(evaluation),
        "settings": {"beta": evaluation.settings.beta, "seed": evaluation.settings.seed}
        | options(evaluation),
        "command": command(evaluation),
        "versions": versions(),
        "created": datetime.date.today().isoformat(),
    }
    return _strict(report)


def _dashboard(evaluation: Evaluation) -> dict[str, Any]:
    bare = Settings(recalibrate=evaluation.settings.recalibrate)
    kept = {
        "pins": [options_of(fixing([pin], bare)) for pin in evaluation.pins],
        "seen_on_test": [options_of(fixing(seen, bare)) for seen in evaluation.seen_on_test],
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
    if subsets[0].predictions.weights.weight is not None:
        sizes["weight"] = sum(subset.predictions.mass for subset in subsets)
    if subsets[0].clusters is not None:
        sizes["clusters"] = sum(subset.clusters or 0 for subset in subsets)
    return sizes


def _data(evaluation: Evaluation) -> dict[str, Any]:
    data = _sizes(evaluation.subsets) | {"positive": evaluation.positive}
    data["read_as"] = {
        k: v for k, v in asdict(evaluation.dataset.table.reading).items() if v is not None
    }
    data["left_aside"] = evaluation.dataset.left_aside
    data |= (
        {"read_from": evaluation.dataset.table.aliases} if evaluation.dataset.table.aliases else {}
    )
    data["independent"] = evaluation.dataset.columns.cluster or "rows"
    if evaluation.choosing.name is not None:
        data["splits"] = {subset.name: _sizes((subset,)) for subset in evaluation.subsets}
    return data


def _decision(evaluation: Evaluation, name: str) -> dict[str, Any]:
    choice, analysis = evaluation.choices[name], evaluation.choosing.analyses[name]
    entry: dict[str, Any] = evaluation.about(name)
    entry |= {
        "score_kind": analysis.detector.kind,
        "rule": choice.policy.rule,
        "chosen_by": choice.how,
    }
    entry |= choice.policy.as_json() | ({"unmet": choice.unmet} if choice.unmet else {})
    if analysis.has_scores:
        entry["scores"] = asdict(distribution(evaluation.judged.analyses[name]))
    if choice.goal:
        entry |= {"goal": str(choice.goal), "chosen_on": evaluation.choosing.name}
    if choice.optimum:
        entry["ties"] = [analysis.raw(tie) for tie in choice.optimum.ties]
        if stability := evaluation.stability(name):
            ends = [analysis.raw(stability.lowest), analysis.raw(stability.highest)]
            entry["resampled_range"] = ends[:: analysis.detector.sign]
            entry["optimism"] = stability.optimism
    return entry


def _earlier(evaluation: Evaluation, saved: SavedReport) -> dict[str, Any]:
    now = evaluation.judged.analyses
    shifts = {
        n: stability_index(d, distribution(now[n], np.array(d.cuts)))
        for n, d in saved.distributions.items()
        if n in now
    }
    entry: dict[str, Any] = {
        "file": saved.file,
        "results": saved.overall_rows,
        "population_stability_index": shifts,
    }
    if any(choice.how == "report" for choice in evaluation.choices.values()):
        entry["chosen"] = {"subject_to": saved.constraints, "rows": saved.rows}
    return entry


def read_report(data: bytes, name: str) -> SavedReport:
    try:
        report = json.loads(data)
        version = report["format"]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise InputError(
            f"{phrasing.quoted(name)} is not an evalcore JSON report. Choose one that was saved "
            "as .json."
        ) from None
    if version != FORMAT:
        raise InputError(
            f"{phrasing.quoted(name)} is a report of format {phrasing.shortened(str(version))}, "
            f"and this version of evalcore reads format {FORMAT}. Upgrade evalcore to open it."
        )
    try:
        return _format_1(report)
    except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
        raise InputError(
            f"The report {phrasing.quoted(name)} is damaged at {phrasing.shortened(str(error))}. "
            "Save it again."
        ) from None


def is_report(data: bytes) -> bool:
    return bool(re.match(rb'(\xef\xbb\xbf)?\s*\{\s*"format"\s*:', data)) and b'"decisions"' in data


def _settings(options: dict[str, Any]) -> Settings:
    return Settings(**{name: value for name, value in options.items() if name in OPTIONS})


def _format_1(report: dict[str, Any]) -> SavedReport:
    splits = list(report["data"].get("splits", {None: report["data"]}).items())
    task = TASKS[report["task"]]
    partial = {*results_table.PARTIAL, *["class"] * ("labels" not in task.topics)}
    overall = [
        row
        for row in report["results"]
        if row.get("split") == splits[-1][0] and not row.keys() & partial
    ]

    def number(value: Any) -> float | None:
        return None if value is None else float(value)

    def text(value: Any) -> str | None:
        return None if value is None else str(value)

    settings, kept = _settings(report["settings"]), report.get("dashboard", {})

    def policy(name: str, decision: dict[str, Any]) -> Policy:
        own = decision.get("policy") or {
            "kind": task.policy_kind.kind,
            "threshold": decision["frozen"],
        }
        fitted = Recalibration.parse(own["recalibration"]) if "recalibration" in own else None
        positive = decision.get("class") or report["data"]["positive"]
        score = score_for(name, text(positive), settings.columns, fitted, text(own.get("scale_by")))
        return kind_named(task.policy_kind, own["kind"]).from_numbers(score, own)

    results = {
        (
            row["class"] if "class" in row else row["model"],
            row["metric"],
            row.get("average"),
        ): Estimate(
            math.nan if row["value"] is None else float(row["value"]),
            number(row.get("low")),
            number(row.get("high")),
            text(row.get("method")),
            text(row.get("reason")),
        )
        for row in overall
    }
    decisions = {str(d.get("class", d["model"])): d for d in report["decisions"] if "frozen" in d}
    distributions = {
        name: Distribution(*(tuple(map(float, d["scores"][key])) for key in ("cuts", "shares")))
        for name, d in decisions.items()
    }
    if any(len(d.shares) != len(d.cuts) + 1 for d in distributions.values()):
        raise ValueError("the score distribution")
    checks = [
        (str(c.get("class", c["model"])), bool(c["passed"])) for c in report.get("checks", ())
    ]
    chosen = report.get("earlier", {}).get("chosen") or {
        "subject_to": rules_of(settings),
        "rows": splits[0][1].get("weight", splits[0][1]["rows"]),
    }
    return SavedReport(
        str(report["data"]["file"]),
        report["task"],
        tuple(map(str, chosen["subject_to"])),
        float(chosen["rows"]) or math.nan,
        float(splits[-1][1].get("weight", splits[-1][1]["rows"])) or math.nan,
        {name: all(passed for own, passed in checks if own == name) for name, _ in checks},
        settings,
        {name: policy(name, decision) for name, decision in decisions.items()},
        {name: str(d["score_kind"]) for name, d in decisions.items()},
        results,
        overall,
        distributions,
        tuple(text(sizes.get("sha256")) for _, sizes in splits),
        tuple(map(_settings, kept.get("pins", ()))),
        tuple(map(_settings, kept.get("seen_on_test", ()))),
        {str(new): str(old) for new, old in report["data"].get("read_from", {}).items()},
        "left_aside" in report["data"],
    )
