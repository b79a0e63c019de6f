"""Several people's labels of each case. Their majority becomes the truth."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import chain, compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalcore import limits, phrasing
from evalcore.columns.joins.long_ratings import one_row_a_case
from evalcore.columns.joins.truth_file import named_as_truth
from evalcore.columns.predictions.grades import grades_of
from evalcore.columns.rules import recognisers
from evalcore.columns.rules.truth_columns import share_classes
from evalcore.errors import Answer, InputError, Question
from evalcore.io.cells import vocabulary
from evalcore.io.cells.labels import in_order, key_of, predicted_labels
from evalcore.io.cells.vocabulary import TIE
from evalcore.io.profile import profiles
from evalcore.io.table import Table
from evalcore.options import Columns
from evalcore.predictions import Array

MAJORITY, CONSENSUS = "raters' majority", "raters' agreement"
_FEW_CLASSES, _ENOUGH = 8, 30  # and ratings, for a rater's own words to be no accident


@dataclass(frozen=True, eq=False)
class Ratings:
    classes: tuple[str, ...]
    codes: Array  # a row for each rater, with a class's place or -1

    @property
    def votes(self) -> Array:
        """A row for each class."""
        return np.array([(self.codes == code).sum(axis=0) for code in range(len(self.classes))])


def ratings_in(table: Table, columns: Columns, mapped: bool = True) -> Ratings:
    mapping = columns.map_truth * mapped
    key = repr((columns.rater, mapping, columns.ignore_truth))
    return table.parsed("ratings", key, lambda: _ratings(table, columns, mapping))


def _ratings(table: Table, columns: Columns, mapping: tuple[tuple[str, str], ...]) -> Ratings:
    each = [predicted_labels(table, name, mapping) for name in columns.rater]
    skipped = {*map(key_of, columns.ignore_truth), *vocabulary.CELLS["missing_label"]}
    skipped -= {"none"}  # which is a grade as often as a gap
    names = {
        k: n for own in each for k, n in zip(own.keys, own.names, strict=True) if k not in skipped
    }
    if all(key.lstrip("-").isdigit() for key in names.keys() - {"none"}):
        names.pop("none", None)
    classes = in_order(names.values())
    limits.require_at_most(len(classes), limits.CLASSES, "Raters' classes", "Choose other columns.")
    places = {key_of(name): place for place, name in enumerate(classes)}
    return Ratings(tuple(classes), np.array([own.recoded(places) for own in each]))


def with_raters(table: Table, given: Columns, is_truth_file: bool = False) -> tuple[Table, Columns]:
    """A table without raters stays as it is."""
    said = replace(given, truth=None) if given.truth == (MAJORITY,) else given
    if long := one_row_a_case(table, said, is_truth_file):
        table, said = long
    elif not said.rater:
        said = replace(said, rater=_unasked(table, said, is_truth_file))
    if not said.rater:
        return table, given
    names = [table.find(name) for name in said.rater]
    if len(names) < 2:
        raise InputError("It takes two raters to agree. Name another, or make this one the truth.")
    limits.require_at_most(len(names), limits.RATERS, "Raters", "Choose fewer.")
    columns = replace(said, rater=names)
    ratings = ratings_in(table, columns)
    if not ratings.classes:
        raise InputError(f"{phrasing.names(names)} hold no labels yet. Add some.", role="truth")
    _require_the_same_words(ratings, columns)
    if strays := _no_ratings(ratings, table, columns):
        columns = replace(columns, ignore_truth=(*columns.ignore_truth, *strays))
        ratings = ratings_in(table, columns)
    added = {CONSENSUS: _consensus(ratings.votes)}
    if not (said.truth or _other_truths(table, said, names)):
        added[MAJORITY] = _or_as_typed(_majority(table, columns), table)
        columns = replace(columns, truth=MAJORITY, ignore_truth=(*columns.ignore_truth, TIE))
    cells = {name: table.cells[name] for name in table.names} | added
    return replace(table, cells=pa.table(cells), inputs=table.inputs | {*names, *added}), columns


def _require_the_same_words(ratings: Ratings, columns: Columns) -> None:
    """One who writes yes for the others' pass would seem never to agree with them."""
    if len(ratings.classes) > _FEW_CLASSES or columns.is_graded:
        return
    size = len(ratings.classes)
    times = np.array([np.bincount(own[own >= 0], minlength=size) for own in ratings.codes])
    is_said = np.isin(
        list(map(key_of, ratings.classes)), [key_of(to) for _, to in columns.map_truth]
    )
    for name, own in reversed(list(zip(columns.rater, times, strict=True))):
        others = times.sum(axis=0) - own
        alone = (own > 0) & (others == 0) & ~is_said
        if min(own.sum(), others.sum()) >= _ENOUGH and own[alone].sum() > own.sum() / 5:
            words, theirs = (phrasing.names(compress(ratings.classes, m)) for m in (alone, others))
            raise InputError(
                f"Only the rater {phrasing.quoted(name)} writes {words}, and the others write "
                f"{theirs}. Say which class each word is, or leave it out.",
                "--map-truth WORD=CLASS or --ignore-truth WORD",
            )


