"""An expression as SQL, for the table that it was read from."""

import math
import re
from typing import Any

from evalcore import phrasing
from evalcore.columns.formulas.code import (
    JOINTS,
    SIGNS,
    as_written,
    gap_marks,
    is_float32,
    label_spellings,
    loosened_bound,
    number_cleanup,
    other_spelling,
    require_writable,
    stored_name,
    within_limit,
)
from evalcore.columns.formulas.expression import READS, Expression, first_of, of
from evalcore.errors import InputError
from evalcore.io.cells.ids import GAPS
from evalcore.io.cells.meant import numeric_marks, without_marks
from evalcore.io.table import Table

DIALECTS = ("duckdb", "postgres", "spark", "bigquery", "snowflake", "sqlite")
FOLDED = {"postgres": str.lower, "snowflake": str.upper}  # how they store a name made unquoted
_HAVE_FLOAT32 = ("duckdb", "postgres", "spark")  # the others store it as its exact float64


def sql_of(
    node: Expression, table: Table, dialect: str = "duckdb", exact_names: bool = False
) -> str:
    """`exact_names` is for a table whose columns were made in quotation marks."""
    if dialect not in DIALECTS:
        raise InputError(
            f"{phrasing.quoted(dialect)} is no known dialect. Choose from {', '.join(DIALECTS)}."
        )
    require_writable(node)
    written = _sql(node, table, dialect)
    if dialect == "duckdb":
        return written
    import sqlglot  # slow to import

    tree = sqlglot.parse_one(written, read="duckdb")
    if dialect == "sqlite":  # which takes an unknown name in double quotes for a text
        for column in list(tree.find_all(sqlglot.exp.Column)):
            column.replace(sqlglot.exp.Var(this="`" + column.name.replace("`", "``") + "`"))
        for top in reversed(list(tree.find_all(sqlglot.exp.Greatest))):
            top.replace(sqlglot.exp.Anonymous(this="MAX", expressions=[top.this, *top.expressions]))
    if dialect in FOLDED and not exact_names:
        for name in tree.find_all(sqlglot.exp.Identifier):
            # PostgreSQL takes any letter in such a name, and folds those of ASCII alone.
            if re.fullmatch(r"[^\W\d]\w*", name.name, 0 if dialect == "postgres" else re.ASCII):
                folded = re.sub("[A-Za-z]+", lambda run: FOLDED[dialect](run[0]), name.name)
                name.set("this", folded)
    for division in tree.find_all(sqlglot.exp.Div):
        division.set("safe", False)
    return tree.sql(dialect=dialect)


def _sql(node: Any, table: Table, dialect: str) -> str:
    """In DuckDB's dialect, but for what has to differ in `dialect` and doesn't translate."""
    if not isinstance(node, Expression):
        return _literal(node, dialect)
    node = as_written(node)
    kind = node.kind
    if kind in READS:
        return _read(node, table, dialect)
    if kind in (">=", "<="):
        return _comparison(node, table, dialect)
    parts = [_sql(part, table, dialect) for part in node.parts]
    if kind == "first":
        whens = " ".join(
            f"WHEN {w} THEN {t}" for w, t in zip(parts[1::2], parts[2::2], strict=True)
        )
        return within_limit(f"CASE {whens} ELSE {parts[0]} END")
    if kind in (*SIGNS, "any", "sum"):
        return within_limit(
            "(" + f" {JOINTS.get(kind, kind)} ".replace("|", "OR").join(parts) + ")"
        )
    if kind == "not":
        return f"(NOT {parts[0]})"
    if kind == "missing":  # most engines sort NaN above every number
        nan = {"sqlite": "", "bigquery": " OR {0} <> {0}"}.get(
            dialect, " OR {0} = CAST('NaN' AS DOUBLE)"
        )
        return within_limit(("({0} IS NULL" + nan + ")").format(parts[0]))
    if kind == "floor" and dialect in (
        "spark",
        "sqlite",
    ):  # there it gives an integer, or is absent
        return within_limit(
            f"CAST(CAST({parts[0]} AS BIGINT) AS DOUBLE)"
            if dialect == "sqlite"
            else f"CAST(FLOOR({parts[0]}) AS DOUBLE)"
        )
    if kind == "greatest" and len(parts) == 1:  # as SQLite's MAX, it would be the aggregate
        return parts[0]
    return within_limit(f"{kind.upper()}({', '.join(parts)})")


