"""Which classes or labels to fix first."""

from typing import Literal

from evalcore.analysis.intervals import Estimates
from evalcore.analysis.multiclass import worst_classes

Leaning = Literal["even", "overpredicted", "missed"]


def fix_first(classes: dict[str, Estimates]) -> dict[str, Leaning]:
    """Three at most, and never all of them."""
    failing = [name for name in worst_classes(classes) if classes[name]["f1"].value < 1]
    return {name: _leaning(classes[name]) for name in failing[: min(max(len(classes) - 1, 1), 3)]}


def _leaning(estimates: Estimates) -> Leaning:
    gap = estimates["recall"].value - estimates["precision"].value
    if abs(gap) < 0.1:
        return "even"
    return "overpredicted" if gap > 0 else "missed"
