"""An expression, and its value in each row of a table."""

import functools
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evalcore.columns.formulas import per_cluster
from evalcore.io.cells.ids import cluster_codes
from evalcore.io.cells.labels import labels
from evalcore.io.cells.meant import without_marks
from evalcore.io.cells.numbers import numbers
from evalcore.io.table import Table
from evalcore.predictions import Array


@dataclass(frozen=True, eq=False)
class Expression:
    """`parts` are expressions, numbers, texts or None. A "number" or a "label" names a column."""

    kind: str
    parts: tuple[Any, ...]

    def __add__(self, other: "Operand") -> "Expression":
        return of("+", self, other)

    def __sub__(self, other: "Operand") -> "Expression":
        return of("-", self, other)

    def __rsub__(self, other: "Operand") -> "Expression":
        return of("-", other, self)

    def __mul__(self, other: "Operand") -> "Expression":
        return of("*", self, other)

    def __truediv__(self, other: "Operand") -> "Expression":
        return of("/", self, other)

    def nodes(self, seen: set[int] | None = None) -> Iterator["Expression"]:
        seen = set() if seen is None else seen
        if id(self) not in seen:
            seen.add(id(self))
            yield self
            for part in self.parts:
                yield from part.nodes(seen) if isinstance(part, Expression) else ()

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(n.parts[0] for n in self.nodes() if n.kind in READS))

    @property
    def inexact(self) -> bool:
        """Whether another engine may work it out a last digit apart."""
        return any(
            node.kind in ("exp", "ln", "sum", "cluster_mean", "interpolated")
            for node in self.nodes()
        )


Operand = Expression | float
READS = ("number", "label", "text", "by_label", "cluster_max", "cluster_mean")


def of(kind: str, *parts: Any) -> Expression:
    return Expression(kind, parts)


def number(column: str, missing: tuple[str, ...] = ()) -> Expression:
    """`missing` has the marks that mean no number."""
    return of("number", column, missing)


def is_label(column: str, keys: Iterable[str]) -> Expression:
    """With no keys: whether the cell holds any class at all."""
    return of("label", column, frozenset(keys))


def first_of(cases: Sequence[tuple[Expression, Any]], otherwise: Any = None) -> Expression:
    """The value beside the first condition that holds."""
    return of("first", otherwise, *(part for case in cases for part in case))


def rounded(value: Expression, places: int) -> Expression:
    return of("floor", value * 10.0**places + 0.5) / 10.0**places


def same(judged: Expression, shorter: Expression) -> Expression:
    """Two forms of one value. Exported code has the second, which may be a last digit apart."""
    return of("same", judged, shorter)


def lacking(value: Expression) -> Expression:
    """Whether there is none. Its inputs are asked first, because in SQL a NaN passes for a large
    number and GREATEST may pass over a null."""
    needed = {node.parts: node for node in _needed(value)}.values()
    tests = [of("missing", node) for node in dict.fromkeys([*needed, value])]
    return tests[0] if len(tests) == 1 else of("any", *tests)


def _needed(value: Expression) -> Iterator[Expression]:
    """The numbers that it reads, but for those whose gaps a part of it deals with."""
    seen: set[int] = set()
    waiting = [value]
    while waiting:
        node = waiting.pop()
        if node.kind == "number":
            yield node
        elif id(node) not in seen and node.kind not in (*READS, "whole"):
            seen.add(id(node))
            waiting += [part for part in reversed(node.parts) if isinstance(part, Expression)]


def clipped(value: Expression, low: float, high: float) -> Expression:
    return first_of([(of("<", value, low), low), (of(">", value, high), high)], value)


def _folded(function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda *values: functools.reduce(function, values)


def _first(otherwise: Any, *cases: Any) -> Array:
    values = [otherwise, *cases[1::2]]
    is_text = any(np.asarray(v).dtype.kind in "OU" and v is not None for v in values)
    of_numbers = np.int8 if all(isinstance(value, np.int8) for value in values) else float
    result = np.full(
        len(cases[0]),
        np.nan if otherwise is None and not is_text else otherwise,
        object if is_text else of_numbers,
    )
    for when, then in zip(cases[-2::-2], cases[::-2], strict=True):
        np.copyto(
            result,
            np.nan if then is None and not is_text else np.asarray(then, result.dtype),
            where=when,
        )
    return result


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": np.true_divide,
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "not": np.logical_not,
    "any": _folded(np.logical_or),
    "sum": _folded(np.add),
    "greatest": _folded(np.maximum),
    "floor": np.floor,
    "exp": np.exp,
    "ln": np.log,
    "missing": np.isnan,
    "first": _first,
    "whole": np.asarray,  # a value that has its own rule for gaps
    "given": np.asarray,  # values that are at hand already
    "interpolated": np.interp,
}


def values_in(table: Table | None, *expressions: Expression) -> list[Array]:
    """What several of them share is worked out once."""
    uses: Counter[int] = Counter()
    seen: set[int] = set()
    for node in (node for expression in expressions for node in expression.nodes(seen)):
        uses.update(id(part) for part in node.parts if isinstance(part, Expression))
    known: dict[int, Array] = {}

    def value(node: Any) -> Any:
        if not isinstance(node, Expression):
            return node
        result = known.pop(id(node)) if id(node) in known else _value(node, table, value)
        uses[id(node)] -= 1
        if uses[id(node)] > 0:
            known[id(node)] = result
        return result

    with np.errstate(all="ignore"):
        return list(map(value, expressions))


def _value(node: Expression, table: Table | None, value: Callable[[Any], Any]) -> Array:
    if node.kind == "same":
        return value(node.parts[0])
    if node.kind not in READS:
        return _FUNCTIONS[node.kind](*map(value, node.parts))
    assert table is not None
    column = table.find(node.parts[0])
    if node.kind == "number":
        return numbers(without_marks(table, column, node.parts[1]), column)
    if node.kind == "text":
        return np.array([*labels(table, column).names, None], object)[labels(table, column).codes]
    if node.kind == "by_label":  # a number for each label, and one for all the others
        cells, (_, by_key, otherwise) = labels(table, column), node.parts
        return np.array([*(by_key.get(key, otherwise) for key in cells.keys), otherwise])[
            cells.codes
        ]
    if node.kind == "label":
        cells = labels(table, column)
        return cells.recoded(dict.fromkeys(node.parts[1] or cells.classes, 0)) == 0
    codes, scores = cluster_codes(table, column), value(node.parts[1])
    combine = per_cluster.mean if node.kind == "cluster_mean" else per_cluster.highest
    return combine(codes, scores, value(node.parts[2]))[codes]
