"""Reading files and folders, with the import view wherever the user must choose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from mildm_core import io
from mildm_core.data.dataset import Dataset
from mildm_core.data.source import ReadOptions
from mildm_core.makers.registry import item_suffixes
from mildm_core.model import Model
from mildm_core.progress import checkpoint
from mildm_core.support.errors import EncoderError, MildmError, NotInstalled
from mildm_core.support.wording import counted
from mildm_gui import dialogs, preferences
from mildm_gui.importing.dialog import ImportDialog
from mildm_gui.importing.sheet import choose_sheet, with_sheet
from mildm_gui.session import Opened, Session, hints_from, identity_of, source_of, title_of
from mildm_gui.steps import Step
from mildm_gui.widgets.notices import Banners

Study = tuple[Path, ReadOptions]
"""What `io.read` needs for one data set."""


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

    def choose(self, title: str) -> list[Path]:
        kinds = {"Data files": (*io.READ_SUFFIXES, *item_suffixes())}
        return dialogs.files_to_open(self.parent, title, kinds, several=True)

    def choose_folder(self, title: str) -> list[Path]:
        return dialogs.folder_to_open(self.parent, title)

    def _gather(self, paths: Sequence[Path], then: Callable[[list[Study]], object]) -> None:
        def work() -> list[Study]:
            studies = io.gather(paths)
            checkpoint()  # or reading would start although Cancel was pressed
            return studies

        if paths:
            self.banners.clear()
            self.session.tasks.start(work, then, title="Looking at the files", key="open")

    def open(self, paths: Sequence[Path], add: bool = False) -> None:
        """Open files or folders in the place of the open ones, or beside them."""
        self._gather(paths, lambda studies: self.open_studies(studies, add))

    def open_studies(self, studies: Sequence[Study], add: bool = False) -> None:
        waiting = list(studies)
        found: dict[tuple[str, frozenset[str]], Opened] = {}
        given: list[io.Answer] = []

        def take(opened: Opened) -> None:
            found[identity_of(opened.dataset)] = opened
            _remember(opened)
            proceed()

        def give_up() -> None:
            if waiting:
                self.session.say(f"{counted(len(waiting) + 1, 'file')} were not opened.")
            waiting.clear()
            proceed()

        def proceed() -> None:
            if waiting:
                reading = Reading(then=take, failed=proceed, cancelled=give_up, given=given)
                path, options = waiting.pop(0)
                self.read(path, reading, options)
            elif found:
                kept = {identity_of(old.dataset): old for old in self.session.files if add}
                self.session.set_files(list((kept | found).values()))
                self.session.step_wanted.emit(Step.DATA)

        proceed()

    def _replacing(self, old: Opened) -> Reading:
        def take(new: Opened) -> None:
            self.session.replace_file(old, new)
            _remember(new)

        return Reading(take)

    def change_reading(self, old: Opened) -> None:
        source = source_of(old.dataset)
        self._ask(Path(source.path), self._replacing(old), source.options)

    def read_again(self, old: Opened, options: ReadOptions) -> None:
        self.banners.clear()
        self.read(Path(source_of(old.dataset).path), self._replacing(old), options)

    def choose_encoder(self, old: Opened) -> None:
        source = source_of(old.dataset)
        self._with_encoder(Path(source.path), self._replacing(old), source.options)

    def _with_encoder(self, path: Path, reading: Reading, options: ReadOptions) -> None:
        for folder in self.choose_folder("Choose the encoder's folder"):
            self.banners.clear()
            self.read(path, reading, replace(options, encoder=str(folder), encoder_hash=None))

    def choose_labels(self, old: Opened) -> None:
        self._add_sheet(old.dataset, self._replacing(old))

    def add_sheet_like(
        self, dataset: Dataset, known: Model | Dataset, then: Callable[[Opened], object]
    ) -> None:
        """Read again what `read_like` gave, with a sheet of its labels or covariates."""
        self._add_sheet(dataset, Reading(then, hints=hints_from(known)))

    def _add_sheet(self, dataset: Dataset, reading: Reading) -> None:
        source = source_of(dataset)
        path = Path(source.path)
        if sheet := choose_sheet(self.parent):
            self.banners.clear()
            self.session.tasks.start(
                lambda: with_sheet(path, source.options, sheet, reading.hints),
                lambda options: self.read(path, reading, options),
                title=f"Reading {Path(sheet).name}",
                key="open",
            )

    def read_like(
        self, paths: Sequence[Path], known: Model | Dataset, then: Callable[[Opened], object]
    ) -> None:
        """Read one data set that should have the columns of a model's or an experiment's data."""

        def read_first(studies: list[Study]) -> None:
            path, options = studies[0]
            if len(studies) > 1:
                words = f"These are {len(studies):,} separate data sets. Only {path.name} is used."
                self.banners.add(words, "warning")
            self.read(path, Reading(then, hints=hints_from(known)), options)

        self._gather(paths, read_first)

    def read(self, path: Path, reading: Reading, chosen: ReadOptions) -> None:
        def failed(error: MildmError) -> None:
            if isinstance(error, io.ChoiceNeeded):
                answered = _as_answered_before(error, reading.given, chosen)
                if answered != chosen:
                    self.read(path, reading, answered)
                else:
                    self._ask(path, reading, chosen)
                return
            alone = Reading(reading.then, hints=reading.hints)
            remedy = {"Check how it is read…": lambda: self._ask(path, alone, chosen)}
            has_choices = path.exists() and (
                ".arff" not in path.name.lower() or "encoding" in str(error)
            )
            if isinstance(error, NotInstalled):
                has_choices = False
            elif isinstance(error, EncoderError):
                words = "Choose the encoder's folder…"
                remedy = {words: lambda: self._with_encoder(path, alone, chosen)}
            self.banners.add(str(error), "error", remedy if has_choices else None)
            reading.failed()

        self.session.tasks.start(
            lambda: Opened.of(io.read(path, chosen, **reading.hints)),
            reading.then,
            failed,
            title=f"Reading {title_of(path, chosen)}",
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


def _remember(opened: Opened) -> None:
    source = source_of(opened.dataset)
    options = source.options
    preferences.remember_file(Path(source.path), files=options.files, labels=options.labels)


def _as_answered_before(
    asked: io.ChoiceNeeded, given: list[io.Answer], options: ReadOptions
) -> ReadOptions:
    """Files that are opened together get the same answer to the same question."""
    # Another folder's file of the same name is another file.
    choices = [answer.choices for answer in given if "leave_out" not in answer.choices]
    for question in asked.questions:
        same = [answer for answer in question.answers if answer.choices in choices]
        if len(same) != 1:
            continue
        (answer,) = same
        is_applied = set(answer.applied_to().flags()) <= set(options.flags())
        if not is_applied:
            options = answer.applied_to(options)
    return options
