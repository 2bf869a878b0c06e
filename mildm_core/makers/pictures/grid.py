"""Where a picture's patches lie."""

from itertools import pairwise
from math import ceil
from typing import NamedTuple, Self

import numpy as np

from mildm_core.numerics import Ints

FEWEST_PATCHES, MOST_PATCHES = 256, 4096
WINDOW = 48
"""The most patches across or down that are encoded together. Time grows as their number squared."""

PLACE = ("x", "y", "width", "height")


class Grid(NamedTuple):
    """Patches that cover a picture of `width` × `height` pixels, row by row."""

    width: int
    height: int
    columns: int
    rows: int

    @classmethod
    def over(cls, width: int, height: int, patch: int) -> Self:
        """At the picture's own resolution, unless that gives too few patches or too many."""
        count = min(max(width * height / patch**2, FEWEST_PATCHES), MOST_PATCHES)
        side = max(1, (width * height / count) ** 0.5)
        fewer = max(1, round(min(width, height) / side))
        more = min(max(1, round(max(width, height) / side)), MOST_PATCHES // fewer)
        return cls(width, height, *((more, fewer) if width >= height else (fewer, more)))

    def windows(self) -> list[tuple[slice, slice]]:
        """The rows and the columns of each."""
        downs, acrosses = (
            [slice(*ends) for ends in pairwise(_edges(count, ceil(count / WINDOW)).tolist())]
            for count in (self.rows, self.columns)
        )
        return [(down, across) for down in downs for across in acrosses]

    def places(self) -> Ints:
        """For each patch, the values that `PLACE` names."""
        xs, ys = _edges(self.width, self.columns), _edges(self.height, self.rows)
        grids = *np.meshgrid(xs[:-1], ys[:-1]), *np.meshgrid(np.diff(xs), np.diff(ys))
        return np.column_stack([grid.ravel() for grid in grids])


def _edges(length: int, parts: int) -> Ints:
    return (2 * np.arange(parts + 1) * length + parts) // (2 * parts)
