"""Rows that stay in DuckDB or Spark."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.findings import Finding
from evalcore.reading.formats.frames import read_frame
from evalcore.reading.table import Table

HEAD_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Remote:
    """Rows that stay in their engine. `head` has the first ones, to judge the columns by."""

    frame: Any  # a Narwhals LazyFrame
    head: Table
    # After a pass over the rows: what it noticed. It raises if these columns had a bad cell.
    noticed: Callable[[Iterable[str]], tuple[Finding, ...]] = lambda columns: ()


def is_remote(source: object) -> bool:
    return type(source).__module__.split(".")[0] in ("duckdb", "_duckdb", "pyspark")


def remote(native: Any, name: str) -> Remote:
    import narwhals as nw

    try:
        frame = nw.from_native(native)
    except TypeError:
        raise InputError(
            f"A {type(native).__name__} is not a table. Pass a DuckDB relation, such as "
            "duckdb.sql('SELECT ...'), or a Spark DataFrame."
        ) from None
    first = collected(frame.head(HEAD_ROWS))
    head = read_frame(first, name)
    tidied = {own: own.strip() for own in first.column_names if own.strip() not in ("", own)}
    return Remote(frame.rename(tidied) if tidied else frame, head)


def collected(frame: Any) -> pa.Table:
    try:
        return frame.collect(backend="pyarrow").to_native()
    except Exception as error:  # each engine has exceptions of its own
        reason = " ".join(str(error).splitlines()[:3])
        raise InputError(
            f"The engine could not read the data: {phrasing.shortened(reason, 300)}"
        ) from error
