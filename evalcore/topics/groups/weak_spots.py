"""The groups of rows in which a model fails, found without being asked."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from evalcore import phrasing
from evalcore.blocks import Block, Grid, Section, Text, heading_for
from evalcore.caching import cached
from evalcore.columns.predictions.features import MOST_COLUMNS, cut_up, may_be_quoted
from evalcore.columns.roles import context_columns
from evalcore.errors import InputError
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.model_results import ModelResults
from evalcore.evaluation.rows.subset import Subset
from evalcore.findings import Finding
from evalcore.phrasing import percent, quoted
from evalcore.stats import slices
from evalcore.stats.slices import Search, Slice
from evalcore.topics.registry import finds, section
from evalcore.topics.wording import titled, with_leads

FIGURES = ("Rows", "Errors", "Expected", "Adjusted p")


@cached(24)
def weak_spots(model: ModelResults) -> slices.Search:
    columns = model.subset.source.columns
    taken = {*columns.truth, *columns.outputs, *context_columns(columns)}
    features = _features(
        model.subset, tuple(n for n in model.subset.source.table.names if n not in taken)
    )
    return slices.search(features, *model.errors, model.subset.predictions.design)


def conditions(found: Slice, shown: Collection[str] | None = None) -> list[dict[str, Any]]:
    """The values of the columns that are not `shown` are withheld."""

    def told(feature: slices.Feature, place: int) -> dict[str, Any]:
        meaning = feature.meanings[place]
        is_open = shown is None or feature.name in shown or "missing" in meaning
        return meaning if is_open else {"withheld": True}

    return [{"column": feature.name} | told(feature, place) for feature, place in found.where]


def quotable(evaluation: Evaluation, search: Search) -> Collection[str] | None:
    """The columns whose values a report may hold."""
    if evaluation.settings.include_rows:
        return None
    named, table = set(map(str.casefold, evaluation.settings.by)), evaluation.reported.source.table
    return [
        feature.name
        for found in search.slices
        for feature, _ in found.where
        if feature.name.casefold() in named or may_be_quoted(table, feature.name, feature.meanings)
    ]


@cached(1)
def _features(subset: Subset, names: tuple[str, ...]) -> list[slices.Feature]:
    features: list[slices.Feature] = []
    table, rows = subset.source.table, subset.positions(np.arange(subset.predictions.length))
    for name in names:
        with suppress(InputError):  # with one row for each cluster, it may vary within one
            if len(features) < MOST_COLUMNS and (cut := cut_up(table, subset.source.find(name))):
                codes, sets, meanings = cut
                members = np.array(
                    [np.isin(np.arange(int(codes.max()) + 1), members) for members in sets], float
                )
                of_rows = (
                    codes
                    if len(rows) == len(codes) and not subset.source.merged_by
                    else codes[rows]
                )
                features.append(slices.Feature(name, of_rows, members, tuple(meanings)))
    return features


@section(58)
def weak_spots_section(evaluation: Evaluation) -> Section:
    subset, models = (
        evaluation.reported,
        evaluation.models if evaluation.settings.find_slices else [],
    )
    blocks: list[Block] = []
    for model in models:
        search = weak_spots(evaluation.of_model(subset, model))
        shown = quotable(evaluation, search)
        blocks += [*heading_for(model, models), Text(verdict(search, shown), "lead")]
        rows = [[describe_slice(found, shown), *figures(found)] for found in search.slices]
        scope = evaluation.scope(evaluation.reported)
        blocks.append(Grid(["Rows where", *FIGURES], rows, method(search), scope=scope))
    most = max((len(weak_spots(evaluation.of_model(subset, m)).slices) for m in models), default=0)
    brief = (
        f"{phrasing.counted(most, 'group stands', 'groups stand')} out"
        if most
        else "nothing stands out"
    )
    return Section(titled("Where it fails", subset), blocks, brief, "asked")


def figures(found: Slice) -> list[str]:
    return [
        phrasing.amount(found.rows),
        f"{phrasing.amount(found.errors)} ({phrasing.percent(found.errors / found.rows)})",
        f"{found.expected:,.1f} ({phrasing.percent(found.expected / found.rows)})",
        phrasing.p_value(found.p_adjusted),
    ]


def verdict(search: Search, shown: Collection[str] | None = None) -> str:
    if not search.columns:
        return (
            "There is no column to search. Export some beside the predictions, such as a region "
            "or an age."
        )
    if not search.errors:
        return "There are no errors to look for."
    if not search.slices:
        few = (
            f" With only {phrasing.counted(search.errors, 'error')}, a weak spot would have to be "
            "glaring."
            if search.errors < 50
            else ""
        )
        return (
            f"Nothing stands out: among so many groups, chance can explain the errors of each.{few}"
        )
    more = phrasing.counted(len(search.slices) - 1, "other group stands", "other groups stand")
    return describe_weak_spot(search.slices[0], shown) + (
        f" {more} out too." if len(search.slices) > 1 else ""
    )


def method(search: Search) -> str:
    return (
        f"{search.tried:,} groups were tried, by one or two of "
        f"{phrasing.names(search.columns, 12)}, and the "
        "p-values allow for that. Expected is the errors that as many rows of the same actual "
        "classes have overall."
        if search.tried
        else ""
    )


def describe_slice(found: Slice, shown: Collection[str] | None = None) -> str:
    def text(column: str, **rule: Any) -> str:
        said = {
            key: phrasing.exact(v) if isinstance(v, float) else quoted(v) for key, v in rule.items()
        }
        forms = {
            ("missing",): "is empty",
            ("withheld",): "has one particular value",
            ("equals",): "is {equals}",
            ("at_least",): "is {at_least} or more",
            ("below",): "is under {below}",
            ("at_least", "below"): "is from {at_least} to under {below}",
        }
        return f"{phrasing.shortened(column)} {forms[tuple(rule)].format(**said)}"

    return " and ".join(text(**condition) for condition in conditions(found, shown))


def describe_weak_spot(found: Slice, shown: Collection[str] | None) -> str:
    return (
        f"Where {describe_slice(found, shown)}, {percent(found.errors / found.rows)} of "
        f"{phrasing.counted(found.rows, 'row')} "
        f"are wrong, and {percent(found.expected / found.rows)} would be expected."
    )


@finds(54)
def of_weak_spots(evaluation: Evaluation) -> Iterator[Finding]:
    searched = [model for model in evaluation.models if model not in evaluation.recalibrated]
    for model, lead in with_leads(searched if evaluation.settings.find_slices else []):
        search = weak_spots(evaluation.of_model(evaluation.reported, model))
        for found in search.slices[:1]:
            message = lead + describe_weak_spot(found, quotable(evaluation, search))
            yield Finding("weak_spot", message, "comparison")
