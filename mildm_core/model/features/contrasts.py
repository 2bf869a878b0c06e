"""How each feature goes with a model's answer.

Every feature is measured by itself. Removing or shuffling one would show nothing as long as
another, correlated with it, stood in for it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from mildm_core.bags import Bags
from mildm_core.data.features import Feature
from mildm_core.model.features.statistics import (
    centred_ranks,
    means_by,
    rank_correlations,
    t_by_luck,
    t_of_correlations,
)
from mildm_core.model.features.telling import shares_in_bags
from mildm_core.numerics import Floats, Ints, Matrix, dense, is_sparse, runs_of_about, squared_norms
from mildm_core.progress import checkpoint

_MOST_TELLING, _MOST_OTHERS = 600, 6000
_FEWEST_OTHERS, _SAMPLED_VALUES = 2000, 2**21
_NEIGHBOURS = 8
_MOST_SPARSE_COLUMNS = 2000
_MOST_NOMINAL_VALUES = 30
_CHANCE = 0.05


class Effects(NamedTuple):
    """For one target, a value for each feature.

    `size` runs from -1 to 1, and is above 0 if a high value goes with a high score. Of a nominal
    feature it is about the value with the code in `value`, which is -1 for other features.
    `is_sure` says that luck would not give it to any of so many features, and `in_instances` that
    it shows in the telling instances and not in the others.
    """

    size: Floats
    is_sure: np.ndarray
    in_instances: np.ndarray
    value: Ints


class _Columns(NamedTuple):
    """What is measured: a feature's number, or whether a nominal feature has one value."""

    feature: Ints
    value: Ints

    def of(self, rows: Matrix) -> np.ndarray:
        values = dense(rows[:, self.feature])
        nominal = self.value >= 0
        codes = values[:, nominal]
        values[:, nominal] = np.where(np.isnan(codes), np.nan, codes == self.value[nominal])
        return values


