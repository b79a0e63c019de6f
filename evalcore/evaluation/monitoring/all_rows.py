"""What a policy does on every scored row: the figures that need no truth."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evalcore import phrasing
from evalcore.caching import cached
from evalcore.columns.formulas.expression import values_in
from evalcore.columns.predictions import groupings
from evalcore.design.cells import Cells
from evalcore.design.rows import Design
from evalcore.errors import InputError
from evalcore.evaluation.gates.checks import Check
from evalcore.evaluation.rows.scored_rows import ScoredRows
from evalcore.grouping import Grouping
from evalcore.policy.inputs import FromColumns
from evalcore.policy.policy import Policy
from evalcore.policy.score import Score
from evalcore.policy.zones import Zone
from evalcore.predictions import Array
from evalcore.stats.contrasts import p_between
from evalcore.stats.distribution import Scores
from evalcore.stats.intervals import Estimate, Estimates, rate
from evalcore.stats.label_free import ScoreRates, estimated
from evalcore.stats.metrics import METRICS
from evalcore.stats.sweep import Ranked
from evalcore.stats.thresholds.constraints import parse_constraint

ALL_ROWS = "all_rows"
MANY_UNLABELLED = 0.1  # the share from which they get a section even without an earlier report
COUNTED = ("flagged", "flagged_share", "reviewed", "coverage")  # these need no truth
# Of each cell.
_ZONE: Array = np.arange(6) // 2
_HAS_TRUTH: Array = np.arange(6) % 2


@dataclass(frozen=True, eq=False)
class AllRows:
    policy: Policy
    design: Design  # a row without a score has no mass
    by_row: Array  # the scores, where higher means positive
    zones: Array
    has_truth: Array
    is_unknown: Array  # no label stands for it

    @property
    def name(self) -> str:
        return self.policy.score.name

    @cached_property
    def _cells(self) -> Cells:
        return Cells.of(self.design, self.zones * 2 + self.has_truth, 6)

    @property
    def flags(self) -> Cells:
        """The flagged rows, and the others."""
        return self._cells.summed(np.column_stack([_ZONE == Zone.FLAG, _ZONE != Zone.FLAG]) * 1.0)

    @property
    def size(self) -> float:
        return float(self._cells.mass.sum())

    @property
    def labelled(self) -> float:
        return float(self._cells.mass @ _HAS_TRUTH)

    @cached_property
    def scores(self) -> Scores:
        mass = self.design.mass
        rows = np.ones(len(self.zones), bool) if mass is None else mass > 0
        ranked = Ranked.of(self.by_row, self.design, rows)
        return Scores(self.by_row[rows], (ranked,), self.policy.score.sign)

    @cached_property
    def by_zone(self) -> Ranked:
        return Ranked.of(self.zones * 1.0, self.design, np.ones(len(self.zones), bool))

    @property
    def acted(self) -> str:
        """The name of the share that it flags or answers."""
        return self.policy.acted

    @cached_property
    def figures(self) -> Estimates:
        figures = {self.acted: rate(self._cells, _ZONE == Zone.FLAG)}
        if self.acted == "coverage":
            return figures
        reviewed = {"reviewed": self._amount(Zone.REVIEW)} if self.policy.reviews else {}
        return {"flagged": self._amount(Zone.FLAG)} | figures | reviewed

    def _amount(self, zone: Zone) -> Estimate:
        inside = np.equal(_ZONE, zone)
        share = rate(self._cells, inside)
        low, high = ((end or 0) * self.size for end in (share.low, share.high))
        return Estimate(float(self._cells.mass[inside].sum()), low, high, share.method)

    @cached_property
    def shares_labelled(self) -> tuple[Estimate, Estimate]:
        """Of the other rows, and of the flagged ones."""
        sides = _ZONE < Zone.FLAG, _ZONE == Zone.FLAG
        rest, flagged = (rate(self._cells, _HAS_TRUTH * side, side) for side in sides)
        return rest, flagged

    @property
    def is_uneven(self) -> bool:
        """Whether the labelled rows are clearly no random sample."""
        low, high = sorted(share.value for share in self.shares_labelled)
        return high > 1.2 * low and (p_between(*self.shares_labelled) or 0) < 0.01

    @property
    def alerts_known(self) -> bool:
        """If only some of a biased sample's alerts have a truth, they may be the likelier ones."""
        return self.shares_labelled[1].value >= 0.98

    @cached_property
    def unknown(self) -> tuple[float, float]:
        """How many of the flagged rows no label stands for, and how many of the others."""
        codes = (self.zones == Zone.FLAG) * 2 + self.is_unknown
        _, others, _, flagged = self.design.masses(codes, 4).tolist()
        return flagged, others

    @cached(8)
    def parts(self, grouping: Grouping) -> dict[str, "AllRows"]:
        sizes = grouping.sizes(self.design.mass)
        return {name: self._take(rows) for name, rows in grouping.rows.items() if sizes[name]}

    def _take(self, rows: Array) -> "AllRows":
        return replace(
            self,
            design=self.design.take(rows),
            by_row=self.by_row[rows],
            zones=self.zones[rows],
            has_truth=self.has_truth[rows],
            is_unknown=self.is_unknown[rows],
        )

    @cached(2)
    def estimated(self, rates: ScoreRates) -> Estimates:
        """From how often each score was positive on earlier rows."""
        figures = estimated(rates, self.by_row, self.zones == Zone.FLAG, self.design)
        return {"accuracy": figures["precision"]} if self.acted == "coverage" else figures

    def checks(self, rules: Iterable[str], set_for: float, groups: Grouping | None) -> list[Check]:
        """Of those constraints that need no truth. `groups` are the policy's."""
        constraints, parts = [parse_constraint(rule, METRICS) for rule in rules], {"": self}
        for group, part in self.parts(groups).items() if groups else ():
            parts |= {self.policy.handle_of(group): part} if group != groupings.MISSING else {}
        return [
            Check(
                self.name,
                replace(c, of=name or None),
                part.figures[c.metric.name],
                (self.size, set_for),
            )
            for name, part in parts.items()
            for c in self.policy.constraints_on(constraints, name)
            if c.metric.name in self.figures
        ]

    def recounted(self, check: Check, prevalence: float | None) -> Check:
        """A limit on alerts counts every row, unless it is for another prevalence."""
        metric = check.asked.metric.name
        if metric not in self.figures or check.asked.of or prevalence:
            return check
        return replace(check, estimate=self.figures[metric], scale=(self.size, check.scale[1]))


