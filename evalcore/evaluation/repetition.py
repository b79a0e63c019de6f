"""What it takes to repeat an evaluation: its options, its command and the versions."""

import functools
import importlib.metadata
import platform
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evalcore.columns.joins.raters import MAJORITY
from evalcore.columns.predictions.gaps import marks_left_out
from evalcore.columns.roles import CONTEXT, JOINING
from evalcore.errors import flag
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.rows.derived import DERIVING
from evalcore.io.cells import privacy
from evalcore.options import Columns, options_of
from evalcore.parsing import SEPARATORS, pair_text
from evalcore.version import __version__


def options(evaluation: Evaluation, with_policies: bool = True) -> dict[str, Any]:
    """Every option needed to repeat it, with the columns that were worked out made explicit."""
    settings = evaluation.settings.with_parts(_explicit_columns(evaluation))
    if evaluation.test_hidden:
        settings = replace(settings, test_reading=(), test_column=())
    if len(evaluation.models) > 1:
        settings = replace(settings, model=evaluation.deciding)
    if not with_policies:
        return options_of(replace(settings, **dict.fromkeys(DERIVING)))
    if all(name in {p.score.name for p in evaluation.fixed} for name in evaluation.candidates):
        settings = replace(settings, match=None)
    held = {policy.score.name for policy in evaluation.fixed}
    given_whole, settings = bool(settings.policy), replace(settings, policy=None)
    for name, choice in evaluation.choices.items():
        if name in held or (given_whole and choice.how == "hand"):
            settings = choice.policy.in_command(settings)
    return options_of(settings)


def _explicit_columns(evaluation: Evaluation) -> Columns:
    columns, given = evaluation.dataset.columns, evaluation.settings.columns
    # A stray truth is left out again without being named.
    cells = marks_left_out(evaluation.dataset.table, columns)
    marks = [m for m in cells if m in given.ignore_truth or privacy.is_a_mark(m, cells[m])]
    columns = replace(columns, ignore_truth=marks)
    if columns.truth == (
        MAJORITY,
    ):  # no file has that column, and a long one has no raters' either
        columns = replace(columns, truth=given.truth, rater=given.rater)
    if evaluation.hide_test:
        columns = replace(columns, test_on=None)
    if len(evaluation.dataset.table.aliases) < 2:
        return columns
    # The models are named after their files, so what was given is about each file's own columns.
    kinds = [f"{name}={columns.kind_of(name)}" for name in columns.score if columns.kind_of(name)]
    explicit = replace(
        given,
        truth=columns.truth,
        positive=columns.positive,
        score_kind=(*given.score_kind, *kinds),
        choose_on=columns.choose_on,
        test_on=columns.test_on,
        ignore_truth=columns.ignore_truth,
        **{option: getattr(columns, option) for option in (*JOINING, *(r.option for r in CONTEXT))},
    )
    return explicit if given.outputs else replace(explicit, score=columns.score, pred=columns.pred)


def command(evaluation: Evaluation) -> str:
    dataset, saved = evaluation.dataset, evaluation.saved
    words = list(map(_path, dataset.files or [dataset.table.name]))
    if dataset.truth_file:
        words += ["--truth-file", _path(dataset.truth_file)]
    if dataset.test_table and evaluation.tested:
        words += ["--test", _path(dataset.test_table.name)]
    frozen = all(choice.how == "report" for choice in evaluation.choices.values())
    needs_report = bool(saved and frozen and evaluation.all_rows)  # the estimates come from it
    if saved and needs_report:
        words += ["--from-report", _path(saved.name)]
    given = options(evaluation, with_policies=not needs_report)
    if evaluation.test_hidden and (day := given.pop("split_at", None)):
        columns = dataset.columns
        given["where"] = [*columns.where, f"{columns.time}<{day}"]
        given["choose_on"] = [*columns.choose_on, *columns.test_on]
    for name, value in given.items():
        words += option_words(name, value)
    return " ".join(map(_quoted, ["evalcore", "report", *words]))


def _quoted(word: str) -> str:
    """Double quotation marks work in Windows' shells too, but don't keep a POSIX shell from
    expanding a few marks."""
    if re.fullmatch(r"[\w+=:./-]+", word, re.ASCII):
        return word
    return shlex.quote(word) if re.search(r'["$`!\\\n]', word) else f'"{word}"'


def _path(name: str) -> str:
    return "./" + name if name.startswith("-") else name


def option_words(name: str, value: Any) -> Iterator[str]:
    if name == "separator":
        value = {mark: word for word, mark in SEPARATORS.items()}.get(value, value)
    if isinstance(value, dict):
        value = [pair_text(*pair) for pair in value.items()]
    for item in value if isinstance(value, list | tuple) else [value]:
        if item is not None and item is not False:
            yield from [flag(name)] if item is True else [flag(name), str(item)]


@functools.cache
def versions() -> dict[str, str]:
    libraries = {name: importlib.metadata.version(name) for name in ("numpy", "scipy", "pyarrow")}
    return {"evalcore": __version__, "python": platform.python_version(), **libraries}