def _no_ratings(ratings: Ratings, table: Table, columns: Columns) -> list[str]:
    """What stands in place of a rating: a word such as "skip", or a rare value on which the raters
    seldom agree. Where leaving it out matters, `evaluation/ambiguity/` asks."""
    keys, votes = list(map(key_of, ratings.classes)), ratings.votes
    times, shared = votes.sum(axis=1), votes[:, votes.sum(axis=0) > 1]
    agreed = (shared * (2 * shared > shared.sum(axis=0))).sum(axis=1)
    is_rare = times < np.sort(times)[-2:].min() / 4
    loose = set(compress(keys, is_rare & (2 * agreed < shared.sum(axis=1))))
    main, marks = set(compress(keys, ~is_rare)), vocabulary.CELLS["placeholder"] & set(keys)
    strays = loose & vocabulary.CELLS["ignore"]
    if len(main - marks) == 2 and not columns.is_graded:
        numbers = [int(key) for key in main if key.isdecimal()]
        strays |= marks | loose - {str(number + step) for number in numbers for step in (-1, 1)}
    elif columns.is_graded:
        strays |= marks | _off_the_scale(loose, main)
    strays = strays - _answers_in(table, columns, keys) | (marks & loose)
    named = [columns.positive or "", *chain(*columns.map_truth), *dict(columns.class_score)]
    strays -= set(map(key_of, named + ",".join(columns.class_order).split(",")))
    found = [name for name in ratings.classes if key_of(name) in strays]
    return found if len(keys) - len(found) > 1 else []


def _off_the_scale(keys: set[str], main: set[str]) -> set[str]:
    """Such as 44, typed for 4."""
    highest = max((int(key) for key in main if key.isdecimal()), default=None)
    return {key for key in keys if highest and key.isdecimal() and int(key) > 4 * highest}


def _answers_in(table: Table, columns: Columns, keys: list[str]) -> set[str]:
    """The classes that a model gives, or has a column for."""
    known: set[str] = set()
    for name, column in profiles(table).items():
        if name not in columns.rater and (
            name in columns.outputs or recognisers.is_an_output(column)
        ):
            known |= column.classes | {key for key in keys if name.casefold().endswith(key)}
    return known


def _other_truths(table: Table, given: Columns, raters: list[str]) -> list[str]:
    """Such as an adjudicated label. A column that is merely called a label may be the model's."""
    named = (profiles(table)[name] for name in named_as_truth(table, given) if name not in raters)
    classes = set().union(*(profiles(table)[name].classes for name in raters))
    return [
        column.name
        for column in named
        if share_classes(column.classes, classes)
        and not (
            recognisers.is_an_output(column)
            or given.ignores(column.name)
            or column.name in given.outputs
        )
    ]


def _unasked(table: Table, given: Columns, is_truth_file: bool) -> list[str]:
    """Beside a truth and no model, as in a reader study, the people are the models."""
    families = defaultdict(list)
    for name, column in profiles(table).items():
        if recognisers.ratings(column) and given.may_have_a_role(name):
            families[" ".join(recognisers.rater_family(name))].append(name)
    named = {name.casefold() for name in (*given.truth, *given.outputs)}
    found = [
        names
        for names in families.values()
        if len(names) > 1
        and named.isdisjoint(map(str.casefold, names))
        and _are_alike(table, replace(given, rater=names))
    ]
    if not found:
        return []
    has_a_model = given.outputs or any(map(recognisers.is_an_output, profiles(table).values()))
    if (given.truth or _other_truths(table, given, found[0])) and not (
        has_a_model or is_truth_file
    ):
        return []
    if len(found) > 1 and not given.truth:
        answers = [Answer(phrasing.listed(names, 3), "", {"rater": names}) for names in found]
        raise Question("Which columns hold the raters' labels?", "--rater COLUMN", answers)
    return found[0] if len(found) == 1 else []


def _are_alike(table: Table, columns: Columns) -> bool:
    """A rater who has given few labels, or none, lacks some classes. With no other truth, one
    whose words are plainly other ones is an error."""
    meant = {key_of(word): key_of(to) for word, to in columns.map_truth}
    each = [
        {meant.get(key, key) for key in profiles(table)[name].classes} for name in columns.rater
    ]
    fullest = max(each, key=len)
    if all(own <= fullest or share_classes(own, fullest) for own in each):
        return True
    if not (columns.truth or named_as_truth(table, columns)):
        _require_the_same_words(ratings_in(table, columns), columns)
    return False


def _majority(table: Table, columns: Columns) -> pa.Array:
    """Of grades the median, or the lower of the middle two."""
    ratings = ratings_in(table, columns, mapped=not columns.is_graded)
    votes, names = ratings.votes, pa.array([*ratings.classes, TIE], pa.string())
    if columns.is_graded:
        order = np.argsort(grades_of(ratings.classes, columns, ratings.classes))
        chosen = order[(2 * votes[order].cumsum(axis=0) >= votes.sum(axis=0)).argmax(axis=0)]
    else:
        is_tied = (votes == votes.max(axis=0)).sum(axis=0) > 1
        chosen = np.where(is_tied, len(ratings.classes), votes.argmax(axis=0))
    return names.take(pa.array(chosen, mask=~votes.any(axis=0)))


def _or_as_typed(majority: pa.Array, table: Table) -> pa.Array:
    """A sample has this column, and a row that nobody rated may have got its label there."""
    if MAJORITY not in table.names:
        return majority
    return pc.coalesce(majority, table.cells[MAJORITY].cast(pa.string()).combine_chunks())


def _consensus(votes: Array) -> pa.Array:
    kinds = np.where(votes.sum(axis=0) < 2, 2, votes.max(axis=0) < votes.sum(axis=0))
    words = pa.array(["unanimous", "disputed", "rated once"])
    return words.take(pa.array(kinds, mask=~votes.any(axis=0)))
