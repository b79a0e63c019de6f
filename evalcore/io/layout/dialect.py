"""A text file's separator and header, decided once from its first lines."""

import csv
import itertools
import re
import statistics
from dataclasses import dataclass
from typing import Any

from evalcore.errors import InputError
from evalcore.io.cells.numbers import looks_numeric
from evalcore.io.layout.header import HEAD_ROWS, Header, Row, filled, find_header, usual_width
from evalcore.options import Reading

HEAD_BYTES = 2**21
_LINE = r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+"  # with its ending
_SEPARATORS = "\t;|, "  # on a tie the earlier wins: in "1;0,5" the comma is a decimal mark


@dataclass(frozen=True)
class Layout:
    separator: str
    header: Header
    head: list[Row]


def layout_of(body: bytes, reading: Reading) -> Layout:
    row_end = body.find(b"\n", HEAD_BYTES, 4 * HEAD_BYTES) + 1  # the first row may be that long
    text = body[: row_end or HEAD_BYTES].decode(errors="ignore")
    if len(body) > HEAD_BYTES:
        text = text[: max(text.rfind("\n"), text.rfind("\r"))]
    words = re.match(r'"?sep=([ -~\t])"?[,;\t ]*[\r\n]', text, re.I)
    if words:
        text = text[words.end() - 1 :]
    separator = reading.separator or (words[1] if words and words[1] != '"' else _separator(text))
    head = first_records(text, separator, HEAD_ROWS + (reading.header_row or 0))
    cells = [cell for row in head[1:] for cell in row if cell.strip()]
    only_scores = 2 * sum(map(looks_numeric, cells)) > len(cells)  # to be decided, or joined
    if max(map(len, head), default=2) < 2 and cells and not only_scores:
        raise one_column()
    return Layout(separator, find_header(head, reading.header_row), head)


def csv_reader(lines: Any, separator: str, strict: bool = False) -> Any:
    csv.field_size_limit(2**31 - 1)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def first_records(text: str, separator: str, most: int) -> list[Row]:
    lines = (line[0] for line in re.finditer(_LINE, text))
    return list(itertools.islice(csv_reader(lines, separator), most))


def _separator(text: str) -> str:
    def merit(separator: str) -> tuple[bool, bool, float, int]:
        rows = [row for row in first_records(text, separator, 100) if filled(row)]
        rows = [row for row in rows if row[0].partition(" ")[0] != "#"] or rows
        width = usual_width(rows)
        usual = [row for row in rows if len(row) == width]
        # Cutting "cat;0,5" at the comma leaves no more numbers than cutting it at the semicolon.
        numbers = [sum(map(looks_numeric, row[:50])) for row in usual[-30:]]
        numeric = statistics.median_low(numbers or [0])
        steady = len(usual) >= 0.9 * len(rows[len(rows) // 4 :]) or rows[-3:] == usual[-3:]
        return width > 1 and len(usual) > 0.3 * len(rows), steady, numeric, len(usual)

    merits = {separator: merit(separator) for separator in _SEPARATORS}
    # Spaces are common inside cells, so they separate only where they do so in the header too.
    if any(m[0] and m[3] > merits[" "][3] for m in merits.values()):
        del merits[" "]
    return max(merits, key=lambda separator: merits[separator])


def data_offset(body: bytes, separator: str, records: int) -> int:
    """Where the data starts. A title or a header may hold a quoted line break."""
    lines, read = itertools.tee(re.compile(_LINE.encode()).finditer(body, 0, HEAD_BYTES))
    reader = csv_reader((line[0].decode(errors="ignore") for line in lines), separator)
    for _ in itertools.islice(reader, records):
        pass
    return sum(len(line[0]) for line in itertools.islice(read, reader.line_num))


def one_column() -> InputError:
    return InputError(
        "The file has only one column, and it needs two: the actual class, and a score or a "
        "predicted class. Export both, or name the separator.",
        "--separator",
    )
