"""Which columns the model wrote: scores, class scores, predicted classes, a confidence."""

from dataclasses import replace

import numpy as np

from evalcore import phrasing
from evalcore.columns.roles import context_columns
from evalcore.columns.rules.class_columns import Family, families, is_ranked
from evalcore.columns.rules.confidence import is_confidence, is_confidence_of, may_be_confidence
from evalcore.columns.rules.predicted_classes import find_predictions
from evalcore.columns.rules.score_columns import agrees_with, likely_scores
from evalcore.columns.rules.truth_columns import is_prediction, quotes, share_classes
from evalcore.errors import Answer, InputError, Question
from evalcore.io.cells import vocabulary
from evalcore.io.cells.labels import in_order, key_of
from evalcore.io.profile import Profile, profiles, sum_to_one
from evalcore.options import Columns


def find_outputs(columns: dict[str, Profile], given: Columns, classes: dict[str, str]) -> Columns:
    """`classes` has the truth's classes, from key to name."""
    taken = {*given.truth, *context_columns(given), given.confidence_column}
    free = [column for column in columns.values() if column.name not in taken]
    free = _without_other_tasks(free, given.truth)
    preds = find_predictions(free, set(classes), columns[given.truth[0]])
    if given.confidence_column:
        sure = columns.get(given.confidence_column)
        return replace(
            given, pred=_names([_class_of(sure, preds)] if sure and preds else preds[:1])
        )
    if len(given.truth) > 1:
        return _paired_with_truth(free, given)
    return _of_one_truth(columns, free, preds, given, classes)


def _of_one_truth(
    columns: dict[str, Profile],
    free: list[Profile],
    preds: list[Profile],
    given: Columns,
    classes: dict[str, str],
) -> Columns:
    numeric = [c for c in free if c.numeric and (c not in preds or c.scored)]
    named_sets = _named_sets(
        [c for c in numeric if not c.indicator or c.scored], given, set(classes)
    )
    numeric = [c for c in numeric if not c.bystander and c not in preds]
    if found := _one_for_each_class(columns, named_sets, preds, given, classes):
        return found
    if (listed := _vector(columns, numeric)) and len(listed) == len(classes):
        return _by_position(listed, preds, given, classes)
    if len(classes) > 2 and given.positive is None:
        return _multiclass(numeric, preds, named_sets, given, classes)
    return _binary(numeric, preds, columns[given.truth[0]], given, classes)


def _without_other_tasks(free: list[Profile], truth: tuple[str, ...]) -> list[Profile]:
    """Beside true_2c and true_4c, pred_4c is not about the first."""

    def is_about(column: Profile, name: str) -> bool:
        return quotes(column.name, vocabulary.subject(name))

    others = [c.name for c in free if "truth" in c.meanings and not c.fractional]
    own = [c for c in free if any(is_about(c, name) for name in truth)] if others else []
    return [c for c in free if c in own or not (own and any(is_about(c, n) for n in others))]


def _one_for_each_class(
    columns: dict[str, Profile],
    named_sets: list[Family],
    preds: list[Profile],
    given: Columns,
    classes: dict[str, str],
) -> Columns | None:
    full = [family for family in named_sets if len(family) > 1]
    if not full:
        return None
    # Beside probabilities, logits or raw scores are the same model once more.
    full = [f for f in full if sum_to_one([columns[name].values for name in f.values()])] or full
    if len(full[0]) == 2 and len(classes) <= 2 and len(full) > 1:
        return _with_several_pairs(full, given, classes)
    preds = [p for p in preds if p.classes & classes.keys() or len(p.classes) >= len(classes)]
    preds = [p for p in preds if is_prediction(p) or agreement(p, full[0], columns) > 0.95]
    return _with_class_scores(full, preds, given, classes)


def _named_sets(numeric: list[Profile], given: Columns, classes: set[str]) -> list[Family]:
    meant = {key_of(said): key_of(meant) for said, meant in given.map_prediction}
    said = (classes - set(meant.values())) | meant.keys()
    plain, mapped = families(numeric, classes), families(numeric, said) if meant else []
    # The mapping may be for the predicted class alone, beside columns that are named rightly.
    named_rightly = said != classes and any(family.keys() == classes for family in plain)
    if not mapped or named_rightly:
        return plain
    return [{meant.get(key, key): column for key, column in family.items()} for family in mapped]


