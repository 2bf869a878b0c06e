"""A matrix's columns, sorted once, for finding the best threshold on all of them together."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from mildm_core.numerics import TIE, Floats, Ints, Matrix, blocks, is_sparse
from mildm_core.progress import checkpoint

BLOCK_ENTRIES = 1 << 15
"""About how many entries are worked on at a time, so that they stay in the cache."""

ZEROS = -1
"""The row number of the one entry that stands for all of a column's zeros."""

SLACK = TIE / 4
"""Added to a threshold, so that a value equal to it but for rounding stays on its left."""


class SortedColumns:
    """Columns scaled to a range of 1, laid end to end, each in rising order.

    A column's zeros share one entry, so the work grows with the other values only.

    Attributes
    ----------
    features : each column's position in the matrix. Columns of zeros alone are left out.
    offsets : column i has the entries from `offsets[i]` up to `offsets[i + 1]`.
    rows, values : each entry's row, or `ZEROS`, and its value.
    """

    def __init__(self, features: Ints, offsets: Ints, rows: Ints, values: Floats) -> None:
        self.features, self.offsets, self.rows, self.values = features, offsets, rows, values
        self._zeros = np.flatnonzero(rows == ZEROS)
        self._with_zeros = offsets.searchsorted(self._zeros, "right") - 1

    @classmethod
    def of(cls, matrix: Matrix) -> SortedColumns:
        count, width = matrix.shape
        sizes, rows, values = (_sort_sparse if is_sparse(matrix) else _sort_dense)(matrix)
        whole = cls(np.arange(width), _offsets(sizes), rows, values)
        return whole._keeping(np.ones(len(rows), dtype=bool), count)

    def split(self, goes_left: np.ndarray, count: int, left: bool) -> SortedColumns:
        """The entries of the `count` rows on one side. The mask has a spare last element."""
        keep = goes_left.take(self.rows)
        return self._keeping(keep if left else ~keep, count)

    def _keeping(self, keep: np.ndarray, count: int) -> SortedColumns:
        checkpoint()
        keep[self._zeros] = False
        sizes = np.add.reduceat(keep, self.offsets[:-1], dtype=np.intp)
        others = sizes[self._with_zeros]
        mixed = (others > 0) & (others < count)
        keep[self._zeros] = mixed
        sizes[self._with_zeros] += mixed
        checkpoint()
        kept, used = np.flatnonzero(keep), sizes > 0
        return SortedColumns(
            self.features[used], _offsets(sizes[used]), self.rows.take(kept), self.values.take(kept)
        )

    def in_blocks(self) -> Iterator[SortedColumns]:
        """The same columns, a few at a time."""
        if len(self.rows) <= 2 * BLOCK_ENTRIES:
            yield self
            return
        marks = self.offsets.searchsorted(np.arange(0, len(self.rows), BLOCK_ENTRIES))
        for first, last in pairwise(np.union1d(marks, [len(self.features)])):
            checkpoint()
            offsets = self.offsets[first : last + 1]
            entries = slice(offsets[0], offsets[-1])
            yield SortedColumns(
                self.features[first:last],
                offsets - offsets[0],
                self.rows[entries],
                self.values[entries],
            )

    def gaps(self) -> np.ndarray:
        """Whether a threshold fits between each entry and the next in its column."""
        gaps = np.empty(len(self.values), dtype=bool)
        gaps[:-1] = self.values[1:] - self.values[:-1] > TIE
        gaps[self.offsets[1:] - 1] = False
        return gaps

    def running_sums(self, amounts: Floats, total: float) -> Floats:
        """For each entry, the sum of its column's rows' amounts up to and including it.

        `total` is the sum over the rows that these columns hold.
        """
        return self.accumulate(amounts.take(self.rows), total)

    def accumulate(self, steps: Floats, total: float) -> Floats:
        """`running_sums`, in place, from one amount for each entry. The zeros' are worked out."""
        steps[self._zeros] = 0
        steps[self._zeros] = total - np.add.reduceat(steps, self.offsets[:-1])[self._with_zeros]
        steps[self.offsets[1:-1]] -= total
        return steps.cumsum(out=steps)

    def runs(self) -> tuple[Ints, SortedColumns]:
        """Where each run of equal values starts, and these columns with one entry for each."""
        first = np.append(True, self.gaps()[:-1])
        first[self.offsets[:-1]] = True
        starts = np.flatnonzero(first)
        rows = np.minimum.reduceat(self.rows, starts)  # ZEROS, if that is in the run
        offsets = starts.searchsorted(self.offsets)
        return starts, SortedColumns(self.features, offsets, rows, self.values[starts])

    def midpoints(self, entries: Ints | int) -> Floats:
        """The thresholds halfway from these entries to the next ones."""
        return (self.values[entries] + self.values[entries + 1]) / 2 + SLACK


def _offsets(sizes: Ints) -> Ints:
    offsets = np.zeros(len(sizes) + 1, dtype=np.intp)
    sizes.cumsum(out=offsets[1:])
    return offsets


def _sort_dense(matrix: Floats) -> tuple[Ints, Ints, Floats]:
    count, width = matrix.shape
    parts = []
    for block in blocks(width, BLOCK_ENTRIES // count):
        checkpoint()
        columns = np.zeros((block.stop - block.start, count + 1))
        columns[:, 1:] = matrix[:, block].T
        order = columns.argsort(axis=1)
        values = np.take_along_axis(columns, order, axis=1)
        keep = (values != 0) | (order == 0)
        parts.append((keep.sum(axis=1), order[keep] + ZEROS, values[keep]))
    sizes, rows, values = map(np.concatenate, zip(*parts, strict=True))
    return sizes, rows, values


def _sort_sparse(matrix: Matrix) -> tuple[Ints, Ints, Floats]:
    width = matrix.shape[1]
    stored = matrix.tocsc()
    stored.sum_duplicates()
    stored.eliminate_zeros()
    offsets = stored.indptr + np.arange(width + 1)
    rows = np.insert(stored.indices.astype(np.intp), stored.indptr[:-1], ZEROS)
    values = np.insert(stored.data, stored.indptr[:-1], 0.0)
    for block in SortedColumns(np.arange(width), offsets, rows, values).in_blocks():
        order = np.lexsort((block.values, block.features.repeat(np.diff(block.offsets))))
        block.rows[:], block.values[:] = block.rows[order], block.values[order]
    return np.diff(offsets), rows, values
