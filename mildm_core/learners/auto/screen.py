"""A model for labels that a few of very many features decide, which distances drown in noise.

Each column of the bags' summary is weighted by how far its correlation with the labels exceeds
what chance gives among so many columns. That choice uses the labels, so it needs inner folds.
"""

import numpy as np

from mildm_core.bags import Bags
from mildm_core.estimator import Estimator
from mildm_core.learners.auto.lesson import Lesson
from mildm_core.learners.auto.scales import UnitScale
from mildm_core.learners.auto.views import summary
from mildm_core.numerics import Floats, Matrix, reciprocal
from mildm_core.progress import checkpoint

STRICTNESS = 0.8
"""As a share of the largest z-score that chance is expected to give."""


def screened(rows: Matrix, targets: Floats) -> tuple[Floats, Floats]:
    """Weights and intercepts from standardised rows."""
    checkpoint()
    targets = targets - targets.mean(axis=0)
    z_scores = rows.T @ targets * reciprocal(np.linalg.norm(targets, axis=0))
    chance = STRICTNESS * np.sqrt(2 * np.log(rows.shape[1]))
    weights = z_scores - z_scores.clip(-chance, chance)
    weights *= reciprocal(np.linalg.norm(weights, axis=0))
    return weights, -(rows @ weights).mean(axis=0)


class Screen(Estimator):
    """A linear model of the few columns of the summary that stand out."""

    def learn(self, bags: Bags, lesson: Lesson, rival: float = 0) -> Floats:
        """Return held-out scores of shape (1, n_bags, n_targets)."""
        rows, targets = summary(bags), lesson.targets
        self.scale_ = UnitScale().fit(rows)
        rows = self.scale_.transform(rows)
        self.weights_, self.intercepts_ = screened(rows, targets)
        held_out = np.empty_like(targets)
        for fold in np.unique(lesson.folds):
            tested = lesson.folds == fold
            weights, intercepts = screened(rows[~tested], targets[~tested])
            held_out[tested] = rows[tested] @ weights + intercepts
        return held_out[np.newaxis]

    def scores(self, bags: Bags) -> Floats:
        """Return scores of shape (1, n_bags, n_targets)."""
        rows = self.scale_.transform(summary(bags))
        return (rows @ self.weights_ + self.intercepts_)[np.newaxis]

    def subjects(self) -> list[str]:
        """What each model looks at, in words."""
        return ["a few features that stand out from the rest"]
