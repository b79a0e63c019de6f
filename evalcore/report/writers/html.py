"""The report as one offline HTML file, and single blocks as HTML for the pages."""

import base64
import datetime
import functools
import gzip
import json
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import jinja2

from evalcore.blocks import Block, Chart
from evalcore.caching import cached
from evalcore.charts import style
from evalcore.charts.panel import content as panel
from evalcore.evaluation.evaluation import Evaluation
from evalcore.report import outline

_FOLDER = Path(__file__).with_name("templates")
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_FOLDER), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.filters["kind"] = lambda block: type(block).__name__
BLOCK_CSS = (_FOLDER / "blocks.css").read_text("utf-8")


def block_html(block: Block) -> str:
    """Text, a grid, findings or code."""
    return _TEMPLATES.get_template("block.html").render(block=block)


def notebook_html(evaluation: Evaluation) -> str:
    """No script and no chart, so that any notebook can show it."""
    return _TEMPLATES.get_template("notebook.html").render(
        first_page=outline.in_words(outline.first_page(evaluation)),
        folds=outline.in_words(outline.folds(evaluation, with_appendix=False)),
        css=BLOCK_CSS,
    )


@cached()
def as_html(evaluation: Evaluation) -> str:
    figures: list[Any] = []
    panels: list[Any] = []

    def figure(chart: Chart) -> dict[str, int]:
        figures.append(chart.draw())
        return {"number": len(figures) - 1, "height": figures[-1]["layout"]["height"]}

    def live(name: str) -> str:
        sliding, chosen = panel.panel(evaluation, name), panel.chosen_stops(evaluation, name)
        panels.append({"stops": json.loads(sliding.stops), "chosen": chosen})
        return sliding.markup(chosen)

    return _TEMPLATES.get_template("report.html").render(
        title=outline.title(evaluation),
        today=datetime.date.today().isoformat(),
        first_page=outline.first_page(evaluation),
        folds=outline.folds(evaluation),
        figure=figure,
        live=live,
        # These two are called last, when the sections have said what they need.
        payload=lambda: _packed(
            json.dumps({"figures": figures, "panels": panels, "config": style.CONFIG}).encode()
        ),
        plotly=lambda: start_packing().result() if figures or panels else "",
        css=BLOCK_CSS + panel.CSS + (_FOLDER / "report.css").read_text("utf-8"),
        script=panel.SCRIPT + style.TAKE_AWAY + (_FOLDER / "report.js").read_text("utf-8"),
    )


def _packed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, 5, mtime=0)).decode()


@functools.cache
def start_packing() -> Future[str]:
    """Plotly's script is packed beside other work, if this is called ahead of it."""
    return ThreadPoolExecutor(1).submit(lambda: _packed(style.plotly_script()))
