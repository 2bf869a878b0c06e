"""Finding the variable that holds the bags, and the vectors that go with it."""

import struct
from collections import Counter

from mildm_core.io.formats.matlab import flat, nested
from mildm_core.io.formats.matlab.structs import opened_fields
from mildm_core.io.formats.matlab.values import (
    Cells,
    Value,
    as_vector,
    is_single,
    is_table,
    size_of,
)
from mildm_core.io.formats.matlab.variables import MatFile
from mildm_core.io.questions import ChoiceNeeded, which
from mildm_core.io.request import Request
from mildm_core.io.tables.table import Categories, Content
from mildm_core.progress import note
from mildm_core.support.errors import DataError
from mildm_core.support.wording import name_some

_NO_BAGS = (
    "No bags were found in it. It should hold a cell array or struct array with a matrix for each "
    "bag, or one matrix with a vector that gives each row's bag."
)


def read_matlab(request: Request) -> Content:
    try:
        with request.path.open("rb") as stream:
            file = MatFile(stream, request.path.stat().st_size)
            if array := _labelled_array(file, request.options.sheet):
                return nested.read_nested(array, {})
            variables = opened_fields({name: file.load(name) for name in file.names})
    except struct.error as error:
        raise EOFError from error
    return _read_variables(variables, request)


def _labelled_array(file: MatFile, wanted: str | None) -> Cells | None:
    """A cell array of bags and labels is complete, so that nothing else need be loaded."""
    names = file.cell_arrays if wanted is None or wanted not in file.names else [wanted]
    arrays = [array for array in map(file.load, names) if nested.holds_bags(array)]
    return arrays[0] if len(arrays) == 1 and nested.has_own_labels(arrays[0]) else None


def _count(array: Cells) -> int:
    return len(nested.by_column(array)[0])


def _holders(variables: dict[str, Value], vectors: dict[str, Categories]) -> list[str]:
    """The variables that may hold the instances."""
    arrays = {name: value for name, value in variables.items() if nested.holds_bags(value)}
    of_tables = [name for name, array in arrays.items() if any(map(is_table, array.values))]
    counts = {_count(arrays[name]) for name in of_tables}
    # What else has an entry for each of those bags describes them, as instance labels do.
    holders = [name for name in arrays if name in of_tables or _count(arrays[name]) not in counts]
    tables = [name for name, value in variables.items() if is_table(value)]
    holders += [
        name
        for name in tables
        if flat.instance_axis(variables[name], vectors) is not None
        and counts.isdisjoint(variables[name].shape)
    ]
    if holders:
        return holders
    if vectors and tables:
        return []  # read as one bag, it would lose what the vectors were meant to say
    numeric = [name for name, value in variables.items() if size_of(value)]
    return tables or (numeric if len(numeric) == 1 else [])


def _root(name: str) -> str:
    return name.partition(".")[0]


def _near(holder: str, rivals: list[str], names: list[str]) -> dict[str, str]:
    """The full names by their short ones. Of train.y and test.y, only the first is train.x's."""
    elsewhere = set(map(_root, rivals)) - {_root(holder)}
    names = [name for name in names if name != holder and _root(name) not in elsewhere]
    short = [name.rpartition(".")[2] for name in names]
    uses = Counter(short)
    return {own if uses[own] == 1 else name: name for own, name in zip(short, names, strict=True)}


def _unreadable(variables: dict[str, Value]) -> str:
    names = [name for name, value in variables.items() if value is None]
    if not names:
        return ""
    return (
        f"These variables are of a kind that cannot be read: {name_some(names)}. If they matter, "
        "save them as matrices of real numbers or as cell arrays of text."
    )


def _read_variables(variables: dict[str, Value], request: Request) -> Content:
    found = {name: as_vector(value) for name, value in variables.items()}
    vectors = {name: own for name, own in found.items() if own and len(own.codes) > 1}
    holders = rivals = _holders(variables, vectors)
    if (wanted := request.options.sheet) is not None:
        chosen = [name for name in holders if wanted in (name, _root(name))]
        holders = [wanted] if nested.holds_bags(variables.get(wanted)) else chosen or holders
    if not holders:
        raise DataError(f"{_NO_BAGS} {_unreadable(variables)}".rstrip())
    if len(holders) > 1:
        raise ChoiceNeeded(which("Which variable holds the bags?", "sheet", holders))
    (holder,) = holders
    value, full_names = variables[holder], _near(holder, rivals, list(vectors))
    near = {short: vectors[name] for short, name in full_names.items()}
    if isinstance(value, Cells):
        count = 0 if nested.has_own_labels(value) else _count(value)
        beside = {name: own for name, own in near.items() if len(own.codes) == count}
        content, fitting = nested.read_nested(value, beside), list(beside)
    elif flat.instance_axis(value, near) is None:
        content, fitting = flat.read_one_bag(value), []
    else:
        content, fitting = flat.read_flat(value, near, request)
    used = {holder, *(full_names[name] for name in fitting)}
    unused = [
        name
        for name, own in variables.items()
        if name not in used and own is not None and (name in vectors or not is_single(own))
    ]
    if unused:
        note(f"The instances are those of {holder}. Not used: {name_some(unused)}.")
    if warning := _unreadable(variables):
        note(warning)
    return content
