"""Choose the threshold that is best for a goal, and say how firm that choice is."""

from dataclasses import dataclass, replace

import numpy as np

from evalcore import phrasing
from evalcore.design.replicates import draws
from evalcore.errors import InputError
from evalcore.predictions import Array
from evalcore.stats.counts import Counts
from evalcore.stats.metrics import Metric
from evalcore.stats.ranking import cumulated
from evalcore.stats.sweep import NOBODY, Steps, Sweep
from evalcore.stats.tally import Price, Tally
from evalcore.stats.thresholds import guarantee
from evalcore.stats.thresholds.constraints import TOLERANCE, Constraint
from evalcore.stats.thresholds.goals import Goal


@dataclass(frozen=True, eq=False)
class Optimum:
    threshold: float
    ties: tuple[float, ...]  # other thresholds that are equally good
    allowed: tuple[
        tuple[float, float], ...
    ]  # (highest, lowest) of each run that meets the constraints


@dataclass(frozen=True)
class Stability:
    """What choosing again on resamples of the rows shows."""

    lowest: float
    highest: float
    optimism: dict[str, float]  # how much better a metric looks on the rows that it was chosen on


def best_threshold(tally: Tally, goal: Goal) -> Optimum:
    # A threshold between two corners only adds false alarms, so most goals needn't look at it.
    at_corners = goal.objective.monotone and all(
        c.metric.monotone and c.direction == c.metric.better for c in goal.constraints
    )
    if (
        at_corners
        and not (goal.guarantee or any(tally.of_right))
        and len(tally.sweep.corners.tp) > 5000
    ):
        optimum = _search(tally, tally.sweep.corners, goal)
        if optimum:
            return optimum
    optimum = _search(tally, tally.sweep.every, goal)
    if optimum is None:
        raise InputError(_how_near(tally, goal))
    return optimum


def meeting(tally: Tally, counts: Counts, goal: Goal) -> Array:
    allowed = np.ones(len(counts.tp), bool)
    for constraint in goal.constraints:
        allowed &= constraint.holds(tally.as_limited(constraint.metric, counts))
    if goal.guarantee:
        tally, counts, rates = _as_sampled(tally, counts, goal)
        for constraint in rates:
            risk, effect = (1 - goal.guarantee) / len(rates), _effect(tally, counts, constraint)
            allowed &= guarantee.certified(constraint, counts, risk, effect)
    return allowed


def _as_sampled(tally: Tally, counts: Counts, goal: Goal) -> tuple[Tally, Counts, list[Constraint]]:
    """A guarantee counts cases, so it is tested on the rows as they are. A precision at another
    prevalence is one of other odds there."""
    sweep, rates = tally.sweep, guarantee.guaranteed(goal.constraints)
    sample = sweep.sample or sweep
    if sample.weighted:
        raise InputError(
            "There is no guarantee with sample weights, or for rows without a truth: neither gives "
            "a number of cases. Drop the guarantee, or judge unweighted, labelled rows alone."
        )
    if sample is sweep:
        return tally, counts, rates
    then, now = (side.positives.total / side.negatives.total for side in (sample, sweep))

    def in_the_sample(rate: Constraint) -> Constraint:
        odds = rate.bound / (1 - rate.bound) * then / now
        return replace(rate, bound=odds / (1 + odds)) if rate.metric.name == "precision" else rate

    return Tally(sample), Tally(sample).at(counts.threshold), list(map(in_the_sample, rates))


def _effect(tally: Tally, counts: Counts, constraint: Constraint) -> float:
    """The design effect of the clusters, where the rate is nearest to its target."""
    if not tally.sweep.clustered:
        return 1.0
    metric, cases = constraint.metric, guarantee.right_and_all(constraint, counts)[1]
    gaps = np.nan_to_num(np.abs(metric.of(counts) - constraint.bound), nan=np.inf)
    near = int((gaps + 1 / np.maximum(cases, 1)).argmin())
    estimate = tally.estimates(counts.threshold[near], (metric,))[metric.name]
    return max(float(cases[near] / estimate.cases), 1.0) if estimate.cases else 1.0


