"""Groups of rows with more errors than their actual classes explain."""

import itertools
import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np

from evalcore.design.cells import Cells
from evalcore.design.rows import Design
from evalcore.design.variance import robust_z
from evalcore.predictions import Array

FEWEST_ROWS = 10
_LARGEST_SHARE, _LEAST_RATIO = 0.7, 1.1  # of all rows; and of the errors to those expected
_MOST_STRATA, _MOST_RETESTED, _MOST_FOUND = 64, 150, 8
_ADDS = 3.5  # the z by which a pair must stand out within each of its two parents


@dataclass(frozen=True, eq=False)
class Feature:
    """A column as a few codes, and the sets of them that a slice may ask for."""

    name: str
    codes: Array
    sets: Array  # a row for each set, with a 1 for each code in it
    meanings: tuple[dict[str, Any], ...]  # of each set


@dataclass(frozen=True, eq=False)
class Slice:
    where: tuple[tuple[Feature, int], ...]
    rows: float = 0
    errors: float = 0
    expected: float = 0
    p_adjusted: float = 1

    @property
    def mask(self) -> Array:
        return np.logical_and.reduce([(f.sets[place] > 0)[f.codes] for f, place in self.where])


@dataclass(frozen=True, eq=False)
class Search:
    slices: tuple[Slice, ...]  # the worst first
    tried: int
    columns: tuple[str, ...]
    errors: float


def search(features: list[Feature], wrong: Array, classes: Array, design: Design) -> Search:
    """Every set of each column, and every pair of them, is counted from one table for each pair of
    columns."""
    names, (count, unit) = tuple(f.name for f in features), _in_equal_cases(wrong, design)
    outcomes = _strata(wrong, classes, count) * 2 + wrong
    size = int(outcomes.max(initial=0)) // 2 * 2 + 2
    whole = np.bincount(outcomes, count, size)
    errors, terms = float(whole[1::2].sum()) * unit, _terms(whole)
    if not features or not (whole @ terms)[3]:
        return Search((), 0, names, errors)
    tried, candidates, alone = 0, [], {}
    # Small integers keep each pass over the rows in the cache.
    kind = np.min_scalar_type(max(f.sets.shape[1] for f in features) ** 2 * size)
    inner = {f: (f.codes.astype(kind) * size + outcomes).astype(kind) for f in features}
    for one in features:
        table = np.bincount(inner[one], count, one.sets.shape[1] * size).reshape(-1, size)
        alone[one] = _excess(one.sets @ table @ terms, whole @ terms)
        tried += int(np.isfinite(alone[one]).sum())
        candidates += [(z, Slice(((one, i),))) for i, z in enumerate(alone[one].tolist()) if z > 2]
    for one, other in itertools.combinations(features, 2):
        width = other.sets.shape[1] * size
        joint = one.codes * kind.type(width) + inner[other]
        table = np.bincount(joint, count, one.sets.shape[1] * width).reshape(-1, size) @ terms
        sums = (one.sets @ table.reshape(one.sets.shape[1], -1)).reshape(len(one.sets), -1, 4)
        z = _excess(other.sets @ sums, whole @ terms)
        tried += int(np.isfinite(z).sum())
        z[z <= np.maximum(alone[one][:, None], alone[other])] = -np.inf
        for place in np.argsort(-z, axis=None)[:3].tolist() if z.max() > 3 else ():
            i, j = divmod(place, z.shape[1])
            candidates.append((float(z[i, j]), Slice(((one, i), (other, j)))))
    bar = -NormalDist().inv_cdf(0.05 / max(tried, 1))
    likely = [candidate for z, candidate in sorted(candidates, key=lambda c: -c[0]) if z > bar]
    found = _distinct(likely[:_MOST_RETESTED], outcomes, count, design, tried)
    by_weight = (
        replace(s, rows=s.rows * unit, errors=s.errors * unit, expected=s.expected * unit)
        for s in found
    )
    return Search(tuple(by_weight), tried, names, errors)


