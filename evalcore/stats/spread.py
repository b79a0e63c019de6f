"""A figure's variance from each row's influence on it, and Student's t to go with that."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from evalcore.predictions import Array, Weights
from evalcore.stats.cells import Cells

Z = 1.959963984540054
FEWEST_CLUSTERS = 4  # under this, there is no interval
_AS_NORMAL = 10_000  # degrees of freedom; from here t is normal to four digits, and needs no SciPy


@dataclass(frozen=True)
class Spread:
    variance: float
    freedom: float = math.inf
    clustered: bool = False

    @property
    def critical(self) -> float:
        return Z if self.freedom >= _AS_NORMAL else float(critical(self.freedom))

    def p_value(self, value: float) -> float:
        """Two-sided, on the same degrees of freedom as the interval, so that the two agree."""
        distance = abs(value) / math.sqrt(self.variance)
        if self.freedom >= _AS_NORMAL:
            return math.erfc(distance / math.sqrt(2))
        from scipy.special import stdtr

        return float(2 * stdtr(_bounded(self.freedom), -distance))


def _bounded(freedom: Any) -> Array:
    return np.clip(freedom, 3, 1e12)


def critical(freedom: Any) -> Array:
    """Student's t at 97.5%."""
    from scipy.special import stdtrit

    return stdtrit(_bounded(freedom), 0.975)


def of_clusters(moves: Array, clusters: Any) -> tuple[Array, Array]:
    """The jackknife's variance and degrees of freedom, from how far leaving out each cluster moves
    a figure. There are fewer degrees where a few clusters make most of the variance."""
    with np.errstate(all="ignore"):
        squares, fourths = (moves**2).sum(axis=0), (moves**4).sum(axis=0)
        variance = np.where(clusters >= FEWEST_CLUSTERS, squares * (1 - 1 / clusters), np.inf)
        freedom = np.nan_to_num(3 * squares**2 / fourths, nan=np.inf)
        return variance, np.maximum(np.minimum(freedom, clusters - 1), 3)


def spread(influence: Array, rows: Weights | Cells, positive: Array | None = None) -> Spread:
    """`influence` is how far a unit of mass in each row or cell moves the figure. With `positive`,
    the figure is a mean within each class."""
    mass = rows.cluster_sums(np.ones(len(influence)))
    if mass is None:
        return _of_rows(influence, rows)
    moves = np.zeros(len(mass))
    for side in [np.ones(len(influence))] if positive is None else [positive * 1.0, 1.0 - positive]:
        mass_of_side, sums = (np.asarray(rows.cluster_sums(v)) for v in (side, influence * side))
        if np.count_nonzero(mass_of_side) < 2:
            return Spread(math.inf, clustered=True)
        moves += sums / np.maximum(1 - mass_of_side / mass_of_side.sum(), 1e-9)
    variance, freedom = of_clusters(moves, np.float64(np.count_nonzero(mass)))
    # Clusters never narrow an interval.
    least = _of_rows(influence, rows).variance
    return Spread(max(float(variance), least), float(freedom), True)


def _of_rows(influence: Array, rows: Weights | Cells) -> Spread:
    squared = influence**2
    if rows.mass is None or rows.squares is None:
        variance, fourths = squared.sum(), squared @ squared
    else:
        variance = squared @ rows.squares
        unit = np.divide(rows.squares, rows.mass, out=np.zeros(len(squared)), where=rows.mass > 0)
        fourths = (squared * rows.squares) @ (squared * unit * unit)
    return Spread(
        float(variance), max(float(3 * variance**2 / fourths), 3) if fourths else math.inf
    )
