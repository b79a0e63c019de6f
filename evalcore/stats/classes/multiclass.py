"""One class in each row: the confusion matrix and what follows from it."""

from dataclasses import dataclass

import numpy as np

from evalcore import limits
from evalcore.design.cells import Cells
from evalcore.design.replicates import Replicates, replicates
from evalcore.design.rows import Design
from evalcore.predictions import Array, Classifier
from evalcore.stats import agreement
from evalcore.stats.classes import averages
from evalcore.stats.counts import Counts
from evalcore.stats.intervals import (
    Estimate,
    Estimates,
    Results,
    f1_of,
    from_replicates,
    rate,
    rates,
    undefined,
)
from evalcore.stats.metrics import AVERAGED, METRICS

# Pooled over classes, each mistake is one false positive and one false negative.
_ACCURACY_WHEN_POOLED = [m.name for m in AVERAGED if np.isclose(m.of(Counts(3, 2, 2, 18)), 3 / 5)]


@dataclass(frozen=True, eq=False)
class Confusion:
    """The cells that are not empty, so that a thousand classes cost no more than their rows."""

    classes: tuple[str, ...]  # those that are actual or predicted
    codes: Array  # each one's number in the classifier
    actual: Array
    predicted: Array
    cells: Cells
    ignored: frozenset[str] = frozenset()
    grades: Array | None = None

    @property
    def mass(self) -> Array:
        return self.cells.mass

    def counts(self, mass: Array, beta: float = 2.0) -> Counts:
        """Each class against the rest, for each row of cell masses."""
        size, right = len(self.classes), self.actual == self.predicted

        def sums(groups: Array, cells: Array) -> Array:
            rows = np.atleast_2d(mass)[:, cells]
            places = np.arange(len(rows))[:, None] * size + groups[cells]
            totals = np.bincount(places.ravel(), rows.ravel(), len(rows) * size)
            return totals.reshape(len(rows), size).astype(float)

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
        """Grades are in their own order."""
        return np.arange(len(self.classes)) if self.grades is None else np.argsort(self.grades)

    def most_confused(self, most: int) -> Array:
        """The classes of the commonest confusions, with each pair kept together."""
        cells = self.mistakes()
        order = np.append(
            np.column_stack([self.actual[cells], self.predicted[cells]]),
            np.arange(len(self.classes)),
        )
        return np.array(list(dict.fromkeys(order.tolist()))[:most], int)


