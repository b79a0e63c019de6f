"""Each kind of report by its suffix, and saving one without risk to what is there."""

import os
import secrets
import shutil
import stat
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.evaluation.evaluation import Evaluation
from evalcore.report.json_format import as_json
from evalcore.report.writers.html import as_html
from evalcore.report.writers.markdown import as_markdown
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


def check_destination(
    path: Path, inputs: Collection[Path], suffixes: Collection[str] = KINDS
) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(
            f"{phrasing.quoted(path.name)} is no kind of report or table that can be written "
            "here. End the "
            f"name with one of {', '.join(suffixes)}."
        )
    with _explained(path):
        if not path.parent.is_dir():
            raise InputError(
                f'The folder "{path.parent}" does not exist. Create it, or choose another path.'
            )
        for folder in (source for source in inputs if source.is_dir()):
            if path.resolve().is_relative_to(folder.resolve()) and path.suffix == ".parquet":
                raise InputError(
                    f'"{path}" would become a part of the input "{folder}". '
                    "Choose a path outside that folder."
                )
        if not path.exists():
            return
        if any(source.exists() and path.samefile(source) for source in inputs):
            raise InputError(
                f"{phrasing.quoted(path.name)} is an input here. Choose another name for the "
                "output."
            )
        if path.is_dir() or not path.stat().st_mode & 0o222 or not os.access(path, os.W_OK):
            what = "a folder" if path.is_dir() else "read-only"
            raise InputError(f'"{path}" is {what}, so it is not replaced. Choose another name.')


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f'"{phrasing.shortened(str(path), 200)}" can\'t be written: '
            f"{error.strerror or error}. Nothing was replaced. Make room, or choose another path."
        ) from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """The old file gives way only once the new one is whole."""
    if path.exists() and not path.is_file():  # a pipe or a device is written to, never replaced
        with _explained(path), path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    draft = target.with_name(f".evalcore-{secrets.token_hex(6)}.part")
    try:
        with _explained(path):
            with draft.open("xb") as file:
                yield file
                _flush(file)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def _flush(file: BinaryIO) -> None:
    file.flush()
    if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        os.fsync(file.fileno())


def write(contents: Mapping[Path, bytes]) -> None:
    """All or none: every one is whole on the disk before the first takes its place."""
    with ExitStack() as drafts:
        for path, content in contents.items():
            file = drafts.enter_context(replacing(path))
            with _explained(path):
                file.write(content)
                _flush(file)
