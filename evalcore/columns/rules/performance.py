"""How well the model does in each row. It tells training rows, and rows that belong together."""

import numpy as np

from evalcore.io.cells.labels import key_of, labels
from evalcore.io.cells.numbers import numbers, parse
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.predictions import Array

BEYOND_CHANCE = 3.1  # standard errors: p < 0.001, since every column is a chance to be wrong


def placements(scores: Array, positive: Array) -> Array:
    """The share of the other class that each row is ranked rightly against, in whichever
    direction the scores run. Its mean is the ROC AUC."""
    placed, scored = np.full(len(scores), np.nan), ~np.isnan(scores)
    for side in (True, False):
        own, others = scored & (positive == side), np.sort(scores[scored & (positive != side)])
        if not len(others):
            return placed
        below = sum(np.searchsorted(others, scores[own], end) for end in ("left", "right"))
        placed[own] = abs(below / 2 / len(others) - (not side))
    return placed if np.nanmean(placed) >= 0.5 else 1 - placed


def row_performance(table: Table, columns: Columns) -> Array:
    """From 0 to 1, by the first model; NaN where it can't be told."""
    truth = labels(table, columns.truth[0])
    scored = [*columns.score, *(column for _, column in columns.class_score)]
    places = {key_of(name): i for i, (name, _) in enumerate(columns.class_score)}
    if len(columns.truth) == 1 and len(places) > 2:
        each = np.column_stack([parse(table, name, ask=False)[0] for name in scored])
        performance = 1.0 * (each.argmax(axis=1) == truth.recoded(places))
    elif scored:
        positive = truth.recoded({key_of(columns.positive or truth.keys[0]): 0}) == 0
        performance = placements(parse(table, scored[0], ask=False)[0], positive)
    else:
        places = {key: i for i, key in enumerate(truth.keys)}
        performance = 1.0 * (labels(table, columns.pred[0]).recoded(places) == truth.codes)
    return np.where(truth.codes < 0, np.nan, performance)


def do_clearly_better(rows: Array, table: Table, columns: Columns) -> bool:
    """Than the table's other rows."""
    performance = row_performance(table, columns)
    cases = np.nan_to_num(numbers(table, columns.count)) if columns.count else np.ones(len(table))
    cases, performance = cases.clip(0) * ~np.isnan(performance), np.nan_to_num(performance)
    sizes = cases[rows].sum(), cases[~rows].sum()
    if not all(sizes):
        return False
    gap = np.subtract(*(np.average(performance[r], weights=cases[r]) for r in (rows, ~rows)))
    mean = np.average(performance, weights=cases)
    variance = np.average((performance - mean) ** 2, weights=cases) * sum(1 / n for n in sizes)
    return bool(gap > BEYOND_CHANCE * variance**0.5)
