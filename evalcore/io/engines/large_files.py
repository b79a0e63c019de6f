"""Files past the limit for loading, which DuckDB counts in place."""

import glob
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from evalcore.errors import InputError
from evalcore.findings import Finding
from evalcore.io.blocks import blocks_of
from evalcore.io.cells import numbers
from evalcore.io.engines.remote import Remote, remote
from evalcore.io.formats.parquet import parts_of
from evalcore.io.profile import profiles
from evalcore.io.table import Table
from evalcore.limits import TooLarge
from evalcore.options import Reading

_ENGINE_MEMORY = "1500MB"


def with_duckdb(path: Path, reading: Reading, refusal: TooLarge) -> Remote:
    try:
        import duckdb
    except ImportError:
        raise InputError(
            f"{refusal} With DuckDB installed (pip install duckdb), it is counted in place."
        ) from None
    spill = str(Path(tempfile.gettempdir()) / f"evalcore-{os.getpid()}")
    config: dict[str, Any] = {
        "memory_limit": _ENGINE_MEMORY,
        "temp_directory": spill,
        "autoinstall_known_extensions": False,
    }
    connection = duckdb.connect(config=config)
    pattern = glob.escape(str(path.resolve()))
    try:
        if path.is_dir():
            parts = [glob.escape(str(part)) for part in parts_of(path.resolve())]
            rows = connection.read_parquet(parts, hive_partitioning=True, union_by_name=True)
            return remote(rows, path.resolve().name)
        with path.open("rb") as file:
            magic = file.read(4)
        if magic == b"PAR1":
            return remote(connection.read_parquet(pattern), path.name)
        # Only the main thread hears Ctrl-C, so that one reads the blocks.
        connection.execute("SET threads = 1")
        blocks = _Blocks(path, reading)
        return replace(remote(connection.from_arrow(blocks), path.name), noticed=blocks.noticed)
    except (duckdb.Error, OSError, EOFError) as error:
        raise InputError(
            f"{refusal} DuckDB can't read it either: {str(error).splitlines()[0]}"
        ) from None


class _Blocks:
    """A CSV file that goes to DuckDB a block at a time, through the reader of small files."""

    def __init__(self, path: Path, reading: Reading) -> None:
        self.path, self.reading = path, reading
        self.faults: dict[str | None, BaseException] = {}  # by column; None is for the whole file
        self.findings: dict[Finding, None] = {}
        self.head = next(blocks_of(path, reading)).table
        self.scores = {name for name, column in profiles(self.head).items() if column.fractional}

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        kinds = [(n, pa.float64() if n in self.scores else pa.string()) for n in self.head.names]
        stream = pa.RecordBatchReader.from_batches(pa.schema(kinds), self._batches())
        return stream.__arrow_c_stream__()

    def noticed(self, columns: Iterable[str]) -> tuple[Finding, ...]:
        for column in (None, *columns):
            if column in self.faults:
                raise self.faults[column]
        return tuple(self.findings)

    def _batches(self) -> Iterator[pa.RecordBatch]:
        if None in self.faults:
            return
        try:
            for table in (block.table for block in blocks_of(self.path, self.reading)):
                self.findings |= dict.fromkeys(table.findings)
                cells = {name: self._column(table, name) for name in self.head.names}
                yield from pa.table(cells).to_batches()
        except (InputError, KeyboardInterrupt, SystemExit) as fault:  # DuckDB would bury these
            self.faults[None] = fault

    def _column(self, table: Table, name: str) -> Any:
        if name not in self.scores:
            return table.cells[name].cast(pa.string())
        try:
            return pa.array(numbers.numbers(table, name), from_pandas=True)
        except InputError as fault:
            self.faults.setdefault(name, fault)
            return pa.nulls(len(table), pa.float64())
