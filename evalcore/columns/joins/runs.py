"""A table for each model, and perhaps one for the truth, side by side in one."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalcore import limits, phrasing
from evalcore.columns.formulas import scores
from evalcore.columns.formulas.expression import number, values_in
from evalcore.columns.formulas.scores import class_key
from evalcore.columns.joins.alignment import Aligned, id_columns, matched
from evalcore.columns.joins.sample_file import as_truth_file, probabilities_in
from evalcore.columns.joins.stack import digest_of, stacked
from evalcore.columns.joins.truth_file import (
    beside,
    namesakes_in,
    truth_columns,
    with_a_shared_truth,
)
from evalcore.columns.predictions import groupings
from evalcore.columns.resolver import resolve
from evalcore.columns.rules.evidence import is_listed
from evalcore.errors import Answer, DifferentCases, InputError, Question
from evalcore.findings import Finding
from evalcore.io.cells import vocabulary
from evalcore.io.cells.labels import in_order, key_of, labels
from evalcore.io.profile import profiles
from evalcore.io.table import Table
from evalcore.options import Columns


def combined(
    files: Sequence[Table], truth: Table | None, given: Columns, unlabelled_from: float = math.inf
) -> tuple[Table, Columns]:
    """One table, and the roles that follow from which file each column came from."""
    files = [stacked(files)] if given.stack and len(files) > 1 else list(files)
    if truth and (given.sampling_probability in truth.names or probabilities_in(truth)):
        (files, truth, given), unlabelled_from = as_truth_file(files, truth, given), 0
    runs = _runs(files, given)
    if len(runs) == 1 and truth is None:
        return files[0], given
    limits.require_at_most(len(runs), limits.MODELS, "Models", "Choose fewer.")
    tables = [*runs.values(), *filter(None, [truth])]
    ids = id_columns(tables, given.id)
    met = matched(tables, ids, unlabelled_from if truth else None, given.no_prediction == "wrong")
    if truth:
        *aligned, labelled = met.tables
        table, columns = _side_by_side(
            dict(zip(runs, aligned, strict=True)), labelled, ids or [], given
        )
        if is_listed(columns):  # an empty cell would be read as having no labels
            table = table.take(np.flatnonzero(labelled.rows))
        findings = met.findings
    else:
        aligned = list(with_a_shared_truth(met.tables, given) if ids else met.tables)
        table, columns = _side_by_side(
            dict(zip(runs, aligned, strict=True)), None, ids or [], given
        )
        # The truths were compared, row by row.
        findings = [f for f in met.findings if f.code != "matched_by_position"]
    table = replace(table, unmatched=met.unmatched, findings=(*findings, *table.findings))
    return _made_of(table, files, truth), columns


def _made_of(table: Table, files: list[Table], truth: Table | None) -> Table:
    """With what is known of its files."""
    sources = [*files, *filter(None, [truth])]
    return replace(
        table,
        name=phrasing.listed((part.name for part in files), 3),
        was_long=any(source.was_long for source in sources),
        sha256=digest_of(sources) if len(sources) > 1 else files[0].sha256,
        findings=(*(f for source in sources for f in source.findings), *table.findings),
    )


def _runs(files: Sequence[Table], given: Columns) -> dict[str, Table]:
    if given.model_column:
        if len(files) > 1:
            raise InputError(
                "A column that names the model is for one long file. Stack the files first.",
                "--stack",
            )
        return _by_model(files[0], files[0].find(given.model_column))
    names = [table.name for table in files]
    stems = [PurePath(name.removesuffix(".gz")).with_suffix("").as_posix() for name in names]
    runs = dict(zip(stems if len(set(stems)) == len(stems) else names, files, strict=True))
    if len(runs) < len(files):
        raise InputError("A file is given twice. Name each once.")
    return runs


def _by_model(table: Table, column: str) -> dict[str, Table]:
    marks = groupings.marks(table, column)
    if len(marks.rows[""]):
        raise table.cell_error(
            column, marks.rows[""][0], "but each row must name its model. Fill the cell."
        )
    rest = replace(table, cells=table.cells.drop_columns([column]), findings=())
    return {name: replace(rest.take(marks.rows[name]), name=name) for name in marks.labels[1:]}


@dataclass(frozen=True, eq=False)
class Run:
    """One model's table, with the truth beside it."""

    table: Table
    columns: Columns


@dataclass(frozen=True, eq=False)
class Output:
    """A run as one column."""

    role: Literal["score", "pred"]
    cells: pa.Array
    source: str = ""  # the run's column that holds just this, if one does


