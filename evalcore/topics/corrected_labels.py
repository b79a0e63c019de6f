"""What corrected labels changed. Rechecking only a model's mistakes can only make it look
better."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evalcore import phrasing
from evalcore.caching import cached
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.rows.corrections import Corrected
from evalcore.evaluation.rows.subset import Subset
from evalcore.findings import Finding
from evalcore.options import ForGoal
from evalcore.predictions import Array
from evalcore.stats.intervals import wilson
from evalcore.stats.metrics import METRICS
from evalcore.topics.registry import finds

SAMPLE = 30
_SHOWN = ("accuracy", "recall", "precision", "roc_auc")


@cached()
def before(evaluation: Evaluation) -> Evaluation:
    """The same policies on the file's own labels."""
    plain = evaluation.dataset.uncorrected
    if plain is None:
        return evaluation
    settings = replace(evaluation.settings.with_parts(ForGoal()), match=None)
    return replace(evaluation, dataset=plain, settings=settings, fixed=evaluation.policies)


def control_sample(evaluation: Evaluation) -> tuple[Subset, Array]:
    """A few of the reported rows that the model got right, at random: their subset in the
    uncorrected file, and their positions in its table."""
    original = before(evaluation)
    of_test_file = original.dataset.is_of_test_file(original.reported)
    subset = original.choosing if of_test_file else original.reported
    random = np.random.default_rng(evaluation.settings.seed)
    shuffled = random.permutation(subset.predictions.length)
    wrong = original.of_model(subset, original.first_model).errors[0]
    return subset, subset.positions(shuffled[~wrong[shuffled]][:SAMPLE])


@finds(9)
def of_the_corrections(evaluation: Evaluation) -> Iterator[Finding]:
    record = evaluation.dataset.corrected
    if record is None:
        return
    name, original = evaluation.first_model, before(evaluation)
    then, now = (each.of(each.reported, name).headline for each in (original, evaluation))
    moves = phrasing.listed(
        f"{METRICS[m].phrase} {phrasing.number(then[m].value)} to {phrasing.number(now[m].value)}"
        for m in (_SHOWN if "one_class" in evaluation.traits else ("accuracy", "balanced_accuracy"))
        if m in then and m in now
    )
    count = phrasing.counted(len(record.changed), "label was", "labels were")
    yield Finding(
        "labels_corrected",
        f"{count} corrected or left out. Before and after: {moves}. {_control(evaluation, record)}",
    )


def _control(evaluation: Evaluation, record: Corrected) -> str:
    subset, positions = control_sample(evaluation)
    sample = evaluation.dataset.table.positions_of(subset.source.table, positions)
    if not len(sample) or not np.isin(sample, record.checked).all():
        return (
            "If only the model's mistakes were rechecked, that can only raise its accuracy; "
            "check a random sample of the other rows too."
        )
    wrong = int(np.isin(sample, record.changed).sum())
    share = wilson(wrong / len(sample), len(sample))
    span = phrasing.span(share.low or 0, share.high or 0, phrasing.percent)
    return (
        f"Of {len(sample)} random rows that the model had right, {wrong} had a wrong label "
        f"({phrasing.percent(share.value)}, 95% CI {span})."
    )
