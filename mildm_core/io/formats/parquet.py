"""Reading a Parquet file as the same table in CSV would be read."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from mildm_core.io.formats.candidate import Candidate, Parse, failing_as_damaged, row_number
from mildm_core.io.request import Request, shown
from mildm_core.io.tables.grid import Grid
from mildm_core.io.tables.matrices import row_blocks
from mildm_core.io.tables.table import Codes, Column, Content, Table, check_width
from mildm_core.io.tables.text import check_unpacked, has_control_bytes
from mildm_core.progress import checkpoint, note
from mildm_core.support.errors import DataError

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")
_MIDNIGHT = re.compile(r" 00:00:00(\.0+)?$")
_NO_FRACTION = re.compile(r"\.0+(?!\d)")
_LONG_INTEGER = 2**53
"""From here on, different ids would round to the same float."""

Cells = np.ndarray | Any
"""A column: numbers as a NumPy array, anything else as an Arrow array."""


def claim(file: Candidate) -> Parse | None:
    # PAR1 is also a gene, which may head a table of text.
    if file.signature.startswith(b"PAR1") and has_control_bytes(file.signature[:12]):
        return partial(read_parquet, file.request)
    return None


def read_parquet(request: Request) -> Content:
    with failing_as_damaged():
        named = [pair for name, data in _read(request) for pair in _flattened(name, data)]
        if not named:
            raise DataError("It has no columns of numbers or text. Export the data as CSV.")
        check_width(len(named))
        return Content(_table(_columns(named, request), [cells for _, cells in named]))


def _read(request: Request) -> list[tuple[str, Any]]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile, read_metadata

    with request.path.open("rb") as file:
        metadata = read_metadata(file)
        _check_size(metadata, file_size := request.path.stat().st_size)
        # As a dictionary, a text is held once however many rows have it.
        texts = [leaf.path for leaf in metadata.schema if leaf.physical_type == "BYTE_ARRAY"]
        reader = ParquetFile(
            file,
            metadata=metadata,
            read_dictionary=[path for path in texts if "." not in path],
            page_checksum_verification=True,
            pre_buffer=False,
        )
        batches, rows, size = [], 0, 0
        for batch in reader.iter_batches(use_threads=False):
            batch.validate(full=True)
            batches.append(batch)
            rows, size = rows + len(batch), size + batch.nbytes
            check_unpacked(size, file_size)
            checkpoint(rows / max(rows, metadata.num_rows, 1))
            if request.head_only:
                break
        if rows != metadata.num_rows and not request.head_only:
            raise EOFError
        table = pa.Table.from_batches(batches, reader.schema_arrow)
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    named = zip(table.column_names, table.columns, strict=True)
    kept = [(name, data) for name, data in named if not _UNNAMED_INDEX.fullmatch(name)]
    return sorted(kept, key=lambda pair: pair[0] not in index)  # in CSV, the index comes first


def _check_size(metadata: Any, file_size: int) -> None:
    """A row group's `column` would count the values in lists, but aborts if it is damaged."""
    width = sum(getattr(field.type, "list_size", 1) for field in metadata.schema.to_arrow_schema())
    check_width(width)
    check_unpacked(4 * metadata.num_rows * width, file_size)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    check_unpacked(sum(group.total_byte_size for group in groups), file_size)


def _is_number(kind: Any) -> bool:
    from pyarrow import types

    return bool(types.is_integer(kind) or types.is_floating(kind))


def _flattened(name: str, data: Any) -> Iterator[tuple[str, Cells]]:
    """The plain columns that a stored one stands for."""
    import pyarrow as pa

    checkpoint()
    kind = data.type
    if isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        if _is_number(kind.value_type):
            for number, values in enumerate(_lists_as_rows(name, data).T, 1):
                yield f"{name}_{number}", values
            return
    elif pa.types.is_decimal(kind):
        yield name, _numbers(data.cast(pa.string()).cast(pa.float64()))  # correctly rounded
        return
    elif _is_number(kind):
        values = _numbers(data)
        is_long = pa.types.is_integer(kind) and (np.abs(values) >= _LONG_INTEGER).any()
        yield name, data if is_long else values
        return
    elif _can_be_text(data):
        yield name, data
        return
    note(f"The column {shown(name)} was left out, because it holds neither numbers nor text.")


def _can_be_text(data: Any) -> bool:
    import pyarrow as pa

    try:
        for chunk in data.chunks:
            (chunk.dictionary if pa.types.is_dictionary(data.type) else chunk).cast(pa.string())
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        return False
    return True


