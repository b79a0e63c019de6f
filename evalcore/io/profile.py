"""What a column's name and a sample of its values say about it."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from evalcore import phrasing
from evalcore.io.cells import numbers, vocabulary
from evalcore.io.cells.ids import id_cells
from evalcore.io.cells.labels import Labels, labels
from evalcore.io.table import Table, is_text
from evalcore.predictions import Array, outside_unit

_SAMPLE_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Profile:
    sample: Table
    name: str
    partners: tuple[str, ...] = ()  # the other columns on its topic

    @cached_property
    def meanings(self) -> frozenset[str]:
        return vocabulary.meanings(self.name)

    @cached_property
    def values(self) -> Array:
        return self._parsed[0]

    @cached_property
    def present(self) -> Array:
        return self.values[~np.isnan(self.values)]

    @cached_property
    def _parsed(self) -> tuple[Array, Array]:
        cells = self.sample.cells[self.name]
        head = cells[:300].to_pylist() if is_text(cells) else []
        if (
            len(head) == 300
            and all(cell and cell[0].isalpha() and cell[:3].lower() != "inf" for cell in head)
            and not set(map(str.lower, head)) & vocabulary.MISSING_NUMBER
        ):
            return np.full(len(cells), np.nan), np.arange(len(cells))  # words, at a glance
        return self.sample.parsed(
            "guessed", self.name, lambda: numbers.parse(self.sample, self.name, ask=False)
        )

    @cached_property
    def labels(self) -> Labels:
        return labels(self.sample, self.name)

    @cached_property
    def classes(self) -> set[str]:
        return self.labels.classes

    @cached_property
    def class_codes(self) -> Array:
        """Each row's place among the sorted classes, or -1."""
        return self.labels.recoded({key: i for i, key in enumerate(sorted(self.classes))})

    @property
    def numeric(self) -> bool:
        """A few bad cells don't change what a column is; they get their own error later."""
        return len(self.present) > len(self._parsed[1])

    @cached_property
    def prose(self) -> bool:
        """Long free text, which has no role and would be slow to look into."""
        cells = self.sample.cells[self.name]
        if not is_text(cells):
            return False
        head = [cell for cell in cells[:200].to_pylist() if cell]
        wordy = sum(len(cell) > 80 and any(map(str.isalpha, cell[7:40:3])) for cell in head)
        return wordy > len(head) / 2 and len(set(head)) > 0.9 * len(head) > 25

    @cached_property
    def fractional(self) -> bool:
        finite = self.present[np.isfinite(self.present)]
        return self.numeric and bool((finite != np.floor(finite)).any())

    @property
    def continuous(self) -> bool:
        """Fractions, other than the half points of a scale of grades."""
        if not self.fractional:
            return False
        finite = self.present[np.isfinite(self.present)]
        return not (2 <= finite.max() <= 100 and (finite % 0.5 == 0).all())

    @cached_property
    def unit(self) -> bool:
        inside = ~outside_unit(self.present)
        return self.numeric and bool(inside.mean() >= 0.99)

    @cached_property
    def indicator(self) -> bool:
        return not self.fractional and vocabulary.obvious_positive(self.classes) is not None

    @cached_property
    def partnered(self) -> bool:
        """Whether it is a truth or an output with its counterpart, whatever its name suggests."""

        def pair(truth: Profile, output: Profile) -> bool:
            if truth.fractional or truth.meanings & {"prediction", "probability"}:
                return False
            if output.fractional:
                return truth.indicator and (output.scored or "prediction" in output.meanings)
            return "prediction" in output.meanings and 0 < len(truth.classes) <= max(
                20, len(truth.sample) / 20
            )

        others = (Profile(self.sample, name) for name in self.partners)
        return any(pair(self, other) or pair(other, self) for other in others)

    def share_in(self, classes: set[str]) -> float:
        return float((self.labels.recoded(dict.fromkeys(classes, 0)) == 0).mean())

    @cached_property
    def bystander(self) -> bool:
        """An id, an index, a weight, a fold: whatever is plainly not about the classes."""
        if self.partnered:
            return False
        if self.prose:
            return True
        if self.meanings & {"truth", "prediction", "probability"}:
            return bool(self.meanings & {"other"})
        if self.meanings & {"other", "weight"} or self.meanings == {"count"}:
            return not self.meanings & {"model"}
        if self.meanings & {"identifier", "split"} and not self.meanings & vocabulary.ROLE_MEANINGS:
            return True
        if self.fractional or not self.numeric:
            return False
        with np.errstate(invalid="ignore", over="ignore"):
            return len(self.present) > 3 and bool((np.diff(self.present) == 1).all())

    @property
    def scored(self) -> bool:
        return bool(self.meanings & vocabulary.SCORE_MEANINGS)

    def describe(self) -> str:
        if self.fractional or (self.numeric and len(self.classes) > 20):
            low, high = (
                phrasing.amount(float(v)) for v in (self.present.min(), self.present.max())
            )
            return f"numbers from {low} to {high}"
        cells = (phrasing.quoted(name)[1:-1] for name in sorted(self.labels.names))
        return "holds " + (phrasing.listed(cells, 4) or "nothing")


def profiles(table: Table) -> dict[str, Profile]:
    def build() -> dict[str, Profile]:
        sample = table.spread(min(20_000, max(_SAMPLE_CELLS // len(table.names), 500)))
        topics = defaultdict(list)
        for name in table.names:
            topics[vocabulary.topic(name)].append(name)
        alike = {name: names[:4] for topic, names in topics.items() for name in names if topic}
        return {
            n: Profile(sample, n, tuple(p for p in alike.get(n, ()) if p != n)) for n in table.names
        }

    return table.parsed("profiles", "", build)


def is_cut_of(label: Profile, scores: Array) -> bool:
    """Whether a two-valued column is these scores cut at some threshold."""
    codes, known = label.class_codes, ~np.isnan(scores)
    one, other = scores[known & (codes == 0)], scores[known & (codes == 1)]
    if len(label.classes) != 2 or not len(one) or not len(other):
        return False
    return are_apart(one, other) and bool(np.nanmin(scores) < np.nanmax(scores))


def are_apart(one: Array, other: Array) -> bool:
    """Rounded scores may tie across the cut."""
    return bool(one.max() <= other.min() or other.max() <= one.min())


def sum_to_one(columns: list[Array]) -> bool:
    """Within what rounding each to two decimals could explain."""
    total = np.zeros(len(columns[0]))
    with np.errstate(invalid="ignore", over="ignore"):
        for values in columns:
            total += values
    total = total[~np.isnan(total)]
    return bool(len(total) and (np.abs(total - 1) <= min(0.0051 * len(columns), 0.1)).all())


def unique_id(table: Table) -> str | None:
    """An id that every row has once."""
    named = (name for name, column in profiles(table).items() if "identifier" in column.meanings)
    return next(
        (n for n in named if pc.count_distinct(id_cells(table, n)).as_py() == len(table)), None
    )
