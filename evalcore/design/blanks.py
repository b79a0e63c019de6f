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


def of_several_samples(
    rounds: Array, inverse: Array, count: Array, strata: Array, size: float
) -> Array:
    """How many of `size` rows each label stands for. All the arrays are of the labelled rows.

    Each round was drawn from the rows that had no label yet, and so stands for those; a part of it
    that was labelled so far stands for them too. A label without an `inverse` probability stands
    for itself. In each stratum, the rounds are mixed by how much they say there."""
    drawn, each, telling = ~np.isnan(inverse), [], []
    known = ~drawn
    for number in np.unique(rounds[drawn]):
        own = drawn & (rounds == number)
        weight = np.where(own, inverse, 0)
        weight *= (size - count @ known) / (weight @ count)
        mass, squares = (np.bincount(strata, weight**power * count) for power in (1, 2))
        each.append(weight + known)
        telling.append((mass**2 / squares.clip(1e-300))[strata] + 1e-9)
        known = known | own
    mixed = np.average(each, axis=0, weights=telling)
    return mixed * (size / (mixed @ count))
