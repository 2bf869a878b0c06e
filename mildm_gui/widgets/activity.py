"""The bar that shows what is running, with its progress and Cancel."""

from time import monotonic

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar

from mildm_gui.tasks import Tasks
from mildm_gui.widgets.basics import button, label, row, styled

_STEPS = 1000
_QUIET_SECONDS = 0.2
"""Work that ends sooner never shows the bar, which would only flicker."""


class ActivityBar(QFrame):
    """Shows the newest task. Cancel stops that one, and the bar goes back to the one before."""

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self.tasks = tasks
        self.words = label(wrap=False)
        self.words.setMinimumWidth(100)
        self.share = label("", "muted", wrap=False)
        self.bar = QProgressBar(textVisible=False, maximum=_STEPS)
        self.bar.setFixedWidth(260)
        self.bar.setAccessibleName("Progress")
        self.cancel_button = button("Cancel", self.cancel, tip="Finished results are kept. (Esc)")
        self.share.setFixedWidth(self.fontMetrics().horizontalAdvance("100%"))
        # Cancel keeps clear of where Run is, or a double click there would stop the run.
        parts = self.bar, self.share, self.cancel_button, self.words
        line = row(*parts, spacing=12, grow=self.words)
        line.setContentsMargins(20, 6, 20, 6)
        styled(self, "activity").setLayout(line)
        self.hide()
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._refresh)
        tasks.changed.connect(self._refresh)

    def cancel(self) -> None:
        if shown := self.tasks.shown():
            shown[-1].cancel()
        self._refresh()

    def _refresh(self) -> None:
        shown = self.tasks.shown()
        self.setVisible(bool(shown) and monotonic() - shown[0].started > _QUIET_SECONDS)
        if not shown:
            self._timer.stop()
            return
        if not self._timer.isActive():
            self._timer.start()
        task = shown[-1]
        self.words.setText("Stopping…" if task.cancelled else f"{task.message or task.title}…")
        self.share.setText(f"{task.fraction:.0%}" if task.fraction else "")
        self.bar.setMaximum(_STEPS if task.fraction else 0)
        self.bar.setValue(int(task.fraction * _STEPS))
