"""Ridge-penalised linear models of any size, dense or sparse."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mildm_core.classifiers.newton import Expansion, minimise
from mildm_core.numerics import Floats, Ints, Matrix, is_sparse

ROUNDING = 0.5
"""The width of margin over which the hinge's corner is rounded."""


class LocalLoss(NamedTuple):
    """A loss near the rows' present outputs."""

    value: float
    slopes: Floats  # the derivative by each row's output
    curve: Callable[[Floats], Floats]  # multiplies a change of outputs by the second derivative
    curved_rows: Ints | None = None  # the rows that `curve` takes and gives; None means all


Loss = Callable[[Floats], LocalLoss]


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

    def solve(self, loss: Loss) -> None:
        all_columns = self._rows.T

        def expand(point: Floats) -> Expansion:
            near = loss(self._forward(self._rows, point))
            rows = self._rows if near.curved_rows is None else self._rows[near.curved_rows]
            columns = rows.T

            def times_hessian(change: Floats) -> Floats:
                return self._backward(columns, near.curve(self._forward(rows, change)), change)

            value = near.value + float(self._ridge @ point**2) / 2
            return Expansion(value, self._backward(all_columns, near.slopes, point), times_hessian)

        self._point = minimise(expand, self._point, self._name)


def rounded_hinge(signs: Floats, costs: Floats) -> Loss:
    """The SVM's loss for labels of ±1, with a parabola across its corner at a margin of 1."""

    def loss(outputs: Floats) -> LocalLoss:
        shortfall = 1 + ROUNDING / 2 - signs * outputs
        bend = np.clip(shortfall, 0, ROUNDING)
        pull = costs * bend / ROUNDING
        curved = np.flatnonzero(bend == shortfall)
        curvature = costs[curved] / ROUNDING
        value = float(pull @ (shortfall - bend / 2))
        return LocalLoss(value, -signs * pull, lambda change: curvature * change, curved)

    return loss
