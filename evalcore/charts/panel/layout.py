"""What the live panel says for a binary model, and for a multiclass model that abstains."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evalcore import phrasing
from evalcore.analysis.metrics import ABSTAINING, METRICS, Counts, Metric
from evalcore.analysis.scores import ScoreAnalysis
from evalcore.analysis.stops import Scale, is_crowded, round_values
from evalcore.analysis.tally import Tally
from evalcore.policy.kinds.abstain import Abstain
from evalcore.policy.policy import Policy
from evalcore.predictions import Array

Ticks = tuple[tuple[str, float], ...]
_UNIT: Ticks = (("0", 0), ("0.25", 0.25), ("0.5", 0.5), ("0.75", 0.75), ("1", 1))
_POINT = "TP {tp}, FP {fp}"


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    x: str
    y: str
    point: Callable[[Counts], tuple[Array, Array]]  # each between 0 and 1
    label: str  # beside the mark; here and below, {field} stands for that field at the stop
    aside: str = ""
    references: tuple[tuple[str, float, float], ...] = ()  # a name, and its height at each end
    stepped: bool = False
    leaves_at: float | None = None  # the height at which it runs out of the frame
    x_ticks: Ticks = _UNIT
    y_ticks: Ticks = _UNIT


@dataclass(frozen=True)
class Tile:
    metric: Metric
    detail: str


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
    one_scale: bool = False  # for the histogram's two sides; a rare class would vanish on it

    def fields(self, counts: Counts) -> dict[str, list[str]]:
        def amounts(values: Array) -> list[str]:
            return list(map(phrasing.amount, np.broadcast_to(values, counts.tp.shape).tolist()))

        fields = {
            name: amounts(getattr(counts, name)) for name in ("tp", "fp", "fn", "tn", "flagged")
        }
        fields["alarms"] = ["alarm" if fp == 1 else "alarms" for fp in counts.fp.tolist()]
        if "{answered}" in self.sentence:
            coverage = METRICS["coverage"].of(counts)
            fields["answered"] = list(map(phrasing.percent, coverage.tolist()))
        for tile in self.tiles:
            metric = tile.metric
            fields[metric.name] = list(map(metric.text, metric.of(counts).tolist()))
            if metric.parts and f"{{{metric.name}_top}}" in tile.detail:
                fields[f"{metric.name}_top"], fields[f"{metric.name}_bottom"] = map(
                    amounts, metric.parts(counts)
                )
        return fields


def _fraction(metric: Metric, words: str, joint: str = "of") -> Tile:
    return Tile(metric, f"{{{metric.name}_top}} {joint} {{{metric.name}_bottom}}{words}")


def _point(x: Metric, y: Metric) -> Callable[[Counts], tuple[Array, Array]]:
    return lambda counts: (x.of(counts), y.of(counts))


def layout_for(kind: type[Policy]) -> Callable[[ScoreAnalysis, Tally, Array], Layout]:
    return abstaining if kind is Abstain else flagging


def flagging(analysis: ScoreAnalysis, tally: Tally, thresholds: Array) -> Layout:
    m, ends = METRICS, tally.at(np.array([np.nan, -np.inf]))
    prevalence, baseline = (
        float(m[name].of(ends)[0]) for name in ("prevalence", "majority_accuracy")
    )
    total, positives = (
        phrasing.amount(tally.sweep.total),
        phrasing.amount(tally.sweep.positives.total),
    )
    auc, precision = (
        phrasing.number(analysis.ranking[name].value) for name in ("roc_auc", "average_precision")
    )
    plots = [
        Plot(
            "pr",
            "Precision-recall",
            "Recall",
            "Precision",
            _point(m["recall"], m["precision"]),
            _POINT,
            f"average precision {precision}",
            (("prevalence", prevalence, prevalence),),
            stepped=True,
        ),
        Plot(
            "roc",
            "ROC",
            "FPR",
            "Recall",
            _point(m["fpr"], m["recall"]),
            _POINT,
            f"AUC {auc}",
            (("chance", 0, 1),),
        ),
    ]
    tiles = [
        _fraction(m["precision"], " flagged are positive"),
        _fraction(m["recall"], " positives are found"),
        _fraction(m["specificity"], " negatives are cleared"),
        _fraction(m["fpr"], " negatives are flagged"),
        _fraction(m["f1"], ", balancing precision and recall", "/"),
        _fraction(
            replace(m["fbeta"], other_names=(f"β = {tally.beta:g}",)),
            f"; recall counts {tally.beta:g}\N{NO-BREAK SPACE}times",
            "/",
        ),
        _fraction(m["accuracy"], f" are right; majority baseline {phrasing.number(baseline)}"),
    ]
    sentence = (
        f"Flags {{flagged}} of {total}. Finds {{tp}} of the {positives} positives, misses {{fn}}, "
        f"and raises {{fp}} false {{alarms}}."
    )
    if tally.prices:
        nobody, everybody = ends.cost.tolist()
        plots.append(_cost_plot(analysis, tally.at(thresholds).cost, nobody, everybody))
        tiles.append(
            Tile(
                m["cost"],
                f"flagging nobody {phrasing.amount(nobody)}; everybody "
                f"{phrasing.amount(everybody)}",
            )
        )
        sentence += " The errors cost {cost}."
    names = {"tp": "TP: found", "fp": "FP: false alarms", "fn": "FN: missed", "tn": "TN: cleared"}
    return Layout(
        "Threshold",
        ("Positive", "Negative"),
        ("Actual", "Predicted"),
        ("Positive", "Negative"),
        names,
        sentence,
        tuple(plots),
        tuple(tiles),
    )


def _cost_plot(analysis: ScoreAnalysis, costs: Array, nobody: float, everybody: float) -> Plot:
    # The dearer extreme can be a hundred times the other, and would flatten the part that matters.
    top = 1.15 * (min(float(costs.max()), 3 * min(nobody, everybody)) or float(costs.max()) or 1)
    scale = Scale(analysis, is_crowded(analysis))
    write = phrasing.percent if scale.by_share else "{:g}".format
    return Plot(
        "cost_curve",
        "Total cost",
        "Share flagged" if scale.by_share else "Threshold",
        "",
        lambda counts: (scale.place(counts.threshold), np.minimum(counts.cost / top, 1)),
        "{cost}",
        leaves_at=1,
        references=tuple(
            (name, v / top, v / top)
            for name, v in (("flag nobody", nobody), ("flag everybody", everybody))
            if v <= top
        ),
        x_ticks=tuple((write(value), place) for value, place in scale.ticks()),
        y_ticks=tuple((_compact(v), v / top) for v in round_values(0, top, 4).tolist()),
    )


def _compact(value: float) -> str:
    size, suffix = next(
        ((s, x) for s, x in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if value >= s), (1, "")
    )
    return f"{value / size:g}{suffix}"


def abstaining(analysis: ScoreAnalysis, tally: Tally, thresholds: Array) -> Layout:
    coverage, accuracy = ABSTAINING["coverage"], ABSTAINING["accuracy"]
    overall = tally.sweep.positives.total / tally.sweep.total
    # Accuracy mostly lies between the overall value and 1, so the frame closes in on that.
    bottom = max(math.floor(10 * (overall - 0.02)) / 10, 0)

    def height(value: Any) -> Any:
        return np.maximum((value - bottom) / (1 - bottom), 0)

    plot = Plot(
        "coverage_curve",
        "Accuracy against coverage",
        "Coverage",
        "Accuracy of the answers",
        lambda counts: (coverage.of(counts), height(accuracy.of(counts))),
        "{tp} right, {fp} wrong",
        leaves_at=0 if bottom else None,
        references=(("answering everything", float(height(overall)), float(height(overall))),),
        y_ticks=tuple((f"{v:g}", float(height(v))) for v in round_values(bottom, 1, 4).tolist()),
    )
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
        (plot,),
        (_fraction(coverage, " rows are answered"), _fraction(accuracy, " answers are right")),
        one_scale=True,
    )
