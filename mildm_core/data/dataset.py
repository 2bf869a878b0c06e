"""A data set: bags with their names, labels and schema."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import chain
from math import isnan
from numbers import Number
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from mildm_core.bags import Bags
from mildm_core.numerics import Floats, dense
from mildm_core.support.class_names import guess_positive
from mildm_core.support.errors import DataError, SettingsError
from mildm_core.target import Target, TargetKind, kind_of

if TYPE_CHECKING:
    from pandas import DataFrame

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


def sizes_in_words(bags: int, instances: int, features: int) -> str:
    return (
        f"{counted(bags, 'bag')}, {counted(instances, 'instance')}, {counted(features, 'feature')}"
    )


def classes_in_words(counts: Mapping[str, int], positive: str | None) -> str:
    """Such as "inactive: 60, active (positive): 40"."""
    entries = []
    for name, count in counts.items():
        mark = " (positive)" if name == positive else ""
        entries.append(f"{name[:30]}{mark}: {count:,}")
    return name_some(entries, most=4) or "no labels"


def folded(text: str) -> str:
    """What stays the same however a word is typed."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def find_name(name: str, names: Sequence[str]) -> int | None:
    """The position of a name: as it is spelled, or failing that in another case or spacing."""
    if name in names:
        return names.index(name)
    wanted = folded(name)
    return next((position for position, own in enumerate(names) if folded(own) == wanted), None)


