"""How scores are spread, and how far two spreads are apart."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evalcore.design.cells import Cells
from evalcore.predictions import Array
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.sweep import Ranked, quantiles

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


@dataclass(frozen=True, eq=False)
class Scores:
    """Some rows' scores, whatever their truth. Higher means positive; times `sign`, they are on
    the file's own scale."""

    by_row: Array
    runs: tuple[Ranked, ...]  # the same in order, in any number of parts
    sign: int

    @classmethod
    def of(cls, analysis: ScoreAnalysis) -> "Scores":
        return cls(analysis.detector.scores, analysis.sweep.sides, analysis.detector.sign)

    @property
    def total(self) -> float:
        return sum(run.total for run in self.runs)

    @property
    def cases(self) -> float:
        return Cells.joined(*(run.cells(np.empty(0)) for run in self.runs)).units

    @cached_property
    def tenths(self) -> Array:
        cuts = np.unique(quantiles(self.runs, _TENTHS) * self.sign + 0.0)
        return cuts[np.isfinite(cuts)]


def _with_ties_apart(scores: Scores) -> Array:
    """A score that a tenth of the rows share gets a bin of its own, by a cut at the next lower."""
    cuts, sign = scores.tenths, scores.sign
    ties = sum(run.at_least(cuts * sign) - run.above(cuts * sign) for run in scores.runs)
    for tied in cuts[ties >= 0.1 * scores.total]:
        own = np.concatenate([run.distinct * sign for run in scores.runs])
        cuts = np.append(cuts, own.max(where=own < tied, initial=-np.inf))
    return np.unique(cuts[np.isfinite(cuts)])


def distribution(scores: Scores, cuts: ArrayLike | None = None) -> Distribution:
    """Without cuts, the scores' own tenths."""
    edges = _with_ties_apart(scores) if cuts is None else np.asarray(cuts, float)
    if scores.sign > 0:
        below = scores.total - sum(run.above(edges) for run in scores.runs)
    else:
        below = sum(run.at_least(-edges) for run in scores.runs)
    shares = np.diff(below, prepend=0, append=scores.total) / scores.total
    return Distribution(tuple(edges.tolist()), tuple(shares.tolist()), scores.cases)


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
