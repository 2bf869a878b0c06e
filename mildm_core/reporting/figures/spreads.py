"""How kinds of instances are spread over one feature, or over two."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator, NullLocator

from mildm_core.data.features import Feature, date_of
from mildm_core.numerics import Floats
from mildm_core.reporting.figures import canvas
from mildm_core.reporting.figures.chart import Chart, plain
from mildm_core.reporting.figures.themes import Theme

_MOST_NOMINAL_TICKS, _BINS, _MOST_FILLED = 12, 40, 3
_LONG_TAIL = 4
"""An axis is squeezed if one tail is this many times as long as the middle half is wide."""


class Kind(NamedTuple):
    """Some of the instances. `is_backdrop` marks those that the others are set against."""

    members: np.ndarray
    label: str
    style: dict[str, Any]
    is_backdrop: bool = False


def _usual(kinds: Iterable[Kind], values: Floats) -> Floats:
    return next((values[kind.members] for kind in kinds if kind.is_backdrop), values)


def _as_read(feature: Feature, values: Floats) -> Any:
    if feature.kind == "numeric":
        return values
    if feature.kind == "date":
        return [None if np.isnan(value) else str(date_of(value)) for value in values]
    return [None if np.isnan(value) else feature.values[int(value)] for value in values]


def histograms(
    theme: Theme, feature: Feature, values: Floats, kinds: Sequence[Kind], title: str, y: str
) -> Chart:
    """Each kind's histogram in percent, so that a rare kind can be seen. Texts are `plain`."""
    known = np.isfinite(values)
    if not known.any():
        return canvas.message(theme, f"{plain(feature.name)} has no values.")
    figure, (axes,) = canvas.new_figure(theme)
    _fit_axis(figure, "x", feature, _usual(kinds, values), values)
    edges = _edges(axes, feature, values[known])
    if feature.kind == "nominal":
        bins = {"Value": _as_read(feature, edges[:-1] + 0.5)}
    else:
        bins = {"From": _as_read(feature, edges[:-1]), "To": _as_read(feature, edges[1:])}
    for position, kind in enumerate(kinds):
        counts = np.histogram(values[kind.members & known], edges)[0]
        heights = 100 * counts / max(int(counts.sum()), 1)
        line = {"color": kind.style["color"], "linestyle": theme.dashes(position)}
        if len(kinds) <= _MOST_FILLED:
            axes.stairs(heights, edges, fill=True, color=line["color"], alpha=0.2, linewidth=0)
        axes.plot(np.repeat(edges, 2), [0, *np.repeat(heights, 2), 0], label=kind.label, **line)
        figure.keys.append((Line2D([], [], **line), plain(kind.label)))
        figure.record({"Kind": kind.label, **bins, "Count": counts, "Percent": heights})
    axes.set_ylim(bottom=0)
    canvas.describe(axes, theme, title, plain(feature.name), y)
    return figure


def pairs(
    theme: Theme, columns: Sequence[tuple[Feature, Floats]], kinds: Sequence[Kind], title: str
) -> Chart:
    """A dot for each instance. `columns` are the features across and up, with their values."""
    if not (np.isfinite(columns[0][1]) & np.isfinite(columns[1][1])).any():
        return canvas.message(theme, "These two features never both have a value.")
    figure, (axes,) = canvas.new_figure(theme)
    random, points = np.random.default_rng(0), []
    for axis, (feature, values) in zip("xy", columns, strict=True):
        _fit_axis(figure, axis, feature, _usual(kinds, values), values)
        if feature.kind == "nominal":  # or all its points would hide one another
            values = values + random.uniform(-0.25, 0.25, len(values))
        points.append(values)
    for members, label, style, is_backdrop in kinds:
        size, alpha = (4, 0.7) if members.sum() < 400 else (2.5, 0.35 if is_backdrop else 0.55)
        style = style | {"linestyle": "", "markeredgewidth": 0}
        axes.plot(*(own[members] for own in points), ms=size, alpha=alpha, label=label, **style)
        figure.keys.append((Line2D([], [], **style), plain(label)))
        read = {
            f"{axis}: {feature.name}": _as_read(feature, values[members])
            for axis, (feature, values) in zip("xy", columns, strict=True)
        }
        figure.record({"Kind": label, **read})
    canvas.describe(axes, theme, title, *(plain(feature.name) for feature, _ in columns))
    return figure


def _fit_axis(figure: Chart, axis: str, feature: Feature, usual: Floats, values: Floats) -> None:
    """Name nominal values and dates, and squeeze a long tail. Ticks keep the user's units."""
    axes, known = figure.axes[0], values[np.isfinite(values)]
    ruler = getattr(axes, f"{axis}axis")
    if feature.kind == "nominal":
        codes, counts = np.unique(known, return_counts=True)
        codes = np.sort(codes[np.argsort(-counts, kind="stable")[:_MOST_NOMINAL_TICKS]])
        figure.name_ticks(ruler, codes.tolist(), [feature.values[int(code)] for code in codes])
    elif feature.kind == "date":
        ruler.set_major_formatter(FuncFormatter(lambda value, _: f"{date_of(value):%Y-%m-%d}"))
        ruler.set_major_locator(MaxNLocator(3))
    elif np.any(known):
        usual = usual[~np.isnan(usual)]
        lower, upper = np.quantile(usual if len(usual) else known, [0.25, 0.75])
        if max(known.max() - upper, lower - known.min()) > _LONG_TAIL * (upper - lower) > 0:
            width = np.quantile(np.abs(known[known != 0]), 0.2)
            # Far from zero, this scale would squeeze nothing and leave no ticks.
            if np.abs(known).max() > 10 * width:
                getattr(axes, f"set_{axis}scale")("asinh", linear_width=width)
                ruler.set_major_locator(FixedLocator(_powers_of_ten(width, np.abs(known).max())))
                ruler.set_minor_locator(NullLocator())
                ruler.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.6g}"))


def _powers_of_ten(least: float, most: float) -> list[float]:
    first, last = int(np.ceil(np.log10(least))), int(np.log10(most)) + 1
    powers = 10.0 ** np.arange(first, last + 1, 1 + (last - first) // 4)
    return [*-powers[::-1], 0, *powers]


def _edges(axes: Axes, feature: Feature, values: Floats) -> Floats:
    """Bins that look equally wide."""
    low, high = values.min(), values.max()
    is_whole = (values == values.round()).all() and high - low < _BINS
    if feature.kind == "nominal" or is_whole or low == high:
        return np.arange(low - 0.5, high + 1)
    scale = axes.xaxis.get_transform()
    start, stop = scale.transform(np.array([low, high]))
    steps = np.linspace(start, stop, min(_BINS, 5 + len(values) // 10))
    return np.array([low, *scale.inverted().transform(steps[1:-1]), high])
