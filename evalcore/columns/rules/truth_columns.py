"""Which column, or columns, hold the actual class."""

import itertools
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from evalcore import phrasing
from evalcore.columns.roles import context_columns
from evalcore.columns.rules.class_columns import families
from evalcore.errors import Answer, InputError, Question
from evalcore.io.cells import vocabulary
from evalcore.io.cells.label_lists import list_separator, listed_keys
from evalcore.io.profile import Profile, is_cut_of, sum_to_one
from evalcore.options import Columns


@dataclass(frozen=True, eq=False)
class Clues:
    order: list[str]  # of all the columns
    named: list[Profile]  # those whose name says "truth"
    labelled: list[Profile]  # those that hold classes, and are no model's by their name
    scores: list[Profile]
    preds: list[Profile]


def find_truth(columns: dict[str, Profile], given: Columns) -> tuple[str, ...]:
    clues = _clues(columns, given)
    several = _indicator_truth(clues.labelled, clues.scores + clues.preds, given)
    if several and all(column in several for column in clues.named):
        return tuple(column.name for column in several)
    named = _named_and_fitting(clues)
    if len(named) == 1:
        if quoted := _scored_instead(named[0], clues):
            raise _truth_question(clues, [*quoted, *named], [], given)
        return (named[0].name,)
    fitting = _without_outputs(clues, named) if named else _by_contents(clues)
    if len(fitting) == 1 and not fitting[0].meanings & {"truth", "label"}:
        fitting += [c for c in clues.labelled if _says_it_in_words(c, fitting[0])]
    few_classes = [c for c in clues.labelled if len(c.classes) <= max(20, 0.9 * len(c.sample))]
    candidates = _one_of_each(fitting or few_classes, clues)
    if len(candidates) > 1:
        raise _truth_question(clues, candidates, few_classes, given)
    if not candidates:
        raise InputError(
            "No column holds the actual class: labels such as 0 and 1, or cat and dog. The "
            f"columns are {phrasing.names(clues.order)}; add the truth, or say which it is.",
            "--truth COLUMN",
            role="truth",
        )
    if _may_be_either(candidates[0], clues):
        raise InputError(
            f"Column {phrasing.quoted(candidates[0].name)} may hold the actual class, or "
            "whether the prediction was right. If it is the actual class, say so; if not, "
            "add that to the file.",
            "--truth COLUMN",
            role="truth",
        )
    return (candidates[0].name,)


def _scored_instead(named: Profile, clues: Clues) -> list[Profile]:
    """Beside `target`, p_converted says that the model is about `converted`."""
    two_sided = [column for column in clues.labelled if len(column.classes) == 2]
    quoted = _quoted_by_outputs(replace(clues, preds=[]), two_sided)
    fit = {column: _likelihood(column, clues.scores)[1] for column in (named, *quoted)}
    return [c for c in quoted if len(named.classes) == 2 and fit[c] > fit[named] + 1]


def _one_of_each(candidates: list[Profile], clues: Clues) -> list[Profile]:
    """A label and its index give one result, so only the one that suits the outputs is kept."""
    if not 1 < len(candidates) < 5 or len(candidates[0].sample) < 20:
        return candidates
    sample = candidates[0].sample
    combinations = len(sample.cells.group_by([c.name for c in candidates]).aggregate([]))
    if any(len(column.labels.keys) != combinations for column in candidates):
        return candidates
    if len({frozenset(column.classes) for column in candidates}) == 1:  # one may be a prediction
        return candidates

    def suits(column: Profile) -> tuple[bool, ...]:
        names_scores = any(len(family) > 1 for family in families(clues.scores, column.classes))
        fits = _fits(column, clues.scores, clues.preds)
        return names_scores, fits, column.indicator, not column.numeric

    return [max(candidates, key=suits)]


def _spare_indicators(columns: dict[str, Profile], taken: set[str]) -> list[Profile]:
    """A name such as on_time suggests no role, but it may be all that there is."""
    spare = (c for c in columns.values() if c.name not in taken and c.meanings == {"other"})
    return [c for c in spare if not c.prose and c.indicator and len(c.classes) == 2]


