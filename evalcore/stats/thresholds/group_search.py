"""A threshold for each group, for a goal that is about all the groups together.

This is a multiple-choice knapsack problem. Each group's concave hull gives a path of good
solutions, and a price at which the best of them is optimal. A beam search then tries the steps that
lose least at that price. Where the beam holds every sum, the result is exact."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from evalcore.predictions import Array
from evalcore.stats.counts import Counts
from evalcore.stats.metrics import METRICS
from evalcore.stats.tally import OF_EVERY_ROW, Tally
from evalcore.stats.thresholds.constraints import TOLERANCE
from evalcore.stats.thresholds.goals import Goal
from evalcore.stats.thresholds.search import merit

_TP, _FP, _FN, _TN, _COST, _ALERTS, _ROWS = range(7)
_SUMS = 600_000  # that the beam search may try, over all the groups


@dataclass(frozen=True, eq=False)
class Options:
    """The thresholds that one group may have, falling, and what each adds to the totals."""

    thresholds: Array
    sums: Array  # a row for each


def options_at(tally: Tally, counts: Counts, allowed: Array | slice = slice(None)) -> Options:
    alerts = tally.as_limited(METRICS["flagged"], counts)
    rows = (tally.acted_on or tally.everyone or tally.sweep).total
    columns = counts.tp, counts.fp, counts.fn, counts.tn, np.nan_to_num(counts.cost), alerts, rows
    return Options(
        counts.threshold[allowed], np.column_stack(np.broadcast_arrays(*columns))[allowed]
    )


def best_together(groups: list[Options], goal: Goal, beta: float) -> list[float] | None:
    """None if no choice was found that meets the goal's constraints."""
    sums, sizes = np.vstack([g.sums for g in groups]), [len(g.sums) for g in groups]
    owner = np.repeat(np.arange(len(groups)), sizes)
    axes = list(_axes(sums, goal))
    starts = [_on_the_path(sums, owner, x, y, goal, beta) for x, y in axes]
    best = _best(np.array([sums[picks].sum(axis=0) for picks, _ in starts]), goal, beta)
    picks, worth = starts[best]
    # With one axis, of two sums with as many alerts the one that is worth more is better.
    totals, trail = _beam(sums, owner, worth, len(axes) == 1)
    totals = np.vstack([totals, sums[picks].sum(axis=0)])
    best = _best(totals, goal, beta)
    if _shortfall(totals[[best]], goal, beta)[0] > 0:
        return None
    if best < len(totals) - 1:
        for group in reversed(range(len(groups))):
            best, picks[group] = trail[group][:, best]
    return np.concatenate([group.thresholds for group in groups])[picks].tolist()


def _axes(sums: Array, goal: Goal) -> Iterator[tuple[Array, Array]]:
    """What is spent, which rises along each group's steps, and what is gained for it."""
    names, alerts = {metric.name for metric in goal.metrics}, sums[:, _ALERTS]
    needs_counts = names - {"cost", *OF_EVERY_ROW}
    if needs_counts or "cost" not in names:
        yield alerts, sums[:, _TP]
    if "cost" in names:
        yield alerts, -sums[:, _COST]
    if "cost" in names and needs_counts:
        yield sums[:, _TP] + 1e-6 * alerts, -sums[:, _COST]
        yield sums[:, _FP] + 1e-6 * alerts, -sums[:, _COST]
        price = np.ptp(sums[:, _COST]) / (np.ptp(sums[:, _TP]) or 1)
        for times in (0.1, 0.3, 1, 3):
            yield alerts, times * price * sums[:, _TP] - sums[:, _COST]


