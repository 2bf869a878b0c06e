"""Which characters the fonts at hand can draw, and what to show for the others."""

import re
from collections.abc import Callable
from functools import cache

from anyascii import anyascii

_CONTROL = re.compile(r"[\0-\x1f\x7f-\x9f\ud800-\udfff\u2028\u2029]")

_EAST_ASIAN_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Hiragino Sans GB",
    "Apple SD Gothic Neo",
    "Arial Unicode MS",
    "WenQuanYi Micro Hei",
    "Droid Sans Fallback",
)


def one_line(text: str) -> str:
    return _CONTROL.sub(" ", text)


def shortened(text: str, most: int) -> str:
    """Cut from the middle, since names often differ only at their ends."""
    tail = (most - 1) // 2
    return text if len(text) <= most else f"{text[: most - 1 - tail]}…{text[-tail:]}"


def spelled(text: str, drawable: Callable[[str], bool]) -> str:
    """One line, in which other characters are spelled in Latin letters, not left as blank boxes."""
    return "".join(c if c.isascii() or drawable(c) else anyascii(c) for c in one_line(text))


@cache
def plot_fonts() -> tuple[str, ...]:
    """The font that comes with matplotlib, then any of this computer's that can fill its gaps."""
    from matplotlib.font_manager import fontManager

    # A family with no regular weight makes matplotlib complain at every size of text.
    installed = {font.name for font in fontManager.ttflist if font.weight == 400}
    return ("DejaVu Sans", *(name for name in _EAST_ASIAN_FONTS if name in installed))


@cache
def _characters_of(family: str) -> frozenset[int]:
    from matplotlib.font_manager import FontProperties, findfont, get_font

    return frozenset(get_font(findfont(FontProperties(family=[family]))).get_charmap())


def has_font(character: str) -> bool:
    return any(ord(character) in _characters_of(family) for family in plot_fonts())
