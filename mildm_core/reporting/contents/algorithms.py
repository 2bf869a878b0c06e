"""The methods and classifiers that were used, with their settings and sources."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from mildm_core.catalog import Entry
from mildm_core.catalog.descriptions import background_of, description_of
from mildm_core.reporting.document import Block, Items, Paragraph, items_of
from mildm_core.support.errors import SettingsError
from mildm_core.support.phrases import listed
from mildm_core.support.words import Words

FILLING_IN = (
    "Any missing number became its feature's mean in the training bags, and any missing category "
    "the commonest. Categories were coded as indicators."
)
STANDARDISING = "Each feature was divided by its standard deviation in the training bags."

_OVERRIDDEN_BY_SIGMA = ("width", "scaling")


class References(dict[str, int]):
    """Each source's number, in the order of first mention."""

    def cite(self, *sources: str) -> str:
        numbers = [self.setdefault(source, len(self) + 1) for source in sources if source]
        return f" {numbers}" if numbers else ""

    def blocks(self) -> list[Block]:
        return [Items("References", list(self), numbered=True)] if self else []


def paragraph(lead: str, sentences: Iterable[str]) -> list[Block]:
    """A paragraph, or nothing if there are no sentences."""
    text = " ".join(sentences)
    return [Paragraph(text, lead=lead)] if text else []


def algorithm_blocks(
    chosen: Iterable[tuple[str, Callable[[str], Entry]]],
    options: Mapping[str, Any],
    words: Words,
    references: References,
) -> list[Block]:
    """`chosen` pairs each name with the function that finds its entry."""
    background: dict[str, None] = {}
    texts: list[str] = []
    users: dict[str, list[str]] = {}
    for name, find in chosen:
        try:
            entry = find(name)
        except SettingsError:  # a stored result can outlive its plug-in
            texts.append(f"{name}: not installed on this computer.")
            continue
        background |= dict.fromkeys(background_of(entry))
        texts.append(f"{name}{references.cite(entry.citation)}. {words.say(description_of(entry))}")
        if values := _settings(entry, options):
            users.setdefault(words.say(values), []).append(name)
    settings = (f"{listed(names, len(names))} ({values})." for values, names in users.items())
    return [
        *paragraph("Mapping.", map(words.say, background)),
        *items_of("Methods and classifiers", texts),
        *paragraph("Settings.", settings),
    ]


def _settings(entry: Entry, options: Mapping[str, Any]) -> str:
    given, values = entry.arguments(options), []
    for option in entry.options:
        if not (option.name in _OVERRIDDEN_BY_SIGMA and given.get("sigma2")):
            value = given.get(option.name, option.default)
            shown = f"{value:,.12g}" if isinstance(value, int | float) else value
            label = option.label[0].lower() + option.label[1:]
            values.append(
                f"{label} = {shown}" if value is not None else f"{label}: {option.automatic}"
            )
    return "; ".join(values)
