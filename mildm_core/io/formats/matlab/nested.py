"""A matrix for each bag, in a cell array. Labels and names are in it, or in vectors beside it."""

import numpy as np

from mildm_core.io.formats.matlab import instance_labels
from mildm_core.io.formats.matlab.values import (
    Cells,
    Text,
    Value,
    column_of,
    is_matrix,
    is_single,
    singles,
    size_of,
)
from mildm_core.io.tables.matrices import join_rows
from mildm_core.io.tables.table import Categories, Column, Content, Table, check_width
from mildm_core.numerics import Matrix, dense, is_sparse
from mildm_core.progress import note
from mildm_core.support.errors import DataError

_LAYOUT = "The cell array should have a row for each bag: the bag's matrix, then its label."


def holds_bags(value: Value) -> bool:
    if not isinstance(value, Cells):
        return False
    if value.is_line:
        return any(size_of(cell) > 1 for cell in value.values)
    return any(map(size_of, value.values))


def by_column(array: Cells) -> list[list[Value]]:
    """Lists with a value for each bag, whether the array gives a bag a row or a column."""
    count, values = array.height, array.values
    columns = [values[start : start + count] for start in range(0, len(values), count)]
    if count < len(columns) and all(max(map(size_of, column)) > 1 for column in columns[:2]):
        return [values[start::count] for start in range(count)]
    return columns


def has_own_labels(array: Cells) -> bool:
    """Whether it has a column of single values that are not just the bags' names."""

    def are_names(column: list[Value]) -> bool:
        is_text = all(isinstance(value, Text) for value in column)
        return is_text and len(singles(column).values) == len(column) > 2

    return any(all(map(is_single, own)) and not are_names(own) for own in by_column(array))


def _upright(bags: list[Matrix]) -> list[Matrix]:
    """The bags with a row for each instance. It is the features whose number all bags share."""
    shapes = {number: bag.shape for number, bag in enumerate(bags, 1) if size_of(bag)}
    heights, widths = map(set, zip(*shapes.values(), strict=True))
    height, width = next(iter(shapes.values()))
    if len(widths) == 1:
        if len(heights) == 1 and len(shapes) > 1:
            note(
                f"Every bag is a {height} × {width} matrix, whose rows were taken as the "
                "instances. If its columns are the instances, transpose the matrices."
            )
        return bags
    if len(heights) == 1:
        note(f"Every bag has {height} rows, so those were taken as the features.")
        return [bag.T.tocsr() if is_sparse(bag) else np.ascontiguousarray(bag.T) for bag in bags]
    number = next(number for number, shape in shapes.items() if shape[1] != width)
    raise DataError(
        f"Bag {number} has {shapes[number][1]} columns and the first has {width}. Give every bag "
        "the same features, with a row for each instance."
    )


def _joined(bags: list[Matrix]) -> Matrix:
    filled = [bag for bag in bags if size_of(bag)]
    check_width(width := filled[0].shape[1])
    if 2 * sum(size_of(bag) for bag in filled if is_sparse(bag)) < sum(map(size_of, filled)):
        filled = list(map(dense, filled))
    return join_rows(filled, width)


def _heights(values: list[Value]) -> list[int]:
    return [value.shape[0] if size_of(value) else 0 for value in values]


def read_nested(array: Cells, beside: dict[str, Categories]) -> Content:
    """`beside` are vectors with a value for each bag."""
    if not all(is_matrix(value) or isinstance(value, Text) for value in array.values):
        raise DataError(f"A cell holds neither text nor a matrix of real numbers. {_LAYOUT}")
    parts = by_column(array)
    largest = max(parts, key=lambda part: sum(map(size_of, part)))
    if not (any(map(size_of, largest)) and all(map(is_matrix, largest))):
        raise DataError(f"Its cells do not hold a matrix for each bag. {_LAYOUT}")
    bags = _upright(largest)
    sizes, matrix = np.array(_heights(bags)), _joined(bags)
    features = [Column(f"f{position + 1}") for position in range(matrix.shape[1])]
    columns, codes, labellings = [], [], instance_labels.possible_labels(beside)
    for position, part in enumerate(parts, 1):
        name = f"column {position}"
        if part is largest:
            columns.append(Column(name, "relational", inner=features))
            codes.append(sizes)
        elif not all(map(is_single, part)):
            columns.append(Column(name, "relational"))
            codes.append(np.array(_heights(part)))
        else:
            vector = singles(part)
            columns.append(column_of(name, vector))
            codes.append(vector.codes)
            labellings.append(instance_labels.numbers_in(vector))
    scalars = [column for column in columns if column.is_coded]
    if len(scalars) == 1 and not beside:
        scalars[0].is_output = True
    columns += [column_of(name, vector) for name, vector in beside.items()]
    codes += [vector.codes for vector in beside.values()]
    owners, starts = np.repeat(np.arange(len(sizes)), sizes), np.cumsum(sizes) - sizes
    if instance_labels.ends_in_labels(matrix, owners, (own[sizes > 0] for own in labellings)):
        features[-1].doubt = instance_labels.DOUBT

    def where(row: int) -> str:
        return f"Bag {owners[row] + 1}, instance {row - starts[owners[row]] + 1}"

    outer = Table(columns, np.array(codes, dtype=np.float64).T, lambda row: f"Bag {row + 1}")
    return Content(Table(features, matrix, where), outer, sizes)
