"""SciPy's trust-region Newton method, bounded and open to cancelling.

It converges to within rounding in a few steps. A quasi-Newton method stops further off, at a
point that depends on the features' units and on whether they are stored sparsely.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import optimize

from mildm_core.numerics import Floats
from mildm_core.progress import checkpoint, note

MOST_STEPS = 300
TOLERANCE = 1e-8
"""The length of gradient at which to stop, unless rounding stops the steps sooner."""


class Expansion(NamedTuple):
    """A function near a point."""

    value: float
    gradient: Floats
    times_hessian: Callable[[Floats], Floats]


def minimise(
    expand: Callable[[Floats], Expansion], start: Floats, name: str, longest_step: float = 1000
) -> Floats:
    """The local minimum reached from `start`. `name` says who stopped early, if it comes to that."""

    @lru_cache(maxsize=2)  # the present point and the one on trial
    def expanded(point: bytes) -> Expansion:
        return expand(np.frombuffer(point))

    def near(point: Floats) -> Expansion:
        checkpoint()
        return expanded(point.tobytes())

    result = optimize.minimize(
        lambda point: near(point).value,
        start,
        method="trust-ncg",
        jac=lambda point: near(point).gradient,
        hessp=lambda point, change: near(point).times_hessian(change),
        options={"gtol": TOLERANCE, "maxiter": MOST_STEPS, "max_trust_radius": longest_step},
    )
    if result.nit >= MOST_STEPS:
        note(f"{name} stopped after {MOST_STEPS} steps, before it had fully converged.")
    return result.x
