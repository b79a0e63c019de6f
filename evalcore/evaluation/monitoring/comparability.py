"""A frozen policy means nothing on another scale or beside another truth, so those stop the run."""

from dataclasses import replace

import numpy as np

from evalcore.columns.formulas.expression import values_in
from evalcore.columns.formulas.scores import class_key
from evalcore.columns.predictions.second_file import require_same_classes
from evalcore.columns.rules.evidence import as_meant, is_listed
from evalcore.errors import InputError
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.monitoring.saved_report import SavedReport
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.policy.scale import scale_change
from evalcore.policy.score import Score


def require_known_labels(table: Table, columns: Columns, saved: SavedReport) -> None:
    if saved.settings.positive is None or len(columns.truth) != 1 or is_listed(columns):
        return
    if columns.positive == saved.settings.positive and len(set(map(class_key, saved.classes))) == 2:
        require_same_classes(as_meant(table, columns), columns, saved.classes, "the earlier rows")


def require_same_scales(evaluation: Evaluation) -> None:
    dataset, saved = evaluation.dataset, evaluation.saved
    if saved and evaluation.settings.score_kind == saved.settings.score_kind:
        now = (
            evaluation.scores
            if evaluation.has_truth
            else {p.score.name: p.score for p in evaluation.fixed}
        )
        for then in (policy.score for policy in evaluation.fixed):
            if now.get(then.name) == then:
                require_same_scale_as(then, now[then.name], dataset.table, "The earlier report's")
    if dataset.test_table is not None and not evaluation.settings.score_kind:
        for score in evaluation.scores.values():
            require_same_scale_as(
                score, score, dataset.subsets[-1].source.table, "The validation file's"
            )


def require_same_scale_as(then: Score, now: Score, table: Table, whose: str) -> None:
    """Of the model's own scores, before any recalibration or scaling."""
    if then.kind == "labels":
        return
    (scores,) = values_in(table, replace(now, recalibration=None, name=now.model).plain())
    scores = scores[np.isfinite(scores)]
    if len(scores) and (change := scale_change(then, scores.min(), scores.max(), len(scores))):
        raise InputError(f"{whose} {change}", "--score-kind KIND")
