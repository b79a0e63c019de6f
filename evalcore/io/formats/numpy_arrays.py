"""NumPy's .npy and .npz. Never with pickles, which can run code."""

import io
import math
import zipfile
import zlib
from dataclasses import replace
from pathlib import PurePath
from typing import IO

import numpy as np

from evalcore import limits, phrasing
from evalcore.errors import InputError
from evalcore.findings import Finding
from evalcore.io.cells import vocabulary
from evalcore.io.cells.vocabulary import ROLE_MEANINGS
from evalcore.io.formats import Format
from evalcore.io.formats.frames import read_frame
from evalcore.io.table import Table
from evalcore.options import Reading
from evalcore.predictions import Array

_NPY = b"\x93NUMPY"


def _loaded(data: bytes, name: str) -> dict[str, Array]:
    try:
        return _arrays(data, PurePath(name.removesuffix(".gz")).stem)
    except InputError:
        raise
    except (ValueError, OSError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        problem = (
            "holds Python objects, which are never loaded"
            if "pickle" in str(error)
            else "is damaged or cut short"
        )
        raise InputError(
            f"{phrasing.quoted(name)} {problem}. Save arrays of numbers or of text, as with "
            "astype(str)."
        ) from None


def _require_same_cases(short: dict[str, Array], rows: int, name: str) -> None:
    for key in short:
        is_a_case = 2 * len(short[key]) > rows > 10 or vocabulary.meanings(key) & {"truth"}
        if is_a_case or (len(short[key]) > 20 and vocabulary.meanings(key) & ROLE_MEANINGS):
            raise InputError(
                f"The arrays of {phrasing.quoted(name)} differ in length: "
                f"{phrasing.quoted(key)} has {len(short[key]):,} rows, and another {rows:,}. Save "
                "those of one set of cases."
            )


def read_numpy(data: bytes, name: str, reading: Reading) -> Table:
    arrays = _loaded(data, name)
    rows = max((len(array) for array in arrays.values() if array.ndim), default=0)
    short = {key: a for key, a in arrays.items() if a.ndim and len(a) < rows}
    lists = [a for key, a in short.items() if a.ndim == 1 and _names_classes(key)]
    columns: dict[str, Array] = {}
    for key, array in arrays.items():
        if array.ndim and len(array) == rows and array.size:
            columns |= _columns(key, array, lists, alone=data.startswith(_NPY))
    unused = [key for key in short if not _names_classes(key)]
    _require_same_cases({key: short[key] for key in unused}, rows, name)
    message = f"Not used, for want of a value for each row: {phrasing.names(unused)}."
    return replace(
        read_frame(columns, name),
        reading=replace(reading, header_row=0) if "column 1" in columns else reading,
        findings=(Finding("columns_unused", message, level="note"),) if unused else (),
    )


def _names_classes(key: str) -> bool:
    words = set(vocabulary.words(key))
    return words <= {"class", "classes", "label", "labels", "target", "names", "categories"}


def _arrays(data: bytes, stem: str) -> dict[str, Array]:
    if data.startswith(_NPY):
        return {stem: np.load(io.BytesIO(data), allow_pickle=False)}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        cells = sum(_cells(archive.open(member)) for member in archive.infolist())
    advice = "Save the predictions alone."
    limits.require_at_most(unpacked, limits.FILE_BYTES, "The arrays' bytes, unpacked", advice)
    limits.require_at_most(cells, limits.CELLS, "Cells", advice)
    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        return {key: np.asarray(array) for key, array in arrays.items()}


def _cells(member: IO[bytes]) -> int:
    """By its header alone."""
    is_first = np.lib.format.read_magic(member) == (1, 0)
    read = np.lib.format.read_array_header_1_0 if is_first else np.lib.format.read_array_header_2_0
    shape, _, kind = read(member)
    return math.prod(shape) * len(kind.names or [kind])


def _columns(key: str, array: Array, lists: list[Array], alone: bool) -> dict[str, Array]:
    """`lists` are short arrays, of which one may name a matrix's classes."""
    if array.dtype.names:
        return {field: _plain(array[field]) for field in array.dtype.names}
    matrix = array.reshape(len(array), -1)
    limits.require_at_most(
        matrix.shape[1],
        limits.COLUMNS,
        f"Columns of {phrasing.quoted(key)}",
        "Save the predictions alone.",
    )
    if matrix.shape[1] == 1:
        return {key: _plain(matrix[:, 0])}
    fitting = [_plain(names).tolist() for names in lists if len(set(names)) == matrix.shape[1]]
    names = [
        f"{key}_{label}" for label in (fitting[0] if len(fitting) == 1 else range(matrix.shape[1]))
    ]
    if alone and not (matrix.dtype.kind == "f" and (matrix != np.floor(matrix)).any(axis=0).all()):
        names = [
            f"column {place + 1}" for place in range(len(names))
        ]  # a table, not one model's scores
    return {name: _plain(column) for name, column in zip(names, matrix.T, strict=True)}


def _plain(values: Array) -> Array:
    if values.dtype.kind == "S":
        return np.char.decode(values, errors="replace")
    return np.ascontiguousarray(values, values.dtype.newbyteorder("="))


def _recognises(data: bytes) -> bool:
    first_name = data[30 : 30 + int.from_bytes(data[26:28], "little")]
    return data.startswith(_NPY) or (
        data.startswith(b"PK\x03\x04") and first_name.endswith(b".npy")
    )


FORMAT = Format(read_numpy, _recognises)
