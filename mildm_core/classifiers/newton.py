"""SciPy's trust-region Newton method, bounded and open to cancelling.

It converges to within rounding in a few steps. A quasi-Newton method stops further off, at a
point that depends on the features' units and on whether they are stored sparsely.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy import optimize

from mildm_core.numerics import Floats
from mildm_core.progress import checkpoint, note

MOST_STEPS = 300
MOST_PRODUCTS = 50_000
"""Bounds the conjugate-gradient loops inside the steps, which SciPy leaves unbounded."""

TOLERANCE = 1e-8
"""The length of gradient at which to stop, unless rounding stops the steps sooner."""


class Expansion(NamedTuple):
    """A function near a point."""

    value: float
    gradient: Floats
    times_hessian: Callable[[Floats], Floats]


class _OutOfProducts(Exception):
    """Carries the point reached."""


def minimise(
    expand: Callable[[Floats], Expansion], start: Floats, name: str, longest_step: float = 1000
) -> Floats:
    """The local minimum reached from `start`. `name` is for the note about an early stop."""
    products = count()

    @lru_cache(maxsize=2)  # the present point and the one on trial
    def expanded(point: bytes) -> Expansion:
        return expand(np.frombuffer(point))

    def near(point: Floats) -> Expansion:
        checkpoint()
        return expanded(point.tobytes())

    def times_hessian(point: Floats, change: Floats) -> Floats:
        if next(products) >= MOST_PRODUCTS:
            raise _OutOfProducts(point)
        return near(point).times_hessian(change)

    try:
        result = optimize.minimize(
            lambda point: near(point).value,
            start,
            method="trust-ncg",
            jac=lambda point: near(point).gradient,
            hessp=times_hessian,
            options={"gtol": TOLERANCE, "maxiter": MOST_STEPS, "max_trust_radius": longest_step},
        )
        reached, converged = result.x, result.nit < MOST_STEPS
    except _OutOfProducts as stop:
        reached, converged = stop.args[0], False
    if not converged:
        note(f"{name} reached its limit of steps before it had fully converged.")
    return reached
