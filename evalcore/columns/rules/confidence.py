"""Tell the confidence in the predicted class from the score of the positive class."""

import math

import numpy as np

from evalcore import phrasing
from evalcore.findings import Finding
from evalcore.io.cells import vocabulary
from evalcore.io.profile import Profile, are_apart, is_cut_of
from evalcore.predictions import Array

_ORDERS_BEYOND_CHANCE = 10_000
_STRAY_SHARE = 0.1
_ROWS_BEYOND_CHANCE = 20


def is_confidence(score: Profile, pred: Profile) -> bool:
    """Whether a two-class score is the confidence in the predicted class, whichever that is."""
    if len(pred.classes) == 1:
        return _never_under_half(score) and vocabulary.side(min(pred.classes)) is not True
    sides = _two_sides(score, pred)
    if sides is None:
        return False
    one, other = sides
    if are_apart(one, other) and np.ptp(np.concatenate(sides)) > 0:
        return False
    # Cut at t, one class's confidences are at least t and the other's at least 1 - t.
    return _lowest(one) + _lowest(other) > 1 - 1e-9


def is_confidence_of(score: Profile, probability: Profile) -> bool:
    larger = np.maximum(probability.values, 1 - probability.values)
    is_either_side = probability.unit and not _never_under_half(probability)
    return is_either_side and np.allclose(score.values, larger, atol=0.006, equal_nan=True)


def is_in_percent(score: Profile) -> bool:
    """Of two classes, the likelier has 50 or more."""
    stated = score.present[score.present != 0]
    return (
        "confidence" in score.meanings
        and len(stated) > 0
        and 50 <= _lowest(stated) <= stated.max() <= 100
    )


def _lowest(scores: Array) -> float:
    """But for an odd cell in a hundred."""
    odd = 0 if len(scores) < _ROWS_BEYOND_CHANCE else 1 + len(scores) // 100
    return float(np.partition(scores, odd)[odd])


def may_be_confidence(score: Profile, pred: Profile) -> bool:
    """With few distinct values, chance alone can put one class's confidences above the other's."""
    sides = _two_sides(score, pred)
    if sides is None or min(side.min() for side in sides) < 0.5:
        return False
    one, other = (len(np.unique(side)) for side in sides)
    return math.comb(one + other, min(one, other, 20)) < _ORDERS_BEYOND_CHANCE


def confidence_findings(score: Profile, preds: list[Profile]) -> list[Finding]:
    """For a column that is evaluated as a score."""
    name = phrasing.quoted(score.name)
    messages = [
        f"{name} looks like the confidence in {phrasing.quoted(pred.name)}, whichever class that "
        "names, and not the score of the positive class. If so, these results are wrong: give it "
        "as the confidence column."
        for pred in preds
        if is_confidence(score, pred)
    ]
    suspect = score.scored and len(score.present) >= _ROWS_BEYOND_CHANCE and score.fractional
    if (
        suspect
        and not messages
        and _never_under_half(score)
        and not any(is_cut_of(pred, score.values) for pred in preds)
    ):
        messages.append(
            f"{name} is never under 0.5, so it may be the confidence in whichever class was "
            "predicted. If so, these results are wrong: give it as the confidence column, beside "
            "the predicted class."
        )
    return [Finding("looks_like_confidence", message) for message in messages]


def _has_failed_calls(score: Profile) -> bool:
    others = score.present[score.present != 0]
    return len(others) >= _ROWS_BEYOND_CHANCE and bool(others.min() >= 0.5)


def _never_under_half(score: Profile) -> bool:
    return score.unit and bool(score.present.min() >= 0.5)


def _two_sides(score: Profile, pred: Profile) -> tuple[Array, Array] | None:
    """The scores beside the two commonest predictions. A few odd cells don't change a role."""
    codes, values = pred.class_codes, score.values / (100 if is_in_percent(score) else 1)
    known = (codes >= 0) & ~np.isnan(values)
    usable = known & (values > 0 if _has_failed_calls(score) else values >= 0) & (values <= 1)
    commonest = np.argsort(-np.bincount(codes[usable], minlength=2), kind="stable")[:2]
    one, other = (values[usable & (codes == code)] for code in commonest)
    strays = known.sum() - len(one) - len(other)
    return (one, other) if len(other) and strays <= max(1, _STRAY_SHARE * known.sum()) else None
