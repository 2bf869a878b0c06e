"""What the user is working on: the open data, the settings, the runs and the model."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from mildm_core import io
from mildm_core.data.dataset import Dataset
from mildm_core.data.description import Description, describe
from mildm_core.data.source import ReadOptions, Source
from mildm_core.evaluation import MethodResult, Result, Settings, evaluate
from mildm_core.model import Model, Project, train_row
from mildm_core.support.errors import DataError
from mildm_core.support.wording import counted
from mildm_core.support.words import Words
from mildm_gui.steps import Step
from mildm_gui.tasks import Tasks

PRESETS = {
    "Recommended": replace(Settings(), pool_sweep=True),
    "Paper": Settings("aMILLDM,pMILLDM,aMILGDM,pMILGDM", paper=True, pool_sweep=True),
}


class Opened(NamedTuple):
    dataset: Dataset
    description: Description

    @classmethod
    def of(cls, dataset: Dataset) -> Opened:
        return cls(dataset, describe(dataset))


def source_of(dataset: Dataset) -> Source:
    assert dataset.source, "the window's data always comes from a file"
    return dataset.source


def identity_of(dataset: Dataset) -> tuple[str, frozenset[str]]:
    """Tells the open data sets apart, of which two may be different files of one folder."""
    source = source_of(dataset)
    return source.path, frozenset(source.options.files)


def title_of(path: Path, options: ReadOptions) -> str:
    """What the window calls a file, a folder or some of a folder's files."""
    name, files = path.name or path.resolve().name, options.files
    if not files:
        return name
    is_pattern = any("*" in file for file in files)
    return f"{name} ({', '.join(files) if is_pattern else counted(len(files), 'file')})"


def hints_from(known: Model | Dataset | None) -> dict[str, Any]:
    """The keywords that read a file by the columns of a model's or an experiment's data."""
    if known is None:
        return {}
    like = known.reading if isinstance(known, Model) else known.reading()
    return {"features": known.features, "like": like}


def _bag_files(source: Source) -> list[str]:
    """A folder's files by name, which their hashes do not cover and their labels depend on."""
    files = zip(source.companions, source.files[1:], strict=True) if source.is_folder else ()
    return [name for (name, _), (path, _) in files if str(path) != source.options.labels]


def same_files(first: Source, second: Source) -> bool:
    """A project of format 1 knows only the main file."""
    hashes = zip(first.hashes, second.hashes, strict=False)
    return all(own == other for own, other in hashes) and _bag_files(first) == _bag_files(second)


def _choices(source: Source) -> ReadOptions:
    """The choices that decide what is read. A sheet of labels is known by its hash instead."""
    labels = source.options.labels
    labels = "sheet" if labels and source.companions else labels
    return replace(source.options, positive=None, bag_word=None, instance_word=None, labels=labels)


def _same_reading(first: Source, second: Source) -> bool:
    return same_files(first, second) and _choices(first) == _choices(second)


def _in_words_of(dataset: Dataset, run: Result) -> Result:
    """The run, with the data set's present words wherever it tested that data."""
    for trial in run.trials:
        is_own = trial.source and _same_reading(trial.source, source_of(dataset))
        if is_own and trial.words != dataset.words:
            run = run.with_words(trial, dataset.words)
    return run


