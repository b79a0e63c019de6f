"""Calibration of the probabilities?"""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from evalcore import phrasing
from evalcore.blocks import (
    Block,
    Chart,
    Charts,
    Section,
    Shown,
    Text,
    heading_for,
    metrics_across,
    metrics_down,
    scoped,
)
from evalcore.caching import cached
from evalcore.charts import probabilities
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.rows.subset import Subset
from evalcore.findings import Finding
from evalcore.phrasing import number, percent, quoted
from evalcore.stats.calibration import binned, logit
from evalcore.stats.intervals import Estimate
from evalcore.stats.scores import ScoreAnalysis
from evalcore.topics.registry import finds, section
from evalcore.topics.wording import titled, with_leads

_SHARE, _LARGE = 0.0125, 0.1  # a share with some to spare, since the checks are approximate
Fault = Literal["high", "low", "overconfident", "underconfident", "backwards"]
_MOST_DRAWN, _MOST_LISTED = 3, 40
_BRIEF = ("brier", "calibration_intercept", "calibration_slope", "ece")
_VERDICTS = {
    "one_outcome": "With a single outcome the probabilities can't be judged.",
    "slight": "The probabilities are measurably {faults}, but by too little to matter.",
    "hinted": (
        "The probabilities may be {faults}, though chance can explain that among the three checks "
        "made."
    ),
    "no_slope": "The probabilities' slope can't be judged, because {reason}.",
    "too_few": "These rows are too few to tell whether the probabilities are calibrated.",
    "sound": "The probabilities show no clear miscalibration.",
}
_FAULTS = {
    "high": "too high overall",
    "low": "too low overall",
    "overconfident": "overconfident (slope {})",
    "underconfident": "underconfident (slope {})",
    "backwards": "the wrong way round (slope {})",
}


@dataclass(frozen=True)
class Bend:
    """Rows whose share of positives is not what their probabilities say."""

    said: float
    happened: float
    mass: float


@dataclass(frozen=True)
class CalibrationVerdict:
    outcome: Literal["one_outcome", "off", "slight", "hinted", "no_slope", "too_few", "sound"]
    said: float  # the mean probability
    happened: float  # the share of positives
    slope: Estimate
    faults: tuple[Fault, ...] = ()
    bend: Bend | None = None


@cached()
def calibration_verdict(analysis: ScoreAnalysis) -> CalibrationVerdict:
    """Three checks share the 5%: the intercept, the slope, and every bin by itself. A fault counts
    only if it is both clear and large enough to matter."""
    bins = analysis.reliability
    said, seen = (float(np.average(v, weights=bins.mass)) for v in (bins.predicted, bins.observed))
    intercept, slope = (analysis.calibration[f"calibration_{n}"] for n in ("intercept", "slope"))
    evidence = said, seen, slope
    if not intercept.defined:
        return CalibrationVerdict("one_outcome", *evidence)
    hinted, clear, large = _faults(intercept, slope)
    bend, any_bin = _worst_bin(analysis, min(seen, 1 - seen))
    if large or bend:
        return CalibrationVerdict("off", *evidence, large, bend)
    if clear or any_bin:
        return CalibrationVerdict("slight", *evidence, clear)
    if hinted:
        return CalibrationVerdict("hinted", *evidence, hinted)
    if not slope.defined:
        return CalibrationVerdict("no_slope", *evidence)
    widths = [
        np.inf if e.low is None or e.high is None else e.high - e.low for e in (intercept, slope)
    ]
    vague = max(widths) > 0.7 or analysis.calibration["ece"].value > 0.05
    return CalibrationVerdict("too_few" if vague else "sound", *evidence)