def confusion(model: Classifier, design: Design) -> Confusion:
    size = len(model.classes)
    pairs = model.actual.astype(np.int64) * size + model.predicted
    cells = np.arange(size * size)
    if size > 1000:
        cells, pairs = np.unique(pairs, return_inverse=True)
    held = design.masses(pairs, len(cells)) > 0
    cells, sums = (
        cells[held],
        Cells.of(design, (held.cumsum() - 1).clip(0)[pairs], int(held.sum())),
    )
    codes, places = np.unique(np.concatenate([cells // size, cells % size]), return_inverse=True)
    names = tuple(model.classes[code] for code in codes)
    return Confusion(
        names,
        codes,
        places[: len(cells)],
        places[len(cells) :],
        sums,
        model.ignored,
        None if model.grades is None else model.grades[codes],
    )


def class_results(matrix: Confusion, beta: float) -> Results:
    if not matrix.classes:
        return Results({"accuracy": undefined("nothing is answered")})
    again = replicates(matrix.cells, times=averages.resamples_for(len(matrix.mass)))
    counts = matrix.counts(again.masses, beta)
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
    overall = {
        "accuracy": rate(matrix.cells, matrix.actual == matrix.predicted),
        "majority_accuracy": rate(matrix.cells, matrix.actual == actual[0].argmax()),
        **{
            name: from_replicates(METRICS[name], np.where(np.isfinite(v), v, np.nan), again)
            for name, v in values.items()
        },
    }
    overall |= _of_grades(matrix, again)
    kept = np.array([name not in matrix.ignored for name in matrix.classes])
    if not kept.all():
        counts = counts.with_cells(np.moveaxis(counts.cells[:, :, kept], 0, -1))
    classes = {name: e for name, e in _each_class(matrix).items() if name not in matrix.ignored}
    means = averages.averaged(counts, again)
    if kept.all():
        means["micro"] |= dict.fromkeys(_ACCURACY_WHEN_POOLED, overall["accuracy"])
    return Results(overall, classes, means)


def _of_grades(matrix: Confusion, again: Replicates) -> Estimates:
    if matrix.grades is None:
        return {}
    apart = agreement.distances(len(matrix.classes), matrix.grades)
    steps = matrix.grades[matrix.predicted] - matrix.grades[matrix.actual]
    with np.errstate(all="ignore"):
        values = {
            "kappa_quadratic": agreement.kappa(
                again.masses, matrix.actual, matrix.predicted, apart
            ),
            "grade_bias": again.masses @ np.nan_to_num(steps) / (again.masses @ np.isfinite(steps)),
        }
    figures = {name: from_replicates(METRICS[name], own, again) for name, own in values.items()}
    return figures | {"within_one": rate(matrix.cells, np.abs(steps) <= 1)}


def is_confused_with_neighbours(matrix: Confusion) -> bool:
    """Whether whole-number classes behave as grades do: far more so than chance would have it."""
    wrong = matrix.actual != matrix.predicted
    if not all(name.lstrip("-").isdigit() and len(name) < 9 for name in matrix.classes):
        return False
    if not 2 < len(matrix.classes) <= limits.GRADES or not wrong.any():
        return False
    places = np.argsort(np.argsort([int(name) for name in matrix.classes]))
    steps = np.abs(places[:, None] - places)
    seen = rate(matrix.cells, steps[matrix.actual, matrix.predicted] == 1, wrong)
    counts = matrix.counts(matrix.mass)
    by_chance = np.outer(counts.positives[0], counts.flagged[0])
    return (
        seen.value > 0.5
        and (seen.low or 0) > by_chance[steps == 1].sum() / by_chance[steps > 0].sum()
    )


def _each_class(matrix: Confusion) -> dict[str, Estimates]:
    size, right = len(matrix.classes), matrix.actual == matrix.predicted
    tp, fp, fn = (
        matrix.cells.take(cells).regrouped(groups[cells], size)
        for groups, cells in (
            (matrix.actual, right),
            (matrix.predicted, ~right),
            (matrix.actual, ~right),
        )
    )
    tp, fp, fn = _with_unseen_mistakes(matrix, tp, fp, fn)
    mistakes = Cells.joined(fp, fn).regrouped(np.tile(np.arange(size), 2), size)
    if fp.unseen is not None and fn.unseen is not None:
        mistakes = mistakes.as_heavy_as(np.maximum(fp.unseen, fn.unseen))
    amounts = {"support": tp.mass + fn.mass, "tp": tp.mass, "fp": fp.mass, "fn": fn.mass}
    f1 = (2 * tp.mass / (2 * tp.mass + fp.mass + fn.mass)).tolist()  # to the last digit
    figures = {metric: [Estimate(v) for v in mass.tolist()] for metric, mass in amounts.items()} | {
        "precision": rates(tp, fp, "the class is never predicted"),
        "recall": rates(tp, fn, "the class is not in the truth"),
        "f1": [f1_of(v, j) for j, v in zip(rates(tp, mistakes, ""), f1, strict=True)],
    }
    return {
        name: {metric: each[i] for metric, each in figures.items()}
        for i, name in enumerate(matrix.classes)
    }


def _with_unseen_mistakes(matrix: Confusion, tp: Cells, fp: Cells, fn: Cells) -> tuple[Cells, ...]:
    """A row's weight follows its actual class, or else it may follow the predicted one."""
    cells, size = matrix.cells, len(matrix.classes)
    actual, predicted = (
        cells.regrouped(by, size).weights for by in (matrix.actual, matrix.predicted)
    )
    if fn.mass.any() and np.allclose(cells.weights, actual[matrix.actual], rtol=1e-9, atol=0):
        return tp.as_heavy_as(actual), fp.as_heavy_as(cells.weight), fn.as_heavy_as(actual)
    return tp.as_heavy_as(predicted), fp.as_heavy_as(predicted), fn.as_heavy_as(cells.weight)


def worst_classes(classes: dict[str, Estimates]) -> list[str]:
    """By the top of F1's interval: a class leads if it is surely bad, not bad on three rows."""
    present = [name for name, estimates in classes.items() if estimates["support"].value > 0]
    return sorted(present, key=lambda n: (classes[n]["f1"].high or 1.0, classes[n]["f1"].value))
