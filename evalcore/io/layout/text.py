"""Bytes to UTF-8."""

import codecs
import math
import re

import charset_normalizer

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.findings import Finding

# What spreadsheets and databases write. Among all encodings, a rare one often fits by chance.
ENCODINGS = (
    "utf-8",
    "utf-16",
    "cp1252",
    "cp949",
    "cp932",
    "gb18030",
    "big5",
    "cp1251",
    "cp1250",
    "mac-roman",
)
_HEAD = 2**16
_CONTROL = re.compile(b"[\0-\x08\x0e-\x1a]")


def utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The file's text as UTF-8, and the encoding that it was in."""
    encoding = encoding and re.sub("(?i)[-_]sig$", "", encoding)  # Python's name for it with a mark
    telling = data[:_HEAD] if data.isascii() else data  # more ASCII would tell nothing more
    matches = charset_normalizer.from_bytes(
        telling, cp_isolation=[encoding] if encoding else list(ENCODINGS), threshold=math.inf
    )
    best = min(matches, key=_rank, default=None)
    found = best.encoding if best else "utf_8"
    body = data if found == "utf_8" else data.decode(found, "replace").encode()
    if best is None or len(_CONTROL.findall(body[:10_000])) > 2 + min(len(body), 10_000) / 50:
        raise InputError(
            f"The file is not text{f' in the encoding {encoding}' if encoding else ''}: it is "
            "binary or damaged, or its encoding can't be told. Save it again as CSV (UTF-8), "
            "Excel, Parquet or JSON Lines, or name its encoding.",
            "--encoding",
        )
    return body.removeprefix(codecs.BOM_UTF8), encoding or found.replace("_", "-")


def _rank(match: charset_normalizer.CharsetMatch) -> tuple[bool, bool, float, bool]:
    """Short labels look messy to the detector, but text that is valid UTF-8 is UTF-8. Western
    text also decodes as CP1250, which is rarer."""
    western = "cp1252" in match.could_be_from_charset
    return (
        match.encoding != "utf_8",
        match.encoding == "mac_roman" and not western,  # any bytes decode as that
        round(match.chaos, 2),
        match.encoding == "cp1250" and not western,
    )


def guess_finding(body: bytes, encoding: str) -> tuple[Finding, ...]:
    cells = re.findall(r'[^,;|"\s]+', body[:100_000].decode(errors="ignore"))
    words = phrasing.names(dict.fromkeys(cell for cell in cells if not cell.isascii()), 4)
    message = (
        f"The file is not UTF-8, and its encoding was guessed to be {encoding.upper()}. If "
        "any text "
        "looks wrong, name the encoding."
    )
    examples = f"Check {words}." if words else ""
    return (Finding("encoding_guessed", message, level="note", cells=examples),)
