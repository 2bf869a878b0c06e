"""The window: time to the welcome screen, the longest pause of its interface, and Cancel.

Without a display it draws off screen.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog

from benchmarks.common import print_table
from mildm_core import catalog, io
from mildm_core.data.dataset import Dataset
from mildm_core.evaluation import Settings
from mildm_gui import dialogs
from mildm_gui.app import application
from mildm_gui.steps import Step
from mildm_gui.widgets.basics import Choice
from mildm_gui.widgets.figure_dialog import FigureDialog
from mildm_gui.window import Window
from scripts.driving import new_window, settle, wait_until

_UNTIL_PAINTED = """
import os
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication, QMainWindow

class Watcher(QObject):
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False

def show(window, watcher=Watcher(), show=QMainWindow.show):
    window.installEventFilter(watcher)
    show(window)

QMainWindow.show = show
"""
_EMPTY = "app = QApplication([]); w = QMainWindow(); w.resize(1280, 800); w.show(); app.exec()"
_OURS = "from mildm_gui.app import main; main([])"
_PATIENCE = 900


def _start_time(program: str) -> float:
    start = perf_counter()
    subprocess.run([sys.executable, "-c", _UNTIL_PAINTED + program], check=True, timeout=60)
    return perf_counter() - start


def _starting() -> None:
    empty, ours = np.min([[_start_time(_EMPTY), _start_time(_OURS)] for _ in range(7)], axis=0)
    print_table(
        ["Empty PySide6 window", "Welcome screen", "Ratio", "Target"],
        [[f"{empty:.3f} s", f"{ours:.3f} s", f"{ours / empty:.1f}x", "at most 3x"]],
    )


def _generate(path: Path, bags: int, size: int) -> Path:
    values = np.random.default_rng(0).normal(size=(bags, size, 20)).round(3)
    values[::2, 0, :5] += 2
    io.write(Dataset.from_arrays(list(values), [1 - bag % 2 for bag in range(bags)]), path)
    return path


def _longest_pause(window: Window, act: Callable[[], object]) -> float:
    """The longest gap between the ticks of a quick timer, until all that `act` starts has ended."""
    ticks = [perf_counter()]
    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(perf_counter()))
    timer.start()
    act()
    settle(window, _PATIENCE)
    timer.stop()
    return float(np.diff([*ticks, perf_counter()]).max())


def _pick(choice: Choice, position: int) -> None:
    choice.setCurrentIndex(position)
    choice.activated.emit(position)


def _figure_actions(window: Window, path: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    space = window.workspace
    assert space
    settings = Settings(
        "aMILLDM,pMILLDM,aMILGDM,pMILGDM", "ib1,nb,j48,svm", repeats=1, folds=3, pool_sweep=True
    )
    _generate(path, 100, 5)
    yield "Open 100 bags", lambda: window.open([path])
    space.session.set_settings(settings, False, "")
    yield "Run 16 methods, and show their heat map", space.session.run
    overview = space.results.overview
    yield (
        "Click the legend",
        lambda: overview.roc.canvas.clicked.emit(next(iter(overview.roc.canvas.rendering.targets))),
    )
    yield "Tick a row", lambda: overview.table.cells.tick_wanted.emit("pMILGDM + nb")
    yield "Open the dialog that saves a figure", overview.roc.save
    dialog = window.findChild(FigureDialog)
    yield "Preview two columns", dialog.sizes["two columns"].click
    figure = path.with_suffix(".pdf")
    with patch.object(dialogs, "file_to_save", return_value=figure):
        yield "Save it as PDF", dialog.save_button.click


def _actions(window: Window, large: Path, many: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    yield "Load the libraries behind the welcome screen", lambda: None
    space = window.workspace
    assert space
    yield from _figure_actions(window, large.with_name("small.arff"))
    window.go(Step.DATA)
    yield "Open 100,000 bags", lambda: window.open([many])
    yield "List them", lambda: space.data.tabs.setCurrentIndex(1)
    descending = Qt.SortOrder.DescendingOrder
    yield "Sort them", lambda: space.data.browser.bags.header.setSortIndicator(0, descending)
    features = space.data.features
    yield "Plot a feature and a pair", lambda: space.data.tabs.setCurrentWidget(features)
    yield "Choose another feature", lambda: _pick(features.across, 5)
    yield "Open 3,000 bags of 12 instances", lambda: window.open([large])
    yield "Show the Experiment step", lambda: window.go(Step.EXPERIMENT)
    yield "Show the baselines", space.experiment.baselines_button.click
    settings = Settings("aMILLDM,pMILGDM,MILMR,MInD", repeats=1, folds=5, pool_sweep=True)
    space.session.set_settings(settings, False, "")
    yield "Run four methods on them, and show the results", space.session.run
    space.results.methods.activated.emit(0)
    for position, name in list(enumerate(space.results.views))[1:]:
        yield f"Show the {name} tab", lambda at=position: space.results.tabs.setCurrentIndex(at)
    opened = space.session.files[0]
    yield "Set the two words", lambda: space.session.set_words(opened, "patient", "cell")
    space.session.runs *= 10
    yield "Name ten runs", space.session.runs_changed.emit
    yield "Compare them", space.results.compare_runs
    for dialog in window.findChildren(QDialog):
        dialog.close()
    yield "Train a model", space.results.use_method
    yield "Label 100,000 bags", lambda: space.predict.predict([many])
    yield "Sort them by score", lambda: space.predict.bags.header.setSortIndicator(2, descending)


def _cancelling(window: Window) -> Iterator[list[str]]:
    assert window.workspace
    session = window.workspace.session
    for entry in catalog.methods():
        session.set_settings(Settings(entry.name, repeats=100), False, "")
        session.run()
        due = perf_counter() + 1.5
        wait_until(lambda due=due: perf_counter() > due)
        was_running, start = session.is_running, perf_counter()
        window.activity.cancel()
        wait_until(lambda: not session.is_running, _PATIENCE)
        taken = f"{(perf_counter() - start) * 1000:.0f} ms"
        yield [entry.name, taken if was_running else "had ended"]
        settle(window)


def main() -> None:
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with TemporaryDirectory() as folder:
        os.environ["MILDM_HOME"] = folder
        _starting()
        large = _generate(Path(folder, "large.arff"), 3000, 12)
        many = _generate(Path(folder, "many.arff"), 100_000, 1)
        application()
        window = new_window()
        print_table(
            ["Action", "Longest pause (target: 100 ms)"],
            (
                [name, f"{_longest_pause(window, act) * 1000:.0f} ms"]
                for name, act in _actions(window, large, many)
            ),
        )
        print_table(["Method", "Time for Cancel to act (target: 1 s)"], _cancelling(window))
        window.tasks.shut_down()


if __name__ == "__main__":
    main()
