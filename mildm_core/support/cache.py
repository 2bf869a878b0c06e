"""Work that is done once for some bags, without letting a test bag reach training.

A fold is a subset of a root, which holds the test bags too. So there are two kinds of value:

- An *own* value is computed from exactly these bags, and only they can look it up. It may depend
  on their labels and on settings.
- A *shared* value is computed from the root for all its folds. Its function is given the root and
  nothing else, so no label can enter it, and a fold gets back only its own bags' part.

A value is known by its function and arguments, so it cannot be mistaken for another.
"""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from mildm_core.support.timing import SharedValue

Memory = dict[Hashable, SharedValue]


def _key_part(argument: Any) -> Hashable:
    return argument.tobytes() if isinstance(argument, np.ndarray) else argument


class Cache:
    """`bags.cache`. The caller must not change a value that it gets."""

    def __init__(self, bags: Any, memory: Memory) -> None:
        self._bags, self._memory = bags, memory

    def own[T](self, compute: Callable[..., T], *arguments: Any) -> T:
        """`compute(bags, *arguments)`, computed once for exactly these bags."""
        key = (compute, *map(_key_part, arguments))
        value = self._memory.get(key) or self._memory.setdefault(key, SharedValue())
        return value.get(lambda: compute(self._bags, *arguments))

    def holds(self, compute: Callable[..., Any]) -> bool:
        """Whether `own(compute)` has been asked for."""
        return (compute,) in self._memory

    def of_each_bag(self, compute: Callable[[Any], Any]) -> Any:
        """These bags' rows of `compute(root)`. Each row must depend on its own bag alone."""
        return self._bags.root.cache.own(compute)[self._bags.positions]