def sampled(telling: np.ndarray, width: int) -> tuple[Ints, Ints]:
    """The rows of the telling instances and of the others, each thinned by itself."""
    random = np.random.default_rng(0)

    def some(mask: np.ndarray, most: int) -> Ints:
        rows = np.flatnonzero(mask)
        return rows if len(rows) <= most else np.sort(random.choice(rows, most, replace=False))

    others = int(np.clip(_SAMPLED_VALUES // width, _FEWEST_OTHERS, _MOST_OTHERS))
    return some(telling, _MOST_TELLING), some(~telling, others)


def rows_of(bags: Bags, rows: Ints) -> Matrix:
    """Some instances, without the copy of them all that a subset would make."""
    return bags.root.instances[bags.instance_rows[rows]]


def effects_of(
    bags: Bags, features: Sequence[Feature], scores: Floats, telling: np.ndarray, units: Ints
) -> list[Effects]:
    """Measure the features for each target. Bags with the same code in `units` count once."""
    columns = _columns(bags, features, scores)
    # Two tests of each column for each target, in either direction.
    chance = _CHANCE / (4 * max(len(columns.feature), len(features)) * scores.shape[1])
    is_ordinary = telling.sum(axis=1) == 0
    means, ordinary_means = (means_by(own, units) for own in _bag_means(bags, columns, is_ordinary))
    found = []
    for score, own in zip(scores.T, telling.T, strict=True):
        checkpoint()
        link, link_is_sure = _link(means, means_by(score[:, None], units), chance)
        rest, rest_is_sure = _link(ordinary_means, means_by(score[:, None], units), chance)
        lead, lead_is_sure = _lead_of_telling(bags, columns, own, units, chance)
        # The telling instances matter as far as the scores follow their share, and in that sense.
        follows = rank_correlations(shares_in_bags(own, bags.offsets), score)[0]
        lead *= np.sign(follows) * np.sqrt(abs(follows))
        larger = np.where(np.abs(lead) >= np.abs(link), lead, link)
        size = np.sign(larger) * (1 - (1 - np.abs(lead)) * (1 - np.abs(link)))
        # Where whole bags are shifted, the ordinary instances are too.
        in_instances = lead_is_sure & ~(rest_is_sure & (rest * np.sign(size) > np.abs(lead) / 2))
        by_column = Effects(size, lead_is_sure | link_is_sure, in_instances, columns.value)
        found.append(_by_feature(by_column, columns, len(features)))
    return found


def leads_of(
    bags: Bags, features: Sequence[Feature], scores: Floats, telling: np.ndarray
) -> Floats:
    """How far each feature sets the telling instances apart. This needs no more than one bag."""
    columns, leads = _columns(bags, features, scores), np.zeros(len(features))
    lead, _ = _lead_of_telling(bags, columns, telling, np.arange(len(bags)), _CHANCE)
    np.maximum.at(leads, columns.feature, np.abs(lead))
    return leads


def _columns(bags: Bags, features: Sequence[Feature], scores: Floats) -> _Columns:
    kept = np.arange(len(features))
    if is_sparse(bags.root.instances) and len(kept) > _MOST_SPARSE_COLUMNS:
        kept = _promising(bags, scores)
    pairs = []
    for place in kept.tolist():
        codes = [-1]
        if features[place].kind == "nominal":
            codes = list(range(len(features[place].values))) or codes
        if len(codes) > _MOST_NOMINAL_VALUES:
            held = dense(bags.root.instances[:, [place]]).ravel()
            counts = np.bincount(held[~np.isnan(held)].astype(np.intp), minlength=len(codes))
            codes = np.argsort(-counts, kind="stable")[:_MOST_NOMINAL_VALUES].tolist()
        pairs += [(place, code) for code in codes]
    return _Columns(*np.array(pairs, dtype=np.intp).T)


def _promising(bags: Bags, scores: Floats) -> Ints:
    """The sparse features whose bag means follow the scores best. All would not fit when dense."""
    means = bags.detached().means()
    spread = np.sqrt(np.maximum(squared_norms(means.T) - means.sum(axis=0) ** 2 / len(bags), 0))
    links = np.abs(means.T @ centred_ranks(scores)).max(axis=1) / np.maximum(spread, 1e-300)
    merits = np.where(spread > 0, links, 0)
    return np.sort(np.argsort(-merits, kind="stable")[:_MOST_SPARSE_COLUMNS])


def _bag_means(bags: Bags, columns: _Columns, is_ordinary: np.ndarray) -> Floats:
    """Each bag's means of all its instances, and of its ordinary ones. NaN if it has no value."""
    means = np.full((2, len(bags), len(columns.feature)), np.nan)
    for part in runs_of_about(bags.sizes.tolist(), _SAMPLED_VALUES // len(columns.feature)):
        checkpoint()
        some = bags[part]
        values = columns.of(some.instances)
        known = ~np.isnan(values)
        values[~known] = 0
        ordinary = is_ordinary[bags.offsets[part.start] : bags.offsets[part.stop]]
        for own, weights in zip(means, (np.ones(len(values)), 1.0 * ordinary), strict=True):
            adding = sparse.csr_array((weights, np.arange(len(values)), some.offsets))
            counts = adding.sum(axis=1)[:, None] if known.all() else adding @ known
            np.divide(adding @ values, counts, out=own[part], where=counts > 0)
    low, high = np.fmin.reduce(means[0]), np.fmax.reduce(means[0])
    means[:, :, high - low <= 1e-12 * np.abs(high)] = 0  # they differ by rounding alone
    return means


def _link(means: Floats, scores: Floats, chance: float) -> tuple[Floats, np.ndarray]:
    links = rank_correlations(means, scores)
    return _damped(links, t_of_correlations(links, len(means)), t_by_luck(len(means) - 2, chance))


def _lead_of_telling(
    bags: Bags, columns: _Columns, telling: np.ndarray, units: Ints, chance: float
) -> tuple[Floats, np.ndarray]:
    """How much more often a telling instance is above its nearest ordinary ones than below them.

    Against all the others, it would differ as much in what it shares with its own common kind.
    """
    keys, others = sampled(telling, len(columns.feature))
    if not len(keys) or not len(others):
        return np.zeros(len(columns.feature)), np.zeros(len(columns.feature), dtype=bool)
    values = columns.of(rows_of(bags, np.concatenate([keys, others])))
    places = ndtri(centred_ranks(values) + 0.5)  # the same whatever a feature's unit or skew
    own, rest = places[: len(keys)], places[len(keys) :]
    count = min(_NEIGHBOURS, len(others))
    distances = squared_norms(rest) - 2 * own @ rest.T
    leads = np.zeros(own.shape, dtype=np.float32)
    for nearest in np.argpartition(distances, count - 1, axis=1)[:, :count].T:
        leads += np.nan_to_num(np.sign(values[: len(keys)] - values[len(keys) + nearest]))
    by_unit = means_by(leads / count, units[bags.owners[keys]])
    lead, n_units = by_unit.mean(axis=0), len(by_unit)
    # A few bags may agree exactly by luck, so one more that disagrees is imagined.
    error = np.sqrt(by_unit.var(axis=0) + 1 / n_units) / np.sqrt(n_units)
    return _damped(lead, lead / error, t_by_luck(max(n_units - 1, 1), chance))


def _damped(effects: Floats, t: Floats, luck: float) -> tuple[Floats, np.ndarray]:
    """The effects, shrunk as far as luck could explain them, and which of them it could not."""
    return effects * t**2 / (t**2 + min(luck, 10) ** 2), np.abs(t) > luck


def _by_feature(effects: Effects, columns: _Columns, width: int) -> Effects:
    """Keep each feature's best column. A value that goes with a high score wins a near tie."""
    merits = np.abs(effects.size) + 0.01 * effects.size
    order = np.lexsort((-merits, columns.feature))
    best = order[np.unique(columns.feature[order], return_index=True)[1]]
    nothing = np.zeros(width, dtype=bool)
    whole = Effects(np.zeros(width), nothing, nothing.copy(), np.full(width, -1))
    for target, source in zip(whole, effects, strict=True):
        target[columns.feature[best]] = source[best]
    return whole
