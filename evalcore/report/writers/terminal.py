"""The report as text, on about one screen of a terminal."""

import itertools
import textwrap
import unicodedata
from collections.abc import Sequence

from evalcore import phrasing
from evalcore.blocks import Badges, Block, Cell, Grid, KeyFigures, Notes, Section, Text, plain
from evalcore.evaluation.evaluation import Evaluation
from evalcore.report import outline

_WIDTH = 100
_HEIGHT = 55  # lines, above those that name the rest


def as_text(evaluation: Evaluation, rest: str) -> str:
    """The first page, then what was asked for as far as there is room. `rest` says where the folds
    that are only named can be read."""
    parts = [outline.title(evaluation), *map(_section, outline.first_page(evaluation))]
    folds, named = outline.folds(evaluation, with_appendix=False), []
    for fold in (fold for fold in folds if fold.shown == "asked"):
        room = _HEIGHT - _joined(parts).count("\n")
        beginnings = (_section(fold, end) for end in _ends(fold))
        parts.append(next((text for text in beginnings if text.count("\n") + 2 < room), ""))
        if not parts[-1]:
            named.append(_filled(fold.heading, "- "))
        elif parts[-1] != _section(fold):
            named.append(_filled(f"{fold.title}: the other parts", "- "))
    others = "; ".join(fold.title for fold in folds if fold.shown == "folded")
    return _joined([*parts, "\n".join([rest, *named, _filled(others, "- ")]).rstrip()])


def blocks_as_text(blocks: Sequence[Block]) -> str:
    return _joined([_block(block) for block in blocks])


def _joined(parts: Sequence[str]) -> str:
    return phrasing.printable("\n\n".join(filter(None, parts))) + "\n"


def _ends(section: Section) -> list[int]:
    """Where it can stop, the latest first: at its end, or before another model's heading."""
    headings = (
        i for i, b in enumerate(section.blocks) if isinstance(b, Text) and b.style == "heading"
    )
    return [len(section.blocks), *sorted(filter(None, headings), reverse=True)]


def _section(section: Section, end: int | None = None) -> str:
    body = blocks_as_text(section.blocks[:end]).strip("\n")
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
    """One that would wrap loses its intervals."""
    kept, under = slice(-1 if grid.explained else None), grid.footnote
    header, rows = grid.header[kept], [row[kept] for row in grid.rows]
    lines = _aligned(header, [list(map(plain, row)) for row in rows])
    if len(header) > 4 and max(map(_width, lines)) > _WIDTH:
        lines = _aligned(header, [[plain(row[0]), *map(_value, row[1:])] for row in rows])
        under = f"{under} The intervals are in the report.".strip()
    return "\n".join([*lines, *_filled(under).splitlines()])


def _value(cell: Cell) -> str:
    return cell if isinstance(cell, str) else cell[0] or cell[1]


def _aligned(header: Sequence[str], rows: list[list[str]]) -> list[str]:
    """A long name of a column goes on several lines."""
    rows = [[" ".join(cell.split()) for cell in row] for row in rows]
    names = [
        textwrap.wrap(name, max(len(row[place]) for row in rows), break_long_words=False)
        for place, name in enumerate(header)
    ]
    if sum(map(len, header)) < _WIDTH / 2:
        names = [[name] for name in header]
    lines = [*itertools.zip_longest(*names, fillvalue=""), *rows]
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
