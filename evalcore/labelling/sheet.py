"""The file of rows to label. Once it is filled in, it is the truth file."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from evalcore import phrasing
from evalcore.columns.joins.sample_file import PROBABILITY, is_blank, key_for, with_key
from evalcore.columns.predictions.blanks import ROUND
from evalcore.io.blocks import Block
from evalcore.io.cells.numbers import numbers
from evalcore.io.row_writer import write_rows
from evalcore.io.table import Table
from evalcore.labelling.pool import Pool
from evalcore.labelling.sample import Sample
from evalcore.predictions import Array


@dataclass(frozen=True, eq=False)
class Sheet:
    table: Table
    truth: str

    @cached_property
    def labels(self) -> list[str | None]:
        cells = self.table.cells[self.truth].cast(pa.string()).to_pylist()
        blanks = is_blank(self.table, self.truth).tolist()
        return [None if blank else cell for cell, blank in zip(cells, blanks, strict=True)]

    def with_labels(self, new: Mapping[int, str | None]) -> "Sheet":
        cells = pa.array([new.get(row, own) for row, own in enumerate(self.labels)], pa.string())
        place = self.table.names.index(self.truth)
        table = replace(self.table, cells=self.table.cells.set_column(place, self.truth, cells))
        return Sheet(table, self.truth)

    def as_bytes(self, suffix: str = ".csv") -> bytes:
        write_rows(iter([Block(self.table, self.table.cells)]), out := io.BytesIO(), suffix, b"")
        return out.getvalue()


def next_round(pool: Pool) -> int:
    table, drawn = pool.table, pool.columns.sampling_probability
    if not drawn or is_blank(table, drawn)[pool.labelled].all():
        return 1
    return int(np.nanmax([1, *numbers(table, ROUND)])) + 1 if ROUND in table.names else 2


def sheet_of(sample: Sample, seed: int) -> Sheet:
    """Labels that came in a truth file follow the new rows, so that this one takes its place."""
    pool, (new, chances) = sample.pool, sample.drawn(seed)
    table, drawn, number = pool.table, pool.columns.sampling_probability, next_round(pool)
    kept = np.flatnonzero(pool.labelled & (pool.truth in table.inputs))
    rows = np.append(new, kept)

    def earlier(name: str | None, otherwise: float) -> Array:
        has_it = name is not None and name in table.names
        return numbers(table, name or "")[kept] if has_it else np.full(len(kept), otherwise)

    figures = {PROBABILITY: np.append(chances, earlier(drawn, np.nan))}
    if number > 1:
        figures[ROUND] = np.append(np.full(len(new), number), earlier(ROUND, 1))
    mark = table.reading.decimal or "."
    added = {
        name: [None if v != v else phrasing.exact(v).replace(".", mark) for v in values.tolist()]
        for name, values in figures.items()
    }
    own = with_key(table, key_for(table, pool.columns.id)).cells.take(rows)
    replaced = (pool.truth, drawn, ROUND, *(table.aliases if len(table.aliases) > 1 else ()))
    cells = {name: own[name] for name in own.column_names if name not in replaced}
    cells[pool.truth] = own[pool.truth] if len(kept) else pa.nulls(len(rows), pa.string())
    cells |= {name: pa.array(texts, pa.string()) for name, texts in added.items()}
    whole = Table("to_label.csv", pa.table(cells), range(2, len(rows) + 2), table.reading)
    return Sheet(whole, pool.truth).with_labels({})
