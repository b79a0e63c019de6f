"""A large CSV file without the columns that nothing will look at, for a report that is made
once."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from evalcore import limits
from evalcore.columns.joins.shapes import reshaped
from evalcore.columns.resolver import resolve
from evalcore.columns.roles import ROLES, columns_named, context_columns
from evalcore.columns.rules import recognisers
from evalcore.columns.rules.proposals import proposals
from evalcore.errors import InputError
from evalcore.io import blocks
from evalcore.io.cells import vocabulary
from evalcore.io.cells.numbers import numbers
from evalcore.io.cells.vectors import with_vectors_spread
from evalcore.io.files import is_delimited
from evalcore.io.profile import Profile, profiles
from evalcore.io.table import Table
from evalcore.options import Settings


def read_lean(path: Path, settings: Settings) -> Table | None:
    """The other columns keep their names, and have no cells. None where there is nothing to gain,
    or anything is in doubt: the usual reader then has the last word."""
    with suppress(InputError, OSError, pa.ArrowException):
        if (
            not path.is_file()
            or not 3 * blocks.BLOCK_BYTES < path.stat().st_size <= limits.FILE_BYTES
        ):
            return None
        with path.open("rb") as file, ThreadPoolExecutor(1) as pool:
            start = file.read(2**16)
            wide = start.count(b"\n") < len(start) / 100
            if not wide or not is_delimited(start) or start.startswith(b"\x1f\x8b"):
                return None
            file.seek(0)
            digest = pool.submit(hashlib.file_digest, file, "sha256")
            table = _read(path, settings)
            return table and replace(table, sha256=digest.result().hexdigest())
    return None


def _read(path: Path, settings: Settings) -> Table | None:
    kept: list[str] = []

    def needed(head: Table) -> list[str]:
        kept.extend(_needed(head, settings))
        return kept

    read = blocks.blocks_of(path, settings.reading, needed=needed)
    tables = (block.table for block in read)
    head = next(tables)
    if not kept or len(kept) == len(head.names) or head.reading.encoding not in (None, "utf-8"):
        return None

    def cut(block: Table) -> Table:
        """An odd line makes a block's fractions text."""
        alike = {
            n: block.cells[n]
            if block.cells[n].type == head.cells[n].type
            else pa.array(numbers(block, n), from_pandas=True)
            for n in kept
        }
        return replace(block, cells=pa.table(alike))

    parts = list(map(cut, chain([head], tables)))
    cells = pa.concat_tables(part.cells for part in parts)
    rows = np.concatenate([part.row_numbers(np.arange(len(part))) for part in parts])
    empty = pa.nulls(len(cells), pa.bool_())
    whole = pa.table({name: cells[name] if name in kept else empty for name in head.names})
    findings = tuple(finding for part in parts for finding in part.findings)
    reading = replace(head.reading, encoding=parts[-1].reading.encoding or "utf-8")
    return replace(head, cells=whole, rows=rows, findings=findings, reading=reading)


def _needed(head: Table, settings: Settings) -> list[str]:
    """Nothing is left out unless names, and not only the first rows' values, settle the roles."""
    if with_vectors_spread(head) is not head or reshaped(head, settings.columns)[0] is not head:
        return []
    columns, profiled = resolve(head, settings.columns, first_rows=True).columns, profiles(head)
    named = set()
    for name in columns_named(settings):
        with suppress(InputError):  # the usual reader says what is wrong with it
            named.add(head.find(name))
    roles = (*columns.truth, *columns.outputs)
    if len(profiled[columns.truth[0]].classes) < 2 or not all(
        profiled[n].meanings or n in named for n in roles
    ):
        return []
    offered = {proposal.column for proposal in proposals(head, columns)} | set(
        context_columns(columns)
    )

    def may_matter(column: Profile) -> bool:
        hinted = any(
            role.hint and vocabulary.hints(column.name, role.hint) for role in ROLES.values()
        )
        return not column.prose and bool(
            column.meanings
            or hinted
            or column.name in offered
            or recognisers.split(column)
            or vocabulary.hints(column.name, "run_name")
        )

    return [
        name for name in head.names if name in roles or name in named or may_matter(profiled[name])
    ]