class Session(QObject):
    """Pages change it through its methods, and follow it through its signals.

    Attributes
    ----------
    settings : the last valid ones. `problem` says why the form's present state is not.
    moved_on : tells that earlier messages are out of date.
    stored_model : the last model that was saved to a file or opened from one.
    labelled : the data that the Predict step shows.
    project : the project that was opened, which knows where to look for moved data.
    absent : a project's data files that could not be read. They stay in it when it is saved.
    """

    data_changed = Signal()
    settings_changed = Signal()
    restored = Signal()
    runs_changed = Signal()
    model_changed = Signal()
    edited = Signal()
    moved_on = Signal()
    said = Signal(str, str)
    step_wanted = Signal(int)

    def __init__(self, tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self.tasks = tasks
        self.files: list[Opened] = []
        self.test: Dataset | None = None
        self.settings = PRESETS["Recommended"]
        self.problem = ""
        self.uses_test = False
        self.runs: list[Result] = []
        self.model: Model | None = None
        self.stored_model: Model | None = None
        self.labelled: Dataset | None = None
        self.project = Project()
        self.absent: list[Source] = []
        self._reread: Dataset | None = None

    @property
    def datasets(self) -> list[Dataset]:
        return [opened.dataset for opened in self.files]

    @property
    def words(self) -> Words:
        """Those of the open data, as far as the data sets agree."""
        own = [dataset.words for dataset in self.datasets]
        bags, instances = {words.bag for words in own}, {words.instance for words in own}
        return Words(
            bags.pop() if len(bags) == 1 else Words.bag,
            instances.pop() if len(instances) == 1 else Words.instance,
        )

    @property
    def test_in_use(self) -> Dataset | None:
        return self.test if self.uses_test else None

    @property
    def is_running(self) -> bool:
        return self.tasks.is_running("run")

    def say(self, text: str, kind: str = "info") -> None:
        self.said.emit(text, kind)

    def reads(self, path: Path) -> bool:
        """Whether this is one of the files of the data, of a run or of the bags being labelled."""
        if not path.is_file():
            return False
        sources = [data.source for data in (*self.datasets, self.test, self.labelled) if data]
        for trial in (trial for run in self.runs for trial in run.trials):
            sources += trial.source, trial.test_source
        files = {file for source in (*sources, *self.absent) if source for file, _ in source.files}
        return any(file.is_file() and file.samefile(path) for file in files)

    def set_files(self, files: Sequence[Opened]) -> None:
        self.files, self.absent = list(files), []
        self.data_changed.emit()
        self.edited.emit()

    def replace_file(self, old: Opened, new: Opened | None) -> None:
        files = (new if opened is old else opened for opened in self.files)
        self.set_files([opened for opened in files if opened])

    def set_positive(self, opened: Opened, name: str) -> None:
        description = replace(opened.description, positive=name)
        self.replace_file(opened, Opened(opened.dataset.with_positive(name), description))

    def set_words(self, opened: Opened, bag: str, instance: str) -> None:
        """The runs on this data take the words too, so that their reports need no new run."""
        dataset = opened.dataset.with_words(bag, instance)
        words = dataset.words
        about = replace(opened.description, bag_word=words.bag, instance_word=words.instance)
        self.runs = [_in_words_of(dataset, run) for run in self.runs]
        self.replace_file(opened, Opened(dataset, about))
        self.runs_changed.emit()

    def set_test(self, dataset: Dataset) -> None:
        self.test = dataset
        self.data_changed.emit()
        self.edited.emit()

    def set_settings(self, settings: Settings, uses_test: bool, problem: str) -> None:
        is_new = (settings, uses_test) != (self.settings, self.uses_test)
        self.settings, self.uses_test, self.problem = settings, uses_test, problem
        self.settings_changed.emit()
        if is_new:
            self.edited.emit()

    def set_model(self, model: Model | None) -> None:
        self.model = model
        self.model_changed.emit()

    def snapshot(self) -> Project:
        sources = (*map(source_of, self.datasets), *self.absent)
        results = tuple(run for run in self.runs if run.rows or run.failures)
        test = self.test_in_use
        return Project(
            sources=sources,
            settings=self.settings,
            results=results,
            test=source_of(test) if test else None,
        )

    def restore(
        self, project: Project, files: list[Opened], test: Dataset | None, absent: list[Source]
    ) -> None:
        """Put a project in the place of everything."""
        for key in "run", "train":
            self.tasks.drop(key)
        self.project, self.files, self.absent = project, files, absent
        self.test, self.uses_test = test, project.test is not None
        self.settings = project.settings or PRESETS["Recommended"]
        self.runs, self._reread = list(project.results), None
        self.set_model(None)
        for signal in self.restored, self.data_changed, self.runs_changed:
            signal.emit()

    def run(self) -> None:
        """Start the experiment, unless one is running already."""
        if self.is_running:
            self.step_wanted.emit(Step.RESULTS)
        elif not self.files:
            self.step_wanted.emit(Step.DATA)
            self.say("Open a data file first.")
        elif self.problem:
            self.step_wanted.emit(Step.EXPERIMENT)
        else:
            self._start_run()

    def _start_run(self) -> None:
        datasets, settings, test = self.datasets, self.settings, self.test_in_use

        def update(result: Result) -> None:
            if not task.dropped:
                for dataset in self.datasets:  # whose words may have been set since the start
                    result = _in_words_of(dataset, result)
                self.runs[-1] = result
                self.runs_changed.emit()
                if result.rows or result.failures:
                    self.edited.emit()

        def on_result(result: Result) -> None:
            self.tasks.post(lambda: update(result))

        def ended() -> None:
            if not (self.runs[-1].rows or self.runs[-1].failures):
                self.runs.pop()
                if task.cancelled:
                    self.say("The run was cancelled before any method had finished.")
            self.runs_changed.emit()

        self.runs.append(Result(settings))
        task = self.tasks.start(
            lambda: evaluate(datasets, settings, test=test, on_result=on_result),
            update,
            ended=ended,
            title="Running the experiment",
            key="run",
        )
        self.runs_changed.emit()
        self.step_wanted.emit(Step.RESULTS)

    def rename_run(self, position: int, name: str) -> None:
        self.runs[position] = self.runs[position].with_name(name)
        self.runs_changed.emit()
        self.edited.emit()

    def delete_run(self, run: Result) -> None:
        self.runs.remove(run)
        self.runs_changed.emit()
        self.edited.emit()

    def dataset_from(self, source: Source | None, like: Dataset | None = None) -> Dataset:
        """On a worker: the data of an earlier run, read again if it is no longer open."""
        assert source
        for dataset in *self.datasets, self.test, self._reread:
            if dataset and _same_reading(source_of(dataset), source):
                return dataset
        found = self.project.locate(source)

        def read() -> Dataset:
            return io.read(found.source.path, found.source.options, **hints_from(like))

        if found.status in ("same", "moved"):
            self._reread = dataset = read()
            return dataset
        if found.status == "changed" and source.is_folder:
            with suppress(DataError):  # what was added to the folder may be no bag
                if same_files(source_of(dataset := read()), source):
                    self._reread = dataset
                    return dataset
        fate = "has changed" if found.status == "changed" else "cannot be found"
        raise DataError(
            f"This needs {Path(source.path).name} as it was for this run, but it {fate}. "
            "Open the original data, or run the experiment again."
        )

    def train(self, result: Result, row: MethodResult) -> None:
        """Train a row's method on all its data, and go on to Predict."""
        self.tasks.start(
            lambda: train_row(self.dataset_from(row.trial.source), result, row),
            self.set_model,
            ended=self.model_changed.emit,
            title=f"Training {row.name}",
            key="train",
        )
        self.model_changed.emit()
        self.step_wanted.emit(Step.PREDICT)
