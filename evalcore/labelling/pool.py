"""The rows that a sample is drawn from, and what the model and earlier labels say of them."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evalcore import phrasing
from evalcore.columns.formulas.expression import values_in
from evalcore.columns.joins.sample_file import is_blank
from evalcore.columns.joins.truth_file import named_as_truth
from evalcore.columns.rules.evidence import has_one_class_a_row
from evalcore.design.rows import Design
from evalcore.errors import InputError
from evalcore.evaluation.evaluation import Evaluation
from evalcore.io.cells import vocabulary
from evalcore.io.cells.labels import in_order, key_of, labels
from evalcore.io.sources import head_of
from evalcore.io.table import Table
from evalcore.labelling.outputs import with_outputs
from evalcore.loading.entry import requested
from evalcore.loading.file_sets import FileSet
from evalcore.options import Columns, Settings
from evalcore.policy.inputs import FromColumns
from evalcore.policy.policy import Policy
from evalcore.policy.recalibration import fitted
from evalcore.policy.score import Score
from evalcore.policy.zones import Zone
from evalcore.predictions import Array, score_kind

NEW_TRUTH = "y_true"
_TRUSTED = 0.85  # the chance that an answer is right, if it comes with no score
_ENOUGH_TO_FIT = 10  # labels of each class


@dataclass(frozen=True, eq=False)
class Pool:
    table: Table
    columns: Columns  # its truth may not be in the table yet
    classes: tuple[str, ...]  # that a row can be given
    chance: Array  # of being positive or, with several classes, of being answered rightly
    zones: Array  # a `Zone`; or the predicted class. It is -1 where there is no prediction
    score: Score | None = None  # of one class
    is_fair: bool = False  # the labels that are in were drawn at random, or with known chances

    @property
    def truth(self) -> str:
        return self.columns.truth[0]

    @property
    def labelled(self) -> Array:
        if self.truth not in self.table.names:
            return np.zeros(len(self.table), bool)
        return ~is_blank(self.table, self.truth)

    def reaching(self, threshold: float) -> Array:
        if self.score is None or self.score.kind == "labels":
            raise InputError("A threshold can be moved only on the scores of one class.")
        scores = values_in(self.table, self.score.expression())[0] * self.score.sign
        return scores >= self.score.from_typed(threshold) * self.score.sign


def pool_in(files: FileSet, options: dict[str, Any]) -> Pool:
    """Whether or not these files hold a truth."""
    given = Settings(**options)
    inputs = files.inputs(given)
    table = inputs.file.source(given.reading)
    if not isinstance(table, Table):
        raise InputError("Rows that stay in an engine can't be drawn. Pass a file or a data frame.")
    holder = head_of(inputs.truth.source(given.reading)) if inputs.truth else table
    truth = named_as_truth(holder, given.columns)
    is_needed = inputs.saved or inputs.others or any(not is_blank(holder, n).all() for n in truth)
    try:
        evaluation = requested(files, {**options, "unlabelled": "drop"})
    except InputError:
        if is_needed:
            raise
    else:
        if is_needed or evaluation.scored.share_unlabelled:
            return pool_of(evaluation, given.unlabelled)
    columns = replace(given.columns, truth=given.truth[:1] or truth[:1] or NEW_TRUTH)
    return _without_labels(table, with_outputs(table, columns), given)


def pool_of(evaluation: Evaluation, unlabelled: str | None) -> Pool:
    """For the model that decides. It has every row of the file, so that the sample is fair for any
    split or filter of them."""
    table, columns = evaluation.dataset.table, evaluation.dataset.columns
    if (
        not has_one_class_a_row(columns)
        or columns.per_cluster
        or columns.count
        or table.aggregated
        or table.runs
    ):
        raise InputError("A sample is drawn from rows that are one case each, with one class.")
    name, classes = evaluation.first_model, evaluation.classes
    if evaluation.positive is None:
        pool = _of_answers(table, columns, name)
    else:
        classes = _both_classes(evaluation.positive, classes)
        pool = _of_one_class(table, columns, evaluation.choices[name].policy)
        if rates := evaluation.saved and evaluation.saved.rates_for(
            evaluation.choices[name].policy
        ):
            pool = replace(
                pool, chance=rates.at(_scores(table, evaluation.choices[name].policy.score))
            )
        pool = _recalibrated(pool)
    drawn = columns.sampling_probability
    is_drawn = drawn is not None and not is_blank(table, drawn)[pool.labelled].any()
    return replace(
        pool,
        chance=pool.chance.clip(1e-4, 1 - 1e-4),
        classes=tuple(in_order({key_of(c): c for c in (*pool.classes, *classes)}.values())),
        is_fair=is_drawn or unlabelled == "estimate",
    )


def _both_classes(positive: str, known: list[str]) -> list[str]:
    """The first labels may all be of one."""
    keys = {key_of(name) for name in (positive, *known)}
    pair = next((pair for pair in vocabulary.PAIRS if keys <= set(pair)), [])
    return [*pair, positive, *known]


def _without_labels(table: Table, columns: Columns, given: Settings) -> Pool:
    by_class = {key_of(label): name for label, name in columns.class_score}
    said = labels(table, columns.pred[0]).names if columns.pred else list(dict(columns.class_score))
    positive = given.positive or vocabulary.obvious_positive(map(key_of, said))
    if not columns.score and len(said) > 2:
        return _of_answers(table, columns, columns.outputs[0])
    positive = positive or in_order(said or ["1"])[-1]  # the true rate is as exact for either
    name = by_class.get(key_of(positive)) or columns.confidence_column or columns.outputs[0]
    score = Score(name, positive, columns, kind="labels" if name in columns.pred else "probability")
    threshold = score.typed_threshold(given.fixed)
    scores = _scores(table, score) * score.sign
    if threshold is None and score_kind(np.nan_to_num(scores)) != "probability":
        raise InputError(
            f"{phrasing.quoted(name)} holds no probabilities. Say where its threshold is.",
            "--threshold T",
        )
    pool = _of_one_class(table, columns, Policy(score, (0.5 if threshold is None else threshold,)))
    classes = said or _both_classes(positive, [])
    classes = [*dict.fromkeys(classes)] + [f"not {positive}"] * (len(set(classes)) < 2)
    return replace(pool, chance=pool.chance.clip(1e-4, 1 - 1e-4), classes=tuple(in_order(classes)))


def _scores(table: Table, score: Score) -> Array:
    return values_in(table, score.expression())[0] * score.sign


def _of_one_class(table: Table, columns: Columns, policy: Policy) -> Pool:
    from scipy.special import expit, ndtri

    score, scores = policy.score, _scores(table, policy.score)
    zones = values_in(table, policy.decision(FromColumns(score)))[0]
    zones, scored = np.nan_to_num(zones, nan=-1).astype(int), ~np.isnan(scores)
    if not scored.any():
        raise InputError(f"No row has a score in {phrasing.quoted(score.column)}. Fill the column.")
    chance = scores
    if np.isin(scores[scored], (0, 1)).all():
        chance = np.where(scores > 0, _TRUSTED, 1 - _TRUSTED)
    elif score_kind(scores[scored]) != "probability":  # a guess, with even odds at the threshold
        rising = np.sort(scores[scored])
        places = np.append(np.searchsorted(rising, scores), (zones[scored] != Zone.FLAG).sum())
        normal = ndtri((places.clip(max=len(rising) - 1) + 0.5) / len(rising))
        chance = expit(2 * (normal[:-1] - normal[-1]))
    said = labels(table, score.column).names if score.column in columns.pred else ()
    return Pool(table, columns, tuple(said), np.nan_to_num(chance), zones, score)


def _recalibrated(pool: Pool) -> Pool:
    """By the labels that are in. That they were picked by their scores does no harm here."""
    rows = np.flatnonzero(pool.labelled & (pool.zones >= 0))
    if not len(rows) or pool.score is None:
        return pool
    actual = labels(pool.table, pool.truth).recoded({key_of(pool.score.positive): 0})[rows] == 0
    if min(actual.sum(), (~actual).sum()) >= _ENOUGH_TO_FIT:
        with suppress(InputError):
            fit = fitted("logistic", pool.chance[rows], actual, Design(), True)
            return replace(pool, chance=fit(pool.chance))
    return pool


def _of_answers(table: Table, columns: Columns, model: str) -> Pool:
    own = replace(columns, pred=model if model in columns.pred else columns.pred[:1])
    score, chance = Score(model, None, own), np.full(len(table), _TRUSTED)
    answers = values_in(table, score.answer())[0]
    names = in_order(set(answers.tolist()) - {None})
    places = {name: place for place, name in enumerate(names)}
    if own.class_score or own.confidence_column:
        sure = np.nan_to_num(_scores(table, score), nan=_TRUSTED)
        chance = sure if score_kind(sure) == "probability" else chance
    zones = np.array([places.get(answer, -1) for answer in answers.tolist()])
    return Pool(table, columns, tuple(names), chance.clip(1e-4, 1 - 1e-4), zones)
