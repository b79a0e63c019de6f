"""Cross-validation: each fold judged by the policy that the other folds would choose."""

from dataclasses import dataclass, replace

import numpy as np

from evalcore.caching import cached
from evalcore.columns.predictions import groupings
from evalcore.errors import InputError
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.gates.checks import Check, constraint_checks
from evalcore.evaluation.rows.derived import refitted
from evalcore.evaluation.rows.subset import Subset
from evalcore.policy.operating_point import OperatingPoint

POOLED = "cross_validated"


@dataclass(frozen=True, eq=False)
class Folds:
    rows: dict[str, Subset]
    judges: dict[str, Evaluation]  # with the policies for that fold, fixed
    refusals: dict[str, str]  # why the other folds could choose none
    pooled: dict[str, OperatingPoint]  # for each subject, if every fold was judged

    def spread(self, name: str, metric: str) -> tuple[float, float] | None:
        """The mean over the folds, and their standard deviation."""
        figures = (judge.of(self.rows[fold], name).headline for fold, judge in self.judges.items())
        values = [fold[metric].value for fold in figures if metric in fold and fold[metric].defined]
        return (float(np.mean(values)), float(np.std(values, ddof=1))) if len(values) > 1 else None


@cached()
def folds(evaluation: Evaluation) -> Folds | None:
    column, whole = evaluation.dataset.columns.fold, evaluation.choosing
    if not column:
        return None
    grouping, parts = whole.grouping(column, groupings.by_value), evaluation.fold_rows
    if not (evaluation.settings.has_goal or evaluation.settings.lower_subject_to):
        return Folds(parts, dict.fromkeys(parts, evaluation), {}, {})
    judges, refusals = {}, {}
    zones = {name: np.zeros(whole.predictions.length) for name in evaluation.choices}
    parts, refits = dict(parts), evaluation.dataset.maps and not evaluation.settings.calibration_map
    for fold in parts:
        rows, scored = np.flatnonzero(grouping.codes != grouping.labels.index(fold)), whole
        try:
            if refits and evaluation.dataset.underived:  # or the map would have seen this fold
                scored = refitted(evaluation.dataset.underived, evaluation.settings, rows)
                parts[fold] = scored.part(grouping.rows[fold])
            others = scored.part(rows)
            request = evaluation.request.without_goal().holding(*evaluation.policies_from(others))
        except InputError as error:
            refusals[fold] = error.message
            continue
        judges[fold] = replace(evaluation.asked(request), saved=None)
        for name, decided in zones.items():
            decided[grouping.rows[fold]] = judges[fold].of(parts[fold], name).point.zones
    pooled = {
        name: replace(evaluation.of(whole, name).point, decided=decided)
        for name, decided in ({} if refusals else zones).items()
    }
    return Folds(parts, judges, refusals, pooled)


def pooled_checks(evaluation: Evaluation, name: str) -> list[Check]:
    crossed, (rules, size) = folds(evaluation), evaluation.constraints(name)
    return (
        constraint_checks(
            rules, crossed.pooled[name].at_prevalence(evaluation.settings.prevalence), size
        )
        if crossed and crossed.pooled
        else []
    )


def clusters_in_several(evaluation: Evaluation) -> int:
    column, whole = evaluation.dataset.columns.fold, evaluation.choosing
    clusters = whole.predictions.design.cluster
    if not column or clusters is None:
        return 0
    codes, any_fold = whole.grouping(column, groupings.by_value).codes, np.zeros(clusters.max() + 1)
    any_fold[clusters] = codes
    return len(np.unique(clusters[any_fold[clusters] != codes]))
