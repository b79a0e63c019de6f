"""Phrases that several sections and pages use."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from evalcore import phrasing
from evalcore.evaluation.cost_saving import cost_saving
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.model_results import Subject
from evalcore.evaluation.monitoring.all_rows import AllRows
from evalcore.evaluation.rows.subset import Subset
from evalcore.evaluation.scope import rows_of
from evalcore.findings import Finding
from evalcore.io.cells import vocabulary
from evalcore.io.cells.labels import key_of
from evalcore.options import Settings
from evalcore.phrasing import amount, number, percent, quoted
from evalcore.policy.operating_point import OperatingPoint
from evalcore.policy.policy import Policy
from evalcore.predictions import within_unit
from evalcore.stats.intervals import Estimate, Estimates
from evalcore.stats.metrics import METRICS
from evalcore.stats.thresholds.constraints import parse_constraint

NOT_FLAGGED = "A reviewed row is not flagged, so FN, TN and their rates count it with the cleared."
_MOST_CHECKS = 3
_MOST_JUDGED = 20  # of a multilabel file's labels; each has its own verdict on the pages


def looking_for(model: Subject) -> str:
    analysis = model.analysis
    sweep, weighted = analysis.sweep, (" by weight" if analysis.sweep.weighted else "")
    share, positive = (
        percent(sweep.positives.total / sweep.total),
        quoted(analysis.detector.positive),
    )
    truth = model.subset.source.columns.truth
    if len(truth) == 1 and vocabulary.side(key_of(analysis.detector.positive)) is not None:
        positive = f"{phrasing.shortened(truth[0], 24)} = {analysis.detector.positive}"
    if (blanks := model.subset.scored.blanks).are_estimated and model.all_rows:
        found = f"about {amount(model.headline['support'].value)} of {amount(model.all_rows.size)}"
        labels = f"{model.subset.predictions.cases:,} with a truth"
        weighted = " by weight" * (model.all_rows.size != blanks.rows)
        return f"Looking for {positive}: {found} rows{weighted}, estimated from {labels}"
    of = f"{amount(sweep.total)} in {rows_of(model.subset)}" if weighted else rows_of(model.subset)
    return f"Looking for {positive}: {amount(sweep.positives.total)} of {of} ({share}{weighted})"


def chosen_how(evaluation: Evaluation, name: str, unsplit: str = "these rows") -> str:
    choice, subset, saved = evaluation.choices[name], evaluation.choosing, evaluation.saved
    rows = f"the {rows_of(subset)}" if subset.title else unsplit
    lower = phrasing.listed(
        str(parse_constraint(rule, METRICS)) for rule in evaluation.settings.lower_subject_to
    )
    lower = (
        f", and the lower one is the highest with {lower}"
        if lower and choice.how != "unmet"
        else ""
    )
    prevalence = evaluation.settings.prevalence
    where = f", at a prevalence of {percent(prevalence)}" if prevalence else ""
    return {
        "default": _untuned(choice.policy),
        "hand": "the one that the baseline runs at"
        if name == evaluation.baseline
        else "set by hand",
        "goal": f"chosen on {rows} for {choice.goal or 'the goal of each class'}{where}",
        "unmet": f"all that is left, since nothing gives {choice.goal or 'its target'}",
        "report": f"taken, frozen, from the earlier report on {quoted(saved and saved.origin)}",
        "labels": "the model's own, since the file holds only predicted classes",
    }[choice.how] + lower


def _untuned(policy: Policy) -> str:
    if policy.score.in_use is not None:
        return "the one that the file's predicted classes were made at"
    extremes = policy.score.extremes
    median = extremes and not within_unit(*extremes) and not extremes[0] <= 0 <= extremes[1]
    is_plain = policy.score.is_as_stored and policy.score.positive is not None
    return f"the {'median score' if median and is_plain else 'default'}, and was not tuned"


def checked(evaluation: Evaluation, name: str) -> list[str]:
    """Of many groups or classes, only the first that missed are told of."""
    checks = [check for check in evaluation.checks if check.subject == name]
    of_parts = [check for check in checks if check.asked.of]
    if len(of_parts) <= _MOST_CHECKS:
        return [phrasing.capital(str(check)) for check in checks]
    missed = sorted((c for c in of_parts if not c.passed), key=lambda check: check.by_chance)
    count = len(of_parts)
    held = f"Of the {count:,} constraints on single groups, {count - len(missed):,} held."
    whole = [phrasing.capital(str(check)) for check in checks if not check.asked.of]
    return [*whole, held, *(phrasing.capital(str(check)) for check in missed[:_MOST_CHECKS])]


def at_prevalence(point: OperatingPoint, prevalence: float) -> str:
    there = {metric: estimate.value for metric, estimate in point.restated(prevalence).items()}
    return (
        f"Where {percent(prevalence)} of cases are positive, expect precision (PPV) "
        f"{number(there['precision'])}, NPV {number(there['npv'])} and "
        f"{amount(there['alerts_per_1000'])} alerts per 1,000 cases."
    )


def where_it(settings: Settings, subset: Subset | None = None) -> str:
    """The start of a sentence whose figures are at the prevalence in use."""
    prevalence, title = settings.prevalence, subset and subset.title
    if title and prevalence:
        return f"On the {title} rows, restated for a prevalence of {percent(prevalence)}, it"
    if prevalence:
        return f"At a prevalence of {percent(prevalence)} it"
    return f"On the {title} rows it" if title else "It"


def saved(model: Subject) -> str:
    saving = cost_saving(model.goal_point, *model.constraints)
    money = model.settings.costs.money
    if saving is None:
        return ""
    change = (
        f"a saving of {money(saving.amount)}"
        if saving.amount > 0
        else f"{money(-saving.amount)} more"
        if saving.amount
        else "no saving"
    )
    other = "everybody" if saving.baseline == "nobody" else "nobody"
    barred = (
        f" Flagging {other} would cost less than flagging {saving.baseline}, but the constraints "
        "rule it out."
    )
    return (
        f"{where_it(model.settings)} costs {'an estimated ' * model.subset.scored.is_estimated}"
        f"{money(saving.cost)}, against "
        f"{money(saving.baseline_cost)} for flagging {saving.baseline}: {change}."
        + (barred if saving.barred else "")
    )


def zones(point: OperatingPoint, subset: Subset) -> list[str]:
    if "reviewed" not in point.estimates:
        return []
    value = {metric: estimate.value for metric, estimate in point.estimates.items()}
    return [
        f"It sends {phrasing.counted(value['reviewed'], 'row')} to review, with "
        f"{subset.counted(value['reviewed_positives'], 'positive')} among them, and clears "
        f"{amount(value['cleared'])}, with {subset.count(value['cleared_positives'])} missed."
    ]


def what_it_does(every_row: AllRows) -> str:
    share, rows = (
        phrasing.percent(every_row.figures[every_row.acted].value),
        phrasing.counted(every_row.size, "row"),
    )
    if every_row.acted == "coverage":
        return f"The policy answers {share} of {rows}."
    reviewed = every_row.figures.get("reviewed")
    also = f", and sends {phrasing.amount(reviewed.value)} to review" if reviewed else ""
    return (
        f"The policy flags {phrasing.amount(every_row.figures['flagged'].value)} of {rows} "
        f"({share}){also}."
    )


def how_they_are_estimated(subset: Subset) -> str:
    blanks, columns = subset.scored.blanks, subset.source.columns
    how = {
        "weights": f"by the weights in {quoted(columns.weight)}",
        "probabilities": f"by the sampling probabilities in {quoted(columns.sampling_probability)}",
        None: "on the assumption that, at each score, the labelled rows were drawn at random",
    }[blanks.given_by]
    return (
        f"Only {subset.predictions.cases:,} of {amount(blanks.rows)} rows have a truth. The "
        f"figures are estimates for all of them, {how}."
    ) + bool(blanks.undrawn) * (
        f" The {blanks.undrawn:,} labels without a probability count only for their own rows. If "
        'they were drawn at random too, choose "estimate" for the unlabelled rows.'
    )


def true_rate_of(positive: str, rate: Estimate) -> str:
    span = ""
    if rate.low is not None and rate.high is not None:
        span = f" (95% CI {phrasing.span(rate.low, rate.high, percent)})"
    value = percent(rate.value)
    return f"The true rate of {quoted(positive)} among all the rows is about {value}{span}."


def true_rate(model: Subject) -> str:
    """What people want of a judge or a screening test, beside the two shares that are not it."""
    positive, counts = model.analysis.detector.positive, model.subset.source.class_counts
    return (
        f"{true_rate_of(positive, model.headline['prevalence'])} Among the labelled rows alone, "
        f"that rate is {percent(counts.get(positive, 0) / sum(counts.values()))}. The model flags "
        f"{percent(model.share_acted_on.value)} of all the rows."
    )


def in_brief(figures: Estimates, metrics: Iterable[str]) -> str:
    """For the title of a fold."""
    known = (METRICS[m] for m in metrics if m in figures and figures[m].defined)
    return phrasing.listed(f"{m.phrase} {m.text(figures[m.name].value)}" for m in known)


def of_the_first(evaluation: Evaluation, verdict: str) -> str:
    """A fold's title speaks of one model or label, and names it beside others."""
    first, *others = evaluation.deciding_first(evaluation.subjects)
    return f"for {quoted(first)}, {verdict}" if others and verdict else verdict


def titled(title: str, subset: Subset) -> str:
    return title if subset.title is None else f"{title}, on the {subset.title} rows"


def with_leads(names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The models or labels that get findings, each with the words that start one."""
    for name in names[:_MOST_JUDGED]:
        yield name, f"For {quoted(name)}: " if len(names) > 1 else ""


def on_each_subset(
    evaluation: Evaluation, find: Callable[[Subset], Iterable[Finding]]
) -> Iterator[Finding]:
    for subset in evaluation.subsets:
        answered = "" if evaluation.answered(subset) is subset else "answered"
        which = " ".join(filter(None, [answered, subset.title]))
        where = f"On the {which} rows: " if which else ""
        yield from (replace(found, message=where + found.message) for found in find(subset))
