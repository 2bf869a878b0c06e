"""Fonts for the PDF, and plain text as the markup of ReportLab's paragraphs."""

from functools import cache
from itertools import groupby
from pathlib import Path
from unicodedata import bidirectional
from xml.sax.saxutils import escape

from matplotlib import get_data_path
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont

from mildm_core.reporting.glyphs import has_font, spelled

REGULAR, BOLD, MONO = "DejaVuSans", "DejaVuSans-Bold", "DejaVuSansMono"

_READERS_FONTS = {
    "gb2312": "STSong-Light",
    "shift_jis": "HeiseiKakuGo-W5",
    "euc_kr": "HYGothic-Medium",
    "gbk": "STSong-Light",
}
"""East Asian fonts, by the character set that each covers.

PDF readers stand in one of the computer's own for them, so they are used only where there is one.
"""


@cache
def load_fonts() -> None:
    for name in REGULAR, BOLD, MONO:
        pdfmetrics.registerFont(TTFont(name, Path(get_data_path(), "fonts", "ttf", f"{name}.ttf")))


@cache
def _font_for(character: str, font: str) -> str | None:
    # Right-to-left scripts would come out backwards.
    if bidirectional(character) in ("R", "AL") or ord(character) > 0xFFFF:
        return None
    for name in font, REGULAR:
        if ord(character) in pdfmetrics.getFont(name).face.charToGlyph:
            return name
    for encoding, name in _READERS_FONTS.items():
        if character.encode(encoding, "ignore") and has_font(character):
            pdfmetrics.registerFont(UnicodeCIDFont(name))
            return name
    return None


def drawable(text: str) -> str:
    return spelled(text, lambda character: bool(_font_for(character, REGULAR)))


def runs(text: str, font: str) -> list[tuple[str, str]]:
    """Stretches of text, each with the font that can draw it."""
    grouped = groupby(drawable(text), lambda character: _font_for(character, font) or font)
    return [(name, "".join(characters)) for name, characters in grouped]


def markup(text: str, font: str = REGULAR) -> str:
    return "".join(f'<font name="{name}">{escape(run)}</font>' for name, run in runs(text, font))


def width(text: str, font: str, size: float) -> float:
    return sum(pdfmetrics.stringWidth(run, name, size) for name, run in runs(text, font))
