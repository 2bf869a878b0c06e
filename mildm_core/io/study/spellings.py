"""Finding each bag's row in a sheet, although people spell the same name in different ways."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from mildm_core.io.roles.id_parts import FILE_ENDING
from mildm_core.numerics import Ints
from mildm_core.progress import checkpoint
from mildm_core.support.wording import folded

_ANY_ENDING = re.compile(r"(?<=.)\.[a-z][a-z0-9]{1,7}$")
_TOKEN = re.compile(r"\d+|[^\W\d_]+|(?<=[^\W_])[+-](?![^\W_])")
"""Digits, letters, or a sign that ends a word: CD4+ is not CD4-."""

_DEEPEST = 4
_MOST_TOKENS = 40

Parts = tuple[str, ...]
"""The folders and the name in a path."""


def _parts(names: Sequence[str]) -> list[Parts]:
    """In lower case, without a known file ending or one that nearly all the names have."""
    paths = [FILE_ENDING.sub("", folded(name)) for name in names]
    endings = Counter(found[0] for path in paths if (found := _ANY_ENDING.search(path)))
    for ending, count in endings.most_common(1):
        if count >= max(2, 0.9 * len(paths)):
            paths = [path.removesuffix(ending) for path in paths]
    return [tuple(re.split(r"[\\/]+", path.removeprefix("./"))) for path in paths]


def _tokens(parts: Parts) -> Parts:
    """The runs of letters and of digits: the same for S-007, s_7 and S 07."""
    found = _TOKEN.findall("/".join(parts))
    return tuple(token.lstrip("0") or "0" for token in found) or parts


def _last(count: int, parts: Parts) -> Parts:
    return parts[-count:]


def _tokens_of_last(parts: Parts) -> Parts:
    return _tokens(parts[-1:])


class Match(NamedTuple):
    """For each name, the position of its key or -1.

    Attributes
    ----------
    same_as : for each key, the first that is spelled like it.
    is_partial : the keys are only a part of the names, as P7 is of P7_blood.
    loose : a name that was matched although it is spelled otherwise, or -1.
    """

    keys: Ints
    same_as: Ints
    is_partial: bool = False
    loose: int = -1


class Names:
    """The names of bags or files, to be looked up in several columns of keys."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names, self._parts = names, _parts(names)
        self._folders = {parts[-2] for parts in self._parts if len(parts) > 1}
        self._spelled: dict[int, list[Hashable]] = {}
        depth = min(_DEEPEST, max(map(len, self._parts), default=1))
        self._strict = [partial(_last, count) for count in range(depth, 0, -1)]
        self._spellings: list[Callable[[Parts], Hashable]] = [
            *self._strict,
            _tokens,
            _tokens_of_last,
        ]

    def match(self, keys: Sequence[str]) -> Match:
        """By ever looser spellings. One that two different names or keys share matches nothing."""
        parts = _parts(keys)
        first: dict[Parts, int] = {}
        same_as = np.array([first.setdefault(own, place) for place, own in enumerate(parts)])
        found = np.array([first.get(own, -1) for own in self._parts], dtype=np.intp)
        loose = -1
        for level, spelling in enumerate(self._spellings):
            checkpoint()
            if found.min(initial=0) >= 0:
                break
            names, used = self._as_spelled(level), set(found.tolist())
            spelled = {place: spelling(own) for own, place in first.items()}
            name_counts, key_counts = Counter(names), Counter(spelled.values())
            free = {s: p for p, s in spelled.items() if key_counts[s] == 1 and p not in used}
            for name in np.flatnonzero(found < 0).tolist():
                key = free.get(names[name], -1) if name_counts[names[name]] == 1 else -1
                if key >= 0 and not self._is_in_another_folder(self._parts[name], parts[key]):
                    found[name] = key
                    loose = name if level >= len(self._strict) else loose
        matched = np.count_nonzero(found >= 0)
        if matched < len(found) / 2 and matched < len(first) / 2 + 1:
            within = self._within({_tokens(own): place for own, place in first.items()}, len(first))
            if np.count_nonzero(within >= 0) > matched:
                return Match(within, same_as, is_partial=True)
        return Match(found, same_as, loose=loose)

    def _as_spelled(self, level: int) -> list[Hashable]:
        if level not in self._spelled:
            self._spelled[level] = list(map(self._spellings[level], self._parts))
        return self._spelled[level]

    def _is_in_another_folder(self, name: Parts, key: Parts) -> bool:
        """The row of ill/p2 is not that of well/p2, but the row of slides/p2 may be."""
        return min(len(name), len(key)) > 1 and key[-2] != name[-2] and key[-2] in self._folders

    @cached_property
    def _token_runs(self) -> list[Parts]:
        return [_tokens(parts)[-_MOST_TOKENS:] for parts in self._parts]

    def _within(self, keys: dict[Parts, int], count: int) -> Ints:
        """For each name, the longest key that is a part of it, if there is just one."""
        found = np.full(len(self.names), -1)
        lengths = sorted({len(key) for key in keys}, reverse=True)
        for name, tokens in enumerate(self._token_runs if len(keys) == count else ()):
            for length in lengths:
                runs = (tokens[start : start + length] for start in range(len(tokens)))
                if hits := {keys[run] for run in runs if len(run) == length and run in keys}:
                    found[name] = hits.pop() if len(hits) == 1 else -1
                    break
        return found
