"""IB1: the label of the nearest training row.

A class scores in inverse proportion to the distance of its nearest row. With two classes that is
d₋ / (d₊ + d₋).
"""

from itertools import pairwise

import numpy as np

from mildm_core.bags import Bags
from mildm_core.classifiers.base import RowClassifier
from mildm_core.distances.kernel import BLOCK, nearest, squared_distances
from mildm_core.estimator import Verdict, joined
from mildm_core.numerics import NOISE, TIE, Floats, Ints, Matrix, blocks, squared_norms
from mildm_core.progress import checkpoint, step


class IB1(RowClassifier):
    """One nearest neighbour on min-max scaled rows. Ties go to the earliest row.

    It has no parameters. A row's weight has no effect, unless it is 0.
    """

    classifies_every_width = True

    def _fit(self, rows: Matrix, y: Ints, weights: Floats) -> None:
        self.rows_, self.codes_ = rows, y

    def _classify(self, rows: Matrix) -> Verdict:
        if len(self.codes_) * rows.shape[0] <= BLOCK:
            voters = _Voters(self.codes_)
            distances = squared_distances(self.rows_, rows, centre=False)
            return voters.verdict(distances[voters.order].T, rows)
        # Only the nearest row of each run of one class matters, which is the kernel's own job.
        starts = np.flatnonzero(np.diff(self.codes_, prepend=-1))
        runs = Bags(self.rows_, np.append(starts, len(self.codes_)))
        voters = _Voters(self.codes_[starts])
        parts = blocks(rows.shape[0], 4 * BLOCK // len(runs))
        verdicts = []
        for index, part in enumerate(parts):
            with step(index, len(parts)):
                distances = nearest(runs, rows[part], centre=False)
            verdicts.append(voters.verdict(distances[voters.order].T, rows[part]))
        return joined(verdicts)

    def classify_by_width(self, X: Floats, widths: Ints) -> Verdict:
        """Verdicts from only the first so many columns, of shape (n_widths, n_rows, ...).

        Scaling is by column, so the distances at every width are one cumulative sum.
        """
        voters = _Voters(self.codes_)
        rows, known = self._scaled(X), self.rows_[voters.order]
        if widths[-1] == len(widths):
            parts = blocks(len(rows), BLOCK // known.size)
            pieces = (rows[part, : len(widths)] for part in parts)
            return joined((voters.verdict(_by_each_column(p, known), p) for p in pieces), axis=1)
        total, verdicts = np.zeros((1, len(rows), len(known))), []
        for start, stop in pairwise([0, *widths]):
            total += squared_distances(rows[:, start:stop], known[:, start:stop])
            verdicts.append(voters.verdict(total, rows))
        return joined(verdicts)


def _by_each_column(rows: Floats, known: Floats) -> Floats:
    checkpoint()
    columns = np.ascontiguousarray(known.T[: rows.shape[1]])
    totals = np.subtract(rows.T[:, :, None], columns[:, None, :], order="C")
    np.square(totals, out=totals)
    for before, layer in pairwise(totals):  # several times quicker than cumsum along this axis
        layer += before
    return totals


class _Voters:
    """The training rows, put in `order` so that each class lies together."""

    def __init__(self, codes: Ints) -> None:
        self.codes = codes
        self.order = np.argsort(codes, kind="stable")
        counts = np.bincount(codes)
        self.starts = np.cumsum(counts) - counts

    def verdict(self, squared: Floats, rows: Matrix) -> Verdict:
        """From the rows' squared distances, of shape (..., n_rows, n_training_rows) in `order`."""
        by_class = np.minimum.reduceat(squared, self.starts, axis=-1)
        # Reducing a short last axis is slow, so the classes come first from here on.
        # np.moveaxis would do, but its checks show in the time of a small fold.
        by_class = np.ascontiguousarray(by_class.transpose(-1, *range(squared.ndim - 1)))
        least = by_class.min(axis=0)
        # The rounding error of a distance grows with the row's length, however small it is.
        reach = least * (1 + TIE) + NOISE * squared_norms(rows)
        beaten = by_class > reach
        predicted = beaten.argmin(axis=0)
        tied = beaten.sum(axis=0) < len(by_class) - 1
        if tied.any():
            near = squared[tied] <= reach[tied][:, None]
            predicted[tied] = self.codes[np.where(near, self.order, len(self.order)).min(axis=1)]
        closeness = np.sqrt(np.divide(least, by_class, out=np.ones_like(by_class), where=beaten))
        closeness /= closeness.sum(axis=0)
        return Verdict(predicted, closeness.transpose(*range(1, squared.ndim), 0))
