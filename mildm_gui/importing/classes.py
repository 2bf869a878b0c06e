"""The import view's Classes tab: renaming classes, and learning a number or cutting it in two."""

from collections import Counter
from dataclasses import replace
from math import isfinite, nan

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QCheckBox, QFrame, QLineEdit

from mildm_core import io
from mildm_core.data.source import ReadOptions
from mildm_core.io.tables.cells import number_text
from mildm_core.support.errors import SettingsError
from mildm_core.support.wording import counted, name_some
from mildm_gui.widgets.basics import clear, column, framed, grid, label, row, scrolling

_MOST_RENAMED, _MOST_RENAMED_NUMBERS = 200, 12
"""More numbers than that are an amount, which is not to be renamed."""


def _new_names(preview: io.Preview) -> dict[str, str]:
    """The new name of each class that has one."""
    names = {}
    for pair in preview.options.rename_class:
        # A class may have the sign in its own name, so the longest that fits is meant.
        if fitting := [old for old in preview.classes if pair.startswith(f"{old}=")]:
            old = max(fitting, key=len)
            names[old] = pair[len(old) + 1 :]
    return names


def _pairs(names: dict[str, str]) -> tuple[str, ...]:
    return tuple(f"{old}={new}" for old, new in names.items() if old != new)


def without_lost_classes(preview: io.Preview) -> ReadOptions:
    """The options without new names for classes whose bags have all been left out."""
    if preview.problem and preview.classes and preview.options.cut_at is None:
        return replace(preview.options, rename_class=_pairs(_new_names(preview)))
    return preview.options


class ClassesTab(QFrame):
    """`changed` gives fields of `ReadOptions`, and `refused` an error in what was typed."""

    changed = Signal(object)
    refused = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.preview = io.Preview(ReadOptions())
        self.as_number = QCheckBox("Learn the label as a number")
        self.as_number.clicked.connect(self._set_task)
        self.cut = QCheckBox("Make two classes at the value")
        self.cut.clicked.connect(self._cut)
        self.value = QLineEdit()
        self.value.setAccessibleName("The value to cut at")
        self.value.setFixedWidth(110)
        self.value.textEdited.connect(lambda: self._cut(True))
        self.span = label("", "muted")
        self.cutting = framed(row(self.cut, self.value, self.span, grow=self.span))
        self.advice, self.outcome = label("", "muted"), label("", "strong")
        self.names: dict[str, QLineEdit] = {}
        self._lines = grid(24, 6)
        self.renaming = framed(row(self._lines, None))
        body = scrolling(column(self.advice, self.renaming, self.outcome, None))
        self.setLayout(column(self.as_number, self.cutting, body, margin=12, grow=body))
        self.as_number.hide()
        self.cutting.hide()

    @property
    def is_being_edited(self) -> bool:
        focus = QApplication.focusWidget()
        return isinstance(focus, QLineEdit) and self.isAncestorOf(focus)

    def show_preview(self, preview: io.Preview) -> None:
        before, self.preview = self.preview, preview
        is_cut = preview.options.cut_at is not None
        is_number = preview.target_kind == "numbers"
        self.as_number.setVisible(is_number or preview.numbers is not None)
        self.as_number.setChecked(is_number)
        self._show_cut()
        most = _MOST_RENAMED_NUMBERS if preview.numbers else _MOST_RENAMED
        can_rename = 0 < len(preview.classes) <= most and not (is_cut or is_number)
        if can_rename and (preview.classes != before.classes or not self.names):
            self._list_classes()
        elif not can_rename:
            self.names = {}
        new_names = _new_names(preview)
        for old, field in self.names.items():
            if not field.hasFocus():
                field.setText(new_names.get(old, ""))
        self.renaming.setVisible(can_rename)
        if can_rename:
            self.advice.setText("Type a new name to rename a class. Equal names merge classes.")
        else:
            self.advice.setText("" if preview.classes else "There are no labels yet.")
        self.advice.setVisible(bool(self.advice.text()))
        counts = Counter(name for _, name, _ in preview.bags if name is not None)
        is_changed = (is_cut or bool(new_names)) and not (preview.problem or is_number)
        noun = preview.words.bag
        shares = [f"{counted(count, noun)} “{name}”" for name, count in sorted(counts.items())]
        self.outcome.setText(f"This gives {name_some(shares)}." if is_changed else "")

    def _show_cut(self) -> None:
        numbers, value = self.preview.numbers, self.preview.options.cut_at
        self.cutting.setVisible(numbers is not None or value is not None)
        self.cut.setChecked(value is not None)
        if numbers:
            lowest, middle, highest = map(number_text, numbers)
            self.span.setText(f"The labels run from {lowest} to {highest}; {middle} halves them.")
        if not self.value.hasFocus():
            usual = middle if numbers else ""
            self.value.setText(usual if value is None else number_text(value))

    def _list_classes(self) -> None:
        clear(self._lines)
        self.names = {}
        for place, heading in enumerate(("Class", self.preview.words.say("Bags"), "New name")):
            self._lines.addWidget(label(heading, "strong", wrap=False), 0, place)
        for line, (old, count) in enumerate(self.preview.classes.items(), 1):
            self.names[old] = field = QLineEdit()
            field.setAccessibleName(f"New name for {old}")
            field.setFixedWidth(260)
            field.textEdited.connect(self._rename)
            self._lines.addWidget(label(old, wrap=False), line, 0)
            self._lines.addWidget(label(f"{count:,}", wrap=False), line, 1)
            self._lines.addWidget(field, line, 2)

    def _rename(self) -> None:
        names = {old: field.text().strip() or old for old, field in self.names.items()}
        was, chosen = _new_names(self.preview), self.preview.options.positive
        # The positive class goes by its new name, as long as it is one of two.
        heirs = {new for old, new in names.items() if was.get(old, old) == chosen}
        is_clear = len(heirs) == 1 and len(set(names.values())) == 2
        positive = heirs.pop() if is_clear else None
        self.changed.emit({"rename_class": _pairs(names), "positive": positive})

    def _set_task(self, is_number: bool) -> None:
        task = "regression" if is_number else "classification"
        self.changed.emit({"task": task, "cut_at": None, "rename_class": (), "positive": None})

    def _cut(self, is_wanted: bool) -> None:
        self.cut.setChecked(is_wanted)
        try:
            value = float(self.value.text())
        except ValueError:
            value = nan
        if is_wanted and not isfinite(value):
            self.outcome.clear()
            self.refused.emit(SettingsError("Type the value to cut at as a number, such as 2.5."))
            return
        cut_at = value if is_wanted else None
        self.changed.emit({"cut_at": cut_at, "rename_class": (), "positive": None, "task": None})
