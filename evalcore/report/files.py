"""Each kind of report by its suffix, and saving one without risk to what is there."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.evaluation.evaluation import Evaluation
from evalcore.report.json_format import as_json
from evalcore.report.writers.html import as_html
from evalcore.report.writers.plain import as_markdown
from evalcore.report.writers.spreadsheets import as_threshold_csv, as_workbook

KINDS: dict[str, Callable[[Evaluation], str | bytes]] = {
    ".html": as_html,
    ".json": as_json,
    ".md": as_markdown,
    ".xlsx": as_workbook,
    ".csv": as_threshold_csv,
}


def render(evaluation: Evaluation, suffix: str) -> bytes:
    content = KINDS[suffix](evaluation)
    return content.encode(errors="replace") if isinstance(content, str) else content


def check_destination(path: Path, inputs: Iterable[Path]) -> None:
    if path.suffix.lower() not in KINDS:
        raise InputError(
            f"{phrasing.quoted(path.name)} is no kind of report. End the name with one of "
            f"{', '.join(KINDS)}."
        )
    if not path.parent.is_dir():
        raise InputError(
            f'The folder "{path.parent}" does not exist. Create it, or choose another path.'
        )
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(
            f"{phrasing.quoted(path.name)} is an input of this evaluation. Choose another name "
            "for the report."
        )


def write(content: bytes, path: Path) -> None:
    """The old file is replaced only once the new one is whole."""
    target = path.resolve()
    draft = target.with_name(f".evalcore-{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(
            f'"{path}" can\'t be written: {error.strerror}. Any earlier report there is '
            "unchanged; choose another path."
        ) from None
    finally:
        if os.path.lexists(draft):
            draft.unlink()
