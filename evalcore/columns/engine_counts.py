"""An engine reduces its rows to counts, and the usual path does the rest."""

import math
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from evalcore import limits, phrasing
from evalcore.columns.formulas.code import is_float32
from evalcore.columns.resolver import resolve
from evalcore.columns.roles import CONTEXT, ROLES, columns_filtered
from evalcore.columns.rules import recognisers
from evalcore.columns.rules.evidence import is_listed
from evalcore.columns.rules.predicted_classes import idle_predictions
from evalcore.columns.rules.proposals import offered
from evalcore.columns.rules.score_kinds import with_score_kinds
from evalcore.columns.subtotals import columns_with_totals
from evalcore.errors import InputError
from evalcore.findings import Finding
from evalcore.io.cells import vocabulary
from evalcore.io.cells.float32 import spellings
from evalcore.io.engines.remote import Remote, collected, column_of, engine_name
from evalcore.io.formats.frames import read_frame
from evalcore.io.profile import profiles
from evalcore.io.table import Table
from evalcore.options import Columns, Settings
from evalcore.predictions import Array

MOST_GROUPS = 2_000_000
COUNT, TOP_CLASS, TOP_SCORE = "cases counted", "top class", "top score"
_BAD_COUNTS = "bad counts"
Totals = dict[str, tuple[Any, Callable[[Any], Any]]]  # each row's value, and how to combine them


@dataclass(frozen=True, eq=False)
class Reduced:
    table: Table
    columns: Columns
    bins: dict[str, tuple[Array, Array]]  # lowest and highest score of each bin that merged some
    count: str | None = None  # the user's own column of counts


def reduce(source: Remote, settings: Settings, cuts: Iterable[float] = ()) -> Reduced:
    """Count the rows for each combination of the columns that these settings need. The counts are
    exact at the thresholds that were typed, and at `cuts`."""
    import narwhals as nw

    head, frame = source.head, source.frame
    columns = resolve(head, settings.columns, first_rows=True).columns
    _check_columns(frame, columns)
    by = [head.find(name) for name in (*settings.by, settings.scale_by) if name]
    amounts = [head.find(c) for c in (settings.cost_fp, settings.cost_fn) if isinstance(c, str)]
    doubtful = [*offered(head, columns, "weight"), *offered(head, columns, "count")]
    doubtful = list(filter(columns.may_have_a_role, doubtful))
    amounts = list(dict.fromkeys([*_held(columns, "average"), *amounts, *doubtful]))
    findings: tuple[Finding, ...] = ()
    scores, averaged = list[str](), list[str]()
    if collected(frame.select(nw.len()))[0][0].as_py() > MOST_GROUPS:
        _check_reducible(head, columns, settings, [*by, *ROLES["fold"].held(columns)])
        if len(columns.class_score) > 2:
            frame, columns, findings = _without_class_scores(frame, columns)
        scores, averaged = [name for name in columns.outputs if name not in columns.pred], amounts
    wanted = [*columns.truth, *columns.outputs, *_held(columns, "group"), *by, *amounts]
    wanted += map(head.find, columns_filtered(columns))
    wanted += _may_get_a_role(head, columns, large=bool(scores))
    keys = _keys(head, columns, [*settings.fixed.values(), *cuts], wanted, scores, averaged)
    counts = _grouped(frame, keys, _totals(columns, averaged, scores))
    findings += source.noticed([*wanted, *_held(columns, "count")])
    _check_counts(counts, columns)
    table, bins = _counted(counts, scores, averaged, columns, head)
    return Reduced(
        replace(table, findings=findings), replace(columns, count=COUNT), bins, columns.count
    )


def _may_get_a_role(head: Table, columns: Columns, large: bool) -> list[str]:
    """What the first rows can't settle, since a table is often sorted by its split or its folds."""
    free = (
        c for c in profiles(head).values() if columns.may_have_a_role(c.name) and not c.fractional
    )
    marks = [
        c.name
        for c in free
        if recognisers.split(c) or c.meanings & {"split"} or vocabulary.hints(c.name, "fold")
    ]
    totals = columns_with_totals(head, columns) if columns.count else []
    preds = [] if large else idle_predictions(head, columns)
    return [name for name in (*marks, *totals, *preds) if name != columns.count]


def _held(columns: Columns, reduced_by: str) -> list[str]:
    return [name for role in CONTEXT if role.engine == reduced_by for name in role.held(columns)]


