"""A heat map over a picture, and a gallery of its most telling patches."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image

from mildm_core.makers.base import AGAINST, FOR, TELLING_HEAT
from mildm_core.numerics import Floats, Ints
from mildm_core.support.errors import DataError

GALLERY = 6
SURROUNDINGS = 5
"""A patch in the gallery is shown in a square of so many patches across."""

_MOST_SHOWN, _MOST_IN_GALLERY = 1400, 300
_WIDE = 1.8
_OPACITY = 0.4


def draw_explanation(figure: Figure, picture: Image.Image, places: Ints, heat: Floats) -> None:
    """`places` has each patch's x, y, width and height."""
    if tuple((places[:, :2] + places[:, 2:]).max(axis=0)) != picture.size:
        raise DataError("Its file has changed since it was read.")
    shown = leading(places, heat)
    whole, gallery = _axes(figure, len(shown), is_wide=picture.width > _WIDE * picture.height)
    _show(whole, picture, (0, 0, *picture.size), _MOST_SHOWN)
    _tint(whole, places, heat)
    for rank, (axes, patch) in enumerate(zip(gallery, shown, strict=True), 1):
        x, y, width, height = places[patch].tolist()
        colour = FOR if heat[patch] >= 0 else AGAINST
        box = _surroundings(picture, x, y, width, height)
        _show(axes, picture, box, _MOST_IN_GALLERY)
        for own in axes, whole:
            own.add_patch(Rectangle((x, y), width, height, fill=False, ec=colour, lw=1.3))
        _number(axes, rank, colour, box[:2], xytext=(3, -3), ha="left", va="top")
        # Towards the middle, so that it stays on the picture.
        is_left, is_up = 2 * x < picture.width, 2 * y < picture.height
        corner = x + width * is_left, y + height * is_up
        offset = (2 if is_left else -2), (-2 if is_up else 2)
        sides = {"ha": "left" if is_left else "right", "va": "top" if is_up else "bottom"}
        _number(whole, rank, colour, corner, xytext=offset, **sides)


def leading(places: Ints, heat: Floats) -> list[int]:
    """The telling patches, the strongest first, without those in an earlier one's square."""
    is_telling = np.abs(heat) >= TELLING_HEAT
    left = np.argsort(-np.abs(heat), kind="stable")[: is_telling.sum()]
    reach, chosen = places[:, 2:].max(axis=0) * (SURROUNDINGS // 2), list[int]()
    while len(left) and len(chosen) < GALLERY:
        chosen.append(int(left[0]))
        left = left[(np.abs(places[left, :2] - places[left[0], :2]) > reach).any(axis=1)]
    return chosen


def _axes(figure: Figure, count: int, is_wide: bool) -> tuple[Axes, list[Axes]]:
    """A gallery of `count` is below a wide picture, and beside any other."""
    if not count:
        whole, small = figure.add_gridspec(1, 1)[0], []
    elif is_wide:
        cells = figure.add_gridspec(2, count, height_ratios=[2.2, 1])
        whole, small = cells[0, :], [cells[1, place] for place in range(count)]
    else:
        rows = min(count, GALLERY // 2)
        columns = -(-count // rows)
        cells = figure.add_gridspec(rows, 1 + columns, width_ratios=[2] + [1 / columns] * columns)
        whole = cells[:, 0]
        small = [cells[place // columns, 1 + place % columns] for place in range(count)]
    first, *rest = (figure.add_subplot(cell) for cell in (whole, *small))
    for axes in first, *rest:
        axes.set_axis_off()
    return first, rest


def _show(axes: Axes, picture: Image.Image, box: tuple[int, int, int, int], most: int) -> None:
    """Part of the picture, with the original's pixels as coordinates."""
    left, top, right, bottom = box
    factor = -(-max(right - left, bottom - top) // most)
    axes.imshow(np.asarray(picture.reduce(factor, box)), extent=(left, right, bottom, top))
    axes.set_autoscale_on(False)


def _tint(axes: Axes, places: Ints, heat: Floats) -> None:
    (xs, column), (ys, row) = (np.unique(own, return_inverse=True) for own in places.T[:2])
    colours = np.zeros((len(ys), len(xs), 4))
    colours[row, column, :3] = np.where(heat[:, None] >= 0, to_rgb(FOR), to_rgb(AGAINST))
    colours[row, column, 3] = _OPACITY * np.abs(heat).clip(0, 1)
    axes.imshow(colours, extent=axes.images[0].get_extent(), interpolation="nearest")


def _surroundings(
    picture: Image.Image, x: int, y: int, width: int, height: int
) -> tuple[int, int, int, int]:
    """A square about a patch, moved or cut so as to lie within the picture."""
    across, down = (min(SURROUNDINGS * max(width, height), side) for side in picture.size)
    left = min(max(0, x - (across - width) // 2), picture.width - across)
    top = min(max(0, y - (down - height) // 2), picture.height - down)
    return left, top, left + across, top + down


def _number(axes: Axes, rank: int, colour: str, point: tuple[int, int], **place: Any) -> None:
    """On a badge, which can be read on any picture and in either theme."""
    badge = {"boxstyle": "round,pad=0.15", "facecolor": colour, "linewidth": 0}
    label = axes.annotate(
        str(rank), point, textcoords="offset points", color="white", size=8, bbox=badge, **place
    )
    label.set_in_layout(False)
