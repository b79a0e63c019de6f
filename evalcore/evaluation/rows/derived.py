"""Scores that are made from the file's own: recalibrated ones, and expected losses."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from evalcore import phrasing
from evalcore.columns.formulas.expression import of, values_in
from evalcore.columns.predictions import groupings
from evalcore.design.rows import Design
from evalcore.errors import InputError
from evalcore.evaluation.rows.subset import Subset
from evalcore.io.table import Table
from evalcore.options import Settings
from evalcore.policy.recalibration import SUFFIX, Recalibration, fitted, fitted_temperature
from evalcore.predictions import Array, Classifier, Detector, Predictions, score_kind

Maps = dict[str, Recalibration]  # by the model or label that each one makes
Fit = Callable[[Array], Recalibration]  # to these rows
DERIVING = ("recalibrate", "calibration_map", "scale_by")
_FOLDS = 5


def derived_by(settings: Settings) -> tuple[object, ...]:
    return tuple(getattr(settings, name) for name in DERIVING)


def with_derived(
    subsets: tuple[Subset, ...], settings: Settings, fold: str | None
) -> tuple[tuple[Subset, ...], Maps]:
    """A map that is given stays as it is, and `recalibrate` fits the others."""
    maps = {name: Recalibration.parse(text) for name, text in settings.calibration_map}
    if settings.recalibrate or maps:
        first = subsets[0].predictions
        fits = _fits(first, settings.recalibrate or "logistic")
        if not fits or maps.keys() - fits.keys():
            raise InputError(
                "There are no scores here to recalibrate in that way. Give the model's scores.",
                "--score",
            )
        fits = {
            name: fit for name, fit in fits.items() if settings.recalibrate and name not in maps
        }
        folds = fold_codes(subsets[0], fold) if fits else None
        maps |= {name: fit(np.arange(first.length)) for name, fit in fits.items()}
        subsets = tuple(
            _with(subset, _recalibrated(subset.predictions, maps, fits, None if number else folds))
            for number, subset in enumerate(subsets)
        )
    if settings.scale_by:
        subsets = tuple(_with(subset, _scaled(subset, settings.scale_by)) for subset in subsets)
    return subsets, maps


def amount_of(scale_by: str, table: Table) -> tuple[str | None, str]:
    """The one model that it is for, if it names one, and the column."""
    model, _, column = scale_by.partition("=")
    if column and scale_by.casefold() not in map(str.casefold, table.names):
        return model, table.find(column)
    return None, table.find(scale_by)


def refitted(plain: Subset, settings: Settings, rows: Array) -> Subset:
    """All the rows, by maps that were fitted to these alone."""
    fits = _fits(plain.predictions, settings.recalibrate or "logistic")
    maps = {name: fit(rows) for name, fit in fits.items()}
    subset = _with(plain, _recalibrated(plain.predictions, maps, fits, None))
    return _with(subset, _scaled(subset, settings.scale_by)) if settings.scale_by else subset


def _with(subset: Subset, predictions: Predictions) -> Subset:
    source = replace(subset.source, predictions=predictions)
    return Subset(subset.name, source, subset.scored, subset.title)


def _name(predictions: Predictions, model: Detector | Classifier) -> str:
    """A label keeps its name, since its recalibrated score takes the place of the first."""
    return model.name + SUFFIX * (not predictions.has_labels)


def _fits(predictions: Predictions, method: str) -> dict[str, Fit]:
    def design(rows: Array, known: Array | None = None) -> Design:
        return predictions.design.only(known).take(rows)

    def of_detector(model: Detector) -> Fit:
        return lambda rows: fitted(
            method,
            model.scores[rows],
            model.actual[rows],
            design(rows, model.known),
            model.kind == "probability",
        )

    def of_classifier(model: Classifier, confidence: Array) -> Fit:
        if method != "temperature":
            right, is_probability = (
                model.actual == model.predicted,
                score_kind(confidence.clip(min=0)) == "probability",
            )
            return lambda rows: fitted(
                method, confidence[rows], right[rows], design(rows), is_probability
            )
        if not model.probabilities or not np.isin(model.actual, list(model.class_scores)).all():
            raise InputError(
                "A temperature needs a probability or a logit for every class. Recalibrate by "
                "logistic or isotonic."
            )
        table, places = (
            np.array(list(model.class_scores.values())),
            np.searchsorted(list(model.class_scores), model.actual),
        )
        return lambda rows: fitted_temperature(table[:, rows], places[rows], design(rows).mass)

    fits = {
        _name(predictions, d): of_detector(d) for d in predictions.detectors if d.kind != "labels"
    }
    return fits | {
        _name(predictions, c): of_classifier(c, c.confidence)
        for c in predictions.classifiers
        if c.confidence is not None
    }


def fold_codes(subset: Subset, column: str | None) -> Array:
    """The file's own, or five that keep a cluster together and share out each class evenly."""
    predictions = subset.predictions
    if column:
        return subset.grouping(column, groupings.by_value).codes
    if predictions.design.cluster is not None:
        return np.unique(predictions.design.cluster, return_inverse=True)[1] % _FOLDS
    shuffled = np.random.default_rng(predictions.design.seed).permutation(predictions.length)
    actual = (predictions.detectors or predictions.classifiers)[0].actual
    folds = np.empty(predictions.length, int)
    folds[shuffled[np.argsort(actual[shuffled], kind="stable")]] = np.arange(len(folds)) % _FOLDS
    return folds


