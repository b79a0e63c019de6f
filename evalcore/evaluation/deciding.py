"""Which of several models decides, where none is named."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from evalcore.evaluation.evaluation import Evaluation


def best_of(evaluation: "Evaluation", names: list[str]) -> str:
    """By the goal, unless one of them has a threshold that was not chosen for it."""
    choices = [evaluation.choices[name] for name in names if name in evaluation.choices]
    by_goal = all(choice.goal for choice in choices if choice.policy.adjustable)
    return max(names, key=lambda name: _merit(evaluation, name, by_goal))


def _merit(evaluation: "Evaluation", name: str, by_goal: bool) -> tuple[float, ...]:
    """Never on the rows that judge it: on the rows for choosing, or in the earlier report."""
    choice = evaluation.choices.get(name)
    if evaluation.saved and (not evaluation.has_truth or (choice and choice.how == "report")):
        then = evaluation.saved.figures(name)
        figures = [then[m].value for m in ("roc_auc", "accuracy") if m in then]
    elif name in evaluation.choosing.classifiers:
        figures = [evaluation.value(evaluation.choosing, name, "accuracy")]
    else:
        analysis, goal = evaluation.choosing.analyses[name], by_goal and choice and choice.goal
        counts = evaluation.goal_point(evaluation.choosing, name)
        reached = counts.estimates[goal.objective.name].value * goal.objective.better if goal else 0
        metric = "roc_auc" if analysis.has_scores else "balanced_accuracy"
        figures = [
            name not in evaluation.unmet,
            analysis.has_scores,
            reached,
            evaluation.value(evaluation.choosing, name, metric),
        ]
    return tuple(np.nan_to_num(figures, nan=-np.inf).tolist())
