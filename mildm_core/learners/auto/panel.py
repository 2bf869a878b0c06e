"""The whole-bag models, which share one pass over the distances to reference bags."""

import numpy as np

from mildm_core.bags import Bags, as_matrix
from mildm_core.distances.kernel import squared_distances
from mildm_core.estimator import Estimator
from mildm_core.learners.auto.lesson import Lesson
from mildm_core.learners.auto.ridge import DistanceRidge
from mildm_core.learners.auto.sampling import sample_bags, thinned
from mildm_core.learners.auto.scales import UnitScale
from mildm_core.learners.auto.views import VIEWS
from mildm_core.numerics import Floats, Matrix, blocks
from mildm_core.progress import checkpoint

REFERENCE_BAGS = 400
BLOCK = 1000
"""The most bags that are described at once."""


class Panel(Estimator):
    """A linear and, as a rule, a curved ridge model on each of the named `views`.

    The reference bags are thinned to `instances` instances in all.
    """

    def __init__(self, views: list[str], instances: int) -> None:
        self.views = views
        self.instances = instances

    def learn(self, bags: Bags, lesson: Lesson, rival: float = 0) -> Floats:
        """Return held-out scores of shape (n_models, n_bags, n_targets)."""
        chosen = sample_bags(lesson.strata, REFERENCE_BAGS)
        whole = bags[chosen].detached()
        self.references_ = thinned(whole, self.instances)
        rows = {name: self._rows(name, whole) for name in self.views}
        self.scales_ = {
            name: UnitScale().fit(rows[name]) for name in rows if VIEWS[name].mixed_units
        }
        self.rows_ = {name: self._levelled(name, rows[name]) for name in rows}

        distances = np.empty((len(rows), len(bags), len(chosen)))
        distances[:, chosen] = [squared_distances(row, row) for row in self.rows_.values()]
        others = np.setdiff1d(np.arange(len(bags)), chosen)
        if len(others):
            for part in blocks(len(others), BLOCK):
                distances[:, others[part]] = self._distances(bags[others[part]].detached())

        self.models_ = [[DistanceRidge(curved=False)] for _ in rows]
        for models, name in zip(self.models_, rows, strict=True):
            if VIEWS[name].may_curve(rows[name], self.references_):
                models.append(DistanceRidge(curved=True))
        held_out = []
        for models, view_distances in zip(self.models_, distances, strict=True):
            for model in models:
                checkpoint()
                held_out.append(model.learn(view_distances, chosen, lesson.targets, lesson.groups))
        return np.array(held_out)

    def scores(self, bags: Bags) -> Floats:
        """Return scores of shape (n_models, n_bags, n_targets)."""
        parts = [self._block_scores(bags[part].detached()) for part in blocks(len(bags), BLOCK)]
        return np.concatenate(parts, axis=1)

    def _block_scores(self, bags: Bags) -> list[Floats]:
        scores = []
        for models, view_distances in zip(self.models_, self._distances(bags), strict=True):
            scores += [model.scores(view_distances) for model in models]
        return scores

    def subjects(self) -> list[str]:
        """What each model looks at, in words."""
        pairs = zip(self.views, self.models_, strict=True)
        return [VIEWS[name].words for name, models in pairs for _ in models]

    def _rows(self, name: str, bags: Bags) -> Matrix:
        return as_matrix(VIEWS[name].rows(bags, self.references_))

    def _levelled(self, name: str, rows: Matrix) -> Matrix:
        return self.scales_[name].transform(rows) if name in self.scales_ else rows

    def _distances(self, bags: Bags) -> list[Floats]:
        """In each view, the squared distances from these bags to the reference bags."""
        distances = []
        for name in self.views:
            rows = self._levelled(name, self._rows(name, bags))
            distances.append(squared_distances(rows, self.rows_[name]))
        return distances
