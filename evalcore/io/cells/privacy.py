"""Which cells a report may quote unasked: plain categories, and nothing that names a person."""

import re
from collections.abc import Collection, Mapping

from evalcore import phrasing
from evalcore.io.cells import vocabulary

_MOST_VALUES, _LONGEST, _FEWEST_OF_A_MARK = 20, 24, 5
_USUAL_MARKS = vocabulary.CELLS["placeholder"] | vocabulary.CELLS["ignore"] | {vocabulary.TIE}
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


def is_a_mark(value: str, cells: int) -> bool:
    """Whether a stray truth or rating is a code, and not a note on one case."""
    is_usual = value.strip().casefold() in _USUAL_MARKS or len(value) < 3
    return is_usual or (is_plain(value) and cells >= _FEWEST_OF_A_MARK)


def named_or_counted(marks: Mapping[str, int]) -> str:
    """`marks` has the number of cells that hold each."""
    plain = [phrasing.quoted(mark) for mark, cells in marks.items() if is_a_mark(mark, cells)]
    others = len(marks) - len(plain)
    counted = [phrasing.counted(others, f"{'other ' * bool(plain)}rare value")] if others else []
    return phrasing.listed([*plain, *counted])