def _faults(intercept: Estimate, slope: Estimate) -> list[tuple[Fault, ...]]:
    """Those that are hinted at; those of them that are clear; and those of these that are large."""
    shape: Fault = "overconfident" if slope.value < 1 else "underconfident"
    if slope.value < 0:
        shape = "backwards"
    level: Fault = "high" if intercept.value < 0 else "low"
    checks = {level: (intercept, 0), shape: (slope, 1)}
    hinted = tuple(fault for fault, (estimate, ideal) in checks.items() if estimate.excludes(ideal))
    clear = tuple(f for f in hinted if (checks[f][0].p_against(checks[f][1]) or 0) < _SHARE)
    large = tuple(f for f in clear if abs(checks[f][0].value - checks[f][1]) >= _LARGE)
    return [hinted, clear, large]


def _worst_bin(analysis: ScoreAnalysis, rarity: float) -> tuple[Bend | None, bool]:
    """Among tenths of the rows and tenths of the scale; and whether any bin is clearly off."""
    both = analysis.reliability, binned(analysis.of_probabilities.sweep, np.arange(1, 10) / 10)
    said, seen, cases, mass = (
        np.concatenate([getattr(bins, name) for bins in both])
        for name in ("predicted", "observed", "cases", "mass")
    )
    said, gap = said.clip(1e-9, 1 - 1e-9), np.abs(seen - said)
    # The likelihood ratio, half a case nearer, holds where a bin expects under one positive.
    near = (said + np.sign(seen - said) * np.maximum(gap - 0.5 / cases, 0)).clip(1e-12, 1 - 1e-12)
    surprise = (
        2 * cases * (near * np.log(near / said) + (1 - near) * np.log((1 - near) / (1 - said)))
    )
    clear = surprise > NormalDist().inv_cdf(_SHARE / 2 / len(said)) ** 2
    large = (
        clear & (np.abs(logit(seen) - logit(said)) >= 2 * _LARGE) & (gap >= min(0.02, rarity / 4))
    )
    worst = int(np.where(large, gap, 0).argmax())
    bend = Bend(float(said[worst]), float(seen[worst]), float(mass[worst]))
    return bend if large.any() else None, bool(clear.any())


def useful_thresholds(analysis: ScoreAnalysis) -> tuple[float, float] | None:
    """The longest run in which the model's net benefit beats flagging everybody and nobody."""
    curve = analysis.decision_curve
    better = curve.model > np.maximum(curve.everybody, 0) + 1e-12
    runs = np.flatnonzero(np.diff(better, prepend=False, append=False)).reshape(-1, 2).tolist()
    if not runs:
        return None
    start, end = max(runs, key=lambda run: run[1] - run[0])
    return float(curve.thresholds[start]), float(curve.thresholds[end - 1])


@section(70)
def believable(evaluation: Evaluation) -> Section:
    subset = evaluation.reported
    names = evaluation.deciding_first(n for n, a in subset.analyses.items() if a.has_probabilities)
    blocks: list[Block] = []
    if len(names) > _MOST_DRAWN or (names and "labels" in evaluation.traits):
        figures = {name: subset.analyses[name].calibration for name in names[:_MOST_LISTED]}
        blocks.append(metrics_across(evaluation.subject_noun.capitalize(), figures, _BRIEF))
        if len(names) > _MOST_LISTED:
            blocks.append(Text("The JSON report and the workbook have the others.", "aside"))
    else:
        for name in names:
            blocks += [*heading_for(name, names), verdict(subset, name)]
            blocks += evidence(evaluation, subset, name)
    title = titled("Calibration of the probabilities", subset)
    brief = "".join(
        f"for {quoted(name)}, " * (len(evaluation.subjects) > 1)
        + _in_brief(calibration_verdict(subset.analyses[name]))
        for name in names[:1]
    )
    shown: Shown = "asked" if evaluation.settings.recalibrate else "folded"
    return Section(title, scoped(blocks, evaluation.scope(subset)), brief, shown)


def _in_brief(judgement: CalibrationVerdict) -> str:
    if judgement.outcome == "off":
        return describe_faults(judgement) or "off in places"
    mild = {
        "slight": "off by too little to matter",
        "hinted": "no clear fault",
        "sound": "no clear fault",
    }
    return mild.get(judgement.outcome, "these rows can't tell")


