"""A linear support vector machine, one class against another as in Weka's SMO."""

import warnings
from itertools import combinations

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from mildm_core.classifiers.base import RowClassifier
from mildm_core.classifiers.grading import scores_from_evidence
from mildm_core.classifiers.linear import LinearProblem, rounded_hinge
from mildm_core.numerics import Floats, Ints, Matrix, dense
from mildm_core.progress import checkpoint, note
from mildm_core.support.errors import SettingsError

MOST_EXACT_ROWS = 400
MOST_EXACT_STEPS = 200_000
"""libsvm cannot be interrupted. These two bounds keep one call to a fraction of a second."""

# Stopping at that bound becomes a note instead. A filter around each call is not thread-safe.
warnings.filterwarnings("ignore", rf".*\(max_iter={MOST_EXACT_STEPS}\)", ConvergenceWarning)


class LinearSVM(RowClassifier):
    """A soft-margin linear SVM.

    scikit-learn's libsvm solves each pair of classes that has up to 400 rows. A larger pair is
    solved with the hinge's corner rounded, in time and memory linear in the rows.

    Parameters
    ----------
    C : the cost of a row on the wrong side of the margin, multiplied by the row's weight.

    Attributes
    ----------
    coef_ : array of shape (n_pairs, n_features), for the pairs (0, 1), (0, 2), ... (1, 2), ...
    intercept_ : array of shape (n_pairs,). A positive output favours the pair's second class.
    """

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def _pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.classes_)), 2))

    def _condensed(self, rows: Matrix, y: Ints, weights: Floats) -> tuple[Matrix, Ints, Floats]:
        """Copies of a row become one, so that they give exactly what its weight would."""
        if len(y) > MOST_EXACT_ROWS:
            return rows, y, weights
        _, firsts, copies = np.unique(
            np.column_stack([dense(rows), y]), axis=0, return_index=True, return_inverse=True
        )
        return rows[firsts], y[firsts], np.bincount(copies, weights).astype(float)

    def _fit(self, rows: Matrix, y: Ints, weights: Floats) -> None:
        if not self.C > 0:
            raise SettingsError(f"The SVM's cost C must be above 0, not {self.C}.")
        planes = []
        for first, second in self._pairs():
            checkpoint()
            chosen = (y == first) | (y == second)
            solve = _exact_plane if chosen.sum() <= MOST_EXACT_ROWS else _rounded_plane
            signs = np.where(y[chosen] == second, 1.0, -1.0)
            planes.append(
                solve(rows if chosen.all() else rows[chosen], signs, self.C * weights[chosen])
            )
        self.coef_, self.intercept_ = map(np.array, zip(*planes, strict=True))

    def _scores(self, rows: Matrix) -> Floats:
        outputs = rows @ self.coef_.T + self.intercept_
        if len(self.classes_) == 2:
            return scores_from_evidence(2 * outputs[:, 0])
        # Each pair casts a vote. The outputs, worth under one vote in all, grade and break ties.
        first, second = np.eye(len(self.classes_))[np.transpose(self._pairs())]
        votes = (outputs > 0) @ second + (outputs <= 0) @ first
        lead = outputs @ (second - first)
        return scores_from_evidence(2 * votes + lead / (1 + np.abs(lead)))


def _exact_plane(rows: Matrix, signs: Floats, costs: Floats) -> tuple[Floats, float]:
    gram = dense(rows @ rows.T)
    along_centre = gram.mean(axis=0)
    gram -= along_centre
    gram -= (along_centre - along_centre.mean())[:, None]
    # libsvm works in float32, so 1e-5 is as near as it can surely get. Centring, rounding and
    # sorting give it the same problem, hence the same answer, for any units, storage or row order.
    gram = gram.astype(np.float32)
    order = np.lexsort((costs, signs, np.abs(gram).max(axis=0), gram.diagonal()))
    # libsvm draws random numbers only for probabilities; the seed leaves NumPy's generator alone.
    model = SVC(kernel="precomputed", tol=1e-5, max_iter=MOST_EXACT_STEPS, random_state=0)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        model.fit(gram[order][:, order], signs[order] > 0, costs[order])
    if model.fit_status_:
        note(f"The SVM stopped after {MOST_EXACT_STEPS:,} steps, before it had fully converged.")
    duals = np.zeros(len(signs))
    duals[order[model.support_]] = model.dual_coef_[0]
    return duals @ rows, model.intercept_[0] - duals @ along_centre


def _rounded_plane(rows: Matrix, signs: Floats, costs: Floats) -> tuple[Floats, float]:
    problem = LinearProblem(rows, 1.0, "The SVM")
    problem.solve(rounded_hinge(signs, costs))
    return problem.coef, problem.intercept
