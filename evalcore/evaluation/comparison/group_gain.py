"""What a threshold for each group gains over one threshold, on rows that did not choose them."""

from dataclasses import dataclass, replace

import numpy as np

from evalcore.caching import cached
from evalcore.columns.predictions import groupings
from evalcore.design.cells import Cells
from evalcore.design.replicates import draws
from evalcore.design.rows import Array
from evalcore.errors import InputError
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.folds import folds
from evalcore.evaluation.gates.checks import Check, constraint_checks
from evalcore.evaluation.rows.derived import fold_codes
from evalcore.policy.families import Flagging
from evalcore.policy.goals import NEEDS_A_LIMIT, group_in
from evalcore.policy.operating_point import OperatingPoint, zones_of
from evalcore.policy.zones import Zone
from evalcore.stats import paired
from evalcore.stats.counts import Counts
from evalcore.stats.intervals import Estimate
from evalcore.stats.metrics import METRICS, Metric
from evalcore.stats.thresholds.constraints import Constraint
from evalcore.stats.thresholds.goals import Goal
from evalcore.stats.thresholds.search import merit, nearby_cuts

_MANY_ROWS = 200_000  # from here, two folds have rows enough


@dataclass(frozen=True, eq=False)
class Gain:
    metric: Metric
    gap: Estimate  # the groups' figure minus that of the one threshold
    one: OperatingPoint
    is_cross_fitted: bool
    missed_by_one: list[Check]  # groups' constraints that it clearly misses

    @property
    def outcome(self) -> int:
        """1 for a clear gain, -1 for a clear loss, and else 0."""
        return int(np.sign(self.gap.value * self.metric.better)) * self.gap.excludes(0)


def groups_of(evaluation: Evaluation, column: str) -> list[str]:
    """Those that have rows, in any split."""
    splits = evaluation.dataset.scored[: len(evaluation.subsets) or 1]
    sizes = (rows.grouping(column, groupings.as_written).sizes() for rows in splits)
    return list(dict.fromkeys(group for each in sizes for group in each if each[group]))


@cached()
def group_gain(evaluation: Evaluation, name: str) -> Gain | None:
    """The one threshold is the best on the judged rows themselves, and may miss a constraint by as
    much as the groups' thresholds do there. So the gain is never that of bending the goal."""
    choice, point = evaluation.choices[name], evaluation.of(evaluation.reported, name).goal_point
    is_cross_fitted = choice.how == "goal" and not evaluation.tested
    rules, size = evaluation.constraints(name)
    try:
        point = _cross_fitted(evaluation, point) if is_cross_fitted else point
        goal = _as_reached(point, choice.goal, point.analysis.size / size)
        cut = point.analysis.optimum(goal, point.costs).threshold
    except InputError:
        return None
    one = OperatingPoint(
        point.analysis, Flagging(point.policy.score, (point.analysis.raw(cut),)), point.costs
    )
    if not point.analysis.sweep.has_both:
        return None
    shared = point.policy.with_typed(dict.fromkeys(point.policy.by_handle, one.policy.threshold))
    checks = constraint_checks(rules, replace(one, policy=shared), size)
    missed = [c for c in checks if c.asked.of and not (c.passed or c.by_chance)]
    gap = difference(point, one, goal.objective)
    if goal.constraints and gap.defined:
        gap = gap.widened_to(_matched_anew(point, goal, cut, gap.value))
    return Gain(goal.objective, gap, one, is_cross_fitted, missed)


