"""Pictures of the data itself."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import ceil
from typing import TYPE_CHECKING, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from mildm_core.numerics import Floats, Ints
from mildm_core.reporting.figures import canvas
from mildm_core.reporting.figures.chart import lettering, plain
from mildm_core.reporting.figures.themes import LIGHT, Theme
from mildm_core.support.words import Words

if TYPE_CHECKING:
    from mildm_core.data.dataset import Dataset
    from mildm_core.data.projection import Picture

_MOST_BARS = 30


def _whole_numbers() -> MaxNLocator:
    return MaxNLocator(5, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)


def _describe(
    axes: Axes, theme: Theme, dataset: Dataset | None, title: str, x: str, y: str = ""
) -> None:
    """The texts are ours, and are put in the data's words."""
    words = dataset.words if dataset else Words()
    title, x, y = (plain(words.say(text)) for text in (title, x, y))
    canvas.describe(axes, theme, f"{title} in {plain(dataset.name)}" if dataset else title, x, y)


def bag_sizes_figure(sizes: Ints, theme: Theme = LIGHT, dataset: Dataset | None = None) -> Figure:
    """A histogram whose bars each cover the same number of whole sizes.

    Parameters
    ----------
    sizes : array of int
        The number of instances in each bag.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.
    dataset : Dataset, optional
        Gives the title its name, and the plot its words for a bag and an instance.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    if not len(sizes):
        return canvas.message(theme, "There are no bags.")
    figure, (axes,) = canvas.new_figure(theme)
    least = int(np.min(sizes))
    width = ceil((int(np.max(sizes)) - least + 1) / _MOST_BARS)
    counts = np.bincount((np.asarray(sizes) - least) // width)
    starts = least + width * np.arange(len(counts))
    labels = [
        f"{start:,} to {start + width - 1:,}" if width > 1 else f"{start:,}" for start in starts
    ]
    axes.bar(starts + (width - 1) / 2, counts, width * 0.9, color=theme.colours[0], label=labels)
    axes.set_xlim(least - width, int(starts[-1]) + 2 * width - 1)
    axes.xaxis.set_major_locator(_whole_numbers())
    axes.yaxis.set_major_locator(_whole_numbers())
    axes.grid(False, axis="x")
    _describe(axes, theme, dataset, "Instances per bag", x="Instances in a bag", y="Bags")
    figure.record({"From": starts, "To": starts + width - 1, "Count": counts})
    return figure


def class_balance_figure(
    counts: Mapping[str, int], theme: Theme = LIGHT, dataset: Dataset | None = None
) -> Figure:
    """Bags in each class.

    Parameters
    ----------
    counts : mapping of str to int
        The number of bags, by the name of their class.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.
    dataset : Dataset, optional
        Gives the title its name, and the plot its words for a bag and an instance.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    if not counts:
        return canvas.message(theme, "The bags have no labels.")
    figure, (axes,) = canvas.new_figure(theme)
    names = list(counts)[:_MOST_BARS]
    values = [counts[name] for name in names]
    bars = axes.barh(range(len(names)), values, 0.6, color=theme.colours[0], label=names)
    total = sum(counts.values()) or 1
    labels = [f"{value:,} ({value / total:.0%})" for value in values]
    axes.bar_label(bars, labels, padding=3, **lettering(theme, 8))
    axes.margins(x=0.45)
    axes.xaxis.set_major_locator(_whole_numbers())
    canvas.name_rows(figure, axes, names)
    rest = f" (the first {len(names)} of {len(counts):,})" if len(counts) > len(names) else ""
    _describe(axes, theme, dataset, f"Class balance{rest}", x="Bags")
    figure.record({"Class": list(counts), "Count": list(counts.values())})
    return figure


def label_histogram_figure(
    values: Floats, theme: Theme = LIGHT, name: str = "Label", dataset: Dataset | None = None
) -> Figure:
    """A histogram of numeric labels.

    Parameters
    ----------
    values : array of float
        Each bag's label. NaN is left out.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.
    name : str, default "Label"
        What the labels measure.
    dataset : Dataset, optional
        Gives the title its name, and the plot its words for a bag and an instance.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    values = values[~np.isnan(values)]
    if not len(values):
        return canvas.message(theme, "The bags have no labels.")
    figure, (axes,) = canvas.new_figure(theme)
    if not (values % 1).any() and np.ptp(values) < _MOST_BARS:  # a bar for each whole number
        counts, edges = np.histogram(values, np.arange(values.min() - 0.5, values.max() + 1))
        labels = [f"{edge + 0.5:g}" for edge in edges[:-1]]
        axes.xaxis.set_major_locator(_whole_numbers())
    else:
        counts, edges = np.histogram(values, min(_MOST_BARS, ceil(len(values) ** 0.5)))
        labels = [f"{low:.4g} to {high:.4g}" for low, high in pairwise(edges)]
    middles, widths = (edges[:-1] + edges[1:]) / 2, np.diff(edges) * 0.9
    axes.bar(middles, counts, widths, color=theme.colours[0], label=labels)
    axes.yaxis.set_major_locator(_whole_numbers())
    axes.grid(False, axis="x")
    _describe(axes, theme, dataset, "Labels", x="", y="Bags")
    figure.wrap(axes.set_xlabel(plain(name)), across=1)
    figure.record({"From": edges[:-1], "To": edges[1:], "Count": counts})
    return figure


def scatter_figure(
    pictures: Picture | Sequence[Picture], theme: Theme = LIGHT, classes: Sequence[str] = ()
) -> Figure:
    """Points by label, in one picture or several side by side. `classes` orders the labels.

    Each label is one line without a stroke, whose points keep their order in the picture.

    Parameters
    ----------
    pictures : Picture or sequence of Picture
        Labelled points in two dimensions.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.
    classes : sequence of str, optional
        The names of classes, in the order to draw them.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    shown = cast("Sequence[Picture]", [pictures] if hasattr(pictures, "points") else pictures)
    figure, panels = canvas.new_figure(theme, panels=len(shown), columns=len(shown))
    found = {label for picture in shown for label in picture.labels}
    labels = [*classes, *sorted(found - {*classes})]
    entries: dict[int, tuple[Artist, str]] = {}
    for axes, picture in zip(panels, shown, strict=True):
        own = np.array(picture.labels, dtype=object)
        size = 5.5 if len(own) < 400 else 3
        for position, label in enumerate(labels):
            members = own == label
            if members.any():
                style = theme.point(position, linestyle="", markeredgewidth=0)
                axes.plot(*picture.points[members].T, ms=size, alpha=0.7, label=label, **style)
                entries[position] = Line2D([], [], **style), plain(label)
        axes.tick_params(labelleft=False, labelbottom=False, length=0)  # the units mean nothing
        texts = picture.title, picture.x_label, picture.y_label
        canvas.describe(axes, theme, *map(plain, texts))
        if len(shown) > 1:
            figure.title = ""
            canvas.name_panel(axes, theme, plain(picture.title))
        x, y = picture.points.T
        named = {"Picture": picture.title, "Name": picture.names, "Label": picture.labels}
        figure.record({**named, "x": x, "y": y})
    figure.keys = [entries[position] for position in sorted(entries)]
    return figure
