"""The import view's Columns tab: the first rows, and each column's role."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from mildm_core import io
from mildm_core.reporting.tables import ReportTable
from mildm_gui.importing.sheet import SheetChoice
from mildm_gui.session import Session
from mildm_gui.widgets.basics import Choice, column, grid, label, row, term
from mildm_gui.widgets.table import TablePanel

_SINGLE_ROLES: dict[io.Role, str] = {
    "bag": "Choose…",
    "label": "No labels",
    "group": "No groups",
}
"""The roles that one column at most can have, and what stands for none."""


class ColumnsTab(QFrame):
    """While a question is open, a choice is `answered`. Afterwards it is `assigned`."""

    answered = Signal(object)
    assigned = Signal()

    def __init__(self, session: Session, preview: io.Preview) -> None:
        super().__init__()
        self.preview = preview
        self.roles: list[io.Role] = []
        top = grid(16, 4)
        self.choices: dict[io.Role, Choice] = {}
        for role in _SINGLE_ROLES:
            self.choices[role] = Choice(f"{role.title()} column")
            self.choices[role].activated.connect(lambda at, role=role: self._assign(role, at - 1))
        self.sheet = SheetChoice()
        for place, choice in enumerate([*self.choices.values(), self.sheet]):
            top.addLayout(row(term(choice.accessibleName(), "strong"), None), 0, place)
            top.addWidget(choice, 1, place)
        self.features = QListWidget()
        self.features.setUniformItemSizes(True)
        self.features.setAccessibleName("Columns to use as features")
        self.features.setFixedWidth(220)
        self.features.itemChanged.connect(self._ticked)
        self.rows = TablePanel(session, "The first rows")
        sample = column(label("The first rows", "strong"), self.rows, spacing=4)
        ticks = column(row(term("Features", "strong"), None), self.features, spacing=4)
        body = row(ticks, sample, spacing=16, grow=sample)
        self.setLayout(column(top, body, margin=12, grow=body))
        self.rows.say("Reading…")
        self.rows.footer.hide()

    def show_preview(self, preview: io.Preview) -> None:
        self.preview, self.roles = preview, list(preview.roles)
        self._show_roles()
        if not preview.columns:
            self.rows.say("The rows will show here once you have answered.")

    def _asked_about(self) -> set[str]:
        """The options that an open question is about."""
        questions = self.preview.choice.questions if self.preview.choice else ()
        answers = (question.answers[0] for question in questions if question.answers)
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
        name, rows = "The first rows", self.preview.rows
        self.rows.load(
            lambda: ReportTable(name, header, [[cells[at] for at in order] for cells in rows])
        )

    def _assign(self, role: io.Role, position: int) -> None:
        if self.preview.choice:  # what is not yet settled is still to be guessed
            if position >= 0:
                name: str | None = self.preview.columns[position]
            else:  # a file can do without labels or groups, but not without bags
                name = None if role == "bag" else ""
            self.answered.emit(io.Answer("", {f"{role}_column": name}))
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
        self.assigned.emit()
