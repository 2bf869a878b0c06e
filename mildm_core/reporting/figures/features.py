"""Which features a model's answers rest on, and how the telling instances differ in them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator

from mildm_core.data.features import Feature, date_of
from mildm_core.numerics import Floats
from mildm_core.reporting.figures import canvas
from mildm_core.reporting.figures.canvas import plain
from mildm_core.reporting.figures.themes import LIGHT, Theme

if TYPE_CHECKING:
    from mildm_core.model.answers import FeatureRanking, InstanceSample

_REST = "Other instances"
_MOST_BARS, _MOST_NOMINAL_TICKS, _BINS = 20, 12, 40
_LONG_TAIL = 4
"""An axis is squeezed if one tail is this many times as long as the middle half is wide."""


def features_figure(ranking: FeatureRanking, theme: Theme = LIGHT) -> Figure:
    """The leading features as bars: to the right if high values go with the answer.

    Parameters
    ----------
    ranking : FeatureRanking
        From `Model.rank_features`.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    figure, (axes,) = canvas.new_figure(theme)
    count = min(len(ranking), _MOST_BARS)
    names, directions = list(ranking["feature"][:count]), ranking["direction"][:count]
    classes = ranking["class"][:count] if "class" in ranking.header else [""] * count
    is_low = np.array([d == "lower" or str(d).startswith("is not ") for d in directions])
    colours = [
        theme.colours[int(low)] if name in ranking.stands_out else theme.muted
        for name, low in zip(names, is_low, strict=True)
    ]
    lengths = np.where(is_low, -1, 1) * ranking["importance"][:count]
    bars = axes.barh(range(count), lengths, 0.65, color=colours, label=names)
    for bar, name in zip(bars, names, strict=True):
        bar.set_alpha(1 if name in ranking.stands_out else 0.45)
    many = len(ranking.sample.kind_names) > 1
    labels = [
        plain(f"{direction} in {own}" if many else direction, 24)
        if direction and (name in ranking.stands_out or direction not in ("higher", "lower"))
        else ""
        for name, direction, own in zip(names, directions, classes, strict=True)
    ]
    axes.bar_label(bars, labels, padding=3, **canvas.lettering(theme, 8))
    canvas.guide(axes, theme, (0, -1), (0, count))
    axes.set_xlim(-1.45, 1.45)
    ticks = np.linspace(-1, 1, 5)
    axes.set_xticks(ticks, [f"{abs(tick):g}" for tick in ticks])
    canvas.name_rows(figure, axes, theme, names)
    title = "Which features" if ranking.stands_out else "No feature stands out"
    title += f" (the first {count} of {len(ranking):,})" if count < len(ranking) else ""
    where = "the class named" if many else f"class {plain(classes[0], 20)}"
    where = where if classes[0] else "bags with a high number"
    canvas.describe(axes, theme, title, x=f"Importance: lower (left) or higher (right) in {where}")
    if len(ranking.stands_out) < count:
        canvas.legend(figure, theme, [(Patch(color=theme.muted, alpha=0.45), "Does not stand out")])
    return figure