def _numbers(data: Any) -> np.ndarray:
    """Floats, with NaN for nulls. Arrow's own `to_numpy` would import pandas."""
    import pyarrow as pa

    is_small = data.type in (pa.float32(), pa.float16())
    floats = data.cast(pa.float32() if is_small else pa.float64(), safe=False)
    if isinstance(floats, pa.ChunkedArray):
        floats = pa.concat_arrays(floats.chunks) if floats.num_chunks else pa.nulls(0, floats.type)
    dtype = np.dtype(np.float32 if is_small else np.float64)
    values = np.frombuffer(
        floats.buffers()[1] or b"", dtype, len(floats), floats.offset * dtype.itemsize
    )
    if floats.null_count:
        return np.where(_numbers(floats.is_null()) > 0, np.nan, values)
    return values


def _lists_as_rows(name: str, data: Any) -> np.ndarray:
    from pyarrow import compute

    lengths = _numbers(compute.list_value_length(data))
    is_filled = lengths > 0
    widths = np.unique(lengths[is_filled])
    if len(widths) > 1:
        raise DataError(
            f"The lists in the column {shown(name)} differ in length. Save the table with a row "
            "for each instance, and the same features in every row."
        )
    check_width(width := int(widths.max(initial=0)))
    values = _numbers(compute.list_flatten(data)).reshape(int(is_filled.sum()), width)
    if is_filled.all():
        return values
    check_unpacked(len(data) * width * values.itemsize, values.nbytes)
    rows = np.full((len(data), width), np.nan, values.dtype)
    rows[is_filled] = values
    return rows


def _columns(named: list[tuple[str, Cells]], request: Request) -> list[Column]:
    """Names and kinds by the rules of every table, which need only one telling row here."""

    def example(position: int, cells: Cells) -> str:
        if not isinstance(cells, np.ndarray):
            return "text"
        may_be_id = position < 2 and cells.dtype == np.float64 and (np.rint(cells) == cells).all()
        return "1" if may_be_id else "0.5"

    row = [example(position, cells) for position, (_, cells) in enumerate(named)]
    headings = [name for name, _ in named]
    columns = Grid([(1, row)], request, unit="Row", usual_decimal=".", headings=headings).columns
    for column in columns:
        column.codes, column.faults = Codes(), {}
    return columns


def _coded(cells: Cells, codes: Codes) -> np.ndarray:
    import pyarrow as pa

    checkpoint()
    if isinstance(cells, np.ndarray):
        numbers, positions = np.unique(cells, return_inverse=True)
        texts = ["" if np.isnan(n) else str(n).removesuffix(".0") for n in numbers]
        return _codes_in_order(texts, positions, codes)
    parts = [np.empty(0)]
    for chunk in cells.chunks:
        if not pa.types.is_dictionary(chunk.type):
            chunk = chunk.cast(pa.string()).dictionary_encode()
        texts = chunk.dictionary.cast(pa.string()).to_pylist()
        if pa.types.is_boolean(cells.type):
            texts = [text.title() for text in texts]
        elif pa.types.is_temporal(cells.type):
            texts = [_NO_FRACTION.sub("", _MIDNIGHT.sub("", text)) for text in texts]
        positions = np.nan_to_num(_numbers(chunk.indices), nan=len(texts)).astype(np.intp)
        parts.append(_codes_in_order([*texts, ""], positions, codes))
    return np.concatenate(parts)


def _codes_in_order(texts: list[str], positions: np.ndarray, codes: Codes) -> np.ndarray:
    """Number the texts in use as they first appear. A category that no row has gets no code."""
    used, first_rows = np.unique(positions, return_index=True)
    used = used[np.argsort(first_rows)]
    mapping = np.zeros(len(texts))
    mapping[used] = [codes[texts[position]] for position in used.tolist()]
    return mapping[positions]


def _table(columns: list[Column], stored: list[Cells]) -> Table:
    values = {
        column: _coded(cells, column.codes) if column.is_coded else cells
        for column, cells in zip(columns, stored, strict=True)
    }
    plain = [own for column, own in values.items() if not column.is_coded]
    is_float32 = any(own.dtype == np.float32 for own in plain) and all(
        own.dtype == np.float32 or np.array_equal(np.rint(own), own, equal_nan=True)
        for own in plain
    )
    dtype = np.float32 if is_float32 else np.float64
    beside = [column for column, own in values.items() if not _is_exact(own, dtype)]
    inside = [column for column in columns if column not in beside]
    matrix = np.empty((len(stored[0]), len(inside)), dtype)
    for part in row_blocks(matrix):
        checkpoint()
        matrix[part] = np.array([values[column][part] for column in inside], dtype).T
    table = Table(inside, matrix, row_number("Row"))
    for column in beside:
        table.add(column, values[column])
    return table


def _is_exact(values: np.ndarray, dtype: type) -> bool:
    if np.can_cast(values.dtype, dtype):
        return True
    with np.errstate(over="ignore"):
        return np.array_equal(values.astype(dtype), values, equal_nan=True)