def _vector(columns: dict[str, Profile], numeric: list[Profile]) -> list[Profile]:
    """The items of a list in a cell: probabilities, if there are several lists."""
    lists = (
        [
            [columns[n] for n in items if n in columns]
            for items in numeric[0].sample.vectors.values()
        ]
        if numeric
        else []
    )
    lists = [items for items in lists if len(items) > 1 and items[0] in numeric]
    return max(lists, key=lambda items: sum_to_one([c.values for c in items]), default=[])


def _by_position(
    listed: list[Profile], preds: list[Profile], given: Columns, classes: dict[str, str]
) -> Columns:
    """A list is taken to be in the classes' order only where the predicted class bears that out."""
    names = in_order(classes.values())
    family = {key_of(name): column.name for name, column in zip(names, listed, strict=True)}
    if any(agreement(pred, family, {c.name: c for c in listed}) > 0.99 for pred in preds):
        return _with_class_scores([family], preds, given, classes)
    raise _mapping_question(list(family.values()), given, classes)


def agreement(pred: Profile, family: Family, columns: dict[str, Profile]) -> float:
    top = np.column_stack([columns[name].values for name in family.values()]).argmax(axis=1)
    return float((pred.labels.recoded({key: i for i, key in enumerate(family)}) == top).mean())


def _confidence_question(score: str, pred: str, means: str, given: Columns) -> Question:
    answers = [
        Answer(
            "the confidence in the predicted class",
            f"it is never under 0.5, whatever {pred} says",
            {"pred": pred, "confidence_column": score},
        ),
        Answer("the positive class's score", means, {"score": score}),
    ]
    return Question(
        f"What does {phrasing.quoted(score)} hold?",
        "--pred COLUMN with --confidence-column COLUMN, or --score COLUMN",
        answers,
        given,
    )


def _names(columns: list[Profile]) -> tuple[str, ...]:
    return tuple(column.name for column in columns)


def _paired_with_truth(free: list[Profile], given: Columns) -> Columns:
    outputs = [c for c in free if c.fractional] + [c for c in free if is_prediction(c)]
    by_subject = {vocabulary.topic(c.name): c.name for c in reversed(outputs)}
    pairs = [(name, by_subject.get(vocabulary.topic(name), "")) for name in given.truth]
    if len(scored := [pair for pair in pairs if pair[1]]) > 1:
        return replace(given, class_score=scored)
    named = [c for c in free if is_prediction(c) and not c.indicator]
    if named:
        return replace(given, pred=_names(named))
    unmatched = phrasing.names(name for name, column in pairs if not column)
    raise InputError(
        f"No score column is named after {unmatched}. Say which column scores each class.",
        "--class-score CLASS=COLUMN",
    )


def _with_class_scores(
    full: list[Family], preds: list[Profile], given: Columns, classes: dict[str, str]
) -> Columns:
    def pairs(family: Family) -> tuple[tuple[str, str], ...]:
        return tuple((classes.get(key, key), column) for key, column in family.items())

    rivals = [family for family in full if len(family) == len(full[0])]
    if len(rivals) > 1:
        answers = [
            Answer(
                phrasing.listed(f.values(), 2),
                "one column for each class",
                {"class_score": pairs(f)},
            )
            for f in rivals
        ]
        raise Question(
            "Which set of columns holds the scores?", "--class-score CLASS=COLUMN", answers, given
        )
    family = full[0]
    if family.keys() - classes.keys() and classes.keys() - family.keys():
        if all(key.isdigit() for key in (*family, *classes)) and len(family) == len(classes):
            raise _mapping_question([family[key] for key in in_order(family)], given, classes)
        raise _mapping_question(list(family.values()), given, classes, family)
    binary = len(family) == 2 and len(classes) <= 2 and not given.label_separator
    return replace(
        given,
        class_score=pairs(family),
        pred=() if binary or given.label_separator else _names(preds),
    )


def _with_several_pairs(full: list[Family], given: Columns, classes: dict[str, str]) -> Columns:
    """Several binary models, each with a column for both classes."""

    def scores(key: str) -> tuple[str, ...]:
        return tuple(family[key] for family in full if key in family)

    positive = key_of(given.positive) if given.positive else vocabulary.obvious_positive(classes)
    if positive in classes:
        return replace(given, score=scores(positive), positive=classes[positive])
    answers = [
        Answer(
            name,
            f"scored by {phrasing.listed(scores(key))}",
            {"positive": name, "score": scores(key)},
        )
        for key, name in classes.items()
    ]
    raise Question("Which class are you looking for?", "--positive CLASS", answers, given)


