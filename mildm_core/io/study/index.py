"""Knowing an index: a table that lists the files of a study, with their labels."""

from collections.abc import Callable
from pathlib import Path

from mildm_core.io import limits
from mildm_core.io.study import listing
from mildm_core.io.study.spellings import Names
from mildm_core.io.tables.table import Table
from mildm_core.io.tables.values import is_numeric
from mildm_core.support.errors import DataError

_MOST_MEASUREMENTS = 2
"""A table with more columns of numbers is an index only if it gives the files' suffixes."""


def listed_files(table: Table, path: Path) -> list[str]:
    """The files that a table names, one in each row, by their paths from its folder."""
    if not 2 <= len(table) <= limits.FILES:
        return []
    measurements = sum(not column.is_coded for column in table.columns)
    # Beside many measurements, the names of pictures only say what was measured.
    is_bag = listing.may_be_bag if measurements <= _MOST_MEASUREMENTS else listing.is_data
    for column in table.columns:
        if column.kind != "cells" or is_numeric(table, column):
            continue
        texts = table.categories(column).values
        if len(texts) < max(2, 0.8 * len(table)):
            continue
        are_paths = sum(map(is_bag, texts)) >= len(texts) / 2
        found = _as_written(texts, path.parent) if are_paths else []
        if len(found) < len(texts) / 2 and (are_paths or measurements <= _MOST_MEASUREMENTS):
            found = _nearby(texts, path, is_bag)
        elif 0 < len(found) < len(texts):  # the others may be in another letter case
            found = max(found, _nearby(texts, path, is_bag), key=len)
        if len(found) >= max(2, len(texts) / 2):
            return found
    return []


def _as_written(texts: list[str], folder: Path) -> list[str]:
    names = (text.replace("\\", "/") for text in texts if listing.may_be_bag(text))
    # A path to another computer is not tried, since merely looking would contact it.
    return [name for name in names if not name.startswith("//") and _is_file(folder / name)]


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # such as a name that is too long
        return False


def _nearby(texts: list[str], path: Path, is_bag: Callable[[str], bool]) -> list[str]:
    """The files of these names beside the table, or one folder down."""
    try:
        names = listing.names_in(path.parent, depth=1)
    except DataError, OSError:
        return []
    names = [name for name in names if is_bag(name) and name != path.name]
    names = list(filter(listing.is_data, names)) if _have_data(names, texts) else names
    if not names or (match := Names(names).match(texts)).is_partial:
        return []
    return [name for name, key in zip(names, match.keys, strict=True) if key >= 0]


def _have_data(names: list[str], texts: list[str]) -> bool:
    """Whether there are data files enough for the rows, beside any pictures of them."""
    return 2 * sum(map(listing.is_data, names)) >= len(texts) > 2 * sum(map(listing.is_item, texts))
