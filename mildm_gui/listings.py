"""Bags, instances and a model's answers, laid out as tables for the screen. All run on workers."""

from collections.abc import Sequence
from dataclasses import replace
from math import floor, isfinite, isnan, log10
from typing import Any

import numpy as np

from mildm_core.data.dataset import Dataset
from mildm_core.data.features import Feature, date_of
from mildm_core.model import Explanation, Listing, Model
from mildm_core.numerics import dense, is_sparse
from mildm_core.reporting.tables import Cell, Plain, ReportTable
from mildm_core.support.words import Words
from mildm_gui.widgets.wording import Heading

_MOST_FEATURES = 200
_MOST_CELLS = 400_000


class _Rounded(Plain):
    """Shown to so many decimals. It is sorted, copied and saved in full."""

    decimals = 0

    def __format__(self, _spec: str) -> str:
        return f"{float(self):,.{self.decimals}f}"


def _rounded(value: float, decimals: int) -> _Rounded:
    cell = _Rounded(value)
    cell.decimals = decimals
    return cell


def _decimals(model: Model) -> int:
    """Enough for two digits of the interval's reach. More would be noise."""
    reach = model.half_width
    return max(0, 1 - floor(log10(reach))) if reach and isfinite(reach) else 3


def _heading(column: str) -> str:
    return column[0].upper() + column[1:].replace("_", " ")


def _rows(*columns: Sequence[Any]) -> list[Any]:
    """A loop in Python, since one long call of `zip` would hold up the interface."""
    return [cells for cells in zip(*columns, strict=True)]  # noqa: C416


def _worded(table: ReportTable, words: Words, *ours: str) -> ReportTable:
    """With our headings in the user's words, unless a column of the data is called that."""
    taken = {name.casefold() for name in table.header}
    free = (name for name in ours if words.say(name).casefold() not in taken)
    places = {list(table.header).index(name) for name in free if name in table.header}
    shown = [Heading(name, words) if at in places else name for at, name in enumerate(table.header)]
    return replace(table, header=shown)


def listing_table(listing: Listing, title: str, caption: str = "") -> ReportTable:
    columns = (np.asarray(values).tolist() for values in listing.columns.values())
    return ReportTable(title, [*map(_heading, listing.header)], _rows(*columns), caption)


def _about_columns(model: Model) -> str:
    if not model.classes:
        return "Nine in ten true values should lie between Low and High."
    scored = f"class {model.classes[1]}" if len(model.classes) == 2 else "the predicted class"
    if model.calibration is None:
        return f"The score is for {scored}. For probabilities, train this model again."
    return f"The score and the probability are for {scored}."


def predictions_table(
    model: Model, dataset: Dataset, predictions: Listing, by_bag: Listing | None
) -> ReportTable:
    """With each bag's telling instances, once `by_bag` is known."""
    columns = {name: np.asarray(values).tolist() for name, values in predictions.columns.items()}
    if not model.classes:
        decimals = _decimals(model)
        for name in columns.keys() & {"predicted", "low", "high", "actual"}:
            columns[name] = [_rounded(value, decimals) for value in columns[name]]
    caption = _about_columns(model)
    # The reasons are too long for a column, and are shown for the chosen bag.
    if any(doubts := columns.pop("doubt")):
        answers = zip(columns["predicted"], doubts, strict=True)
        columns["predicted"] = ["In doubt" if doubt else answer for answer, doubt in answers]
        caption += model.words.say(" Click a bag that is in doubt to see why.")
    if by_bag is not None:
        counts: list[Cell] = [None] * len(doubts)
        shares = counts.copy()
        found = by_bag["telling_count"].tolist(), by_bag["telling_share"].tolist()
        for at, count, share in zip(np.flatnonzero(dataset.bags.sizes), *found, strict=True):
            if not doubts[at]:
                counts[at], shares[at] = count, _rounded(100 * share, 2)
        columns |= {"telling": counts, "share (%)": shares}
    # Of many classes, each has columns of its own. They go last.
    of_each_class = ("score_", "probability_")
    names = sorted(columns, key=lambda name: name.startswith(of_each_class))
    rows = _rows(*(columns[name] for name in names))
    header = [*map(_heading, names)]
    return _worded(ReportTable("Predictions", header, rows, caption), model.words, "Bag")


