"""The runs side by side."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from mildm_core.evaluation import Result
from mildm_core.reporting.run_comparison import RunComparison, compare_runs
from mildm_core.support.errors import MildmError
from mildm_gui import glossary
from mildm_gui.session import Session
from mildm_gui.widgets.basics import Choice, button, column, label, row, term
from mildm_gui.widgets.notices import Notice
from mildm_gui.widgets.table import TablePanel

_TICKED_AT_FIRST = 4
"""As many columns as fit."""


class RunComparisonDialog(QDialog):
    def __init__(
        self, parent: QWidget, session: Session, runs: Sequence[Result], names: Sequence[str]
    ) -> None:
        super().__init__(parent)
        self.session, self._runs, self._names = session, runs, names
        self.setWindowTitle("Compare runs")
        self.resize(1120, 640)
        self.ticks = QListWidget()
        self.ticks.setWordWrap(True)
        self.ticks.setAccessibleName("Runs to compare")
        self.ticks.setFixedWidth(230)
        self.ticks.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for number, name in enumerate(names, 1):
            item = QListWidgetItem(f"Run {number}: {name}", self.ticks)
            item.setToolTip(glossary.tooltip(name))
            is_recent = number > len(runs) - _TICKED_AT_FIRST
            item.setCheckState(Qt.CheckState.Checked if is_recent else Qt.CheckState.Unchecked)
        self.ticks.itemChanged.connect(self._compare)
        metrics = {key: metric.name for run in runs for key, metric in run.metrics.items()}
        self._keys = list(metrics)
        self.metrics = Choice("Metric", width=16)
        self.metrics.offer(metrics.values(), self._keys.index(runs[-1].settings.compare_by))
        self.metrics.activated.connect(self._compare)
        self.notice = Notice()
        self.table = TablePanel(session, "The runs side by side")
        self.differences = TablePanel(session, "What differs")
        self.differences.most_rows = 5
        top = row(label("Compare runs", "heading"), None, term("Metric", "muted"), self.metrics)
        tables = column(self.notice, self.table, self.differences, grow=self.table)
        body = row(self.ticks, tables, spacing=14, grow=tables)
        close = button("Close", self.accept)
        close.setDefault(True)
        self.setLayout(column(top, body, row(None, close), margin=16, grow=body))
        self.finished.connect(self.deleteLater)
        self.table.view.setFocus()
        self._compare()

    def done(self, answer: int) -> None:
        for key in self, self.table, self.differences:
            self.session.tasks.drop(key)
        super().done(answer)

    def _compare(self) -> None:
        states = (self.ticks.item(at).checkState() for at in range(self.ticks.count()))
        ticked = [at for at, state in enumerate(states) if state == Qt.CheckState.Checked]
        runs, key = [self._runs[at] for at in ticked], self._keys[self.metrics.currentIndex()]
        names = [self._names[at] for at in ticked]
        self.session.tasks.start(
            lambda: compare_runs(runs, key, names), self._show, self._refuse, key=self
        )

    def _show(self, found: RunComparison) -> None:
        if found.warnings:
            self.notice.say("\n".join(found.warnings), "warning")
        else:
            self.notice.say("These runs are on the same data and the same folds.")
        self.table.load(lambda: found.table)
        self.differences.load(lambda: found.differences)

    def _refuse(self, error: MildmError) -> None:
        self.notice.say("")
        self.table.say(str(error))
        self.differences.say("")
