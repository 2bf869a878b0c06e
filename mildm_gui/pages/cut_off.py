"""The sensitivity or specificity that a method's cut-off is to give."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from mildm_core.evaluation import Settings
from mildm_gui.widgets.basics import Choice, Number, column, row, term

_AIMS = {"None": "", "For a sensitivity of": "sensitivity", "For a specificity of": "specificity"}
"""Each choice, and its field of `Settings`."""

_USUAL_SHARE = 0.95


class CutOffForm(QFrame):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.aim = Choice("Cut-off", _AIMS)
        self.share = Number("Wanted share", 1, 99, " %")
        self.aim.activated.connect(self.changed)
        self.share.valueChanged.connect(self.changed)
        fields = row(self.aim, self.share, grow=self.aim)
        self.setLayout(column(row(term("Cut-off", "heading"), None), fields, spacing=6))

    def load(self, settings: Settings) -> None:
        asked = (words for words, key in _AIMS.items() if key and getattr(settings, key))
        share = settings.sensitivity or settings.specificity or _USUAL_SHARE
        self.blockSignals(True)
        self.aim.setCurrentText(next(asked, "None"))
        self.share.setValue(round(100 * share))
        self.blockSignals(False)

    def refresh(self) -> None:
        self.share.setVisible(bool(self.values()))

    def values(self) -> dict[str, float]:
        key = _AIMS[self.aim.currentText()]
        return {key: self.share.value() / 100} if key else {}