def _clues(columns: dict[str, Profile], given: Columns) -> Clues:
    taken = {*given.outputs, *given.lower_is_positive, *context_columns(given)}
    relevant = [column for column in columns.values() if not column.bystander]
    free = [column for column in relevant if column.name not in taken]
    inputs = [column for column in free if not _is_output(column)]
    named = [column for column in inputs if "truth" in column.meanings]
    labelled = [column for column in inputs if not column.fractional and column.labels.keys]
    return Clues(
        order=list(columns),
        named=named,
        labelled=labelled or _spare_indicators(columns, taken),
        scores=[column for column in relevant if column.fractional and column not in named],
        preds=[columns[name] for name in given.pred] or list(filter(is_prediction, free)),
    )


def _named_and_fitting(clues: Clues) -> list[Profile]:
    if len(clues.named) < 2:
        return clues.named
    labelled = [column for column in clues.named if column in clues.labelled]
    return [
        column for column in labelled if _fits(column, clues.scores, clues.preds)
    ] or clues.named


def _by_contents(clues: Clues) -> list[Profile]:
    """The first way of finding candidates that finds any; then each way of narrowing them that
    leaves any."""
    found = (find(clues) for find in (_fitting_the_outputs, _named_as_labels, _beside_an_answer))
    candidates = next(filter(None, found), [])
    for narrow in (
        _quoted_by_outputs,
        _without_models,
        _without_outputs,
        _best_named,
        _with_the_predicted_classes,
    ):
        candidates = narrow(clues, candidates) or candidates
    return candidates


def _fitting_the_outputs(clues: Clues) -> list[Profile]:
    twins = [] if clues.preds or any(score.scored for score in clues.scores) else _twins(clues)
    return [c for c in clues.labelled if c in twins or _fits(c, clues.scores, clues.preds)]


def _twins(clues: Clues) -> list[Profile]:
    """Two columns of the same classes may be a truth and its prediction."""
    few = [c for c in clues.labelled if 2 < len(c.classes) <= len(c.sample) / 3]
    times = Counter(frozenset(column.classes) for column in few)
    twins = [column for column in few if times[frozenset(column.classes)] > 1][:30]
    agree = {c for pair in itertools.combinations(twins, 2) if mostly_agree(*pair) for c in pair}
    return [column for column in twins if not column.numeric or column in agree]


def mostly_agree(one: Profile, other: Profile) -> bool:
    places = {key: i for i, key in enumerate(one.classes | other.classes)}
    return bool((one.labels.recoded(places) == other.labels.recoded(places)).mean() > 0.6)


def _named_as_labels(clues: Clues) -> list[Profile]:
    return [column for column in clues.labelled if "label" in column.meanings and clues.preds]


def _quoted_by_outputs(clues: Clues, candidates: list[Profile]) -> list[Profile]:
    """As in KNIME's P (late=1) and SAS's P_late1. A model's own answers are no truth."""
    outputs = [c for c in clues.scores if "probability" in c.meanings] + clues.preds
    return [
        column
        for column in candidates
        if "model" not in column.meanings
        and any(
            quotes(o.name, column.name) and not (o.fractional and is_cut_of(column, o.values))
            for o in outputs
        )
    ]


def quotes(output: str, name: str) -> bool:
    words = " ".join(vocabulary.words(name))
    return (
        len(words) > 2
        and bool(vocabulary.topic(name))
        and f" {words} " in f" {' '.join(vocabulary.words(output))} "
    )


def _with_the_predicted_classes(clues: Clues, candidates: list[Profile]) -> list[Profile]:
    return [c for c in candidates if any(c.classes == pred.classes for pred in clues.preds)]


def _without_models(clues: Clues, candidates: list[Profile]) -> list[Profile]:
    """Where there is no score, a 0/1 column that is named after a model is that model's."""
    return [column for column in candidates if clues.scores or "model" not in column.meanings]


def _truth_question(
    clues: Clues, candidates: list[Profile], others: list[Profile], given: Columns
) -> InputError:
    likeliest = sorted(candidates, key=lambda c: _likelihood(c, clues.scores), reverse=True)
    answers = [Answer(c.name, c.describe(), {"truth": c.name}) for c in likeliest]
    if len(candidates) == len(clues.scores) > 2 and all(c.indicator for c in candidates):
        everything = [column.name for column in candidates]
        answers.append(Answer("all of these", "one column for each label", {"truth": everything}))
    others = [column for column in others if column not in candidates and len(column.classes) > 1]
    answers += [Answer(c.name, c.describe(), {"truth": c.name}) for c in others[:6]]
    question = Question("Which column holds the actual class?", "--truth COLUMN", answers, given)
    question.role = "truth"
    return question


