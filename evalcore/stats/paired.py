"""Differences between two models on the same rows."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from evalcore.design.cells import Cells
from evalcore.design.replicates import Replicates, draws, replicates
from evalcore.design.rows import Design
from evalcore.design.variance import of_class_means, spread
from evalcore.predictions import Array, Classifier, Detector
from evalcore.stats import agreement
from evalcore.stats.area_intervals import corner_cuts, precision_influence
from evalcore.stats.classes.averages import resamples_for
from evalcore.stats.counts import Counts
from evalcore.stats.intervals import (
    Estimate,
    Estimates,
    rate,
    replicated,
    tested,
    undefined,
)
from evalcore.stats.metrics import METRICS, Metric
from evalcore.stats.sweep import Sweep
from evalcore.stats.tally import Tally
from evalcore.stats.thresholds.goals import Goal
from evalcore.stats.thresholds.search import merit, nearby_cuts

COMPARED = tuple(
    METRICS[name]
    for name in (
        "precision",
        "recall",
        "specificity",
        "f1",
        "fbeta",
        "accuracy",
        "balanced_accuracy",
        "mcc",
    )
)

AGAINST_A_BASELINE = (
    *COMPARED,
    *(METRICS[name] for name in ("fpr", "npv", "tp", "fp", "fn", "flagged", "flagged_share")),
)
RESTATED = tuple(
    METRICS[name]
    for name in ("precision", "npv", "f1", "fbeta", "accuracy", "mcc", "flagged_share")
)
FLIPS = ("fixed", "broken", "negative_flip_rate")


def influences(detector: Detector, sweep: Sweep, auc: float) -> dict[str, Array]:
    """Each row's, on ROC AUC and on average precision."""
    cuts = corner_cuts(sweep)
    by_cell = precision_influence(sweep, sweep.cells(cuts)).reshape(2, -1)
    on_auc, on_precision = np.empty((2, len(detector.scores)))
    for side, rows in enumerate((detector.actual, ~detector.actual)):
        own, other = sweep.sides[side], sweep.sides[1 - side]
        positions = np.flatnonzero(rows)
        positions = positions[np.argsort(detector.scores[positions])]  # a search in order is faster
        scores = detector.scores[positions]
        higher = (other.at_least(scores) + other.above(scores)) / (2 * other.total)
        on_auc[positions] = ((higher if side else 1 - higher) - auc) / own.total
        sizes = np.diff(np.searchsorted(scores, cuts[::-1]), prepend=0, append=len(scores))
        on_precision[positions] = np.repeat(by_cell[side, ::-1], sizes)
    return {"roc_auc": on_auc, "average_precision": on_precision}


def score_difference(
    metric: str, value: float, gaps: Array, actual: Array, design: Design, sides: Cells
) -> Estimate:
    """From the gaps between two models' influences. For ROC AUC it is DeLong's paired test, and
    with clusters Obuchowski's. `sides` has the negatives and the positives."""
    units = min(sides.take([0]).units, sides.take([1]).units)
    if metric == "roc_auc":
        method = "delong" if design.is_even else "paired_influence"
        return tested(value, of_class_means(gaps, design, actual), (-1, 1), units, method)
    scatter = spread(gaps, design, None if metric == "brier" else actual)
    return tested(value, scatter, (-1, 1), units, "paired_influence")


def cost_difference(gaps: Array, design: Design) -> Estimate:
    """From the gap between what each row costs under two policies."""
    mass = np.ones(len(gaps)) if design.mass is None else design.mass
    total, scatter = float(gaps @ mass), spread(gaps - np.average(gaps, weights=mass), design)
    return tested(total, scatter, (-math.inf, math.inf), len(gaps), "paired_influence")


def threshold_differences(
    flags: tuple[Array, Array],
    actual: Array,
    design: Design,
    beta: float,
    metrics: Iterable[Metric] = COMPARED,
    prevalence: float | None = None,
) -> Estimates:
    codes = actual.view(np.int8) * 4 + flags[0].view(np.int8) * 2 + flags[1].view(np.int8)
    joint = _by_class(Cells.of(design, codes, 8), design)
    # Where one model alone flags a row of some class, the other might have done so too.
    split = np.repeat(joint.mass.reshape(2, 4)[:, 1:3].any(axis=1), 4) & np.tile(
        [False, True, True, False], 2
    )
    again = replicates(joint, split if joint.is_even else split | _beside_a_case(joint))
    cells = again.masses.reshape(-1, 2, 2, 2)
    first, second = (
        Counts(c[:, 1, 1], c[:, 0, 1], c[:, 1, 0], c[:, 0, 0], beta=beta)
        for c in (cells.sum(axis=3), cells.sum(axis=2))
    )
    if prevalence:
        first, second = first.at_prevalence(prevalence), second.at_prevalence(prevalence)
    fewest = min(joint.take(side).units or np.inf for side in (slice(4), slice(4, 8)))
    differences = {}
    for metric in metrics:
        gaps = metric.of(first) - metric.of(second)
        width = metric.bounds[1] - metric.bounds[0]
        differences[metric.name] = (
            undefined(f"it is undefined for one model: {metric.undefined}")
            if math.isnan(gaps[0])
            else replicated(gaps, again, (-width, width), paired=True, units=fewest)
        )
    if "accuracy" in differences and not prevalence:
        right = (flags[0] == actual, flags[1] == actual)
        differences["accuracy"] = accuracy_difference(right, design)
    return differences


def _by_class(cells: Cells, design: Design) -> Cells:
    """The negatives' cells come first here, and the positives' follow in the same order."""
    halves = np.arange(len(cells.mass)).reshape(2, -1)[::-1]
    return Cells.of_classes(cells.take(halves[0]), cells.take(halves[1]), design).take(
        halves.ravel()
    )


