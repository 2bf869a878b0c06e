"""The automatic method."""

from collections import defaultdict
from typing import Any

import numpy as np
from scipy.special import expit

from mildm_core.bags import Bags
from mildm_core.estimator import BagClassifier, shares
from mildm_core.learners.auto.blend import blend
from mildm_core.learners.auto.panel import Panel
from mildm_core.learners.auto.sampling import affordable_bags, in_standard_order
from mildm_core.learners.auto.scales import UnitScale
from mildm_core.learners.auto.screen import Screen
from mildm_core.learners.auto.witness import LandmarkWitness, WindowWitness
from mildm_core.numerics import Floats, Ints
from mildm_core.progress import note, step
from mildm_core.support.parallel import one_blas_thread

REFERENCE_INSTANCES = 1200


class Auto(BagClassifier):
    """Fits many cheap models, and blends them by how they do on training bags held out from them.

    It takes no parameters: scales, penalties, weights and the threshold all come from the training
    bags. The features' units do not matter.

    Attributes
    ----------
    groups_ : dict of list
        For each scaling of the features, the fitted groups of models.
    scales_ : dict of UnitScale
        Those scalings.
    shares_ : ndarray of shape (n_models,)
        Each model's share of the say.
    slopes_ : ndarray of shape (n_models, n_targets)
        A class's margin is the models' scores times these, plus its intercept. Two classes have
        one target.
    intercepts_ : ndarray of shape (n_targets,)
    """

    def _candidates(self) -> dict[str, list[Any]]:
        """The groups of models to try on each scaling of the features."""
        views = ["distances", "matches", "mind", "summary"]
        return {
            "range": [Panel(views, REFERENCE_INSTANCES), WindowWitness(), LandmarkWitness()],
            "rank": [Panel(views, REFERENCE_INSTANCES), Screen()],
        }

    def _fit(self, bags: Bags, y: Ints) -> None:
        kept = affordable_bags(bags, y)
        if len(kept) < len(bags):
            note(f"The data is large, so {type(self).__name__} learned from a sample of the bags.")
            bags, y = bags[kept], y[kept]
        members = np.eye(y.max() + 1, dtype=bool)[y]
        if members.shape[1] == 2:
            members = members[:, 1:]
        targets = members - members.mean(axis=0)
        self.groups_ = self._candidates()
        self.scales_: dict[str, UnitScale] = {}
        held_out = []
        with one_blas_thread():
            bags = in_standard_order(bags)
            for index, (kind, groups) in enumerate(self.groups_.items()):
                with step(index, len(self.groups_)):
                    self.scales_[kind] = UnitScale(kind).fit(bags.instances)
                    scaled = self._scaled(bags, kind)
                    held_out += [group.learn(scaled, y, targets) for group in groups]
        self._blend(np.concatenate(held_out), members)

    def _blend(self, held_out: Floats, members: np.ndarray) -> None:
        blends = [blend(held_out[:, :, k], member) for k, member in enumerate(members.T)]
        self.shares_ = np.mean([each.shares for each in blends], axis=0)
        self.slopes_ = np.column_stack([each.slopes for each in blends])
        self.intercepts_ = np.array([each.intercept for each in blends])

    def _scaled(self, bags: Bags, kind: str) -> Bags:
        return Bags(self.scales_[kind].transform(bags.instances), bags.offsets)

    def _model_scores(self, bags: Bags) -> Floats:
        scores = []
        with one_blas_thread():
            for kind, groups in self.groups_.items():
                scaled = self._scaled(bags, kind)
                scores += [group.scores(scaled) for group in groups]
        return np.concatenate(scores)

    def _scores(self, bags: Bags) -> Floats:
        # Summed over the models m, for each bag b and target k.
        margins = np.einsum("mbk,mk->bk", self._model_scores(bags), self.slopes_) + self.intercepts_
        if margins.shape[1] == 1:
            return expit(margins[:, 0])
        return shares(expit(margins))

    def describe(self) -> str:
        self._require_fit()
        models = [
            (subject, kind)
            for kind, groups in self.groups_.items()
            for group in groups
            for subject in group.subjects()
        ]
        say: dict[str, float] = defaultdict(float)
        for (subject, _), share in zip(models, self.shares_, strict=True):
            say[subject] += share
        leading = [subject for subject in say if say[subject] >= 0.05]
        leading.sort(key=lambda subject: say[subject], reverse=True)
        grounds = "; ".join(f"{subject} ({say[subject]:.0%})" for subject in leading)
        text = (
            f"It tried {len(models)} models, tested each on training bags kept from it, and gave "
            f"the better ones more say. Its answer rests on {grounds}."
        )
        uses_ranks = [kind == "rank" for _, kind in models]
        if self.shares_[uses_ranks].sum() > 0.5:
            text += " The order of a feature's values served better than the values themselves."
        return text
