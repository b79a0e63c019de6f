"""A table and its column roles to `Predictions`, dropping and counting unusable rows."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np

from evalcore import phrasing
from evalcore.columns.predictions import clusters, models
from evalcore.columns.predictions.blanks import Blanks, as_negatives, with_blanks
from evalcore.columns.predictions.gaps import gaps_in, ignored_rows
from evalcore.columns.predictions.grades import grades_of
from evalcore.columns.predictions.truth import (
    Classes,
    LabelSets,
    read_truth,
)
from evalcore.design.rows import Design
from evalcore.errors import InputError
from evalcore.findings import Finding
from evalcore.io.cells import vocabulary
from evalcore.io.cells.ids import cluster_codes, dependence_codes
from evalcore.io.cells.labels import key_of, labels
from evalcore.io.cells.numbers import numbers
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.predictions import Array, Predictions


@dataclass(frozen=True, eq=False)
class Assembled:
    predictions: Predictions
    table: Table
    kept: Array | None  # the table's rows that `predictions` holds; None for all of them
    missing: dict[str, Array]  # for each column with gaps, the rows dropped because of them
    rows_dropped: int
    class_counts: dict[str, int]
    findings: tuple[Finding, ...]
    columns: Columns
    unlabelled: Array | None  # which of the table's rows have no truth, if any have none
    merged_by: str | None = None  # the cluster column, if each row here is a whole cluster
    # For each class, its rows that were dropped for want of a prediction.
    unanswered: dict[str, int] = field(default_factory=dict)
    blanks: Blanks = field(default_factory=Blanks)

    def find(self, column: str) -> str:
        """A column that has a value for each row of the predictions."""
        column = self.table.find(column)
        if self.merged_by:
            clusters.require_alike(self.table, self.merged_by, column)
        return column

    def positions(self, rows: Array) -> Array:
        """Where rows of the predictions are in the table."""
        return rows if self.kept is None else self.kept[rows]


def assemble(
    table: Table, columns: Columns, one_hot: bool = False, seed: int = 0, by: tuple[str, ...] = ()
) -> Assembled:
    truth, columns = _truth_of(table, columns, one_hot)
    known, gaps, told_of_gaps = gaps_in(table, columns, truth)
    usable = ~np.logical_or.reduce([*gaps.values(), ~known])
    if not usable.any():
        raise InputError(
            f"No row of {phrasing.quoted(table.name)} can be used: each lacks a value in "
            f"{phrasing.names(gaps)}. Fill the column, or choose another."
        )
    design = replace(read_design(table, columns, usable), seed=seed)
    left_out = dropped = ~usable & ~ignored_rows(table, columns)
    truth_name = phrasing.listed(columns.truth, 3)
    unscored = [gap for name, gap in gaps.items() if name != truth_name]
    blank = dropped & ~np.logical_or.reduce([*unscored, known])
    if design.count is not None:
        usable, blank = usable & (design.count > 0), blank & (design.count > 0)
    kept = None if usable.all() else np.flatnonzero(usable)
    predictions = _of_the_task(table, columns, truth, design)
    weighted, blanks = with_blanks(table, columns, predictions, usable | blank, usable, by)
    predictions = replace(predictions, design=weighted)
    predictions = models.with_kinds(
        predictions if kept is None else predictions.take(kept), columns
    )
    if columns.is_graded and isinstance(truth, Classes):
        predictions = _with_grades(predictions, columns, _class_counts(truth, usable, design))
    if blanks.treatment != "drop":
        dropped, gaps = dropped & ~blank, {n: gap for n, gap in gaps.items() if n != truth_name}
    rows_dropped = int(dropped.sum() if design.count is None else design.count[dropped].sum())
    missing = {name: np.flatnonzero(gap) for name, gap in gaps.items()}
    findings = truth.findings + told_of_gaps + _dropped(table, missing, dropped, rows_dropped)
    class_counts = _class_counts(truth, usable, design)
    if predictions.has_labels:
        class_counts, told = _of_the_scored_labels(class_counts, predictions)
        findings += told
    if columns.per_cluster:
        predictions, first, text = clusters.one_row_each(predictions, columns.per_cluster)
        kept, findings = first if kept is None else kept[first], findings + text
        class_counts = _counts_of_clusters(predictions, class_counts)
    return Assembled(
        predictions,
        table,
        kept,
        missing,
        rows_dropped,
        class_counts,
        findings,
        columns,
        lacking if (lacking := left_out & ~known).any() else None,
        columns.per_cluster and columns.cluster,
        _class_counts(truth, dropped & known, design) if rows_dropped else {},
        blanks,
    )


def _with_grades(
    predictions: Predictions, columns: Columns, actual: Collection[str]
) -> Predictions:
    graded = (
        replace(m, grades=grades_of(m.classes, columns, actual)) for m in predictions.classifiers
    )
    return replace(predictions, classifiers=tuple(graded))


def _truth_of(table: Table, columns: Columns, one_hot: bool) -> tuple[Classes | LabelSets, Columns]:
    truth = read_truth(table, columns)
    if isinstance(truth, LabelSets) and len(columns.truth) > 1:
        columns = _preds_as_class_scores(columns)
        truth = _as_classes(table, truth, columns) if one_hot else truth
    if columns.unlabelled == "negative":
        truth = as_negatives(table, columns, truth)
    return truth, columns


def _of_the_scored_labels(
    counts: dict[str, int], predictions: Predictions
) -> tuple[dict[str, int], tuple[Finding, ...]]:
    judged = {detector.name for detector in predictions.detectors}
    unscored = [name for name in counts if name not in judged]
    message = f"No column scores {phrasing.names(unscored, 20)}, so these labels are not evaluated."
    findings = (Finding("columns_unused", message),) if unscored else ()
    return {name: rows for name, rows in counts.items() if name in judged}, findings


def _of_the_task(
    table: Table, columns: Columns, truth: Classes | LabelSets, design: Design
) -> Predictions:
    if isinstance(truth, LabelSets):
        return models.multilabel(table, columns, truth, design)
    if columns.positive is not None:
        return models.binary(table, columns, truth, design)
    return models.multiclass(table, columns, truth, design)


def amounts(
    table: Table, column: str, needed: Array, what: str, rows: Array | None = None
) -> Array:
    """A column of weights, counts or costs, which must be there and not negative where needed. With
    `rows`, it is about those alone."""
    values = numbers(table, column) if rows is None else numbers(table, column)[rows]
    valid = (values >= 0) & (values < 1e50)
    if (needed & ~valid).any():
        first = int((needed & ~valid).argmax())
        raise table.cell_error(
            column,
            first if rows is None else int(rows[first]),
            f"but {what} must be a number, 0 or more. Fix the cell.",
        )
    return np.where(valid & (values > 1e-50), values, 0)  # smaller ones vanish when squared


def read_design(table: Table, columns: Columns, usable: Array) -> Design:
    weight = amounts(table, columns.weight, usable, "a weight") if columns.weight else None
    count = amounts(table, columns.count, usable, "a count") if columns.count else None
    if columns.count and count is not None:
        odd = (count % 1 != 0) | (count > 1e13)
        if odd.any():
            raise table.cell_error(
                columns.count,
                int(odd.argmax()),
                "but a count is a whole number of cases. Fix the cell, or use the column as "
                "weights.",
            )
    codes_of = cluster_codes if columns.per_cluster else dependence_codes
    design = Design(weight, count, codes_of(table, columns.cluster) if columns.cluster else None)
    if design.mass is not None and not design.mass[usable].any():
        raise InputError(
            f"Column {phrasing.quoted(columns.weight or columns.count)} is 0 in every usable row. "
            "Choose another column."
        )
    return design


def _dropped(
    table: Table, missing: dict[str, Array], dropped: Array, total: int
) -> tuple[Finding, ...]:
    if not total:
        return ()
    message = (
        f"Dropped {phrasing.counted(total, 'row')} with no value in {phrasing.names(missing, 4)}"
    )
    if not table.aggregated:
        rows = np.flatnonzero(dropped)
        shown = [
            *map(str, table.row_names(rows[:8])),
            *([f"{len(rows) - 8:,} more"] if len(rows) > 8 else []),
        ]
        message += (
            f": row{'s' if len(rows) > 1 else ''} {phrasing.listed(shown, 9)} of "
            f"{phrasing.quoted(table.name)}"
        )
    return (Finding("rows_dropped", message + "."),)


def _class_counts(truth: Classes | LabelSets, usable: Array, design: Design) -> dict[str, int]:
    count = None if design.count is None else design.count[usable]
    if isinstance(truth, LabelSets):
        return {n: int(np.bincount(p[usable], count, 2)[1]) for n, p in truth.present.items()}
    actual = truth.actual if usable.all() else truth.actual[usable]
    if count is None and len(truth.names) <= 2:
        totals = np.array([np.count_nonzero(actual == code) for code in range(len(truth.names))])
    else:
        totals = np.bincount(actual, count, len(truth.names))
    return {name: int(total) for name, total in zip(truth.names, totals, strict=True) if total}


def _counts_of_clusters(predictions: Predictions, of_rows: dict[str, int]) -> dict[str, int]:
    if predictions.classifiers:
        model = predictions.classifiers[0]
        sizes = np.bincount(model.actual, minlength=len(model.classes)).tolist()
        return {name: size for name, size in zip(model.classes, sizes, strict=True) if size}
    counts = {d.positive: int(d.actual.sum()) for d in predictions.detectors}
    if len(counts) > 1:
        return counts
    others = [name for name in of_rows if name not in counts]
    return {
        others[0] if len(others) == 1 else "other": predictions.length - sum(counts.values())
    } | counts


def _preds_as_class_scores(columns: Columns) -> Columns:
    """Beside several truth columns, several 0/1 predictions are each one label's."""
    by_subject = {vocabulary.topic(name): name for name in columns.pred}
    subjects = [vocabulary.topic(name) for name in columns.truth]
    if columns.class_score or not all(subject in by_subject for subject in subjects):
        return columns
    pairs = tuple((name, by_subject[s]) for name, s in zip(columns.truth, subjects, strict=True))
    return replace(columns, class_score=pairs, pred=())


def _as_classes(table: Table, sets: LabelSets, columns: Columns) -> Classes:
    names = tuple(sorted(sets.present))
    indicators = np.column_stack([sets.present[name] for name in names])
    actual = np.where(sets.known, indicators.argmax(axis=1), -1)
    places = {
        k: i for i, name in enumerate(names) for k in (vocabulary.subject(name), key_of(name))
    }
    predicted = {}
    for name in columns.pred:
        pred = labels(table, name)
        strange = pred.recoded(dict.fromkeys(pred.classes - places.keys(), 0)) == 0
        if strange.any():
            raise table.cell_error(
                name,
                int(strange.argmax()),
                f"which is none of the classes {phrasing.names(names)}. Fix the cell.",
            )
        predicted[name] = pred.recoded(places)
    return Classes(names, actual, predicted)
