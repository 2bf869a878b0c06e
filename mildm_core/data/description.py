"""What a data set holds, and anything odd about it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from hashlib import sha1

import numpy as np

from mildm_core.bags import Bags, as_matrix, stored_values
from mildm_core.data.dataset import Dataset
from mildm_core.numerics import Ints, column_moments, is_sparse, runs_of_about
from mildm_core.progress import checkpoint
from mildm_core.support.parallel import parallel_map
from mildm_core.support.wording import classes_in_words, counted, name_some, sizes_in_words
from mildm_core.support.words import Words

_MOST_SAMPLED_VALUES = 200_000
_VALUES_AT_ONCE = 2**22


@dataclass(frozen=True)
class Description:
    """Counts include bags that are empty or have no label. `groups` is how many, or None.

    If the `task` is "regression", `classes` is empty, and the labels' lowest, median and highest
    are given instead.
    """

    bags: int
    instances: int
    features: int
    classes: dict[str, int]
    positive: str | None
    smallest_bag: int
    median_bag: float
    largest_bag: int
    notes: tuple[str, ...]
    groups: int | None = None
    task: str = "classification"
    lowest_label: float | None = None
    median_label: float | None = None
    highest_label: float | None = None
    bag_word: str = "bag"
    instance_word: str = "instance"

    @property
    def words(self) -> Words:
        return Words(self.bag_word, self.instance_word)

    def __repr__(self) -> str:
        sizes = sizes_in_words(self.bags, self.instances, self.features)
        labels = self.span or classes_in_words(self.classes, self.positive)
        return f"<Description: {sizes}; {labels}; {counted(len(self.notes), 'note')}>"

    @property
    def span(self) -> str:
        """Such as "numbers from 4.1 to 8.9, median 6.2", or "" if no label is a number."""
        if self.median_label is None:
            return ""
        ends = f"{self.lowest_label:g} to {self.highest_label:g}"
        return f"numbers from {ends}, median {self.median_label:g}"


def describe(dataset: Dataset, advise: bool = False) -> Description:
    """Count what a data set holds, and gather anything odd about it.

    Parameters
    ----------
    dataset : Dataset
        The bags to describe.
    advise : bool, default False
        Also note if some features would drown out the others when they are not scaled.

    Returns
    -------
    Description
    """
    advice = dominance_note(dataset) if advise else ""
    bags = dataset.bags
    sizes = bags.sizes if len(bags) else np.zeros(1)
    is_number = dataset.target_kind == "numbers"
    lowest = median = highest = None
    if is_number and dataset.has_labels:
        lowest, median, highest = np.nanquantile(dataset.label_values(), [0, 0.5, 1]).tolist()
    return Description(
        bags=len(bags),
        instances=bags.n_instances,
        features=bags.n_features,
        classes=dataset.class_counts(),
        positive=dataset.positive,
        smallest_bag=int(sizes.min()),
        median_bag=float(np.median(sizes)),
        largest_bag=int(sizes.max()),
        notes=tuple(filter(None, (*dataset.notes, _copies_note(dataset), advice))),
        groups=len(set(dataset.groups)) if dataset.groups else None,
        task="regression" if is_number else "classification",
        lowest_label=lowest,
        median_label=median,
        highest_label=highest,
        bag_word=dataset.words.bag,
        instance_word=dataset.words.instance,
    )


def fingerprints(bags: Bags) -> list[bytes]:
    """A digest of each bag, equal for bags with the same instances in any order."""
    return bags.cache.own(_fingerprints)


def _fingerprints(bags: Bags) -> list[bytes]:
    instances, offsets = bags.instances, bags.offsets.tolist()

    def digest(start: int, stop: int) -> bytes:
        checkpoint()
        if is_sparse(instances):
            ends = instances.indptr[start : stop + 1].tolist()
            spans = map(slice, ends, ends[1:], strict=False)
            rows = [instances.indices[s].tobytes() + instances.data[s].tobytes() for s in spans]
            return sha1(b"".join(sorted(rows)), usedforsecurity=False).digest()
        bag = np.ascontiguousarray(instances[start:stop], dtype=np.float64)
        if bag.size:  # each row as one string of bytes
            bag = bag[np.argsort(bag.view(f"V{bag[0].nbytes}")[:, 0])]
        return sha1(bag.data, usedforsecurity=False).digest()

    def digests(part: slice) -> list[bytes]:
        return list(
            map(digest, offsets[part], offsets[part.start + 1 : part.stop + 1], strict=False)
        )

    parts = runs_of_about((bags.sizes * min(bags.n_features, 1000)).tolist(), _VALUES_AT_ONCE)
    return [each for part in parallel_map(digests, parts) for each in part] if parts else []


def first_copies(digests: Sequence[Hashable]) -> Ints:
    """For each bag, the position of the first bag that is identical to it."""
    first: dict[Hashable, int] = {}
    return np.array([first.setdefault(digest, i) for i, digest in enumerate(digests)], np.intp)


def _copies_note(dataset: Dataset) -> str:
    if dataset.items:  # reading has named their copies
        return ""
    first = first_copies(fingerprints(dataset.bags))
    copies = np.flatnonzero((first != np.arange(len(first))) & (dataset.bags.sizes > 0))
    if not len(copies):
        return ""
    labels = dataset.labels
    conflicts = sum(len({labels[i], labels[first[i]]} - {None}) > 1 for i in copies)
    names = name_some([dataset.ids[i] for i in copies], 3)
    return (
        f"The instances of an earlier bag are repeated exactly in {counted(len(copies), 'bag')} "
        f"({names})" + (f", {conflicts:,} with a different label." if conflicts else ".")
    )


def dominance_note(dataset: Dataset) -> str:
    """For unscaled runs: advice if some features drown out the others, or else ""."""
    instances = dataset.bags.instances
    numeric = np.array([feature.kind != "nominal" for feature in dataset.features], dtype=bool)
    if not instances.shape[0] or numeric.sum() < 2:
        return ""
    # An odd stride, so that the sample does not fall on one row of every bag.
    stride = min(stored_values(instances).size // _MOST_SAMPLED_VALUES, instances.shape[0] // 500)
    sample = as_matrix(instances[:: stride | 1]).copy()
    with np.errstate(all="ignore"):
        if is_sparse(sample):
            np.nan_to_num(sample.data, copy=False)
        else:
            known = ~np.isnan(sample)
            sample = np.where(known, sample, np.nansum(sample, axis=0) / known.sum(axis=0))
        variance = np.nan_to_num(column_moments(sample)[1]) * numeric
        shares = np.nan_to_num(variance / variance.sum())
    varying = np.count_nonzero(variance)
    order = np.argsort(-shares)
    for_most, for_nearly_all = np.searchsorted(np.cumsum(shares[order]), [0.9, 0.99]) + 1
    few_decide = for_most <= np.clip(varying // 4, 1, 3)
    # In sparse data, such as word counts, most features are rare whatever their unit.
    half_are_mute = for_nearly_all <= varying / 2 and np.mean(sample != 0) > 0.1
    if varying < 2 or not (few_decide or half_are_mute):
        return ""
    largest = order[:for_most]
    names = name_some([dataset.features[i].name for i in largest])
    return (
        f"{shares[largest].sum():.0%} of the distance between instances comes from {names}. "
        "If the features are in different units, leave σ² and the scaling at their defaults."
    )