def is_frame(data: object) -> bool:
    """Whether this is a pandas DataFrame. Whoever has one has imported pandas, so we need not."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.DataFrame)


def is_missing(value: object) -> bool:
    """Whether a value is one of the ways in which Python, NumPy and pandas say "none"."""
    if isinstance(value, float | np.floating):
        return isnan(value)
    pandas = sys.modules.get("pandas")
    return value is None or (pandas is not None and (value is pandas.NA or value is pandas.NaT))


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


@dataclass(frozen=True, eq=False)
class InstanceColumn:
    """A column that differs within bags and is no feature, such as a conformer or a position.

    Attributes
    ----------
    schema : Feature
        Its name and kind, and its different texts if it holds text.
    stored : array of shape (n_instances,)
        Each instance's value, held as that of a feature is, in the smallest type that fits.
    holds_names : bool
        Whether it is the column that names the instances.
    """

    schema: Feature
    stored: np.ndarray
    holds_names: bool = False

    def __repr__(self) -> str:
        return f"<InstanceColumn {self.name!r}: {counted(len(self.stored), 'value')}>"

    @property
    def name(self) -> str:
        return self.schema.name

    def values(self, rows: Any = slice(None)) -> list[Any]:
        """The values of some instances.

        Parameters
        ----------
        rows : slice or array of int, optional
            Rows of `Dataset.bags.instances`. By default all of them.

        Returns
        -------
        list
            Texts, numbers or dates, with None where a value is missing.
        """
        return [self._value(number) for number in self.stored[rows].tolist()]

    def _value(self, number: float) -> Any:
        if isnan(number):
            return None
        if self.schema.kind == "nominal":
            return self.schema.values[int(number)]
        return date_of(number) if self.schema.kind == "date" else number


def stored_date(moment: datetime) -> int:
    """A date as a feature holds it. One without a zone is UTC, so that every machine agrees."""
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)


def date_of(stored: float) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=stored)


@dataclass(frozen=True)
class ReadOptions:
    """The user's choices about a file. Each field is also a command-line flag.

    A column is given by its name, in any letter case, or by its number from 1.

    Parameters
    ----------
    bag_column : str, optional
        The column that says which bag a row belongs to.
    label_column : str, optional
        The column of the labels. "" says that the file has none.
    group_column : str, optional
        The column of the groups, such as patients. "" says that the bags are in no groups.
    ignore : sequence of str
        Columns to leave out.
    positive : str, optional
        The class that is looked for.
    encoding : str, optional
        The encoding of a text file.
    keep : sequence of str
        Columns to use as features although they look like names, row numbers or labels.
    decimal : {".", ","}, optional
        The decimal mark of a table.
    sheet : str, optional
        The sheet of a workbook, or the variable of a MATLAB file.
    bag_ids : str, optional
        A bag is the rows with the same "whole" id, or each of the "runs" of rows with one id, or
        the rows whose ids have the same "stem" (all but the last part) or parts ("2", "1-2").
    bag_within : str, optional
        A column within each value of which the ids start again.
    group_ids : str, optional
        Bags whose ids have the same stem or parts, written as above, are a group.
    own_groups : bool, default False
        A bag whose group is empty is a group of its own.
    missing, zero : sequence of str
        Values, such as -999 or <LOD, that count as missing, or as 0.
    keep_value : sequence of str
        Values that are real although they look like stand-ins.
    task : str, optional
        "classification" says that a label of many different numbers holds classes.
    match : sequence of str
        For a model's features that the file calls otherwise, texts such as "column=feature".
    no_questions : bool, default False
        Take doubtful columns and values as they stand, with a note on each.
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
        for name in "bag_column", "label_column", "group_column", "bag_within":
            if type(column := getattr(self, name)) is int:  # a DataFrame's column may be called 0
                object.__setattr__(self, name, str(column))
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
        """The same choices as a command's arguments.

        Returns
        -------
        list of str
        """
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
    """The files that a data set came from: enough to read it again and to notice a change.

    Parameters
    ----------
    path : str
        The main file, which is the one to give to `read`.
    sha256 : str
        Its hash.
    options : ReadOptions
        The choices that it was read with.
    companions : tuple of (str, str)
        The other files that were read, such as a .names file: each one's path from the main
        file's folder, and its hash. The paths are relative so that the files can move together.
    """

    path: str
    sha256: str
    options: ReadOptions = field(default_factory=ReadOptions)
    companions: tuple[tuple[str, str], ...] = ()

    @property
    def files(self) -> tuple[tuple[Path, str], ...]:
        """Every file's path and hash, the main file first."""
        main = Path(self.path)
        others = ((main.parent / name, digest) for name, digest in self.companions)
        return (main, self.sha256), *others

    @property
    def hashes(self) -> tuple[str, ...]:
        """Equal for sources with the same content, wherever they are."""
        return tuple(digest for _, digest in self.files)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Bags as a file holds them, including those that are empty or have no label.

    `read` and `Dataset.from_arrays` make one.

    Parameters
    ----------
    name : str
        What results call the data.
    bags : Bags
        The instances of each bag.
    ids : tuple of str
        Each bag's name.
    labels : tuple of str or None
        Each bag's class, or None.
    classes : tuple of str
        The classes that occur, in declared order.
    positive : str or None
        The positive class when there are exactly two, otherwise None.
    features : tuple of Feature
        The columns of the instances.
    groups : tuple of str, optional
        Each bag's group, such as its patient. Folds keep a group together.
    bag_weights, instance_weights : array, optional
        Kept for writing back, and never used in learning.
    notes : tuple of str
        Anything odd that reading found, in sentences.
    source : Source, optional
        The files that hold exactly these bags, if any do.
    bag_column, label_column, group_column : str, optional
        The columns that these were read from.
    target_kind : {"classes", "numbers"}
        What the labels are.
    instance_columns : tuple of InstanceColumn
        The columns that differ within bags and are no features. They are never used in learning.
    frame_options : ReadOptions, optional
        The choices that a DataFrame was read with. A file's are in its `source`.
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
    instance_columns: tuple[InstanceColumn, ...] = ()
    frame_options: ReadOptions | None = None

    def __repr__(self) -> str:
        sizes = sizes_in_words(len(self.bags), self.bags.n_instances, len(self.features))
        labels = classes_in_words(self.class_counts(), self.positive)
        if self.target_kind == "numbers":
            labels = "numeric labels"
        return f"<Dataset {self.name!r}: {sizes}; {labels}>"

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
        """Make a data set from a matrix for each bag.

        Parameters
        ----------
        bags : Bags, or a sequence of 2-D arrays or of DataFrames
            Numbers, with a row for each instance. The features of arrays are named f1, f2, ...
            Those of DataFrames take the first bag's column names, by which the others are matched.
        labels : sequence, optional
            Each bag's label, with None or NaN for a bag that has none.
        name : str, default "data"
            What results call the data.
        ids : sequence, optional
            Each bag's name. By default its number from 1.
        groups : sequence, optional
            Each bag's group, such as its patient.

        Returns
        -------
        Dataset

        Examples
        --------
        >>> from mildm_core import Dataset
        >>> Dataset.from_arrays([[[0, 1], [2, 3]], [[4, 5]]], labels=["no", "yes"])
        <Dataset 'data': 2 bags, 3 instances, 2 features; no: 1, yes (positive): 1>
        """
        bags, feature_names = _named_bags(bags)
        for what, values in {"labels": labels, "ids": ids, "groups": groups}.items():
            if values is not None and len(values) != len(bags):
                raise DataError(f"There are {len(bags)} bags but {len(values)} {what}.")
        given = [None] * len(bags) if labels is None else list(labels)
        given = [None if is_missing(label) else label for label in given]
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
            features=tuple(map(Feature, feature_names)),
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

    @cached_property
    def instance_names(self) -> tuple[str, ...] | None:
        """A name for each row of `bags.instances`, or None if no column names the instances."""
        for column in self.instance_columns:
            if column.holds_names:
                names = column.values()
                return tuple(name if isinstance(name, str) else str(int(name)) for name in names)
        return None

    def reading(self) -> ReadOptions:
        """How it was read, with what was guessed filled in.

        Returns
        -------
        ReadOptions
            For the `like` of `read`, to read other files in the same way.
        """
        given = self.source.options if self.source else self.frame_options
        return replace(
            given or ReadOptions(),
            bag_column=self.bag_column,
            label_column=self.label_column,
            group_column=self.group_column,
            positive=self.positive,
        )

    def class_counts(self) -> dict[str, int]:
        """Count the bags of each class.

        Returns
        -------
        dict of str to int
            In the order of `classes`.
        """
        counts = Counter(self.labels)
        return {name: counts[name] for name in self.classes}

    def with_positive(self, name: str) -> Dataset:
        """The same data with another positive class.

        Parameters
        ----------
        name : str
            One of the two classes. Letter case need not match.

        Returns
        -------
        Dataset
        """
        if len(self.classes) != 2:
            raise SettingsError(
                f"A positive class needs exactly two classes, and {self.name} has "
                f"{len(self.classes)}. With more, each class takes its turn as the positive one."
            )
        position = find_name(name, self.classes)
        if position is None:
            raise SettingsError(
                f"{self.name} has no class called {name}. Choose {' or '.join(self.classes)}."
            )
        positive = self.classes[position]
        source = self.source and replace(
            self.source, options=replace(self.source.options, positive=positive)
        )
        return replace(self, positive=positive, source=source)

    def subset(self, positions: Any) -> Dataset:
        """Some of the bags, with the same schema and classes.

        Parameters
        ----------
        positions : slice, array of int or mask
            Which bags, in which order.

        Returns
        -------
        Dataset
            It has no `source`.
        """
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
            instance_columns=tuple(
                replace(column, stored=column.stored[bags.instance_rows])
                for column in self.instance_columns
            ),
        )

    def labelled(self) -> Dataset:
        """The bags that can be learned from.

        Returns
        -------
        Dataset
            The bags with a label and at least one instance.
        """
        usable = (self.bags.sizes > 0) & np.array([x is not None for x in self.labels], dtype=bool)
        return self if usable.all() else self.subset(usable)

    def to_frame(self) -> DataFrame:
        """The long table, with a row for each instance. It needs pandas.

        Returns
        -------
        pandas.DataFrame
            The bag, its group if any, the `instance_columns`, the features, and the label if any.
            Nominal values are categoricals, dates are in UTC, and sparse features become dense.
            An empty bag has no row.
        """
        import pandas as pd

        features = pd.DataFrame(dense(self.bags.instances), copy=True)
        for position, feature in enumerate(self.features):
            if feature.kind != "numeric":
                features[position] = _for_pandas(feature, features[position].to_numpy())
        features.columns = [feature.name for feature in self.features]
        taken = set(features.columns)

        def series(values: Any, *names: str | None) -> Any:
            name = _free_name([name for name in names if name], taken)
            taken.add(name)
            return pd.Series(values, name=name)

        def for_each_instance(values: Sequence[Any]) -> list[Any]:
            return [values[owner] for owner in self.bags.owners.tolist()]

        own = [series(_for_pandas(c.schema, c.stored), c.name) for c in self.instance_columns]
        before = [series(for_each_instance(self.ids), self.bag_column, "bag")]
        if self.groups:
            before.append(series(for_each_instance(self.groups), self.group_column, "group"))
        after = []
        if any(label is not None for label in self.labels):
            labels = series(for_each_instance(self.labels), self.label_column, "class")
            after.append(labels.astype(float) if self.target_kind == "numbers" else labels)
        return pd.concat([*before, *own, features, *after], axis="columns")