def _why_no_guarantee(tally: Tally, counts: Counts, goal: Goal, met: Array) -> str:
    tally, counts, rates = _as_sampled(tally, counts, goal)
    risk = (1 - (goal.guarantee or 0)) / len(rates)
    times = np.max(
        [guarantee.times_as_many(c, counts, risk, _effect(tally, counts, c)) for c in rates], axis=0
    )
    times = np.where(met, times, np.inf)
    best = int(times.argmin()) if np.isfinite(times).any() else int(met.argmax())
    seen = phrasing.listed(
        f"{c.metric.phrase} {c.metric.text(c.metric.of(counts)[best])} on "
        f"{phrasing.amount(guarantee.right_and_all(c, counts)[1][best])} {c.metric.among}"
        for c in rates
    )
    more = "No number of rows would do, unless the rates turn out higher."
    if times[best] < 1000:
        # Searching the thresholds costs some of the risk, so a near miss takes more than a little.
        extra = phrasing.roughly(tally.sweep.total * (max(times[best], 1) * 1.3 - 1))
        more = f"If that holds up, about {extra} more rows would settle it."
    return (
        f"These rows reach {phrasing.listed(map(str, goal.constraints))}, but not by enough to "
        "rule "
        f"chance out at {phrasing.percent(goal.guarantee or 0)} confidence. The best case is "
        f"{seen}. "
        f"{more} Otherwise lower the target, or drop the guarantee."
    )


def merit(objective: Metric, counts: Counts, allowed: Array) -> Array:
    values = objective.of(counts) * objective.better
    return np.where(allowed & ~np.isnan(values), values, -np.inf)


def _judged(tally: Tally, steps: Steps, goal: Goal) -> tuple[Array, Array]:
    """Whether each step meets the constraints, and its merit. A block at a time stays in the
    cache, but a guarantee's tests run in one sequence."""
    size = len(steps.tp)
    allowed, merits = np.empty(size, bool), np.empty(size)
    at_once = size if goal.guarantee else 2**15
    for start in range(0, size, at_once):
        block = slice(start, start + at_once)
        counts = tally.counts(Steps(steps.thresholds[block], steps.tp[block], steps.fp[block]))
        allowed[block] = meeting(tally, counts, goal)
        merits[block] = merit(goal.objective, counts, allowed[block])
    return allowed, merits


def _search(tally: Tally, steps: Steps, goal: Goal) -> Optimum | None:
    allowed, merits = _judged(tally, steps, goal)
    best = merits.max()
    if best == -np.inf:
        return None
    tied = np.flatnonzero(merits >= best - TOLERANCE * max(abs(best), 1))
    tp, fp = steps.tp[tied], steps.fp[tied]
    # Both counts only grow along the steps, so a tie can be beaten only by its neighbours.
    tied = tied[
        np.append(True, tp[1:] > tp[:-1]) & (tp >= tp[np.searchsorted(fp, fp, "right") - 1])
    ]
    edges = np.flatnonzero(np.diff(allowed, prepend=False, append=False)).reshape(-1, 2)
    if len(edges) > 200:
        edges = edges[np.sort(np.argsort(edges[:, 0] - edges[:, 1])[:200])]
    runs = tuple((float(steps.thresholds[a]), float(steps.thresholds[b - 1])) for a, b in edges)
    first, *others = steps.thresholds[tied[:1000]].tolist()
    return Optimum(first, tuple(others), runs if goal.constraints else ())


def _how_near(tally: Tally, goal: Goal) -> str:
    counts = tally.at(tally.sweep.every.thresholds)
    plain = replace(goal, guarantee=None)
    wanted = phrasing.listed(map(str, goal.constraints))
    if meeting(tally, counts, goal).any():
        return (
            f"{goal.objective.label} is undefined at every allowed threshold: "
            f"{goal.objective.undefined}. Choose another goal."
        )
    if goal.guarantee and meeting(tally, counts, plain).any():
        return _why_no_guarantee(tally, counts, goal, meeting(tally, counts, plain))
    nearest = []
    for constraint in goal.constraints:
        others = tuple(c for c in goal.constraints if c is not constraint)
        allowed = meeting(tally, counts, replace(plain, constraints=others))
        given = f" with {phrasing.listed(map(str, others))}" if others and allowed.any() else ""
        metric = replace(constraint.metric, better=constraint.direction)
        best = merit(metric, counts, allowed if allowed.any() else ~allowed).max() * metric.better
        nearest.append(
            f"{metric.phrase} {metric.text(best if np.isfinite(best) else np.nan)}{given}"
        )
    return f"No threshold gives {wanted}. The nearest is {', or '.join(nearest)}; loosen the goal."


