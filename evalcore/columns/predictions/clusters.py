"""Rows that belong together: their numbers, and one row for each cluster."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalcore import phrasing
from evalcore.columns.formulas import per_cluster
from evalcore.design.rows import Design
from evalcore.findings import Finding
from evalcore.io.cells.ids import cluster_codes, id_cells
from evalcore.io.table import Table
from evalcore.predictions import Array, Classifier, Detector, Predictions


def shared(one: Table, other: Table, column: str) -> int:
    first, second = (pc.unique(id_cells(table, column)).drop_null() for table in (one, other))
    return pc.sum(pc.is_in(first, second)).as_py() or 0


def one_row_each(
    predictions: Predictions, how: str
) -> tuple[Predictions, Array, tuple[Finding, ...]]:
    """The new predictions, and the first row of each cluster."""
    design = predictions.design
    assert design.cluster is not None
    _, first, codes = np.unique(design.cluster, return_index=True, return_inverse=True)
    size, mixed = len(first), np.zeros(len(first), bool)

    def mean(values: Array) -> Array:
        means = per_cluster.mean(codes, values, design.count)
        return np.nan_to_num(means, posinf=np.inf, neginf=-np.inf)

    def highest(values: Array) -> Array:
        return per_cluster.highest(codes, values)

    def commonest(classes: Array) -> Array:
        pairs, places = np.unique(np.column_stack([codes, classes]), axis=0, return_inverse=True)
        order = np.lexsort((-np.bincount(places.ravel(), design.count), pairs[:, 0]))
        return pairs[order, 1][np.unique(pairs[order, 0], return_index=True)[1]]

    combined = highest if how == "max" else mean

    def detector(model: Detector) -> Detector:
        actual, known = (
            highest(model.actual) > 0,
            np.ones(len(codes), bool) if model.known is None else model.known,
        )
        mixed[codes[(model.actual != actual[codes]) & known]] = True
        scores = combined(model.scores)
        scores = (scores >= 0.5) * 1.0 if model.kind == "labels" else scores
        return replace(
            model,
            actual=actual,
            scores=scores,
            known=None if model.known is None else highest(known) > 0,
        )

    def classifier(model: Classifier) -> Classifier:
        actual = commonest(model.actual)
        mixed[codes[model.actual != actual[codes]]] = True
        scores = {code: combined(values) for code, values in model.class_scores.items()}
        if scores:
            table = np.array(list(scores.values()))
            predicted, confidence = np.array(list(scores))[table.argmax(axis=0)], table.max(axis=0)
        else:
            predicted, confidence = commonest(model.predicted), model.confidence
            if confidence is not None:
                confidence = combined(np.where(model.predicted == predicted[codes], confidence, 0))
        return Classifier(
            model.name,
            model.classes,
            actual,
            predicted,
            confidence,
            scores,
            model.probabilities and how == "mean",
            grades=model.grades,
            ignored=model.ignored,
        )

    merged = Predictions(
        predictions.task,
        Design(None if design.weight is None else mean(design.weight), seed=design.seed),
        tuple(map(detector, predictions.detectors)),
        tuple(map(classifier, predictions.classifiers)),
    )
    rule = (
        "takes its commonest class" if merged.classifiers else "is positive if any of its rows is"
    )
    message = (
        f"{predictions.cases:,} rows are judged as {phrasing.counted(size, 'cluster')}, each by "
        "its "
        f"{'highest' if how == 'max' else 'mean'} score. A cluster {rule}, and "
        f"{phrasing.counted(int(mixed.sum()), 'cluster has', 'clusters have')} rows that disagree."
    )
    return merged, first, (Finding("one_row_per_cluster", message, level="note"),)


def require_alike(table: Table, cluster: str, column: str) -> None:
    """With one row for each cluster, a column that is used must not vary within one."""
    codes, values = cluster_codes(table, cluster), id_cells(table, column).fill_null("")
    first = np.zeros(codes.max() + 1, int)
    first[codes[::-1]] = np.arange(len(codes))[::-1]
    differs = pc.not_equal(values, values.take(pa.array(first[codes]))).to_numpy(
        zero_copy_only=False
    )
    if differs.any():
        raise table.cell_error(
            column,
            int(differs.argmax()),
            f"unlike another row with that {phrasing.quoted(cluster)}. Give each cluster one "
            "value, "
            "or judge the rows one by one.",
        )
