"""Where each class lies on a scale of grades."""

import math
from collections.abc import Collection, Sequence
from fractions import Fraction

import numpy as np

from evalcore import limits, phrasing
from evalcore.errors import InputError
from evalcore.io.cells.labels import key_of
from evalcore.options import Columns
from evalcore.predictions import Array


def grades_of(classes: Sequence[str], columns: Columns, needed: Collection[str]) -> Array:
    """In steps of one grade; NaN for an answer that is none. The `needed` classes must have one."""
    order = columns.class_order
    if len(order) == 1:
        order = tuple(order[0].split(","))
    places = {key_of(name): float(place) for place, name in enumerate(order)} or _by_number(classes)
    if lacking := [name for name in needed if key_of(name) not in places]:
        raise InputError(
            f"The grades have no place for {phrasing.names(lacking)}. Give all of them in their "
            "order, from the lowest up.",
            "--class-order LOW,MIDDLE,HIGH",
        )
    limits.require_at_most(len(places), limits.GRADES, "Grades", "Round them to fewer.")
    return np.array([places.get(key_of(name), np.nan) for name in classes])


def _by_number(classes: Sequence[str]) -> dict[str, float]:
    """A grade that nobody gave keeps its place, as 3 does between 2 and 4. On a scale of several
    whole points, 3.5 is half a grade above 3."""
    values = {key_of(name): value for name in classes if (value := _number(name)) is not None}
    rising = sorted(set(values.values()))
    if len(rising) > 1:
        below = math.lcm(*(value.denominator for value in rising))
        step = Fraction(math.gcd(*(int((value - rising[0]) * below) for value in rising)), below)
        step = max(step, Fraction(1)) if rising[-1] - rising[0] >= 2 else step
        if (rising[-1] - rising[0]) / step < 2 * len(rising):
            return {key: float((value - rising[0]) / step) for key, value in values.items()}
    return {key: float(rising.index(value)) for key, value in values.items()}


def _number(name: str) -> Fraction | None:
    try:
        return (
            Fraction(name.replace(",", ".")) if len(name) < 12 and "e" not in name.lower() else None
        )
    except (ValueError, ZeroDivisionError):
        return None
