"""What it takes to repeat an evaluation: its options, its command and the versions."""

import importlib.metadata
import platform
import shlex
from dataclasses import replace
from typing import Any

from evalcore.evaluation.evaluation import Evaluation
from evalcore.options import options_of
from evalcore.parsing import SEPARATORS, flag
from evalcore.version import __version__


def options(evaluation: Evaluation) -> dict[str, Any]:
    """Every option needed to repeat it, with the columns that were worked out made explicit."""
    columns = evaluation.dataset.columns
    columns = replace(columns, test_on=None) if evaluation.hide_test else columns
    given = evaluation.settings.columns
    if len(evaluation.dataset.table.aliases) > 1:  # models that are named after their files
        columns = replace(
            given,
            truth=columns.truth,
            positive=columns.positive,
            choose_on=columns.choose_on,
            test_on=columns.test_on,
        )
        columns = replace(
            columns,
            **{
                role: getattr(given, role) or getattr(evaluation.dataset.columns, role)
                for role in ("score", "pred")
                if not given.outputs
            },
        )
    return options_of(evaluation.settings.with_parts(columns))


def command(evaluation: Evaluation) -> str:
    def path(name: str) -> str:
        return "./" + name if name.startswith("-") else name

    dataset = evaluation.dataset
    words = ["evalcore", "report", *map(path, dataset.files or [dataset.table.name])]
    words += ["--truth-file", path(dataset.truth_file)] if dataset.truth_file else []
    if evaluation.dataset.test_table and evaluation.tested:
        words += ["--test", path(evaluation.dataset.test_table.name)]
    for name, value in options(evaluation).items():
        if name == "separator":
            value = {mark: word for word, mark in SEPARATORS.items()}.get(value, value)
        value = [f"{k}={v}" for k, v in value.items()] if isinstance(value, dict) else value
        for item in value if isinstance(value, list) else [value]:
            words += [flag(name)] if item is True else [flag(name), str(item)]
    return shlex.join(words)


def versions() -> dict[str, str]:
    libraries = {name: importlib.metadata.version(name) for name in ("numpy", "scipy", "pyarrow")}
    return {"evalcore": __version__, "python": platform.python_version(), **libraries}
