"""What exported Python and SQL both need to know of the table that a policy was judged on."""

import math
import re
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalcore import phrasing
from evalcore.columns.formulas.expression import Expression, first_of, of, values_in
from evalcore.errors import InputError
from evalcore.io.cells.float32 import spellings
from evalcore.io.cells.labels import labels
from evalcore.io.cells.meant import without_marks
from evalcore.io.cells.numbers import numbers
from evalcore.io.table import Table, is_text

SIGNS = ("+", "-", "*", "/", ">=", "<=", ">", "<")
JOINTS = {"any": "|", "sum": "+"}
_LONGEST = 1_000_000  # BigQuery takes a query of up to 1,024,000 characters
_SHORTEST_READ = 15
_TOO_LONG = "With this many columns the code is too long. Use the apply command."


class NoSuchCode(InputError):
    """The policy can be applied, but not written out."""


def stored_name(table: Table, column: str) -> str:
    in_its_file = table.aliases.get(column, column)
    if not in_its_file or any(column in items for items in table.vectors.values()):
        raise NoSuchCode(
            f"The score {phrasing.quoted(column)} is not one stored column, so there is no code "
            "for it. Decide new rows with the apply command, or on the Report page."
        )
    return table.written_names.get(in_its_file, in_its_file)


def number_cleanup(table: Table, column: str) -> list[tuple[str, str]]:
    """What turns a column's text into plain numbers."""
    cells = table.cells[column]
    if not is_text(cells):
        return []
    marks = [
        m
        for m in "%$€£¥₩, '"
        if pc.any(pc.match_substring(pc.utf8_trim_whitespace(cells), m)).as_py()
    ]
    swaps = [(mark, "") for mark in marks if mark not in "%,"]
    if "%" in marks:
        swaps.append(("%", "e-2"))
    if "," not in marks:
        return swaps
    row = pc.index(pc.match_substring(cells, ","), True).as_py()
    as_thousands = re.sub(r"[^\d.-]", "", cells[row].as_py())
    value = numbers(table, column)[row] * (100 if "%" in marks else 1)
    if as_thousands.count(".") < 2 and math.isclose(float(as_thousands), value) and value:
        return [*swaps, (",", "")]
    if pc.any(pc.match_substring_regex(cells, r"\.\d{3}[.,]")).as_py():
        swaps.append((".", ""))
    return [*swaps, (",", ".")]


def gap_marks(table: Table, column: str, marks: tuple[str, ...]) -> list[str]:
    """How a column of text says that it has no number."""
    cells = table.cells[column]
    if not is_text(cells):
        return []
    empty = np.isnan(numbers(without_marks(table, column, marks), column))
    return [cell.strip() for cell in cells.filter(empty).unique().drop_null().to_pylist()]


def label_spellings(table: Table, column: str, keys: frozenset[str]) -> list[str]:
    """In lower case: as the file writes them, and as a column of numbers or booleans turns into
    text. Some engines lower only the letters of ASCII."""
    cells = labels(table, column)
    keys = keys or frozenset(cells.classes)
    written = (
        raw
        for key, raws in zip(cells.keys, cells.spellings, strict=True)
        if key in keys
        for raw in raws
    )
    texts = {text.strip() for text in written} | {
        key for key in keys if key not in cells.keys and key.isprintable()
    }
    texts |= {form for key in keys if key.lstrip("-").isdigit() for form in (key, f"{key}.0")}
    for word, digit in (("true", "1"), ("false", "0")):
        if word in keys and word in cells.keys:
            texts |= {word, digit}
    cased = {form for text in texts for form in (text, text.upper(), text.title())}
    partly = {re.sub("[A-Z]+", lambda run: run[0].lower(), text) for text in cased}
    return sorted({text.lower() for text in texts} | partly)


def loosened_bound(node: Expression, by: float = 0.0) -> Any:
    """A hair looser where the engine's arithmetic may differ, so the row at the threshold stays
    in."""
    score, bound = node.parts
    if node.kind not in (">=", "<=") or not isinstance(bound, float) or not math.isfinite(bound):
        return bound
    return bound - abs(bound) * max(by, 1e-12 if score.inexact else 0) * (
        1 if node.kind == ">=" else -1
    )


def as_written(node: Expression) -> Expression:
    """The same node in the kinds that code has words for."""
    if node.kind in ("same", "whole"):
        return as_written(node.parts[-1])
    return in_pieces(node) if node.kind == "interpolated" else node


def other_spelling(node: Expression, table: Table) -> float | None:
    """The value that a float32 column has for this comparison's bound, if it falls just short."""
    if node.kind not in (">=", "<=") or not isinstance(node.parts[1], float):
        return None
    score, bound = node.parts
    if score.kind not in ("number", "greatest") or any(
        n.kind not in ("number", "greatest") for n in score.nodes()
    ):
        return None
    (short, exact), sign = spellings(bound), 1 if node.kind == ">=" else -1
    if not exact * sign < bound * sign <= short * sign:
        return None
    # Where the judged rows have that very number as a float64, it was judged as falling short.
    reads = (n for n in score.nodes() if n.kind == "number")
    return None if any(exact in values for values in values_in(table, *reads)) else exact


def is_float32(table: Table, column: str) -> bool:
    return table.cells[table.find(column)].type == pa.float32()


def in_pieces(node: Expression) -> Expression:
    x, xs, ys = node.parts
    pieces = [
        (
            of("<", x, right),
            low if low == high else (x - left) * ((high - low) / (right - left)) + low,
        )
        for (left, right), (low, high) in zip(pairwise(xs), pairwise(ys), strict=True)
    ]
    return first_of([(of("missing", x), None), (of("<=", x, xs[0]), ys[0]), *pieces], ys[-1])


def require_writable(expression: Expression) -> None:
    """Code repeats what an expression shares, so its size is counted before any is written."""
    reads: dict[int, int] = {}

    def count(node: Expression) -> int:
        if id(node) not in reads:
            parts = node.parts[-1:] if node.kind == "same" else node.parts
            reads[id(node)] = max(sum(count(p) for p in parts if isinstance(p, Expression)), 1)
        return reads[id(node)]

    if count(expression) * _SHORTEST_READ > _LONGEST:
        raise NoSuchCode(_TOO_LONG)


def within_limit(code: str) -> str:
    if len(code) > _LONGEST:
        raise NoSuchCode(_TOO_LONG)
    return code
