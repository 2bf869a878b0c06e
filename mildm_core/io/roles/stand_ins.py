"""Values that stand in for a missing one, such as -999 or <LOD."""

import re
from collections.abc import Hashable, Iterable
from math import nan

import numpy as np

from mildm_core.data.source import ReadOptions
from mildm_core.io.questions import Answer, Questions
from mildm_core.io.request import shown
from mildm_core.io.roles.traits import sample_of
from mildm_core.io.tables import cells
from mildm_core.io.tables.table import Column, Table
from mildm_core.io.tables.values import faults_of, is_numeric, label_key, numbers_of
from mildm_core.numerics import Floats, is_sparse
from mildm_core.support.wording import counted, folded, name_some

_NINES = re.compile(r"-999+\.\d\d?|-9+(?:\.9+)?|99+(?:\.9+)?|-?(?:888+|777+|99+[78])")
_MOST_QUESTIONS = 6
_MOST_TEXTS = 20


def is_made_of_nines(number: float) -> bool:
    """Such as -9, 99, -99.9 or 888, which people type where they have no value."""
    if abs(number) < 9:  # spares writing most measurements as text
        return False
    is_float32 = abs(number) < 1e4 and float(np.float32(number)) == number
    written = float(str(np.float32(number))) if is_float32 else number  # -99.9, not -99.9000015
    return _NINES.fullmatch(cells.number_text(written)) is not None


class StandIns:
    """What the user has said about values. Each is "VALUE", or "COLUMN=VALUE" for one column."""

    def __init__(self, *options: ReadOptions) -> None:
        self._missing = [value for given in options for value in given.missing]
        self._zero = [value for given in options for value in given.zero]
        self._real = [value for given in options for value in given.keep_value]

    @staticmethod
    def _keys(values: Iterable[str], column: Column, in_any_column: bool = True) -> set[Hashable]:
        keys = set()
        for value in values:
            if in_any_column:
                keys.add(label_key(value))
            if folded(value).startswith(folded(column.name) + "="):
                keys.add(label_key(value.split("=", column.name.count("=") + 1)[-1]))
        return keys

    def is_real(self, column: Column, text: str) -> bool:
        return label_key(text) in self._keys(self._real, column)

    def apply(self, table: Table, columns: Iterable[Column], is_label: bool = False) -> None:
        """Change the table's values."""
        if not (self._missing or self._zero):
            return
        if is_sparse(table.matrix):  # whose columns are slow to take, so only those concerned
            given = [label_key(value.rpartition("=")[2]) for value in self._missing + self._zero]
            is_given = np.isin(table.matrix.data, [key for key in given if isinstance(key, float)])
            places = set(table.matrix.indices[is_given].tolist())
            columns = [c for c in columns if c.is_coded or table.position[c] in places]
        for column in columns:
            # A stand-in such as -1 must not take one of a label's two classes with it.
            in_any_column = not is_label or table.categories(column).distinct() > 2
            # A column of numbers with <LOD in it is a measurement, whatever it is called.
            takes_zero = not is_label or bool(faults_of(table, column))
            meanings = dict.fromkeys(self._keys(self._zero, column, takes_zero), 0.0)
            meanings |= dict.fromkeys(self._keys(self._missing, column, in_any_column), nan)
            _replace(table, column, meanings)


def _replace(table: Table, column: Column, meanings: dict[Hashable, float]) -> None:
    values = table.values(column)
    changed = values.copy()
    for text in list(column.faults):
        if (key := label_key(text)) in meanings:
            changed[column.faults.pop(text)] = meanings[key]
    if column.is_coded:
        for text, code in list(column.codes.items()):
            if (key := label_key(text)) in meanings and not cells.is_verbatim(text):
                changed[values == code] = nan if np.isnan(meanings[key]) else column.codes["0"]
    elif column.kind == "numeric":
        for key, meaning in meanings.items():
            if isinstance(key, float):
                changed[(values == key) | (values == table.matrix.dtype.type(key))] = meaning
    if not np.array_equal(values, changed, equal_nan=True):
        table.set_values(column, changed)


def ask_about_texts(table: Table, columns: list[Column], questions: Questions) -> None:
    """Cells such as <LOD or n.d. in columns of numbers."""
    places: dict[str, list[tuple[Column, list[int]]]] = {}
    for column in columns:
        faults = faults_of(table, column)
        # Very many different texts, or another decimal mark, are faults for the user to correct.
        if len(faults) <= _MOST_TEXTS and not any(map(cells.is_number, faults)):
            for text, rows in faults.items():
                places.setdefault(cells.trimmed(text), []).append((column, rows))
    below_limit = list(filter(cells.is_limit, places))
    batches = [[text] for text in places if text not in below_limit]
    for texts in ([below_limit] if below_limit else []) + batches[:_MOST_QUESTIONS]:
        found = [place for text in texts for place in places[text]]
        (column, rows), count = found[0], sum(len(rows) for _, rows in found)
        names = list(dict.fromkeys(column.name for column, _ in found))
        text = (
            f"{table.where(rows[0])}: {shown(texts[0])} is not a number, but {column.name} is a "
            "column of numbers. "
            + (f"There are {count:,} such cells, in {name_some(names)}. " if count > 1 else "")
            + "If it is a slip, correct the file. Otherwise, what does it stand for?"
        )
        answers = [
            Answer("Count it as missing", {"missing": texts}),
            Answer("Count it as 0: too little to measure", {"zero": texts}),
            Answer(f"Leave out {name_some(names, 3)}", {"ignore": names}),
        ]
        questions.ask(text, answers)