def _beside_an_answer(clues: Clues) -> list[Profile]:
    """Of two columns of the same classes, the one that a model's raw text spells out is the
    model's."""
    words = [c for c in clues.labelled if not c.numeric][:12]

    def spelled_out(column: Profile, text: Profile) -> float:
        cells = (c.sample.cells[c.name][:500].to_pylist() for c in (column, text))
        pairs = [
            (str(one).strip().casefold(), str(other).casefold())
            for one, other in zip(*cells, strict=True)
        ]
        return sum(one in other and one != other.strip() for one, other in pairs) / len(pairs)

    by_name = [
        truth
        for truth, answer in itertools.permutations(words, 2)
        if vocabulary.hints(answer.name, "language_model")
        and not vocabulary.hints(truth.name, "language_model")
        and share_classes(truth.classes, answer.classes)
    ]
    return (
        list(dict.fromkeys(by_name))
        or [
            truth
            for truth, answer, text in itertools.permutations(words, 3)
            if "label" in truth.meanings
            and share_classes(truth.classes, answer.classes)
            and spelled_out(answer, text) > max(spelled_out(truth, text), 0.8)
        ][:1]
    )


def _says_it_in_words(column: Profile, coded: Profile) -> bool:
    """Then the coded one may be a prediction of it."""
    if column is coded or column.numeric or len(column.classes) != len(coded.classes):
        return False
    return coded.numeric and "label" in column.meanings


def _likelihood(column: Profile, scores: list[Profile]) -> tuple[bool, float]:
    """It only orders the candidates, since a message has room for a dozen."""
    score = next((s for s in scores if s.scored), scores[0] if scores else None)
    gap = 0.0
    if score is not None and len(column.classes) == 2:
        ranks = np.argsort(np.argsort(score.values)) / len(score.values)
        sides = [ranks[column.class_codes == code] for code in (0, 1)]
        gap = abs(sides[0].mean() - sides[1].mean()) * min(map(len, sides)) ** 0.5
    return bool(column.meanings & {"truth", "label"}), gap


def is_prediction(column: Profile) -> bool:
    return (
        "prediction" in column.meanings
        and not column.fractional
        and (column.partnered or not column.meanings & {"correct", "other"})
        and bool(column.labels.keys)
    )


def classes_of(column: Profile) -> set[str]:
    separator = list_separator(column.labels) if not column.numeric else None
    return listed_keys(column.labels, separator) if separator else column.classes


def share_classes(one: set[str], other: set[str]) -> bool:
    if vocabulary.obvious_positive(one) and vocabulary.obvious_positive(other):
        return True
    return len(one & other) >= max(len(one | other) / 2, 1)


def _is_output(column: Profile) -> bool:
    return "prediction" in column.meanings or (
        column.scored and column.numeric and not column.indicator
    )


def _fits(column: Profile, scores: list[Profile], preds: list[Profile]) -> bool:
    """Whether the model's columns could be about this column's classes."""
    classes = classes_of(column)
    if len(classes) > 20 and len(classes) > 0.9 * len(column.sample):
        return False
    if any(share_classes(classes, classes_of(pred)) for pred in preds):
        return True
    if any(len(family) > 1 or not column.numeric for family in families(scores, classes)):
        return True
    if preds:
        return "correct" in column.meanings and column.indicator
    if (len(classes) <= 2 and len(column.labels.keys) > 1) or column.indicator:
        return True
    unit = [score.values for score in scores if score.unit]
    return len(classes) == len(unit) > 2 and sum_to_one(unit)


def _indicator_truth(
    labelled: list[Profile], outputs: list[Profile], given: Columns
) -> list[Profile]:
    """0/1 columns that each have a model's column of their own, and are not cut from it."""
    indicators = [c for c in labelled if c.indicator]
    if given.class_score:
        named = [c for c in indicators if c.name in dict(given.class_score)]
        return named if len(named) > 1 else []
    by_subject = {vocabulary.topic(c.name): c for c in reversed(outputs)}
    paired = [c for c in indicators if vocabulary.topic(c.name) in by_subject.keys() - {""}]
    cut = (
        is_cut_of(c, by_subject[vocabulary.topic(c.name)].values)
        for c in paired
        if len(c.classes) > 1
    )
    if len(paired) < 2 or (len(paired) < len(indicators) and all(cut)):
        return []
    return paired


