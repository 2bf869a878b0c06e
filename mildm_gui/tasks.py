"""Work off the interface thread. This is the only module of the window that starts threads."""

import gc
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from threading import Lock, Thread
from time import monotonic
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from mildm_core.progress import checkpoint, collecting_notes, reporting_to
from mildm_core.support.errors import Cancelled, MildmError

DRAWING = Lock()
"""Held by all matplotlib work, which is not safe on two threads at once."""

SAVING = Lock()
"""Held while a project is written, so that an older state cannot land after a newer one."""


class Task:
    """One piece of work. The interface polls `fraction` and `message`, which throttles them."""

    def __init__(self, title: str, key: Hashable, must_finish: bool) -> None:
        self.title, self.key, self.must_finish = title, key, must_finish
        self.fraction, self.message = 0.0, ""
        self.started = monotonic()
        self.notes: list[str] = []
        self.cancelled = False
        self.dropped = False

    def cancel(self) -> None:
        """Stop at the next checkpoint. What the work still returns is delivered."""
        self.cancelled = True

    def report(self, fraction: float, message: str) -> None:
        if self.cancelled:
            raise Cancelled
        self.fraction, self.message = fraction, message


class Tasks(QObject):
    """Starts tasks, and calls back on the interface thread."""

    changed = Signal()
    failed = Signal(object)
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: dict[Task, Thread] = {}
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)
        # Python collects cycles on whichever thread is running, and Qt objects must die on theirs.
        gc.disable()
        collector = QTimer(self, interval=500)
        collector.timeout.connect(_collect_garbage)
        collector.start()

    def start(
        self,
        work: Callable[[], Any],
        done: Callable[[Any], object] | None = None,
        failed: Callable[[MildmError], object] | None = None,
        *,
        ended: Callable[[], object] | None = None,
        title: str = "",
        key: Hashable = None,
        lock: AbstractContextManager[Any] | None = None,
        must_finish: bool = False,
    ) -> Task:
        """Run `work` on a thread, then give its answer to `done` or its error to `failed`.

        Parameters
        ----------
        ended : called last, also after an error or Cancel.
        title : shown with a progress bar and Cancel. Untitled work is not shown.
        key : earlier work with the same key is dropped.
        must_finish : it writes a file, so closing the window waits for it.
        """
        if key is not None:
            self.drop(key)
        task = Task(title, key, must_finish)

        def run() -> None:
            outcome: tuple[Callable[[Any], object] | None, Any] = None, None
            try:
                with lock or nullcontext(), reporting_to(task.report), collecting_notes() as notes:
                    task.notes = notes
                    checkpoint()
                    outcome = done, work()
            except Cancelled:
                pass
            except MildmError as error:
                outcome = failed or self.failed.emit, error
            except MemoryError:
                advice = "There is not enough memory. Close other programs or files, and try again."
                outcome = failed or self.failed.emit, MildmError(advice)
            except Exception as error:
                outcome = _raise, error
            self.post(lambda: self._finish(task, *outcome, ended))

        self.running[task] = Thread(target=run, name="mildm-task", daemon=True)
        self.running[task].start()
        self.changed.emit()
        return task

    def post(self, call: Callable[[], object]) -> None:
        """From any thread, have `call` run on the interface thread."""
        self._posted.emit(call)

    def _call(self, call: Callable[[], object]) -> None:
        call()

    def _finish(
        self,
        task: Task,
        deliver: Callable[[Any], object] | None,
        answer: Any,
        ended: Callable[[], object] | None,
    ) -> None:
        self.running.pop(task).join()
        try:
            if deliver and not task.dropped:
                deliver(answer)
        finally:
            if ended and not task.dropped:
                ended()
            self.changed.emit()

    def drop(self, key: Hashable) -> None:
        """Cancel the work with this key, and deliver nothing of it."""
        for task in self.running:
            if task.key == key:
                task.cancelled = task.dropped = True

    def is_running(self, key: Hashable) -> bool:
        return any(task.key == key and not task.dropped for task in self.running)

    def shown(self) -> list[Task]:
        return [task for task in self.running if task.title and not task.dropped]

    def shut_down(self) -> None:
        """Drop everything, and wait until no thread is left."""
        for task in self.running:
            task.cancelled = task.dropped = True
        for thread in self.running.values():
            thread.join()


def _raise(error: Exception) -> None:
    """An unexpected error goes to the interface thread, whose hook logs and shows it."""
    raise error


def _collect_garbage() -> None:
    counts, limits = gc.get_count(), gc.get_threshold()
    if counts[0] > limits[0]:
        gc.collect(2 if counts[2] > 2 else 1 if counts[1] > 2 else 0)
