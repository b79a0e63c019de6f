"""Before the labels are in: what the policy does on every row, and estimates of how well."""

from collections.abc import Iterator

from evalcore import phrasing
from evalcore.blocks import (
    Block,
    Cell,
    Grid,
    Notes,
    Section,
    Text,
    figure_cell,
    heading_for,
    plain,
)
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.monitoring import Watch
from evalcore.evaluation.saved_report import SavedReport
from evalcore.findings import Finding
from evalcore.stats.constraints import parse_constraint
from evalcore.stats.metrics import METRICS
from evalcore.topics import drift
from evalcore.topics.findings import findings
from evalcore.topics.registry import finds, section
from evalcore.topics.wording import what_it_does

_MOST_SUBJECTS = 20
ASSUMPTION = (
    "An estimate assumes that the chance of a positive at a given score is what it was in the "
    "earlier rows. It can't see a change in that, so it passes no requirement: check it against "
    "the labels when they come."
)


@section(8)
def partly_labelled(evaluation: Evaluation) -> Section:
    return Section("All the rows, with a truth or without", _each(evaluation, with_drift=False))


def _each(source: Evaluation, with_drift: bool = True) -> list[Block]:
    names, saved = source.deciding_first(source.watches), source.saved
    blocks: list[Block] = []
    for watched in (source.watches[name] for name in names[:_MOST_SUBJECTS]):
        checks = [
            c
            for c in source.checks
            if c.subject == watched.name and c.asked.metric.name in watched.counted
        ]
        text = " ".join(
            [what_it_does(watched), *(phrasing.capital(str(check)) for check in checks)]
        )
        blocks += [*heading_for(watched.name, names), Text(text, "lead")]
        if saved is None:
            continue
        blocks.append(Text(_estimated(watched), "lead"))
        moved = (
            drift.moved(verdict, watched.acted)
            if with_drift and (verdict := drift.drift_of(watched, saved))
            else []
        )
        if with_drift:
            blocks += [*moved[:1], _then_and_now(watched, saved), *moved[1:]]
    if any(watched.estimated for watched in source.watches.values()):
        blocks.append(Text(ASSUMPTION, "aside"))
    return blocks


def _estimated(watched: Watch) -> str:
    shown = (
        m
        for m in ("precision", "recall", "accuracy")
        if m in watched.estimated and watched.estimated[m].defined
    )
    figures = phrasing.listed(f"{m} {plain(figure_cell(m, watched.estimated[m]))}" for m in shown)
    why = watched.why_not or "it acts on no row"
    return (
        f"An estimate, without labels: {figures}."
        if figures
        else f"There is no estimate of how well it does, because {why}."
    )


def _then_and_now(watched: Watch, saved: SavedReport) -> Grid:
    then, now = saved.figures(watched.name), watched.counted | watched.estimated
    rows: list[list[Cell]] = [
        ["Rows", phrasing.amount(saved.scored_rows), phrasing.amount(watched.rows)],
        ["Threshold", watched.policy.brief, watched.policy.brief],
        *(
            [
                METRICS[m].label + (", estimated now" if m in watched.estimated else ""),
                figure_cell(m, then.get(m)),
                figure_cell(m, e),
            ]
            for m, e in now.items()
            if METRICS[m].kind != "amount"
        ),
    ]
    goal = phrasing.listed(str(parse_constraint(rule, METRICS)) for rule in saved.constraints)
    return Grid(
        ["", f"Then: {saved.file}", "Now"],
        rows,
        (f"The goal was {goal}. " if goal else "") + "Ranges are 95% confidence intervals.",
        has_intervals=True,
    )


@finds(0)
def of_missing_labels(evaluation: Evaluation) -> Iterator[Finding]:
    for watched in map(
        evaluation.watches.__getitem__, evaluation.deciding_first(evaluation.watches)[:1]
    ):
        rest, acted = map(phrasing.percent, watched.labelled)
        message = (
            f"Only {phrasing.amount(evaluation.reported.predictions.mass)} of "
            f"{phrasing.amount(watched.rows)} rows have a truth, "
            f"and the results are of those. On all rows, the {METRICS[watched.acted].phrase} is "
            f"{phrasing.percent(watched.counted[watched.acted].value)}."
        )
        sound = "accuracy" if watched.acted == "coverage" else "precision"
        biased = (
            f" The labelled rows are no random sample: {acted} of the rows over the threshold "
            f"have a truth, and {rest} "
            "of the others. "
            + (
                f"Of their figures, only the {sound} holds."
                if watched.alerts_known
                else "None of their figures holds for all the rows."
            )
        )
        yield Finding(
            "labels_missing",
            message + biased * watched.selected,
            level="warning" if watched.selected else "note",
        )


@section(1, truth=False)
def before_labels(evaluation: Evaluation) -> Section:
    notes: list[Block] = [Text(evaluation.settings.notes)] if evaluation.settings.notes else []
    blocks = [*_each(evaluation), *notes, Notes(findings(evaluation))]
    return Section("Before the labels arrive", blocks)


@finds(0, truth=False)
def of_no_truth(evaluation: Evaluation) -> Iterator[Finding]:
    table, truth = evaluation.dataset.table, evaluation.dataset.columns.truth
    yield Finding(
        "labels_missing",
        f"{phrasing.quoted(table.name)} has no truth in {phrasing.names(truth, 3)}, so how well "
        "the model does can't be measured. If the truth is in another column, name it.",
    )


@finds(20, truth=False)
def of_new_rows(evaluation: Evaluation) -> Iterator[Finding]:

    if dropped := evaluation.rows_without_score:
        message = f"Left out for want of a score: {phrasing.counted(dropped, 'row')}."
        yield Finding("rows_dropped", message)
    for check in evaluation.checks:
        if not check.passed:
            message = f"On the new rows, {check}"
            yield Finding("missed_on_test", message, "threshold", subject=check.subject)
