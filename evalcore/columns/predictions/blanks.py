"""What the scored rows without a truth stand for, and the weights that follow from that."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from evalcore import phrasing
from evalcore.columns.predictions.gaps import ignored_rows
from evalcore.columns.predictions.groupings import usual_cut
from evalcore.columns.predictions.truth import Classes, LabelSets
from evalcore.design import strata
from evalcore.design.blanks import of_several_samples, stand_for_blanks
from evalcore.design.rows import Design
from evalcore.errors import InputError
from evalcore.io.cells.numbers import numbers
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.predictions import Array, Predictions

ROUND = "sampling_round"  # the column that says which of several samples a row is from
_MOSTLY = 0.5
_TOO_MANY_MISSING = 15  # expected labels, where there is none, for chance to explain
_ENOUGH = 0.8  # of the rows, for the labels to stand for by their probabilities


@dataclass(frozen=True, eq=False)
class Blanks:
    treatment: Literal["drop", "estimate", "unknown"] = "drop"
    # What says how many rows a label stands for. Without it, that is read from the scores.
    given_by: Literal["weights", "probabilities"] | None = None
    unknown: Array | None = None  # the table's rows that no label stands for, if any
    is_uneven: bool = False  # some scores have a label more often than others
    is_far_from_even: bool = False  # by the models' outputs alone, and by enough to bend a figure
    has_a_gap: bool = False  # some never have one
    bands: dict[str, strata.Bands] = field(default_factory=dict)  # by model
    undrawn: int = 0  # labels without a sampling probability, which stand only for themselves
    rows: float = 0  # how many are scored, with a truth or without

    @property
    def are_estimated(self) -> bool:
        return self.treatment == "estimate" and self.unknown is None


def as_negatives(table: Table, columns: Columns, truth: Classes | LabelSets) -> Classes | LabelSets:
    """A blank means no."""
    if isinstance(truth, LabelSets):
        return replace(truth, known=np.ones(len(table), bool), partly={})
    if columns.positive is None:
        raise InputError("A blank can mean no only if one class is looked for.", "--positive CLASS")
    others = [name for name in truth.names if truth.place(name) != truth.place(columns.positive)]
    names = truth.names if len(others) == 1 else (*truth.names, "(blank)")
    blank = (truth.actual < 0) & ~ignored_rows(table, columns)
    code = names.index(others[0] if len(others) == 1 else names[-1])
    return replace(truth, names=names, actual=np.where(blank, code, truth.actual))


def with_blanks(
    table: Table,
    columns: Columns,
    predictions: Predictions,
    scored: Array,
    labelled: Array,
    by: Sequence[str],
) -> tuple[Design, Blanks]:
    """`predictions` has every row of the table. The design is for the labelled ones. `by` has the
    columns of segments, which may have labels more or less often too."""
    design, said = predictions.design, columns.unlabelled
    if said in ("drop", "negative") or not (
        columns.sampling_probability or (scored & ~labelled).any()
    ):
        return design, Blanks()
    if predictions.has_labels or columns.per_cluster:
        _require_none_asked(columns)
        return design, Blanks()
    given_by, factors = _given(table, columns, design, scored, labelled)
    if design.weight is not None and given_by != "weights":
        scored = scored & (labelled | (design.weight > 0))
    rows = np.flatnonzero(scored)
    own, has_label = predictions.take(rows), labelled[rows]
    count = own.design.count
    segments = [
        usual_cut(table, n, columns.count)(table, n).codes[rows] for n in map(table.find, by)
    ]
    codes = _strata(own, segments, has_label)
    if factors is None:
        shares = _Shares.by_strata(codes, has_label, count)
    else:
        rounds = _rounds(table)[rows]
        shares = _Shares.by_sample(codes, has_label, count, factors[rows], rounds, said)
    blanks = Blanks(
        is_uneven=bool(codes.any()),
        is_far_from_even=_is_far_from_even(own, bool(segments), codes, has_label),
        has_a_gap=bool(shares.gap.any()),
        undrawn=shares.undrawn,
        rows=float(len(rows) if count is None else count.sum()),
    )
    has_blanks = not has_label.all()
    if said == "unknown" and has_blanks:
        return design, replace(blanks, treatment="unknown", unknown=scored & ~labelled)
    if not (said or given_by or np.average(~has_label, weights=count) > _MOSTLY):
        return design, blanks
    if given_by != "weights":
        stands_for = np.zeros(len(table))
        stands_for[rows], cuts = shares.along_the_score(own, has_label)
        design = design.times(np.where(labelled, stands_for, 0))
        blanks = replace(
            blanks, bands={n: strata.Bands(own, blanks.rows) for n, own in cuts.items()}
        )
    unknown = np.isin(np.arange(len(table)), rows[shares.gap]) if blanks.has_a_gap else None
    blanks = replace(blanks, treatment="estimate", given_by=given_by, unknown=unknown)
    return replace(design, stands_for_blanks=has_blanks), blanks


@dataclass(frozen=True, eq=False)
class _Shares:
    """Of the scored rows."""

    stands_for: Array  # how many rows each label stands for
    gap: Array  # the rows that none stands for
    undrawn: int = 0

    @classmethod
    def by_strata(cls, codes: Array, labelled: Array, count: Array | None) -> Self:
        stands_for = strata.inverse_shares(codes, labelled, count)
        return cls(stands_for, np.isinf(stands_for))

    @classmethod
    def by_sample(
        cls,
        codes: Array,
        labelled: Array,
        count: Array | None,
        factors: Array,
        rounds: Array,
        said: str | None,
    ) -> Self:
        """`factors` are the inverses of the sampling probabilities."""
        plain = cls.by_strata(codes, labelled, count)
        if labelled.all():
            return cls(np.nan_to_num(factors, nan=1), plain.gap)
        earlier = labelled & np.isnan(factors)
        if said == "estimate" and earlier.any():  # they were drawn at random, before the others
            factors = np.where(earlier, strata.inverse_shares(codes, earlier, count), factors)
            rounds = np.where(earlier, 0, rounds)
        gap = _beyond_every_chance(factors, count, labelled, plain.gap)
        times = np.ones(len(codes)) if count is None else count
        stands_for = plain.stands_for.astype(float)
        stands_for[labelled] = of_several_samples(
            rounds[labelled], factors[labelled], times[labelled], codes[labelled], times[~gap].sum()
        )
        return cls(stands_for, gap, int(np.isnan(factors[labelled]).sum()))

    def along_the_score(
        self, predictions: Predictions, labelled: Array
    ) -> tuple[Array, dict[str, tuple[float, ...]]]:
        """Adjusted so that, between the cuts, the labels stand for exactly the rows there."""
        if labelled.all() or self.gap.any() or not predictions.detectors:
            return self.stands_for, {}
        model, count = predictions.detectors[0], predictions.design.count
        stands_for, cuts = strata.post_stratified(model.scores, self.stands_for, labelled, count)
        return stands_for, {model.name: tuple(cuts.tolist())}


def _rounds(table: Table) -> Array:
    return (
        np.nan_to_num(numbers(table, ROUND), nan=1) if ROUND in table.names else np.ones(len(table))
    )


def _beyond_every_chance(inverse: Array, count: Array | None, labelled: Array, gap: Array) -> Array:
    """The rows that no label stands for. Scores that were seldom drawn may have no label by chance,
    and are no gap."""
    times = np.ones(len(inverse)) if count is None else count
    listed = ~np.isnan(inverse)
    drawn = listed & labelled
    stood_for = inverse[drawn] @ times[drawn]
    # How many labels the gap would have at the lowest rate elsewhere, or has by the sample's list.
    expected = times[gap].sum() * stood_for / times[~gap].sum() / inverse[drawn].max()
    expected *= stood_for < _ENOUGH * times.sum()
    if not listed[~labelled].all():
        expected = max(expected, times[listed & gap].sum() * labelled[listed].mean())
    return (gap & (expected > _TOO_MANY_MISSING)) | (~labelled & np.isinf(inverse))


def _require_none_asked(columns: Columns) -> None:
    if columns.unlabelled or columns.sampling_probability:
        what = "one row for each cluster" if columns.per_cluster else "several labels in a row"
        raise InputError(
            f"With {what}, rows without a truth can only be left out or taken for negatives.",
            "--unlabelled drop or --unlabelled negative",
        )


def _given(
    table: Table, columns: Columns, design: Design, scored: Array, labelled: Array
) -> tuple[Literal["weights", "probabilities"] | None, Array | None]:
    """And each row's inverse chance of a label, if a column has those."""
    if columns.sampling_probability:
        chances = numbers(table, columns.sampling_probability)
        earlier = labelled & np.isnan(chances)
        # Labels that were in before a sample was drawn have none, but then others stand for blanks.
        is_sample = (scored & ~labelled).any() or (chances[labelled & ~earlier] == 1).all()
        if (odd := labelled & ~(earlier & is_sample) & ~((chances > 1e-12) & (chances <= 1))).any():
            raise table.cell_error(
                columns.sampling_probability,
                int(odd.argmax()),
                "but a row that has a label had a chance of one, above 0 and at most 1. Fix the "
                f"cell, or ignore {phrasing.quoted(columns.sampling_probability)}.",
            )
        if (labelled & ~earlier).any():
            with np.errstate(divide="ignore"):
                return "probabilities", 1 / chances
    if design.weight is not None:
        count = np.ones(len(table)) if design.count is None else design.count
        if stand_for_blanks(design.weight[scored], count[scored], labelled[scored]):
            return "weights", None
    return None, None


def _strata(predictions: Predictions, segments: list[Array], labelled: Array) -> Array:
    """Along every model's output, since any of them may have picked the rows to label."""
    count, scores = predictions.design.count, [d.scores for d in predictions.detectors]
    for model in predictions.classifiers:
        scores.append(strata.by_share_labelled(model.predicted, labelled, count))
        scores += [] if model.confidence is None else [model.confidence]
    scores += [strata.by_share_labelled(codes, labelled, count) for codes in segments]
    return strata.strata(scores, labelled, count)


def _is_far_from_even(
    predictions: Predictions, has_segments: bool, codes: Array, labelled: Array
) -> bool:
    """By the models' outputs alone, so that naming a segment brings no new question."""
    by_output = _strata(predictions, [], labelled) if has_segments and codes.any() else codes
    return strata.is_far_from_even(by_output, labelled, predictions.design.count)
