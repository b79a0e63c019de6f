"""Before the labels are in: what the policy does on every row, and estimates of how well."""

from collections.abc import Iterator, Sequence
from functools import partial

from evalcore import phrasing
from evalcore.blocks import (
    Block,
    Chart,
    Charts,
    Grid,
    Section,
    Text,
    figure_cell,
    heading_for,
    plain,
)
from evalcore.charts import groups
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.monitoring.all_rows import AllRows
from evalcore.evaluation.monitoring.label_shares import LabelShares, label_shares
from evalcore.evaluation.monitoring.saved_report import SavedReport
from evalcore.findings import Finding
from evalcore.policy.policy import Policy
from evalcore.stats.intervals import Estimates
from evalcore.stats.metrics import METRICS
from evalcore.topics.monitoring import drift
from evalcore.topics.registry import finds, section
from evalcore.topics.wording import how_they_are_estimated, true_rate_of, what_it_does

_MOST_SUBJECTS = 20
_BOUNDED = ("precision", "recall", "specificity", "f1", "accuracy", "prevalence")
ASSUMPTION = (
    "An estimate without new labels can't see the model getting worse: it assumes that the chance "
    "of a positive at a given score is what it was in the earlier rows. So it passes no "
    "requirement. To find out, label a small sample: evalcore sample chooses one, and so does the "
    "dashboard's Label page."
)


@section(8)
def partly_labelled(evaluation: Evaluation) -> Section:
    is_new = evaluation.saved or not evaluation.scored.blanks.are_estimated
    names = evaluation.deciding_first(evaluation.all_rows) if is_new else []
    blocks = _each(evaluation, names, with_drift=False)
    return Section(
        "All the rows, with a truth or without",
        blocks,
        shown="folded" if evaluation.saved else "asked",
    )


@section(9, truth=None)
def which_have_a_label(evaluation: Evaluation) -> Section | None:
    if not (evaluation.has_truth and evaluation.many_unlabelled):
        return None
    score = evaluation.scores.get(evaluation.deciding or evaluation.subjects[0])
    shares = label_shares(evaluation.dataset, evaluation.scored, score)
    labelled = phrasing.percent(1 - evaluation.scored.share_unlabelled)
    return Section("Which rows have a label", share_charts(shares), f"{labelled} of them")


def share_charts(each: Sequence[LabelShares]) -> list[Block]:
    charts = tuple(
        Chart(
            f"Share labelled, by {phrasing.shortened(own.along, 40)}",
            partial(groups.share_labelled, own.groups, own.along),
        )
        for own in each
    )
    return [Charts(charts)] if charts else []


def _each(source: Evaluation, names: list[str], with_drift: bool = True) -> list[Block]:
    saved = source.saved
    blocks: list[Block] = []
    for every_row in (source.all_rows[name] for name in names[:_MOST_SUBJECTS]):
        checks = [
            c
            for c in source.checks
            if c.subject == every_row.name and c.asked.metric.name in every_row.figures
        ]
        text = " ".join(
            [what_it_does(every_row), *(phrasing.capital(str(check)) for check in checks)]
        )
        blocks += [*heading_for(every_row.name, source.subjects), Text(text, "lead")]
        if saved is None:
            continue
        estimates = source.estimated(every_row.name)
        blocks.append(Text(_estimated(every_row, estimates, saved), "lead"))
        if with_drift:
            verdict = drift.drift_of(every_row, saved)
            moved = drift.moved(verdict, every_row.acted) if verdict else []
            table = drift.table(source, saved, every_row.name, every_row.figures | estimates)
            blocks += [*moved[:1], table, *moved[1:]]
    if any(map(source.estimated, names)):
        blocks.append(Text(ASSUMPTION, "aside"))
    return blocks


def _estimated(every: AllRows, estimates: Estimates, saved: SavedReport) -> str:
    shown = (m for m in ("precision", "recall", "accuracy") if m in estimates)
    figures = [f"{m} {plain(figure_cell(m, estimates[m]))}" for m in shown if estimates[m].defined]
    if figures:
        positive = every.policy.score.positive
        rate = f" {true_rate_of(positive, estimates['prevalence'])}" if positive else ""
        return f"An estimate, without labels: {phrasing.listed(figures)}.{rate}"
    why = "it acts on no row" if estimates else _why_no_estimate(every.policy, saved)
    return f"There is no estimate of how well it does, because {why}."


def _why_no_estimate(policy: Policy, saved: SavedReport) -> str:
    if policy.score not in (then.score for then in saved.policies.values()):
        return "there is no earlier report on these scores"
    if not policy.cuts:
        return "it is not one threshold on the scores"
    return (
        "the earlier report holds no calibration; to get one, save it again from its labelled file"
    )


