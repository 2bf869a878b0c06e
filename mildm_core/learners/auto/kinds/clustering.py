"""k-means in which each bag may be shifted as a whole, as by a day's staining.

It starts from one kind and splits those that are drawn out in some direction. Random starts would
miss kinds, or get stuck on single instances, where there are hundreds of features.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from mildm_core.numerics import Floats, Ints, squared_norms
from mildm_core.progress import checkpoint

MOST_KINDS = 40
FEWEST_IN_A_KIND = 20
BEYOND_CHANCE = 1.3
"""A kind is split if its longest axis has this many times the variance that chance would give."""


class Clusters(NamedTuple):
    """`shift_variance` is that of the bags' shifts, relative to that within a kind."""

    kinds: Ints
    centres: np.ndarray
    shifts: np.ndarray
    shift_variance: float


def closeness(rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Half of (|row|² − the squared distance to each centre): (n_rows, n_centres)."""
    checkpoint()
    products = rows @ centres.T
    products -= squared_norms(centres) / 2
    return products


def means_of(rows: np.ndarray, groups: Ints) -> np.ndarray:
    """The mean of the rows of each group, which are numbered from 0 without a gap."""
    shares = (1 / np.bincount(groups))[groups].astype(rows.dtype)
    return sparse.csc_array((shares, groups, np.arange(len(groups) + 1))) @ rows


def shrunk(shifts: np.ndarray, sizes: Ints, variance: float) -> np.ndarray:
    """The fewer instances a bag has, the more of its apparent shift is chance."""
    return shifts * (variance / (variance + 1 / sizes))[:, None].astype(np.float32)


def settled(
    rows: np.ndarray, owners: Ints, kinds: Ints, shifts: np.ndarray, rounds: int
) -> Clusters:
    """Improve the centres, the shifts and the rows' kinds in turn."""
    sizes, bag_means = np.bincount(owners), means_of(rows, owners)
    for _ in range(rounds):
        level = rows - shifts[owners]
        kinds = closeness(level, means_of(level, _renumbered(kinds))).argmax(axis=1)
        kinds = _renumbered(kinds)
        centres = means_of(level, kinds)
        counts = np.bincount(owners * len(centres) + kinds, minlength=len(sizes) * len(centres))
        mix = (counts.reshape(len(sizes), -1) / sizes[:, None]).astype(np.float32)
        apparent = bag_means - mix @ centres
        noise = squared_norms(level).mean() - squared_norms(centres)[kinds].mean()
        excess = squared_norms(apparent).mean() / max(noise, 1e-6) - np.mean(1 / sizes)
        variance = max(0.0, float(excess))
        shifts = shrunk(apparent - apparent.mean(axis=0), sizes, variance)
    return Clusters(kinds, centres, shifts, variance)


def _renumbered(kinds: Ints) -> Ints:
    return (np.cumsum(np.bincount(kinds) > 0) - 1)[kinds]


def _longest_axis(rows: np.ndarray) -> tuple[Floats, float]:
    """The rows' places along it, and how much a split there would gain, or 0."""
    checkpoint()
    count, width = rows.shape
    rows = rows - rows.mean(axis=0)
    axis = np.random.default_rng(0).standard_normal((width,), np.float32)
    for _ in range(6):
        axis = (rows @ axis) @ rows
        axis = axis / max(float(np.linalg.norm(axis.astype(float))), 1e-20)
    places = rows @ axis
    # The largest eigenvalue of pure noise, by Marchenko and Pastur. A lone feature has no rival.
    chance = squared_norms(rows).sum() / width * (1 + (width / count) ** 0.5) ** 2
    gain = float(places @ places)
    is_real = gain > max(1e-3, BEYOND_CHANCE * chance if width > 3 else 0)
    return places, gain if is_real and count >= 2 * FEWEST_IN_A_KIND else 0.0


def cluster(rows: np.ndarray, owners: Ints) -> Clusters:
    """`owners` gives each row's bag."""
    no_shifts = np.zeros((owners.max() + 1, rows.shape[1]), np.float32)
    found = settled(rows, owners, np.zeros(len(rows), np.intp), no_shifts, rounds=1)
    for _ in range(10):
        count, level = len(found.centres), rows - found.shifts[owners]
        members = [np.flatnonzero(found.kinds == kind) for kind in range(count)]
        places, gains = zip(*(_longest_axis(level[own]) for own in members), strict=True)
        room = min(max(4, 2 * count // 3), MOST_KINDS - count)
        split = [kind for kind in np.argsort(gains)[::-1][:room] if gains[kind] > 0]
        if not split:
            break
        kinds = found.kinds.copy()
        for new, kind in enumerate(split, count):
            kinds[members[kind][places[kind] > 0]] = new
        found = settled(rows, owners, kinds, found.shifts, rounds=2)
    return found
