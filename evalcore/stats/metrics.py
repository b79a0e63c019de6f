"""Every metric, defined once. Goals, gates, tables, tooltips and the manual all read this."""

import difflib
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.predictions import Array
from evalcore.stats.counts import Counts

# What a rate's denominator counts, which also decides how it can be guaranteed.
Among = Literal["", "rows", "positives", "negatives", "flagged rows", "unflagged rows", "answers"]


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    meaning: str
    parts: Callable[[Counts], tuple[Any, Any]] | None = None  # (numerator, denominator)
    # A rate is a share of cases. An amount grows with the sample. Anything else is an index.
    kind: Literal["rate", "amount", "index"] = "index"
    better: int = 1  # 1 when higher is better, -1 when lower is, and 0 for neither
    bounds: tuple[float, float] = (0, 1)
    undefined: str = "its denominator is 0"
    other_names: tuple[str, ...] = ()
    among: Among = ""
    # Whether an extra false alarm can never help it, so that a search may keep to the corners.
    monotone: bool = True
    # Whether it is averaged over classes. Others have a form of their own there, or none.
    by_average: bool = True

    def of(self, counts: Counts) -> Array:
        """The value, or NaN where the denominator is 0."""
        assert self.parts is not None
        with np.errstate(all="ignore"):
            numerator, denominator = self.parts(counts)
            return np.where(denominator != 0, np.true_divide(numerator, denominator), np.nan)

    def text(self, value: float) -> str:
        return phrasing.amount(value) if self.kind == "amount" else phrasing.number(value)

    def text_beside(self, value: float, bound: float) -> str:
        """With the digits that show which side of a limit it is on."""
        if not abs(value - bound) > 1e-12 or self.text(value) != self.text(bound):
            return self.text(value)
        return f"{value:,.{1 - math.floor(math.log10(abs(value - bound)))}f}"

    @property
    def full_label(self) -> str:
        """With the name that clinical work knows it by."""
        other = {"recall": "sensitivity", "precision": "PPV"}.get(self.name)
        return f"{self.label} ({other})" if other else self.label

    @property
    def counts_rows(self) -> bool:
        return self.name in ("tp", "fp", "fn", "tn", "flagged", "reviewed")

    @property
    def phrase(self) -> str:
        """The label in the middle of a sentence."""
        ordinary = self.label.split()[0][1:].islower() and not self.label.startswith(
            ("Youden", "Cohen", "Brier", "Hamming", "F-", "Gini")
        )
        return self.label[0].lower() + self.label[1:] if ordinary else self.label


def _fbeta(c: Counts) -> tuple[Any, Any]:
    weight = c.beta**2
    return (1 + weight) * c.tp, (1 + weight) * c.tp + weight * c.fn + c.fp


def _net_benefit(c: Counts) -> tuple[Any, Any]:
    t = np.asarray(c.threshold)
    odds = np.where((t >= 0) & (t < 1), t / (1 - t), np.nan)
    return np.where(c.flagged == 0, 0, c.tp - c.fp * odds), c.total


def _amount(name: str, label: str, meaning: str, better: int, *other_names: str) -> Metric:
    return Metric(
        name,
        label,
        meaning,
        lambda c: (getattr(c, name), 1),
        "amount",
        better,
        (0, math.inf),
        "no costs were given",
        other_names,
    )


_NO_POSITIVES, _NO_NEGATIVES = "there are no positives", "there are no negatives"
ONE_CLASS = "the truth holds only one class"
_SIGNED, _UNBOUNDED, _POSITIVE = (-1, 1), (-math.inf, math.inf), (0, math.inf)

