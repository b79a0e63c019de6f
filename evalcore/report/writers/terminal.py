"""The report as text, on about one screen of a terminal."""

import itertools
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from evalcore import phrasing
from evalcore.blocks import Badges, Block, Cell, Grid, KeyFigures, Notes, Section, Text, plain
from evalcore.evaluation.evaluation import Evaluation
from evalcore.report import outline

_WIDTH = 100
_HEIGHT = 60  # lines, above those that name the rest
_MOST_ROWS = 14  # of a table in a fold


def as_text(evaluation: Evaluation, rest: str) -> str:
    """The first page and the warnings, then what was asked for as far as there is room. `rest` says
    where the folds that are only named can be read."""
    parts = [outline.title(evaluation), *map(_section, outline.first_page(evaluation))]
    folds, named = outline.folds(evaluation, with_appendix=False), []
    for fold in (fold for fold in folds if fold.shown == "asked"):
        beginning = _beginning(fold)
        text, warns = _section(beginning), any(isinstance(b, Notes) for b in fold.blocks)
        if text and (warns or _joined([*parts, text]).count("\n") <= _HEIGHT):
            parts.append(text)
            named += [f"{fold.title}, in full"] if beginning != fold else []
        else:
            named.append(fold.heading)
    others = "; ".join(fold.title for fold in folds if fold.shown == "folded")
    lines = [_filled(name, "- ") for name in [*named, others] if name]
    return _joined([*parts, "\n".join([rest, *lines]) if lines else ""])


def blocks_as_text(blocks: Sequence[Block]) -> str:
    return _joined([_block(block) for block in blocks])


def _joined(parts: Sequence[str]) -> str:
    return phrasing.printable("\n\n".join(filter(None, parts))) + "\n"


def _beginning(section: Section) -> Section:
    """Up to the next model's or column's heading, and with the first rows of a long table."""
    blocks: list[Block] = []
    for block in section.blocks:
        is_heading = isinstance(block, Text) and block.style == "heading"
        if is_heading and any(isinstance(earlier, Grid) for earlier in blocks):
            break
        if isinstance(block, Grid) and len(block.rows) > _MOST_ROWS:
            note = f"The first {_MOST_ROWS} of {len(block.rows):,} lines. {block.note}"
            block = replace(block, rows=block.rows[:_MOST_ROWS], note=note)
        blocks.append(block)
    return section if blocks == list(section.blocks) else replace(section, blocks=blocks)


def _section(section: Section) -> str:
    body = blocks_as_text(section.blocks).strip("\n")
    return body and f"{section.title}\n{'-' * _width(section.title)}\n{body}"


def _block(block: Block) -> str:
    match block:
        case KeyFigures():
            return _block(block.as_grid())
        case Badges(outcomes):
            return "\n".join(f"[{'passed' if ok else 'FAILED'}] {what}" for ok, what in outcomes)
        case Text(_, "caption"):
            return ""
        case Text(text, "heading"):
            return f"{text}:"
        case Text(text):
            return _filled(text)
        case Notes(findings):
            marks = {"warning": "! ", "note": "- "}
            return "\n".join(_filled(f.message, marks[f.level]) for f in findings)
        case Grid() if block.rows:
            return _table(block)
    return ""


def _table(grid: Grid) -> str:
    """A wide one has its header on several lines, and only the values."""
    kept, under = slice(-1 if grid.explained else None), grid.footnote
    header, rows = grid.header[kept], [row[kept] for row in grid.rows]
    lines = _aligned([header, *(list(map(plain, row)) for row in rows)])
    if len(header) > 4 and max(map(_width, lines)) > _WIDTH:
        values = [[plain(row[0]), *map(_value, row[1:])] for row in rows]
        names = (
            textwrap.wrap(name, max(1, *map(len, column)), break_long_words=False)
            for name, *column in zip(header, *values, strict=True)
        )
        lines = _aligned([*itertools.zip_longest(*names, fillvalue=""), *values])
        under = f"{under} The report says how uncertain each figure is.".strip()
    return "\n".join([*lines, *_filled(under).splitlines()])


def _value(cell: Cell) -> str:
    return cell if isinstance(cell, str) else cell[0] or cell[1]


def _aligned(rows: list[Sequence[str]]) -> list[str]:
    lines = [[" ".join(cell.split()) for cell in row] for row in rows if row]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    return ["  ".join(map(_padded, line, widths)).rstrip() for line in lines]


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _width(text))


def _filled(text: str, mark: str = "") -> str:
    """An option's name stays in one piece."""
    indent = " " * len(mark)
    return textwrap.fill(
        text, _WIDTH, initial_indent=mark, subsequent_indent=indent, break_on_hyphens=False
    )


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
