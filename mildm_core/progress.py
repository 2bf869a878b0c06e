"""Progress, cancelling and notes for long work.

An entry point installs its caller's callback with `reporting_to`. Code at any depth, such as an
estimator's `fit`, then reaches it through `checkpoint` without an extra argument.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

Progress = Callable[[float, str], None]
"""Takes the share done (0 to 1) and what is being done. Raises `Cancelled` to stop the work.

It is called often, and from worker threads.
"""


class _ForwardOnly:
    """Threads finish out of order, and a bar that jumps back looks broken."""

    def __init__(self, callback: Progress) -> None:
        self.callback, self.furthest = callback, 0.0

    def __call__(self, done: float, message: str) -> None:
        self.furthest = max(self.furthest, done)
        self.callback(self.furthest, message)


class _Span(NamedTuple):
    callback: _ForwardOnly
    start: float
    width: float
    message: str


_span: ContextVar[_Span | None] = ContextVar("span", default=None)
_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)


@contextmanager
def holding[T](variable: ContextVar[T], value: T) -> Iterator[T]:
    """Give a context variable a value for the length of a block."""
    token = variable.set(value)
    try:
        yield value
    finally:
        variable.reset(token)


@contextmanager
def reporting_to(callback: Progress | None) -> Iterator[None]:
    """Send the block's progress to `callback`. None keeps the enclosing one."""
    if callback is None:
        yield
        return
    with holding(_span, _Span(_ForwardOnly(callback), 0.0, 1.0, "")):
        yield


def start_again() -> None:
    """Let the bar go back to the start of the current step, for long work that was not foreseen."""
    if span := _span.get():
        span.callback.furthest = span.start


@contextmanager
def step(index: float, count: float, message: str = "", length: float = 1) -> Iterator[None]:
    """Count the block as `length` of `count` equal parts of the enclosing work, from `index`."""
    outer = _span.get()
    if outer is None:
        yield
        return
    part = outer.width / count
    inner = _Span(
        outer.callback, outer.start + index * part, length * part, message or outer.message
    )
    with holding(_span, inner):
        checkpoint()
        yield


def checkpoint(done: float = 0.0) -> None:
    """Report the share done of the current step, and let the caller cancel."""
    if span := _span.get():
        span.callback(span.start + span.width * done, span.message)


def note(text: str) -> None:
    """Tell the user something, such as that a solver stopped early.

    Results and models keep their notes. Outside them, a note is a Python warning.
    """
    notes = _notes.get()
    if notes is None:
        warnings.warn(text, stacklevel=2)
    elif text not in notes:
        notes.append(text)


@contextmanager
def collecting_notes() -> Iterator[list[str]]:
    """Gather the block's notes in a list."""
    notes: list[str] = []
    with holding(_notes, notes):
        yield notes
