"""Two-dimensional pictures of instances and bags, along their first two principal components."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.utils.extmath import randomized_svd

from mildm_core.data.dataset import Dataset
from mildm_core.data.preprocessing import Preprocessor
from mildm_core.numerics import Floats, Ints, Matrix, dense, is_sparse

MOST_POINTS = 1500
UNLABELLED = "no label"


class Picture(NamedTuple):
    """Points of shape (n, 2), each with a class and a name."""

    points: Floats
    labels: tuple[str, ...]
    names: tuple[str, ...]
    title: str
    x_label: str
    y_label: str


def shown(count: int) -> Ints:
    """Which of so many points a picture shows."""
    return np.sort(np.random.default_rng(0).permutation(count)[:MOST_POINTS])


def picture_of(
    rows: Matrix, labels: Sequence[str | None], names: Sequence[str], title: str
) -> Picture:
    """A picture of at most `MOST_POINTS` rows."""
    points, shares = np.zeros((rows.shape[0], 2)), np.zeros(2)
    if rows.shape[0] > 1:
        rows = rows if is_sparse(rows) else rows - rows.mean(axis=0)
        # Centring the products, not the rows, keeps sparse rows sparse.
        products = dense(rows @ rows.T)
        products -= products.mean(axis=0)
        products -= products.mean(axis=1, keepdims=True)
        if (total := products.trace()) > 0:
            directions, shares, _ = randomized_svd(products / total, 2, random_state=0)
            points = directions * np.sqrt(shares * total)
    x_label, y_label = (
        f"{place} direction ({share:.0%} of the spread)"
        for place, share in zip(("Main", "Second"), shares, strict=True)
    )
    classes = tuple(UNLABELLED if label is None else label for label in labels)
    return Picture(points, classes, tuple(names), title, x_label, y_label)


def instance_picture(dataset: Dataset) -> Picture:
    """A sample of the instances, each with its bag's class."""
    bags = dataset.bags
    rows = shown(bags.n_instances)
    owners = np.searchsorted(bags.offsets, rows, "right") - 1
    names = [
        f"{dataset.ids[bag]}, {dataset.words.instance} {row - bags.offsets[bag] + 1}"
        for bag, row in zip(owners, rows, strict=True)
    ]
    sample = bags.instances[rows]
    if len(rows) and bags.n_features:
        sample = Preprocessor(dataset.features).fit_transform([sample]).instances
    title = "Instances" if len(rows) == bags.n_instances else f"A sample of {len(rows):,} instances"
    title = f"{dataset.words.say(title)} from {dataset.name}"
    return picture_of(sample, [dataset.labels[bag] for bag in owners], names, title)
