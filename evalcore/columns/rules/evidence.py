"""What the rules of the resolver look at."""

from dataclasses import dataclass
from functools import cached_property

from evalcore import limits, phrasing
from evalcore.columns.rules import recognisers
from evalcore.columns.rules.class_columns import families
from evalcore.columns.rules.truth_columns import is_prediction
from evalcore.io.cells import vocabulary
from evalcore.io.cells.label_lists import SINGLE, items
from evalcore.io.cells.labels import key_of, labels, spelling
from evalcore.io.cells.meant import with_labels_mapped, without_marks
from evalcore.io.profile import Profile, profiles
from evalcore.io.table import Table
from evalcore.options import Columns


@dataclass(frozen=True, eq=False)
class Evidence:
    table: Table
    given: Columns  # what the user said, which no rule overrules

    @cached_property
    def named_list(self) -> frozenset[str]:
        """The items of the lists in a cell that were named as the score."""
        vectors = self.table.vectors
        lists = (vectors[name] for name in self.given.score if len(vectors.get(name, ())) > 1)
        return frozenset(item for items in lists for item in items)

    @cached_property
    def candidates(self) -> dict[str, Profile]:
        """The columns that may be given a role. Beside a named list, no other is a score."""
        every = {n: c for n, c in profiles(self.table).items() if not self.given.ignores(n)}
        every = {
            n: c for n, c in every.items() if n not in self.table.inputs or n in self.given.truth
        }
        named = {*self.given.truth, *self.given.outputs}
        every = {n: c for n, c in every.items() if n in named or not _marks_parts(c)}
        if not self.named_list:
            return every
        return {n: c for n, c in every.items() if n in self.named_list or not c.fractional}


def _marks_parts(column: Profile) -> bool:
    """Or is_test could pass for a truth."""
    marked = recognisers.split(column) and recognisers.parts_marked(column.name, column.classes)
    return bool(marked and 2 * len(marked) >= len(column.classes))


def is_listed(columns: Columns) -> bool:
    return columns.label_separator not in (None, SINGLE)


def has_one_class_a_row(columns: Columns) -> bool:
    return len(columns.truth) == 1 and not is_listed(columns)


def truth_classes(table: Table, columns: Columns) -> dict[str, str]:
    """From key to name."""
    if len(columns.truth) > 1:
        return {key_of(name): name for name in columns.truth}
    names = labels(table, columns.truth[0]).names
    if columns.label_separator and is_listed(columns):
        names = [item for cell in names for item in items(cell, columns.label_separator)]
    classes = {key_of(name): spelling(name) for name in names}
    what = f"Classes in column {phrasing.quoted(columns.truth[0])}"
    limits.require_at_most(
        len(classes), limits.CLASSES, what, "If these are ids, choose another column as the truth."
    )
    marks = classes.keys() & vocabulary.CELLS["missing_label"]
    if marks:
        marks -= _treated_as_classes(table, columns, set(classes))
    marks |= set(map(key_of, columns.ignore_truth))
    return {key: name for key, name in classes.items() if key not in marks}


def _treated_as_classes(table: Table, columns: Columns, keys: set[str]) -> set[str]:
    """NA is a class only where it is predicted, scored or looked for."""
    others = [c for c in profiles(table).values() if c.name not in columns.truth]
    scored = families([column for column in others if column.fractional], keys)
    treated = {key for family in scored for key in family}
    treated |= {key_of(name) for name, _ in columns.class_score} | {key_of(columns.positive or "")}
    if all(key.lstrip("-").isdigit() for key in keys - vocabulary.CELLS["missing_label"]):
        return treated
    preds = columns.pred if columns.outputs else [c.name for c in others if is_prediction(c)]
    return treated | {key for name in preds for key in labels(table, name).keys}


def as_meant(table: Table, columns: Columns) -> Table:
    """With the truth mapped, and without the marks for no score."""
    for name in columns.truth if columns.map_truth else ():
        table = with_labels_mapped(table, table.find(name), columns.map_truth)
    for name in columns.outputs if columns.missing_score else ():
        if name not in columns.pred:
            table = without_marks(table, table.find(name), columns.missing_score)
    return table
