"""What each row stands for, and which rows belong together."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Design:
    """A count repeats a row. A weight changes its importance but not the sample's size."""

    weight: Array | None = None
    count: Array | None = None
    cluster: Array | None = None  # rows with one number belong together; the numbers are shuffled
    seed: int = 0
    # A positive's weight over that of a negative with the same score.
    class_ratio: float = 1.0
    stands_for_blanks: bool = False  # the rows are the labelled few, weighted to be all

    @cached_property
    def mass(self) -> Array | None:
        if self.weight is None or self.count is None:
            return self.count if self.weight is None else self.weight
        return self.weight * self.count

    @cached_property
    def squares(self) -> Array | None:
        """Each row's sum of squared weights, from which effective sample sizes follow."""
        return self.count if self.weight is None else self.weight * self.mass

    @cached_property
    def typical_weight(self) -> float:
        """Of the case that stands for a random member of the population."""
        if self.weight is None:
            return 1.0
        return float(np.asarray(self.squares).sum() / np.asarray(self.mass).sum())

    @property
    def least_weight(self) -> float:
        return 1.0 if self.weight is None else float(self.weight.min())

    @cached_property
    def is_even(self) -> bool:
        """Whether every case has the same weight."""
        if self.weight is None:
            return True
        used = self.weight[np.asarray(self.mass) > 0]
        return not len(used) or bool(used.max() <= used.min() * (1 + 1e-9))

    def take(self, rows: Array) -> "Design":
        weight, count, cluster = (
            None if values is None else values[rows]
            for values in (self.weight, self.count, self.cluster)
        )
        return replace(self, weight=weight, count=count, cluster=cluster)

    def masses(self, groups: Array, size: int) -> Array:
        """Of each numbered group."""
        return np.bincount(groups, self.mass, size).astype(float)

    def cluster_sums(self, values: Array) -> Array | None:
        if self.cluster is None:
            return None
        return np.bincount(self.cluster, values if self.mass is None else values * self.mass)

    def only(self, rows: Array | None) -> "Design":
        """The other rows count for nothing."""
        if rows is None:
            return self
        return replace(self, count=rows * (1.0 if self.count is None else self.count))

    def times(self, factors: Array) -> "Design":
        return replace(self, weight=factors if self.weight is None else factors * self.weight)

    def restated(self, actual: Array, up: float, down: float) -> "Design":
        """With the positives' weights times `up`, and the negatives' times `down`."""
        scaled = self.times(np.where(actual, up, down))
        return replace(scaled, class_ratio=self.class_ratio * up / down)

    def for_classes(self, actual: Array, scores: Array) -> "Design":
        """Weights follow the class, as in a case-control study, if one class is lighter throughout
        and the scores don't explain that."""
        if self.weight is None:
            return self
        used = np.asarray(self.mass) > 0
        sides = [np.flatnonzero(used & side) for side in (actual, ~actual)]
        if not all(map(len, sides)):
            return self

        def overlap(values: Array) -> bool:
            one, other = (values[rows] for rows in sides)
            return bool(one.min() <= other.max() and other.min() <= one.max())

        if overlap(self.weight) or not overlap(scores):
            return self
        positive, negative = (float(self.weight[rows].mean()) for rows in sides)
        return replace(self, class_ratio=positive / negative)
