"""Array types, and the tolerances that keep rounding from deciding anything."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mildm_core.progress import checkpoint

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Matrix = Any
"""A 2-D float64 array, dense or a SciPy `csr_array`."""

TIE = 1e-9
"""Two values that differ by less than this share of their size are tied."""

NOISE = 1e-13
"""The share of a sum's terms that float64 rounding may plausibly have changed."""

_SLAB_VALUES = 2**23


def is_sparse(matrix: Matrix) -> bool:
    return not isinstance(matrix, np.ndarray)


def dense(matrix: Matrix) -> Floats:
    return matrix.toarray() if is_sparse(matrix) else matrix


def stack_rows(matrices: list[Matrix]) -> Matrix:
    """Stack matrices on top of each other, sparsely if any is sparse."""
    if not any(map(is_sparse, matrices)):
        return np.concatenate(matrices)
    from scipy import sparse

    stacked = sparse.vstack([m if is_sparse(m) else sparse.csr_array(m) for m in matrices], "csr")
    stacked.sum_duplicates()
    return stacked


def squared_norms(matrix: Matrix) -> Floats:
    """Each row's squared length."""
    if is_sparse(matrix):
        return matrix.multiply(matrix).sum(axis=1)
    return np.einsum("ij,ij->i", matrix, matrix)


def column_range(matrix: Matrix) -> tuple[Floats, Floats]:
    """Each column's minimum and span. A span that is only rounding noise is returned as 0."""
    low, high = dense(matrix.min(axis=0)), dense(matrix.max(axis=0))
    span = high - low
    span[span <= 10 * NOISE * np.maximum(np.abs(low), np.abs(high))] = 0
    return low, span


def column_moments(matrix: Matrix) -> tuple[Floats, Floats]:
    """Each column's mean and population variance; exactly 0 for a constant column."""
    mean = matrix.mean(axis=0)
    if is_sparse(matrix):
        count, width = matrix.shape
        stored = np.bincount(matrix.indices, (matrix.data - mean[matrix.indices]) ** 2, width)
        zeros = count - np.bincount(matrix.indices, minlength=width)
        variance = (stored + zeros * mean**2) / count
    else:
        variance = matrix.var(axis=0)
    return mean, np.where(column_range(matrix)[1] > 0, variance, 0.0)


def reciprocal(values: Floats | float) -> Floats:
    """1 / values, and 0 where a value is 0, which switches a constant column off."""
    return np.divide(1.0, values, out=np.zeros(np.shape(values)), where=values != 0)


def rescale(matrix: Matrix, shift: Floats, factor: Floats) -> Matrix:
    """(matrix - shift) * factor by column. A sparse matrix is not shifted, so it stays sparse."""
    if is_sparse(matrix):
        scaled = matrix.copy()
        scaled.data *= factor[scaled.indices]
        return scaled
    scaled = np.empty_like(matrix, dtype=np.float64)
    for rows, columns in slabs(matrix):
        part = np.subtract(matrix[rows, columns], shift[columns], out=scaled[rows, columns])
        part *= factor[columns]
    return scaled


def slabs(matrix: Floats) -> Iterator[tuple[slice, slice]]:
    """Cut a dense matrix the way it lies in memory, with a chance to cancel between the parts."""
    whole = slice(None)
    if matrix.size <= _SLAB_VALUES:
        yield whole, whole
        return
    by_columns = matrix.flags.f_contiguous
    count = matrix.shape[by_columns]
    for part in blocks(count, _SLAB_VALUES * count // matrix.size):
        checkpoint()
        yield (whole, part) if by_columns else (part, whole)


def ranking(values: Floats, count: int | None = None) -> Ints:
    """The positions of the `count` largest values, best first; tied values in position order."""
    positions = np.arange(len(values))
    if count is not None and count < len(values):
        last = np.partition(values, -count)[-count]
        positions = np.flatnonzero(values >= last - 100 * TIE * abs(last))
    positions = positions[np.argsort(-values[positions])]
    ordered = values[positions]
    rank = np.zeros(len(positions), dtype=np.intp)
    np.cumsum(ordered[:-1] - ordered[1:] > TIE * np.abs(ordered[1:]), out=rank[1:])
    return positions[np.lexsort((positions, rank))][:count]


def best_in_segments(values: Floats, offsets: Ints, noise: float = 0) -> Ints:
    """The position of the largest value between each pair of offsets; the first of tied ones.

    `noise` is how much rounding may have changed a value, however small that is.
    """
    best = np.maximum.reduceat(values, offsets[:-1])
    good = np.flatnonzero(values >= np.repeat(best - TIE * np.abs(best) - noise, np.diff(offsets)))
    return good[np.searchsorted(good, offsets[:-1])]


def ranks_in_segments(values: Floats, offsets: Ints) -> Ints:
    """Each value's place from 0 between its pair of offsets, largest first, then by position."""
    sizes = np.diff(offsets)
    order = np.lexsort((-values, np.repeat(np.arange(len(sizes)), sizes)))
    ranks = np.empty(len(values), dtype=np.intp)
    ranks[order] = np.arange(len(values)) - np.repeat(offsets[:-1], sizes)
    return ranks


def blocks(count: int, size: int) -> list[slice]:
    """Cut range(count) into the fewest near-equal slices of at most `size`."""
    pieces = max(1, -(-count // max(1, size)))
    return [slice(count * i // pieces, count * (i + 1) // pieces) for i in range(pieces)]


def runs_of_about(sizes: Sequence[int], total: int) -> list[slice]:
    """Cut a list into slices whose sizes add up to about `total`."""
    runs, start, held = [], 0, 0
    for position, size in enumerate(sizes, 1):
        held += size
        if held >= total or position == len(sizes):
            runs.append(slice(start, position))
            start, held = position, 0
    return runs
