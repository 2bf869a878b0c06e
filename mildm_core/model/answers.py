"""What a model says about bags, as tables."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mildm_core.io import write_table
from mildm_core.support.frames import frame_of, html_of
from mildm_core.support.wording import counted, name_some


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
        return (dict(zip(header, row, strict=True)) for row in self.rows())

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
        columns = (c.tolist() if isinstance(c, np.ndarray) else c for c in self.columns.values())
        return list(zip(*columns, strict=True))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write CSV, TSV, xlsx or flat ARFF, by the path's suffix."""
        write_table(path, self.header, self.rows(), nominal=self.nominal)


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

    Importance is how strongly the instance speaks for the class that `score` is about.
    """

    offsets: Any = None

    def of_bag(self, position: int) -> Listing:
        """One bag's instances, most important first."""
        start, stop = self.offsets[position : position + 2]
        order = start + np.argsort(self["rank"][start:stop])
        return Listing({name: column[order] for name, column in self.columns.items()}, self.notes)
