"""An expression as pandas code, for the table that it was read from."""

import math
from typing import Any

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
    stored_name,
    within_limit,
)
from evalcore.columns.formulas.expression import READS, Expression
from evalcore.io.cells.ids import GAPS
from evalcore.io.cells.meant import numeric_marks, without_marks
from evalcore.io.table import Table


def python_of(node: Any, table: Table) -> str:
    """It needs numpy as np and pandas as pd, and a frame `df` whose names have no outer spaces."""
    if not isinstance(node, Expression):
        return (
            f'float("{node}")'
            if isinstance(node, float) and not math.isfinite(node)
            else repr(node)
        )
    node = as_written(node)
    kind = node.kind
    if kind in READS:
        return _read(node, table)
    given = (node.parts[0], loosened_bound(node)) if kind in SIGNS else node.parts
    parts = [python_of(part, table) for part in given]
    if (exact := other_spelling(node, table)) is not None:
        return f"(({parts[0]} {kind} {parts[1]}) | ({parts[0]} == {exact!r}))"
    if kind == "first":
        is_number = not any(
            n.kind == "text" or (n.kind == "first" and str in map(type, n.parts))
            for n in node.nodes()
        )
        parts = ["np.nan" if part == "None" and is_number else part for part in parts]
        return within_limit(
            f"np.select([{', '.join(parts[1::2])}], [{', '.join(parts[2::2])}], {parts[0]})"
        )
    if kind in (*SIGNS, "any", "sum"):
        return within_limit("(" + f" {JOINTS.get(kind, kind)} ".join(parts) + ")")
    forms = {
        "not": "~{}",
        "greatest": "np.maximum({})" if len(parts) == 2 else "np.maximum.reduce([{}])",
        "ln": "np.log({})",
        "missing": "np.isnan({})",
    }
    return within_limit(forms.get(kind, f"np.{kind}({{}})").format(", ".join(parts)))


def _read(node: Expression, table: Table) -> str:
    kind = node.kind
    column = table.find(node.parts[0])
    cells = f"df[{stored_name(table, column).strip()!r}]"
    if kind == "text":
        return f'{cells}.astype(str).str.strip().str.removesuffix(".0").to_numpy(object)'
    if kind == "label":
        texts = label_spellings(table, column, node.parts[1])
        return f"{cells}.astype(str).str.strip().str.lower().isin({texts!r})"
    if kind != "number":
        return _of_cluster(node, table, cells)
    marks = node.parts[1]
    cleanup = number_cleanup(without_marks(table, column, marks), column)
    steps = "".join(f".str.replace({old!r}, {new!r})" for old, new in cleanup)
    if gaps := gap_marks(table, column, marks):
        steps = f".str.strip().replace({sorted(gaps)!r}, None){steps}"
    as_text = ".astype(str)" if steps or is_float32(table, column) else ""
    value = f'{cells}{as_text}{steps}.astype("float64")'
    if numeric := numeric_marks(marks):
        value += f".replace([{', '.join(python_of(mark, table) for mark in numeric)}], np.nan)"
    return value


def _of_cluster(node: Expression, table: Table, cells: str) -> str:
    _, score, counts = node.parts
    ids = f'{cells}.astype(str).str.strip().fillna("")'
    alone = f"np.where({ids}.str.lower().isin({GAPS!r}), np.arange(len(df)), -1)"
    times = "1" if counts is None else python_of(counts, table)
    value = f"pd.Series({python_of(score, table)}, df.index)"
    value += "" if counts is None else f".where({times} > 0)"

    def over(series: str, how: str) -> str:
        return f"({series}).groupby([{ids}, {alone}]).transform({how!r})"

    if node.kind == "cluster_max" or counts is None:
        return over(value, node.kind.removeprefix("cluster_"))
    return f"({over(f'{value} * {times}', 'sum')} / {over(f'{value}.notna() * {times}', 'sum')})"
