"""The import view: a file's first rows, with its open questions and each column's role."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from mildm_core import io
from mildm_core.data.source import ReadOptions
from mildm_core.reporting.tables import ReportTable
from mildm_core.support.errors import MildmError
from mildm_core.support.wording import counted
from mildm_gui.session import Session
from mildm_gui.widgets.basics import Choice, button, column, grid, label, row, term
from mildm_gui.widgets.notices import Notice
from mildm_gui.widgets.questions import QuestionList
from mildm_gui.widgets.table import TablePanel

_SINGLE_ROLES: dict[io.Role, str] = {
    "bag": "Choose…",
    "label": "No labels",
    "group": "No groups",
}
"""The roles that one column at most can have, and what stands for none."""

_ENCODINGS = {
    "Automatic": None,
    "UTF-8": "utf-8",
    "UTF-16": "utf-16",
    "Western (Windows-1252)": "cp1252",
    "Western (Mac)": "mac-roman",
    "Central European (Windows-1250)": "cp1250",
    "Cyrillic (Windows-1251)": "cp1251",
    "Greek (Windows-1253)": "cp1253",
    "Turkish (Windows-1254)": "cp1254",
    "Hebrew (Windows-1255)": "cp1255",
    "Arabic (Windows-1256)": "cp1256",
    "Baltic (Windows-1257)": "cp1257",
    "Thai (Windows-874)": "cp874",
    "Chinese, simplified (GBK)": "gb18030",
    "Chinese, traditional (Big5)": "cp950",
    "Japanese (Shift JIS)": "cp932",
    "Korean (Windows-949)": "cp949",
}


class ImportDialog(QDialog):
    """When it is accepted, `options` read the file as shown. `hints` go to `io.preview`."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        path: Path,
        options: ReadOptions,
        hints: Mapping[str, Any],
    ) -> None:
        super().__init__(parent)
        self.session, self.path, self.hints = session, path, hints
        self.preview = io.Preview(options)
        self.roles: list[io.Role] = []
        self.setWindowTitle(f"Columns of {path.name}")
        self.resize(940, 640)
        self.notice = Notice()
        self.questions = QuestionList()
        self.questions.answered.connect(self._answered)
        self.given: list[io.Answer] = []
        self.encoding = Choice("Text encoding", _ENCODINGS, width=18)
        self.encoding.textActivated.connect(self._set_encoding)
        self.again = button(
            "Ask again", self._start_again, "link", "Forget the choices made so far."
        )
        self.again.setAutoDefault(False)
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
        self.heading = label("What does each column hold?", "heading")
        encoding = label("Text encoding", "muted", wrap=False), self.encoding
        buttons = row(*encoding, self.again, None, button("Cancel", self.reject), self.ok)
        parts = self.heading, self.notice, self.questions, roles, body, buttons
        self.setLayout(column(*parts, margin=20, spacing=12, grow=body))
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
        self._wanted = options
        self.ok.setEnabled(False)
        self.questions.setEnabled(False)
        self.again.setVisible(options != ReadOptions())
        self.session.tasks.start(
            lambda: io.preview(self.path, options, whole=True, **self.hints),
            self._show,
            self._refuse,
            title=f"Reading {self.path.name}",
            key=self,
        )

    def _refuse(self, error: MildmError) -> None:
        self.ok.setEnabled(False)
        self.questions.ask([])
        self.notice.say(str(error), "error")

    def _show(self, preview: io.Preview) -> None:
        self.preview, self.roles = preview, list(preview.roles)
        questions = preview.choice.questions if preview.choice else ()
        self.heading.setText(
            f"{counted(len(questions), 'question')} about {self.path.name}"
            if questions
            else "What does each column hold?"
        )
        if preview.problem:
            self.notice.say(preview.problem, "error")
        else:
            self.notice.say(" ".join(preview.notes))
        was_asking = bool(self.questions.questions)
        self.questions.setEnabled(True)
        self.questions.ask(questions)
        self.ok.setEnabled(not (questions or preview.problem))
        if was_asking and not questions:
            self.ok.setFocus()
        names = {encoding: name for name, encoding in _ENCODINGS.items()}
        self.encoding.setCurrentText(names.get(self.options.encoding, "Automatic"))
        self._show_roles()
        if not preview.columns:
            self.rows.say("The rows will show here once you have answered.")

    def _asked_about(self) -> set[str]:
        """The options that an open question is about."""
        answers = (question.answers[0] for question in self.questions.questions if question.answers)
        return {option for answer in answers for option in answer.choices}

    def _show_roles(self) -> None:
        columns, roles = self.preview.columns, self.roles
        for role, choice in self.choices.items():
            if f"{role}_column" in self._asked_about():
                choice.offer(["Choose…", *columns], 0)
            else:
                current = roles.index(role) + 1 if role in roles else 0
                choice.offer([_SINGLE_ROLES[role], *columns], current)
            choice.setEnabled(bool(columns))
        with QSignalBlocker(self.features):
            listed = [self.features.item(i).text() for i in range(self.features.count())]
            if listed != list(columns):
                self.features.clear()
                self.features.addItems(columns)
            for position, role in enumerate(roles):
                item = self.features.item(position)
                is_feature = role == "feature"
                item.setCheckState(Qt.CheckState.Checked if is_feature else Qt.CheckState.Unchecked)
                item.setHidden(role in _SINGLE_ROLES)
        self.features.setEnabled(not self.preview.choice)
        # Labels are often in the last column, where they would be out of sight.
        order = sorted(range(len(columns)), key=lambda at: roles[at] not in _SINGLE_ROLES)
        header = [
            columns[at] if roles[at] == "feature" else f"{columns[at]} [{roles[at]}]"
            for at in order
        ]
        name, rows = self.path.stem, self.preview.rows
        self.rows.load(
            lambda: ReportTable(name, header, [[cells[at] for at in order] for cells in rows])
        )

    def _answered(self, answer: io.Answer) -> None:
        self.given.append(answer)
        options = answer.applied_to(self.options)
        if "label_column" in answer.choices:
            options = replace(options, positive=None, task=None)  # it has other classes
        self._look(options)

    def _set_encoding(self, name: str) -> None:
        # Names that were chosen while they were garbled would no longer be found.
        self._look(ReadOptions(encoding=_ENCODINGS[name], sheet=self._wanted.sheet))

    def _start_again(self) -> None:
        self.given.clear()
        self._look(ReadOptions())

    def _assign(self, role: io.Role, position: int) -> None:
        if self.preview.choice:  # what is not yet settled is still to be guessed
            if position >= 0:
                name: str | None = self.preview.columns[position]
            else:  # a file can do without labels or groups, but not without bags
                name = None if role == "bag" else ""
            self._answered(io.Answer("", {f"{role}_column": name}))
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
