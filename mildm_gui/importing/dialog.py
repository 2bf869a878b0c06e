"""The import view's frame: the open questions above the tabs, read again after each choice."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from time import sleep
from typing import Any

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QHBoxLayout, QTabWidget, QWidget

from mildm_core import io
from mildm_core.data.source import ReadOptions
from mildm_core.progress import checkpoint
from mildm_core.support.errors import MildmError
from mildm_core.support.wording import counted
from mildm_gui.importing.bags import BagsTab
from mildm_gui.importing.classes import ClassesTab, without_lost_classes
from mildm_gui.importing.columns import ColumnsTab
from mildm_gui.importing.sheet import for_new_labels, with_sheet
from mildm_gui.session import Session, title_of
from mildm_gui.widgets.basics import Choice, button, column, explained, label, row
from mildm_gui.widgets.notices import NoteList, Notice
from mildm_gui.widgets.questions import QuestionList

_PAUSE_SECONDS = 0.25
"""Lets the next tick or key come before a large study is read again."""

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
    """When it is accepted, `options` read the data as shown. `hints` go to `io.preview`."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        path: Path,
        options: ReadOptions,
        hints: Mapping[str, Any],
    ) -> None:
        super().__init__(parent)
        self.session, self.path, self.hints, self.options = session, path, hints, options
        self.preview = io.Preview(options)
        self.given: list[io.Answer] = []
        self._chosen_files = ReadOptions(
            files=options.files,
            labels=options.labels,
            bag_word=options.bag_word,
            instance_word=options.instance_word,
        )
        self._name = title_of(path, options)
        self.setWindowTitle(f"Reading {self._name}")
        self.resize(940, 660)
        self.heading, self.notice = label(f"How {self._name} is read", "heading"), Notice()
        self.questions = QuestionList()
        self.questions.answered.connect(self._answered)
        parts = self.heading, self.notice, self.questions, self._tabs(), self._last_line()
        self.setLayout(column(*parts, margin=16, grow=self.tabs))
        self.columns.choices["bag"].setFocus()
        self._look(options)

    def _tabs(self) -> QTabWidget:
        self.columns = ColumnsTab(self.session, self.preview)
        self.columns.answered.connect(self._answered)
        self.columns.assigned.connect(self._assigned)
        self.columns.sheet.chosen.connect(self._set_sheet)
        self.bags, self.classes, self.notes = BagsTab(), ClassesTab(), NoteList()
        self.bags.changed.connect(self._change)
        self.classes.changed.connect(self._change)
        self.classes.refused.connect(self._refuse_choice)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("What to change")
        self.tabs.addTab(self.columns, "Columns")
        self.tabs.addTab(self.bags, "Bags")
        self.tabs.addTab(self.classes, "Classes")
        self.tabs.addTab(self.notes, "Notes")
        return self.tabs

    def _last_line(self) -> QHBoxLayout:
        self.encoding = Choice("Text encoding", _ENCODINGS, width=18)
        self.encoding.textActivated.connect(self._set_encoding)
        self.compensated = explained(
            QCheckBox("Already compensated"),
            "Take the events as they are, without applying the files' spillover matrix.",
        )
        self.compensated.clicked.connect(lambda is_so: self._change({"compensated": is_so}))
        self.compensated.hide()
        self.again = button(
            "Ask again", self._start_again, "link", "Forget the choices made so far."
        )
        self.again.setAutoDefault(False)
        self.ok = button("Open", self.accept, "primary")
        self.ok.setDefault(True)
        encoding = label("Text encoding", "muted", wrap=False), self.encoding
        ending = button("Cancel", self.reject), self.ok
        return row(*encoding, self.compensated, self.again, None, *ending)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.questions.fit()

    def done(self, answer: int) -> None:
        for key in self, self.columns.rows:
            self.session.tasks.drop(key)
        super().done(answer)

    def _look(self, options: ReadOptions, prepare: Callable[[], ReadOptions] | None = None) -> None:
        """Read again. `prepare` runs first, on the worker, and gives the options to use."""
        self.options = options
        self.ok.setEnabled(False)
        self.questions.setEnabled(False)
        self.again.setVisible(options != self._chosen_files)
        self.columns.sheet.show_sheet(options.labels)
        self.compensated.setChecked(options.compensated)

        def work() -> io.Preview:
            ready = prepare() if prepare else options
            return io.preview(self.path, ready, whole=True, **self.hints)

        self.session.tasks.start(
            work, self._show, self._refuse, title=f"Reading {self._name}", key=self
        )

    def _change(self, choices: Mapping[str, Any]) -> None:
        options = replace(self.options, **choices)

        def after_a_pause() -> ReadOptions:
            sleep(_PAUSE_SECONDS)
            checkpoint()
            return options

        self._look(options, after_a_pause)

    def _refuse(self, error: MildmError) -> None:
        self.ok.setEnabled(False)
        self.questions.ask([])
        self.notice.say(str(error), "error")
        if not self.preview.columns:
            self.columns.rows.say("")

    def _refuse_choice(self, error: MildmError) -> None:
        self.session.tasks.drop(self)
        self._refuse(error)

    def _show(self, preview: io.Preview) -> None:
        if (usable := without_lost_classes(preview)) != preview.options:
            self._look(usable)
            return
        self.preview, self.options = preview, preview.options
        self.columns.sheet.show_sheet(preview.options.labels, preview.labels_from)
        questions = preview.choice.questions if preview.choice else ()
        self.heading.setText(
            f"{counted(len(questions), 'question')} about {self._name}"
            if questions
            else f"How {self._name} is read"
        )
        if preview.problem:
            self.notice.say(preview.problem, "error")
        else:
            self.notice.say_first(preview.notes, "info", "Notes")
        self.notes.list(preview.notes, "Nothing odd was found.")
        was_asking = bool(self.questions.questions)
        self.questions.setEnabled(True)
        self.questions.ask(questions, take_focus=not self.classes.is_being_edited)
        self.ok.setEnabled(not (questions or preview.problem))
        if was_asking and not (questions or self.classes.is_being_edited):
            self.ok.setFocus()
        names = {encoding: name for name, encoding in _ENCODINGS.items()}
        self.encoding.setCurrentText(names.get(self.options.encoding, "Automatic"))
        has_matrix = any("spillover matrix" in text for text in preview.notes)
        if has_matrix or self.options.compensated:
            self.compensated.show()
        for tab in self.columns, self.bags, self.classes:
            tab.show_preview(preview)
        is_number = preview.target_kind == "numbers"
        self.tabs.setTabText(self.tabs.indexOf(self.classes), "Labels" if is_number else "Classes")
        self.tabs.setTabText(self.tabs.indexOf(self.bags), preview.words.say("Bags"))
        if any("cut_at" in answer.choices for each in questions for answer in each.answers):
            self.tabs.setCurrentWidget(self.classes)

    def _answered(self, answer: io.Answer) -> None:
        self.given.append(answer)
        is_new_label = "label_column" in answer.choices
        self._look(
            answer.applied_to(for_new_labels(self.options) if is_new_label else self.options)
        )

    def _assigned(self) -> None:
        try:
            self._look(replace(self.preview, options=self.options).options_for(self.columns.roles))
        except MildmError as error:
            self._refuse_choice(error)

    def _set_sheet(self, sheet: str | None) -> None:
        self._chosen_files, before = replace(self._chosen_files, labels=sheet), self.options
        self._look(
            replace(before, labels=sheet),
            lambda: with_sheet(self.path, before, sheet, self.hints),
        )

    def _set_encoding(self, name: str) -> None:
        # Names that were chosen while they were garbled would no longer be found.
        old = self.options
        self._look(
            ReadOptions(
                encoding=_ENCODINGS[name],
                sheet=old.sheet,
                files=old.files,
                labels=old.labels,
                labels_sheet=old.labels_sheet,
                leave_out=old.leave_out if self.path.is_dir() else (),
                compensated=old.compensated,
                bag_word=old.bag_word,
                instance_word=old.instance_word,
            )
        )

    def _start_again(self) -> None:
        self.given.clear()
        self._look(self._chosen_files)
