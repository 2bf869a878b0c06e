"""The files that keep unsaved results safe from a crash."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile


class Draft:
    """A copy of unsaved work. Its lock is held for as long as a living window owns it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = QLockFile(str(path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # stale only once its process has gone

    def claim(self) -> bool:
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()
        self.release()