AT_THRESHOLD = (
    _amount("tp", "True positives", "Positives that are flagged.", 1),
    _amount(
        "fp", "False positives", "False alarms: negatives that are flagged.", -1, "false alarms"
    ),
    _amount("fn", "False negatives", "Missed: positives that are not flagged.", -1, "misses"),
    _amount("tn", "True negatives", "Negatives that are not flagged.", 1),
    _amount("flagged", "Flagged rows", "Rows that are flagged, rightly or not.", -1, "alerts"),
    Metric(
        "flagged_share",
        "Share flagged",
        "The share of all rows that is flagged.",
        lambda c: (c.flagged, c.total),
        "rate",
        -1,
        among="rows",
    ),
    Metric(
        "precision",
        "Precision",
        "Positive predictive value: the share of flagged rows that are positive.",
        lambda c: (c.tp, c.flagged),
        "rate",
        undefined="nothing is flagged",
        other_names=("PPV",),
        among="flagged rows",
    ),
    Metric(
        "recall",
        "Recall",
        "Sensitivity: the share of positives that are flagged.",
        lambda c: (c.tp, c.positives),
        "rate",
        undefined=_NO_POSITIVES,
        other_names=("sensitivity", "TPR"),
        among="positives",
    ),
    Metric(
        "specificity",
        "Specificity",
        "The share of negatives that are not flagged.",
        lambda c: (c.tn, c.negatives),
        "rate",
        undefined=_NO_NEGATIVES,
        other_names=("TNR",),
        among="negatives",
    ),
    Metric(
        "fpr",
        "FPR",
        "False positive rate: the share of negatives that are flagged.",
        lambda c: (c.fp, c.negatives),
        "rate",
        -1,
        undefined=_NO_NEGATIVES,
        other_names=("false positive rate", "fall-out"),
        among="negatives",
    ),
    Metric(
        "npv",
        "NPV",
        "Negative predictive value: the share of unflagged rows that are negative.",
        lambda c: (c.tn, c.cleared),
        "rate",
        undefined="everything is flagged",
        among="unflagged rows",
    ),
    Metric(
        "f1",
        "F1",
        "The harmonic mean of precision and recall: 2 TP / (2 TP + FP + FN).",
        lambda c: (2 * c.tp, 2 * c.tp + c.fp + c.fn),
        undefined="there are no positives and nothing is flagged",
    ),
    Metric(
        "fbeta",
        "F-beta",
        "Like F1, but it weights recall above precision where beta is over 1.",
        _fbeta,
        undefined="there are no positives and nothing is flagged",
    ),
    Metric(
        "accuracy",
        "Accuracy",
        "The share of rows that are classed rightly.",
        lambda c: (c.tp + c.tn, c.total),
        "rate",
        among="rows",
    ),
    Metric(
        "balanced_accuracy",
        "Balanced accuracy",
        "The mean recall of the classes, so that a rare one counts as much as a common one.",
        lambda c: (c.tp * c.negatives + c.tn * c.positives, 2 * c.positives * c.negatives),
        undefined=ONE_CLASS,
        by_average=False,
    ),
    Metric(
        "youden",
        "Youden's J",
        "Recall minus FPR: the height above the ROC diagonal.",
        lambda c: (c.tp * c.tn - c.fp * c.fn, c.positives * c.negatives),
        bounds=_SIGNED,
        undefined=ONE_CLASS,
    ),
    Metric(
        "mcc",
        "MCC",
        "The correlation between the actual and the predicted class; 0 is chance.",
        lambda c: (
            c.tp * c.tn - c.fp * c.fn,
            np.sqrt(c.positives * c.negatives) * np.sqrt(c.flagged * c.cleared),
        ),
        bounds=_SIGNED,
        undefined="the truth or the predictions hold only one class",
        by_average=False,
    ),
    Metric(
        "kappa",
        "Cohen's kappa",
        "Agreement with the truth beyond what chance would give.",
        lambda c: (
            2 * (c.tp * c.tn - c.fp * c.fn),
            c.flagged * c.negatives + c.positives * c.cleared,
        ),
        bounds=_SIGNED,
        undefined="the truth and the predictions hold one and the same class",
        monotone=False,
        by_average=False,
    ),
    replace(_amount("cost", "Total cost", "The cost of all the decisions.", -1), bounds=_UNBOUNDED),
    Metric(
        "net_benefit",
        "Net benefit",
        "True positives per row, less false alarms weighed by the odds of the threshold.",
        _net_benefit,
        bounds=(-math.inf, 1),
        undefined="the threshold is not a probability below 1",
        monotone=False,
        by_average=False,
    ),
)

BASELINES = (
    Metric(
        "support",
        "Support",
        "Rows of the class.",
        lambda c: (c.positives, 1),
        "amount",
        0,
        _POSITIVE,
    ),
    Metric(
        "prevalence",
        "Prevalence",
        "The share of rows that are positive.",
        lambda c: (c.positives, c.total),
        "rate",
        0,
    ),
    Metric(
        "majority_accuracy",
        "Majority baseline",
        "The accuracy of always answering the commonest class.",
        lambda c: (np.maximum(c.positives, c.negatives), c.total),
        "rate",
        0,
    ),
)

