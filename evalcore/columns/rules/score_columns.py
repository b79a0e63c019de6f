"""Which columns of numbers are a binary model's scores. A name proposes one, and it must then vary,
lie on a scale that a score could have, and agree with the predicted class beside it."""

import re

import numpy as np

from evalcore.columns.rules.confidence import is_confidence
from evalcore.columns.rules.performance import placements
from evalcore.io.cells import vocabulary
from evalcore.io.profile import Profile, is_cut_of

_MEASURED = re.compile(r"\w/[dmµμ]?l\b", re.I)  # a concentration under 1 g/l is no probability
_ENOUGH_TO_TELL = 30  # rows


def likely_scores(numeric: list[Profile], preds: list[Profile], truth: Profile) -> list[Profile]:
    named = _without_inputs(list(filter(is_named_as_a_score, numeric)), truth)
    named = [
        c for c in named if _is_on_a_scale(c) or (_is_plain(c) and not preds and len(named) < 2)
    ]
    if any(column.unit and column.fractional for column in named):
        # Beside probabilities, a credit_score is a feature and a bare margin is their raw form.
        named = [column for column in named if column.unit or "model" in column.meanings]
        return [c for c in numeric if c in named or _is_another_model(c, named)]
    if preds:
        return _behind_a_prediction(list(filter(_is_on_a_scale, numeric)), named, preds)
    return _without_a_prediction(numeric, named, truth)


def _without_a_prediction(
    numeric: list[Profile], named: list[Profile], truth: Profile
) -> list[Profile]:
    unit = [c for c in numeric if c.unit and c.fractional and not _MEASURED.search(c.name)]
    if named:
        return named if all(map(_is_plain, named)) or not unit else []
    alone = numeric if len(numeric) == 1 and _stands_alone(numeric[0]) else []
    return [c for c in (unit if len(unit) == 1 else alone) if _acts_as_a_score(c, truth)]


def _is_another_model(column: Profile, named: list[Profile]) -> bool:
    """Where columns are called after their models, one that follows theirs is a model's too."""
    models = [other for other in named if other.meanings == {"model"}]
    if column.meanings or not (len(models) > 1 and column.unit and _is_on_a_scale(column)):
        return False
    both = np.nan_to_num([column.values, models[0].values]).clip(0, 1)
    return len(column.present) >= _ENOUGH_TO_TELL and bool(np.corrcoef(both)[0, 1] > 0.7)


def _is_plain(column: Profile) -> bool:
    """Its name says what it is, and nothing else."""
    return not vocabulary.subject(column.name)


def is_named_as_a_score(column: Profile) -> bool:
    if column.meanings == {"model"}:
        return column.fractional
    return column.scored or bool(column.meanings & {"prediction", "model"})


def _is_on_a_scale(column: Profile) -> bool:
    if len(column.present) < _ENOUGH_TO_TELL:
        return True
    return bool(column.present.min() < column.present.max() and abs(column.present).max() > 1e-6)


def _acts_as_a_score(column: Profile, truth: Profile) -> bool:
    """Where no name vouches for it. A discount has few values, or says little of the truth."""
    if len(column.present) < _ENOUGH_TO_TELL or column.sample.reading.header_row == 0:
        return True
    varies = len(np.unique(column.present)) >= min(25, len(column.present) / 2)
    return varies and _ranks(column, truth) > 0.7


def _ranks(score: Profile, classes: Profile) -> float:
    """How well it ranks the commonest class against the others, either way round."""
    codes = classes.class_codes
    known = codes >= 0
    placed = placements(
        score.values[known], codes[known] == np.bincount(codes[known], minlength=1).argmax()
    )
    return 1.0 if np.isnan(placed).all() else float(np.nanmean(placed))


def agrees_with(score: Profile, pred: Profile) -> bool:
    """Weka's margin doesn't: it is negative on the mistakes, whichever class was predicted."""
    if len(score.present) < _ENOUGH_TO_TELL or is_confidence(score, pred):
        return True
    return _ranks(score, pred) > (0.8 if score.unit else 0.98)


def _behind_a_prediction(
    numeric: list[Profile], named: list[Profile], preds: list[Profile]
) -> list[Profile]:
    cut = [c for c in numeric if c.fractional and any(is_cut_of(p, c.values) for p in preds)]
    plain = [column for column in named if _is_plain(column) or column in cut]
    return plain or (cut if len(cut) == 1 and len(cut[0].sample) >= 20 else [])


def _stands_alone(column: Profile) -> bool:
    """In a file with no names, or with nothing but the truth beside it."""
    table = column.sample
    return table.reading.header_row == 0 or (len(table.names) == 2 and column.fractional)


def _without_inputs(scores: list[Profile], truth: Profile) -> list[Profile]:
    """Beside a score that quotes the truth or a class, a device_risk is one of the model's inputs,
    and a p_refund is about another target."""
    subjects = {vocabulary.topic(truth.name)} - {""}
    subjects |= {key for key in truth.classes if not truth.indicator and key.isalpha()}
    own = [
        c for c in scores if any(set(s.split()) <= set(vocabulary.words(c.name)) for s in subjects)
    ]
    shared = {word for column in own for word in vocabulary.words(column.name)}

    def is_about_another(column: Profile) -> bool:
        if vocabulary.topic(column.name) in map(str.casefold, truth.sample.names):
            return True
        subject = " ".join(w for w in vocabulary.subject(column.name).split() if w not in shared)
        versioned = re.search(r"\d|\b(old|new|\w)\b", subject)
        return column.meanings <= vocabulary.SCORE_MEANINGS and bool(subject) and not versioned

    return [column for column in scores if column in own or not (own and is_about_another(column))]
