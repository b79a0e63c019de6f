"""Fitted scikit-learn classifiers to arrays of their scores."""

import copy
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from evalcore.columns.arrays import Arrays, as_table
from evalcore.columns.formulas.scores import class_key
from evalcore.errors import InputError
from evalcore.options import ByHand, ForGoal
from evalcore.predictions import Array

_CHOOSING = (*vars(ForGoal()), *vars(ByHand()), "from_report", "scale_by")


def _decision_functions(scores: Mapping[str, Any]) -> list[str]:
    return [n or "score" for n, own in scores.items() if own.ndim == 1 and own.dtype.kind == "f"]


def arrays_of(fitted: Any, X: Any, y: Any, options: dict[str, Any]) -> Arrays:
    models = dict(fitted) if isinstance(fitted, Mapping) else {"": fitted}
    classes = _common_classes(models.values())
    has_labels = np.ndim(y) > 1 and np.shape(y)[1] > 1
    scores = {name: _scores_of(model, X) for name, model in models.items()}
    answers = {name: np.asarray(model.predict(X)) for name, model in models.items()}
    own_answers = None
    if len(classes) > 2 and not has_labels:
        scores, own_answers = _true_to_predict(scores, answers, classes)
    decisions = _decision_functions(scores)
    implied: dict[str, Any] = {"score_kind": dict.fromkeys(decisions, "decision") or None}
    if len(classes) == 2 and not has_labels:
        # A decision function is for the second class, so low values speak for the first.
        first = class_key(str(options.get("positive", classes[1]))) == class_key(str(classes[0]))
        implied |= {
            "positive": classes[1],
            "lower_is_positive": decisions if first and decisions else None,
        }
        if not any(options.get(name) is not None for name in _CHOOSING):
            implied["threshold"] = _own_thresholds(models, scores, answers, first) or None
    arrays = as_table(y, scores, implied | options, None if has_labels else list(classes), X)
    if own_answers is not None:
        arrays.table["predicted"], arrays.options["pred"] = own_answers, "predicted"
    return arrays


def _true_to_predict(
    scores: dict[str, Array], answers: dict[str, Array], classes: Array
) -> tuple[dict[str, Array], Array | None]:
    """Where the top score is not what `predict` gives, its answers stand in for the scores or,
    for a lone model that mostly agrees, go beside them."""
    kept, beside = dict(scores), None
    for name, values in scores.items():
        agreement = _agreement(values, answers[name], classes)
        if agreement < 1 and (agreement < 0.5 or len(scores) > 1):
            kept[name] = answers[name]
        elif agreement < 1:
            beside = answers[name]
    return kept, beside


def _own_thresholds(
    models: dict[str, Any], scores: dict[str, Array], answers: dict[str, Array], first: bool
) -> dict[str, float]:
    cuts = {}
    for name, model in models.items():
        flagged = answers[name] == model.classes_[0 if first else 1]
        if (cut := _own_threshold(model, scores[name], flagged, first)) is not None:
            cuts[name or "score"] = cut
    return cuts


def _common_classes(models: Collection[Any]) -> Any:
    orders = {repr(np.asarray(getattr(m, "classes_", None), object).tolist()) for m in models}
    if "None" in orders or len(orders) != 1:
        raise InputError(
            "Each model must be a fitted classifier, and all must have the same classes_."
        )
    return next(iter(models)).classes_


def _scores_of(model: Any, X: Any) -> Array:
    method = next(m for m in ("predict_proba", "decision_function", "predict") if hasattr(model, m))
    if method == "decision_function":
        model = _one_against_the_rest(model)
    scores = getattr(model, method)(X)
    if isinstance(scores, list):  # a matrix for each label; of one that never varied, one column
        ones = (np.asarray(classes) == 1 for classes in model.classes_)
        scores = [
            m[:, one].sum(axis=1, keepdims=True) if m.shape[1] == 1 else m[:, -1:]
            for m, one in zip(scores, ones, strict=True)
        ]
        return np.hstack(scores)
    return np.asarray(scores)


def _one_against_the_rest(model: Any) -> Any:
    """An SVC may be set to give a column for each pair of classes, and not for each class."""
    if not any(
        str(v) == "ovo" for v in _parameters(getattr(model, "best_estimator_", model)).values()
    ):
        return model
    model = copy.deepcopy(getattr(model, "best_estimator_", model))
    pairwise = [name for name, value in _parameters(model).items() if str(value) == "ovo"]
    return model.set_params(**dict.fromkeys(pairwise, "ovr"))


def _parameters(model: Any) -> dict[str, Any]:
    return model.get_params() if hasattr(model, "get_params") else {}


def _agreement(scores: Array, answers: Array, classes: Array) -> float:
    """The share of rows in which `predict` gives a class with the top score."""
    if scores.ndim == 1:
        return 1.0
    if scores.shape[1] != len(classes):
        return 0.0
    chosen = answers.reshape(-1, 1) == np.asarray(classes)
    return float((chosen & (scores == scores.max(axis=1, keepdims=True))).any(axis=1).mean())


def _own_threshold(model: Any, scores: Array, flagged: Array, first: bool) -> float | None:
    """The one at which the scores give what `predict` gives, if that isn't the usual one."""
    if scores.dtype.kind != "f":
        return None
    usual, sign = (0.5, 1) if scores.ndim == 2 else (0.0, -1 if first else 1)
    ranked = scores[:, 0 if first else 1] if scores.ndim == 2 else scores * sign
    stated = getattr(model, "best_threshold_", getattr(model, "threshold", None))
    if isinstance(stated, int | float | np.floating) and (flagged == (ranked >= stated)).all():
        return float(stated) * sign
    if (flagged == (ranked >= usual)).all():
        return None
    if (flagged == (ranked > usual)).all():  # a tie goes to the first class
        return float(np.nextafter(ranked.dtype.type(usual), np.inf)) * sign
    lowest = ranked.min(where=flagged, initial=np.inf)
    if (ranked[~flagged] >= lowest).any():
        raise InputError(
            "This model's predict doesn't follow from a threshold on its scores. Give a "
            "threshold or a goal, or pass its predictions to evaluate()."
        )
    return float(str(lowest)) * sign