def _beside_a_case(cells: Cells) -> Array:
    return np.tile(cells.mass.reshape(2, -1).any(axis=0), 2)


def accuracy_difference(right: tuple[Array, Array], design: Design) -> Estimate:
    """With McNemar's exact test, which looks only at the rows where one model alone is right."""
    cells = Cells.of(design, right[0].view(np.int8) * 2 + right[1].view(np.int8), 4)
    mass, differ = cells.mass, cells.mass[1] + cells.mass[2] > 0
    again = replicates(cells, np.array([False, differ, differ, False]))
    with np.errstate(invalid="ignore"):
        gaps = (again.masses[:, 2] - again.masses[:, 1]) / again.masses.sum(axis=1)
    estimate = replicated(gaps, again, (-1, 1), paired=True)
    if cells.clustered or not cells.is_even:
        return replace(estimate, p_value=estimate.p_against(0))
    from scipy.special import betainc  # slow to import

    fewer, more = sorted(mass[1:3] / cells.weight)
    return replace(
        estimate, p_value=min(2 * float(betainc(more, fewer + 1, 0.5)), 1.0) if differ else 1.0
    )


def balanced_difference(gaps: Array, actual: Array, design: Design) -> Estimate:
    """The mean over classes of how much more often one model is right."""
    sizes = np.bincount(actual, design.mass)
    sums = np.bincount(actual, gaps if design.mass is None else gaps * design.mass)
    means, shares = (
        np.divide(top, sizes, out=np.zeros(len(sizes)), where=sizes > 0) for top in (sums, 1)
    )
    classes = np.count_nonzero(sizes)
    # Not centred on a class's own mean, which in a class of one row would leave no variance.
    influence = (gaps - means.sum() / classes) * shares[actual] / classes
    return tested(
        float(means.sum() / classes),
        spread(influence, design),
        (-1, 1),
        len(gaps),
        "paired_influence",
    )


def kappa_difference(models: list[Classifier], design: Design) -> Estimate:
    """Of two models' quadratic kappas with the truth."""
    codes = np.array([models[0].actual, *(model.predicted for model in models)], np.int64)
    shape = (max(len(model.classes) for model in models),) * 3
    held, places = np.unique(np.ravel_multi_index(tuple(codes), shape), return_inverse=True)
    actual, *predicted = np.unravel_index(held, shape)
    again = replicates(Cells.of(design, places, len(held)), times=resamples_for(len(held)))

    def kappa(model: Classifier, own: Array) -> Array:
        """On the scale of its own confusion matrix, which sets how far off a stray answer is."""
        seen = np.union1d(actual[again.masses[0] > 0], own[again.masses[0] > 0])
        grades = np.where(
            np.isin(np.arange(len(model.classes)), seen), np.asarray(model.grades), np.nan
        )
        return agreement.kappa(again.masses, actual, own, agreement.distances(len(grades), grades))

    one, other = map(kappa, models, predicted)
    if math.isnan(one[0] - other[0]):
        return undefined(METRICS["kappa_quadratic"].undefined)
    return replicated(one - other, again, (-2, 2), paired=True)


def rechosen_difference(
    value: float,
    models: list[tuple[Detector, Tally, float]],
    design: Design,
    goal: Goal,
) -> Estimate:
    """With both thresholds chosen again in each resample. Held fixed, they would pass off the luck
    of where a constraint fell as a difference between the models."""
    cuts = [nearby_cuts(tally.sweep, cut, 14) for _, tally, cut in models]
    size = max(map(len, cuts)) + 1
    first, second = (
        len(cut) - np.searchsorted(cut[::-1], detector.scores, "right")
        for (detector, _, _), cut in zip(models, cuts, strict=True)
    )
    held, places = np.unique(first * size + second, return_inverse=True)
    cells = Cells.of(design, models[0][0].actual * len(held) + places, 2 * len(held))
    cells, held = _by_class(cells, design), np.append(held, held + size**2)
    if cells.is_even:
        cells, held = cells.take(cells.mass > 0), held[cells.mass > 0]
    masses, bests = np.vstack([cells.mass, draws(cells, 500, of_a_curve=True)]), []
    for bins in (held // size % size, held % size):
        reached = bins[:, None] < np.arange(size + 1)
        fp, tp = (masses @ (reached & (held // size**2 == side)[:, None]) for side in (0, 1))
        counts = Counts(tp, fp, tp[:, -1:] - tp, fp[:, -1:] - fp, beta=models[0][1].beta)
        allowed = np.all([c.holds(c.metric.of(counts)) for c in goal.constraints], axis=0)
        bests.append(merit(goal.objective, counts, allowed).max(axis=1) * goal.objective.better)
    with np.errstate(invalid="ignore"):
        gaps = bests[0] - bests[1]
        gaps = np.append(value, gaps[1:] - gaps[0] + value)
    width = goal.objective.bounds[1] - goal.objective.bounds[0]
    return replicated(gaps, Replicates(masses, cells.units), (-width, width), paired=True)


def flips(right: tuple[Array, Array], design: Design) -> Estimates:
    """The rows that the first model fixes and breaks (Yan and others, arXiv 2011.09161)."""
    cells = Cells.of(design, right[0].view(np.int8) * 2 + right[1].view(np.int8), 4)
    return {
        "fixed": Estimate(float(cells.mass[2])),
        "broken": Estimate(float(cells.mass[1])),
        "negative_flip_rate": rate(cells, np.array([0, 1, 0, 0])),
    }
