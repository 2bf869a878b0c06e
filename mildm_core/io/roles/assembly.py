"""Building the data set once the columns have their roles."""

from dataclasses import replace

import numpy as np

from mildm_core.bags import LARGEST_VALUE, Bags, stored_values
from mildm_core.data.dataset import Dataset
from mildm_core.data.features import Feature
from mildm_core.io.roles import Roles
from mildm_core.io.roles.ids import note_bags
from mildm_core.io.roles.instance_columns import describing_columns, instance_columns
from mildm_core.io.roles.labels import used_values
from mildm_core.io.roles.nouns import words_for
from mildm_core.io.tables.matrices import first_too_large, row_blocks, take, with_column
from mildm_core.io.tables.table import Column, Table
from mildm_core.io.tables.values import as_feature
from mildm_core.numerics import Floats, Ints, Matrix, is_sparse
from mildm_core.progress import checkpoint, note
from mildm_core.support.wording import counted, name_some


def assemble(roles: Roles) -> Dataset:
    """Make the data set. This uses up the instances' table."""
    table, ids = roles.instances, roles.bags.values
    groups = tuple(map(str, roles.groups.texts())) if roles.groups else None
    if roles.content.sizes is None:
        rows = np.argsort(roles.bags.codes, kind="stable")
        owners = roles.bags.codes[rows]
    else:
        rows, owners = np.arange(len(table)), np.repeat(roles.bags.codes, roles.content.sizes)
    describing = describing_columns(roles)
    features, matrix, missing = _features(roles, rows)
    # What a sheet of labels says of a row's bag does not make the row an instance.
    measured = np.flatnonzero([not column.is_joined for column in roles.features])
    blank = missing == len(features)
    if missing.any() and 0 < len(measured) < len(features):
        blank = _missing_by_row(matrix[:, measured]) == len(measured)
    if not roles.is_nested and blank.any():
        note(f"Left out {counted(int(blank.sum()), 'row')} with no value for any feature.")
        matrix = take(matrix, np.flatnonzero(~blank), np.arange(len(features)))
        rows, owners, missing = rows[~blank], owners[~blank], missing[~blank]
    if missing.any():
        count, place = counted(int(missing.sum()), "missing value"), ""
        if roles.has_bag_in_each_file:
            place = f", in {name_some([ids[bag] for bag in np.unique(owners[missing > 0])])},"
        note(f"{count}{place} will be filled in from training bags.")
    sizes, labels = np.bincount(owners, minlength=len(ids)), roles.labels
    empty = [ids[bag] for bag in np.flatnonzero(sizes == 0)]
    note_bags(empty, "is empty or missing and is left out", "are empty or missing and are left out")
    if roles.label and roles.request.features is None:
        unlabelled = [ids[bag] for bag in np.flatnonzero(labels.codes < 0)]
        ending = "no label and cannot be learned from"
        note_bags(unlabelled, f"has {ending}", f"have {ending}")
    bag_weights = roles.table.weights if roles.is_nested else None
    if bag_weights is not None or table.weights is not None:
        note("The file has weights. They are kept when saving, but not used in learning.")
    classes = tuple(used_values(labels)) if roles.target_kind == "classes" else ()
    positive = roles.positive if len(classes) == 2 else None
    if roles.label and roles.label.kind != "nominal":
        # A table declares no order, so the positive class goes second, as in ARFF.
        classes = tuple(sorted(classes, key=lambda name: name == positive))
    group_column = None
    if roles.group and groups:
        group_column = roles.group.group_of or roles.group.name
    kept = instance_columns(describing, rows, owners)
    return Dataset(
        name=roles.request.stem,
        bags=Bags(matrix, np.concatenate([[0], np.cumsum(sizes)])),
        ids=tuple(ids),
        labels=tuple(labels.texts()),
        classes=classes,
        positive=positive,
        features=features,
        groups=groups,
        bag_weights=bag_weights,
        instance_weights=None if table.weights is None else table.weights[rows],
        instance_columns=kept,
        bag_column="" if roles.has_bag_in_each_file else roles.bag.name if roles.bag else None,
        label_column=roles.label.name if roles.label else None,
        group_column=group_column,
        target_kind=roles.target_kind,
        words=words_for(roles, kept),
    )