@finds(0)
def of_missing_labels(evaluation: Evaluation) -> Iterator[Finding]:
    if evaluation.scored.is_estimated:
        yield Finding("labels_missing", how_they_are_estimated(evaluation.reported), level="note")
        return
    names = evaluation.deciding_first(evaluation.all_rows) if evaluation.many_unlabelled else []
    for name in names[:1]:
        every_row = evaluation.all_rows[name]
        rest, acted = (phrasing.percent(share.value) for share in every_row.shares_labelled)
        message = (
            f"Only {phrasing.amount(every_row.labelled)} of {phrasing.amount(every_row.size)} rows "
            "have a truth, and the results are of those. On all rows, the "
            f"{METRICS[every_row.acted].phrase} is "
            f"{phrasing.percent(every_row.figures[every_row.acted].value)}."
        )
        sound = "accuracy" if every_row.acted == "coverage" else "precision"
        biased = (
            f" The labelled rows are no random sample: {acted} of the rows over the threshold "
            f"have a truth, and {rest} "
            "of the others. "
            + (
                f"Of their figures, only the {sound} holds."
                if every_row.alerts_known
                else "None of their figures holds for all the rows."
            )
        )
        yield Finding(
            "labels_missing",
            message + biased * every_row.is_uneven,
            level="warning" if every_row.is_uneven else "note",
        )


@section(1, truth=False)
def before_labels(evaluation: Evaluation) -> Section:
    notes: list[Block] = [Text(evaluation.settings.notes)] if evaluation.settings.notes else []
    blocks = as_far_as_known(evaluation, evaluation.deciding_first(evaluation.subjects)[:1])
    title = "What can be known" if evaluation.has_truth else "Before the labels arrive"
    return Section(title, [*blocks, *notes], shown="first")


@section(8, truth=False)
def the_others_before_labels(evaluation: Evaluation) -> Section:
    names = evaluation.deciding_first(evaluation.subjects)[1:]
    title = f"The other {evaluation.subject_noun}s"
    return Section(title, as_far_as_known(evaluation, names), shown="asked")


def as_far_as_known(evaluation: Evaluation, names: list[str]) -> list[Block]:
    known = _what_the_labels_show(evaluation, names) if evaluation.has_truth else []
    return [*_each(evaluation, [name for name in names if name in evaluation.all_rows]), *known]


def _what_the_labels_show(evaluation: Evaluation, names: list[str]) -> list[Block]:
    """Where no label stands for some of the rows."""
    blocks: list[Block] = []
    for name in names[:_MOST_SUBJECTS]:
        model = evaluation.of(evaluation.reported, name)
        shown = {m: e for m, e in model.headline.items() if m in _BOUNDED and e.low is not None}
        rule = f"Flag a row when {model.point.policy}." if evaluation.positive else ""
        note = "Beside a known figure is its 95% confidence interval."
        grid = Grid(
            ["Metric", "Value"],
            [[METRICS[m].full_label, figure_cell(m, e)] for m, e in shown.items()],
            note,
        )
        blocks += [*heading_for(name, evaluation.subjects), Text(rule), grid]
    return blocks


@finds(0, truth=False)
def of_no_truth(evaluation: Evaluation) -> Iterator[Finding]:
    table, truth = evaluation.dataset.table, evaluation.dataset.columns.truth
    if evaluation.has_truth:
        yield Finding("labels_missing", _why_unknown(evaluation))
        return
    where = f" in {phrasing.names(truth, 3)}" * bool(truth)
    yield Finding(
        "labels_missing",
        f"{phrasing.quoted(table.name)} has no truth{where}, so how well "
        "the model does can't be measured. If the truth is in another column, name it.",
    )


def _why_unknown(evaluation: Evaluation) -> str:
    subset = next(s for s in evaluation.subsets[::-1] if s.scored.blanks.unknown is not None)
    blanks = subset.scored.blanks
    why = "nothing is assumed of the others"
    if blanks.treatment == "estimate":
        why = "they are no random sample: some range of the scores, or some group, has none"
    return (
        f"Only {subset.predictions.cases:,} of {phrasing.amount(blanks.rows)} rows have a truth, "
        f"and {why}. A figure that depends on those rows is unknown, and there are no curves. "
        "To measure it, label a random sample of them."
    )


@finds(20, truth=False)
def of_new_rows(evaluation: Evaluation) -> Iterator[Finding]:
    dropped = (
        evaluation.reported.source.rows_dropped
        if evaluation.has_truth
        else evaluation.rows_without_score
    )
    if dropped:
        message = f"Left out for want of a score: {phrasing.counted(dropped, 'row')}."
        yield Finding("rows_dropped", message)
    for check in evaluation.checks:
        if not check.passed:
            message = f"On the new rows, {check}"
            yield Finding("missed_on_test", message, "threshold", subject=check.subject)
