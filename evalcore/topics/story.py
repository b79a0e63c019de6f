"""What a report says in words: the rule, what it does, and what else there is to tell."""

from dataclasses import dataclass, field, replace

from evalcore.caching import cached
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.rows.subset import Subset
from evalcore.evaluation.scope import rows_of
from evalcore.phrasing import amount, counted, percent, quoted
from evalcore.topics import classes, lessons, provenance, raters
from evalcore.topics.groups.folds import honest_result
from evalcore.topics.models import comparison
from evalcore.topics.thresholds.expected_loss import expected_loss, what_scaling_would_save
from evalcore.topics.thresholds.group_thresholds import worth
from evalcore.topics.wording import (
    at_prevalence,
    checked,
    chosen_how,
    looking_for,
    saved,
    true_rate,
    where_it,
    zones,
)

MOST_TOLD = 3  # models that get sentences of their own


@dataclass(frozen=True)
class Story:
    rule: str
    how: str  # it came about
    outcome: list[str]  # what it does; this stands above the key figures
    points: list[str]  # by weight. None of them repeats a key figure.
    lessons: list[str] = field(default_factory=list)
    background: list[str] = field(default_factory=list)


@cached()
def story_of(evaluation: Evaluation) -> Story:
    story = _one_class(evaluation) if "one_class" in evaluation.traits else _classes(evaluation)
    verdicts = raters.verdict(evaluation, evaluation.reported, evaluation.first_model)
    if len(evaluation.models) > 1 and not evaluation.baseline:
        verdicts.append(comparison.verdict(evaluation, evaluation.reported))
    return replace(story, points=[*verdicts, *story.points])


def has_a_purpose(evaluation: Evaluation) -> bool:
    return evaluation.settings.has_goal or evaluation.settings.costed


def _one_class(evaluation: Evaluation) -> Story:
    first, others = evaluation.first_model, evaluation.deciding_first(evaluation.models)[1:]
    model, prevalence = evaluation.of(evaluation.reported, first), evaluation.settings.prevalence
    background = [f"{looking_for(model)}."]
    background += [at_prevalence(model.point, prevalence)] if prevalence else []
    for name in others[: MOST_TOLD - 1]:
        told = (*_rule(evaluation, name), *_outcome(evaluation, name), *_points(evaluation, name))
        background.append(" ".join(told))
    if untold := len(others[MOST_TOLD - 1 :]):
        background.append(f"The other {counted(untold, 'model is', 'models are')} in the tables.")
    rule, how = _rule(evaluation, first)
    if is_unchosen(evaluation):
        how += " Set a target or the costs of errors, and it will probably move."
    taught = ([] if has_a_purpose(evaluation) else lessons.on_accuracy(model)) + lessons.on_roc(
        model
    )
    outcome, points = _outcome(evaluation, first), _points(evaluation, first)
    return Story(rule, how, outcome, points, taught, background)


def is_unchosen(evaluation: Evaluation) -> bool:
    """Whether the threshold is a default, which neither the user nor the file has given."""
    names = evaluation.choices if "labels" in evaluation.traits else [evaluation.first_model]
    choices = [evaluation.choices[name] for name in names if name in evaluation.choices]
    acting = [choice for choice in choices if choice.policy.acts]
    return bool(acting) and all(
        c.how == "default" and c.policy.score.in_use is None for c in acting
    )


def _rule(evaluation: Evaluation, name: str) -> tuple[str, str]:
    policy = evaluation.as_shown(name)
    which = "Each threshold" if policy.column else "This threshold"
    act = f"With {quoted(name)}, {policy}" if policy.flags_nobody else f"Flag a row when {policy}"
    return f"{act}.", f"{which} is {chosen_how(evaluation, name)}."


def _outcome(evaluation: Evaluation, name: str) -> list[str]:
    subset = evaluation.reported
    model, where = evaluation.of(subset, name), where_it(evaluation.settings, subset)
    is_estimated = bool(evaluation.all_rows) and subset.scored.is_estimated
    if evaluation.all_rows and not (is_estimated or evaluation.settings.prevalence):
        where = "On the rows that have a truth it"
    point = model.goal_point
    value = {metric: estimate.value for metric, estimate in point.estimates.items()}
    negatives = float(point.counts.negatives)
    cleared = f" among {subset.counted(negatives, 'negative')}" if negatives else ""
    missed = f", misses {subset.count(value['fn'])} (false negatives)" * ("reviewed" not in value)
    counts = (
        f"{where} flags {amount(value['flagged'])}, finds {subset.count(value['tp'])} of the "
        f"{subset.count(value['support'])} positives{missed}, and raises "
        f"{subset.counted(value['fp'], 'false positive')}{cleared}."
    )
    rate = [true_rate(model)] if is_estimated else []
    return [
        counts,
        *zones(point, subset),
        *checked(evaluation, name),
        *honest_result(evaluation, name),
        *rate,
    ]


def _points(evaluation: Evaluation, name: str) -> list[str]:
    subset, costs = evaluation.reported, evaluation.settings.costs
    priced = (
        [f"{provenance.prices(costs)} {saved(evaluation.of(subset, name))}"] if costs.costed else []
    )
    return [
        *worth(evaluation, name),
        *priced,
        *expected_loss(evaluation, subset, name),
        *what_scaling_would_save(evaluation, name),
    ]


def _classes(evaluation: Evaluation) -> Story:
    subset, first = evaluation.reported, evaluation.first_model
    model = evaluation.of_model(subset, first)
    who = quoted(first) if len(evaluation.models) > 1 else "the model"
    noun = evaluation.class_noun["labels" in evaluation.traits]
    story = Story(
        f"Take the {noun} that {who} predicts.",
        "",
        [],
        [*classes.high_or_low(model, who), classes.to_fix(model)],
        background=[classes.overview(evaluation, subset, first)],
    )
    if "labels" in evaluation.traits and evaluation.acting:
        ways = list(dict.fromkeys(chosen_how(evaluation, name) for name in evaluation.choices))
        rule = "Give a row each label that reaches its own threshold."
        return replace(story, rule=rule, how=f"Each is {'; or '.join(ways[:3])}.")
    if first not in [policy.score.name for policy in evaluation.acting]:
        return story
    rule, how, result = abstaining(evaluation, subset, first)
    outcome = [result, *checked(evaluation, first), *honest_result(evaluation, first)]
    return replace(story, rule=rule, how=how, outcome=outcome)


def abstaining(evaluation: Evaluation, subset: Subset, model: str) -> tuple[str, str, str]:
    """The rule, how it came about, and what it does."""
    point = evaluation.of(subset, model).point
    coverage, accuracy = (percent(point.estimates[m].value) for m in point.policy.trade)
    return (
        f"Answer only when {evaluation.as_shown(model)}, and pass the rest to a person.",
        f"This threshold is {chosen_how(evaluation, model)}.",
        f"It answers {coverage} of the {rows_of(subset)}, with accuracy {accuracy}.",
    )
