"""`evaluate()`, the dashboard's evaluation without a browser."""

import difflib
import inspect
import os
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, ParamSpec

import numpy as np

from evalcore.columns.arrays import Arrays, as_table
from evalcore.columns.estimators import arrays_of
from evalcore.columns.joins.sample_file import PROBABILITY
from evalcore.columns.predictions.blanks import ROUND
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.gates.requirements import gates
from evalcore.labelling.pool import pool_in
from evalcore.labelling.sample import sample_for
from evalcore.labelling.sheet import next_round
from evalcore.loading.entry import file_set, open_evaluation, paths_among, unmet_goal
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
    _require_known(options)
    evaluation = open_evaluation(data, test, from_report, options, truth_file)
    if refusal := unmet_goal(evaluation):
        raise refusal
    gates(evaluation)  # a requirement that names no result is an error now, not later
    return evaluation, paths_among(data, test, from_report, options, truth_file)


def _require_known(options: dict[str, Any]) -> None:
    for name in options.keys() - OPTIONS.keys():
        hint = "".join(
            f" Did you mean {match!r}?"
            for match in difflib.get_close_matches(name, OPTIONS, 1, 0.5)
        )
        raise TypeError(f"There is no option {name!r}.{hint}")


def sample(
    table: Any,
    size: int | None = None,
    threshold: float | None = None,
    seed: int = 0,
    *,
    width: float | str | None = None,
    move_to: float | None = None,
    from_report: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Any:
    """The rows to label next, in random order, with a column `sampling_probability`.

    `table` is a pandas or Polars frame, or a path, and needs no truth. Rows that have one are not
    drawn again. A pandas frame's rows keep their index, and `.attrs["widths"]` forecasts the width
    of each 95% interval. The other keywords are those of `evaluate` that name columns.

    size: How many rows. The default is 500.
    width: In its place, the wanted width of each interval, or of one, as in "recall=0.1".
    move_to: Aim at the rows between the threshold and this one.

    >>> scored = {"score": [row / 1000 for row in range(1000)]}
    >>> chosen = sample(scored, size=100, threshold=0.9)
    >>> len(chosen), round(float((1 / chosen.sampling_probability).sum()))
    (100, 1000)
    """
    _require_known(options)
    files = file_set(table, None, from_report, None, bool(options.get("stack")))
    pool = pool_in(files, options | {"threshold": threshold})
    planned = sample_for(pool, size, width, move_to)
    positions, chances = planned.drawn(Settings(seed=seed).seed)
    added: dict[str, Any] = {PROBABILITY: chances}
    if (number := next_round(pool)) > 1:
        added[ROUND] = np.full(len(chances), number)
    places = pool.table.row_numbers(positions) - 1  # in a frame, its empty rows included
    if hasattr(table, "iloc"):
        chosen = table.iloc[places].assign(**added)
    elif hasattr(table, "with_columns") and hasattr(table, "to_pandas"):
        import narwhals as nw

        rows = nw.from_native(table, eager_only=True)[places.tolist()]
        backend = nw.get_native_namespace(rows)
        new = (nw.new_series(name, values, backend=backend) for name, values in added.items())
        return rows.with_columns(new).to_native()
    else:
        chosen = pool.table.cells.take(positions).to_pandas().set_axis(positions).assign(**added)
    chosen.attrs["widths"] = planned.widths
    return chosen
