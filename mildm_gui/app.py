"""Starting the program: `mildm-gui [FILE or FOLDER...]`."""

from __future__ import annotations

import os
import signal
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mildm_core import __version__
from mildm_core.support.atomic import clean_up_if_terminated
from mildm_gui.system import NO_DISPLAY, obstacle

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_SWITCH_SECONDS = 0.0002
"""How long the interface waits for a worker to let it run. A repaint waits hundreds of times."""


def application() -> QApplication:
    """The one QApplication, with our name, icon and theme."""
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from mildm_gui import theme

    def leave_if_fatal(kind: QtMsgType, _context: object, message: str) -> None:
        print(message, file=sys.stderr)
        if kind == QtMsgType.QtFatalMsg:  # such as a display that is named but does not answer
            print(NO_DISPLAY, file=sys.stderr, flush=True)
            os._exit(2)

    app = QApplication.instance()
    if not isinstance(app, QApplication):
        previous = qInstallMessageHandler(leave_if_fatal)
        app = QApplication(["mildm-gui"])
        qInstallMessageHandler(previous)
    app.setApplicationName("MILDM")
    app.setApplicationVersion(__version__)
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(theme.resource("icon.svg")))
    theme.apply()
    sys.setswitchinterval(_SWITCH_SECONDS)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    parser = ArgumentParser(prog="mildm-gui", description="Open the MILDM window.")
    parser.add_argument(
        "files", nargs="*", type=Path, help="data files or folders, a model or a project"
    )
    parser.add_argument("--version", action="version", version=f"MILDM {__version__}")
    files = parser.parse_args(arguments).files
    if why := obstacle():
        print(why, file=sys.stderr)
        return 2
    app = application()

    from mildm_gui.faults import FaultHandler
    from mildm_gui.window import Window

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C in the terminal is no fault to report
    clean_up_if_terminated()
    window = Window()
    sys.excepthook = FaultHandler(window)
    window.show()
    if files:
        window.open(files)
    return app.exec()


if __name__ == "__main__":
    sys.exit(main())
