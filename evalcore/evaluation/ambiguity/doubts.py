"""The ways in which a file can have two plausible readings."""

import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from evalcore import phrasing
from evalcore.columns.predictions.truth import look_alikes
from evalcore.columns.roles import ROLES
from evalcore.columns.rules.defaults import PADDING
from evalcore.columns.rules.evidence import has_one_class_a_row
from evalcore.columns.rules.mismatch import contradicting
from evalcore.columns.rules.proposals import offered
from evalcore.columns.rules.split_marks import trained_on
from evalcore.errors import flag
from evalcore.evaluation.ambiguity.doubt import Doubt
from evalcore.evaluation.ambiguity.missing_labels import labels_not_in_yet, uneven_labels
from evalcore.evaluation.rows.dataset import Dataset, class_counts
from evalcore.io.cells import vocabulary
from evalcore.io.cells.labels import key_of
from evalcore.io.cells.numbers import numbers
from evalcore.io.cells.vocabulary import TIE
from evalcore.io.profile import profiles
from evalcore.options import Columns, Settings
from evalcore.parsing import pair_text
from evalcore.predictions import Array, outside_unit, within_unit

_FEW_GAPS, _MANY_GAPS = 0.01, 0.2  # as shares of a class


def doubts_about(dataset: Dataset, settings: Settings) -> Iterator[Doubt]:
    for find in (
        _odd_score,
        _common_class,
        _contradiction,
        _placeholder,
        _look_alikes,
        _weights,
        _gaps,
        labels_not_in_yet,
        uneven_labels,
    ):
        yield from find(dataset, settings)


def _odd_score(dataset: Dataset, settings: Settings) -> Iterator[Doubt]:
    columns = dataset.columns
    for name in (name for name in columns.outputs if name not in columns.pred):
        free = columns.kind_of(name) is None and not vocabulary.hints(name, "not_probability")
        odd = (
            _one_odd_value(numbers(dataset.table, name))
            if free and name in dataset.table.names
            else None
        )
        if odd is not None:
            mark = phrasing.exact(odd)
            yield Doubt(
                f"Column {phrasing.quoted(name)} lies within 0 and 1 but for the value "
                f"{mark}. Does "
                "that mean that there is no score?",
                f"--missing-score={mark} or --score-kind decision",
                {
                    "it means no score": {"missing_score": (*settings.missing_score, mark)},
                    "it is a score": {"score_kind": (*settings.score_kind, f"{name}=decision")},
                },
                always=True,
            )


def _one_odd_value(scores: Array) -> float | None:
    if within_unit(np.fmin.reduce(scores), np.fmax.reduce(scores)):
        return None
    outside = outside_unit(scores)
    odd, usual = scores[outside], scores[~outside & ~np.isnan(scores)][:10_000]
    fractions = np.unique(usual[usual % 1 > 0])
    # Among a handful of decision scores, one may lie outside by chance.
    enough = len(fractions) >= (4 if len(odd) and float(odd[0]).is_integer() else 30)
    return float(odd[0]) if enough and len(odd) and (odd == odd[0]).all() else None


def _common_class(dataset: Dataset, settings: Settings) -> Iterator[Doubt]:
    columns, counts = dataset.columns, class_counts(dataset.subsets)
    positive = columns.positive
    if settings.positive or positive is None or len(counts) != 2 or len(columns.score) != 1:
        return
    share = counts.get(positive, 0) / sum(counts.values())
    if share <= 2 / 3 or vocabulary.side(key_of(positive)):
        return
    (score,), (other,) = columns.score, counts.keys() - {positive}
    turned = "of_other_class" if profiles(dataset.table)[score].unit else "lower_is_positive"
    yield Doubt(
        f"Column {phrasing.quoted(score)} scores {phrasing.quoted(positive)}, which is "
        f"{phrasing.percent(share)} of the rows. Which class are you looking for?",
        "--positive CLASS",
        {other: {"positive": other, turned: score}, positive: {"positive": positive}},
        always=True,
    )


def _contradiction(dataset: Dataset, settings: Settings) -> Iterator[Doubt]:
    columns = dataset.columns
    for pred in [] if settings.outputs else contradicting(dataset.table, columns)[:1]:
        as_named = {"score": columns.score, "class_score": columns.class_score}
        yield Doubt(
            f"The class in {phrasing.quoted(pred)} is mostly not the one that the scores "
            "favour, so "
            "their columns may be named after the wrong classes. Which is right?",
            "--pred COLUMN, --score COLUMN or --class-score CLASS=COLUMN",
            {"the scores, as they are named": as_named, "the predicted class": {"pred": pred}},
            always=True,
        )


