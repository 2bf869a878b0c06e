"""Scoring bags by their shares of the rare and the common kinds."""

import numpy as np
from scipy.optimize import nnls

from mildm_core.bags import Bags
from mildm_core.estimator import Estimator
from mildm_core.learners.auto.kinds.background import Background, Placed
from mildm_core.learners.auto.kinds.census import Census, take_census
from mildm_core.learners.auto.kinds.prototypes import Prototypes
from mildm_core.learners.auto.kinds.search import find_prototypes
from mildm_core.learners.auto.lesson import Lesson
from mildm_core.learners.auto.sampling import sample_bags
from mildm_core.learners.auto.screen import screened
from mildm_core.numerics import Floats, Ints, reciprocal
from mildm_core.progress import step

SEARCHED_BAGS = 1000
PENALTY = 0.1

_RARE = "how many instances are of a rare kind"
_COMMON = "the shares of the common kinds of instance"


def _added_up(values: Floats, target: Floats, merits: Floats) -> Floats:
    """Weights of 0 or more. A prototype of little merit is held back more."""
    if not len(merits):
        return np.zeros(0)
    centred = values - values.mean(axis=0)
    size = np.sqrt((centred**2).sum(axis=0).max())
    brakes = np.diag(PENALTY**0.5 * size * (merits.max() / np.maximum(merits, 1e-3)) ** 2)
    wanted = np.concatenate([target - target.mean(), np.zeros(len(merits))])
    return nnls(np.vstack([centred, brakes]), wanted)[0]


def _rare_weights(values: Floats, targets: Floats, merits: Floats, sides: Ints) -> Floats:
    """A kind speaks for the side that it was found for, and against the others."""
    signs = np.where(sides == np.arange(targets.shape[1])[:, None], 1, -1)
    pairs = zip(signs, targets.T, strict=True)
    return np.array([own * _added_up(values * own, target, merits) for own, target in pairs]).T


def _common_weights(values: Floats, targets: Floats) -> list[Floats]:
    """Of a model of the few shares that stand out, and of a ridge model of all."""
    factors = reciprocal(values.std(axis=0).round(12))
    standard = (values - values.mean(axis=0)) * factors
    gram = standard.T @ standard + len(standard) * np.eye(len(factors))
    few, ridge = screened(standard, targets)[0], np.linalg.solve(gram, standard.T @ targets)
    return [few * factors[:, None], ridge * factors[:, None]]


class Kinds(Estimator):
    """Four linear models: of the rare kinds' presence and amount, and two of the common kinds."""

    def learn(self, bags: Bags, lesson: Lesson) -> tuple[Floats, np.ndarray]:
        """Return held-out scores of shape (4, n_bags, n_targets), and each instance's oddness."""
        with step(0, 5):
            self.background_ = background = Background().fit(bags)
            shifts = background.shifts(bags)
        self.typical_size_ = float(np.median(bags.sizes))
        used, targets = lesson.used, lesson.targets
        # Either end of a lone target may be the one with the rare kind.
        sides = np.vstack([targets.T, -targets.T]) if targets.shape[1] == 1 else targets.T
        some = sample_bags(lesson.strata, SEARCHED_BAGS)
        with step(1, 5, length=3):
            by_side = find_prototypes(
                background, bags[some], shifts[some], sides[:, some], used[:, some]
            )
        found = Prototypes.joined(by_side)
        side_of = np.repeat(np.arange(len(sides)), [len(own.fits) for own in by_side])
        with step(4, 5):
            census, oddness = take_census(background, found, bags, shifts)
        held_out = np.zeros((4, *targets.shape))
        for fit, is_used in enumerate(used):
            own = found.fits == fit
            self.prototypes_ = found.only(own)
            self._weigh(census.only(is_used, own), targets[is_used], side_of[own])
            held_out[:, ~is_used] = self._scores(census.only(~is_used, own))
        return held_out, oddness

    def _views(self, census: Census) -> list[Floats]:
        counts, common = census.rare * self.typical_size_, np.sqrt(census.common)
        return [np.log1p(counts), counts, common, common]

    def _weigh(self, census: Census, targets: Floats, sides: Ints) -> None:
        views, merits = self._views(census), self.prototypes_.merits
        self.weights_ = [_rare_weights(values, targets, merits, sides) for values in views[:2]]
        self.weights_ += _common_weights(views[2], targets)
        pairs = zip(views, self.weights_, strict=True)
        self.intercepts_ = [-values.mean(axis=0) @ weights for values, weights in pairs]
        self.usual_common_ = census.common.mean(axis=0)
        self.high_common_ = np.quantile(census.common, 0.9, axis=0)
        self.high_rare_ = np.quantile(census.rare, 0.9, axis=0)

    def _scores(self, census: Census) -> Floats:
        models = zip(self._views(census), self.weights_, self.intercepts_, strict=True)
        return np.array([values @ weights + intercept for values, weights, intercept in models])

    def scores(self, bags: Bags) -> tuple[Floats, np.ndarray]:
        """Return scores of shape (4, n_bags, n_targets), and each instance's oddness."""
        shifts = self.background_.shifts(bags)
        census, oddness = take_census(self.background_, self.prototypes_, bags, shifts)
        return self._scores(census), oddness

    def instance_margins(self, bags: Bags, slopes: Floats) -> tuple[Floats, np.ndarray]:
        """For each instance, the blended score of an ordinary bag that is rich in its kind.

        `slopes` has shape (4, n_targets). Each instance's oddness is returned too.
        """
        is_own = np.eye(len(self.usual_common_), dtype=bool)
        rich_in = np.where(is_own, self.high_common_, self.usual_common_)

        def margins(rows: np.ndarray, placed: Placed, _: Ints) -> tuple[Floats, np.ndarray]:
            rare = self.prototypes_.membership(rows, placed).T * self.high_rare_
            scores = self._scores(Census(rich_in[placed.kinds], rare))
            return np.einsum("mik,mk->ik", scores, slopes), placed.oddness

        parts = self.background_.scan(bags, self.background_.shifts(bags), margins)
        found, oddness = map(np.concatenate, zip(*parts, strict=True))
        return found, oddness

    def subjects(self) -> list[str]:
        """What each model looks at, in words."""
        return [_RARE, _RARE, _COMMON, _COMMON]
