"""Ratios of rates, with intervals on the log scale: likelihood ratios, lift and groups' ratios."""

import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from evalcore.design.cells import Cells
from evalcore.design.replicates import replicates
from evalcore.design.variance import Z, spread
from evalcore.predictions import Array
from evalcore.stats.intervals import Estimate, Estimates, replicated, undefined
from evalcore.stats.metrics import METRICS

_ENDLESS = 50.0  # the logarithm of a ratio with an empty cell
_TP, _FP, _FN, _TN = np.eye(4)
_RATES = {
    "selection": (_TP + _FP, np.ones(4)),
    "recall": (_TP, _TP + _FN),
    "fpr": (_FP, _FP + _TN),
}
SELECTION = "selection_ratio"
RATES = {SELECTION: "flagged_share", "recall_ratio": "recall", "fpr_ratio": "fpr"}
_LIKELIHOODS = {
    "lr_positive": ([_TP, _FP + _TN], [_FP, _TP + _FN]),
    "lr_negative": ([_FN, _FP + _TN], [_TN, _TP + _FN]),
    "diagnostic_odds_ratio": ([_TP, _TN], [_FP, _FN]),
}


def ratio(metric: str, cells: Cells, above: list[Array], below: list[Array]) -> Estimate:
    """The product of some sums of cells, over that of others. Each sum is a mask."""
    masks, signs = np.array([*above, *below]), np.repeat([1, -1], [len(above), len(below)])
    sums = masks @ cells.mass
    top, bottom = float(sums[signs > 0].prod()), float(sums[signs < 0].prod())
    if not bottom and not (top and metric in _LIKELIHOODS):
        return undefined(METRICS[metric].undefined)
    value = top / bottom if bottom else math.inf
    reason = None if bottom else f"it is infinite, since {METRICS[metric].undefined}"
    if not cells.is_even:
        return replace(_with_unequal_weights(value, cells, masks, signs), reason=reason)
    inside = 0 < value < math.inf
    # A rate of 0 or 1 has no variance of its own, so an empty cell gets half a case.
    padded = cells.smoothed(masks.sum(axis=0) > 0)
    influence = (signs / (masks @ padded.mass)) @ masks
    scatter = spread(influence, cells if cells.clustered and inside else padded)
    if not 0 < scatter.variance < math.inf:
        return Estimate(value)
    half = (scatter.critical if scatter.clustered else Z) * math.sqrt(scatter.variance)
    reach = math.exp(min(half, 50))
    centre = value if inside else float(np.prod((masks @ padded.mass) ** signs))
    method = "cluster_jackknife" if scatter.clustered else "log"
    return Estimate(value, min(centre / reach, value), max(centre * reach, value), method, reason)


def _with_unequal_weights(value: float, cells: Cells, masks: Array, signs: Array) -> Estimate:
    again = replicates(cells, masks.sum(axis=0) > 0)
    with np.errstate(all="ignore"):
        logs = np.log(again.masses @ masks.T) @ signs
    found = replicated(logs.clip(-_ENDLESS, _ENDLESS), again, (-_ENDLESS, _ENDLESS), paired=True)
    if found.low is None or found.high is None:
        return Estimate(value)
    low, high = (
        math.exp(end if abs(end) < _ENDLESS else end * math.inf) for end in (found.low, found.high)
    )
    return Estimate(
        value, min(low, value), max(high, value), "cluster_" * cells.clustered + "gamma"
    )


def likelihood_ratios(cells: Cells) -> Estimates:
    """`cells` has TP, FP, FN and TN."""
    return {name: ratio(name, cells, *form) for name, form in _LIKELIHOODS.items()}


def against_reference(group: Cells, reference: Cells, wanted: Collection[str]) -> Estimates:
    both, nothing, ratios = Cells.joined(group, reference), np.zeros(4), {}
    for name, (hit, among) in _RATES.items():
        if f"{name}_ratio" not in wanted:
            continue
        above = [np.append(hit, nothing), np.append(nothing, among)]
        below = [np.append(among, nothing), np.append(nothing, hit)]
        ratios[f"{name}_ratio"] = ratio(f"{name}_ratio", both, above, below)
    return ratios


def selection_ratio(group: Cells, reference: Cells) -> Estimate:
    """Each has its flagged rows, and then the others."""
    own, own_rest, other, other_rest = np.eye(4)
    above, below = [own, other + other_rest], [own + own_rest, other]
    return ratio(SELECTION, Cells.joined(group, reference), above, below)
