"""One sort, from which the exact counts at every threshold follow."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from evalcore.design.cells import Cells
from evalcore.design.rows import Design
from evalcore.predictions import Array

NOBODY = float("nan")  # no score reaches this threshold, not even an infinite one
_PICKED_AT_ONCE = 2**16
_WORTH_A_THREAD = 500_000  # rows


@dataclass(frozen=True, eq=False)
class Ranked:
    """One class's scores in rising order, with their weights if they have any."""

    scores: Array
    design: Design

    @classmethod
    def of(cls, scores: Array, design: Design, rows: Array) -> "Ranked":
        if design.mass is None and design.cluster is None:
            chosen = _picked(scores, rows)
            _sort(chosen, in_halves=len(chosen) > max(0.7 * len(scores), _WORTH_A_THREAD))
            return cls(chosen, design)
        positions = np.flatnonzero(rows if design.mass is None else rows & (design.mass > 0))
        positions = positions[np.argsort(scores[positions])]
        return cls(scores[positions], design.take(positions))

    @cached_property
    def total(self) -> float:
        return float(self.mass_from(np.array(0)))

    @cached_property
    def starts(self) -> Array:
        """Whether each score differs from the one before."""
        return _run_starts(self.scores)

    @cached_property
    def distinct_count(self) -> int:
        return int(np.count_nonzero(self.starts))

    @property
    def distinct(self) -> Array:
        tied = self.distinct_count < len(self.scores)
        return self.scores[self.starts] if tied else self.scores

    @cached_property
    def merged(self) -> tuple[Array, Array | None]:
        """The scores and their masses, for sums. Where most are tied, each score stands once."""
        if self.distinct_count > len(self.scores) / 4:
            return self.scores, self.design.mass
        starts, mass = np.flatnonzero(self.starts), self.design.mass
        if mass is None or not len(starts):
            return self.scores[starts], np.diff(starts, append=len(self.scores)).astype(float)
        return self.scores[starts], np.add.reduceat(mass, starts)

    def mass_from(self, start: Array) -> Array:
        """The mass of the scores from these places upwards."""
        if self.design.mass is None:
            return np.subtract(len(self.scores), start, dtype=float)
        return self._tails[start]

    def at_least(self, thresholds: ArrayLike) -> Array:
        return self.mass_from(self._places(thresholds))

    def above(self, thresholds: ArrayLike) -> Array:
        return self.mass_from(np.searchsorted(self.scores, np.asarray(thresholds), "right"))

    def below(self, thresholds: ArrayLike) -> Array:
        """Summed from the bottom: the total less the rest would lose small weights."""
        places = self._places(thresholds)
        return places.astype(float) if self.design.mass is None else self._heads[places]

    def cells(self, cuts: Array) -> Cells:
        """The rows from each falling cut up to the one before, and then those below them all."""
        starts = np.append(0, self._places(cuts)[::-1])
        sizes = np.diff(starts, append=len(self.scores))
        return Cells.of_runs(self.design, sizes).take(slice(None, None, -1))

    @cached_property
    def _heads(self) -> Array:
        return np.append(0.0, np.cumsum(np.asarray(self.design.mass)))

    def score_at(self, mass_from_top: Array) -> Array:
        """The highest threshold that takes in at least this much mass."""
        if self.design.mass is None:
            places = len(self.scores) - np.ceil(mass_from_top).astype(int)
        else:
            places = len(self.scores) - np.searchsorted(self._tails[::-1], mass_from_top)
        return self.scores[places.clip(0, len(self.scores) - 1)]

    def landmarks(self, most: int) -> Array:
        """Falling distinct scores: all if few, else evenly spread and denser at the ends."""
        if not len(self.scores):
            return self.scores
        if self.distinct_count <= most:
            return self.distinct[::-1]
        cases = self.total / self.design.typical_weight
        ends = np.geomspace(0.5 / cases, 0.1, most // 5)
        shares = np.concatenate([ends, np.linspace(0, 1, most - 2 * len(ends)), 1 - ends])
        return np.unique(self.score_at(shares * self.total))[::-1]

    def _places(self, thresholds: ArrayLike) -> Array:
        return np.searchsorted(self.scores, np.asarray(thresholds))

    @cached_property
    def _tails(self) -> Array:
        return np.append(np.cumsum(np.asarray(self.design.mass)[::-1])[::-1], 0.0)


@dataclass(frozen=True, eq=False)
class Steps:
    """Falling thresholds, starting with "flag nobody", and what each one flags."""

    thresholds: Array
    tp: Array
    fp: Array


@dataclass(frozen=True, eq=False)
class Corners(Steps):
    """The steps at the positives' scores. Only there does recall move, so they fix both curves."""

    fp_above: Array  # the negatives strictly above each threshold; the rest of `fp` ties with it


@dataclass(frozen=True, eq=False)
class Sweep:
    positives: Ranked
    negatives: Ranked
    # The rows as they are, if these are weighted to another prevalence.
    sample: "Sweep | None" = field(default=None, kw_only=True)

    @classmethod
    def of(cls, actual: Array, scores: Array, design: Design) -> "Sweep":
        sides = partial(Ranked.of, scores, design), (actual, ~actual)
        if len(scores) < _WORTH_A_THREAD:
            return cls(*map(*sides))
        with ThreadPoolExecutor(2) as pool:
            return cls(*pool.map(*sides))

    @property
    def total(self) -> float:
        return self.positives.total + self.negatives.total

    @property
    def has_both(self) -> bool:
        return self.positives.total > 0 and self.negatives.total > 0

    @property
    def sides(self) -> tuple[Ranked, Ranked]:
        return self.positives, self.negatives

    @property
    def weighted(self) -> bool:
        return self.positives.design.weight is not None

    def at(self, thresholds: ArrayLike) -> Steps:
        thresholds = np.asarray(thresholds, float)
        return Steps(
            thresholds, self.positives.at_least(thresholds), self.negatives.at_least(thresholds)
        )

    def rows_from(self, thresholds: Array) -> Array:
        """How many rows reach each, whatever they stand for."""
        one, other = (len(s.scores) - np.searchsorted(s.scores, thresholds) for s in self.sides)
        return one + other

    def cells(self, cuts: Array) -> Cells:
        """The positives' cells, and then the negatives'."""
        positives, negatives = (side.cells(cuts) for side in self.sides)
        return Cells.of_classes(positives, negatives, self.positives.design)

    @property
    def clustered(self) -> bool:
        return self.positives.design.cluster is not None

    @cached_property
    def corners(self) -> Corners:
        positives, negatives = self.positives, self.negatives
        rising = np.append(positives.distinct, NOBODY)
        tp = positives.mass_from(np.flatnonzero(np.append(positives.starts, True)))
        fp, tied = np.empty(len(rising)), np.zeros(len(rising), bool)
        for block, places in _merged(negatives.scores, rising):
            fp[block] = negatives.mass_from(places)
            if len(negatives.scores):
                tied[block] = negatives.scores.take(places, mode="clip") == rising[block]
        fp_above = fp.copy() if tied.any() else fp
        fp_above[tied] = negatives.above(rising[tied])
        return Corners(rising[::-1], tp[::-1], fp[::-1], fp_above[::-1])

    @cached_property
    def every(self) -> Steps:
        """A step for every distinct score."""
        return self.down_to(-np.inf)

    @cached_property
    def taken(self) -> Array:
        """The mass that each of those flags."""
        return self.every.tp + self.every.fp

    def down_to(self, lowest: float) -> Steps:
        each = (side.distinct if lowest == -np.inf else side.scores for side in self.sides)
        scores = np.concatenate([rising[np.searchsorted(rising, lowest) :] for rising in each])
        scores.sort(kind="stable")  # two sorted runs, so this only merges them
        rising = np.append(scores[_run_starts(scores)], NOBODY)
        tp, fp = np.empty((2, len(rising)))
        for side, mass in ((self.positives, tp), (self.negatives, fp)):
            for block, places in _merged(side.scores, rising):
                mass[block] = side.mass_from(places)
        return Steps(rising[::-1], tp[::-1], fp[::-1])

    def quantiles(self, shares: Array) -> Array:
        """The lowest scores with at least these shares of the mass at or below them."""
        if sum(len(side.scores) for side in self.sides) < 20_000:  # then a search is the slower way
            steps, wanted = self.every, shares * self.total * (1 - 1e-13)
            places = np.searchsorted(self.total - (steps.tp + steps.fp)[-2::-1], wanted)
            return np.append(steps.thresholds[:0:-1], np.inf)[places]
        return quantiles(self.sides, shares)

    def finite_range(self) -> tuple[float, float]:
        ends: list[float] = []
        for side in self.sides:
            first, last = (
                np.searchsorted(side.scores, -np.inf, "right"),
                np.searchsorted(side.scores, np.inf),
            )
            ends += [side.scores[first], side.scores[last - 1]] if first < last else []
        return (float(min(ends)), float(max(ends))) if ends else (0.0, 0.0)


def quantiles(runs: Sequence[Ranked], shares: Array) -> Array:
    """Of all these scores together, by a binary search in each run."""
    total, lowest = sum(run.total for run in runs), np.full(len(shares), np.inf)
    for run in (run for run in runs if len(run.scores)):
        size = len(run.scores)
        low, high = np.zeros(len(shares), int), np.full(len(shares), size)
        for _ in range(size.bit_length()):
            middle = (low + high) // 2
            score = run.scores.take(middle, mode="clip")
            enough = total - sum(r.above(score) for r in runs) >= shares * total * (1 - 1e-13)
            low = np.where(enough, low, np.minimum(middle + 1, high))
            high = np.where(enough, middle, high)
        lowest = np.fmin(lowest, np.where(low < size, run.scores.take(low, mode="clip"), np.inf))
    return lowest


def _sort(scores: Array, in_halves: bool) -> None:
    """In place, which is several times as fast as an argsort. A class that has most of the rows
    takes the core that the other class leaves idle."""
    if not in_halves:
        scores.sort()
        return
    scores.partition(len(scores) // 2)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(np.ndarray.sort, np.split(scores, [len(scores) // 2])))


def _run_starts(rising: Array) -> Array:
    starts = np.ones(len(rising), bool)
    np.not_equal(rising[1:], rising[:-1], out=starts[1:])
    return starts


def _merged(haystack: Array, needles: Array) -> Iterator[tuple[slice, Array]]:
    """`searchsorted` for rising needles, a block at a time so that each search stays in cache."""
    size = 4096
    bounds = np.append(np.searchsorted(haystack, needles[::size]), len(haystack)).tolist()
    for i, start in enumerate(range(0, len(needles), size)):
        block = slice(start, start + size)
        yield block, haystack[bounds[i] : bounds[i + 1]].searchsorted(needles[block]) + bounds[i]


def _picked(scores: Array, rows: Array) -> Array:
    """A block at a time, since `compress` first lists every position that it will take."""
    picked, filled = np.empty(np.count_nonzero(rows), scores.dtype), 0
    for start in range(0, len(rows), _PICKED_AT_ONCE):
        block = slice(start, start + _PICKED_AT_ONCE)
        part = np.compress(rows[block], scores[block])
        picked[filled : filled + len(part)] = part
        filled += len(part)
    return picked
