"""The first screen. It needs Qt alone, so that it is there at once."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import mildm_resources
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QFrame

from mildm_gui import preferences
from mildm_gui.steps import logo
from mildm_gui.widgets.basics import button, card, clear, column, framed, label, row, scrolling

NEW_BAGS_PREFIX = "new_"
"""Marks the examples that are for predicting, not for learning from."""


class WelcomePage(QFrame):
    def __init__(
        self,
        choose_files: Callable[[], object],
        choose_folder: Callable[[], object],
        open_files: Callable[[Sequence[Path]], object],
        reopen: Callable[[Path], object],
    ) -> None:
        super().__init__()
        self._reopen = reopen
        self.open_button = button("Open files…", choose_files, "primary")
        folder = button("Open a folder…", choose_folder, tip="Each file in it is a bag.")
        self.setFocusProxy(self.open_button)
        self.recent = column(spacing=0)
        examples = column(spacing=0)
        for example in mildm_resources.examples():
            if not example.path.name.startswith(NEW_BAGS_PREFIX):
                about = label(example.description, "muted")
                about.setContentsMargins(7, 0, 0, 8)
                link = button(example.title, partial(open_files, [example.path]), "link")
                examples.addLayout(row(link, None))
                examples.addWidget(about)
        heading = row(logo(48), label("Welcome to MILDM", "title", wrap=False), None, spacing=14)
        introduction = label(
            "Learn from data in which a label belongs to a whole bag of instances, such as a "
            "patient's cells or a molecule's conformations. Find the method that works best, "
            "label new bags, and see which instance made the difference.",
            "lead",
        )
        hint = label(
            "or drop them here: tables, FCS, SMILES, pictures, ARFF, a model or a project", "muted"
        )
        tried = card(label("Try an example", "heading"), examples, None)
        recent = card(label("Recent files", "heading"), self.recent, None)
        recent.setFixedWidth(270)
        opening = row(self.open_button, folder, hint, spacing=12, grow=hint)
        body = framed(
            column(heading, introduction, opening, row(tried, recent, spacing=14), spacing=16)
        )
        body.setMaximumWidth(900)
        middle = row(None, body, None, margin=20)
        middle.setStretchFactor(body, 100)
        self.setLayout(column(scrolling(column(None, middle, None))))

    def showEvent(self, _event: QEvent) -> None:
        clear(self.recent)
        for path in preferences.recent_files():
            name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 230)
            self.recent.addWidget(button(name, partial(self._reopen, path), "link", str(path)))
        if not self.recent.count():
            self.recent.addWidget(label("The files that you open will be listed here.", "muted"))
