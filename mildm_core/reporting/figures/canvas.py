"""What all plots share: themed axes, their words, and guides."""

from collections.abc import Sequence
from math import ceil
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from mildm_core.evaluation.results import MethodResult
from mildm_core.reporting.figures.chart import HEIGHT, Chart, lettering, plain
from mildm_core.reporting.figures.themes import Theme

NO_ROWS = "No method has finished."
NO_CLASS = "The test bags lack a class that this plot needs."
NO_METRIC = "This run did not measure that metric."
NEEDS_CLASSES = "This plot needs labels that are classes."
NEEDS_NUMBERS = "This plot needs labels that are numbers."


def place_of(row: MethodResult, position: int = 0) -> int:
    """What decides a method's style. Only a row that no run made goes by its `position`."""
    return position if row.place is None else row.place


def on_data(subject: str, row: MethodResult) -> str:
    """A title that names the data."""
    return f"{subject} on {plain(row.trial.name)}"


def new_figure(
    theme: Theme, panels: int = 1, columns: int = 1, height: float = HEIGHT
) -> tuple[Chart, list[Axes]]:
    figure = Chart(theme, height)
    grid = figure.add_gridspec(ceil(panels / columns), columns)
    for position in range(panels):
        axes = figure.add_subplot(grid[position], facecolor=theme.background, axisbelow=True)
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[:].set_color(theme.muted)
        axes.tick_params(color=theme.muted, labelcolor=theme.text, labelsize=8)
        axes.grid(color=theme.grid, linewidth=0.7)
    return figure, figure.axes


def describe(axes: Axes, theme: Theme, title: str = "", x: str = "", y: str = "") -> None:
    """The texts must be `plain` already. The title is the whole figure's."""
    figure = cast("Chart", axes.figure)
    figure.title = title
    figure.wrap(axes.set_xlabel(x, wrap=True, **lettering(theme, 8.5)), across=1 / _columns(axes))
    figure.wrap(axes.set_ylabel(y, **lettering(theme, 8.5)), up=1)


def _columns(axes: Axes) -> int:
    grid = axes.get_gridspec()
    return grid.ncols if grid else 1


def name_panel(axes: Axes, theme: Theme, name: str) -> None:
    # A fixed height spares matplotlib measuring every label again to place the title.
    heading = axes.set_title(name, y=1, wrap=True, **lettering(theme, 8))
    cast("Chart", axes.figure).wrap(heading, across=0.9 / _columns(axes))


def name_rows(figure: Chart, axes: Axes, names: Sequence[str]) -> None:
    """Label the y axis with names, from the top down."""
    figure.name_ticks(axes.yaxis, range(len(names)), names)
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
    text = axes.text(0.5, 0.5, message, ha="center", transform=axes.transAxes, **lettering(theme))
    cast("Chart", axes.figure).wrap(text, across=1 / _columns(axes))


def message(theme: Theme, text: str) -> Chart:
    """A figure that says why there is nothing to plot."""
    figure, (axes,) = new_figure(theme)
    say(axes, theme, text)
    return figure
