"""Whether probabilities can be believed, and where acting on them pays."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from evalcore.analysis.intervals import Estimate
from evalcore.analysis.scores import ScoreAnalysis

Fault = Literal["high", "low", "extreme", "timid", "backwards"]


@dataclass(frozen=True)
class CalibrationVerdict:
    outcome: Literal["one_outcome", "off", "no_slope", "too_few", "sound"]
    said: float  # the mean probability
    happened: float  # the share of positives
    slope: Estimate
    faults: dict[Fault, bool]  # each, and whether it is slight


def calibration_verdict(analysis: ScoreAnalysis) -> CalibrationVerdict:
    bins = analysis.reliability[0]
    said, seen = (float(np.average(v, weights=bins.mass)) for v in (bins.predicted, bins.observed))
    intercept, slope = (analysis.calibration[f"calibration_{n}"] for n in ("intercept", "slope"))
    faults: dict[Fault, bool] = {}
    if intercept.excludes(0):
        faults["high" if intercept.value < 0 else "low"] = abs(intercept.value) < 0.1
    if slope.excludes(1):
        shape: Fault = "backwards" if slope.value < 0 else "extreme" if slope.value < 1 else "timid"
        faults[shape] = abs(slope.value - 1) < 0.1
    evidence = said, seen, slope, faults
    if not intercept.defined:
        return CalibrationVerdict("one_outcome", *evidence)
    if faults or not slope.defined:
        return CalibrationVerdict("off" if faults else "no_slope", *evidence)
    vague = intercept.low is None or intercept.high is None or intercept.high - intercept.low > 1
    return CalibrationVerdict("too_few" if vague else "sound", *evidence)


def useful_thresholds(analysis: ScoreAnalysis) -> tuple[float, float] | None:
    """The longest run in which the model's net benefit beats flagging everybody and nobody."""
    curve = analysis.decision_curve
    better = curve.model > np.maximum(curve.everybody, 0) + 1e-12
    runs = np.flatnonzero(np.diff(better, prepend=False, append=False)).reshape(-1, 2).tolist()
    if not runs:
        return None
    start, end = max(runs, key=lambda run: run[1] - run[0])
    return float(curve.thresholds[start]), float(curve.thresholds[end - 1])
