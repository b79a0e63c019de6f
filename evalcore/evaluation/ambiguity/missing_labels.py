"""Doubts about which rows have a label."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evalcore import phrasing
from evalcore.columns.formulas.expression import values_in
from evalcore.columns.roles import columns_filtered
from evalcore.columns.rules.proposals import offered
from evalcore.design.strata import is_far_from_even, strata
from evalcore.errors import InputError
from evalcore.evaluation.ambiguity.doubt import Doubt
from evalcore.evaluation.monitoring.all_rows import MANY_UNLABELLED
from evalcore.evaluation.rows.dataset import Dataset
from evalcore.evaluation.rows.scores import scores_of
from evalcore.evaluation.rows.subset import Subset
from evalcore.io.cells.dates import dates
from evalcore.options import Settings
from evalcore.predictions import Array
from evalcore.stats.contrasts import p_between
from evalcore.stats.intervals import share_of_rows

_ANSWERS = {
    "leave those rows out": "drop",
    "estimate: at each score, the labels were drawn at random": "estimate",
    "a blank means no": "negative",
    "nothing is known of them": "unknown",
}


def _are_open(dataset: Dataset, settings: Settings) -> list[Subset]:
    """Those with blanks that neither the user nor the file has explained."""
    if settings.unlabelled:
        return []
    return [s for s in dataset.subsets if s.scored.blanks.rows and not s.scored.blanks.given_by]


def uneven_labels(dataset: Dataset, settings: Settings) -> Iterator[Doubt]:
    """Where most rows lie beyond every label, there is nothing to ask: they are unknown."""
    for subset in () if settings.unlabelled else dataset.subsets:
        blanks = subset.scored.blanks
        is_biased = blanks.treatment == "drop" and _is_biased(dataset, subset)
        if is_biased or (blanks.is_uneven and not blanks.given_by and blanks.unknown is None):
            possible = {"drop"} | ({"estimate", "unknown"} if blanks.rows else set())
            possible |= {"negative"} if subset.predictions.detectors else set()
            answers = {label: value for label, value in _ANSWERS.items() if value in possible}
            rows = f"{subset.title} rows" if subset.title else "rows"
            yield Doubt(
                f"Not all the {rows} have a truth, and some scores or segments have one more often "
                "than others (verification bias). "
                + "For this kind of file, no answer corrects that. " * (not blanks.rows)
                + "What does a row without one stand for?",
                f"--unlabelled {phrasing.listed(answers.values(), joint='or')}",
                {label: {"unlabelled": value} for label, value in answers.items()},
                always=is_biased or blanks.has_a_gap or None,
                unlikely=tuple(_ANSWERS)[2:],
                labels_of=subset,
            )
            return


def _is_biased(dataset: Dataset, subset: Subset) -> bool:
    """Whether leaving the blanks out may bend the figures at some threshold."""
    rows = subset.scored
    is_much = rows.share_unlabelled >= MANY_UNLABELLED
    if rows.blanks.rows:
        return is_much and rows.blanks.is_far_from_even

    def is_uneven(scores: Array, labelled: Array, count: Array | None) -> bool:
        return is_far_from_even(strata([scores], labelled, count), labelled, count)

    # What is left can't be estimated: one row for each cluster, or several labels in a row.
    for score in scores_of(dataset, None).values() if is_much else ():
        values, mass = values_in(rows.table, score.expression())[0], rows.design.mass
        used = np.flatnonzero(~np.isnan(values) & (True if mass is None else mass > 0))
        if is_uneven(values[used], rows.has_truth[used], rows.design.take(used).count):
            return True
    return any(
        is_uneven(label.scores, label.known, subset.predictions.design.count)
        for label in subset.predictions.detectors
        if label.known is not None and label.known.mean() <= 1 - MANY_UNLABELLED
    )


def labels_not_in_yet(dataset: Dataset, settings: Settings) -> Iterator[Doubt]:
    columns = dataset.columns
    proposed = filter(settings.may_have_a_role, offered(dataset.head, columns, "time"))
    filtered = {name.casefold() for name in columns_filtered(columns)}
    dated = [
        n for n in ([columns.time] if columns.time else proposed) if n.casefold() not in filtered
    ]
    for subset in _are_open(dataset, settings):
        for column in (name for name in dated if name in subset.source.table.names):
            if day := _thin_from(subset, column):
                rule = f"{column}<{day}"
                yield Doubt(
                    f"From {day} on in {phrasing.quoted(column)}, fewer rows have a truth, and "
                    "those that have one differ. The others' labels may not be in yet. Which rows "
                    "are to be judged?",
                    f"--where {shlex.quote(rule)}, --unlabelled drop or --unlabelled estimate",
                    {
                        f"those before {day}": {"where": (*settings.where, rule)},
                        "all that have a truth": {"unlabelled": "drop"},
                        "all: their labels were drawn at random": {"unlabelled": "estimate"},
                    },
                    always=True,
                    labels_of=subset,
                )
                return


def _thin_from(subset: Subset, column: str) -> str | None:
    """The day from which the share labelled stays lower, if the labels differ from there on."""
    rows = subset.scored
    try:
        days = dates(rows.table, column).days
    except InputError:  # it was only proposed, and is no column of dates after all
        return None
    dated = np.flatnonzero(~np.isnat(days))
    numbers, labelled = days[dated].astype(float), rows.has_truth[dated]
    count = None if rows.design.count is None else rows.design.count[dated]
    if not labelled.any():
        return None
    codes = strata([numbers], labelled, count)
    starts = np.array(sorted(numbers[codes == code].min() for code in np.unique(codes)))
    periods = np.searchsorted(starts, numbers, "right") - 1
    shares = np.bincount(periods, labelled * (1 if count is None else count)) / np.bincount(
        periods, count
    ).clip(1)
    last_full = int(np.flatnonzero(shares >= 0.9 * shares.max())[-1])
    if last_full == len(shares) - 1:
        return None
    day = np.datetime64(int(starts[last_full + 1]), "D")
    is_late = days[subset.positions(np.arange(subset.predictions.length))] >= day
    return str(day) if _labels_differ(subset, is_late) else None


def _labels_differ(subset: Subset, is_late: Array) -> bool:
    """In the share of the commonest class."""
    predictions = subset.predictions
    actual = (predictions.detectors or predictions.classifiers)[0].actual.astype(int)
    common, design = (
        actual == np.bincount(actual).argmax(),
        replace(predictions.design, weight=None),
    )
    early, late = (share_of_rows(common[rows], design.take(rows)) for rows in (~is_late, is_late))
    return early.defined and late.defined and (p_between(early, late) or 0) < 0.001
