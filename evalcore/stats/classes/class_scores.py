"""What a score for each class adds: ranking, top-k accuracy and log loss."""

import numpy as np

from evalcore.design.rows import Design
from evalcore.predictions import Array, Classifier
from evalcore.stats.area_intervals import ranking
from evalcore.stats.calibration import EPSILON
from evalcore.stats.classes import averages
from evalcore.stats.intervals import (
    Estimate,
    Estimates,
    Results,
    mean_estimate,
    share_of_rows,
    undefined,
)
from evalcore.stats.metrics import ONE_CLASS
from evalcore.stats.sweep import Sweep


def score_results(model: Classifier, design: Design) -> Results:
    support = design.masses(model.actual, len(model.classes))
    classes: dict[str, Estimates] = {}
    of_actual = np.full(len(model.actual), -np.inf)  # each row's score for its actual class
    pairwise = []
    for code, scores in model.class_scores.items():
        rows = model.actual == code
        np.copyto(of_actual, scores, where=rows)
        sweep = Sweep.of(rows, scores, design.for_classes(rows, scores))
        areas = ranking(sweep)
        del areas["pr_auc_trapezoid"]
        classes[model.classes[code]] = areas | {"support": Estimate(float(support[code]))}
        if sweep.has_both:
            pairwise.append(_against_each(code, sweep, scores, model.actual, design, support))
    overall = {
        "roc_auc_ovo": Estimate(float(np.mean(pairwise))) if pairwise else undefined(ONE_CLASS)
    }
    overall |= _top_k(model, of_actual, design)
    if model.probabilities:
        overall["log_loss"] = mean_estimate(
            -np.log(of_actual.clip(EPSILON, 1 - EPSILON)), design, (0, np.inf)
        )
    return Results(overall, classes, averages.averaged_ranking(list(classes.values())))


def _against_each(
    code: int, sweep: Sweep, scores: Array, actual: Array, design: Design, support: Array
) -> float:
    """Hand and Till (2001): this class's mean AUC against each other class alone."""
    outranked = (sweep.positives.at_least(scores) + sweep.positives.above(scores)) / 2
    sums = np.bincount(
        actual, outranked if design.mass is None else outranked * design.mass, len(support)
    )
    others = (support > 0) & (np.arange(len(support)) != code)
    return float((sums[others] / support[others]).mean() / support[code])


def _top_k(model: Classifier, of_actual: Array, design: Design) -> Estimates:
    ahead = np.zeros(len(of_actual), np.int16)
    for code, scores in model.class_scores.items():
        # Among tied scores scikit-learn ranks the later class first.
        ahead += (scores > of_actual) | ((scores == of_actual) & (model.actual < code))
    scored = np.isin(model.actual, list(model.class_scores))
    estimates = {}
    for k in (2, 3, 5):
        if k < len(model.class_scores):
            estimates[f"top{k}_accuracy"] = share_of_rows(scored & (ahead < k), design)
    return estimates
