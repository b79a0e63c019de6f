"""Where a file has two plausible readings: ask if their results differ, and else take the plain
one."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import replace

from evalcore import phrasing
from evalcore.errors import Answer, InputError, Question
from evalcore.evaluation.ambiguity.doubt import Doubt
from evalcore.evaluation.ambiguity.doubts import doubts_about, new_roles
from evalcore.evaluation.monitoring.label_shares import label_shares
from evalcore.evaluation.rows.dataset import Dataset
from evalcore.evaluation.rows.derived import DERIVING
from evalcore.evaluation.rows.scores import scores_of
from evalcore.evaluation.tasks import TASKS
from evalcore.options import ByHand, Columns, Costs, ForGoal, Settings
from evalcore.stats.intervals import Estimate
from evalcore.stats.metrics import METRICS

Load = Callable[[Settings], Dataset]
_HEADLINE = ("recall", "precision", "accuracy", "f1", "roc_auc", "average_precision")


def settled(load: Load, settings: Settings, earlier: Columns | None = None) -> Dataset:
    """The dataset, or a `Question` that shows each answer's result. `earlier` has the roles of the
    report that is applied."""
    dataset = load(settings)
    for doubt in new_roles(dataset, settings, earlier) if earlier else ():
        _ask_if_it_matters(doubt, load, settings, dataset)
        settings = replace(settings, **doubt.answers["no"])
        dataset = load(settings)
    for doubt in doubts_about(dataset, settings):
        _ask_if_it_matters(doubt, load, settings, dataset)
    return dataset


def _ask_if_it_matters(doubt: Doubt, load: Load, settings: Settings, dataset: Dataset) -> None:
    if doubt.always is False:
        return
    figures = {
        label: _figures(load, replace(settings, **options))
        for label, options in doubt.answers.items()
    }
    likely = [own for label, own in figures.items() if label not in doubt.unlikely]
    apart = [
        key
        for one, other in itertools.permutations(likely, 2)
        for key in one
        if key in other and one[key].defined and other[key].excludes(one[key].value)
    ]
    if not (apart or doubt.always):
        return
    first = next(iter(filter(None, figures.values())), {})
    if doubt.labels_of:
        apart = [key for key in first if dataset.subsets[key[0]] is doubt.labels_of]
    shown = _two_of_one_model(apart or first)
    answers = [
        Answer(label, _result(figures[label], shown), options)
        for label, options in doubt.answers.items()
    ]
    at = " The results shown are at the default threshold." * bool(
        shown and (settings.fixed or doubt.labels_of)
    )
    question = Question(doubt.prompt + at, doubt.option, answers, dataset.columns)
    if doubt.labels_of:
        score = next(iter(scores_of(dataset, settings.scale_by).values()), None)
        question.label_shares = label_shares(dataset, doubt.labels_of.scored, score)
    raise question


Key = tuple[int, str, str]  # the subset, the model or label, and the metric


def _two_of_one_model(keys: Iterable[Key]) -> list[Key]:
    distinct = list(dict.fromkeys(keys))
    return [key for key in distinct if key[:2] == distinct[0][:2]][:2]


def _figures(load: Load, settings: Settings) -> dict[Key, Estimate]:
    """At the default threshold, so that whether a question comes depends on the file alone."""
    plain = settings.with_parts(ForGoal(), ByHand(), Costs())
    plain = replace(
        plain, per_class=False, threshold_by=None, prevalence=None, **dict.fromkeys(DERIVING)
    )
    try:
        dataset = load(plain)
    except InputError:  # that answer leads to a further question
        return {}
    evaluation = TASKS[dataset.task](dataset, plain)
    return {
        (place, name, metric): headline[metric]
        for place, subset in enumerate(evaluation.subsets)
        for name in evaluation.subjects[:20]
        for headline in [evaluation.of(subset, name).headline]
        for metric in _HEADLINE
        if metric in headline
    }


def _result(figures: dict[Key, Estimate], shown: list[Key]) -> str:
    def in_words(figure: Estimate) -> str:
        if figure.defined or figure.low is None or figure.high is None:
            return phrasing.number(figure.value)
        return f"from {phrasing.span(figure.low, figure.high, phrasing.number)}"

    return phrasing.listed(
        f"{METRICS[key[2]].phrase} {in_words(figures[key])}"
        for key in shown
        if key in figures and (figures[key].defined or figures[key].low is not None)
    )
