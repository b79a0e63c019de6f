"""The 95% limits of a share of cases."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evalcore.design.cells import Cells
from evalcore.design.rows import Array
from evalcore.design.variance import Z, critical, of_clusters


@dataclass(frozen=True, eq=False)
class Shares:
    value: Array  # NaN where there are no cases
    low: Array
    high: Array
    cases: Array  # how many independent rows of equal weight would say as much
    even: Array  # whether the limits are Wilson's; otherwise they are the gamma method's


def shares(hits: Cells, misses: Cells) -> Shares:
    """Cell by cell."""
    total = hits.mass + misses.mass
    with np.errstate(all="ignore"):
        value = hits.mass / total
        cases = _effective_cases(value, hits, misses)
    low, high = wilson_bounds(value, cases)
    even = _are_even(hits, misses)
    if not even.all():
        wide = _gamma_bounds(hits, misses)
        if hits.clustered:
            wide = np.fmin(wide[0], low), np.fmax(wide[1], high)
        low = np.where(even, low, np.minimum(wide[0], value))
        high = np.where(even, high, np.maximum(wide[1], value))
        with np.errstate(all="ignore"):
            cases = np.fmin(cases, total**2 / (hits.squares + misses.squares))
    return Shares(value, low, high, np.where(total > 0, cases, 0), even)


def cases_behind(expected: Array, hits: Cells, misses: Cells) -> Array:
    """For a test of each cell's share against an expected one. With unequal weights, the variance
    follows from that share too, since the heavy cases may not have been seen."""
    with np.errstate(all="ignore"):
        total = hits.mass + misses.mass
        seen = _effective_cases(hits.mass / total, hits, misses)
        if hits.unseen is None or misses.unseen is None:
            return seen
        cases = total / ((1 - expected) * hits.unseen + expected * misses.unseen)
    return np.fmin(cases, seen)


def wilson_bounds(share: Any, cases: Any) -> tuple[Array, Array]:
    with np.errstate(all="ignore"):
        pull = Z**2 / np.asarray(cases, float)
        centre = (share + pull / 2) / (1 + pull)
        half = np.sqrt(pull * np.abs(share * (1 - share)) + pull**2 / 4) / (1 + pull)
    return np.minimum(centre - half, share).clip(0, 1), np.maximum(centre + half, share).clip(0, 1)


def _effective_cases(share: Array, hits: Cells, misses: Cells) -> Array:
    """With clusters, Korn and Graubard's."""
    total = hits.mass + misses.mass
    spread = (1 - share) ** 2 * hits.squares + share**2 * misses.squares
    inside, binomial = (share > 1e-12) & (share < 1 - 1e-12), share * (1 - share)
    cases = total**2 * np.where(inside, binomial / spread, 1 / (hits.squares + misses.squares))
    if (clusters := Cells.joined(hits, misses).clusters if hits.clustered else None) is None:
        return cases
    own_hits, own_misses = np.hsplit(clusters, 2)
    totals = own_hits + own_misses
    moves = np.where(totals > 0, (own_hits - share * totals) / (total - totals), 0)
    variance, freedom = of_clusters(moves, np.count_nonzero(totals, axis=0) * 1.0)
    seen = np.fmin(binomial / variance * (Z / critical(freedom)) ** 2, cases)
    # At worst a cluster's rows all go one way, and at a rate of 0 or 1 nothing says otherwise.
    whole = total**2 / (totals**2).sum(axis=0)
    return np.where(inside & np.isfinite(variance), np.maximum(seen, np.minimum(whole, 1)), whole)


def _are_even(hits: Cells, misses: Cells) -> Array:
    if hits.unseen is None or misses.unseen is None:
        return np.ones(len(hits.mass), bool)
    lightest = np.fmin(*(np.where(c.mass > 0, c.weights, np.inf) for c in (hits, misses)))
    return np.maximum(hits.unseen, misses.unseen) <= lightest * (1 + 1e-9)


def _gamma_bounds(hits: Cells, misses: Cells) -> tuple[Array, Array]:
    """Hits and misses are gamma variates, and one unseen case is as likely a hit as a miss. With
    equal weights, this would be the mid-p Clopper-Pearson interval."""
    from scipy.special import betainc, expit  # slow to import

    def variate(cells: Cells, added: int) -> tuple[Array, Array]:
        """Its shape, and the logarithm of its scale."""
        extra = np.asarray(cells.unseen) * (added + 1e-12) + 1e-100
        mass, squares = (
            cells.mass + extra,
            cells.squares + extra * np.asarray(cells.unseen) + 1e-200,
        )
        return mass**2 / squares, np.log(squares / mass)

    halves = [(*variate(hits, added), *variate(misses, 1 - added)) for added in (0, 1)]
    log_odds, step = np.zeros((2, len(hits.mass))), 16.0
    for _ in range(26):  # to a millionth, in log odds
        below = sum(betainc(a, b, expit(log_odds - s + t)) for a, s, b, t in halves) / 2
        log_odds += np.where(below < np.array([[0.025], [0.975]]), step, -step)
        step /= 2
    low, high = expit(log_odds)
    return low, high
