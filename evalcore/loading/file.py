"""One file that was given: predictions, a truth, or a JSON report."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from evalcore.caching import cached
from evalcore.columns.lean import read_lean
from evalcore.errors import InputError
from evalcore.evaluation.monitoring.saved_report import SavedReport
from evalcore.io.cells.vectors import with_vectors_spread
from evalcore.io.files import read_bytes
from evalcore.io.sources import Source, head_of, open_source
from evalcore.io.table import Table
from evalcore.options import Reading, Settings
from evalcore.report.json_reader import is_report, read_report


@dataclass(frozen=True, eq=False)
class File:
    content: Any  # bytes, a path, a data frame or an engine's rows
    name: str = ""
    only_for: Settings | None = None  # if it will be read for no others
    is_example: bool = False
    has_typed_labels: bool = False  # then it is nowhere on a disk

    @property
    def is_path(self) -> bool:
        return isinstance(self.content, str | os.PathLike)

    @property
    def size(self) -> int:
        """In memory: its bytes, and its cells once they are read."""
        return (len(self.content) if isinstance(self.content, bytes) else 0) + vars(self).get(
            "cells", 0
        )

    @cached(2)
    def source(self, reading: Reading) -> Source:
        if isinstance(self.content, bytes):
            source: Source = with_vectors_spread(read_bytes(self.content, self.name, reading))
        else:
            lean = self.only_for and self.is_path and read_lean(Path(self.content), self.only_for)
            source = lean or open_source(self.content, reading)
        vars(self)["cells"] = head_of(source).cells.get_total_buffer_size()
        is_renamed = self.is_path and self.name not in ("", Path(self.content).name)
        return (
            replace(source, name=self.name) if is_renamed and isinstance(source, Table) else source
        )

    @cached_property
    def is_report(self) -> bool:
        return isinstance(self.content, bytes) and is_report(self.content)

    @cached_property
    def report(self) -> SavedReport:
        return (
            saved_at(Path(self.content)) if self.is_path else read_report(self.content, self.name)
        )

    @cached_property
    def digest(self) -> str | None:
        """As a report records it."""
        if isinstance(self.content, bytes):
            return hashlib.sha256(self.content).hexdigest()
        if self.is_path:
            with suppress(OSError), Path(self.content).open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
        return None


def saved_at(path: Path) -> SavedReport:
    try:
        return read_report(path.read_bytes(), path.name)
    except OSError as error:
        raise InputError(
            f'The report "{path}" can\'t be opened: {error.strerror}. Check the path.'
        ) from None
