"""Rows summed into cells, with all that an interval needs to know of them."""

from dataclasses import dataclass, replace

import numpy as np

from evalcore.design.rows import Array, Design

# More clusters than this are merged at random, which leaves every variance unbiased.
_MOST_CLUSTERS, _MOST_ENTRIES = 499, 4_000_000


@dataclass(frozen=True, eq=False)
class Cells:
    mass: Array
    squares: Array  # of the rows' weights
    clusters: Array | None = None  # the mass of each cluster in each cell
    unseen: Array | None = None  # with weights: the weight that one more case in each would have
    seed: int = 0

    @classmethod
    def of(cls, design: Design, groups: Array, size: int) -> "Cells":
        mass = design.masses(groups, size)
        squares = mass if design.weight is None else np.bincount(groups, design.squares, size)
        return _made(design, mass, squares, _by_cluster(design, groups, size))

    @classmethod
    def of_runs(cls, design: Design, sizes: Array) -> "Cells":
        """Each cell has the next so many rows."""
        starts, clusters = (sizes.cumsum() - sizes)[sizes > 0], None

        def sums(values: Array | None) -> Array:
            totals = sizes.astype(float)
            if values is not None and len(values):
                totals[sizes > 0] = np.add.reduceat(values, starts)
            return totals

        if design.cluster is not None:
            clusters = _by_cluster(design, np.repeat(np.arange(len(sizes)), sizes), len(sizes))
        return _made(design, sums(design.mass), sums(design.squares), clusters)

    @classmethod
    def joined(cls, *parts: "Cells") -> "Cells":
        tables = [part.clusters for part in parts if part.clusters is not None]
        most = max(map(len, tables), default=0)
        padded = [np.pad(table, ((0, most - len(table)), (0, 0))) for table in tables]
        unseen = [part.unseen for part in parts if part.unseen is not None]
        return cls(
            np.concatenate([part.mass for part in parts]),
            np.concatenate([part.squares for part in parts]),
            np.hstack(padded) if tables else None,
            np.concatenate(unseen) if len(unseen) == len(parts) else None,
            parts[0].seed,
        )

    @classmethod
    def of_classes(cls, positives: "Cells", negatives: "Cells", design: Design) -> "Cells":
        """Of the same ranges of scores. A case that was not seen is as heavy as those beside it:
        where an audit of 1 in 100 saw no miss, the next miss stands for 100."""
        if positives.unseen is None:
            return cls.joined(positives, negatives)
        ratio = design.class_ratio
        return cls.joined(
            positives.as_heavy_as(negatives.weights * ratio),
            negatives.as_heavy_as(positives.weights / ratio),
        )

    def take(self, cells: Array | slice | list[int]) -> "Cells":
        clusters = None if self.clusters is None else self.clusters[:, cells]
        unseen = None if self.unseen is None else self.unseen[cells]
        return Cells(self.mass[cells], self.squares[cells], clusters, unseen, self.seed)

    def summed(self, masks: Array) -> "Cells":
        """A cell for each column of `masks`."""
        clusters = None if self.clusters is None else self.clusters @ masks
        unseen = None if self.unseen is None else (self.unseen[:, None] * masks).max(axis=0)
        return Cells(self.mass @ masks, self.squares @ masks, clusters, unseen, self.seed)

    def regrouped(self, groups: Array, size: int) -> "Cells":
        """A cell for each numbered group of these cells."""
        mass, squares = (np.bincount(groups, v, size) * 1.0 for v in (self.mass, self.squares))
        clusters = None
        if self.clusters is not None:
            clusters = np.array([np.bincount(groups, row, size) for row in self.clusters], float)
        unseen = None if self.unseen is None else np.zeros(size)
        return Cells(mass, squares, clusters, unseen, self.seed).as_heavy_as(self.weight)

    def as_heavy_as(self, weights: Array | float) -> "Cells":
        """Each cell's next case has its own cases' weight, or this one if it is more."""
        if self.unseen is None:
            return self
        heavier = np.maximum(self.weights, weights)
        return replace(self, unseen=np.where(heavier > 0, heavier, self.unseen))

    def times(self, factor: Array | float) -> "Cells":
        clusters = None if self.clusters is None else self.clusters * factor
        unseen = None if self.unseen is None else self.unseen * factor
        return Cells(self.mass * factor, self.squares * factor**2, clusters, unseen, self.seed)

    def smoothed(self, possible: Array) -> "Cells":
        """Half a case in each empty cell: no false alarm in 80 rows doesn't mean none, ever."""
        weight = self.weight if self.unseen is None else self.unseen
        empty = possible & (self.mass <= 0)
        mass = np.where(empty, weight / 2, self.mass)
        squares = np.where(empty, weight**2 / 2, self.squares)
        return replace(self, mass=mass, squares=squares, clusters=None)

    def cluster_sums(self, values: Array) -> Array | None:
        return None if self.clusters is None else self.clusters @ values

    @property
    def clustered(self) -> bool:
        return self.clusters is not None

    @property
    def weights(self) -> Array:
        """Of the case that stands for a random member of each cell; 0 in an empty one."""
        return np.divide(self.squares, self.mass, out=np.zeros(len(self.mass)), where=self.mass > 0)

    @property
    def weight(self) -> float:
        """The same for all the cells together."""
        return float(self.squares.sum() / self.mass.sum()) if self.mass.any() else 0.0

    @property
    def is_even(self) -> bool:
        """Whether its cases, seen or not, are alike in weight."""
        if self.unseen is None or not self.mass.any():
            return True
        return bool(self.unseen.max() <= self.weights[self.mass > 0].min() * (1 + 1e-9))

    @property
    def units(self) -> float:
        """Kish's number of equal rows, or of equal clusters, that would be as informative."""
        squares = self.squares if self.clusters is None else self.clusters.sum(axis=1) ** 2
        return float(self.mass.sum() ** 2 / squares.sum()) if squares.any() else 0.0


def _made(design: Design, mass: Array, squares: Array, clusters: Array | None) -> Cells:
    unseen = None if design.weight is None else np.zeros(len(mass))
    cells = Cells(mass, squares, clusters, unseen, design.seed)
    return cells if unseen is None else cells.as_heavy_as(cells.weight)


def _by_cluster(design: Design, groups: Array, size: int) -> Array | None:
    if design.cluster is None:
        return None
    most = (
        _MOST_CLUSTERS if _MOST_CLUSTERS * size <= _MOST_ENTRIES else max(_MOST_ENTRIES // size, 31)
    )
    most = min(most, int(design.cluster.max(initial=0)) + 1)
    places = (design.cluster % most).astype(np.int64) * size + groups
    return np.bincount(places, design.mass, most * size).reshape(most, size).astype(float)
