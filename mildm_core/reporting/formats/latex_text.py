"""Any text as ASCII that pdflatex typesets with its standard fonts."""

import re
from functools import cache
from unicodedata import name as unicode_name
from unicodedata import normalize

from mildm_core.reporting.glyphs import spelled


def _greek_command(letter: str) -> str:
    name = unicode_name(letter).split()[-1].lower()
    return "\\" + name.replace("lamda", "lambda")  # Unicode spells it without the b


_SYMBOLS = {
    **{mark: "\\" + mark for mark in "#$%&_{}"},
    # In braces, so that they are not read as arguments of the command before them.
    **{mark: f"{{{mark}}}" for mark in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\`{}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "÷": r"$\div$",
    "★": r"$\star$",
    "≈": r"$\approx$",
    "≠": r"$\ne$",
    "−": "$-$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "²": r"$^2$",
    "–": r"\textendash{}",
    "…": r"\ldots{}",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "æ": r"\ae{}",
    "Æ": r"\AE{}",
    "ł": r"\l{}",
    "Ł": r"\L{}",
    **{letter: f"${_greek_command(letter)}$" for letter in "αβγδεζηθικλμνξπρστυφχψω"},
}
_ACCENTS = {
    "\N{COMBINING GRAVE ACCENT}": "`",
    "\N{COMBINING ACUTE ACCENT}": "'",
    "\N{COMBINING CIRCUMFLEX ACCENT}": "^",
    "\N{COMBINING TILDE}": "~",
    "\N{COMBINING MACRON}": "=",
    "\N{COMBINING BREVE}": "u",
    "\N{COMBINING DOT ABOVE}": ".",
    "\N{COMBINING DIAERESIS}": '"',
    "\N{COMBINING RING ABOVE}": "r",
    "\N{COMBINING DOUBLE ACUTE ACCENT}": "H",
    "\N{COMBINING CARON}": "v",
    "\N{COMBINING CEDILLA}": "c",
}


@cache
def _command(character: str) -> str | None:
    """How LaTeX's standard fonts write a character that is not simply typed."""
    parts = normalize("NFD", character)
    if parts[0].isascii() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return _SYMBOLS.get(character)


def drawable(text: str) -> str:
    return spelled(text, lambda character: bool(_command(character)))


def escaped(text: str) -> str:
    """ASCII that typesets as `text`, in which a very long word may break anywhere."""
    words = []
    for word in drawable(text).split(" "):
        between_letters = r"\allowbreak{}" if len(word) > 20 else ""
        words.append(between_letters.join(_command(letter) or letter for letter in word))
    return re.sub(r"([-'])(?=\1)", r"\1{}", " ".join(words))  # no dashes or quotes from pairs