def every_score(rows: ScoredRows, score: Score) -> Ranked:
    return _every_score(rows, score, score.columns)


@cached(24)
def _every_score(rows: ScoredRows, score: Score, _: object) -> Ranked:
    scores = values_in(rows.table, score.expression())[0] * score.sign
    return Ranked.of(scores, rows.design, ~np.isnan(scores))


def every_score_by_group(rows: ScoredRows, score: Score, column: str) -> dict[str, Ranked]:
    scores = values_in(rows.table, score.expression())[0] * score.sign
    groups = groupings.as_written(rows.table, rows.table.find(column)).rows.items()
    each = {g: Ranked.of(scores[r], rows.design.take(r), ~np.isnan(scores[r])) for g, r in groups}
    return {group: ranked for group, ranked in each.items() if ranked.total}


def all_rows(rows: ScoredRows, policy: Policy) -> AllRows:
    return _all_rows(rows, policy, policy.score.columns)  # which equal scores may not share


@cached(24)
def _all_rows(rows: ScoredRows, policy: Policy, _: object) -> AllRows:
    table, score = rows.table, policy.score
    scores, zones = values_in(table, score.expression(), policy.decision(FromColumns(score)))
    unscored = np.isnan(scores)
    design = rows.design.only(~unscored if unscored.any() else None)
    if design.mass is not None and not design.mass.any():
        raise InputError(
            f"No row of {phrasing.quoted(table.name)} has a score in "
            f"{phrasing.quoted(score.column)}. Fill the column."
        )
    return AllRows(
        policy,
        design,
        scores * score.sign,
        np.nan_to_num(zones).astype(np.int8),
        rows.has_truth,
        np.zeros(len(table), bool) if rows.blanks.unknown is None else rows.blanks.unknown,
    )
