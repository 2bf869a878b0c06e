"""The automatic method, for classes and for numbers."""

from typing import Any

import numpy as np
from scipy.special import expit

from mildm_core.bags import Bags
from mildm_core.estimator import BagClassifier, BagRegressor, HeldOut, shares
from mildm_core.learners.auto.blend import Blend, blend, blend_numbers
from mildm_core.learners.auto.ensemble import REFERENCE_INSTANCES, Ensemble
from mildm_core.learners.auto.panel import Panel
from mildm_core.numerics import Floats, Ints


class Auto(Ensemble, BagClassifier):
    """Fits many cheap models, and blends them by how they do on training bags held out from them.

    It takes no parameters: scales, penalties, weights and the threshold all come from the training
    bags. The features' units do not matter.

    Attributes
    ----------
    kinds_ : Kinds or None
        For large bags, the models that count every instance.
    largest_bag_ : int or None
        With those, the other models see at most so many instances of a bag.
    groups_ : dict of list
        For each scaling of the features, the other models, in groups.
    scales_ : dict of UnitScale
        Those scalings.
    shares_ : ndarray of shape (n_models,)
        Each model's share of the say. Those of `kinds_` come last.
    slopes_ : ndarray of shape (n_models, n_targets)
        A class's margin is the models' scores times these, plus its intercept. Two classes have
        one target.
    intercepts_ : ndarray of shape (n_targets,)
    """

    def _blends(self, held_out: Floats, y: Ints) -> list[Blend]:
        codes = [1] if held_out.shape[2] == 1 else range(held_out.shape[2])
        return [blend(held_out[:, :, target], y == code) for target, code in enumerate(codes)]

    def _scores(self, bags: Bags) -> Floats:
        return _as_shares(self._bag_margins(bags))

    def _importance(self, bags: Bags) -> Floats:
        return _as_shares(self._instance_margins(bags, reach=3))

    def held_out(self) -> HeldOut:
        scores = _as_shares(self.held_out_margins_)
        return HeldOut(self.held_out_bags_, scores[:, ::-1] if self.swapped_ else scores)


def _as_shares(margins: Floats) -> Floats:
    if margins.shape[1] == 1:
        return np.column_stack([1 - expit(margins), expit(margins)])
    return shares(expit(margins))


class AutoRegressor(Ensemble, BagRegressor):
    """`Auto` for a label that is a number. It also tries models that add up a bag's instances.

    Attributes
    ----------
    kinds_, largest_bag_, groups_, scales_, shares_, slopes_, intercepts_
        As in `Auto`. The one margin is the prediction.
    """

    def _candidates(self) -> dict[str, list[Any]]:
        candidates = super()._candidates()
        views = ["matches", "mind", "summary", "totals", "alike"]
        candidates["range"][0] = Panel(views, REFERENCE_INSTANCES)
        return candidates

    def _blends(self, held_out: Floats, y: Floats) -> list[Blend]:
        return [blend_numbers(held_out[:, :, 0], y)]

    def _predict(self, bags: Bags) -> Floats:
        return self._bag_margins(bags)[:, 0]

    def _importance(self, bags: Bags) -> Floats:
        return self._instance_margins(bags, reach=float(self.held_out_margins_.std()))[:, 0]

    def held_out(self) -> HeldOut:
        return HeldOut(self.held_out_bags_, self.held_out_margins_[:, 0])
