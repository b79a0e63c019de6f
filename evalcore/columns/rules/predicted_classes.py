"""Which columns hold a model's predicted classes."""

from evalcore.columns.roles import context_columns
from evalcore.columns.rules.truth_columns import (
    classes_of,
    is_prediction,
    mostly_agree,
    share_classes,
)
from evalcore.io.cells import vocabulary
from evalcore.io.profile import Profile, profiles
from evalcore.io.table import Table
from evalcore.options import Columns


def find_predictions(free: list[Profile], classes: set[str], truth: Profile) -> list[Profile]:
    labelled = _of_labels(free)
    alike = [
        c
        for c in labelled
        if share_classes(classes_of(c), classes) or (not c.numeric and c.share_in(classes) > 0.8)
    ]
    if proposed := _named(labelled, alike, classes) or _hinted(alike):
        parsed = _parsed_from_raw_text(proposed, alike, classes)
        return parsed or _with_rivals(proposed, alike, free, classes)
    alike_only = alike if len(free) == 1 and not free[0].scored else []
    agreeing = [column for column in alike if len(classes) > 2 and mostly_agree(column, truth)]
    return _in_words(alike) or alike_only or agreeing or _of_other_classes(labelled, classes)


def _of_labels(free: list[Profile]) -> list[Profile]:
    labelled = [c for c in free if not (c.fractional or c.bystander or "correct" in c.meanings)]
    if any(column.scored or is_prediction(column) for column in free):  # then a rater is no model
        return [column for column in labelled if not vocabulary.hints(column.name, "person")]
    return labelled


def _named(labelled: list[Profile], alike: list[Profile], classes: set[str]) -> list[Profile]:
    def overlaps(column: Profile) -> bool:
        return bool(classes_of(column) & classes) and (not column.numeric or len(classes) > 2)

    return [c for c in labelled if is_prediction(c) and (c in alike or overlaps(c))]


def _with_rivals(
    named: list[Profile], alike: list[Profile], free: list[Profile], classes: set[str]
) -> list[Profile]:
    """Beside a model's classes, any other column of the truth's classes is a model's too."""
    if not named or any(column.scored and column.fractional for column in free):
        return named  # then the others are likelier a second guess
    rivals = [
        c
        for c in alike
        if not c.indicator
        and "truth" not in c.meanings
        and (c.classes == classes if c.numeric else c.share_in(classes) > 0.8)
    ]
    return [column for column in free if column in named or column in rivals]


def _parsed_from_raw_text(
    named: list[Profile], alike: list[Profile], classes: set[str]
) -> list[Profile]:
    """Where the named columns hold a model's raw text, the class that was read from it."""
    clean = [c for c in alike if "truth" not in c.meanings and c.share_in(classes) > 0.8]
    for raw in (column for column in named if not column.numeric):
        read = [
            c
            for c in clean
            if c.share_in(classes) > raw.share_in(classes) + 0.05 and _mentions(raw, c)
        ]
        read = read or [c for c in clean if raw.share_in(classes) < 0.5 and not c.indicator]
        if read:
            return list(dict.fromkeys(read[0] if c is raw else c for c in named))
    return []


def _mentions(text: Profile, column: Profile) -> bool:
    replies, answers = (c.sample.cells[c.name][:500].to_pylist() for c in (text, column))
    hits = [
        str(a).strip().casefold() in str(r).casefold()
        for r, a in zip(replies, answers, strict=True)
    ]
    return sum(hits) > 0.9 * len(hits)


def _hinted(alike: list[Profile]) -> list[Profile]:
    return [c for c in alike if c.meanings & {"label", "model"} and "truth" not in c.meanings]


def _in_words(alike: list[Profile]) -> list[Profile]:
    """Any 0/1 feature shares its values with a 0/1 truth, so there a name must vouch for it."""
    return [c for c in alike if not c.indicator and not c.numeric and "truth" not in c.meanings]


def _of_other_classes(labelled: list[Profile], classes: set[str]) -> list[Profile]:
    named = [c for c in labelled if is_prediction(c) or (c.meanings == {"model"} and c.indicator)]
    return [column for column in named if not column.numeric or len(column.classes) <= len(classes)]


def idle_predictions(table: Table, columns: Columns) -> list[str]:
    """Two-valued predicted classes that stand beside a score, and are not evaluated."""
    used = {*columns.truth, *columns.outputs, *context_columns(columns)}
    free = (
        c
        for c in profiles(table).values()
        if c.name not in used and columns.may_have_a_role(c.name)
    )
    return [column.name for column in free if is_prediction(column) and len(column.classes) == 2]