def _on_the_path(
    sums: Array, owner: Array, x: Array, y: Array, goal: Goal, beta: float
) -> tuple[Array, Array]:
    """Each group's step in the best solution on the hulls, and each step's worth at its price."""
    hull = _hulls(owner, x, y)
    is_first = np.append(True, np.diff(owner[hull]) > 0)
    ends, begins = hull[~is_first], hull[np.flatnonzero(~is_first) - 1]
    slopes = (y[ends] - y[begins]) / np.maximum(x[ends] - x[begins], 1e-12)
    order = np.argsort(-slopes, kind="stable")
    ends, begins, slopes, picks = ends[order], begins[order], slopes[order], hull[is_first]
    path = np.vstack([sums[picks].sum(axis=0), sums[ends] - sums[begins]]).cumsum(axis=0)
    taken = _best(path, goal, beta)
    np.maximum.at(picks, owner[ends[:taken]], ends[:taken])
    beside = slopes[max(taken - 1, 0) : taken + 1].clip(-1e12, 1e12)
    return picks, y - x * (np.median(beside) if len(beside) else 0)


def _hulls(owner: Array, x: Array, y: Array) -> Array:
    """The steps on each group's upper hull. Every dent is taken out at once, until none is left."""
    kept = np.arange(len(x))
    while True:
        run, rise, groups = np.diff(x[kept]), np.diff(y[kept]), owner[kept]
        dents = (rise[:-1] * run[1:] <= rise[1:] * run[:-1]) & (groups[:-2] == groups[2:])
        if not dents.any():
            return kept
        kept = np.delete(kept, np.flatnonzero(dents) + 1)


def _beam(sums: Array, owner: Array, worth: Array, merges: bool) -> tuple[Array, list[Array]]:
    """The totals reached and, group by group, the total and the step that each came from."""
    each = np.split(np.arange(len(owner)), np.flatnonzero(np.diff(owner)) + 1)
    at_once = _SUMS // len(each)
    totals, values, trail = np.zeros((1, sums.shape[1])), np.zeros(1), []
    for steps in each:
        steps = steps[np.argsort(-worth[steps], kind="stable")[: int(at_once**0.5 / 2)]]
        alive = np.argsort(-values, kind="stable")[: at_once // len(steps)]
        before, step = np.repeat(alive, len(steps)), np.tile(steps, len(alive))
        values = values[before] + worth[step]
        if merges:
            order = np.argsort(-values, kind="stable")
            alerts = (totals[before, _ALERTS] + sums[step, _ALERTS]).round(6)
            kept = order[np.unique(alerts[order], return_index=True)[1]]
            before, step, values = before[kept], step[kept], values[kept]
        totals = totals[before] + sums[step]
        trail.append(np.array([before, step], np.int32))
    return totals, trail


def _counts(totals: Array, beta: float) -> Counts:
    tp, fp, fn, tn, cost, _, _ = totals.T
    return Counts(tp, fp, fn, tn, beta=beta, cost=cost)


def _shortfall(totals: Array, goal: Goal, beta: float) -> Array:
    """By how much each misses the constraints, as a share of their bounds."""
    totals = totals.round(9)  # sums of weights are not quite those of the rows
    counts, alerts = _counts(totals, beta), totals[:, _ALERTS]
    of_every_row = replace(counts, tp=alerts, fp=0, fn=0, tn=totals[:, _ROWS] - alerts)
    missed = np.zeros(len(totals))
    for limit in goal.constraints:
        values = limit.metric.of(of_every_row if limit.metric.name in OF_EVERY_ROW else counts)
        gap = np.nan_to_num(np.abs(values - limit.bound) / (abs(limit.bound) or 1), nan=1)
        missed += np.where(limit.holds(values), 0, gap + TOLERANCE)
    return missed


def _best(totals: Array, goal: Goal, beta: float) -> int:
    """Of equals, the one with the most right and then the fewest alerts."""
    missed = _shortfall(totals, goal, beta)
    merits = merit(goal.objective, _counts(totals.round(9), beta), missed <= missed.min())
    top = merits.max()
    is_top = merits >= top - 1e-10 * max(abs(top), 1) if top > -np.inf else missed <= missed.min()
    tied = totals[is_top]
    order = np.lexsort((tied[:, _ALERTS], (tied[:, _FP] - tied[:, _TP]).round(9)))
    return int(np.flatnonzero(is_top)[order[0]])
