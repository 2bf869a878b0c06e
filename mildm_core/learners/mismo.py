"""An SVM with a set kernel (Gärtner, Flach, Kowalczyk and Smola, 2002), which Weka calls MISMO.

The kernel of two bags is the mean of exp(-d² / σ²) over all pairs of their instances. The bags
are given coordinates whose inner products are that kernel, and a linear SVM learns from those.
The coordinates come from reference bags (Nyström's method), which is exact when all bags are.
"""

from functools import partial

import numpy as np

from mildm_core.bags import Bags
from mildm_core.classifiers.grading import scores_from_evidence
from mildm_core.classifiers.linear import LinearProblem, rounded_hinge
from mildm_core.distances.kernel import BLOCK, reduce_distances
from mildm_core.estimator import BagClassifier
from mildm_core.learners.auto.ridge import whitening
from mildm_core.learners.auto.sampling import sample_bags
from mildm_core.learners.scaling import range_factors, scaled_bags
from mildm_core.numerics import NOISE, Floats, Ints, blocks, column_moments
from mildm_core.progress import checkpoint, note
from mildm_core.support.errors import SettingsError
from mildm_core.support.parallel import one_blas_thread

REFERENCE_BAGS = 1000
"""The most bags that others are compared with, so that memory grows only as the bags do."""

FEWEST_BAGS_AT_ONCE = 16
"""With fewer, preparing the reference instances would outlast measuring them."""


class MISMO(BagClassifier):
    """A support vector machine on the mean Gaussian similarity between two bags' instances.

    Features are scaled to their range in the training bags. With more than two classes, each is
    learned against the rest, from one kernel.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a bag on the wrong side of the margin. The kernel is scaled so that the
        training bags have a variance of 1, so C means the same for bags of any size.
    width : float, default=1.0
        σ², as a multiple of the scaled training instances' total variance.

    Attributes
    ----------
    factors_ : ndarray of shape (n_features,)
        What each feature is multiplied by.
    sigma2_ : float
        σ², in the scaled features' units.
    instances_, offsets_ : ndarray
        The scaled reference bags.
    weights_ : ndarray of shape (n_reference_bags, n_outputs)
        A bag's outputs are `kernel @ weights_ + intercepts_`. Two classes have one output.
    intercepts_ : ndarray of shape (n_outputs,)

    Examples
    --------
    >>> bags = [[[0.0], [1.0]], [[0.5]], [[0.0], [9.0]], [[8.5]]]
    >>> MISMO().fit(bags, [0, 0, 1, 1]).predict([[[8.2]]]).tolist()
    [1]
    """

    def __init__(self, C: float = 1.0, width: float = 1.0) -> None:
        self.C = C
        self.width = width

    def _fit(self, bags: Bags, y: Ints) -> None:
        if not (0 < self.C < np.inf and 0 < self.width < np.inf):
            raise SettingsError(
                f"MISMO needs a cost C and a width above 0, not {self.C} and {self.width}."
            )
        self.factors_ = range_factors(bags)
        training = scaled_bags(bags, self.factors_)
        variance = float(column_moments(training.instances)[1].sum())
        self.sigma2_ = self.width * variance if variance > 0 else self.width

        chosen = sample_bags(y, REFERENCE_BAGS)
        if len(chosen) < len(bags):
            note("There are many bags, so MISMO compared each with a sample of them.")
        references = training[chosen]
        self.instances_ = references.instances
        self.offsets_ = references.offsets

        kernel = _set_kernel(training, references, self.sigma2_)
        with one_blas_thread():
            self._fit_planes(kernel, chosen, y)

    def _fit_planes(self, kernel: Floats, chosen: Ints, y: Ints) -> None:
        """Learn `weights_` and `intercepts_` from the bags' kernel with the `chosen` ones."""
        basis = whitening(kernel[chosen])
        checkpoint()
        coordinates = kernel @ basis
        # Means over large bags differ little, and a fixed C would then hardly fit them at all.
        variance = coordinates.var(axis=0).sum()
        stretch = 1 / np.sqrt(variance) if variance > NOISE else 0.0
        coordinates *= stretch

        class_count = len(self.classes_)
        learned_classes = [1] if class_count == 2 else range(class_count)
        costs = np.full(len(y), float(self.C))
        weights, intercepts = [], []
        for code in learned_classes:
            problem = LinearProblem(coordinates, ridge=1.0, name="MISMO")
            problem.solve(rounded_hinge(np.where(y == code, 1.0, -1.0), costs))
            weights.append(stretch * (basis @ problem.coef))
            intercepts.append(problem.intercept)
        self.weights_ = np.column_stack(weights)
        self.intercepts_ = np.array(intercepts)

    def _scores(self, bags: Bags) -> Floats:
        references = Bags(self.instances_, self.offsets_)
        scaled = scaled_bags(bags, self.factors_)
        outputs = np.empty((len(bags), len(self.intercepts_)))
        for part in blocks(len(bags), BLOCK // len(references)):
            kernel = _set_kernel(scaled[part], references, self.sigma2_)
            outputs[part] = kernel @ self.weights_ + self.intercepts_
        if len(self.classes_) == 2:
            # The first class's output is the negative of the second's.
            return scores_from_evidence(2 * outputs[:, 0])
        return scores_from_evidence(outputs)


def _set_kernel(bags: Bags, references: Bags, sigma2: float) -> Floats:
    """The mean similarity over each pair of bags' instances: (n_bags, n_reference_bags)."""
    kernel = np.empty((len(bags), len(references)))
    for part in blocks(len(bags), max(FEWEST_BAGS_AT_ONCE, BLOCK // references.n_instances)):
        group = bags[part]
        summing = partial(_similarity_sums, starts=group.offsets[:-1], sigma2=sigma2)
        # Distances are centred on the first argument, so a wild new bag cannot blur the others'.
        by_instance = np.vstack(reduce_distances(references.instances, group.instances, summing))
        sums = np.add.reduceat(by_instance, references.offsets[:-1]).T
        kernel[part] = sums / np.outer(group.sizes, references.sizes)
    return kernel


def _similarity_sums(distances: Floats, starts: Ints, sigma2: float) -> Floats:
    """Each row's similarities, summed over the columns of each bag. `distances` is overwritten."""
    checkpoint()
    distances /= -sigma2
    similarities = np.exp(distances, out=distances)
    return np.add.reduceat(similarities, starts, axis=1)
