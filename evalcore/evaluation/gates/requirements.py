"""Requirements on the table of results, which decide the command's exit status."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import replace

from evalcore import phrasing
from evalcore.caching import cached
from evalcore.errors import InputError
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.gates.checks import Check
from evalcore.evaluation.gates.targets import (
    groups_named,
    names_a_group,
    parts_named,
)
from evalcore.evaluation.monitoring.all_rows import ALL_ROWS, COUNTED, AllRows
from evalcore.evaluation.monitoring.group_drift import PSI, drift_index
from evalcore.evaluation.reference_group import is_named, reference_group
from evalcore.evaluation.results import Row, rows
from evalcore.evaluation.standard_tables import ITSELF, ratios_to_the_extreme
from evalcore.io.cells.labels import key_of
from evalcore.stats.intervals import Estimate, undefined
from evalcore.stats.metrics import METRICS
from evalcore.stats.paired import FLIPS
from evalcore.stats.ratios import RATES, SELECTION
from evalcore.stats.tally import AT_ANY_PREVALENCE
from evalcore.stats.thresholds.constraints import Constraint, parse_gate

_NOT_YET = undefined("the rows have no truth yet, and an estimate never passes")


@cached()
def gates(evaluation: Evaluation) -> list[Check]:
    """Each requirement must hold for every candidate, on the test rows if there are any."""
    settings = evaluation.settings
    asked = [(parse_gate(text), False) for text in settings.require]
    asked += [(parse_gate(text), True) for text in settings.require_interval]
    if any(constraint.relative for constraint, _ in asked) and not evaluation.baseline:
        raise InputError(
            "A gate is set against the baseline, and none is named.", "--baseline NAME"
        )
    return [
        replace(check, whole_interval=whole)
        for constraint, whole in asked
        for check in _checks(evaluation, constraint, whole)
    ]


def _checks(evaluation: Evaluation, constraint: Constraint, whole_interval: bool) -> list[Check]:
    counted = [] if constraint.relative else _on_all_rows(evaluation, constraint.metric.name)
    is_drift = constraint.metric is PSI and counted
    if not (evaluation.has_truth or is_drift or names_a_group(constraint, counted)):
        return _before_labels(evaluation.all_rows, constraint)
    table = _as_it_is_read(evaluation, constraint, counted)
    groups, rest = groups_named(evaluation, constraint, table)
    absent, checks = undefined("this model has no such result"), []
    for where, group in groups.items():
        values = {
            r.about["model"]: r.estimate for r in parts_named(replace(constraint, of=rest), group)
        }
        checks += [
            Check(m, constraint, values.get(m, absent), where=where) for m in evaluation.candidates
        ]
    if whole_interval and all(c.estimate.defined and c.estimate.low is None for c in checks):
        raise InputError(
            f"Here {constraint.metric.phrase} has no confidence interval. Require its value, "
            "or another metric.",
            "--require",
        )
    return checks


def _as_it_is_read(evaluation: Evaluation, constraint: Constraint, counted: list[Row]) -> list[Row]:
    table = _with(counted, _read_by(evaluation, constraint.metric.name))
    is_known = constraint.metric.name == SELECTION or not evaluation.has_unknown
    if constraint.metric.name in RATES and table and is_known:
        table = _with_the_reference_group(evaluation, constraint, table)
    table += _of_groups_without_a_figure(evaluation, table)
    if constraint.relative and constraint.metric.name in FLIPS:
        raise InputError(
            f"{constraint.metric.label} is counted against the baseline already. Give a plain "
            f"limit, as in {constraint.metric.name}{constraint.operator}5."
        )
    return _minus_the_baseline(evaluation, table) if constraint.relative else table


def _on_all_rows(evaluation: Evaluation, metric: str) -> list[Row]:
    """What is counted, and not estimated, in the place of the judged rows' figure."""
    if evaluation.settings.prevalence and evaluation.has_truth and metric in COUNTED:
        return []
    earlier = evaluation.saved.distributions if evaluation.saved and metric == PSI.name else {}
    drifts = [
        Row(
            metric,
            drift_index(then, evaluation.all_scores(name)),
            evaluation.about(name) | {"split": ALL_ROWS},
        )
        for name, then in earlier.items()
        if name in evaluation.choices
    ]
    return [
        replace(row, about=row.about | {"split": evaluation.judged_split})
        for row in (*drifts, *rows(evaluation))
        if (row.metric, row.about["split"]) == (metric, ALL_ROWS)
        and row.estimate.method != "estimated"
    ]


