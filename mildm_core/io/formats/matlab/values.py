"""The values that a MATLAB file holds, and which of them can be a table's column."""

from dataclasses import dataclass
from math import nan, prod
from typing import Any

import numpy as np

from mildm_core.io.tables import cells
from mildm_core.io.tables.table import Categories, Codes, Column, each
from mildm_core.numerics import dense

Value = Any
"""A dense or sparse matrix, `Text`, `Cells`, `Struct`, or None for what cannot be read."""

EMPTY = np.empty((0, 0))


@dataclass(frozen=True)
class Text:
    """A char matrix. MATLAB pads its rows with spaces to one length."""

    rows: list[str]


@dataclass(frozen=True)
class Cells:
    """A cell array, column by column."""

    height: int
    values: list[Value]

    @property
    def is_line(self) -> bool:
        return self.height in (1, len(self.values))


@dataclass(frozen=True)
class Struct:
    """A struct array or an object: each field's value in each of `count` elements."""

    count: int
    fields: dict[str, list[Value]]


def is_matrix(value: Value) -> bool:
    return value is not None and not isinstance(value, Text | Cells | Struct)


def size_of(value: Value) -> int:
    """How many numbers it holds, counting the zeros of a sparse matrix."""
    return prod(map(int, value.shape)) if is_matrix(value) else 0


def is_table(value: Value) -> bool:
    """Whether it is a matrix of several rows and several columns."""
    return is_matrix(value) and min(value.shape) > 1


def is_single(value: Value) -> bool:
    """Whether it is one text, one number or nothing."""
    return isinstance(value, Text) or (is_matrix(value) and size_of(value) <= 1)


def singles(values: list[Value]) -> Categories:
    def text(value: Value) -> str:
        if isinstance(value, Text):
            return "".join(value.rows)
        return cells.number_text(value.sum() if size_of(value) else nan)

    return _coded(list(map(text, values)))


def _coded(texts: list[str]) -> Categories:
    codes = Codes()
    return Categories(np.array(each(codes.__getitem__, texts), dtype=np.intp), list(codes))


def as_vector(value: Value) -> Categories | None:
    """A row or column of numbers, the rows of a char matrix, or a line of cells with one each."""
    if isinstance(value, Text):
        return _coded([row.rstrip() for row in value.rows])
    if isinstance(value, Cells):
        return (
            singles(value.values) if value.is_line and all(map(is_single, value.values)) else None
        )
    if not size_of(value) or is_table(value):
        return None
    numbers, codes = np.unique(dense(value).ravel(), return_inverse=True)
    return Categories(codes, list(map(cells.number_text, numbers.tolist())))


def column_of(name: str, vector: Categories) -> Column:
    return Column(name, "cells", Codes({text: code for code, text in enumerate(vector.values)}))
