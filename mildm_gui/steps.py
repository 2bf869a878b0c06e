"""The four steps down the left of the window."""

from collections.abc import Callable
from enum import IntEnum

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QLabel, QPushButton

from mildm_gui import theme
from mildm_gui.widgets.basics import button, column, label, row, styled

_WIDTH = 196


class Step(IntEnum):
    DATA = 0
    EXPERIMENT = 1
    RESULTS = 2
    PREDICT = 3


_PURPOSES = ("Open your data", "Choose methods", "See what works", "Label new data")


def logo(size: int) -> QLabel:
    picture = label()
    picture.setPixmap(QIcon(theme.resource("icon.svg")).pixmap(size))
    return picture


class _StepButton(QPushButton):
    def __init__(self, step: Step) -> None:
        super().__init__()
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(f"Step {step + 1}: {step.name.title()}")
        self.badge = label(str(step + 1), "badge")
        self.badge.setFixedSize(26, 26)
        self.badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.status = label(_PURPOSES[step], "muted", wrap=False)
        words = column(label(step.name.title(), "strong"), self.status, spacing=1)
        line = row(self.badge, words, margin=9, spacing=10, grow=words)
        styled(self, "step").setLayout(line)
        self.setFixedHeight(line.sizeHint().height())


class Sidebar(QFrame):
    def __init__(self, go: Callable[[Step], object], show_help: Callable[[], object]) -> None:
        super().__init__()
        self.buttons = [_StepButton(step) for step in Step]
        for step, each in zip(Step, self.buttons, strict=True):
            each.clicked.connect(lambda _=False, step=step: go(step))
        name = row(logo(28), label("MILDM", "heading"), None, margin=9, spacing=10)
        guide = button("Help and glossary", show_help, "link")
        guide.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        styled(self, "sidebar").setLayout(
            column(name, *self.buttons, None, guide, margin=8, spacing=4)
        )
        self.setFixedWidth(_WIDTH)

    def mark(self, current: Step) -> None:
        for step, each in zip(Step, self.buttons, strict=True):
            each.setChecked(step == current)
            styled(each.badge, "current-badge" if step == current else "badge")

    def describe(self, step: Step, status: str) -> None:
        """Without a status, a step says what it is for."""
        words, text = self.buttons[step].status, status or _PURPOSES[step]
        words.setText(
            words.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, _WIDTH - 72)
        )
        self.buttons[step].setAccessibleDescription(text)
