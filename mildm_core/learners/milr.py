"""Multi-instance logistic regression (Weka's MILR, under its standard assumption).

An instance is positive with probability p = logistic(w·x + b), and a bag is positive unless all
its instances are negative (noisy-OR): P = 1 - Π(1 - p) = 1 - exp(-S), with S = Σ softplus(w·x + b).
Training maximises the bags' likelihood less a ridge penalty on w.
"""

from typing import Any, ClassVar

import numpy as np
from scipy.special import expit

from mildm_core.bags import Bags
from mildm_core.classifiers.grading import scores_from_evidence
from mildm_core.classifiers.linear import LinearProblem, LocalLoss, Loss
from mildm_core.estimator import BagClassifier
from mildm_core.learners.scaling import Scaled
from mildm_core.numerics import Floats, Ints
from mildm_core.support.errors import SettingsError

EVEN = np.log(2)
"""The S at which a bag is as likely positive as not."""


class MILR(BagClassifier):
    """Logistic instances joined by noisy-OR.

    Parameters
    ----------
    ridge : float, default=1.0
        The penalty on the squared weights of the standardised features.
    positive : label, default=None
        The class whose bags hold a positive instance. None means a label such as 1 or yes, or
        else the second.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        An instance's log-odds are `instance @ coef_ + intercept_`.
    intercept_ : float
    """

    needs_positive: ClassVar[bool] = True

    def __init__(self, ridge: float = 1.0, positive: Any = None) -> None:
        self.ridge = ridge
        self.positive = positive

    def _fit(self, bags: Bags, y: Ints) -> None:
        if not self.ridge >= 0:
            raise SettingsError(f"MILR's ridge must be 0 or more, not {self.ridge}.")
        scaled = Scaled.of(bags.instances, standardise=True)
        # Start with a bag of average size undecided, however large that is.
        start = np.log(np.expm1(EVEN / bags.sizes.mean()))
        problem = LinearProblem(scaled.rows, ridge=2 * self.ridge, name="MILR", intercept=start)
        problem.solve(noisy_or(bags, y == 1))
        self.coef_, self.intercept_ = scaled.plane(problem.coef, problem.intercept)

    def _scores(self, bags: Bags) -> Floats:
        outputs = bags.instances @ self.coef_ + self.intercept_
        # log S orders bags as P does but never saturates.
        log_sums = np.logaddexp.reduceat(_log_softplus(outputs), bags.offsets[:-1])
        return scores_from_evidence(log_sums - np.log(EVEN))


def _log_softplus(outputs: Floats) -> Floats:
    """Far below 0, softplus(z) would round to 0, and its logarithm is simply z."""
    floor = -30
    below_floor = np.minimum(outputs - floor, 0)
    return np.log(_softplus(np.maximum(outputs, floor))) + below_floor


def _softplus(outputs: Floats) -> Floats:
    return np.maximum(outputs, 0) + np.log1p(np.exp(-np.abs(outputs)))


def noisy_or(bags: Bags, positive: np.ndarray) -> Loss:
    """The bags' negative log-likelihood, as a function of their instances' log-odds."""
    starts, sizes = bags.offsets[:-1], bags.sizes

    def loss(outputs: Floats) -> LocalLoss:
        sums = np.maximum(np.add.reduceat(_softplus(outputs), starts), 1e-100)
        bag_chances = -np.expm1(-sums)
        odds_against = np.exp(-sums) / bag_chances
        chances = expit(outputs)
        slopes = np.where(positive, -odds_against, 1.0).repeat(sizes) * chances
        # The Hessian has a diagonal part, and a part that couples a positive bag's instances.
        diagonal = slopes * (1 - chances)
        coupling = np.where(positive, odds_against / bag_chances, 0.0)

        def curve(change: Floats) -> Floats:
            moved = coupling * np.add.reduceat(chances * change, starts)
            return diagonal * change + chances * moved.repeat(sizes)

        bag_losses = np.where(positive, -np.log(bag_chances), sums)
        return LocalLoss(value=bag_losses.sum(), slopes=slopes, curve=curve)

    return loss
