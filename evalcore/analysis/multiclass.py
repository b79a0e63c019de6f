"""One class in each row: the confusion matrix and what follows from it."""

from dataclasses import dataclass

import numpy as np

from evalcore.analysis import averages
from evalcore.analysis.intervals import (
    Estimate,
    Estimates,
    Results,
    undefined,
    wilson,
    wilson_bounds,
)
from evalcore.analysis.metrics import Counts
from evalcore.analysis.resampling import Resampling
from evalcore.predictions import Array, Classifier, Weights


@dataclass(frozen=True, eq=False)
class Confusion:
    """The cells that are not empty, so that a thousand classes cost no more than their rows."""

    classes: tuple[str, ...]  # those that are actual or predicted
    codes: Array  # each one's number in the classifier
    actual: Array
    predicted: Array
    mass: Array
    squares: Array

    def counts(self, mass: Array, beta: float = 2.0) -> Counts:
        """Each class against the rest, for each row of cell masses."""
        size, right = len(self.classes), self.actual == self.predicted

        def sums(groups: Array, cells: Array) -> Array:
            return np.array(
                [np.bincount(groups[cells], row[cells], size) for row in np.atleast_2d(mass)], float
            )

        tp, fp, fn = (
            sums(self.actual, right),
            sums(self.predicted, ~right),
            sums(self.actual, ~right),
        )
        return Counts(
            tp, fp, fn, ((tp + fn).sum(axis=1, keepdims=True) - tp - fp - fn).clip(0), beta=beta
        )

    def dense(self, shown: Array) -> Array:
        places = np.full(len(self.classes), -1)
        places[shown] = np.arange(len(shown))
        rows, columns = places[self.actual], places[self.predicted]
        inside = (rows >= 0) & (columns >= 0)
        matrix = np.zeros((len(shown), len(shown)))
        matrix[rows[inside], columns[inside]] = self.mass[inside]
        return matrix

    def mistakes(self) -> Array:
        """The cells off the diagonal, the fullest first."""
        wrong = np.flatnonzero(self.actual != self.predicted)
        return wrong[np.argsort(-self.mass[wrong], kind="stable")]

    def share_of_class(self, cells: Array) -> Array:
        return self.mass[cells] / np.bincount(self.actual, self.mass)[self.actual[cells]]

    def around(self, chosen: list[int], most: int) -> Array:
        """These classes, then those that they are most often confused with."""
        cells = self.mistakes()
        pairs = np.column_stack([self.actual[cells], self.predicted[cells]])
        others = pairs[np.isin(pairs, chosen).any(axis=1)].ravel().tolist()
        return np.array(list(dict.fromkeys(chosen + others))[: max(most, len(chosen))], int)

    def largest(self) -> Array:
        return np.argsort(-np.bincount(self.actual, self.mass, len(self.classes)), kind="stable")

    def by_name(self) -> Array:
        return np.arange(len(self.classes))

    def most_confused(self, most: int) -> Array:
        """The classes of the commonest confusions, with each pair kept together."""
        cells = self.mistakes()
        order = np.append(
            np.column_stack([self.actual[cells], self.predicted[cells]]),
            np.arange(len(self.classes)),
        )
        return np.array(list(dict.fromkeys(order.tolist()))[:most], int)


