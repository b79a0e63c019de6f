"""The share of the rows that has a label, along the score and along time."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from evalcore import phrasing
from evalcore.columns.formulas.expression import values_in
from evalcore.columns.predictions.periods import Periods, usual_unit
from evalcore.columns.rules.proposals import offered
from evalcore.design.rows import Design
from evalcore.design.strata import strata
from evalcore.errors import InputError
from evalcore.evaluation.rows.dataset import Dataset
from evalcore.evaluation.rows.scored_rows import ScoredRows
from evalcore.grouping import Grouping
from evalcore.io.cells.dates import dates
from evalcore.policy.score import Score
from evalcore.predictions import Array

_BINS, _MOST_BARS = 6, 40


@dataclass(frozen=True)
class LabelShares:
    along: str  # a column
    groups: dict[str, tuple[float, float]]  # the rows that have a label, and all of them


def label_shares(dataset: Dataset, rows: ScoredRows, score: Score | None) -> list[LabelShares]:
    """`score` is None for a model that gives only its class."""
    columns, found = dataset.columns, []
    if score and score.kind != "labels":
        groupings = [_by_score(rows, score)]
    else:
        groupings = [rows.grouping(name, None) for name in columns.pred[:1]]
    for name in [columns.time] if columns.time else offered(dataset.head, columns, "time")[:1]:
        with suppress(InputError):  # it was only proposed, or the test file lacks it
            parsed = dates(rows.table, rows.table.find(name))
            groupings.append(rows.grouping(name, Periods(usual_unit(parsed.days), parsed.order)))
    design = Design(count=rows.design.count)
    for grouping in groupings:
        seen, every = (grouping.sizes(own.mass) for own in (design.only(rows.has_truth), design))
        groups = {name: (seen[name], size) for name, size in every.items() if size and name}
        found += [LabelShares(grouping.column, groups)] * (len(groups) <= _MOST_BARS)
    return found


def _by_score(rows: ScoredRows, score: Score) -> Grouping:
    """The bins are narrow where the labels are many, and also where the rows are. One begins
    wherever the share labelled steps."""
    scores = values_in(rows.table, score.expression())[0]
    known = np.isfinite(scores)

    def edges(values: Array) -> list[float]:
        shares = np.arange(1, _BINS) / _BINS
        return np.quantile(values, shares, method="nearest").tolist() if len(values) else []

    inner = (*edges(scores[known]), *edges(scores[known & rows.has_truth]))
    usual = [0.5] * (score.kind == "probability")
    codes = strata([scores[known]], rows.has_truth[known], None) if known.any() else known[known]
    steps = sorted(scores[known][codes == code].min() for code in np.unique(codes))[1:]
    cuts = sorted({float(f"{edge:.2g}") for edge in (*inner, *usual, *steps)} or {0.0})
    names = (f"under {phrasing.exact(cuts[0])}", *(f"from {phrasing.exact(cut)}" for cut in cuts))
    codes = np.where(np.isnan(scores), len(names), np.searchsorted(cuts, scores, "right"))
    return Grouping(score.words.rstrip(","), (*names, ""), codes)
