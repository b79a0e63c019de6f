"""A figure's variance from each row's influence on it, and Student's t to go with that."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evalcore.design.cells import Cells
from evalcore.design.rows import Array, Design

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


def spread(influence: Array, rows: Design | Cells, positive: Array | None = None) -> Spread:
    """`influence` is how far a unit of mass in each row or cell moves the figure. With `positive`,
    the figure is a mean within each class."""
    mass = rows.cluster_sums(np.ones(len(influence)))
    if mass is None:
        return of_rows(influence, rows)
    moves = np.zeros(len(mass))
    for side in [np.ones(len(influence))] if positive is None else [positive * 1.0, 1.0 - positive]:
        mass_of_side, sums = (np.asarray(rows.cluster_sums(v)) for v in (side, influence * side))
        if np.count_nonzero(mass_of_side) < 2:
            return Spread(math.inf, clustered=True)
        moves += sums / np.maximum(1 - mass_of_side / mass_of_side.sum(), 1e-9)
    variance, freedom = of_clusters(moves, np.float64(np.count_nonzero(mass)))
    # Clusters never narrow an interval.
    least = of_rows(influence, rows).variance
    return Spread(max(float(variance), least), float(freedom), True)


def of_rows(influence: Array, rows: Design | Cells) -> Spread:
    """As if they were independent."""
    squared = influence**2
    if rows.mass is None or rows.squares is None:
        variance, fourths = squared.sum(), squared @ squared
    else:
        variance = squared @ rows.squares
        unit = np.divide(rows.squares, rows.mass, out=np.zeros(len(squared)), where=rows.mass > 0)
        fourths = (squared * rows.squares) @ (squared * unit * unit)
        unseen = _of_an_unseen_case(squared, rows)
        variance, fourths = variance + unseen, fourths + unseen**2
    return Spread(
        float(variance), max(float(3 * variance**2 / fourths), 3) if fourths else math.inf
    )


def _of_an_unseen_case(squared: Array, rows: Design | Cells) -> float:
    """What moves a figure may have been seen among the light rows alone. So one more case is
    allowed for, as influential as those and as heavy as the rest."""
    if rows.is_even or (isinstance(rows, Design) and rows.class_ratio != 1):
        return 0.0
    weight = np.asarray(rows.unseen) if isinstance(rows, Cells) else rows.typical_weight
    telling = np.asarray(rows.mass) * squared
    return float(telling @ (squared * weight**2) / telling.sum()) if telling.any() else 0.0


def of_class_means(influence: Array, design: Design, positive: Array) -> Spread:
    """With the usual s²/n in each class, where that applies: for ROC AUC it is DeLong's."""
    if design.cluster is not None or not design.is_even:
        return spread(influence, design, positive)
    squared = influence**2 if design.squares is None else influence**2 * design.squares
    sides = Cells.of(design, positive, 2)
    cases = np.array([sides.take([side]).units for side in (0, 1)])
    if cases.min() < 1 + 1e-9:
        return Spread(math.inf)
    return Spread(float(np.bincount(positive, squared, 2) @ (cases / (cases - 1))))


def robust_z(residuals: Array, design: Design) -> float:
    """Their sum in standard errors, by the sandwich."""
    sums = design.cluster_sums(residuals)
    if sums is None:
        variance = residuals**2 @ np.asarray(design.squares)
        return float(residuals @ np.asarray(design.mass) / np.sqrt(variance))
    return float(sums.sum() / np.sqrt(sums @ sums))


def of_a_total(amounts: Cells, rows: Cells) -> Spread:
    """Of the sum of amounts that some of these rows have, among as many rows."""
    mean = amounts.mass.sum() / rows.mass.sum()
    if not rows.clustered:
        return Spread(max(float(amounts.squares.sum() - mean**2 * rows.squares.sum()), 0))
    influence = np.append(np.ones(len(amounts.mass)), np.full(len(rows.mass), -mean))
    return spread(influence, replace(Cells.joined(amounts, rows), unseen=None))
