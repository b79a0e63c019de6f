"""Which cells a report may quote unasked: plain categories, and nothing that names a person."""

import re
from collections.abc import Collection, Iterable

from evalcore import phrasing
from evalcore.io.cells import vocabulary

_MOST_VALUES, _LONGEST = 20, 24
_ACCOUNT = re.compile(r"@|(\d[ -]?){6}")
_FULL_NAME = re.compile(r"[^\W\d_a-z][^\W\d_A-Z]*[.,]? [^\W\d_a-z][^\W\d_A-Z]+")


def is_personal(value: str) -> bool:
    """An address, the number of an account, or free text."""
    return bool(_ACCOUNT.search(value)) or len(value.split()) > 6


def is_plain(value: str) -> bool:
    is_short = len(value) <= _LONGEST and len(value.split()) <= 3
    return is_short and not (is_personal(value) or _FULL_NAME.search(value))


def is_category(column: str, values: Collection[str]) -> bool:
    names_people = any(vocabulary.hints(column, role) for role in ("cluster", "person", "staff"))
    return len(values) <= _MOST_VALUES and all(map(is_plain, values)) and not names_people


def named_or_counted(values: Iterable[str]) -> str:
    values = list(values)
    plain = [phrasing.quoted(value) for value in values if is_plain(value)]
    others = len(values) - len(plain)
    counted = [phrasing.counted(others, f"{'other ' * bool(plain)}value")] if others else []
    return phrasing.listed([*plain, *counted])
