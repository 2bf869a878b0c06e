"""What all plots share: themed axes, text that stays text, a legend beside the data, saving."""

import os
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from mildm_core.io.writing.result_tables import checked_suffix
from mildm_core.reporting.figures.themes import Theme
from mildm_core.reporting.glyphs import has_font, plot_fonts, shortened, spelled
from mildm_core.support.atomic import writing

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")

WIDTH, HEIGHT = 7.0, 4.0
"""Inches, at 100 pixels each: the smallest size at which everything is sure to fit."""

NO_ROWS = "No method has finished."
NO_CLASS = "The test bags lack a class that this plot needs."
NO_METRIC = "This run did not measure that metric."
NEEDS_CLASSES = "This plot needs labels that are classes."
NEEDS_NUMBERS = "This plot needs labels that are numbers."

_LEGEND_ROWS, _MOST_IN_LEGEND = 26, 52
_MOST_BELOW = 72
_POINTS_AROUND_ROWS = 75


def plain(text: str, most: int = 28) -> str:
    """Text that is short enough, can be drawn, and is not taken for a formula."""
    return shortened(spelled(text, has_font), most).replace("$", r"\$")


def lettering(theme: Theme, size: float = 9) -> dict[str, Any]:
    return {"color": theme.text, "fontsize": size, "fontfamily": list(plot_fonts())}


class _NamedRowsLayout(ConstrainedLayoutEngine):
    """Shrinks the names down the y axis until they fit, whatever height a window gives them."""

    def execute(self, fig: Figure) -> Any:
        room = fig.get_figheight() * 72 - _POINTS_AROUND_ROWS
        for axes in fig.axes:
            size = room / max(len(axes.get_yticks()), 1) / 1.1
            axes.tick_params(axis="y", labelsize=min(max(size, 2), 8.5))
        return super().execute(fig)


def new_figure(
    theme: Theme, panels: int = 1, columns: int = 1, height: float = HEIGHT
) -> tuple[Figure, list[Axes]]:
    figure = Figure(
        figsize=(WIDTH, height), dpi=100, facecolor=theme.background, layout="constrained"
    )
    grid = figure.add_gridspec(ceil(panels / columns), columns)
    for position in range(panels):
        axes = figure.add_subplot(grid[position], facecolor=theme.background, axisbelow=True)
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[:].set_color(theme.muted)
        axes.tick_params(color=theme.muted, labelcolor=theme.text, labelsize=8)
        axes.grid(color=theme.grid, linewidth=0.7)
    return figure, figure.axes


def describe(axes: Axes, theme: Theme, title: str = "", x: str = "", y: str = "") -> None:
    """The texts must be `plain` already."""
    # A fixed height spares matplotlib measuring every label again to place the title.
    axes.set_title(title, loc="left", y=1, **lettering(theme, 10))
    axes.set_xlabel(x, **lettering(theme))
    axes.set_ylabel(y, **lettering(theme))


def name_rows(figure: Figure, axes: Axes, theme: Theme, names: Sequence[str]) -> None:
    """Label the y axis with names, from the top down."""
    figure.set_layout_engine(_NamedRowsLayout())
    axes.set_yticks(range(len(names)), [plain(name) for name in names], **lettering(theme))
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(False, axis="y")


def padded(values: np.ndarray) -> tuple[float, float]:
    """Limits for an axis, with a margin around the finite values whatever their unit."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0, 1)
    margin = 0.06 * (high - low or abs(high) or 1)
    return low - margin, high + margin


def tick_in_full(*axes: Axis) -> None:
    """Write each tick's whole value. A factor in the corner is easily missed."""
    for axis in axes:
        axis.set_major_formatter("{x:,.9g}")
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))


def guide(axes: Axes, theme: Theme, *points: Sequence[float]) -> Line2D:
    """Draw a line to compare the data with, and return its sample for the legend."""
    style: dict[str, Any] = {"color": theme.muted, "linewidth": 1, "linestyle": "--"}
    axes.add_collection(LineCollection([points], zorder=1.5, **style), autolim=False)
    return Line2D([], [], **style)


def say(axes: Axes, theme: Theme, message: str) -> None:
    """Fill an axes that has nothing to show with the reason."""
    axes.set_axis_off()
    axes.text(0.5, 0.5, message, ha="center", transform=axes.transAxes, **lettering(theme))


def message(theme: Theme, text: str) -> Figure:
    """A figure that says why there is nothing to plot."""
    figure, (axes,) = new_figure(theme)
    say(axes, theme, text)
    return figure


def legend(
    figure: Figure, theme: Theme, entries: Sequence[tuple[Artist, str]], beside: bool = False
) -> None:
    """Name the series below the axes if one line will do, else beside them. Texts are `plain`."""
    below = not beside and sum(len(label) + 8 for _, label in entries) <= _MOST_BELOW
    if len(entries) > _MOST_IN_LEGEND:
        rest = Line2D([], [], linestyle=""), f"and {len(entries) - _MOST_IN_LEGEND + 1:,} more"
        entries = [*entries[: _MOST_IN_LEGEND - 1], rest]
    if not entries:
        return
    size = 8.5 if len(entries) <= 18 else 6.5
    box = figure.legend(
        [handle for handle, _ in entries],
        ["-"] * len(entries),  # older versions leave out labels that start with "_"
        loc="outside lower center" if below else "outside right center",
        ncols=len(entries) if below else ceil(len(entries) / _LEGEND_ROWS),
        frameon=False,
        fontsize=size,
        handlelength=2.8,
        handletextpad=0.5,
        labelspacing=0.4,
        columnspacing=1,
    )
    for text, (_, label) in zip(box.get_texts(), entries, strict=True):
        text.set(text=label, **lettering(theme, size))


def save_figure(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write a .png at 300 dots an inch, or a .svg or .pdf, which are sharp at any size.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        The plot to write.
    path : str or path
        The file to write. Its suffix chooses the format.

    Returns
    -------
    None
    """
    suffix = checked_suffix(Path(path), FIGURE_SUFFIXES)
    with writing(path) as file:
        figure.savefig(file, format=suffix[1:], dpi=300)
