"""The one glossary, resources/glossary.md, which every tooltip and the Help window quote."""

from functools import cache
from html import escape
from pathlib import Path

from mildm_gui.theme import resource


@cache
def source() -> str:
    return Path(resource("glossary.md")).read_text("utf-8")


def _sections() -> list[tuple[str, str, str]]:
    return [section.partition("\n") for section in source().split("\n### ")[1:]]


def search(wanted: str) -> str:
    """The entries that mention something, as Markdown. Those named after it come first."""
    wanted = wanted.strip().casefold()
    found = [parts for parts in _sections() if wanted in "".join(parts).casefold()]
    found.sort(key=lambda parts: wanted not in parts[0].casefold())
    return "".join(f"\n### {''.join(parts)}" for parts in found)


@cache
def _meanings() -> dict[str, str]:
    """A heading lists the names of one term, separated by commas."""
    return {
        name.strip().casefold(): " ".join(text.split())
        for names, _, text in _sections()
        for name in names.split(",")
    }


def meaning(term: str) -> str:
    """Empty for a word that the glossary lacks. A remark in brackets is passed over."""
    return _meanings().get(term.partition(" (")[0].casefold(), "")


def tooltip(text: str, wrap: bool = True) -> str:
    """Text as a tooltip in which markup stays text."""
    if not text:
        return ""
    white_space = "pre-wrap" if wrap else "pre"
    return f'<p style="white-space: {white_space}">{escape(text)}</p>'
