"""Which of two classes is the positive one, as far as their names tell."""

import re
from collections.abc import Sequence
from typing import Any

_YES_WORDS = frozenset(
    {"true", "yes", "pos", "positive", "active", "ja", "oui", "sí", "wahr", "vrai", "verdadero"}
)
_NO_WORDS = frozenset(
    {"false", "no", "non", "not", "none", "neg", "negative", "inactive", "nein", "falsch", "faux"}
    | {"falso", "não", "normal", "healthy", "control", "benign", "other", "ok"}
)
_FAULTS = frozenset({"defect", "defects", "defective", "flawed", "faulty", "damaged"})
# These mean yes only beside their opposites: T may be a T cell, and 1 may stand beside 2.
_SHORT_YES = frozenset({"1", "+1", "1.0", "+", "t", "y", "si", "sim"})
_SHORT_NO = frozenset({"0", "-1", "0.0", "-1.0", "-", "f", "n"})
_NEGATED = re.compile(r"(?:non[ _-]?|not?[ _-])(.+)")


def _plain(name: Any) -> str:
    return str(name).strip().casefold().rstrip(".")


def _sounds_positive(name: Any) -> bool:
    return _plain(name) in _YES_WORDS | _SHORT_YES


def _says_no(name: str, other: str) -> bool:
    if name in _NO_WORDS:
        return True
    negated = _NEGATED.fullmatch(name)
    if not negated or negated[1] in _NO_WORDS:  # "not ok" is what one looks for
        return False
    return negated[1] == other or not name.isalpha()


def evident_positive(classes: Sequence[Any]) -> int | None:
    """The position of the positive one of two classes, or None if their names leave it open."""
    names = [_plain(name) for name in classes]
    votes = set()
    for position, (name, other) in enumerate([names, names[::-1]]):
        other_says_no = _says_no(other, name)
        says_yes = name in _YES_WORDS | _FAULTS or (name in _SHORT_YES and other in _SHORT_NO)
        if says_yes or other_says_no:
            votes.add(position)
    if len(votes) != 1:
        return None
    (position,) = votes
    negated = _NEGATED.fullmatch(names[1 - position])
    return None if negated and negated[1] in _NO_WORDS else position


def declared_positive(classes: Sequence[Any]) -> int:
    """For ARFF: the second declared, as in Weka, unless the first is named like 1 or yes."""
    first, second = map(_sounds_positive, classes)
    return 0 if first and not second else 1


def guess_positive(classes: Sequence[Any]) -> int:
    """For labels from a program, where nobody can be asked."""
    evident = evident_positive(classes)
    return declared_positive(classes) if evident is None else evident
