"""A threshold that was typed or dragged, with the score that it is meant for."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np

from evalcore import phrasing
from evalcore.evaluation.evaluation import Evaluation
from evalcore.policy.score import Score
from evalcore.stats.thresholds.stops import shortest_alike


@dataclass(frozen=True)
class Typed:
    score: Score
    file: str  # a model that is alone takes the name of its file once another joins it
    handle: str
    value: float

    def is_for(self, score: Score, file: str) -> bool:
        same_model = _names(self.score, self.file) & _names(score, file)
        return bool(same_model) and scale_of(self.score) == scale_of(score)

    def __str__(self) -> str:
        what = "lower threshold" if self.handle == "lower_threshold" else "threshold"
        return f"The {what} {phrasing.threshold(self.value)} for {phrasing.quoted(self.score.name)}"


def _names(score: Score, file: str) -> set[str]:
    own = (
        f"{score.model}/{score.source}" if score.source else f"{PurePath(file).stem}/{score.model}"
    )
    return {score.model, own}


def scale_of(score: Score) -> tuple[object, ...]:
    """What gives a number its meaning. A map that is fitted again is still the same scale."""
    method = score.recalibration and score.recalibration.method
    return score.looks_for, score.sign, score.turned, score.converted_from, score.scale_by, method


def file_of(evaluation: Evaluation) -> str:
    return next(iter(evaluation.dataset.files), evaluation.dataset.table.name)


def unrecalibrated(score: Score) -> Score:
    return replace(score, name=score.model, original=None, recalibration=None)


def by_handle(typed: Iterable[Typed], evaluation: Evaluation, name: str) -> dict[str, float]:
    """A recalibrated model takes over what was set before it, unless it has its own."""
    score, file = evaluation.scores[name], file_of(evaluation)
    own = {entry.handle: entry.value for entry in typed if entry.is_for(score, file)}
    if score.recalibration is None:
        return own
    plain = unrecalibrated(score)
    before = [e for e in typed if e.is_for(plain, file) and e.handle not in own]
    return {e.handle: _carried(e.value * plain.sign, evaluation, score) for e in before} | own


def _carried(cut: float, evaluation: Evaluation, score: Score) -> float:
    """The threshold that flags the same rows or, where the map ties or reorders them, the nearest
    number of rows."""
    dataset, sweep = evaluation.dataset, evaluation.choosing.analyses[score.name].sweep
    # A label's recalibrated score has taken the place of its own.
    rows = evaluation.choosing if score.model != score.name else dataset.underived
    if not math.isfinite(cut) or rows is None or score.recalibration is None:
        return cut
    mapped = score.recalibration(np.array([cut]))
    then, now = rows.analyses[score.model].sweep.at(np.array([cut])), sweep.at(mapped)
    wanted = then.tp + then.fp
    if not np.allclose(now.tp + now.fp, wanted):
        steps = sweep.every
        mapped = steps.thresholds[[np.abs(steps.tp + steps.fp - wanted).argmin()]]
    sweeps = [subset.analyses[score.name].sweep for subset in dataset.subsets]
    return float(shortest_alike(mapped, sweeps)[0])
