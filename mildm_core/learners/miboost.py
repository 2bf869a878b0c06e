"""MIBoost (Xu and Frank, 2004), with decision stumps.

In each round, instances take their bag's label and share its weight, and a stump learns from
them. A bag's margin m is the mean of its instances' votes for its own class, from -1 to 1. The
stump's say c minimises Σ w exp(-c m) over the bags, and those terms are the next weights. A bag's
evidence is the weighted vote of the stumps, averaged over its instances.
"""

from typing import Any, ClassVar

import numpy as np
from scipy import optimize, sparse

from mildm_core.bags import Bags
from mildm_core.classifiers.columns import SortedColumns
from mildm_core.classifiers.grading import scores_from_evidence
from mildm_core.estimator import BagClassifier
from mildm_core.learners.scaling import Scaled
from mildm_core.numerics import TIE, Floats, Ints, Matrix, dense, is_sparse
from mildm_core.progress import checkpoint
from mildm_core.support.errors import SettingsError

LARGEST_SAY = 10.0
"""A stump that is wrong about no bag would otherwise get an infinite one."""


class MIBoost(BagClassifier):
    """Boosted stumps, with a loss on the bags.

    Parameters
    ----------
    rounds : int, default=50
        The most stumps. Boosting ends sooner if no stump helps, or if one makes no error.
    positive : label, default=None
        The positive class. The method treats both classes alike.

    Attributes
    ----------
    features_, thresholds_ : ndarray of shape (n_stumps,)
        The feature that each stump looks at, and where it cuts.
    votes_ : ndarray of shape (n_stumps, 2)
        Each stump's weighted votes, for values up to the threshold and above it.
    """

    needs_positive: ClassVar[bool] = True

    def __init__(self, rounds: int = 50, positive: Any = None) -> None:
        self.rounds = rounds
        self.positive = positive

    def _fit(self, bags: Bags, y: Ints) -> None:
        if self.rounds < 1:
            raise SettingsError(f"MIBoost needs at least 1 round, not {self.rounds}.")
        scaled = Scaled.of(bags.instances)
        stumps = _Stumps(scaled.rows, bags.owners)
        signs = 2.0 * y - 1
        weights = np.full(len(y), 1 / len(y))
        found = []
        for index in range(self.rounds):
            checkpoint(index / self.rounds)
            feature, threshold, votes = stumps.best(
                shares=signs * weights / bags.sizes, total=signs @ weights
            )
            cast = _votes_cast(stumps.rows, feature, threshold, votes)
            margins = signs * np.add.reduceat(cast, bags.offsets[:-1]) / bags.sizes
            say = _best_say(weights, margins)
            found.append((feature, threshold, say * votes))
            if say == 0 or margins.min() > TIE:
                break
            weights *= np.exp(-say * margins)
            weights /= weights.sum()
        features, thresholds, self.votes_ = map(np.array, zip(*found, strict=True))
        self.features_ = np.flatnonzero(scaled.varies)[features]
        self.thresholds_ = scaled.shift[features] + thresholds * scaled.spread[features]

    def _scores(self, bags: Bags) -> Floats:
        rows = _by_column(bags.instances)
        evidence = np.zeros(bags.n_instances)
        stumps = zip(self.features_, self.thresholds_, self.votes_, strict=True)
        for feature, threshold, votes in stumps:
            checkpoint()
            evidence += _votes_cast(rows, feature, threshold, votes)
        bag_evidence = np.add.reduceat(evidence, bags.offsets[:-1]) / bags.sizes
        return scores_from_evidence(2 * bag_evidence)  # boosting estimates half the log-odds


class _Stumps:
    """Every stump on these rows."""

    def __init__(self, rows: Matrix, owners: Ints) -> None:
        self.rows = _by_column(rows)
        self._blocks = []
        for block in SortedColumns.of(rows).in_blocks():
            if not block.gaps().any():
                continue
            # A bag's instances share a weight, so a round needs only each value's count by bag.
            starts, runs = block.runs()
            bounds = np.append(starts, len(block.rows))
            counts = sparse.csr_array(
                (np.ones(len(block.rows)), owners[block.rows], bounds),
                shape=(len(starts), owners[-1] + 1),
            )
            counts.sum_duplicates()
            self._blocks.append((runs, counts))

    def best(self, shares: Floats, total: float) -> tuple[int, float, Floats]:
        """The feature, threshold and votes of least weighted error; the first of tied ones.

        `shares` has each bag's signed weight for one instance, and `total` sums all instances'.
        """
        # A stump's edge is its weight of right votes less that of wrong ones. A cut at a column's
        # end is the stump that always votes alike, so it never beats this first one.
        best_edge = abs(total)
        best = (0, 0.0, np.full(2, np.sign(total)))
        for runs, counts in self._blocks:
            checkpoint()
            left = runs.accumulate(counts @ shares, total)
            edge = max(total - 2 * left.min(), 2 * left.max() - total)
            if edge > best_edge + 2 * TIE:
                is_best_cut = np.abs(total - 2 * left) >= edge - TIE
                cut = int(is_best_cut.argmax())
                feature = runs.features[runs.offsets.searchsorted(cut, "right") - 1]
                votes = np.sign(total - 2 * left[cut]) * np.array([-1.0, 1.0])
                best_edge = edge
                best = (feature, float(runs.midpoints(cut)), votes)
        return best


def _by_column(rows: Matrix) -> Matrix:
    return rows.tocsc() if is_sparse(rows) else rows


def _votes_cast(rows: Matrix, feature: int, threshold: float, votes: Floats) -> Floats:
    values = dense(rows[:, feature : feature + 1])[:, 0]
    return np.where(values > threshold, votes[1], votes[0])


def _best_say(weights: Floats, margins: Floats) -> float:
    """The say at which the bags' exponential loss stops falling."""

    def descent(say: float) -> float:
        return float((weights * margins) @ np.exp(-say * margins))

    if descent(0) <= TIE:
        return 0.0
    if descent(LARGEST_SAY) >= 0:
        return LARGEST_SAY
    return optimize.brentq(descent, 0, LARGEST_SAY, xtol=1e-14)