def _without_outputs(clues: Clues, fitting: list[Profile]) -> list[Profile]:
    """Leave out predictions under other names, and flags that say whether one was right."""
    labelled, scores = clues.labelled + clues.preds, clues.scores
    named_scores = [score for score in scores if score.scored or len(scores) == 1]

    def is_output(column: Profile) -> bool:
        if "truth" in column.meanings:
            return False
        if "correct" in column.meanings and _is_agreement(column, labelled):
            return True
        # A perfect model's truth is a cut of its scores too, which a few rows can't tell apart.
        plain = len(column.sample) >= 30 and not column.meanings & {"label"}
        paired = [
            s for s in named_scores if vocabulary.subject(s.name) == vocabulary.subject(column.name)
        ]
        suspects = named_scores if plain else [s for s in paired if vocabulary.subject(s.name)]
        return any(is_cut_of(column, score.values) for score in suspects)

    return [column for column in fitting if not is_output(column)] or fitting


def _is_agreement(flag: Profile, labelled: list[Profile]) -> bool:
    yes = flag.labels.recoded({key: int(bool(vocabulary.side(key))) for key in flag.classes}) == 1
    for one, other in itertools.combinations(
        sorted((c for c in labelled if c is not flag), key=lambda c: not c.meanings)[:12], 2
    ):
        places = {key: i for i, key in enumerate(one.classes | other.classes)}
        if np.array_equal(one.labels.recoded(places) == other.labels.recoded(places), yes):
            # Among three 0/1 columns each is the agreement of the other two; the name settles it.
            return flag.indicator
    return False


def _best_named(clues: Clues, candidates: list[Profile]) -> list[Profile]:
    if before := _before_the_prediction(clues, candidates):
        return before
    named = [column for column in candidates if "label" in column.meanings]
    # ML.NET lists its ranked guesses as "#1 Class", "#2 Class" and so on.
    named = [c for c in named if not vocabulary.subject(c.name).isdigit()] or named
    named = [c for c in named if not vocabulary.hints(c.name, "person")] or named
    if len(named) == 1 and not clues.preds and _reads_as_prediction(named[0], clues.scores):
        return _beside_a_predicted_label(clues, candidates, named[0])
    return named or [column for column in candidates if "correct" in column.meanings]


def _before_the_prediction(clues: Clues, candidates: list[Profile]) -> list[Profile]:
    places = [
        clues.order.index(p.name)
        for p in clues.preds
        if p.name.casefold() in vocabulary.FOLLOWS_TRUTH
    ]
    return [column for column in candidates if clues.order.index(column.name) + 1 in places]


def _beside_a_predicted_label(
    clues: Clues, candidates: list[Profile], label: Profile
) -> list[Profile]:
    alike = [c for c in candidates if c is label or share_classes(c.classes, label.classes)]
    others = [column for column in alike if column is not label]
    pycaret = len(others) == 1 and _is_pycaret_2(others[0], label, clues.scores, clues.order)
    return others if pycaret else alike


def _reads_as_prediction(column: Profile, scores: list[Profile]) -> bool:
    """PyCaret 2 and Hugging Face call the prediction `label`, and its confidence `score`."""
    return column.name.casefold() == "label" and any(
        c.present.min() >= 0.5 or is_cut_of(column, c.values) for c in scores if c.scored and c.unit
    )


def _is_pycaret_2(truth: Profile, label: Profile, scores: list[Profile], order: list[str]) -> bool:
    """Its two closing columns, with a confidence in a label that mostly matches this truth."""
    if order[-2:] != vocabulary.CLOSING_PAIR or len(truth.sample) < 20:
        return False
    is_sure = any(c.name == order[-1] and c.present.min() >= 0.5 for c in scores)
    return is_sure and mostly_agree(truth, label)


def _may_be_either(column: Profile, clues: Clues) -> bool:
    """Beside a prediction, a 0/1 `correct` may be the truth or whether the prediction was right.
    OpenML's is the truth, and has a score for each of its classes."""
    scored = any(len(family) > 1 for family in families(clues.scores, column.classes))
    own_classes = (
        scored
        and any(pred.classes <= column.classes for pred in clues.preds)
        and clues.order[-1] == column.name
    )
    return (
        column.meanings == {"correct"}
        and column.indicator
        and bool(clues.preds)
        and not own_classes
    )
