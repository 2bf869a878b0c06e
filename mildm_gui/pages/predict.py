"""Step 4: label new bags with a model, and see which instance mattered."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from math import isnan
from pathlib import Path

import mildm_resources
from PySide6.QtWidgets import QFrame, QStackedWidget, QTabWidget

from mildm_core import io, reporting
from mildm_core.catalog.metrics import METRICS
from mildm_core.data.dataset import Dataset
from mildm_core.model import Model, Predictions, load_model
from mildm_core.model.trained import PRIVACY_NOTICE
from mildm_core.reporting.tables import cell_text
from mildm_core.storage.archive import MODEL_SUFFIX
from mildm_core.support.errors import MildmError, UnlikeTraining
from mildm_core.support.wording import counted, name_some
from mildm_gui import dialogs, preferences
from mildm_gui.exports import export, export_report, save_model
from mildm_gui.opening import Opener
from mildm_gui.pages.answers import Answer, AnswerPanel
from mildm_gui.pages.model_features import ModelFeatures
from mildm_gui.pages.pool import PoolPanel
from mildm_gui.pages.results import ResultsPage
from mildm_gui.pages.welcome import NEW_BAGS_PREFIX
from mildm_gui.session import Session
from mildm_gui.steps import Step
from mildm_gui.widgets.basics import (
    View,
    button,
    card,
    column,
    empty_state,
    framed,
    label,
    literal,
    page_layout,
    row,
    selectable,
    term,
)
from mildm_gui.widgets.notices import NoteList, Notice
from mildm_gui.widgets.wording import Wording

_INVITATION = (
    "Choose a table of bags, one bag's file, several files or a folder, or drop them here. "
    "They must be of the same kind as the training data, and need no labels."
)
_MODEL_REPORT = "What the model does, how well it should do, and which features it goes by."
_PREDICTIONS_REPORT = "The answer for each bag, with a few of them explained."
_EVERY_INSTANCE = "A row for each instance of every bag, with its importance and its values."
_EVERY_COUNT = "A row for each bag, with the count and share of its telling instances."


class _Pool(View):
    def __init__(self, page: PredictPage) -> None:
        super().__init__()
        self.page, self.panel = page, PoolPanel(page.session)
        self.setLayout(column(self.panel))

    def refresh(self) -> None:
        model, dataset = self.page.model, self.page.answer and self.page.answer.dataset
        if model and model.can_map:
            self.panel.load(lambda: (model, dataset))


class PredictPage(QFrame):
    def __init__(self, session: Session, opener: Opener, results: ResultsPage) -> None:
        super().__init__()
        self.session, self.opener, self.results = session, opener, results
        self.model: Model | None = None
        self.answer: Answer | None = None
        self.wording = Wording()
        self.save_button = button("Save model…", self.save_model, tip=PRIVACY_NOTICE)
        self.export_button = button("Export predictions…", self._export_predictions, "primary")
        self.report_button = self.wording(
            button("Export report…", self._report_on_predictions, tip=_PREDICTIONS_REPORT)
        )
        header = row(
            label("Predict", "title", wrap=False),
            None,
            button("Open model…", self._choose_model),
            self.save_button,
            self.report_button,
            self.export_button,
            spacing=10,
        )
        self.empty_title, self.empty_text = label("", "heading"), label("", "muted")
        self.train_button = button("Train", results.use_method, "primary")
        self.about = selectable(label())
        self.about.setMinimumWidth(100)
        self.notice = Notice()
        self.pool, self.notes = _Pool(self), NoteList()
        self.features = ModelFeatures(session)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Views of the model")
        report = button("Model report…", self._report_on_model, "link", _MODEL_REPORT)
        model = card(row(term("Model", "strong"), self.about, report, spacing=14, grow=self.about))
        self.stack = QStackedWidget()
        self.stack.addWidget(empty_state(self.empty_title, self.empty_text, self.train_button))
        self.stack.addWidget(framed(column(model, self.notice, self.tabs, grow=self.tabs)))
        self.setLayout(page_layout(header, self.stack, grow=self.stack))
        # Last, since a widget is styled again each time that it gets a new ancestor.
        self.tabs.addTab(self._predictions(), "Predictions")
        self.tabs.addTab(self.features, "Features")
        self.tabs.addTab(self.pool, "Pool")
        self.tabs.addTab(self.notes, "Notes")
        session.model_changed.connect(self._refresh)

    def _predictions(self) -> QStackedWidget:
        worded = self.wording
        self.choose_button = button("Choose files…", self._choose_bags, "primary")
        self.example_button = button("Try the example", self._try_example)
        invitation = empty_state(
            worded(label("Which bags shall it label?", "heading")),
            worded(label(_INVITATION, "muted")),
            self.choose_button,
            button("Choose a folder…", self._choose_folder),
            self.example_button,
        )
        self.finding = selectable(label())
        self.finding.setMinimumWidth(100)
        self.panel = panel = AnswerPanel(self.session)
        self.bags, self.instances = panel.bags, panel.explained.instances
        exports = (
            worded(button("Export instances…", panel.export_instances, "link", _EVERY_INSTANCE)),
            worded(button("Export counts…", panel.export_counts, "link", _EVERY_COUNT)),
        )
        others = (
            button("Other files…", self._choose_bags, "link"),
            button("Another folder…", self._choose_folder, "link"),
        )
        self.force_button = button("Label those anyway", self._label_all, "link")
        links = column(row(None, *others), row(None, *exports), spacing=0)
        top = row(self.finding, self.force_button, links, grow=self.finding)
        self.answers = QStackedWidget()
        self.answers.addWidget(invitation)
        self.answers.addWidget(framed(column(top, panel, margin=12, spacing=6, grow=panel)))
        return self.answers

    def showEvent(self, _event: object) -> None:
        self._refresh()

    def _refresh(self) -> None:
        model, focus = self.session.model, self.results.focus
        is_training = self.session.tasks.is_running("train")
        words = model.words if model else focus.trial.words if focus else self.session.words
        self.wording.use(words)
        if model is not self.model:
            self.model = model
            self.session.tasks.drop("predict")
            self._show(None)
        is_ready = model is not None and not is_training
        self.stack.setCurrentIndex(is_ready)
        self.save_button.setEnabled(is_ready)
        self._enable_exports(is_ready and self.answer is not None)
        self.train_button.setVisible(focus is not None and not is_training)
        self.train_button.setText(literal(f"Train {focus.row.name}") if focus else "Train")
        self.empty_title.setText("Training…" if is_training else "No model yet")
        way = "Train the method chosen in Results" if focus else "Run an experiment first"
        self.empty_text.setText(
            "The method is learning from all of the data."
            if is_training
            else f"A model labels {words.bags} that it has not seen. {way}, or open a saved model."
        )

    def _enable_exports(self, has_answer: bool) -> None:
        self.report_button.setEnabled(has_answer)
        self.export_button.setEnabled(has_answer)

    def _example(self) -> Path | None:
        stem = NEW_BAGS_PREFIX + self.model.trained_on if self.model else ""
        for example in mildm_resources.examples():
            if example.path.stem == stem:
                return example.path
        return None

    def _try_example(self) -> None:
        if path := self._example():
            self.predict([path])

    def _choose_model(self) -> None:
        for path in dialogs.files_to_open(self, "Open a model", {"Models": [MODEL_SUFFIX]}):
            self.open_model(path)

    def open_model(self, path: Path) -> None:
        def done(model: Model) -> None:
            preferences.remember_file(path)
            self.session.stored_model = model
            self.session.set_model(model)
            self.session.step_wanted.emit(Step.PREDICT)

        self.session.tasks.start(
            lambda: load_model(path),
            done,
            ended=self._refresh,
            title=f"Opening {path.name}",
            key="train",
        )

    def save_model(self) -> None:
        save_model(self, self.session)

    def _choose_bags(self) -> None:
        self.predict(self.opener.choose(self.wording.words.say("Choose the bags to label")))

    def _choose_folder(self) -> None:
        title = self.wording.words.say("Choose the folder of bags to label")
        self.predict(self.opener.choose_folder(title))

    def predict(self, paths: Sequence[Path]) -> None:
        model = self.model
        assert model
        self.opener.read_like(paths, model, lambda opened: self._label(model, opened.dataset))

    def _label(self, model: Model, dataset: Dataset, force: bool = False) -> None:
        def show(predictions: Predictions) -> None:
            self._show(Answer(model, dataset, predictions, is_forced=force))

        def stopped(error: MildmError) -> None:
            self._show(None)  # or an earlier file's answers would stand under this message
            remedies = {}
            if isinstance(error, UnlikeTraining):
                remedies["Label them anyway"] = lambda: self._label(model, dataset, force=True)
            elif {f.name for f in model.features} - {f.name for f in dataset.features}:
                remedies["Take them from a sheet…"] = lambda: self.opener.add_sheet_like(
                    dataset, model, lambda opened: self._label(model, opened.dataset)
                )
            self.opener.banners.add(str(error), "error", remedies)

        if model is self.model:
            self.session.tasks.start(
                lambda: model.predict(dataset, force=force),
                show,
                stopped,
                title=f"Labelling {dataset.name}",
                key="predict",
            )

    def _label_all(self) -> None:
        assert self.model and self.answer
        self._label(self.model, self.answer.dataset, force=True)

    def _show(self, answer: Answer | None) -> None:
        model, self.answer = self.model, answer
        self.session.labelled = answer.dataset if answer else None
        self.panel.load(answer)
        self.answers.setCurrentIndex(answer is not None)
        self._enable_exports(answer is not None)
        if model is None:
            return
        notes = [*(answer.predictions.notes if answer else ()), *model.notes]
        self.about.setText(model.describe())
        is_doubtful = answer is not None and (answer.is_forced or any(answer.predictions["doubt"]))
        if is_doubtful:
            # Notes with "Unlike" or "unlike" in them explain the doubt, so they come first.
            notes.sort(key=lambda text: "nlike" not in text)
        self.notice.say_first(notes, "warning" if is_doubtful else "info", "Notes")
        self.notes.list([*notes, PRIVACY_NOTICE], "")
        self.example_button.setVisible(self._example() is not None)
        self.tabs.setTabVisible(self.tabs.indexOf(self.pool), model.can_map)
        self.tabs.setCurrentIndex(0)
        self.pool.invalidate()
        self.features.is_forced = answer is not None and answer.is_forced
        self.features.invalidate()
        if answer:
            _, dataset, predictions, _ = answer
            self.finding.setText(_finding(model, dataset, predictions))
            # An empty bag can never be labelled, so it is no reason to offer the button.
            can_be_forced = (predictions["doubt"] != "") & (dataset.bags.sizes > 0)
            self.force_button.setVisible(bool(can_be_forced.any()))

    def _report_on_model(self) -> None:
        model, session = self.model, self.session
        assert model
        # The features are ranked on the training bags if they are open: new ones may be too few.
        dataset = next(
            (d for d in session.datasets if d.name == model.trained_on), session.labelled
        )
        write = partial(reporting.write_model_report, model, dataset=dataset)
        stem = f"{model.trained_on} {model.method}"
        export_report(self, session, stem, reporting.MODEL_REPORT_SUFFIXES, write)

    def _report_on_predictions(self) -> None:
        assert self.answer
        model, dataset, predictions, _ = self.answer
        write = partial(
            reporting.write_predictions_report,
            model,
            dataset,
            predictions,
            explanation=self.panel.explanation,
        )
        stem = f"{dataset.name} predictions"
        export_report(self, self.session, stem, reporting.MODEL_REPORT_SUFFIXES, write)

    def _export_predictions(self) -> None:
        assert self.answer
        _, dataset, predictions, _ = self.answer
        stem = f"{dataset.name} predictions"
        export(
            self,
            self.session,
            title="Export predictions",
            stem=stem,
            suffixes=io.TABLE_SUFFIXES,
            write=predictions.save,
        )


def _finding(model: Model, dataset: Dataset, predictions: Predictions) -> str:
    answered = int((predictions["doubt"] == "").sum())
    share = f"{answered:,} of the" if answered < len(predictions) else "the"
    bags = f"{share} {counted(len(predictions), model.words.bag)} of {dataset.name}"
    if model.classes:
        counts = Counter(predictions["predicted"])
        shares = name_some([f"{counts[name]:,} as {name}" for name in reversed(model.classes)])
        words = f"Labelled {bags}: {shares}."
    else:
        words = f"Predicted a number for {bags}."
    metrics = [
        f"{METRICS[key].name} {cell_text(value)}"
        for key, value in predictions.metrics.items()
        if not isnan(value)
    ]
    if not metrics:
        return words
    words += f" Against their own labels: {', '.join(metrics)}."
    if dataset.name == model.trained_on:
        words += f" If these are the training {model.words.bags}, the figures are optimistic."
    return words
