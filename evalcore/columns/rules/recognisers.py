"""The roles beside the truth and the outputs. A name proposes one, and the content confirms it."""

import re

import numpy as np
import pyarrow.compute as pc

from evalcore import limits
from evalcore.io.cells import vocabulary
from evalcore.io.cells.dates import holds_dates
from evalcore.io.cells.ids import dependence_codes, id_cells
from evalcore.io.cells.vocabulary import CELLS, HINTS
from evalcore.io.profile import Profile
from evalcore.io.table import Table
from evalcore.predictions import Array

_MANY_GROUPS = 30  # with fewer, an id that names no person is more likely a category's code
_PARTS = ("training", "validation", "test")
_NUMBERING = {"id", "idx", "index", "no", "number", "num", "k", "outer"}


def weights(column: Profile) -> bool:
    """Called so and nothing else, or called a sample's."""
    return _says_only(column, "weight", HINTS["sampling"]) and _never_negative(column)


def sample_weights(column: Profile) -> bool:
    return weights(column) and vocabulary.hints(column.name, "sampling")


def sampling_probabilities(column: Profile) -> bool:
    words = set(vocabulary.words(column.name))
    is_called = words & HINTS["drawing"] and words - HINTS["drawing"] <= HINTS["chance"]
    # The few rows that were drawn may all lie outside the profile's.
    return bool(is_called and words & HINTS["chance"] and (column.unit or not column.classes))


def counts(column: Profile) -> bool:
    if not _never_negative(column) or column.fractional:
        return False
    if column.meanings:
        return _says_only(column, "count", HINTS["counted"])
    return len(column.sample.names) < 7 and len(column.classes) > 2 and _grouped_by_the_rest(column)


def counts_of_distinct_rows(column: Profile) -> bool:
    return "count" in column.meanings and counts(column) and _grouped_by_the_rest(column)


def _grouped_by_the_rest(column: Profile) -> bool:
    """As a GROUP BY leaves them: the other columns have so few values that chance would repeat a
    row, and none is repeated."""
    table = column.sample
    others = [name for name in table.names if name != column.name]
    if not 1 < len(others) <= 12 or len(table.cells.group_by(others).aggregate([])) < len(table):
        return False
    repeats = len(table) ** 2 / 2
    for name in others:
        repeats *= ((_sizes(table, name) / len(table)) ** 2).sum()
    is_an_id = len(table) > 4 and any(_distinct(table, name) > 0.9 * len(table) for name in others)
    return bool(repeats >= min(4, len(table) / 4)) and not is_an_id


def dates(column: Profile) -> bool:
    return holds_dates(column.sample, column.name) and not vocabulary.hints(column.name, "birth")


def split(column: Profile) -> bool:
    if column.fractional or column.prose or column.meanings & vocabulary.ROLE_MEANINGS:
        return False
    if _distinct(column.sample, column.name) > 12:
        return False
    unknown_marks = "split" in vocabulary.words(column.name) and 1 < len(column.classes) < 4
    return unknown_marks or bool(parts_marked(column.name, column.classes))


def is_called_split(name: str) -> bool:
    return "split" in vocabulary.meanings(name)


def parts_marked(name: str, keys: set[str]) -> dict[str, str]:
    """Which of training, validation and test each of a column's values says."""
    if vocabulary.obvious_positive(keys) and (said := _part_named(set(vocabulary.words(name)))):
        other = "test" if said == "training" else "training"
        return {key: said if vocabulary.side(key) else other for key in keys}
    bare = {
        key: re.sub(r"[\W\d_]+|^(in|ex)ternal|(set|data|split|cohort)$", "", key) for key in keys
    }
    return {key: part for key in keys for part in _PARTS if bare[key] in CELLS[part]}


def _part_named(words: set[str]) -> str | None:
    """Of a yes-or-no column. A bare "test" may be a diagnostic one, and "valid" means many
    things."""
    rest = words - {"is", "in", "set", "flag", "row"}
    if len(rest) != 1 or words == {"test"} or rest & {"valid", "tune", "calibration", "dev"}:
        return None
    return next((part for part in _PARTS if rest <= CELLS[part]), None)


def model_names(column: Profile) -> bool:
    """Not a payment's method, or a car's model."""
    words, own = set(vocabulary.words(column.name)), HINTS["model_name"] | HINTS["run_name"]
    named = bool(words & own) and words <= own | _NUMBERING | {"name", "type", "ml"}
    return named and not column.indicator and few_even_groups(column)


