"""Matching another file's features and labels to those that a model was trained on."""

from collections.abc import Sequence

import numpy as np

from mildm_core.bags import Bags, stored_values
from mildm_core.data.dataset import Dataset
from mildm_core.data.features import Feature
from mildm_core.numerics import Floats, Ints, dense, is_sparse
from mildm_core.progress import note
from mildm_core.support.errors import DataError
from mildm_core.support.wording import counted, folded, name_some


def _loosely(name: str) -> str | float:
    """The same for spellings that differ in case, spacing or number format, as 1 and 1.0 do."""
    try:
        number = float(name)
    except ValueError:
        return folded(name)
    return number if np.isfinite(number) else folded(name)


def positions_in(known: Sequence[str], names: Sequence[str | None]) -> Ints:
    """Where each name is among the known ones, or -1. An inexact match must be the only one."""
    exact = {name: position for position, name in enumerate(known)}
    loose: dict[str | float, int] = {}
    for position, key in enumerate(map(_loosely, known)):
        loose[key] = -1 if key in loose else position
    found = {
        name: exact[name] if name in exact else loose.get(_loosely(name), -1)
        for name in set(names)
        if name is not None
    }
    return np.array([-1 if name is None else found[name] for name in names], dtype=np.intp)


def aligned(dataset: Dataset, features: Sequence[Feature]) -> Bags:
    """The data set's bags, with exactly these features in this order."""
    if tuple(features) == dataset.features:
        return dataset.bags
    theirs = [feature.name for feature in dataset.features]
    columns = positions_in(theirs, [feature.name for feature in features])
    if missing := [f.name for f, column in zip(features, columns, strict=True) if column < 0]:
        raise DataError(
            f"{dataset.name} lacks {counted(len(missing), 'feature')} that training had: "
            f"{name_some(missing)}. Features are matched by name, and it has {name_some(theirs)}."
        )
    if unused := [theirs[i] for i in np.setdiff1d(np.arange(len(theirs)), columns)]:
        note(f"Not used, because training did not have them: {name_some(unused)}.")
    instances = dataset.bags.instances[:, columns]
    recoded = {}
    for place, (wanted, column) in enumerate(zip(features, columns, strict=True)):
        given = dataset.features[column]
        if (given.kind, given.values) != (wanted.kind, wanted.values):
            recoded[place] = _recoded(dense(instances[:, [place]]).ravel(), given, wanted)
    editable = instances.tolil() if recoded and is_sparse(instances) else instances
    for place, values in recoded.items():
        editable[:, [place]] = values[:, None]
    return Bags(editable, dataset.bags.offsets)


def _recoded(values: Floats, given: Feature, wanted: Feature) -> Floats:
    known = ~np.isnan(values)
    distinct, places = np.unique(values[known], return_inverse=True)
    texts = [given.values[int(v)] if given.kind == "nominal" else f"{v:.15g}" for v in distinct]
    if wanted.kind == "nominal":
        codes = positions_in(wanted.values, texts)
        if unseen := [text for text, code in zip(texts, codes, strict=True) if code < 0]:
            note(
                f"{wanted.name} has values that training did not: {name_some(unseen)}. "
                "They are treated as missing."
            )
        meanings = np.where(codes < 0, np.nan, codes)
    else:
        numbers = [_loosely(text) for text in texts]
        if texts and "date" in (given.kind, wanted.kind):
            raise DataError(f"{wanted.name} holds dates in only one of the two files.")
        if words := [text for text, x in zip(texts, numbers, strict=True) if isinstance(x, str)]:
            raise DataError(f"{wanted.name} held numbers in training, but here holds {words[0]}.")
        meanings = np.array(numbers, dtype=float)
    recoded = values.copy()
    recoded[known] = meanings[places]
    return recoded


def _has_missing_values(bags: Bags) -> bool:
    return bool(np.isnan(stored_values(bags.instances).max(initial=0)))


def is_plain(bags: Bags, features: Sequence[Feature]) -> bool:
    """Whether there is nothing to fill in or encode."""
    missing = bags.cache.own(_has_missing_values)
    return not missing and all(feature.kind != "nominal" for feature in features)


def class_order(dataset: Dataset) -> tuple[str, ...]:
    """The classes in the order of their codes. Of two, the positive one is the second."""
    return tuple(sorted(dataset.classes, key=lambda name: name == dataset.positive))
