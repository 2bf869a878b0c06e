"""The parts of the Experiment step that are generated from the catalog."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QWidget

from mildm_core.catalog import Entry, Option
from mildm_core.support.wording import name_some
from mildm_core.target import TargetKind
from mildm_gui.widgets.basics import Choice, clear, explained, grid, label, literal, styled
from mildm_gui.widgets.wording import Wording


class EntryList(QFrame):
    """Methods or classifiers to tick, each with its line of description."""

    changed = Signal()

    def __init__(
        self, entries: Sequence[Entry], worded: Wording, headed: bool = False, role: str = ""
    ) -> None:
        super().__init__()
        self.boxes: dict[Entry, QCheckBox] = {}
        self._shown_for: list[tuple[QWidget, list[Entry]]] = []
        lines = grid()
        self.setLayout(lines)
        lines.setColumnMinimumWidth(0, self.fontMetrics().horizontalAdvance("aMILGDM") + 36)
        lines.setColumnStretch(1, 1)
        for family, group in groupby(entries, lambda entry: entry.family):
            members = list(group)
            if headed:
                heading = label(family, "strong")
                heading.setContentsMargins(0, 6, 0, 0)
                lines.addWidget(heading, lines.rowCount(), 0, 1, 2)
                self._shown_for.append((heading, members))
            for entry in members:
                box = styled(QCheckBox(literal(entry.name)), role)
                explained(box, f"{entry.summary}\n\n{entry.citation}".strip())
                box.clicked.connect(self.changed)
                self.boxes[entry] = box
                line = lines.rowCount()
                lines.addWidget(box, line, 0)
                summary = worded(label(entry.summary, "" if role else "muted"))
                lines.addWidget(summary, line, 1)
                self._shown_for += [(box, [entry]), (summary, [entry])]

    def offer(self, kind: TargetKind) -> None:
        """Show only the entries that can learn this kind of target."""
        for widget, entries in self._shown_for:
            widget.setVisible(any(kind in entry.suits for entry in entries))

    def ticked(self) -> list[Entry]:
        return [entry for entry, box in self.boxes.items() if box.isChecked()]

    def tick(self, names: Iterable[str]) -> None:
        for entry, box in self.boxes.items():
            box.setChecked(entry.name in names)


class OptionForm(QFrame):
    """A field for each option of the ticked entries. Entries that share an option share a field."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, QLineEdit | Choice] = {}
        self._options: dict[str, tuple[Option, list[str]]] = {}
        self._typed: dict[str, str] = {}
        self._grid = grid()
        self.setLayout(self._grid)

    def load(self, values: Mapping[str, Any]) -> None:
        self._typed = {key: str(value) for key, value in values.items() if value is not None}
        self._options = {}

    def offer(self, entries: Sequence[Entry]) -> None:
        """What was typed is kept for when its method is ticked again."""
        options: dict[str, tuple[Option, list[str]]] = {}
        for entry in entries:
            for option in entry.options:
                namesakes = {
                    own for other in entries for own in other.options if own.name == option.name
                }
                key = option.name if len(namesakes) == 1 else f"{entry.name}.{option.name}"
                _, users = options.setdefault(key, (option, []))
                users.append(entry.name)
        if options and options == self._options:
            return
        self._options = options
        clear(self._grid)
        self.fields = {key: self._field(key, option) for key, (option, _) in options.items()}
        for line, (key, (option, users)) in enumerate(options.items()):
            words = f"{option.help} For {name_some(users)}."
            self._grid.addWidget(explained(label(option.label, wrap=False), words), line, 0)
            self._grid.addWidget(explained(self.fields[key], words), line, 1)

    def _field(self, key: str, option: Option) -> QLineEdit | Choice:
        def keep(text: str) -> None:
            self._typed[key] = "" if text == option.default else text.strip()
            self.changed.emit()

        field: QLineEdit | Choice
        if option.kind == "choice":
            field = Choice(option.label, option.choices, 8)
            field.setCurrentText(self._typed.get(key) or option.default)
            field.textActivated.connect(keep)
        else:
            usual = option.automatic if option.default is None else f"{option.default:g}"
            field = QLineEdit(self._typed.get(key, ""), placeholderText=usual)
            field.setAccessibleName(option.label)
            field.textEdited.connect(keep)
        return field

    def values(self) -> dict[str, str]:
        return {key: self._typed[key] for key in self._options if self._typed.get(key)}