def few_even_groups(column: Profile) -> bool:
    if column.meanings & vocabulary.ROLE_MEANINGS or column.prose:
        return False
    if not 2 <= _distinct(column.sample, column.name) <= limits.MODELS:
        return False
    sizes = [spellings.total() for spellings in column.labels.spellings]
    return len(sizes) > 1 and min(sizes) > 0.5 * max(sizes)


def folds(column: Profile) -> bool:
    named = vocabulary.hints(column.name, "fold")
    return named and not column.fractional and 2 <= len(column.classes) <= 100


def named_as_folds(column: Profile) -> bool:
    """Not a fold change, a skin fold, or a yes or no for a cardiovascular history."""
    words = set(vocabulary.words(column.name))
    return (
        folds(column)
        and words <= HINTS["fold"] | _NUMBERING
        and (words != {"cv"} or not column.indicator)
    )


def ids(column: Profile) -> bool:
    words = set(vocabulary.words(column.name))
    is_id = "identifier" in column.meanings and not column.meanings & vocabulary.ROLE_MEANINGS
    if words & HINTS["fold"] or column.prose:
        return False
    return is_id or bool(words and words <= HINTS["cluster"])


def repeated_ids(column: Profile) -> bool:
    """Or any column whose every group has one score and one truth, as copies of a case have."""
    if not (ids(column) or _groups_copies(column)):
        return False
    sizes = _sizes(column.sample, column.name)
    return len(sizes) >= 5 and sizes.sum() - len(sizes) >= min(0.02 * sizes.sum(), 10)


def _groups_copies(column: Profile) -> bool:
    table = column.sample
    judged = [n for n in table.names[:50] if vocabulary.meanings(n) & vocabulary.ROLE_MEANINGS]
    if column.meanings or column.fractional or column.prose or len(judged) < 2:
        return False
    groups = _distinct(table, column.name)
    if not _MANY_GROUPS <= groups <= 0.7 * len(table):
        return False
    return len(table.cells.group_by([column.name, *judged]).aggregate([])) == groups


def repeated_cases(column: Profile) -> bool:
    """There are many, or they are plainly persons; and none holds much of the file."""
    if not (ids(column) and repeated_ids(column)):
        return False
    words = set(vocabulary.words(column.name)) - _NUMBERING
    of_a_person = bool(words) and words <= HINTS["cluster"] - {"name", "cluster"}
    sizes = np.bincount(dependence_codes(column.sample, column.name))
    enough = of_a_person or len(sizes) >= _MANY_GROUPS
    return enough and 1 < sizes.max() <= 0.4 * len(column.sample)


def is_automatic(column: Profile) -> bool:
    """Called after a language model, or a judge."""
    return vocabulary.hints(column.name, "automatic") and not vocabulary.hints(column.name, "rater")


def is_an_output(column: Profile) -> bool:
    """By its name alone."""
    is_named = column.scored or column.meanings & {"prediction", "model"} or is_automatic(column)
    return bool(is_named) and not vocabulary.hints(column.name, "rater")


def ratings(column: Profile) -> bool:
    """A numbered or lettered person's labels, as in human_1 and rater_b."""
    if not vocabulary.hints(column.name, "rater") or column.bystander:
        return False
    is_numbered = rater_family(column.name) != vocabulary.words(column.name)
    most = (
        min(max(20, len(column.sample) / 3), limits.CLASSES)
        if not column.numeric
        else limits.GRADES
    )
    return (
        is_numbered
        and len(column.classes) <= most
        and not column.meanings & {"confidence", "probability"}
    )


def rater_family(name: str) -> list[str]:
    """Its words without the number or the letter."""
    return [w for w in vocabulary.words(name) if not (w.isdigit() or (len(w) == 1 and w.isascii()))]


def names_people(column: Profile) -> bool:
    """Then its cells are not for a report."""
    cells = (str(cell) for cell in column.sample.cells[column.name][:50].to_pylist())
    named = ids(column) or vocabulary.words(column.name)[-1:] in (
        ["email"],
        ["phone"],
        ["username"],
    )
    return named or any(re.fullmatch(r"\S+@\S+\.\w+", cell) for cell in cells)


def _says_only(column: Profile, meaning: str, beside: frozenset[str]) -> bool:
    if meaning not in column.meanings:
        return False
    words = vocabulary.words(column.name)
    return all(word in beside or meaning in vocabulary.meanings(word) for word in words)


def _distinct(table: Table, column: str) -> int:
    return pc.count_distinct(table.cells[column]).as_py()


def _sizes(table: Table, column: str) -> Array:
    return pc.value_counts(id_cells(table, column).drop_null()).field("counts").to_numpy()


def _never_negative(column: Profile) -> bool:
    return column.numeric and bool(column.present.min() >= 0)
