"""Apply policies to rows that need no truth, and notice scores on another scale."""

import itertools
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from evalcore import phrasing
from evalcore.columns.formulas.expression import values_in
from evalcore.columns.joins.runs import source_in
from evalcore.columns.predictions.groupings import MISSING
from evalcore.columns.rules.score_kinds import is_converted_already, other_scale
from evalcore.errors import InputError
from evalcore.io.cells.labels import in_order, key_of, labels
from evalcore.io.cells.vectors import with_vectors_spread
from evalcore.io.formats.frames import read_frame
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.policy.export import decisions
from evalcore.policy.policy import Policies, Policy
from evalcore.policy.scale import scale_change
from evalcore.policy.zones import Zone
from evalcore.predictions import Array, outside_unit
from evalcore.stats.intervals import Estimates


@dataclass
class Applied:
    rows: int = 0
    counts: dict[str, Counter[str | None]] = field(default_factory=dict)  # for each column added
    unscored: int = 0
    converted: str | None = None  # the file, while every block holds probabilities for logits
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    guarded: int = 0
    sharing: set[str] = field(default_factory=set)  # groups without a threshold of their own
    flags: bool = True  # or else it answers
    expected: float | None = None  # the share of its rows that the report flagged or answered

    @property
    def share(self) -> float:
        """Flagged or answered, by a single policy."""
        counts = next(iter(self.counts.values()))
        acted = counts[Zone.FLAG.word] if self.flags else counts.total() - counts[None]
        return acted / max(self.rows - self.unscored, 1)

    def __str__(self) -> str:
        text = f"Decided {phrasing.counted(self.rows - self.unscored, 'row')}"
        if len(self.counts) == 1:
            counts = next(iter(self.counts.values())) - Counter({None: self.unscored})
            text += ": " + phrasing.listed(
                f"{n:,} " + (f"as {phrasing.quoted(word)}" if word else "passed on")
                for word, n in counts.most_common()
            )
        sentences = [f"{text}."]
        if self.expected is not None:
            verb = "flagged" if self.flags else "answered"
            sentences.append(
                f"That is {phrasing.percent(self.share)} {verb}, against "
                f"{phrasing.percent(self.expected)} in the report."
            )
        if self.unscored:
            lacking = phrasing.counted(self.unscored, "row has", "rows have")
            sentences.append(f"{lacking} no score, and no decision.")
        if self.sharing:
            sentences.append(
                f"The shared threshold was for {phrasing.names(in_order(self.sharing))}."
            )
        if self.guarded:
            sentences.append(
                f"{phrasing.counted(self.guarded, 'cell')} that a spreadsheet could run got a "
                "leading apostrophe."
            )
        return " ".join(sentences)


def of_model(
    policies: Mapping[str, Policy],
    model: str | None,
    has_labels: bool,
    option: str = "--model NAME",
) -> Policies:
    if not policies:
        raise InputError(
            "This model gives only its own predicted classes, so there is no policy to apply."
        )
    if model is not None:
        return (policies[one_named(model, policies)],)
    if len(policies) > 1 and not has_labels:
        raise InputError(
            f"There are several models: {phrasing.names(policies)}. Say which one decides.", option
        )
    return tuple(policies.values())


def one_named(model: str, names: Collection[str]) -> str:
    alike = [name for name in names if key_of(name) == key_of(model)]
    if not alike:
        raise InputError(
            f"There is no model {phrasing.quoted(model)}. Choose from {phrasing.names(names)}."
        )
    return model if model in alike else alike[0]


def share_in(figures: Estimates) -> float | None:
    share = figures.get("coverage") or figures.get("flagged_share")
    return share.value if share and share.defined else None


def decided(table: Table, policies: Policies, done: Applied) -> dict[str, Array]:
    """The columns to add. What was decided is counted into `done`."""
    score = policies[0].score
    if score.columns.model_column not in table.names:
        return _decided(table, policies, done)
    # In a long file, the other models' rows get no decision.
    rows = np.flatnonzero(
        labels(table, score.columns.model_column).recoded({key_of(score.column): 0}) == 0
    )
    added = {name: np.full(len(table), None, object) for name in decisions(policies)}
    for name, words in _decided(table.take(rows), policies, done).items() if len(rows) else ():
        added[name][rows] = words
    return added


