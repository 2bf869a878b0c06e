"""IB1: the label of the nearest training row (Aha, Kibler and Albert, 1991).

A class scores in inverse proportion to the distance of its nearest row. With two classes that is
d₋ / (d₊ + d₋).
"""

import numpy as np

from mildm_core.bags import Bags
from mildm_core.classifiers.base import RowClassifier
from mildm_core.distances import BLOCK, nearest
from mildm_core.estimator import Verdict
from mildm_core.numerics import TIE, Floats, Ints, Matrix, blocks
from mildm_core.progress import step


class IB1(RowClassifier):
    """One nearest neighbour on min-max scaled rows. Ties go to the earliest row.

    Row weights have no effect.
    """

    def _fit(self, rows: Matrix, y: Ints, weights: Floats) -> None:
        self.rows_, self.codes_ = rows, y

    def _classify(self, rows: Matrix) -> Verdict:
        # Only the nearest row of each run of one class matters, which is the kernel's own job.
        starts = np.flatnonzero(np.diff(self.codes_, prepend=-1))
        runs = Bags(self.rows_, np.append(starts, len(self.codes_)))
        parts = blocks(rows.shape[0], 4 * BLOCK // len(runs))
        verdicts = []
        for index, part in enumerate(parts):
            with step(index, len(parts)):
                distances = nearest(runs, rows[part], centre=False)
            verdicts.append(nearest_class(distances.T, self.codes_[starts], len(self.classes_)))
        return Verdict(*map(np.concatenate, zip(*verdicts, strict=True)))


def nearest_class(squared: Floats, codes: Ints, n_classes: int) -> Verdict:
    """IB1's verdicts from squared distances of shape (..., n_training_rows)."""
    by_class = np.stack([squared[..., codes == code].min(-1) for code in range(n_classes)], -1)
    least = by_class.min(axis=-1, keepdims=True)
    tied = least * (1 + TIE)
    closeness = np.divide(least, by_class, out=np.ones_like(by_class), where=by_class > tied)
    np.sqrt(closeness, out=closeness)
    return Verdict(
        codes[(squared <= tied).argmax(axis=-1)], closeness / closeness.sum(-1, keepdims=True)
    )
