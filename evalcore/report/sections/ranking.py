"""The curves, and what their areas mean."""

from evalcore import phrasing
from evalcore.analysis.metrics import LIFT, METRICS
from evalcore.charts import curves
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.subset import Subset
from evalcore.report.blocks import Block, Chart, Charts, Section, Text, metrics_across, metrics_down
from evalcore.report.sections import section, titled

AREAS = ("roc_auc", "average_precision", "pr_auc_trapezoid")


@section(50, "one_class")
def curves_section(evaluation: Evaluation) -> Section | None:
    subset = evaluation.judged
    names = [name for name, analysis in subset.analyses.items() if analysis.has_scores]
    if not names:
        return None
    blocks = ranking(evaluation, subset, names) + from_the_top(evaluation, subset, names)
    return Section(titled("Curves", subset), blocks)


def marked(evaluation: Evaluation, subset: Subset, names: list[str]) -> curves.Marked:
    drawable = [
        name
        for name in names
        if subset.analyses[name].has_scores and subset.analyses[name].sweep.has_both
    ]
    return [(subset.analyses[name], evaluation.choices[name].policy.cut) for name in drawable]


def both_curves(drawn: curves.Marked) -> list[Block]:
    charts = (
        Chart("Precision-recall", lambda: curves.precision_recall(drawn)),
        Chart("ROC", lambda: curves.roc(drawn)),
    )
    return [Charts(charts)] if drawn else []


def ranking(evaluation: Evaluation, subset: Subset, names: list[str]) -> list[Block]:
    blocks = both_curves(marked(evaluation, subset, names))
    areas = {name: subset.analyses[name].ranking for name in names}
    if len(names) > 1:
        return [*blocks, metrics_across("Model", areas, AREAS)]
    value = {
        m: e.value
        for m, e in (areas[names[0]] | evaluation.point(subset, names[0]).estimates).items()
    }
    if blocks:
        blocks.append(
            Text(
                f"Of all pairs of a positive and a negative, {phrasing.percent(value['roc_auc'])} "
                "are ranked the right way round: that is ROC AUC. "
                f"At the threshold, an FPR of {phrasing.number(value['fpr'])} means "
                f"{phrasing.counted(value['fp'], 'false alarm')} among "
                f"{phrasing.amount(value['fp'] + value['tn'])} negatives. Guessing would give an "
                f"average precision of {phrasing.number(value['prevalence'])}."
            )
        )
    return [*blocks, metrics_down({"Value": areas[names[0]]}, AREAS)]


def from_the_top(evaluation: Evaluation, subset: Subset, names: list[str]) -> list[Block]:
    drawn = marked(evaluation, subset, names)
    if not drawn:
        return []
    analysis = drawn[0][0]
    metrics = (METRICS["flagged_share"], METRICS["recall"], LIFT)
    share, recall, lift = (float(metric.of(analysis.top_tenth)) for metric in metrics)
    return [
        Text(
            f"Working the top {phrasing.percent(share)} of rows by "
            f"{phrasing.quoted(analysis.name)} finds {phrasing.percent(recall)} of the positives, "
            f"{lift:.1f} times what chance would."
        ),
        Charts(
            (
                Chart("Cumulative gain", lambda: curves.gain(drawn)),
                Chart("Lift", lambda: curves.lift(drawn)),
            )
        ),
    ]
