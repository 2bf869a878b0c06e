"""Checking a workbook before the library opens it.

The library fills the whole rectangle up to a sheet's furthest cell, and ends the process if there
is no memory for that.
"""

import re
import struct
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat

from mildm_core.io import limits
from mildm_core.io.formats.workbook.compound import CompoundFile
from mildm_core.io.tables.text import check_unpacked
from mildm_core.progress import checkpoint
from mildm_core.support.errors import DataError

DAMAGED = "It is not a workbook, or it is damaged. Save it again as .xlsx or CSV."
_PROTECTED = "It is protected by a password. Save a copy without one."
_OTHER_KIND = "It is not an xlsx, xls or ods workbook. Save its table as .xlsx or CSV."

# A cell that is only formatted closes its own tag, and does not count.
_FILLED_CELL = re.compile(rb'r="([A-Z]+)(\d{1,9})"[^>/]*>')

# The records of [MS-XLS]. Those of filled cells start with the row and the column.
_START, _PASSWORD, _RUN_OF_NUMBERS = 0x809, 0x2F, 0xBD
_CELL_RECORDS = {0x6, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E, _RUN_OF_NUMBERS}
_XLS_COLUMNS = 256


class Scan(NamedTuple):
    """The suffix of the workbook's real format, and whether the library has merged cells to give.

    In xlsx, those take it a second pass. It gives none for ods.
    """

    suffix: str
    has_merged: bool


def _check_span(rows: int, columns: int) -> None:
    if rows * columns > limits.WORKBOOK_CELLS:
        raise DataError(
            f"A sheet spans {rows:,} rows and {columns:,} columns, past the limit of "
            f"{limits.WORKBOOK_CELLS:,} cells. Delete any stray cell, or save it as CSV."
        )


def _check_all_sheets(cells: int) -> None:
    """For xls and ods, of which the library loads every sheet at once."""
    if cells > limits.WORKBOOK_CELLS:
        raise DataError(
            f"Its sheets together span more than the limit of {limits.WORKBOOK_CELLS:,} cells. "
            "Delete any stray cell, or save the sheet of bags as CSV."
        )


def scan_zip(path: Path) -> Scan:
    try:
        with zipfile.ZipFile(path) as archive:
            size, names = path.stat().st_size, archive.namelist()
            check_unpacked(sum(member.file_size for member in archive.infolist()), size)
            if "mimetype" in names:
                return _scan_ods(archive, size)
            if any(name.lower().endswith("workbook.xml") for name in names):
                return _scan_xlsx(archive)
    except DataError:
        raise
    except (zipfile.BadZipFile, RuntimeError, ValueError, LookupError, expat.ExpatError) as error:
        raise DataError(DAMAGED) from error
    raise DataError(_OTHER_KIND)


def _chunks(archive: zipfile.ZipFile, member: zipfile.ZipInfo | str) -> Iterator[bytes]:
    with archive.open(member) as part:
        while chunk := part.read(limits.BLOCK):
            yield chunk


def _scan_xlsx(archive: zipfile.ZipFile) -> Scan:
    has_merged, members = False, archive.infolist()
    total, done = sum(member.file_size for member in members), 0
    for member in members:
        rows, columns, tail = 0, 0, b""
        for chunk in _chunks(archive, member):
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
        _check_span(rows, columns)
    return Scan(".xlsx", has_merged)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[:8][::-1]))


class _OdsExtent:
    """Measures content.xml, where a count repeats a row, a cell or a space.

    Programs pad a sheet with a million empty rows, which cost nothing unless a filled one follows.
    """

    def __init__(self, packed: int) -> None:
        self._packed = packed
        self._earlier_cells = self._characters = 0
        self._row = self._column = self._rows = self._columns = 0
        self._row_copies = self._copies = 1

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        def count(name: str) -> int:
            return max(1, int(attributes.get(name, 1)))

        if tag == "table:table":
            self._earlier_cells += self._rows * self._columns
            self._row = self._rows = self._columns = 0
        elif tag == "table:table-row":
            self._row_copies = count("table:number-rows-repeated")
            self._row, self._column = self._row + self._row_copies, 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            copies = count("table:number-columns-repeated")
            self._column, self._copies = self._column + copies, copies * self._row_copies
            if any("value" in name or "formula" in name for name in attributes):
                self._rows, self._columns = self._row, max(self._columns, self._column)
                _check_span(self._rows, self._columns)
                _check_all_sheets(self._earlier_cells + self._rows * self._columns)
                self._add(len(attributes.get("office:string-value", "")))
                self._add(len(attributes.get("table:formula", "")))
        elif tag == "text:s":
            self._add(count("text:c"))

    def text(self, text: str) -> None:
        if not text.isspace():  # which may only indent the tags
            self._add(len(text))

    def _add(self, characters: int) -> None:
        self._characters += characters * self._copies
        check_unpacked(self._characters, self._packed)


def _scan_ods(archive: zipfile.ZipFile, packed: int) -> Scan:
    if b"opendocument.spreadsheet" not in archive.read("mimetype"):
        raise DataError(_OTHER_KIND)
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise DataError(_PROTECTED)
    extent, parser = _OdsExtent(packed), expat.ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = extent.start, extent.text
    content, done = archive.getinfo("content.xml"), 0
    for chunk in _chunks(archive, content):
        done += len(chunk)
        checkpoint(done / content.file_size)
        parser.Parse(chunk)
    parser.Parse(b"", True)
    return Scan(".ods", has_merged=False)


def scan_xls(path: Path) -> Scan:
    try:
        file = CompoundFile(path.read_bytes())
        if "EncryptedPackage" in file.places:  # an xlsx with a password
            raise DataError(_PROTECTED)
        name = next((name for name in ("Workbook", "Book") if name in file.places), None)
        if name is None:
            raise DataError(_OTHER_KIND)
        _check_records(file.stream(name))
    except (EOFError, struct.error) as error:
        raise DataError(DAMAGED) from error
    return Scan(".xls", has_merged=True)


def _check_records(stream: bytes) -> None:
    position = earlier_cells = rows = columns = 0
    while position + 4 <= len(stream):
        kind, length = struct.unpack_from("<HH", stream, position)
        position += 4
        if kind == _PASSWORD:
            raise DataError(_PROTECTED)
        if kind == _START:
            earlier_cells, rows, columns = earlier_cells + rows * columns, 0, 0
        elif kind in _CELL_RECORDS:
            row, column = struct.unpack_from("<HH", stream, position)
            if kind == _RUN_OF_NUMBERS:  # six bytes for each
                column += length // 6 - 2
            if column >= _XLS_COLUMNS:
                raise EOFError
            if row >= rows:
                checkpoint(position / len(stream))
            rows, columns = max(rows, row + 1), max(columns, column + 1)
            _check_all_sheets(earlier_cells + rows * columns)
        position += length