def _features(roles: Roles, rows: Ints) -> tuple[tuple[Feature, ...], Matrix, Ints]:
    """The features, their matrix, and how many values each of its rows lacks."""
    table, columns = roles.instances, roles.features
    features, recoded = [], {}
    for position, column in enumerate(columns):
        if position % 1024 == 0:
            checkpoint()
        known = roles.known.get(column)
        feature, values = as_feature(table, column, known)
        if not table.has_header and not known and not column.is_joined:
            feature = replace(feature, name=f"f{position + 1}")
        features.append(feature)
        if values is not None:
            recoded[position] = values[rows]
    is_complete = _is_complete(table, columns, recoded)
    matrix = _matrix_of(table, rows, columns)
    for position, values in recoded.items():
        matrix = with_column(matrix, position, values)
    if is_complete:
        return tuple(features), matrix, np.zeros(len(rows), dtype=np.intp)
    if place := first_too_large(matrix):
        raise table.error(
            rows[place[0]],
            f"{columns[place[1]].name} is {matrix[place]:g}, and numbers must be smaller than "
            f"{LARGEST_VALUE:g} in size. Correct it, or mark it as missing with ?.",
        )
    return tuple(features), matrix, _missing_by_row(matrix)


def _is_complete(table: Table, columns: list[Column], recoded: dict[int, Floats]) -> bool:
    """Whether it is plain, without another pass over the values, that none is missing or huge."""
    if is_sparse(table.matrix):
        return False
    largest = np.finfo(np.float32).max
    low, high, has_missing = table.ends()
    is_ordinary = (~has_missing & (low > -largest) & (high < largest))[table.positions(columns)]
    return bool(is_ordinary.all()) and all((abs(own) < largest).all() for own in recoded.values())


def _matrix_of(table: Table, rows: Ints, columns: list[Column]) -> Matrix:
    """Some rows and columns of a table, in the table's own memory if that has room."""
    inner = table.positions([column for column in columns if column not in table.beside])
    outer = columns[len(inner) :]
    if is_sparse(table.matrix) and outer:
        from scipy import sparse

        parts = take(table.matrix, rows, inner), sparse.csr_array(table.block(rows, outer))
        return sparse.hstack(parts, format="csr")
    width, size = table.matrix.shape[1], len(rows) * len(columns)
    room = table.room if (np.diff(rows) == 1).all() and len(columns) > 0.8 * width else None
    if not outer and (room is None or len(inner) == width):
        return take(table.matrix, rows, inner)
    if room is None or room.size < size:
        room = np.empty(size, table.matrix.dtype)
    matrix = room[:size].reshape(len(rows), len(columns))
    # Rows that grow move towards the end, so the last must go first.
    for part in row_blocks(matrix)[:: -1 if len(columns) > width else 1]:
        checkpoint()
        own = table.matrix[rows[part]]
        matrix[part, : len(inner)] = own if len(inner) == width else own.take(inner, axis=1)
        for position, column in enumerate(outer, len(inner)):
            matrix[part, position] = table.beside[column].at(rows[part])
    return matrix


def _missing_by_row(matrix: Matrix) -> Ints:
    if is_sparse(matrix):
        rows = np.searchsorted(
            matrix.indptr, np.flatnonzero(np.isnan(stored_values(matrix))), "right"
        )
        return np.bincount(rows - 1, minlength=matrix.shape[0])
    counts = np.zeros(len(matrix), dtype=np.intp)
    for part in row_blocks(matrix):
        checkpoint()
        if (missing := np.isnan(matrix[part])).any():
            counts[part] = missing.sum(axis=1)
    return counts