def _matched_anew(point: OperatingPoint, goal: Goal, cut: float, gap: float) -> Estimate:
    """With the one threshold matched to the groups' again in each resample. Held fixed, it would
    pass off the luck of where a constraint fell as a gain."""
    analysis = point.analysis
    cuts = nearby_cuts(analysis.sweep, cut, 60)
    size = len(cuts) + 1
    bins = len(cuts) - np.searchsorted(cuts[::-1], analysis.detector.scores, "right")
    codes = (analysis.detector.actual * 2 + point.flags) * size + bins
    cells = Cells.of(analysis.design, codes, 4 * size)
    masses = np.vstack([cells.mass, draws(cells, 400)])

    def mean_costs(zone: Zone) -> Array:
        costs = replace(point, decided=np.full(len(codes), zone)).row_costs()
        weights = analysis.design.mass
        sums = np.bincount(codes, costs if weights is None else costs * weights, 4 * size)
        return np.divide(sums, cells.mass, out=np.zeros(4 * size), where=cells.mass > 0)

    prices = [mean_costs(zone)[:, None] for zone in (Zone.FLAG, Zone.CLEAR) if point.costs.costed]
    positive = (np.arange(4 * size) >= 2 * size)[:, None]

    def counts(flagged: Array) -> Counts:
        """Each column of `flagged` is a policy: the cells that it flags."""
        tp, fp = masses @ (flagged & positive), masses @ (flagged & ~positive)
        fn, tn = masses @ (~flagged & positive), masses @ (~flagged & ~positive)
        found = Counts(tp, fp, fn, tn, beta=point.costs.beta)
        return replace(found, cost=masses @ np.where(flagged, *prices)) if prices else found

    flag, place = np.divmod(np.arange(4 * size)[:, None] % (2 * size), size)
    by_group, by_cut = counts(flag == 1), counts(place < np.arange(size + 1))
    allowed = np.ones((len(masses), size + 1), bool)
    for limit in goal.constraints:
        reached = limit.metric.of(by_group)
        allowed &= limit.holds(limit.metric.of(by_cut) - (reached - reached[0]))
    best = merit(goal.objective, by_cut, allowed).max(axis=1) * goal.objective.better
    gaps = goal.objective.of(by_group)[:, 0] - best
    gaps = gaps[np.isfinite(gaps)]
    if len(gaps) < len(masses) / 2:
        return Estimate(gap)
    low, high = np.quantile(gaps - np.median(gaps) + gap, [0.025, 0.975])
    return Estimate(gap, float(low), float(high))


def difference(point: OperatingPoint, other: OperatingPoint, metric: Metric) -> Estimate:
    """Between two policies on the same rows."""
    design, actual = point.analysis.design, point.analysis.detector.actual
    if metric.name == "cost":
        return paired.cost_difference(point.row_costs() - other.row_costs(), design)
    flags, beta = (point.flags, other.flags), point.costs.beta
    return paired.threshold_differences(flags, actual, design, beta, (metric,))[metric.name]


def _cross_fitted(evaluation: Evaluation, point: OperatingPoint) -> OperatingPoint:
    name, whole = point.policy.score.name, evaluation.choosing
    if (crossed := folds(evaluation)) and crossed.pooled:
        return replace(point, decided=crossed.pooled[name].zones)
    codes, zones = fold_codes(whole, None), np.zeros(whole.predictions.length)
    codes = codes % 2 if len(codes) >= _MANY_ROWS else codes
    for fold in np.unique(codes):
        chosen = evaluation.policies_from(whole.part(np.flatnonzero(codes != fold)))
        policy = next(policy for policy in chosen if policy.score.name == name)
        zones = np.where(codes == fold, zones_of(whole.analyses[name], policy), zones)
    return replace(point, decided=zones)


def _as_reached(point: OperatingPoint, goal: Goal | None, times: float) -> Goal:
    """Without a goal, it is to find the most, or to cost the least, with as many alerts."""

    def reached(metric: Metric) -> float:
        return float(point.tally.as_limited(metric, point.counts))

    as_many = Constraint(METRICS["flagged"], "<=", reached(METRICS["flagged"]))
    if goal is None:
        return Goal(METRICS["cost" if point.costs.costed else "recall"], (as_many,))
    limits = []
    for limit in (limit.scaled(times) for limit in goal.constraints):
        level = reached(limit.metric)
        is_of_all = not limit.of or (
            group_in(limit, point.policy.column) == "*" and limit.metric.kind != "amount"
        )
        is_looser = limit.of or not limit.holds(level)
        if is_of_all and not np.isnan(level):
            limits.append(
                Constraint(
                    limit.metric, limit.operator[0] + "=", level if is_looser else limit.bound
                )
            )
    if not limits and goal.objective.name in NEEDS_A_LIMIT:
        limits.append(replace(as_many, operator="<=" if goal.objective.name == "recall" else ">="))
    return Goal(goal.objective, tuple(limits))