def nearby_cuts(sweep: Sweep, threshold: float, each_side: int) -> Array:
    """Falling cuts that are dense around this threshold, and reach over all the scores."""
    corners = sweep.corners.thresholds[1:]
    here = len(corners) - int(np.searchsorted(corners[::-1], threshold))
    reach = np.geomspace(1, max(len(corners), 2), each_side).astype(int)
    places = np.concatenate([here - reach, here - 1 + reach])
    near = corners.take(places, mode="clip") if len(corners) else corners
    spread = (
        sweep.positives.landmarks(2 * each_side - 10),
        sweep.negatives.landmarks(each_side // 2),
    )
    cuts = np.concatenate([near, *spread, [threshold]])
    return np.unique(cuts[~np.isnan(cuts)])[::-1]


def stability(tally: Tally, goal: Goal, optimum: Optimum) -> Stability | None:
    """Efron's optimism: choose on each resample, and score that choice on the original rows."""
    cuts = nearby_cuts(tally.sweep, optimum.threshold, 80)
    tally = replace(tally, everyone=None)  # the resamples are of the labelled rows
    original = tally.at(np.concatenate([[NOBODY], cuts, [-np.inf]]))
    tp, fp = cumulated(draws(tally.sweep.cells(cuts), 400))
    drawn = replace(original, tp=tp, fp=fp, fn=tp[:, -1:] - tp, tn=fp[:, -1:] - fp)
    if tally.prices:
        of_errors = _resampled_cost(replace(tally, of_right=(0.0, 0.0)), original, drawn)
        drawn = replace(
            drawn, cost=of_errors + tally.of_right[0] * drawn.tp + tally.of_right[1] * drawn.tn
        )
    allowed = np.ones(tp.shape, bool)
    for constraint in goal.constraints:
        if goal.guarantee and constraint in guarantee.guaranteed(goal.constraints):
            constraint = _as_certified(tally, constraint, optimum)
        allowed &= constraint.holds(tally.as_limited(constraint.metric, drawn))
    merits = merit(goal.objective, drawn, allowed)[:, :-1]
    met = np.flatnonzero(merits.max(axis=1) > -np.inf)
    if len(met) < 40:
        return None
    picks = merits[met].argmax(axis=1)
    optimism = {}
    for metric in goal.metrics:
        gaps = metric.of(drawn)[met, picks] - metric.of(original)[picks]
        if np.isfinite(gaps).any():
            optimism[metric.name] = float(np.nanmean(gaps))
    lowest, highest = original.threshold[np.quantile(picks, [0.975, 0.025], method="nearest")]
    return Stability(float(lowest), float(highest), optimism)


def _as_certified(tally: Tally, constraint: Constraint, optimum: Optimum) -> Constraint:
    """The plain constraint that is as strict as its guarantee turned out to be."""
    values = (
        constraint.metric.of(tally.at(np.array(optimum.allowed).ravel())) * constraint.direction
    )
    return replace(constraint, bound=float(np.nanmin(values)) * constraint.direction)


def _resampled_cost(tally: Tally, original: Counts, drawn: Counts) -> Array:
    """Each cell's errors keep their mean price."""
    assert tally.prices is not None

    def running(mass: Array, resampled: Array, alone: tuple[Price, Price]) -> Array:
        spent = np.abs(np.diff(replace(tally, prices=alone).at(original.threshold).cost))
        each = np.divide(spent, np.diff(mass), out=np.zeros(len(spent)), where=np.diff(mass) > 0)
        return np.pad((np.diff(resampled) * each).cumsum(axis=1), ((0, 0), (1, 0)))

    alarms = running(original.fp, drawn.fp, (tally.prices[0], 0.0))
    caught = running(original.tp, drawn.tp, (0.0, tally.prices[1]))
    return alarms + caught[:, -1:] - caught
