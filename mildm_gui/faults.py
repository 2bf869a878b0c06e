"""Unexpected errors: a log file, and a dialog with details to copy."""

import platform
from contextlib import suppress
from datetime import datetime
from traceback import format_exception
from types import TracebackType

from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from mildm_core import __version__
from mildm_gui import preferences
from mildm_gui.widgets.basics import button, column, label, row


class FaultHandler(QDialog):
    """Serves as `sys.excepthook`. One dialog gathers all faults, so they cannot pile up."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Something went wrong")
        self.resize(680, 420)
        self.log = preferences.folder() / "mildm.log"
        self.details = QPlainTextEdit(readOnly=True, maximumBlockCount=2000)
        self.details.setAccessibleName("Details of the error")
        self.copy = button("Copy details", self._copy)
        self.where = label("", "muted")
        layout = column(
            label("MILDM met an error that it did not expect", "heading"),
            label(
                "Your data and finished results are still here, and you can go on working. "
                "If you report the error, please include these details."
            ),
            self.details,
            self.where,
            row(self.copy, None, button("Close", self.accept, "primary")),
            margin=20,
        )
        self.setLayout(layout)

    def __call__(
        self, _kind: type[BaseException], error: BaseException, _trace: TracebackType | None
    ) -> None:
        heading = f"{datetime.now():%Y-%m-%d %H:%M:%S} MILDM {__version__}, {platform.platform()}\n"
        report = heading + "".join(format_exception(error))
        with suppress(OSError):
            self.log.parent.mkdir(parents=True, exist_ok=True)
            with self.log.open("a", encoding="utf-8", errors="replace") as file:
                print(report, file=file)
            self.where.setText(f"They are also in {self.log}")
        self.details.appendPlainText(report)
        self.show()

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.details.toPlainText())
