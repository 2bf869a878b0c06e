"""mi-SVM (Andrews, Tsochantaridis and Hofmann, 2002), which Weka calls MISVM.

Instances start with their bag's label. In each round a linear SVM learns from them, and those in
positive bags take its sign, with each bag's highest kept positive. The rounds end when no label
changes. A bag's evidence is its highest instance's output, measured from the threshold that makes
the fewest errors on the training bags.
"""

from typing import Any, ClassVar

import numpy as np

from mildm_core.bags import Bags
from mildm_core.classifiers.grading import scores_from_evidence
from mildm_core.classifiers.linear import LinearProblem, rounded_hinge
from mildm_core.estimator import BagClassifier
from mildm_core.learners.scaling import Scaled
from mildm_core.learners.threshold import CLOSE, best_threshold
from mildm_core.numerics import Floats, Ints
from mildm_core.progress import note, step
from mildm_core.support.errors import SettingsError


class MISVM(BagClassifier):
    """A linear SVM on min-max scaled instances whose labels it works out itself.

    Parameters
    ----------
    C : float, default=1.0
        The mean cost of an instance on the wrong side of the margin.
    max_rounds : int, default=100
        The most times that the SVM is trained.
    positive : label, default=None
        The class whose bags hold a positive instance. None means a label such as 1 or yes, or
        else the second.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        An instance's output is `instance @ coef_ + intercept_`.
    intercept_ : float
    """

    needs_positive: ClassVar[bool] = True

    def __init__(self, C: float = 1.0, max_rounds: int = 100, positive: Any = None) -> None:
        self.C = C
        self.max_rounds = max_rounds
        self.positive = positive

    def _fit(self, bags: Bags, y: Ints) -> None:
        if not (self.C > 0 and self.max_rounds >= 1):
            raise SettingsError(
                "MISVM needs a cost C above 0 and at least 1 round, "
                f"not {self.C} and {self.max_rounds}."
            )
        scaled = Scaled.of(bags.instances)
        problem = LinearProblem(scaled.rows, ridge=1.0, name="MISVM")
        # Each class, and each bag in it, costs the same. Otherwise the class with more instances
        # can take them all in the first round, which leaves nothing to relabel.
        share = 1 / (2 * np.bincount(y)[y] * bags.sizes)
        costs = self.C * bags.n_instances * share.repeat(bags.sizes)
        in_positive_bag = np.repeat(y == 1, bags.sizes)
        labels = in_positive_bag
        for index in range(self.max_rounds):
            with step(index, self.max_rounds):
                problem.solve(rounded_hinge(np.where(labels, 1.0, -1.0), costs))
            outputs = problem.outputs()
            highest = np.maximum.reduceat(outputs, bags.offsets[:-1])
            # Instances tied for a bag's highest all stay, so that their order does not matter.
            bar = np.minimum(highest, 0).repeat(bags.sizes) - CLOSE
            previous = labels
            labels = in_positive_bag & (outputs >= bar)
            if (labels == previous).all():
                break
        else:
            note(f"MISVM stopped after round {self.max_rounds}, with labels still changing.")
        intercept = problem.intercept - best_threshold(highest, y)
        self.coef_, self.intercept_ = scaled.plane(problem.coef, intercept)

    def _scores(self, bags: Bags) -> Floats:
        outputs = bags.instances @ self.coef_ + self.intercept_
        return scores_from_evidence(2 * np.maximum.reduceat(outputs, bags.offsets[:-1]))
