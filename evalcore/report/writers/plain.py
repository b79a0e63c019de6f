"""The report as text for a terminal, and as Markdown for a pull request or a model card."""

import re
import textwrap
import unicodedata
from dataclasses import replace

from evalcore import phrasing
from evalcore.blocks import Badges, Block, Cell, Code, Grid, KeyFigures, Notes, Text, plain
from evalcore.evaluation.evaluation import Evaluation
from evalcore.report import outline

_WIDTH = 100


def as_text(evaluation: Evaluation) -> str:
    parts = [outline.title(evaluation)]
    for section in outline.sections(evaluation, with_appendix=False):
        blocks = [text for block in section.blocks if (text := _text_block(block))]
        parts += [f"{section.title}\n{'-' * _width(section.title)}", *blocks] if blocks else []
    return phrasing.printable("\n\n".join(parts)) + "\n"


def blocks_as_text(blocks: list[Block]) -> str:
    return phrasing.printable("\n\n".join(filter(None, map(_text_block, blocks)))) + "\n"


def as_markdown(evaluation: Evaluation) -> str:
    parts = [f"# {escaped(outline.title(evaluation))}"]
    for section in outline.sections(evaluation):
        blocks = [text for block in section.blocks if (text := _markdown_block(block))]
        parts += [f"## {escaped(section.title)}", *blocks] if blocks else []
    return "\n\n".join(parts) + "\n"


def escaped(text: str) -> str:
    """Text that no Markdown reader will take for a link, an image, a tag, an emoji or a formula."""
    text = re.sub(r"([\\`*_\[\]<>|~$#&!{}])", r"\\\1", " ".join(phrasing.printable(text).split()))
    # Bare addresses and :codes: are found after escapes are undone; an invisible mark parts them.
    text = re.sub(r"(?i)(:(?=[\w/+\\-])|www(?=\.)|@)", "\\1\u2060", text)
    return re.sub(r"^(\d*)([-+=]|(?<=\d)[.)](?= ))", r"\1\\\2", text)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def _as_grid(block: KeyFigures) -> Grid:
    rows: list[list[Cell]] = [[f.label, (f.value, f.interval), f.change] for f in block.figures]
    changed = any(figure.change for figure in block.figures)
    return Grid([], rows if changed else [row[:2] for row in rows], scope=block.scope)


def _under(grid: Grid) -> str:
    return f"{grid.scope}. {grid.note}".strip() if grid.scope else grid.note


def _text_block(block: Block) -> str:
    match block:
        case KeyFigures():
            return _text_block(_as_grid(block))
        case Badges(outcomes):
            return "\n".join(f"[{'passed' if ok else 'FAILED'}] {what}" for ok, what in outcomes)
        case Text(_, "caption"):
            return ""
        case Text(text, "heading"):
            return f"{text}:"
        case Text(text):
            return textwrap.fill(text, _WIDTH)
        case Notes(findings):
            return "\n".join(
                textwrap.fill(
                    f.message,
                    _WIDTH,
                    initial_indent="! " if f.level == "warning" else "- ",
                    subsequent_indent="  ",
                )
                for f in findings
            )
        case Grid(header, rows, _, explained) if rows:
            kept = slice(-1 if explained else None)
            lines = [
                [" ".join(plain(cell).split()) for cell in row[kept]]
                for row in [header, *rows]
                if row
            ]
            widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
            table = [
                "  ".join(
                    cell + " " * (w - _width(cell)) for cell, w in zip(line, widths, strict=True)
                ).rstrip()
                for line in lines
            ]
            return "\n".join([*table, *textwrap.wrap(_under(block), _WIDTH)])
    return ""


def _markdown_block(block: Block) -> str:
    match block:
        case KeyFigures(figures) if figures:
            grid = _as_grid(block)
            return _markdown_block(
                replace(grid, header=["Metric", "Value", "Change"][: len(grid.rows[0])])
            )
        case Badges(outcomes):
            marks = {True: "✅ Passed", False: "❌ **Failed**"}
            return "\n".join(f"- {marks[ok]}: {escaped(what)}" for ok, what in outcomes)
        case Text(text, style) if style != "caption":
            return ("### " if style == "heading" else "") + escaped(text)
        case Notes(findings):
            return "\n".join(f"- {escaped(f.message)}" for f in findings)
        case Code(language, text):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return f"{fence}{language}\n{text}\n{fence}"
        case Grid(header, rows) if rows:
            lines = [
                [escaped(plain(cell)) for cell in row]
                for row in [header or ["Item", "Value"], *rows]
            ]
            lines.insert(1, ["---"] * len(lines[0]))
            return "\n".join(f"| {' | '.join(line)} |" for line in lines) + (
                f"\n\n{escaped(_under(block))}" if _under(block) else ""
            )
    return ""