def _of_groups_without_a_figure(evaluation: Evaluation, table: list[Row]) -> list[Row]:
    """A group whose rows all lack a truth or a score fails a gate on every group."""
    scored, added = evaluation.scored, []
    each = [
        ({"by": g.column}, "segment", g)
        for g in (scored.grouping(c, None) for c in evaluation.settings.segmented_by)
    ]
    if dates := evaluation.dates_of(scored):
        each.append(({}, "period", dates))
    why = undefined("none of its rows has both a truth and a score")
    for by, key, grouping in each:
        where = by | {"split": evaluation.judged_split}
        own = [row for row in table if key in row.about and where.items() <= row.about.items()]
        given = {row.about[key] for row in own}
        like = [row for row in own if row.about[key] == own[0].about[key]]
        for group, size in grouping.sizes(scored.design.mass).items():
            if size and group not in given:
                added += [Row(row.metric, why, row.about | {key: group}) for row in like]
    return added


def _with(first: list[Row], others: list[Row]) -> list[Row]:
    """Where both have a figure, at any prevalence, it is the first's."""

    def place(row: Row) -> frozenset[tuple[str, object]]:
        return frozenset(item for item in row.about.items() if item[0] != "prevalence")

    taken = set(map(place, first))
    return first + [row for row in others if place(row) not in taken]


def _with_the_reference_group(
    evaluation: Evaluation, constraint: Constraint, table: list[Row]
) -> list[Row]:
    """A group that is the reference only for being the largest is checked too. It is set against
    the group at the far end, and under a * so are all the others."""
    subset, ratio, added = evaluation.reported, constraint.metric.name, {}
    for column, name in itertools.product(evaluation.settings.segmented_by, evaluation.subjects):
        reference = reference_group(evaluation.settings, subset, column)
        each = {reference: ITSELF}
        if not is_named(evaluation.settings, column):
            highest = constraint.direction > 0
            _, each = ratios_to_the_extreme(evaluation.of(subset, name), column, ratio, highest)
            each = each if "*" in (constraint.of or "") else {reference: each[reference]}
        about = {"split": subset.name, "by": subset.grouping(column).column, "model": name}
        for group, estimate in each.items():
            added[frozenset((about | {"segment": group}).items())] = estimate
    kept = [row for row in table if frozenset(row.about.items()) not in added]
    return kept + [Row(ratio, estimate, dict(about)) for about, estimate in added.items()]


def _minus_the_baseline(evaluation: Evaluation, table: list[Row]) -> list[Row]:
    """With the paired interval wherever there is one."""

    def place(row: Row, model: str | None) -> tuple[object, ...]:
        about = {key: value for key, value in row.about.items() if key not in ("model", "versus")}
        return model, row.metric, frozenset(about.items())

    own = {place(row, row.about["model"]): row.estimate for row in table}
    paired = {
        place(r, r.about["model"]): r.estimate for r in rows(evaluation) if "versus" in r.about
    }
    lacking = undefined("it is undefined for the baseline or the candidate")

    def gap(row: Row) -> Estimate:
        value = row.estimate.value - own.get(place(row, evaluation.baseline), lacking).value
        plain = lacking if math.isnan(value) else Estimate(value)
        return paired.get(place(row, row.about["model"]), plain)

    return [replace(row, estimate=gap(row)) for row in table]


def _read_by(evaluation: Evaluation, metric: str) -> list[Row]:
    """The rows of this metric, at the prevalence in use if one is given."""
    table = [
        row
        for row in rows(evaluation)
        if row.metric == metric and row.about["split"] != ALL_ROWS
        if "versus" not in row.about or metric in FLIPS
    ]
    if not table or not evaluation.settings.prevalence or metric in AT_ANY_PREVALENCE:
        return table
    if restated := [row for row in table if "prevalence" in row.about]:
        return restated
    raise InputError(
        f"{METRICS[metric].label} depends on the prevalence, and is not restated for another. "
        "Require it in a run without the other prevalence."
    )


def _before_labels(each: Mapping[str, AllRows], constraint: Constraint) -> list[Check]:
    named = [name for name in each if not constraint.of or key_of(constraint.of) == key_of(name)]
    if not named:
        return [Check(name, constraint, _NOT_YET) for name in each]
    metric = constraint.metric.name
    return [Check(name, constraint, each[name].figures.get(metric, _NOT_YET)) for name in named]


def failures(evaluation: Evaluation) -> list[str]:
    return [
        f"Requirement failed for {phrasing.quoted(gate.subject)}: {gate.requirement}, but it is "
        f"{gate.shown}{f': {gate.estimate.reason}' if gate.estimate.reason else ''}."
        for gate in gates(evaluation)
        if not gate.passed
    ]
