"""How the methods are tested: folds, a percentage split, a test file or leave-one-out."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QFrame

from mildm_core.evaluation.defaults import with_usual_repeats
from mildm_core.evaluation.settings import MOST_FOLDS, MOST_REPEATS, Settings
from mildm_gui import glossary
from mildm_gui.opening import Opener
from mildm_gui.session import Opened, Session
from mildm_gui.steps import Step
from mildm_gui.widgets.basics import Choice, Number, button, column, framed, label, row, term

FOLDS = "Cross-validation"
SPLIT = "Percentage split"
TEST_FILE = "Test file"
LEAVE_ONE_OUT = "Leave-one-out"
_SCHEMES = (FOLDS, SPLIT, TEST_FILE, LEAVE_ONE_OUT)
_USUAL_HOLDOUT = 0.3


class SchemeForm(QFrame):
    changed = Signal()

    def __init__(self, session: Session, opener: Opener) -> None:
        super().__init__()
        self.session, self.opener = session, opener
        self.kind = Choice("Test scheme", _SCHEMES)
        self.kind.activated.connect(self.changed)
        self.about = label("", "muted")
        self.folds = Number("Folds", 2, MOST_FOLDS)
        self.share = Number("Held out", 1, 99, " %")
        self.repeats = Number("Repetitions", 0, MOST_REPEATS)
        self.seed = Number("Seed", -(2**31), 2**31 - 1)
        self.test_name = label()
        self.test_name.setMinimumWidth(60)
        files = button(
            "Choose files…", lambda: self.read_test(opener.choose("Choose the test data"))
        )
        folder = button(
            "Choose a folder…", lambda: self.read_test(opener.choose_folder("Choose the test data"))
        )
        self.test_sheet = button(
            "Choose its labels…", self._choose_test_sheet, tip=glossary.meaning("Sheet of labels")
        )
        self.test_choice = framed(column(self.test_name, files, folder, self.test_sheet, spacing=6))
        self.groups_button = button("", self._choose_groups)
        self._form = QFormLayout(self, verticalSpacing=6)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.addRow(self.kind)
        self._form.addRow(self.about)
        self._rows = {
            "Folds": (self.folds, [FOLDS]),
            "Held out": (self.share, [SPLIT]),
            "Repetitions": (self.repeats, [FOLDS, SPLIT]),
            "Seed": (self.seed, [FOLDS, SPLIT]),
            "Test file": (self.test_choice, [TEST_FILE]),
            "Groups": (self.groups_button, [FOLDS, SPLIT, LEAVE_ONE_OUT]),
        }
        for name, (field, _) in self._rows.items():
            caption = framed(row(term(name), None))
            caption.setMinimumHeight(self.folds.sizeHint().height())
            self._form.addRow(caption, field)
            if isinstance(field, Number):
                field.valueChanged.connect(self.changed)

    @property
    def uses_test(self) -> bool:
        return self.kind.currentText() == TEST_FILE

    def load(self, settings: Settings, uses_test: bool) -> None:
        if uses_test:
            kind = TEST_FILE
        elif settings.holdout:
            kind = SPLIT
        elif settings.leave_one_out:
            kind = LEAVE_ONE_OUT
        else:
            kind = FOLDS
        self.blockSignals(True)
        self.kind.setCurrentText(kind)
        self.folds.setValue(settings.folds)
        self.share.setValue(round(100 * (settings.holdout or _USUAL_HOLDOUT)))
        self.repeats.setValue(settings.repeats or 0)
        self.seed.setValue(settings.seed)
        self.blockSignals(False)

    def refresh(self) -> None:
        kind, datasets, test = self.kind.currentText(), self.session.datasets, self.session.test
        first_sentence, _, _ = glossary.meaning(kind).partition(". ")
        self.about.setText(self.session.words.say(first_sentence) + ".")
        for field, kinds in self._rows.values():
            self._form.setRowVisible(field, kind in kinds)
        usual = with_usual_repeats(Settings(), datasets).repeats
        self.repeats.setSpecialValueText(f"Automatic: {usual}")
        self.test_name.setText(test.name if test else "Drop it here, or:")
        self.test_sheet.setVisible(test is not None)
        self.test_choice.setEnabled(bool(datasets))
        grouped = any(dataset.groups for dataset in datasets)
        self.groups_button.setText("Kept together…" if grouped else "Choose a column…")
        self.groups_button.setEnabled(bool(datasets))

    def values(self) -> dict[str, Any]:
        kind = self.kind.currentText()
        return {
            "folds": self.folds.value(),
            "repeats": self.repeats.value() or None,
            "seed": self.seed.value(),
            "holdout": self.share.value() / 100 if kind == SPLIT else None,
            "leave_one_out": kind == LEAVE_ONE_OUT,
        }

    def _choose_groups(self) -> None:
        if len(self.session.files) == 1:
            self.opener.change_reading(self.session.files[0])
        else:
            self.session.step_wanted.emit(Step.DATA)
            advice = "Choose each data set's group column under Columns, bags and classes."
            self.session.say(self.session.words.say(advice))

    def read_test(self, paths: Sequence[Path]) -> None:
        self.opener.read_like(paths, self.session.datasets[0], self._take_test)

    def _choose_test_sheet(self) -> None:
        assert self.session.test
        self.opener.add_sheet_like(self.session.test, self.session.datasets[0], self._take_test)

    def _take_test(self, opened: Opened) -> None:
        self.session.set_test(opened.dataset)
