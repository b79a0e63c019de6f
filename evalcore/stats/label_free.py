"""Precision and recall without labels, from how often each score was positive on earlier rows.

This is the idea of NannyML's CBPE, with fine bins as the calibration.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from evalcore.design.cells import Cells
from evalcore.design.rows import Design
from evalcore.design.shares import shares
from evalcore.design.variance import Spread, of_rows
from evalcore.predictions import Array
from evalcore.stats.calibration import cells_by_bin
from evalcore.stats.intervals import Estimate, Estimates, around, undefined
from evalcore.stats.sweep import Sweep

_SHARES = np.arange(1, 20) / 20


@dataclass(frozen=True)
class ScoreRates:
    """Rising bins. Each but the first starts at a cut, on the scale where higher means positive."""

    cuts: tuple[float, ...]
    rates: tuple[float, ...]  # of positives
    cases: tuple[float, ...]  # effective ones

    def bins(self, scores: Array) -> Array:
        """A score in a bin that was empty goes by the next one down."""
        held, own = np.flatnonzero(self.cases), np.searchsorted(self.cuts, scores, "right")
        return held[(np.searchsorted(held, own, "right") - 1).clip(0)]

    def at(self, scores: Array) -> Array:
        return np.array(self.rates)[self.bins(scores)]


def score_rates(sweep: Sweep, thresholds: Iterable[float]) -> ScoreRates:
    """Twentieths of each class, so that rare ones get bins of their own."""
    landmarks = [side.score_at(_SHARES * side.total) for side in sweep.sides if side.total]
    cuts = np.unique(np.concatenate([*landmarks, list(thresholds)]))
    cuts = cuts[np.isfinite(cuts)]
    seen = shares(*cells_by_bin(sweep, cuts))
    rates, cases = np.nan_to_num(seen.value), seen.cases
    return ScoreRates(
        tuple(cuts.tolist()), tuple(rates.round(9).tolist()), tuple(cases.round(2).tolist())
    )


def estimated(known: ScoreRates, scores: Array, flags: Array, design: Design) -> Estimates:
    """The range allows for the earlier rows being a sample, and for chance among the new ones."""
    bins = known.bins(scores)
    cells = Cells.of(design, bins * 2 + flags, 2 * len(known.rates)).as_heavy_as(0)
    mass = cells.mass.reshape(-1, 2)
    rates, cases = np.array(known.rates), np.maximum(known.cases, 1)
    doubt = rates * (1 - rates) + (rates % 1 == 0) / (2 * cases + 2)  # none in 80 isn't none, ever
    missed, found = (rates @ mass).tolist()

    def share(top: float, bottom: float, lever: tuple[float, float], reason: str) -> Estimate:
        """`lever` is how far one more positive moves it, among the unflagged and the flagged."""
        if not bottom:
            return undefined(reason)
        moves = np.array(lever) / bottom
        by_chance = of_rows(np.outer(doubt**0.5, moves).ravel(), cells).variance
        variance = doubt @ ((mass @ moves) ** 2 / cases) + by_chance
        return replace(
            around(top / bottom, Spread(float(variance)), (0, 1), float(cases.sum())),
            method="estimated",
        )

    recall = found / (found + missed or 1)
    return {
        "prevalence": share(found + missed, float(mass.sum()), (1, 1), "there are no rows"),
        "precision": share(found, float(mass[:, 1].sum()), (0, 1), "nothing is flagged"),
        "recall": share(found, found + missed, (-recall, 1 - recall), "no positives are expected"),
    }
