"""Step 2: which methods to try, and how to test them."""

from typing import Any

from PySide6.QtWidgets import QCheckBox, QFrame, QLayout

from mildm_core import catalog
from mildm_core.catalog.metrics import METRICS, metric_names, metrics_for
from mildm_core.evaluation import Settings, command_for
from mildm_core.evaluation.defaults import with_usual_methods
from mildm_core.support.errors import MildmError
from mildm_gui import glossary
from mildm_gui.opening import Opener
from mildm_gui.pages.data import PositiveChoice
from mildm_gui.pages.forms import EntryList, OptionForm
from mildm_gui.pages.scheme import SchemeForm
from mildm_gui.session import PRESETS, Session, source_of
from mildm_gui.widgets.basics import (
    Choice,
    button,
    card,
    clear,
    column,
    explained,
    framed,
    grid,
    help_button,
    label,
    page_layout,
    row,
    scrolling,
    term,
)
from mildm_gui.widgets.command import CommandBox
from mildm_gui.widgets.notices import Notice
from mildm_gui.widgets.run_bar import RunBar

_SWITCHES = {
    "standardise": "Standardise features",
    "pool_sweep": "Pool-size curves",
    "sigma_sweep": "σ² curves",
    "paper": "The paper's σ²",
    "plain_t_test": "Plain t-test",
}
"""Each yes-or-no field of `Settings`, and its glossary term."""

_SIDE_WIDTH = 350


