"""Results at the threshold, how firm the choice is, and whether it held."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from evalcore import phrasing
from evalcore.blocks import (
    Block,
    Grid,
    Live,
    Section,
    Text,
    heading_for,
    metrics_across,
    metrics_down,
    scoped,
)
from evalcore.caching import cached
from evalcore.evaluation.alternatives import without_guarantee
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.model_results import Subject
from evalcore.evaluation.scope import of_the_slider, prevalence_of, rows_of
from evalcore.policy.policy import Policy
from evalcore.stats.intervals import Estimates
from evalcore.stats.metrics import AT_THRESHOLD, METRICS, Metric
from evalcore.stats.tally import ESTIMATED, RESTATED
from evalcore.topics.groups.folds import honest_result
from evalcore.topics.registry import section
from evalcore.topics.thresholds.expected_loss import expected_loss, what_scaling_would_save
from evalcore.topics.thresholds.group_thresholds import worth
from evalcore.topics.wording import (
    NOT_FLAGGED,
    at_prevalence,
    checked,
    chosen_how,
    in_brief,
    of_the_first,
    saved,
    titled,
)

MOST_SLIDERS = 3  # each adds to the size of the HTML report
_ALL = (
    "threshold",
    "lower_threshold",
    "reviewed",
    "reviewed_positives",
    "cleared",
    "cleared_positives",
    *(metric.name for metric in AT_THRESHOLD),
    "saving",
    "prevalence",
    "majority_accuracy",
    "coverage",
    "run_agreement",
)


@section(5)
def slider(evaluation: Evaluation) -> Section | None:
    """With several classes, the confusion matrix is the picture until the model abstains."""
    names = _sliding(evaluation)[:1]
    if not names or (evaluation.deciding and names[0] != evaluation.deciding):
        return None
    blocks: list[Block] = [Live(names[0])]
    if evaluation.tested:
        go_by = f"The {evaluation.reported.title} rows above are the ones to go by."
        blocks.append(Text(go_by, "caption"))
    if not evaluation.acting:
        return Section("Pass unsure rows to a person: move the threshold", blocks)
    return Section(titled("Move the threshold", evaluation.choosing), blocks, shown="first")


@section(25)
def other_sliders(evaluation: Evaluation) -> Section:
    names = _sliding(evaluation)[1 if slider(evaluation) else 0 : MOST_SLIDERS]
    blocks = [block for name in names for block in (Text(name, "heading"), Live(name))]
    return Section(f"Move the threshold of {phrasing.names(names)}", blocks)


def _sliding(evaluation: Evaluation) -> list[str]:
    policies = (policy for policy in evaluation.policies if policy.adjustable and policy.cuts)
    return evaluation.deciding_first(policy.score.name for policy in policies)


@section(20, "one_class")
def on_test(evaluation: Evaluation) -> Section | None:
    if not evaluation.tested:
        return None
    blocks: list[Block] = []
    for name in evaluation.deciding_first(evaluation.models)[:MOST_SLIDERS]:
        blocks += heading_for(name, evaluation.models)
        blocks.append(verification(evaluation, name))
    then, now = (
        evaluation.of(subset, evaluation.first_model).goal_point.estimates
        for subset in evaluation.subsets
    )
    moves = phrasing.listed(
        f"{m} from {phrasing.number(then[m].value)} to {phrasing.number(now[m].value)}"
        for m in evaluation.family.trade
    )
    return Section("From validation to test", blocks, of_the_first(evaluation, moves))


@section(30, "operating_point")
def at_threshold(evaluation: Evaluation) -> Section | None:
    if not evaluation.acting and "confusions" in evaluation.traits:
        return None
    blocks: list[Block] = []
    names = evaluation.deciding_first(evaluation.choices)
    for name in names:
        blocks += [
            *heading_for(name, names),
            *all_metrics(evaluation, name),
            *each_class(evaluation.of(evaluation.reported, name)),
            *firmness(evaluation.of(evaluation.choosing, name)),
            *guarantee_cost(evaluation.of(evaluation.choosing, name)),
        ]
        blocks += other_prevalence(evaluation.of(evaluation.reported, name))
    figures = evaluation.of(evaluation.reported, evaluation.first_model).in_use
    verdict = of_the_first(evaluation, in_brief(figures, ("f1", "mcc")))
    return Section(
        "Every figure at the threshold",
        blocks,
        verdict,
        "asked" if evaluation.settings.per_class else "folded",
    )


def all_metrics(
    evaluation: Evaluation, name: str, but: Collection[str] = ("tp", "fp", "fn", "tn")
) -> list[Block]:
    columns, scope = _by_sample(evaluation, name), evaluation.scope_of_each()
    if "tp" not in evaluation.family.metrics:
        shown = ("threshold", *evaluation.family.metrics)
        return scoped([metrics_down(columns, shown, meanings=False)], scope)
    rows: list[list[str]] = []
    for heading, estimates in columns.items():
        prefix = f"{heading}: actual" if len(columns) > 1 else "Actual"
        negatives, positives = _matrix(estimates)
        rows += [[f"{prefix} negative", *negatives], [f"{prefix} positive", *positives]]
    figures = metrics_down(columns, [m for m in _ALL if m not in but])
    if evaluation.choices[name].policy.reviews:
        answers, figures = ["Cleared", "Reviewed", "Flagged"], replace(figures, note=NOT_FLAGGED)
    else:
        answers = ["Predicted negative", "Predicted positive"]
    return scoped([Grid(["Confusion matrix", *answers], rows), figures], scope)


def _matrix(estimates: Estimates) -> tuple[list[str], list[str]]:
    """The negatives' line, and the positives'."""
    counts = {metric: estimate.value for metric, estimate in estimates.items()}
    write = phrasing.about if estimates["tp"].is_rough else phrasing.amount
    tp, fp, fn, tn = (f"{m.upper()} {write(counts[m])}" for m in ("tp", "fp", "fn", "tn"))
    if "reviewed" not in counts:
        return [tn, fp], [fn, tp]
    positives = counts["cleared_positives"], counts["reviewed_positives"]
    negatives = counts["cleared"] - positives[0], counts["reviewed"] - positives[1]
    return [*map(write, negatives), fp], [*map(write, positives), tp]


@cached()
def each_class(model: Subject) -> list[Block]:
    """For a policy with a threshold for each predicted class."""
    point = model.point
    rows, parts = point.policy.of_classes(), point.parts
    shown = tuple(point.policy.metrics[metric] for metric in point.policy.trade)
    for label in rows.keys() & parts.keys():
        analysis, cut = parts[label]
        rows[label] |= analysis.tally(point.costs).estimates(cut, shown)
    grid = metrics_across("Predicted class", rows, ("threshold", *point.policy.trade))
    return scoped([grid] if rows else [], rows_of(model.subset) if model.subset.title else "")


def verification(evaluation: Evaluation, name: str) -> Grid:
    """Validation beside test."""
    goal = evaluation.choices[name].goal
    usual = evaluation.choices[name].policy.verified
    shown = dict.fromkeys([*usual, *(metric.name for metric in (goal.metrics if goal else ()))])
    grid = metrics_across("Rows", _by_sample(evaluation, name, restated=True), list(shown))
    return replace(grid, scope=phrasing.capital(prevalence_of(evaluation.settings, restated=True)))


def test_verdict(evaluation: Evaluation, name: str) -> str:
    """Whether each constraint held, or else the two figures that matter most."""
    estimates = evaluation.of(evaluation.reported, name).goal_point.estimates
    rows = ", ".join(
        filter(None, ["On the test rows", prevalence_of(evaluation.settings, restated=True)])
    )
    pair = evaluation.family.trade
    figures = " and ".join(f"{m} is {phrasing.number(estimates[m].value)}" for m in pair)
    return " ".join([f"{rows}, {figures}.", *checked(evaluation, name)])


def firmness(model: Subject) -> list[Text]:
    stability, analysis = model.stability, model.analysis
    if stability is None:
        return []
    ends = [analysis.raw(t) for t in (stability.lowest, stability.highest)][
        :: analysis.detector.sign
    ]
    rough = [float(f"{end:.3g}") for end in ends]
    low, high = map(phrasing.threshold, ends if rough[0] == rough[1] else rough)
    return [
        Text(
            f"Choosing again on resampled rows picks a threshold from {low} to {high}, 95% of the "
            "time."
        )
    ]


def guarantee_cost(model: Subject) -> list[Block]:
    choice = model.choice
    if not (choice and choice.goal and choice.goal.guarantee and choice.optimum):
        return []
    plain = without_guarantee(model.goal_point.analysis, choice.goal, model.settings.costs)
    both = {"With the guarantee": choice.policy, "Without it": choice.policy.at_cut(plain)}
    return [Text("What the guarantee costs", "heading"), side_by_side(model, both)]


def other_prevalence(model: Subject) -> list[Block]:
    prevalence, point = model.settings.prevalence, model.point
    if prevalence is None:
        return []
    column = {f"At {phrasing.percent(prevalence)}": point.restated(prevalence)}
    return [
        Text(f"{at_prevalence(point, prevalence)} This assumes that recall and FPR stay the same."),
        replace(
            metrics_down(column, RESTATED, meanings=False),
            scope=model.scope(restated=True),
        ),
    ]


def side_by_side(
    model: Subject, policies: Mapping[str, Policy], without: Collection[str] = ()
) -> Grid:
    """Policies on the rows that they are chosen on, one to a line."""
    here = model.goal_point
    richest = max((here.policy, *policies.values()), key=lambda policy: len(policy.zones))
    known = {**METRICS, **richest.metrics}
    metrics = [known[metric] for metric in richest.compared if metric not in without]
    if here.costs.costed and "cost" in richest.metrics:
        metrics.append(known["cost"])
    points = {
        label: model.point_at(policy).at_prevalence(model.settings.prevalence)
        for label, policy in policies.items()
    }

    def text(metric: Metric, value: float) -> str:
        is_rough = model.subset.scored.is_estimated and metric.name in ESTIMATED
        return phrasing.about(value) if is_rough else metric.text(value)

    rows = [
        [label, point.policy.brief, *(text(m, point.value(m)) for m in metrics)]
        for label, point in points.items()
    ]
    header = (m.name.upper() if m.name in richest.cells else m.label for m in metrics)
    return Grid(
        ["Choice", "Threshold", *header],
        rows,
        scope=of_the_slider(model.subset, model.settings),
    )


def pinned(model: Subject, policies: list[Policy]) -> list[Block]:
    grid = side_by_side(model, {f"Pin {i + 1}": pin for i, pin in enumerate(policies)})
    if len(policies) < 2:
        return [Text("Move the threshold and pin it too, to see what changes."), grid]
    if "f1" not in policies[0].metrics or any(pin.reviews for pin in policies):
        return [grid]
    pins = [policy.cuts[0] for policy in policies]
    analysis = model.goal_point.analysis
    tally = analysis.tally(model.settings.costs)
    strict, loose = sorted(map(tally.at, pins[-2:]), key=lambda counts: float(counts.flagged))
    first, second = (phrasing.threshold(analysis.raw(float(c.threshold))) for c in (strict, loose))
    gained, raised = float(loose.tp - strict.tp), float(loose.fp - strict.fp)
    text = (
        f"Going from {first} to {second} finds {model.subset.counted(gained, 'more positive')} and "
        f"raises {model.subset.counted(raised, 'more false positive')}."
    )
    f1 = METRICS["f1"]
    if gained + raised and abs(f1.of(strict) - f1.of(loose)) < 1e-12:
        sums = " = ".join(
            "2×{0} / (2×{0} + {1} + {2})".format(
                *map(phrasing.amount, map(float, (c.tp, c.fp, c.fn)))
            )
            for c in (strict, loose)
        )
        text += (
            " F1 is the same, because it sees only how many are found for each error, of either "
            f"kind: 2 TP / (2 TP + FP + FN) is {sums}. F-beta tells the two errors apart."
        )
    return [Text(text), grid]


def status(evaluation: Evaluation, name: str) -> str:
    if not evaluation.acting:
        return "Every row is answered. Drag the slider, or set a target for accuracy."
    which = "Each" if evaluation.choices[name].policy.column else "This"
    sentences = [
        Text(f"{which} threshold is {chosen_how(evaluation, name)}."),
        *map(Text, expected_loss(evaluation, evaluation.choosing, name)),
        Text(saved(evaluation.of(evaluation.choosing, name))),
        *map(Text, what_scaling_would_save(evaluation, name)),
        *map(Text, worth(evaluation, name)),
        *map(Text, honest_result(evaluation, name)),
        *firmness(evaluation.of(evaluation.choosing, name)),
    ]
    goal = evaluation.choices[name].goal
    if goal and goal.at_one_threshold.constraints and evaluation.choices[name].optimum:
        sentences.append(Text("The green part of the slider meets the constraints."))
    return " ".join(sentence.text for sentence in sentences if sentence.text)


def _by_sample(evaluation: Evaluation, name: str, restated: bool = False) -> dict[str, Estimates]:
    return {
        subset.title or "Value": evaluation.of(subset, name).headline
        | evaluation.of(subset, name).point.estimates
        | (evaluation.of(subset, name).restated if restated else {})
        for subset in evaluation.subsets
    }
