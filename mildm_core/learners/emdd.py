"""EM-DD (Zhang and Goldman, 2001; Weka's MIEMDD).

The concept is a point c with a weight s for each standardised feature. An instance lies at
D = Σ s (x - c)² from it, and a bag is positive with probability exp(-D) of its closest instance.
From a starting instance two steps alternate: pick each bag's closest instance, then fit c and s to
those. There are usually more parameters than bags, so normal priors hold c and log s near where
they started. Of several starts, the one that ends with the lowest loss is kept.
"""

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np

from mildm_core.bags import Bags
from mildm_core.classifiers.grading import scores_from_evidence
from mildm_core.classifiers.newton import Expansion, minimise
from mildm_core.distances.kernel import nearest
from mildm_core.estimator import BagClassifier
from mildm_core.learners.scaling import Scaled
from mildm_core.learners.threshold import CLOSE, best_threshold
from mildm_core.numerics import (
    Floats,
    Ints,
    Matrix,
    best_in_segments,
    dense,
    is_sparse,
    ranking,
    reciprocal,
)
from mildm_core.progress import note, step
from mildm_core.support.errors import SettingsError

EVEN = np.log(2)
"""The D at which a bag is as likely positive as not."""

FLOOR = 1e-3
"""Added to every D, so that a negative bag with an instance on the point has a finite loss."""

CANDIDATES = 256
"""The most positive instances that are tried as a start."""

FREEDOM = 6.0
"""The prior's standard deviation for each feature's log weight. For c it is 1."""


class MIEMDD(BagClassifier):
    """Diverse density, maximised by expectation-maximisation.

    Parameters
    ----------
    starts : int, default=3
        How many of the most promising positive instances to start from.
    max_rounds : int, default=30
        The most times that the two steps alternate from each start.
    positive : label, default=None
        The class whose bags hold an instance near the concept. None means a label such as 1 or
        yes, or else the second.

    Attributes
    ----------
    point_, weights_ : ndarray of shape (n_features,)
        The concept's c and s, in the features' own units.
    threshold_ : float
        A bag is positive if its log(ln 2 / D) is above this.
    """

    needs_positive: ClassVar[bool] = True

    def __init__(self, starts: int = 3, max_rounds: int = 30, positive: Any = None) -> None:
        self.starts = starts
        self.max_rounds = max_rounds
        self.positive = positive

    def _fit(self, bags: Bags, y: Ints) -> None:
        if min(self.starts, self.max_rounds) < 1:
            raise SettingsError(
                f"MIEMDD needs at least 1 start and 1 round, not {self.starts} and "
                f"{self.max_rounds}."
            )
        scaled = Scaled.of(bags.instances, standardise=True)
        # A fixed direction orders the instances, so that their order in the file decides nothing.
        keys = scaled.rows @ _irregular(scaled.rows.shape[1])
        order = np.lexsort((keys, bags.owners))
        ordered = Bags(scaled.rows[order], bags.offsets)
        starts = _promising_starts(ordered, keys[order], y == 1, self.starts)
        squares = ordered.instances**2
        ends = []
        for index, start in enumerate(starts):
            with step(index, len(starts)):
                ends.append(self._climb(ordered, squares, y == 1, start))
        losses = np.array([loss for loss, _ in ends])
        first_best = (losses <= losses.min() + CLOSE).argmax()
        _, concept = ends[first_best]
        self.point_ = scaled.widened(concept.point * scaled.spread + scaled.shift)
        self.weights_ = scaled.widened(concept.weights * reciprocal(scaled.spread) ** 2)
        distances = concept.distances(ordered.instances, squares)
        self.threshold_ = best_threshold(_evidence(distances, bags), y)

    def _climb(
        self, bags: Bags, squares: Matrix, positive: np.ndarray, start: Concept
    ) -> tuple[float, Concept]:
        """The loss and concept at which the two steps stop improving."""
        moves = np.zeros(2 * len(start.point) + 1)
        best_loss, best_concept = np.inf, start
        for done in range(self.max_rounds + 1):
            concept = start.moved(moves)
            closest = best_in_segments(-concept.distances(bags.instances, squares), bags.offsets)
            posterior = Posterior(start, bags.instances[closest], squares[closest], positive)
            loss = posterior(moves).value
            if loss > best_loss - CLOSE:
                return best_loss, best_concept
            best_loss, best_concept = loss, concept
            if done < self.max_rounds:
                moves = minimise(posterior, moves, "MIEMDD", longest_step=4)
        note(f"MIEMDD stopped after round {self.max_rounds}, while it was still improving.")
        return best_loss, best_concept

    def _scores(self, bags: Bags) -> Floats:
        rows, point = bags.instances, self.point_
        if not is_sparse(rows):  # far from the origin, the expanded square would cancel
            rows, point = rows - point, np.zeros(len(point))
        distances = Concept(point, self.weights_).distances(rows, rows**2)
        return scores_from_evidence(_evidence(distances, bags) - self.threshold_)


