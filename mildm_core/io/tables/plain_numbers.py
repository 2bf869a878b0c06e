"""The quick route for lines of plain numbers between commas.

Arrow turns text into numbers about twice as quickly as NumPy, and rounds as Python does. For
anything but finite decimal numbers these functions raise ValueError, and the caller takes a slower
route, which knows about missing values and words the errors.
"""

import numpy as np

from mildm_core.numerics import Floats, Ints


def ragged_numbers(lines: list[str]) -> tuple[Floats, Ints]:
    """All the lines' numbers, and how many each line holds. An empty line holds none."""
    lines = [line.replace(", ", ",").strip(" ") if " " in line else line for line in lines]
    text = ",".join([*filter(None, lines), ""]).encode("ascii")
    commas = np.flatnonzero(np.frombuffer(text, dtype=np.uint8) == ord(","))
    numbers = _parsed(text, commas)
    if not np.isfinite(numbers).all():  # Arrow takes spellings such as nan(1), which Python refuses
        raise ValueError
    line_ends = np.cumsum([0, *(len(line) + 1 if line else 0 for line in lines)])
    return numbers, np.diff(np.searchsorted(commas, line_ends))


def number_rows(lines: list[str], width: int) -> Floats:
    """A matrix with a row for each line, each of which must hold `width` numbers."""
    numbers, counts = ragged_numbers(lines)
    if (counts != width).any():
        raise ValueError
    return numbers.reshape(len(lines), width)


def _parsed(text: bytes, commas: Ints) -> Floats:
    """The number before each comma."""
    import pyarrow as pa

    # Arrow holds a column of texts as their characters, end to end, and the offset of each.
    characters = text.translate(None, delete=b",")
    offsets = np.zeros(len(commas) + 1, dtype=np.int64)
    np.subtract(commas, np.arange(len(commas)), out=offsets[1:])
    cells = pa.LargeStringArray.from_buffers(
        len(commas), pa.py_buffer(offsets), pa.py_buffer(characters)
    )
    numbers = cells.cast(pa.float64())
    # Arrow's own to_numpy imports pandas, and gives an array that cannot be changed.
    array = np.frombuffer(numbers.buffers()[1], dtype=np.float64, count=len(commas))
    return np.require(array, requirements=["WRITEABLE"])
