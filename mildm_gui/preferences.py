"""What the window remembers between starts, and where."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

_MOST_RECENT = 8


def folder() -> Path:
    """Holds the preferences, the log and unsaved work. MILDM_HOME moves it."""
    usual = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    return Path(os.environ.get("MILDM_HOME") or usual)


def store() -> QSettings:
    return QSettings(str(folder() / "preferences.ini"), QSettings.Format.IniFormat)


def recent_files() -> list[Path]:
    names: list[str] = store().value("recent", [], list)  # type: ignore[assignment]
    return [Path(name) for name in names]


def remember_file(path: Path) -> None:
    newest_first = dict.fromkeys([path.absolute(), *recent_files()])
    store().setValue("recent", [str(each) for each in newest_first][:_MOST_RECENT])


def forget_files() -> None:
    store().remove("recent")
