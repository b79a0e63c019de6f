"""JSON Lines, or one array of objects."""

import json
import re
from dataclasses import replace
from typing import Any

import numpy as np

from evalcore import limits
from evalcore.errors import InputError
from evalcore.options import Reading
from evalcore.reading.formats import Format
from evalcore.reading.formats.frames import read_frame
from evalcore.reading.table import Table


def read_json(body: bytes, name: str, reading: Reading) -> Table:
    import pandas as pd

    rows, records = zip(*_records(body), strict=True)
    for number, record in zip(rows, records, strict=True):
        if not isinstance(record, dict):
            raise InputError(f"Row {number} is not a JSON object. Write one object for each case.")
        if {"format", "results"} <= record.keys():
            raise InputError("This is a saved report, not predictions.", "--from-report")
    keys = len(set().union(*records))
    limits.require_at_most(keys, limits.COLUMNS, "Keys", "Keep only those you need.")
    table = read_frame(pd.json_normalize(list(records)), name)
    return replace(table, rows=np.array(rows), reading=reading)


def _records(body: bytes) -> list[tuple[int, Any]]:
    whole, records = body.lstrip().startswith((b"[", b"{\n", b"{\r")), []
    for number, line in enumerate([body] if whole else body.splitlines(), 1):
        try:  # numbers stay text, or a label such as 250.10 would lose its zero
            value = json.loads(line, parse_float=str, parse_int=str) if line.strip() else []
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"Row {getattr(error, 'lineno', 1) if whole else number} is not valid JSON, or the "
                "file is cut short there. Fix the row, or export the file again."
            ) from None
        records += list(enumerate(value, 1)) if isinstance(value, list) else [(number, value)]
    return records


FORMAT = Format(read_json, re.compile(rb'\s*(\[\s*)?\{\s*"').match, is_text=True)
