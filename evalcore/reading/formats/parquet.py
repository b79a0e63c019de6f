"""A Parquet file, or a folder of them."""

from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from evalcore import limits, phrasing
from evalcore.errors import InputError
from evalcore.options import Reading
from evalcore.reading.formats import Format
from evalcore.reading.formats.frames import typed_table
from evalcore.reading.table import Table


def read_parquet(source: bytes | Path, name: str, reading: Reading) -> Table:
    import pyarrow.parquet as pq  # slow to import, and most files are CSV

    try:
        opened = pa.BufferReader(source) if isinstance(source, bytes) else source
        dataset = pq.ParquetDataset(opened)
        parts = [fragment.metadata for fragment in dataset.fragments]
        cells = sum(part.num_rows * part.num_columns for part in parts)
        unpacked = sum(
            p.row_group(g).total_byte_size for p in parts for g in range(p.num_row_groups)
        )
        if cells > limits.CELLS or unpacked > 2 * limits.FILE_BYTES:
            raise limits.TooLarge(
                f"{phrasing.quoted(name)} holds {cells:,} cells in {unpacked:,} bytes, and the "
                f"limits for loading are {limits.CELLS:,} cells and 2 GB."
            )
        # Repeated text stays packed until its full size is known.
        texts = [f.name for f in dataset.schema if f.type in (pa.string(), pa.large_string())]
        table = pq.read_table(opened, read_dictionary=texts)
        if sum(map(_text_bytes, table.columns)) > 2 * limits.FILE_BYTES:
            raise limits.TooLarge(f"{phrasing.quoted(name)} unpacks to over the limit of 2 GB.")
        return replace(typed_table(table, name), reading=reading)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(
            f"{phrasing.quoted(name)} is damaged or cut short, or is not Parquet "
            f"({phrasing.shortened(str(error), 120)}). Export it again."
        ) from None


def _text_bytes(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type) or column.type.value_type != pa.string():
        return 0
    lengths = (pa.compute.binary_length(c.dictionary).take(c.indices) for c in column.chunks)
    return sum(part.sum().as_py() or 0 for part in lengths)


FORMAT = Format(
    read_parquet, lambda data: data.startswith(b"PAR1") and (b"\0" in data[:1000] or len(data) < 12)
)
