"""Looking inside a fitted mapping. Where each class was learned against the rest, each has one."""

from typing import Any

import numpy as np

from mildm_core.bags import Bags
from mildm_core.distances.kernel import nearest_point
from mildm_core.learners.mapped import MappedClassifier, MappedRegressor
from mildm_core.mappings.base import PoolMapping
from mildm_core.numerics import Floats, Ints, column_range, dense, reciprocal, rescale
from mildm_core.support.errors import DataError

MOST_MAPPED_VALUES = 200_000_000


def can_map(estimator: Any) -> bool:
    return isinstance(estimator, MappedClassifier | MappedRegressor)


def has_pool(estimator: Any) -> bool:
    return can_map(estimator) and isinstance(_mappings(estimator)[0], PoolMapping)


def _mappings(estimator: Any) -> list[Any]:
    against_rest = estimator.against_rest_ if isinstance(estimator, MappedClassifier) else []
    return [member.mapping_ for member in against_rest or [estimator]]


def mapped(estimator: Any, bags: Bags) -> Floats:
    """The mapped bags, with the classes' mappings side by side."""
    width = sum(mapping.features(bags[:1].detached()).shape[1] for mapping in _mappings(estimator))
    if len(bags) * width > MOST_MAPPED_VALUES:
        raise DataError(
            f"{len(bags):,} bags of {width:,} values each are too many to export. "
            "Train with a smaller pool."
        )
    return np.hstack([dense(mapping.transform(bags)) for mapping in _mappings(estimator)])


def as_classified(estimator: Any, bags: Bags) -> Floats:
    """The mapped bags with each column scaled to its range, as classifiers see them."""
    values = np.hstack([dense(mapping.features(bags)) for mapping in _mappings(estimator)])
    low, span = column_range(values)
    return rescale(values, low, reciprocal(span))


def members(estimator: Any) -> tuple[Any, ...]:
    """Each member's rank, training bag, row there and score, and the class whose pool it is in."""
    columns = []
    for code, mapping in enumerate(_mappings(estimator)):
        count = len(mapping.pool_bags_)
        scores = np.full(count, np.nan) if mapping.pool_scores_ is None else mapping.pool_scores_
        sources = mapping.pool_bags_, mapping.pool_instances_
        columns.append((np.arange(count), *sources, scores, np.full(count, code)))
    return tuple(map(np.concatenate, zip(*columns, strict=True)))


def resembled(estimator: Any, bags: Bags, classes: Ints) -> tuple[Ints, Ints]:
    """The training bag and row of the member nearest each instance, in the pool of its class."""
    mappings = _mappings(estimator)
    sources, rows = np.zeros((2, bags.n_instances), dtype=np.intp)
    for code, mapping in enumerate(mappings):
        asking = slice(None) if len(mappings) == 1 else classes == code
        real, instances = np.flatnonzero(mapping.pool_bags_ >= 0), bags.instances[asking]
        if len(real) and instances.shape[0]:
            closest = real[
                nearest_point(mapping.scaled(instances), mapping.scaled(mapping.pool_[real]))
            ]
            sources[asking] = mapping.pool_bags_[closest]
            rows[asking] = mapping.pool_instances_[closest]
    return sources, rows
