"""What the window remembers between starts, and where."""

import json
import os
from pathlib import Path
from typing import Any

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


def _parts() -> dict[str, dict[str, Any]]:
    parts: dict[str, dict[str, Any]] = json.loads(str(store().value("parts", "{}")))
    return parts


def parts_of(path: Path) -> dict[str, Any]:
    """What was opened with a recent path, as fields of `ReadOptions`."""
    return _parts().get(str(path), {})


def remember_file(path: Path, **parts: Any) -> None:
    """`parts` say which of a folder's files were opened, and with which sheet of labels."""
    newest_first = dict.fromkeys([path.absolute(), *recent_files()])
    names = [str(each) for each in newest_first][:_MOST_RECENT]
    known = _parts() | {names[0]: parts}
    store().setValue("recent", names)
    store().setValue("parts", json.dumps({name: known.get(name, {}) for name in names}))


def forget_files() -> None:
    store().remove("recent")
    store().remove("parts")
