"""Scores from 0 to 1 that keep their order however sure a model is."""

import numpy as np

from mildm_core.estimator import shares
from mildm_core.numerics import Floats


def scores_from_evidence(evidence: Floats) -> Floats:
    """Scores of shape (n, n_classes) from log-likelihoods, or from one column of log-odds.

    A class that trails the best by g gets a share of 1 / (1 + g). Near a tie that agrees with
    softmax's exp(-g), but softmax rounds to 0 and 1 once g passes 37, which ties the ROC curve.
    """
    if evidence.ndim == 1:
        evidence = np.column_stack([np.zeros(len(evidence)), evidence])
    return shares(1 / (1 + (evidence.max(axis=1, keepdims=True) - evidence)))
