"""The main window. It shows the welcome screen at once, and loads the rest behind it."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget

from mildm_gui import dialogs, libraries, preferences, theme
from mildm_gui.help import HelpDialog
from mildm_gui.menus import Menus
from mildm_gui.pages.welcome import WelcomePage
from mildm_gui.steps import Sidebar, Step
from mildm_gui.tasks import Tasks
from mildm_gui.widgets.activity import ActivityBar
from mildm_gui.widgets.basics import column, framed, row
from mildm_gui.widgets.notices import Banners, Toast

if TYPE_CHECKING:
    from mildm_gui.workspace import Workspace

_USUAL_SIZE = QSize(1280, 800)
_LOADING_DELAY_MILLISECONDS = 50
"""Lets the welcome screen be painted before the libraries compete with it."""


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.workspace: Workspace | None = None
        self.step = Step.DATA
        self._waiting: list[Callable[[Workspace], object]] = []
        self._is_closing = self._may_close = False
        self._help: HelpDialog | None = None
        self.tasks = Tasks(self)
        self.sidebar = Sidebar(self.go, self.show_help)
        self.banners = Banners()
        self.activity = ActivityBar(self.tasks)
        self.welcome = WelcomePage(self.choose_files, self.choose_folder, self.open, self.reopen)
        self.stack = QStackedWidget()
        self.stack.addWidget(self.welcome)
        main = column(self.banners, self.stack, self.activity, spacing=0, grow=self.stack)
        self.setCentralWidget(framed(row(self.sidebar, main, spacing=0, grow=main)))
        self.toast = Toast(self)
        self.menus = Menus(self.menuBar(), self)
        self.sidebar.mark(self.step)
        self.setWindowTitle("MILDM")
        self.welcome.setFocus()
        self.setAcceptDrops(True)
        self.setMinimumSize(920, 480)
        self._place()
        self.tasks.failed.connect(self._report)
        self.tasks.changed.connect(self.menus.refresh)
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)
        self._loader = QTimer(self, singleShot=True, interval=_LOADING_DELAY_MILLISECONDS)
        self._loader.timeout.connect(self._load_libraries)
        self._loader.start()

    def _place(self) -> None:
        geometry, room = preferences.store().value("geometry"), self.screen().availableSize()
        if isinstance(geometry, QByteArray) and self.restoreGeometry(geometry):
            return
        self.resize(_USUAL_SIZE.boundedTo(room * 0.92))
        if self.size() != _USUAL_SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def _report(self, error: Exception) -> None:
        self._is_closing = False  # a file that could not be written must not go unnoticed
        # The reader's questions come with flags, which mean nothing here.
        self._say(getattr(error, "question", str(error)), "error")

    def _say(self, text: str, kind: str) -> None:
        self.toast.hide()
        if kind == "success":
            self.toast.pop(text)
        else:
            self.banners.add(text, kind)

    def _follow_system_theme(self) -> None:
        theme.apply()

    def _load_libraries(self) -> None:
        self.tasks.start(libraries.load, lambda _: self._in_turns(self._build()))

    def _in_turns(self, work: Iterator[bool]) -> None:
        """Handle the user's events after each step of some work that needs this thread."""
        if not self._may_close and next(work, False):
            QTimer.singleShot(1, self, lambda: self._in_turns(work))

    def _build(self) -> Iterator[bool]:
        gc.freeze()  # or every full collection would walk the libraries, and pause the window
        from mildm_gui.workspace import Workspace

        yield True
        workspace = Workspace(self, self.tasks, self.banners)
        for page in workspace.make_pages(self.choose_files, self.choose_folder):
            yield True
            if page is not None:
                self.stack.addWidget(page)  # styles all its widgets again
                yield True
        self.workspace = workspace
        session = workspace.session
        session.said.connect(self._say)
        session.moved_on.connect(self.banners.clear)
        session.step_wanted.connect(self._follow)
        for signal in session.data_changed, session.runs_changed, session.model_changed:
            signal.connect(lambda: self._show(self.step))
        self.banners.clear()
        workspace.projects.offer_recovery()
        self.unsetCursor()
        while self._waiting:
            use = self._waiting.pop(0)
            use(workspace)

    def command(self, use: Callable[[Workspace], object]) -> None:
        """Do what the user asks, as soon as the libraries are there."""
        self.banners.clear()
        if self.workspace:
            use(self.workspace)
        else:
            self._waiting.append(use)
            self.banners.add("Getting ready. This takes a moment, and longer the first time.")
            self.setCursor(Qt.CursorShape.BusyCursor)

    def go(self, step: Step) -> None:
        self.sidebar.mark(step)
        self.command(lambda _: self._show(step))

    def _follow(self, step: int) -> None:
        if step != Step.DATA:  # where a message about one of several files may have just come
            self.banners.clear()
        self._show(Step(step))

    def _show(self, step: Step) -> None:
        workspace, self.step = self.workspace, step
        assert workspace
        is_welcome = step == Step.DATA and not workspace.session.files
        page = self.stack.widget(0 if is_welcome else 1 + step)
        assert page
        if page is not self.stack.currentWidget():
            self.stack.setCurrentWidget(page)
            page.setFocus()  # on the page, not its first button, which would look chosen
        self.sidebar.mark(step)
        for each, status in workspace.statuses().items():
            self.sidebar.describe(each, status)
        self.menus.refresh()

    def choose_files(self) -> None:
        # The libraries know the suffixes, but the user need not wait for that to start looking.
        kinds = self.workspace.KINDS if self.workspace else {}
        if paths := dialogs.files_to_open(self, "Open", kinds, several=True):
            self.offer(paths)

    def choose_folder(self) -> None:
        if paths := dialogs.folder_to_open(self, "Open a folder in which each file is a bag"):
            self.offer(paths)

    def open(self, paths: Sequence[Path], step: Step = Step.DATA) -> None:
        self.command(lambda workspace: workspace.open(paths, step))

    def reopen(self, path: Path) -> None:
        self.command(lambda workspace: workspace.reopen(path))

    def offer(self, paths: Sequence[Path]) -> None:
        """Like `open`, but in the Predict step data is labelled rather than learned from."""
        self.open(paths, Step.PREDICT if self.step == Step.PREDICT else Step.DATA)

    def show_help(self) -> None:
        self._help = self._help or HelpDialog(self)
        self._help.show()
        self._help.raise_()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.acceptProposedAction()
        # Later, which frees the program that the files came from.
        QTimer.singleShot(0, self, lambda: self.open(paths, self.step))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.workspace and not self._may_close:
            event.ignore()
            self.workspace.projects.after_asking(self._start_closing)
            return
        self._may_close = True
        preferences.store().setValue("geometry", self.saveGeometry())
        self.hide()
        self._loader.stop()
        self.tasks.shut_down()
        if self.workspace:
            self.workspace.projects.close()
        event.accept()

    def _start_closing(self) -> None:
        self._is_closing = True
        QTimer.singleShot(0, self, self._close_when_written)

    def _close_when_written(self) -> None:
        if self._is_closing and any(task.must_finish for task in self.tasks.running):
            QTimer.singleShot(50, self, self._close_when_written)
        elif self._is_closing:
            self._may_close = True
            self.close()
