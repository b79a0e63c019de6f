"""A map from scores to calibrated probabilities. It is part of a policy."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from evalcore import phrasing
from evalcore.columns.formulas.expression import Expression, clipped, of, values_in
from evalcore.columns.formulas.scores import logarithm, sigmoid, softmax
from evalcore.design.rows import Design
from evalcore.errors import InputError
from evalcore.predictions import Array
from evalcore.stats.calibration import EPSILON, logit

SUFFIX = " (recalibrated)"
_SIZES = {"logistic": 2, "platt": 2, "temperature": 1}


@dataclass(frozen=True)
class Recalibration:
    """`logistic` is a line on the logit, and `platt` one on a decision score. `isotonic` has the
    scores at its corners and then the probabilities there."""

    method: str
    numbers: tuple[float, ...]

    @classmethod
    def parse(cls, text: str) -> "Recalibration":
        method, _, rest = text.partition(":")
        try:
            numbers = tuple(map(float, rest.split(",")))
        except ValueError:
            numbers = ()
        paired = method == "isotonic" and numbers and not len(numbers) % 2
        if not (paired or len(numbers) == _SIZES.get(method)) or not np.isfinite(numbers).all():
            raise InputError(
                f"{phrasing.quoted(text)} is no calibration map. Copy it from a JSON report."
            )
        return cls(method, numbers)

    def __str__(self) -> str:
        return f"{self.method}:{','.join(map(phrasing.exact, self.numbers))}"

    def of(self, score: Expression) -> Expression:
        if self.method == "isotonic":
            half = len(self.numbers) // 2
            return of("interpolated", score, self.numbers[:half], self.numbers[half:])
        if self.method != "platt":
            inside = clipped(score, EPSILON, 1 - EPSILON)
            score = of("ln", inside / (1 - inside))
        if self.method == "temperature":
            return sigmoid(score / self.numbers[0])
        return sigmoid(score * self.numbers[1] + self.numbers[0])

    def of_classes(self, probabilities: dict[Any, Expression]) -> dict[Any, Expression]:
        return softmax({n: logarithm(p) / self.numbers[0] for n, p in probabilities.items()})

    def __call__(self, scores: Array) -> Array:
        return values_in(None, self.of(of("given", scores)))[0]

    def lowest_reaching(self, probability: float) -> float:
        """The map never falls, so a threshold on it is exactly one on the score itself."""
        low, high = np.array([-np.inf]), np.array([np.inf])
        if self(low)[0] >= probability or not self(high)[0] >= probability:
            return -np.inf if self(low)[0] >= probability else np.nan
        # Floats are in the order of their bits, but for the sign, so 64 halvings reach any.
        bottom, top = -int(high.view(np.int64)[0]), int(high.view(np.int64)[0])

        def value(bits: int) -> Array:
            return np.array([abs(bits)], np.int64).view(float) * (1 if bits >= 0 else -1)

        while top - bottom > 1:
            middle = (bottom + top) // 2
            bottom, top = (
                (bottom, middle) if self(value(middle))[0] >= probability else (middle, top)
            )
        return float(value(top)[0])


def fitted(
    method: str, scores: Array, actual: Array, design: Design, is_probability: bool
) -> Recalibration:
    from sklearn.isotonic import IsotonicRegression  # slow to import
    from sklearn.linear_model import LogisticRegression

    usable = np.flatnonzero(
        np.isfinite(scores) & (True if design.mass is None else design.mass > 0)
    )
    scores, actual, design = scores[usable], actual[usable], design.take(usable)
    mass = np.ones(len(scores)) if design.mass is None else design.mass
    if actual.all() or not actual.any():
        raise InputError(
            "Recalibrating takes rows of both outcomes, in every part of the data. Collect more."
        )
    if method == "isotonic":
        steps = IsotonicRegression().fit(scores, actual * 1.0, mass)
        return Recalibration(method, (*steps.X_thresholds_.tolist(), *steps.y_thresholds_.tolist()))
    if method == "temperature" and not is_probability:
        raise InputError(
            "A temperature is for probabilities or logits. Recalibrate by logistic or isotonic."
        )
    # Larger scores would overflow when they are squared.
    x = logit(scores) if is_probability else _reined_in(scores.clip(-1e100, 1e100), actual)
    if x[actual].min() >= x[~actual].max():  # then no line fits best
        targets = _smoothed_targets(actual, design)
        x, mass = np.tile(x, 2), np.append(mass * targets, mass * (1 - targets))
        actual = np.arange(len(x)) < len(targets)
    line = LogisticRegression(
        C=1e15, solver="newton-cholesky", tol=1e-10, fit_intercept=method == "logistic"
    )
    # The solver needs numbers near 1, whatever the scores' scale.
    centre, spread = float(x.mean()) if method == "logistic" else 0.0, float(x.std())
    with warnings.catch_warnings(action="ignore"):
        line.fit((x[:, None] - centre) / spread, actual, mass / mass.mean())
    slope = float(line.coef_[0, 0]) / spread
    if slope <= 0:
        raise InputError(
            "Here higher scores don't mean more positives, so there is nothing to recalibrate."
        )
    if method == "temperature":
        return Recalibration(method, (1 / slope,))
    intercept = float(line.intercept_[0]) - slope * centre
    return Recalibration(method if is_probability else "platt", (intercept, slope))


def _reined_in(scores: Array, actual: Array) -> Array:
    """A score far out on its own class's side adds nothing to the fit, but stalls the solver."""
    distinct = np.unique(scores)
    low, high = np.quantile(distinct, [0.1, 0.9], method="nearest")
    reach = 30 * (high - low) or np.inf
    return np.where(actual, scores.clip(max=high + reach), scores.clip(min=low - reach))


def _smoothed_targets(actual: Array, design: Design) -> Array:
    """Platt's (1999): as if each class had one more case of either outcome."""
    negatives, positives = np.bincount(actual, design.count, 2)
    return np.where(actual, (positives + 1) / (positives + 2), 1 / (negatives + 2))


def fitted_temperature(probabilities: Array, actual: Array, mass: Array | None) -> Recalibration:
    """`probabilities` has a row for each class, and `actual` the place of each case's among
    them."""
    from scipy.optimize import minimize_scalar
    from scipy.special import logsumexp

    logits = np.log(probabilities.clip(1e-300))
    of_actual = logits[actual, np.arange(len(actual))]

    def loss(log_heat: float) -> float:
        heat = np.exp(log_heat)
        return float(np.average(logsumexp(logits / heat, axis=0) - of_actual / heat, weights=mass))

    best = minimize_scalar(loss, bounds=(-5, 5), method="bounded", options={"xatol": 1e-9})
    return Recalibration("temperature", (float(np.exp(best.x)),))
