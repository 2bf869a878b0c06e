"""Choosing a workbook's main sheet, and reading sheets as tables."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from dataclasses import replace
from datetime import date, time, timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple

from mildm_core.io import limits
from mildm_core.io.formats.workbook.scanning import DAMAGED, Scan
from mildm_core.io.questions import ChoiceNeeded, Question, which
from mildm_core.io.request import Request, shown
from mildm_core.io.tables.grid import Grid, Row, sample_size
from mildm_core.io.tables.table import Content, Table
from mildm_core.progress import checkpoint, note, step
from mildm_core.support.errors import DataError
from mildm_core.support.wording import folded, name_some

_STANDS_OUT = 1.5
"""A sheet with this many times the rows of every other is likely the one of instances."""


def _cancellable(work: Callable[[], Any]) -> Any:
    """Run one long library call on a thread that is left to finish alone after Cancel."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # a Rust panic is no Exception
            future.set_exception(error)

    thread = Thread(target=run, name="mildm-workbook", daemon=True)
    thread.start()
    while not wait([future], timeout=0.05).done:
        checkpoint()
    thread.join()
    if error := future.exception():
        raise DataError(DAMAGED) from error
    return future.result()


class _Size(NamedTuple):
    height: int
    width: int


class _Workbook:
    """Measures the visible sheets and the chosen one, and holds only the tallest in memory."""

    def __init__(self, request: Request, scan: Scan) -> None:
        from python_calamine import SheetTypeEnum, SheetVisibleEnum

        self._request, self._scan = request, scan
        self._held: dict[str, Any] = {}
        self.tables: dict[str, _Size] = {}
        book = _cancellable(self._open)
        sheets = [own for own in book.sheets_metadata if own.typ == SheetTypeEnum.WorkSheet]
        self.visible = [own.name for own in sheets if own.visible == SheetVisibleEnum.Visible]
        self.chosen = _chosen(request.options.sheet, [own.name for own in sheets])
        for name in dict.fromkeys(filter(None, [self.chosen, *self.visible])):
            try:
                self._measure(name, self._load(book, name))
            except DataError:
                if self.chosen in (None, name):  # a damaged sheet need not stop the chosen one
                    raise
        book.close()

    def _open(self) -> Any:
        from python_calamine import CalamineWorkbook

        if self._request.suffix == self._scan.suffix:  # by which the library picks its reader
            return CalamineWorkbook.from_path(self._request.path)
        with self._request.path.open("rb") as file:
            return CalamineWorkbook.from_filelike(file)

    def _load(self, book: Any, name: str) -> Any:
        merged = self._scan.has_merged
        return _cancellable(partial(book.get_sheet_by_name, name, load_merged_cells=merged))

    def _measure(self, name: str, sheet: Any) -> None:
        if sheet.height > 1 and sheet.width > 1:
            is_tallest = all(sheet.height > size.height for size in self.tables.values())
            if is_tallest and self.chosen in (None, name):
                self._held = {name: sheet}
            self.tables[name] = _Size(sheet.height, sheet.width)

    def table(self, name: str, request: Request) -> Table:
        if (sheet := self._held.pop(name, None)) is None:
            book = _cancellable(self._open)
            sheet = self._load(book, name)
            book.close()
        return _table(sheet, request, self._scan.has_merged)


def _chosen(wanted: str | None, names: list[str]) -> str | None:
    if wanted is None:
        return None
    for name in names:
        if folded(name) == folded(wanted):
            return name
    raise DataError(f"There is no sheet {shown(wanted)}. The sheets are {name_some(names)}.")


def _main_sheet(book: _Workbook, as_text: bool) -> tuple[str, Question | None]:
    """The sheet to read, and the question to ask unless the others turn out to hold labels."""
    tables = book.tables
    if not tables or book.chosen not in (None, *tables):
        raise DataError("It has no sheet with a table. Each row should be one instance.")
    if book.chosen or as_text:
        return book.chosen or next(iter(tables)), None
    # Two columns are more likely a legend.
    likely = [name for name, size in tables.items() if size.width > 2] or list(tables)
    if len(likely) == 1:
        if len(book.visible) > 1:
            note(f"Of the workbook's sheets, {likely[0]} was read.")
        return likely[0], None
    question = which("Which sheet holds the bags?", "sheet", book.visible)
    tallest, second, *_ = sorted(tables, key=lambda name: -tables[name].height)
    if tables[tallest].height < _STANDS_OUT * tables[second].height:
        raise ChoiceNeeded(question)
    return tallest, question


def _cell(value: Any) -> str | float:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int):
        return float(value)
    if isinstance(value, date | time):
        return value.isoformat()
    return value.total_seconds() if isinstance(value, timedelta) else value


def _rows(sheet: Any) -> Iterator[Row]:
    for number, row in enumerate(sheet.iter_rows(), 1):
        yield number, row if set(map(type, row)) <= {str, float} else list(map(_cell, row))


def _merged_downwards(rows: Iterator[Row], sheet: Any) -> Iterator[Row]:
    """Give each row the values of the merged cells that reach down into it."""
    starting: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        # The library's rows start at the sheet's top, but at its first column in use.
        starting.setdefault(top + 1, []).append((left - sheet.start[1], bottom + 1))
    reaching: dict[int, tuple[Any, int]] = {}
    for number, row in rows:
        reaching = {column: held for column, held in reaching.items() if held[1] >= number}
        if any(cell != "" for cell in row):
            for column, (value, _) in reaching.items():
                row[column] = value
        for column, last in starting.get(number, ()):
            if 0 <= column < len(row):
                reaching[column] = row[column], last
        yield number, row


def _table(sheet: Any, request: Request, has_merged: bool) -> Table:
    rows = _rows(sheet)
    if has_merged:
        rows = _merged_downwards(rows, sheet)
    filled = (row for row in rows if row[1].count("") < len(row[1]))
    sample = list(islice(filled, max(60, sample_size(sheet.width))))
    grid = Grid(sample, request, unit="Row", usual_decimal=".")
    while block := list(islice(rows, 1 + limits.BLOCK // 8 // sheet.width)):
        checkpoint(min(1, block[0][0] / sheet.height))
        grid.add(block)
        if request.head_only:
            break
    return grid.table()


def read_workbook(request: Request, scan: Callable[[Path], Scan]) -> Content:
    with step(0, 4):
        scanned = scan(request.path)
    with step(1, 4):
        book = _Workbook(request, scanned)
    main, question = _main_sheet(book, request.as_text)
    try:
        with step(3, 4):
            table = book.table(main, request)
    except DataError as error:
        if question:
            raise ChoiceNeeded(question) from error
        raise
    # Even a preview needs all the labels, since its bags may come last among them.
    of_labels = replace(request, as_text=True, head_only=False)
    others = {name: partial(book.table, name, of_labels) for name in book.tables if name != main}
    return Content(table, sheets=others, sheet_name=main, which_sheet=question)