def _side_by_side(
    tables: dict[str, Table], truth: Table | None, ids: list[str], given: Columns
) -> tuple[Table, Columns]:
    known = given
    if truth:
        known = replace(given, truth=truth_columns(truth, next(iter(tables.values())), ids, given))
    runs = {name: _read(name, table, truth, ids, known) for name, table in tables.items()}
    first, *others = runs.values()
    if not others:
        return first.table, first.columns
    for run in others:
        _require_same_truth(first.table, first.columns, run.table, run.columns)
    cells = {n: first.table.cells[n] for n in first.table.names if n not in first.columns.outputs}
    cells |= _from_other_runs(first, others, cells)
    runs = {f"{name} (model)" if name in cells else name: run for name, run in runs.items()}
    outputs = {name: as_one_column(run.table, run.columns) for name, run in runs.items()}
    table = replace(
        first.table,
        cells=pa.table(cells | {name: output.cells for name, output in outputs.items()}),
        aliases={name: output.source for name, output in outputs.items()},
    )
    columns = _joint_roles(table, runs, outputs, given)
    return replace(table, findings=_scores_lost(runs.values(), columns)), columns


def _joint_roles(
    table: Table, runs: dict[str, Run], outputs: dict[str, Output], given: Columns
) -> Columns:
    first = next(iter(runs.values())).columns
    score, pred = (
        [name for name, output in outputs.items() if output.role == role]
        for role in ("score", "pred")
    )
    if given.outputs and set(given.outputs) <= set(table.names):
        score, pred = list(given.score), list(given.pred)

    def turned(option: str) -> list[str]:
        return [
            n
            for n, run in runs.items()
            if getattr(run.columns, option) or n in getattr(given, option)
        ]

    scored = {name: run.columns for name, run in runs.items() if run.columns.score}
    kinds = {name: columns.kind_of(columns.score[0]) for name, columns in scored.items()}
    return replace(
        given,
        truth=first.truth,
        positive=first.positive,
        score=score,
        pred=pred,
        class_score=None,
        confidence_column=None,
        lower_is_positive=turned("lower_is_positive"),
        of_other_class=turned("of_other_class"),
        score_kind=[f"{name}={kind}" for name, kind in kinds.items() if kind],
    )


def _from_other_runs(first: Run, others: list[Run], names: Iterable[str]) -> dict[str, Any]:
    """The truth and the other cells of the cases that the first model lacks."""
    filled: dict[str, Any] = {}
    for name in names if not np.all(first.table.rows) else ():
        alike = [run.table.cells[name] for run in (first, *others) if name in run.table.names]
        same_type = len({cells.type for cells in alike}) == 1
        filled[name] = pc.coalesce(*(c if same_type else c.cast(pa.large_string()) for c in alike))
    return filled


def _scores_lost(runs: Iterable[Run], joint: Columns) -> tuple[Finding, ...]:
    if not joint.pred or not any(
        r.columns.class_score or r.columns.confidence_column for r in runs
    ):
        return ()
    message = (
        "With several runs of many classes, only the predicted classes are compared. Open one "
        "alone for its scores."
    )
    return (Finding("columns_unused", message, level="note"),)


def _read(model: str, table: Table, truth: Table | None, ids: list[str], given: Columns) -> Run:
    namesakes = namesakes_in(table, model, given.truth) if truth else {}
    renamed = {name: new for name, (_, new) in namesakes.items()}
    telling = vocabulary.SCORE_MEANINGS | {"prediction"}
    has_outputs = any(vocabulary.meanings(n) & telling for n in table.names if n not in namesakes)
    if truth:
        table = beside(table, truth, ids, renamed)
    columns = _said_of(model, table, renamed, given)
    if namesakes and not columns.outputs and not has_outputs:
        columns = _with_namesakes(table, columns, dict(namesakes.values()))
    has_id = bool(ids) and ids[0] in table.names
    resolved = resolve(table, replace(columns, id=ids[0] if has_id else None)).columns
    return Run(table, replace(resolved, id=given.id))


def _said_of(model: str, table: Table, renamed: dict[str, str], given: Columns) -> Columns:
    """Of all that was given, what is about this model's table."""
    present = set(map(str.casefold, table.names))

    def here(names: Iterable[str]) -> list[str]:
        return [new for name in names if (new := renamed.get(name, name)).casefold() in present]

    kinds = []
    for name, sign, kind in (text.rpartition("=") for text in given.score_kind):
        if name == model:
            kinds.append(kind)
        elif not name or here([name]):
            kinds.append(name + sign + kind)
    return replace(
        given,
        score=here(given.score),
        pred=here(given.pred),
        lower_is_positive=here(given.lower_is_positive),
        of_other_class=here(given.of_other_class),
        score_kind=kinds,
    )


