"""Logistic regression on one variable, a block of rows at a time."""

import numpy as np

from evalcore.predictions import Array

Part = tuple[Array, bool, Array | None]  # logits, whether these rows are positive, their weights


def fit(parts: list[Part], start: Array, free_slope: bool) -> Array:
    """The intercept and the slope by Newton's method with step halving, or else NaN."""
    best, step, lowest = np.array(start, float), np.zeros(2), np.inf
    for _ in range(200):
        loss, newton = _newton(parts, best + step, free_slope)
        if loss > lowest + 1e-12 * abs(loss):
            step /= 2
            continue
        best, lowest, largest = best + step, loss, np.abs(newton).max()
        step = newton / max(largest / 10, 1)
        if largest < 2e-5:
            return best + step
    return np.full(2, np.nan)


def _newton(parts: list[Part], at: Array, free_slope: bool) -> tuple[float, Array]:
    loss, g0, g1, h00, h01, h11 = np.zeros(6)
    for x, positive, weights in parts:
        sign = 1.0 if positive else -1.0
        odds = np.exp(-(sign * at[1] * x + sign * at[0]).clip(-500, 500))
        surprise, right = np.log1p(odds), 1 / (1 + odds)
        wrong = odds * right
        if weights is not None:
            surprise, wrong = surprise * weights, wrong * weights
        curve = wrong * right
        loss, g0, h00 = loss + surprise.sum(), g0 + sign * wrong.sum(), h00 + curve.sum()
        if free_slope:
            curve *= x
            g1, h01, h11 = g1 + sign * (wrong * x).sum(), h01 + curve.sum(), h11 + (curve * x).sum()
    with np.errstate(all="ignore"):
        step = np.array([g0 / h00, 0.0])
        if free_slope:
            step = np.array([h11 * g0 - h01 * g1, h00 * g1 - h01 * g0]) / (h00 * h11 - h01**2)
    return loss, np.where(np.isnan(step), 1.0, step).clip(-1e6, 1e6)
