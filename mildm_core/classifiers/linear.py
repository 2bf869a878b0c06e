"""Ridge-penalised linear models of any size, by SciPy's trust-region Newton method."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from mildm_core.numerics import Floats, Ints, Matrix, is_sparse
from mildm_core.progress import checkpoint, note

MOST_STEPS = 300
ROUNDING = 0.5
"""The width of margin over which the hinge's corner is rounded."""


class Expansion(NamedTuple):
    """A loss near the rows' present outputs."""

    value: float
    slopes: Floats  # the derivative by each row's output
    curve: Callable[[Floats], Floats]  # multiplies a change of outputs by the second derivative
    curved_rows: Ints | None = None  # the rows that `curve` takes and gives; None means all


Loss = Callable[[Floats], Expansion]


class LinearProblem:
    """Minimises loss(rows @ coef + intercept) + ridge * |coef|² / 2.

    Each `solve` starts from the last one's answer. The rows are centred implicitly, which keeps
    sparse ones sparse and makes the steps the same wherever a column's zero lies.
    """

    def __init__(self, rows: Matrix, ridge: float, name: str, intercept: float = 0.0) -> None:
        mostly_zero = not is_sparse(rows) and np.count_nonzero(rows) < rows.size / 8
        self._rows = sparse.csr_array(rows) if mostly_zero else rows
        self._centre = np.ones(rows.shape[0]) @ self._rows / rows.shape[0]
        self._name = name
        self._ridge = np.append(np.full(rows.shape[1], ridge), 0.0)
        self._point = np.append(np.zeros(rows.shape[1]), intercept)

    @property
    def coef(self) -> Floats:
        return self._point[:-1]

    @property
    def intercept(self) -> float:
        return float(self._point[-1] - self._centre @ self.coef)

    def outputs(self) -> Floats:
        return self._forward(self._rows, self._point)

    def _forward(self, rows: Matrix, point: Floats) -> Floats:
        return rows @ point[:-1] + (point[-1] - self._centre @ point[:-1])

    def _backward(self, columns: Matrix, slopes: Floats, point: Floats) -> Floats:
        total = slopes.sum()
        gradient = self._ridge * point
        gradient[:-1] += columns @ slopes - total * self._centre
        gradient[-1] = total
        return gradient

    def solve(self, loss: Loss, tolerance: float = 1e-9) -> None:
        """Step until the gradient is shorter than `tolerance` times the root of the row count."""
        all_columns = self._rows.T
        curved_at = None
        rows, columns, curve = self._rows, all_columns, None

        def objective(point: Floats) -> tuple[float, Floats]:
            checkpoint()
            near = loss(self._forward(self._rows, point))
            value = near.value + self._ridge @ point**2 / 2
            return value, self._backward(all_columns, near.slopes, point)

        def times_hessian(point: Floats, change: Floats) -> Floats:
            nonlocal curved_at, rows, columns, curve
            checkpoint()
            if curve is None or (point != curved_at).any():
                near = loss(self._forward(self._rows, point))
                curved_at, curve = point.copy(), near.curve
                if near.curved_rows is not None:
                    rows = self._rows[near.curved_rows]
                    columns = rows.T
            return self._backward(columns, curve(self._forward(rows, change)), change)

        result = optimize.minimize(
            objective,
            self._point,
            method="trust-ncg",
            jac=True,
            hessp=times_hessian,
            options={"gtol": tolerance * self._rows.shape[0] ** 0.5, "maxiter": MOST_STEPS},
        )
        if result.nit >= MOST_STEPS:
            note(f"{self._name} stopped after {MOST_STEPS} steps, before it had fully converged.")
        self._point = result.x


def rounded_hinge(signs: Floats, costs: Floats) -> Loss:
    """The SVM's loss for labels of ±1, with a parabola across its corner at a margin of 1."""

    def loss(outputs: Floats) -> Expansion:
        shortfall = 1 + ROUNDING / 2 - signs * outputs
        bend = np.clip(shortfall, 0, ROUNDING)
        pull = costs * bend / ROUNDING
        curved = np.flatnonzero(bend == shortfall)
        curvature = costs[curved] / ROUNDING
        return Expansion(pull @ (shortfall - bend / 2), -signs * pull, curvature.__mul__, curved)

    return loss
