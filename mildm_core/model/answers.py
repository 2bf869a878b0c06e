"""What a model says about bags, as tables."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mildm_core.data.features import Feature, feature_column
from mildm_core.data.items import Items
from mildm_core.io import write_table
from mildm_core.numerics import Floats, Ints, Matrix, blocks
from mildm_core.support.frames import frame_of, html_of
from mildm_core.support.wording import counted, name_some
from mildm_core.support.words import Words

_CELLS_AT_ONCE = 2**18


def texts(values: Sequence[Any]) -> np.ndarray:
    return np.array(values, dtype=object)


def yes_or_no(mask: np.ndarray) -> np.ndarray:
    return texts(["no", "yes"])[mask.astype(np.intp)]


@dataclass(frozen=True, eq=False, repr=False)
class Listing:
    """Equally long columns by name, each a list or an array. None or NaN is an empty cell.

    Indexing by a name gives a column, and iterating gives each row as a dict.
    """

    columns: dict[str, Any]
    notes: tuple[str, ...] = ()
    nominal: dict[str, Sequence[str]] = field(default_factory=dict)

    @property
    def header(self) -> tuple[str, ...]:
        return tuple(self.columns)

    def __getitem__(self, column: str) -> Any:
        return self.columns[column]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        header = self.header
        return (dict(zip(header, row, strict=True)) for row in self._each_row())

    def __repr__(self) -> str:
        names = name_some(self.header, 8)
        return f"<{type(self).__name__}: {counted(len(self), 'row')} of {names}>"

    def _repr_html_(self) -> str:
        return html_of(self.header, zip(*self.columns.values(), strict=True), len(self))

    def to_frame(self) -> Any:
        """The same table as a DataFrame."""
        return frame_of(self.columns)

    def rows(self) -> list[tuple[Any, ...]]:
        """Each row as a tuple, in the order of `header`."""
        return list(self._each_row())

    def _each_row(self) -> Iterator[tuple[Any, ...]]:
        """A part at a time, since a million rows as Python objects take gigabytes."""
        for part in blocks(len(self), _CELLS_AT_ONCE // len(self.columns)):
            cut = (column[part] for column in self.columns.values())
            yield from zip(
                *(c.tolist() if isinstance(c, np.ndarray) else c for c in cut), strict=True
            )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write CSV, TSV, xlsx or flat ARFF, by the path's suffix."""
        write_table(path, self.header, self._each_row(), nominal=self.nominal)


@dataclass(frozen=True, eq=False, repr=False)
class Predictions(Listing):
    """A row for each bag: `bag`, `predicted`, `score` and `probability`; with more than two
    classes, each one's too; `actual` if the file has labels; and `doubt`, why a bag has no answer.

    `score` and `probability` are the positive class's or, of more than two, the predicted one's.
    For numbers, `low` and `high` take their place: a 90% interval. Without labels, `metrics` is
    empty.
    """

    metrics: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Listing):
    """A row for each instance, in the file's order: `bag`, `instance` (from 1), `importance`,
    `rank` in its bag, `key` (yes for rank 1), and the bag's `predicted` class and `score`. Pool
    methods add the member it is nearest to, as `resembles_bag` and `resembles_instance`.
    Then come the instance's own name and other columns, `telling` (yes or no), the bag's
    `telling_count` and `telling_share`, and the features' values, the most telling first.

    Importance is how strongly the instance speaks for the class that `score` is about, or
    for a high number. Numbers have no `score`.

    Attributes
    ----------
    ids : each bag's name.
    instance_columns, feature_columns : which columns hold the data's own values.
    positions : the two columns that hold x and y, or None.
    items : the molecules or pictures that the bags were made from, or None.
    speaks_for : what a high importance speaks for. It is "" if that is each bag's predicted class.
    """

    offsets: Any = None
    ids: tuple[str, ...] = ()
    instance_columns: tuple[str, ...] = ()
    feature_columns: tuple[str, ...] = ()
    positions: tuple[str, str] | None = None
    items: Items | None = None
    speaks_for: str = ""
    words: Words = field(default_factory=Words)

    def by_bag(self) -> Listing:
        """A row for each bag that has instances: `bag`, `predicted`, for classes `score`,
        `instances`, `telling_count`, `telling_share` and `key_instance`."""
        keys, sizes = np.flatnonzero(self["rank"] == 1), np.diff(self.offsets)
        columns: dict[str, Any] = {
            name: self[name][keys] for name in ("bag", "predicted", "score") if name in self.columns
        }
        columns["instances"] = sizes[sizes > 0]
        columns |= {name: self[name][keys] for name in ("telling_count", "telling_share")}
        return Listing(columns | {"key_instance": self["instance"][keys]}, self.notes)

    def of_bag(self, position: int) -> Listing:
        """One bag's instances, most important first."""
        start, stop = self.offsets[position : position + 2]
        order = start + np.argsort(self["rank"][start:stop])
        return Listing({name: column[order] for name, column in self.columns.items()}, self.notes)


@dataclass(frozen=True, eq=False, repr=False)
class InstanceSample:
    """Some telling instances and some others, as they were read, for plots.

    `kinds` is -1 for one of the others, and else the position in `kind_names` of what the
    instance speaks for, such as "class ill".
    """

    features: tuple[Feature, ...]
    values: Matrix
    kinds: Ints
    kind_names: tuple[str, ...]

    def column(self, name: str) -> tuple[Feature, Floats]:
        """The feature of this name, and each instance's value."""
        return feature_column(self.features, self.values, name)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FeatureRanking(Listing):
    """A row for each feature, best first: `feature`, `importance` from 0 to 1, `direction`,
    `stands_out` (yes or no) and, for classes, the `class` that the direction is about.

    `direction` is "higher" or "lower" in that class, or in bags with a high number. Of a nominal
    feature it is such as "is red" or "is not red". It is empty where the importance is 0.

    Attributes
    ----------
    stands_out : the names of the features that stand out, best first. There may be none.
    sentence : the finding in words.
    sample : instances for the plots.
    is_readable : False for an encoder's features, which mean nothing one by one.
    dataset : the name of the data that was looked at.
    """

    stands_out: tuple[str, ...]
    sentence: str
    sample: InstanceSample
    dataset: str = ""
    words: Words = field(default_factory=Words)
    is_readable: bool = True
