"""Labels that are numbers to be learned as such, and telling them from numbered classes."""

from math import isfinite, isnan
from typing import Literal

import numpy as np

from mildm_core.io.questions import Answer, Questions
from mildm_core.io.request import shown
from mildm_core.io.roles import stand_ins
from mildm_core.io.roles.labels import used_values
from mildm_core.io.roles.regrouping import cut_names
from mildm_core.io.tables import cells
from mildm_core.io.tables.table import Categories, Column, Table, each
from mildm_core.io.tables.values import label_key
from mildm_core.numerics import Floats
from mildm_core.progress import note
from mildm_core.support.errors import DataError
from mildm_core.support.wording import counted, name_some

_MOST_NUMERIC_CLASSES = 10
_FEWEST_TO_JUDGE = 5


def as_written(table: Table, column: Column) -> Categories:
    """Each row's label, with numbers in one spelling whatever the file's decimal mark."""
    decimal = table.decimal if column.kind == "cells" else "."

    def spelled(text: str) -> str | None:
        number = cells.as_number(text, decimal)
        if number is None:
            return cells.as_text(text)
        return None if isnan(number) else cells.number_text(number)

    found = table.raw(column)
    codes = found.codes.copy()
    for code, rows in enumerate(column.faults.values(), len(found.values)):
        codes[rows] = code
    names = each(spelled, found.values) + list(map(cells.trimmed, column.faults))
    return Categories(codes, [*found.values, *column.faults]).renamed(names)


def _number(text: str) -> float:
    """NaN for a text that is no finite number."""
    number = cells.as_number(text)
    return number if number is not None and isfinite(number) and "," not in text else np.nan


def values_of(labels: Categories) -> Floats:
    """Each label as a number, or NaN."""
    return np.array([*map(_number, labels.values), np.nan])[labels.codes]


def _words(labels: Categories) -> list[str]:
    return [name for name in used_values(labels) if isnan(_number(name))]


def _is_series(numbers: Floats) -> bool:
    """Such as 1, 2, 3, perhaps with a stand-in such as -999."""
    real = [number for number in numbers if not stand_ins.is_made_of_nines(number)]
    return any((np.diff(own) == 1).all() for own in (numbers, real))


def evident_kind(labels: Categories) -> Literal["classes", "numbers", "either"]:
    """What the bags' labels are, by their values alone."""
    values, words = values_of(labels), _words(labels)
    numbers = np.unique(values[~np.isnan(values)])
    bags = np.count_nonzero(~np.isnan(values))
    # Most of an assay's results may be beyond its limit, as >10000 is.
    names = [word for word in words if not (cells.resembles_number(word) or cells.is_limit(word))]
    if len(numbers) < _FEWEST_TO_JUDGE or len(names) > len(numbers) / 2:
        return "classes"
    are_few = len(numbers) <= _MOST_NUMERIC_CLASSES
    if (numbers % 1).any() and (not are_few or len(numbers) > bags / 2):
        return "numbers"
    recur = len(numbers) <= bags / 3
    return "classes" if recur and (are_few or _is_series(numbers)) else "either"


def ask_which_kind(name: str, labels: Categories, questions: Questions) -> None:
    """For numbers that may be classes. Without asking, they are."""
    count, numbers = labels.distinct(), numbers_in(labels)
    text = (
        f"{name} holds {count:,} different values for "
        f"{counted(int(labels.counts().sum()), 'bag')}. Are they an amount, or classes?"
    )
    as_classes = Answer(f"They are {count:,} classes", {"task": "classification"})
    answers = [Answer("An amount: learn the number", {"task": "regression"}), as_classes]
    if numbers is not None:
        middle = middle_of(numbers)
        words = f"Two classes: {' and '.join(cut_names(middle))}"
        answers.append(Answer(words, {"cut_at": middle}))
    answers.append(Answer("Read the file without labels", {"label_column": ""}))
    questions.ask(text, answers, as_classes)


def numbers_in(labels: Categories) -> Floats | None:
    """Each labelled bag's number, in rising order, if every label is one."""
    keys = [label_key(text) for text in labels.texts() if text is not None]
    numbers = [key for key in keys if isinstance(key, float)]
    return np.sort(numbers) if 0 < len(numbers) == len(keys) else None


def middle_of(numbers: Floats) -> float:
    """The one of these sorted numbers that, as the lowest of the high class, best halves them."""
    values, firsts = np.unique(numbers, return_index=True)
    return float(values[1:][np.abs(firsts[1:] - len(numbers) / 2).argmin()])


def without_words(
    column: Column, labels: Categories, is_new: bool, questions: Questions
) -> Categories:
    """Ask about labels such as >10000. Bags that are to be predicted can do without theirs."""
    words = _words(labels)
    limits = {word: word.lstrip("<>≤≥=~ ") for word in words}
    limits = {word: limit for word, limit in limits.items() if not isnan(_number(limit))}
    others = [word for word in words if word not in limits]
    if others and len(others) == labels.distinct() and not is_new:
        raise DataError(
            f"{column.name} cannot be learned as a number, since it holds {name_some(others)}. "
            "Choose a column of numbers as the label, or learn these as classes."
        )
    for batch in filter(None, (list(limits), others)):
        count = np.isin(labels.codes, [labels.values.index(word) for word in batch]).sum()
        text = (
            f"{column.name} is not a plain number for {counted(int(count), 'bag')}: "
            f"{name_some(list(map(shown, batch)))}."
        )
        if is_new:
            note(f"{text} Those count as having no label.")
            continue
        values = [f"{column.name}={word}" for word in batch]
        answers = [Answer("Count it as missing: those bags have no label", {"missing": values})]
        if batch is not others:
            taken = f"Take the limit as the value: {name_some([limits[w] for w in batch], 3)}"
            answers.append(Answer(taken, {"rename_class": [f"{w}={limits[w]}" for w in batch]}))
        if all(map(cells.is_limit, batch)):
            answers.append(Answer("Count it as 0: too little to measure", {"zero": values}))
        questions.ask(f"{text} If it is a slip, correct the file. Otherwise, what is it?", answers)
    numbers = map(_number, labels.values)
    return labels.renamed([None if isnan(n) else cells.number_text(n) for n in numbers])


def ask_about_stand_ins(
    column: Column, labels: Categories, said: stand_ins.StandIns, questions: Questions
) -> Categories:
    """Ask about labels such as -999. Returns the labels to go on with."""
    values = values_of(labels)
    numbers, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    names: list[str | None] = list(labels.values)
    for position in stand_ins.apart(numbers, counts):
        name = cells.number_text(numbers[position])
        if said.is_real(column, name):
            continue
        text = (
            f"{column.name} is {name} for {counted(int(counts[position]), 'bag')}, apart from the "
            "other values. Does it mean that there is no value?"
        )
        value = f"{column.name}={name}"
        missing = Answer("Yes, count it as missing: those bags have no label", {"missing": value})
        real = Answer("No, it is a real value", {"keep_value": value})
        if questions.ask(text, [missing, real], real) is missing:
            names[labels.values.index(name)] = None
    return labels.renamed(names)


def note_if_skewed(column: Column, labels: Categories) -> None:
    values = values_of(labels)
    low, middle, high = np.nanquantile(values, [0, 0.5, 1]) if labels.distinct() else (0, 0, 0)
    if low > 0 and high >= 1000 * low and high >= 20 * middle:
        note(
            f"{column.name} runs from {low:g} to {high:g}, so its few largest values will decide "
            "what is learned. Such a number is better given as its logarithm."
        )