def _in_equal_cases(wrong: Array, design: Design) -> tuple[Array | None, float]:
    """Each row's mass as a number of cases that weigh as much as an error does, and that weight."""
    if design.weight is None:
        return design.count, 1.0
    unit = Cells.of(design, wrong, 2).weights[1] or design.typical_weight
    return np.asarray(design.mass) / unit, float(unit)


def _strata(wrong: Array, classes: Array, count: Array | None) -> Array:
    """The classes themselves or, of many, those with like rates of error together."""
    sizes = np.bincount(classes, count)
    rates = np.bincount(classes, wrong if count is None else wrong * count) / sizes.clip(1)
    order = np.flatnonzero(sizes)[np.argsort(rates[sizes > 0], kind="stable")]
    codes = np.zeros(len(sizes), np.int16)
    codes[order] = np.arange(len(order)) * min(len(order), _MOST_STRATA) // len(order)
    return codes[classes]


def _terms(whole: Array) -> Array:
    """What a row of each stratum and outcome adds to the rows, errors, expectation and variance."""
    rate = np.repeat(whole[1::2] / (whole[::2] + whole[1::2]).clip(1), 2)
    return np.column_stack([np.ones(len(rate)), np.arange(len(rate)) % 2, rate, rate * (1 - rate)])


def _excess(sums: Array, whole: Array, largest: float = _LARGEST_SHARE) -> Array:
    """A z from the likelihood ratio of a binomial with this mean and variance, which holds far out
    in the tail and for a few expected errors. It is -inf for a slice that isn't tried."""
    rows, errors, expected, variance = np.moveaxis(sums, -1, 0)
    tried = (
        (rows >= FEWEST_ROWS)
        & (rows <= largest * whole[0])
        & (variance > 1e-9)
        & (variance < whole[3] - 1e-9)
    )
    z = np.where(tried, 0.0, -np.inf)
    raised = tried & (errors - 0.5 > expected) & (errors >= _LEAST_RATIO * expected)
    seen, mean, spread = errors[raised] - 0.5, expected[raised], variance[raised]
    cases = np.maximum(mean**2 / np.maximum(mean - spread, 1e-9), seen + 0.5)
    gain = seen * np.log(seen / mean) + (cases - seen) * np.log1p((mean - seen) / (cases - mean))
    # The expectation comes from these rows too, which leaves less to chance.
    z[raised] = np.sqrt(2 * gain.clip(0) / (1 - spread / whole[3]))
    return z


def _distinct(
    likely: list[Slice], outcomes: Array, count: Array | None, design: Design, tried: int
) -> tuple[Slice, ...]:
    """Each must stand out without the rows of those before it, and a pair within both parents."""
    size = int(outcomes.max()) // 2 * 2 + 2
    whole = np.bincount(outcomes, count, size)

    def counted(rows: Array) -> Array:
        return np.bincount(outcomes[rows], None if count is None else count[rows], size)

    def z_of(rows: Array, among: Array, largest: float = _LARGEST_SHARE) -> float:
        terms = _terms(among)
        z = float(_excess((counted(rows) @ terms)[None], among @ terms, largest)[0])
        if z <= 0 or (design.cluster is None and design.is_even):
            return z
        return min(z, robust_z((terms[:, 1] - terms[:, 2])[outcomes[rows]], design.take(rows)))

    found: list[Slice] = []
    free, rest = np.ones(len(outcomes), bool), whole
    for candidate in likely:
        mask = candidate.mask
        rows = np.flatnonzero(mask & free)
        if len(found) == _MOST_FOUND or _chance(z_of(rows, rest)) * tried >= 0.05:
            continue
        parents = [
            Slice((condition,)).mask & free
            for condition in candidate.where
            if len(candidate.where) > 1
        ]
        adjusted = _chance(z_of(np.flatnonzero(mask), whole)) * tried
        if adjusted < 0.05 and all(z_of(rows, counted(parent), 1) > _ADDS for parent in parents):
            mass, errors, expected, _ = (counted(mask) @ _terms(whole)).tolist()
            found.append(Slice(candidate.where, mass, errors, expected, adjusted))
            free &= ~mask
            rest = counted(free)
    return tuple(found)


def _chance(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2
