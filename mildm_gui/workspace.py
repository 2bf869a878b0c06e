"""The session with its four pages. It is made once the libraries have loaded."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import ClassVar

from PySide6.QtWidgets import QWidget

from mildm_core import io
from mildm_core.data.source import ReadOptions
from mildm_core.makers.registry import item_suffixes
from mildm_core.storage.archive import MODEL_SUFFIX, PROJECT_SUFFIX
from mildm_core.support.wording import counted
from mildm_gui import preferences
from mildm_gui.opening import Opener
from mildm_gui.pages.data import DataPage
from mildm_gui.pages.experiment import ExperimentPage
from mildm_gui.pages.predict import PredictPage
from mildm_gui.pages.results import ResultsPage
from mildm_gui.projects import Projects
from mildm_gui.session import Session
from mildm_gui.steps import Step
from mildm_gui.tasks import Tasks
from mildm_gui.widgets.notices import Banners

_DATA = (*io.READ_SUFFIXES, *item_suffixes())


class Workspace:
    KINDS: ClassVar = {
        "Data, projects and models": (*_DATA, PROJECT_SUFFIX, MODEL_SUFFIX),
        "Data files": _DATA,
        "Projects": (PROJECT_SUFFIX,),
        "Models": (MODEL_SUFFIX,),
    }

    def __init__(self, window: QWidget, tasks: Tasks, banners: Banners) -> None:
        self.session = session = Session(tasks, window)
        self.opener = Opener(window, session, banners)
        self.projects = Projects(window, session, banners)

    def make_pages(
        self, choose_files: Callable[[], object], choose_folder: Callable[[], object]
    ) -> Iterator[QWidget | None]:
        """One at a time, in the order of the steps, so that the window can answer in between.

        None is a break within a page.
        """
        session, opener = self.session, self.opener
        self.data = DataPage(session, opener, choose_files, choose_folder)
        yield self.data
        self.experiment = ExperimentPage(session, opener)
        yield self.experiment
        self.results = ResultsPage(session)
        yield self.results
        yield from self.results.add_views()
        self.predict = PredictPage(session, opener, self.results)
        yield self.predict

    def open(self, paths: Sequence[Path], step: Step = Step.DATA) -> None:
        """Send each file where it belongs. A project takes the place of everything else.

        Data is for the `step` if that is waiting for some: bags to label, or a test set.
        """
        projects = [path for path in paths if path.suffix.lower() == PROJECT_SUFFIX]
        models = [path for path in paths if path.suffix.lower() == MODEL_SUFFIX]
        data = [path for path in paths if path not in models]
        if projects:
            self.projects.open(projects[0])
            return
        if models:
            self.predict.open_model(models[0])
        session, is_data_alone = self.session, bool(data) and not models
        if is_data_alone and step == Step.PREDICT and session.model:
            self.predict.predict(data)
        elif is_data_alone and step == Step.EXPERIMENT and session.uses_test and session.files:
            self.experiment.scheme.read_test(data)
        else:
            self.opener.open(data)

    def reopen(self, path: Path) -> None:
        """Open a recent path with the files that were chosen with it."""
        if parts := preferences.parts_of(path):
            self.opener.open_studies([(path, ReadOptions(**parts))])
        else:
            self.open([path])

    def statuses(self) -> dict[Step, str]:
        """A few words for each step in the sidebar."""
        session = self.session
        names, runs = [dataset.name for dataset in session.datasets], len(session.runs)
        ran = counted(runs, "run") if runs else ""
        return {
            Step.DATA: counted(len(names), "data set") if len(names) > 1 else "".join(names),
            Step.RESULTS: "Running…" if session.is_running else ran,
            Step.PREDICT: session.model.name if session.model else "",
        }