def _mapping_question(
    columns: list[str], given: Columns, classes: dict[str, str], named: Family | None = None
) -> InputError:
    matched = {classes[key]: column for key, column in (named or {}).items() if key in classes}
    names = [name for name in in_order(classes.values()) if name not in matched]
    columns = [column for column in columns if column not in matched.values()]
    prompt = (
        f"The score columns {phrasing.names(columns, 4)} are not named after the classes "
        f"{phrasing.names(names, 4)}. Which class does each one score?"
    )
    if len(names) != len(columns):
        return InputError(prompt, "--class-score CLASS=COLUMN")
    pairs = tuple(zip(names, columns, strict=True))
    evidence = phrasing.listed(f"{name}={column}" for name, column in pairs)
    answer = Answer("in this order", evidence, {"class_score": (*matched.items(), *pairs)})
    answers = [answer]
    if len(pairs) == 2:
        other = tuple(zip(names, columns[::-1], strict=True))
        evidence = phrasing.listed(f"{name}={column}" for name, column in other)
        answers.append(
            Answer("the other way round", evidence, {"class_score": (*matched.items(), *other)})
        )
    return Question(prompt, "--class-score CLASS=COLUMN", answers, given)


def _multiclass(
    numeric: list[Profile],
    preds: list[Profile],
    named_sets: list[Family],
    given: Columns,
    classes: dict[str, str],
) -> Columns:
    scored = [c for c in numeric if c.fractional and (c.scored or "prediction" in c.meanings)]
    named = [column for family in named_sets for column in family.values()]
    if preds:
        alone = len(preds) == 1 and not given.label_separator
        confidence = _confidence([c for c in scored if c.name not in named]) if alone else None
        return replace(given, pred=_names(preds), confidence_column=confidence)
    if len(named) == 1:
        return replace(given, score=tuple(named))
    fractions = scored or [column for column in numeric if column.fractional]
    if len(fractions) > 2:
        raise _mapping_question(list(_names(fractions)), given, classes)
    if not fractions:
        raise _nothing_found(given)
    return replace(given, score=_names(fractions))


def _confidence(scores: list[Profile]) -> str | None:
    """The only score; or the best of several that are ranked; or the one that is called so."""
    scores = [score for score in scores if "truth" not in score.meanings]
    if len(scores) > 1 and is_ranked(scores):
        return min(_names(scores))
    if len(scores) > 1:
        scores = [score for score in scores if "confidence" in score.meanings]
    return scores[0].name if len(scores) == 1 else None


def _binary(
    numeric: list[Profile],
    preds: list[Profile],
    truth: Profile,
    given: Columns,
    classes: dict[str, str],
) -> Columns:
    scores = likely_scores(numeric, preds, truth)
    scores = _unless_they_disagree(scores, preds, truth, given, classes)
    if len(scores) == 1 and len(preds) == 1 and len(classes) > 2:
        return replace(given, pred=preds[0].name)
    # A confidence that follows from a probability beside it is that model once more.
    scores = [s for s in scores if not any(is_confidence_of(s, other) for other in scores)]
    if sure := [s for s in scores if preds and is_confidence(s, _class_of(s, preds))]:
        return _with_a_confidence(sure, scores, preds, given)
    return _of_plain_scores(scores, numeric, preds, truth, given)


def _unless_they_disagree(
    scores: list[Profile],
    preds: list[Profile],
    truth: Profile,
    given: Columns,
    classes: dict[str, str],
) -> list[Profile]:
    """With every predicted class beside them."""
    own = [p for p in preds if is_prediction(p) and share_classes(p.classes, set(classes))]
    if not own or any(agrees_with(score, pred) for score in scores for pred in own):
        return scores
    if plain := [score for score in scores if score.scored and score.unit]:
        raise _score_or_class_question(plain, preds, truth, given)
    return []


