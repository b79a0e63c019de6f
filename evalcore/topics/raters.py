"""Several raters: their agreement, the model beside them, and the rows that they dispute."""

from functools import partial

from evalcore import phrasing
from evalcore.blocks import Block, Cell, Grid, Section, Text, metrics_across, scoped
from evalcore.columns.joins.raters import CONSENSUS
from evalcore.evaluation.comparison.rater_agreement import (
    MARGIN,
    Panel,
    answers_of,
    as_a_rater,
    panel_of,
)
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.rows.subset import Subset
from evalcore.phrasing import number, quoted
from evalcore.predictions import Array
from evalcore.stats.intervals import Estimate
from evalcore.topics.groups.segments import size_of
from evalcore.topics.registry import section
from evalcore.topics.wording import titled

_MOST_MODELS, _MOST_SHOWN = 5, 12
_VERDICTS = {
    "better": "agrees with the raters clearly better than they do with each other",
    "as good": f"is as good as one more rater, to within {MARGIN:g} in kappa",
    "worse": "is clearly worse than one more rater",
    "unclear": "may or may not be as good as one more rater",
}


def _with_interval(figure: Estimate) -> str:
    if figure.low is None or figure.high is None:
        return number(figure.value)
    return f"{number(figure.value)} (95% CI {phrasing.span(figure.low, figure.high, number)})"


def verdict(evaluation: Evaluation, subset: Subset, model: str) -> list[str]:
    """Nothing, without raters."""
    if not (panel := panel_of(subset)):
        return []
    text = f"The raters agree at a Krippendorff's alpha of {_with_interval(panel.alpha)}."
    if panel.ties:
        ties = phrasing.counted(panel.ties, "case" if subset.source.table.runs else "row")
        text += f" They tie on {ties}, which the other figures leave out."
        if subset.scored.is_estimated:
            text += " The estimates take the unrated rows to be like the ones they agree on."
    return [f"{_beside_them(evaluation, subset, model)} {text}"]


def _beside_them(evaluation: Evaluation, subset: Subset, model: str) -> str:
    who = quoted(model) if len(evaluation.models) > 1 else "The model"
    if not (found := as_a_rater(evaluation, subset, model)):
        return "Too few rows have two ratings to compare the model with a rater."
    return (
        f"{who} {_VERDICTS[found.outcome]}. Its mean {_kappa(panel_of(subset))} with the raters is "
        f"{number(found.with_raters.value)}, against their {number(found.among_raters.value)} with "
        f"each other: a difference of {_with_interval(found.gap)}."
    )


def _kappa(panel: Panel | None) -> str:
    return "quadratic kappa" if panel and panel.grades is not None else "Cohen's kappa"


@section(12)
def raters_section(evaluation: Evaluation) -> Section:
    subset = evaluation.reported
    panel, blocks = panel_of(subset), details(evaluation, subset, evaluation.first_model)
    alpha = f"they agree at an alpha of {number(panel.alpha.value)}" if panel else ""
    return Section(titled("The raters", subset), blocks, alpha, "asked")


def details(evaluation: Evaluation, subset: Subset, model: str) -> list[Block]:
    if not (panel := panel_of(subset)):
        return []
    models = evaluation.deciding_first(evaluation.models)[:_MOST_MODELS]
    others = [Text(_beside_them(evaluation, subset, name)) for name in models if name != model]
    results = evaluation.of_model(subset, model)
    parts = {
        f"{phrasing.capital(name)} ({size_of(part)})": part.headline
        for name, part in results.segments(CONSENSUS).items()
    }
    shown = ("accuracy", "kappa", "kappa_quadratic", "within_one", "precision", "recall", "roc_auc")
    apart = metrics_across("The raters were", parts, shown[: 7 if evaluation.positive else 4])
    return [
        _each_pair(panel, {name: answers_of(evaluation, subset, name) for name in models}),
        *others,
        *scoped([apart], results.scope(answered=True)),
    ]


def _each_pair(panel: Panel, models: dict[str, Array]) -> Grid:
    raters = dict(list(zip(panel.names, panel.ratings.codes, strict=True))[:_MOST_SHOWN])

    def cell(one: Array, other: Array) -> Cell:
        kappa, rows = panel.kappa(one, other)
        return (
            ""
            if one is other or not rows
            else (number(kappa), phrasing.counted(round(rows), "row"))
        )

    rows = [
        [name, *map(partial(cell, own), raters.values())] for name, own in (raters | models).items()
    ]
    note = f"Each pair's {_kappa(panel)}, on the rows that both labelled."
    if panel.tie_breakers:
        note += (
            f" {phrasing.names(panel.tie_breakers)} saw mostly disputed rows, and is left out of "
            "the comparison with the model."
        )
    return Grid(["Kappa", *raters], rows, note)
