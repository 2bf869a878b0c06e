"""Reading an xlsx, xls or ods workbook: `scanning` checks it, and `sheets` reads its tables."""

from functools import partial

from mildm_core.io.formats.candidate import Candidate, Parse
from mildm_core.io.formats.workbook.scanning import scan_xls, scan_zip
from mildm_core.io.formats.workbook.sheets import read_workbook


def claim(file: Candidate) -> Parse | None:
    if file.signature.startswith(b"\xd0\xcf\x11\xe0"):
        return partial(read_workbook, file.request, scan_xls)
    if file.signature.startswith(b"PK\x03\x04"):
        return partial(read_workbook, file.request, scan_zip)
    return None
