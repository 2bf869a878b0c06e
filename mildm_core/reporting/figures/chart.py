"""A figure that fits its words to whatever size it is given, and keeps the numbers behind it."""

import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox

from mildm_core.reporting.figures.themes import Theme
from mildm_core.reporting.glyphs import has_font, plot_fonts, shortened, spelled

WIDTH, HEIGHT = 7.0, 4.0
"""Inches, at 100 pixels each."""

_NARROW = 300
"""Points, as are all lengths from here on. A narrower figure has its legend below."""
_HANDLE, _LINE = 4.0, 1.55
"""What a legend's entry takes besides its text, and its height, in units of the text's size."""
_AROUND_AXES, _ROW, _UPRIGHT = 75, 12.5, 85
_HINTING = 1.06
"""Text on a screen can be this much wider than its outlines."""
_MOST_IN_LEGEND = 52
_SHARE_FOR_NAMES = 0.38


def plain(text: str, most: int = 80) -> str:
    """Text that is short enough, can be drawn, and is not taken for a formula."""
    return shortened(spelled(text, has_font), most).replace("$", r"\$")


def lettering(theme: Theme, size: float = 9) -> dict[str, Any]:
    return {"color": theme.text, "fontsize": size, "fontfamily": list(plot_fonts())}


@lru_cache(4096)
def _width(text: str, size: float) -> float:
    font = FontProperties(family=list(plot_fonts()), size=size)
    widths = (
        text_to_path.get_text_width_height_descent(t, font, False)[0] for t in text.split("\n")
    )
    return _HINTING * max(widths)


def _wrapped(text: str, size: float, room: float, most_lines: int = 99) -> str:
    """`plain` text in lines that fit. It is shortened only if it would need too many."""
    whole = lines = text.replace(r"\$", "$")
    letters = len(whole)
    while letters > 3 and (width := _width(lines, size)) > room:
        letters = max(3, min(letters - 1, int(max(map(len, lines.split("\n"))) * room / width)))
        parts, kept = textwrap.wrap(whole, letters), letters * most_lines
        while len(parts) > most_lines:
            parts, kept = textwrap.wrap(shortened(whole, max(kept, 3)), letters), kept - 1
        lines = "\n".join(parts)
    return lines.replace("$", r"\$")


class Cell(NamedTuple):
    """A part of a grid that stands for one method. `box` is in the units of the data."""

    text: Text
    box: Bbox


