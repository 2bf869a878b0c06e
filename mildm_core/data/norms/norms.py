"""Comparing new bags with the training bags, and saying in words how they differ."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mildm_core.bags import Bags
from mildm_core.data.features import Feature
from mildm_core.data.norms.counting import Tally, Test, empty_features
from mildm_core.data.norms.limits import learn_limits, typical_sizes
from mildm_core.numerics import Floats, Ints, is_sparse, rescale
from mildm_core.progress import note
from mildm_core.support.wording import counted, name_some

FEWEST_BAGS = 3
"""In a smaller file each bag is judged alone, since "most bags" would say little."""

_FEWEST_WITH_RARE_FEATURE = 5
_MOST_IN_A_BAG = 400
_SIZE_RATIO = 10
_MANY_FEATURES = 0.4
"""The share of the features in which one bag may be unusual."""


@dataclass(frozen=True, eq=False)
class Norms:
    """Each array has an entry for each feature.

    Attributes
    ----------
    is_rare : the feature is zero in most instances.
    usual, usual_size, possible : as in `Limits`.
    typical_size : the median size of the values that are not zero, or NaN.
    empty_share : the share of bags that have no value at all.
    """

    features: tuple[Feature, ...]
    smallest_bag: int
    largest_bag: int
    is_rare: np.ndarray
    usual: Floats
    usual_size: Floats
    possible: Floats
    typical_size: Floats
    empty_share: Floats

    @classmethod
    def of(cls, bags: Bags, features: Sequence[Feature]) -> Norms:
        """Learn from bags that are not empty, with their missing values as NaN."""
        sample = _sampled(bags)
        instances = sample.instances
        is_number = np.array([feature.kind != "nominal" for feature in features], dtype=bool)
        is_rare = (instances != 0).sum(axis=0) < sample.n_instances / 2
        # Sparse data may be very wide, and only percentages must have a size.
        has_size = np.array([feature.percent or not is_sparse(instances) for feature in features])
        sizes = np.full(len(features), np.nan)
        sizes[has_size] = typical_sizes(instances, has_size)
        return cls(
            features=tuple(features),
            smallest_bag=int(bags.sizes.min()),
            largest_bag=int(bags.sizes.max()),
            is_rare=is_rare,
            typical_size=sizes,
            empty_share=empty_features(sample).sum(axis=0) / len(bags),
            **learn_limits(sample, is_number & ~is_rare, is_number & is_rare)._asdict(),
        )

    def in_training_units(self, bags: Bags, features: Sequence[Feature]) -> Bags:
        """Where only one of the files has percent signs, 27.8 may mean 27.8% or 2780%. Take the
        reading that is clearly nearer the training values."""
        has_sign = {feature.name: feature.percent for feature in features}
        factors = np.ones(len(self.features))
        for position, feature in enumerate(self.features):
            if has_sign.get(feature.name, feature.percent) != feature.percent:
                factor = 0.01 if feature.percent else 100.0
                ratio = typical_sizes(bags.instances, [position])[0] / self.typical_size[position]
                if abs(np.log10(ratio * factor)) < abs(np.log10(ratio)) - 0.5:
                    factors[position] = factor
        if (factors == 1).all():
            return bags
        names = self._names(np.flatnonzero(factors != 1))
        note(f"Read as percentages, although only one of the files has the % sign: {names}.")
        return Bags(rescale(bags.instances, np.zeros(len(factors)), factors), bags.offsets)

    def _unusual(self) -> list[Test]:
        return [
            lambda values, own: values < self.usual[0, own],
            lambda values, own: values > self.usual[1, own],
            lambda values, own: np.abs(values) < self.usual_size[0, own],
            lambda values, own: np.abs(values) > self.usual_size[1, own],
        ]

    def _is_impossible(self, values: Floats, own: Ints) -> np.ndarray:
        return (values < self.possible[0, own]) | (values > self.possible[1, own])

    def changes(self, bags: Bags) -> list[str]:
        """What sets most of these bags apart from the training bags, in sentences."""
        sample = _sampled(bags)
        sentences, count, empty = [], len(bags), empty_features(sample).sum(axis=0)
        # By how often training bags lacked the feature, so many lacking it would be no chance.
        is_lost = (empty == count) | ((empty > count / 2) & (self.empty_share < 0.25))
        is_lost &= self.empty_share**empty < 0.01
        is_nominal = np.array([feature.kind == "nominal" for feature in self.features], dtype=bool)
        if len(lost := np.flatnonzero(is_lost & ~is_nominal)):
            extent = "throughout" if (empty[lost] == count).all() else "in most bags"
            sentences.append(f"{self._names(lost)} {_be(lost)} empty {extent}.")
        for position in np.flatnonzero(is_lost & is_nominal)[:3]:
            feature = self.features[position]
            known = name_some(feature.values)
            sentences.append(f"{feature.name} is empty, or has none of its values ({known}).")
        if count < FEWEST_BAGS:
            return sentences
        tally = Tally(sample, self.is_rare)
        unusual = tally.mostly(self._unusual(), counting_zeros=False).sum(axis=0)
        present = tally.has_values().sum(axis=0)
        enough = np.where(self.is_rare, _FEWEST_WITH_RARE_FEATURE, FEWEST_BAGS)
        if len(shifted := np.flatnonzero((unusual > present / 2) & (present >= enough))):
            sentences.append(
                f"{self._names(shifted)} {_be(shifted)} far from the training values in most "
                f"bags, as after a change of unit.{self._comparison(bags, int(shifted[0]))}"
            )
        if self._has_odd_size(bags).mean() > 0.5:
            sentences.append(f"Most bags are of another size. {self._training_sizes()}.")
        return sentences

    def doubts(self, bags: Bags) -> list[str]:
        """For each bag, why it is unlike any training bag, or else ""."""
        sample = _sampled(bags)
        tally = Tally(sample, self.is_rare)
        unusual = tally.mostly(self._unusual(), counting_zeros=True)
        far = tally.mostly([self._is_impossible], counting_zeros=True)
        lacking = sparse.csr_array(empty_features(sample).multiply(self.empty_share == 0))
        lacking.eliminate_zeros()
        most_unusual = max(2, _MANY_FEATURES * np.count_nonzero(np.isfinite(self.usual[1])))
        # One missing cell in a bag of one instance is no empty feature.
        most_lacking = np.where(bags.sizes > 1, 0.25, 0.5) * len(self.features)
        reasons = [""] * len(bags)
        for bag in np.flatnonzero(self._has_odd_size(bags)):
            size = counted(bags.sizes[bag], "instance")
            reasons[bag] = f"It has {size}. {self._training_sizes()}."
        for flags, most, words in (
            (unusual, most_unusual, "Most of its instances are unlike the training bags' in"),
            (far, 0, "Most of its instances are far from the training bags' in"),
            (lacking, most_lacking, "It has no value for"),
        ):
            for bag in np.flatnonzero(flags.sum(axis=1) > most):
                positions = np.sort(flags.indices[flags.indptr[bag] : flags.indptr[bag + 1]])
                reasons[bag] = f"{words} {self._names(positions, 3)}."
        return reasons

    def _has_odd_size(self, bags: Bags) -> np.ndarray:
        is_small = bags.sizes * _SIZE_RATIO < self.smallest_bag
        return is_small | (bags.sizes > _SIZE_RATIO * self.largest_bag)

    def _training_sizes(self) -> str:
        if self.smallest_bag == self.largest_bag:
            return f"Each training bag had {counted(self.largest_bag, 'instance')}"
        return f"Training bags had {self.smallest_bag:,} to {self.largest_bag:,} instances"

    def _names(self, positions: Ints, most: int = 8) -> str:
        return name_some([self.features[position].name for position in positions], most)

    def _comparison(self, bags: Bags, position: int) -> str:
        feature, then = self.features[position], self.typical_size[position]
        now = np.nan_to_num(typical_sizes(bags.instances, [position])[0])
        if feature.kind == "date" or np.isnan(then) or 0.8 < now / then < 1.25:
            return ""
        return f" The typical size of {feature.name} is {now:,.4g} here, and was {then:,.4g}."


def _sampled(bags: Bags) -> Bags:
    """A few hundred instances show where most of a bag's lie."""
    strides = -(-bags.sizes // _MOST_IN_A_BAG)
    if strides.max(initial=1) == 1:
        return bags
    rows = np.concatenate(
        list(map(np.arange, bags.offsets[:-1], bags.offsets[1:], strides, strict=False))
    )
    return Bags(bags.instances[rows], np.append(0, np.cumsum(-(-bags.sizes // strides))))


def _be(subjects: Ints) -> str:
    return "is" if len(subjects) == 1 else "are"
