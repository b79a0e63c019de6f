"""How the results and the scores compare with an earlier report's."""

from functools import partial

from evalcore import phrasing
from evalcore.charts import probabilities
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.saved_report import SavedReport
from evalcore.evaluation.verdicts.drift import drift_verdict
from evalcore.report.blocks import Block, Section, Text, chart, heading_for, metrics_down
from evalcore.report.sections import section

_THEN_AND_NOW = (
    "prevalence",
    "flagged_share",
    "coverage",
    "precision",
    "recall",
    "specificity",
    "f1",
    "accuracy",
    "roc_auc",
    "average_precision",
    "cost",
)


_MOVED = {
    "steady": "look much the same",
    "shifted": "have shifted somewhat",
    "far": "have shifted a lot",
}


@section(10)
def then_and_now(evaluation: Evaluation) -> Section:
    blocks = compared(evaluation, evaluation.saved) if evaluation.saved else []
    return Section("Then and now", blocks)


def compared(evaluation: Evaluation, saved: SavedReport) -> list[Block]:
    subset, names, averages = (
        evaluation.judged,
        evaluation.subjects,
        (None, evaluation.headline_average),
    )
    blocks: list[Block] = []
    for name in names[:20]:
        then = {
            m: e for (own, m, mean), e in saved.results.items() if own == name and mean in averages
        }
        now = evaluation.headline(subset, name)
        columns = {f"Then: {saved.file}": then, f"Now: {subset.source.table.name}": now}
        blocks += heading_for(name, names)
        blocks.append(metrics_down(columns, [m for m in _THEN_AND_NOW if m in now], meanings=False))
        if name in saved.distributions and name in subset.analyses:
            drift = drift_verdict(saved.distributions[name], subset.analyses[name])
            index = phrasing.number(drift.index)
            blocks += [
                Text(f"The scores {_MOVED[drift.outcome]} (population stability index {index})."),
                chart(
                    "Scores, then and now",
                    partial(probabilities.then_and_now, drift.then, drift.now),
                ),
            ]
    if evaluation.headline_average:
        blocks.append(Text("Precision, recall and F1 are macro averages.", "aside"))
    return blocks
