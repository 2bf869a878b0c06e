"""Names and counts, as they are written in messages and compared."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

_ID_WORDS = re.compile(r"\b(?:ids?|name|no|nr|num|number|code|key|column|\d+)\b")
_PLURALS = {"child": "children", "nucleus": "nuclei", "person": "people", "spectrum": "spectra"}
_PLURALS |= {"bacterium": "bacteria", "locus": "loci", "woman": "women", "fish": "fish"}
_PLURALS |= {"movie": "movies", "virus": "viruses", "lens": "lenses", "leaf": "leaves"}


def name_some(names: Sequence[str], most: int = 5) -> str:
    """A short list of names for a message."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def plural(noun: str) -> str:
    """In English. A word in another script is left as it is."""
    start, space, last = noun.rpartition(" ")
    if last in _PLURALS:
        return start + space + _PLURALS[last]
    if noun.endswith("mouse"):
        return noun.removesuffix("mouse") + "mice"
    if re.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    if re.search(r"(?:ch|sh|ss|x)$", noun):
        return noun + "es"
    return noun + "s" if re.search(r"[a-rt-zA-Z]$", noun) else noun


def singular(noun: str) -> str:
    """The word whose `plural` this is, or the word itself, as for "analysis" or "species"."""
    start, space, last = noun.rpartition(" ")
    irregular = {many: one for one, many in _PLURALS.items()} | {"mice": "mouse"}
    if last in irregular or last in _PLURALS:
        return start + space + irregular.get(last, last)
    if re.search(r"(?:ss|us|is|series|species|pancreas|atlas)$", noun):
        return noun
    return re.sub(r"(?<=ch|sh|ss)es$|(?<=x)es$|(?<=\w\w)s$", "", re.sub(r"ies$", "y", noun))


def counted(count: int, noun: str) -> str:
    """Such as "1 bag" or "3,130 bags"."""
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def sizes_in_words(bags: int, instances: int, features: int) -> str:
    return (
        f"{counted(bags, 'bag')}, {counted(instances, 'instance')}, {counted(features, 'feature')}"
    )


def classes_in_words(counts: Mapping[str, int], positive: str | None) -> str:
    """Such as "inactive: 60, active (positive): 40"."""
    entries = []
    for name, count in counts.items():
        mark = " (positive)" if name == positive else ""
        entries.append(f"{name[:30]}{mark}: {count:,}")
    return name_some(entries, most=4) or "no labels"


def folded(text: str) -> str:
    """What stays the same however a word is typed."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def find_name(name: str, names: Sequence[str]) -> int | None:
    """The position of a name: as it is spelled, or failing that in another case or spacing."""
    if name in names:
        return names.index(name)
    wanted = folded(name)
    return next((position for position, own in enumerate(names) if folded(own) == wanted), None)


def thing_in(column: str | None) -> str:
    """What a column of groups names: "patient" for PatientID or patient_no."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", column or "").lower()
    return " ".join(_ID_WORDS.sub("", spaced).split()) or "group"