def find_odd_numbers(
    table: Table, columns: list[Column], are_declared: bool
) -> dict[float, dict[Column, int]]:
    """Numbers that lie apart from their columns as stand-ins do, with their counts in each.

    A format with `declared` features has its own mark for a missing value, so only nines count.
    """
    found: dict[float, dict[Column, int]] = {}
    for column in _with_a_gap(table, [c for c in columns if c.kind == "numeric"], are_declared) + [
        c for c in columns if c.kind == "cells" and is_numeric(table, c)
    ]:
        values = numbers_of(table, column)
        if not _may_hold_stand_ins(values := values[np.isfinite(values)]):
            continue
        numbers, counts = np.unique(values, return_counts=True)
        for position in apart(numbers, counts):
            if is_made_of_nines(numbers[position]) or not are_declared:
                found.setdefault(float(numbers[position]), {})[column] = int(counts[position])
    return found


def _may_hold_stand_ins(values: Floats) -> bool:
    """One lies at an end, and is made of nines or recurs. This spares sorting most columns."""
    ends = (values.min(), values.max()) if len(values) else ()
    return any(is_made_of_nines(end) or np.count_nonzero(values == end) >= 3 for end in ends)


def _with_a_gap(table: Table, columns: list[Column], are_declared: bool) -> list[Column]:
    """The columns worth a full look, from their extremes and a sample."""
    if not columns or not len(table):
        return []
    if is_sparse(table.matrix):
        numbers = np.unique(table.matrix.data[np.abs(table.matrix.data) >= 9])
        nines = [number for number in numbers[numbers % 1 == 0] if is_made_of_nines(number)]
        places = set(table.matrix.indices[np.isin(table.matrix.data, nines)].tolist())
        return [column for column in columns if table.position[column] in places][:1000]
    ends = np.array(table.ends()[:2])[:, table.positions(columns)]
    has_nines = np.array([any(map(is_made_of_nines, pair)) for pair in ends.T.tolist()])
    if are_declared:
        return [column for column, nines in zip(columns, has_nines, strict=True) if nines]
    ordered = np.sort(np.vstack([ends, sample_of(table, columns)]), axis=0)
    with np.errstate(invalid="ignore", over="ignore"):  # infinities are refused later
        gaps = np.nan_to_num(np.diff(ordered, axis=0))
        is_wide = gaps.max(axis=0) > 0.4 * (ends[1] - ends[0])
        has_whole_end = (ends % 1 == 0).any(axis=0)
    is_varied = np.count_nonzero(gaps, axis=0) > 2
    suspect = has_nines | (has_whole_end & is_varied & (is_wide | (ends[0] == -1)))
    return [column for column, chosen in zip(columns, suspect, strict=True) if chosen]


def apart(numbers: Floats, counts: np.ndarray) -> list[int]:
    """The positions of the lowest and highest values that look like stand-ins."""
    first, last = 0, len(numbers) - 1
    while first < last and is_made_of_nines(numbers[first]):
        first += 1
    while last > first and is_made_of_nines(numbers[last]):
        last -= 1
    found = []
    for position in [*range(first), *range(last + 1, len(numbers))]:
        low, high = numbers[first], numbers[last]
        gap = max(low - numbers[position], numbers[position] - high)
        is_far = gap > (high - low) * (0.5 if counts[position] > 1 else 3)
        if last > first and (is_far or numbers[position] < 0 <= low):
            found.append(position)
    if found or len(numbers) < 9:
        return found
    for position, rest in (0, numbers[1:]), (len(numbers) - 1, numbers[:-1]):
        number, span = numbers[position], rest[-1] - rest[0]
        gap = np.abs(rest - number).min()
        if number % 1 or counts[position] < 3 or counts[position] > counts.sum() / 2:
            continue
        is_minus_one = number == -1 and rest[0] >= 0 and counts[0] > counts[1]
        if is_minus_one or gap > span * (1 if number == 0 else 3):
            found.append(position)
    return found


def ask_about_numbers(
    found: dict[float, dict[Column, int]], stand_ins: StandIns, questions: Questions
) -> None:
    for number, counts in list(found.items())[:_MOST_QUESTIONS]:
        value = cells.number_text(number)
        names = [column.name for column in counts if not stand_ins.is_real(column, value)]
        if not names:
            continue
        # A small number, such as -1, may well be real in the other columns.
        values = [value] if abs(number) > 900 else [f"{name}={value}" for name in names]
        text = (
            f"{value} stands in {counted(sum(counts.values()), 'cell')} of {name_some(names)}, "
            "apart from the other values. Does it mean that there is no value?"
        )
        real = Answer("No, it is a real value", {"keep_value": values})
        questions.ask(text, [Answer("Yes, count it as missing", {"missing": values}), real], real)