def confusion(model: Classifier, weights: Weights) -> Confusion:
    size = len(model.classes)
    pairs = model.actual.astype(np.int64) * size + model.predicted
    cells = np.arange(size * size)
    if size > 1000:
        cells, pairs = np.unique(pairs, return_inverse=True)
    mass, squares = weights.sums(pairs, len(cells))
    cells, mass, squares = cells[mass > 0], mass[mass > 0], squares[mass > 0]
    codes, places = np.unique(np.concatenate([cells // size, cells % size]), return_inverse=True)
    names = tuple(model.classes[code] for code in codes)
    return Confusion(names, codes, places[: len(cells)], places[len(cells) :], mass, squares)


def class_results(matrix: Confusion, beta: float, resampling: Resampling) -> Results:
    if not matrix.classes:
        return Results({"accuracy": undefined("nothing is answered")})
    draws = resampling.draws(matrix.mass, matrix.squares, averages.resamples_for(len(matrix.mass)))
    counts = matrix.counts(np.vstack([matrix.mass, draws]), beta)
    squares = matrix.counts(matrix.squares)
    total, right, actual, predicted = (
        counts.positives.sum(axis=1),
        counts.tp.sum(axis=1),
        counts.positives,
        counts.flagged,
    )
    chance = (actual * predicted).sum(axis=1)
    with np.errstate(all="ignore"):
        recalls = np.where(actual > 0, counts.tp / actual, 0)
        spreads = [
            (total**2 - (side**2).sum(axis=1)) * ((side > 0).sum(axis=1) > 1)
            for side in (actual, predicted)
        ]
        values = {
            "balanced_accuracy": recalls.sum(axis=1) / (actual > 0).sum(axis=1),
            "mcc": (right * total - chance) / np.sqrt(spreads[0] * spreads[1]),
            "kappa": (right * total - chance) / (total**2 - chance),
        }
    commonest, all_squares = actual[0].argmax(), matrix.squares.sum()
    overall = {
        "accuracy": wilson(right[0], total[0], squares.tp.sum(), all_squares),
        "majority_accuracy": wilson(
            actual[0, commonest], total[0], squares.positives[0, commonest], all_squares
        ),
        **{
            name: averages.from_draws(name, np.where(np.isfinite(v), v, np.nan))
            for name, v in values.items()
        },
    }
    return Results(overall, _each_class(matrix.classes, counts, squares), averages.averaged(counts))


def _each_class(names: tuple[str, ...], counts: Counts, squares: Counts) -> dict[str, Estimates]:
    tp, fp, fn, tp2 = counts.tp[0], counts.fp[0], counts.fn[0], squares.tp[0]
    rates = {
        "precision": (tp, tp + fp, tp2, tp2 + squares.fp[0], "the class is never predicted"),
        "recall": (tp, tp + fn, tp2, tp2 + squares.fn[0], "the class is not in the truth"),
    }
    classes: dict[str, Estimates] = {
        name: {
            m: Estimate(float(v[i]))
            for m, v in (("support", tp + fn), ("tp", tp), ("fp", fp), ("fn", fn))
        }
        for i, name in enumerate(names)
    }
    for metric, (hits, total, hit_squares, all_squares, reason) in rates.items():
        low, high = wilson_bounds(hits, total, hit_squares, all_squares)
        for i, name in enumerate(names):
            classes[name][metric] = (
                Estimate(float(hits[i] / total[i]), float(low[i]), float(high[i]), "wilson")
                if total[i]
                else undefined(reason)
            )
    # F1 is 2J / (1 + J) for the rate J = TP / (TP + FP + FN). Wilson's interval on J holds up for
    # a class of three rows, where a bootstrap would have no width.
    bounds = wilson_bounds(tp, tp + fp + fn, tp2, tp2 + squares.fp[0] + squares.fn[0])
    f1, low, high = 2 * tp / (2 * tp + fp + fn), *(2 * j / (1 + j) for j in bounds)
    for i, name in enumerate(names):
        classes[name]["f1"] = Estimate(
            float(f1[i]), float(min(low[i], f1[i])), float(max(high[i], f1[i])), "wilson_jaccard"
        )
    return classes


def worst_classes(classes: dict[str, Estimates]) -> list[str]:
    """By the top of F1's interval: a class leads if it is surely bad, not bad on three rows."""
    present = [name for name, own in classes.items() if own["support"].value > 0]
    return sorted(present, key=lambda n: (classes[n]["f1"].high or 1.0, classes[n]["f1"].value))
