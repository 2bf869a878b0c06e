"""The automatic method."""

from collections import Counter
from typing import Any

import numpy as np
from scipy.special import expit

from mildm_core.bags import Bags
from mildm_core.estimator import BagClassifier, shares
from mildm_core.learners.auto.blend import blend
from mildm_core.learners.auto.panel import Panel
from mildm_core.learners.auto.sampling import in_standard_order
from mildm_core.learners.auto.scales import SCALES, UnitScale
from mildm_core.learners.auto.witness import Witness
from mildm_core.numerics import Floats, Ints
from mildm_core.parallel import one_blas_thread
from mildm_core.progress import step

_VIEWS = "distances matches mind summary"


class Auto(BagClassifier):
    """Fits many cheap models, and blends them by how they do on training bags held out from them.

    It has no settings, and the features' units do not matter.
    """

    def _candidates(self) -> dict[str, list[Any]]:
        """The groups of models to try on each scaling of the features."""
        return {
            "spread": [Witness()],
            "range": [Panel(_VIEWS), Witness(curved=True)],
            "rank": [Panel(_VIEWS)],
        }

    def _fit(self, bags: Bags, y: Ints) -> None:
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
        odds = np.einsum("mbk,mk->bk", self._model_scores(bags), self.slopes_) + self.intercepts_
        return expit(odds[:, 0]) if odds.shape[1] == 1 else shares(expit(odds))

    def describe(self) -> str:
        self._require_fit()
        looks: Counter[str] = Counter()
        scalings: Counter[str] = Counter()
        models = [
            (subject, SCALES[kind])
            for kind, groups in self.groups_.items()
            for group in groups
            for subject in group.subjects()
        ]
        for (subject, scaling), share in zip(models, self.shares_, strict=True):
            looks[subject] += share
            scalings[scaling] += share
        return (
            f"It tried {len(models)} models on training bags held out from them, and blended the "
            f"best. The blend looks at {_listed(looks)}. It works with {_listed(scalings)}."
        )


def _listed(weights: Counter[str]) -> str:
    return "; ".join(
        f"{words} ({share:.0%})" for words, share in weights.most_common() if share >= 0.05
    )