def _held_out(fit: Fit, folds: Array, apply: Callable[[Recalibration, Array], Array]) -> Array:
    """Each row by a map that never saw it."""
    parts = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    values = [apply(fit(np.flatnonzero(folds != folds[rows[0]])), rows) for rows in parts]
    return np.concatenate(values, axis=-1)[..., np.argsort(np.concatenate(parts))]


def _recalibrated(
    predictions: Predictions, maps: Maps, fits: dict[str, Fit], folds: Array | None
) -> Predictions:
    """Decisions follow the map that is deployed. With `folds`, these are the rows that `fits` were
    fitted to, and those are judged by maps that each leave a fold out."""

    def detector(model: Detector, name: str) -> Detector:
        held = (
            None
            if folds is None or name not in fits
            else _held_out(fits[name], folds, lambda m, rows: m(model.scores[rows]))
        )
        if held is not None and model.known is not None:
            held = np.where(model.known, held, np.nan)
        overfitted = held is not None and maps[name].method == "isotonic"
        return replace(
            model,
            name=name,
            original=model.name,
            scores=maps[name](model.scores),
            kind="probability",
            sign=1,
            probabilities=held,
            overfitted=overfitted,
        )

    def classifier(model: Classifier, name: str) -> Classifier:
        every = np.arange(len(model.actual))

        def apply(heat: Recalibration, rows: Array) -> Array:
            """The confidence, and then with a temperature each class's probability."""
            given = np.asarray(model.confidence)[rows]
            if heat.method != "temperature":
                return np.where(given == -np.inf, np.nan, heat(given))[None]
            formulas = heat.of_classes(
                {code: of("given", p[rows]) for code, p in model.class_scores.items()}
            )
            table = np.array(values_in(None, *formulas.values()))
            chosen = np.array(list(formulas))[:, None] == model.predicted[rows]
            return np.vstack([(table * chosen).sum(axis=0), table])

        deployed = apply(maps[name], every)
        own = folds if name in fits else None
        judgement = deployed if own is None else _held_out(fits[name], own, apply)
        scores = dict(zip(model.class_scores, judgement[1:], strict=False))
        confidence = np.where(np.isnan(deployed[0]), -np.inf, deployed[0])
        return replace(
            model,
            name=name,
            original=model.name,
            confidence=confidence,
            class_scores=scores,
            probabilities=bool(scores),
            held_out=None if own is None else judgement[0],
        )

    added = tuple(
        detector(d, name) for d in predictions.detectors if (name := _name(predictions, d)) in maps
    )
    models = tuple(
        classifier(c, name)
        for c in predictions.classifiers
        if (name := _name(predictions, c)) in maps
    )
    detectors = {d.name: d for d in predictions.detectors + added}
    return replace(
        predictions,
        detectors=tuple(detectors.values()),
        classifiers=predictions.classifiers + models,
    )


def _scaled(subset: Subset, scale_by: str) -> Predictions:
    predictions, (model, column) = subset.predictions, amount_of(scale_by, subset.source.table)
    wanted = [d for d in predictions.detectors if model in (None, d.name)]
    scalable = [d for d in wanted if d.kind == "probability"]
    plain = [d.name for d in wanted if d.kind == "decision"]
    if not scalable or set(plain) - {d.original for d in scalable}:
        raise InputError(
            f"An expected loss is a probability times {phrasing.quoted(column)}, and "
            f"{phrasing.names(plain) or 'this model'} gives no probability of one class. "
            "Recalibrate "
            "it first, or set one class against the rest.",
            "--recalibrate logistic or --positive CLASS",
        )
    amounts = subset.analyses[scalable[0].name].beside.amounts(
        column, np.ones(predictions.length, bool)
    )
    scaled = {
        d.name: replace(
            d,
            scores=d.scores * amounts,
            kind="decision",
            overfitted=False,
            probabilities=d.scores if d.probabilities is None else d.probabilities,
        )
        for d in scalable
    }
    return replace(
        predictions, detectors=tuple(scaled.get(d.name, d) for d in predictions.detectors)
    )
