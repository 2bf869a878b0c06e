"""One matrix of instances, with vectors of bag ids and labels for each instance or each bag."""

import numpy as np

from mildm_core.io.formats.matlab import instance_labels
from mildm_core.io.formats.matlab.values import column_of
from mildm_core.io.questions import Questions
from mildm_core.io.request import Request
from mildm_core.io.roles.bag_column import BagFinder
from mildm_core.io.roles.partitions import follows
from mildm_core.io.tables import naming
from mildm_core.io.tables.table import (
    Categories,
    Column,
    Content,
    Table,
    check_width,
    outer_columns,
)
from mildm_core.numerics import Floats, Ints, Matrix, is_sparse
from mildm_core.progress import note
from mildm_core.support.errors import DataError

_APART = "it is a variable of its own, outside the matrix of features"


def _where(row: int) -> str:
    return f"Instance {row + 1}"


def _features(matrix: Matrix, is_unnamed: bool = False) -> list[Column]:
    check_width(matrix.shape[1])
    names = (f"f{number}" for number in range(1, matrix.shape[1] + 1))
    return [Column(name, is_measured=True, is_unnamed=is_unnamed) for name in names]


def read_one_bag(matrix: Matrix) -> Content:
    matrix = matrix if is_sparse(matrix) else np.ascontiguousarray(matrix)
    return Content(Table(_features(matrix, is_unnamed=True), matrix, _where), is_one_bag=True)


def instance_axis(matrix: Matrix, vectors: dict[str, Categories]) -> int | None:
    """The side that a vector of ids or labels fits. Those repeat, unlike names of features."""
    lengths = {len(own.codes) for own in vectors.values() if len(own.values) < len(own.codes)}
    return next((axis for axis in (0, 1) if matrix.shape[axis] in lengths), None)


def _codes(vectors: dict[str, Categories]) -> Floats:
    return np.array([vector.codes for vector in vectors.values()], dtype=np.float64).T


def _bag_ids(vectors: dict[str, Categories], request: Request, questions: Questions) -> str:
    """The name of the vector that will be taken for the bag."""
    columns = [column_of(name, vector) for name, vector in vectors.items()]
    chosen = naming.find(str(request.options.bag_column or ""), columns)
    label = naming.find(str(request.options.label_column or ""), columns)
    if chosen is None:
        free = [column for column in columns if column is not label]
        table = Table(columns, _codes(vectors), _where)
        chosen, _ = BagFinder(table, free, label).choose(questions)
    return chosen.name


def _lists(vector: Categories, ids: Categories) -> bool:
    return set(vector.values) == set(ids.values)


def _places(name: str, ids: Categories, of_bags: dict[str, Categories]) -> Ints:
    """Where each instance's bag stands in the vectors that have a value for each bag."""
    numbers = instance_labels.numbers_in(ids)
    for listing in of_bags.values():
        if _lists(listing, ids):
            place = {text: row for row, text in enumerate(listing.texts())}
            return np.array([place[text] for text in ids.values])[ids.codes]
    keys = np.array(ids.values)[ids.codes] if np.isnan(numbers).any() else numbers
    distinct, first_rows, ranks = np.unique(keys, return_index=True, return_inverse=True)
    if (np.diff(first_rows) > 0).all():
        return ranks
    listed = ", ".join(of_bags)
    if distinct.tolist() == list(range(1, len(distinct) + 1)):
        note(f"The numbers in {name} were taken as each bag's position in {listed}.")
        return ranks
    if keys is not numbers and (np.diff(ids.codes) >= 0).all():
        note(f"The values of {listed} were given to the bags in the order that {name} has them.")
        return ids.codes
    raise DataError(
        f"The ids in {name} are not in order, so it is unclear which bag each value of {listed} "
        "belongs to. Add a variable that lists the bags' ids, or give a value for each instance."
    )


def read_flat(
    matrix: Matrix, vectors: dict[str, Categories], request: Request
) -> tuple[Content, list[str]]:
    """The table, and the names of the vectors that fit it."""
    from scipy import sparse

    if instance_axis(matrix, vectors) == 1:
        matrix = matrix.T.tocsr() if is_sparse(matrix) else matrix.T
        note("The matrix has a column for each instance, judging by the other variables.")
    fitting = {name: own for name, own in vectors.items() if len(own.codes) == matrix.shape[0]}
    questions = Questions()
    bag = _bag_ids(fitting, request, questions)
    ids = fitting[bag]
    of_bags = {
        name: own
        for name, own in vectors.items()
        if len(own.codes) == len(ids.values) and name not in fitting
    }
    if of_bags:
        questions.raise_any()  # otherwise they are asked later, with the table to look at
        places = _places(bag, ids, of_bags)
        fitting |= {
            name: own._replace(codes=own.codes[places])
            for name, own in of_bags.items()
            if not _lists(own, ids)
        }
    columns = [column_of(name, vector) for name, vector in fitting.items()]
    features, others = _features(matrix), {n: own for n, own in fitting.items() if n != bag}
    edges = outer_columns(columns + features)
    for column, vector in zip(columns, fitting.values(), strict=True):
        if not follows(vector.codes, ids.codes):
            column.doubt = _APART
        if is_sparse(matrix) and column not in edges:
            column.kind = "string"  # or a sparse table's roles would pass over it
    # With nothing else to go by, two values that vary within bags can only be instance labels.
    if len(others) == 1 and len(next(iter(others.values())).values) == 2:
        for column in columns:
            column.is_output = bool(column.doubt)
    labellings = [
        instance_labels.highest_of_bags(labels, ids.codes)
        for labels in instance_labels.possible_labels(others)
    ]
    if instance_labels.ends_in_labels(matrix, ids.codes, labellings):
        features[-1].doubt, features[-1].is_measured = instance_labels.DOUBT, False
    if is_sparse(matrix):
        matrix = sparse.hstack([sparse.csr_array(_codes(fitting)), matrix], format="csr")
    else:
        whole = np.empty((len(matrix), len(columns) + len(features)))  # in rows, unlike MATLAB's
        matrix = np.concatenate([_codes(fitting), matrix], axis=1, out=whole)
    return Content(Table(columns + features, matrix, _where)), [*fitting, *of_bags]
