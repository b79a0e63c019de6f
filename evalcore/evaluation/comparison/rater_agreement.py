"""How well the raters agree, and whether a model is as good as one more of them."""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from evalcore.caching import cached
from evalcore.columns.formulas.expression import values_in
from evalcore.columns.formulas.scores import class_key
from evalcore.columns.joins.raters import Ratings, ratings_in
from evalcore.columns.predictions.assemble import read_design
from evalcore.columns.predictions.grades import grades_of
from evalcore.design.cells import Cells
from evalcore.design.replicates import Replicates, replicates
from evalcore.design.rows import Design
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.rows.subset import Subset
from evalcore.io.cells.ids import cluster_codes
from evalcore.io.cells.label_lists import SINGLE
from evalcore.io.cells.labels import key_of, labels
from evalcore.io.cells.numbers import numbers
from evalcore.io.cells.vocabulary import TIE
from evalcore.policy.inputs import FromColumns
from evalcore.policy.score import Score
from evalcore.policy.zones import Zone
from evalcore.predictions import Array
from evalcore.stats import agreement
from evalcore.stats.classes.averages import resamples_for
from evalcore.stats.contrasts import p_between
from evalcore.stats.intervals import Estimate, replicated, share_of_rows, undefined

MARGIN = 0.1  # in kappa, within which a model is as good as a rater
_FEWEST_SHARED = 10  # rows, for a pair of raters to count in the verdict
_MOST_COMPARED = 12  # raters: those with the most labels
Outcome = Literal["better", "as good", "worse", "unclear"]


@dataclass(frozen=True)
class AsARater:
    with_raters: Estimate  # the model's mean kappa with them
    among_raters: Estimate  # and theirs with each other, on the same rows
    gap: Estimate

    @property
    def outcome(self) -> Outcome:
        if self.gap.excludes(0):
            return "better" if self.gap.value > 0 else "worse"
        return "as good" if self.gap.low is not None and self.gap.low > -MARGIN else "unclear"


@dataclass(frozen=True, eq=False)
class Panel:
    """The rows that someone has rated, ties included."""

    names: tuple[str, ...]
    ratings: Ratings
    grades: Array | None
    design: Design
    rows: Array  # in the table
    ties: int

    @cached_property
    def _apart(self) -> Array:
        """The last class is for a model's answers that no rater gave."""
        grades = None if self.grades is None else np.append(self.grades, np.nan)
        return agreement.distances(len(self.ratings.classes) + 1, grades)

    def _resampled(
        self, codes: Array, rows: Array | slice = slice(None)
    ) -> tuple[Array, Replicates]:
        patterns, places = np.unique(codes[:, rows], axis=1, return_inverse=True)
        design = self.design.take(np.arange(codes.shape[1])[rows])
        cells = Cells.of(design, places.ravel(), patterns.shape[1])
        return patterns, replicates(cells, times=resamples_for(patterns.size))

    @cached_property
    def alpha(self) -> Estimate:
        votes, again = self._resampled(self.ratings.votes)
        values = agreement.alpha(again.masses, votes, self.grades, self.design.typical_weight)
        return _estimate(values, again, "no row has two ratings, or all ratings are the same")

    def kappa(self, one: Array, other: Array) -> tuple[float, float]:
        """And the rows that both have rated."""
        both = (one >= 0) & (other >= 0)
        design = self.design.take(np.flatnonzero(both))
        mass = np.ones(both.sum()) if design.mass is None else design.mass
        rows = both.sum() if design.count is None else design.count.sum()
        return float(agreement.kappa(mass[None], one[both], other[both], self._apart)[0]), float(
            rows
        )

    @cached_property
    def pairs(self) -> dict[tuple[str, str], tuple[float, float]]:
        each = itertools.combinations(zip(self.names, self.ratings.codes, strict=True), 2)
        return {(a, b): self.kappa(one, other) for (a, one), (b, other) in each}

    @cached_property
    def tie_breakers(self) -> list[str]:
        """Those who were called in where the others differed. Their rows are the hard ones."""
        found, design = [], Design(count=self.design.count)
        for place, name in enumerate(self.names):
            votes = Ratings(self.ratings.classes, np.delete(self.ratings.codes, place, 0)).votes
            disputed, seen = votes.max(axis=0) < votes.sum(axis=0), self.ratings.codes[place] >= 0
            sides = (np.flatnonzero(side & (votes.sum(axis=0) > 1)) for side in (seen, ~seen))
            own, rest = (share_of_rows(disputed[rows], design.take(rows)) for rows in sides)
            if own.value > 1.5 * rest.value and (p_between(own, rest) or 0) < 0.001:
                found.append(name)
        return found

    def as_a_rater(self, answers: Array) -> AsARater | None:
        """Each pair of raters is set beside the model on the rows that all three have labelled."""
        given = (self.ratings.codes >= 0).sum(axis=1)
        places = [
            p for p in np.argsort(-given, kind="stable") if self.names[p] not in self.tie_breakers
        ]
        if not (answers >= 0).any():
            return None
        codes = np.vstack([answers, self.ratings.codes[places[:_MOST_COMPARED]]])
        (model, *raters), again = self._resampled(codes, answers >= 0)
        theirs, its, sizes = [], [], []
        for one, other in itertools.combinations(raters, 2):
            both = (one >= 0) & (other >= 0)
            masses, trio = again.masses[:, both], (model[both], one[both], other[both])
            with_one, with_other, between = (
                agreement.kappa(masses, a, b, self._apart)
                for a, b in itertools.combinations(trio, 2)
            )
            if masses[0].sum() >= _FEWEST_SHARED * self.design.least_weight and np.isfinite(
                with_one[0] + with_other[0] + between[0]
            ):
                theirs.append(between)
                its.append((with_one + with_other) / 2)
                sizes.append(masses[0].sum())
        if not sizes:
            return None
        with_raters, among = (np.average(each, 0, sizes) for each in (its, theirs))
        gap = _as_wide_on_both_sides(replicated(with_raters - among, again, (-2, 2), paired=True))
        return AsARater(_estimate(with_raters, again, ""), _estimate(among, again, ""), gap)


