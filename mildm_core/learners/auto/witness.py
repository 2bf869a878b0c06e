"""Models for labels that a few telling instances decide, which whole-bag views dilute.

An instance scores s = w·φ(x), and a bag the soft maximum log(mean(exp(βs))) / β. Gradient descent
minimises the class-balanced logistic loss. Leaving a bag out has no closed form here, so inner
folds are fitted too, as further columns of w in the same matrix products.
"""

import numpy as np
from scipy.special import expit

from mildm_core.bags import Bags
from mildm_core.distances import squared_distances
from mildm_core.estimator import Estimator
from mildm_core.learners.auto.ridge import whitening
from mildm_core.learners.auto.sampling import by_class
from mildm_core.numerics import Floats, Ints, Matrix, reciprocal
from mildm_core.progress import checkpoint

INNER_FOLDS = 5
LANDMARKS = 128
MOST_VALUES = 2**25
"""There are fewer landmarks where instances × landmarks would exceed this."""

SHARPNESS = 1.5
HARDNESS = 4.0  # β
PENALTY = 0.001
STEPS, STEP_SIZE, MOMENTUM = 50, 3.0, 0.85


def _soft_maximum(scores: Floats, bags: Bags) -> tuple[Floats, Floats]:
    """Each bag's soft maximum, and the sum of the instances' weights, which replace `scores`."""
    starts = bags.offsets[:-1]
    top = np.maximum.reduceat(scores, starts)
    scores -= np.repeat(top, bags.sizes, axis=0)
    np.exp(scores, out=scores)
    total = np.add.reduceat(scores, starts)
    return (top + np.log(total / bags.sizes[:, None])) / HARDNESS, total


def _descend(bags: Bags, member: Floats, used: Floats) -> tuple[Floats, Floats]:
    """Weights and intercepts, one a column of `member` (1 or 0), learned from the bags `used`."""
    features = bags.instances
    # Steps are sized as if the features had a total variance of 1.
    unit = reciprocal(np.asarray(bags.total_variance()))
    share = sum(
        side * reciprocal(2 * side.sum(axis=0)) for side in (used * member, used * (1 - member))
    )
    weights = np.zeros((bags.n_features, member.shape[1]))
    velocity, bias = np.zeros_like(weights), np.zeros(member.shape[1])
    pace, last_loss = np.full(len(bias), STEP_SIZE), np.full(len(bias), np.inf)
    for _ in range(STEPS):
        checkpoint()
        attention = features @ (HARDNESS * weights)
        pooled, total = _soft_maximum(attention, bags)
        margins = pooled - (share * pooled).sum(axis=0) + bias
        loss = (share * (np.logaddexp(0, margins) - member * margins)).sum(axis=0)
        # Steps that keep overshooting would let rounding errors grow until they changed the model.
        overshot, last_loss = loss > 1.01 * last_loss, loss
        pace[overshot] /= 2
        velocity[:, overshot] = 0
        error = share * (expit(margins) - member)
        bias -= 3 * error.sum(axis=0)
        error -= share * error.sum(axis=0)
        attention *= np.repeat(error / total, bags.sizes, axis=0)
        velocity *= MOMENTUM
        velocity -= pace * (unit * (attention.T @ features).T + PENALTY * weights)
        weights += velocity
    return weights, bias - (share * _pooled(bags, weights)).sum(axis=0)


def _pooled(bags: Bags, weights: Floats) -> Floats:
    return _soft_maximum(bags.instances @ (HARDNESS * weights), bags)[0]


class Witness(Estimator):
    """Looks for each class's telling instances: linearly, or `curved` through landmarks.

    Of two classes either may have them, so there are then two models of the one target.
    """

    def __init__(self, curved: bool = False) -> None:
        self.curved = curved

    def learn(self, bags: Bags, y: Ints, targets: Floats) -> Floats:
        """Return held-out scores of shape (n_models, n_bags, n_targets)."""
        if self.curved:
            count = min(LANDMARKS, max(1, MOST_VALUES // bags.n_instances))
            rows = np.random.default_rng(0).permutation(bags.n_instances)[:count]
            self.landmarks_ = bags.instances[rows]
            self.sharpness_ = float(SHARPNESS * reciprocal(np.asarray(2 * bags.total_variance())))
            similarities = self._features(bags.instances)
            basis = whitening(similarities[rows])
            bags = Bags(similarities @ basis, bags.offsets)
        classes, fits = y.max() + 1, INNER_FOLDS + 1
        fold = np.empty_like(y)
        fold[by_class(y)] = np.arange(len(y)) % INNER_FOLDS
        used = (fold[:, None] != np.arange(fits)).astype(float)
        weights, intercept = _descend(
            bags, np.tile(np.eye(classes)[y], fits), np.repeat(used, classes, axis=1)
        )
        self.weights_ = basis @ weights[:, -classes:] if self.curved else weights[:, -classes:]
        self.intercept_ = intercept[-classes:]
        margins = (_pooled(bags, weights) + intercept).reshape(len(y), fits, classes)
        return _as_models(margins[np.arange(len(y)), fold])

    def scores(self, bags: Bags) -> Floats:
        features = Bags(self._features(bags.instances), bags.offsets)
        return _as_models(_pooled(features, self.weights_) + self.intercept_)

    def subjects(self) -> list[str]:
        """What each model looks at, in words."""
        return ["the few most telling instances in the bag"] * (
            2 if len(self.intercept_) == 2 else 1
        )

    def _features(self, instances: Matrix) -> Matrix:
        if not self.curved:
            return instances
        similarities = squared_distances(instances, self.landmarks_)
        similarities *= -self.sharpness_
        return np.exp(similarities, out=similarities)


def _as_models(margins: Floats) -> Floats:
    scores = expit(margins) - 0.5
    return np.stack([scores[:, 1:], -scores[:, :1]]) if scores.shape[1] == 2 else scores[None]
