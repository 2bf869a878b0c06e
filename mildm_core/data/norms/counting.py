"""Which bags have most of their values pass a test, feature by feature."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from mildm_core.bags import Bags, stored_values
from mildm_core.numerics import Floats, Ints, Matrix, dense, is_sparse
from mildm_core.progress import checkpoint

Test = Callable[[Floats, Ints], np.ndarray]
"""From values and the features that they belong to, which of the values pass."""


class Tally:
    """Counts within bags. Of a rare feature only the values that are not zero are looked at, so
    sparse data stays sparse. Each answer is a sparse matrix of bags × features."""

    def __init__(self, bags: Bags, is_rare: np.ndarray) -> None:
        self.bags = bags
        self._columns = np.flatnonzero(~is_rare), np.flatnonzero(is_rare)
        common, rare = (bags.instances[:, columns] for columns in self._columns)
        self._parts: list[Matrix] = [dense(common), sparse.csr_array(rare)]
        self._known = [_count(bags, part, ~np.isnan(stored_values(part))) for part in self._parts]

    def _joined(self, parts: Sequence[Matrix]) -> Matrix:
        joined = sparse.hstack([sparse.csr_array(part) for part in parts], format="csr")
        return joined[:, np.argsort(np.concatenate(self._columns))]

    def has_values(self) -> Matrix:
        return self._joined([known > 0 for known in self._known])

    def mostly(self, tests: Sequence[Test], counting_zeros: bool) -> Matrix:
        """Where most values pass one and the same test."""
        answers = []
        for part, columns, known in zip(self._parts, self._columns, self._known, strict=True):
            features = columns[part.indices] if is_sparse(part) else columns
            passed = []
            for test in tests:
                checkpoint()
                counts = _count(self.bags, part, test(stored_values(part), features))
                if counting_zeros and is_sparse(part):
                    passed.append(_shares(self.bags, counts) > 0.5)
                else:
                    passed.append(2 * counts > known)
            answers.append(sum(passed[1:], passed[0]))  # for yes and no, a sum is "or"
        return self._joined(answers)


def empty_features(bags: Bags) -> Matrix:
    """Where a bag has no value at all."""
    missing = np.isnan(stored_values(bags.instances))
    if not missing.any():
        return sparse.csr_array((len(bags), bags.n_features), dtype=bool)
    return _shares(bags, _count(bags, bags.instances, missing)) == 1


def _count(bags: Bags, matrix: Matrix, passes: np.ndarray) -> Matrix:
    if not is_sparse(matrix):
        return np.add.reduceat(passes, bags.offsets[:-1], axis=0, dtype=np.int32)
    # A bag's rows lie end to end, so they can be read as one row that repeats its columns.
    arrays = passes.astype(np.int32), matrix.indices.copy(), matrix.indptr[bags.offsets]
    counts = sparse.csr_array(arrays, shape=(len(bags), matrix.shape[1]))
    counts.sum_duplicates()
    counts.eliminate_zeros()
    return counts


def _shares(bags: Bags, counts: Matrix) -> Matrix:
    shares = sparse.csr_array(counts, dtype=np.float64)
    shares.data /= np.repeat(bags.sizes, np.diff(shares.indptr))
    return shares
