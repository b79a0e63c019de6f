"""The sample drawn again, as its design would draw it."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from evalcore.design.cells import Cells
from evalcore.design.rows import Array, Design

RESAMPLES = 1000


@dataclass(frozen=True, eq=False)
class Replicates:
    """The masses of some cells in the sample, and then in each variant of it."""

    masses: Array
    units: float
    left_out: int = 0  # so many variants come first that each leave a cluster out
    method: str = "bootstrap"  # of the others


def replicates(cells: Cells, possible: Array | None = None, times: int = RESAMPLES) -> Replicates:
    """For an interval. A `possible` cell may hold a case that the sample happened to miss; a
    fraction there is its share of one such case."""
    if not cells.is_even:
        return _beside_the_sample(cells, _gamma(cells, times, possible), "gamma")
    if cells.clustered:
        return _beside_the_sample(cells, np.zeros((0, len(cells.mass))), "bootstrap")
    drawn = _bootstrap(cells if possible is None else cells.smoothed(possible), times)
    return _beside_the_sample(cells, drawn, "bootstrap")


def curve_replicates(cells: Cells) -> Replicates:
    """For the areas of a weighted sweep, whose cells are the positives' and then the negatives'."""
    return _beside_the_sample(cells, _of_a_curve(cells, RESAMPLES), "gamma")


def _beside_the_sample(cells: Cells, drawn: Array, method: str) -> Replicates:
    """With few clusters a bootstrap would be too narrow, so those get the jackknife."""
    jackknife = np.zeros((0, len(cells.mass)))
    if cells.clusters is not None:
        jackknife = (cells.mass - cells.clusters[cells.clusters.any(axis=1)]).clip(0)
    return Replicates(
        np.vstack([cells.mass, jackknife, drawn]), cells.units, len(jackknife), method
    )


def with_known_totals(again: Replicates, sides: Array, totals: Cells) -> Replicates:
    """Where every row's side is known, though few have a label, the sides' sizes vary only as
    those of all the rows do. `sides` has each cell's place in `totals`."""
    if again.left_out:
        return again  # the clusters' interval stays, and is the wider for it
    drawn = again.masses[1:]
    sizes = _gamma(replace(totals, seed=totals.seed + 1), len(drawn), None)[:, sides]
    own = (drawn @ (sides[:, None] == np.arange(len(totals.mass))))[:, sides]
    scaled = np.divide(drawn * sizes, own, out=np.zeros(drawn.shape), where=own > 0)
    return replace(again, masses=np.vstack([again.masses[0], scaled]), method="stratified")


def draws(cells: Cells, times: int, of_a_curve: bool = False) -> Array:
    """Whole samples, on which a curve can be drawn or a threshold chosen again."""
    if cells.clusters is not None and cells.mass.any():
        clusters = cells.clusters[cells.clusters.any(axis=1)]
        even = np.full(len(clusters), 1 / len(clusters))
        picks = np.random.default_rng(cells.seed).multinomial(len(clusters), even, times)
        return picks.astype(float) @ clusters
    return (
        _of_a_curve(cells, times) if of_a_curve and not cells.is_even else _bootstrap(cells, times)
    )


def _of_a_curve(cells: Cells, times: int) -> Array:
    """Gamma variates, with half of an unseen case in each class. It lies where it would
    change the curve: a positive among the negatives, and a negative above all that were seen."""
    drawn, random = _gamma_variates(cells, times), np.random.default_rng([cells.seed, 1])
    positives, negatives = cells.mass.reshape(2, -1)
    top = positives * (negatives.cumsum() <= 0)
    for side, among in enumerate((negatives, top if top.any() else positives)):
        places = np.searchsorted(among.cumsum(), random.random(times) * among.sum())
        places = places.clip(max=len(among) - 1) + side * len(among)
        half = random.standard_gamma(0.5, times)
        drawn[np.arange(times), places] += half * np.asarray(cells.unseen)[places]
    return _as_large_as(cells, drawn)


def with_twins(cells: Cells, positive: Array, chance: Array, design: Design) -> tuple[Cells, Array]:
    """These cells, and then an empty one of the other class for each; and where one more case of
    each class is possible. `chance` is that of the other class in each cell."""
    empty = np.zeros(len(positive))
    weight = cells.weights * np.where(positive, 1 / design.class_ratio, design.class_ratio)
    clusters = None if cells.clusters is None else np.zeros_like(cells.clusters)
    variance = cells.mass * chance * weight
    of_its_class = np.bincount(positive, variance, 2)[positive * 1]
    possible = np.divide(variance, of_its_class, out=empty.copy(), where=of_its_class > 0)
    twins = Cells(empty, empty, clusters, weight, cells.seed)
    return Cells.joined(cells, twins), np.append(empty, possible)


def _bootstrap(cells: Cells, times: int) -> Array:
    """Resampling the rows without visiting them. A weighted cell is drawn as the number of equal
    rows with the same mass and sum of squares, so scaling the weights changes nothing."""
    held, drawn = np.flatnonzero(cells.mass > 0), np.zeros((times, len(cells.mass)))
    if not len(held):
        return drawn
    weight = cells.weights[held]
    cases = cells.mass[held] / weight
    size, shares = max(round(cases.sum()), 1), np.round(cases, 9) / np.round(cases, 9).sum()
    picks = np.random.default_rng(cells.seed).multinomial(size, shares, times)
    drawn[:, held] = picks * (weight * cases.sum() / size)
    return drawn


def _gamma(cells: Cells, times: int, possible: Array | None) -> Array:
    """Fay and Feuer's interval, cell by cell. In place of their whole unseen case at one end, each
    draw has half of one, as Jeffreys' prior gives it."""
    drawn, size = _gamma_variates(cells, times), len(cells.mass)
    if possible is not None and cells.unseen is not None:
        uniform, extra = (v[:, :size] for v in _noise(cells.seed, times, size // 64 + 1)[1:])
        drawn += (uniform < possible) * extra * cells.unseen
    return _as_large_as(cells, drawn)


def _gamma_variates(cells: Cells, times: int) -> Array:
    """With each cell's own mean and variance: Wilson and Hilferty's cube of a normal variate, which
    is close from one case up."""
    weights, size = cells.weights, len(cells.mass)
    ninth = np.divide(weights, 9 * cells.mass, out=np.zeros(size), where=weights > 0).round(9)
    root = _noise(cells.seed, times, size // 64 + 1)[0][:, :size] * np.sqrt(ninth)
    root += 1 - ninth
    np.maximum(root, 0, out=root)
    return root * root * root * cells.mass


def _as_large_as(cells: Cells, drawn: Array) -> Array:
    sizes = drawn.sum(axis=1, keepdims=True)  # with a label or two, a draw may be empty
    drawn *= np.divide(cells.mass.sum(), sizes, out=np.zeros(sizes.shape), where=sizes > 0)
    return drawn


@functools.lru_cache(8)
def _noise(seed: int, times: int, blocks: int) -> tuple[Array, Array, Array]:
    """Drawing these takes most of the time, and a hundred segments can share them."""
    random, shape = np.random.default_rng(seed), (times, 64 * blocks)
    return (
        random.standard_normal(shape, np.float32),
        random.random(shape, np.float32),
        random.standard_gamma(0.5, shape, np.float32),
    )
