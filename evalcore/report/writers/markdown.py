"""The report as Markdown, for a pull request or a model card."""

import re
from dataclasses import replace

from evalcore import phrasing
from evalcore.blocks import Badges, Block, Code, Grid, KeyFigures, Notes, Text, plain
from evalcore.evaluation.evaluation import Evaluation
from evalcore.report import outline

_MARKUP = r"([\\`*_\[\]<>|~$#&!{}])"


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


def _markdown_block(block: Block) -> str:
    match block:
        case KeyFigures(figures) if figures:
            grid = block.as_grid()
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
                f"\n\n{escaped(block.footnote)}" if block.footnote else ""
            )
    return ""
