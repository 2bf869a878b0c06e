"""Asking for a file, or for a decision."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from mildm_gui import preferences

_FORMATS = {
    ".arff": "Weka ARFF",
    ".arff.gz": "Compressed Weka ARFF",
    ".csv": "Comma-separated table",
    ".tsv": "Tab-separated table",
    ".xlsx": "Excel workbook",
    ".html": "Web page",
    ".pdf": "PDF",
    ".tex": "LaTeX tables",
    ".png": "PNG picture",
    ".svg": "SVG drawing",
}


def _chosen(dialog: QFileDialog) -> list[Path]:
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    if paths:
        preferences.store().setValue("folder", str(paths[0].parent))
    return paths


def _file_dialog(parent: QWidget, title: str) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(preferences.store().value("folder", Path.home())))
    dialog.resize(820, 500)
    return dialog


def files_to_open(
    parent: QWidget, title: str, kinds: Mapping[str, Sequence[str]], several: bool = False
) -> list[Path]:
    """`kinds` gives the suffixes of each named kind of file. Empty if the user cancels."""
    dialog = _file_dialog(parent, title)
    dialog.setFileMode(dialog.FileMode.ExistingFiles if several else dialog.FileMode.ExistingFile)
    filters = [f"{kind} (*{' *'.join(suffixes)})" for kind, suffixes in kinds.items()]
    dialog.setNameFilters([*filters, "All files (*)"])
    dialog.setOption(dialog.Option.HideNameFilterDetails)
    return _chosen(dialog)


def folder_to_open(parent: QWidget, title: str) -> list[Path]:
    """The one folder, or nothing if the user cancels."""
    dialog = _file_dialog(parent, title)
    dialog.setFileMode(dialog.FileMode.Directory)
    return _chosen(dialog)


def file_to_save(parent: QWidget, title: str, stem: str, suffixes: Sequence[str]) -> Path | None:
    """A name typed without a suffix gets that of the chosen format."""
    dialog = _file_dialog(parent, title)
    dialog.setAcceptMode(dialog.AcceptMode.AcceptSave)
    filters = {f"{_FORMATS.get(suffix, 'MILDM file')} (*{suffix})": suffix for suffix in suffixes}
    dialog.setNameFilters(list(filters))
    dialog.setDefaultSuffix(suffixes[0])
    dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(filters[name]))
    safe_stem = "".join(mark if mark.isalnum() or mark in " -_+" else "_" for mark in stem)
    dialog.selectFile(safe_stem + suffixes[0])
    path = next(iter(_chosen(dialog)), None)
    if path is None or path.name.lower().endswith(tuple(suffixes)):
        return path
    # Qt takes the end of a name such as "trial 1.5" for a suffix, and adds none.
    path = path.with_name(f"{path.name}.{dialog.defaultSuffix()}")
    if path.exists() and not ask(parent, f"{path.name} exists already. Replace it?", "Replace"):
        return None
    return path


def ask(parent: QWidget, question: str, accept: str, discard: str = "") -> str:
    """The text of the button that was pressed; "" for Cancel."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "MILDM", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(box.addButton(accept, box.ButtonRole.AcceptRole))
    if discard:
        box.addButton(discard, box.ButtonRole.DestructiveRole)
    box.addButton(box.StandardButton.Cancel)
    box.exec()
    box.deleteLater()
    roles = {box.ButtonRole.AcceptRole: accept, box.ButtonRole.DestructiveRole: discard}
    return roles.get(box.buttonRole(box.clickedButton()), "")
