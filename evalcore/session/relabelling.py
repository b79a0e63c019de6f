"""Correcting labels in a session."""

from collections.abc import Mapping
from dataclasses import replace

from evalcore import phrasing
from evalcore.errors import InputError
from evalcore.evaluation.rows.corrections import (
    LEFT_OUT,
    Corrections,
    corrections_in,
    none_yet,
    positions_of,
)
from evalcore.evaluation.rows.dataset import Dataset
from evalcore.io.cells.labels import labels
from evalcore.io.files import read_bytes
from evalcore.loading.file import File
from evalcore.options import Reading
from evalcore.predictions import Array
from evalcore.session.state import Session


def held(session: Session) -> Corrections:
    """Those that are in force."""
    corrections, dataset = session.opened.corrections, session.whole.dataset
    return corrections if corrections and dataset.corrected else none_yet(dataset.table)


def relabel(session: Session, labels: Mapping[int, str], checked: bool = False) -> Session:
    """By the rows' positions in the table. A label that is the file's own again is no correction,
    unless it is to count as `checked`."""
    if waiting := session.outcome.waits("corrections"):
        raise InputError(f"Earlier corrections are waiting. {waiting.reason}")
    corrections, dataset = held(session), session.whole.dataset
    keys = corrections.keys_of(dataset.table).take(list(labels)).to_pylist()
    new = dict(zip(keys, labels.values(), strict=True))
    own = {
        key: label_at(dataset.uncorrected or dataset, p)
        for key, p in zip(keys, labels, strict=True)
    }
    undone = set() if checked else {key for key in new if new[key] == own[key]}
    kept = tuple(pair for pair in corrections.with_labels(new).labels if pair[0] not in undone)
    return _with(session, replace(corrections, labels=kept))


def confirm(session: Session, positions: Array) -> Session:
    """Their labels were checked, and stay as they now are."""
    dataset = session.whole.dataset
    return relabel(session, {p: label_at(dataset, p) for p in positions.tolist()}, checked=True)


def label_at(dataset: Dataset, position: int) -> str:
    truth = labels(dataset.table, dataset.columns.truth[0])
    return LEFT_OUT if truth.codes[position] < 0 else truth.names[truth.codes[position]]


def changed(session: Session) -> list[tuple[int, str, str]]:
    """Each corrected row's position, with the file's own label and the new one."""
    dataset = session.whole.dataset
    if not (dataset.corrected and dataset.uncorrected):
        return []
    positions = dataset.corrected.changed.tolist()
    return [(p, label_at(dataset.uncorrected, p), label_at(dataset, p)) for p in positions]


def is_of_corrections(file: File) -> bool:
    return isinstance(file.content, bytes) and file.name.casefold().startswith("corrections")


def from_files(session: Session, *files: File) -> Session:
    """They join the present ones. Where both have a label for a row, the present one stays."""
    if session.work is None:
        raise InputError("Corrections go with the file that they correct. Open that first.")
    for file in files:
        earlier = corrections_in(read_bytes(file.content, file.name, Reading(), as_text=True))
        present, table = held(session), session.whole.dataset.table
        keys = present.keys_of(table).take(positions_of(earlier, table)).to_pylist()
        loaded = dict(zip(keys, dict(earlier.labels).values(), strict=True))
        if kept := sum(loaded.get(key, label) != label for key, label in present.labels):
            session = session.telling(
                f"{phrasing.counted(kept, 'row has', 'rows have')} another label in "
                f"{phrasing.quoted(file.name)}. Your present correction stays."
            )
        session = _with(
            session, replace(present, labels=tuple((loaded | dict(present.labels)).items()))
        )
    return session


def _with(session: Session, corrections: Corrections) -> Session:
    kept = corrections if corrections.labels else None
    return session.edited(lambda work: replace(work, corrections=kept), "corrections")