_OTHERS = (
    Metric(
        "threshold",
        "Threshold",
        "The score from which a row is flagged.",
        better=0,
        bounds=_UNBOUNDED,
    ),
    Metric(
        "lower_threshold",
        "Lower threshold",
        "The score below which a row is cleared, and from which it is reviewed.",
        better=0,
        bounds=_UNBOUNDED,
    ),
    *(
        Metric(name, label, meaning, kind="amount", better=better, bounds=_POSITIVE)
        for name, label, meaning, better in (
            (
                "reviewed",
                "Reviewed rows",
                "Rows between the two thresholds, which go to a person.",
                -1,
            ),
            ("reviewed_positives", "Positives reviewed", "Positives among the reviewed rows.", 1),
            ("cleared", "Cleared rows", "Rows below the lower threshold.", 1),
            ("cleared_positives", "Positives cleared", "Positives that nobody looks at.", -1),
        )
    ),
    Metric(
        "saving",
        "Saving",
        "What it saves against flagging nobody, or everybody if that is allowed and cheaper.",
        kind="amount",
        bounds=_UNBOUNDED,
    ),
    Metric(
        "alerts_per_1000",
        "Alerts per 1,000",
        "Rows flagged among 1,000 cases.",
        lambda c: (1000 * c.flagged, c.total),
        "amount",
        -1,
        (0, 1000),
    ),
    Metric(
        "roc_auc",
        "ROC AUC",
        "The share of positive-negative pairs that are ranked the right way round.",
        other_names=("AUC", "c-statistic"),
    ),
    Metric(
        "average_precision",
        "Average precision",
        "The mean precision at which the positives are found: the area under the PR steps.",
        other_names=("AP",),
    ),
    Metric(
        "pr_auc_trapezoid",
        "PR area (trapezoid)",
        "The area under straight lines between PR points. It is not average precision.",
    ),
    Metric(
        "brier",
        "Brier score",
        "The mean squared gap between the probability and what happened.",
        better=-1,
    ),
    Metric(
        "brier_baseline",
        "Brier baseline",
        "The Brier score of giving every row the prevalence.",
        better=0,
    ),
    Metric(
        "log_loss",
        "Log loss",
        "The mean surprise at the actual class; confident mistakes cost most.",
        better=-1,
        bounds=_POSITIVE,
    ),
    Metric(
        "calibration_intercept",
        "Calibration intercept",
        "Below 0 the probabilities are too high overall; above 0, too low.",
        better=0,
        bounds=_UNBOUNDED,
    ),
    Metric(
        "calibration_slope",
        "Calibration slope",
        "Below 1 the probabilities are overconfident; above 1, underconfident.",
        better=0,
        bounds=_UNBOUNDED,
    ),
    Metric(
        "observed_expected",
        "Observed / expected",
        "Actual positives for each one that the probabilities promise.",
        better=0,
        bounds=_POSITIVE,
    ),
    Metric(
        "ece",
        "ECE",
        "The mean gap between probability and observed share, over ten bins of equal count.",
        better=-1,
    ),
    Metric(
        "roc_auc_ovo",
        "ROC AUC, one-vs-one",
        "Hand and Till's mean over all pairs of classes; class sizes don't affect it.",
    ),
    *(
        Metric(
            f"top{k}_accuracy",
            f"Top-{k} accuracy",
            f"The share of rows whose class is among the {k} best scored.",
            kind="rate",
        )
        for k in (2, 3, 5)
    ),
    Metric(
        "kappa_quadratic",
        "Quadratic kappa",
        "Agreement on grades beyond chance; a miss by two grades counts as four by one.",
        bounds=_SIGNED,
        undefined="the truth and the predictions hold one and the same grade",
    ),
    Metric(
        "within_one",
        "Within one grade",
        "The share of rows that is at most one grade off.",
        kind="rate",
    ),
    Metric(
        "grade_bias",
        "Mean grade difference",
        "The predicted grade minus the actual one, on average: above 0, the model grades high.",
        better=0,
        bounds=_UNBOUNDED,
        undefined="no answer is a grade",
    ),
    Metric(
        "run_agreement",
        "Run agreement",
        "The share of cases on which all of a model's runs give one class.",
        kind="rate",
    ),
    Metric(
        "coverage",
        "Coverage",
        "The share of rows that are answered, not passed on.",
        lambda c: (c.flagged, c.total),
        "rate",
        among="rows",
        monotone=False,
    ),
    Metric(
        "population_stability_index",
        "PSI",
        "Population stability index: how far the distribution of the scores has moved.",
        better=-1,
        bounds=_POSITIVE,
        undefined="the earlier scores are all in one bin",
    ),
    Metric(
        "fixed",
        "Fixed rows",
        "Rows that the baseline gets wrong and the candidate right.",
        kind="amount",
        bounds=_POSITIVE,
    ),
    Metric(
        "broken",
        "Broken rows",
        "Rows that the baseline gets right and the candidate wrong.",
        kind="amount",
        better=-1,
        bounds=_POSITIVE,
    ),
    Metric(
        "negative_flip_rate",
        "Negative flip rate",
        "The broken rows' share of all rows.",
        kind="rate",
        better=-1,
    ),
    Metric(
        "lr_positive",
        "Positive likelihood ratio",
        "LR+: recall divided by FPR.",
        bounds=_POSITIVE,
        undefined="there is no false positive, or no positive",
    ),
    Metric(
        "lr_negative",
        "Negative likelihood ratio",
        "LR−: 1 minus recall, divided by specificity.",
        better=-1,
        bounds=_POSITIVE,
        undefined="there is no true negative, or no positive",
    ),
    Metric(
        "diagnostic_odds_ratio",
        "Diagnostic odds ratio",
        "LR+ divided by LR−.",
        bounds=_POSITIVE,
        other_names=("DOR",),
        undefined="there is no false positive, or no false negative",
    ),
    Metric(
        "ks",
        "KS",
        "Kolmogorov-Smirnov: the largest gap between the two classes' score distributions.",
    ),
    Metric("gini", "Gini coefficient", "Twice the ROC AUC, minus 1.", bounds=_SIGNED),
    Metric(
        "partial_auc",
        "Partial AUC",
        "The area under the ROC curve up to an FPR, standardised so that 0.5 is chance.",
    ),
    Metric(
        "cumulative_gain",
        "Cumulative gain",
        "The share of positives in this decile and those above.",
        kind="rate",
    ),
    *(
        Metric(
            f"{name}_ratio",
            f"{label} ratio",
            f"A group's {of} divided by the reference group's.",
            better=0,
            bounds=_POSITIVE,
            undefined=f"the {of} is 0 in the reference group, or undefined",
        )
        for name, label, of in (
            ("selection", "Selection", "share flagged"),
            ("recall", "Recall", "recall"),
            ("fpr", "FPR", "FPR"),
        )
    ),
    Metric(
        "subset_accuracy",
        "Subset accuracy",
        "The share of rows with every label right.",
        kind="rate",
    ),
    Metric(
        "hamming_loss",
        "Hamming loss",
        "The share of all row-label decisions that are wrong.",
        better=-1,
    ),
)

