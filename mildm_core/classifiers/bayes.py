"""Gaussian naive Bayes, with scikit-learn's estimates and Weka's safeguards."""

import numpy as np
from sklearn import config_context
from sklearn.naive_bayes import GaussianNB

from mildm_core.classifiers.base import RowClassifier
from mildm_core.classifiers.grading import scores_from_evidence
from mildm_core.numerics import TIE, Floats, Ints, Matrix, blocks, dense, is_sparse
from mildm_core.progress import checkpoint

BLOCK_VALUES = 1 << 19
"""How many values are worked on, and made dense, at a time."""

LARGEST_SURPRISE = -np.log(1e-75)
"""The most that one feature can count against a class."""


class NaiveBayes(RowClassifier):
    """One normal distribution for each class and feature.

    A feature's resolution is the mean gap between its distinct values. No class's deviation is
    taken as less than a sixth of that, so a feature that is constant within a class cannot
    decide alone. It has no parameters.

    Attributes
    ----------
    means_, variances_ : arrays of shape (n_classes, n_features), in scaled units
    log_priors_ : array of shape (n_classes,)
    """

    def _fit(self, rows: Matrix, y: Ints, weights: Floats) -> None:
        count, width = rows.shape
        columns = rows.tocsc() if is_sparse(rows) else rows
        uneven = None if (weights == weights[0]).all() else weights
        means, variances = [], []
        for block in blocks(width, BLOCK_VALUES // count):
            checkpoint(block.start / width)
            values = dense(columns[:, block])
            with config_context(assume_finite=True, skip_parameter_validation=True):
                model = GaussianNB(var_smoothing=0).fit(values, y, uneven)
            gaps = (np.diff(np.sort(values.T), axis=1) > TIE).sum(axis=1)
            means.append(model.theta_)
            variances.append(np.maximum(model.var_, (6.0 * np.maximum(gaps, 1)) ** -2))
        self.means_, self.variances_ = np.hstack(means), np.hstack(variances)
        self.log_priors_ = np.log(np.bincount(y, weights) + 1)

    def _scores(self, rows: Matrix) -> Floats:
        count, width = rows.shape
        evidence = np.tile(self.log_priors_ - np.log(self.variances_).sum(axis=1) / 2, (count, 1))
        for block in blocks(count, BLOCK_VALUES // width):
            checkpoint()
            values = dense(rows[block])
            for code, mean in enumerate(self.means_):
                surprise = np.square(values - mean) / (2 * self.variances_[code])
                evidence[block, code] -= np.minimum(surprise, LARGEST_SURPRISE).sum(axis=1)
        return scores_from_evidence(evidence)
