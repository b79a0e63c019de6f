"""What was read, and which column is which."""

from collections.abc import Iterator

from evalcore import phrasing
from evalcore.blocks import Block, Cell, Grid, Section, Text
from evalcore.columns.roles import CONTEXT, ROLES
from evalcore.evaluation import input_rows
from evalcore.evaluation.ambiguity.certainties import applied_defaults
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.rows.subset import Subset
from evalcore.findings import Finding
from evalcore.io.table import Table
from evalcore.options import Costs
from evalcore.parsing import SEPARATORS
from evalcore.topics.registry import finds, section

_KINDS = {
    "probability": "probabilities",
    "decision": "decision scores",
    "labels": "predicted classes",
}


def read_as(table: Table) -> str:
    reading = table.reading
    separator = {mark: word for word, mark in SEPARATORS.items()}.get(
        reading.separator or "", reading.separator
    )
    parts = [
        reading.sheet and f"sheet {phrasing.quoted(reading.sheet)}",
        reading.encoding and reading.encoding.upper(),
        separator and f"{separator}-separated",
        reading.header_row is not None
        and (f"header in row {reading.header_row}" if reading.header_row else "no header"),
        reading.decimal and f"decimal {'comma' if reading.decimal == ',' else 'point'}",
    ]
    return ", ".join(part for part in parts if part) or "a table with named columns"


def size_row(subset: Subset, remark: str = "") -> list[Cell]:
    label = f"Rows ({subset.title})" if subset.title else "Rows"
    return [label, (f"{subset.predictions.cases:,}{remark}", _class_sizes(subset))]


def _class_sizes(subset: Subset) -> str:
    counts = subset.source.class_counts
    ordered = sorted(counts, key=lambda name: -counts[name]) if len(counts) > 6 else counts
    return phrasing.listed((f"{counts[name]:,} of {phrasing.quoted(name)}" for name in ordered), 6)


def roles(evaluation: Evaluation) -> list[list[Cell]]:
    columns, subset = evaluation.dataset.columns, evaluation.choosing
    rows: list[list[Cell]] = [["Truth", phrasing.names(columns.truth)]]
    if evaluation.positive is not None:
        rows.append(["Positive class", phrasing.quoted(evaluation.positive)])
        for d in subset.predictions.detectors:
            rows.append(
                [
                    "Model",
                    (
                        phrasing.quoted(d.name),
                        (
                            "expected losses"
                            if evaluation.scores[d.name].scale_by
                            else _KINDS[d.kind]
                        )
                        + (", low means positive" if d.sign < 0 else "")
                        + (", of the other class" if d.name in columns.of_other_class else ""),
                    ),
                ]
            )
    elif columns.class_score:
        rows.append(["Class scores", phrasing.names((c for _, c in columns.class_score), 4)])
    if columns.pred and (evaluation.positive is None or columns.confidence_column):
        rows.append(["Predicted class", phrasing.names(columns.pred)])
    others = (ROLES["confidence_column"], *(role for role in CONTEXT if role.option != "split"))
    rows += [
        [role.label, phrasing.names(names)] for role in others if (names := role.held(columns))
    ]
    settings = evaluation.settings
    used = {
        str(name).casefold()
        for name in (*settings.by, settings.cost_fp, settings.cost_fn, settings.scale_by)
    }
    aside = [name for name in evaluation.dataset.left_aside if name.casefold() not in used]
    return [*rows, ["Columns not used", phrasing.names(aside, 12)]] if aside else rows


def rows_in_words(evaluation: Evaluation) -> list[Block]:
    """A few of the file's own rows as they were understood, so that a misreading shows."""
    if evaluation.dataset.table.aggregated:
        return []
    name = evaluation.subjects[0]
    text = [
        f"Row {row.number}: actually {phrasing.shortened(row.actual, 30)}, "
        + ("" if row.score is None else f"scored {row.score:.3g}, ")
        + phrasing.shortened(row.outcome, 45)
        for row in input_rows.samples(evaluation, name)
    ]
    title = "As evalcore understands it" + (f", for {name}" if len(evaluation.subjects) > 1 else "")
    return [Text(title, "heading"), Text("\n".join(text))]


@section(90)
def data(evaluation: Evaluation) -> Section:
    dataset, settings = evaluation.dataset, evaluation.settings
    rows: list[list[Cell]] = [
        ["File", (table.name, read_as(table))]
        for table in (dataset.table, dataset.test_table)
        if table
    ]
    rows += [["Truth file", dataset.truth_file]] if dataset.truth_file else []
    rows += roles(evaluation)
    for subset in evaluation.subsets:
        dropped = f"; {subset.source.rows_dropped:,} dropped" if subset.source.rows_dropped else ""
        rows.append(size_row(subset, dropped))
    split = (
        f"By column {phrasing.quoted(dataset.columns.split)}."
        if dataset.columns.split
        else f"Before {dataset.columns.split_at}, and from then on."
        if dataset.columns.split_at
        else "Two files."
        if dataset.test_table
        else ""
    )
    rows.append(
        [
            "Split",
            " ".join(filter(None, [split, settings.split_notes]))
            or "One sample; how it was held out is not stated.",
        ]
    )
    rows.append(["Independence", independence(evaluation)])
    if evaluation.positive is not None:
        rows.append(["Averaging", "None: each figure is for the positive class."])
    if settings.costed:
        rows.append(["Costs", prices(settings.costs)])
    return Section("The data", [Grid([], rows)])


def prices(costs: Costs) -> str:
    alarm, miss = (
        f"its {phrasing.quoted(cost)}" if isinstance(cost, str) else costs.money(cost or 0)
        for cost in (costs.cost_fp, costs.cost_fn)
    )
    review = (
        f" A review costs {costs.money(costs.cost_review)}."
        if costs.cost_review is not None
        else ""
    )
    right = {"true positive": costs.cost_tp, "true negative": costs.cost_tn}
    others = "".join(
        f" A {what} {'costs' if cost > 0 else 'earns'} {costs.money(abs(cost))}."
        for what, cost in right.items()
        if cost
    )
    return f"A false positive costs {alarm}, and a false negative costs {miss}.{others}{review}"


def independence(evaluation: Evaluation) -> str:
    column = evaluation.dataset.columns.cluster
    if column is None:
        return "Intervals, tests and guarantees take every row to be independent of the others."
    clusters = phrasing.counted(
        sum(subset.clusters or 0 for subset in evaluation.subsets), "cluster"
    )
    return (
        f"Intervals, tests and guarantees take the {clusters} of {phrasing.quoted(column)} to be "
        "independent, and not the rows within one."
    )


@finds(10, truth=None)
def of_the_data(evaluation: Evaluation) -> Iterator[Finding]:
    for default in (d for d in applied_defaults(evaluation) if d.flag):
        yield Finding(
            "default_applied", f"{default.words}. To undo that, use {default.flag}.", level="note"
        )
    yield from evaluation.dataset.findings
    for subset in evaluation.subsets:
        yield from subset.source.findings
