"""One bag's instances where they lie, coloured by their importance."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from mildm_core.reporting.figures import canvas
from mildm_core.reporting.figures.chart import lettering, plain
from mildm_core.reporting.figures.themes import LIGHT, Theme
from mildm_core.support.wording import counted

if TYPE_CHECKING:
    from mildm_core.model.answers import Explanation

_PLOT_POINTS = 215
"""About the height of the axes."""
_MOST_RINGS = 40
"""More would hide the colours."""


def heat_map_figure(explanation: Explanation, position: int = 0, theme: Theme = LIGHT) -> Figure:
    """A bag's instances at their positions, with y running down as in a picture.

    The colours span the importance of the whole explanation, so its bags can be compared.

    Parameters
    ----------
    explanation : Explanation
        From `Model.explain`. Its `positions` say whether there is anything to draw.
    position : int, default 0
        Which bag, from 0.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    words = explanation.words
    if explanation.positions is None:
        return canvas.message(theme, plain(words.say("The instances have no positions.")))
    bag, name = explanation.of_bag(position), plain(explanation.ids[position])
    # The most important are drawn last, on top.
    x, y = (np.asarray(bag[column], dtype=float)[::-1] for column in explanation.positions)
    placed = np.isfinite(x) & np.isfinite(y)
    if not placed.any():
        return canvas.message(theme, f"{name} has no {plain(words.instances)} with a position.")
    x, y = x[placed], y[placed]
    importance, telling = bag["importance"][::-1][placed], (bag["telling"] == "yes")[::-1][placed]
    figure, (axes,) = canvas.new_figure(theme)
    size = float(np.clip(0.7 * _PLOT_POINTS / np.sqrt(len(x)), 1.5, 14))
    everywhere = explanation["importance"]
    low, high = everywhere.min(), everywhere.max()
    if ((bag["telling"] == "yes") & (bag["rank"] == 1)).any() or not telling.any():
        shades = [theme.grid, theme.colours[1]]
        ringed = np.flatnonzero(telling)[-_MOST_RINGS:]
    else:  # the telling instances speak for the negative class
        shades = [theme.colours[0], theme.grid]
        ringed = np.flatnonzero(telling)[:_MOST_RINGS]
    colours = LinearSegmentedColormap.from_list("importance", shades)
    dots = axes.scatter(x, y, size**2, importance, cmap=colours, vmin=low, vmax=high, linewidths=0)
    axes.plot(
        x[ringed],
        y[ringed],
        "o",
        markersize=max(size + 2, 5),
        markerfacecolor="none",
        markeredgecolor=theme.text,
        markeredgewidth=0.6,
        label="Telling",
    )
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(max(0.03, size / 150))
    axes.invert_yaxis()
    axes.grid(False)
    bar = figure.colorbar(dots, ax=axes)
    if bar.solids:
        bar.solids.set(rasterized=False, edgecolor="face")
    bar.set_label("Importance", **lettering(theme))
    bar.ax.tick_params(color=theme.muted, labelcolor=theme.text, labelsize=8)
    bar.ax.spines[:].set_color(theme.muted)
    count = f"{bag['telling_count'][0]:,} telling of {plain(counted(len(bag), words.instance))}"
    title = f"{plain(words.say('Bag'))} {name}: {count}"
    canvas.describe(axes, theme, title, *map(plain, explanation.positions))
    if len(ringed):
        is_all = len(ringed) == telling.sum()
        sample = Line2D([], [], ls="", marker="o", mfc="none", mec=theme.text)
        figure.keys = [(sample, "Telling" if is_all else f"The {len(ringed)} most telling")]
    figure.record(
        {"x": x, "y": y, "Importance": importance, "Telling": np.where(telling, "yes", "no")}
    )
    return figure
