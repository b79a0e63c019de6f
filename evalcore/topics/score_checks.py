"""The findings about one model's or label's scores."""

from collections.abc import Iterator

import numpy as np

from evalcore import phrasing
from evalcore.caching import cached
from evalcore.columns.formulas.scores import class_key
from evalcore.evaluation.evaluation import Evaluation
from evalcore.findings import Finding, about
from evalcore.phrasing import amount, counted, number, quoted
from evalcore.policy.operating_point import OperatingPoint
from evalcore.predictions import Array, within_unit
from evalcore.stats.scores import ScoreAnalysis
from evalcore.topics.registry import finds

FEW = 0.05  # one row's share of a class at which that is worth saying


def of_analysis(analysis: ScoreAnalysis, chosen_on: ScoreAnalysis) -> Iterator[Finding]:
    """What holds of the scores for choosing too is said of those alone."""
    said = {finding.code for finding in of_values(chosen_on)}
    further = (finding for finding in of_values(analysis) if finding.code not in said)
    return about(analysis.name, [*_of_class_sizes(analysis), *_of_ranking(analysis), *further])


@cached()
def of_values(analysis: ScoreAnalysis) -> list[Finding]:
    return list(_of_scores(analysis))


def _of_class_sizes(analysis: ScoreAnalysis) -> Iterator[Finding]:
    sweep, positive = analysis.sweep, quoted(analysis.detector.positive)
    if not sweep.has_both:
        which = "Every" if sweep.positives.total else "No"
        yield Finding(
            "one_class",
            f"{which} row is {positive}, so ROC AUC, average precision and "
            f"{'specificity' if sweep.positives.total else 'recall'} are undefined.",
        )
    for side, rows, rate in (
        (sweep.positives, positive, "recall"),
        (sweep.negatives, f"not {positive}", "specificity"),
    ):
        weight, count = side.design.weight, side.design.count
        step = (1 if weight is None else weight.max(initial=0)) / (side.total or np.inf)
        if step >= FEW - 1e-12 and (side is sweep.positives or side.total < sweep.positives.total):
            cases = len(side.scores) if count is None else count.sum()
            row = "labelled row" if side.design.stands_for_blanks else "row"
            yield Finding(
                "few_positives" if side is sweep.positives else "few_negatives",
                f"Only {counted(cases, f'{row} is', f'{row}s are')} {rows}: one row moves "
                f"{rate} by {100 * step:.0f} points.",
                "threshold",
            )


def _of_ranking(analysis: ScoreAnalysis) -> Iterator[Finding]:
    auc = analysis.ranking.get("roc_auc")
    if auc is None or not auc.defined:
        return
    name = quoted(analysis.name)
    if auc.value < 0.5 - 1e-12:
        sure = (
            "ranks the wrong way round"
            if auc.excludes(0.5)
            else "ranks no better than chance, or the wrong way round"
        )
        yield Finding(
            "auc_below_half",
            f"{name} {sure} (ROC AUC {number(auc.value)}). Check the positive class. If low "
            "values mean positive, turn the score round.",
        )
    if auc.value >= 0.999 and (auc.low or 0) >= 0.98:
        yield too_good(f"{name} has a ROC AUC of {number(auc.value)}")


def too_good(fact: str) -> Finding:
    return Finding(
        "possible_leakage",
        f"{fact}, which real problems rarely allow. Check for leakage: were these rows, or near "
        "copies, among the training rows, or does a feature give the answer away?",
    )


def _of_scores(analysis: ScoreAnalysis) -> Iterator[Finding]:
    if not analysis.has_scores:
        return
    scores, name = analysis.detector.scores, quoted(analysis.name)
    low, high = sorted((analysis.raw(scores.min()), analysis.raw(scores.max())))
    if low == high:
        yield Finding(
            "constant_scores", f"{name} has the same score in every row, so it ranks nothing."
        )
    if within_unit(low, high) and not analysis.has_probabilities and analysis.detector.sign > 0:
        message = (
            f"{name} lies within 0 and 1, but is not read as a probability, so probability metrics "
            "are left out."
        )
        yield Finding("not_probabilities", message, "calibration", "note")
    elif not within_unit(low, high) and not analysis.has_probabilities:
        hint = (
            " If they are percentages, set the kind of score to percent."
            if low >= 0 and 5 < high <= 100
            else ""
        )
        yield Finding(
            "not_probabilities",
            f"{name} runs from {amount(low) if np.isfinite(low) else low} to "
            f"{amount(high) if np.isfinite(high) else high}, so it holds decision scores and "
            f"probability metrics are left out.{hint}",
            "calibration",
            "note",
        )
    elif {low, high} <= {0, 1} and not any(
        np.any(s.distinct[:3] % 1) for s in analysis.sweep.sides
    ):
        yield Finding(
            "hard_labels_as_scores",
            f"{name} holds only 0 and 1, so the curves have a single point and ROC AUC "
            "understates the model. Export its probabilities instead.",
        )
    elif analysis.is_probability:
        wrong = (
            analysis.sweep.positives.total
            - analysis.sweep.positives.above(0.0)
            + analysis.sweep.negatives.at_least(1.0)
        )
        if wrong:
            yield Finding(
                "certain_and_wrong",
                f"{name} says exactly 0 or 1 and is wrong in {counted(float(wrong), 'row')}. Log "
                "loss and the calibration fit depend on how those are clipped.",
                "calibration",
            )


def of_bins(point: OperatingPoint, edges: tuple[Array, Array]) -> Iterator[Finding]:
    analysis, name = point.analysis, point.analysis.name
    sweep, corners = analysis.sweep, analysis.sweep.corners
    bound = (
        (np.diff(corners.tp) * (corners.fp - corners.fp_above)[1:]).sum()
        / 2
        / (sweep.positives.total * sweep.negatives.total or 1)
    )
    yield Finding(
        "scores_binned",
        f"The engine grouped {quoted(name)} into fine bins. Counts are exact at the bins' edges, "
        f"and ROC AUC is off by at most {bound:.1e}; other ranking and probability metrics are "
        "approximate.",
        level="note",
    )
    value, (low, high) = point.policy.threshold, edges
    inside = (
        (low < value) & (value <= high)
        if analysis.detector.sign > 0
        else (low <= value) & (value < high)
    )
    if inside.any():
        edge = (low if analysis.detector.sign > 0 else high)[inside][0]
        yield Finding(
            "threshold_inside_bin",
            "This threshold falls inside a bin, so its counts are approximate. They are exact at "
            f"{phrasing.exact(edge)}.",
            "threshold",
        )


def of_positive(analysis: ScoreAnalysis) -> Iterator[Finding]:
    """From arrays, the class that sorts last is positive, as in scikit-learn, whatever it means."""
    positive, share = (
        analysis.detector.positive,
        analysis.sweep.positives.total / analysis.sweep.total,
    )
    if 2 / 3 < share < 1 and isinstance(class_key(positive), str):
        message = (
            f"The positive class, {quoted(positive)}, is {phrasing.percent(share)} of the rows. "
            "If you are looking for another, name it as the positive class."
        )
        yield Finding("positive_is_common", message, level="note")


@finds(30)
def of_the_scores(evaluation: Evaluation) -> Iterator[Finding]:
    subset, bins = evaluation.choosing, evaluation.dataset.bins
    for name, analysis in subset.analyses.items():
        is_confidence = name in subset.classifiers
        if not is_confidence:
            yield from about(name, of_values(analysis))
        edges = next(iter(bins.values()), None) if is_confidence else bins.get(name)
        if edges:
            yield from about(name, of_bins(evaluation.of(subset, name).point, edges))
