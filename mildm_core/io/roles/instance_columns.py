"""Keeping the columns that tell a bag's instances apart, although they are no features."""

from typing import NamedTuple

import numpy as np

from mildm_core.data.features import Feature, InstanceColumn
from mildm_core.io.roles.settling import Roles
from mildm_core.io.roles.traits import worth_a_look
from mildm_core.io.tables import cells, naming
from mildm_core.io.tables.table import Categories, Codes, Column, Table
from mildm_core.io.tables.values import is_dates, numbers_of
from mildm_core.numerics import Floats, Ints


class Describing(NamedTuple):
    """A column that is not used, with its values in the table's order."""

    feature: Feature
    values: Floats
    may_name: bool


def describing_columns(roles: Roles) -> list[Describing]:
    table = roles.instances
    used = {*roles.features, roles.label, roles.group, roles.content.file_column}
    if roles.options.bag_ids in (None, "whole", "runs"):
        used.add(roles.bag)  # ids that are cut, such as mol1_conf2, also name their rows
    unused = [column for column in table.columns if column not in used and not column.is_joined]
    return [
        Describing(*_content(table, c), not is_dates(table, c) and c.doubt != naming.POSITION)
        for c in worth_a_look(table, unused)
    ]


def instance_columns(
    describing: list[Describing], rows: Ints, owners: Ints
) -> tuple[InstanceColumn, ...]:
    """`rows` are the table's rows in the order of the instances, and `owners` their bags."""
    has_next = owners[1:] == owners[:-1]
    kept: list[tuple[Feature, Floats]] = []
    naming_rows: list[Feature] = []
    for feature, values, may_name in describing:
        values = values[rows]
        if np.array_equal(values[1:][has_next], values[:-1][has_next], equal_nan=True):
            continue
        kept.append((feature, values))
        if may_name and _names_rows(feature, values, owners):
            naming_rows.append(feature)
    best = max(naming_rows, key=_merit_as_name, default=None)
    return tuple(
        InstanceColumn(feature, _compact(values), holds_names=feature is best)
        for feature, values in kept
    )


def _content(table: Table, column: Column) -> tuple[Feature, Floats]:
    """A column's kind and values. Unlike a feature, it may hold anything, and is never refused."""
    if column.kind == "date":
        return Feature(column.name, kind="date"), table.values(column)
    if _holds_only_numbers(table, column):
        return Feature(column.name), numbers_of(table, column)
    found = _with_faults(table.categories(column), column)
    feature = Feature(column.name, kind="nominal", values=tuple(found.values))
    return feature, np.where(found.codes < 0, np.nan, found.codes)


def _holds_only_numbers(table: Table, column: Column) -> bool:
    if column.kind != "cells":
        return column.kind == "numeric" and not column.faults
    return all(
        cells.as_number(text, table.decimal) is not None and not cells.is_spelled_like_a_name(text)
        for text in table.categories(column).values
    )


def _with_faults(found: Categories, column: Column) -> Categories:
    """Put back the words that turned up in what began as a column of numbers."""
    if not column.faults:
        return found
    code_of = Codes((text, code) for code, text in enumerate(found.values))
    codes = found.codes.copy()
    for text, rows in column.faults.items():
        codes[rows] = code_of[text]
    return Categories(codes, list(code_of))


def _is_called_a_name(feature: Feature) -> bool:
    return naming.hint(feature.name) in ("instance", *naming.ID_HINTS)


def _names_rows(feature: Feature, values: Floats, owners: Ints) -> bool:
    """Whether each instance has a text or a serial number that no other of its bag has."""
    if feature.kind == "date" or not np.isfinite(values).all():
        return False
    if (values != np.floor(values)).any():
        return False
    in_order = values[np.lexsort((values, owners))]
    steps = np.diff(in_order)[owners[1:] == owners[:-1]]
    if feature.kind == "nominal" or _is_called_a_name(feature):
        return bool((steps > 0).all())
    return bool((steps == 1).all())  # other whole numbers may be positions or counts


def _merit_as_name(feature: Feature) -> tuple[bool, bool]:
    return _is_called_a_name(feature), feature.kind == "nominal"


def _compact(values: Floats) -> np.ndarray:
    """Whole numbers and codes, in the smallest type that holds them."""
    largest = np.abs(values).max()
    if largest < 2**31 and (values == np.floor(values)).all():
        return values.astype(np.min_scalar_type(-int(largest) - 1))
    return values
