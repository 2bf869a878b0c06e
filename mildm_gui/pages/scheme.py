"""How the methods are tested: folds, a percentage split, a test file or leave-one-out."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QFrame

from mildm_core.evaluation.settings import MOST_FOLDS, MOST_REPEATS, Settings
from mildm_gui import glossary
from mildm_gui.opening import Opener
from mildm_gui.session import Session
from mildm_gui.steps import Step
from mildm_gui.widgets.basics import Choice, Number, button, framed, label, literal, row, term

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
        self.repeats = Number("Repetitions", 1, MOST_REPEATS)
        self.seed = Number("Seed", -(2**31), 2**31 - 1)
        self.test_button = button("", self._choose_test)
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
            "Test file": (self.test_button, [TEST_FILE]),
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
        self.repeats.setValue(settings.repeats)
        self.seed.setValue(settings.seed)
        self.blockSignals(False)

    def refresh(self) -> None:
        kind, datasets, test = self.kind.currentText(), self.session.datasets, self.session.test
        first_sentence, _, _ = glossary.meaning(kind).partition(". ")
        self.about.setText(first_sentence + ".")
        for field, kinds in self._rows.values():
            self._form.setRowVisible(field, kind in kinds)
        self.test_button.setText(literal(test.name[:24]) if test else "Choose a file…")
        self.test_button.setEnabled(bool(datasets))
        grouped = any(dataset.groups for dataset in datasets)
        self.groups_button.setText("Kept together…" if grouped else "Choose a column…")
        self.groups_button.setEnabled(bool(datasets))

    def values(self) -> dict[str, Any]:
        kind = self.kind.currentText()
        return {
            "folds": self.folds.value(),
            "repeats": self.repeats.value(),
            "seed": self.seed.value(),
            "holdout": self.share.value() / 100 if kind == SPLIT else None,
            "leave_one_out": kind == LEAVE_ONE_OUT,
        }

    def _choose_groups(self) -> None:
        if len(self.session.files) == 1:
            self.opener.change_columns(self.session.files[0])
        else:
            self.session.step_wanted.emit(Step.DATA)
            self.session.say("Choose each file in turn, and its group column with Change columns.")

    def _choose_test(self) -> None:
        for path in self.opener.choose("Choose the test file"):
            self.opener.read_like(
                path, self.session.datasets[0], lambda read: self.session.set_test(read.dataset)
            )