class ExperimentPage(QFrame):
    def __init__(self, session: Session, opener: Opener) -> None:
        super().__init__()
        self.session = session
        self._usual = Settings().methods
        self.presets = {
            name: button(name, lambda s=settings: self._load(s), tip=glossary.meaning(name))  # type: ignore[misc]
            for name, settings in PRESETS.items()
        }
        for preset in self.presets.values():
            preset.setCheckable(True)
        self.run_bar = RunBar(session)
        header = row(
            label("Experiment", "title", wrap=False),
            None,
            label("Presets", "muted", wrap=False),
            *self.presets.values(),
            spacing=10,
        )
        self.entries, side = scrolling(self._methods()), scrolling(self._side(opener))
        side.setFixedWidth(_SIDE_WIDTH)
        body = row(self.entries, side, spacing=12)
        self.setLayout(page_layout(header, body, self.run_bar, grow=body))
        for part in self.automatic, self.methods, self.classifiers, self.scheme, self.options:
            part.changed.connect(self._changed)
        session.data_changed.connect(self._show_files)
        session.restored.connect(lambda: self._load(session.settings, session.uses_test))
        self._load(session.settings)
        self._show_files()

    def _methods(self) -> QLayout:
        first, *others = catalog.methods()
        self.automatic = EntryList([first], role="strong")
        self.methods = EntryList(others, headed=True)
        self.classifiers = EntryList(catalog.classifiers())
        heading = row(
            term("Methods", "heading"),
            None,
            button("Classifiers ↓", self._show_classifiers, "link"),
            button("All", lambda: self._tick([entry.name for entry in catalog.methods()]), "link"),
            button("None", lambda: self._tick([]), "link"),
        )
        advice = label("Not sure what to choose? This is the one.", "muted")
        prominent = framed(column(self.automatic, advice, margin=10, spacing=4), "info")
        problems = Notice(" ".join(catalog.plugin_problems()), "warning")
        self.classifier_hint = label("", "muted")
        second = row(
            term("Classifiers", "heading"), self.classifier_hint, grow=self.classifier_hint
        )
        return column(
            card(heading, prominent, self.methods, problems, spacing=6),
            card(second, self.classifiers),
            None,
            spacing=12,
        )

    def _side(self, opener: Opener) -> QLayout:
        self.files = grid()
        self.scheme = SchemeForm(self.session, opener)
        self.switches = {key: QCheckBox(name) for key, name in _SWITCHES.items()}
        lines = []
        for key, box in self.switches.items():
            explained(box, glossary.meaning(_SWITCHES[key])).clicked.connect(self._changed)
            lines.append(row(box, help_button(_SWITCHES[key]), None, spacing=5))
        self.compare_by = Choice("Compare by", metric_names())
        self.compare_by.activated.connect(self._changed)
        self.options = OptionForm()
        ranking = row(term("Compare by"), self.compare_by, grow=self.compare_by)
        self.advanced = framed(column(*lines[2:], ranking, self.options, spacing=8))
        self.advanced.hide()
        self.unfold = button("", lambda: self._fold(not self.advanced.isHidden()), "link")
        self._fold(True)
        self.command = CommandBox(self.session, 4)
        return column(
            card(row(term("Positive class", "heading"), None), self.files, spacing=6),
            card(row(term("Testing", "heading"), None), self.scheme, spacing=6),
            card(*lines[:2], row(self.unfold, None), self.advanced, spacing=8),
            card(self.command),
            None,
            spacing=12,
        )

    def _show_classifiers(self) -> None:
        self.entries.ensureWidgetVisible(self.classifiers)

    def _fold(self, folded: bool) -> None:
        self.advanced.setVisible(not folded)
        self.unfold.setText(f"{'Show' if folded else 'Hide'} advanced options")

    def _tick(self, names: list[str]) -> None:
        self.automatic.tick(names)
        self.methods.tick(names)
        self._changed()

    def _load(self, settings: Settings, uses_test: bool = False) -> None:
        self.classifiers.tick(settings.classifiers or [catalog.DEFAULT_CLASSIFIER])
        self.scheme.load(settings, uses_test)
        for key, box in self.switches.items():
            box.setChecked(getattr(settings, key))
        self.compare_by.setCurrentText(METRICS[settings.compare_by].name)
        self.options.load(settings.options)
        if settings.options:
            self._fold(False)
        self._tick(list(settings.methods))

    def _show_files(self) -> None:
        clear(self.files)
        for line, opened in enumerate(self.session.files):
            name, positive = label(opened.dataset.name), PositiveChoice(self.session)
            name.setMinimumWidth(60)
            positive.show_for(opened)
            self.files.addWidget(name, line, 0)
            self.files.addWidget(positive, line, 1)
        if not self.session.files:
            self.files.addWidget(label("No file is open yet.", "muted"))
        usual = with_usual_methods(Settings(), self.session.datasets).methods
        is_untouched, self._usual = self.session.settings.methods == self._usual, usual
        if is_untouched:
            self._tick(list(usual))
        self._changed()

    def _settings(self) -> Settings:
        methods = self.automatic.ticked() + self.methods.ticked()
        needed = any(entry.uses_classifier for entry in methods)
        classifiers = self.classifiers.ticked() if needed else []
        self.classifiers.setEnabled(needed)
        self.classifier_hint.setText("" if needed else "The ticked methods need none.")
        self.options.offer(methods + classifiers)
        switches: dict[str, Any] = {key: box.isChecked() for key, box in self.switches.items()}
        return Settings(
            methods=[entry.name for entry in methods],
            classifiers=[entry.name for entry in classifiers],
            options=self.options.values(),
            compare_by=list(metrics_for())[self.compare_by.currentIndex()],
            **switches,
            **self.scheme.values(),
        )

    def _changed(self) -> None:
        session, uses_test = self.session, self.scheme.uses_test
        self.scheme.refresh()
        try:
            settings = self._settings()
            problem = ""
            if uses_test and session.test is None:
                problem = "Choose the test file, under Testing in the Experiment step."
        except MildmError as error:
            settings, problem = session.settings, str(error)
        session.set_settings(settings, uses_test, problem)
        for name, preset in self.presets.items():
            preset.setChecked(settings == PRESETS[name] and not (uses_test or problem))
        sources = [] if problem else [source_of(dataset) for dataset in session.datasets]
        test = session.test_in_use
        self.command.set(command_for(settings, sources, test.source if test else None))
