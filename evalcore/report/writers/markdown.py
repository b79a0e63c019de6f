"""The report as text for a terminal, and as Markdown for a pull request or a model card."""

import re
import textwrap
import unicodedata
from dataclasses import replace

from evalcore import phrasing
from evalcore.blocks import Badges, Block, Cell, Code, Grid, KeyFigures, Notes, Section, Text, plain
from evalcore.evaluation.evaluation import Evaluation
from evalcore.report import outline

_WIDTH, _HEIGHT = 100, 75
_MARKUP = r"([\\`*_\[\]<>|~$#&!{}])"


def as_text(evaluation: Evaluation, rest: str) -> str:
    """About a screen: the first page, then what was asked for as far as there is room. `rest` says
    where the folds that are only named can be read."""
    parts = [outline.title(evaluation), *map(_text_section, outline.first_page(evaluation))]
    named = []
    for fold in outline.folds(evaluation, with_appendix=False):
        text = _text_section(fold) if fold.shown == "asked" else ""
        if text and "\n\n".join([*parts, text]).count("\n") < _HEIGHT:
            parts.append(text)
        else:
            named.append(fold.heading)
    lines = (_filled(name, "- ") for name in named)
    parts.append("\n".join([rest, *lines]))
    return phrasing.printable("\n\n".join(filter(None, parts))) + "\n"


def _text_section(section: Section) -> str:
    blocks = "\n\n".join(filter(None, map(_text_block, section.blocks)))
    return blocks and f"{section.title}\n{'-' * _width(section.title)}\n{blocks}"


def blocks_as_text(blocks: list[Block]) -> str:
    return phrasing.printable("\n\n".join(filter(None, map(_text_block, blocks)))) + "\n"


def as_markdown(evaluation: Evaluation) -> str:
    parts = [f"# {escaped(outline.title(evaluation))}"]
    for section in outline.sections(evaluation):
        if not (blocks := list(filter(None, map(_markdown_block, section.blocks)))):
            continue
        if section.shown == "first":
            parts += [f"## {escaped(section.title)}", *blocks]
        else:
            summary = f"<details>\n<summary>{_escaped_in_a_tag(section.heading)}</summary>"
            parts += [summary, *blocks, "</details>"]
    return "\n\n".join(parts) + "\n"


def escaped(text: str) -> str:
    """Text that no Markdown reader will take for a link, an image, a tag, an emoji or a formula."""
    text = re.sub(_MARKUP, r"\\\1", _unlinked(text))
    return re.sub(r"^(\d*)([-+=]|(?<=\d)[.)](?= ))", r"\1\\\2", text)


def _escaped_in_a_tag(text: str) -> str:
    """A backslash does nothing there, but an entity is text as HTML and as Markdown."""
    return re.sub(_MARKUP, lambda mark: f"&#{ord(mark[0])};", _unlinked(text))


def _unlinked(text: str) -> str:
    """Bare addresses and :codes: are found despite escapes. An invisible mark parts them."""
    line = " ".join(phrasing.printable(text).split())
    return re.sub(r"(?i)(:(?=[\w/+-])|www(?=\.)|@)", "\\1\u2060", line)


def _filled(text: str, mark: str = "") -> str:
    """An option's name stays in one piece."""
    indent = " " * len(mark)
    return textwrap.fill(
        text, _WIDTH, initial_indent=mark, subsequent_indent=indent, break_on_hyphens=False
    )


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
            return _filled(text)
        case Notes(findings):
            marks = {"warning": "! ", "note": "- "}
            return "\n".join(_filled(f.message, marks[f.level]) for f in findings)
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
            return "\n".join([*table, *_filled(_under(block)).splitlines()])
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
