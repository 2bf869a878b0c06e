import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

from mildm_core.bags import Bags
from mildm_core.distances import kernel as distances
from mildm_core.support.parallel import using_workers


def literal_nearest(arrays, points):
    return np.array([cdist(bag, points, "sqeuclidean").min(axis=0) for bag in arrays])


@given(
    sizes=st.lists(st.integers(1, 25), min_size=1, max_size=12),
    width=st.sampled_from([1, 3, 600]),
    tile=st.sampled_from([4, 16, 384]),
    store=st.sampled_from([np.asarray, sparse.csr_array]),
)
def test_every_route_equals_literal_distances(sizes, width, tile, store):
    random = np.random.default_rng(sum(sizes))
    arrays = [random.normal(size=(n, width)) * (random.random((n, width)) < 0.5) for n in sizes]
    bags, points = Bags.from_arrays(map(store, arrays)), np.vstack(arrays)
    expected = literal_nearest(arrays, points)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(distances, "TILE", tile)
        np.testing.assert_allclose(distances.table(bags).T, expected, atol=1e-10)
        for given_points in (points, sparse.csr_array(points)):
            np.testing.assert_allclose(distances.nearest(bags, given_points), expected, atol=1e-10)
        count = min(5, len(points))
        few = distances.smallest_distances(bags.instances, bags.instances, count)
    np.testing.assert_allclose(few, np.sort(cdist(points, points) ** 2)[:, :count], atol=1e-10)
    rows = np.vstack(distances.reduce_distances(bags.instances, store(points[:3]), np.copy))
    np.testing.assert_allclose(rows, cdist(points, points[:3], "sqeuclidean"), atol=1e-10)


def test_data_far_from_the_origin_keeps_its_precision_and_copies_are_at_zero():
    arrays = list(1e8 + np.random.default_rng(0).normal(size=(20, 30, 5)))
    table = distances.table(Bags.from_arrays([*arrays, arrays[0]]))
    np.testing.assert_allclose(table[:600, :20].T, literal_nearest(arrays, np.vstack(arrays)), 1e-9)
    assert not table[:30, 20].any()


def test_the_number_of_threads_changes_no_bit():
    bags = Bags.from_arrays(np.random.default_rng(1).normal(size=(40, 50, 30)))
    with using_workers(1):
        alone = distances.table(bags)
    with using_workers(3):
        assert np.array_equal(distances.table(bags), alone)
