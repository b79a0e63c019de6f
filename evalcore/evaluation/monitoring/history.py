"""Every earlier month's headline figures, and then this one's."""

import hashlib
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from evalcore.caching import cached
from evalcore.evaluation import results
from evalcore.evaluation.evaluation import Evaluation
from evalcore.evaluation.monitoring.all_rows import ALL_ROWS
from evalcore.evaluation.monitoring.months import Month, headline_rows
from evalcore.io.cells.labels import key_of
from evalcore.io.profile import profiles
from evalcore.io.table import Table
from evalcore.policy.storage import restored, stored
from evalcore.stats.distribution import Scores, distribution, stability_index


def history(evaluation: Evaluation) -> list[Month]:
    return _placed(evaluation)[0]


def up_to_now(evaluation: Evaluation) -> list[Month]:
    """It ends with these rows, which need not be the latest month."""
    months, place = _placed(evaluation)
    return months[: place + 1]


def replaced(evaluation: Evaluation) -> Month | None:
    """The entry whose place these rows took."""
    earlier, place = evaluation.saved.history if evaluation.saved else (), _placed(evaluation)[1]
    return earlier[place] if place < len(earlier) else None


@cached()
def _placed(evaluation: Evaluation) -> tuple[list[Month], int]:
    """A month that is run again, as when its labels arrive, takes its own place."""
    earlier = list(evaluation.saved.history) if evaluation.saved else []
    name = evaluation.deciding or evaluation.subjects[0]
    now, choice = _month(evaluation, name), evaluation.choices.get(name)
    frozen = choice is None or not choice.policy.adjustable or choice.how == "report"
    again = (i for i, month in enumerate(earlier) if _gives_way(month, now, evaluation, frozen))
    place = next(again, len(earlier))
    if frozen and place < len(earlier):
        now = _under_its_own_policy(earlier[place], now, evaluation, name)
    reference = next((month for month in reversed(earlier[: place + 1]) if month.reference), None)
    if reference and frozen and reference not in earlier[place:]:
        index = None
        if reference.scores and now.scores:
            shares = distribution(evaluation.all_scores(name), reference.scores.cuts)
            index = stability_index(reference.scores, shares)
        now = replace(now, reference=False, scores=None, population_stability_index=index)
    return [*earlier[:place], now, *earlier[place + 1 :]], place


def _gives_way(then: Month, now: Month, evaluation: Evaluation, frozen: bool) -> bool:
    """To an entry of its name, or to its own rows with their old labels and perhaps more."""
    if then.as_of and now.as_of:
        return then.as_of == now.as_of
    marks = now.fingerprint, evaluation.dataset.table.sha256
    same_ids = not (then.ids and now.ids) or then.ids == now.ids
    if not (frozen and same_ids and then.fingerprint in marks):
        return False
    if then.labelled is None:  # an earlier release's
        area = [month.figure("roc_auc").value for month in (then, now)]
        return then.estimated or then.results == now.results or area[0] == area[1]
    has_more = then.labelled < (now.labelled or 0)
    return then.labels == now.labels or has_more or bool(evaluation.dataset.corrected)


def _under_its_own_policy(then: Month, now: Month, evaluation: Evaluation, name: str) -> Month:
    """The entry stays as it was if its policy can't be applied to these scores."""
    now = replace(now, as_of=now.as_of or then.as_of)
    if name not in evaluation.choices or then.policy == now.policy:
        return now
    today = evaluation.choices[name].policy
    words, _, threshold = then.policy.rpartition(" ")
    if then.whole_policy:
        policy = restored(then.whole_policy)
    elif len(today.handles) == 1 and today.rule.rpartition(" ")[0] == words:
        policy = today.moved(today.handles[0], float(threshold))
    else:
        return then
    if not policy.score.is_read_like(today.score):
        return then
    request = evaluation.request.holding(replace(policy, score=today.score))
    return replace(_month(evaluation.asked(request), name), as_of=now.as_of)


def _month(evaluation: Evaluation, name: str) -> Month:
    """As if it were the reference."""
    estimated = not evaluation.has_truth
    splits = [ALL_ROWS] if estimated else [evaluation.reported.name]
    rows = (row for row in results.rows(evaluation) if not row.about.keys() & results.PARTIAL)
    headline = headline_rows((r.as_dict() for r in rows if r.about["split"] in splits), name)
    table, choice = evaluation.dataset.table, evaluation.choices.get(name)
    every = evaluation.all_rows.get(name)
    size = every.size if every else evaluation.reported.predictions.cases
    mark, labels, chosen_on = table.sha256 or repr(headline), repr(headline), None
    if choice is not None and choice.policy.adjustable:
        scores = evaluation.all_scores(name)
        mark, labels = _mark(scores, size), _of_labels(evaluation, name)
        chosen_on = distribution(
            Scores.of(evaluation.choosing.analyses[name]) if evaluation.tested else scores
        )
    return Month(
        file=table.name,
        rows=size,
        results=headline,
        population_stability_index=0.0,
        reference=True,
        estimated=estimated,
        policy=choice.policy.rule if choice else "the predicted class",
        fingerprint=_hashed(mark),
        scores=chosen_on,
        as_of=evaluation.settings.as_of,
        ids=_of_ids(table),
        labels=_hashed(labels),
        labelled=evaluation.reported.predictions.cases if evaluation.has_truth else 0,
        whole_policy=stored(choice.policy) if choice and choice.policy.adjustable else None,
    )


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _mark(scores: Scores, size: float) -> str:
    """The tenths of the scores tell one month from another, whatever its file is called. Ranks
    and percentiles have the same tenths every month, so there the rows' order counts too."""
    spread = distribution(scores, scores.tenths)
    steps = np.diff(spread.cuts)
    are_ranks = len(steps) < 2 or np.allclose(steps, steps[0], rtol=0.1, atol=0)
    order = scores.by_row[:1000].tolist() if are_ranks else []
    return repr((float(size), spread.cuts, np.round(spread.shares, 9).tolist(), order))


def _of_labels(evaluation: Evaluation, name: str) -> str:
    if not evaluation.has_truth:
        return ""
    sweep = evaluation.reported.analyses[name].sweep
    with np.errstate(over="ignore"):  # a huge score becomes infinite, which is as good a mark
        positives = sweep.positives.scores.astype("f4")
    return repr((sweep.total, hashlib.sha256(positives.tobytes()).hexdigest()))


def _of_ids(table: Table) -> str | None:
    """By the lowest thousand, so that the order of the rows doesn't matter."""
    for name in (name for name, c in profiles(table).items() if "identifier" in c.meanings):
        cells = table.cells[name].drop_null()
        if len(cells):
            lowest = cells.take(pc.bottom_k_unstable(cells, 1000)).to_pylist()
            return _hashed(repr(sorted(map(key_of, lowest))))
    return None
