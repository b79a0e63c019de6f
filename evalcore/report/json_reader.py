"""A JSON report to a `SavedReport`. What an earlier release wrote is upgraded first."""

import json
import math
import re
from collections.abc import Iterable
from typing import Any

from evalcore import phrasing
from evalcore.columns.predictions.groupings import Bands
from evalcore.errors import InputError
from evalcore.evaluation import results as results_table
from evalcore.evaluation.monitoring.all_rows import ALL_ROWS
from evalcore.evaluation.monitoring.months import Month, headline_rows
from evalcore.evaluation.monitoring.saved_report import SavedReport
from evalcore.evaluation.tasks import TASKS
from evalcore.options import settings_from
from evalcore.policy.goals import rules_of
from evalcore.policy.storage import restored
from evalcore.report.json_format import FORMAT, subject_of
from evalcore.report.upgrade import upgraded
from evalcore.stats.distribution import Distribution
from evalcore.stats.intervals import Estimate
from evalcore.stats.label_free import ScoreRates

_START = rb'(\xef\xbb\xbf)?\s*\{\s*"format"\s*:'


def read_report(data: bytes, name: str) -> SavedReport:
    try:
        report = json.loads(data)
        version = report["format"]
    except (ValueError, TypeError, KeyError, RecursionError):
        if re.match(_START, data):
            raise InputError(
                f"The report {phrasing.quoted(name)} is damaged or cut short. Copy it or save it "
                "again."
            ) from None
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
        return _saved_report(upgraded(report), name)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        fault = (
            f"it lacks {phrasing.quoted(error.args[0])}"
            if isinstance(error, KeyError)
            else "a part of it is not as evalcore wrote it"
        )
        raise InputError(
            f"The report {phrasing.quoted(name)} is damaged: {fault}. Save it again."
        ) from None


def is_report(data: bytes) -> bool:
    return bool(re.match(_START, data)) and b'"decisions"' in data


def _rates(stored: dict[str, Any]) -> ScoreRates:
    rates = ScoreRates(*(tuple(map(float, stored[key])) for key in ("cuts", "rates", "cases")))
    sound = (
        all(0 <= rate <= 1 for rate in rates.rates)
        and min(rates.cases) >= 0
        and max(rates.cases) > 0
    )
    if not sound or not len(rates.rates) == len(rates.cases) == len(rates.cuts) + 1:
        raise ValueError
    return rates


def _saved_report(report: dict[str, Any], name: str) -> SavedReport:
    data, settings = report["data"], settings_from(report["settings"])
    splits = data.get("splits", {None: data})
    first, last = (list(splits.values())[end] for end in (0, -1))
    overall = _overall_rows(report, list(splits)[-1])
    decisions = {subject_of(entry): entry for entry in report["decisions"] if "frozen" in entry}
    policies = (restored(entry) for entry in report["policies"])
    chosen = report.get("earlier", {}).get("chosen")
    chosen = chosen or {
        "subject_to": rules_of(settings),
        "rows": first.get("scored") or _mass(first),
        "prevalence": settings.prevalence,
    }
    dashboard = report.get("dashboard", {})
    return SavedReport(
        name=name,
        file=str(data["file"]),
        task=report["task"],
        settings=settings,
        policies={policy.score.name: policy for policy in policies},
        constraints=tuple(map(str, chosen["subject_to"])),
        rows=float(chosen["rows"]) or math.nan,
        reported_rows=_mass(last),
        labelled_rows=float(last["rows"]),
        scored_rows=float(data.get(ALL_ROWS, _mass(last))) or math.nan,
        held=_held(report.get("checks", ())),
        results={(subject_of(r), r["metric"], r.get("average")): _estimate(r) for r in overall},
        overall_rows=overall,
        distributions={
            n: Distribution.from_dict(entry["scores"], last["rows"])
            for n, entry in decisions.items()
        },
        rates={
            subject_of(d): _rates(d["calibration"])
            for d in report["decisions"]
            if "calibration" in d
        },
        segments=_segments(decisions),
        bands=_bands(data.get("bands", {})),
        has_sampling_weights=bool(data.get("sampling_weights")),
        digests=tuple(_text(sizes.get("sha256")) for sizes in splits.values()),
        pins=tuple(map(restored, dashboard.get("pins", ()))),
        seen_on_test=tuple(
            tuple(map(restored, seen)) for seen in dashboard.get("seen_on_test", ())
        ),
        aliases={str(new): str(old) for new, old in data.get("read_from", {}).items()},
        left_aside=tuple(map(str, data["left_aside"])),
        classes=tuple(map(str, data.get("known_classes") or data["classes"])),
        has_truth=bool(data["classes"]),
        prevalence=chosen.get("prevalence"),
        history=tuple(
            map(Month.from_dict, report.get("history") or _first_months(report, overall))
        ),
    )


def _bands(stored: dict[str, Any]) -> dict[str, Bands]:
    return {
        name: Bands(tuple(sorted(map(float, edges)))) for name, edges in stored.items() if edges
    }


def _segments(
    decisions: dict[str, Any],
) -> dict[tuple[str, str, str], tuple[Distribution, Estimate]]:
    return {
        (n, str(part["by"]), str(part["segment"])): (
            Distribution.from_dict(entry["scores"] | part["scores"], 0),
            _estimate(part["acted_on"]),
        )
        for n, entry in decisions.items()
        for part in entry.get("segments", ())
    }


def _first_months(report: dict[str, Any], overall: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A report without a history starts one with what it holds."""
    data, decisions = report["data"], report["decisions"]
    decision = decisions[0] if decisions else {"model": overall[0]["model"] if overall else ""}
    last = list(data.get("splits", {None: data}).values())[-1]
    month = {
        "file": data["file"],
        "rows": data.get(ALL_ROWS, last["rows"]),
        "results": headline_rows(overall, subject_of(decision)),
        "population_stability_index": 0.0,
        "reference": True,
        "estimated": not data["classes"],
        "policy": decision.get("rule", "the predicted class"),
        "fingerprint": data.get("sha256") or "",
        "scores": decision.get("scores"),
    }
    return [month]


def _mass(sizes: dict[str, Any]) -> float:
    return float(sizes.get("weight", sizes["rows"])) or math.nan


def _overall_rows(report: dict[str, Any], split: str | None) -> list[dict[str, Any]]:
    partial = set() if "labels" in TASKS[report["task"]].traits else {"class"}
    rows = [row for row in report["results"] if not row.keys() & results_table.PARTIAL]
    judgement = [row for row in rows if row.get("split") == split and not row.keys() & partial]
    counted = [r for r in rows if r.get("split") == ALL_ROWS and r.get("method") != "estimated"]
    return judgement + counted


def _held(checks: Iterable[dict[str, Any]]) -> dict[str, bool]:
    held: dict[str, bool] = {}
    for check in checks:
        held[subject_of(check)] = held.get(subject_of(check), True) and bool(check["passed"])
    return held


def _estimate(row: dict[str, Any]) -> Estimate:
    low, high = (None if row.get(end) is None else float(row[end]) for end in ("low", "high"))
    value = math.nan if row["value"] is None else float(row["value"])
    return Estimate(value, low, high, _text(row.get("method")), _text(row.get("reason")))


def _text(value: object) -> str | None:
    return None if value is None else str(value)