def _with_namesakes(table: Table, columns: Columns, by_truth: dict[str, str]) -> Columns:
    if len(columns.truth) > 1:
        return replace(columns, class_score=by_truth)
    (name,) = by_truth.values()
    return (
        replace(columns, score=name)
        if profiles(table)[name].fractional
        else replace(columns, pred=name)
    )


def _require_same_truth(first: Table, roles: Columns, table: Table, columns: Columns) -> None:
    if len(roles.truth) > 1 or is_listed(roles):
        raise InputError(
            "Several runs can't be compared on a multilabel truth. Evaluate them one at a time."
        )
    if class_key(roles.positive or "") != class_key(columns.positive or ""):
        raise InputError(
            f"{phrasing.quoted(first.name)} scores the class {phrasing.quoted(roles.positive)}, "
            f"and {phrasing.quoted(table.name)} the class "
            f"{phrasing.quoted(columns.positive)}. Export the same class's score for every model."
        )
    one, other = labels(first, roles.truth[0]), labels(table, columns.truth[0])
    both = (np.asarray(first.rows) > 0) & (np.asarray(table.rows) > 0)
    places = {key: i for i, key in enumerate({*one.keys, *other.keys})}
    if (differs := (one.recoded(places) != other.recoded(places)) & both).any():
        error = table.cell_error(
            columns.truth[0],
            int(differs.argmax()),
            f"but {phrasing.quoted(first.name)} has another truth for that case. Models are "
            "compared on the same cases. These may be parts of one model's rows, or its test rows.",
        )
        raise DifferentCases(error.message, "--stack or --test FILE")


def as_one_column(table: Table, columns: Columns) -> Output:
    """A run's score for the positive class or, failing that, its predicted class."""
    role = "score" if columns.score else "pred"
    if len(names := getattr(columns, role)) > 1:
        answers = [Answer(name, profiles(table)[name].describe(), {role: name}) for name in names]
        prompt = f"Which column of {phrasing.quoted(table.name)} is its model's?"
        raise Question(prompt, f"--{role} COLUMN", answers)
    by_class = {key_of(name): formula for name, formula in scores.of_classes(columns).items()}
    if columns.positive and columns.score:
        formula = number(
            columns.score[0], columns.missing_score
        )  # its kind and its direction are carried over
    elif columns.positive and key_of(columns.positive) in by_class:
        formula = by_class[key_of(columns.positive)]
    elif columns.positive and columns.confidence_column:
        formula = scores.from_confidence(columns, columns.positive)
    elif columns.pred:
        return Output("pred", table.cells[columns.pred[0]], columns.pred[0])
    else:
        classes = in_order(name for name, _ in columns.class_score)
        values = np.array(values_in(table, *(by_class[key_of(name)] for name in classes)))
        best = np.array(classes)[values.argmax(axis=0)]
        return Output("pred", pa.array(best, mask=np.isnan(values).any(axis=0)))
    source = formula.parts[0] if formula.kind == "number" else ""
    return Output("score", pa.array(values_in(table, formula)[0]), source)


def source_in(table: Table, model: str, source: str) -> str:
    """The column of a model's own file that holds its score."""
    if not source:
        raise InputError(
            f"The score of {phrasing.quoted(model)} was worked out from several columns when the "
            "files were joined, and the report doesn't say how. "
            "Make a report on that model's file alone, and use that."
        )
    return table.find(source)


def under_model_names(files: Sequence[Table], aliases: dict[str, str], given: Columns) -> Table:
    """Side by side, each under its model's name, where an earlier report joined several models."""
    runs = _runs(files, given)
    if strange := [name for name in runs if name not in aliases]:
        raise InputError(
            f"The earlier report is on {phrasing.names(aliases)}, and not on "
            f"{phrasing.names(strange)}. Name each file after its model."
        )
    tables = list(runs.values())
    met = matched(tables, id_columns(tables, given.id)) if tables[1:] else Aligned(tables, [])
    aligned, findings = met.tables, met.findings
    models = {
        model: table.cells[source_in(table, model, aliases[model])]
        for model, table in zip(runs, aligned, strict=True)
    }
    cells = dict(zip(aligned[0].names, aligned[0].cells.columns, strict=True)) | models
    name = phrasing.listed((table.name for table in files), 3)
    return replace(aligned[0], name=name, cells=pa.table(cells), findings=tuple(findings))