class Chart(Figure):
    """All its texts must be `plain`.

    Attributes
    ----------
    title : before it is broken into lines.
    keys : the legend's samples and texts.
    cells : by the name of their method.
    """

    def __init__(self, theme: Theme, height: float = HEIGHT) -> None:
        super().__init__((WIDTH, height), 100, facecolor=theme.background, layout="constrained")
        self.theme, self.title = theme, ""
        self.keys: list[tuple[Artist, str]] = []
        self.cells: dict[str, Cell] = {}
        self._numbers: list[Mapping[str, Any]] = []
        self._labels: list[tuple[Text, str, float, float]] = []
        self._names: dict[Axis, Sequence[str]] = {}
        self._fitted: object = None
        self._written: dict[Text, str] = {}
        self._heading = self.suptitle("", ha="left", **lettering(theme))
        self._heading.set_in_layout(False)

    def record(self, columns: Mapping[str, Any]) -> None:
        """Add lines to the numbers behind the plot. A single value stands for every line."""
        self._numbers.append(columns)

    def numbers(self) -> tuple[list[str], list[list[Any]]]:
        """The header and the lines of all that was recorded."""
        header = list(dict.fromkeys(name for columns in self._numbers for name in columns))
        lines: list[list[Any]] = []
        for columns in self._numbers:
            parts = (np.array(columns.get(name), dtype=object, ndmin=1) for name in header)
            lines += np.column_stack(np.broadcast_arrays(*parts)).tolist()
        return header, lines

    def wrap(self, text: Text, across: float = 0, up: float = 0) -> None:
        """Keep a text within a share of the figure's width, or of its height."""
        self._labels.append((text, text.get_text(), across, up))

    def name_ticks(self, axis: Axis, places: Sequence[float], names: Sequence[str]) -> None:
        """Label an axis with the user's names, which will be wrapped to the room that they have."""
        self._names[axis] = [plain(name) for name in names]
        axis.set_ticks(places, self._names[axis], **lettering(self.theme, 8))

    def list_methods(self, listed: Sequence[str], ticked: Collection[str]) -> None:
        """For a screen: tick cells, and give each listed curve that is not drawn a faint key."""
        for name in self.cells.keys() & set(ticked):
            self.cells[name].text.set_text(f"✓ {self.cells[name].text.get_text()}")
        if self.keys:
            drawn = {str(key[0].get_label()): key for key in self.keys}
            others = [key for key in self.keys if key[0].get_label() not in listed]
            methods = (
                drawn.get(name) or (Line2D([], [], visible=False, label=name), plain(name))
                for name in listed
                if name in drawn or name not in ticked
            )
            self.keys = [*methods, *others]

    def targets(self) -> Iterator[tuple[str, Bbox]]:
        """Once drawn: the name and the pixels of each key and cell."""
        for name, cell in self.cells.items():
            yield name, cell.box.transformed(cell.text.get_transform())
        for legend in self.legends:
            for (sample, _), text in zip(
                self.keys[: _MOST_IN_LEGEND - 1], legend.get_texts(), strict=False
            ):
                box, size = text.get_window_extent(), float(text.get_fontsize()) * self.dpi / 72
                reach = [[-(_HANDLE - 1) * size, -size / 5], [0, size / 5]]
                yield str(sample.get_label()), Bbox(box.get_points() + reach)

    def height_for(self, inches: float) -> float:
        """The inches of height with which, at this width, no text has to shrink."""
        width = inches * 72
        title_lines = _wrapped(self.title, 10, width - 8).count("\n")
        rows = max((self._rows_height(axis, width) for axis in self._names), default=0)
        grid = self.axes[0].get_gridspec() if self.axes else None
        height = max(rows + _AROUND_AXES, 95 * (grid.nrows if grid else 1) + 45)
        if not rows:
            height = max(height, 210 if width < _NARROW else 72 * HEIGHT)
        panel = 0.9 * (width - 50) / (grid.ncols if grid else 1)
        headings = [_wrapped(axes.get_title().replace("\n", " "), 8, panel) for axes in self.axes]
        height += 10 * max(text.count("\n") for text in headings) * (grid.nrows if grid else 1)
        names = [n for axis, own in self._names.items() if axis is axis.axes.xaxis for n in own]
        height += min(_UPRIGHT, max((_width(name, 8) for name in names), default=0)) * 0.7
        labels, size, columns = self._legend_below(width)
        if width < _NARROW or rows or len(labels) > 18:
            height += self._legend_height(labels, size, columns)
        return (height + 13 * title_lines) / 72

    def _rows_height(self, axis: Axis, width: float) -> float:
        if not axis.get_inverted():
            return 0
        names = [_wrapped(name, 8, _SHARE_FOR_NAMES * width, 3) for name in self._names[axis]]
        lines = 1 + max(name.count("\n") for name in names)
        is_grid = axis.axes.xaxis in self._names or bool(self.cells)
        each = max(_ROW * lines, 22 if is_grid else 0, min(40 if is_grid else 24, 130 / len(names)))
        return each * len(names)

    def draw(self, renderer: RendererBase) -> None:
        self.fit()
        super().draw(renderer)

    def fit(self) -> None:
        """Break the texts into lines and place the legend, for the size that the figure has now."""
        width, height = self.get_size_inches() * 72
        if (state := (width, height, self.title, list(self.keys))) == self._fitted:
            return
        self._fitted = state
        size = 9 if width < _NARROW else 10
        self._write(self._heading, "", _wrapped(self.title, size, width - 8))
        self._heading.set(x=4 / width, ha="left", size=size, in_layout=bool(self.get_suptitle()))
        below, beside = self._place_legend(width, height)
        across, up = width - beside, height - below - _AROUND_AXES
        for text, whole, share_across, share_up in self._labels:
            room = share_across * (across - 50) + share_up * (up + 45)
            self._write(text, whole, _wrapped(whole, float(text.get_fontsize()), room))
        for axis, names in self._names.items():
            if axis is axis.axes.yaxis:
                self._fit_rows(axis, names, _SHARE_FOR_NAMES * across, up / len(names))
        for axis, names in self._names.items():
            if axis is axis.axes.xaxis:
                self._fit_columns(axis, names, (across - self._left_of(axis.axes)) / len(names))

    def _write(self, text: Text, first: str, lines: str) -> None:
        """A text that a caller has changed through matplotlib is left as they wrote it."""
        if text.get_text() == self._written.get(text, first):
            text.set_text(lines)
            self._written[text] = lines

    def _left_of(self, axes: Axes) -> float:
        names = axes.get_yticklabels() if axes.yaxis in self._names else []
        return 35 + max((_width(name.get_text(), 8) for name in names), default=20)

    def _fit_rows(self, axis: Axis, names: Sequence[str], across: float, each: float) -> None:
        """In a low window the names shrink, rather than overlap."""
        size, lines = float(np.clip(each / 1.1, 2, 8)), int(np.clip(each // 9.6, 1, 3))
        axis.set_ticklabels([_wrapped(name, size, across, lines) for name in names], fontsize=size)

    def _fit_columns(self, axis: Axis, names: Sequence[str], each: float) -> None:
        """Names stand upright if their words would have to be broken."""
        longest = max(_width(word, 8) for name in names for word in name.split(" "))
        is_upright = longest > each and each < 60
        room, lines = (_UPRIGHT, int(np.clip(each // 10, 1, 4))) if is_upright else (each - 2, 4)
        wrapped = [_wrapped(name, 8, room, lines) for name in names]
        axis.set_ticklabels(wrapped, rotation=90 * is_upright)

    def _listed_keys(self) -> list[tuple[Artist, str]]:
        if len(self.keys) <= _MOST_IN_LEGEND:
            return self.keys
        rest = f"and {len(self.keys) - _MOST_IN_LEGEND + 1:,} more"
        return [*self.keys[: _MOST_IN_LEGEND - 1], (Line2D([], [], linestyle=""), rest)]

    def _legend_below(self, width: float) -> tuple[list[str], float, int]:
        """The texts, their size, and the most columns that fit."""
        keys = self._listed_keys()
        size = 7 if len(keys) > 18 else 7.5 if width < _NARROW else 8.5
        labels = [_wrapped(text, size, width - 8 - _HANDLE * size) for _, text in keys]
        widths = np.array([_width(label, size) + _HANDLE * size for label in labels])
        fitting = (
            count
            for count in range(len(labels), 1, -1)
            if sum(part.max() for part in np.array_split(widths, count)) <= width - 4
        )
        return labels, size, next(fitting, 1)

    @staticmethod
    def _legend_height(labels: Sequence[str], size: float, columns: int) -> float:
        lines = np.array([1 + label.count("\n") for label in labels])
        return _LINE * size * max(part.sum() for part in np.array_split(lines, columns))

    def _place_legend(self, width: float, height: float) -> tuple[float, float]:
        """Below or beside the axes, whichever leaves them larger. Gives the room taken."""
        self.legends.clear()
        if not (keys := self._listed_keys()):
            return 0, 0
        labels, size, columns = self._legend_below(width)
        below, beside = self._legend_height(labels, size, columns), 0.0
        narrow = [_wrapped(text, size, 0.3 * width) for _, text in keys]
        stacks = ceil(self._legend_height(narrow, size, 1) / max(height - 30, 1))
        taken = stacks * (max(_width(label, size) for label in narrow) + _HANDLE * size)
        is_larger = min((width - taken) / 1.15, height) > min(width / 1.15, height - below)
        if width >= _NARROW and below > 2 * _LINE * size and is_larger:
            labels, columns, below, beside = narrow, stacks, 0, taken
        legend = self.legend(
            [sample for sample, _ in keys],
            ["-"] * len(keys),  # matplotlib leaves out labels that start with "_"
            loc="outside right center" if beside else "outside lower center",
            ncols=columns,
            frameon=False,
            fontsize=size,
            handlelength=2.6,
            handletextpad=0.5,
            labelspacing=0.4,
            columnspacing=0.9,
            borderpad=0.1,
            borderaxespad=0.3,
        )
        for text, label, (sample, _) in zip(legend.get_texts(), labels, keys, strict=True):
            text.set(text=label, **lettering(self.theme, size))
            text.set_alpha(1 if sample.get_visible() else 0.45)
        return below, beside
