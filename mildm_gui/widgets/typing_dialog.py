"""Asking for a few typed words, which are checked before the dialog closes."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from mildm_core.support.errors import MildmError
from mildm_gui.widgets.basics import button, column, grid, label, row
from mildm_gui.widgets.notices import Notice


class TypingDialog(QDialog):
    """`use` gets the text of each field. If it refuses them, the dialog says why and stays."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        advice: str,
        texts: Mapping[str, str],
        use: Callable[..., object],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._use = use
        self.fields = {name: QLineEdit(text) for name, text in texts.items()}
        lines = grid()
        for line, (name, field) in enumerate(self.fields.items()):
            field.setAccessibleName(name)
            field.selectAll()
            lines.addWidget(label(name, wrap=False), line, 0)
            lines.addWidget(field, line, 1)
        self.notice = Notice()
        ok = button("OK", self._submit, "primary")
        ok.setDefault(True)
        ending = row(None, button("Cancel", self.reject), ok)
        parts = label(title, "heading"), lines, label(advice, "muted"), self.notice, None, ending
        self.setLayout(column(*parts, margin=16))
        self.setFixedWidth(460)
        self.finished.connect(self.deleteLater)

    def _submit(self) -> None:
        try:
            self._use(*(field.text() for field in self.fields.values()))
        except MildmError as error:
            self.notice.say(str(error), "error")
            self.resize(self.width(), self.heightForWidth(self.width()))
        else:
            self.accept()
