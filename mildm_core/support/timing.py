"""Timing that keeps a method's own work apart from work it shares with other folds and methods."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from random import Random
from threading import Lock
from time import perf_counter
from typing import Any

from mildm_core.progress import holding

_keys = Random()  # unlike a counter, it gives a cluster's processes different keys


@dataclass
class Stopwatch:
    """The seconds a block spent on its own work, and the cost of each shared value it used."""

    seconds: float = 0.0
    shared: dict[int, float] = field(default_factory=dict)


_running: ContextVar[Stopwatch | None] = ContextVar("stopwatch", default=None)


@contextmanager
def timed() -> Iterator[Stopwatch]:
    """Time a block. The stopwatch can be read once the block has ended."""
    start = perf_counter()
    with holding(_running, Stopwatch()) as watch:
        assert watch is not None
        yield watch
        watch.seconds += perf_counter() - start


class SharedValue:
    """A value computed once, by whichever thread asks first, and charged to all who use it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._value: Any = None
        self._costs: dict[int, float] = {}

    def get[T](self, compute: Callable[[], T]) -> T:
        start = perf_counter()
        with self._lock:
            if not self._costs:
                with timed() as cost:
                    self._value = compute()
                self._costs = {_keys.getrandbits(64): cost.seconds, **cost.shared}
        if watch := _running.get():
            watch.seconds -= perf_counter() - start
            watch.shared.update(self._costs)
        return self._value
