import numpy as np
import pytest
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import KernelCenterer

from mildm_core.bags import Bags
from mildm_core.learners.auto import Auto, AutoRegressor
from mildm_core.learners.auto.indicators import Overlap, are_indicators
from mildm_core.learners.auto.lesson import Lesson
from mildm_core.learners.auto.ridge import PENALTIES


@pytest.fixture(scope="module")
def marks():
    """90 bags of 6 instances with about 3 of 200 marks, and the one of three planted in each."""
    values, y = 1.0 * (np.random.default_rng(0).random((540, 200)) < 0.015), np.arange(90) % 3
    values[:, :3] = 0
    values[6 * np.arange(90), y] = 1
    return values, y


def bags_of(values):
    return Bags(values, np.arange(0, 541, 6))


def test_only_sparse_zeros_and_ones_are_indicators(marks):
    values, _ = marks
    assert are_indicators(bags_of(values))
    assert are_indicators(bags_of(sparse.csr_array(values)))
    counts = values.copy()
    counts[-1, -1] = 2
    padded = np.hstack([np.ones((540, 2)), np.zeros((540, 200))])
    assert not any(are_indicators(bags_of(own)) for own in (counts, 1 - values, padded))


def test_overlap_is_kernel_ridge_with_tanimotos_kernel(marks):
    values, y = marks
    bags, lesson = bags_of(sparse.csr_array(values)), Lesson.of(y * 1.0)
    model = Overlap()
    model.learn(bags, lesson)
    roots = np.sqrt(values.reshape(90, 6, -1).sum(axis=1))
    similar = np.array([[a @ b / (a @ a + b @ b - a @ b) for a in roots] for b in roots])
    kernel = KernelCenterer().fit_transform(similar)
    fits = (
        KernelRidge(alpha=penalty * kernel.trace() / 90, kernel="precomputed")
        .fit(kernel, lesson.targets)
        .predict(kernel)
        for penalty in PENALTIES
    )
    assert any(np.allclose(fit, model.scores(bags)[0]) for fit in fits)


def test_it_learns_classes_from_dense_or_sparse_marks(marks):
    values, y = marks
    for bags in bags_of(values), bags_of(sparse.csr_array(values)):
        assert (Auto().fit(bags[:60], y[:60]).predict(bags[60:]) == y[60:]).all()


def test_features_that_training_bags_lack_change_nothing(marks):
    values, y = marks
    narrow, wide = bags_of(values), bags_of(np.hstack([np.zeros((540, 500)), values]))
    first, second = (
        AutoRegressor().fit(own[:60], 1.0 * y[:60]).predict(own) for own in (narrow, wide)
    )
    assert first == pytest.approx(second, abs=1e-9)
