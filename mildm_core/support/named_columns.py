"""Bags that are given as DataFrames, whose columns go by name and not by position."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mildm_core.support.errors import DataError
from mildm_core.support.frames import is_frame, is_missing
from mildm_core.support.wording import name_some


def matched_by_name(bags: list[Any]) -> tuple[list[Any], list[str] | None]:
    """Each bag's numbers in the first one's order of columns, and those columns' names if any."""
    frames = list(filter(is_frame, bags))
    if not frames:
        return bags, None
    columns = list(frames[0].columns)
    arrays = [_by_name(bag, number, columns) for number, bag in enumerate(bags, 1)]
    # pandas numbers the columns that were given no names.
    are_numbered = columns == list(range(len(columns)))
    return arrays, None if are_numbered else list(map(str, columns))


def places_of(trained: Sequence[str], given: Sequence[str]) -> list[int]:
    """Where each feature of training stands among the columns of new bags."""
    if different := sorted(set(trained) ^ set(given)):
        raise DataError(f"The bags' and training's columns differ in {name_some(different)}.")
    places = {name: place for place, name in enumerate(given)}
    return [places[name] for name in trained]


def _by_name(bag: Any, number: int, columns: list[Any]) -> np.ndarray:
    """The numbers of one bag's DataFrame, in the order of these columns."""
    if not is_frame(bag):
        raise DataError(f"Bag {number} has no column names. Give all bags as DataFrames, or none.")
    if not bag.columns.is_unique:
        raise DataError(f"Bag {number} has two columns of the same name. Rename one.")
    if list(bag.columns) != columns:
        if lacking := [str(name) for name in columns if name not in bag.columns]:
            raise DataError(f"Bag {number} lacks columns that bag 1 has: {name_some(lacking)}.")
        if extra := [str(name) for name in bag.columns.difference(columns, sort=False)]:
            raise DataError(f"Bag {number} has columns that bag 1 lacks: {name_some(extra)}.")
        bag = bag.reindex(columns=columns)
    if all(dtype.kind in "biuf" for dtype in bag.dtypes):
        return bag.to_numpy(dtype=np.float64, na_value=np.nan)
    return np.column_stack([_as_numbers(column, number) for _, column in bag.items()])


def _as_numbers(column: Any, number: int) -> list[float]:
    try:
        return [np.nan if is_missing(value) else float(value) for value in column]
    except TypeError, ValueError:
        raise DataError(
            f"In bag {number}, {column.name} does not hold numbers. Leave it out, or give one long "
            "table to read, which also takes words and dates."
        ) from None
