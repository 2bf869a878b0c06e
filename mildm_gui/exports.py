"""Asking where to save something, and writing it on a worker."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from mildm_core.model.trained import PRIVACY_NOTICE
from mildm_core.progress import note
from mildm_core.storage.archive import MODEL_SUFFIX
from mildm_gui import dialogs, preferences
from mildm_gui.session import Session
from mildm_gui.tasks import DRAWING


def export(
    parent: QWidget,
    session: Session,
    *,
    title: str,
    stem: str,
    suffixes: Sequence[str],
    write: Callable[[Path], object],
    lock: AbstractContextManager[Any] | None = None,
    then: Callable[[Path], object] = lambda _: None,
) -> bool:
    """False if nothing will be saved. `then` is called only once the file is safely written.

    Whatever `write` notes, such as what a format cannot hold, stays on show as a warning.
    """
    path = dialogs.file_to_save(parent, title, stem, suffixes)
    if path is None:
        return False
    if session.reads(path):
        words = f"Nothing was saved, because {path.name} is part of your data. Use another name."
        session.say(words, "error")
        return False

    def done(_: object) -> None:
        words = " ".join([f"Saved {path.name} in {path.parent}.", *task.notes])
        session.say(words, "warning" if task.notes else "success")
        then(path)

    session.moved_on.emit()
    task = session.tasks.start(
        lambda: write(path), done, title=f"Saving {path.name}", lock=lock, must_finish=True
    )
    return True


def export_report(
    parent: QWidget,
    session: Session,
    stem: str,
    suffixes: Sequence[str],
    write: Callable[[Path], object],
) -> None:
    """A PDF is offered first."""
    export(
        parent,
        session,
        title="Export a report",
        stem=f"{stem} report",
        suffixes=sorted(suffixes, key=lambda suffix: suffix != ".pdf"),
        write=write,
        lock=DRAWING,
    )


def save_model(
    parent: QWidget, session: Session, then: Callable[[], object] = lambda: None
) -> bool:
    model = session.model
    assert model

    def write(path: Path) -> None:
        model.save(path)
        note(PRIVACY_NOTICE)

    def saved(path: Path) -> None:
        session.stored_model = model
        preferences.remember_file(path)
        then()

    stem = f"{model.trained_on} {model.method}"
    return export(
        parent,
        session,
        title="Save the model",
        stem=stem,
        suffixes=[MODEL_SUFFIX],
        write=write,
        then=saved,
    )
