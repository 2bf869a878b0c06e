"""Asking where to save something, and writing it on a worker."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from mildm_gui import dialogs
from mildm_gui.session import Session


def export(
    parent: QWidget,
    session: Session,
    title: str,
    stem: str,
    suffixes: Sequence[str],
    write: Callable[[Path], object],
    lock: AbstractContextManager[Any] | None = None,
) -> None:
    """Whatever `write` notes, such as what a format cannot hold, stays on show as a warning."""
    path = dialogs.file_to_save(parent, title, stem, suffixes)
    if path is None:
        return

    def done(_: object) -> None:
        words = " ".join([f"Saved {path.name} in {path.parent}.", *task.notes])
        session.say(words, "warning" if task.notes else "success")

    session.moved_on.emit()
    task = session.tasks.start(
        lambda: write(path), done, title=f"Saving {path.name}", lock=lock, must_finish=True
    )
