"""What the mappings from bags to vectors share."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import TransformerMixin

from mildm_core.bags import Bags, as_bags
from mildm_core.distances import BLOCK, bag_minima, nearest, shared_table, squared_distances
from mildm_core.errors import SettingsError
from mildm_core.estimator import Estimator, encode_labels
from mildm_core.numerics import TIE, Floats, Ints, Matrix, blocks, slabs
from mildm_core.progress import note, step

WIDTH = 32.0
"""The default σ², as a multiple of the training instances' total variance."""


class BagMapping(TransformerMixin, Estimator):
    """Maps each bag to one vector. Subclasses write `_fit` and `features`."""

    needs_labels: ClassVar[bool] = True
    needs_positive: ClassVar[bool] = False

    def _fit(self, bags: Bags, y: Ints) -> None:
        """Learn from labels coded 0, 1, ... Of two classes, 1 is the positive one."""

    def features(self, bags: Bags) -> Matrix:
        """What a classifier is given: `transform`, up to a shift that protects its precision."""
        raise NotImplementedError

    def learn(self, bags: Bags, y: Ints) -> Matrix:
        """Fit on coded labels, and return the training bags' features."""
        with step(0, 10, length=9):
            self._fit(bags, y)
        self.n_features_in_ = bags.n_features
        with step(9, 10):
            return self.features(bags)

    def _codes(self, bags: Bags, y: Any) -> Ints:
        if not self.needs_labels:
            return np.zeros(len(bags), dtype=np.intp)
        labels = encode_labels(y, len(bags), getattr(self, "positive", None))
        if self.needs_positive and len(labels.classes) > 2:
            raise SettingsError(
                f"{type(self).__name__} needs one positive and one negative class. Put it in a "
                "MappedClassifier, which learns each class against the rest."
            )
        return labels.codes

    def _published(self, features: Matrix) -> Matrix:
        return features

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from `Bags` or a list of arrays of shape (n_instances, n_features)."""
        bags = as_bags(X)
        self._fit(bags, self._codes(bags, y))
        self.n_features_in_ = bags.n_features
        return self

    def transform(self, X: Any) -> Matrix:
        """One row for each bag."""
        return self._published(self.features(self._fitted_bags(X)))

    def fit_transform(self, X: Any, y: Any = None) -> Matrix:
        bags = as_bags(X)
        return self._published(self.learn(bags, self._codes(bags, y)))


def choose_sigma2(bags: Bags, sigma2: float | None, width: float) -> float:
    """The given σ², or else one that follows the training instances' spread."""
    chosen = width * (bags.total_variance() or 1.0) if sigma2 is None else sigma2
    if not 0 < chosen < np.inf:
        raise SettingsError("σ² and its relative width must be numbers above 0.")
    return float(chosen)


def below_one(distances: Floats, sigma2: float, out: Floats | None = None) -> Floats:
    """Similarity minus 1. Under a wide σ², similarities themselves would all round to 1."""
    scaled = np.multiply(distances, -1 / sigma2, out=out)
    return np.expm1(scaled, out=scaled)


class Selection(NamedTuple):
    """The instances that a method would put in its pool, best first."""

    rows: Ints  # among the training instances
    scores: Floats | None = None


class PoolMapping(BagMapping):
    """Maps a bag to its similarity with each member of a pool: exp(-d² / σ²), where d is the
    distance from the member to the bag's nearest instance.

    Parameters
    ----------
    pool_size : how many members to keep. None is the method's own default.
    sigma2 : σ². None means `width` times the training instances' total variance.
    positive : the positive label. None means one such as 1 or yes, or else the second.

    Attributes
    ----------
    pool_ : the members, best first, of shape (pool_size, n_features).
    pool_bags_, pool_instances_ : each member's training bag and its row there, from 0. Both are
        -1 for a member that is no training instance.
    pool_scores_ : the scores that ranked the members, or None.
    sigma2_ : the σ² in use.
    """

    def __init__(
        self,
        pool_size: int | None = None,
        sigma2: float | None = None,
        width: float = WIDTH,
        positive: Any = None,
    ) -> None:
        self.pool_size = pool_size
        self.sigma2 = sigma2
        self.width = width
        self.positive = positive

    def _select(self, bags: Bags, y: Ints) -> Selection:
        """At most `pool_size` members. A smaller pool must be the start of a larger one."""
        raise NotImplementedError

    def _members(self, bags: Bags, rows: Ints) -> Bags:
        # One-instance bags that know their rows in the root, and so in its table.
        return _singletons(bags.root)[bags.instance_rows[rows]]

    def _fit(self, bags: Bags, y: Ints) -> None:
        size = self.pool_size
        if size is not None and not (isinstance(size, Integral) and size > 0):
            raise SettingsError(f"The pool size must be a whole number from 1, not {size}.")
        self.sigma2_ = choose_sigma2(bags, self.sigma2, self.width)
        rows, self.pool_scores_ = self._select(bags, y)
        if size is not None and len(rows) < size:
            note(f"There are fewer than {size:,} candidates for the pool, so it holds them all.")
        self.members_ = self._members(bags, rows)
        owners = np.searchsorted(bags.offsets, rows, "right") - 1
        real = rows < bags.n_instances
        self.pool_bags_ = np.where(real, owners, -1)
        self.pool_instances_ = np.where(real, rows - bags.offsets[owners], -1)

    @property
    def pool_(self) -> Matrix:
        return self.members_.instances

    def drawn_from(self, bags: Bags) -> bool:
        """Whether the members are instances of these bags' root."""
        return self.members_.parent is _singletons(bags.root)

    def distances(self, bags: Bags) -> Floats:
        """Squared distances from each bag to each member, of shape (n_bags, pool_size)."""
        if self.drawn_from(bags) and (table := shared_table(bags)) is not None:
            return table.take(self.members_.positions, 0).take(bags.positions, 1).T
        return nearest(bags, self.pool_)

    def features(self, bags: Bags) -> Floats:
        distances = self.distances(bags)
        for part in slabs(distances):
            below_one(distances[part], self.sigma2_, out=distances[part])
        return distances

    def attaining(self, bags: Bags) -> Iterator[tuple[Ints, Ints, Floats, Floats]]:
        """Which instances set the features. Yields parallel arrays: an instance, a member that it
        is its bag's nearest to, that feature's value, and 1 over the number of instances tied."""
        owners = bags.owners
        for part in blocks(len(self.members_), BLOCK // bags.n_instances):
            distances = squared_distances(bags.instances, self.pool_[part])
            least, width = bag_minima(distances, bags.offsets[:-1]), distances.shape[1]
            places = np.flatnonzero(distances <= (least * (1 + TIE))[owners])
            instances, members = np.divmod(places, width)
            cells = owners[instances] * width + members
            values = below_one(least.ravel()[cells], self.sigma2_)
            yield instances, members + part.start, values, 1 / np.bincount(cells)[cells]

    def _published(self, features: Floats) -> Floats:
        features += 1
        return features


def _singletons(root: Bags) -> Bags:
    return root.remember("singletons", root.singletons)


def seeded_sample(count: int, size: int | None) -> Ints:
    """All positions in order or, given a size, the start of one fixed shuffle."""
    return np.arange(count) if size is None else np.random.default_rng(0).permutation(count)[:size]
