"""Reading data files, with the import view wherever the user must choose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from mildm_core import io
from mildm_core.data.dataset import Dataset
from mildm_core.data.source import ReadOptions
from mildm_core.model import Model
from mildm_core.support.errors import MildmError
from mildm_core.support.wording import counted
from mildm_gui import dialogs, preferences
from mildm_gui.pages.importing import ImportDialog
from mildm_gui.session import Opened, Session, hints_from, source_of
from mildm_gui.steps import Step
from mildm_gui.widgets.notices import Banners


@dataclass
class Reading:
    """What is to follow the reading of a file, whichever way it ends.

    `hints` go to `io.read`, and `given` gathers the user's answers.
    """

    then: Callable[[Opened], object]
    failed: Callable[[], object] = lambda: None
    cancelled: Callable[[], object] = lambda: None
    hints: dict[str, Any] = field(default_factory=dict)
    given: list[io.Answer] = field(default_factory=list)


class Opener:
    """Nothing that is open changes until a file has been read in full."""

    def __init__(self, parent: QWidget, session: Session, banners: Banners) -> None:
        self.parent, self.session, self.banners = parent, session, banners

    def choose(self, title: str, several: bool = False) -> list[Path]:
        return dialogs.files_to_open(self.parent, title, {"Data files": io.READ_SUFFIXES}, several)

    def open(self, paths: Sequence[Path], add: bool = False) -> None:
        """Open files in the place of the open ones, or beside them."""
        self.banners.clear()
        waiting = list(paths)
        found: dict[str, Opened] = {}
        given: list[io.Answer] = []

        def take(opened: Opened) -> None:
            found[source_of(opened.dataset).path] = opened
            preferences.remember_file(Path(source_of(opened.dataset).path))
            proceed()

        def give_up() -> None:
            if waiting:
                self.session.say(f"{counted(len(waiting) + 1, 'file')} were not opened.")
            waiting.clear()
            proceed()

        def proceed() -> None:
            if waiting:
                reading = Reading(then=take, failed=proceed, cancelled=give_up, given=given)
                self.read(waiting.pop(0), reading)
            elif found:
                kept = {source_of(old.dataset).path: old for old in self.session.files if add}
                self.session.set_files(list((kept | found).values()))
                self.session.step_wanted.emit(Step.DATA)

        proceed()

    def change_columns(self, old: Opened) -> None:
        source = source_of(old.dataset)
        reading = Reading(lambda new: self.session.replace_file(old, new))
        self._ask(Path(source.path), reading, source.options)

    def read_like(
        self, path: Path, known: Model | Dataset, then: Callable[[Opened], object]
    ) -> None:
        """Read a file that should have the columns of a model's or an experiment's data."""
        self.banners.clear()
        self.read(path, Reading(then, hints=hints_from(known)))

    def read(self, path: Path, reading: Reading, options: ReadOptions | None = None) -> None:
        chosen = options or ReadOptions()

        def failed(error: MildmError) -> None:
            if isinstance(error, io.ChoiceNeeded):
                answered = _as_answered_before(error, reading.given, chosen)
                if answered != chosen:
                    self.read(path, reading, answered)
                else:
                    self._ask(path, reading, chosen)
                return
            alone = Reading(reading.then, hints=reading.hints)
            remedy = {"Check the columns…": lambda: self._ask(path, alone, chosen)}
            is_table = path.is_file() and (
                ".arff" not in path.name.lower() or "encoding" in str(error)
            )
            self.banners.add(str(error), "error", remedy if is_table else None)
            reading.failed()

        self.session.tasks.start(
            lambda: Opened.of(io.read(path, chosen, **reading.hints)),
            reading.then,
            failed,
            title=f"Reading {path.name}",
            key="open",
        )

    def _ask(self, path: Path, reading: Reading, options: ReadOptions) -> None:
        dialog = ImportDialog(self.parent, self.session, path, options=options, hints=reading.hints)

        def accepted() -> None:
            reading.given.extend(dialog.given)
            self.read(path, reading, dialog.options)

        dialog.accepted.connect(accepted)
        dialog.rejected.connect(lambda: reading.cancelled())
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()


def _as_answered_before(
    asked: io.ChoiceNeeded, given: list[io.Answer], options: ReadOptions
) -> ReadOptions:
    """Files that are opened together get the same answer to the same question."""
    choices = [answer.choices for answer in given]
    for question in asked.questions:
        same = [answer for answer in question.answers if answer.choices in choices]
        if len(same) != 1:
            continue
        (answer,) = same
        is_applied = set(answer.applied_to().flags()) <= set(options.flags())
        if not is_applied:
            options = answer.applied_to(options)
    return options
