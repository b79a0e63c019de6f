"""The findings about classes: those that fail, are missing, or make accuracy look good."""

from collections.abc import Iterable, Iterator

from evalcore import phrasing
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.rows.subset import Subset
from evalcore.findings import Finding, Topic, about
from evalcore.phrasing import names, number, quoted
from evalcore.predictions import Classifier
from evalcore.stats.classes.multiclass import is_confused_with_neighbours
from evalcore.stats.intervals import Estimates, Results
from evalcore.topics.registry import finds
from evalcore.topics.score_checks import of_analysis, of_positive, too_good
from evalcore.topics.wording import on_each_subset


def of_baseline(
    estimates: Estimates, named: str | None, topic: Topic, has_goal: bool = False
) -> Iterator[Finding]:
    accuracy, baseline = estimates["accuracy"].value, estimates["majority_accuracy"].value
    if accuracy <= baseline + 1e-12:
        yield Finding(
            "not_above_baseline",
            f"Accuracy{f' of {quoted(named)}' if named else ''} ({number(accuracy)}) is no better "
            f"than always answering the commonest class ({number(baseline)})"
            f"{'; for this goal, accuracy is the wrong yardstick' if has_goal else ''}.",
            topic,
            "note" if has_goal else "warning",
            subject=named,
        )


def never_predicted(classes: list[str]) -> Finding:
    return Finding(
        "class_never_predicted",
        f"Never predicted: {names(classes)}. Precision is undefined there, and counts as 0 in the "
        "averages.",
        "classes",
    )


def of_classes(
    results: Results, classifier: Classifier, named: str | None, is_told: bool
) -> Iterator[Finding]:
    """`is_told`: there is a warning already about answers that are no class."""
    classes = results.classes
    if not classes:
        return
    never = [name for name, estimates in classes.items() if not estimates["precision"].defined]
    absent = [name for name, estimates in classes.items() if not estimates["recall"].defined]
    if never:
        yield never_predicted(never)
    if absent:
        yield Finding(
            "class_not_in_truth",
            f"Predicted, but never the truth: {names(absent)}. Recall counts as 0 there in the "
            "averages; balanced accuracy, ROC AUC and average precision leave them out.",
            "classes",
            "note" if is_told else "warning",
        )
    if len(classes) - len(absent) == 1:
        yield Finding(
            "one_class", "The truth holds a single class, so ranking metrics are undefined."
        )
    yield from of_baseline(results.overall, named, "classes")
    accuracy = results.overall["accuracy"]
    if accuracy.value >= 0.999 and (accuracy.low or 0) >= 0.99 and len(classes) - len(absent) > 1:
        yield too_good(
            f"{quoted(named) if named else 'The model'} has an accuracy of {number(accuracy.value)}"
        )
    yield from _of_hidden_classes(results)
    if classifier.class_scores:
        yield from _of_class_scores(classifier, classes)


def _of_hidden_classes(results: Results) -> Iterator[Finding]:
    classes, weighted = results.classes, results.averages["weighted"]["f1"].value
    total = sum(estimates["support"].value for estimates in classes.values())
    hidden = {
        name: estimates
        for name, estimates in classes.items()
        if 0 < estimates["support"].value < total / len(classes)
        and estimates["f1"].value < weighted - 0.2
        and (estimates["f1"].p_against(weighted) or 0) < 0.05 / len(classes)
    }
    if hidden:
        worst = sorted(hidden, key=lambda name: hidden[name]["f1"].high or 1)
        failing = phrasing.listed(
            (f"{quoted(n)} (F1 {number(hidden[n]['f1'].value)})" for n in worst), 3
        )
        yield Finding(
            "average_hides_class",
            f"Weighted F1 is {number(weighted)}, which hides small classes that fail: {failing}.",
            "classes",
        )


def _of_class_scores(classifier: Classifier, classes: Iterable[str]) -> Iterator[Finding]:
    with_scores = {classifier.classes[code] for code in classifier.class_scores}
    unscored = [name for name in classes if name not in with_scores]
    if unscored:
        yield Finding(
            "class_without_scores",
            f"No score column belongs to {names(unscored)}, so the scores never pick it and "
            "it has no curves.",
        )
    if not classifier.probabilities:
        yield Finding(
            "not_probabilities",
            "The class scores are not probabilities that sum to 1, so log loss is left out.",
            "calibration",
            "note",
        )


@finds(20, "one_class")
def of_binary_models(evaluation: Evaluation) -> Iterator[Finding]:
    def on(subset: Subset) -> Iterator[Finding]:
        for name, analysis in subset.analyses.items():
            yield from of_analysis(analysis, evaluation.choosing.analyses[name])
            if subset is not evaluation.reported:
                continue
            if name == evaluation.models[0]:
                yield from of_positive(analysis)
            if analysis.sweep.has_both:
                aimed = (
                    evaluation.choices[name].how in ("goal", "report") or evaluation.settings.costed
                )
                estimates = evaluation.of(subset, name).goal_point.estimates
                yield from about(
                    name, of_baseline(estimates, _named(evaluation, name), "threshold", aimed)
                )

    return on_each_subset(evaluation, on)


@finds(20, "confusions")
def of_multiclass_models(evaluation: Evaluation) -> Iterator[Finding]:
    def on(subset: Subset) -> Iterator[Finding]:
        is_told = any(finding.code == "unknown_predictions" for finding in subset.source.findings)
        for name, model in subset.classifiers.items():
            results = evaluation.of_model(subset, name).results(True)
            yield from about(name, of_classes(results, model, _named(evaluation, name), is_told))

    return on_each_subset(evaluation, on)


@finds(20, "labels")
def of_labels(evaluation: Evaluation) -> Iterator[Finding]:
    def on(subset: Subset) -> Iterator[Finding]:
        for name, analysis in subset.analyses.items():
            yield from of_analysis(analysis, evaluation.choosing.analyses[name])
            if not evaluation.of(subset, name).point.counts.flagged:
                yield never_predicted([name])

    return on_each_subset(evaluation, on)


def _named(evaluation: Evaluation, model: str) -> str | None:
    return model if len(evaluation.models) > 1 else None


def may_be_grades(evaluation: Evaluation) -> bool:
    if "confusions" not in evaluation.traits or evaluation.dataset.columns.is_graded:
        return False
    return is_confused_with_neighbours(evaluation.reported.confusion(evaluation.first_model))


@finds(21)
def of_grades(evaluation: Evaluation) -> Iterator[Finding]:
    if may_be_grades(evaluation):
        message = (
            "The classes are whole numbers, and most mistakes are by one. If they are grades, say "
            "so (the option is called ordered): a near miss then counts for less than a wide one."
        )
        yield Finding("classes_look_ordered", message, "classes")
