"""Step 2: which methods to try, and how to test them."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QCoreApplication, QEvent, QTimer
from PySide6.QtWidgets import QCheckBox, QFrame, QLayout

from mildm_core import catalog
from mildm_core.catalog.metrics import METRICS, USUAL_METRIC, metric_names, metrics_for
from mildm_core.evaluation import Settings, command_for, settings_for
from mildm_core.evaluation.defaults import target_kind_of, with_usual_methods
from mildm_core.support.errors import MildmError, SettingsError
from mildm_core.support.wording import name_some
from mildm_core.target import TargetKind
from mildm_gui import glossary
from mildm_gui.opening import Opener
from mildm_gui.pages.cut_off import CutOffForm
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
    styled,
    term,
)
from mildm_gui.widgets.command import CommandBox
from mildm_gui.widgets.notices import Notice
from mildm_gui.widgets.run_bar import RunBar
from mildm_gui.widgets.wording import Wording

_SWITCHES = {
    "standardise": "Standardise features",
    "pool_sweep": "Pool-size curves",
    "sigma_sweep": "σ² curves",
    "paper": "The paper's σ²",
    "plain_t_test": "Plain t-test",
    "probabilities": "Probabilities in every fold",
}
"""Each yes-or-no field of `Settings`, and its glossary term."""

_ROW_LEARNERS: dict[TargetKind, tuple[str, str]] = {
    "classes": ("Classifiers", catalog.DEFAULT_CLASSIFIER),
    "numbers": ("Regressors", catalog.DEFAULT_REGRESSOR),
}
"""What they are called, and the usual one."""

_SIDE_WIDTH = 350


class ExperimentPage(QFrame):
    def __init__(self, session: Session, opener: Opener) -> None:
        super().__init__()
        self.session = session
        self._kind: TargetKind = "classes"
        self._usual = Settings().methods
        self.wording = Wording()
        self.presets = {
            name: button(name, partial(self._load_preset, name), tip=glossary.meaning(name))
            for name in PRESETS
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
        for part in *self._method_lists, self.classifiers, self.scheme, self.cut_off, self.options:
            part.changed.connect(self._changed)
        session.data_changed.connect(self._follow_data)
        session.restored.connect(self._restore)
        self._restore()
        self._follow_data()

    def _methods(self) -> QLayout:
        first, *others = catalog.methods()
        family, worded = catalog.method(catalog.DEFAULT_POOL_METHOD).family, self.wording
        self.automatic = EntryList([first], worded, role="strong")
        self.variants = EntryList([e for e in others if e.family == family], worded, headed=True)
        self.baselines = EntryList([e for e in others if e.family != family], worded, headed=True)
        self._method_lists = self.automatic, self.variants, self.baselines
        self.classifiers = EntryList(catalog.classifiers(None), worded)
        heading = row(
            term("Methods", "heading"),
            None,
            button("All", lambda: self._tick([entry.name for entry in catalog.methods()]), "link"),
            button("None", lambda: self._tick([]), "link"),
        )
        advice = label("Not sure what to choose? This is the one.", "muted")
        prominent = framed(column(self.automatic, advice, margin=10, spacing=4), "info")
        problems = Notice(" ".join(catalog.plugin_problems()), "warning")
        self.classifier_hint = label("", "muted")
        self.headings = {
            kind: framed(term(name, "heading")) for kind, (name, _) in _ROW_LEARNERS.items()
        }
        second = row(*self.headings.values(), self.classifier_hint, grow=self.classifier_hint)
        return column(
            card(heading, prominent, self.variants, spacing=6),
            card(second, self.classifiers, spacing=6),
            self._baselines_card(),
            problems,
            None,
            spacing=10,
        )

    def _baselines_card(self) -> QFrame:
        self.baselines.hide()
        self.baselines_button = button("Show baselines", self._toggle_baselines, "link")
        self.baselines_ticked = label()
        self.baselines_ticked.setMinimumWidth(100)
        heading = term("Baselines", "heading"), self.baselines_ticked, self.baselines_button
        return card(row(*heading, grow=self.baselines_ticked), self.baselines, spacing=2)

    def _toggle_baselines(self) -> None:
        is_wanted = self.baselines.isHidden()
        self.baselines.setVisible(is_wanted)
        self.baselines_button.setText(f"{'Hide' if is_wanted else 'Show'} baselines")
        if is_wanted:
            QTimer.singleShot(0, self, self._scroll_to_baselines)  # once they have their room

    def _scroll_to_baselines(self) -> None:
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        card_of_baselines = self.baselines.parentWidget()
        assert card_of_baselines
        self.entries.verticalScrollBar().setValue(card_of_baselines.y())

    def _announce_baselines(self) -> None:
        """The heading names those that are ticked, since the list may be folded away."""
        ticked = [entry.name for entry in self.baselines.ticked()]
        offered = [entry for entry in self.baselines.boxes if self._kind in entry.suits]
        plugins = [entry.name for entry in offered if entry.family == catalog.Entry.family]
        among = f" Plug-ins: {name_some(plugins, 2)}." if plugins else ""
        text = f"{len(offered)} more methods to compare with.{among}"
        self.baselines_ticked.setText(f"Ticked: {name_some(ticked, 4)}" if ticked else text)
        styled(self.baselines_ticked, "strong" if ticked else "muted")

    def _side(self, opener: Opener) -> QLayout:
        self.files = grid()
        self.scheme = SchemeForm(self.session, opener)
        self.switches = {key: QCheckBox(name) for key, name in _SWITCHES.items()}
        self.lines = {}
        for key, box in self.switches.items():
            explained(box, glossary.meaning(_SWITCHES[key])).clicked.connect(self._changed)
            self.lines[key] = framed(row(box, help_button(_SWITCHES[key]), None, spacing=5))
        lines = list(self.lines.values())
        self.compare_by = Choice("Compare by", metric_names())
        self.compare_by.activated.connect(self._changed)
        self.options = OptionForm()
        ranking = row(term("Compare by"), self.compare_by, grow=self.compare_by)
        self.advanced = framed(column(*lines[2:], ranking, self.options, spacing=8))
        self.advanced.hide()
        self.unfold = button("", lambda: self._fold(not self.advanced.isHidden()), "link")
        self._fold(True)
        self.command = CommandBox(self.session, 4)
        self.cut_off = CutOffForm()
        heading = row(term("Positive class", "heading"), None)
        self.about_classes = card(heading, self.files, self.cut_off, spacing=6)
        return column(
            self.about_classes,
            card(row(term("Testing", "heading"), None), self.scheme, spacing=6),
            card(*lines[:2], row(self.unfold, None), self.advanced, spacing=8),
            card(self.command),
            None,
            spacing=12,
        )

    def _fold(self, folded: bool) -> None:
        self.advanced.setVisible(not folded)
        self.unfold.setText(f"{'Show' if folded else 'Hide'} advanced options")

    def _ticked(self) -> list[catalog.Entry]:
        return [entry for each in self._method_lists for entry in each.ticked()]

    def _tick(self, names: Iterable[str]) -> None:
        suited = [entry.name for entry in catalog.methods(self._kind) if entry.name in names]
        for each in self._method_lists:
            each.tick(suited)
        self._changed()

    def _tick_classifiers(self, names: Iterable[str]) -> None:
        suited = [entry.name for entry in catalog.classifiers(self._kind) if entry.name in names]
        self.classifiers.tick(suited or [_ROW_LEARNERS[self._kind][1]])

    def _kind_of_data(self, otherwise: TargetKind) -> TargetKind:
        """`otherwise` is for data that has no labels, or labels of both kinds."""
        kinds = {dataset.target_kind for dataset in self.session.datasets if dataset.has_labels}
        return kinds.pop() if len(kinds) == 1 else otherwise

    def _suited(self, settings: Settings) -> Settings:
        """With what they leave open filled in, but for the repetitions, which stay automatic."""
        datasets = [each for each in self.session.datasets if each.target_kind == self._kind]
        return replace(settings_for(settings, datasets), repeats=settings.repeats)

    def _offer(self, kind: TargetKind) -> None:
        self._kind = kind
        for each in *self._method_lists, self.classifiers:
            each.offer(kind)
        for own, heading in self.headings.items():
            heading.setVisible(own == kind)
        for part in self.about_classes, self.lines["probabilities"]:
            part.setVisible(kind == "classes")
        usual = list(metrics_for(kind)).index(USUAL_METRIC[kind])
        self.compare_by.offer(metric_names(kind), usual)

    def _restore(self) -> None:
        settings = self.session.settings
        # If the project's data is missing, its metric still tells what kind it was.
        self._offer(self._kind_of_data(otherwise=METRICS[settings.compare_by].suits[0]))
        self._usual = with_usual_methods(Settings(), self.session.datasets).methods
        self._load(self._suited(settings), self.session.uses_test)

    def _load_preset(self, name: str) -> None:
        self._load(self._suited(PRESETS[name]))

    def _load(self, settings: Settings, uses_test: bool = False) -> None:
        self._tick_classifiers(settings.classifiers)
        self.cut_off.load(settings)
        self.scheme.load(settings, uses_test)
        for key, box in self.switches.items():
            box.setChecked(bool(getattr(settings, key)))
        self.compare_by.setCurrentText(METRICS[settings.compare_by].name)
        self.options.load(settings.options)
        if settings.options or settings.probabilities:
            self._fold(False)
        self._tick(settings.methods)

    def _follow_data(self) -> None:
        """Ticks that the user has not touched follow the data. Others stay, if they suit it."""
        self._show_files()
        self.wording.use(self.session.words)
        if (kind := self._kind_of_data(otherwise=self._kind)) != self._kind:
            names = [entry.name for entry in self.classifiers.ticked()]
            is_untouched = names == [_ROW_LEARNERS[self._kind][1]]
            self._offer(kind)
            self._tick_classifiers([] if is_untouched else names)
        ticked = self._ticked()
        methods = tuple(entry.name for entry in ticked)
        none_suits = bool(ticked) and not any(kind in entry.suits for entry in ticked)
        is_untouched = methods == self._usual
        self._usual = with_usual_methods(Settings(), self.session.datasets).methods
        self._tick(self._usual if is_untouched or none_suits else methods)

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

    def _allows_cut_off(self) -> bool:
        labelled = (dataset for dataset in self.session.datasets if dataset.has_labels)
        return self._kind == "classes" and all(len(each.classes) == 2 for each in labelled)

    def _settings(self) -> Settings:
        methods = self._ticked()
        needed = any(entry.uses_classifier for entry in methods)
        classifiers = self.classifiers.ticked() if needed else []
        self.classifiers.setEnabled(needed)
        self.classifier_hint.setText("" if needed else "The ticked methods need none.")
        self.options.offer(methods + classifiers)
        if needed and not classifiers:
            raise SettingsError(f"Tick at least one of the {_ROW_LEARNERS[self._kind][0].lower()}.")
        choices: dict[str, Any] = {key: box.isChecked() for key, box in self.switches.items()}
        # Unticked, it leaves the probabilities to the usual rule.
        choices["probabilities"] = (choices["probabilities"] and self._kind == "classes") or None
        if self._allows_cut_off():
            choices |= self.cut_off.values()
        return Settings(
            methods=[entry.name for entry in methods],
            classifiers=[entry.name for entry in classifiers],
            options=self.options.values(),
            compare_by=list(metrics_for(self._kind))[self.compare_by.currentIndex()],
            **choices,
            **self.scheme.values(),
        )

    def _changed(self) -> None:
        session, uses_test = self.session, self.scheme.uses_test
        self._announce_baselines()
        self.scheme.refresh()
        self.cut_off.refresh()
        self.cut_off.setVisible(self._allows_cut_off())
        try:
            settings = self._settings()
            target_kind_of(session.datasets)  # which refuses classes beside numbers
            problem = ""
            if uses_test and session.test is None:
                problem = "Choose the test file, under Testing in the Experiment step."
        except MildmError as error:
            settings, problem = session.settings, str(error)
        session.set_settings(settings, uses_test, problem)
        for name, preset in self.presets.items():
            is_same = settings == self._suited(PRESETS[name])
            preset.setChecked(is_same and not (uses_test or problem))
        sources = [] if problem else [source_of(dataset) for dataset in session.datasets]
        test = session.test_in_use
        self.command.set(command_for(settings, sources, test.source if test else None))
