"""Reading a MATLAB file: `variables` loads it safely, and `layouts` finds the bags in it."""

from functools import partial

from mildm_core.io.formats.candidate import Candidate, Parse
from mildm_core.io.formats.matlab.layouts import read_matlab


def claim(file: Candidate) -> Parse | None:
    if file.signature.startswith(b"MATLAB ") or file.request.suffix == ".mat":
        return partial(read_matlab, file.request)
    return None
