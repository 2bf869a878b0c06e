"""Saving and opening projects, and keeping unsaved results safe from a crash."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path
from uuid import uuid4

from PySide6.QtWidgets import QWidget

from mildm_core import io
from mildm_core.data.dataset import Dataset
from mildm_core.data.source import Source
from mildm_core.model import Project, load_project
from mildm_core.storage.archive import PROJECT_SUFFIX
from mildm_core.support.errors import MildmError
from mildm_gui import dialogs, preferences
from mildm_gui.drafts import Draft
from mildm_gui.exports import save_model
from mildm_gui.session import Opened, Session, hints_from, same_files, source_of
from mildm_gui.steps import Step
from mildm_gui.tasks import SAVING
from mildm_gui.widgets.notices import Banners


@dataclass
class _Loaded:
    """A project and the data of it that can still be read.

    `absent` are the files that cannot be read, and `messages` say what has happened to them.
    """

    project: Project
    files: list[Opened] = field(default_factory=list)
    test: Dataset | None = None
    absent: list[Source] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)


def _loaded(path: Path) -> _Loaded:
    project = load_project(path)
    messages: list[str] = []

    def reread(source: Source, like: Dataset | None = None) -> Dataset | None:
        found = project.locate(source)
        dataset, trouble = None, ""
        try:
            if found.status != "missing":
                dataset = io.read(found.source.path, found.source.options, **hints_from(like))
        except io.ChoiceNeeded as asked:
            trouble = f"{asked.file} can be read in more than one way. Open it to choose."
        except MildmError as error:
            trouble = str(error)
        # What was added to a folder may be no bag, such as a table of predictions.
        if not (found.status == "changed" and dataset and same_files(source_of(dataset), source)):
            messages.extend([found.message, trouble])
        return dataset

    files, absent = [], []
    for source in project.sources:
        if dataset := reread(source):
            files.append(Opened.of(dataset))
        else:
            absent.append(source)
    test = reread(project.test, files[0].dataset) if project.test and files else None
    said = [message for message in messages if message]
    return _Loaded(project, files=files, test=test, absent=absent, messages=said)


class Projects:
    def __init__(self, window: QWidget, session: Session, banners: Banners) -> None:
        self.window, self.session, self.banners = window, session, banners
        self.path: Path | None = None
        self._edits = self._saved_edits = 0
        self._folder = preferences.folder() / "recovery"
        self._draft = Draft(self._folder / f"{uuid4().hex}{PROJECT_SUFFIX}")
        self._drafted: tuple[object, ...] = ()
        self._orphans: list[Draft] = []
        session.edited.connect(self._edited)
        self._retitle()

    @property
    def is_unsaved(self) -> bool:
        """Opening a file or ticking a method is no work to lose, until there is a project."""
        has_work = self.path is not None or bool(self.session.snapshot().results)
        return has_work and self._edits != self._saved_edits

    def _retitle(self) -> None:
        self.window.setWindowTitle(f"{self.path.stem}[*] – MILDM" if self.path else "MILDM[*]")
        self.window.setWindowModified(self.is_unsaved)

    def _edited(self) -> None:
        self._edits += 1
        self._retitle()
        snapshot = self.session.snapshot()
        if snapshot.results != self._drafted:
            self._drafted = snapshot.results
            self._keep_draft(snapshot if snapshot.results else None)

    def _keep_draft(self, project: Project | None) -> None:
        """None removes the draft. Either goes through the one queue, so the last wish wins."""
        draft = self._draft

        def failed(error: MildmError) -> None:
            self.banners.add(
                "Your results are not protected from a crash, because their safety copy cannot be "
                f"written in {self._folder}. Save the project somewhere with room.",
                "warning",
            )

        def work() -> None:
            if project:
                project.save(draft.path)
            else:
                with suppress(OSError):
                    draft.path.unlink()

        if project:
            draft.claim()
        self.session.tasks.start(work, failed=failed, key="draft", lock=SAVING)

    def offer_recovery(self) -> None:
        """Offer the drafts of windows that died. Those of other open windows are locked."""
        for path in sorted(self._folder.glob(f"*{PROJECT_SUFFIX}")):
            orphan = Draft(path)
            if orphan.claim():
                self._orphans.append(orphan)
                self._offer(orphan)

    def _offer(self, orphan: Draft) -> None:
        def restore() -> None:
            if not self.after_asking(lambda: self._load(orphan.path, orphan)):
                self._offer(orphan)

        when = datetime.fromtimestamp(orphan.path.stat().st_mtime)
        self.banners.add(
            f"MILDM stopped unexpectedly. Its unsaved results of {when:%d %B, %H:%M} were kept.",
            "warning",
            {"Restore": restore, "Discard": orphan.discard},
            lasting=True,
        )

    def after_asking(self, proceed: Callable[[], object]) -> bool:
        """Go on at once if no work would be lost, or else ask. False if the user cancels."""
        model = self.session.model
        if model is None or model is self.session.stored_model:
            return self._after_asking_about_results(proceed)
        question = f"Save the trained model, {model.name}? Otherwise it must be trained again."
        answer = dialogs.ask(self.window, question, "Save", "Don't save")
        go_on = partial(self._after_asking_about_results, proceed)
        if answer == "Save":
            return save_model(self.window, self.session, then=go_on)
        return bool(answer) and go_on()

    def _after_asking_about_results(self, proceed: Callable[[], object]) -> bool:
        if self.is_unsaved:
            question = "Save your results as a project? Otherwise they will be lost."
            if self.path:
                question = f"Save the changes to {self.path.name}?"
            if self.session.is_running:
                question += " The run will stop; the methods that have finished can be saved."
            answer = dialogs.ask(self.window, question, "Save", "Don't save")
            if answer == "Save":
                return self.save(then=proceed)
        elif self.session.is_running:
            answer = dialogs.ask(self.window, "An experiment is still running. Stop it?", "Stop")
        else:
            answer = "Nothing to ask"
        if answer:
            proceed()
        return bool(answer)

    def save(self, elsewhere: bool = False, then: Callable[[], object] = lambda: None) -> bool:
        """False if the user cancels. `then` is called only once the file is safely written."""
        path = self.path
        if elsewhere or path is None:
            stem = path.stem if path else next((d.name for d in self.session.datasets), "project")
            path = dialogs.file_to_save(self.window, "Save the project", stem, [PROJECT_SUFFIX])
        if path is None:
            return False
        target, project, edits = path, self.session.snapshot(), self._edits

        def done(_: None) -> None:
            self.path, self._saved_edits = target, edits
            preferences.remember_file(target)
            self._retitle()
            if not self.is_unsaved:
                self._keep_draft(None)
            self.session.say(f"Saved {target.name} in {target.parent}.", "success")
            then()

        self.session.tasks.start(
            lambda: project.save(target),
            done,
            title=f"Saving {target.name}",
            key=target,
            lock=SAVING,
            must_finish=True,
        )
        return True

    def open(self, path: Path) -> None:
        self.after_asking(lambda: self._load(path))

    def start_afresh(self) -> None:
        self.after_asking(lambda: self._adopt(_Loaded(Project()), path=None))

    def _load(self, path: Path, orphan: Draft | None = None) -> None:
        def done(loaded: _Loaded) -> None:
            self._adopt(loaded, path=None if orphan else path)
            if orphan:  # it becomes this window's draft, so the results are never without one
                self.session.tasks.drop("draft")
                self._draft.discard()
                self._draft = orphan
                self._edited()
            else:
                preferences.remember_file(path)

        self.session.tasks.start(
            lambda: _loaded(path), done, title=f"Opening {path.name}", key="open"
        )

    def _adopt(self, loaded: _Loaded, path: Path | None) -> None:
        project = loaded.project
        self.session.restore(project, files=loaded.files, test=loaded.test, absent=loaded.absent)
        self.path = path
        self._saved_edits = self._edits
        self._drafted = project.results
        self._keep_draft(None)
        self._retitle()
        self.session.step_wanted.emit(Step.RESULTS if project.results else Step.DATA)
        if loaded.messages:
            self.session.say(" ".join(loaded.messages), "warning")

    def close(self) -> None:
        """The window closes in good order. Offers that were not answered are made again."""
        self._draft.discard()
        for orphan in self._orphans:
            orphan.release()
