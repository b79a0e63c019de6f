"""A policy in a JSON report, and back. All that it needs to decide a row is stored with it."""

from collections.abc import Mapping
from typing import Any

from evalcore.options import Columns, Settings, options_of
from evalcore.parsing import threshold_text
from evalcore.policy.choice import kind_named
from evalcore.policy.policy import Policy
from evalcore.policy.recalibration import Recalibration
from evalcore.policy.score import Score


def stored(policy: Policy) -> dict[str, Any]:
    score = policy.score
    reads = {
        "name": score.name,
        "positive": score.positive,
        "columns": options_of(Settings().with_parts(score.columns)),
        "recalibration": score.recalibration and str(score.recalibration),
        "original": score.original,
        "scale_by": score.scale_by,
        "source": score.source,
        "kind": score.kind,
        "extremes": score.extremes,
    }
    present = {key: value for key, value in reads.items() if value is not None}
    return {"kind": policy.kind, **policy.numbers(), "score": present}


def restored(entry: Mapping[str, Any]) -> Policy:
    reads = entry["score"]
    extremes, recalibration = reads.get("extremes"), reads.get("recalibration")
    score = Score(
        name=str(reads["name"]),
        positive=_text(reads.get("positive")),
        columns=Columns(**reads["columns"]),
        recalibration=Recalibration.parse(recalibration) if recalibration else None,
        original=_text(reads.get("original")),
        scale_by=_text(reads.get("scale_by")),
        source=_text(reads.get("source")),
        kind=reads["kind"],
        extremes=(float(extremes[0]), float(extremes[1])) if extremes else None,
    )
    return kind_named(entry["kind"]).from_numbers(score.trimmed(), entry).for_any_float()


def for_programs(policy: Policy) -> dict[str, Any]:
    """Its part of an entry of `decisions`, which other programs read."""
    score = policy.score
    if not policy.adjustable:
        return {}
    if policy.slides and len(policy.handles) == 1 and not (score.recalibration or score.scale_by):
        frozen = threshold_text(policy.threshold)
        return {"operator": policy.operator, "threshold": policy.threshold, "frozen": frozen}
    # A program that knows of one threshold on one column must fail here, not take a part for all.
    rule = {"kind": policy.kind, **policy.numbers()}
    if score.recalibration:
        rule["recalibration"] = str(score.recalibration)
    if score.scale_by:
        rule["scale_by"] = score.scale_by
    return {"frozen": "see policy", "policy": rule}


def _text(value: object) -> str | None:
    return None if value is None else str(value)
