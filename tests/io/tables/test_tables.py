"""Tables as people save them give the clean table's bags, or a message that names the cause."""

from datetime import date

import pytest

from mildm_core.io import ChoiceNeeded, limits, read
from mildm_core.support.errors import DataError
from tests.io.helpers import bags, names, save_workbook, says

CLEAN = """molecule,size,mass,class
007,1.5,1200.25,yes
007,-2.5,900,yes
café,3,0.5,no
café,4.25,7,no
"""
BAGS = [("007", "yes", [[1.5, 1200.25], [-2.5, 900]]), ("café", "no", [[3, 0.5], [4.25, 7]])]
HEADER, *LINES = CLEAN.splitlines(keepends=True)
BODY = "".join(LINES)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

SPELLINGS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "spaces and decimal commas": EUROPEAN.replace(";", " "),
    "stray spaces": CLEAN.replace(",", " , "),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1200", "1.200"),
    "thousands spaces": EUROPEAN.replace("1200", "1\xa0200"),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"'),
    "percentage": CLEAN.replace("0.5", "50%"),
    "typographic minus": CLEAN.replace("-", "−"),
    "quotes": "".join('"' + '","'.join(line.split(",")) + '"\n' for line in CLEAN.split()),
    "single quotes": CLEAN.replace("yes", "'yes'").replace("café", "'café'"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "stated separator": "sep=;\n" + EUROPEAN,
    "title": "Results, 2024\n\n" + CLEAN,
    "padded title": "Results,,,\nYear,2024,,\n,,,\n" + CLEAN,
    "comments": "# made today\n% by hand\n" + CLEAN,
    "header in a comment": "# " + CLEAN,
    "group names": "what,shape,,result\n" + CLEAN,
    "units": HEADER + ",nm,g/mol,\n" + BODY,
    "dashes for units": HEADER + ",-,-,\n" + BODY,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n \n"),
    "empty column": CLEAN.replace("\n", ",\n"),
    "total": CLEAN + "Total,6.25,2107.75,\n",
    "mean": CLEAN + "Mean,1.56,526.9,\n",
    "subtotals": HEADER + "".join(LINES[:2]) + "007 Total,-1,2100.25,\n" + "".join(LINES[2:]),
    "footnote": CLEAN + "Source: our own measurements\n",
    "header twice": HEADER + "".join(LINES[:2]) + HEADER + "".join(LINES[2:]),
    "rows apart": HEADER + "".join(LINES[n] for n in (0, 2, 1, 3)),
    "merged cells": HEADER + "007,1.5,1200.25,yes\n,-2.5,900,\ncafé,3,0.5,no\n,4.25,7,\n",
    "label case": CLEAN.replace("900,yes", "900,YES").replace("7,no", "7,No."),
    "id case": CLEAN.replace("café,4", "CAFÉ,4"),
    "separate accent": CLEAN.replace("café,4", "cafe\u0301,4"),
    "pandas index": "," + HEADER + "".join(f"{n},{line}" for n, line in enumerate(LINES)),
    "R row names": HEADER + "".join(f'"{n}",{line}' for n, line in enumerate(LINES)),
    "no header": BODY,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings(saved, spelling):
    data = read(saved(SPELLINGS[spelling]))
    assert bags(data) == BAGS
    assert names(data) == (["f1", "f2"] if spelling == "no header" else ["size", "mass"])
    assert (data.classes, data.positive) == (("no", "yes"), "yes")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_encodings(saved, encoding):
    assert bags(read(saved(CLEAN, encoding=encoding))) == BAGS


def test_a_given_encoding(saved):
    path = saved(CLEAN.replace("café", "чай"), encoding="cp1251")
    assert read(path, encoding="cp1251").ids == ("007", "чай")
    with pytest.raises(DataError, match="not text in the utf-8"):
        read(path, encoding="utf-8")
    with pytest.raises(DataError, match="no encoding called"):
        read(path, encoding="klingon")


@pytest.mark.parametrize("cell", ["", "NA", "n/a", "?", "NaN", "#DIV/0!", "-"])
def test_missing_values(saved, cell):
    data = read(saved(CLEAN.replace("-2.5", cell)))
    assert bags(data)[0][2] == [[1.5, 1200.25], [None, 900]]
    assert says(data, "1 missing value")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-2.5", "about 2", "Line 3: 'about 2' is not a number, but size"),
        ("1.5", "high", "Line 2: 'high' is not a number"),
        ("-2.5", "<0.1", "Line 3: '<0.1' is not a number"),
        ("-2.5", '"2,5"', "Line 3: '2,5' is not a number with '.' as the decimal mark"),
        ("-2.5", "1e99", "Line 3: size is 1e"),
        ("1200.25", "1,200.25", "Line 2.*5 values where the table has 4"),
        ("4.25,7,no\n", "4.2", "Line 5.*cut short"),
        ("café,3", '"café,3', "Line 4: a double quote is never closed"),
        ("café,3", ",3", "Line 4: molecule is empty"),
        ("900,yes", "900,maybe", "Line 3: bag 007 is labelled both 'yes' and 'maybe'"),
    ],
)
def test_faults(saved, old, new, message):
    with pytest.raises(DataError, match=message):
        read(saved(CLEAN.replace(old, new)))


