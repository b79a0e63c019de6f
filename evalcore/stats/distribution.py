"""How scores are spread, and how far two spreads are apart."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from evalcore.predictions import Array
from evalcore.stats.scores import ScoreAnalysis

_TENTHS = np.arange(1, 10) / 10


@dataclass(frozen=True)
class Distribution:
    """The shares of rows between cuts on the file's own scale; a score at a cut is below it."""

    cuts: tuple[float, ...]
    shares: tuple[float, ...]
    cases: float  # the effective sample size

    @classmethod
    def from_dict(cls, entry: dict[str, Any], rows: float) -> "Distribution":
        cuts, shares = (tuple(map(float, entry[key])) for key in ("cuts", "shares"))
        if len(shares) != len(cuts) + 1:
            raise ValueError
        return cls(cuts, shares, float(entry.get("cases", rows)))

    @property
    def is_one_bin(self) -> bool:
        """Then it can show no shift."""
        return sum(share > 0 for share in self.shares) < 2


def tenths(analysis: ScoreAnalysis) -> Array:
    cuts = np.unique(analysis.sweep.quantiles(_TENTHS) * analysis.detector.sign + 0.0)
    return cuts[np.isfinite(cuts)]


def _with_ties_apart(analysis: ScoreAnalysis, cuts: Array) -> Array:
    """A score that a tenth of the rows share gets a bin of its own, by a cut at the next lower."""
    sweep, sign = analysis.sweep, analysis.detector.sign
    ties = sum(side.at_least(cuts * sign) - side.above(cuts * sign) for side in sweep.sides)
    for tied in cuts[ties >= 0.1 * sweep.total]:
        own = np.concatenate([side.distinct * sign for side in sweep.sides])
        cuts = np.append(cuts, own.max(where=own < tied, initial=-np.inf))
    return np.unique(cuts[np.isfinite(cuts)])


def distribution(analysis: ScoreAnalysis, cuts: Array | None = None) -> Distribution:
    """Without cuts, the scores' own tenths."""
    sweep, sign = analysis.sweep, analysis.detector.sign
    cuts = _with_ties_apart(analysis, tenths(analysis)) if cuts is None else cuts
    if sign > 0:
        below = sweep.total - sum(side.above(cuts) for side in sweep.sides)
    else:
        below = sum(side.at_least(-cuts) for side in sweep.sides)
    shares = np.diff(below, prepend=0, append=sweep.total) / sweep.total
    cases = sweep.cells(np.empty(0)).units
    return Distribution(tuple(cuts.tolist()), tuple(shares.tolist()), cases)


def stability_index(then: Distribution, now: Distribution) -> float:
    """The population stability index: under 0.1 is usually read as steady, over 0.25 as a shift."""
    if then.is_one_bin and then.shares == now.shares:
        return math.nan
    before, after = (np.maximum(d.shares, 1e-4) for d in (then, now))
    return float(((after - before) * np.log(after / before)).sum())


def index_by_chance(then: Distribution, cases: float) -> float:
    """What chance alone seldom exceeds: about chi-squared over the sizes, so large on few rows."""
    freedom = max(len(then.cuts), 1)
    return (freedom + 3 * (2 * freedom) ** 0.5) * sum(1 / max(n, 1) for n in (then.cases, cases))
