import struct
import zipfile
from datetime import date
from pathlib import Path

import pytest
import xlsxwriter

from mildm_core.data.source import ReadOptions
from mildm_core.io import ChoiceNeeded, read
from mildm_core.io.formats.registry import read_file
from mildm_core.io.request import Request
from mildm_core.progress import collecting_notes
from mildm_core.support.errors import DataError
from tests.io.helpers import bags, save_workbook, says

# Written with xlwt. The table starts at B2, and the first bag's name and x are merged downwards.
XLS = (Path(__file__).parent / "samples/merged.xls").read_bytes()
BAGS = [("a", "yes", [[1.5], [1.5]]), ("b", "no", [[3]])]
INSTANCES = [["bag", "x", "y"], *[[name, 1.5, 2.5] for name in "aaabbb"]]
LABELS = [["bag", "age", "class"], ["a", 30, "yes"], ["b", 40, "no"]]


def ods_cell(value, copies=1):
    if isinstance(value, str):
        rest = f'office:value-type="string"><text:p>{value}</text:p>'
    elif isinstance(value, date):
        rest = f'office:value-type="date" office:date-value="{value}">'
    else:
        rest = ">" if value is None else f'office:value-type="float" office:value="{value}">'
    return f'<table:table-cell table:number-columns-repeated="{copies}" {rest}</table:table-cell>'


def ods_row(cells, copies=1):
    return f'<table:table-row table:number-rows-repeated="{copies}">{cells}</table:table-row>'


def save_ods(path, *sheets, manifest="<manifest/>"):
    tables = (
        f'<table:table table:name="s{n}">{rows}</table:table>' for n, rows in enumerate(sheets)
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", manifest)
        archive.writestr("content.xml", f"<document>{''.join(tables)}</document>")
    return path


@pytest.mark.parametrize("name", ["a.xls", "a.xlsx"])
def test_xls(saved, name):
    data = read(saved(XLS, name))
    assert bags(data) == BAGS
    assert says(data, "day", "dates")


def test_ods_with_repeated_rows_and_padding(tmp_path):
    day = date(2020, 1, 2)
    rows = [
        (["bag", "x", "day", "class"], 1),
        (["a", 1.5, day, "yes"], 2),
        (["b", 3, day, "no"], 1),
    ]
    padding = ods_cell(None, 16_000)
    sheet = "".join(ods_row("".join(map(ods_cell, row)) + padding, n) for row, n in rows)
    data = read(save_ods(tmp_path / "a.ods", sheet + ods_row(padding, 1_000_000)))
    assert bags(data) == BAGS
    assert says(data, "day", "dates")


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ([ods_row(ods_cell(1, 90), 1_000_000)], "1,000,000 rows and 90 columns"),
        ([ods_row(ods_cell(1, 30), 1_000_000)] * 2, "sheets together"),
        ([ods_row(ods_cell("x" * 1000), 1_000_000)], "unpacks to more"),
        ([ods_row(ods_cell('<text:s text:c="2000000000"/>'))], "unpacks to more"),
        ([ods_row(ods_cell(1), "many")], "damaged"),
    ],
)
def test_counts_in_ods_are_checked_first(tmp_path, sheets, message):
    with pytest.raises(DataError, match=message):
        read(save_ods(tmp_path / "a.ods", *sheets))


def test_a_cell_outside_an_xls_sheet_is_refused(saved):
    place = XLS.index(struct.pack("<4H", 0xFD, 10, 4, 1)) + 4
    with pytest.raises(DataError, match="damaged"):
        read(saved(XLS[:place] + b"\xff" * 4 + XLS[place + 4 :], "a.xls"))


def test_passwords_and_other_office_files(saved, tmp_path):
    def with_stream(name):
        old, new = (text.encode("utf-16-le").ljust(40, b"\0") for text in ("Workbook", name))
        return saved(XLS.replace(old, new), "a.xlsx")

    locked = save_ods(tmp_path / "a.ods", manifest="<manifest:encryption-data/>")
    for path in with_stream("EncryptedPackage"), locked:
        with pytest.raises(DataError, match="protected by a password"):
            read(path)
    with pytest.raises(DataError, match="not an xlsx, xls or ods workbook"):
        read(with_stream("WordDocument"))


def content_of(path, as_text=False, **choices):
    with collecting_notes() as notes:
        return read_file(Request(path, ReadOptions(**choices), as_text=as_text)), notes


def test_the_sheet_that_stands_out_is_read_and_the_question_kept(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", about=[["Notes"]], labels=LABELS, cells=INSTANCES)
    content, notes = content_of(path)
    assert (len(content.instances), list(content.sheets), notes) == (6, ["labels"], [])
    assert [answer.words for answer in content.which_sheet.answers] == ["about", "labels", "cells"]
    columns = content.sheets["labels"]().columns
    assert [list(column.codes) for column in columns] == [["a", "b"], ["30", "40"], ["yes", "no"]]
    content, notes = content_of(path, as_text=True)
    assert (len(content.instances), list(content.sheets), notes) == (2, ["cells"], [])
    assert content.which_sheet is None
    with pytest.raises(ChoiceNeeded, match="Which sheet"):
        content_of(path, decimal="x")  # which makes reading the sheet fail
    with pytest.raises(ChoiceNeeded, match="Which sheet"):
        content_of(save_workbook(path, one=INSTANCES, two=INSTANCES[:5]))


def test_a_chosen_sheet_has_the_visible_others_beside_it(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        for name, rows in {"cells": INSTANCES, "labels": LABELS, "old": LABELS}.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        sheet.hide()
    assert list(content_of(path, sheet="cells")[0].sheets) == ["labels"]
    content, _ = content_of(path, sheet="old")
    assert (len(content.instances), list(content.sheets)) == (2, ["cells", "labels"])
    assert content.which_sheet is None


def test_an_xls_so_short_that_it_lies_in_the_mini_stream(saved):
    records = XLS[512 : 512 + 2048]  # the rest is padding
    free, end = 0xFFFFFFFF, 0xFFFFFFFE

    def sector(*numbers, count=128):
        return struct.pack(f"<{count}I", *numbers, *[free] * (count - len(numbers)))

    def entry(name, kind, child, first):
        text = (name + "\0").encode("utf-16-le")
        return struct.pack(
            "<64sHBB3I36xIQ", text, len(text), kind, 1, free, free, child, first, 2048
        )

    header = XLS[:40] + struct.pack("<9I", 0, 1, 1, 0, 4096, 2, 1, end, 0) + sector(0, count=109)
    table = sector(0xFFFFFFFD, end, end, 4, 5, 6, end)
    directory = (entry("Root Entry", 5, 1, 3) + entry("Workbook", 2, free, 0)).ljust(512, b"\0")
    file = header + table + directory + sector(*range(1, 32), end) + records
    assert bags(read(saved(file, "a.xls"))) == BAGS
