"""The menus and their shortcuts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import mildm_resources
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from mildm_gui import preferences, theme
from mildm_gui.steps import Step
from mildm_gui.tasks import Tasks
from mildm_gui.widgets.activity import ActivityBar
from mildm_gui.widgets.basics import literal

if TYPE_CHECKING:
    from mildm_gui.workspace import Workspace

    Use = Callable[[Workspace], object]


class MenuHost(Protocol):
    """What the menus need of the window that they belong to."""

    workspace: Workspace | None
    step: Step
    tasks: Tasks
    activity: ActivityBar

    def command(self, use: Use) -> None: ...
    def choose_files(self) -> None: ...
    def choose_folder(self) -> None: ...
    def offer(self, paths: Sequence[Path]) -> None: ...
    def reopen(self, path: Path) -> None: ...
    def go(self, step: Step) -> None: ...
    def show_help(self) -> None: ...
    def close(self) -> bool: ...


def _add(menu: QMenu, text: str, keys: str, act: Callable[[], object]) -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: act())
    return action


class Menus:
    def __init__(self, bar: QMenuBar, window: MenuHost) -> None:
        self.window = window
        self._conditions: dict[QAction, Use] = {}
        self._fill_file(bar.addMenu("&File"))
        self._fill_run(bar.addMenu("&Run"))
        self._fill_view(bar.addMenu("&View"))
        _add(bar.addMenu("&Help"), "&Help and glossary", "F1", window.show_help)
        self.refresh()

    def _command(
        self, menu: QMenu, text: str, *, use: Use, keys: str = "", when: Use | None = None
    ) -> None:
        action = _add(menu, text, keys, lambda: self.window.command(use))
        if when:
            self._conditions[action] = when

    def _fill_file(self, menu: QMenu) -> None:
        def has_work(workspace: Workspace) -> object:
            return workspace.session.files or workspace.session.runs

        window = self.window
        self._command(
            menu, "&New project", keys="Ctrl+N", use=lambda space: space.projects.start_afresh()
        )
        _add(menu, "&Open…", "Ctrl+O", window.choose_files)
        _add(menu, "Open a &folder…", "Ctrl+Shift+O", window.choose_folder)
        self.recent = menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._fill_recent)
        examples = menu.addMenu("Open an e&xample")
        for example in mildm_resources.examples():
            _add(examples, example.title, "", partial(window.offer, [example.path]))
        menu.addSeparator()
        self._command(
            menu,
            "&Save project",
            keys="Ctrl+S",
            use=lambda space: space.projects.save(),
            when=has_work,
        )
        self._command(
            menu,
            "Save project &as…",
            keys="Ctrl+Shift+S",
            use=lambda space: space.projects.save(elsewhere=True),
            when=has_work,
        )
        self._command(
            menu,
            "Save &data as…",
            use=lambda space: space.data.save_as(),
            when=lambda space: space.session.files,
        )
        self._command(
            menu,
            "Save &model…",
            use=lambda space: space.predict.save_model(),
            when=lambda space: space.session.model,
        )
        self._command(
            menu,
            "&Export report…",
            keys="Ctrl+E",
            use=lambda space: space.results.export_report(),
            when=lambda space: space.results.focus,
        )
        menu.addSeparator()
        _add(menu, "&Quit", "Ctrl+Q", window.close)

    def _fill_run(self, menu: QMenu) -> None:
        window = self.window
        self._command(
            menu,
            "&Run the experiment",
            keys="Ctrl+R",
            use=lambda space: space.session.run(),
            when=lambda space: space.session.files and not space.session.is_running,
        )
        self._command(
            menu,
            "&Label new bags",
            keys="Ctrl+L",
            use=lambda space: space.results.use_method(),
            when=lambda space: space.results.focus,
        )
        self._command(
            menu,
            "Co&mpare runs…",
            use=lambda space: space.results.compare_runs(),
            when=lambda space: len(space.results.ended_runs) > 1,
        )
        self._command(
            menu,
            "Re&name this run…",
            use=lambda space: space.results.rename_run(),
            when=lambda space: space.results.rename_button.isVisible(),
        )
        self._command(
            menu,
            "&Delete this run…",
            use=lambda space: space.results.delete_run(),
            when=lambda space: space.session.runs and window.step == Step.RESULTS,
        )
        cancel = _add(menu, "&Cancel", "Esc", window.activity.cancel)
        self._conditions[cancel] = lambda _: window.tasks.shown()

    def _fill_recent(self) -> None:
        self.recent.clear()
        paths = preferences.recent_files()
        for path in paths:
            _add(self.recent, literal(str(path)), "", partial(self.window.reopen, path))
        self.recent.addSeparator()
        _add(self.recent, "Clear the list", "", preferences.forget_files).setEnabled(bool(paths))

    def _fill_view(self, menu: QMenu) -> None:
        for step in Step:
            keys = f"Ctrl+{step + 1}"
            _add(menu, f"&{step.name.title()}", keys, partial(self.window.go, step))
        menu.addSeparator()
        group = QActionGroup(menu)
        for choice in theme.CHOICES:
            action = _add(menu, f"{choice.title()} theme", "", partial(theme.apply, choice))
            group.addAction(action).setCheckable(True)
            action.setChecked(choice == theme.chosen())

    def refresh(self) -> None:
        workspace = self.window.workspace
        for action, condition in self._conditions.items():
            action.setEnabled(bool(workspace and condition(workspace)))