def _read(node: Expression, table: Table, dialect: str) -> str:
    column = table.find(node.parts[0])
    name = stored_name(table, column)
    if dialect == "duckdb" and table.reading.separator:  # its CSV reader trims names
        name = name.strip()
    cells = '"' + name.replace('"', '""') + '"'
    text = f"TRIM(CAST({cells} AS TEXT))"
    if node.kind == "text":
        return text
    if node.kind == "label":
        texts = [_literal(t, dialect) for t in label_spellings(table, column, node.parts[1])]
        return f"COALESCE(LOWER({text}) IN ({', '.join(texts)}), FALSE)" if texts else "FALSE"
    if node.kind != "number":
        return _of_cluster(node, table, dialect, text)
    marks = node.parts[1]
    swaps, gaps = (
        number_cleanup(without_marks(table, column, marks), column),
        gap_marks(table, column, marks),
    )
    if swaps or gaps:
        for gap in sorted({"", *gaps}):
            text = f"NULLIF({text}, {_literal(gap, dialect)})"
        for old, new in swaps:
            text = f"REPLACE({text}, {_literal(old, dialect)}, '{new}')"
    as_text = swaps or gaps or (is_float32(table, column) and dialect in _HAVE_FLOAT32)
    value = f"CAST({text if as_text else cells} AS DOUBLE)"
    if dialect == "sqlite":
        value = _sqlite_number(text if as_text else cells)
    for mark in numeric_marks(marks):
        value = f"NULLIF({value}, {_literal(mark, dialect)})"
    return value


def _sqlite_number(cell: str) -> str:
    """SQLite would cast any text that is no number to 0."""
    is_number = f"LTRIM({cell}, '0123456789.eE+- ') = '' AND LTRIM({cell}, '.eE+- ') <> ''"
    return (
        f"CASE WHEN {is_number} THEN CAST({cell} AS DOUBLE) "
        f"WHEN LOWER({cell}) IN ('inf', '+inf', 'infinity') THEN 9e999 "
        f"WHEN LOWER({cell}) IN ('-inf', '-infinity') THEN -9e999 END"
    )


def _literal(value: Any, dialect: str) -> str:
    if value is None or isinstance(value, str):
        return "NULL" if value is None else "'" + value.replace("'", "''") + "'"
    if math.isinf(value):
        return ("-" if value < 0 else "") + (
            "9e999" if dialect == "sqlite" else "CAST('Infinity' AS DOUBLE)"
        )
    if dialect == "sqlite" and float(f"{value:.12g}") != value:  # it may misread a last digit
        top, bottom = float(value).as_integer_ratio()
        shifts = [
            min(60, bottom.bit_length() - 1 - done)
            for done in range(0, bottom.bit_length() - 1, 60)
        ]
        return f"({top}e0" + "".join(f" / {2**shift}" for shift in shifts) + ")"
    # With an exponent it is a double. Without, some engines take it for a decimal, and round twice.
    text = repr(float(value)) + ("e0" if "e" not in repr(float(value)) else "")
    return f"({text})" if value < 0 else text


def _comparison(node: Expression, table: Table, dialect: str) -> str:
    score = node.parts[0]
    widened = dialect not in _HAVE_FLOAT32 and any(
        is_float32(table, name) for name in score.columns
    )
    computed = any(part.kind not in ("number", "greatest") for part in score.nodes())
    bound = loosened_bound(node, 2e-7 if widened and computed else 0)
    left, right = (_sql(part, table, dialect) for part in (score, bound))
    exact = other_spelling(node, table)
    also = "" if exact is None else f" OR {left} = {_literal(exact, dialect)}"
    return within_limit(f"({left} {node.kind} {right}{also})")


def _of_cluster(node: Expression, table: Table, dialect: str, ids: str) -> str:
    _, score, counts = node.parts
    if counts is not None:
        unused = of("any", of("missing", counts), of("<=", counts, 0.0))
        score = first_of([(unused, None)], score)

    def over(total: str, value: Expression) -> str:
        return f"{total}({_sql(value, table, dialect)}) OVER (PARTITION BY {ids})"

    if node.kind == "cluster_max" or counts is None:
        together = over("MAX" if node.kind == "cluster_max" else "AVG", score)
    else:
        times = first_of([(of("missing", score), None)], counts)
        together = f"{over('SUM', score * counts)} / {over('SUM', times)}"
    alone = f"COALESCE(LOWER({ids}), '') IN ({', '.join(_literal(gap, dialect) for gap in GAPS)})"
    return f"CASE WHEN {alone} THEN {_sql(score, table, dialect)} ELSE {together} END"
