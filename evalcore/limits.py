"""What evalcore accepts. docs/hosting.md states each limit."""

from evalcore.errors import InputError

FILE_BYTES = 2**30  # a file, and what a gzip file or a workbook unpacks to
CELLS = 150_000_000  # rows times columns of a Parquet file or folder
SHEET_CELLS = 30_000_000
COLUMNS = 10_000
CLASSES = 5_000
LABELS = 500
GRADES = 101
RATERS = 60  # of one row
MODELS = 20
SEGMENTS = 200
PERIODS = 400
SAMPLE = 100_000  # rows to label
KEPT_HOURS, KEPT_SESSIONS, KEPT_BYTES = 24, 100, 4 * 2**30  # of dashboard sessions, all together


class TooLarge(InputError):
    """The data would not fit in memory, though an engine could still count it."""


def require_at_most(count: int, limit: int, what: str, advice: str) -> None:
    if count > limit:
        raise InputError(f"{what}: {count:,}, and the limit is {limit:,}. {advice}")
