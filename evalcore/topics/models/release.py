"""Should the candidate replace the baseline? One verdict, and the rows that change."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import starmap

from evalcore import phrasing
from evalcore.blocks import Block, Cell, Grid, KeyFigure, KeyFigures, Section, Text, scoped
from evalcore.evaluation.comparison.release import Review, gaps_of, reviews, value_of
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.gates.requirements import gates
from evalcore.evaluation.rows.subset import Subset
from evalcore.stats.intervals import Estimate, Estimates, holm, undefined
from evalcore.stats.metrics import METRICS, Metric
from evalcore.topics import headline
from evalcore.topics.registry import section
from evalcore.topics.wording import titled

_SHOWN = ("recall", "precision", "fpr", "accuracy", "balanced_accuracy", "roc_auc", "cost")
_MOST_ROWS = 20
_VERDICTS = {
    "better": "{candidate} is better than {baseline}",
    "no_worse": "{candidate} is no worse than {baseline}, within a margin of {margin}",
    "worse": "{candidate} is worse than {baseline}",
    "too_few": "There are too few rows to tell whether {candidate} can replace {baseline}",
}
_IN_BRIEF = {"better": "better", "no_worse": "no worse", "worse": "worse", "too_few": "undecided"}


def verdict(review: Review) -> str:
    names = {
        "candidate": phrasing.quoted(review.candidate),
        "baseline": phrasing.quoted(review.baseline),
    }
    text = _VERDICTS[review.outcome].format(**names, margin=review.metric.text(review.margin))
    if (breach := review.breach) and review.outcome in ("worse", "too_few"):
        found = breach.shown if breach.estimate.defined else breach.estimate.reason
        return f"{text}: it fails the requirement of {breach.requirement} ({found})."
    value, interval = _signed(review.metric, review.gaps[review.metric.name])
    return f"{text}: {review.metric.phrase} {value}{f' (95% CI {interval})' if interval else ''}."


def reservations(evaluation: Evaluation, subset: Subset, review: Review) -> list[str]:
    """What else on the page a reader would hold against the verdict."""
    sentences = []
    f1 = review.gaps.get("f1")
    if review.metric.name == "roc_auc" and f1 and f1.value > 0:
        sentences.append("Its higher F1 comes from its threshold; match the two to compare them.")
    worse = [n for _, parts, m in _groups(evaluation, subset, review) for n in _worse_in(parts, m)]
    if worse and review.outcome != "worse":
        sentences.append(f"But it is clearly worse in {phrasing.names(worse, 3)}.")
    checks = gates(evaluation) if subset is evaluation.reported else []
    own = [gate for gate in checks if gate.subject == review.candidate]
    failed = [gate.requirement for gate in own if not gate.passed]
    if failed and not review.breach:
        sentences.append(f"It fails the requirement of {phrasing.listed(failed, 2)}.")
    if own and not failed and review.outcome in ("worse", "too_few"):
        sentences.append("The requirements pass, but they ask for less than this verdict does.")
    return sentences


def what_changes(evaluation: Evaluation, subset: Subset, review: Review) -> str:
    gaps = review.gaps
    flips = (
        f"It fixes {phrasing.counted(gaps['fixed'].value, 'row')} and breaks "
        f"{phrasing.amount(gaps['broken'].value)}."
    )
    if "tp" not in gaps:
        return flips
    now, then = (
        evaluation.of(subset, name).value("flagged") for name in (review.candidate, review.baseline)
    )
    alerts = phrasing.counted(now, "alert")
    alerts = (
        f"the same {alerts}" if now == then else f"{alerts} in place of {phrasing.amount(then)}"
    )
    found, raised = _more(gaps["tp"], "positive"), _more(gaps["fp"], "false positive")
    return f"With {alerts} it finds {found}, and raises {raised}. {flips}"


def _more(gap: Estimate, noun: str) -> str:
    sign = -1 if gap.value < 0 else 1
    text = phrasing.counted(abs(gap.value), f"{'more' if sign > 0 else 'fewer'} {noun}")
    if gap.low is None or gap.high is None:
        return text
    ends = sorted((gap.low * sign, gap.high * sign))
    low, high = (float(f"{end:.2g}") if abs(end) < 100 else end for end in ends)
    if low < 0:
        way, other = ("more", "fewer")[::sign]
        return f"{text} (95% CI {phrasing.amount(-low)} {other} to {phrasing.amount(high)} {way})"
    return f"{text} (95% CI {phrasing.span(low, high, phrasing.amount)})"


def _signed(metric: Metric, gap: Estimate) -> tuple[str, str]:
    value = ("+" if gap.value > 0 else "") + metric.text(gap.value)
    known = gap.low is not None and gap.high is not None
    return value, phrasing.span(gap.low or 0, gap.high or 0, metric.text) if known else ""


def changes(evaluation: Evaluation, subset: Subset, review: Review) -> KeyFigures:
    figures = []
    for metric in (METRICS[m] for m in _SHOWN if m in review.gaps and review.gaps[m].defined):
        if "accuracy" in metric.name and "recall" in review.gaps:
            continue
        gap = review.gaps[metric.name]
        value, interval = _signed(metric, gap)
        now, then = (
            metric.text(value_of(evaluation.of(subset, n), metric.name))
            for n in (review.candidate, review.baseline)
        )
        arrow = "▲" if gap.value > 0 else "▼"
        figure = KeyFigure(
            metric.full_label,
            value,
            interval and f"95% CI {interval}",
            f"{arrow} from {then} to {now}" if then != now else f"both {now}",
            meaning=metric.meaning,
        )
        if gap.excludes(0):
            figure = replace(figure, mood="good" if gap.value * metric.better > 0 else "bad")
        figures.append(figure)
    return KeyFigures(figures)


def _groups(
    evaluation: Evaluation, subset: Subset, review: Review
) -> Iterator[tuple[str, dict[str, Estimates], Metric]]:
    """Each way of grouping the rows: its title, each group's differences, and what to show."""
    pair = review.candidate, review.baseline
    for column in evaluation.settings.segmented_by:
        parts = subset.segments(column).items()
        yield column, {n: gaps_of(evaluation, part, pair) for n, part in parts}, review.metric
    if of_classes := evaluation.differences_by_class(subset, pair):
        yield "Class", of_classes, METRICS["recall"]


