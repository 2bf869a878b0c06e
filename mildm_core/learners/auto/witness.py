"""Models for labels that a few telling instances decide, which whole-bag views dilute.

An instance scores s = w·φ(x), and a bag the soft maximum log(mean(exp(s))). Gradient descent
minimises the class-balanced logistic loss. Leaving a bag out has no closed form here, so inner
folds are fitted too, as further columns of w in the same matrix products.
"""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
from scipy.special import expit

from mildm_core.bags import Bags, as_matrix
from mildm_core.distances.kernel import squared_distances
from mildm_core.estimator import Estimator
from mildm_core.learners.auto.blend import agreement
from mildm_core.learners.auto.lesson import Lesson
from mildm_core.learners.auto.ridge import whitening
from mildm_core.learners.auto.scales import UnitScale, side_by_side
from mildm_core.numerics import Floats, Matrix, reciprocal
from mildm_core.progress import checkpoint

PENALTY = 1e-4
STEPS = 50
EARLY_STEPS = 10
HOPELESS = 0.15
"""Descent ends early if its held-out scores' correlation is then this far behind the best."""

STEP_SIZE = 30.0
MOMENTUM = 0.85

LANDMARKS = 128
MOST_SIMILARITIES = 2**25
"""There are fewer landmarks where instances × landmarks would exceed this."""

SHARPNESS = 1.5
"""Similarity to a landmark is exp(−SHARPNESS) at the mean squared distance between instances."""


def _soft_maximum(scores: np.ndarray, bags: Bags) -> tuple[Floats, Floats]:
    """Each bag's soft maximum, and the sum of its instances' weights, which replace `scores`."""
    starts = bags.offsets[:-1]
    top = np.maximum.reduceat(scores, starts)
    scores -= np.repeat(top, bags.sizes, axis=0)
    # Smaller weights count for nothing, and would make slow subnormal numbers.
    np.maximum(scores, -30, out=scores)
    np.exp(scores, out=scores)
    total = np.add.reduceat(scores, starts)
    return top + np.log(total / bags.sizes[:, None]), total


def _pooled(bags: Bags, weights: Floats) -> Floats:
    checkpoint()
    return _soft_maximum(bags.instances @ weights, bags)[0]


def _descend(
    bags: Bags, member: Floats, used: Floats, is_hopeless: Callable[[Floats], bool]
) -> tuple[Floats, Floats, Floats]:
    """Weights, intercepts and the bags' margins, one a column of `member` (0 to 1).

    Each column learns from the bags that are `used` in it.
    """
    checkpoint()
    features = bags.instances.astype(
        np.float32, copy=False
    )  # twice as quick, and ample for finding a slope
    unit = reciprocal(np.asarray(bags.total_variance()))
    # Members and the rest each make up half of the loss.
    members, others = used * member, used * (1 - member)
    share = members * reciprocal(2 * members.sum(axis=0))
    share += others * reciprocal(2 * others.sum(axis=0))
    fits = member.shape[1]
    weights = np.zeros((bags.n_features, fits))
    velocity = np.zeros_like(weights)
    bias = np.zeros(fits)
    pace = np.full(fits, STEP_SIZE)
    last_loss = np.full(fits, np.inf)
    for done in range(STEPS + 1):
        checkpoint()
        attention = features @ weights.astype(np.float32)
        pooled, total = _soft_maximum(attention, bags)
        margins = pooled - (share * pooled).sum(axis=0) + bias
        if done == STEPS or (done == EARLY_STEPS and is_hopeless(margins)):
            break
        loss = (share * (np.logaddexp(0, margins) - member * margins)).sum(axis=0)
        # Steps that keep overshooting would let rounding errors grow until they changed the model.
        overshot = loss > 1.01 * last_loss
        last_loss = loss
        pace[overshot] /= 2
        velocity[:, overshot] = 0
        error = share * (expit(margins) - member)
        bias -= 3 * error.sum(axis=0)
        error -= share * error.sum(axis=0)
        attention *= np.repeat((error / total).astype(np.float32), bags.sizes, axis=0)
        gradient = unit * (attention.T @ features).T + PENALTY * weights
        velocity *= MOMENTUM
        velocity -= pace * gradient
        weights += velocity
    return weights, bias - (share * pooled).sum(axis=0), margins


