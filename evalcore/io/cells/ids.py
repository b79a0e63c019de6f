"""Cells to ids, as they are written. 7, 7.0 and " 7" are one id; 1.1 and 1.10 are two."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalcore.io.table import Table
from evalcore.predictions import Array

GAPS = ("", "na", "nan", "null", "none", "n/a", "#n/a")
_NOBODY = ("0", "0.0", "-1", "-1.0", "guest", "anonymous", "unknown")


def id_cells(table: Table, column: str) -> pa.Array:
    """As text, with nulls where there is none. There may be millions, so `labels` won't do."""

    def parse() -> pa.Array:
        cells = table.cells[column].combine_chunks()
        if pa.types.is_floating(cells.type):  # or long ones would be written as 1.2e+12
            with suppress(pa.ArrowInvalid):
                cells = pc.if_else(pc.is_nan(cells), None, cells).cast(pa.int64())
        text = cells.cast(pa.large_string())
        if pa.types.is_integer(cells.type):
            return text
        text = pc.utf8_trim_whitespace(text)
        whole = pc.ends_with(text, ".0")
        if pc.any(whole).as_py() and whole.equals(pc.match_substring(text, ".")):
            text = pc.replace_substring_regex(text, r"^(-?\d+)\.0$", r"\1")
        return pc.if_else(pc.is_in(pc.ascii_lower(text), pa.array(GAPS, text.type)), None, text)

    return table.parsed("ids", column, parse)


def cluster_codes(table: Table, column: str) -> Array:
    """Shuffled, whatever the order of the rows. A row with no value is a cluster of its own."""

    def parse() -> Array:
        raw = pc.dictionary_encode(table.cells[column].combine_chunks(), "encode")
        distinct = Table(table.name, pa.table({column: raw.dictionary}), range(len(raw.dictionary)))
        cells = pc.dictionary_encode(id_cells(distinct, column))
        ranks = np.append(pc.rank(cells.dictionary).to_numpy().astype(int) - 1, -1)
        codes = ranks[pc.fill_null(cells.indices, -1).to_numpy()][raw.indices.to_numpy()]
        alone = codes < 0
        codes[alone] = len(cells.dictionary) + np.arange(alone.sum())
        return np.random.default_rng(0).permutation(codes.max() + 1).astype(np.int32)[codes]

    return table.parsed("clusters", column, parse)


def dependence_codes(table: Table, column: str) -> Array:
    """As `cluster_codes`, but an id that stands for nobody, as guests share 0, is a missing one."""
    codes = cluster_codes(table, column)
    sizes = np.bincount(codes)
    shared = codes == sizes.argmax()
    if len(sizes) < 20 or sizes.max() < 20 * np.median(sizes):
        return codes
    mark = table.cells[column][int(shared.argmax())].as_py()
    if shared.mean() < 0.4 and str(mark).strip().casefold() not in _NOBODY:
        return codes
    return np.where(shared, len(sizes) + shared.cumsum() - 1, codes).astype(np.int32)
