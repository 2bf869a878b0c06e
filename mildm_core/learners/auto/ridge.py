"""Kernel ridge regression whose penalty is chosen by exact leave-one-out error.

With the training kernel's eigenvectors U and eigenvalues e, the fit is H·t for the hat matrix
H = U·diag(e / (e + λ))·Uᵀ + 1/n, and leaving bag i out turns its residual r into r / (1 − Hᵢᵢ).
Leaving out a group g turns its residuals into (I − H_gg)⁻¹·r.
Bags are only compared with reference bags (Nyström's method), which is exact when all are.
"""

import numpy as np

from mildm_core.estimator import Estimator
from mildm_core.numerics import TIE, Floats, Ints, reciprocal
from mildm_core.progress import checkpoint

PENALTIES = np.array([10, 3, 1, 0.3, 0.1, 0.03, 0.003])
"""As shares of the kernel's variance."""


def whitening(kernel: Floats) -> Floats:
    """Turns rows of kernel values into features whose inner products are the kernel."""
    values, vectors = np.linalg.eigh(kernel)
    kept = values > max(TIE * values[-1], TIE)
    return vectors[:, kept] / np.sqrt(values[kept])


def _without_groups(residuals: Floats, features: Floats, shrinkage: Floats, groups: Ints) -> Floats:
    """The residuals when each bag's whole group is left out. Groups of one size go together."""
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    for size in np.unique(sizes[sizes > 0]):
        members = order[sizes[groups[order]] == size].reshape(-1, size)
        rows = features[members]
        for own, factors in zip(residuals, shrinkage, strict=True):
            checkpoint()
            # H_gg is B·Bᵀ. A large group is solved in the features' dimension, by Woodbury.
            constant = np.full((*members.shape, 1), len(groups) ** -0.5)
            half = np.concatenate([rows * np.sqrt(factors), constant], axis=2)
            if size <= half.shape[2]:
                own[members] = np.linalg.solve(np.eye(size) - half @ half.mT, own[members])
            else:
                inner = np.eye(half.shape[2]) - half.mT @ half
                own[members] += half @ np.linalg.solve(inner, half.mT @ own[members])
    return residuals


def _best_ridge(features: Floats, targets: Floats, groups: Ints | None) -> tuple[Floats, Floats]:
    """Weights and leave-one-out residuals on orthogonal features, at each target's best penalty."""
    count = len(targets)
    squares = features**2
    eigenvalues = squares.sum(axis=0)
    # From here on, the first axis runs over the penalties.
    shrinkage = 1 / (eigenvalues + PENALTIES[:, None] * eigenvalues.sum() / count)
    weights = shrinkage[:, :, None] * (features.T @ targets)
    residuals = targets - features @ weights
    if groups is None:
        residuals /= 1 - ((shrinkage @ squares.T)[:, :, None] + 1 / count)
    else:
        residuals = _without_groups(residuals, features, shrinkage, groups)
    errors = (residuals**2).sum(axis=1)
    best = (errors <= errors.min(axis=0) * (1 + TIE)).argmax(axis=0)  # the strongest, if tied
    each_target = np.arange(targets.shape[1])
    return weights[best, :, each_target].T, residuals[best, :, each_target].T


class DistanceRidge(Estimator):
    """Learns targets from squared distances d² to reference bags.

    Once centred, −d² is the linear kernel. The `curved` one is −d, which needs no width.
    """

    def __init__(self, curved: bool = False) -> None:
        self.curved = curved

    def learn(
        self, distances: Floats, references: Ints, targets: Floats, groups: Ints | None = None
    ) -> Floats:
        """Fit centred targets of shape (n_bags, n_targets); return their held-out scores."""
        count = len(targets)
        self.unit_ = float(reciprocal(distances.mean()))
        kernel = self._kernel(distances)
        among_references = kernel[references]
        basis = whitening(among_references - among_references.mean(axis=0))
        centre = kernel.mean(axis=0)
        features = (kernel - centre) @ basis
        if len(references) < count:  # otherwise the features are orthogonal already
            _, rotation = np.linalg.eigh(features.T @ features)
            basis = basis @ rotation
            features = features @ rotation
        weights, residuals = _best_ridge(features, targets, groups)
        self.weights_ = basis @ weights
        self.intercept_ = -centre @ self.weights_
        # Leaving a bag out moves the mean target away from its class, which would count against it.
        left_out = np.arange(count) if groups is None else groups
        sums = np.zeros((left_out.max() + 1, targets.shape[1]))
        np.add.at(sums, left_out, targets)
        moved = sums / (count - np.bincount(left_out))[:, None]
        return targets + moved[left_out] - residuals

    def scores(self, distances: Floats) -> Floats:
        return self._kernel(distances) @ self.weights_ + self.intercept_

    def _kernel(self, distances: Floats) -> Floats:
        kernel = distances * self.unit_
        if self.curved:
            np.sqrt(kernel, out=kernel)
        return np.subtract(kernel.mean(axis=1, keepdims=True), kernel, out=kernel)