def verdict(subset: Subset, name: str) -> Text:
    judgement = calibration_verdict(subset.analyses[name])
    if judgement.outcome == "off":
        lead = calibration_faults(judgement)
    else:
        lead = _VERDICTS[judgement.outcome].format(
            faults=describe_faults(judgement) or "off in places", reason=judgement.slope.reason
        )
    outcome = (
        "of the answers are right" if name in subset.classifiers else "of the rows are positive"
    )
    return Text(
        f"{lead} They average {percent(judgement.said)}, and {percent(judgement.happened)} "
        f"{outcome}.",
        "lead",
    )


def evidence(evaluation: Evaluation, subset: Subset, name: str) -> list[Block]:
    analysis, top_score = subset.analyses[name], name in subset.classifiers
    observed = "Share of answers that are right" if top_score else "Share that is positive"
    title = "Reliability of the top score" if top_score else "Reliability"
    before = subset.analyses[original] if (original := evaluation.original(name)) != name else None
    before = before if before and before.has_probabilities else None
    charts = [Chart(title, lambda: probabilities.reliability(analysis, observed, before))]
    remarks = (
        "A high ROC AUC only says that the order is good; it doesn't make a score of 0.8 mean 80%."
    )
    if name in evaluation.dataset.maps:
        unseen = evaluation.settings.calibration_map or subset is not evaluation.choosing
        remarks = (
            "The map was fitted to other rows than these."
            if unseen
            else "Each row is judged by a map that was fitted without its fold."
        )
    if not top_score and not evaluation.scores[name].scale_by:
        cut, useful = evaluation.choices[name].policy.mark, useful_thresholds(analysis)
        charts.append(Chart("Decision curve", lambda: probabilities.net_benefit(analysis, cut)))
        remarks += " On the decision curve for these rows, the model " + (
            "beats both flagging everybody and flagging nobody from {:g} to {:g}.".format(*useful)
            if useful
            else "never beats both flagging everybody and flagging nobody."
        )
    figures = metrics_down(
        {"Before": before.calibration, "After": analysis.calibration}
        if before
        else {"Value": analysis.calibration},
        evaluation.calibration_metrics,
    )
    return scoped([Charts(tuple(charts)), Text(remarks), figures], evaluation.scope(subset))


def why_not(analysis: ScoreAnalysis) -> str:
    if not analysis.has_scores:
        return "Calibration is about probabilities, and this model has only predicted classes."
    return (
        f"{quoted(analysis.name)} holds decision scores, not probabilities of the positive class. "
        "They rank rows, so the curves and the threshold apply, but they promise no percentage "
        "that could be checked. To get probabilities, recalibrate them."
    )


def describe_faults(verdict: CalibrationVerdict) -> str:
    return " and ".join(
        _FAULTS[fault].format(number(verdict.slope.value)) for fault in verdict.faults
    )


def calibration_faults(verdict: CalibrationVerdict) -> str:
    text, bend = (
        f"The probabilities are {describe_faults(verdict) or 'off in places'}",
        verdict.bend,
    )
    if bend is None:
        return f"{text}."
    return (
        f"{text}: where they say about {percent(bend.said)}, it is {percent(bend.happened)} of "
        f"{phrasing.counted(bend.mass, 'row')}."
    )


@finds(60)
def of_calibration(evaluation: Evaluation) -> Iterator[Finding]:
    analyses = evaluation.reported.analyses
    for name, lead in with_leads(evaluation.subjects):
        if name in analyses and analyses[name].calibration:
            judgement = calibration_verdict(analyses[name])
            if judgement.outcome == "off":
                area = analyses[name].ranking["roc_auc"]
                ranks = " They still rank the rows." * (area.value > 0.5 and area.excludes(0.5))
                message = f"{lead}{calibration_faults(judgement)}{ranks}"
                yield Finding("miscalibrated", message, "calibration", subject=name)
