"""Opening structs and objects, so that their fields are variables like any other."""

import numpy as np

from mildm_core.io.formats.matlab.values import (
    EMPTY,
    Cells,
    Struct,
    Text,
    Value,
    as_vector,
    size_of,
)
from mildm_core.numerics import dense
from mildm_core.support.errors import DataError

_DAMAGED_LABELS = "The labels of its PRTools data set do not fit their list. Save it again."


def opened(name: str, value: Value) -> dict[str, Value]:
    """Fields are named as in MATLAB, x.data. One of a struct array becomes a line of cells."""
    if not isinstance(value, Struct):
        return {name: value}
    if value.count > 1:
        return {
            f"{name}.{field}": Cells(value.count, list(map(_unwrapped, values)))
            for field, values in value.fields.items()
        }
    return opened_fields({field: values[0] for field, values in value.fields.items()}, f"{name}.")


def opened_fields(fields: dict[str, Value], prefix: str = "") -> dict[str, Value]:
    if {"data", "nlab", "lablist"} <= fields.keys():
        fields = _prtools_fields(fields)
    return {
        name: inner
        for field, value in fields.items()
        for name, inner in opened(prefix + field, value).items()
    }


def _unwrapped(value: Value) -> Value:
    return value.values[0] if isinstance(value, Cells) and len(value.values) == 1 else value


def _prtools_fields(fields: dict[str, Value]) -> dict[str, Value]:
    """The fields that describe instances. Others, such as the priors, could fit by chance."""
    ident = fields.get("ident")
    named = ident.fields if isinstance(ident, Struct) else {}
    kept = {
        "bag" if name == "milbag" else name: own[0] if len(own) == 1 else Cells(len(own), own)
        for name, own in named.items()
        if name != "ident"  # the row's number
    }
    labels = _prtools_labels(fields["nlab"], fields["lablist"])
    if not kept:  # a struct that is only like a data set, with its bag ids in another field
        kept = {name: own for name, own in fields.items() if name not in ("nlab", "lablist")}
    return {"data": fields["data"], **kept, "label": labels}


def _prtools_labels(nlab: Value, lablist: Value) -> Value:
    """`nlab` counts from 1 in a list of labels, and is 0 for an instance that has none."""
    current = 0
    if isinstance(lablist, Cells) and not lablist.is_line:
        # A row and a column of nlab for each list. The last row says which is in use.
        in_use = lablist.values[2 * lablist.height - 1]
        number = in_use.sum() if size_of(in_use) == 1 else 1
        if number not in range(1, lablist.height):
            raise DataError(_DAMAGED_LABELS)
        current = int(number) - 1
        lablist = lablist.values[current]
    names = as_vector(lablist) or as_vector(_unwrapped(lablist))
    if not (names and size_of(nlab)):
        return EMPTY
    numbers = dense(nlab if nlab.shape[0] == 1 else nlab[:, current : current + 1]).ravel()
    texts = ["", *(names.values[code] for code in names.codes)]
    if not len(numbers) or not np.isin(numbers, np.arange(len(texts))).all():
        raise DataError(_DAMAGED_LABELS)
    return Text([texts[int(number)] for number in numbers])
