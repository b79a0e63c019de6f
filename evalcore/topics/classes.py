"""Multiclass and multilabel: what to fix next, then every class and the averages."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from evalcore import phrasing
from evalcore.blocks import (
    Block,
    Charts,
    Grid,
    Section,
    chart,
    heading_for,
    metrics_across,
    metrics_down,
    scoped,
)
from evalcore.charts import groups
from evalcore.columns.joins.raters import MAJORITY
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.model_results import ModelResults
from evalcore.evaluation.rows.subset import Subset
from evalcore.evaluation.scope import rows_of
from evalcore.phrasing import number, percent, quoted
from evalcore.policy.families import Abstaining
from evalcore.stats.classes.averages import MEANINGS
from evalcore.stats.classes.multiclass import Confusion, worst_classes
from evalcore.stats.intervals import Estimates
from evalcore.topics.groups.segments import SMALL_GROUP
from evalcore.topics.registry import section
from evalcore.topics.wording import chosen_how, in_brief, titled

Leaning = Literal["even", "overpredicted", "missed"]
_MOST_DRAWN, _MOST_CONFUSIONS = 10, 8
MOST_IN_MATRIX = 20
_MOST_LISTED = 300
_LEANINGS = {"even": "", "overpredicted": ", predicted too often", "missed": ", often missed"}
_PER_CLASS = ("support", "precision", "recall", "f1", "roc_auc", "average_precision")


@dataclass(frozen=True)
class Fix:
    name: str
    leaning: Leaning
    partner: str | None = None  # the class that most of its errors are shared with


def fix_first(classes: dict[str, Estimates], matrix: Confusion | None = None) -> list[Fix]:
    """Three at most, and never all of them. The two ends of one confusion are one thing to fix."""
    fixes: list[Fix] = []
    for name in _failing(classes):
        named = {end for fix in fixes for end in (fix.name, fix.partner)}
        if name in named or len(fixes) == 3:
            continue
        partner, is_source = _partner(matrix, name) if matrix else (None, True)
        mutual = matrix and partner in classes and _partner(matrix, partner)[0] == name
        if partner in named:
            partner = None
        elif partner and mutual and not is_source:
            name, partner = partner, name
        fixes.append(Fix(name, _leaning(classes[name]), partner))
    return fixes[: min(max(len(classes) - 1, 1), 3)]


def _failing(classes: dict[str, Estimates]) -> list[str]:
    """The worst first."""
    scores = {
        name: figures["f1"].value for name, figures in classes.items() if figures["f1"].defined
    }
    failing = [name for name in worst_classes(classes) if scores.get(name, 1) < 1]
    if not failing:
        return []
    # The order is by the top of each interval, which may pass over the lowest F1 of all.
    lowest = min(
        (n for n in failing if classes[n]["support"].value >= 10),
        key=scores.__getitem__,
        default=failing[0],
    )
    if lowest not in failing[:3]:
        failing.insert(2, lowest)
    least = min((1 - scores[lowest]) / 3, 0.05)  # with fewer errors, a class is healthy beside it
    return [name for name in failing if 1 - scores[name] >= least]


def _partner(matrix: Confusion, name: str) -> tuple[str | None, bool]:
    """And whether this class is taken for that one more often than the other way round."""
    code, wrong = matrix.classes.index(name), matrix.actual != matrix.predicted
    given, taken = (
        np.bincount(
            other[wrong & (side == code)], matrix.mass[wrong & (side == code)], len(matrix.classes)
        )
        for side, other in ((matrix.actual, matrix.predicted), (matrix.predicted, matrix.actual))
    )
    most = int((given + taken).argmax())
    if (given + taken)[most] <= 0.5 * (given + taken).sum():
        return None, True
    return matrix.classes[most], bool(given[most] >= taken[most])


def _leaning(estimates: Estimates) -> Leaning:
    gap = estimates["recall"].value - estimates["precision"].value
    if abs(gap) < 0.1:
        return "even"
    return "overpredicted" if gap > 0 else "missed"


@section(4, "confusions")
def matrix_section(evaluation: Evaluation) -> Section:
    """The first page's picture, unless there is a threshold to move."""
    subset = evaluation.reported
    matrix = subset.confusion(evaluation.first_model)
    whole = len(matrix.classes) <= MOST_IN_MATRIX
    shown = matrix.by_name() if whole else matrix.most_confused(MOST_IN_MATRIX)
    title = (
        "Confusion matrix"
        if whole
        else f"Confusion matrix of the {MOST_IN_MATRIX} most confused classes"
    )
    draw = partial(groups.confusion_matrix, matrix, shown, "counts", subset.count)
    blocks = [chart(title, draw, evaluation.scope(subset))]
    return Section(
        "Which class is taken for which", blocks, shown="folded" if evaluation.acting else "first"
    )


