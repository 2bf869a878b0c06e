"""Turning a column into labels or into a feature."""

from collections.abc import Callable, Hashable
from datetime import datetime
from math import isnan, nan

import numpy as np

from mildm_core.data.features import Feature, stored_date
from mildm_core.io.request import shown
from mildm_core.io.tables import cells
from mildm_core.io.tables.table import Categories, Column, Table, each
from mildm_core.numerics import Floats
from mildm_core.progress import checkpoint, note
from mildm_core.support.wording import folded, name_some


def holds_fractions(table: Table, column: Column) -> bool:
    """Whether a column is mostly measurements, which can be neither names nor classes."""
    if column.kind == "cells":
        numbers = [cells.as_number(text, table.decimal) for text in table.raw(column).values[:200]]
        return sum(bool(number and number % 1 > 0) for number in numbers) > len(numbers) / 4
    if column.is_coded:
        return False
    values = table.values(column)
    return bool((values > np.floor(values)).any())


def respelled(table: Table, column: Column, key: Callable[[str], Hashable]) -> Categories:
    """A column of cells in which texts with the same key all take their commonest spelling."""
    raw = table.raw(column)
    texts, counts = each(cells.as_text, raw.values), raw.counts().tolist()
    spellings: dict[Hashable, str] = {}
    for done, position in enumerate(np.argsort(np.negative(counts), kind="stable").tolist()):
        if done % 50_000 == 0:
            checkpoint()
        if not counts[position]:
            texts[position] = None
        elif (text := texts[position]) is not None and not cells.is_verbatim(raw.values[position]):
            texts[position] = spellings.setdefault(key(text), text)
    return raw.renamed(texts)


def _note_merges(table: Table, column: Column, merged: Categories) -> None:
    before = table.categories(column)
    kept = set(merged.values)
    lost = [
        text
        for text, n in zip(before.values, before.counts(), strict=True)
        if n and text not in kept
    ]
    if lost:
        note(
            f"In {column.name}, values that differ only in letter case or spelling are read as "
            f"the same: {name_some(list(map(shown, lost)))}."
        )


def label_key(text: str) -> Hashable:
    number = cells.as_number(text, "," if "," in text else ".")
    return folded(text).rstrip(".") if number is None or isnan(number) else number


def word_key(text: str) -> Hashable:
    """Short codes keep their letter case, as Co is not CO and the allele a is not A."""
    return folded(text).rstrip(".") if len(text) > 2 else text


def _in_order(found: Categories) -> Categories:
    """Sort the values, so that the order of the rows decides nothing."""

    def rank(position: int) -> tuple[bool, Hashable, str]:
        key = label_key(found.values[position])
        return isinstance(key, str), key, found.values[position]

    order = sorted(range(len(found.values)), key=rank)
    mapping = np.append(np.argsort(order), -1).astype(np.intp)
    return Categories(mapping[found.codes], [found.values[position] for position in order])


def _declared(table: Table, column: Column, quietly: bool) -> Categories:
    """A nominal attribute, where a declared value may be written in another letter case."""
    found = table.raw(column)
    if len(found.values) == column.declared:
        return found
    names = found.values.copy()
    spellings: dict[str, list[str]] = {}
    for value in names[: column.declared]:
        spellings.setdefault(value.casefold(), []).append(value)
    for code in range(column.declared, len(names)):
        rows = np.flatnonzero(not quietly and found.codes == code)
        if len(matches := spellings.get(names[code].casefold(), [])) == 1:
            if len(rows):
                note(f"In {column.name}, {shown(names[code])} is read as {shown(matches[0])}.")
            names[code] = matches[0]
        elif len(rows):
            raise table.error(
                rows[0],
                f"{shown(names[code])} is not among the values declared for {column.name} "
                f"({name_some(names[: column.declared])}). Correct it, or add it to the header.",
            )
    return found.renamed(names)


def classes_of(table: Table, column: Column, quietly: bool = False) -> Categories:
    """A column as labels. `quietly` is for a mere look, with no notes and no errors."""
    if column.kind == "nominal":
        return _declared(table, column, quietly)
    found = respelled(table, column, label_key) if column.kind == "cells" else table.raw(column)
    if quietly:
        return found
    check_readable(table, column)
    _note_merges(table, column, found)
    return _in_order(found)


def check_readable(table: Table, column: Column) -> None:
    for text, rows in column.faults.items():
        raise _not_a_number(table, column, rows[0], text)


def faults_of(table: Table, column: Column) -> dict[str, list[int]]:
    """The cells that are no numbers in a column of numbers: each text, and its rows."""
    if column.kind != "cells" or is_dates(table, column) or not is_numeric(table, column):
        return column.faults
    return words_among_numbers(table, column)


