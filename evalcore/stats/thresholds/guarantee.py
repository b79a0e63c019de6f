"""Which thresholds meet a constraint in the long run, with a stated confidence."""

import bisect
import math
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from evalcore.errors import InputError
from evalcore.predictions import Array
from evalcore.stats.counts import Counts
from evalcore.stats.metrics import Among
from evalcore.stats.thresholds.constraints import Constraint

# These rates are over one actual class, and only ever move one way with the threshold.
_MONOTONE: tuple[Among, ...] = ("positives", "negatives")
_SEARCHED: tuple[Among, ...] = ("flagged rows", "answers")
_TESTED_RANKS = 1000
_LAST_START, _APART = 0.3, 4  # as a share of the positives; and the ratio between starts


def guaranteed(constraints: tuple[Constraint, ...]) -> list[Constraint]:
    """The constraints on rates. A limit on a count is about this sample, and stays as it is."""
    rates = [c for c in constraints if c.metric.kind != "amount" and c.metric.among != "rows"]
    for constraint in rates:
        metric = constraint.metric
        if metric.among not in _MONOTONE + _SEARCHED or constraint.direction != metric.better:
            raise InputError(
                f"There is no guarantee for {constraint}. It covers a minimum recall, specificity "
                "or precision, and a maximum FPR. Drop the guarantee or this constraint."
            )
        if not 0 < _target(constraint) < 1:
            raise InputError(
                f"No sample, however large, can guarantee {constraint}. Choose a target between 0 "
                "and 1."
            )
    plain = [c for c in constraints if c.metric.name == "accuracy" and c not in rates]
    if plain or not rates:
        raise InputError(
            "A guarantee needs a constraint on recall, specificity, FPR or precision, such as "
            "recall at least 0.8."
        )
    return rates


def cases_needed(constraint: Constraint, risk: float) -> int:
    """The fewest cases that certify the target, if every one of them goes right."""
    return math.ceil(math.log(risk) / math.log(_target(constraint)) - 1e-12)


def right_and_all(constraint: Constraint, counts: Counts) -> tuple[Array, Array]:
    assert constraint.metric.parts is not None
    hits, cases = constraint.metric.parts(counts)
    return hits if constraint.direction > 0 else cases - hits, cases


def certified(constraint: Constraint, counts: Counts, risk: float, effect: float = 1) -> Array:
    """For falling thresholds: where the long-run rate meets the constraint, but for `risk`.

    `effect` rows of a cluster say as much as one independent row would.
    """
    hits, cases = (count / effect for count in right_and_all(constraint, counts))
    if constraint.metric.among in _SEARCHED:
        return _learn_then_test(constraint, hits, cases, risk)
    total, needed = float(cases[0]), cases_needed(constraint, risk)
    if total < needed:
        worth = f", which in their clusters count as {total:,.0f}" if effect > 1 else ""
        raise InputError(
            f"Guaranteeing {constraint} takes at least {needed:,} {constraint.metric.among}, and "
            f"there are {total * effect:,.0f}{worth}. Collect about "
            f"{math.ceil((needed - total) * effect - 1e-9):,} more, lower the target, or drop the "
            "guarantee."
        )
    steps = range(len(hits))[:: 1 if hits[-1] >= hits[0] else -1]
    first = bisect.bisect_left(
        steps, True, key=lambda i: bool(_chance_of(hits[i], total, _target(constraint)) <= risk)
    )
    return hits >= (hits[steps[first]] if first < len(steps) else np.inf)


def times_as_many(constraint: Constraint, counts: Counts, risk: float, effect: float) -> Array:
    """At each threshold, how many times these rows would certify the rate seen there."""
    hits, cases = right_and_all(constraint, counts)
    target, z = _target(constraint), NormalDist().inv_cdf(1 - risk)
    with np.errstate(all="ignore"):
        seen = (hits / cases).clip(max=1 - 1e-12)
        gain = seen * np.log(seen / target) + (1 - seen) * np.log((1 - seen) / (1 - target))
        needed = np.maximum(z**2 / 2 / gain + 1 / (seen - target), cases_needed(constraint, risk))
        return np.where(seen > target + 1e-12, needed * effect / cases, np.inf)


def _target(constraint: Constraint) -> float:
    return constraint.bound if constraint.direction > 0 else 1 - constraint.bound


def _chance_of(hits: Array | float, cases: Array | float, rate: float) -> Array:
    """P(at least this many hits). It is below the risk exactly when the one-sided
    Clopper-Pearson bound reaches the rate."""
    from scipy.special import betainc  # slow to import, and only guarantees need it

    return np.where(
        np.asarray(hits) > 0,
        betainc(np.maximum(hits, 1e-9), np.subtract(cases, hits) + 1, rate),
        1.0,
    )


def _learn_then_test(constraint: Constraint, hits: Array, flagged: Array, risk: float) -> Array:
    """Fixed-sequence testing (Angelopoulos and others, arXiv 2110.01052), with a fallback.

    Each start has a share of the risk, and walks to lower thresholds until it fails. A walk
    that reaches the next start hands its share on, so a good model is tested at the whole risk. The
    starts follow from the number of positives, and not from which rows those are.
    """
    target, passed = _target(constraint), np.zeros(len(flagged), bool)
    highest = max(_LAST_START * hits[-1], cases_needed(constraint, risk))
    number = int(math.log(highest / cases_needed(constraint, risk), _APART) + 1)
    starts = [*(highest / _APART ** np.arange(number)[::-1]), np.inf]
    level = 0.0
    for start, end in pairwise(starts):
        level += risk / number
        ranks = _telling_ranks(target, level, flagged[-1])
        ranks = ranks[(ranks >= start * 0.85) & (ranks < end * 0.85)]
        tested = np.unique(np.searchsorted(flagged, ranks - 1e-9))
        clear = np.logical_and.accumulate(
            _chance_of(hits[tested], flagged[tested], target) <= level
        )
        passed[tested[clear]] = True
        level *= bool(clear.all())
    return passed


def _telling_ranks(target: float, risk: float, most: float) -> Array:
    """The fewest cases that allow each number of errors. In between, an exact test wastes risk."""
    errors = np.unique(np.geomspace(1, most * (1 - target) + 1, _TESTED_RANKS).astype(int)) - 1
    low, high = errors.astype(float), np.full(len(errors), math.floor(most) + 1.0)
    while (high - low > 1).any():
        middle = (low + high + 1) // 2
        enough = _chance_of(middle - errors, middle, target) <= risk
        low, high = np.where(enough, low, middle), np.where(enough, middle, high)
    return high[high <= most]
