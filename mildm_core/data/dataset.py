"""A data set: bags with their names, labels and schema."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mildm_core.bags import Bags
from mildm_core.data.features import Feature, InstanceColumn
from mildm_core.data.items import Items
from mildm_core.data.long_frame import long_frame
from mildm_core.data.source import ReadOptions, Source
from mildm_core.numerics import Floats
from mildm_core.support.class_names import guess_positive
from mildm_core.support.errors import DataError, SettingsError
from mildm_core.support.frames import is_missing
from mildm_core.support.wording import (
    classes_in_words,
    find_name,
    sizes_in_words,
    thing_in,
)
from mildm_core.support.words import Words
from mildm_core.target import Target, TargetKind, kind_of

if TYPE_CHECKING:
    from pandas import DataFrame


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
        Each bag's class, or the text of its number, or None.
    classes : tuple of str
        The classes that occur, in declared order. Empty if the labels are numbers.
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
        The columns that these were read from. `bag_column` is "" if each file was a bag.
    target_kind : {"classes", "numbers"}
        What the labels are.
    instance_columns : tuple of InstanceColumn
        The columns that differ within bags and are no features. They are never used in learning.
    frame_options : ReadOptions, optional
        The choices that a DataFrame was read with. A file's are in its `source`.
    words : Words
        What the window and reports call a bag and an instance.
    items : Items, optional
        The molecules or pictures that the bags were made from.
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
    words: Words = Words()  # noqa: RUF009, as it is frozen
    items: Items | None = None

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
        task: str | None = None,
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
        task : {"classification", "regression"}, optional
            By default, labels are numbers if many of them have fractions, and otherwise classes.

        Returns
        -------
        Dataset

        Examples
        --------
        >>> from mildm_core import Dataset
        >>> Dataset.from_arrays([[[0, 1], [2, 3]], [[4, 5]]], labels=["no", "yes"])
        <Dataset 'data': 2 bags, 3 instances, 2 features; no: 1, yes (positive): 1>
        """
        bags = bags if isinstance(bags, Bags) else Bags.from_arrays(bags)
        names = bags.feature_names or [f"f{number + 1}" for number in range(bags.n_features)]
        for what, values in {"labels": labels, "ids": ids, "groups": groups}.items():
            if values is not None and len(values) != len(bags):
                raise DataError(f"There are {len(bags)} bags but {len(values)} {what}.")
        given = [None] * len(bags) if labels is None else list(labels)
        given = [None if is_missing(label) else label for label in given]
        kind = kind_of(given, task)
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
            features=tuple(map(Feature, names)),
            groups=None if groups is None else tuple(map(str, groups)),
            target_kind=kind,
        )

    @property
    def target(self) -> Target:
        """What is to be predicted."""
        return Target(self.target_kind, self.classes, self.positive)

    @property
    def has_labels(self) -> bool:
        """Whether any bag has a class or a number."""
        return any(label is not None for label in self.labels)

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
        given = (self.source.options if self.source else self.frame_options) or ReadOptions()
        # A column that differs within the bags here does not name the bags of another file.
        within = [] if self.items else [column.name for column in self.instance_columns]
        within = [name for name in within if name != self.bag_column and name[:7] != "column "]
        made = self.items.options if self.items else ReadOptions()
        return replace(
            given,
            instances=made.instances,
            encoder=made.encoder,
            encoder_hash=made.encoder_hash,
            labels=None,
            labels_sheet=None,
            files=(),
            leave_out=(),
            ignore=tuple(dict.fromkeys([*given.ignore, *within])),
            bag_column=self.bag_column,
            label_column=self.label_column,
            group_column=made.group_column if self.items else self.group_column,
            positive=self.positive,
            task="regression" if self.target_kind == "numbers" else given.task,
            bag_word=self.words.bag,
            instance_word=self.words.instance,
        )

    def label_values(self) -> Floats:
        """Numeric labels as numbers.

        Returns
        -------
        ndarray of shape (n_bags,)
            NaN for a bag without a label.
        """
        return np.array([np.nan if label is None else float(label) for label in self.labels])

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
        if self.target_kind == "numbers":
            raise SettingsError(f"{self.name} has no positive class, as its labels are numbers.")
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

    def with_words(self, bag: str, instance: str) -> Dataset:
        """The same data with other words for a bag and an instance.

        Parameters
        ----------
        bag, instance : str
            Such as "patient" and "cell". A blank one means "bag" or "instance".

        Returns
        -------
        Dataset
        """
        words = Words.typed(bag, instance)
        return replace(self, words=words, source=self.source and self.source.with_words(words))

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
            items=self.items and self.items.only(bags.positions),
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
        return long_frame(self)
