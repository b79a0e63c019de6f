"""Two figures that flatter a model where positives are rare, and what to go by instead."""

from evalcore import phrasing
from evalcore.evaluation.model_results import Subject

_RARE = 0.1  # as a prevalence
_GAP = 0.1  # between the figure that flatters and the one that doesn't
_SMALL_RATES = (0.0001, 0.001, 0.01, 0.05)


def on_accuracy(model: Subject) -> list[str]:
    """Where accuracy is no better than that answer, a finding says so."""
    figures = {m: estimate.value for m, estimate in model.goal_point.estimates.items()}
    accuracy, always_no = figures["accuracy"], 1 - _prevalence(model)
    if not (1 - _RARE <= always_no < accuracy and accuracy - figures["recall"] >= 2 * _GAP):
        return []
    return [
        f'Accuracy is {phrasing.number(accuracy)}, but always answering "no" would score '
        f"{phrasing.number(always_no)}. Where positives are this rare, go by recall and precision."
    ]


def on_roc(model: Subject) -> list[str]:
    figures = model.in_use
    if not (model.analysis.has_scores and _prevalence(model) <= _RARE):
        return []
    if not figures["roc_auc"].value - figures["average_precision"].value >= _GAP:
        return []
    counts = model.goal_point.counts
    positives, negatives = float(counts.positives), float(counts.negatives)
    rate = next((r for r in _SMALL_RATES if r * negatives >= positives / 4), _SMALL_RATES[-1])
    alarms = model.subset.counted(_rounded(rate * negatives), "false positive")
    return [
        "ROC AUC flatters a model where positives are rare. A false positive rate of only "
        f"{phrasing.percent(rate)} would here be {alarms}, "
        f"beside {model.subset.counted(_rounded(positives), 'positive')} in all. Go by the "
        "precision-recall curve and average precision."
    ]


def _rounded(count: float) -> float:
    """A sum of small weights keeps its decimals."""
    return round(count) if count >= 10 else count


def _prevalence(model: Subject) -> float:
    counts = model.goal_point.counts
    return float(counts.positives / (counts.positives + counts.negatives))
