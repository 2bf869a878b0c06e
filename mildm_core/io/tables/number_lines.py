"""The quick route for lines of plain numbers between commas.

Such a line is a JSON array without its brackets, and simdjson rounds as Python does. Whatever is
not JSON, such as +1, .5 or ?, raises ValueError, and the caller takes a slower route.
"""

from typing import Any

import numpy as np
from simdjson import Parser

from mildm_core.numerics import Floats


def ragged_numbers(lines: list[str]) -> tuple[Floats, list[int]]:
    """All the lines' numbers, and how many each line holds."""
    if any("[" in line for line in lines):
        raise ValueError
    try:
        rows: Any = Parser().parse(f"[[{'],['.join(lines)}]]".encode())
        numbers = np.frombuffer(rows.as_buffer(of_type="d"))
    except (TypeError, RuntimeError) as error:
        raise ValueError from error
    return numbers, list(map(len, rows))


def number_rows(lines: list[str], width: int) -> Floats:
    numbers, counts = ragged_numbers(lines)
    if set(counts) != {width}:
        raise ValueError
    return numbers.reshape(len(lines), width)
