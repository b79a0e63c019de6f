"""The answer first: a few large figures with their intervals and changes, and each gate's
result."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from evalcore import phrasing
from evalcore.blocks import Badges, KeyFigure, KeyFigures
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.gates.requirements import gates
from evalcore.evaluation.rows.subset import Subset
from evalcore.stats.contrasts import p_between
from evalcore.stats.intervals import Estimate, Estimates
from evalcore.stats.metrics import METRICS, Metric

_OF_ONE_CLASS = (
    "recall",
    "precision",
    "specificity",
    "roc_auc",
    "average_precision",
    "run_agreement",
)
_OF_GRADES = (
    "coverage",
    "kappa_quadratic",
    "within_one",
    "accuracy",
    "grade_bias",
    "run_agreement",
)
_OF_CLASSES = (
    "coverage",
    "accuracy",
    "subset_accuracy",
    "balanced_accuracy",
    "f1",
    "roc_auc",
    "run_agreement",
)
MOST_BADGES = 8


def figures(evaluation: Evaluation, subset: Subset, model: str | None = None) -> KeyFigures:
    model = model or evaluation.first_model
    if "one_class" in evaluation.traits:
        then = {} if evaluation.settings.prevalence else _then(evaluation, model)
        has_a_true_rate = subset.scored.is_estimated and not evaluation.settings.prevalence
        # The true rate takes the place of specificity, so that the figures fit on one line.
        metrics = [m for m in _OF_ONE_CLASS if not (has_a_true_rate and m == "specificity")]
        shown = key_figures(evaluation.of(subset, model).in_use, metrics, then)
        if has_a_true_rate:
            (rate,) = key_figures(
                evaluation.of(subset, model).headline, ["prevalence"], then
            ).figures
            shown = KeyFigures([replace(rate, label="True rate (prevalence)"), *shown.figures])
        return replace(shown, scope=evaluation.scope(subset, restated=True))
    results = evaluation.of_model(subset, model).results(brief=True)
    macro = results.averages.get("macro", {})
    shown = key_figures(
        macro | results.overall,
        [
            m
            for m in (_OF_GRADES if "within_one" in results.overall else _OF_CLASSES)
            if m != "coverage" or evaluation.acting
        ],
        _then(evaluation, model, "macro"),
        macro.keys() - results.overall.keys(),
    )
    return replace(shown, scope=evaluation.of_model(subset, model).scope(answered=True))


def _then(evaluation: Evaluation, model: str, average: str | None = None) -> Estimates:
    return (
        next(iter(evaluation.saved.measured(model, average).values())) if evaluation.saved else {}
    )


def key_figures(
    now: Estimates,
    metrics: Iterable[str],
    then: Estimates | None = None,
    macro: Collection[str] = (),
) -> KeyFigures:
    shown = [name for name in metrics if name in now and now[name].defined]
    return KeyFigures([_figure(METRICS[m], now[m], (then or {}).get(m), m in macro) for m in shown])


def _figure(metric: Metric, now: Estimate, then: Estimate | None, macro: bool) -> KeyFigure:
    label = f"Macro {metric.phrase}" if macro else metric.full_label
    figure = KeyFigure(label, metric.text(now.value), meaning=metric.meaning)
    if now.low is not None and now.high is not None:
        figure = replace(figure, interval=f"95% CI {phrasing.span(now.low, now.high, metric.text)}")
    if then is None or not then.defined or metric.text(then.value) == figure.value:
        return figure
    figure = replace(
        figure, change=f"{'▲' if now.value > then.value else '▼'} from {metric.text(then.value)}"
    )
    if not (metric.better and clearly_differ(then, now)):
        return figure
    return replace(figure, mood="good" if (now.value - then.value) * metric.better > 0 else "bad")


def clearly_differ(then: Estimate, now: Estimate) -> bool:
    p_value = p_between(then, now)
    return p_value is not None and p_value < 0.05


def gate_badges(evaluation: Evaluation, model: str | None = None) -> Badges:
    """The failed ones first. The rest are in the table of requirements."""
    checks = [gate for gate in gates(evaluation) if model in (None, gate.subject)]
    several = len({gate.subject for gate in checks}) > 1
    ordered = sorted(checks, key=lambda gate: gate.passed)[:MOST_BADGES]
    return Badges(
        [
            (g.passed, f"{g.subject + ': ' if several else ''}{g.requirement} ({g.shown})")
            for g in ordered
        ]
    )
