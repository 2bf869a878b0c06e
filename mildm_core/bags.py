"""Bags of instances, held as one matrix and the row at which each bag starts."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any

import numpy as np

from mildm_core.numerics import Floats, Ints, Matrix, is_sparse, squared_norms, stack_rows
from mildm_core.support.cache import Cache, Memory
from mildm_core.support.errors import DataError
from mildm_core.support.frames import is_frame
from mildm_core.support.named_columns import matched_by_name, places_of

LARGEST_VALUE = 1e60
"""Past this, the squares of squared distances would overflow."""


class Bags:
    """A read-only sequence of bags.

    `bags[3]` is one bag's 2-D array. A slice, an index array or a mask gives a fold: a subset that
    knows its `root`, and so can share the work that was done once for all the bags.

    Parameters
    ----------
    instances : array or sparse matrix of shape (n_instances, n_features)
        It is not copied, so it must not be changed afterwards. `from_arrays` does copy. A
        dense float32 array stays float32, and anything else becomes float64.
    offsets : array of shape (n_bags + 1,)
        Bag i is `instances[offsets[i]:offsets[i + 1]]`.
    feature_names : the columns' names, if they have any.

    Examples
    --------
    >>> bags = Bags.from_arrays([[[0, 1], [2, 3]], [[4, 5]]])
    >>> bags
    <2 bags, 3 instances, 2 features>
    >>> bags[1].tolist()
    [[4.0, 5.0]]
    """

    def __init__(
        self, instances: Matrix, offsets: Any, feature_names: Sequence[str] | None = None
    ) -> None:
        self._instances = _read_only(_as_held(instances))
        self.feature_names = None if feature_names is None else tuple(feature_names)
        self._link(None, np.arange(len(offsets) - 1), np.array(offsets, dtype=np.intp))

    def _link(self, parent: Bags | None, positions: Ints, offsets: Ints) -> None:
        self.parent = parent
        self.positions = positions  # of these bags in the root
        self.offsets = offsets
        self.sizes: Ints = offsets[1:] - offsets[:-1]
        for array in self.positions, self.offsets, self.sizes:
            array.setflags(write=False)
        self._instance_rows: Ints | None = None
        self._memory: Memory = {}

    @classmethod
    def from_arrays(cls, arrays: Any) -> Bags:
        """Copy bags from separate tables.

        Parameters
        ----------
        arrays : a 2-D array, sparse matrix or DataFrame for each bag, with a row for each
            instance. The columns of DataFrames are matched by name.

        Returns
        -------
        Bags
        """
        if is_frame(arrays):
            raise DataError(
                "Give a list with a DataFrame for each bag. For one long table, use read."
            )
        arrays, names = matched_by_name(list(arrays))
        matrices = [_as_held(array) for array in arrays]
        if not matrices:
            raise DataError("There are no bags.")
        for number, matrix in enumerate(matrices, 1):
            if matrix.ndim != 2 or matrix.shape[1] != matrices[0].shape[1]:
                raise DataError(
                    f"Bag {number} has shape {matrix.shape}. Each bag must be a 2-D array with a "
                    "row for each instance, and all must have the same number of columns."
                )
        return cls(stack_rows(matrices), np.cumsum([0, *(m.shape[0] for m in matrices)]), names)

    @property
    def root(self) -> Bags:
        return self if self.parent is None else self.parent

    @property
    def instance_rows(self) -> Ints:
        """Each instance's row in the root."""
        if self._instance_rows is None:
            shifts = self.root.offsets[self.positions] - self.offsets[:-1]
            self._instance_rows = np.arange(self.n_instances) + np.repeat(shifts, self.sizes)
        return self._instance_rows

    @property
    def instances(self) -> Matrix:
        """All instances as one matrix. A subset with gaps copies them on first use."""
        if self._instances is None:
            rows: Any = self.instance_rows
            if len(rows) and (np.diff(self.positions) == 1).all():
                rows = slice(rows[0], rows[-1] + 1)
            self._instances = _read_only(self.root.instances[rows])
        return self._instances

    @property
    def owners(self) -> Ints:
        """Each instance's bag."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @property
    def n_instances(self) -> int:
        return int(self.offsets[-1])

    @property
    def n_features(self) -> int:
        return int(self.root.instances.shape[1])

    @property
    def shape(self) -> tuple[int]:
        """Makes scikit-learn index folds as arrays, so that they keep their root."""
        return (len(self),)

    def __len__(self) -> int:
        return len(self.sizes)

    def __iter__(self) -> Iterator[Matrix]:
        return (self[position] for position in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        positions = self.positions[key]
        root = self.root
        if positions.ndim == 0:
            return root.instances[root.offsets[positions] : root.offsets[positions + 1]]
        offsets = np.zeros(len(positions) + 1, dtype=np.intp)
        np.cumsum(root.sizes[positions], out=offsets[1:])
        subset = object.__new__(Bags)
        subset._instances, subset.feature_names = None, self.feature_names
        subset._link(root, positions, offsets)
        return subset

    def __reduce__(self) -> tuple[type[Bags], tuple[Any, ...]]:
        """Travel to another process without the root or anything remembered."""
        return Bags, (self.instances, self.offsets, self.feature_names)

    def __repr__(self) -> str:
        return f"<{len(self)} bags, {self.n_instances} instances, {self.n_features} features>"

    def detached(self) -> Bags:
        """The same numbers as a root of their own, which shares no work and has no names."""
        return Bags(self.instances, self.offsets)

    def as_fold(self) -> Bags:
        """The same bags as a fold, so that several fits on them share one table of distances."""
        return self[:]

    def in_order(self, names: Sequence[str]) -> Bags:
        """The bags with their named features in this order."""
        if self.feature_names is None or self.feature_names == tuple(names):
            return self
        places = places_of(names, self.feature_names)
        return Bags(self.instances[:, places], self.offsets, names)

    @property
    def cache(self) -> Cache:
        """What has been computed for these bags."""
        return Cache(self, self._memory)

    def singletons(self) -> Bags:
        """Every instance as a bag of its own."""
        return Bags(self.instances, np.arange(self.n_instances + 1))

    def means(self) -> Matrix:
        """Each bag's mean instance, of shape (n_bags, n_features); sparse if the bags are."""
        return self.cache.of_each_bag(_means)

    def total_variance(self) -> float:
        """The instances' variance, summed over the features."""
        return self.cache.own(_total_variance)


