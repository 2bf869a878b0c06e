"""Reading data files, with the import view wherever the user must choose."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from mildm_core import io
from mildm_core.dataset import Dataset, ReadOptions
from mildm_core.errors import MildmError
from mildm_core.model import Model
from mildm_gui import dialogs, preferences
from mildm_gui.pages.importing import ImportDialog
from mildm_gui.session import Opened, Session, hints_from, source_of
from mildm_gui.steps import Step
from mildm_gui.widgets.notices import Banners


class Opener:
    """Nothing that is open changes until a file has been read in full."""

    def __init__(self, parent: QWidget, session: Session, banners: Banners) -> None:
        self.parent, self.session, self.banners = parent, session, banners

    def choose(self, title: str, several: bool = False) -> list[Path]:
        return dialogs.files_to_open(self.parent, title, {"Data files": io.READ_SUFFIXES}, several)

    def open(self, paths: Sequence[Path], add: bool = False) -> None:
        """Open files in the place of the open ones, or beside them."""
        self.banners.clear()
        waiting, found = list(paths), dict[str, Opened]()

        def take(opened: Opened) -> None:
            found[source_of(opened.dataset).path] = opened
            preferences.remember_file(Path(source_of(opened.dataset).path))
            proceed()

        def proceed() -> None:
            if waiting:
                self.read(waiting.pop(0), take, skipped=proceed)
            elif found:
                kept = {source_of(old.dataset).path: old for old in self.session.files if add}
                self.session.set_files(list((kept | found).values()))
                self.session.step_wanted.emit(Step.DATA)

        proceed()

    def change_columns(self, old: Opened) -> None:
        source = source_of(old.dataset)
        # Another label column has other classes.
        options = replace(source.options, positive=None)

        def take(new: Opened) -> None:
            self.session.replace_file(old, new)
            if source.options.positive and new.dataset.classes == old.dataset.classes:
                self.session.set_positive(new, source.options.positive)

        self._ask(Path(source.path), options, take, lambda: None, {})

    def read_like(
        self, path: Path, known: Model | Dataset, then: Callable[[Opened], object]
    ) -> None:
        """Read a file that should have the columns of a model's or an experiment's data."""
        self.banners.clear()
        self.read(path, then, hints=hints_from(known))

    def read(
        self,
        path: Path,
        then: Callable[[Opened], object],
        skipped: Callable[[], object] = lambda: None,
        hints: dict[str, Any] | None = None,
        options: ReadOptions | None = None,
    ) -> None:
        given, options = hints or {}, options or ReadOptions()

        def failed(error: MildmError) -> None:
            if isinstance(error, io.ChoiceNeeded):
                self._ask(path, options, then, skipped, given)
                return
            is_table = path.is_file() and ".arff" not in path.name.lower()
            remedy = {"Check the columns…": lambda: self._ask(path, options, then, skipped, given)}
            self.banners.add(str(error), "error", remedy if is_table else None)
            skipped()

        self.session.tasks.start(
            lambda: Opened.of(io.read(path, options, **given)),
            then,
            failed,
            title=f"Reading {path.name}",
            key="open",
        )

    def _ask(
        self,
        path: Path,
        options: ReadOptions,
        then: Callable[[Opened], object],
        skipped: Callable[[], object],
        hints: dict[str, Any],
    ) -> None:
        dialog = ImportDialog(self.parent, self.session, path, options, hints)
        dialog.accepted.connect(lambda: self.read(path, then, skipped, hints, dialog.options))
        dialog.rejected.connect(lambda: skipped())
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
