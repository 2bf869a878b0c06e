"""What a column's name says about its role, and finding a column by name or number."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from mildm_core.io.tables.table import Column
from mildm_core.support.wording import find_name

Hint = Literal[
    "bag", "thing", "id", "instance", "bag label", "label", "outcome", "instance label", ""
]
"""A "thing" is often a bag, as a molecule is. An "outcome" is often a label, as a diagnosis is."""

ID_HINTS = ("bag", "thing", "id")
LABEL_HINTS = ("bag label", "label", "outcome", "instance label")


def _vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


_IDS = _vocabulary("id ids name identifier uuid mrn smiles filename path url")
_COUNTERS = _vocabulary("no nr num number index idx key code")
_THINGS = _vocabulary(
    "molecule mol compound drug ligand protein image img picture photo slide scan patient subject "
    "participant sample specimen document doc case group file video recording"
)
_INSTANCES = _vocabulary(
    "instance inst conformer conformation conf row rownames record patch tile unnamed fold split"
)
_OBJECTS = _vocabulary("cell object event nucleus detection spot barcode particle")
_LABELS = _vocabulary("label labels class classes target")
_OUTCOMES = _vocabulary(
    "active activity outcome output diagnosis response result status category positive y truth"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
_JOINED = re.compile(r"(bag|instance|mol|molecule|row|class|image|patient)(id|name|label|class)")


def words_of(name: str) -> tuple[str, ...]:
    """In lower case: center and x for Center_X or CenterX."""
    return tuple(word.lower() for word in _WORD.findall(name))


@lru_cache(maxsize=256)
def _hint_of(words: tuple[str, ...]) -> Hint:
    subject = set(words) - _IDS - _COUNTERS
    if subject & _LABELS and (words[-1] in _LABELS or subject <= _LABELS):
        if subject & _INSTANCES:
            return "instance label"
        if "bag" in subject:
            return "bag label"
        # "Atom class" or "distance to target" may well be features.
        return "label" if subject <= _LABELS | _THINGS | {"true", "lp"} else "outcome"
    if subject in ({"bag"}, {"bags"}):
        return "bag"
    if subject and subject <= _THINGS:
        return "thing"
    if subject and subject <= _INSTANCES:
        return "instance"
    if words and words[-1] in _IDS - {"path"}:
        return "id"
    if words and not subject:
        return "instance"
    return "outcome" if subject and subject - {"is", "bag"} <= _OUTCOMES else ""


@lru_cache(maxsize=1 << 14)
def hint(name: str) -> Hint:
    if joined := _JOINED.fullmatch(name.lower()):
        return _hint_of(joined.groups())
    words = words_of(name)
    found = "instance" if name == "#" else _hint_of(words)
    # Numbered columns, such as patch1, patch2 and output3, are a series of measurements.
    is_numbered = name[-1:].isdigit() and words[:1] != ("unnamed",)
    return "" if is_numbered and found not in ("label", "bag label", "id") else found


def names_objects(name: str) -> bool:
    """Such as Cell or ObjectNumber. They get no hint, since a cell or an event may be the bag."""
    subject = set(words_of(name)) - _IDS - _COUNTERS - {"label"}
    return len(subject) == 1 and subject <= _OBJECTS and not name[-1].isdigit()


def is_only_a_counter(name: str) -> bool:
    """Such as No or Nr, which do not say what they count."""
    words = set(words_of(name))
    return bool(words) and words <= _COUNTERS


def find(name: str, columns: Sequence[Column], by_number: bool = True) -> Column | None:
    """The column with this name, failing that in another letter case, failing that this number."""
    position = find_name(name, [column.name for column in columns])
    if position is not None:
        return columns[position]
    number = name.strip()
    if by_number and number.isdecimal() and len(number) < 10 and 1 <= int(number) <= len(columns):
        return columns[int(number) - 1]
    return None


POSITION = "it says where the instance is"
"""The `doubt` of a column of coordinates."""

FILING = "it only says how the data is filed"
"""The `doubt` of the names of files and subfolders, which may be the label or the group."""

CLOCK = r"time(stamp|[lm]sw|\d*(m?s|sec|min)?)|hdrt|t[lm]sw"
"""What cytometers call their clock, in lower case and without marks."""

RECORDING_TIME = "it says when the event was recorded"
"""The `doubt` of that clock."""