def _with_a_confidence(
    sure: list[Profile], scores: list[Profile], preds: list[Profile], given: Columns
) -> Columns:
    answers = [_as_a_model(confidence, preds, given) for confidence in sure]
    if len(scores) == 1:
        return replace(given, **answers[0].options)
    if others := _names([score for score in scores if score not in sure]):
        answers.append(Answer(phrasing.listed(others), "a score", {"score": others}))
    raise Question(
        "Which model is to be judged? To compare models that give a class and a confidence, "
        "put each in a file of its own.",
        "--pred COLUMN with --confidence-column COLUMN, or --score COLUMN",
        answers,
        given,
    )


def _of_plain_scores(
    scores: list[Profile],
    numeric: list[Profile],
    preds: list[Profile],
    truth: Profile,
    given: Columns,
) -> Columns:
    if len(scores) == 1 and preds and may_be_confidence(scores[0], preds[0]):
        raise _confidence_question(scores[0].name, preds[0].name, _means(scores[0], truth), given)
    if len(scores) > 1 and sum_to_one([score.values for score in scores]):
        raise _score_question(scores, truth, given, rivals=False)
    if scores:
        return replace(given, score=_names(scores))
    if preds:
        return replace(given, pred=_names(preds))
    raise _score_question([c for c in numeric if not c.indicator], truth, given)


def _class_of(confidence: Profile, preds: list[Profile]) -> Profile:
    """bert_confidence goes with bert_pred."""
    subject = vocabulary.subject(confidence.name)
    return next((pred for pred in preds if vocabulary.subject(pred.name) == subject), preds[0])


def _as_a_model(confidence: Profile, preds: list[Profile], given: Columns) -> Answer:
    pred = _class_of(confidence, preds).name
    # A call that failed is often given a confidence of 0.
    gaps = (*given.missing_score, *["0"] * bool((confidence.present == 0).any()))
    options = {"pred": pred, "confidence_column": confidence.name, "missing_score": gaps}
    return Answer(pred, f"with the confidence in {confidence.name}", options)


def _score_or_class_question(
    scores: list[Profile], preds: list[Profile], truth: Profile, given: Columns
) -> Question:
    both = {"score": _names(scores), "pred": _names(preds)}
    answers = [
        Answer(phrasing.listed(both["pred"], 3), "the predicted class", {"pred": both["pred"]}),
        Answer(
            phrasing.listed(both["score"], 3), _means(scores[0], truth), {"score": both["score"]}
        ),
        Answer("both", "compare them as models", both),
    ]
    prompt = (
        f"The classes in {phrasing.quoted(preds[0].name)} don't follow from "
        f"{phrasing.quoted(scores[0].name)}. Which is the model's?"
    )
    return Question(prompt, "--pred COLUMN or --score COLUMN", answers, given)


def _score_question(
    candidates: list[Profile], truth: Profile, given: Columns, rivals: bool = True
) -> InputError:
    answers = [Answer(c.name, _means(c, truth), {"score": c.name}) for c in candidates]
    if 1 < len(candidates) <= 8 and rivals:
        answers.append(Answer("all of these", "compare them", {"score": _names(candidates)}))
    taken = _names([truth, *candidates])
    others = [column for column in profiles(truth.sample).values() if column.name not in taken]
    preds = [c for c in others if not c.fractional and c.classes == truth.classes]
    answers += [Answer(c.name, "it is the predicted class", {"pred": c.name}) for c in preds[:6]]
    scores = [column for column in others if column.fractional] if answers else []
    answers += [Answer(c.name, _means(c, truth), {"score": c.name}) for c in scores[:6]]
    if not answers:
        return _nothing_found(given)
    prompt = "Which column scores the positive class?"
    if len(answers) == 1:
        prompt = "No column is plainly a model's. Is it this one? If not, add the model's scores."
    return Question(prompt, "--score COLUMN or --pred COLUMN", answers, given)


def _means(score: Profile, truth: Profile) -> str:
    parts = []
    for code, name in list(enumerate(truth.labels.names))[:3]:
        values = score.values[(truth.labels.codes == code) & np.isfinite(score.values)]
        if len(values):
            parts.append(f"{phrasing.amount(float((values / len(values)).sum()))} for {name}")
    return "mean " + ", ".join(parts)


def _nothing_found(given: Columns) -> InputError:
    return InputError(
        f"The actual class is in {phrasing.names(given.truth)}, but no column holds scores or "
        "predicted classes. Add one to the file, or say which it is.",
        "--score COLUMN or --pred COLUMN",
    )
