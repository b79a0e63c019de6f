"""Phrases that several sections and pages use."""

from evalcore import phrasing
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.subset import Subset
from evalcore.phrasing import amount, number, percent, quoted
from evalcore.policy.operating_point import OperatingPoint
from evalcore.reading.cells import vocabulary
from evalcore.reading.cells.labels import key_of


def rows_of(subset: Subset) -> str:
    return f"{subset.predictions.cases:,} {subset.title + ' ' if subset.title else ''}rows"


def looking_for(evaluation: Evaluation, subset: Subset, name: str) -> str:
    analysis = subset.analyses[name]
    sweep, weighted = analysis.sweep, (" by weight" if analysis.sweep.weighted else "")
    share, positive = (
        percent(sweep.positives.total / sweep.total),
        quoted(analysis.detector.positive),
    )
    truth = evaluation.dataset.columns.truth
    if len(truth) == 1 and vocabulary.side(key_of(analysis.detector.positive)) is not None:
        positive = f"{phrasing.shortened(truth[0], 24)} = {analysis.detector.positive}"
    of = f"{amount(sweep.total)} in {rows_of(subset)}" if weighted else rows_of(subset)
    return f"Looking for {positive}: {amount(sweep.positives.total)} of {of} ({share}{weighted})"


def chosen_how(evaluation: Evaluation, name: str) -> str:
    choice, subset, saved = evaluation.choices[name], evaluation.choosing, evaluation.saved
    rows = f"the {rows_of(subset)}" if subset.title else "these rows"
    return {
        "default": "the default, and was not tuned",
        "hand": "set by hand",
        "goal": f"chosen on {rows} for {choice.goal}",
        "report": f"taken, frozen, from the earlier report on {quoted(saved and saved.file)}",
        "labels": "the model's own, since the file holds only predicted classes",
    }[choice.how]


def checked(evaluation: Evaluation, name: str) -> list[str]:
    return [phrasing.capital(str(check)) for check in evaluation.checks if check.subject == name]


def at_prevalence(point: OperatingPoint, prevalence: float) -> str:
    there = {metric: estimate.value for metric, estimate in point.restated(prevalence).items()}
    return (
        f"Where {percent(prevalence)} of cases are positive, expect precision (PPV) "
        f"{number(there['precision'])}, NPV {number(there['npv'])} and "
        f"{amount(there['alerts_per_1000'])} alerts per 1,000 cases."
    )


def saved(evaluation: Evaluation, subset: Subset, name: str) -> str:
    saving, money = evaluation.saving(subset, name), evaluation.settings.stakes.money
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
    barred = f" Flagging {other} would be cheaper than that, but the constraints rule it out."
    return (
        f"It costs {money(saving.cost)}, against {money(saving.baseline_cost)} for flagging "
        f"{saving.baseline}: {change}.{barred * saving.barred}"
    )
