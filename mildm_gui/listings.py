"""Bags, instances and a model's answers, laid out as tables for the screen. All run on workers."""

from collections.abc import Sequence
from math import isnan
from typing import Any

import numpy as np

from mildm_core.data.dataset import Dataset
from mildm_core.data.features import Feature, date_of
from mildm_core.model import Listing, Model
from mildm_core.numerics import dense, is_sparse
from mildm_core.reporting.tables import Cell, Plain, ReportTable

_MOST_FEATURES = 200
_MOST_CELLS = 400_000


def _heading(column: str) -> str:
    return column[0].upper() + column[1:].replace("_", " ")


def _rows(*columns: Sequence[Any]) -> list[Any]:
    """A loop in Python, since one long call of `zip` would hold up the interface."""
    return [cells for cells in zip(*columns, strict=True)]  # noqa: C416


def listing_table(listing: Listing, title: str, caption: str = "") -> ReportTable:
    columns = (np.asarray(values).tolist() for values in listing.columns.values())
    return ReportTable(title, [*map(_heading, listing.header)], _rows(*columns), caption)


def predictions_table(predictions: Listing, caption: str) -> ReportTable:
    columns = dict(predictions.columns)
    if not any(columns["doubt"]):
        del columns["doubt"]
    return listing_table(Listing(columns), "Predictions", caption)


def pool_table(model: Model) -> ReportTable:
    pool = model.pool()
    # At three decimals, most scores would read as zero.
    scores = np.array([Plain(score) for score in pool["score"]], dtype=object)
    return listing_table(Listing(pool.columns | {"score": scores}), "Pool")


def bags_table(dataset: Dataset) -> ReportTable:
    columns: dict[str, Any] = {"Bag": dataset.ids}
    if dataset.classes:
        columns["Class"] = dataset.labels
    elif dataset.has_labels:
        columns["Label"] = [_number(value) for value in dataset.label_values().tolist()]
    if dataset.groups:
        columns["Group"] = dataset.groups
    columns["Instances"] = dataset.bags.sizes.tolist()
    return ReportTable("Bags", list(columns), _rows(*columns.values()))


def _number(value: float) -> Cell:
    return None if isnan(value) else Plain(value)


def _cell(feature: Feature, value: float) -> Cell:
    if isnan(value):
        return None
    if feature.kind == "date":
        return f"{date_of(value):%Y-%m-%d %H:%M:%S}"
    return feature.values[int(value)] if feature.kind == "nominal" else Plain(value)


def instances_table(dataset: Dataset, position: int) -> ReportTable:
    """One bag's instances. Of sparse data, only the features that the bag uses."""
    bag = dataset.bags[position]
    count, width = bag.shape
    shown = np.unique(bag.indices) if is_sparse(bag) else np.arange(width)
    shown = shown[: min(_MOST_FEATURES, _MOST_CELLS // max(count, 1))]
    features = [dataset.features[i] for i in shown]
    rows = [
        (number, *map(_cell, features, values.tolist()))
        for number, values in enumerate(dense(bag[:, shown]), 1)
    ]
    caption = f"The instances of {dataset.ids[position]}"
    caption += f", with {len(shown):,} of the {width:,} features." if len(shown) < width else "."
    header = "Instance", *(feature.name for feature in features)
    return ReportTable(f"Instances of {dataset.ids[position]}", header, rows, caption)


def ranked_table(model: Model, dataset: Dataset, position: int, remark: str = "") -> ReportTable:
    """One bag's instances with their features, the most important first."""
    name = dataset.ids[position]
    if not dataset.bags.sizes[position]:
        return ReportTable(name, (), (), f"{name} has no instances.")
    ranked = model.explain(dataset.subset([position]), force=True).of_bag(0)
    values, numbers = instances_table(dataset, position), ranked["instance"].tolist()
    columns = {"Instance": numbers, "Importance": ranked["importance"].tolist()}
    if model.has_pool:
        sources = zip(ranked["resembles_bag"], ranked["resembles_instance"], strict=True)
        columns["Resembles"] = [f"{bag}, instance {number}" for bag, number in sources]
    rows = []
    for number, ranking in zip(numbers, _rows(*columns.values()), strict=True):
        _, *features = values.rows[number - 1]
        rows.append((*ranking, *features))
    predicted = ranked["predicted"][0]
    towards = model.classes[1] if len(model.classes) == 2 else predicted
    caption = (
        f"{name} is predicted as {predicted}. Of its instances, number {numbers[0]} speaks most "
        f"strongly for {towards}. {remark}"
    )
    return ReportTable(f"Ranked instances of {name}", [*columns, *values.header[1:]], rows, caption)