def pool_table(model: Model) -> ReportTable:
    pool = model.pool()
    # At three decimals, most scores would read as zero.
    scores = np.array([Plain(score) for score in pool["score"]], dtype=object)
    table = listing_table(Listing(pool.columns | {"score": scores}), "Pool")
    return _worded(table, model.words, "Bag", "Instance")


def bags_table(dataset: Dataset) -> ReportTable:
    columns: dict[str, Any] = {"Bag": dataset.ids}
    if dataset.classes:
        columns["Class"] = dataset.labels
    elif dataset.has_labels:
        columns["Label"] = [_number(value) for value in dataset.label_values().tolist()]
    if dataset.groups:
        columns["Group"] = dataset.groups
    columns["Instances"] = dataset.bags.sizes.tolist()
    table = ReportTable(dataset.words.say("Bags"), list(columns), _rows(*columns.values()))
    return _worded(table, dataset.words, "Bag", "Instances")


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
        (number, *map(_cell, features, values.tolist(), strict=False))
        for number, values in enumerate(dense(bag[:, shown]), 1)
    ]
    caption = f"The {dataset.words.instances} of {dataset.ids[position]}"
    caption += f", with {len(shown):,} of the {width:,} features." if len(shown) < width else "."
    header = "Instance", *(feature.name for feature in features)
    title = f"{dataset.words.say('Instances')} of {dataset.ids[position]}"
    return _worded(ReportTable(title, header, rows, caption), dataset.words, "Instance")


def _as_read(values: np.ndarray) -> list[Cell]:
    cells = values.tolist()
    return [_number(cell) for cell in cells] if values.dtype.kind == "f" else cells


def explained_table(
    model: Model, dataset: Dataset, explanation: Explanation, position: int, remark: str = ""
) -> ReportTable:
    """One bag's instances, the most important first, with the most telling features first."""
    name, ranked = dataset.ids[position], explanation.of_bag(position)
    # An explanation lists the columns that name an instance before its other ones.
    naming = sum(column.holds_names for column in dataset.instance_columns)
    names, others = explanation.instance_columns[:naming], explanation.instance_columns[naming:]
    features = explanation.feature_columns[: min(_MOST_FEATURES, _MOST_CELLS // len(ranked))]
    columns: dict[str, Any] = {"Instance": ranked["instance"].tolist()}
    columns |= {own: _as_read(ranked[own]) for own in names}
    columns["Importance"] = ranked["importance"].tolist()
    columns["Telling"] = ranked["telling"].tolist()
    columns |= {own: _as_read(ranked[own]) for own in (*features, *others)}
    header, cells = list(columns), list(columns.values())
    if model.has_pool:
        sources = zip(ranked["resembles_bag"], ranked["resembles_instance"], strict=True)
        header.append("Resembles")
        cells.append([f"{bag}, {model.words.instance} {number}" for bag, number in sources])
    caption = f"{_about_bag(model, name, ranked)} {remark}".strip()
    if len(features) < len(model.features):
        caption += f" The {len(features):,} most telling features are shown."
    title = f"Ranked {model.words.instances} of {name}"
    return _worded(ReportTable(title, header, _rows(*cells), caption), model.words, "Instance")


def _about_bag(model: Model, name: str, ranked: Listing) -> str:
    predicted = towards = ranked["predicted"][0]
    if not model.classes:
        predicted, towards = _rounded(predicted, _decimals(model)), "a high number"
    elif len(model.classes) == 2:
        towards = model.classes[1]
    return (
        f"{name} is predicted as {predicted}. Of its {model.words.instances}, number "
        f"{ranked['instance'][0]} speaks most strongly for {towards}."
    )
