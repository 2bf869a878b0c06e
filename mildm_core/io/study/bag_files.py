"""Reading many files on several threads, each of which may be a bag."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import psutil

from mildm_core.io import limits
from mildm_core.io.formats.registry import read_file
from mildm_core.io.hashing import quick_hash, quick_hash_of
from mildm_core.io.questions import ChoiceNeeded
from mildm_core.io.request import Request, check_file, suffix_of, worded
from mildm_core.io.study.plain_arrays import read_plain_arrays
from mildm_core.io.study.plain_files import PlainFiles
from mildm_core.io.tables.table import Table
from mildm_core.numerics import runs_of_about
from mildm_core.progress import checkpoint, collecting_notes, step
from mildm_core.support.errors import DataError
from mildm_core.support.parallel import parallel_map
from mildm_core.support.wording import folded

_TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
_BYTES_AT_ONCE = 1 << 20
_COST_OF_A_FILE = 1 << 12
_LARGEST_PLAIN_FILE = 1 << 30
"""A plain file's text is held whole, and Cancel waits until it is parsed."""

_MODEL_BYTES = 1 << 15


@dataclass(eq=False)
class Part:
    """The rows of some files that have the same columns, one file after another."""

    names: list[str]
    sizes: list[int]
    table: Table
    is_measured: bool = False
    """Whether the format holds a bag's measurements and nothing else, so that it is no sheet."""

    @property
    def keys(self) -> tuple[str, ...]:
        """What its columns are matched by."""
        return _keys_of(tuple([column.name for column in self.table.columns]))[0]

    @property
    def has_names(self) -> bool:
        return self.table.has_header and not self.table.columns[0].is_unnamed

    @property
    def heading(self) -> frozenset[str]:
        return _keys_of(tuple([column.name for column in self.table.columns]))[1]


@lru_cache(maxsize=16)
def _keys_of(names: tuple[str, ...]) -> tuple[tuple[str, ...], frozenset[str]]:
    """The names in any letter case, but for those that differ in nothing else, as CO and Co do."""
    loose = [folded(name) for name in names]
    counts = Counter(loose)
    keys = [key if counts[key] == 1 else name for key, name in zip(loose, names, strict=True)]
    if len(set(keys)) < len(keys):
        keys = [
            f"{key} ({place})" if keys.count(key) > 1 else key for place, key in enumerate(keys)
        ]
    return tuple(keys), frozenset(keys)


@dataclass
class Found:
    """What came of reading some files. `notes` gives the files that each note is true of."""

    parts: list[Part] = field(default_factory=list)
    problems: dict[str, DataError] = field(default_factory=dict)
    hashes: dict[str, str] = field(default_factory=dict)
    notes: dict[str, list[str]] = field(default_factory=dict)

    def add(self, other: Found) -> None:
        self.parts += other.parts
        self.problems |= other.problems
        self.hashes |= other.hashes
        for text, names in other.notes.items():
            self.notes.setdefault(text, []).extend(names)


def read_files(paths: Mapping[str, Path], request: Request) -> Found:
    """Read each file, by its name. One that cannot be read does not stop the others."""
    sizes = {name: _size(path) for name, path in paths.items()}
    _check_total(sum(sizes.values()))
    texts = [n for n in paths if suffix_of(n) in _TEXT_SUFFIXES and sizes[n] < _LARGEST_PLAIN_FILE]
    plain = None
    if len(texts) > 2 and request.options.encoding is None:
        usual = sorted(texts, key=sizes.__getitem__)[len(texts) // 2]  # not the sheet of labels
        with step(0, 1, length=0):
            plain = _plain_route(paths[usual], request)
    quick = set(texts) if plain else set()

    found, held, free = Found(), 0, psutil.virtual_memory().available
    arrays = {name: path for name, path in paths.items() if suffix_of(name) == ".npy"}
    if 2 * len(arrays) > len(paths) and (read := read_plain_arrays(arrays, sizes)):
        part = Part(list(read.sizes), list(read.sizes.values()), read.table, is_measured=True)
        found = Found([part], hashes=read.hashes)
    names = [name for name in paths if name not in found.hashes]

    def read_batch(files: slice) -> Found:
        return _read_batch({name: paths[name] for name in names[files]}, request, plain, quick)

    # Small files go together, so that handing work to a thread costs little beside it.
    batches = runs_of_about([sizes[name] + _COST_OF_A_FILE for name in names], _BYTES_AT_ONCE)
    for more in parallel_map(read_batch, batches) if names else ():
        found.add(more)
        held += sum(getattr(part.table.matrix, "nbytes", 0) for part in more.parts)
        if held > free:  # packed files, or text, may grow
            raise MemoryError
    return found


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:  # which reading it will put in words
        return 0


def _check_total(size: int) -> None:
    if size > limits.FOLDER_BYTES:
        raise DataError(
            f"Its files hold {size / 2**30:,.0f} GB, past the limit of {limits.FOLDER_BYTES >> 30} "
            "GB. Open a part of the study, or export fewer instances of each bag."
        )


def _plain_route(path: Path, request: Request) -> PlainFiles | None:
    try:
        with worded(), collecting_notes() as notes:
            content = read_file(replace(request, path=path, head_only=True, is_glance=True))
    except DataError:
        return None
    if notes or content.bags is not None or content.is_one_bag:
        return None
    return PlainFiles.like(path, content.instances, _MODEL_BYTES)


def _read_batch(
    paths: dict[str, Path], request: Request, plain: PlainFiles | None, quick: set[str]
) -> Found:
    if plain and quick.issuperset(paths) and (found := _read_plainly(paths, plain)):
        return found
    found, names = Found(), list(paths)
    if plain and len(names) > 1 and not quick.isdisjoint(names):
        for half in names[: len(names) // 2], names[len(names) // 2 :]:  # to find the odd file
            found.add(_read_batch({name: paths[name] for name in half}, request, plain, quick))
        return found
    for number, name in enumerate(names):
        with step(number, len(names)):
            found.add(_read_one(name, replace(request, path=paths[name], is_one_of_many=True)))
    return found


def _read_plainly(paths: dict[str, Path], plain: PlainFiles) -> Found | None:
    checkpoint()
    try:
        contents = {name: path.read_bytes() for name, path in paths.items()}
    except OSError:
        return None
    if not (parsed := plain.read(list(contents.values()))):
        return None
    table, sizes = parsed
    hashes = {name: quick_hash_of(content) for name, content in contents.items()}
    return Found([Part(list(paths), sizes, table)], hashes=hashes)


def _read_one(name: str, request: Request) -> Found:
    try:
        with worded(), collecting_notes() as notes:
            check_file(request.path)
            content = read_file(request)
            if content.which_sheet:
                raise ChoiceNeeded(content.which_sheet)
            if content.bags is not None:
                raise DataError("It is a data set of many bags, and must be opened by itself.")
            if not len(content.instances):
                raise DataError("It has no rows of data.")
            digest = quick_hash(request.path)
    except DataError as error:
        return Found(problems={name: error})
    part = Part([name], [len(content.instances)], content.instances, content.is_one_bag)
    return Found([part], hashes={name: digest}, notes={text: [name] for text in notes})
