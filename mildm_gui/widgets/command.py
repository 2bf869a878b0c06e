"""The command line that does the same as the window."""

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QFrame, QPlainTextEdit

from mildm_gui.session import Session
from mildm_gui.widgets.basics import button, column, row, styled, term


class CommandBox(QFrame):
    def __init__(self, session: Session, lines: int) -> None:
        super().__init__()
        self.session = session
        self.box = styled(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "command")
        self.box.setAccessibleName("Equivalent command")
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPointSizeF(self.font().pointSizeF() * 0.9)
        self.box.setFont(font)
        self.box.setFixedHeight(self.box.fontMetrics().lineSpacing() * lines + 24)
        self.copy = button("Copy", self._copy, "link")
        self.copy.setAccessibleName("Copy the command")
        heading = row(term("Equivalent command", "strong"), None, self.copy)
        self.setLayout(column(heading, self.box, spacing=4))

    def set(self, command: str) -> None:
        self.box.setPlainText(command)
        self.copy.setEnabled(bool(command))

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.box.toPlainText())
        self.session.say("The command is on the clipboard.", "success")
