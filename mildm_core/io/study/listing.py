"""Which files of a folder may be data, and what their bags are called."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path

from mildm_core.io import limits
from mildm_core.io.formats.registry import READ_SUFFIXES
from mildm_core.io.request import stem_of, suffix_of
from mildm_core.makers.registry import item_suffixes
from mildm_core.progress import checkpoint
from mildm_core.support.errors import DataError
from mildm_core.support.wording import folded

_STRAY = re.compile(
    r"\..*|~\$.*|__macosx|__pycache__|\$recycle\.bin|thumbs\.db|desktop\.ini|icon\r"
    r"|_*(?:read[ _-]?me|licen[cs]e|liesmich|lisez-?moi)(?![a-z]).*|.*\.mildm(?:proj)?",
    re.I | re.S,
)
"""What systems and people leave in any folder. It is passed over without a word."""


def is_data(name: str) -> bool:
    return suffix_of(name) in READ_SUFFIXES


def is_item(name: str) -> bool:
    return suffix_of(name) in item_suffixes()


def may_be_bag(name: str) -> bool:
    return is_data(name) or is_item(name)


def _spellings(name: str) -> set[str]:
    """What the user may call a file."""
    return {folded(name), folded(stem_of(name.rpartition("/")[2]))}


def without(names: Iterable[str], unwanted: Iterable[str]) -> list[str]:
    gone = set(unwanted)
    return [name for name in names if name not in gone]


def wanted_and_skipped(names: list[str], leave_out: Sequence[str]) -> tuple[list[str], list[str]]:
    """The files to read, and those that the user has left out."""
    unwanted = set(map(folded, leave_out))
    skipped = [name for name in names if unwanted and _spellings(name) & unwanted]
    if not (wanted := without(names, skipped)):
        raise DataError("Every bag is left out. Keep at least one.")
    return wanted, skipped


def naming_any(skipped: list[str], leave_out: Sequence[str]) -> tuple[str, ...]:
    """Those of the user's names that the skipped files account for."""
    gone = set().union(*map(_spellings, skipped))
    return tuple(name for name in leave_out if folded(name) in gone)


def all_and_chosen(folder: Path, given: Sequence[str]) -> tuple[list[str], list[str]]:
    """A folder's files, and those of them that the user's paths or patterns allow."""
    if given and all((folder / name).is_file() for name in given):
        chosen = in_order(list(dict.fromkeys(given)))
        return list(dict.fromkeys([*chosen, *names_in(folder, depth=0)])), chosen
    names = names_in(folder)
    return names, matching(names, given) if given else names


def names_in(folder: Path, depth: int = limits.FOLDER_DEPTH) -> list[str]:
    """The paths of a folder's files from it, in the order in which people count."""
    names: list[str] = []
    for name in _walk(folder, "", depth, {os.path.realpath(folder)}):
        names.append(name)
        if len(names) > limits.FILES:
            raise DataError(
                f"It holds more than the limit of {limits.FILES:,} files. Open the subfolder that "
                "holds the study, or put the bags in one table."
            )
    return in_order(names)


def _walk(folder: Path, prefix: str, depth: int, seen: set[str]) -> Iterator[str]:
    checkpoint()
    with os.scandir(folder) as entries:
        inner = []
        for entry in entries:
            if _STRAY.fullmatch(entry.name):
                continue
            if entry.is_dir():
                inner.append(entry)
            elif entry.is_file() or entry.is_symlink():  # a broken link is a file that is missing
                yield prefix + entry.name
    for entry in sorted(inner, key=lambda entry: (entry.is_symlink(), entry.name)) if depth else ():
        if (real := os.path.realpath(entry)) not in seen:  # links may lead in a circle
            seen.add(real)
            yield from _walk(Path(entry), f"{prefix}{entry.name}/", depth - 1, seen)


def in_order(names: Sequence[str]) -> list[str]:
    """With s2 before s10, and the same on every system, since the order decides the folds."""

    def key(name: str) -> tuple[str, str]:
        return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name.casefold()), name

    return sorted(names, key=key)


def matching(names: Sequence[str], patterns: Sequence[str]) -> list[str]:
    """Those of the paths that are given, or that fit a pattern as a whole or by their last part."""
    given = set(patterns)
    wild = [pattern.casefold() for pattern in given.difference(names)]
    return [
        name
        for name in names
        if name in given
        or any(
            fnmatchcase(part, pattern)
            for pattern in wild
            for part in (name.casefold(), name.casefold().rpartition("/")[2])
        )
    ]


def ids_of(names: Sequence[str]) -> list[str]:
    """The shortest names that tell these files apart: their stems, if those do."""
    stems = [stem_of(name.rpartition("/")[2]) for name in names]
    if len(set(stems)) == len(names):
        return stems
    folders = subfolders_of(names)
    if len(set(stems)) == 1:  # such as P01/cells.csv
        spelled = ["/".join(own) or stem for own, stem in zip(folders, stems, strict=True)]
    else:
        spelled = ["/".join([*own, stem]) for own, stem in zip(folders, stems, strict=True)]
    counts = Counter(spelled)
    return [own if counts[own] == 1 else name for own, name in zip(spelled, names, strict=True)]


def subfolders_of(names: Sequence[str]) -> list[list[str]]:
    """Each file's folders, below those that all the files are in."""
    folders = [name.split("/")[:-1] for name in names]
    shared = shared_length(folders)
    return [own[shared:] for own in folders]


def shared_length(sequences: Sequence[Sequence[str]]) -> int:
    """How many letters or parts all of these begin with."""
    by_place = zip(*sequences, strict=False)
    return sum(1 for _ in takewhile(lambda items: len(set(items)) == 1, by_place))