def _free_name(names: list[str], taken: set[str]) -> str:
    """The first of these names that no column has, or else the last with a number."""
    last = names[-1] if names else "column"
    numbered = (f"{last} ({number})" for number in range(2, len(taken) + 3))
    return next(name for name in chain(names, numbered) if name not in taken)


def _for_pandas(feature: Feature, stored: np.ndarray) -> Any:
    import pandas as pd

    if feature.kind == "nominal":
        codes = np.nan_to_num(stored, nan=-1).astype(np.intp)
        return pd.Categorical.from_codes(codes, categories=feature.values)
    if feature.kind == "date":
        return stored.astype(np.float64).astype("datetime64[ms]")
    # Arithmetic on the smallest type that fits would overflow.
    return stored.astype(np.int64) if stored.dtype.kind == "i" else stored


def _named_bags(given: Any) -> tuple[Bags, list[str]]:
    """The bags that `Dataset.from_arrays` was given, and the names of their features."""
    if is_frame(given):
        raise DataError("Give a list with a DataFrame for each bag. For one long table, use read.")
    columns: list[Any] = []
    if isinstance(given, Bags):
        bags = given
    else:
        arrays = list(given)
        if frames := [array for array in arrays if is_frame(array)]:
            columns = list(frames[0].columns)
            arrays = [_by_name(bag, number, columns) for number, bag in enumerate(arrays, 1)]
        bags = Bags.from_arrays(arrays)
    # pandas numbers the columns that were given no names.
    if columns == list(range(len(columns))):
        return bags, [f"f{position + 1}" for position in range(bags.n_features)]
    return bags, list(map(str, columns))


def _by_name(bag: Any, number: int, columns: list[Any]) -> Floats:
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
    except (TypeError, ValueError):
        raise DataError(
            f"In bag {number}, {column.name} does not hold numbers. Leave it out, or give one long "
            "table to read, which also takes words and dates."
        ) from None
