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
    panels: list[str] = []  # as JSON, which their stops are already

    def figure(chart: Chart) -> dict[str, int]:
        figures.append(chart.draw())
        return {"number": len(figures) - 1, "height": figures[-1]["layout"]["height"]}

    def live(name: str) -> str:
        sliding, chosen = panel.panel(evaluation, name), panel.chosen_stops(evaluation, name)
        panels.append(f'{{"stops":{sliding.stops},"chosen":{json.dumps(chosen)}}}')
        return sliding.markup(chosen)

    def payload() -> str:
        drawn = f'"figures":{json.dumps(figures)},"config":{json.dumps(style.CONFIG)}'
        return _packed(f'{{{drawn},"panels":[{",".join(panels)}]}}'.encode())

    return _TEMPLATES.get_template("report.html").render(
        title=outline.title(evaluation),
        today=datetime.date.today().isoformat(),
        first_page=outline.first_page(evaluation),
        folds=outline.folds(evaluation),
        figure=figure,
        live=live,
        # These two are called last, when the sections have said what they need.
        payload=payload,
        plotly=lambda: prepare().result() if figures or panels else "",
        css=BLOCK_CSS + panel.CSS + (_FOLDER / "report.css").read_text("utf-8"),
        script=panel.SCRIPT + style.TAKE_AWAY + (_FOLDER / "report.js").read_text("utf-8"),
    )


def _packed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, 5, mtime=0)).decode()


@functools.cache
def prepare() -> Future[str]:
    """Plotly's script, packed. What every report needs is made while a file is being read, if this
    is called ahead of that."""

    def work() -> str:
        panel.template()
        for name in ("report.html", "block.html"):
            _TEMPLATES.get_template(name)
        return _packed(style.plotly_script())

    return ThreadPoolExecutor(1).submit(work)
