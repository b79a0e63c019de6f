"""What the live panel says for a binary model, and for a multiclass model that abstains."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evalcore import phrasing
from evalcore.charts.panel import plots
from evalcore.charts.panel.plots import Plot
from evalcore.options import Costs
from evalcore.policy.policy import Policy
from evalcore.predictions import Array
from evalcore.stats.counts import Counts
from evalcore.stats.metrics import ABSTAINING, METRICS, Metric
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.thresholds import band_search


@dataclass(frozen=True)
class Tile:
    metric: Metric
    detail: str
    field: str = ""  # that holds its value, if not the metric's own


@dataclass(frozen=True)
class Layout:
    subject: str
    sides: tuple[str, str]  # what the positives and the negatives are called
    axes: tuple[str, str]
    answers: tuple[str, str]  # what above and below the threshold are called
    cell_names: dict[str, str]
    sentence: str
    plots: tuple[Plot, ...]
    tiles: tuple[Tile, ...]
    money: Callable[[float], str] = phrasing.amount
    terms: Callable[[Counts], dict[str, tuple[Array, Array]]] | None = None  # see `banded`
    one_scale: bool = False  # for the histogram's two sides; a rare class would vanish on it
    is_estimated: bool = False  # the counts that need a truth
    others: Array | None = None  # the other groups' four counts, if this is one group's

    def beside(self, others: Array, group: str) -> "Layout":
        total = " All groups: {all_flagged} alerts, recall {all_recall}, precision {all_precision}."
        name = phrasing.shortened(group, 40).translate(str.maketrans("{}", "()"))
        return replace(self, sentence=f"In {name}: {self.sentence}{total}", others=others)

    def fields(self, counts: Counts) -> dict[str, list[Any]]:
        exact = counts.flagged, counts.cleared, counts.total

        def amounts(values: Array) -> list[str]:
            numbers = np.broadcast_to(values, counts.tp.shape)
            is_exact = not self.is_estimated or any(np.array_equal(numbers, v) for v in exact)
            return _written(phrasing.amount if is_exact else phrasing.about, numbers)

        names = ["tp", "fp", "fn", "tn", "flagged"]
        if self.terms:
            names.append("cleared")
        fields: dict[str, list[Any]] = {name: amounts(getattr(counts, name)) for name in names}
        for name, pair in self.terms(counts).items() if self.terms else ():
            fields[f"sum_{name}"] = np.column_stack(pair).tolist()
        if self.others is not None:
            total = counts.with_cells(counts.cells.T + self.others)
            for metric in (METRICS[name] for name in ("flagged", "recall", "precision")):
                fields[f"all_{metric.name}"] = _written(metric.text, metric.of(total))
        fields["alarms"] = ["positive" if fp == 1 else "positives" for fp in counts.fp.tolist()]
        if any(tile.metric.name == "coverage" for tile in self.tiles):
            coverage = METRICS["coverage"].of(counts)
            fields["answered"] = _written(phrasing.percent, coverage)
        for tile in (tile for tile in self.tiles if not tile.field):
            metric = tile.metric
            write = self.money if metric.name == "cost" else metric.text
            fields[metric.name] = _written(write, metric.of(counts))
            if metric.parts and f"{{{metric.name}_top}}" in tile.detail:
                fields[f"{metric.name}_top"], fields[f"{metric.name}_bottom"] = map(
                    amounts, metric.parts(counts)
                )
        return fields


def _written(write: Callable[[float], str], values: Array) -> list[str]:
    """Neighbouring stops often share a value."""
    distinct, places = np.unique(values, return_inverse=True)
    return np.array(list(map(write, distinct.tolist())), object)[places].tolist()


Arrangement = Callable[[ScoreAnalysis, Costs, Array], Layout]


def _fraction(metric: Metric, words: str, joint: str = "of") -> Tile:
    return Tile(metric, f"{{{metric.name}_top}} {joint} {{{metric.name}_bottom}}{words}")


def layout_for(policy: Policy) -> Arrangement:
    if policy.score.positive is None:
        return abstaining
    return banded if policy.reviews else flagging


def flagging(analysis: ScoreAnalysis, costs: Costs, thresholds: Array) -> Layout:
    tally = analysis.tally(costs)
    m, ends = METRICS, tally.at(np.array([np.nan, -np.inf]))
    prevalence, baseline = (
        float(m[name].of(ends)[0]) for name in ("prevalence", "majority_accuracy")
    )
    total = phrasing.amount(ends.total[0])
    drawn = plots.both_curves(analysis, prevalence)
    tiles = [
        _fraction(m["precision"], " flagged are positive"),
        _fraction(m["recall"], " positives are found"),
        _fraction(m["specificity"], " negatives are cleared"),
        _fraction(m["fpr"], " negatives are flagged"),
        _fraction(m["f1"], ", balancing precision and recall", "/"),
        _fraction(
            replace(m["fbeta"], other_names=(f"β = {tally.beta:g}",)),
            "; weights recall "
            f"{'above' if tally.beta > 1 else 'below' if tally.beta < 1 else 'as'} precision",
            "/",
        ),
        _fraction(m["accuracy"], f" are right; majority baseline {phrasing.number(baseline)}"),
    ]
    sentence = (
        f"Flags {{flagged}} of {total}. Finds {{tp}} of the {{recall_bottom}} positives, misses "
        "{fn}, and raises {fp} false {alarms}."
    )
    if tally.prices:
        nobody, everybody = ends.cost.tolist()
        drawn.append(plots.cost(analysis, tally.at(thresholds).cost, nobody, everybody))
        tiles.append(
            Tile(
                m["cost"],
                f"flagging nobody {phrasing.amount(nobody)}; everybody "
                f"{phrasing.amount(everybody)}",
            )
        )
        sentence += " It costs {cost}." if any(tally.of_right) else " The errors cost {cost}."
    names = {"tp": "TP: found", "fp": "FP: false alarms", "fn": "FN: missed", "tn": "TN: cleared"}
    return Layout(
        "Expected loss"
        if analysis.has_probabilities and not analysis.is_probability
        else "Threshold",
        ("Positive", "Negative"),
        ("Actual", "Predicted"),
        ("Positive", "Negative"),
        names,
        sentence,
        tuple(drawn),
        tuple(tiles),
        costs.money,
    )


def banded(analysis: ScoreAnalysis, costs: Costs, thresholds: Array) -> Layout:
    """What lies between the handles is a term at the upper plus a term at the lower, which is all
    that the script works out."""
    plain, tally = flagging(analysis, Costs(beta=costs.beta), thresholds), analysis.tally(costs)

    def terms(counts: Counts) -> dict[str, tuple[Array, Array]]:
        between = {
            "reviewed": counts.flagged,
            "reviewed_positives": counts.tp,
            "reviewed_negatives": counts.fp,
        }
        pairs = {name: (-values, values) for name, values in between.items()}
        if tally.prices:
            pairs["cost"] = band_search.cost_terms(
                tally, tally.sweep.at(counts.threshold), costs.cost_review or 0
            )
        return pairs

    sentence = (
        "Flags {flagged}, with {fp} false {alarms}. Reviews {sum_reviewed}. "
        "Clears {lower_cleared}, and misses {lower_fn} that way."
    )
    tiles = [
        plain.tiles[0],
        _fraction(METRICS["recall"], " positives are flagged"),
        Tile(METRICS["reviewed"], "{sum_reviewed_positives} of them are positive", "sum_reviewed"),
        Tile(
            replace(METRICS["recall"], name="found", label="Recall with reviews", other_names=()),
            "{lower_recall_top} of {recall_bottom} are flagged or reviewed",
            "lower_recall",
        ),
        _fraction(METRICS["specificity"], " negatives are cleared or reviewed"),
        plain.tiles[3],
    ]
    if tally.prices:
        unit = f"In {costs.cost_unit}. " if costs.cost_unit else ""
        tiles.append(
            Tile(
                METRICS["cost"],
                f"{unit.replace('{', '(').replace('}', ')')}A review is taken to be right",
                "sum_cost",
            )
        )
    return replace(
        plain,
        axes=("Actual", "The row is"),
        answers=("Flagged", "Cleared"),
        cell_names=plain.cell_names | {"fn": "missed", "tn": "rightly cleared"},
        sentence=sentence,
        tiles=tuple(tiles),
        terms=terms,
    )


def abstaining(analysis: ScoreAnalysis, costs: Costs, thresholds: Array) -> Layout:
    tally = analysis.tally(costs)
    coverage, accuracy = ABSTAINING["coverage"], ABSTAINING["accuracy"]
    overall = tally.sweep.positives.total / tally.sweep.total
    return Layout(
        "Confidence",
        ("Right", "Wrong"),
        ("The model is", "The row is"),
        ("Answered", "Passed on"),
        {
            "tp": "right answers",
            "fp": "wrong answers",
            "fn": "passed on needlessly",
            "tn": "errors avoided",
        },
        f"Answers {{flagged}} of {phrasing.amount(tally.sweep.total)} ({{answered}}): "
        "{tp} rightly and {fp} wrongly. The rest are passed to a person.",
        (plots.coverage(overall),),
        (_fraction(coverage, " rows are answered"), _fraction(accuracy, " answers are right")),
        one_scale=True,
    )
