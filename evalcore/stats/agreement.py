"""Agreement beyond chance: weighted kappa and Krippendorff's alpha.

Rows with the same labels are one pattern. `masses` has the patterns' masses in the sample, and then
in each replicate of it, so each function returns a value for each of those."""

import numpy as np

from evalcore.predictions import Array


def distances(size: int, grades: Array | None) -> Array:
    """Between each two classes. A stray answer is as far from a grade as that can be from any."""
    if grades is None:
        return 1 - np.eye(size)
    gaps = np.abs(grades[:, None] - grades)
    farthest = np.fmax(grades - np.nanmin(grades), np.nanmax(grades) - grades)
    return np.nan_to_num(np.where(np.isnan(gaps), np.fmax(farthest[:, None], farthest), gaps))


def _totals(masses: Array, codes: Array, size: int) -> Array:
    from scipy.sparse import csr_array

    which = csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))), (size, len(codes)))
    return (which @ masses.T).T


def kappa(masses: Array, one: Array, other: Array, apart: Array) -> Array:
    """Cohen's, with the squares of the distances `apart` as weights."""
    weights = apart**2
    first, second = (_totals(masses, codes, len(apart)) for codes in (one, other))
    with np.errstate(all="ignore"):
        by_chance = ((first @ weights) * second).sum(axis=1) / masses.sum(axis=1)
        return np.where(by_chance > 1e-12, 1 - masses @ weights[one, other] / by_chance, np.nan)


def alpha(masses: Array, votes: Array, grades: Array | None, unit: float = 1.0) -> Array:
    """Krippendorff's: nominal, or ordinal with `grades`. `votes` has a row for each class, with the
    number of its ratings in each pattern. `unit` is the mass of one case."""
    rated = votes.sum(axis=0)
    votes, share = votes * (rated > 1), 1 / np.maximum(rated - 1, 1)
    values = masses @ votes.T
    total = values.sum(axis=1)
    if grades is None:
        seen = masses @ ((votes.sum(axis=0) ** 2 - (votes**2).sum(axis=0)) * share)
        expected = total**2 - (values**2).sum(axis=1)
    else:
        order = np.argsort(grades)
        values, votes = values[:, order], votes[order]
        ranks = values.cumsum(axis=1) - values / 2  # the ordinal distance is that between these
        within = (ranks**2 @ votes) * votes.sum(axis=0) - (ranks @ votes) ** 2
        seen = (masses * within) @ share
        expected = total * (values * ranks**2).sum(axis=1) - (values * ranks).sum(axis=1) ** 2
    with np.errstate(all="ignore"):
        return np.where(expected > 1e-9 * total**2, 1 - (total - unit) * seen / expected, np.nan)
