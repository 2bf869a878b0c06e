"""A sortable table that stays quick however long it is, and can be copied or saved."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QObject, Qt, Signal
from PySide6.QtCore import QPersistentModelIndex as Kept
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QFrame, QTableView

from mildm_core import io
from mildm_core.reporting.tables import ReportTable, cell_text, flat, sort_key
from mildm_core.support.errors import MildmError
from mildm_gui import glossary
from mildm_gui.exports import export
from mildm_gui.session import Session
from mildm_gui.widgets.basics import button, column, framed, label, overlay, row
from mildm_gui.widgets.wording import fixed_name

_EMPTY = ReportTable("", (), ())
_TOP = QModelIndex()
_DISPLAY = int(Qt.ItemDataRole.DisplayRole)
_TIP = int(Qt.ItemDataRole.ToolTipRole)
_ALIGN = int(Qt.ItemDataRole.TextAlignmentRole)
_CHECK = int(Qt.ItemDataRole.CheckStateRole)
_LEFT = int(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
_RIGHT = int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
_MEASURED_ROWS = 30
_MEASURED_COLUMNS = 30
_WIDEST = 320
_TICK_BOX = 24
_MOST_SPARE = 90


def _sorted(table: ReportTable, position: int, descending: bool) -> list[int]:
    """NumPy does the sorting, because `sorted` would hold up the interface until it had done."""
    kinds, numbers = np.empty((2, len(table.rows)))
    texts = np.empty(len(table.rows), "U64")
    for line, cells in enumerate(table.rows):
        kinds[line], numbers[line], texts[line] = sort_key(cells[position])
    if not descending:
        return np.lexsort((texts, numbers, kinds)).tolist()
    # Reversed both before and after sorting, so that equal rows keep their order.
    from_the_end = np.lexsort((texts[::-1], numbers[::-1], kinds[::-1]))
    lines = len(kinds) - 1 - from_the_end
    return lines[::-1].tolist()


class _Cells(QAbstractTableModel):
    """Formats a cell only when it is painted."""

    tick_wanted = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.ticks: Mapping[str, bool] = {}
        self.fill(_EMPTY, range(0))

    def fill(self, table: ReportTable, order: Sequence[int]) -> None:
        self.beginResetModel()
        self.table, self.order = table, order
        # The rows first seen and some from all over, since names often change from class to class.
        lines = *order[:_MEASURED_ROWS], *order[:: 1 + len(order) // _MEASURED_ROWS]
        self.sample = ReportTable("", table.header, [table.rows[line] for line in lines])
        self.sides = [_RIGHT if numeric else _LEFT for numeric in self.sample.numeric_columns()]
        self.endResetModel()

    def rowCount(self, parent: QModelIndex | Kept = _TOP) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: QModelIndex | Kept = _TOP) -> int:
        return 0 if parent.isValid() else len(self.sides)

    def _tickable(self, index: QModelIndex | Kept) -> str | None:
        if not self.ticks or index.column():
            return None
        name = str(self.table.rows[self.order[index.row()]][0])
        return name if name in self.ticks else None

    def flags(self, index: QModelIndex | Kept) -> Qt.ItemFlag:
        usual = super().flags(index)
        return usual | Qt.ItemFlag.ItemIsUserCheckable if self._tickable(index) else usual

    def setData(self, index: QModelIndex | Kept, _value: Any, role: int = _CHECK) -> bool:
        if role == _CHECK and (name := self._tickable(index)):
            self.tick_wanted.emit(name)
            return True
        return False

    def data(self, index: QModelIndex | Kept, role: int = _DISPLAY) -> Any:
        if role == _CHECK and (name := self._tickable(index)):
            return Qt.CheckState.Checked if self.ticks[name] else Qt.CheckState.Unchecked
        if role == _ALIGN:
            return self.sides[index.column()]
        if role not in (_DISPLAY, _TIP):
            return None
        text = cell_text(self.table.rows[self.order[index.row()]][index.column()])
        if role == _DISPLAY:
            return f"  {text}  "
        return glossary.tooltip(glossary.meaning(text) or (text if len(text) > 24 else ""))

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TIP, _ALIGN) or orientation != Qt.Orientation.Horizontal:
            return None
        name = self.table.header[section]
        if role == _TIP:
            return glossary.tooltip(glossary.meaning(fixed_name(name)) or name)
        return f"  {name}  " if role == _DISPLAY else self.sides[section]


class TablePanel(QFrame):
    """`chosen` gives the position of the user's row in the table as it was before sorting."""

    chosen = Signal(int)
    loaded = Signal()

    def __init__(self, session: Session, name: str, headed: bool = False) -> None:
        """If `headed`, the caption goes above the table, where it is read first."""
        super().__init__()
        self.session = session
        self.cells = _Cells(self)
        self.position: int | None = None
        self.view = view = QTableView(showGrid=False, wordWrap=False)
        view.setAlternatingRowColors(True)
        view.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # names differ at their ends
        view.setAccessibleName(name)
        view.setModel(self.cells)
        view.setTabKeyNavigation(False)
        view.setSelectionBehavior(view.SelectionBehavior.SelectRows)
        view.setSelectionMode(view.SelectionMode.SingleSelection)
        view.setHorizontalScrollMode(view.ScrollMode.ScrollPerPixel)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 10)
        view.selectionModel().selectionChanged.connect(self._selected)
        view.viewport().installEventFilter(self)
        self.header = header = view.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionsClickable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(lambda: self.load(lambda: self.table, keep=True))
        self.message = overlay(view.viewport())
        self.caption = label("", "" if headed else "muted")
        self.caption.setMinimumWidth(80)
        self.links = button("Copy", self.copy, "link"), button("Save…", self.save, "link")
        for link in self.links:
            link.setAccessibleName(f"{link.text()} {name}")
        beside = None if headed else self.caption
        self.footer = framed(row(beside, *self.links, spacing=2, grow=beside))
        above = [self.caption] if headed else []
        self.setLayout(column(*above, view, self.footer, spacing=4, grow=view))
        self._add_actions()
        self._widths: list[int] = []
        self.most_rows = 0
        """If set, the table is as high as its rows need, up to so many."""
        self.say("")

    def _add_actions(self) -> None:
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for text, keys, act in (
            ("Copy table", "Ctrl+C", self.copy),
            ("Save table…", "", self.save),
            ("Sort by this column", "Alt+Down", self._sort_by_current),
        ):
            action = QAction(text, self, shortcut=QKeySequence(keys))
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            action.triggered.connect(lambda _=False, act=act: self.table.rows and act())
            self.view.addAction(action)

    @property
    def table(self) -> ReportTable:
        return self.cells.table

    def say(self, message: str) -> None:
        """Show a message in the place of a table."""
        self.session.tasks.drop(self)
        self.position = None
        self._show(_EMPTY, range(0))
        self.message.setText(message)

    def load(self, make: Callable[[], ReportTable], title: str = "", keep: bool = False) -> None:
        """Make the table on a worker. `keep` keeps the chosen row; a `title` is for slow work."""
        if title:
            self.say(f"{title}…")
        position, order = self.header.sortIndicatorSection(), self.header.sortIndicatorOrder()

        def work() -> tuple[ReportTable, Sequence[int]]:
            table = make()
            if not 0 <= position < len(table.header):
                return table, range(len(table.rows))
            return table, _sorted(table, position, order == Qt.SortOrder.DescendingOrder)

        def done(answer: tuple[ReportTable, Sequence[int]]) -> None:
            self._show(*answer)
            self.select(self.position if keep else None)
            self.loaded.emit()

        def failed(error: MildmError) -> None:
            self.say(str(error))

        def ended() -> None:
            if task.cancelled and not self.table.header:
                self.say("Cancelled.")

        task = self.session.tasks.start(work, done, failed, ended=ended, title=title, key=self)

    def sort_by(self, position: int, descending: bool = False) -> None:
        """For the tables that are loaded from now on."""
        self.header.blockSignals(True)
        self.header.setSortIndicator(position, Qt.SortOrder(descending))
        self.header.blockSignals(False)

    def select(self, position: int | None) -> None:
        """Mark a row, without `chosen`."""
        is_there = position is not None and position < len(self.table.rows)
        self.position = position if is_there else None
        if self.position is None:
            self.view.clearSelection()
        else:
            line, at = self.cells.order.index(self.position), self.view.currentIndex().column()
            self.view.setCurrentIndex(self.cells.index(line, max(at, 0)))

    def show_ticks(self, ticks: Mapping[str, bool]) -> None:
        """Give a box to each row that starts with one of these names. See `cells.tick_wanted`."""
        self.cells.ticks = ticks
        self.view.viewport().update()

    def choose_first(self) -> None:
        if self.position is None and self.table.rows:
            self.view.setCurrentIndex(self.cells.index(0, 0))

    def _selected(self) -> None:
        for index in self.view.selectionModel().selection().indexes()[:1]:
            if (position := self.cells.order[index.row()]) != self.position:
                self.position = position
                self.chosen.emit(position)

    def _sort_by_current(self) -> None:
        position = max(self.view.currentIndex().column(), 0)
        again = position == self.header.sortIndicatorSection()
        descending = again and self.header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
        self.header.setSortIndicator(position, Qt.SortOrder(descending))

    def _show(self, table: ReportTable, order: Sequence[int]) -> None:
        self.cells.fill(table, order)
        self.message.setText("")
        self.caption.setText(table.caption)
        for link in self.links:
            link.setEnabled(bool(table.rows))
        width = self.view.fontMetrics().horizontalAdvance
        self._widths = []
        for position, name in enumerate(table.header[:_MEASURED_COLUMNS]):
            texts = (cell_text(cells[position]) for cells in self.cells.sample.rows)
            longest = max(map(width, texts), default=0) + 4
            if self.cells.ticks and not position:
                longest += _TICK_BOX
            self._widths.append(min(_WIDEST, max(width(name) + 28, longest + 28)))
        self._spread()

    def _spread(self) -> None:
        """Share spare width among the columns, but not so much that they drift apart."""
        view = self.view
        spare = view.viewport().width() - sum(self._widths)
        for position, width in enumerate(self._widths):
            share = min(max(0, spare // len(self._widths)), _MOST_SPARE)
            self.header.resizeSection(position, width + share)
        if self.most_rows:
            rows = min(max(len(self.table.rows), 2), self.most_rows)
            bar = view.horizontalScrollBar().sizeHint().height() if spare < 0 else 0
            edges = self.header.sizeHint().height() + bar + 2 * view.frameWidth()
            view.setFixedHeight(rows * view.verticalHeader().defaultSectionSize() + edges)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._spread()
        return False

    def _as_shown(self) -> Callable[[], tuple[list[str], list[list[Any]]]]:
        table, order = self.table, self.cells.order
        header = [*map(fixed_name, table.header)]
        return lambda: flat(ReportTable(table.title, header, [table.rows[i] for i in order]))

    def copy(self) -> None:
        def done(text: str) -> None:
            QApplication.clipboard().setText(text)
            self.session.say("The table is on the clipboard.", "success")

        shown = self._as_shown()
        self.session.tasks.start(lambda: io.tsv_text(*shown()), done, title="Copying")

    def save(self) -> None:
        shown, name = self._as_shown(), self.table.title
        export(
            self,
            self.session,
            title="Save the table",
            stem=name,
            suffixes=io.TABLE_SUFFIXES,
            write=lambda path: io.write_table(path, *shown()),
        )