def words_among_numbers(table: Table, column: Column) -> dict[str, list[int]]:
    raw, faults = table.raw(column), dict[str, list[int]]()
    is_word = each(lambda text: cells.as_number(text, table.decimal) is None, raw.values)
    for row in np.flatnonzero(np.array([*is_word, False])[raw.codes]).tolist():
        faults.setdefault(raw.values[raw.codes[row]], []).append(row)
    return faults


def _not_a_number(table: Table, column: Column, row: int, text: str) -> Exception:
    mark = f" with {shown(table.decimal)} as the decimal mark" if cells.is_number(text) else ""
    return table.error(
        row,
        f"{shown(text)} is not a number{mark}, but {column.name} is a column of numbers. "
        "Correct the cell, empty it if the value is unknown, or ignore the column.",
    )


def share_of_cells(table: Table, column: Column, test: Callable[[str], object]) -> float:
    """The share of a column's filled cells, or of its different values, that pass a test."""
    raw = table.raw(column)
    counts = dict(zip(raw.values[:2000], raw.counts().tolist(), strict=False))
    filled = {text: n for text, n in counts.items() if n and not cells.says_no_number(text)}
    passing = [count for text, count in filled.items() if count and test(text)]
    by_value = len(passing) / max(1, len(filled)) if len(passing) > 2 else 0
    return max(by_value, sum(passing) / max(1, sum(filled.values())))


def is_numeric(table: Table, column: Column) -> bool:
    """Whether a column is meant as numbers, even if some cells are not."""
    if column.kind != "cells":
        return column.kind == "numeric"
    # A marker may be below the limit of detection in most cells.
    share = share_of_cells(table, column, cells.resembles_number)
    return share >= 0.5 or (share > 0 and share_of_cells(table, column, cells.is_limit) > 0.5)


def is_dates(table: Table, column: Column) -> bool:
    return column.kind == "cells" and share_of_cells(table, column, cells.DATE.fullmatch) > 0.5


def numbers_of(table: Table, column: Column) -> Floats:
    """A column as numbers, with NaN for whatever is none."""
    if column.kind != "cells":
        return table.values(column)
    raw = table.raw(column)
    numbers = each(lambda text: cells.as_number(text, table.decimal), raw.values)
    return np.array([*numbers, nan], dtype=np.float64)[raw.codes]


def _checked_numbers(table: Table, column: Column) -> Floats:
    for text, rows in words_among_numbers(table, column).items():
        raise _not_a_number(table, column, rows[0], text)
    return numbers_of(table, column)


def _dates(table: Table, column: Column) -> Floats:
    found, times = table.categories(column), []
    for code, text in enumerate(found.values):
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            raise table.error(
                int(np.argmax(found.codes == code)),
                f"write the date {shown(text)} in {column.name} as year-month-day, as in "
                "2024-03-31, or ignore the column.",
            ) from None
        times.append(stored_date(moment))
    return np.array([*times, nan])[found.codes]


def as_feature(
    table: Table, column: Column, known: Feature | None
) -> tuple[Feature, Floats | None]:
    """A column's feature, and its values if they differ from those in the table.

    `known` is the feature of that name in the model that the file will be predicted with.
    """
    check_readable(table, column)
    name = known.name if known else column.name
    kind = known.kind if known else None
    if column.kind == "date" or (column.kind == "numeric" and kind != "nominal"):
        kind = "date" if "date" in (column.kind, kind) else "numeric"
        return Feature(name, kind, percent=column.percent), None
    if column.kind == "nominal" and len(column.codes) == column.declared:
        return Feature(name, "nominal", tuple(column.codes)), None
    if column.kind == "cells":
        if kind != "nominal" and is_dates(table, column):
            return Feature(name, "date"), _dates(table, column)
        if kind != "nominal" and (kind or is_numeric(table, column) or is_empty(table, column)):
            percent = share_of_cells(table, column, lambda text: "%" in text) > 0.5
            return Feature(name, kind or "numeric", percent=percent), _checked_numbers(
                table, column
            )
        found = respelled(table, column, word_key)
        _note_merges(table, column, found)
        found = _in_order(found)
    else:
        found = (
            _declared(table, column, quietly=False)
            if column.kind == "nominal"
            else table.raw(column)
        )
    if known and column.kind in ("cells", "numeric"):
        spellings = {word_key(value): value for value in known.values}
        spellings |= {value: value for value in known.values}
        found = found.renamed(
            [spellings.get(text, spellings.get(word_key(text), text)) for text in found.values]
        )
    feature = Feature(name, "nominal", tuple(found.values))
    if column.kind == "string":
        return feature, None
    return feature, np.where(found.codes < 0, nan, found.codes)


def is_empty(table: Table, column: Column) -> bool:
    return column.kind == "cells" and not table.categories(column).distinct()
