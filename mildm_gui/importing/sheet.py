"""Choosing the sheet of labels, and which earlier choices outlast that."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mildm_core import io
from mildm_core.data.source import ReadOptions
from mildm_core.io import SHEET_SUFFIXES
from mildm_gui import dialogs
from mildm_gui.widgets.basics import Choice


def choose_sheet(parent: QWidget) -> str | None:
    paths = dialogs.files_to_open(parent, "Choose the sheet", {"Tables": SHEET_SUFFIXES})
    return str(paths[0]) if paths else None


def for_new_labels(options: ReadOptions) -> ReadOptions:
    """Without the choices about classes, since other labels have other classes."""
    return replace(options, positive=None, task=None, cut_at=None, rename_class=())


def with_sheet(
    path: Path, options: ReadOptions, sheet: str | None, hints: Mapping[str, Any]
) -> ReadOptions:
    """On a worker: the options with another sheet, less the columns that only the old one had."""
    bare = replace(
        for_new_labels(options),
        labels=sheet,
        labels_sheet=None,
        join=None,
        label_column=None,
        group_column=None,
        ignore=(),
        keep=(),
    )
    if not (options.ignore or options.keep or options.group_column):
        return bare
    columns = io.preview(path, bare, **hints).columns
    return replace(
        bare,
        group_column=options.group_column if options.group_column in columns else None,
        ignore=tuple(name for name in options.ignore if name in columns),
        keep=tuple(name for name in options.keep if name in columns),
    )


class SheetChoice(Choice):
    """`chosen` gives a value for `ReadOptions.labels`."""

    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__("Sheet of labels")
        self._sheet: str | None = None
        self.activated.connect(self._activated)

    def show_sheet(self, sheet: str | None, found: str | None = None) -> None:
        """`found` is the name of the sheet that was joined."""
        self._sheet = sheet
        self._values = [None, "", sheet] if sheet else [None, ""]
        automatic = f"Automatic: {found}" if found and sheet is None else "Automatic"
        names = [automatic, "No sheet", *([Path(sheet).name] if sheet else [])]
        self.offer([*names, "Choose a file…"], self._values.index(sheet))

    def _activated(self, position: int) -> None:
        if position < len(self._values):
            sheet = self._values[position]
        else:
            sheet = choose_sheet(self) or self._sheet
        if sheet == self._sheet:
            self.setCurrentIndex(self._values.index(sheet))
        else:
            self.show_sheet(sheet)
            self.chosen.emit(sheet)
