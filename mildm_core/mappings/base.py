"""What the mappings from bags to vectors share."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import TransformerMixin

from mildm_core.bags import Bags, as_bags
from mildm_core.distances.cache import FoldDistances
from mildm_core.distances.kernel import BLOCK, bag_minima, below_one, nearest, squared_distances
from mildm_core.estimator import Estimator, as_numbers, encode_labels
from mildm_core.mappings.limits import DEFAULT_POOL_CEILING, MOST_MAPPED_VALUES
from mildm_core.mappings.units import is_mostly_zeros, learn_factors, scaled_bags, scaled_rows
from mildm_core.numerics import TIE, Floats, Ints, Matrix, blocks, slabs
from mildm_core.progress import note, step
from mildm_core.support.errors import SettingsError
from mildm_core.support.parallel import parallel_map
from mildm_core.target import kind_of

WIDTH, SPARSE_WIDTH = 1.0, 32.0
"""The default σ², as a multiple of the training instances' total variance.

Where most values are zero, a few instances lie very far out, and a wider σ² keeps them in reach.
"""

_EXPLAINED_AT_ONCE = 2048  # instances


class BagMapping(TransformerMixin, Estimator):
    """Maps each bag to one vector. Subclasses write `_fit` and `features`."""

    needs_labels: ClassVar[bool] = True
    needs_positive: ClassVar[bool] = False
    takes_numbers: ClassVar[bool] = False
    """Whether `_fit` may be given numbers, as floats, in place of class codes."""

    def _fit(self, bags: Bags, y: Ints) -> None:
        """Learn from labels coded 0, 1, ... Of two classes, 1 is the positive one."""

    def features(self, bags: Bags) -> Matrix:
        """What a classifier is given: `transform`, up to a shift that protects its precision."""
        raise NotImplementedError

    def learn(self, bags: Bags, y: np.ndarray) -> Matrix:
        """Fit on coded labels, and return the training bags' features."""
        with step(0, 10, length=9):
            self._fit(bags, y)
        self._note_features(bags)
        with step(9, 10):
            return self.features(bags)

    def _codes(self, bags: Bags, y: Any) -> np.ndarray:
        if not self.needs_labels:
            return np.zeros(len(bags), dtype=np.intp)
        if self.takes_numbers and y is not None and kind_of(y) == "numbers":
            return as_numbers(y, len(bags))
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
        """Learn the mapping.

        Parameters
        ----------
        X : `Bags`, or a list with an array or DataFrame of instances for each bag.
        y : each bag's label.

        Returns
        -------
        The mapping itself.
        """
        bags = as_bags(X)
        self._fit(bags, self._codes(bags, y))
        self._note_features(bags)
        return self

    def transform(self, X: Any) -> Matrix:
        """Map the bags `X`, given as for `fit`.

        Returns
        -------
        A matrix with a row for each bag.
        """
        return self._published(self.features(self._fitted_bags(X)))

    def fit_transform(self, X: Any, y: Any = None) -> Matrix:
        """`fit`, then `transform` of the same bags, which share their work."""
        bags = as_bags(X)
        return self._published(self.learn(bags, self._codes(bags, y)))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the columns of `transform`.

        Parameters
        ----------
        input_features : the features' names. None means those seen in `fit`, or f1, f2, ...

        Returns
        -------
        An array of names.
        """
        self._require_fit()
        if input_features is None:
            numbered = [f"f{number + 1}" for number in range(self.n_features_in_)]
            input_features = getattr(self, "feature_names_in_", numbered)
        return np.array(self._names_out(list(input_features)), dtype=object)

    def _names_out(self, names_in: list[str]) -> list[str]:
        width = self.features(Bags(np.zeros((1, len(names_in))), [0, 1])).shape[1]
        return [f"value_{number + 1}" for number in range(width)]

    def instance_shares(self, bags: Bags, origins: Floats, slopes: Floats) -> Floats:
        """Each instance's share of its bag's position, (features - origin) · slope, on each line.

        The answer has shape (n_instances, n_lines).
        """
        alone = self.features(bags.singletons()) @ slopes.T - np.vecdot(origins, slopes)
        return alone / bags.sizes[bags.owners, None]


def choose_sigma2(bags: Bags, sigma2: float | None, width: float | None) -> float:
    """The given σ², or else one that follows the training instances' spread."""
    chosen = sigma2
    if chosen is None:
        if width is None:
            width = SPARSE_WIDTH if is_mostly_zeros(bags) else WIDTH
        chosen = width * (bags.total_variance() or 1.0)
    if not 0 < chosen < np.inf:
        raise SettingsError("σ² and its relative width must be numbers above 0.")
    return float(chosen)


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
    sigma2 : σ², in the data's units, which are then not scaled. None means `width` times the
        training instances' total variance.
    width : None means 1, or 32 for data that is mostly zeros.
    positive : the positive label. None means one such as 1 or yes, or else the second.
    scaling : "auto" scales features whose spread is unlike the others'; "none" does not.

    Attributes
    ----------
    pool_ : the members, best first, of shape (pool_size, n_features).
    pool_bags_, pool_instances_ : each member's training bag and its row there, from 0. Both are
        -1 for a member that is no training instance.
    pool_scores_ : the scores that ranked the members, or None.
    sigma2_ : the σ² in use.
    factors_ : what each feature is multiplied by before distances are taken, or None.
    """

    grows_with_instances: ClassVar[bool] = False
    """Whether the default pool has about a member for each instance, rather than for each bag."""

    def __init__(
        self,
        pool_size: int | None = None,
        sigma2: float | None = None,
        width: float | None = None,
        positive: Any = None,
        scaling: str = "auto",
    ) -> None:
        self.pool_size = pool_size
        self.sigma2 = sigma2
        self.width = width
        self.positive = positive
        self.scaling = scaling

    def _select(self, bags: Bags, y: Ints) -> Selection:
        """At most `pool_size` members. A smaller pool must be the start of a larger one."""
        raise NotImplementedError

    def _most_members(self, bags: Bags) -> int:
        if self.pool_size is not None:
            return self.pool_size
        fitting = max(1, MOST_MAPPED_VALUES // len(bags))
        if self.grows_with_instances or self.sigma2 is not None:
            return fitting
        return min(fitting, DEFAULT_POOL_CEILING)

    def _note_ceiling(self, bags: Bags) -> None:
        most = self._most_members(bags)
        # Folds differ a little in size, and a rounded figure keeps their notes the same.
        size = f"{most:,}" if most == DEFAULT_POOL_CEILING else f"about {float(f'{most:.1g}'):,.0f}"
        note(f"The data is large, so the pool was limited to {size} members.")

    def _sample(self, count: int, bags: Bags) -> Ints:
        """Which of so many unranked candidates are members."""
        if self.pool_size is None and count <= self._most_members(bags):
            return np.arange(count)
        if self.pool_size is None:
            self._note_ceiling(bags)
        return seeded_sample(count, self._most_members(bags))

    def _members(self, bags: Bags, rows: Ints) -> Bags:
        # One-instance bags that know their rows in the root, and so in its table.
        return _singletons(bags.root)[bags.instance_rows[rows]]

    def _fit(self, bags: Bags, y: Ints) -> None:
        size = self.pool_size
        if size is not None and not (isinstance(size, Integral) and size > 0):
            raise SettingsError(f"The pool size must be a whole number from 1, not {size}.")
        self.factors_ = learn_factors(bags, self.scaling, self.sigma2)
        scaled = scaled_bags(bags, self.factors_)
        self.sigma2_ = choose_sigma2(scaled, self.sigma2, self.width)
        rows, scores = self._select(scaled, y)
        if len(rows) > (most := self._most_members(bags)):
            rows, scores = rows[:most], None if scores is None else scores[:most]
            self._note_ceiling(bags)
        self.pool_scores_ = scores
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
        scaled = scaled_bags(bags, self.factors_)
        if self.drawn_from(bags) and (table := FoldDistances.of(scaled)):
            return table.from_instances(self.members_.positions).T
        return nearest(scaled, self.scaled(self.pool_))

    def scaled(self, instances: Matrix) -> Matrix:
        """Instances in the units in which distances are taken."""
        return scaled_rows(instances, self.factors_)

    def features(self, bags: Bags) -> Floats:
        distances = self.distances(bags)
        for part in slabs(distances):
            below_one(distances[part], self.sigma2_, out=distances[part])
        return distances

    def nearest_instances(self, bags: Bags) -> Iterator[tuple[Ints, Ints, Floats, Floats]]:
        """Which instances set the features. Yields parallel arrays: an instance, a member that it
        is its bag's nearest to, that feature's value, and 1 over the number of instances tied."""
        owners, rows = bags.owners, self.scaled(bags.instances)
        for part in blocks(len(self.members_), BLOCK // bags.n_instances):
            distances = squared_distances(rows, self.scaled(self.pool_[part]))
            least, width = bag_minima(distances, bags.offsets[:-1]), distances.shape[1]
            places = np.flatnonzero(distances <= (least * (1 + TIE))[owners])
            instances, members = np.divmod(places, width)
            cells = owners[instances] * width + members
            values = below_one(least.ravel()[cells], self.sigma2_)
            yield instances, members + part.start, values, 1 / np.bincount(cells)[cells]

    def instance_shares(self, bags: Bags, origins: Floats, slopes: Floats) -> Floats:
        """The position is a sum over the pool. Each term is owed to the instance nearest that
        member, or equally to those tied."""

        def shares_in(part: slice) -> Floats:
            some = bags[part]
            importance = np.zeros((some.n_instances, len(slopes)))
            for instances, members, values, shares in self.nearest_instances(some):
                for code, (origin, slope) in enumerate(zip(origins, slopes, strict=True)):
                    terms = (values - origin[members]) * slope[members] * shares
                    importance[:, code] += np.bincount(instances, terms, some.n_instances)
            return importance

        parts = blocks(len(bags), _EXPLAINED_AT_ONCE * len(bags) // bags.n_instances)
        return np.vstack(list(parallel_map(shares_in, parts)))

    def _names_out(self, names_in: list[str]) -> list[str]:
        return [f"pool_{number + 1}" for number in range(len(self.members_))]

    def _published(self, features: Floats) -> Floats:
        features += 1
        return features


def _singletons(root: Bags) -> Bags:
    return root.cache.own(Bags.singletons)


def seeded_sample(count: int, size: int) -> Ints:
    """The start of one fixed shuffle of so many positions."""
    return np.random.default_rng(0).permutation(count)[:size]