LIFT = Metric(
    "lift",
    "Lift",
    "How many times the prevalence the precision is.",
    lambda c: (c.tp * c.total, c.flagged * c.positives),
    bounds=_POSITIVE,
)
METRICS = {metric.name: metric for metric in (*AT_THRESHOLD, *BASELINES, *_OTHERS, LIFT)}
AVERAGED = tuple(
    m for m in AT_THRESHOLD if m.by_average and m.kind != "amount" and m.among != "rows"
)
CHOOSABLE = {metric.name: metric for metric in AT_THRESHOLD}
# Abstaining asks "is this answer right?", so the accuracy of the answers is that sweep's precision.
ABSTAINING = {
    "coverage": METRICS["coverage"],
    "accuracy": replace(
        METRICS["precision"],
        name="accuracy",
        label="Accuracy",
        meaning="The share of answers that are right.",
        other_names=(),
        undefined="nothing is answered",
        among="answers",
    ),
}


def metric_named(name: str, among: Mapping[str, Metric]) -> Metric:
    """The metric that a user means, by any of its names."""

    def plain(text: str) -> str:
        return "".join(filter(str.isalnum, text.casefold()))

    known = {plain(n): m for m in among.values() for n in (m.label, *m.other_names, m.name)}
    if plain(name) in known:
        return known[plain(name)]
    close = difflib.get_close_matches(name.casefold(), among, 1)
    hint = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(among)}."
    raise InputError(f"{phrasing.quoted(name)} is not a metric that can be used here. {hint}")
