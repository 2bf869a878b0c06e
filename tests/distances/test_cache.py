"""What folds share must not depend on the bags outside them, or go stale."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from mildm_core import Bags
from mildm_core.distances.cache import FoldDistances, nearest_among
from tests.samples import planted

ARRAYS = planted(20)[0]
CHOSEN = [7, 2, 11, 3, 19, 0, 8, 5]


def test_a_fold_is_answered_as_if_it_were_alone():
    fold = Bags.from_arrays(ARRAYS)[CHOSEN]
    table = np.column_stack([cdist(fold.instances, bag, "sqeuclidean").min(1) for bag in fold])
    shared, weights = FoldDistances.of(fold), np.arange(1.0, 9)[None]
    np.testing.assert_allclose(shared.from_instances(fold.instance_rows), table, atol=1e-9)
    sums = shared.weighted_sums(weights, lambda distances, own: own @ distances.T)
    np.testing.assert_allclose(sums, weights @ table.T)
    nearest = np.sort(cdist(fold.instances, fold[:3].instances, "sqeuclidean"))[:, :4]
    np.testing.assert_allclose(nearest_among(fold, fold[:3], 4), nearest, atol=1e-9)


def test_an_own_value_belongs_to_its_bags_and_arguments():
    calls = []

    def count(bags, labels):
        calls.append(len(bags))
        return len(bags) + labels.sum()

    root = Bags.from_arrays(ARRAYS)
    fold = root[CHOSEN]
    answers = [bags.cache.own(count, np.array([n])) for bags in (root, fold) for n in (0, 1, 1)]
    assert answers == [20, 21, 21, 8, 9, 9] and calls == [20, 20, 8, 8]


@pytest.mark.parametrize("stored", [np.array, sparse.csr_array])
def test_bags_are_read_only(stored):
    root = Bags.from_arrays(map(stored, ARRAYS))
    for bags in root, root[CHOSEN]:
        with pytest.raises(ValueError, match="read-only"):
            bags.instances[0, 0] = 1
        with pytest.raises(ValueError, match="read-only"):
            bags.offsets[1] = 1
