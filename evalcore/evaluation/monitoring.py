"""What a policy does on every row, labelled or not, and what can be estimated of how well."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from evalcore import phrasing
from evalcore.columns.formulas.expression import values_in
from evalcore.columns.predictions.assemble import read_design
from evalcore.columns.predictions.gaps import ignored_rows
from evalcore.design.cells import Cells
from evalcore.design.rows import Design
from evalcore.errors import InputError
from evalcore.evaluation.checks import Check
from evalcore.evaluation.saved_report import SavedReport
from evalcore.io.cells.numbers import numbers
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.policy.goals import constraints_for
from evalcore.policy.inputs import FromColumns
from evalcore.policy.policy import Policy
from evalcore.policy.zones import Zone
from evalcore.predictions import Array, Detector, score_kind
from evalcore.stats.constraints import parse_constraint
from evalcore.stats.contrasts import p_between
from evalcore.stats.intervals import Estimate, Estimates, rate, undefined
from evalcore.stats.label_free import ScoreRates, estimated
from evalcore.stats.metrics import METRICS
from evalcore.stats.scores import ScoreAnalysis

ALL_ROWS = "all_rows"
MANY_UNLABELLED = 0.1  # the share from which that is watched without an earlier report
_ON_ALERTS = ("precision", "tp", "fp")  # these stay true when it is the alerts that get labels


@dataclass(frozen=True, eq=False)
class Watch:
    name: str
    policy: Policy
    scores: ScoreAnalysis  # its truth is a stand-in, so only the scores' spread may be read
    counted: Estimates
    estimated: Estimates
    why_not: str | None  # there are no estimates
    labelled: tuple[float, float]  # the share that has a truth, of the other and the flagged rows
    selected: bool  # those two clearly differ, so the labelled rows are no random sample

    @property
    def rows(self) -> float:
        return self.scores.sweep.total

    @property
    def alerts_known(self) -> bool:
        """If only some of a biased sample's alerts have a truth, they may be the likelier ones."""
        return self.labelled[1] >= 0.98

    @property
    def acted(self) -> str:
        return "flagged_share" if "flagged_share" in self.counted else "coverage"

    def checks(self, rules: Iterable[str], set_for: float) -> list[Check]:
        """Of those constraints that need no truth."""
        constraints = constraints_for(
            [parse_constraint(rule, METRICS) for rule in rules], self.name
        )
        return [
            Check(self.name, constraint, self.counted[constraint.metric.name], (self.rows, set_for))
            for constraint in constraints
            if constraint.metric.name in self.counted
        ]


def watch(
    table: Table,
    columns: Columns,
    policy: Policy,
    saved: SavedReport | None,
    lacking: Array | None = None,
) -> Watch:
    """`lacking` has the rows without a truth. Without it, none has one."""
    score = policy.score
    scores = values_in(table, score.expression())[0] * score.sign
    usable = ~np.isnan(scores) & (True if lacking is None else ~ignored_rows(table, columns))
    for column in filter(None, (columns.weight, columns.count)):
        usable &= ~np.isnan(numbers(table, column))
    if not usable.any():
        raise InputError(
            f"No row of {phrasing.quoted(table.name)} has a score in "
            f"{phrasing.quoted(score.column)}. Fill the column."
        )
    rows, design = np.flatnonzero(usable), read_design(table, columns, usable)
    if columns.per_cluster and design.cluster is not None:
        rows, design = (
            rows[np.unique(design.cluster[rows], return_index=True)[1]],
            Design(design.weight),
        )
    design, scores = design.take(rows), scores[rows]
    detector = Detector(
        score.name,
        score.positive or "",
        np.zeros(len(rows), bool),
        scores,
        score_kind(scores * score.sign),
        score.sign,
    )
    zones = np.nan_to_num(values_in(table, policy.decision(FromColumns(score)))[0][rows]).astype(
        int
    )
    has_truth = np.zeros(len(rows), bool) if lacking is None else ~lacking[rows]
    cells = Cells.of(design, zones * 2 + has_truth, 6)
    zone, known = np.arange(6) // 2, np.arange(6) % 2
    shares = [rate(cells, known * among, among) for among in (zone < Zone.FLAG, zone == Zone.FLAG)]
    low, high = sorted(share.value for share in shares)
    rates, why_not = _rates(policy, saved)
    figures = estimated(rates, scores, zones == Zone.FLAG, design) if rates else {}
    return Watch(
        score.name,
        policy,
        ScoreAnalysis(detector, design, None),  # type: ignore[arg-type]
        _counted(policy, cells, zone),
        figures
        if score.positive is not None or not figures
        else {"accuracy": figures["precision"]},
        why_not,
        (shares[0].value, shares[1].value),
        high > 1.2 * low and (p_between(*shares) or 0) < 0.01,
    )


def _rates(policy: Policy, saved: SavedReport | None) -> tuple[ScoreRates | None, str | None]:
    name = policy.score.name
    if saved is None or name not in saved.policies or saved.policies[name].score != policy.score:
        return None, "there is no earlier report on these scores"
    if not policy.cuts:
        return None, "it is not one threshold on the scores"
    return (
        (saved.rates[name], None)
        if name in saved.rates
        else (
            None,
            "the earlier report holds no calibration; to get one, save it again from its "
            "labelled file",
        )
    )


def _counted(policy: Policy, cells: Cells, zone: Array) -> Estimates:
    def amount(share: Estimate, code: int) -> Estimate:
        low, high = ((end or 0) * float(cells.mass.sum()) for end in (share.low, share.high))
        return Estimate(float(cells.mass[zone == code].sum()), low, high, share.method)

    flagged = rate(cells, zone == Zone.FLAG)
    if policy.score.positive is None:
        return {"coverage": flagged}
    reviewed = (
        {"reviewed": amount(rate(cells, zone == Zone.REVIEW), Zone.REVIEW)}
        if policy.reviews
        else {}
    )
    return {"flagged": amount(flagged, Zone.FLAG), "flagged_share": flagged} | reviewed


def with_unlabelled(check: Check, watched: Watch | None) -> Check:
    """A limit on alerts counts every row. Other targets can't be checked on a biased sample."""
    if watched is None:
        return check
    metric = check.asked.metric.name
    if metric in watched.counted and not check.asked.of and not check.where:
        scale = check.scale if check.scale == (1, 1) else (watched.rows, check.scale[1])
        return replace(check, estimate=watched.counted[metric], scale=scale)
    on_alerts = metric in _ON_ALERTS or (metric, watched.acted) == ("accuracy", "coverage")
    if watched.selected and not (watched.alerts_known and on_alerts):
        return replace(check, estimate=undefined("the labelled rows are no random sample"))
    return check
