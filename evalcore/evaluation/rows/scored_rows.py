"""Every row that a policy would act on, with a truth or without."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from evalcore.caching import cached
from evalcore.columns.formulas import per_cluster
from evalcore.columns.predictions import clusters, groupings
from evalcore.columns.predictions.assemble import read_design
from evalcore.columns.predictions.blanks import Blanks
from evalcore.columns.predictions.gaps import ignored_rows
from evalcore.columns.predictions.groupings import Cut
from evalcore.design.rows import Design
from evalcore.grouping import Grouping, crossed
from evalcore.io.cells.ids import cluster_codes
from evalcore.io.cells.numbers import numbers
from evalcore.io.table import Table
from evalcore.options import CROSS, Columns
from evalcore.predictions import Array


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """A whole file, or one split. A `Subset` is some of those that have a truth."""

    table: Table
    columns: Columns
    first_file: Table  # with every split, so that each is cut into the same groups
    unlabelled: Array | None  # which of the table's rows, if any
    blanks: Blanks
    # By column: a policy's groups; or an earlier report's bands, to set each against itself.
    cuts: Mapping[str, Cut] = field(default_factory=dict)

    @cached_property
    def has_truth(self) -> Array:
        """For each of the table's rows. Where clusters are judged, any of its rows may give it."""
        labelled = np.ones(len(self.table), bool) if self.unlabelled is None else ~self.unlabelled
        if not (self.columns.per_cluster and self.columns.cluster):
            return labelled
        codes = cluster_codes(self.table, self.columns.cluster)
        return (np.bincount(codes, labelled) > 0)[codes]

    @cached_property
    def share_unlabelled(self) -> float:
        if self.unlabelled is None or self.unlabelled.all():
            return float(self.unlabelled is not None)
        return float(np.average(~self.has_truth, weights=self.design.mass))

    @property
    def is_estimated(self) -> bool:
        """Whether its labelled rows stand for others here, which have no truth."""
        return self.blanks.are_estimated and self.share_unlabelled > 0

    @property
    def has_sampling_weights(self) -> bool:
        """They make the labelled rows stand for the others, which must not count twice."""
        return bool(self.columns.weight) and self.blanks.given_by == "weights"

    @cached_property
    def _counted(self) -> Array:
        has_truth_column = self.unlabelled is None or not self.unlabelled.all()
        rows = np.ones(len(self.table), bool)
        if has_truth_column:
            rows &= ~ignored_rows(self.table, self.columns)
        if self.columns.count:
            rows &= ~np.isnan(numbers(self.table, self.columns.count))
        return rows

    @cached_property
    def design(self) -> Design:
        """Of the table's rows. Those that count for nothing have no mass."""
        columns, rows = self.columns, self._counted
        if self.has_sampling_weights:
            columns = replace(columns, weight=None)
        elif columns.weight:
            rows = rows & ~np.isnan(numbers(self.table, columns.weight))
        design = read_design(self.table, columns, rows)
        if columns.per_cluster and design.cluster is not None:
            first = np.flatnonzero(rows)[np.unique(design.cluster[rows], return_index=True)[1]]
            weight = design.weight
            if weight is not None:
                means = per_cluster.mean(
                    design.cluster, np.where(rows, weight, np.nan), design.count
                )
                weight = np.nan_to_num(means[design.cluster])
            design, rows = Design(weight), np.isin(np.arange(len(rows)), first)
        return design.only(None if rows.all() else rows)

    @cached(8)
    def grouping(self, column: str, cut: Cut | None) -> Grouping:
        """Of the table's rows."""
        table = self.table
        if CROSS in column and column not in table.names:
            return crossed([self.grouping(part, cut) for part in column.split(CROSS)], CROSS)
        name = table.find(column)
        if self.columns.per_cluster and self.columns.cluster:
            clusters.require_alike(table, self.columns.cluster, name)
        return (cut or self.usual_cut(name))(replace(table, cells=table.cells.select([name])), name)

    def usual_cut(self, name: str) -> Cut:
        if name in self.cuts:
            return self.cuts[name]
        basis, count = (
            self.first_file if name in self.first_file.names else self.table,
            self.columns.count,
        )
        return groupings.usual_cut(basis, name, count if count in basis.names else None)
