"""Writing result tables, in which text stays text and numbers keep their full precision."""

import csv
import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import isfinite, isnan
from pathlib import Path
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile, TemporaryDirectory
from types import SimpleNamespace
from typing import Any, BinaryIO

import numpy as np

from mildm_core.io.formats.arff.syntax import ESCAPES
from mildm_core.io.tables import cells
from mildm_core.progress import checkpoint
from mildm_core.support.atomic import writing
from mildm_core.support.errors import DataError
from mildm_core.support.frames import is_missing

Rows = Iterable[Sequence[Any]]
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".arff")

_SIGNED_NUMBER = re.compile(r"[-+](?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)?", re.A)
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767
_SPOOLED_BYTES = 64 << 20
_FORCE_QUOTES = " \ue000"


def _plain(rows: Rows) -> Iterator[list[Any]]:
    """Rows of str, int, float and None."""
    for number, row in enumerate(rows):
        if number % 128 == 0:
            checkpoint()
        values = row.tolist() if isinstance(row, np.ndarray) else row
        yield [
            value if type(value) is float and not isnan(value) else _cell(value) for value in values
        ]


def _cell(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if is_missing(value):
        return None
    return value if type(value) in (int, float) or isinstance(value, str) else str(value)


class Marked(str):
    """Text that already starts with the apostrophe that keeps it text."""


def guarded(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    is_formula = text.lstrip().startswith(tuple("=+-@")) and not _SIGNED_NUMBER.fullmatch(text)
    needs_mark = is_formula or text.startswith(("\t", "\r", cells.VERBATIM))
    return cells.marked(text) if needs_mark and not isinstance(text, Marked) else text


def _lines(header: Sequence[str], rows: Rows, separator: str) -> Iterator[str]:
    # With its usual line end, the writer quotes both kinds of line break. It returns the line.
    writer = csv.writer(SimpleNamespace(write=str), delimiter=separator)
    for part in ([header], rows):
        for row in _plain(part):
            texts = [guarded(value) if isinstance(value, str) else value for value in row]
            yield writer.writerow(texts)[:-2] + "\n"


def tsv_text(header: Sequence[str], rows: Rows) -> str:
    """A table for the clipboard."""
    return "".join(_lines(header, rows, "\t"))


def encoded(lines: Iterable[str]) -> Iterator[bytes]:
    return (line.encode("utf-8", "replace") for line in lines)


def write_table(
    path: str | os.PathLike[str],
    header: Sequence[str],
    rows: Rows,
    *,
    nominal: Mapping[str, Sequence[str]] | None = None,
) -> None:
    """Write a table as .csv, .tsv, .xlsx or flat .arff. None and NaN are missing values.

    `nominal` gives, by column name, the values that ARFF is to declare.
    """
    target = Path(path)
    suffix = checked_suffix(target, TABLE_SUFFIXES)
    if suffix == ".xlsx":
        write_sheets(path, {target.stem: (header, rows)})
        return
    with writing(path) as file:
        if suffix == ".arff":
            lines = _arff_lines(target.stem, header, list(_plain(rows)), nominal or {})
            file.writelines(encoded(lines))
        else:
            _write_for_excel(file, _lines(header, rows, "," if suffix == ".csv" else "\t"))


def _write_for_excel(file: BinaryIO, lines: Iterable[str]) -> None:
    """Excel takes text for UTF-8 only after a byte-order mark. ASCII needs none, and gets none,
    since other programs may take the mark for a part of the first heading."""
    is_ascii = True
    with SpooledTemporaryFile(_SPOOLED_BYTES) as body:
        for line in encoded(lines):
            is_ascii &= line.isascii()
            body.write(line)
        file.write(b"" if is_ascii else BOM_UTF8)
        body.seek(0)
        copyfileobj(body, file)


def checked_suffix(path: Path, suffixes: Sequence[str]) -> str:
    for suffix in suffixes:
        if path.name.lower().endswith(suffix):
            return suffix
    raise DataError(f"Cannot write {path.name}. End its name with {' or '.join(suffixes)}.")


def _arff_lines(
    name: str, header: Sequence[str], rows: list[list[Any]], nominal: Mapping[str, Sequence[str]]
) -> Iterator[str]:
    try:
        from arff import ArffEncoder
    except Exception as error:  # whatever another module of that name does on import
        raise DataError(
            "Cannot write ARFF, because another module called arff hides the liac-arff package. "
            "Remove or rename that module, or save as CSV."
        ) from error

    # liac-arff quotes text only if it holds a space or a few other marks, which is not enough
    # for ?, braces and empty text, and it never escapes names. So a space goes in and comes out.
    def value(text: Any) -> Any:
        return text + _FORCE_QUOTES if isinstance(text, str) and not text.isalnum() else text

    def label(text: str) -> str:
        return text if text.isidentifier() else text.translate(ESCAPES) + _FORCE_QUOTES

    attributes: list[tuple[str, Any]] = []
    for position, column in enumerate(_distinct(header)):
        if values := nominal.get(header[position]):
            kind: Any = [value(str(text)) for text in values]
        else:
            is_text = any(isinstance(row[position], str) for row in rows)
            kind = "STRING" if is_text else "NUMERIC"
        attributes.append((label(column), kind))
    data = [[value(cell) for cell in row] for row in _plain(rows)]
    table = {"relation": label(name), "attributes": attributes, "data": data}
    return (line.replace(_FORCE_QUOTES, "") + "\n" for line in ArffEncoder().iter_encode(table))


def _distinct(names: Iterable[str], longest: int | None = None) -> list[str]:
    """Number the repeats of a name."""
    found: dict[str, str] = {}
    for name in names:
        candidate, copy = name[:longest], 1
        while candidate.casefold() in found:
            copy += 1
            candidate = f"{name[: longest and longest - 6]} ({copy})"
        found[candidate.casefold()] = candidate
    return list(found.values())


class _Exact(float):
    """XlsxWriter formats numbers to 16 digits, and some need 17."""

    def __format__(self, _: str) -> str:
        return cells.number_text(self)


def write_sheets(
    path: str | os.PathLike[str], sheets: Mapping[str, tuple[Sequence[str], Rows]]
) -> None:
    """Write an xlsx workbook from each sheet's title, header and rows."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    titles = (re.sub(r"[][:*?/\\\0-\x1f']", " ", title).strip() or "Sheet" for title in sheets)
    with writing(path) as file, TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        bold = book.add_format({"bold": True})
        try:
            for title, (header, rows) in zip(_distinct(titles, 31), sheets.values(), strict=True):
                _fill(book.add_worksheet(title), header, rows, bold)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            for sheet in book.worksheets():
                sheet.row_data_fh.close()


def _fill(sheet: Any, header: Sequence[str], rows: Rows, bold: Any) -> None:
    too_large = DataError(
        f"A sheet holds at most {_SHEET_ROWS:,} rows, {_SHEET_COLUMNS:,} columns and "
        f"{_CELL_CHARACTERS:,} characters in a cell. Save as CSV instead."
    )
    sheet.freeze_panes(1, 0)
    for column, name in enumerate(header):
        sheet.set_column(column, column, min(40, max(12, len(name) + 2)))
        if _write_text(sheet, 0, column, name, bold):
            raise too_large
    for number, row in enumerate(_plain(rows), 1):
        for column, value in enumerate(row):
            if isinstance(value, str) or not (value is None or isfinite(value)):
                failed = _write_text(sheet, number, column, str(value), None)
            else:
                failed = value is not None and sheet.write_number(number, column, _Exact(value))
            if failed:
                raise too_large


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> Any:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the file as markup. In pieces, it is escaped.
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text, style)