@section(15, "confusions")
def fix_section(evaluation: Evaluation) -> Section:
    subset, model = (
        evaluation.reported,
        evaluation.of_model(evaluation.reported, evaluation.first_model),
    )
    matrix = subset.confusion(model.name)
    blocks: list[Block] = [worst(model), confusions(subset, model.name)]
    if len(matrix.classes) <= 8:
        shown = matrix.by_name()
        names = [matrix.classes[code] for code in shown]
        rows = [
            [name, *map(subset.count, row)]
            for name, row in zip(names, matrix.dense(shown).tolist(), strict=True)
        ]
        blocks.append(Grid(["Actual, by predicted", *names], rows))
    first = phrasing.names(fix.name for fix in fix_first(model.without_abstaining.classes, matrix))
    title = titled("What to fix next", subset)
    return Section(title, scoped(blocks, evaluation.scope(subset)), first or "nothing")


@section(14, "classes")
def each_class_section(evaluation: Evaluation) -> Section:
    subset, models = evaluation.reported, evaluation.deciding_first(evaluation.models)
    blocks: list[Block] = []
    for model in models:
        blocks += heading_for(model, models)
        blocks.append(each_class(evaluation, subset, model, _MOST_LISTED // len(models)))
    classes = evaluation.of_model(subset, models[0]).results().classes
    weakest = "".join(f"{quoted(name)} is the weakest" for name in worst_classes(classes)[:1])
    title = f"Results for each {evaluation.class_noun[0]}"
    return Section(titled(title, subset), blocks, weakest, "asked")


@section(40, "classes")
def overall_section(evaluation: Evaluation) -> Section:
    subset, models = evaluation.reported, evaluation.deciding_first(evaluation.models)
    blocks: list[Block] = []
    for model in models:
        blocks += [*heading_for(model, models), *overall(evaluation.of_model(subset, model))]
    figures = evaluation.of_model(subset, models[0]).results().overall
    return Section(
        titled("Overall figures", subset), blocks, in_brief(figures, ("mcc", "hamming_loss"))
    )


def worst(model: ModelResults) -> Charts:
    results = model.without_abstaining
    support = {
        name: results.classes[name]["support"].value
        for name in worst_classes(results.classes)[:_MOST_DRAWN]
    }
    names = {
        name: f"{name} ({model.subset.counted(rows, 'row')})" for name, rows in support.items()
    }
    estimates = {label: results.classes[name]["f1"] for name, label in names.items()}
    small = [names[name] for name, rows in support.items() if rows < SMALL_GROUP]
    macro = results.averages["macro"]["f1"].value
    return chart(
        f"The weakest {model.class_noun[1]}",
        lambda: groups.dots_and_intervals(estimates, "F1", (macro, "macro F1"), small),
        model.scope(),
    )


def confusions(subset: Subset, model: str) -> Grid:
    matrix = subset.confusion(model)
    cells = matrix.mistakes()[:_MOST_CONFUSIONS]
    rows = [
        [
            matrix.classes[matrix.actual[cell]],
            matrix.classes[matrix.predicted[cell]],
            subset.count(float(matrix.mass[cell])),
            percent(share),
        ]
        for cell, share in zip(cells, matrix.share_of_class(cells).tolist(), strict=True)
    ]
    return Grid(["Actual class", "Predicted as", "Rows", "Share of the class"], rows)


def overall(model: ModelResults) -> list[Block]:
    results = model.results()
    scope = model.scope(answered=True)
    of_abstaining = {"threshold", *Abstaining.metrics} - {"accuracy"}  # they have their own table
    shown = [metric for metric in results.overall if metric not in of_abstaining]
    blocks = scoped([metrics_down({"Value": results.overall}, shown)], scope)
    if not results.averages:
        return blocks
    means = metrics_across(
        "Average",
        {name.capitalize().replace("_", ", "): mean for name, mean in results.averages.items()},
        _PER_CLASS[1:],
    )
    rows = [
        [*row, ("", MEANINGS[name])] for row, name in zip(means.rows, results.averages, strict=True)
    ]
    micro = (
        "With one class in each row, every mistake is one false alarm and one miss, so micro "
        "precision, recall and F1 all equal accuracy."
        if model.name in model.subset.classifiers
        else "With several labels in a row, micro F1 is no longer accuracy."
    )
    if (classifier := model.subset.classifiers.get(model.name)) and classifier.ignored:
        micro = f"{phrasing.names(sorted(classifier.ignored))} is in no average."
    return [
        *blocks,
        Grid(
            [*means.header, "Meaning"],
            rows,
            f"{micro} {means.note}",
            explained=True,
            scope=scope,
        ),
    ]


def each_class(
    evaluation: Evaluation, subset: Subset, model: str, most: int, only: list[str] | None = None
) -> Grid:
    classes = evaluation.of_model(subset, model).results().classes
    names = [name for name in only or classes if name in classes]
    cut = len(names) > most
    names = worst_classes(classes)[:most] if cut else names
    grid = metrics_across(
        evaluation.class_noun[0].capitalize(),
        {name: classes[name] for name in names},
        ("threshold", *_PER_CLASS),
    )
    grid = replace(grid, scope=evaluation.of_model(subset, model).scope(answered=True))
    if any("threshold" in classes[name] for name in names):
        how = {chosen_how(evaluation, name): None for name in names}
        grid = replace(grid, note=f"Each threshold is {'; or '.join(how)}. {grid.note}")
    return (
        replace(
            grid, note=f"The worst {most} of {len(classes):,}; the JSON report has all. {grid.note}"
        )
        if cut
        else grid
    )


def overview(evaluation: Evaluation, subset: Subset, model: str) -> str:
    results = evaluation.of_model(subset, model).without_abstaining
    overall = {metric: percent(estimate.value) for metric, estimate in results.overall.items()}
    micro, macro = (number(results.averages[a]["f1"].value) for a in ("micro", "macro"))
    if "labels" in evaluation.traits:
        return (
            f"Each of {rows_of(subset)} can have any of {len(results.classes):,} labels. Every "
            f"label is right in {overall['subset_accuracy']} of the rows. Micro F1 is {micro} "
            f"and macro F1 is {macro}."
        )
    sorts = f"{quoted(model) if len(evaluation.models) > 1 else 'the model'} sorts"
    if evaluation.of_model(subset, model).answered is not subset:
        sorts = f"Made to answer every row, {sorts}"
    return (
        f"{phrasing.capital(sorts)} {rows_of(subset)} into {len(results.classes):,} classes, with "
        f"accuracy {overall['accuracy']} (majority baseline {overall['majority_accuracy']}) and "
        f"macro F1 {macro}."
    )


def high_or_low(model: ModelResults, who: str) -> list[str]:
    bias = model.without_abstaining.overall.get("grade_bias")
    if bias is None or bias.low is None or bias.high is None:
        return []
    lean = "neither clearly high nor low"
    if bias.excludes(0):
        lean = f"clearly {'high' if bias.value > 0 else 'low'}"
    others = (
        "the raters' mean grade"
        if model.subset.source.columns.truth == (MAJORITY,)
        else "the truth"
    )
    return [f"Against {others}, {who} grades {lean}."]


def to_fix(model: ModelResults) -> str:
    classes = model.without_abstaining.classes
    first = fix_first(
        classes,
        model.subset.confusion(model.name) if model.name in model.subset.classifiers else None,
    )
    if not first:
        return f"No {model.class_noun[0]} has a mistake to fix."
    if model.name not in model.subset.classifiers:
        return f"Fix first: {phrasing.names(fix.name for fix in first)}."
    matrix = model.subset.confusion(model.name)
    cell, before = (
        matrix.mistakes()[0],
        ", before abstaining" * (model.answered is not model.subset),
    )
    actual, predicted = (quoted(matrix.classes[c[cell]]) for c in (matrix.actual, matrix.predicted))
    text = (
        f"{quoted(fix.name)} (F1 {number(classes[fix.name]['f1'].value)}"
        + (
            f", mostly confused with {quoted(fix.partner)})"
            if fix.partner
            else f"{_LEANINGS[fix.leaning]})"
        )
        for fix in first
    )
    return (
        f"Fix first{before}: {phrasing.listed(text)}. The commonest mistake is {actual} "
        f"predicted as {predicted} ({model.subset.counted(float(matrix.mass[cell]), 'row')})."
    )
