"""Any number of labels in each row: what can be said of the labels together."""

import numpy as np

from evalcore.analysis import averages
from evalcore.analysis.intervals import Estimates, mean_estimate, wilson
from evalcore.analysis.metrics import Counts
from evalcore.analysis.resampling import Resampling
from evalcore.predictions import Array, Weights

_MOST_RESAMPLED = 4_000_000  # distinct rows of outcomes, times labels


def label_results(
    actual: list[Array], flagged: list[Array], weights: Weights, beta: float, resampling: Resampling
) -> tuple[Estimates, dict[str, Estimates]]:
    """The overall results, and the three averages."""
    outcomes = np.column_stack(
        [a.view(np.int8) * 2 + f.view(np.int8) for a, f in zip(actual, flagged, strict=True)]
    )
    wrong = ((outcomes == 1) | (outcomes == 2)).sum(axis=1)
    mass, squares = weights.sums(wrong == 0, 2)
    overall = {
        "subset_accuracy": wilson(mass[1], mass.sum(), squares[1], squares.sum()),
        "hamming_loss": mean_estimate(wrong / len(actual), weights, resampling),
    }
    # Labels go together, so whole rows are resampled: those with the same outcomes as one cell.
    distinct, cells = np.unique(outcomes.view(f"V{len(actual)}").ravel(), return_inverse=True)
    patterns = distinct.view(np.int8).reshape(len(distinct), -1)
    mass, squares = weights.sums(cells, len(patterns))
    rows = mass[None]
    if patterns.size <= _MOST_RESAMPLED and len(patterns) <= 100_000:
        rows = np.vstack([mass, resampling.draws(mass, squares, averages.resamples_for(len(mass)))])
    tn, fp, fn, tp = (
        np.column_stack([rows @ (label == o) for label in patterns.T]) for o in range(4)
    )
    return overall, averages.averaged(Counts(tp, fp, fn, tn, beta=beta))
