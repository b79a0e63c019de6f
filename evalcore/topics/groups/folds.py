"""Each fold, their spread, and the honest result of a threshold that was chosen on them."""

from collections.abc import Iterator
from dataclasses import replace

from evalcore import phrasing
from evalcore.blocks import Block, Cell, Section, Text, heading_for, metrics_across
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.folds import clusters_in_several, folds, pooled_checks
from evalcore.evaluation.scope import prevalence_of
from evalcore.findings import Finding
from evalcore.phrasing import number, quoted
from evalcore.topics.groups.segments import size_of
from evalcore.topics.registry import finds, section

_SHOWN = (
    "threshold",
    "precision",
    "recall",
    "f1",
    "coverage",
    "accuracy",
    "roc_auc",
    "average_precision",
)
FEW_CLUSTERS = 30


@section(35)
def folds_section(evaluation: Evaluation) -> Section:
    crossed = folds(evaluation)
    names = evaluation.deciding_first(evaluation.subjects) if crossed else []
    blocks = [
        b for name in names[:3] for b in (*heading_for(name, names), *each_fold(evaluation, name))
    ]
    return Section(f"Across the {len(crossed.rows) if crossed else 0:,} folds", blocks)


def honest_result(evaluation: Evaluation, name: str) -> list[str]:
    crossed = folds(evaluation)
    if crossed is None or name not in crossed.pooled:
        return []
    point = crossed.pooled[name].at_prevalence(evaluation.settings.prevalence)
    goal = evaluation.choices[name].goal
    shown = dict.fromkeys([*([goal.objective.name] if goal else []), *point.policy.trade])
    known = (point.policy.metrics[m] for m in shown if m in point.estimates)
    figures = phrasing.listed(f"{m.phrase} {m.text(point.estimates[m.name].value)}" for m in known)
    figures = ", ".join(filter(None, [figures, prevalence_of(evaluation.settings, restated=True)]))
    text = f"With each fold judged at the threshold chosen on the others, expect {figures}."
    return [" ".join([text, *(phrasing.capital(str(c)) for c in pooled_checks(evaluation, name))])]


def each_fold(evaluation: Evaluation, name: str) -> list[Block]:
    crossed = folds(evaluation)
    assert crossed is not None
    each = {fold: judge.of(crossed.rows[fold], name) for fold, judge in crossed.judges.items()}
    rows = {f"{fold} ({size_of(own)})": own.headline for fold, own in each.items()}
    present = [m for m in _SHOWN if any(m in fold for fold in rows.values())]
    if name in crossed.pooled:
        rows["Pooled"] = crossed.pooled[name].estimates
    grid = metrics_across("Fold", rows, present)
    spreads = (crossed.spread(name, metric) for metric in present)
    mean: list[Cell] = [
        "Mean",
        *((number(s[0]), f"SD {number(s[1])}") if s else "" for s in spreads),
    ]
    leads: list[Block] = [Text(text, "lead") for text in honest_result(evaluation, name)]
    scope = evaluation.of(evaluation.choosing, name).scope(answered=True)
    return [*leads, replace(grid, rows=[*grid.rows, mean], scope=scope)] if rows else leads


@finds(50)
def of_dependence(evaluation: Evaluation) -> Iterator[Finding]:
    column = quoted(evaluation.dataset.columns.cluster)
    counts = [
        s.clusters or 0 for s in evaluation.subsets if s.predictions.design.cluster is not None
    ]
    if counts and min(counts) < FEW_CLUSTERS:
        message = (
            f"Column {column} makes only {phrasing.counted(min(counts), 'cluster')}. With under "
            f"{FEW_CLUSTERS}, intervals, tests and guarantees are rough, and some can't be given."
        )
        yield Finding("few_clusters", message)
    if several := clusters_in_several(evaluation):
        message = (
            f"{phrasing.counted(several, 'value')} of {column} occur in several folds. That is as "
            "it "
            "should be in repeated cross-validation. Otherwise the model was tested on clusters "
            "that it was trained on, and looks better than it is."
        )
        yield Finding("clusters_leak", message)
    crossed = folds(evaluation)
    for fold, why in crossed.refusals.items() if crossed else ():
        message = f"There is no cross-validated result, because without fold {quoted(fold)}: {why}"
        yield Finding("fold_unmet", message, "threshold")
