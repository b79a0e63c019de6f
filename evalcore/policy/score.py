"""The number that a policy reads in each row, and how it follows from the file's columns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

import numpy as np

from evalcore import phrasing
from evalcore.caching import cached
from evalcore.columns.formulas import scores
from evalcore.columns.formulas.code import NoSuchCode
from evalcore.columns.formulas.expression import (
    Expression,
    first_of,
    is_label,
    lacking,
    number,
    of,
    same,
    values_in,
)
from evalcore.columns.roles import CONTEXT
from evalcore.errors import InputError
from evalcore.io.cells.labels import in_order, key_of
from evalcore.options import Columns
from evalcore.parsing import Share, threshold_text
from evalcore.policy.recalibration import Recalibration
from evalcore.predictions import ScoreKind, within_unit


@dataclass(frozen=True, eq=False)
class Score:
    """Two are equal if they rank rows for the same class, on the same scale."""

    name: str  # of the model or label
    positive: str | None  # None for the confidence in an answer
    columns: Columns
    recalibration: Recalibration | None = None
    original: str | None = None  # the model or label that the recalibration is of
    scale_by: str | None = None
    # Of a model that was joined in: its column in its own file, or "" if it came from several.
    source: str | None = None
    in_use: float | None = None  # the threshold that the file's predicted classes were made at
    float32: bool = False  # in the file that it is chosen on
    # What the scores were like where the policy was chosen, to notice another scale by.
    kind: ScoreKind = "probability"
    extremes: tuple[float, float] | None = None  # of the model's own, if they are no probabilities

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Score) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @cached_property
    def _identity(self) -> tuple[object, ...]:
        return self.name, self.looks_for, self.sign, self.recalibration, self.scale_by, self.turned

    def is_read_like(self, other: "Score") -> bool:
        """Whether a threshold means the same on both, whatever they are called."""
        return self._identity[1:] == other._identity[1:]

    @property
    def looks_for(self) -> str | bool:
        return scores.class_key(self.positive or "")

    @property
    def sign(self) -> int:
        return -1 if self.column in self.columns.lower_is_positive and not self.recalibration else 1

    @property
    def turned(self) -> bool:
        """Whether it is 1 minus a column."""
        return self.column in self.columns.of_other_class

    @property
    def is_as_stored(self) -> bool:
        """Whether it is a cell of the file, with no arithmetic done on it."""
        derived = self.recalibration or self.scale_by or self.turned or self.converted_from
        return not derived and self.columns.per_cluster != "mean"

    @property
    def was_probability(self) -> bool:
        """Before any recalibration or scaling."""
        return self.extremes is None

    @property
    def left_unit_range(self) -> bool:
        return self.extremes is not None and not within_unit(*self.extremes)

    @property
    def model(self) -> str:
        """Its name without the recalibration."""
        return self.original or self.name

    def trimmed(self) -> "Score":
        """Without the columns of other models and labels."""
        columns, column = self.columns, self.column
        joint = self.positive is None or columns.kind_of(column) in scores.SHARED_OUT

        def own(names: tuple[str, ...]) -> list[str]:
            return [column] if column in names else []

        kept = Columns(
            score=own(columns.score),
            class_score=[pair for pair in columns.class_score if joint or pair[1] == column],
            pred=columns.pred[:1] if self._is_beside_a_class else own(columns.pred),
            confidence_column=columns.confidence_column if self._is_beside_a_class else None,
            lower_is_positive=own(columns.lower_is_positive),
            of_other_class=own(columns.of_other_class),
            map_prediction=columns.map_prediction,
            missing_score=columns.missing_score,
            model_column=columns.model_column,
            cluster=columns.per_cluster and columns.cluster,
            per_cluster=columns.per_cluster,
            count=columns.per_cluster and columns.count,
            **{r.option: getattr(columns, r.option) for r in CONTEXT if r.of_a_policy},
        )
        kinds = [f"{name}={kind}" for name in kept.outputs if (kind := columns.kind_of(name))]
        return replace(self, columns=replace(kept, score_kind=kinds or None))

    @property
    def _is_beside_a_class(self) -> bool:
        """Whether it is the confidence in a predicted class that the file gives."""
        if self.positive is not None:
            return self.column == self.columns.confidence_column
        # A cluster's class follows from its scores, whatever its rows' own answers were.
        return not (self.columns.per_cluster and self.columns.class_score)

    @cached_property
    def column(self) -> str:
        """The one that it comes from, or else the model's name."""
        name = self.model
        if name in self.columns.outputs or self.positive is None:
            return name
        of_label = (c for label, c in self.columns.class_score if key_of(label) == key_of(name))
        return dict(self.columns.class_score).get(name) or next(of_label, name)

    @property
    def words(self) -> str:
        columns, words = self.columns, self.column
        kind = columns.kind_of(words)
        if self.positive is None:
            words = columns.confidence_column or (
                "the predicted class's score" if columns.pred else "the top score"
            )
        elif words == columns.confidence_column or kind in (*scores.SHARED_OUT, "log_odds"):
            words = f"the probability of {phrasing.quoted(self.positive)} from {words}"
        else:
            words = (
                ("1 - " if self.turned else "") + words + (" / 100" if kind == "percent" else "")
            )
        words = f"{words}, recalibrated," if self.recalibration else words
        words = f"{words} × {self.scale_by}" if self.scale_by else words
        return (
            f"the {columns.per_cluster} of {words} over its {columns.cluster}"
            if columns.per_cluster
            else words
        )

    @cached()
    def plain(self) -> Expression:
        """Before any recalibration or scaling, and with high values meaning positive unless
        `sign` says not."""
        columns, column = self.columns, self.column
        if column == columns.confidence_column and self.positive is not None:
            value = scores.from_confidence(columns, self.positive)
        elif self.positive is None:
            value = self._confidence(tempered=False)
        elif column in columns.pred:
            flag = scores.predicts(columns, column, self.positive, two_sided=True)
            value = first_of([(flag, 1.0), (is_label(column, ()), 0.0)])
        else:
            shared = columns.kind_of(column) in scores.SHARED_OUT
            label = (
                {column_name: name for name, column_name in columns.class_score}.get(column)
                if shared
                else None
            )
            value = (
                scores.single(columns, column)
                if label is None
                else scores.of_classes(columns)[label]
            )
        if self.positive is None:
            return value
        lower = column in columns.lower_is_positive
        if columns.per_cluster:
            value = 0 - self._per_cluster(0 - value) if lower else self._per_cluster(value)
        return 0 - value if lower and self.recalibration else value

    @cached()
    def expression(self) -> Expression:
        if self.recalibration is None:
            value = self.plain()
        elif self.positive is None and self.recalibration.method == "temperature":
            value = self._confidence(tempered=True)
        else:
            value = self.recalibration.of(self.plain())
        return value * number(self.scale_by) if self.scale_by else value

    def simplest(self, threshold: float) -> tuple[Expression, float]:
        """An expression and a bound that decide as this score and the threshold do."""
        tempered = (
            self.positive is None
            and self.recalibration
            and self.recalibration.method == "temperature"
        )
        if self.recalibration is None or self.scale_by or tempered:
            return self.expression(), threshold
        return self.plain(), self.recalibration.lowest_reaching(threshold)

    @cached()
    def is_missing(self) -> Expression:
        return lacking(self.simplest(0.5)[0])

    def reaches(self, threshold: float) -> Expression | None:
        """None if nothing does."""
        score, bound = self.simplest(threshold)
        return None if math.isnan(bound) else of(">=" if self.sign > 0 else "<=", score, bound)

    @property
    def converted_from(self) -> str | None:
        """The kind of the file's own numbers, if this score is a probability made from those."""
        columns = self.columns
        column = self.column
        if self.positive is None:
            column = columns.confidence_column or next(iter(columns.outputs), "")
        kind = columns.kind_of(column)
        return (
            kind
            if kind in ("percent", "log_odds", *scores.SHARED_OUT) and not self.scale_by
            else None
        )

    def typed_threshold(self, typed: Mapping[str | None, float]) -> float | None:
        value = typed.get(self.name, typed.get(None))
        return None if value is None else self.from_typed(value)

    def from_typed(self, value: float) -> float:
        """A bare number is on its column's own scale. One with a % sign is a probability."""
        kind = self.converted_from
        if kind is None or isinstance(value, Share) or not math.isfinite(value):
            return float(value)
        if kind == "percent":
            return self._from_percent(value)
        if self.recalibration or len(self.columns.class_score) > 1:  # no one column is the score
            return self._as_probability(value)
        (probability,) = values_in(None, scores.sigmoid(of("given", np.array([value]))))[0].tolist()
        return self._as_probability(value if probability == 1 else probability)

    def _from_percent(self, value: float) -> float:
        scaled = float(Decimal(repr(value)).scaleb(-2))
        if not 0 < value <= 1:
            return scaled
        readings = [threshold_text(Share(share)) for share in (scaled, value)]
        raise InputError(
            f"The scores are percentages, so a threshold of {phrasing.exact(value)} may mean "
            f"{readings[0]} or {readings[1]}. Write one of those."
        )

    def _as_probability(self, value: float) -> float:
        if not 0 <= value <= 1:
            raise InputError(
                f"The threshold is on {self.words}, which can't be set from "
                f"{phrasing.exact(value)}. "
                "Give a probability, or judge the file's own numbers.",
                "--score-kind raw",
            )
        return value

    def as_typed(self, threshold: float) -> float:
        """What `from_typed` turns into this threshold."""
        return Share(threshold) if self.converted_from and math.isfinite(threshold) else threshold

    def answer(self) -> Expression:
        """The class that a multiclass model predicts. A tie goes to the one that sorts first."""
        columns = self.columns
        if columns.pred and columns.per_cluster:
            raise NoSuchCode(
                "A cluster's class is the commonest answer in its rows, which can be judged "
                "but not applied. Give a score for each class."
            )
        if columns.pred:
            mapped = [
                (is_label(columns.pred[0], [key_of(said)]), meant)
                for said, meant in columns.map_prediction
            ]
            return first_of([*mapped, (is_label(columns.pred[0], ()), of("text", columns.pred[0]))])
        each = self._ranked()
        top = self._top()
        return first_of(
            [(lacking(top), None), *((of(">=", each[name], top), name) for name in in_order(each))]
        )

    def answers(self, label: str) -> Expression:
        """Whether that class is this one, given that it is none that sorts earlier."""
        if self.columns.pred:
            return scores.predicts(self.columns, self.columns.pred[0], label)
        each = self._ranked()
        own = each.get(label) or next(
            v for name, v in each.items() if key_of(name) == key_of(label)
        )
        return of(">=", own, self._top())

    @cached()
    def _top(self) -> Expression:
        return of("greatest", *self._ranked().values())

    def _per_cluster(self, value: Expression) -> Expression:
        columns = self.columns
        if not columns.per_cluster:
            return value
        known = first_of([(lacking(value), None)], value)
        counts = number(columns.count) if columns.count else None
        return of(f"cluster_{columns.per_cluster}", columns.cluster, known, counts)

    @cached()
    def _ranked(self) -> dict[str, Expression]:
        """Values in the order of the classes' probabilities."""
        if self.columns.per_cluster or not scores.joint_kind(self.columns):
            return self._of_classes(tempered=False)
        stored = scores.as_stored(self.columns)
        return {name: stored[name] for name in in_order(stored)}

    def _of_classes(self, tempered: bool) -> dict[str, Expression]:
        each = scores.of_classes(self.columns)
        each = {name: self._per_cluster(each[name]) for name in in_order(each)}
        return self.recalibration.of_classes(each) if tempered and self.recalibration else each

    def _confidence(self, tempered: bool) -> Expression:
        columns = self.columns
        if columns.confidence_column:
            return self._per_cluster(scores.single(columns, columns.confidence_column))
        each = self._of_classes(tempered)
        answers = {
            name: scores.predicts(columns, pred, name) for pred in columns.pred[:1] for name in each
        }
        value = (
            first_of([(answers[name], each[name]) for name in each], 0.0)
            if answers
            else of("greatest", *each.values())
        )
        heat = self.recalibration.numbers[0] if tempered and self.recalibration else 1.0
        if scores.joint_kind(columns) == "logits" and not columns.per_cluster:
            logits = self._ranked()
        elif tempered:
            logits = {n: scores.logarithm(p) for n, p in self._of_classes(tempered=False).items()}
        else:
            return value
        return same(value, scores.short_confidence(logits, heat, answers))
