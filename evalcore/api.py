"""`evaluate()`, the dashboard's evaluation without a browser."""

import inspect
import os
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec

from evalcore.evaluation import results
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.findings.collect import findings
from evalcore.evaluation.gates import gates
from evalcore.findings import Finding
from evalcore.options import OPTIONS, Settings
from evalcore.report import files
from evalcore.report.writers.html import notebook_html
from evalcore.report.writers.plain import as_text
from evalcore.session.inputs import open_evaluation

if TYPE_CHECKING:
    import pandas as pd


Parameters = ParamSpec("Parameters")


class Result:
    """What `evaluate()` returns."""

    def __init__(self, evaluation: Evaluation, inputs: list[Path]) -> None:
        self._evaluation, self._inputs = evaluation, inputs

    @property
    def results(self) -> "pd.DataFrame":
        """One tidy table, with the same rows as the JSON report's `results`."""
        import pandas as pd

        rows = [row.as_dict() for row in results.rows(self._evaluation)]
        return pd.DataFrame(rows, columns=list(results.KEYS)).astype({"value": float})

    @property
    def findings(self) -> list[Finding]:
        """What to be careful of; each has a `code`, a `message` and a `level`."""
        return findings(self._evaluation)

    @property
    def passed(self) -> bool:
        """Whether everything in `require` holds."""
        return all(gate.passed for gate in gates(self._evaluation))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a report: .html, .json, .md or .xlsx, or .csv for the threshold table."""
        files.check_destination(Path(path), self._inputs)
        files.write(files.render(self._evaluation, Path(path).suffix.lower()), Path(path))

    def __repr__(self) -> str:
        return as_text(self._evaluation)

    def _repr_html_(self) -> str:
        return notebook_html(self._evaluation)


@dataclass
class _Request(Settings):
    table_or_path: Any
    _: KW_ONLY
    test: Any = None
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
    table_or_path: Any, *, test: Any = None, from_report: Any = None, **options: Any
) -> Result:
    """Evaluate predictions in a file, a pandas or Polars frame, a DuckDB relation or a Spark frame.

    The keywords are the options of `evalcore report`; one that can be repeated takes a list.
    Bad or ambiguous input raises `InputError`, whose message says what to pass.

    test: A second table or path, to which the threshold is applied frozen.
    from_report: The path of a JSON report, whose columns and frozen threshold are taken."""
    Settings(**options)  # so that a misspelt keyword is a TypeError, whatever its value
    evaluation = open_evaluation(table_or_path, test, from_report, options)
    gates(evaluation)  # a requirement that names no result is an error now, not later
    inputs = (table_or_path, test, from_report)
    return Result(evaluation, [Path(p) for p in inputs if isinstance(p, str | os.PathLike)])
