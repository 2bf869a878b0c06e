"""A table of the instances: how much each one matters, and what it is."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from mildm_core.data.dataset import Dataset
from mildm_core.data.features import Feature, InstanceColumn
from mildm_core.data.schema import positions_in
from mildm_core.evaluation.results import shown_scores
from mildm_core.io.tables.naming import words_of
from mildm_core.makers.registry import maker_for
from mildm_core.model import pools
from mildm_core.model.answers import Explanation, texts, yes_or_no
from mildm_core.model.features.contrasts import effects_of, leads_of
from mildm_core.model.features.evidence import Evidence, affordable, answers, by_target, strengths
from mildm_core.model.features.telling import are_telling, limits_for
from mildm_core.numerics import Floats, Ints, dense, is_sparse, ranks_in_segments
from mildm_core.progress import note, step

if TYPE_CHECKING:
    from mildm_core.model.trained import Given, Model

MOST_FEATURES = 300
MOST_VALUES = 30_000_000
_FEWEST_FEATURES = 20
_FEWEST_TO_COMPARE = 12
"""Among fewer bags, many features follow the scores by luck."""


def explain(model: Model, given: Given) -> Explanation:
    dataset, bags = given.dataset, given.ready()
    sizes, owners = dataset.bags.sizes, bags.owners
    with step(0, 5):
        predicted, scores = answers(model, bags)
    with step(1, 5, length=2):
        by_class = model.estimator.instance_importance(bags)
        evidence = Evidence(
            predicted, by_target(scores), strengths(model.estimator, bags, by_class)
        )
    codes = predicted[owners] if model.classes else np.zeros(len(owners), dtype=np.intp)
    importance = shown_scores(by_class, codes) if model.classes else by_class
    importance = _located(importance, dataset) if dataset.items else importance
    rank = ranks_in_segments(importance, bags.offsets) + 1
    columns = {
        "bag": np.repeat(texts(dataset.ids), sizes),
        "instance": np.arange(bags.n_instances) - bags.offsets[owners] + 1,
        "importance": importance,
        "rank": rank,
        "key": yes_or_no(rank == 1),
    }
    in_doubt = np.repeat(given.doubts != "", sizes)
    if model.classes:
        columns["predicted"] = texts([*model.classes, None])[np.where(in_doubt, -1, codes)]
        columns["score"] = np.where(in_doubt, np.nan, shown_scores(scores, predicted)[owners])
    else:
        columns["predicted"] = np.where(in_doubt, np.nan, predicted[owners])
    if model.has_pool:
        with step(3, 5):
            sources, rows = pools.resembled(model.estimator, bags, codes)
        columns["resembles_bag"] = texts(model.training_ids)[sources]
        columns["resembles_instance"] = rows + 1

    for_targets = are_telling(evidence.strengths, limits_for(model, evidence, bags.offsets))
    telling = for_targets[np.arange(len(codes)), codes if len(model.classes) > 2 else 0]
    counts = np.bincount(owners[telling], minlength=len(bags))
    of_telling = {
        "telling": yes_or_no(telling),
        "telling_count": counts[owners],
        "telling_share": (counts / bags.sizes)[owners],
    }
    # The same names for every method, so that a script need not know which it was.
    taken = {*columns, *of_telling, "score", "resembles_bag", "resembles_instance"}
    own = sorted(dataset.instance_columns, key=lambda column: not column.holds_names)
    own_names = _free_names([column.name for column in own], taken)
    columns |= {n: _as_written(c.schema, c.stored) for n, c in zip(own_names, own, strict=True)}
    with step(4, 5):
        order = _telling_first(model, given, evidence, for_targets)
    values = _feature_values(model, dataset, order)
    feature_names = _free_names([model.features[i].name for i in order], taken | set(own_names))
    columns |= of_telling | dict(zip(feature_names, values, strict=True))
    return Explanation(
        columns,
        tuple(given.notes),
        offsets=dataset.bags.offsets,
        ids=dataset.ids,
        instance_columns=tuple(own_names),
        feature_columns=tuple(feature_names),
        positions=_positions(own, own_names),
        items=dataset.items,
        speaks_for=_speaks_for(model),
        words=model.words,
    )


def _located(importance: Floats, dataset: Dataset) -> Floats:
    assert dataset.items
    maker, parts = maker_for(dataset.items.options), []
    for start, stop in pairwise(np.unique(dataset.bags.offsets)):
        columns = {own.name: own.stored[start:stop] for own in dataset.instance_columns}
        parts.append(maker.located(importance[start:stop], columns))
    return np.concatenate(parts)


def _speaks_for(model: Model) -> str:
    if model.classes:
        return model.classes[1] if len(model.classes) == 2 else ""
    return f"high {model.reading.label_column or 'values'}"


def _free_names(names: Iterable[str], taken: Iterable[str]) -> list[str]:
    """The user's names, marked where a column already has one. Spreadsheets ignore letter case."""
    ours = {name.casefold() for name in taken}
    found: list[str] = []
    for name in names:
        while name.casefold() in ours or name in found:
            name += " (data)"
        found.append(name)
    return found