def _keys(
    head: Table,
    columns: Columns,
    exact: list[float],
    wanted: list[str],
    scores: list[str],
    averaged: list[str],
) -> dict[str, Any]:
    """What the engine groups by."""
    keys = {name: column_of(name) for name in wanted if name not in (*scores, *averaged)}
    keys |= {f"{column} size": _size(column) for column in averaged}
    cuts = {0.0, 0.5, *(t for t in exact if not math.isnan(t))}
    return keys | {f"{column} bin": _bin(head, column, columns, sorted(cuts)) for column in scores}


def _check_columns(frame: Any, columns: Columns) -> None:
    for name in (*columns.truth, *columns.outputs):
        if engine_name(name) not in frame.columns:
            raise InputError(
                f"{phrasing.quoted(name)} is part of a list that is stored as text. Split it in "
                "your query."
            )


def _check_counts(counts: pa.Table, columns: Columns) -> None:
    if columns.count and counts[_BAD_COUNTS].cast(pa.float64()).to_numpy().any():
        raise InputError(
            f"Column {phrasing.quoted(columns.count)} has counts that are missing, negative or "
            "not whole. Fix them in your query, or use the column as weights."
        )


def _size(column: str) -> Any:
    """Like amounts share a group, so a group's mean keeps their spread and shows up bad ones."""
    import narwhals as nw

    value = column_of(column).cast(nw.Float64)
    size = (value.abs().clip(1e-300, 1e300).log(2) * 2).floor() + (value < 0).cast(nw.Float64) / 2
    return nw.when(~value.fill_nan(None).is_null()).then(size)


def _totals(columns: Columns, averaged: list[str], scores: list[str]) -> Totals:
    import narwhals as nw

    cases = column_of(columns.count).cast(nw.Float64) if columns.count else nw.lit(1.0)
    totals: Totals = {COUNT: (cases, nw.Expr.sum)}
    if columns.count:
        valid = ((cases >= 0) & (cases % 1 == 0)).fill_null(False)
        totals[_BAD_COUNTS] = ((~valid).cast(nw.Float64), nw.Expr.sum)
    for column in averaged:
        weight = column_of(columns.weight) if columns.weight and column != columns.weight else 1.0
        totals[column] = (column_of(column).cast(nw.Float64) * weight * cases, nw.Expr.sum)
    for column in scores:
        score = column_of(column).cast(nw.Float64).fill_nan(None)
        totals |= {f"{column} min": (score, nw.Expr.min), f"{column} max": (score, nw.Expr.max)}
    return totals


def _grouped(frame: Any, keys: dict[str, Any], totals: Totals) -> pa.Table:
    import narwhals as nw

    values = keys | {name: value for name, (value, _) in totals.items()}
    # Numbered names keep users' dots and quotes out of the engine's grouping.
    numbered = {name: f"key{i}" for i, name in enumerate(values)}
    grouped = (
        frame.with_columns(**{numbered[name]: value for name, value in values.items()})
        .group_by([numbered[name] for name in keys])
        .agg(*(total(nw.col(numbered[name])) for name, (_, total) in totals.items()))
    )
    counts = collected(grouped.head(4 * MOST_GROUPS + 1))
    limits.require_at_most(
        len(counts),
        4 * MOST_GROUPS,
        "Combinations of scores and groups",
        "Evaluate fewer models or segments at once.",
    )
    return counts.select(list(numbered.values())).rename_columns(list(numbered))


def _check_reducible(head: Table, columns: Columns, settings: Settings, by: list[str]) -> None:
    if settings.scale_by or settings.recalibrate or settings.calibration_map:
        raise InputError(
            "At this size, work out the recalibrated or the scaled score in your query."
        )
    if len(columns.truth) > 1 or is_listed(columns):
        raise InputError(
            "Several labels in a row can't be reduced to counts. Evaluate one label at a time, "
            "with its own truth and score column."
        )
    if columns.cluster:
        raise InputError(
            f"Rows with the same {phrasing.quoted(columns.cluster)} belong together. At this "
            "size, reduce each cluster to one row in your query, take a sample of clusters, "
            "or take the rows to be independent.",
            f"--ignore-column {shlex.quote(columns.cluster)}",
        )
    kinds = with_score_kinds(head, columns, exclusive=True)
    if any(profiles(head)[head.find(name)].fractional for name in columns_filtered(columns)):
        raise InputError("At this size, filter by a column of fractions in your query.")
    if columns.missing_score:
        raise InputError("At this size, turn the mark for no score into NULL in your query.")
    if columns.of_other_class or any(
        kinds.kind_of(c) in ("logits", "votes", "percent")
        for c in columns.outputs
        if len(columns.class_score) < 3
    ):
        raise InputError("At this size, work out the positive class's probability in your query.")
    if columns.confidence_column and len(profiles(head)[columns.truth[0]].classes) <= 2:
        raise InputError(
            "At this size, give the positive class's probability as the score, in place of a "
            "two-class confidence."
        )
    for column in set(by) - {columns.time}:
        limits.require_at_most(
            len(profiles(head)[column].classes),
            limits.SEGMENTS,
            f"Groups in column {phrasing.quoted(column)}",
            "Bin it in your query first.",
        )


