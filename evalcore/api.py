"""`evaluate()`, the dashboard's evaluation without a browser."""

import difflib
import inspect
import os
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, ParamSpec

from evalcore.columns.arrays import Arrays, as_table
from evalcore.columns.estimators import arrays_of
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.gates.requirements import gates
from evalcore.loading.entry import open_evaluation, paths_among, unmet_goal
from evalcore.options import OPTIONS, Settings
from evalcore.result import Result

Parameters = ParamSpec("Parameters")


@dataclass
class _Request(Settings):
    table_or_path: Any = None
    y_score: Any = None
    _: KW_ONLY
    y_true: Any = None
    test: Any = None
    truth_file: Any = None
    from_report: str | os.PathLike[str] | None = None


def _with_parameters_of(
    request: Callable[Parameters, object],
) -> Callable[[Callable[..., Result]], Callable[Parameters, Result]]:
    """Editors, type checkers and `help` then show each option as a keyword."""

    def decorate(function: Any) -> Any:
        function.__signature__ = inspect.signature(request).replace(return_annotation=Result)
        described = "".join(f"\n    {name}: {option.help}" for name, option in OPTIONS.items())
        function.__doc__ = f"{function.__doc__}{described}"
        return function

    return decorate


@_with_parameters_of(_Request)
def evaluate(
    table_or_path: Any = None, y_score: Any = None, *, y_true: Any = None, **options: Any
) -> Result:
    """Evaluate predictions: `evaluate(y_true, y_score)`, or a table that holds both.

    A table is a path or a list of paths, a pandas or Polars frame, a DuckDB relation or a Spark
    frame. `y_score` is scores, predicted classes, the matrix of `predict_proba`, or a dict of those
    by model. The keywords are the options of `evalcore report`; one that can be repeated takes a
    list. Bad or ambiguous input raises `InputError`, whose message says what to pass.

    test: A second table or path, to which the threshold is applied frozen.
    truth_file: A table or path that holds the truth, whose rows are met by `id`.
    from_report: The path of a JSON report, whose columns and frozen policy are taken.

    >>> result = evaluate([1, 0, 1, 1, 0], [0.9, 0.6, 0.7, 0.4, 0.1], optimize="f1")
    >>> result.threshold, result.value("recall")
    (0.4, 1.0)

    The options:
    """
    data = table_or_path if y_true is None else y_true
    if y_score is not None:
        return _of_arrays(as_table(data, y_score, options))
    return Result(*_evaluated(data, **options))


def evaluate_model(fitted: Any, X: Any, y: Any, **options: Any) -> Result:
    """Evaluate a fitted scikit-learn classifier, or a dict of them by name, on rows that it has not
    seen. The options are those of `evaluate`, and may name the columns of X.

    >>> from sklearn.linear_model import LogisticRegression
    >>> model = LogisticRegression().fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    >>> evaluate_model(model, [[0.5], [2.5], [1.0]], [0, 1, 1]).value("recall")
    0.5
    """
    return _of_arrays(arrays_of(fitted, X, y, options))


def _of_arrays(arrays: Arrays) -> Result:
    return Result(*_evaluated(arrays.table, **arrays.options), arrays.classes)


def _evaluated(
    data: Any, test: Any = None, truth_file: Any = None, from_report: Any = None, **options: Any
) -> tuple[Evaluation, list[Path]]:
    for name in options.keys() - OPTIONS.keys():
        hint = "".join(
            f" Did you mean {match!r}?"
            for match in difflib.get_close_matches(name, OPTIONS, 1, 0.5)
        )
        raise TypeError(f"There is no option {name!r}.{hint}")
    evaluation = open_evaluation(data, test, from_report, options, truth_file)
    if refusal := unmet_goal(evaluation):
        raise refusal
    gates(evaluation)  # a requirement that names no result is an error now, not later
    return evaluation, paths_among(data, test, from_report, options, truth_file)
