"""Whether the labelled rows' weights already stand for the rows that have no label."""

import math

import numpy as np

from evalcore.design.rows import Array


def stand_for_blanks(weight: Array, count: Array, labelled: Array) -> bool:
    """Then they are sampling weights, and among all the rows each one counts once. `weight` is NaN
    where a row has none."""
    used = labelled & (weight > 0)
    if not used.any():
        return False
    return _add_up_to_all(weight, count, used) or _explain_the_labels(weight, count, labelled)


def _add_up_to_all(weight: Array, count: Array, labelled: Array) -> bool:
    """As inverse probabilities do, but for chance."""
    own, times = weight[labelled], count[labelled]
    if own.min() < 1 - 1e-6:
        return False
    by_chance = 4 * math.sqrt(max(float((own * (own - 1)) @ times), 0))
    everyone = float(count.sum())
    return abs(float(own @ times) - everyone) <= min(by_chance + 0.01 * everyone, everyone / 2)


def _explain_the_labels(weight: Array, count: Array, labelled: Array) -> bool:
    """Whatever their scale: rows that are k times as heavy have a label 1/k as often."""
    weight, count, labelled = (values[weight > 0] for values in (weight, count, labelled))
    heavy = weight > math.sqrt(weight.min() * weight.max())
    seen, inverse, rows = (np.bincount(heavy, count * v, 2) for v in (labelled, 1 / weight, 1))
    if seen.min() < 5:
        return False
    if_sampled, if_not = (math.log(seen[0] / seen[1] * by[1] / by[0]) for by in (inverse, rows))
    return abs(if_not) > 4 * math.sqrt((1 / seen).sum()) and abs(if_sampled) < abs(if_not) / 4
