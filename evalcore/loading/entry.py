"""The one way to an evaluation. The command, `evaluate()` and the dashboard all take it."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.evaluation.comparison.release import with_verdict
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.idle_options import require_effect
from evalcore.evaluation.monitoring.saved_report import SavedReport
from evalcore.evaluation.rows.corrections import corrections_in
from evalcore.evaluation.rows.derived import derived_by
from evalcore.io.cells.labels import key_of
from evalcore.io.files import read_path
from evalcore.loading.baselines import baseline_in, with_baseline_from, with_its_score
from evalcore.loading.file import File, saved_at
from evalcore.loading.file_sets import FileSet, Role
from evalcore.options import ByHand, ForGoal, Reading, Settings
from evalcore.policy.goals import goal_of
from evalcore.policy.policy import Policies
from evalcore.stats.thresholds.constraints import parse_gate


def open_evaluation(
    data: Any, test: Any, from_report: Any, options: dict[str, Any], truth_file: Any = None
) -> Evaluation:
    """With the files and the options as the command and `evaluate()` are given them."""
    options = _given(options)
    given = Settings(**options)
    for text in given.require + given.require_interval:  # before a large file is read
        parse_gate(text)
    if (given.baseline or "").casefold().endswith(".json"):
        options["baseline"] = saved_at(Path(options["baseline"]))
    if given.corrections:
        options["corrections"] = corrections_in(
            read_path(Path(given.corrections), Reading(), as_text=True)
        )
    reads_all = (
        given.find_slices
        or given.include_rows
        or given.model_column
        or given.corrections
        or given.policy
    )
    files = file_set(data, test, from_report, truth_file, given.stack, None if reads_all else given)
    return with_verdict(requested(files, options))


def file_set(
    data: Any,
    test: Any,
    from_report: Any,
    truth_file: Any,
    stack: bool,
    only_for: Settings | None = None,
) -> FileSet:
    files = _named_apart(data) if _is_several(data) else [File(data)]
    named = {Role.TEST: test, Role.TRUTH: truth_file, Role.EARLIER: from_report}
    said = {File(content): role for role, content in named.items() if content is not None}
    if not files[1:] and truth_file is None and from_report is None:
        files = [replace(files[0], only_for=only_for)]
    if stack or len(files) == 1:
        said |= dict.fromkeys(files, Role.MODEL)
    return FileSet(tuple(dict.fromkeys([*files, *said])), said)


def requested(files: FileSet, options: Mapping[str, Any]) -> Evaluation:
    """Two options may be values that were read from a file: `corrections`, and a `baseline`
    report. Which model decides is final after `with_verdict`."""
    options = _given(options)
    live = options.pop("baseline") if isinstance(options.get("baseline"), SavedReport) else None
    match = options.pop("match", None) if live else None  # until the baseline is known
    if corrections := options.get("corrections"):
        options["corrections"] = corrections.name
    given = Settings(**options)
    inputs = files.inputs(given)
    inputs = inputs.for_its_models(given.reading, given.model) or inputs
    if files.stacks(given):
        options["stack"] = True
    if inputs.saved and any(derived_by(given)):
        raise InputError(
            "An earlier report's scores are used as it made them. Leave out either the report, or "
            "the recalibration and the amount."
        )
    settings = _on_top(inputs.frozen_settings(given), options)
    evaluation = inputs.evaluation(settings, _left_frozen(inputs.frozen, given), corrections)
    if not evaluation.has_truth and _sets_a_policy(given):
        raise InputError(
            "These rows have no truth, so they get the earlier report's threshold. Leave out the "
            "new threshold or goal."
        )
    if live:
        settings = with_its_score(settings, *baseline_in(evaluation, live))
        evaluation = inputs.evaluation(settings, evaluation.fixed, corrections)
        evaluation = evaluation.asked(
            with_baseline_from(evaluation, live).with_options(match=match)
        )
    require_effect(given, evaluation)
    return evaluation.validated()


def _named_apart(paths: list[Any]) -> list[File]:
    """Files of the same name are known by their paths."""
    names = Counter(Path(path).name for path in paths)
    return [File(p, Path(p).as_posix() if names[Path(p).name] > 1 else Path(p).name) for p in paths]


def _on_top(frozen: Settings, options: dict[str, Any]) -> Settings:
    """What is said of this month's cells adds to what was said before."""
    settings = replace(frozen, **options)
    added: dict[str, Any] = {
        name: tuple(dict.fromkeys(getattr(frozen, name) + getattr(settings, name)))
        for name in ("ignore_column", "ignore_truth", "map_truth", "missing_score")
    }
    column = settings.threshold_by
    if column and column.casefold() not in map(str.casefold, settings.by):
        added["by"] = (*settings.by, column)
    return replace(settings, **added)


def _sets_a_policy(given: Settings) -> bool:
    is_lifted = given.per_class or bool(given.threshold_by)
    return given.part(ForGoal) != ForGoal() or given.part(ByHand) != ByHand() or is_lifted


def _left_frozen(policies: Policies, given: Settings) -> Policies:
    """An earlier report's policy gives way, whole, to a new threshold or goal."""
    if given.policy or given.per_class or None in given.fixed:
        return ()
    named = {key_of(name) for name in given.fixed if name}
    return tuple(
        policy
        for policy in policies
        if key_of(policy.score.name) not in named
        and not goal_of(
            replace(given, threshold_by=given.threshold_by or policy.column),
            policy.metrics,
            policy.score.name,
        )
    )


def unmet_goal(evaluation: Evaluation) -> InputError | None:
    """A pipeline must hear of a model or label that can't meet the goal, unless it asked not to."""
    if evaluation.settings.per_class or not evaluation.unmet:
        return None
    name, why = next(iter(evaluation.unmet.items()))
    return InputError(
        f"For {phrasing.quoted(name)}: {why} To go on without it, ask for each on its own.",
        "--per-class",
    )


def paths_among(
    data: Any, test: Any, from_report: Any, options: dict[str, Any], truth_file: Any
) -> list[Path]:
    """All that `open_evaluation` reads, which no report may overwrite."""
    given = (*(data if _is_several(data) else [data]), test, from_report, truth_file)
    given += options.get("corrections"), options.get("baseline")
    return [Path(path).absolute() for path in given if isinstance(path, str | os.PathLike)]


def _is_several(data: Any) -> bool:
    return (
        isinstance(data, list | tuple)
        and bool(data)
        and all(isinstance(item, str | os.PathLike) for item in data)
    )


def _given(options: Mapping[str, Any]) -> dict[str, Any]:
    """The command passes every option, with None, False or nothing for those that are not."""
    return {
        name: value
        for name, value in options.items()
        if value is not None
        and value is not False
        and not (isinstance(value, tuple | list | dict) and not value)
    }
