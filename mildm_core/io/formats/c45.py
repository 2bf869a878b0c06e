"""Reading a C4.5 .data file with the .names file beside it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from mildm_core.io.formats.arff.reader import flat_table
from mildm_core.io.formats.arff.syntax import nominal, quoted
from mildm_core.io.formats.candidate import Candidate, Parse
from mildm_core.io.hashing import quick_hash
from mildm_core.io.request import Request
from mildm_core.io.tables.table import Column, Content, check_width
from mildm_core.io.tables.text import Blocks, split_lines, text_blocks
from mildm_core.support.errors import DataError

_ENTRY_END = re.compile(r"\.(?:\s+|$)|(?<=[^,:\s])[ \t]*\n")
_PLAIN = re.compile(r"[\w.,+?-]*", re.A)


def claim(file: Candidate) -> Parse | None:
    request = file.request
    if request.suffix == ".names":
        raise DataError("It only names the columns. Open the .data file beside it.")
    if request.suffix not in (".data", ".test"):
        return None
    names_file = _names_file(request)
    if names_file and (columns := read_names(names_file, request)):
        return partial(read_c45, file.blocks(), columns, names_file)
    return None


def _names_file(request: Request) -> Path | None:
    paths = (request.path.with_name(request.stem + suffix) for suffix in (".names", ".NAMES"))
    return next((path for path in paths if path.is_file()), None)


def _lines(blocks: Blocks) -> Iterator[str]:
    every = chain.from_iterable(map(split_lines, blocks))
    return (line.partition("|")[0].strip() for line in every)


def _values(text: str) -> list[str]:
    return list(dict.fromkeys(value.strip() for value in text.split(",")))


def read_names(path: Path, request: Request) -> list[Column] | None:
    """The declared columns, or None if the .names file is only a description."""
    text = "\n".join(_lines(text_blocks(replace(request, path=path, head_only=False))))
    entries = [entry.strip() for entry in _ENTRY_END.split(text) if entry.strip()]
    if len(entries) < 2 or ":" in entries[0] or not all(":" in entry for entry in entries[1:]):
        return None
    check_width(len(entries))
    columns = []
    for entry in entries[1:]:
        name, kind = (part.strip() for part in entry.split(":", 1))
        word = kind.partition(" ")[0].lower()
        if word == "continuous":
            columns.append(Column(name))
        elif word == "discrete":
            columns.append(Column(name, kind="string"))
        elif word in ("ignore", "label"):
            columns.append(Column(name, kind="string", doubt="the .names file says so"))
        else:
            columns.append(nominal(name, _values(kind)))
    # The first entry lists the classes or, in C5.0, names their column.
    if not (label := next((column for column in columns if column.name == entries[0]), None)):
        columns.append(label := nominal("class", _values(entries[0])))
    label.is_output = True
    return columns


def _as_arff(line: str) -> str:
    line = line.removesuffix(".")
    if _PLAIN.fullmatch(line) and ",," not in f",{line},":
        return line
    values = (value.strip() for value in line.split(","))
    return ",".join("?" if value in ("", "?") else quoted(value) for value in values)


def read_c45(blocks: Blocks, columns: list[Column], names_file: Path) -> Content:
    rows = ((number, _as_arff(line)) for number, line in enumerate(_lines(blocks), 1) if line)
    return Content(flat_table(rows, columns), companions={names_file.name: quick_hash(names_file)})