def _read_only(matrix: Matrix) -> Matrix:
    """A view that cannot be written to, so that nothing in a cache can go stale."""
    if not is_sparse(matrix):
        view = matrix.view()
        view.setflags(write=False)
        return view
    if not matrix.has_canonical_format:  # SciPy would later put it right in place
        matrix = matrix.copy()
        matrix.sum_duplicates()
    view = copy(matrix)
    view.data = _read_only(matrix.data)
    return view


def _total_variance(bags: Bags) -> float:
    """From each bag's own figures, so a fold costs bags × features and copies no instance."""
    shares = bags.sizes / bags.n_instances
    means = bags.means()
    if is_sparse(means):  # centring would make it dense
        centre = shares @ means
        return max(0.0, float(shares @ bags.cache.of_each_bag(_squares) - centre @ centre))
    between = squared_norms(means - shares @ means)
    return float(shares @ (bags.cache.of_each_bag(_scatter) + between))


def _means(bags: Bags) -> Matrix:
    from scipy import sparse

    weights = np.repeat(1 / bags.sizes, bags.sizes)
    averaging = sparse.csr_array((weights, np.arange(bags.n_instances), bags.offsets))
    return averaging @ bags.instances


def _squares(bags: Bags) -> Floats:
    """Each bag's mean squared length of an instance."""
    return np.add.reduceat(squared_norms(bags.instances), bags.offsets[:-1]) / bags.sizes


def _scatter(bags: Bags) -> Floats:
    """Each dense bag's mean squared distance from its own mean."""
    deviations = np.repeat(bags.means(), bags.sizes, axis=0)
    deviations -= bags.instances
    return _squares(Bags(deviations, bags.offsets))


def as_matrix(values: Any) -> Matrix:
    """A float64 array, or a `csr_array` for sparse input."""
    if hasattr(values, "tocsr"):
        from scipy import sparse

        ready = isinstance(values, sparse.csr_array) and values.dtype == np.float64
        return values if ready else sparse.csr_array(values, dtype=np.float64)
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise DataError(f"Instances must be rows of numbers: {error}.") from error


def _as_held(values: Any) -> Matrix:
    is_float32 = isinstance(values, np.ndarray) and values.dtype == np.float32
    return np.asarray(values) if is_float32 else as_matrix(values)


def in_float64(bags: Bags) -> Bags:
    """The same bags for exact work. The folds of float32 bags share one copy."""
    if bags.root.instances.dtype == np.float64:
        return bags
    root = bags.root.cache.own(_float64_copy)
    return root if bags.parent is None else root[bags.positions]


def _float64_copy(bags: Bags) -> Bags:
    return Bags(as_matrix(bags.instances), bags.offsets, bags.feature_names)


def stored_values(matrix: Matrix) -> Floats:
    """A matrix's values, without the zeros that a sparse one leaves out."""
    return matrix.data if is_sparse(matrix) else matrix


def as_bags(bags: Any, keep_float32: bool = False) -> Bags:
    """Bags that an estimator can use, from `Bags` or a sequence of 2-D arrays."""
    if not isinstance(bags, Bags):
        bags = Bags.from_arrays(bags)
    if bags.root.cache.own(_fault):
        # The fault may lie in a bag outside this subset, which then cannot use its root.
        if fault := _fault(bags):
            raise DataError(fault)
        bags = Bags(bags.instances, bags.offsets, bags.feature_names)
    return bags if keep_float32 else in_float64(bags)


def _fault(bags: Bags) -> str:
    if not bags.sizes.all():
        return f"Bag {bags.sizes.argmin() + 1} is empty. Leave it out."
    values = stored_values(bags.instances)
    largest = float(max(values.max(initial=0), -values.min(initial=0)))
    if np.isnan(largest):
        return "The bags have missing values. Put a Preprocessor first, which fills them in."
    if largest > LARGEST_VALUE:
        return f"The bags hold a value of size {largest:g}; the limit is {LARGEST_VALUE:g}."
    return ""