def _decided(table: Table, policies: Policies, done: Applied) -> dict[str, Array]:
    table, policies = (
        _with_their_names(table, policies),
        tuple(_uncounted(p, table) for p in policies),
    )
    formulas = decisions(policies)
    done.flags = policies[0].score.positive is not None
    unscored = np.zeros(len(table), bool)
    for policy in policies:
        plain, missing = values_in(table, policy.score.plain(), policy.score.is_missing())
        unscored |= missing
        _check_kind(table, policy, plain, done)
        if policy.column:
            cells = labels(table, table.find(policy.column))
            groups = [*cells.names, *[MISSING] * bool((cells.codes < 0).any())]
            done.sharing |= set(policy.sharing(groups))
    added = dict(zip(formulas, values_in(table, *formulas.values()), strict=True))
    for name, words in added.items():
        done.counts.setdefault(name, Counter()).update(words.tolist())
    suspect = all(is_converted_already(table, policy.score.columns) for policy in policies)
    done.converted = table.name if suspect and (done.converted or not done.rows) else None
    done.rows += len(table)
    if len(added) == 1:  # a model that never abstains answers without its confidence too
        unscored &= ~next(iter(added.values())).astype(bool)
    done.unscored += int(unscored.sum())
    return added


def _check_kind(table: Table, policy: Policy, scores: Array, done: Applied) -> None:
    name, outside = policy.score.name, outside_unit(scores)
    if policy.score.was_probability and outside.any():
        raise table.cell_error(
            table.find(policy.score.plain().columns[-1]),
            int(outside.argmax()),
            "but the threshold was chosen on probabilities. Export the same kind of score as then, "
            "or choose a threshold for this kind.",
        )
    low, high = done.ranges.get(name, (np.inf, -np.inf))
    scores = scores[np.isfinite(scores)]
    done.ranges[name] = np.fmin.reduce(scores, initial=low), np.fmax.reduce(scores, initial=high)


def _with_their_names(table: Table, policies: Policies) -> Table:
    for score in (policy.score for policy in policies):
        if score.column not in table.names and score.source is not None:
            table = table.renamed({source_in(table, score.column, score.source): score.column})
    return table


def _uncounted(policy: Policy, table: Table) -> Policy:
    """Without the column of counts, each row is one case."""
    columns = policy.score.columns
    if not columns.count or columns.count.casefold() in map(str.casefold, table.names):
        return policy
    return replace(policy, score=replace(policy.score, columns=replace(columns, count=None)))


def spare_name(name: str, taken: Collection[str]) -> str:
    """For a column that the file has already, and that gives way to the new decisions."""
    numbered = (f"{name}_before" + (f"_{n}" if n > 1 else "") for n in itertools.count(1))
    return next(spare for spare in numbered if spare not in taken)


def require_same_kind(policies: Policies, done: Applied) -> None:
    if done.converted:
        raise other_scale(done.converted)
    for score in (policy.score for policy in policies):
        low, high = done.ranges.get(score.name, (0.0, 0.0))
        if score.recalibration and score.column in score.columns.lower_is_positive:
            low, high = -high, -low
        if (
            low <= high
            and score.kind != "labels"
            and (change := scale_change(score, low, high, done.rows))
        ):
            raise InputError(f"The {change}", "--score-kind KIND")
    if len(policies) == 1 and _has_shrunk(policies[0], done):
        score = policies[0].score
        raise InputError(
            f"The report flagged {phrasing.percent(done.expected or 0)} of its rows, and here "
            f"{phrasing.quoted(score.column)} never reaches a tenth of the threshold, so its "
            "scale has changed. Export the same kind of score as then, or say what these are.",
            "--score-kind KIND",
        )


def _has_shrunk(policy: Policy, done: Applied) -> bool:
    score = policy.score
    if not (done.expected and done.flags and policy.cuts and score.sign > 0) or score.scale_by:
        return False
    highest, bound = done.ranges[score.name][1], score.simplest(policy.threshold)[1]
    return done.expected * (done.rows - done.unscored) >= 20 and 0 < highest < bound / 10


def decisions_for(frame: Any, policies: Policies) -> dict[str, Array]:
    """The columns to add to a data frame."""
    done = Applied()
    added = decided(with_vectors_spread(read_frame(frame)), policies, done)
    require_same_kind(policies, done)
    return added


def with_kind_of(policy: Policy, columns: Columns) -> Policy:
    """For rows whose scores are said to be of another kind, or to have another mark for none."""
    score = policy.score
    kinds = {
        name: columns.kind_of(name) or score.columns.kind_of(name) for name in score.columns.outputs
    }
    said = replace(
        score.columns,
        score_kind=[f"{name}={kind}" for name, kind in kinds.items() if kind],
        missing_score=score.columns.missing_score + columns.missing_score,
    )
    changed = any(kind != score.columns.kind_of(name) for name, kind in kinds.items())
    if changed and set(kinds.values()) & {"decision", "raw"}:  # they are then taken on trust
        score = replace(score, extremes=(0.0, 1.0))
    return replace(policy, score=replace(score, columns=said))
