"""A report of an earlier release, as this one would have written it. Nothing else knows its age."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from evalcore.columns.predictions.truth import look_alikes
from evalcore.columns.roles import ROLES
from evalcore.evaluation.tasks import TASKS
from evalcore.io.cells.labels import key_of
from evalcore.io.cells.vocabulary import CELLS
from evalcore.options import EVERY_OTHER, ByHand, ForGoal, Settings, options_of, settings_from
from evalcore.parsing import Share, threshold_text
from evalcore.policy.families import Abstaining
from evalcore.policy.goals import rules_of
from evalcore.policy.recalibration import SUFFIX
from evalcore.policy.storage import restored
from evalcore.report.json_format import subject_of

Report = dict[str, Any]


def upgraded(report: Report) -> Report:
    """In place."""
    if "policies" not in report:
        for step in (
            _with_raw_scores,
            _with_whole_policies,
            _with_whole_pins,
            _with_shares,
            _without_defaults,
            _with_the_samples_goal,
        ):
            step(report)
    _with_originals(report)
    return report


def _with_originals(report: Report) -> None:
    """Only its name said which model a recalibrated one came from."""
    dashboard = report.get("dashboard", {})
    policies = chain(
        report["policies"],
        dashboard.get("pins", ()),
        *dashboard.get("seen_on_test", ()),
        filter(None, (month.get("whole_policy") for month in report.get("history") or ())),
    )
    for score in (policy["score"] for policy in policies):
        if score.get("recalibration"):
            score.setdefault("original", score["name"].removesuffix(SUFFIX))


def _with_raw_scores(report: Report) -> None:
    """The first release converted no scores, and listed no other columns."""
    if "left_aside" not in report["data"]:
        report["data"]["left_aside"] = []
        report["settings"].setdefault("score_kind", "raw")
        report["settings"]["ignore_column"] = [EVERY_OTHER]


def _with_whole_policies(report: Report) -> None:
    """A policy was spread over its decision, the settings and the data."""
    columns = _model_columns(report)
    plain = "abstain" if TASKS[report["task"]].family is Abstaining else "threshold"
    report["policies"] = []
    for decision in report["decisions"]:
        if "frozen" not in decision:
            continue
        rule = dict(decision.get("policy") or {"kind": plain, "threshold": decision["frozen"]})
        name = subject_of(decision)
        score = {
            "name": name,
            "positive": decision.get("class") or report["data"]["positive"],
            "columns": columns,
            "original": name.removesuffix(SUFFIX) if "recalibration" in rule else None,
            "recalibration": rule.pop("recalibration", None),
            "scale_by": rule.pop("scale_by", None),
            "source": report["data"].get("read_from", {}).get(name.removesuffix(SUFFIX)),
            "kind": decision["score_kind"],
            "extremes": _extremes(report, decision),
        }
        report["policies"].append(rule | {"score": score})


def _extremes(report: Report, decision: dict[str, Any]) -> list[float] | None:
    """Only the deciles were kept, and those of a recalibrated model are its plain one's."""
    by_name = {subject_of(entry): entry for entry in report["decisions"]}
    plain = by_name.get(subject_of(decision).removesuffix(SUFFIX), decision)
    rule = plain.get("policy", {})
    method, _, numbers = rule.get("recalibration", "").partition(":")
    if method == "platt":
        return [-1.0, 1.0]
    if method == "isotonic":
        corners = [float(number) for number in numbers.split(",")]
        ends = [corners[0], corners[len(corners) // 2 - 1]]
        return None if 0 <= ends[0] <= ends[1] <= 1 else ends
    if plain["score_kind"] == "probability" or "scale_by" in rule:
        return None
    cuts = plain["scores"]["cuts"] or [0.0]
    return [min(cuts), max(cuts)]


def _model_columns(report: Report) -> dict[str, Any]:
    """What was said of a column of a joined file is said of the model that it became."""
    columns = settings_from(report["settings"]).columns
    sources = report["data"].get("read_from", {})

    def with_models(names: tuple[str, ...]) -> list[str]:
        return [*names, *(model for model, source in sources.items() if source in names)]

    columns = replace(
        columns,
        lower_is_positive=with_models(columns.lower_is_positive),
        of_other_class=with_models(columns.of_other_class),
    )
    return options_of(Settings().with_parts(columns))


def _with_whole_pins(report: Report) -> None:
    """Pins, and the policies that were seen on the test rows, were kept as options."""
    if dashboard := report.get("dashboard"):
        dashboard["pins"] = [p for pin in dashboard.get("pins", ()) for p in _policies(report, pin)]
        seen = (list(_policies(report, options)) for options in dashboard.get("seen_on_test", ()))
        dashboard["seen_on_test"] = list(filter(None, seen))


def _policies(report: Report, options: dict[str, Any]) -> Iterator[dict[str, Any]]:
    settings = settings_from(options)
    uppers, lowers = settings.fixed, dict(settings.lower_threshold)
    for score in (policy["score"] for policy in report["policies"]):
        name = score["name"]
        if settings.per_class:
            by_class = {
                label: threshold_text(t) for label, t in uppers.items() if label is not None
            }
            yield {"kind": "per_class", "thresholds": by_class, "score": score}
        elif (upper := uppers.get(name, uppers.get(None))) is not None:
            kind = "abstain" if score["positive"] is None else "threshold"
            rule = {"kind": kind, "threshold": threshold_text(upper)}
            if name in lowers:
                rule |= {"kind": "band", "lower_threshold": threshold_text(lowers[name])}
            yield rule | {"score": score}


def _with_shares(report: Report) -> None:
    """A typed threshold within 0 and 1 meant a probability, whatever the column's own scale."""
    options, settings = report["settings"], settings_from(report["settings"])
    if settings.scale_by or not any(restored(p).score.converted_from for p in report["policies"]):
        return

    def as_share(value: float) -> float:
        return Share(value) if 0 <= value <= 1 else value

    for option in ("threshold", "lower_threshold"):
        options[option] = [(name, as_share(value)) for name, value in getattr(settings, option)]
    if settings.min_confidence is not None:
        options["min_confidence"] = as_share(settings.min_confidence)


def _without_defaults(report: Report) -> None:
    """Nothing was applied unasked, and nothing was asked about gaps or odd values."""
    options, data = report["settings"], report["data"]
    named = {str(options.get(option)).casefold() for option in ROLES}
    options.setdefault(
        "ignore_column", [n for n in data["left_aside"] if n.casefold() not in named]
    )
    if data["rows_dropped"] or any(f["code"] == "rows_unmatched" for f in report["findings"]):
        options.setdefault("no_prediction", "drop")
    classes = list(data["classes"]) if len(options.get("truth", ())) == 1 else []
    marks = CELLS["ignore"] | CELLS["placeholder"]
    odd = [c for c in classes if key_of(c) in marks or (data["positive"] and len(classes) > 2)]
    options["map_truth"] = {label: label for label in (*odd, *chain(*look_alikes(classes)))}
    if "score_kind" not in options:
        # An expected loss was of that kind too, though its column holds probabilities.
        own = (d for d in report["decisions"] if "scale_by" not in d.get("policy", {}))
        decisions = (d["model"] for d in own if d["score_kind"] == "decision")
        options["score_kind"] = [
            f"{name}=decision" for name in decisions if name in options.get("score", ())
        ]


def _with_the_samples_goal(report: Report) -> None:
    """A goal read the sample's own figures. At the other prevalence it would choose anew, so the
    policies are held where they were."""
    options, settings = report["settings"], settings_from(report["settings"])
    if not settings.prevalence or not (settings.has_goal or settings.lower_subject_to):
        return
    first = next(iter(report["data"].get("splits", {"": report["data"]}).values()))
    chosen = {"subject_to": rules_of(settings), "rows": first.get("weight", first["rows"])}
    report.setdefault("earlier", {}).setdefault("chosen", chosen)
    for name in (*vars(ForGoal()), *vars(ByHand())):
        options.pop(name, None)
    options["policy"] = [
        json.dumps({**policy, "score": None, "model": policy["score"]["name"]})
        for policy in report["policies"]
    ]
