"""Features on one footing: skew taken out, and a spread of about 1 within a kind of instance."""

from typing import Self

import numpy as np

from mildm_core.estimator import Estimator
from mildm_core.numerics import Floats, Ints, Matrix, column_range, dense, reciprocal
from mildm_core.progress import checkpoint

MOST_FEATURES = 4096
"""Of wider data, only the features that are least often zero are used."""

SKEWED = 0.75
WIDTHS = 2.0 ** np.arange(-4, 5)
"""The widths of asinh's straight part that are tried, as multiples of a feature's typical size."""

ROWS_TRIED = 2000
LEAST_SPREAD = 0.25
"""As a share of the overall spread. A yes-or-no feature may have none within kinds."""

FARTHEST = 20
"""In overall spreads. One absurd value must not outweigh a bag."""


def spread_within(rows: np.ndarray, kinds: Ints) -> Floats:
    """Each column's standard deviation about the mean of the row's kind."""
    members = (kinds == np.unique(kinds)[:, None]).astype(rows.dtype)
    means = (members @ rows) / members.sum(axis=1, keepdims=True)
    return (rows - members.T @ means).std(axis=0).astype(float)


class Levelling(Estimator):
    """Gives float32 rows that do not depend on the features' units.

    A skewed feature x becomes asinh((x − origin) / width), which is a logarithm far from the origin
    and straight near it. Cytometrists choose the width by hand. Here it is the likeliest, as in
    Box and Cox's method, given the kinds that the instances fall into.
    """

    def fit(self, sample: Matrix) -> Self:
        filled = np.asarray((sample != 0).sum(axis=0))
        self.columns_ = np.sort(np.argsort(-filled, kind="stable")[:MOST_FEATURES])
        rows = self._chosen(sample[:: 1 + sample.shape[0] // ROWS_TRIED]).astype(float)
        self.origin_, self.width_ = rows.mean(axis=0), rows.std(axis=0)
        self.width_[column_range(rows)[1] == 0] = 0
        standard = (rows - self.origin_) * reciprocal(self.width_)
        self.skewed_ = np.flatnonzero(
            np.abs((standard * standard * standard).mean(axis=0)) > SKEWED
        )
        if len(self.skewed_):
            skewed = rows[:, self.skewed_]
            origin = np.clip(0, *np.quantile(skewed, [0.01, 0.5], axis=0))
            sizes = np.abs(skewed - origin)
            sizes[sizes == 0] = np.nan
            self.origin_[self.skewed_] = origin
            self.width_[self.skewed_] = np.nanmedian(sizes, axis=0)
        self._standardise(self._unskewed(sample))
        return self

    def refine(self, sample: Matrix, kinds: Ints) -> None:
        """Choose the widths and the spreads anew, now that each row's kind is known."""
        if len(self.skewed_):
            stride = 1 + sample.shape[0] // ROWS_TRIED
            rows = self._relative(sample[::stride])[:, self.skewed_]
            misfits = [_misfit(rows / np.float32(width), kinds[::stride]) for width in WIDTHS]
            self.width_[self.skewed_] *= WIDTHS[np.argmin(misfits + np.log(WIDTHS)[:, None], 0)]
        rows = self._unskewed(sample)
        overall = self._standardise(rows)
        within = np.maximum(spread_within(rows, kinds), LEAST_SPREAD * overall)
        self.factor_ = reciprocal(within).astype(np.float32)

    def _standardise(self, rows: np.ndarray) -> Floats:
        spread = rows.std(axis=0).astype(float)
        self.centre_, self.factor_ = rows.mean(axis=0), reciprocal(spread).astype(np.float32)
        return spread

    def transform(self, instances: Matrix) -> np.ndarray:
        rows = self._unskewed(instances)
        rows -= self.centre_
        rows *= self.factor_
        return rows.clip(-FARTHEST / LEAST_SPREAD, FARTHEST / LEAST_SPREAD, out=rows)

    def _chosen(self, instances: Matrix) -> np.ndarray:
        is_whole = len(self.columns_) == instances.shape[1]
        return dense(instances if is_whole else instances[:, self.columns_])

    def _relative(self, instances: Matrix) -> np.ndarray:
        checkpoint()
        rows = self._chosen(instances)
        with np.errstate(over="ignore"):
            rows = rows - self.origin_.astype(rows.dtype)
            rows *= reciprocal(self.width_).astype(rows.dtype)
            return rows.astype(np.float32, copy=False)

    def _unskewed(self, instances: Matrix) -> np.ndarray:
        rows = self._relative(instances)
        if len(self.skewed_) == rows.shape[1]:
            return np.arcsinh(rows, out=rows)
        rows[:, self.skewed_] = np.arcsinh(rows[:, self.skewed_])
        return rows


def _misfit(rows: np.ndarray, kinds: Ints) -> Floats:
    """Minus the log-likelihood of each column's asinh being normal within the kinds."""
    checkpoint()
    bent = np.arcsinh(rows)
    spread = np.maximum(spread_within(bent, kinds), LEAST_SPREAD * bent.std(axis=0))
    return np.log(np.maximum(spread, 1e-20)) + np.log(np.hypot(1, rows)).mean(axis=0)
