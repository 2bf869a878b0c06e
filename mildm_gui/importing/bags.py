"""The import view's Bags tab: a tick for each bag that is to be used."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QFrame, QHeaderView, QLineEdit, QTableView

from mildm_core import io
from mildm_gui.widgets.basics import column, label, row

Index = QModelIndex | QPersistentModelIndex
_HEADER = "Bag", "Label", "Instances"
_NO_PARENT = QModelIndex()


class _Ticks(QAbstractTableModel):
    """Cells are made only as they come into view, so that many bags stay quick."""

    ticked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.header: Sequence[str] = _HEADER
        self.ids: list[str] = []
        self.listed: list[str] = []
        self.facts: dict[str, tuple[str | None, int]] = {}
        self.left_out: tuple[str, ...] = ()

    def list_only(self, text: str) -> None:
        listed = [name for name in self.ids if text.casefold() in name.casefold()]
        if listed != self.listed:  # or the list would scroll to its top after each tick
            self.beginResetModel()
            self.listed = listed
            self.endResetModel()

    def rowCount(self, _parent: Index = _NO_PARENT) -> int:
        return len(self.listed)

    def columnCount(self, _parent: Index = _NO_PARENT) -> int:
        return len(_HEADER)

    def headerData(self, section: int, _orientation: Qt.Orientation, role: int = 0) -> Any:
        return self.header[section] if role == Qt.ItemDataRole.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = super().flags(index)
        return usual if index.column() else usual | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = 0) -> Any:
        name = self.listed[index.row()]
        if role == Qt.ItemDataRole.CheckStateRole and not index.column():
            return Qt.CheckState.Unchecked if name in self.left_out else Qt.CheckState.Checked
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if name in self.left_out or name not in self.facts:
            return (name, "(left out)" if name in self.left_out else "", "")[index.column()]
        own_label, size = self.facts[name]
        return (name, own_label or "", f"{size:,}")[index.column()]

    def setData(self, index: Index, value: Any, _role: int = 0) -> bool:
        name = self.listed[index.row()]
        others = tuple(other for other in self.left_out if other != name)
        is_used = Qt.CheckState(value) == Qt.CheckState.Checked
        self.left_out = others if is_used else (*others, name)
        self.dataChanged.emit(index, self.index(index.row(), len(_HEADER) - 1))
        self.ticked.emit()
        return True


class BagsTab(QFrame):
    """`changed` gives fields of `ReadOptions`."""

    changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.ticks = _Ticks()
        self.ticks.ticked.connect(lambda: self.changed.emit({"leave_out": self.ticks.left_out}))
        self.about = label("", "muted")
        self.search = QLineEdit(placeholderText="Find a bag", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a bag")
        self.search.setFixedWidth(220)
        self.search.textChanged.connect(self.ticks.list_only)
        self.view = view = QTableView(showGrid=False, wordWrap=False)
        view.setTabKeyNavigation(False)
        view.setAccessibleName("Bags to use")
        view.setModel(self.ticks)
        view.setSelectionBehavior(view.SelectionBehavior.SelectRows)
        view.setSelectionMode(view.SelectionMode.SingleSelection)
        view.verticalHeader().hide()
        view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        view.horizontalHeader().setHighlightSections(False)
        top = row(self.about, self.search, grow=self.about)
        self.setLayout(column(top, view, margin=12, grow=view))

    def show_preview(self, preview: io.Preview) -> None:
        ticks, left_out = self.ticks, preview.options.leave_out
        ticks.facts = {name: (own_label, size) for name, own_label, size in preview.bags}
        ticks.left_out, say = left_out, preview.words.say
        ticks.header = [*map(say, _HEADER)]
        ticks.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(_HEADER) - 1)
        self.search.setPlaceholderText(say("Find a bag"))
        ids = dict.fromkeys([*left_out, *ticks.facts])
        if ids.keys() != set(ticks.ids):  # a bag keeps its place when it loses its tick
            ticks.ids = list(ids)
        ticks.list_only(self.search.text())
        self.view.viewport().update()
        self.about.setText(
            say(f"Using {len(preview.bags):,} of {len(ids):,}. Untick a bag to leave it out.")
            if preview.bags
            else "The bags will show here once the data can be read."
        )
