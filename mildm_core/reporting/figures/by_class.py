"""Any feature of a data set, or any two, by the class of each instance's bag."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from mildm_core.data.bands import label_bands
from mildm_core.data.features import feature_column
from mildm_core.numerics import Ints
from mildm_core.reporting.figures import spreads
from mildm_core.reporting.figures.chart import plain
from mildm_core.reporting.figures.themes import LIGHT, Theme

if TYPE_CHECKING:
    from mildm_core.data.dataset import Dataset

_MOST_DOTS, _FEWEST_OF_A_CLASS = 4000, 100


def feature_by_class_figure(dataset: Dataset, name: str, theme: Theme = LIGHT) -> Figure:
    """A histogram of one feature for each class, from every instance.

    Parameters
    ----------
    dataset : Dataset
        Labels that are numbers are split into three ranges.
    name : str
        The feature.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    feature, values = feature_column(dataset.features, dataset.bags.instances, name)
    codes, labels = _classes(dataset)
    title = f"{plain(feature.name)} in {plain(dataset.name)}"
    y = f"% of the {plain(dataset.words.instances)} of each kind"
    return spreads.histograms(theme, feature, values, _kinds(codes, labels, theme), title, y)


def pair_by_class_figure(dataset: Dataset, x: str, y: str, theme: Theme = LIGHT) -> Figure:
    """The instances in two features, by class. Of large data, an equal sample of each class.

    Parameters
    ----------
    dataset : Dataset
        Labels that are numbers are split into three ranges.
    x, y : str
        The features across and up.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    codes, labels = _classes(dataset)
    rows, what = np.arange(len(codes)), dataset.words.say("Instances")
    if len(codes) > _MOST_DOTS:
        random, each = np.random.default_rng(0), max(_MOST_DOTS // len(labels), _FEWEST_OF_A_CLASS)
        classes = (np.flatnonzero(codes == code) for code in range(len(labels)))
        rows = np.concatenate([random.choice(c, min(each, len(c)), replace=False) for c in classes])
        what = f"A sample of {len(rows):,} {dataset.words.instances}"
    sample = dataset.bags.instances[rows]
    columns = [feature_column(dataset.features, sample, name) for name in (x, y)]
    title = f"{plain(what)} of {plain(dataset.name)}"
    return spreads.pairs(theme, columns, _kinds(codes[rows], labels, theme), title)


def _classes(dataset: Dataset) -> tuple[Ints, list[str]]:
    """Each instance's position among the names of the kinds, and those names."""
    labels, order, prefix = dataset.labels, dataset.classes, "Class"
    if dataset.target_kind == "numbers":
        labels, order = label_bands(dataset.label_values())
        prefix = dataset.label_column or "Label"
    names: dict[str | None, str] = {label: f"{prefix} {label}" for label in order}
    if None in labels:
        names[None] = "No label"
    code_of = {label: code for code, label in enumerate(names)}
    codes = np.array([code_of[label] for label in labels], dtype=np.intp)
    return np.repeat(codes, dataset.bags.sizes), list(names.values())


def _kinds(codes: Ints, labels: list[str], theme: Theme) -> list[spreads.Kind]:
    present = np.unique_values(codes)
    return [
        spreads.Kind(codes == code, labels[code], theme.point(code))
        for code in sorted(present.tolist())
    ]
