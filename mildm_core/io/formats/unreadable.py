"""Calling a file that cannot be read what it is, and saying what to do instead."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from mildm_core.data.source import ReadOptions
from mildm_core.io.formats.candidate import SIGNATURE_BYTES, Candidate
from mildm_core.io.formats.npy import is_npz
from mildm_core.io.request import Request
from mildm_core.io.tables.text import has_control_bytes, is_binary
from mildm_core.support.errors import DataError

_MEASURE = "and open the table of measurements."
_AS_CSV = "Export the table as CSV."
_PICTURE = (
    "It is a picture. To learn from it, save it as JPEG, PNG or TIFF, with that suffix. "
    f"Or measure its cells or tiles in a program such as QuPath or CellProfiler, {_MEASURE}"
)
_RECORDING = f"It is a sound or video recording. Measure its parts first, {_MEASURE}"
_R_DATA = "It is an R data file. In R, save the table with write.csv."
_PICKLE = (
    "It is a Python pickle or a PyTorch file, and opening those could run code. "
    "Save the features as .npy or HDF5."
)
_DOCUMENT = (
    "It is a document or a presentation, as from Word or PowerPoint. Copy its table into a "
    "spreadsheet, and save that as .xlsx or CSV."
)
_ARCHIVE = "It is a packed archive. Unpack it, and open the folder or the file that it holds."
_OUR_FILES = {
    ".mildm": "It is a MILDM model, not data. Open it as a model, and choose the data to predict.",
    ".mildmproj": "It is a MILDM project, not data. Open it as a project.",
}


def _patterns(*kinds: tuple[bytes, str]) -> list[tuple[re.Pattern[bytes], str]]:
    return [(re.compile(start, re.S), kind) for start, kind in kinds]


_BINARY = _patterns(
    (rb"\xff\xd8\xff|\x89PNG|II[*+]\0|MM\0[*+]|GIF8[79]a|BM.{4}\0{4}|RIFF.{4}WEBP", _PICTURE),
    (rb".{128}DICM|ZISRAWFILE|\0\0\0\x0cjP  |.{4}ftyp(hei[cx]|mif1|avif)", _PICTURE),
    (rb"RIFF.{4}(WAVE|AVI )|FORM.{4}AIF|ID3[\x02-\x04]\0|fLaC[\0\x80]|OggS\0", _RECORDING),
    (rb"\0...(ftyp|moov)|\x1a\x45\xdf\xa3|\xff[\xfb\xf3\xf2]|\0\0\x01[\xba\xb3]", _RECORDING),
    (rb"RD[XB][23]\n|X\n\0\0\0[\x02\x03]", _R_DATA),
    (rb"\x80[\x02-\x05]", _PICKLE),
    (rb"Rar!\x1a\x07|7z\xbc\xaf\x27\x1c|.{257}ustar[\0 ]|\x28\xb5\x2f\xfd|PK\x05\x06", _ARCHIVE),
    (rb"SQLite format 3\0", f"It is an SQLite database. {_AS_CSV}"),
    (rb"\$FL[23]@", f"It is an SPSS data file. {_AS_CSV}"),
    (rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\0", f"It is a Stata data file. {_AS_CSV}"),
    (rb"\0{12}\xc2\xea\x81\x60", f"It is a SAS data file. {_AS_CSV}"),
    (rb"ARROW1\0\0|FEA1\0", "It is a Feather or Arrow file. Save the table as Parquet or CSV."),
    (rb"\x0e\x03\x13\x01", "It is an HDF4 file. Save the data as HDF5 or CSV."),
)
"""These count only in a file with control bytes, since a table may start with the same letters."""

_TEXT = _patterns(
    (rb"%PDF-\d\.\d", f"It is a PDF document. Find the data that it was made from. {_AS_CSV}"),
    (rb"\{\\rtf1", _DOCUMENT),
    (rb"RDA[23]\nA\n|A\n[23]\n\d{6}\n\d{6}\n", _R_DATA),
    (rb"HEADER RECORD\*{7}LIB", f"It is a SAS data file. {_AS_CSV}"),
    (
        rb"<\?xml.*<Workspace\b.*(?i:flowjo)",
        "It is a FlowJo workspace, which holds gates but no events. Open the folder of FCS files.",
    ),
    (
        rb"\s*<(\?xml\s|(?i:!doctype\s|html[\s>]|table[\s>]\s*[<\w]))",
        f"It is a web page or an XML file. {_AS_CSV}",
    ),
    (
        rb'\s*((\[\s*)*\{\s*"[^"\n]*"\s*:|\[\s*(\[\s*)+-?[\d.eE+-]+\s*,)',
        f"It is a JSON file. {_AS_CSV}",
    ),
)
_PACKERS: list[tuple[re.Pattern[bytes], Callable[..., Any]]] = [
    (re.compile(rb"\x1f\x8b"), gzip.open),
    (re.compile(rb"BZh[1-9]1AY&SY"), bz2.open),
    (re.compile(rb"\xfd7zXZ\0"), lzma.open),
]
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_BROKEN_ZIPS = {".zip": _ARCHIVE, ".pt": _PICKLE, ".pth": _PICKLE, ".docx": _DOCUMENT}


def claim(file: Candidate) -> None:
    if kind := _kind(file):
        raise DataError(kind)


def kind_of_file(path: Path) -> str | None:
    """What a file of a known but unreadable kind is, and what to do. None for any other file."""
    with closing(Candidate(Request(path, ReadOptions()))) as file:
        return _kind(file)


def _kind(file: Candidate) -> str | None:
    start, suffix = file.signature, file.request.suffix
    if suffix in _OUR_FILES:
        return _OUR_FILES[suffix]
    if file.zip_members is not None:
        return _kind_of_zip(file.zip_members, suffix)
    if start.startswith(_OLD_OFFICE):
        return _DOCUMENT if suffix in (".doc", ".ppt") else None
    for signature, unpack in _PACKERS:
        if signature.match(start):
            return _kind_of_packed(file.request.path, unpack)
    return _kind_by_signature(start)


def _kind_by_signature(start: bytes) -> str | None:
    kinds = _BINARY + _TEXT if has_control_bytes(start) else _TEXT
    start = start.removeprefix(b"\xef\xbb\xbf")
    return next((kind for signature, kind in kinds if signature.match(start)), None)


def _kind_of_packed(path: Path, unpack: Callable[..., Any]) -> str | None:
    start = b""
    with suppress(OSError, EOFError, zlib.error, lzma.LZMAError), unpack(path) as content:
        start = content.read(SIGNATURE_BYTES)
    is_readable = unpack is gzip.open and not is_binary(start)
    return _kind_by_signature(start) or (None if is_readable else _ARCHIVE)


def _kind_of_zip(members: list[str], suffix: str) -> str | None:
    if not members:
        return _BROKEN_ZIPS.get(suffix)
    if suffix in (".odt", ".odp") or any(name.startswith(("word/", "ppt/")) for name in members):
        return _DOCUMENT
    if any(name.endswith("/data.pkl") for name in members):
        return _PICKLE
    is_workbook = "content.xml" in members or any(
        name.lower().endswith(("workbook.xml", "workbook.bin")) for name in members
    )
    return None if is_workbook or is_npz(members, suffix) else _ARCHIVE
