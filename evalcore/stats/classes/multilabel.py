"""Any number of labels in each row: what can be said of the labels together."""

import numpy as np

from evalcore.design.cells import Cells
from evalcore.design.replicates import Replicates, replicates
from evalcore.design.rows import Design
from evalcore.predictions import Array, Detector
from evalcore.stats.classes import averages
from evalcore.stats.counts import Counts
from evalcore.stats.intervals import Estimates, mean_estimate, share_of_rows

_UNKNOWN = 4  # beside the four cells
_MOST_RESAMPLED = 4_000_000  # distinct rows of outcomes, times labels


def label_results(
    labels: list[Detector],
    flagged: list[Array],
    design: Design,
    beta: float,
) -> tuple[Estimates, dict[str, Estimates]]:
    """The overall results, and the averages. A cell whose truth is unknown counts for nothing."""
    outcomes = np.column_stack([_outcomes(*pair) for pair in zip(labels, flagged, strict=True)])
    wrong, known = (
        ((outcomes == 1) | (outcomes == 2)).sum(axis=1),
        (outcomes != _UNKNOWN).sum(axis=1),
    )
    by_cell = design
    if known.min() < len(labels):
        by_cell = design.times(known * 1.0)
    overall = {
        "subset_accuracy": share_of_rows(wrong == 0, design),
        "hamming_loss": mean_estimate(wrong / known, by_cell, (0, 1)),
    }
    # Labels go together, so whole rows are resampled: those with the same outcomes as one cell.
    distinct, places = np.unique(outcomes.view(f"V{len(labels)}").ravel(), return_inverse=True)
    patterns = distinct.view(np.int8).reshape(len(distinct), -1)
    if patterns.size <= _MOST_RESAMPLED and len(patterns) <= 100_000:
        cells = Cells.of(design, places, len(patterns))
        again = replicates(cells, times=averages.resamples_for(len(patterns)))
        tn, fp, fn, tp = (again.masses @ (patterns == o).astype(float) for o in range(4))
    else:
        again = Replicates(design.masses(places, len(patterns))[None], 0)
        tn, fp, fn, tp = np.transpose(
            [np.bincount(label, again.masses[0], 5)[:4] for label in patterns.T]
        )[:, None]
    return overall, averages.averaged(Counts(tp, fp, fn, tn, beta=beta), again)


def _outcomes(label: Detector, flagged: Array) -> Array:
    codes = label.actual.view(np.int8) * 2 + flagged.view(np.int8)
    return codes if label.known is None else np.where(label.known, codes, np.int8(_UNKNOWN))
