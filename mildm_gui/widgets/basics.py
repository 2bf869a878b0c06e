"""Labels, buttons and layouts, in the window's style. Their text is never read as markup."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QListView,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSpinBox,
    QSplitter,
    QToolButton,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from mildm_gui import glossary

Item = QWidget | QLayout | None
"""In a layout, None is stretching space."""


def styled[W: QWidget](widget: W, role: str) -> W:
    """Give a widget a role that resources/style.qss knows."""
    widget.setProperty("role", role)
    if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
        widget.style().polish(widget)
    return widget


def explained[W: QWidget](widget: W, text: str) -> W:
    widget.setToolTip(glossary.tooltip(text))
    widget.setAccessibleDescription(text)
    return widget


def label(text: str = "", role: str = "", wrap: bool = True) -> QLabel:
    widget = QLabel(text, wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    return styled(widget, role)


def selectable(widget: QLabel) -> QLabel:
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


def literal(text: str) -> str:
    """For a button or menu, where & would mark a shortcut."""
    return text.replace("&", "&&")


def button(text: str, action: Callable[[], object], role: str = "", tip: str = "") -> QPushButton:
    widget = QPushButton(literal(text))
    widget.clicked.connect(lambda: action())
    return explained(styled(widget, role), tip)


def help_button(name: str) -> QToolButton:
    """Shows a term's meaning on hover, on a click and from the keyboard."""
    widget = explained(styled(QToolButton(), "help"), glossary.meaning(name))
    widget.setText("?")
    widget.setAccessibleName(f"What does {name} mean?")
    widget.clicked.connect(
        lambda: QToolTip.showText(widget.mapToGlobal(widget.rect().center()), widget.toolTip())
    )
    return widget


def term(name: str, role: str = "") -> QHBoxLayout:
    """A glossary term with its help button."""
    return row(label(name, role, wrap=False), help_button(name), spacing=5)


class Choice(QComboBox):
    """A drop-down whose `activated` signal comes from the user alone."""

    def __init__(self, name: str, items: Iterable[str] = (), width: int = 12) -> None:
        super().__init__(minimumContentsLength=width, maxVisibleItems=20)
        self.setView(QListView())
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(name)
        explained(self, glossary.meaning(name))
        self.offer(items)

    def offer(self, items: Iterable[str], current: int | None = None) -> None:
        """Replace the items. Without `current`, the same text stays chosen if it is there."""
        texts, before = list(items), self.currentText()
        with QSignalBlocker(self):
            if texts != [self.itemText(i) for i in range(self.count())]:
                self.clear()
                self.addItems(texts)
            self.setCurrentIndex(max(0, self.findText(before)) if current is None else current)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Arrows open the list, or each item on the way would be chosen and acted on."""
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.showPopup()
        else:
            super().keyPressEvent(event)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(700, self.view().sizeHintForColumn(0) + 30))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a page must not change a setting


class Number(QSpinBox):
    def __init__(self, name: str, least: int, most: int, suffix: str = "") -> None:
        super().__init__(minimum=least, maximum=most, suffix=suffix)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(name)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def _filled[L: QBoxLayout](
    layout: L, items: Iterable[Item], margin: int, spacing: int, grow: Item
) -> L:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, int(item is grow))
        else:
            layout.addWidget(item, int(item is grow))
    return layout


def row(*items: Item, margin: int = 0, spacing: int = 8, grow: Item = None) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, spacing, grow)


def column(*items: Item, margin: int = 0, spacing: int = 10, grow: Item = None) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing, grow)


def grid(across: int = 10, down: int = 6) -> QGridLayout:
    layout = QGridLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(across)
    layout.setVerticalSpacing(down)
    return layout


def framed(layout: QLayout, role: str = "") -> QFrame:
    frame = styled(QFrame(), role)
    frame.setLayout(layout)
    return frame


def card(*items: Item, spacing: int = 10, grow: Item = None) -> QFrame:
    return framed(column(*items, margin=14, spacing=spacing, grow=grow), "card")


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(framed(layout))
    area.widget().setAutoFillBackground(False)  # type: ignore[union-attr]
    return area


def clear(layout: QLayout) -> None:
    """Delete all that a layout holds."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


def page_layout(*items: Item, grow: Item = None) -> QVBoxLayout:
    layout = column(*items, spacing=12, grow=grow)
    layout.setContentsMargins(20, 14, 20, 14)
    return layout


def overlay(parent: QWidget) -> QLabel:
    """For a message in the middle of a table or plot that has nothing to show."""
    message = label("", "muted")
    message.setAlignment(Qt.AlignmentFlag.AlignCenter)
    message.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    parent.setLayout(column(message, margin=16))
    return message


def empty_state(title: QLabel, text: QLabel, *buttons: QPushButton) -> QFrame:
    """What a page shows while it has nothing, and the way forward."""
    for each in title, text:
        each.setAlignment(Qt.AlignmentFlag.AlignCenter)
    words = framed(column(title, text))
    words.setFixedWidth(520)
    middle = row(None, words, None)
    return framed(column(None, middle, row(None, *buttons, None), None, spacing=18))


class View(QFrame):
    """A part of a page that brings itself up to date only while it can be seen."""

    _is_stale = True

    def invalidate(self) -> None:
        self._is_stale = not self.isVisible()
        if not self._is_stale:
            self.refresh()

    def showEvent(self, _event: QEvent) -> None:
        if self._is_stale:
            self.invalidate()

    def refresh(self) -> None:
        raise NotImplementedError


def side_by_side(left: QWidget, right: QWidget, share: float) -> QSplitter:
    """`share` of the width goes to the left."""
    splitter = QSplitter(childrenCollapsible=False, handleWidth=14)
    for widget in left, right:
        widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        widget.setMinimumWidth(220)
        splitter.addWidget(widget)
    splitter.setSizes([round(1000 * share), round(1000 * (1 - share))])
    return splitter
