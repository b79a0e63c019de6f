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
    from scipy.special import betainc, betaincinv, expit, logit  # slow to import

    # The axes are: whether the unseen case is a hit, the lower and the upper limit, and the cells.
    # The upper limit of the hits is the lower one of the misses.
    mass, squares, unseen = (
        np.array([getattr(hits, name), getattr(misses, name)])
        for name in ("mass", "squares", "unseen")
    )
    extra = unseen * (np.eye(2)[..., None] + 1e-12) + 1e-100
    mass, squares = mass + extra, squares + extra * unseen + 1e-200
    own, scale = mass**2 / squares, np.log(squares / mass)
    other, shift = own[:, ::-1], scale - scale[:, ::-1]

    def earliest(chance: float) -> Array:
        """In log odds, where the first of the two halves has this much below it."""
        return (logit(betaincinv(own, other, chance)) + shift).min(axis=0).clip(-32, 32)

    def excess(log_odds: Array) -> Array:
        return np.log(betainc(own, other, expit(log_odds - shift)).mean(axis=0) / 0.025 + 1e-300)

    # The limit lies between these two, where the logarithm of the tail is nearly straight.
    near, far = earliest(0.025), earliest(0.05)
    under, over = excess(near), excess(far)
    for _ in range(3):
        part = np.divide(under, under - over, out=np.zeros(under.shape), where=under < over)
        limit = near + part.clip(0, 1) * (far - near)
        is_under = (found := excess(limit)) < 0
        near, under = np.where(is_under, limit, near), np.where(is_under, found, under)
        far, over = np.where(is_under, far, limit), np.where(is_under, over, found)
    return expit(limit[0]), expit(-limit[1])
