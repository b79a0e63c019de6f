"""The live panel: its markup, and every word and position that it shows at each stop.

panel.js holds no formula and no number format. It looks a stop up, and copies it to the page.
"""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from evalcore import phrasing
from evalcore.caching import cached
from evalcore.charts import style
from evalcore.charts.panel.layout import Arrangement, Layout, layout_for
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.scope import of_the_slider
from evalcore.options import Costs
from evalcore.parsing import threshold_text
from evalcore.predictions import Array
from evalcore.stats.metrics import METRICS
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.tally import Tally
from evalcore.stats.thresholds.stops import BARS, Scale, is_crowded, shortest_alike, stop_thresholds

_FOLDER = Path(__file__).parent
SCRIPT = "".join(
    (_FOLDER / name).read_text("utf-8") for name in ("labels.js", "plots.js", "panel.js")
)
CSS = (
    ".ec-panel{"
    + "".join(f"--{cell}:{shade};" for cell, shade in style.CELL_COLOURS.items())
    + "}\n"
    + (_FOLDER / "panel.css").read_text("utf-8")
)


@cache
def template() -> jinja2.Template:
    source = (_FOLDER / "panel.html").read_text("utf-8")
    return jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)


@dataclass(frozen=True, eq=False)
class Panel:
    """All that stays the same while the threshold moves."""

    analysis: ScoreAnalysis
    tally: Tally
    layout: Layout
    thresholds: Array
    scope: str

    @cached_property
    def stops(self) -> str:
        plots = [plot.figure() for plot in self.layout.plots]
        for figure, plot in zip(plots, self.layout.plots, strict=True):
            figure["steady"] = plot.rising if self.layout.is_estimated else ""
        content = {"columns": self.columns(self.thresholds), "plots": plots, "config": style.CONFIG}
        return json.dumps(content, separators=(",", ":"))

    @cached_property
    def empty_markup(self) -> str:
        return self.markup([])

    @cached_property
    def signature(self) -> str:
        return hashlib.sha256((self.stops + self.empty_markup).encode()).hexdigest()

    def columns(self, thresholds: Array) -> dict[str, list[Any]]:
        counts = self.tally.at(thresholds)
        places = {name: scale.place(thresholds) for name, scale in self._scales.items()}
        for plot in self.layout.plots:
            places[f"{plot.name}_x"], places[f"{plot.name}_y"] = plot.point(counts)
        return {
            "threshold": [threshold_text(self.analysis.raw(t)) for t in thresholds.tolist()],
            "rank": np.asarray(counts.flagged).tolist(),
            **{name: style.values(column) for name, column in places.items()},
            **self.layout.fields(counts),
        }

    def markup(self, chosen: list[dict[str, Any]]) -> str:
        """With the chosen stops filled in, it reads rightly on paper and where scripts are
        blocked."""
        now = dict(chosen[0]) if chosen else {}
        for lower in chosen[1:]:
            sums = {
                n: phrasing.amount(now[n][0] + lower[n][1]) for n in now if n.startswith("sum_")
            }
            now |= sums | {f"lower_{name}": value for name, value in lower.items()}
        return template().render(
            layout=self.layout,
            now=now,
            scope=self.scope,
            operator="≥" if self.analysis.detector.sign > 0 else "≤",
            rising=self.analysis.detector.sign > 0,
            first_scale="share" if is_crowded(self.analysis) else "score",
            scales={
                name: _scale_markup(scale, self.layout.one_scale)
                for name, scale in self._scales.items()
            },
        )

    @cached_property
    def _scales(self) -> dict[str, Scale]:
        return {
            "score": Scale(self.analysis, by_share=False),
            "share": Scale(self.analysis, by_share=True),
        }


