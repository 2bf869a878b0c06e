"""A data set: bags with their names, labels and schema."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

import numpy as np

from mildm_core.bags import Bags
from mildm_core.errors import DataError, SettingsError
from mildm_core.numerics import Floats

_POSITIVE_WORDS = (
    *("1", "+1", "1.0", "+", "true", "t", "yes", "y", "pos", "positive", "active"),
    *("ja", "oui", "si", "sí", "sim", "wahr", "vrai", "verdadero"),  # as other Excels write them
)


def sounds_positive(name: Any) -> bool:
    return str(name).strip().casefold() in _POSITIVE_WORDS


def guess_positive(classes: Sequence[Any]) -> int:
    """Which of two classes is positive: the one named like 1 or yes, otherwise the second."""
    first, second = map(sounds_positive, classes)
    return 0 if first and not second else 1


def name_some(names: Sequence[str], most: int = 5) -> str:
    """A short list of names for a message."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def counted(count: int, noun: str) -> str:
    """Such as "1 bag" or "3,130 bags"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@dataclass(frozen=True)
class Feature:
    """One column of the instances.

    A nominal value is stored as its position in `values`, a date as milliseconds since 1970 UTC,
    and a missing value as NaN.
    """

    name: str
    kind: Literal["numeric", "nominal", "date"] = "numeric"
    values: tuple[str, ...] = ()


def stored_date(moment: datetime) -> int:
    """A date as a feature holds it. One without a zone is UTC, so that every machine agrees."""
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)


def date_of(stored: float) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=stored)


@dataclass(frozen=True)
class ReadOptions:
    """The user's choices about a file. Each field is also a command-line flag.

    A column is given by its name, in any letter case, or by its number from 1.

    Attributes
    ----------
    label_column : "" says that the file has no labels.
    keep : columns to use as features although they look like names, row numbers or labels.
    decimal : the decimal mark of a table, "." or ",".
    sheet : the sheet of a workbook, or the variable of a MATLAB file.
    """

    bag_column: str | None = None
    label_column: str | None = None
    group_column: str | None = None
    ignore: tuple[str, ...] = ()
    positive: str | None = None
    encoding: str | None = None
    keep: tuple[str, ...] = ()
    decimal: str | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class Source:
    """Where a data set came from: enough to read it again and to notice a change."""

    path: str
    sha256: str
    options: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Bags as a file holds them, including those that are empty or have no label.

    Attributes
    ----------
    labels : each bag's class, or None.
    classes : the classes that occur, in declared order.
    positive : the positive class when there are exactly two, otherwise None.
    groups : each bag's group, such as its patient. Folds keep a group together.
    bag_weights, instance_weights : kept for writing back, and never used in learning.
    notes : anything odd that reading found, in sentences.
    bag_column, label_column : the columns that the ids and the labels were read from.
    """

    name: str
    bags: Bags
    ids: tuple[str, ...]
    labels: tuple[str | None, ...]
    classes: tuple[str, ...]
    positive: str | None
    features: tuple[Feature, ...]
    groups: tuple[str, ...] | None = None
    bag_weights: Floats | None = None
    instance_weights: Floats | None = None
    notes: tuple[str, ...] = ()
    source: Source | None = None
    bag_column: str | None = None
    label_column: str | None = None

    @classmethod
    def from_arrays(
        cls,
        bags: Any,
        labels: Sequence[Any] | None = None,
        *,
        name: str = "data",
        ids: Sequence[Any] | None = None,
        groups: Sequence[Any] | None = None,
    ) -> Dataset:
        """Make a data set from a list of 2-D numeric arrays, with features named f1, f2, ..."""
        bags = bags if isinstance(bags, Bags) else Bags.from_arrays(bags)
        for what, values in {"labels": labels, "ids": ids, "groups": groups}.items():
            if values is not None and len(values) != len(bags):
                raise DataError(f"There are {len(bags)} bags but {len(values)} {what}.")
        given = [None] * len(bags) if labels is None else list(labels)
        # NaN, the one value that differs from itself, is how NumPy and pandas say "no label".
        given = [label if label == label else None for label in given]
        classes = tuple(map(str, sorted({label for label in given if label is not None})))
        return cls(
            name=name,
            bags=bags,
            ids=tuple(map(str, range(1, len(bags) + 1) if ids is None else ids)),
            labels=tuple(None if label is None else str(label) for label in given),
            classes=classes,
            positive=classes[guess_positive(classes)] if len(classes) == 2 else None,
            features=tuple(Feature(f"f{i + 1}") for i in range(bags.n_features)),
            groups=None if groups is None else tuple(map(str, groups)),
        )

    def class_counts(self) -> dict[str, int]:
        counts = Counter(self.labels)
        return {name: counts[name] for name in self.classes}

    def with_positive(self, name: str) -> Dataset:
        """The same data with another positive class. Letter case need not match."""
        if len(self.classes) != 2:
            raise SettingsError(
                f"A positive class needs exactly two classes, and {self.name} has "
                f"{len(self.classes)}. With more, each class takes its turn as the positive one."
            )
        matches = [c for c in self.classes if c == name] or [
            c for c in self.classes if c.casefold() == name.casefold()
        ]
        if not matches:
            raise SettingsError(
                f"{self.name} has no class called {name}. Choose {' or '.join(self.classes)}."
            )
        source = self.source and replace(
            self.source, options=replace(self.source.options, positive=matches[0])
        )
        return replace(self, positive=matches[0], source=source)

    def subset(self, positions: Any) -> Dataset:
        """The bags at these positions, with the same schema and classes."""
        bags = Bags(self.bags.instances, self.bags.offsets)[positions]

        def pick(values: Any) -> Any:
            return values and tuple(values[position] for position in bags.positions)

        bag_weights, instance_weights = self.bag_weights, self.instance_weights
        return replace(
            self,
            source=None,  # no file holds just these bags
            bags=bags.detached(),
            ids=pick(self.ids),
            labels=pick(self.labels),
            groups=pick(self.groups),
            bag_weights=None if bag_weights is None else bag_weights[bags.positions],
            instance_weights=(
                None if instance_weights is None else instance_weights[bags.instance_rows]
            ),
        )

    def labelled(self) -> Dataset:
        """The bags that can be learned from: those with a label and an instance."""
        usable = (self.bags.sizes > 0) & np.array([x is not None for x in self.labels], dtype=bool)
        return self if usable.all() else self.subset(usable)
