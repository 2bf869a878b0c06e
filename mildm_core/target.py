"""What is to be predicted: classes, or numbers."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

from mildm_core.support.errors import DataError, SettingsError
from mildm_core.support.frames import is_missing

TargetKind = Literal["classes", "numbers"]

TASKS: dict[str, TargetKind] = {"classification": "classes", "regression": "numbers"}

_MOST_FRACTIONAL_CLASSES = 10
"""A few values such as 0.5 and 1.5 may be doses or grades, and so classes."""


@dataclass(frozen=True)
class Target:
    """Methods and metrics declare the kinds that they suit.

    Attributes
    ----------
    kind : "classes" or "numbers".
    classes : the names of the classes. Empty for numbers.
    positive : the class that is looked for, if there are exactly two.
    """

    kind: TargetKind
    classes: tuple[str, ...] = ()
    positive: str | None = None


def kind_of(labels: Iterable[Any], task: str | None = None) -> TargetKind:
    """Numbers with fractions are amounts, unless they are a few values that each come again."""
    known = [label for label in labels if not is_missing(label)]
    if task is not None:
        if task not in TASKS:
            raise SettingsError(f"The task must be {' or '.join(TASKS)}, not {task}.")
        if TASKS[task] == "numbers" and not all(isinstance(label, Real) for label in known):
            raise DataError("For regression, every label must be a number.")
        return TASKS[task]
    values = set(known)
    has_fractions = any(isinstance(value, Real) and value % 1 != 0 for value in values)
    are_many = len(values) > max(2, min(_MOST_FRACTIONAL_CLASSES, len(known) / 2))
    return "numbers" if has_fractions and are_many else "classes"