def _without_class_scores(frame: Any, columns: Columns) -> tuple[Any, Columns, tuple[Finding, ...]]:
    import narwhals as nw

    pairs = sorted(columns.class_score)
    frame = frame.with_columns(
        nw.max_horizontal(*(column_of(c) for _, c in pairs)).alias(engine_name(TOP_SCORE))
    )
    complete = ~nw.any_horizontal(*(column_of(c).is_null() for _, c in pairs), ignore_nulls=True)
    best = [
        nw.when(complete & (column_of(c) == column_of(TOP_SCORE))).then(nw.lit(n)) for n, c in pairs
    ]
    finding = Finding(
        "class_scores_unavailable",
        "At this size only each row's top class and top score are counted, so per-class curves, "
        "top-k accuracy and log loss are unavailable.",
        level="note",
    )
    pred = columns.pred[:1] or (TOP_CLASS,)
    columns = replace(
        columns, class_score=(), pred=pred, confidence_column=TOP_SCORE, score_kind="raw"
    )
    return frame.with_columns(nw.coalesce(*best).alias(engine_name(TOP_CLASS))), columns, (finding,)


def _bin(head: Table, column: str, columns: Columns, cuts: list[float]) -> Any:
    """A number that never falls as the score rises, and that steps at each fixed threshold."""
    import narwhals as nw

    score = column_of(column).cast(nw.Float64).fill_nan(None)
    if column in head.names and is_float32(head, column):
        cuts = [spellings(cut)[1] for cut in cuts]
    profile = profiles(head).get(column)
    if profile is None or profile.unit:
        # The logit is fine-grained near 0, where fraud scores crowd.
        inside = score.clip(1e-12, 1 - 1e-12)
        spread = (inside / (1 - inside)).log() + score.clip(-1e3, 1e3) - inside
    else:
        finite = profile.present[np.isfinite(profile.present)]
        low, middle, high = np.quantile(np.append(finite, 0.0), [0.1, 0.5, 0.9]).tolist()
        scaled = ((score - middle) / (high - low or 1.0)).clip(-1e12, 1e12) * 4
        spread = (scaled.clip(0.0) + 1).log() - ((0 - scaled).clip(0.0) + 1).log()
    models = max(len(columns.score), 1)
    steps = min(max(MOST_GROUPS ** (1 / models) / 12, 2.0), 32768.0)
    number = (spread * steps).floor()
    for cut in cuts:
        number = number + (
            score > cut if column in columns.lower_is_positive else score >= cut
        ).cast(nw.Float64)
    return nw.when(~score.is_null()).then(number)


def _counted(
    counts: pa.Table, scores: list[str], averaged: list[str], columns: Columns, head: Table
) -> tuple[Table, dict[str, tuple[Array, Array]]]:
    frame = counts.to_pandas()
    bins = {}
    for column in scores:
        grouped = frame.groupby(f"{column} bin", dropna=False)
        low, high = (
            grouped[f"{column} min"].transform("min"),
            grouped[f"{column} max"].transform("max"),
        )
        # A bin goes by the score at its edge, so a threshold there splits the raw rows exactly.
        frame[column] = high if column in columns.lower_is_positive else low
        if column in head.names and is_float32(head, column):
            frame[column] = frame[column].astype("float32")
        if (low < high).any():
            bins[column] = (np.unique(low[low < high]), np.unique(high[low < high]))
    mass = frame[columns.weight] if columns.weight in averaged else frame[COUNT]
    means = {c: frame[c] / (frame[COUNT] if c == columns.weight else mass) for c in averaged}
    helpers = [f"{c} {end}" for c in scores for end in ("bin", "min", "max")]
    helpers += [f"{c} size" for c in averaged] + ([_BAD_COUNTS] if columns.count else [])
    frame = frame.assign(
        **{
            c: mean.where(mass != 0, 0.0).where(frame[f"{c} size"].notna())
            for c, mean in means.items()
        }
    )
    frame = frame.drop(columns=helpers)
    table = read_frame(frame, head.name)
    return replace(table, aggregated=True, reading=head.reading), bins
