"""The columns that say where an instance is. A model must not learn from the place of a cell."""

import re

from mildm_core.io.roles.traits import sample_of
from mildm_core.io.tables import naming
from mildm_core.io.tables.table import Column, Table
from mildm_core.support.wording import folded

_PLACE_WORDS = frozenset(
    {"centroid", "centroids", "coord", "coords", "coordinate", "coordinates", "bbox", "bounding"}
)
_MIDDLE_WORDS = frozenset({"location", "center", "centre"})
_WEAKER_WORDS = frozenset(
    {"position", "pos", "loc", "tile", "patch", "cell", "spatial"}
    | {"global", "local", "pixel", "px", "um", "μm", "min", "max"}
)
_NOT_A_PLACE = frozenset({"distance", "dist", "displacement", "width", "height", "size"})
_IMAGEJ = re.compile(r"([XY])(?:M|Start)|(?:B|Feret)([XY])")
_AXES = frozenset("xyz")
_SMALLEST_PICTURE = 50


def _words(name: str) -> set[str]:
    if found := _IMAGEJ.fullmatch(name):
        return {folded(found[1] or found[2])}
    spaced = re.sub(r"^([xXyY])(?=M(?:in|ax)$)", r"\1 ", name)
    return set(map(folded, naming.words_of(spaced)))


def position_columns(table: Table, columns: list[Column]) -> list[Column]:
    """Those of a table's columns that hold coordinates."""
    words = {c: _words(c.name) for c in columns if not (c.is_measured or c.is_joined)}
    words = {column: own for column, own in words.items() if not own & _NOT_A_PLACE}
    plain, weak = [], []
    for column, own in words.items():
        has_axis = bool(own & _AXES) or column.name[-1:] in ("0", "1", "2", "3")
        if (own & _PLACE_WORDS and has_axis) or (own & _AXES and own & _MIDDLE_WORDS):
            plain.append(column)
        elif own & _AXES and own - _AXES <= _WEAKER_WORDS and not column.name[-1:].isdigit():
            weak.append(column)
    # X and Y alone may be what was measured, as in a cloud of points or by an accelerometer.
    axes = {axis for column in weak for axis in words[column] & _AXES}
    if {"x", "y"} <= axes and len(columns) >= len(plain + weak) + 2:
        flat = [column for column in weak if "z" not in words[column]]
        if not any(column.is_coded for column in flat):
            sample = sample_of(table, flat)
            if not (sample < 0).any() and (sample > _SMALLEST_PICTURE).any(axis=0).all():
                return plain + weak
    return plain
