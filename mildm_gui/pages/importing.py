"""The import view: a file's first rows, with each column's role open to change."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from mildm_core import io
from mildm_core.dataset import ReadOptions
from mildm_core.errors import MildmError
from mildm_core.reporting.tables import Table
from mildm_gui.session import Session
from mildm_gui.widgets.basics import Choice, button, column, framed, grid, label, row, term
from mildm_gui.widgets.notices import Notice
from mildm_gui.widgets.table import TablePanel

_SINGLE_ROLES: dict[io.Role, str] = {
    "bag": "Choose…",
    "label": "No labels",
    "group": "No groups",
}
"""The roles that one column at most can have, and what stands for none."""

_MARKS = {",": "Comma, as in 3,14", ".": "Point, as in 3.14"}


class ImportDialog(QDialog):
    """When it is accepted, `options` read the file as shown. `hints` go to `io.preview`."""

    def __init__(
        self, parent: QWidget, session: Session, path: Path, options: ReadOptions,
        hints: Mapping[str, Any],
    ) -> None:  # fmt: skip
        super().__init__(parent)
        self.session, self.path, self.hints = session, path, hints
        self.preview = io.Preview(options)
        self.roles: list[io.Role] = []
        self.setWindowTitle(f"Columns of {path.name}")
        self.resize(940, 580)
        self.notice = Notice()
        self.answer = Choice("Your answer", width=20)
        self.answer.activated.connect(self._answered)
        self.answer_line = framed(row(label("Your answer", wrap=False), self.answer, None))
        roles = grid(16, 4)
        self.choices: dict[io.Role, Choice] = {}
        for place, role in enumerate(_SINGLE_ROLES):
            name = f"{role.title()} column"
            self.choices[role] = Choice(name)
            self.choices[role].activated.connect(lambda at, role=role: self._assign(role, at - 1))
            roles.addLayout(row(term(name, "strong"), None), 0, place)
            roles.addWidget(self.choices[role], 1, place)
        self.features = QListWidget()
        self.features.setUniformItemSizes(True)
        self.features.setAccessibleName("Columns to use as features")
        self.features.setFixedWidth(220)
        self.features.itemChanged.connect(self._ticked)
        self.rows = TablePanel(session, "The first rows")
        self.ok = button("Open", self.accept, "primary")
        self.ok.setDefault(True)
        self.choices["bag"].setFocus()
        sample = column(label("The first rows", "strong"), self.rows, spacing=4)
        ticks = column(row(term("Features", "strong"), None), self.features, spacing=4)
        body = row(ticks, sample, spacing=16, grow=sample)
        heading = label("What does each column hold?", "heading")
        buttons = row(None, button("Cancel", self.reject), self.ok)
        parts = heading, self.notice, self.answer_line, roles, body, buttons
        self.setLayout(column(*parts, margin=20, spacing=12, grow=body))
        self.answer_line.hide()
        self.rows.say("Reading…")
        self.rows.footer.hide()
        self._look(options)

    @property
    def options(self) -> ReadOptions:
        return self.preview.options

    def done(self, answer: int) -> None:
        for key in self, self.rows:
            self.session.tasks.drop(key)
        super().done(answer)

    def _look(self, options: ReadOptions) -> None:
        self.ok.setEnabled(False)
        self.session.tasks.start(
            lambda: io.preview(self.path, options, **self.hints), self._show, self._refuse, key=self
        )

    def _refuse(self, error: MildmError) -> None:
        self.ok.setEnabled(False)
        self.notice.say(str(error), "error")

    def _show(self, preview: io.Preview) -> None:
        self.preview, self.roles = preview, list(preview.roles)
        choice = preview.choice
        if choice or preview.problem:
            self.notice.say(
                preview.question or preview.problem or "", "warning" if choice else "error"
            )
        else:
            self.notice.say(" ".join(preview.notes))
        self.ok.setEnabled(not (choice or preview.problem))
        if self.answer.hasFocus() and not choice:
            self.ok.setFocus()
        self.answer_line.setVisible(bool(choice and choice.candidates))
        if choice:
            self.answer.offer(["Choose…", *(_MARKS.get(c, c) for c in choice.candidates)], 0)
            self.answer.setFocus()
        self._show_roles()
        if not preview.columns:
            self.rows.say("The rows will show here once you have answered.")

    def _show_roles(self) -> None:
        columns, roles = self.preview.columns, self.roles
        for role, choice in self.choices.items():
            current = roles.index(role) + 1 if role in roles else 0
            is_open = self.preview.choice and role != "group"
            choice.offer(["Choose…" if is_open else _SINGLE_ROLES[role], *columns], current)
            choice.setEnabled(bool(columns))
        with QSignalBlocker(self.features):
            if [self.features.item(i).text() for i in range(self.features.count())] != [*columns]:
                self.features.clear()
                self.features.addItems(columns)
            for position, role in enumerate(roles):
                item = self.features.item(position)
                item.setCheckState(Qt.CheckState(2 * (role == "feature")))
                item.setHidden(role in _SINGLE_ROLES)
        self.features.setEnabled(not self.preview.choice)
        # Labels are often in the last column, where they would be out of sight.
        order = sorted(range(len(columns)), key=lambda at: roles[at] not in _SINGLE_ROLES)
        header = [columns[at] + f" [{roles[at]}]" * (roles[at] != "feature") for at in order]
        name, rows = self.path.stem, self.preview.rows
        self.rows.load(lambda: Table(name, header, [[cells[at] for at in order] for cells in rows]))

    def _answered(self, at: int) -> None:
        if at and (choice := self.preview.choice):
            self._set(choice.option, choice.candidates[at - 1])

    def _set(self, option: str, value: Any) -> None:
        if isinstance(held := getattr(self.options, option), tuple):
            value = (*held, value)
        self._look(replace(self.options, **{option: value}))

    def _assign(self, role: io.Role, position: int) -> None:
        if self.preview.choice:  # what is not yet settled is still to be guessed
            self._set(f"{role}_column", self.preview.columns[position] if position >= 0 else None)
            return
        self.roles = ["ignored" if own == role else own for own in self.roles]
        if position >= 0:
            self.roles[position] = role
        self._apply_roles()

    def _ticked(self, item: QListWidgetItem) -> None:
        is_feature = item.checkState() == Qt.CheckState.Checked
        self.roles[self.features.row(item)] = "feature" if is_feature else "ignored"
        self._apply_roles()

    def _apply_roles(self) -> None:
        self._show_roles()
        try:
            self._look(self.preview.options_for(self.roles))
        except MildmError as error:
            self.session.tasks.drop(self)
            self._refuse(error)
