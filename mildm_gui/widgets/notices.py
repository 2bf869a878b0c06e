"""Inline messages."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from textwrap import shorten

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QToolButton, QWidget

from mildm_gui.widgets.basics import button, column, label, row, selectable, styled

Actions = Mapping[str, Callable[[], object]]

_MOST_CHARACTERS = 700
_BRIEF = 240
_MOST_BANNERS = 3
_TOAST_MILLISECONDS, _TOAST_WIDTH = 5000, 640


class Notice(QFrame):
    """A message in a tinted box: "info", "success", "warning" or "error". Hidden when empty."""

    def __init__(self, text: str = "", kind: str = "info") -> None:
        super().__init__()
        self.words = selectable(label())
        self.words.setMinimumWidth(100)  # a long path is cut rather than widening the window
        self.line = row(self.words, grow=self.words)
        self.line.setContentsMargins(12, 8, 8, 8)
        self.setLayout(self.line)
        self.say(text, kind)

    def say(self, text: str, kind: str = "info") -> None:
        self.kind = kind
        is_too_long = len(text) > _MOST_CHARACTERS
        self.words.setText(text[:_MOST_CHARACTERS] + "…" if is_too_long else text)
        styled(self, kind)
        if self.parent() or not text:  # without a parent, showing it would open a window
            self.setVisible(bool(text))

    def say_first(self, texts: Sequence[str], kind: str, tab: str) -> None:
        """As many of several messages as fit in two lines, and where the others are."""
        lengths_so_far = accumulate(len(text) for text in texts)
        count = max(1, sum(length <= _BRIEF for length in lengths_so_far))
        more = f" ({len(texts) - count:,} more under {tab})" if len(texts) > count else ""
        brief = (shorten(text, _BRIEF, placeholder="…") for text in texts[:count])
        self.say("  ·  ".join(brief) + more, kind)

    def text(self) -> str:
        return self.words.text()


class NoteList(QPlainTextEdit):
    """Any number of messages, of any length."""

    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        styled(self, "notes").setAccessibleName("Notes")

    def list(self, notes: Sequence[str], otherwise: str) -> None:
        self.setPlainText("\n\n".join(notes) or otherwise)


class Toast(Notice):
    """Says that something has worked. It floats, so that the page does not jump, and soon goes."""

    def __init__(self, window: QWidget) -> None:
        super().__init__()
        self.setParent(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._timer = QTimer(self, singleShot=True, interval=_TOAST_MILLISECONDS)
        self._timer.timeout.connect(self.hide)

    def pop(self, text: str) -> None:
        self.say(text, "success")
        width = min(_TOAST_WIDTH, self.fontMetrics().horizontalAdvance(text) + 32)
        height, room = self.heightForWidth(width), self.window().size()
        self.setGeometry((room.width() - width) // 2, room.height() - height - 56, width, height)
        self.raise_()
        self._timer.start()


class Banners(QFrame):
    """Messages above the page, which stay until they are dismissed or out of date."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: list[Notice] = []
        self._offers: set[Notice] = set()
        self._stack = column(spacing=6)
        self._stack.setContentsMargins(20, 12, 20, 0)
        self.setLayout(self._stack)
        self.hide()

    def add(
        self, text: str, kind: str = "info", actions: Actions | None = None, lasting: bool = False
    ) -> None:
        """`actions` become buttons. A `lasting` message is removed by the user alone."""
        notice = Notice(text, kind)
        passing = [old for old in self.shown if old not in self._offers]
        for old in passing:
            is_crowded = len(passing) >= _MOST_BANNERS and old is passing[0]
            if is_crowded or old.text() == notice.text():
                self._remove(old)
        for name, action in (actions or {}).items():
            answer = button(name, lambda: self._remove(notice))
            answer.clicked.connect(lambda _=False, action=action: action())
            notice.line.addWidget(answer)
        dismiss = styled(QToolButton(), "dismiss")
        dismiss.setText("×")
        dismiss.setAccessibleName("Dismiss this message")
        dismiss.clicked.connect(lambda: self._remove(notice))
        notice.line.addWidget(dismiss)
        if lasting:
            self._offers.add(notice)
        self.shown.append(notice)
        self._stack.addWidget(notice)
        self.show()

    def clear(self) -> None:
        """The user has moved on to something else."""
        for notice in set(self.shown) - self._offers:
            self._remove(notice)

    def _remove(self, notice: Notice) -> None:
        if notice in self.shown:
            self.shown.remove(notice)
            self._offers.discard(notice)
            notice.hide()
            notice.deleteLater()
            self.setVisible(bool(self.shown))
