"""The one tidy table of results."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from evalcore.caching import cached
from evalcore.columns.joins.raters import CONSENSUS
from evalcore.evaluation.comparison.differences import differences, restated_differences
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.folds import POOLED, folds
from evalcore.evaluation.monitoring.all_rows import ALL_ROWS, COUNTED
from evalcore.evaluation.monitoring.group_drift import (
    GroupDrift,
    by_period,
    by_segment,
    counted_in_groups,
)
from evalcore.evaluation.rows.subset import Subset
from evalcore.evaluation.standard_tables import group_ratios, standard_figures
from evalcore.stats.bounds import UNKNOWN
from evalcore.stats.intervals import Estimate, Estimates
from evalcore.stats.metrics import METRICS
from evalcore.stats.ratios import SELECTION

KEYS = (
    "model",
    "split",
    "by",
    "segment",
    "fold",
    "period",
    "decile",
    "class",
    "average",
    "prevalence",
    "versus",
    "metric",
    "value",
    "low",
    "high",
    "method",
    "p_value",
    "p_adjusted",
    "reason",
)
PARTIAL = frozenset(
    {"segment", "fold", "period", "decile", "versus", "prevalence"}
)  # no overall row has these
_MOST_SEGMENT_CLASSES = 2000  # past this, segments get no rows for single classes


@dataclass(frozen=True)
class Row:
    metric: str
    estimate: Estimate
    about: dict[str, Any] = field(default_factory=dict)

    def as_dict(self) -> dict[str, Any]:
        values = self.about | {"metric": self.metric} | vars(self.estimate)
        values["value"] = self.estimate.value if self.estimate.defined else None
        if (
            self.estimate.defined
            and METRICS[self.metric].kind == "amount"
            and values["value"] % 1 == 0
        ):
            values["value"] = int(values["value"])
        return {key: values[key] for key in KEYS if values.get(key) is not None or key == "value"}


def _each(estimates: Estimates, about: dict[str, Any]) -> Iterator[Row]:
    return (Row(metric, estimate, about) for metric, estimate in estimates.items())


@cached()
def rows(evaluation: Evaluation) -> list[Row]:
    every = [*_of_all_rows(evaluation), *_of_all_rows_by_group(evaluation)]
    return _labelled(evaluation) + every if evaluation.has_truth else every


def overall(evaluation: Evaluation, model: str) -> dict[str, float]:
    """One model's measured figures on the judged rows, as the report's first page and its gates
    have them: at the prevalence in use, if one is given."""
    split = evaluation.judged_split if evaluation.has_truth else ALL_ROWS
    own = [
        row
        for row in rows(evaluation)
        if (row.about.get("model"), row.about.get("split")) == (model, split)
        and row.about.keys().isdisjoint({*PARTIAL, "class"} - {"prevalence"})
        and row.estimate.method != "estimated"
    ]
    averaged = {row.metric for row in own if "average" in row.about}
    figures = {
        "_".join(filter(None, [row.metric, row.about.get("average")])): row.estimate
        for row in sorted(own, key=lambda row: "prevalence" in row.about)
        if "average" in row.about or row.metric not in averaged
    }
    if every := evaluation.all_rows.get(model):
        figures |= every.policy.described()
    return {name: float(e.value) for name, e in figures.items() if math.isfinite(e.value)}


def _of_all_rows(evaluation: Evaluation) -> Iterator[Row]:
    for name, every in evaluation.all_rows.items():
        about = evaluation.about(name) | {"split": ALL_ROWS}
        yield from _each(every.figures | evaluation.estimated(name), about)


def _of_all_rows_by_group(evaluation: Evaluation) -> Iterator[Row]:
    for name in counted_in_groups(evaluation):
        about = evaluation.about(name) | {"split": ALL_ROWS}
        for column in evaluation.settings.segmented_by:
            by = about | {"by": evaluation.scored.grouping(column, None).column}
            for segment, group in by_segment(evaluation, name, column).items():
                yield from _each(_not_given_yet(evaluation, group), by | {"segment": segment})
        for period, group in by_period(evaluation, name).items():
            yield from _each(_not_given_yet(evaluation, group), about | {"period": period})


def _not_given_yet(evaluation: Evaluation, group: GroupDrift) -> Estimates:
    """Where every row has a truth, only the drift is new."""
    if evaluation.scored.share_unlabelled:
        return group.figures
    return {metric: e for metric, e in group.figures.items() if metric not in COUNTED}


def _labelled(evaluation: Evaluation) -> list[Row]:
    table: list[Row] = []
    for subset in evaluation.subsets:
        split = {"split": subset.name}
        table += [*_model_rows(evaluation, subset, split), *_extra_rows(evaluation, subset, split)]
        for column in evaluation.settings.segmented_by:
            by = split | {"by": subset.grouping(column).column}
            table += _of_parts(evaluation, subset.segments(column), by, "segment")
            for name in evaluation.choices if "one_class" in evaluation.traits else ():
                for group, figures in group_ratios(evaluation.of(subset, name), column)[1].items():
                    if evaluation.has_unknown:
                        figures = {m: e if m == SELECTION else UNKNOWN for m, e in figures.items()}
                    table += _each(figures, by | {"segment": group, "model": name})
        if CONSENSUS in subset.source.table.names:
            by = split | {"by": CONSENSUS}
            table += _of_parts(evaluation, subset.segments(CONSENSUS), by, "segment")
        table += _of_parts(evaluation, evaluation.periods(subset), split, "period")
    if crossed := folds(evaluation):
        for fold, judge in crossed.judges.items():
            where = {"split": evaluation.choosing.name, "fold": fold}
            table += _model_rows(judge, crossed.rows[fold], where)
        for name in crossed.pooled:
            about, prevalence = (
                evaluation.about(name) | {"split": POOLED},
                evaluation.settings.prevalence,
            )
            table += _each(crossed.pooled[name].estimates, about)
            table += _each(
                crossed.pooled[name].restated(prevalence), about | {"prevalence": prevalence}
            )
    return table


def _of_parts(
    evaluation: Evaluation, parts: dict[str, Subset], where: dict[str, Any], key: str
) -> Iterator[Row]:
    brief = len(parts) * len(evaluation.choosing.source.class_counts) > _MOST_SEGMENT_CLASSES
    for name, part in parts.items():
        yield from _model_rows(evaluation, part, where | {key: name}, brief)
        for (model, versus), gaps in (
            differences(evaluation, part).items() if evaluation.baseline else ()
        ):
            yield from _each(gaps, where | {key: name, "model": model, "versus": versus})


def _model_rows(
    evaluation: Evaluation, subset: Subset, where: dict[str, Any], brief: bool = False
) -> Iterator[Row]:
    for model in evaluation.models:
        about, results = where | {"model": model}, evaluation.of_model(subset, model).results(brief)
        yield from _each(results.overall, about)
        for average, estimates in results.averages.items():
            yield from _each(estimates, about | {"average": average})
        for name, estimates in (
            () if brief else (*results.by_policy.items(), *results.classes.items())
        ):
            yield from _each(estimates, about | {"class": name})
    if prevalence := evaluation.settings.prevalence:
        for name in subset.analyses:
            about = where | evaluation.about(name) | {"prevalence": prevalence}
            yield from _each(evaluation.of(subset, name).restated, about)
        for (model, versus), gaps in restated_differences(evaluation, subset).items():
            about = where | {"model": model, "versus": versus, "prevalence": prevalence}
            yield from _each(gaps, about)


def _extra_rows(evaluation: Evaluation, subset: Subset, split: dict[str, Any]) -> Iterator[Row]:
    """What is given for whole subsets only."""
    if evaluation.has_unknown:
        return
    shown = evaluation.calibration_metrics
    for name, analysis in subset.analyses.items():
        about = split | evaluation.about(name)
        yield from _each({m: e for m, e in analysis.calibration.items() if m in shown}, about)
        if "one_class" in evaluation.traits:
            yield from _each(standard_figures(evaluation.of(subset, name)), about)
            for decile, figures in analysis.deciles.items():
                yield from _each(
                    {m: figures[m] for m in ("lift", "cumulative_gain")}, about | {"decile": decile}
                )
    for (model, versus), estimates in differences(evaluation, subset).items():
        about = split | {"model": model, "versus": versus}
        yield from _each(estimates, about)
        if evaluation.baseline:
            for name, gaps in evaluation.differences_by_class(subset, (model, versus)).items():
                yield from _each(gaps, about | {"class": name})