def _worse_in(parts: dict[str, Estimates], metric: Metric) -> dict[str, str]:
    """The groups with a clear loss, allowing for how many were tried, and what the loss is in."""
    gaps = {
        (name, tried): figures[tried]
        for name, figures in parts.items()
        for tried in dict.fromkeys(("accuracy", "roc_auc", metric.name))
        if tried in figures and figures[tried].defined
    }
    tested = holm([replace(gap, p_value=gap.p_against(0)) for gap in gaps.values()])
    return {
        name: METRICS[tried].phrase
        for (name, tried), gap in zip(gaps, tested, strict=True)
        if gap.value * METRICS[tried].better < 0
        and gap.p_adjusted is not None
        and gap.p_adjusted < 0.05
    }


def _flips(title: str, parts: dict[str, Estimates], metric: Metric) -> Grid:
    """Those in which it is clearly worse come first."""
    worse, absent = _worse_in(parts, metric), undefined("it is not compared")
    order = sorted(
        parts, key=lambda n: (n not in worse, parts[n]["fixed"].value - parts[n]["broken"].value)
    )
    rows: list[list[Cell]] = [
        [
            (name, f"clearly worse in {worse[name]}" if name in worse else ""),
            *(phrasing.amount(parts[name][m].value) for m in ("fixed", "broken")),
            _signed(metric, parts[name].get(metric.name, absent)),
        ]
        for name in order[:_MOST_ROWS]
    ]
    note = f"The first {_MOST_ROWS} of {len(parts):,}." if len(parts) > _MOST_ROWS else ""
    return Grid([title, "Fixed", "Broken", f"Change in {metric.phrase} (95% CI)"], rows, note)


def _thresholds(evaluation: Evaluation, review: Review) -> list[Block]:
    names = review.candidate, review.baseline
    if not all(n in evaluation.choices and evaluation.choices[n].policy.cuts for n in names):
        return []
    new, old = (evaluation.as_shown(name).brief for name in names)
    match = evaluation.settings.match if evaluation.choices[names[0]].goal else None
    matched = f", matched on {METRICS[match].phrase}" if match else ""
    return [Text(f"The candidate's threshold is {new}{matched}, and the baseline's is {old}.")]


def _footing(evaluation: Evaluation, subset: Subset) -> list[Block]:
    sentences = []
    if evaluation.settings.prevalence:
        sentences.append("Rates and costs are restated; the counts are of the rows as they are.")
    if subset.predictions.design.weight is not None:
        sentences.append("Each count is a sum of weights.")
    return [Text(" ".join(sentences), "aside")] if sentences else []


def blocks_for(evaluation: Evaluation, subset: Subset) -> list[Block]:
    each = reviews(evaluation, subset)
    parts = (_answer, _details)
    return [b for review in each for part in parts for b in part(evaluation, subset, review)]


def _answer(evaluation: Evaluation, subset: Subset, review: Review) -> list[Block]:
    blocks = [
        Text(" ".join([verdict(review), *reservations(evaluation, subset, review)]), "decision"),
        Text(what_changes(evaluation, subset, review)),
        changes(evaluation, subset, review),
        headline.gate_badges(evaluation, review.candidate),
        *_thresholds(evaluation, review),
        *_footing(evaluation, subset),
    ]
    return scoped(blocks, _scope(evaluation, subset, review))


def _details(evaluation: Evaluation, subset: Subset, review: Review) -> list[Block]:
    grids = starmap(_flips, _groups(evaluation, subset, review))
    return scoped(grids, _scope(evaluation, subset, review))


def _scope(evaluation: Evaluation, subset: Subset, review: Review) -> str:
    return evaluation.of(subset, review.baseline).scope(restated=True, answered=True)


def _in_order(evaluation: Evaluation) -> list[Review]:
    each = reviews(evaluation, evaluation.reported)
    return sorted(each, key=lambda review: review.candidate != evaluation.deciding)


@section(0)
def release_review(evaluation: Evaluation) -> Section:
    subset = evaluation.reported
    blocks = [
        b for review in _in_order(evaluation)[:1] for b in _answer(evaluation, subset, review)
    ]
    return Section(titled("Release review", subset), blocks, shown="first")


@section(8)
def rest_of_the_review(evaluation: Evaluation) -> Section | None:
    if not evaluation.baseline:
        return None
    subset, (first, *others) = evaluation.reported, _in_order(evaluation)
    blocks = _details(evaluation, subset, first)
    for review in others:
        blocks += _answer(evaluation, subset, review) + _details(evaluation, subset, review)
    told = (f"{phrasing.quoted(r.candidate)} is {_IN_BRIEF[r.outcome]}" for r in others)
    title = "The other candidates" if others else "The rows that change, by group"
    return Section(titled(title, subset), blocks, phrasing.listed(told, 3), "asked")
