"""Work on a table's matrix, a block of rows at a time so that it can be cancelled."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from mildm_core.bags import LARGEST_VALUE
from mildm_core.io import limits
from mildm_core.numerics import Floats, Ints, Matrix, blocks, is_sparse, stack_rows
from mildm_core.progress import checkpoint
from mildm_core.support.parallel import parallel_map

_SPARE_COLUMNS = 16
_VALUES_AT_ONCE = 512
"""NumPy reduces short rows slowly, so several are laid side by side to about this length."""


class Ends(NamedTuple):
    """For each column: its lowest and highest values, and whether any is missing."""

    low: Floats
    high: Floats
    has_missing: np.ndarray


def ends_of(matrix: Floats) -> Ends:
    """Of a dense matrix. A column without values has NaN for both."""
    width = matrix.shape[1]
    side_by_side = max(1, _VALUES_AT_ONCE // max(1, width))

    def of_block(rows: slice) -> Ends:
        block = matrix[rows]
        even = len(block) - len(block) % side_by_side

        def reduced(extreme: np.ufunc) -> np.ndarray:
            few = block[even:]
            if even and width:
                wide = extreme.reduce(block[:even].reshape(-1, side_by_side * width))
                few = np.vstack([few, wide.reshape(-1, width)])
            return extreme.reduce(few)

        low = reduced(np.minimum)
        has_missing = np.isnan(low)
        if has_missing.any():
            return Ends(reduced(np.fmin), reduced(np.fmax), has_missing)
        return Ends(low, reduced(np.maximum), has_missing)

    return joined_ends(parallel_map(of_block, row_blocks(matrix)) if len(matrix) else (), width)


def joined_ends(parts: Iterable[Ends], width: int) -> Ends:
    low, high = np.full((2, width), np.nan)
    has_missing = np.zeros(width, dtype=bool)
    for found in parts:
        low, high = np.fmin(low, found.low), np.fmax(high, found.high)
        has_missing |= found.has_missing
    return Ends(low, high, has_missing)


def with_room(rows: int, width: int, dtype: Any) -> tuple[np.ndarray, np.ndarray]:
    """An empty matrix, and the memory that starts with it and has space for a few covariates.

    They then need no copy of the matrix. Memory that is never written to costs nothing.
    """
    room = np.empty(rows * (width + _SPARE_COLUMNS), dtype)
    return room[: rows * width].reshape(rows, width), room


def row_blocks(matrix: Matrix) -> list[slice]:
    return blocks(matrix.shape[0], limits.BLOCK // max(1, matrix.shape[1]))


def join_rows(parts: list[Matrix], width: int) -> Matrix:
    """Stack blocks of rows, emptying the list on the way so that no row is held twice."""
    if len(parts) == 1:
        return parts.pop()
    if any(map(is_sparse, parts)):
        return stack_rows(parts)
    end = sum(map(len, parts))
    matrix = np.empty((end, width))
    while parts:
        checkpoint()
        part = parts.pop()
        matrix[end - len(part) : end] = part
        end -= len(part)
    return matrix


def take(matrix: Matrix, rows: Ints, columns: Ints) -> Matrix:
    """Some rows and columns. If that is all of them in order, the matrix itself."""
    if (len(rows), len(columns)) == matrix.shape and (np.diff(rows) == 1).all():
        return matrix
    if is_sparse(matrix):
        return matrix[rows][:, columns]
    taken = np.empty((len(rows), len(columns)), matrix.dtype)
    for part in row_blocks(taken):
        checkpoint()
        matrix[rows[part]].take(columns, axis=1, out=taken[part], mode="clip")
    return taken


def with_column(matrix: Matrix, position: int, values: Floats) -> Matrix:
    if not is_sparse(matrix):
        matrix[:, position] = values
        return matrix
    from scipy import sparse

    parts = [matrix[:, :position], sparse.csr_array(values[:, None]), matrix[:, position + 1 :]]
    return sparse.hstack(parts, format="csr")


def first_too_large(matrix: Matrix) -> tuple[int, int] | None:
    """The row and column of the first value that is infinite or too large to compute with."""
    if is_sparse(matrix):
        for stored in np.flatnonzero(np.abs(matrix.data) > LARGEST_VALUE)[:1]:
            return int(np.searchsorted(matrix.indptr, stored, "right")) - 1, matrix.indices[stored]
        return None
    for part in row_blocks(matrix):
        checkpoint()
        if (large := np.abs(matrix[part]) > np.float64(LARGEST_VALUE)).any():
            row, column = np.argwhere(large)[0].tolist()
            return part.start + row, column
    return None
