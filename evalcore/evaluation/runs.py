"""Whether a model gives the same answer when it is run again."""

from dataclasses import replace

import numpy as np

from evalcore.evaluation.rows.subset import Subset
from evalcore.io.cells.ids import cluster_codes
from evalcore.predictions import Array
from evalcore.stats.intervals import Estimates, share_of_rows, undefined


def _cases(subset: Subset, given: Array) -> tuple[Array, Array, Array]:
    """Each row's case; and of each case the first row, and whether its runs differ."""
    table = subset.source.table
    assert table.runs is not None
    codes = cluster_codes(table, table.runs.case)[subset.positions(np.arange(len(given)))]
    _, first, cases = np.unique(codes, return_index=True, return_inverse=True)
    return cases, first, np.bincount(cases, given != given[first][cases]) > 0


def run_agreement(subset: Subset, given: Array) -> Estimates:
    """Of the cases with several runs."""
    cases, first, differs = _cases(subset, given)
    several = np.bincount(cases) > 1
    if not several.any():
        return {"run_agreement": undefined("no case has two runs")}
    design = subset.predictions.design.take(first[several])
    if subset.source.columns.cluster == getattr(subset.source.table.runs, "case", None):
        design = replace(design, cluster=None)
    return {"run_agreement": share_of_rows(~differs[several], design)}


def where_runs_differ(subset: Subset, given: Array) -> Array:
    """Positions in the table, with each case's runs together."""
    cases, first, differs = _cases(subset, given)
    rows = np.flatnonzero(differs[cases])
    return subset.positions(rows[np.argsort(first[cases][rows], kind="stable")])
