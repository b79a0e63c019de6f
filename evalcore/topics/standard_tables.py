"""The usual tables of a diagnostic study, a credit validation and a fairness audit."""

from dataclasses import replace
from functools import partial

from evalcore import phrasing
from evalcore.blocks import (
    Block,
    Cell,
    Grid,
    Section,
    Text,
    chart,
    figure_cell,
    metrics_across,
    metrics_down,
    scoped,
)
from evalcore.charts import curves, groups
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.model_results import Subject
from evalcore.evaluation.standard_tables import group_ratios, on_all_rows, ratios_to_the_extreme
from evalcore.policy.policy import Policies
from evalcore.stats import ratios
from evalcore.stats.intervals import Estimates
from evalcore.stats.metrics import METRICS
from evalcore.topics.groups.segments import of_every_row
from evalcore.topics.headline import key_figures
from evalcore.topics.registry import APPENDIX, section
from evalcore.topics.wording import NOT_FLAGGED, titled

DIAGNOSTIC = (
    "tp",
    "fp",
    "fn",
    "tn",
    "recall",
    "specificity",
    "precision",
    "npv",
    "lr_positive",
    "lr_negative",
    "diagnostic_odds_ratio",
)
_RATES_AND_RATIOS = (
    *("flagged_share", "selection_ratio"),
    *("recall", "recall_ratio"),
    *("fpr", "fpr_ratio"),
)
_RATIOS = _RATES_AND_RATIOS[1::2]
_FEW = 30  # rows in a group


@section(APPENDIX + 1, "one_class")
def tables(evaluation: Evaluation) -> Section:
    subset, name = evaluation.reported, evaluation.first_model
    blocks = [
        Text("Diagnostic accuracy", "heading"),
        diagnostic(evaluation.of(subset, name), evaluation.pins),
    ]
    if credit := separation(evaluation.of(subset, name)):
        blocks += [Text("KS, Gini and deciles", "heading"), *credit]
    return Section(titled(f"Standard tables for {name}", subset), blocks)


def diagnostic(model: Subject, pins: Policies) -> Block:
    """At the threshold in force, and at each pinned one."""
    policies = dict.fromkeys([model.point.policy, *(p for p in pins if p.score.name == model.name)])
    columns: dict[str, Estimates] = {}
    restated = []
    for policy in policies:
        point = model.point_at(policy)
        title = f"{'Pinned' if columns else 'In force'}: {policy.brief} (95% CI)"
        columns[title] = point.estimates | ratios.likelihood_ratios(point.tally.cells(point.cut))
        restated.append(point.restated(model.settings.prevalence))
    grid = replace(
        metrics_down(columns, DIAGNOSTIC, meanings=False),
        note=NOT_FLAGGED if any(policy.reviews for policy in policies) else "",
        scope=model.scope(),
    )
    if not model.settings.prevalence:
        return grid
    where = f"at a prevalence of {phrasing.percent(model.settings.prevalence)}"
    rows: list[list[Cell]] = [
        [f"{METRICS[m].full_label} {where}", *(figure_cell(m, each[m]) for each in restated)]
        for m in ("precision", "npv")
    ]
    return replace(grid, rows=[*grid.rows, *rows])


def separation(model: Subject) -> list[Block]:
    analysis, most = model.analysis, model.settings.max_fpr
    if not analysis.deciles:
        return []
    shown = ("flagged", "tp", "precision", "lift", "cumulative_gain")
    rows: list[list[Cell]] = [
        [
            decile,
            phrasing.threshold(analysis.raw(figures["threshold"].value))
            if decile != "10"
            else "the rest",
            *(figure_cell(m, figures[m]) for m in shown),
        ]
        for decile, figures in analysis.deciles.items()
    ]
    header = [
        "Decile",
        "Scores from" if analysis.detector.sign > 0 else "Scores up to",
        "Weight" if analysis.sweep.weighted else "Rows",
        "Positives",
        "Positive rate",
        "Lift",
        "Cumulative gain",
    ]
    blocks: list[Block] = [
        key_figures(analysis.separating(most), ("ks", "gini", "partial_auc")),
        *([Text(f"The partial AUC is up to an FPR of {most:g}.", "aside")] if most else []),
        Grid(header, rows),
        chart("Kolmogorov-Smirnov plot", partial(curves.ks, analysis)),
    ]
    return scoped(blocks, model.scope())


@section(61, "one_class")
def ratios_section(evaluation: Evaluation) -> Section:
    subset, name = evaluation.reported, evaluation.first_model
    blocks = [
        b
        for column in evaluation.settings.segmented_by
        for b in between_groups(evaluation.of(subset, name), column)
    ]
    return Section(titled("Ratios between groups", subset), blocks, shown="asked")


def between_groups(model: Subject, column: str) -> list[Block]:
    reference, table = group_ratios(model, column)
    if not table:
        return []
    sizes = {group: part.predictions.cases for group, part in model.subset.segments(column).items()}
    every, segments = on_all_rows(model, column), model.segments(column)
    sizes = dict.fromkeys(every, 0) | sizes
    noun = "with a truth" if every else "rows"
    labels = {
        g: f"{g} (only {sizes[g]} {noun}: too few to tell)" if sizes[g] < _FEW else g for g in table
    }
    labels = {reference: f"{reference} (reference)"} | labels
    figures = {
        label: (segments[group].point.estimates if group in segments else {})
        | (every[group].figures if every else {})
        | table.get(group, {})
        for group, label in labels.items()
    }
    largest = sorted(table, key=lambda group: -sizes[group])[:12]
    shown = {
        f"{g}: {METRICS[m].phrase}": (g, table[g][m])
        for g in largest
        for m in _RATIOS
        if m in table[g]
    }
    dots = {label: ratio for label, (_, ratio) in shown.items() if ratio.defined}
    small = [label for label, (group, _) in shown.items() if sizes[group] < _FEW]
    draw = partial(groups.dots_and_intervals, dots, "Ratio", (1.0, "equal"), small)
    blocks: list[Block] = [
        Text(
            f"By {phrasing.quoted(column)}, against the reference group "
            f"{phrasing.quoted(reference)}. A ratio of 1 means equal rates."
            f"{of_every_row(segments.values())}"
        ),
        replace(
            metrics_across("Group", figures, _RATES_AND_RATIOS),
            note=_lowest_over_highest(model, column),
        ),
        *([chart(f"Ratios to {phrasing.shortened(reference, 30)}", draw)] if dots else []),
    ]
    return scoped(blocks, model.scope())


def _lowest_over_highest(model: Subject, column: str) -> str:
    sentences = []
    for ratio, rate in ratios.RATES.items():
        highest, each = ratios_to_the_extreme(model, column, ratio, True)
        lowest = min((group for group in each if each[group].defined), key=lambda g: each[g].value)
        pair = f"{phrasing.quoted(lowest)} over {phrasing.quoted(highest)}"
        pair = "the same in all" if lowest == highest else pair
        sentences.append(f"{METRICS[rate].phrase} {phrasing.number(each[lowest].value)} ({pair})")
    return f"The lowest group's rate over the highest's: {'; '.join(sentences)}."