def test_numbers_with_units_never_become_categories(saved):
    with pytest.raises(DataError, match="'5 mg' is not a number"):
        read(saved("bag,dose,x,class\na,5 mg,1,0\na,5 mg,2,0\nb,9 mg,3,1\n"))


@pytest.mark.parametrize(("cell", "point", "comma"), [("1.250", 1.25, 1250), ("1,250", 1250, 1.25)])
def test_a_doubtful_decimal_mark_is_asked_about(saved, cell, point, comma):
    path = saved(f"bag;x;class\na;{cell};1\na;2;1\nb;3;0\n")
    with pytest.raises(ChoiceNeeded, match="--decimal") as asked:
        read(path)
    assert "--" not in asked.value.question
    assert read(path, decimal=".").bags[0][0, 0] == point
    assert read(path, decimal=",").bags[0][0, 0] == comma


@pytest.mark.parametrize("width", [1, 25])
@pytest.mark.parametrize("separator", [",", ";", " "])
def test_long_files_agree_on_every_route(saved, monkeypatch, separator, width):
    monkeypatch.setattr(limits, "BLOCK", 500)
    rows = [[f"{n // 3:04}", *[f"{n % 97}.5"] * width, str(n // 3 % 2)] for n in range(600)]
    expected = [[n % 97 + 0.5] * width for n in range(600)]
    rows[450][1], expected[450][0] = "NA", None
    if separator != " ":
        for row in rows[501:504]:
            row[0] = '"' + "two\n" * 200 + '"'

    def save():
        header = ["bag", *(f"x{n}" for n in range(width)), "class"]
        return saved("\n".join(separator.join(row) for row in [header, *rows]))

    if width == 1:  # a row without any value is no instance
        del expected[450]
    data = read(save())
    assert data.ids[-1] == "0199"
    assert data.labels == ("0", "1") * 100
    assert [row for bag in bags(data) for row in bag[2]] == expected
    rows[480][1] = "oops"
    with pytest.raises(DataError, match="Line 482: 'oops'"):
        read(save())


def test_a_decimal_comma_that_first_appears_late(saved, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK", 200)
    lines = "".join(f"b{n // 2};{n * n % 50};{n // 2 % 2}\n" for n in range(800))
    assert read(saved(f"bag;x;class\n{lines}z;0,125;1\nz;1,250;1\n")).bags[-1].tolist() == [
        [0.125],
        [1.25],
    ]


def test_columns_named_by_wavelength(saved):
    data = read(saved("sample,400,402,class\na,1.5,2,0\na,3,4.5,0\nb,5,6,1\n"))
    assert (names(data), data.bags.n_instances) == (["400", "402"], 3)


def test_words_keep_their_meaning(saved):
    data = read(saved("bag,ion,tint,class\na,Na,red,1\na,Co,Red,1\nb,CO,red,0\nb,Na,blue,0\n"))
    assert [bag[2] for bag in bags(data)] == [
        [["Na", "red"], ["Co", "red"]],
        [["CO", "red"], ["Na", "blue"]],
    ]


ROWS = [
    ["molecule", "size", "mass", "measured", "class"],
    ["007", 1.5, 1200.25, date(2024, 1, 2), "yes"],
    ["007", "-2.5", 900, date(2024, 1, 3), "yes"],
    [],
    ["café", 3, 0.5, date(2024, 1, 2), "no"],
    ["café", 4.25, 7, date(2024, 1, 5), "no"],
]


def test_a_workbook(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", (2, 1), about=[["Notes"]], data=[["Title"], *ROWS])
    assert bags(read(path)) == BAGS
    assert says(read(path), "measured", "dates")
    assert read(path, keep="measured").bags[0][0, 2] == 19724 * 86_400_000


def test_a_fault_in_a_workbook_names_its_row(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", (2, 1), data=[*ROWS, ["x", "?!", 1, None, "no"]])
    with pytest.raises(DataError, match=r"Row 9: '[?]!' is not a number"):
        read(path)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(DataError, match="damaged"):
        read(path)


def test_of_two_sheets_the_user_picks_one(tmp_path):
    other = [["bag", "x", "class"], [1, 1.234, True], [1, "2,5", True], [2, 3, False]]
    path = save_workbook(tmp_path / "a.xlsx", train=ROWS, test=other)
    with pytest.raises(ChoiceNeeded, match=r"(?s)--sheet train.*--sheet test"):
        read(path)
    assert bags(read(path, sheet="TEST")) == [
        ("1", "TRUE", [[1.234], [2.5]]),
        ("2", "FALSE", [[3]]),
    ]


def test_c45(saved):
    saved(
        "| classes\ngood, bad.\nname: a, b b.\ntag: ignore.\nx: continuous.\nn: 1, 2.\n", "a.names"
    )
    data = read(saved("a, p, 1.5, 2, bad.\nb b, q, ?, 1, good. | remark\na,r,3,1,bad\n", "a.data"))
    assert bags(data) == [("a", "bad", [[1.5, "2"], [3, "1"]]), ("b b", "good", [[None, "1"]])]
