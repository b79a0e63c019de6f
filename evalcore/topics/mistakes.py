"""The rows that a model is surest of and gets wrong."""

import math

from evalcore import phrasing
from evalcore.blocks import Block, Grid, Section, Text, heading_for
from evalcore.evaluation import input_rows
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.rows.subset import Subset
from evalcore.topics.registry import section
from evalcore.topics.wording import titled

_MOST_ROWS, _MOST_IN_ALL, _MOST_COLUMNS = 50, 400, 5


@section(80)
def mistakes_section(evaluation: Evaluation) -> Section | None:
    if not evaluation.settings.include_rows or evaluation.dataset.table.aggregated:
        return None
    names, subset = evaluation.subjects, evaluation.reported
    most = max(min(_MOST_ROWS, _MOST_IN_ALL // len(names)), 2)
    blocks = [
        b
        for name in names
        for b in (*heading_for(name, names), listed(evaluation, subset, name, most))
    ]
    return Section(
        titled("The most confident mistakes", subset), [Text(ADVICE), *blocks], shown="asked"
    )


ADVICE = "Where a model is this sure, it is often the label that is wrong. Check these first."


def listed(evaluation: Evaluation, subset: Subset, name: str, most: int = _MOST_ROWS) -> Block:
    columns = [c for c in evaluation.dataset.spare if c in subset.source.table.names][
        :_MOST_COLUMNS
    ]
    found, total = input_rows.mistakes(evaluation.of(subset, name), most, columns)
    if not found:
        return Text("There are none.")
    # Of these, the first that the model gives.
    figures = [
        figure
        for figure in ("confidence", "score")
        if any(not math.isnan(getattr(mistake, figure)) for mistake in found)
    ][:1]
    rows = [
        [
            str(mistake.row),
            mistake.actual,
            mistake.predicted,
            *(phrasing.number(getattr(mistake, figure)) for figure in figures),
            *(
                phrasing.shortened("" if cell is None else str(cell), 100)
                for cell in mistake.others
            ),
        ]
        for mistake in found
    ]
    header = ["Row", "Actual", "Predicted", *map(str.capitalize, figures), *columns]
    return Grid(
        header, rows, (f"The first {len(found)} of {total:,}." if total > len(found) else "")
    )
