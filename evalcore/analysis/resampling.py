"""What is independent in the data, and how to draw it again."""

from dataclasses import dataclass

import numpy as np

from evalcore.predictions import Array

RESAMPLES = 1000


@dataclass(frozen=True)
class Resampling:
    """Rows are independent. Every interval, test and guarantee is given this value."""

    seed: int = 0

    def draws(self, mass: Array, squares: Array, draws: int = RESAMPLES) -> Array:
        """Bootstrap the masses of cells, which is resampling their rows without visiting them.

        A weighted cell is drawn as the number of equal rows with the same mass and sum of squares,
        so scaling the weights changes nothing.
        """
        held = np.flatnonzero(mass > 0)
        unit = squares[held] / mass[held]
        cases = mass[held] / unit
        drawn = np.zeros((draws, len(mass)))
        if len(held):
            size = max(round(cases.sum()), 1)
            picks = np.random.default_rng(self.seed).multinomial(
                size, np.round(cases, 9) / np.round(cases, 9).sum(), draws
            )
            drawn[:, held] = picks * (unit * cases.sum() / size)
        return drawn
