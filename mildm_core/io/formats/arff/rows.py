"""The rows of an ARFF data section or of its bags, parsed a block at a time.

Plain dense and plain sparse blocks take a vectorised route. Anything else, including every fault,
takes the general route, which defines the grammar and words the errors.
"""

from collections.abc import Callable
from contextlib import suppress
from math import nan
from typing import Any

import numpy as np

from mildm_core.io import limits
from mildm_core.io.formats.arff.syntax import Malformed, date_value, text_of, tokens
from mildm_core.io.request import shown
from mildm_core.io.tables.matrices import join_rows
from mildm_core.io.tables.plain_numbers import number_rows, ragged_numbers
from mildm_core.io.tables.table import Column, Table, check_width
from mildm_core.numerics import Matrix
from mildm_core.progress import checkpoint
from mildm_core.support.errors import DataError
from mildm_core.support.wording import counted


def split_row(words: list[str], width: int) -> tuple[list[int] | None, list[str], float]:
    """A row's indices (None if it is dense), its values and its weight."""
    weight = 1.0
    if len(words) > 3 and words[-3] == "{" and words[-1] == "}":
        weight, words = _number(words[-2], "the weight"), words[:-3]
    if words[0] != "{":
        if "{" in words or "}" in words:
            raise Malformed("a brace is out of place. Put text that holds braces in quotes.")
        if len(words) != width:
            raise Malformed(
                f"there {'is' if len(words) == 1 else 'are'} {counted(len(words), 'value')} where "
                f"the header declares {width:,}. Write ? for a missing value."
            )
        return None, words, weight
    pairs = words[1:-1]
    if words[-1] != "}" or len(pairs) % 2 or "{" in pairs or "}" in pairs:
        raise Malformed("a sparse row must be pairs of index and value, as in {0 1.5,3 2}.")
    indices: list[int] = []
    for word in map(text_of, pairs[::2]):
        if not (word.isascii() and word.isdigit() and len(word) < 20 and int(word) < width):
            raise Malformed(f"the sparse index {shown(word)} is not from 0 to {width - 1}.")
        if indices and int(word) <= indices[-1]:
            raise Malformed(f"the sparse index {word} follows {indices[-1]}. Indices must rise.")
        indices.append(int(word))
    return indices, pairs[1::2], weight


def _number(token: str, owner: str) -> float:
    text = text_of(token)
    if text.isascii() and "_" not in text:
        try:
            return float(text)
        except ValueError:
            if text[-1:] in "fFdD":  # Java's suffixes
                with suppress(ValueError):
                    return float(text[:-1])
    raise Malformed(f"{shown(text)} is not a number, which {owner} must be.")


def value_of(token: str, column: Column) -> float:
    if token == "?" or column.kind == "relational":
        return nan
    if column.kind == "numeric":
        return _number(token, column.name)
    if column.kind == "date":
        return date_value(text_of(token), column.date_format)
    return column.codes[text_of(token)]


def omitted_value(column: Column) -> float:
    """What a sparse row means by leaving a column out. Text is never borrowed from another row."""
    return nan if column.kind in ("string", "relational") else 0.0


