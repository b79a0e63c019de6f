"""Arithmetic on a file's columns, written once, as pandas code and as SQL."""

import math
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Expression:
    python: str
    sql: str

    def __add__(self, other: "Operand") -> "Expression":
        return operation(self, "+", other)

    def __rsub__(self, other: "Operand") -> "Expression":
        return operation(other, "-", self)

    def __mul__(self, other: "Operand") -> "Expression":
        return operation(self, "*", other)

    def __truediv__(self, other: "Operand") -> "Expression":
        return operation(self, "/", other)

    def __floordiv__(self, other: "Operand") -> "Expression":
        return Expression(operation(self, "//", other).python, f"FLOOR{(self / other).sql}")


Operand = Expression | float


def operation(left: Operand, sign: str, right: Operand) -> Expression:
    a, b = (
        x if isinstance(x, Expression) else Expression(f"{x:g}", f"{x:g}") for x in (left, right)
    )
    return Expression(f"({a.python} {sign} {b.python})", f"({a.sql} {sign} {b.sql})")


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def column(name: str) -> Expression:
    return Expression(f"df[{name!r}]", identifier(name))


def compared(score: Expression, operator: str, bound: float) -> Expression:
    python = repr(bound) if math.isfinite(bound) else f'float("{bound}")'
    # Through text, because some engines read a bare literal as a decimal and round it twice.
    sql = f"CAST('{repr(bound).replace('inf', 'Infinity')}' AS DOUBLE PRECISION)"
    return Expression(
        f"{score.python} {operator} {python}",
        "FALSE" if math.isnan(bound) else f"{score.sql} {operator} {sql}",
    )


def is_one_of(name: str, texts: Sequence[str]) -> Expression:
    quoted = ", ".join("'" + text.replace("'", "''") + "'" for text in texts)
    return Expression(
        f"df[{name!r}].astype(str).isin({list(texts)!r})",
        f"CAST({identifier(name)} AS VARCHAR) IN ({quoted})" if texts else "FALSE",
    )


def greatest(names: Sequence[str]) -> Expression:
    return Expression(
        f"df[{list(names)!r}].max(axis=1)", f"GREATEST({', '.join(map(identifier, names))})"
    )


def first_of(cases: Sequence[tuple[Expression, Expression]], otherwise: Expression) -> Expression:
    """The value beside the first condition that holds."""
    pairs = ", ".join(f"({when.python}, {then.python})" for when, then in cases)
    whens = " ".join(f"WHEN {when.sql} THEN {then.sql}" for when, then in cases)
    return Expression(
        f"{otherwise.python}.case_when([{pairs}])", f"CASE {whens} ELSE {otherwise.sql} END"
    )
