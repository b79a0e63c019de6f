"""The curves, and what their areas mean."""

from evalcore import phrasing
from evalcore.blocks import (
    Block,
    Chart,
    Charts,
    Section,
    Text,
    metrics_across,
    metrics_down,
    scoped,
)
from evalcore.charts import curves
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.model_results import Subject
from evalcore.evaluation.rows.subset import Subset
from evalcore.policy.policy import Policy
from evalcore.stats.classes.multiclass import worst_classes
from evalcore.stats.intervals import Estimates
from evalcore.stats.metrics import METRICS
from evalcore.stats.ranking import AREAS
from evalcore.topics.registry import section
from evalcore.topics.wording import in_brief, of_the_first, titled

_MOST_CLASSES = 4


@section(50, "one_class")
def curves_section(evaluation: Evaluation) -> Section | None:
    subset = evaluation.reported
    names = [name for name, analysis in subset.analyses.items() if analysis.has_scores]
    if not names:
        return None
    blocks = ranking(evaluation, subset, names) + from_the_top(evaluation, subset, names)
    areas = in_brief(evaluation.of(subset, evaluation.first_model).in_use, AREAS[:2])
    return Section(titled("Curves", subset), blocks, of_the_first(evaluation, areas))


@section(50, "classes")
def class_curves_section(evaluation: Evaluation) -> Section:
    subset, noun = evaluation.reported, evaluation.class_noun[1]
    names = with_curves(evaluation, subset)
    title = f"Curves of the {'weakest ' if len(names) > _MOST_CLASSES else ''}{noun}"
    return Section(titled(title, subset), of_classes(evaluation, subset, names[:_MOST_CLASSES]))


def with_curves(evaluation: Evaluation, subset: Subset) -> list[str]:
    """The classes or labels that have scores, the weakest first."""
    model = evaluation.first_model
    scored = {name for name, analysis in subset.analyses.items() if analysis.has_scores}
    if classifier := subset.classifiers.get(model):
        scored = {classifier.classes[code] for code in classifier.class_scores}
    return [
        n
        for n in worst_classes(evaluation.of_model(subset, model).without_abstaining.classes)
        if n in scored
    ]


def of_classes(evaluation: Evaluation, subset: Subset, names: list[str]) -> list[Block]:
    model = evaluation.first_model
    if model not in subset.classifiers:
        return at_their_thresholds(evaluation, subset, names)
    each = {name: subset.against_rest(model, name) for name in names}
    drawn = [
        curves.Curve(analysis, (subset.as_predicted(model, name),))
        for name, analysis in each.items()
        if analysis.sweep.has_both
    ]
    text = (
        "Each class is set against the rest. Its mark is where the model's own answers put it. "
        "They are the top class and no threshold, so a mark can lie off its curve."
    )
    areas = metrics_across(
        "Class", {name: analysis.ranking for name, analysis in each.items()}, AREAS
    )
    blocks = [*_both_curves(drawn), Text(text, "aside"), areas] if drawn else []
    return scoped(blocks, evaluation.scope(subset))


def marked(evaluation: Evaluation, subset: Subset, names: list[str]) -> curves.Marked:
    analyses = evaluation.for_goals(subset)
    drawable = [n for n in names if analyses[n].has_scores and analyses[n].sweep.has_both]
    folds = list(evaluation.fold_rows.values())[:20] if subset is evaluation.choosing else []
    return [
        curves.Curve(
            analyses[name],
            evaluation.of(subset, name).goal_point.marks,
            tuple(evaluation.for_goals(f)[name] for f in folds if f.analyses[name].sweep.has_both),
            rule=_unless_on_the_curve(evaluation.choices[name].policy),
        )
        for name in drawable
    ]


def _unless_on_the_curve(policy: Policy) -> str:
    return "" if policy.slides else f"Thresholds: {policy.brief}"


def _both_curves(drawn: curves.Marked, logarithmic: bool = False) -> list[Block]:
    charts = (
        Chart("Precision-recall", lambda: curves.precision_recall(drawn)),
        Chart("ROC", lambda: curves.roc(drawn, logarithmic)),
    )
    return [Charts(charts)] if drawn else []


def at_their_thresholds(
    evaluation: Evaluation, subset: Subset, names: list[str], logarithmic: bool = False
) -> list[Block]:
    blocks = _both_curves(marked(evaluation, subset, names), logarithmic)
    return scoped(blocks, evaluation.scope(subset, restated=True))


def areas_of(model: Subject) -> Estimates:
    figures = model.analysis.ranking | model.restated
    return {metric: figures[metric] for metric in AREAS if metric in figures}


def ranking(
    evaluation: Evaluation, subset: Subset, names: list[str], logarithmic: bool = False
) -> list[Block]:
    blocks = at_their_thresholds(evaluation, subset, names, logarithmic)
    areas = {name: areas_of(evaluation.of(subset, name)) for name in names}
    scope = evaluation.scope(subset, restated=True)
    if len(names) > 1:
        return scoped([*blocks, metrics_across("Model", areas, AREAS)], scope)
    value = {metric: e.value for metric, e in evaluation.of(subset, names[0]).in_use.items()}
    if blocks:
        blocks.append(
            Text(
                f"Of all pairs of a positive and a negative, {phrasing.percent(value['roc_auc'])} "
                "are ranked the right way round: that is ROC AUC. "
                f"At the threshold, an FPR of {phrasing.number(value['fpr'])} means "
                f"{subset.counted(value['fp'], 'false positive')} among "
                f"{subset.count(value['fp'] + value['tn'])} negatives. Guessing would give an "
                f"average precision of {phrasing.number(value['prevalence'])}."
            )
        )
    return scoped([*blocks, metrics_down({"Value": areas[names[0]]}, AREAS)], scope)


def from_the_top(evaluation: Evaluation, subset: Subset, names: list[str]) -> list[Block]:
    drawn = marked(evaluation, subset, names)
    if not drawn:
        return []
    first = evaluation.deciding_first(curve.analysis.name for curve in drawn)[0]
    analysis, prevalence = evaluation.for_goals(subset)[first], evaluation.settings.prevalence
    metrics = ("flagged_share", "recall", "lift")
    share, recall, lift = (float(METRICS[m].of(analysis.top_tenth)) for m in metrics)
    where = f", where {phrasing.percent(prevalence)} are positive" if prevalence else ""
    return [
        Text(
            f"Working the top {phrasing.percent(share)} of rows by "
            f"{phrasing.quoted(analysis.name)} finds {phrasing.percent(recall)} of the positives, "
            f"{lift:.1f} times what chance would{where}."
        ),
        Charts(
            (
                Chart("Cumulative gain", lambda: curves.gain(drawn)),
                Chart("Lift", lambda: curves.lift(drawn)),
            ),
            evaluation.scope(subset, restated=True),
        ),
    ]