def feature_figure(
    ranking: FeatureRanking, name: str | None = None, theme: Theme = LIGHT
) -> Figure:
    """How the telling instances and the rest are spread over one feature.

    Parameters
    ----------
    ranking : FeatureRanking
        From `Model.rank_features`.
    name : str, optional
        The feature. By default the first in rank.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    feature, values = ranking.sample.column(ranking["feature"][0] if name is None else name)
    known = ~np.isnan(values)
    if not known.any():
        return canvas.message(theme, f"{plain(feature.name)} has no values.")
    figure, (axes,) = canvas.new_figure(theme)
    _fit_axis(axes, "x", theme, feature, values[ranking.sample.kinds < 0], values)
    edges = _edges(axes, feature, values[known])
    entries: list[tuple[Artist, str]] = []
    for members, label, style in _kinds(ranking.sample, theme):
        own = values[members & known]
        heights = 100 * np.histogram(own, edges)[0] / max(len(own), 1)
        line = {"color": style["color"], "linestyle": "-" if label != _REST else ":"}
        axes.stairs(heights, edges, fill=True, color=style["color"], alpha=0.25)
        axes.plot(np.repeat(edges, 2), [0, *np.repeat(heights, 2), 0], label=label, **line)
        entries.append((Line2D([], [], **line), plain(label, 44)))
    axes.set_ylim(bottom=0)
    canvas.describe(axes, theme, _title(ranking), plain(feature.name, 60), "% of each kind")
    canvas.legend(figure, theme, entries)
    return figure


def feature_pair_figure(
    ranking: FeatureRanking, x: str | None = None, y: str | None = None, theme: Theme = LIGHT
) -> Figure:
    """The telling instances among the rest, in two features. Large data is thinned.

    Parameters
    ----------
    ranking : FeatureRanking
        From `Model.rank_features`.
    x, y : str, optional
        The features. By default the first in rank.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    if len(ranking) < 2:
        return canvas.message(theme, "This plot needs two features.")
    spare = (name for name in ranking["feature"] if name not in (x, y))
    names = [next(spare) if name is None else name for name in (x, y)]
    figure, (axes,) = canvas.new_figure(theme)
    random, points = np.random.default_rng(0), []
    for axis, name in zip("xy", names, strict=True):
        feature, values = ranking.sample.column(name)
        _fit_axis(axes, axis, theme, feature, values[ranking.sample.kinds < 0], values)
        if feature.kind == "nominal":  # or all its points would hide one another
            values = values + random.uniform(-0.25, 0.25, len(values))
        points.append(values)
    entries: list[tuple[Artist, str]] = []
    for members, label, style in _kinds(ranking.sample, theme):
        size, alpha = (4.5, 0.7) if members.sum() < 400 else (2.5, 0.35 if label == _REST else 0.7)
        style |= {"linestyle": "", "markeredgewidth": 0}
        axes.plot(*(own[members] for own in points), ms=size, alpha=alpha, label=label, **style)
        entries.append((Line2D([], [], **style), plain(label, 44)))
    canvas.describe(axes, theme, _title(ranking), plain(names[0], 60), plain(names[1], 40))
    canvas.legend(figure, theme, entries)
    return figure


def _title(ranking: FeatureRanking) -> str:
    if (ranking.sample.kinds < 0).all():
        return "No instance is telling"
    return "Telling instances and the rest" + ("" if ranking.stands_out else " (may be luck)")


def _kinds(
    sample: InstanceSample, theme: Theme
) -> Iterator[tuple[np.ndarray, str, dict[str, Any]]]:
    """The rest come first, so that they lie underneath."""
    yield sample.kinds < 0, _REST, {"color": theme.muted, "marker": "o"}
    for kind, name in enumerate(sample.kind_names):
        if (members := sample.kinds == kind).any():
            yield members, f"Telling of {name}", theme.point(kind + 1)


def _fit_axis(
    axes: Axes, axis: str, theme: Theme, feature: Feature, usual: Floats, values: Floats
) -> None:
    """Name nominal values and dates, and squeeze a long tail. Ticks keep the user's units."""
    ruler = getattr(axes, f"{axis}axis")
    known = values[~np.isnan(values)]
    if feature.kind == "nominal":
        codes, counts = np.unique(known, return_counts=True)
        codes = np.sort(codes[np.argsort(-counts, kind="stable")[:_MOST_NOMINAL_TICKS]])
        names = [plain(feature.values[int(code)], 12) for code in codes]
        ruler.set_ticks(codes, names, **canvas.lettering(theme, 8))
    elif feature.kind == "date":
        ruler.set_major_formatter(FuncFormatter(lambda value, _: f"{date_of(value):%Y-%m-%d}"))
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
    powers = 10.0 ** np.arange(first, last + 1, 1 + (last - first) // 6)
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