def _telling_first(model: Model, given: Given, evidence: Evidence, telling: np.ndarray) -> Ints:
    """The features to show, by their part in the answers for these bags."""
    bags = given.unprocessed
    chosen = affordable(model, bags, evidence.predicted)
    some = bags[chosen]
    units, scores = np.arange(len(chosen)), evidence.scores[chosen]
    own = telling[some.instance_rows]
    if len(chosen) < _FEWEST_TO_COMPARE and own.any():
        sizes = leads_of(some, model.features, scores, own.any(axis=1))
    else:
        effects = effects_of(some, model.features, scores, own, units)
        sizes = np.abs([each.size for each in effects]).max(axis=0)
    order = np.argsort(-sizes, kind="stable")
    most = int(np.clip(MOST_VALUES // bags.n_instances, _FEWEST_FEATURES, MOST_FEATURES))
    if len(order) > most:
        note(f"The table has the values of the {most} most telling of {len(order):,} features.")
    return order[:most]


def _feature_values(model: Model, dataset: Dataset, order: Ints) -> list[np.ndarray]:
    """From the data as it was read, before anything was filled in, recoded or scaled."""
    theirs = [feature.name for feature in dataset.features]
    places = positions_in(theirs, [model.features[i].name for i in order])
    instances = dataset.bags.instances
    if is_sparse(instances):
        held = list(dense(instances[:, places]).T)
    else:
        held = [instances[:, place] for place in places]
    return [_as_written(dataset.features[p], own) for p, own in zip(places, held, strict=True)]


def _as_written(schema: Feature, stored: np.ndarray) -> Any:
    if schema.kind == "numeric":
        return stored
    distinct, places = np.unique(stored, return_inverse=True)
    return texts(InstanceColumn(schema, distinct).values())[places]


def _positions(columns: Sequence[InstanceColumn], names: Sequence[str]) -> tuple[str, str] | None:
    """The first two columns whose names differ only in saying x and y."""
    numeric = {
        column.name.casefold(): (name, column.name)
        for column, name in zip(columns, names, strict=True)
        if column.schema.kind == "numeric"
    }
    for key, (name, written) in numeric.items():
        # ImageJ writes XM and BX, whose axis is no word of its own.
        if "x" in words_of(written) or key in ("xm", "bx", "xmin", "xstart"):
            for place in (i for i, letter in enumerate(key) if letter == "x"):
                if partner := numeric.get(f"{key[:place]}y{key[place + 1 :]}"):
                    return name, partner[0]
    for key, (name, _) in numeric.items():
        if key.endswith("0") and (partner := numeric.get(f"{key[:-1]}1")):
            if key.startswith("centroid"):  # scikit-image gives the row first
                return partner[0], name
            if key.startswith("coord"):
                return name, partner[0]
    return None
