"""A data set: bags with their names, labels and schema."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime, timedelta
from numbers import Number
from typing import Any, Literal

import numpy as np

from mildm_core.bags import Bags
from mildm_core.numerics import Floats
from mildm_core.support.class_names import guess_positive
from mildm_core.support.errors import DataError, SettingsError
from mildm_core.target import Target, TargetKind, kind_of

_ID_CUT = re.compile(r"stem|(?:1-)?[1-9]")
_ID_WORDS = re.compile(r"\b(?:ids?|name|no|nr|num|number|code|key|column|\d+)\b")


def name_some(names: Sequence[str], most: int = 5) -> str:
    """A short list of names for a message."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def plural(noun: str) -> str:
    """In English. A word in another script is left as it is."""
    if noun.endswith("mouse"):
        return noun.removesuffix("mouse") + "mice"
    if re.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    if re.search(r"(?:ch|sh|ss|x)$", noun):
        return noun + "es"
    return noun + "s" if re.search(r"[a-rt-z]$", noun) else noun


def counted(count: int, noun: str) -> str:
    """Such as "1 bag" or "3,130 bags"."""
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def thing_in(column: str | None) -> str:
    """What a column of groups names: "patient" for PatientID or patient_no."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", column or "").lower()
    return " ".join(_ID_WORDS.sub("", spaced).split()) or "group"


@dataclass(frozen=True)
class Feature:
    """One column of the instances.

    A nominal value is stored as its position in `values`, a date as milliseconds since 1970 UTC,
    and a missing value as NaN. `percent` says that the file wrote 0.12 as 12%.
    """

    name: str
    kind: Literal["numeric", "nominal", "date"] = "numeric"
    values: tuple[str, ...] = ()
    percent: bool = field(default=False, compare=False)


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
    group_column : "" says that the bags are in no groups.
    keep : columns to use as features although they look like names, row numbers or labels.
    decimal : the decimal mark of a table, "." or ",".
    sheet : the sheet of a workbook, or the variable of a MATLAB file.
    bag_ids : a bag is the rows with the same "whole" id, or each of the "runs" of rows with one id,
        or the rows whose ids have the same "stem" (all but the last part) or parts ("2", "1-2").
    bag_within : a column within each value of which the ids start again.
    group_ids : bags whose ids have the same stem or parts, written as above, are a group.
    own_groups : a bag whose group is empty is a group of its own.
    missing, zero : values, such as -999 or <LOD, that count as missing, or as 0.
    keep_value : values that are real although they look like stand-ins.
    task : "classification" says that a label of many different numbers holds classes.
    match : for a model's features that the file calls otherwise, texts such as "column=feature".
    no_questions : take doubtful columns and values as they stand, with a note on each.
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
    bag_ids: str | None = None
    bag_within: str | None = None
    group_ids: str | None = None
    own_groups: bool = False
    missing: tuple[str, ...] = ()
    zero: tuple[str, ...] = ()
    keep_value: tuple[str, ...] = ()
    task: str | None = None
    match: tuple[str, ...] = ()
    no_questions: bool = False

    def __post_init__(self) -> None:
        for name in "ignore", "keep", "missing", "zero", "keep_value", "match":
            given = getattr(self, name)
            several = [given] if isinstance(given, str | Number) else given or ()
            object.__setattr__(self, name, tuple(map(str, several)))
        for name, others in ("bag_ids", ["whole", "runs"]), ("group_ids", []):
            way = getattr(self, name)
            if way is not None and way not in others and not _ID_CUT.fullmatch(str(way)):
                words = ", ".join([*others, "stem"])
                raise SettingsError(
                    f"{name} must be {words}, or parts such as 2 or 1-2: not {way}."
                )
            object.__setattr__(self, name, way and str(way))
        if self.task not in (None, "classification"):
            raise SettingsError(f"MILDM learns classes only, so the task cannot be {self.task}.")

    def flags(self) -> list[str]:
        """The same choices as a command's arguments."""
        arguments = []
        for name, given in asdict(self).items():
            for value in given if isinstance(given, tuple) else [given]:
                if value is not None and value is not False:
                    arguments += as_flag(name, value)
        return arguments


def as_flag(name: str, value: object) -> list[str]:
    """A field of `ReadOptions` or of the settings as a command's arguments."""
    flag = "--" + name.replace("_", "-")
    if value is True:
        return [flag]
    return [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]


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
    bag_column, label_column, group_column : the columns that these were read from.
    target_kind : whether the labels are classes or numbers.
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
    group_column: str | None = None
    target_kind: TargetKind = "classes"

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
        kind = kind_of(given)
        classes: tuple[str, ...] = ()
        if kind == "classes":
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
            target_kind=kind,
        )

    @property
    def target(self) -> Target:
        """What is to be predicted."""
        return Target(self.target_kind, self.classes, self.positive)

    @property
    def group_word(self) -> str:
        """What the user calls a group, such as "patient"."""
        return thing_in(self.group_column)

    def reading(self) -> ReadOptions:
        """How it was read, with what was guessed filled in, for reading other files like it."""
        return replace(
            self.source.options if self.source else ReadOptions(),
            bag_column=self.bag_column,
            label_column=self.label_column,
            group_column=self.group_column,
            positive=self.positive,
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
