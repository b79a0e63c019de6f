"""Strata of rows, within each of which the labels look like a random sample."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalcore.design.rows import Array

_CLEAR = 18.0  # twice the log likelihood ratio that the best of all cuts seldom reaches by chance
_FEWEST_ROWS = 10
_UNEVEN = 1.2  # the highest share labelled, over the lowest
_SHARES = np.array([0.1, 0.3, 0.5, 0.7, 0.85, 0.93, 0.97, 0.99])  # of the rows, under each cut
IN_A_BAND = 15  # labels


@dataclass(frozen=True)
class Bands:
    """Ranges of a score, in each of which the labels stand for exactly the rows that are there."""

    cuts: tuple[float, ...]  # falling
    rows: float  # in all of them, with a label or without


def strata(scores: Sequence[Array], labelled: Array, count: Array | None) -> Array:
    """A number for each row. Rows are cut in two wherever the share labelled clearly changes
    along one of these scores, and then each part is tried again."""
    codes, waiting, made = np.zeros(len(labelled), np.int32), [np.arange(len(labelled))], 0
    while waiting:
        rows = waiting.pop()
        own = labelled[rows], None if count is None else count[rows]
        cuts = [(*best_cut(values[rows], *own), place) for place, values in enumerate(scores)]
        evidence, cut, place = max(cuts)
        if evidence > _CLEAR:
            above = scores[place][rows] >= cut
            made += 1
            codes[rows[above]] = made
            waiting += [rows[above], rows[~above]]
    return codes


def best_cut(values: Array, labelled: Array, count: Array | None) -> tuple[float, float]:
    """The evidence for a change in the share labelled, and the value from which it holds."""
    if labelled.all() or not labelled.any():
        return 0.0, 0.0
    # The best cut lies beside a row of the rarer kind.
    marks = np.unique(values[labelled if labelled.mean() < 0.5 else ~labelled])
    with np.errstate(over="ignore"):
        cuts = np.concatenate([marks, np.nextafter(marks, np.inf)])
    rows, all_rows = _below(values, count, cuts)
    seen, all_seen = _below(values[labelled], None if count is None else count[labelled], cuts)
    gain = _likelihood(seen, rows) + _likelihood(all_seen - seen, all_rows - rows)
    gain[np.minimum(rows, all_rows - rows) < _FEWEST_ROWS] = -np.inf
    best = int(gain.argmax())
    return 2 * float(gain[best] - _likelihood(all_seen, all_rows)), float(cuts[best])


def by_share_labelled(classes: Array, labelled: Array, count: Array | None) -> Array:
    """Each row's class as a score to cut along: that class's share labelled. It is the same for
    all where chance explains the differences."""
    times = np.ones(len(classes)) if count is None else count
    rows, seen = np.bincount(classes, times), np.bincount(classes, times * labelled)
    evidence = 2 * (_likelihood(seen, rows).sum() - _likelihood(seen.sum(), rows.sum()))
    freedom = np.count_nonzero(rows) - 1
    if evidence < freedom + 4 * (2 * freedom) ** 0.5 + _CLEAR / 2:
        return np.zeros(len(classes))
    # With one more label, a small class that happens to have none doesn't look set apart.
    return ((seen + 1) / (rows + rows.sum() / seen.sum()))[classes]


def inverse_shares(codes: Array, labelled: Array, count: Array | None) -> Array:
    """How many rows each one's label stands for; infinite in a stratum that has none."""
    times = np.ones(len(codes)) if count is None else count
    rows, seen = np.bincount(codes, times), np.bincount(codes, times * labelled)
    return np.divide(rows, seen, out=np.full(len(rows), np.inf), where=seen > 0)[codes]


def is_far_from_even(codes: Array, labelled: Array, count: Array | None) -> bool:
    if not codes.any():
        return False
    inverses = inverse_shares(codes, labelled, count)
    return bool(inverses.max() > _UNEVEN * inverses.min())


def post_stratified(
    scores: Array, stands_for: Array, labelled: Array, count: Array | None
) -> tuple[Array, Array]:
    """The labels in each band of the scores stand for just as many blanks as that band has. This is
    what makes use of the unlabelled rows' scores. It returns the weights, and the falling cuts."""
    times = np.ones(len(scores)) if count is None else count
    others = np.where(labelled, (stands_for - 1).clip(0), 0)
    sampled = others > 1e-9
    marks = np.unique(np.quantile(scores, _SHARES, method="inverted_cdf", weights=count))[::-1]
    below, total = _below(scores[sampled], times[sampled], marks)
    cuts, left = [], total
    for mark, under in zip(marks.tolist(), below.tolist(), strict=True):
        if min(left - under, under) >= IN_A_BAND:
            cuts.append(mark)
            left = under
    if not cuts:
        return stands_for, np.empty(0)
    bands = np.searchsorted(cuts[::-1], scores, "right")
    blanks, stood_for = (np.bincount(bands, times * v) for v in (~labelled, others))
    return 1 + others * (blanks / stood_for)[bands], np.array(cuts)


def _below(values: Array, count: Array | None, cuts: Array) -> tuple[Array, float]:
    if count is None:
        return np.searchsorted(np.sort(values), cuts).astype(float), float(len(values))
    order = np.argsort(values)
    running = np.append(0.0, count[order].cumsum())
    return running[np.searchsorted(values[order], cuts)], float(running[-1])


def _likelihood(seen: Array | float, rows: Array | float) -> Array:
    """The logarithm of the binomial's, at the share that was seen."""
    parts = np.array([seen, np.subtract(rows, seen)], float)
    return (parts * np.log(np.maximum(parts, 1e-300) / np.maximum(rows, 1e-300))).sum(axis=0)
