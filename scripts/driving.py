"""Driving the window from code, for the screenshots, the benchmark and the tests."""

from collections.abc import Callable
from time import monotonic

from PySide6.QtCore import QCoreApplication, QEventLoop, QTimer

from mildm_gui.window import Window

_LOADING_SECONDS = 30


def new_window() -> Window:
    """Shown at 1280 × 720, whatever the size of the screen."""
    window = Window()
    window.showNormal()
    window.resize(1280, 720)
    return window


def wait_until(condition: Callable[[], object], seconds: float = 60) -> None:
    """Run a real event loop, which unlike polling leaves workers free to run."""
    loop, timer, deadline = QEventLoop(), QTimer(interval=5), monotonic() + seconds
    timer.timeout.connect(lambda: (condition() or monotonic() > deadline) and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()
    if monotonic() > deadline:
        raise TimeoutError(f"Still waiting after {seconds} seconds.")


def settle(window: Window, seconds: float = 60) -> None:
    """Wait until the libraries have loaded, all work has ended and every plot is drawn."""
    wait_until(lambda: window.workspace, _LOADING_SECONDS)

    from mildm_gui.widgets.plot import Plot

    plots = window.findChildren(Plot)
    wait_until(lambda: not (window.tasks.running or any(p.is_due() for p in plots)), seconds)
    QCoreApplication.processEvents()  # lays out what has just arrived
