"""Colours, dashes and markers. No two series differ in colour alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.colors import to_hex, to_rgb

_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)), (0, (8, 2)))
_MARKERS = "os^DvPX*"


@dataclass(frozen=True)
class Theme:
    """`colours` follow Okabe and Ito's palette, which suits colour-blind readers."""

    background: str
    text: str
    muted: str
    grid: str
    colours: tuple[str, ...]

    def point(self, position: int, **more: Any) -> dict[str, Any]:
        """Seven colours and eight markers give 56 different pairs."""
        return {
            "color": self.colours[position % len(self.colours)],
            "marker": _MARKERS[position % len(_MARKERS)],
            **more,
        }

    def line(self, position: int, **more: Any) -> dict[str, Any]:
        """Any two of the first 35 differ in at least two of colour, dashes and marker."""
        dashes = self.dashes(position // len(self.colours))
        return self.point(position, linestyle=dashes, linewidth=1.5, markersize=4.5, **more)

    def dashes(self, position: int) -> Any:
        return _DASHES[position % len(_DASHES)]

    def shaded(self, strength: float) -> tuple[str, str]:
        """A cell's colour at a strength from 0 to 1, and a colour for text on it."""
        ends = np.array([to_rgb(self.background), to_rgb(self.colours[0])])
        shade = np.array([1 - strength, strength]) @ ends
        luminance = shade**2.2 @ (0.2126, 0.7152, 0.0722)
        return to_hex(tuple(shade.clip(0, 1))), "#000000" if luminance > 0.22 else "#ffffff"


LIGHT = Theme(
    background="#ffffff",
    text="#1f2328",
    muted="#6a737d",
    grid="#e6e8eb",
    colours=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333"),
)
DARK = Theme(
    background="#1e2126",
    text="#e6e8eb",
    muted="#9aa3ad",
    grid="#363b43",
    colours=("#56b4e9", "#f0803c", "#1fbf92", "#e08fbd", "#f0e442", "#8c8cff", "#dddddd"),
)
