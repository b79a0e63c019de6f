"""For whom the model works."""

from evalcore import phrasing
from evalcore.analysis.metrics import METRICS
from evalcore.charts import groups
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.subset import Subset
from evalcore.evaluation.verdicts.segments import SMALL_GROUP, segment_verdict
from evalcore.phrasing import number, quoted
from evalcore.report.blocks import Block, Section, Text, chart, heading_for, metrics_across
from evalcore.report.sections import section, titled

_MOST_DRAWN, _MOST_SUBJECTS = 40, 3


@section(60)
def segments_section(evaluation: Evaluation) -> Section | None:
    column, subset, names = evaluation.settings.by, evaluation.judged, evaluation.subjects
    if not column:
        return None
    shown = names[: 1 if len(subset.segments(column)) > _MOST_DRAWN else _MOST_SUBJECTS]
    blocks: list[Block] = []
    for name in shown:
        blocks += heading_for(name, names)
        blocks += segments(evaluation, subset, column, name, evaluation.segment_metrics[0])
    if len(names) > len(shown):
        blocks.append(Text("The JSON report and the workbook have the others.", "aside"))
    return Section(titled(f"Segments by {column}", subset), blocks)


def segments(
    evaluation: Evaluation, subset: Subset, column: str, name: str, metric: str
) -> list[Block]:
    judged = segment_verdict(evaluation, subset, column, name, metric)
    label = "Macro F1" if evaluation.headline_average and metric == "f1" else METRICS[metric].label
    apart = phrasing.listed(
        (f"{quoted(g.name)} ({number(g.tested.value)})" for g in judged.apart), 4
    )
    told = f"It clearly differs in {apart}." if apart else "No group clearly differs from that."
    named = {f"{g.name} ({g.rows:,} rows{', few cases' * g.small})": g for g in judged.groups}
    drawn = list(named)
    if len(drawn) > _MOST_DRAWN:
        drawn = sorted(named, key=lambda n: (not named[n].apart, -named[n].rows))[:_MOST_DRAWN]
    estimates, small = {n: named[n].tested for n in drawn}, [n for n in drawn if named[n].small]
    hollow = f"Hollow dots rest on fewer than {SMALL_GROUP} cases, and are never called different."
    return [
        Text(f"{label} is {number(judged.overall)} overall. {told}", "lead"),
        chart(
            f"{label} in each group",
            lambda: groups.dots_and_intervals(estimates, label, (judged.overall, "overall"), small),
        ),
        *([Text(hollow, "aside")] if small else []),
        metrics_across(
            "Group", {n: g.estimates for n, g in named.items()}, evaluation.segment_columns
        ),
    ]
