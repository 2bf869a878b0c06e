"""Turning a figure into a picture on a worker, with all that hovering and zooming need."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage

from mildm_core.data.projection import Picture
from mildm_core.progress import checkpoint
from mildm_core.reporting.figures import Theme
from mildm_core.reporting.figures.chart import Chart

Maker = Callable[[Theme], Figure]
Zoom = Mapping[int, np.ndarray]
"""The corners to show, in data units, for each zoomed panel."""

_HOVER_PIXELS = 24


class Marks(NamedTuple):
    """The methods that can be clicked in a plot, those that are ticked, and what a click does."""

    listed: Sequence[str]
    ticked: Collection[str]
    click: Callable[[str], object]


class Series(NamedTuple):
    """One line or bar: its data, where that is in the picture, and the words for each point."""

    name: str
    values: np.ndarray
    pixels: np.ndarray
    words: Callable[[int], str]


class DrawnAxes(NamedTuple):
    """`box` holds the lower left and upper right pixels of one axes."""

    box: np.ndarray
    to_data: Callable[[np.ndarray], np.ndarray]
    to_pixels: Callable[[np.ndarray], np.ndarray]


class Rendering(NamedTuple):
    """Pixels are the widget's, counted from its upper left."""

    image: QImage
    series: list[Series]
    panels: dict[int, DrawnAxes]
    title: str
    targets: dict[str, QRectF]

    def target_at(self, place: QPointF) -> str | None:
        """The method whose key or cell is there."""
        return next((name for name, box in self.targets.items() if box.contains(place)), None)

    def nearest(self, x: float, y: float) -> tuple[np.ndarray, str] | None:
        """The point at the mouse, and what to say about it."""
        best, least = None, float(_HOVER_PIXELS)
        for series in self.series:
            across, down = (series.pixels - (x, y)).T
            distances = np.nan_to_num(np.hypot(across, down), nan=np.inf)
            if not len(distances):
                continue
            at = int(distances.argmin())
            if distances[at] < least:
                best = series.pixels[at], series.words(at)
                least = distances[at]
        return best

    def panel_at(self, x: float, y: float) -> int | None:
        for number, panel in self.panels.items():
            (left, bottom), (right, top) = panel.box
            if left <= x <= right and top <= y <= bottom:
                return number
        return None


def zoomed(make: Maker, theme: Theme, zoom: Zoom) -> Figure:
    figure = make(theme)
    for number, corners in zoom.items():
        for axes in figure.axes[number : number + 1]:
            axes.set(xlim=tuple(corners[:, 0]), ylim=tuple(corners[:, 1]))
    return figure


def render(
    figure: Figure,
    width: float,
    height: float,
    ratio: float,
    scale: float = 1,
    pictures: Sequence[Picture] = (),
    marks: Marks | None = None,
) -> Rendering:
    """`ratio` is the screen's pixels for each of the widget's, and `scale` sizes the lettering.

    `pictures` name the points of a scatter plot.
    """
    checkpoint()
    assert isinstance(figure, Chart)
    if marks:
        figure.list_methods(marks.listed, marks.ticked)
    figure.set_dpi(100 * scale * ratio)
    figure.set_size_inches(width / (100 * scale), height / (100 * scale))
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())
    rows, columns, _ = pixels.shape
    image = QImage(pixels.data, columns, rows, QImage.Format.Format_RGBA8888)
    image = image.convertToFormat(QImage.Format.Format_RGB32)  # a copy, which outlives `pixels`
    image.setDevicePixelRatio(ratio)
    # matplotlib counts the screen's pixels from the lower left, and Qt its own from the upper left.
    flip, origin = np.array([1 / ratio, -1 / ratio]), np.array([0, rows / ratio])
    series, panels = [], {}
    for number, axes in enumerate(figure.axes):
        if not axes.axison:
            continue
        forward = axes.transData.frozen()
        inverse = axes.transData.inverted().frozen()
        panels[number] = DrawnAxes(
            box=axes.bbox.get_points() * flip + origin,
            to_data=lambda points, inverse=inverse: inverse.transform((points - origin) / flip),  # type: ignore[misc]
            to_pixels=lambda values, forward=forward: forward.transform(values) * flip + origin,  # type: ignore[misc]
        )
        if figure.cells:  # each shows its value already
            continue
        for name, values, words in _points(axes, pictures[number] if pictures else None):
            series.append(Series(name, values, panels[number].to_pixels(values), words))
    targets = {
        name: QRectF(*(QPointF(*at) for at in box.get_points() * flip + origin)).normalized()
        for name, box in figure.targets()
        if marks and name in marks.listed
    }
    return Rendering(image, series, panels, figure.title.replace(r"\$", "$"), targets)


def _number(value: float) -> str:
    if value % 1 == 0:
        return f"{value:,.0f}"
    return f"{value:.3f}" if abs(value) >= 0.01 else f"{value:.3g}"


def _points(axes: Axes, picture: Picture | None) -> Iterator[tuple[str, np.ndarray, Any]]:
    figure: Any = axes.figure
    across = axes.get_xlabel() or max(each.get_xlabel() for each in figure.axes)
    up = axes.get_ylabel() or figure.get_supylabel()
    across, up = (text.replace("\n", " ").replace(r"\$", "$") for text in (across, up))
    has_named_rows = axes.yaxis_inverted()

    def describer(name: str, values: np.ndarray) -> Callable[[int], str]:
        if picture:
            names = [n for n, own in zip(picture.names, picture.labels, strict=True) if own == name]
            return lambda at: f"{names[at]}\nLabel: {name}"
        if has_named_rows:
            return lambda at: f"{name}: {_number(values[at, 0])}"
        return lambda at: (
            f"{name}\n{across}: {_number(values[at, 0])}\n{up}: {_number(values[at, 1])}"
        )

    for line in axes.lines:
        name, values = str(line.get_label()), np.asarray(line.get_xydata())
        yield name, values, describer(name, values)
    bar: Any
    for bar in (patch for patch in axes.patches if isinstance(patch, Rectangle)):
        x, y = bar.get_center()
        name = str(bar.get_label())
        if has_named_rows:
            values = np.array([(bar.get_width(), y)])
            yield name, values, describer(name, values)
        else:
            words = f"{across}: {name}\n{up}: {_number(bar.get_height())}"
            yield name, np.array([(x, bar.get_height())]), lambda _, words=words: words
