"""Keeping a page's fixed texts in the user's words for a bag and an instance."""

from collections.abc import Callable
from functools import partial
from typing import Self

from PySide6.QtWidgets import QAbstractButton, QHBoxLayout, QLabel, QTabWidget, QWidget

from mildm_core.support.words import Words
from mildm_gui.widgets.basics import explained, help_button, label, row


class Heading(str):
    """A column's heading in the user's words. The glossary and saved files know it as `ours`."""

    ours: str

    def __new__(cls, ours: str, words: Words) -> Self:
        heading = super().__new__(cls, words.say(ours))
        heading.ours = ours
        return heading


def fixed_name(heading: str) -> str:
    return heading.ours if isinstance(heading, Heading) else heading


class Wording:
    """Remembers each text as we wrote it. None of them may hold the user's names."""

    def __init__(self) -> None:
        self.words = Words()
        self._texts: list[tuple[Callable[[str], object], str]] = []

    def follow(self, show: Callable[[str], object], text: str) -> None:
        self._texts.append((show, text))
        show(self.words.say(text))

    def __call__[W: QLabel | QAbstractButton](self, widget: W) -> W:
        """Follow a label or a button, and its tooltip."""
        self.follow(widget.setText, widget.text())
        if tip := widget.accessibleDescription():
            self.follow(partial(explained, widget), tip)
        return widget

    def tab(self, tabs: QTabWidget, page: QWidget) -> None:
        ours = tabs.tabText(tabs.indexOf(page))
        self.follow(lambda text: tabs.setTabText(tabs.indexOf(page), text), ours)

    def term(self, name: str, role: str = "") -> QHBoxLayout:
        """A glossary term with its help button."""
        return row(self(label(name, role, wrap=False)), help_button(name), spacing=5)

    def use(self, words: Words) -> None:
        if words != self.words:
            self.words = words
            for show, text in self._texts:
                show(words.say(text))
