"""The findings about how a threshold was chosen, and whether it held."""

from collections.abc import Iterator

from evalcore import phrasing
from evalcore.columns.roles import CONTEXT
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.folds import folds
from evalcore.evaluation.monitoring.saved_report import SavedReport
from evalcore.findings import Finding
from evalcore.policy.policy import Policies
from evalcore.stats.scores import ScoreAnalysis
from evalcore.stats.thresholds.goals import Goal
from evalcore.topics.registry import finds


@finds(40)
def of_choice(evaluation: Evaluation) -> Iterator[Finding]:
    def lead(name: str) -> str:
        return f"For {phrasing.quoted(name)}: " if len(evaluation.choices) > 1 else ""

    for name, choice in evaluation.choices.items():
        for subject, why in choice.unmet.items():
            never = (
                "is never answered" if name in evaluation.choosing.classifiers else "flags nobody"
            )
            message = f"{phrasing.quoted(subject)} can't meet the goal, so it {never}. {why}"
            yield Finding("goal_unmet", message, "threshold", subject=name)
        if column := choice.policy.score.scale_by:
            message = (
                f"Rows are ranked by the probability times {phrasing.quoted(column)}. The curves, "
                "ROC AUC and average precision are of that product, and not of the probability."
            )
            yield Finding("ranked_by_loss", message, "ranking", "note")
        if choice.policy.reviews and evaluation.settings.costed:
            message = (
                "A review is taken to be right: it finds every positive, and raises no false alarm."
            )
            yield Finding("review_assumption", message, "threshold", "note")
        if choice.goal is None or choice.how == "unmet":
            continue
        analysis, of = evaluation.choosing.analyses[name], lead(name)
        if choice.optimum and choice.optimum.ties:
            tied = phrasing.listed(
                phrasing.threshold(analysis.raw(t))
                for t in (choice.optimum.threshold, *choice.optimum.ties)
            )
            yield Finding(
                "tied_thresholds",
                f"{of}Thresholds {tied} are equally good. The one that flags fewest was taken.",
                "threshold",
                "note",
                name,
            )
        if not evaluation.tested:
            yield _same_data(evaluation, analysis, choice.goal, of)
        if choice.goal.guarantee:
            yield Finding(
                "guarantee_assumption",
                "The guarantee assumes that new data is drawn like this data. It is about the "
                "long-run rate: one finite test set can still fall short by chance."
                + (" With clusters it is approximate." if analysis.sweep.clustered else ""),
                "threshold",
                "note",
            )
    for check in evaluation.checks:
        if not check.passed:
            where = "the test rows" if evaluation.tested else "the new rows"
            yield Finding(
                "missed_on_test",
                f"{lead(check.subject)}On {where}, {check}",
                "threshold",
                subject=check.subject,
            )
    if evaluation.seen_on_test:
        yield Finding(
            "changed_after_test",
            "The threshold was changed after test results were seen (at "
            f"{phrasing.listed(map(_rules, evaluation.seen_on_test))}), "
            "so the test rows are no longer an independent check.",
            "threshold",
        )
    yield from _of_saved(evaluation)


def _same_data(evaluation: Evaluation, analysis: ScoreAnalysis, goal: Goal, of: str) -> Finding:
    stability = evaluation.of(evaluation.choosing, analysis.name).stability
    optimism = stability.optimism if stability else {}
    gaps = [
        f"{metric.phrase} by about {metric.text(abs(optimism[metric.name]))}"
        for metric in goal.metrics
        if not metric.counts_rows
        and optimism.get(metric.name, 0) * metric.better
        >= (0.5 if metric.kind == "amount" else 0.001)
    ]
    size = (
        f". By the bootstrap, the choice overstates {phrasing.listed(gaps)}"
        if gaps
        else (", though only slightly" if stability and not goal.objective.counts_rows else "")
    )
    reached = evaluation.of(evaluation.choosing, analysis.name).goal_point.estimates
    # A target that is met with room to spare is in no such danger.
    rates = [
        c
        for c in goal.constraints
        if c.metric.among not in ("", "rows")
        and c.metric.name in reached
        and (reached[c.metric.name].p_against(c.bound) or 0) > 0.5
    ]
    risk = " Without a guarantee, new data misses such a target about half the time."
    if (crossed := folds(evaluation)) and crossed.pooled:
        message = (
            f"{of}The threshold was chosen on all the folds, so go by the cross-validated result."
        )
        return Finding("chosen_on_same_data", message, "threshold", "note", analysis.name)
    return Finding(
        "chosen_on_same_data",
        f"{of}Chosen and scored on the same rows, so these numbers are optimistic{size}."
        + (risk if rates and not goal.guarantee else ""),
        "threshold",
        subject=analysis.name,
    )


def _of_saved(evaluation: Evaluation) -> Iterator[Finding]:
    saved = evaluation.saved
    if saved is None:
        return
    then, now = saved.settings, evaluation.dataset.columns
    lost = [
        f"the {role} column {phrasing.quoted(getattr(then, role))}"
        for role in (role.option for role in CONTEXT if role.of_every_file)
        if getattr(then, role) and not getattr(now, role) and not now.ignores(getattr(then, role))
    ]
    if then.costs.costed and not evaluation.settings.costed:
        lost.append("costs")
    if lost:
        message = f"The earlier report used {phrasing.listed(lost)}, and these results don't."
        yield Finding("earlier_column_missing", message)

    yield from _of_changed_rules(evaluation, saved)


def _of_changed_rules(evaluation: Evaluation, saved: SavedReport) -> Iterator[Finding]:
    frozen = {name for name, choice in evaluation.choices.items() if choice.how == "report"}
    changed = [
        name for name, policy in saved.policies.items() if name not in frozen and policy.acts
    ]
    if changed:
        yield Finding(
            "earlier_rule_changed",
            f"The earlier report's rule for {phrasing.names(changed)} is not the one applied here: "
            "the threshold, the column, the positive class or the direction differs.",
            "threshold",
        )


def _rules(policies: Policies) -> str:
    return phrasing.listed(map(str, policies), 1000) or "the model's own classes"
