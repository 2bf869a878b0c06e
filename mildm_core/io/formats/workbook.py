"""Reading an xlsx workbook."""

import re
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from datetime import date, time, timedelta
from functools import partial
from itertools import islice
from threading import Thread
from typing import Any

from mildm_core.io import limits
from mildm_core.io.formats.candidate import Candidate, Parse
from mildm_core.io.questions import ChoiceNeeded, which
from mildm_core.io.request import Request, shown
from mildm_core.io.tables.grid import Grid, Row, sample_size
from mildm_core.io.tables.table import Content
from mildm_core.io.tables.text import check_unpacked
from mildm_core.progress import checkpoint, note, step
from mildm_core.support.errors import DataError
from mildm_core.support.wording import folded, name_some

# A cell that is only formatted closes its own tag, and does not count.
_FILLED_CELL = re.compile(rb'r="([A-Z]+)(\d{1,9})"[^>/]*>')
_ZIP_SIGNATURE = b"PK\x03\x04"
_OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_DAMAGED = "It is not an xlsx workbook, or it is damaged. Save it again as .xlsx or CSV."


def claim(file: Candidate) -> Parse | None:
    if file.signature.startswith(_OLD_OFFICE_SIGNATURE):
        raise DataError("It is an old or password-protected Office file. Save it as .xlsx or CSV.")
    if file.signature.startswith(_ZIP_SIGNATURE):
        return partial(read_workbook, file.request)
    return None


def _scan(request: Request) -> bool:
    """Refuse a sheet whose corner is too far out, since the library fills the whole rectangle.

    Returns whether any cells are merged, which takes the library a second pass to find out.
    """
    has_merged = False
    with zipfile.ZipFile(request.path) as archive:
        members = archive.infolist()
        total, done = sum(member.file_size for member in members), 0
        check_unpacked(total, request.path.stat().st_size)
        if not any(member.filename.lower().endswith("workbook.xml") for member in members):
            raise DataError(_DAMAGED)
        for member in members:
            rows, columns, tail = 0, 0, b""
            with archive.open(member) as part:
                while chunk := part.read(limits.BLOCK):
                    done += len(chunk)
                    checkpoint(done / total)
                    if "sheets/" not in member.filename:
                        continue
                    if found := _FILLED_CELL.findall(tail + chunk):
                        letters, numbers = map(set, zip(*found, strict=True))
                        rows = max(rows, *map(int, numbers))
                        columns = max(columns, *map(_column_number, letters))
                    has_merged |= b"mergeCell " in tail + chunk
                    tail = chunk[-200:]
            if rows * columns > limits.WORKBOOK_CELLS:
                raise DataError(
                    f"A sheet spans {rows:,} rows and {columns:,} columns, past the limit of "
                    f"{limits.WORKBOOK_CELLS:,} cells. Delete any stray cell, or save it as CSV."
                )
    return has_merged


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[:8][::-1]))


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
        raise DataError(_DAMAGED) from error
    return future.result()


def _sheet(request: Request, has_merged: bool) -> Any:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    def open_book() -> Any:
        if request.suffix == ".xlsx":
            return CalamineWorkbook.from_path(request.path)
        with request.path.open("rb") as file:
            return CalamineWorkbook.from_filelike(file)

    book = _cancellable(open_book)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if (wanted := request.options.sheet) is not None:
        names = [sheet.name for sheet in sheets if folded(sheet.name) == folded(wanted)]
        if not names:
            listed = name_some([sheet.name for sheet in sheets])
            raise DataError(f"There is no sheet {shown(wanted)}. The sheets are {listed}.")
    tables = {}
    for name in names:
        sheet = _cancellable(partial(book.get_sheet_by_name, name, load_merged_cells=has_merged))
        if sheet.height > 1 and sheet.width > 1:
            tables[name] = sheet
        if len(tables) > 1 and (wide := {n: s for n, s in tables.items() if s.width > 2}):
            tables = wide  # two columns are more likely a legend
        if len(tables) > 1:
            raise ChoiceNeeded(which("Which sheet holds the bags?", "sheet", names))
    book.close()
    if not tables:
        raise DataError("It has no sheet with a table. Each row should be one instance.")
    name, sheet = tables.popitem()
    if len(names) > 1:
        note(f"Of the workbook's sheets, {name} was read.")
    return sheet


def _cell(value: Any) -> str | float:
    if isinstance(value, bool):
        return str(value).upper()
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


def read_workbook(request: Request) -> Content:
    try:
        with step(0, 4):
            has_merged = _scan(request)
    except (zipfile.BadZipFile, NotImplementedError, RuntimeError, UnicodeError) as error:
        raise DataError(_DAMAGED) from error
    with step(1, 4):
        sheet = _sheet(request, has_merged)
    rows = _rows(sheet)
    if has_merged:
        rows = _merged_downwards(rows, sheet)
    filled = (row for row in rows if row[1].count("") < len(row[1]))
    sample = list(islice(filled, max(60, sample_size(sheet.width))))
    grid = Grid(sample, request, unit="Row", usual_decimal=".")
    while block := list(islice(rows, 1 + limits.BLOCK // 8 // sheet.width)):
        checkpoint(0.75 + 0.25 * min(1, block[0][0] / sheet.height))
        grid.add(block)
        if request.head_only:
            break
    return Content(grid.table())
