"""What was really done, as a paragraph that can go into a paper."""

from collections.abc import Iterable, Iterator, Mapping

from evalcore import phrasing
from evalcore.blocks import METHODS, Section, Text
from evalcore.columns.joins.raters import MAJORITY
from evalcore.evaluation import repetition, results
from evalcore.evaluation.comparison.release import reviews
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.scope import rows_of
from evalcore.stats.metrics import METRICS
from evalcore.topics.registry import APPENDIX, section
from evalcore.topics.wording import chosen_how, how_they_are_estimated

# Those that a paper reports, in its words. The rest are in a note below the paragraph.
_MAIN = {
    "recall": "sensitivity",
    "specificity": "specificity",
    "precision": "PPV",
    "npv": "NPV",
    "lr_positive": "the likelihood ratios",
    "accuracy": "accuracy",
    "f1": "F1",
    "roc_auc": "ROC AUC",
    "average_precision": "average precision",
}
_MATCHED = {"flagged": "number of alerts", "recall": "sensitivity", "fpr": "false positive rate"}


@section(APPENDIX + 5)
def methods(evaluation: Evaluation) -> Section:
    versions = repetition.versions()
    sentences = [
        *_rows(evaluation),
        *_threshold(evaluation),
        *_intervals(evaluation),
        *_baseline(evaluation),
        f"The analysis used evalcore {versions['evalcore']}, Python {versions['python']}, "
        f"NumPy {versions['numpy']} and SciPy {versions['scipy']}, with the random seed "
        f"{evaluation.settings.seed}.",
    ]
    blocks = [Text(" ".join(sentences))]
    main = (*_MAIN, "lr_negative")
    if others := _by_method(r for r in _overall(evaluation) if r.metric not in main):
        blocks.append(Text(f"The other intervals were computed {others}.", "aside"))
    return Section("Methods", blocks)


def _rows(evaluation: Evaluation) -> Iterator[str]:
    subset, columns = evaluation.reported, evaluation.dataset.columns
    counts, size = subset.source.class_counts, rows_of(subset)
    is_estimated = subset.scored.is_estimated
    if columns.per_cluster:
        yield (
            f"Rows with the same {phrasing.quoted(columns.cluster)} were merged into one case, "
            f"with the {columns.per_cluster} of their scores."
        )
        size = rows_of(subset, "cases")
    elif subset.clusters:
        size += f" from {subset.clusters:,} values of {phrasing.quoted(columns.cluster)}"
    if (positives := counts.get(evaluation.positive or "")) is not None:
        meaning = f"{phrasing.listed(columns.truth)} = {evaluation.positive}"
        among = f"of the {subset.predictions.cases:,} with a label, " * is_estimated
        found = f"{among}{positives:,} were positive ({meaning})"
        yield f"Performance was evaluated on {size}; {found}."
    else:
        classes = phrasing.counted(len(counts), *evaluation.class_noun)
        yield f"Performance was evaluated on {size}, in {classes}."
    if columns.truth == (MAJORITY,):
        how = "median" if columns.is_graded else "majority, with ties excluded"
        yield f"The reference standard was the {len(columns.rater)} raters' {how}."
    if runs := evaluation.dataset.table.runs:
        yield f"Each {phrasing.quoted(runs.case)} had a row for each run of the model."
    if columns.where:
        yield f"Only rows with {phrasing.listed(columns.where)} were included."
    if columns.count:
        yield f"Each line of the file stood for as many rows as {phrasing.quoted(columns.count)}."
    if columns.no_prediction == "wrong":
        yield "Rows without a prediction were counted as errors."
    if dropped := subset.source.rows_dropped:
        yield f"Rows without a label or a prediction were excluded ({dropped:,})."
    if is_estimated:
        yield how_they_are_estimated(subset)
    if columns.unlabelled == "negative":
        yield "Rows without a label were taken to be negative."
    if columns.weight:
        yield f"Rows were weighted by {phrasing.quoted(columns.weight)}."
    if corrected := evaluation.dataset.corrected:
        count = phrasing.counted(len(corrected.changed), "label was", "labels were")
        yield f"After the predictions were seen, {count} corrected or excluded."


def _threshold(evaluation: Evaluation) -> Iterator[str]:
    for policy in evaluation.acting[:3]:
        name = policy.score.name
        if recalibration := policy.score.recalibration:
            yield f"{phrasing.quoted(name)} was recalibrated by the {recalibration.method} method."
        how = chosen_how(evaluation, name, "the same rows")
        yield f"The decision rule for {phrasing.quoted(name)} was {policy}."
        yield f"The threshold was {how}."
    if any(choice.how == "goal" for choice in evaluation.choices.values()):
        yield (
            "It was then applied unchanged to the test rows."
            if evaluation.tested
            else "The figures at that threshold are therefore optimistic."
        )


def _intervals(evaluation: Evaluation) -> Iterator[str]:
    if used := _by_method((r for r in _overall(evaluation) if r.metric in _MAIN), _MAIN):
        yield f"95% confidence intervals were computed {used}."
    if prevalence := evaluation.settings.prevalence:
        restated = _by_method(
            (r for r in _overall(evaluation, "prevalence") if r.metric in ("precision", "npv")),
            _MAIN,
        )
        yield (
            "Predictive values were also restated at a prevalence of "
            f"{phrasing.percent(prevalence)}{f', with intervals {restated}' if restated else ''}."
        )
    compared = (row for row in _overall(evaluation, "versus") if row.metric in _MAIN)
    if used := _by_method(compared, _MAIN):
        yield f"Differences between models were paired on the same rows, with intervals {used}."
    column = evaluation.dataset.columns.cluster
    unit = f"Values of {phrasing.quoted(column)}" if column else "Rows"
    yield f"{unit} were treated as the independent units."


def _baseline(evaluation: Evaluation) -> Iterator[str]:
    if evaluation.settings.match and evaluation.baseline:
        matched = _MATCHED[evaluation.settings.match]
        yield f"Each candidate's threshold was matched to the baseline's {matched}."
    for review in reviews(evaluation, evaluation.reported)[:3]:
        metric = _MAIN.get(review.metric.name, review.metric.phrase)
        yield (
            f"{phrasing.quoted(review.candidate)} was compared with the baseline "
            f"{phrasing.quoted(review.baseline)} on {metric}, with a "
            f"non-inferiority margin of {review.metric.text(review.margin)}."
        )


def _overall(evaluation: Evaluation, *keys: str) -> Iterator[results.Row]:
    """The reported rows' results with an interval, that are partial in just these ways."""
    for row in results.rows(evaluation):
        reported = row.about["split"] == evaluation.reported.name
        if reported and row.estimate.method and row.about.keys() & results.PARTIAL == set(keys):
            yield row


def _by_method(rows: Iterable[results.Row], words: Mapping[str, str] | None = None) -> str:
    used: dict[str, dict[str, None]] = {}
    for row in rows:
        name = (words or {}).get(row.metric, METRICS[row.metric].phrase)
        if "average" in row.about:
            name = f"averaged {name}"
        method = row.estimate.method or ""
        used.setdefault(METHODS.get(method, method), {})[name] = None
    return "; ".join(
        f"for {phrasing.listed(names, 30)} by {method}" for method, names in used.items()
    )
