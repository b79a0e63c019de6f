"""Conditions such as recall>=0.8, for goals and for gates."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.parsing import parse_number, parse_typed
from evalcore.predictions import Array
from evalcore.stats.metrics import METRICS, Metric, metric_named

TOLERANCE = 1e-12  # so that a recall of 4/5 meets recall>=0.8
_FORM = re.compile(r"\s*([^<>=\[]+?)\s*(?:\[(.+)\])?\s*(>=|<=|>|<)\s*([^<>=]+?)\s*", re.S)
_WORDS = {">=": "at least", "<=": "at most", ">": "above", "<": "below"}
_AVERAGES = ("macro", "weighted", "micro")


@dataclass(frozen=True)
class Constraint:
    metric: Metric
    operator: str
    bound: float
    of: str | None = None  # a class or an average, as in recall[billing]
    relative: bool = False  # the bound is on the candidate minus the baseline

    @property
    def direction(self) -> int:
        return 1 if self.operator.startswith(">") else -1

    def holds(self, values: ArrayLike) -> Array:
        """An undefined value meets no condition."""
        room = (np.asarray(values) - self.bound) * self.direction
        slack = TOLERANCE * max(abs(self.bound), 1)
        return room >= -slack if self.operator.endswith("=") else room > slack

    def scaled(self, times: float) -> "Constraint":
        """For so many times the rows: a limit on a count stays the same share of them."""
        return replace(self, bound=self.bound * times) if self.metric.kind == "amount" else self

    def with_typed_bound(self, text: str, metric: Metric | None = None) -> "Constraint":
        """A limit on flagged rows may be a number of them or a share."""
        metric = metric or self.metric
        if metric.name == "flagged" and "%" in text:
            metric = METRICS["flagged_share"]
        label = f"The limit on {metric.phrase}"
        if metric.kind != "amount":
            return replace(self, metric=metric, bound=parse_typed(label, text, "share"))
        bound = parse_typed(label, text, "count" if metric.counts_rows else "amount")
        return replace(self, metric=metric, bound=bound)

    @property
    def text(self) -> str:
        """As `parse_constraint` reads it."""
        of = f"[{self.of}]" if self.of else ""
        start = ("baseline" if self.bound < 0 else "baseline+") if self.relative else ""
        return f"{self.metric.name}{of}{self.operator}{start}{phrasing.exact(self.bound)}"

    @property
    def target(self) -> str:
        bound = phrasing.amount(self.bound) if self.metric.kind == "amount" else f"{self.bound:g}"
        if self.relative:
            margin = f" {'−' if self.bound < 0 else '+'} {bound.lstrip('-')}"
            bound = "baseline" + (margin if self.bound else "")
        return f"{_WORDS[self.operator]} {bound}"

    def __str__(self) -> str:
        of = f" ({self.of})" if self.of else ""
        of = f" in each {self.of[:-2]}" if self.of and self.of.endswith("=*") else of
        if self.metric.counts_rows and not self.relative:
            return f"{self.target} {self.metric.phrase}{of}"
        return f"{self.metric.phrase}{of} {self.target}"


def parse_gate(text: str) -> Constraint:
    """Unlike a goal's constraint, its bound may be the baseline's figure and a margin."""
    found = re.fullmatch(r"(.*[<>=≥≤])\s*baseline\s*([+-].+)?", text.strip(), re.I | re.S)
    if not found:
        return parse_constraint(text, METRICS)
    plain = parse_constraint(f"{found[1]}0", METRICS)
    margin = parse_number(
        f"the margin in {phrasing.quoted(text)}", (found[2] or "0").replace(" ", "")
    )
    if not abs(margin) < plain.metric.bounds[1] - plain.metric.bounds[0]:
        raise InputError(
            f"The margin in {phrasing.quoted(text)} is wider than the metric's range. For 2 "
            "points, write 0.02."
        )
    return replace(plain, bound=margin, relative=True)


def parse_constraint(text: str, among: Mapping[str, Metric]) -> Constraint:
    form = _FORM.fullmatch(text.replace("≥", ">=").replace("≤", "<="))
    if not form:
        raise InputError(
            f"{phrasing.quoted(text)} is not a condition. Write it like 'recall>=0.8', in quotes, "
            "so that the shell leaves it alone."
        )
    name, of, operator, number = form.groups()
    average = re.fullmatch(rf"({'|'.join(_AVERAGES)})[_ ](.+)", name, re.I)
    name, of = (average[2], average[1].lower()) if average else (name, of)
    metric = metric_named(name, among)
    if number.casefold().startswith("baseline"):
        raise InputError(
            "Only a gate can be set against the baseline. To choose a threshold like the "
            "baseline's, match it.",
            "--match",
        )
    bound = parse_number(f"the limit in {phrasing.quoted(text)}", number)
    if metric.kind == "amount" and number.endswith("%"):
        if metric.name != "flagged":
            raise InputError(f"{metric.label} is an amount, not a share. Leave out the % sign.")
        metric = METRICS["flagged_share"]
    low, high = metric.bounds
    if not low <= bound <= high or not np.isfinite(bound):
        hint = f" For {bound:g}%, write {bound / 100:g}." if high == 1 < bound <= 100 else ""
        raise InputError(
            f"{metric.label} lies between {low:g} and {high:g}, so {phrasing.quoted(text)} is no "
            f"real condition.{hint}"
        )
    return Constraint(metric, operator, bound, of)