def panel(evaluation: Evaluation, name: str, group: str | None = None) -> Panel:
    """At the prevalence in use, since the goals beside it are. With a `group`, the slider is for
    its own rows and threshold."""
    analysis, policy = (
        evaluation.for_goals(evaluation.choosing)[name],
        evaluation.choices[name].policy,
    )
    costs, scope = (
        evaluation.settings.costs,
        of_the_slider(evaluation.choosing, evaluation.settings),
    )
    looks = layout_for(policy), costs, bool(evaluation.dataset.bins), uses_fbeta(evaluation)
    if group is None:
        return _panel(analysis, *looks, scope)
    rows, cut = policy.in_groups(analysis)[group]
    own = _panel(rows, *looks, scope)
    total = evaluation.of(evaluation.choosing, name).goal_point.counts
    others = total.cells - own.tally.at(cut).cells
    return replace(own, layout=own.layout.beside(others, f"{policy.column} {group}"))


@cached()
def _panel(
    analysis: ScoreAnalysis,
    arrange: Arrangement,
    costs: Costs,
    binned: bool,
    fbeta: bool,
    scope: str,
) -> Panel:
    # Between an engine's bin edges counts would be approximate, so no round value is a stop.
    tally, thresholds = analysis.tally(costs), stop_thresholds(analysis, with_round=not binned)
    thresholds = thresholds if binned else shortest_alike(thresholds, [analysis.sweep])
    layout = arrange(analysis, costs, thresholds)
    tiles = tuple(tile for tile in layout.tiles if fbeta or tile.metric.name != "fbeta")
    return Panel(
        analysis,
        tally,
        replace(layout, tiles=tiles, is_estimated=tally.everyone is not None),
        thresholds,
        scope,
    )


def chosen_stops(
    evaluation: Evaluation, name: str, group: str | None = None
) -> list[dict[str, Any]]:
    """The threshold at each handle as one more stop, with what is worked out for it alone."""
    live, choice = panel(evaluation, name, group), evaluation.choices[name]
    model, cuts = evaluation.of(evaluation.choosing, name), np.array(evaluation.as_shown(name).cuts)
    figures = model.point.estimates | model.restated
    if group is not None:
        cuts = np.array([live.analysis.raw(choice.policy.threshold_of(group))])
        figures = live.tally.estimates(float(cuts[0]))
    if choice.how == "default" and cuts[0] == -np.inf:
        cuts[0] = live.thresholds[-1]
    columns = live.columns(cuts)
    stops = [{field: column[i] for field, column in columns.items()} for i in range(len(cuts))]
    for metric, estimate in figures.items():
        if estimate.low is not None and estimate.high is not None:
            span = phrasing.span(estimate.low, estimate.high, METRICS[metric].text)
            stops[0][f"{metric}_interval"] = f"95% CI {span}"
    runs = np.array(choice.optimum.allowed if choice.optimum else (), float).reshape(-1, 2)
    stops[0]["allowed"] = {
        scale: np.sort(Scale(live.analysis, scale == "share").place(runs.ravel()).reshape(-1, 2))
        .round(4)
        .tolist()
        for scale in ("score", "share")
    }
    return stops


def _scale_markup(scale: Scale, one_scale: bool) -> dict[str, Any]:
    positives, negatives = scale.histogram()

    def bars(mass: Array, direction: int) -> str:
        tallest = max(positives.max(), negatives.max()) if one_scale else mass.max()
        # The square root keeps thin tails in sight.
        heights = np.sqrt(mass / (tallest or 1)) * 48 * direction
        return "".join(
            f"M{i + 0.08:g} 50v{h:.1f}h.84V50z" for i, h in enumerate(heights.tolist()) if h
        )

    write = phrasing.percent if scale.by_share else "{:g}".format
    return {
        "bars": BARS,
        "positives": bars(positives, -1),
        "negatives": bars(negatives, 1),
        "ticks": [(write(v), p) for v, p in scale.ticks()],
    }


def uses_fbeta(evaluation: Evaluation) -> bool:
    goals = (choice.goal for choice in evaluation.choices.values() if choice.goal)
    chosen = any(metric.name == "fbeta" for goal in goals for metric in goal.metrics)
    return chosen or evaluation.settings.beta != Costs().beta
