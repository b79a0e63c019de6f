"""ARFF, as Weka and OpenML save predictions. It follows Weka's specification, of which the
libraries lack the row weights, the tabs and the dates."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

import pyarrow as pa

from evalcore import limits, phrasing
from evalcore.errors import InputError
from evalcore.io.formats import Format
from evalcore.io.formats.frames import typed_table
from evalcore.io.table import Table
from evalcore.options import Reading

_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|[{}]|[^\s,{}%]+""")
_JAVA_DATES = {
    **{"yyyy": "%Y", "yy": "%y", "MMM": "%b", "MM": "%m", "dd": "%d"},
    **{"HH": "%H", "mm": "%M", "ss": "%S", "SSS": "%f", "'": ""},
}
_WEIGHT = "instance weight"


def read_arff(body: bytes, name: str, reading: Reading) -> Table:
    lines = enumerate(map(_tokens, body.decode().split("\n")), 1)
    attributes: list[list[str]] = []
    for _, tokens in lines:
        keyword = tokens[0].casefold() if tokens else ""
        attributes += [tokens[1:]] if keyword == "@attribute" and tokens[2:] else []
        if keyword == "@data":
            break
    # Sparse rows are small in the file, and not in memory.
    most = len(attributes) * (body.count(b"\n") - len(attributes))
    limits.require_at_most(most, limits.SHEET_CELLS, "Cells", "Save it as Parquet.")
    zeros = [kind[1] if kind[0] == "{" else "0" for _, *kind in attributes]
    rows = [_row(tokens, zeros, name, number) for number, tokens in lines if tokens]
    *columns, weights = zip(*rows, strict=True) if rows else [()]
    cells = [_column(own, kind) for own, (_, *kind) in zip(columns, attributes, strict=False)]
    names = [_unquoted(attribute[0]) for attribute in attributes[: len(cells)]]
    if set(weights) - {"1"}:
        cells, names = [*cells, _column(weights, ["numeric"])], [*names, _WEIGHT]
    return replace(typed_table(pa.table(cells, names=names), name), reading=reading)


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if token[0] != "%"]


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    marks = {"n": "\n", "t": "\t", "r": "\r"}
    return re.sub(r"\\(.)", lambda mark: marks.get(mark[1], mark[1]), token[1:-1])


def _row(tokens: list[str], zeros: list[str], name: str, line: int) -> list[str]:
    """Its cells, and then its weight."""
    weight, cells = "1", tokens
    if len(tokens) > 3 and tokens[-3::2] == ["{", "}"]:
        weight, cells = tokens[-2], tokens[:-3]
    if cells[0] == "{" and cells[-1] == "}":
        with suppress(ValueError, IndexError):
            sparse = list(zeros)
            for place, cell in zip(cells[1:-1:2], cells[2:-1:2], strict=True):
                sparse[int(place)] = cell
            cells = sparse
    if len(cells) != len(zeros) or "{" in cells:
        raise InputError(
            f"Line {line} of {phrasing.quoted(name)} doesn't fit the {len(zeros)} attributes that "
            "are declared. Fix that line, or export the file again."
        )
    return [*cells, weight]


def _column(tokens: tuple[str, ...], kind: list[str]) -> pa.Array:
    """What isn't of its declared kind stays text, and gets its error where it is used."""
    cells = ["" if token == "?" else _unquoted(token) for token in tokens]
    with suppress(ValueError, re.error):
        if kind[0].casefold() in ("numeric", "real", "integer"):
            return pa.array([float(cell) if cell else None for cell in cells], pa.float64())
        if kind[0].casefold() == "date" and kind[1:]:
            form = re.sub("|".join(_JAVA_DATES), lambda m: _JAVA_DATES[m[0]], _unquoted(kind[1]))
            cells = [cell and datetime.strptime(cell, form).isoformat() for cell in cells]
    return pa.array(cells, pa.string())


FORMAT = Format(read_arff, re.compile(rb"(?i)(?:\s|%[^\n]*\n)*+@relation\s").match, is_text=True)
