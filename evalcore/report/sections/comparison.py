"""Which model is better."""

from evalcore import phrasing
from evalcore.analysis.intervals import Estimate
from evalcore.analysis.metrics import METRICS
from evalcore.evaluation.comparison import differences
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.subset import Subset
from evalcore.evaluation.verdicts.models import model_verdict
from evalcore.phrasing import number, quoted
from evalcore.report.blocks import (
    Block,
    Grid,
    Section,
    Text,
    figure_cell,
    methods_note,
    metrics_across,
)
from evalcore.report.sections import section, titled
from evalcore.report.sections.ranking import both_curves, marked

_DIFFERENCES = ("roc_auc", "average_precision", "precision", "recall", "f1", "accuracy")
_TESTS = {"roc_auc": "DeLong", "accuracy": "McNemar"}


@section(55)
def models_section(evaluation: Evaluation) -> Section:
    subset = evaluation.judged
    blocks = models(evaluation, subset, with_curves=False) if len(evaluation.models) > 1 else []
    return Section(titled("Which model is better", subset), blocks)


def verdict(evaluation: Evaluation, subset: Subset) -> str:
    judged = model_verdict(evaluation, subset)
    metric, test, best = METRICS[judged.metric].phrase, _TESTS[judged.metric], quoted(judged.leader)
    if judged.outcome == "backwards":
        return (
            f"The order of {phrasing.names(judged.named)} is the wrong way round, so no model is "
            "called better. If low values mean positive there, say so first."
        )
    if judged.outcome == "untestable":
        return f"The difference in {metric} can't be tested on these rows."
    if len(judged.gaps) > 1:
        standing = "clearly ahead of every other model"
        if judged.outcome == "level":
            standing = f"with no clear difference from {phrasing.names(judged.named)}"
        return f"{best} has the highest {metric}, {standing} ({test}'s test, Holm-adjusted)."
    ((other, gap),) = judged.gaps.items()
    p_value = phrasing.p_value(gap.p_value or 0)
    facts = (
        f"{number(gap.value)} (95%: {number(gap.low or 0)} to {number(gap.high or 0)}; "
        f"{test}'s p {p_value if '<' in p_value else '= ' + p_value})"
    )
    if judged.outcome == "level":
        between = f"between {best} and {quoted(other)}"
        return f"No clear difference {between}: the gap in {metric} is {facts}."
    return f"{best} is better than {quoted(other)}: its {metric} is higher by {facts}."


def _untuned_note(evaluation: Evaluation) -> list[Block]:
    if "one_class" not in evaluation.topics or not any(
        choice.how == "default" and not evaluation.choosing.analyses[name].is_probability
        for name, choice in evaluation.choices.items()
    ):
        return []
    told = (
        "These scores have no natural threshold, so only ROC AUC and average precision compare "
        "them fairly. Choose a goal to compare the rest."
    )
    return [Text(told)]


def models(evaluation: Evaluation, subset: Subset, with_curves: bool = True) -> list[Block]:
    pairs = differences(evaluation, subset)
    blocks: list[Block] = [Text(verdict(evaluation, subset), "lead")]
    if with_curves and "one_class" in evaluation.topics:
        blocks += both_curves(marked(evaluation, subset, evaluation.models))
    figures = {name: evaluation.headline(subset, name) for name in evaluation.models}
    present = [m for m in _DIFFERENCES if any(m in gaps for gaps in pairs.values())]
    tested = {m: f"{test} p" for m, test in _TESTS.items() if m in present}
    rows = [
        [
            " minus ".join(pair),
            *(figure_cell(m, gaps.get(m)) for m in present),
            *(_p_cell(gaps.get(m), len(pairs) > 1) for m in tested),
        ]
        for pair, gaps in pairs.items()
    ]
    header = ["Difference", *(METRICS[m].label for m in present), *tested.values()]
    return [
        *blocks,
        *_untuned_note(evaluation),
        metrics_across("Model", figures, evaluation.model_columns),
        Grid(header, rows, methods_note(list(pairs.values()), present)),
    ]


def _p_cell(gap: Estimate | None, several: bool) -> tuple[str, str]:
    if gap is None or gap.p_value is None or gap.p_adjusted is None:
        return ("", "")
    return (
        phrasing.p_value(gap.p_value),
        (f"adjusted {phrasing.p_value(gap.p_adjusted)}" if several else ""),
    )
