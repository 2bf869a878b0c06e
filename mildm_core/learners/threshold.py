"""The line between the classes, for a learner that ranks bags better than it places that line."""

import numpy as np

from mildm_core.numerics import Floats, Ints

CLOSE = 1e-6
"""Outputs this near are equal, as far as a solver can tell."""


def best_threshold(evidence: Floats, y: Ints) -> float:
    """The value above which to say class 1, for the fewest errors; of several, the nearest to 0."""
    order = evidence.argsort()
    padded = np.concatenate([[evidence.min() - 1], evidence[order], [evidence.max() + 1]])
    thresholds = (padded[:-1] + padded[1:]) / 2
    # Each bag that the threshold passes is one error more if positive, and one fewer if not.
    errors = np.append(0.0, np.cumsum(2 * y[order] - 1))
    errors[np.diff(padded) <= CLOSE] = np.inf  # equal bags are never parted
    best = thresholds[errors == errors.min()]
    is_nearest_zero = np.abs(best) <= np.abs(best).min() + CLOSE
    return float(best[is_nearest_zero][0])