class Concept(NamedTuple):
    point: Floats
    weights: Floats

    def distances(self, rows: Matrix, squares: Matrix) -> Floats:
        """Each row's D, expanded so that sparse rows stay sparse."""
        pull = self.weights * self.point
        expanded = squares @ self.weights - 2 * (rows @ pull) + pull @ self.point
        return np.maximum(expanded, 0) + FLOOR

    def moved(self, moves: Floats) -> Concept:
        shift, log_factors = _unpack(moves)
        return Concept(self.point + shift, self.weights * np.exp(log_factors))


def _unpack(moves: Floats) -> tuple[Floats, Floats]:
    """Changes of c and log s, from moves in prior deviations. The last move scales every s."""
    width = len(moves) // 2
    return moves[:width], FREEDOM * moves[width:-1] + moves[-1]


def _pack(by_point: Floats, by_log_weights: Floats) -> Floats:
    """Derivatives by the moves, from those by c and log s."""
    return np.concatenate([by_point, FREEDOM * by_log_weights, [by_log_weights.sum()]])


class Posterior:
    """The negative log posterior of moves from `start`, given one row for each bag."""

    def __init__(self, start: Concept, rows: Matrix, squares: Matrix, positive: np.ndarray) -> None:
        self._start = start
        self._rows = rows
        self._squares = squares
        self._positive = positive
        self._columns = rows.T
        self._square_columns = squares.T

    def _chain(self, concept: Concept, slopes: Floats) -> tuple[Floats, Floats]:
        """Derivatives by c and log s, from those by each row's D."""
        point, weights = concept
        row_sum = self._columns @ slopes
        point_sum = point * slopes.sum()
        # Σ slope (x - c)², expanded so that sparse rows stay sparse.
        square_sum = self._square_columns @ slopes + point * (point_sum - 2 * row_sum)
        return 2 * weights * (point_sum - row_sum), weights * square_sum

    def __call__(self, moves: Floats) -> Expansion:
        concept = self._start.moved(moves)
        point, weights = concept
        distances = concept.distances(self._rows, self._squares)
        odds = np.where(self._positive, 0, np.exp(-distances) / -np.expm1(-distances))
        # The first and second derivatives of each bag's loss by its D.
        slopes = np.where(self._positive, 1.0, -odds)
        curvatures = odds * (1 + odds)
        by_point, by_log_weights = self._chain(concept, slopes)
        stiffness = 2 * weights * slopes.sum()

        def times_hessian(change: Floats) -> Floats:
            shift, log_factors = _unpack(change)
            growth = weights * log_factors
            pull = growth * point + weights * shift
            further = self._squares @ growth - 2 * (self._rows @ pull)
            further += point @ (pull + weights * shift)
            on_point, on_log_weights = self._chain(concept, curvatures * further)
            on_point += by_point * log_factors + stiffness * shift
            on_log_weights += by_log_weights * log_factors + by_point * shift
            return change + _pack(on_point, on_log_weights)

        value = float(_losses(distances, self._positive) + moves @ moves / 2)
        return Expansion(value, moves + _pack(by_point, by_log_weights), times_hessian)


def _losses(distances: Floats, positive: np.ndarray) -> Floats:
    """The negative log-likelihood, summed over the bags along the last axis."""
    return np.where(positive, distances, -np.log(-np.expm1(-distances))).sum(axis=-1)


def _evidence(distances: Floats, bags: Bags) -> Floats:
    """Orders bags as exp(-D) does, but never rounds to a limit."""
    return np.log(EVEN / np.minimum.reduceat(distances, bags.offsets[:-1]))


def _promising_starts(bags: Bags, keys: Floats, positive: np.ndarray, count: int) -> list[Concept]:
    """The distinct positive instances of lowest loss, with all features weighted alike."""
    places = np.flatnonzero(positive[bags.owners])
    places = places[keys[places].argsort()]
    is_distinct = np.diff(keys[places], prepend=-np.inf) > CLOSE
    places = places[is_distinct]
    stride = math.ceil(len(places) / CANDIDATES)
    points = bags.instances[places[::stride]]
    distances = nearest(bags, points).T
    weights = EVEN / np.maximum(distances.mean(axis=1), CLOSE)
    losses = _losses(weights[:, None] * distances + FLOOR, positive)
    # Repeated features with equal weights sit on a saddle, where rounding would pick the way down.
    uneven = 1 + _irregular(bags.n_features) / 20
    return [
        Concept(dense(points[[best]])[0], weights[best] * uneven)
        for best in ranking(-losses, count)
    ]


def _irregular(count: int) -> Floats:
    """Fixed numbers from -1 to 1 with no pattern."""
    return np.sin(np.arange(1.0, count + 1) ** 2)
