"""The quick route for .npy files that are all alike: straight into one matrix, with no copy."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from mildm_core.io import limits
from mildm_core.io.formats.arrays import row_number, unnamed_columns
from mildm_core.io.formats.candidate import failing_as_damaged
from mildm_core.io.formats.npy import read_header
from mildm_core.io.hashing import quick_hasher
from mildm_core.io.tables.matrices import Ends, ends_of, joined_ends, with_room
from mildm_core.io.tables.table import Table
from mildm_core.numerics import blocks, runs_of_about
from mildm_core.progress import checkpoint
from mildm_core.support.errors import DataError
from mildm_core.support.parallel import parallel_map


class _Header(NamedTuple):
    length: int
    rows: int
    width: int
    dtype: np.dtype


class PlainArrays(NamedTuple):
    """Some files' rows in one table, and each file's number of rows and its hash."""

    table: Table
    sizes: dict[str, int]
    hashes: dict[str, str]


def _header(path: Path, size: int) -> _Header | None:
    """None for a file that the ordinary reader must convert or refuse."""
    with suppress(OSError, EOFError, DataError), path.open("rb") as file, failing_as_damaged():
        shape, is_fortran, dtype = read_header(file, size)
        is_matrix = len(shape) == 2 and shape[0] > 0 and 0 < shape[1] <= limits.COLUMNS
        if is_matrix and not is_fortran and dtype in (np.float32, np.float64):
            return _Header(file.tell(), shape[0], shape[1], dtype)
    return None


def read_plain_arrays(paths: Mapping[str, Path], sizes: Mapping[str, int]) -> PlainArrays | None:
    """Those of the files that have the usual width, if all of those can go this way."""
    headers = {}
    for name, path in paths.items():
        checkpoint()
        if sizes[name] > limits.FILE_BYTES or (header := _header(path, sizes[name])) is None:
            return None
        headers[name] = header
    (width, _), *_ = Counter(header.width for header in headers.values()).most_common(1)
    headers = {name: header for name, header in headers.items() if header.width == width}
    dtype, *others = {header.dtype for header in headers.values()}
    if others:
        return None
    names, starts = list(headers), [0, *accumulate(own.rows for own in headers.values())]
    if starts[-1] * width * dtype.itemsize > psutil.virtual_memory().available:
        raise MemoryError
    matrix, room = with_room(starts[-1], width, dtype)
    hashes = dict.fromkeys(names, "")

    def fill(files: slice) -> Ends:
        for number in range(files.start, files.stop):
            name, rows = names[number], matrix[starts[number] : starts[number + 1]]
            hashes[name] = _read_into(rows, paths[name], headers[name].length)
        return ends_of(matrix[starts[files.start] : starts[files.stop]])  # while it is in the cache

    batches = runs_of_about([sizes[name] for name in names], 4 * limits.BLOCK)
    ends = joined_ends(parallel_map(fill, batches), width)
    table = Table(unnamed_columns(width), matrix, row_number("Row"), room=room, matrix_ends=ends)
    return PlainArrays(table, {name: header.rows for name, header in headers.items()}, hashes)


def _read_into(rows: np.ndarray, path: Path, header_length: int) -> str:
    """Gives the file's hash."""
    content, digest = rows.data.cast("B"), quick_hasher()
    with path.open("rb", buffering=0) as file:
        digest.update(file.read(header_length))
        for part in blocks(len(content), limits.BLOCK // 2):
            checkpoint()
            piece = content[part]
            while piece and (count := file.readinto(piece)):
                piece = piece[count:]
            if piece:
                raise DataError(f"{path.name} changed while it was being read. Open it again.")
            digest.update(content[part])
    return str(digest.hexdigest())