def _as_wide_on_both_sides(gap: Estimate) -> Estimate:
    """A difference of kappas is skewed, and the bootstrap's shorter side falls short."""
    if gap.low is None or gap.high is None:
        return gap
    reach = max(gap.value - gap.low, gap.high - gap.value)
    return replace(gap, low=gap.value - reach, high=gap.value + reach)


def _estimate(values: Array, again: Replicates, reason: str) -> Estimate:
    return undefined(reason) if np.isnan(values[0]) else replicated(values, again, (-1, 1))


@cached(1)
def panel_of(subset: Subset) -> Panel | None:
    """In terms of the task: with one class against the rest, a rating is that class or not."""
    table, columns = subset.source.table, subset.source.columns
    has_raters = columns.rater and set(columns.rater) <= set(table.names)
    if not has_raters or columns.label_separator not in (None, SINGLE) or len(columns.truth) > 1:
        return None
    ratings, grades = ratings_in(table, columns), None
    if columns.positive is not None:
        is_it = [class_key(name) == class_key(columns.positive) for name in ratings.classes]
        ratings = Ratings(
            ("rest", columns.positive), np.array([*is_it, -1], np.int8)[ratings.codes]
        )
    elif columns.is_graded:
        said = (
            name
            for model in subset.classifiers.values()
            for name, grade in zip(model.classes, np.asarray(model.grades), strict=True)
            if grade == grade
        )
        more = [
            name for name in dict.fromkeys(said) if key_of(name) not in map(key_of, ratings.classes)
        ]
        ratings = replace(ratings, classes=(*ratings.classes, *more))
        grades = grades_of(ratings.classes, columns, ratings.classes)
    rated = ratings.codes.max(axis=0) >= 0
    design = replace(read_design(table, columns, rated), seed=subset.predictions.design.seed)
    if columns.sampling_probability:
        design = design.times(
            1 / np.nan_to_num(numbers(table, columns.sampling_probability), nan=1).clip(1e-12)
        )
    if table.runs:  # each case's ratings are there once for each run
        cases = cluster_codes(table, table.runs.case)
        design = design.only(1 / np.bincount(cases)[cases])
    rows = np.flatnonzero(rated if design.mass is None else rated & (design.mass > 0))
    is_tie = labels(table, columns.truth[0]).recoded({key_of(TIE): 0}) == 0
    ties = round(np.bincount(is_tie, design.count, 2)[1])
    rated_rows = Ratings(ratings.classes, ratings.codes[:, rows])
    return (
        Panel(columns.rater, rated_rows, grades, design.take(rows), rows, ties)
        if len(rows)
        else None
    )


@cached()
def answers_of(evaluation: Evaluation, subset: Subset, model: str) -> Array:
    """As a rater's codes, on the tied rows too."""
    panel, table = panel_of(subset), subset.source.table
    assert panel is not None
    if evaluation.positive is not None:
        policy = evaluation.choices[model].policy
        zones = values_in(table, policy.decision(FromColumns(policy.score)))[0][panel.rows]
        return np.where(np.isnan(zones), -1, zones == Zone.FLAG)
    columns, classes = subset.source.columns, panel.ratings.classes
    own = replace(columns, pred=model if model in columns.pred else columns.pred[:1])
    said = values_in(table, Score(model, None, own).answer())[0][panel.rows].tolist()
    places = {key_of(name): place for place, name in enumerate(classes)}
    codes = {
        name: -1 if name is None else places.get(key_of(name), len(classes)) for name in set(said)
    }
    return np.array([codes[name] for name in said])


@cached()
def as_a_rater(evaluation: Evaluation, subset: Subset, model: str) -> AsARater | None:
    panel = panel_of(subset)
    return panel.as_a_rater(answers_of(evaluation, subset, model)) if panel else None
