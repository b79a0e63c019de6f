"""Whether a figure differs between groups of rows."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from evalcore.stats.intervals import Estimate, wilson

_NORMAL_FROM = 10**8  # cases in each margin of a table


def pooled(estimates: Sequence[Estimate], masses: Sequence[float]) -> Estimate | None:
    """The mean of several groups' figures. For a rate, that is the rate of all their rows."""
    pairs = [(e, m) for e, m in zip(estimates, masses, strict=True) if e.low is not None and m > 0]
    if len(pairs) < 2:
        return pairs[0][0] if pairs else None
    total = sum(mass for _, mass in pairs)
    value = sum(e.value * mass for e, mass in pairs) / total
    cases = None
    if all(e.cases for e, _ in pairs):
        cases = total**2 / sum(mass**2 / (e.cases or 1) for e, mass in pairs)
    if cases and all(e.binomial_cases for e, _ in pairs):
        return wilson(value, cases)
    below = math.hypot(*((e.value - (e.low or 0)) * mass / total for e, mass in pairs))
    above = math.hypot(*(((e.high or 0) - e.value) * mass / total for e, mass in pairs))
    return Estimate(value, value - below, value + above, cases=cases)


def p_between(one: Estimate, other: Estimate) -> float | None:
    """Two-sided, for independent groups. A rate of 0 or 1 can be tested too."""
    if one.binomial_cases and other.binomial_cases:
        return _fisher(one.value, one.binomial_cases, other.value, other.binomial_cases)
    errors = one.error_towards(other.value), other.error_towards(one.value)
    if errors[0] is None or errors[1] is None:
        return None
    error = math.hypot(errors[0], errors[1])
    p_value = math.erfc(abs(one.value - other.value) / error / math.sqrt(2)) if error else 1.0
    if p_value < 0.05 and one.cases and other.cases:  # rates are skewed, most of all in the tails
        return max(p_value, _fisher(one.value, one.cases, other.value, other.cases))
    return p_value


def _fisher(share: float, cases: float, other_share: float, other_cases: float) -> float:
    """Fisher's exact test on the effective counts, with the smaller tail doubled."""
    size, other_size = max(round(cases), 1), max(round(other_cases), 1)
    hits, other_hits = round(share * size), round(other_share * other_size)
    all_hits, total = hits + other_hits, size + other_size
    # The hypergeometric chances, each from its neighbour's. SciPy's take a second to import.
    middle, narrowest = all_hits * size // total, min(size, other_size, all_hits, total - all_hits)
    if narrowest > _NORMAL_FROM:
        variance = size * other_size * all_hits * (total - all_hits) / total**3
        return math.erfc(abs(hits - all_hits * size / total) / math.sqrt(2 * variance))
    reach = 20 * math.isqrt(narrowest) + 20
    least, most = max(all_hits - other_size, 0, middle - reach), min(all_hits, size, middle + reach)
    counts = np.arange(least, most + 1.0)
    below = counts[:-1]
    steps = (size - below) * (all_hits - below) / (below + 1) / (other_size - all_hits + below + 1)
    logs = np.append(0, np.log(steps).cumsum())
    chances = np.exp(logs - logs.max())
    tail = min(chances[counts <= hits].sum(), chances[counts >= hits].sum())
    return min(2 * float(tail / chances.sum()), 1.0)


def times_as_many(gap: Estimate, tests: int = 1) -> float:
    """How many times the rows would show a gap of this size four times in five."""
    error = gap.error_towards(0)
    if not error or not gap.value:
        return math.inf
    return ((NormalDist().inv_cdf(1 - 0.025 / tests) + 0.84) * error / gap.value) ** 2