def _placeholder(dataset: Dataset, settings: Settings) -> Iterator[Doubt]:
    """The truths and the ratings that were left out unasked."""
    columns = dataset.columns
    marks = [m for m in columns.ignore_truth if m not in (*settings.ignore_truth, PADDING, TIE)]
    if not marks:
        return
    answers: dict[str, dict[str, Any]] = {
        "not known: leave it out": {"ignore_truth": (*settings.ignore_truth, *marks)}
    }
    classes = list(class_counts(dataset.subsets))
    for label in classes if columns.positive and len(classes) == 2 else ():
        answers[f"the class {label}"] = {
            "map_truth": (*settings.map_truth, *((m, label) for m in marks))
        }
    if not columns.score:
        answers["a class of its own"] = {
            "map_truth": (*settings.map_truth, *((m, m) for m in marks))
        }
    # To count it as positive would nearly always change a small sample's figures, and is rarely
    # meant, unless it is that class's initial.
    positive = key_of(columns.positive)
    is_initial = any(mark.isalpha() and positive.startswith(key_of(mark)) for mark in marks)
    first = shlex.quote(marks[0])
    where = f"Column {phrasing.quoted(columns.truth[0])} holds"
    yield Doubt(
        f"{'The ratings hold' if columns.rater else where} {phrasing.names(marks)} beside the "
        "classes. What is that?",
        f"--ignore-truth={first} or --map-truth={first}=CLASS",
        answers,
        unlikely=() if is_initial else (f"the class {columns.positive}",),
    )


def _look_alikes(dataset: Dataset, settings: Settings) -> Iterator[Doubt]:
    counts = class_counts(dataset.subsets) if has_one_class_a_row(dataset.columns) else {}
    said = {key_of(label) for label, _ in settings.map_truth}
    merged = tuple(
        (name, max(group, key=counts.__getitem__))
        for group in look_alikes(counts)
        for name in sorted(group, key=counts.__getitem__)[:-1]
        if key_of(name) not in said
    )
    if merged:
        mapped = (
            {"map_prediction": (*settings.map_prediction, *merged)} if dataset.columns.pred else {}
        )
        yield Doubt(
            f"Are {phrasing.names(merged[0])} one class?",
            f"--map-truth {shlex.quote(pair_text(*merged[0]))}, with the same label on both "
            "sides if they are not",
            {
                "different classes": {
                    "map_truth": (*settings.map_truth, *((n, n) for n, _ in merged))
                },
                "one class": {"map_truth": (*settings.map_truth, *merged), **mapped},
            },
        )


def _role(option: str, name: str, settings: Settings) -> Doubt:
    return Doubt(
        f"Does column {phrasing.quoted(name)} hold {ROLES[option].noun}?",
        f"{flag(option)} {shlex.quote(name)} or --ignore-column {shlex.quote(name)}",
        {"no": {"ignore_column": (*settings.ignore_column, name)}, "yes": {option: name}},
    )


def _weights(dataset: Dataset, settings: Settings) -> Iterator[Doubt]:
    """A weight or a count that is only proposed; or a second column of sample weights."""
    for option in (option for option in ("weight", "count") if not getattr(settings, option)):
        held, unset = getattr(dataset.columns, option), dict.fromkeys([option])
        for name in offered(dataset.head, replace(dataset.columns, **unset), option):
            is_rival = name != held and (not held or vocabulary.hints(name, "sampling"))
            if is_rival and settings.may_have_a_role(name):
                yield _role(option, name, settings)


def new_roles(dataset: Dataset, settings: Settings, earlier: Columns) -> Iterator[Doubt]:
    """A role that the earlier report didn't have is never applied unasked."""
    for option in ("count", "cluster", "split"):
        name = getattr(dataset.columns, option)
        if name and not (getattr(settings, option) or getattr(earlier, option)):
            doubt = _role(option, name, settings)
            if option == "split":  # a part of the rows often differs from the whole by chance
                doubt = replace(doubt, always=trained_on(dataset.table, dataset.columns, name))
            yield doubt
            settings = replace(settings, **doubt.answers["no"])


def _gaps(dataset: Dataset, settings: Settings) -> Iterator[Doubt]:
    if settings.no_prediction:
        return
    gaps = sum((Counter(subset.source.unanswered) for subset in dataset.subsets), Counter[str]())
    judged, unmatched = class_counts(dataset.subsets), dataset.table.unmatched
    shares = {
        label: rows / (rows + judged.get(label, 0)) for label, rows in gaps.items() if rows > 2
    }
    if unmatched > 2:
        shares[""] = unmatched / (unmatched + sum(judged.values()))
    if (
        max(shares.values(), default=0) < _FEW_GAPS
        and unmatched < _FEW_GAPS * min(judged.values(), default=0) + 3
    ):
        return
    total = gaps.total() + unmatched
    is_much = any(s >= _MANY_GAPS and gaps.get(label, total) >= 5 for label, s in shares.items())
    yield Doubt(
        f"{phrasing.counted(total, 'row has', 'rows have')} a truth and no prediction. What "
        "is to become of such rows?",
        "--no-prediction drop or --no-prediction wrong",
        {
            "leave them out": {"no_prediction": "drop"},
            "count them as mistakes": {"no_prediction": "wrong"},
        },
        always=(total >= 5 and is_much) or None,
    )