def _as_models(margins: Floats) -> Floats:
    """Scores of shape (n_models, n_bags, n_targets), from margins of shape (n_bags, n_classes)."""
    scores = expit(margins) - 0.5
    if scores.shape[1] > 2:
        return scores[np.newaxis]
    # The one target is the second class, so evidence for the first counts against it.
    return np.stack([scores[:, 1:], -scores[:, :1]])


class _Witness(Estimator):
    """Looks for each class's telling instances. Subclasses say what φ is.

    Of two classes either may have them, so there are then two models of the one target.
    """

    words: ClassVar[str]

    def _learn_features(self, bags: Bags) -> Matrix:
        raise NotImplementedError

    def _features(self, instances: Matrix) -> Matrix:
        raise NotImplementedError

    def learn(self, bags: Bags, lesson: Lesson, rival: float = 0) -> Floats:
        """Return held-out scores of shape (n_models, n_bags, n_targets).

        `rival` is the best `agreement` of the models so far.
        """
        bags = Bags(self._learn_features(bags), bags.offsets)
        used = lesson.used.T.astype(float)
        (count, fits), classes = used.shape, lesson.members.shape[1]

        def held_out(margins: Floats) -> Floats:
            return _as_models(margins.reshape(count, fits, classes)[np.arange(count), lesson.folds])

        def is_hopeless(margins: Floats) -> bool:
            return agreement(held_out(margins), lesson.targets) < rival - HOPELESS

        # There is a column for each class of each fit.
        weights, intercepts, margins = _descend(
            bags, np.tile(lesson.members, fits), np.repeat(used, classes, axis=1), is_hopeless
        )
        self.weights_ = weights[:, -classes:].copy()
        self.intercepts_ = intercepts[-classes:]
        return held_out(margins)

    def scores(self, bags: Bags) -> Floats:
        features = Bags(self._features(bags.instances), bags.offsets)
        return _as_models(_pooled(features, self.weights_) + self.intercepts_)

    def subjects(self) -> list[str]:
        """What each model looks at, in words."""
        model_count = 2 if len(self.intercepts_) == 2 else 1
        return [self.words] * model_count


class WindowWitness(_Witness):
    """φ holds each feature and its square, so w can favour a window of values in a few features."""

    words = "whether any instance has its key features in the right range"

    def _learn_features(self, bags: Bags) -> Matrix:
        self.centre_ = bags.instances.mean(axis=0)
        powers = self._powers(bags.instances)
        self.scale_ = UnitScale().fit(powers)
        return self.scale_.transform(powers)

    def _features(self, instances: Matrix) -> Matrix:
        return self.scale_.transform(self._powers(instances))

    def _powers(self, instances: Matrix) -> Matrix:
        # The squared distance from the centre, less a constant so that zeros stay zeros.
        return side_by_side([instances, instances * instances - instances * (2 * self.centre_)])


class LandmarkWitness(_Witness):
    """φ is a Gaussian kernel's, approximated through a sample of instances (Nyström's method)."""

    words = "whether any instance is of a telling kind"

    def _learn_features(self, bags: Bags) -> Matrix:
        count = min(LANDMARKS, max(1, MOST_SIMILARITIES // bags.n_instances))
        rows = np.random.default_rng(0).permutation(bags.n_instances)[:count]
        self.landmarks_ = bags.instances[rows]
        self.sharpness_ = float(SHARPNESS * reciprocal(np.asarray(2 * bags.total_variance())))
        self.basis_ = whitening(self._similarities(as_matrix(self.landmarks_)))
        return self._features(bags.instances)

    def _features(self, instances: Matrix) -> Matrix:
        similarities = self._similarities(instances)
        checkpoint()
        return similarities @ self.basis_.astype(similarities.dtype)

    def _similarities(self, instances: Matrix) -> Floats:
        distances = squared_distances(instances, self.landmarks_)
        distances *= -self.sharpness_
        return np.exp(distances, out=distances)