class Rows:
    """Collects lines and parses them into a table."""

    def __init__(self, columns: list[Column], where: Callable[[int], str]) -> None:
        self.columns, self.where = columns, where
        self.count = 0
        self._waiting: list[str] = []
        self._waiting_size = 0
        self._parts: list[Matrix] = []
        self._weights: dict[int, float] = {}
        self._converters: Any = {
            position: lambda token, column=column: value_of(token, column)
            for position, column in enumerate(columns)
            if column.kind != "numeric"
        }
        self._never_zero = [p for p in self._converters if omitted_value(columns[p])]
        check_width(len(self._never_zero), limits.TEXT_ATTRIBUTES, "string attributes")

    def add(self, lines: list[str]) -> None:
        size = sum(map(len, lines))
        if size > limits.BLOCK and len(lines) > 1:
            self.add(lines[: len(lines) // 2])
            self.add(lines[len(lines) // 2 :])
            return
        self._waiting += lines
        self._waiting_size += size
        if self._waiting_size > limits.BLOCK // 8:  # small blocks stay in the processor's cache
            self.flush()

    def flush(self) -> None:
        lines, self._waiting, self._waiting_size = self._waiting, [], 0
        if lines:
            checkpoint()
            try:
                part = self._sparse(lines) if "{" in lines[0] else self._dense(lines)
            except ValueError, Malformed:
                part = self._general(lines)
            self._parts.append(part)
            self.count += len(lines)

    def table(self) -> Table:
        self.flush()
        matrix = join_rows(self._parts, len(self.columns))
        return Table(self.columns, matrix, self.where, weight_array(self._weights, self.count))

    def _dense(self, lines: list[str]) -> Matrix:
        if not self._converters:
            with suppress(ValueError):
                return number_rows(lines, len(self.columns))
        text = "\n".join(lines).replace(",", " ").replace("\t", " ")
        if any(mark in text for mark in "'\"{}%") or not text.replace("\n", "").isprintable():
            raise ValueError
        if not self._converters and "?" in text and "-?" not in text and "+?" not in text:
            text = text.replace("?", "nan")
        matrix = np.loadtxt(text.split("\n"), comments=None, ndmin=2, converters=self._converters)
        if matrix.shape != (len(lines), len(self.columns)):
            raise ValueError
        return matrix

    def _sparse(self, lines: list[str]) -> Matrix:
        if self._converters or not all(line[0] == "{" and line[-1] == "}" for line in lines):
            raise ValueError
        rows = [line[1:-1].replace(", ", ",").replace(" ", ",") for line in lines]
        if any(row.startswith("+") or ",+" in row for row in rows if "+" in row):
            raise ValueError  # a value may have a sign, but an index may not
        numbers, counts = ragged_numbers(rows)
        indices, ends = numbers[::2], np.concatenate([[0], np.cumsum(counts)])
        is_index = (indices >= 0) & (indices < len(self.columns)) & (indices == np.floor(indices))
        if (ends % 2).any() or not is_index.all():
            raise ValueError
        matrix = self._csr(numbers[1::2].copy(), indices, ends // 2)
        if not matrix.has_canonical_format:
            raise ValueError
        return matrix

    def _general(self, lines: list[str]) -> Matrix:
        columns, width = self.columns, len(self.columns)
        all_indices: list[int] = []
        values: list[float] = []
        ends, is_dense = [0], True
        for row, line in enumerate(lines, self.count):
            if row % 1024 == 0:
                checkpoint()
            try:
                indices, words, weight = split_row(tokens(line), width)
                if indices is not None:
                    is_dense = False
                    if self._never_zero:
                        cells = dict.fromkeys(self._never_zero, "?")
                        cells.update(zip(indices, words, strict=True))
                        indices = sorted(cells)
                        words = [cells[index] for index in indices]
                used = range(width) if indices is None else indices
                values += [value_of(w, columns[i]) for i, w in zip(used, words, strict=True)]
            except Malformed as fault:
                raise DataError(f"{self.where(row)}: {fault}") from None
            all_indices += used
            ends.append(len(values))
            if weight != 1:
                self._weights[row] = weight
        if is_dense:
            return np.array(values, dtype=np.float64).reshape(len(lines), width)
        return self._csr(values, all_indices, ends)

    def _csr(self, values: Any, indices: Any, ends: Any) -> Matrix:
        from scipy import sparse

        arrays = values, np.array(indices, dtype=np.int32), np.array(ends, dtype=np.int32)
        return sparse.csr_array(arrays, shape=(len(ends) - 1, len(self.columns)), dtype=np.float64)


def weight_array(weights: dict[int, float], count: int) -> Any:
    """Every row's weight from those that are not 1, or None if there are none such."""
    if not weights:
        return None
    array = np.ones(count)
    array[list(weights)] = list(weights.values())
    return array
