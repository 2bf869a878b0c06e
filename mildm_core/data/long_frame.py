"""A data set as one long DataFrame."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from mildm_core.data.features import Feature
from mildm_core.numerics import dense
from mildm_core.support.frames import pandas


def long_frame(dataset: Any) -> Any:
    """See `Dataset.to_frame`."""
    pd = pandas()

    features = pd.DataFrame(dense(dataset.bags.instances), copy=True)
    for position, feature in enumerate(dataset.features):
        if feature.kind != "numeric":
            features[position] = _for_pandas(feature, features[position].to_numpy())
    features.columns = [feature.name for feature in dataset.features]
    taken = set(features.columns)

    def series(values: Any, *names: str | None) -> Any:
        name = _free_name([name for name in names if name], taken)
        taken.add(name)
        return pd.Series(values, name=name)

    def for_each_instance(values: Sequence[Any]) -> list[Any]:
        return [values[owner] for owner in dataset.bags.owners.tolist()]

    own = [series(_for_pandas(c.schema, c.stored), c.name) for c in dataset.instance_columns]
    before = [series(for_each_instance(dataset.ids), dataset.bag_column, "bag")]
    if dataset.groups:
        before.append(series(for_each_instance(dataset.groups), dataset.group_column, "group"))
    after = []
    if dataset.has_labels:
        is_number = dataset.target_kind == "numbers"
        labels = for_each_instance(dataset.label_values() if is_number else dataset.labels)
        after.append(series(labels, dataset.label_column, "label" if is_number else "class"))
    return pd.concat([*before, *own, features, *after], axis="columns")


def _free_name(names: list[str], taken: set[str]) -> str:
    """The first of these names that no column has, or else the last with a number."""
    last = names[-1] if names else "column"
    numbered = (f"{last} ({number})" for number in range(2, len(taken) + 3))
    return next(name for name in chain(names, numbered) if name not in taken)


def _for_pandas(feature: Feature, stored: np.ndarray) -> Any:
    if feature.kind == "nominal":
        codes = np.nan_to_num(stored, nan=-1).astype(np.intp)
        return pandas().Categorical.from_codes(codes, categories=feature.values)
    if feature.kind == "date":
        return stored.astype(np.float64).astype("datetime64[ms]")
    # Arithmetic on the smallest type that fits would overflow.
    return stored.astype(np.int64) if stored.dtype.kind == "i" else stored
