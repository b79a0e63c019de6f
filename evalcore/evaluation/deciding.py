"""How models are ranked, where none is named to decide. The highest standing wins."""

import numpy as np

from evalcore.evaluation.model_results import ModelResults
from evalcore.stats.intervals import Estimates

_OF_CLASSES = ("kappa_quadratic", "accuracy")


def standing(model: ModelResults, by_goal: bool) -> tuple[float, ...]:
    """`by_goal` is false if some model has a threshold that was not chosen for the goal."""
    if model.choice is None or model.name in model.subset.classifiers:
        return _ordered(*(model.headline[m].value for m in _OF_CLASSES if m in model.headline))
    goal, has_scores, reached = model.choice.goal, model.analysis.has_scores, 0.0
    if by_goal and goal:
        reached = model.goal_point.estimates[goal.objective.name].value * goal.objective.better
    overall = model.value("roc_auc" if has_scores else "balanced_accuracy")
    return _ordered(not model.choice.unmet, has_scores, reached, overall)


def earlier_standing(then: Estimates) -> tuple[float, ...]:
    return _ordered(*(then[metric].value for metric in ("roc_auc", *_OF_CLASSES) if metric in then))


def _ordered(*figures: float) -> tuple[float, ...]:
    return tuple(np.nan_to_num(figures, nan=-np.inf).tolist())
