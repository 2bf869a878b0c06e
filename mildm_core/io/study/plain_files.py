"""The quick route for many text files with the same header and nothing odd below it.

One file is read by the ordinary reader. If Arrow gets the same table from it, Arrow reads the
others that start with the same line, several at a time. What it cannot take goes the ordinary way.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from mildm_core.io.tables import cells
from mildm_core.io.tables.table import Codes, Column, Table

_NO_VALUE = ["", "NA", "NaN", "nan"]
_SMALLEST_BLOCK = 1 << 19
_BLOCK_FOR_A_COLUMN = 1 << 13
"""The bytes parsed at once: few enough for the cache, and enough rows to be worth a call each."""


@dataclass(frozen=True, eq=False)
class PlainFiles:
    """`header` is the first line as the files hold it, or empty if they have none."""

    model: Table
    header: bytes
    separator: str

    @classmethod
    def like(cls, path: Path, table: Table, size: int) -> PlainFiles | None:
        """The route for files like this one, whose first `size` bytes hold at least `table`."""
        if table.beside or any(c.faults or c.percent or c.is_feature for c in table.columns):
            return None
        if not isinstance(table.matrix, np.ndarray) or all(c.is_coded for c in table.columns):
            return None
        with path.open("rb") as file:
            header = file.readline(size) if table.has_header else b""
            body = b"".join(file.readlines(size))
        separator = max(",\t;", key=lambda mark: body[:2000].count(mark.encode()))
        if separator != "\t" and table.decimal == ",":
            separator = ";"
        has_fractions = bool((table.matrix[:100] % 1 > 0).any())
        if separator == ";" and not has_fractions:  # which would have told the decimal mark
            return None
        route = cls(table, header, separator)
        found = route.read([header + body])
        if found is None:
            return None
        own, count = found[0].matrix, min(len(table), len(found[0]))
        return route if np.array_equal(own[:count], table.matrix[:count], equal_nan=True) else None

    def read(self, contents: Sequence[bytes]) -> tuple[Table, list[int]] | None:
        """The files' rows in one table, and how many each has. None if any is not plain."""
        import pyarrow as pa

        if not all(content.startswith(self.header) for content in contents):
            return None
        bodies = [_body(content, len(self.header)) for content in contents]
        if not all(bodies):
            return None
        try:
            parsed = self._parsed(bodies[0] if len(bodies) == 1 else b"\n".join(bodies))
        except pa.ArrowException:
            return None
        sizes = [np.count_nonzero(np.frombuffer(own, np.uint8) == ord("\n")) + 1 for own in bodies]
        if parsed.num_rows != sum(sizes):  # an empty line, or a line's end within quotes
            return None
        columns = [replace(column, codes=Codes(), faults={}) for column in self.model.columns]
        matrix, start = np.empty((parsed.num_rows, len(columns))), 0
        for batch in parsed.to_batches():
            rows = matrix[start : start + batch.num_rows]
            for column, values, found in zip(columns, rows.T, batch.columns, strict=True):
                _fill(values, column, found)
            start += batch.num_rows
        texts = (text for column in columns for text in column.codes if len(text) < 40)
        if any(map(cells.TOTAL.fullmatch, texts)):
            return None
        first_line = 2 if self.header else 1
        table = replace(
            self.model,
            columns=columns,
            matrix=matrix,
            where=lambda row: f"Line {row + first_line}",
            beside={},
        )
        return table, list(map(int, sizes))

    def _parsed(self, text: bytes | memoryview) -> Any:
        import pyarrow as pa
        from pyarrow import csv

        types = {
            str(position): pa.string() if column.is_coded else pa.float64()
            for position, column in enumerate(self.model.columns)
        }
        block = max(_SMALLEST_BLOCK, _BLOCK_FOR_A_COLUMN * len(types))
        return csv.read_csv(
            pa.py_buffer(text),
            csv.ReadOptions(column_names=list(types), use_threads=False, block_size=block),
            csv.ParseOptions(delimiter=self.separator),
            csv.ConvertOptions(
                column_types=types, null_values=_NO_VALUE, decimal_point=self.model.decimal
            ),
        )


def _body(content: bytes, start: int) -> memoryview:
    """What lies between the header and the last line's end, without a copy."""
    stop = len(content)
    while stop > start and content[stop - 1] in b"\r\n":
        stop -= 1
    return memoryview(content)[start:stop]


def _fill(values: np.ndarray, column: Column, found: Any) -> None:
    """Copy an Arrow array from its buffers. Arrow's own to_numpy would import pandas."""
    if column.is_coded:
        encoded = found.dictionary_encode()
        codes = [column.codes[text.lstrip(" ")] for text in encoded.dictionary.to_pylist()]
        places = np.frombuffer(encoded.indices.buffers()[1], dtype=np.int32, count=len(values))
        values[:] = np.array(codes)[places]
        return
    validity, numbers = found.buffers()
    values[:] = np.frombuffer(numbers, dtype=np.float64, count=len(values))
    if found.null_count:
        bits = np.frombuffer(validity, dtype=np.uint8)
        values[np.unpackbits(bits, count=len(values), bitorder="little") == 0] = np.nan
