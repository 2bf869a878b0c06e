"""What a caller asks of a reader."""

import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mildm_core.data.features import Feature
from mildm_core.data.source import ReadOptions
from mildm_core.io import limits
from mildm_core.makers.base import MakerEntry
from mildm_core.makers.registry import ROWS, entry_for
from mildm_core.support.errors import DataError
from mildm_core.support.frames import is_frame


@dataclass(frozen=True)
class Request:
    """One reading of a file, a folder or a DataFrame. The fields are the arguments of `read`.

    For a `frame`, the `path` only names the data set. `as_text` is for a sheet of labels: a table
    keeps the spelling of every cell. `is_one_of_many` is for the bags of a folder.
    """

    path: Path
    options: ReadOptions
    features: Sequence[Feature] | None = None
    like: ReadOptions = field(default_factory=ReadOptions)
    head_only: bool = False
    is_glance: bool = False  # with `head_only`: just enough of a text to tell its layout
    frame: Any = None
    as_text: bool = False
    is_one_of_many: bool = False

    @classmethod
    def of(
        cls,
        data: Any,
        options: ReadOptions,
        *,
        features: Sequence[Feature] | None = None,
        like: ReadOptions | None = None,
        head_only: bool = False,
    ) -> Request:
        """The request for a path, several paths or a DataFrame."""
        frame = None
        if is_frame(data):
            path, frame = Path("data"), data
        elif isinstance(data, str | os.PathLike):
            path = Path(data)
        elif is_paths(data):
            path, options = _as_one([Path(each) for each in data], options)
        else:
            raise TypeError(
                "Give the path of a file or folder, a list of paths, or a pandas DataFrame, not a "
                f"{type(data).__name__}. For a list of bags, use Dataset.from_arrays."
            )
        like = like or ReadOptions()
        return cls(path, options, features=features, like=like, head_only=head_only, frame=frame)

    @property
    def instances(self) -> str | None:
        """The instances that are asked for. A model's are those that it learned from."""
        if self.features is None:
            return self.options.instances
        return self.like.instances or ROWS

    def instances_of(self, entry: MakerEntry) -> str:
        """The instances to make of these items."""
        if self.instances is None or self.instances in entry.instances:
            return self.instances or next(iter(entry.instances))
        if self.features is not None:
            learned = "measurements" if self.instances == ROWS else entry_for(self.instances).name
            raise DataError(f"It holds {entry.name}, but training had {learned}.")
        choices = " or ".join(entry.instances)
        raise DataError(f"It holds {entry.name}, whose instances can only be {choices}.")

    @property
    def is_folder(self) -> bool:
        return self.frame is None and self.path.is_dir()

    @property
    def name(self) -> str:
        """What messages call the data."""
        if self.frame is not None:
            return "DataFrame"
        return self.path.name if self.path.name not in ("", "..") else self.path.resolve().name

    @property
    def suffix(self) -> str:
        return suffix_of(self.path.name)

    @property
    def stem(self) -> str:
        if self.frame is not None:
            return self.path.name
        return self.name if self.is_folder else stem_of(self.name)


def is_paths(data: Any) -> bool:
    is_list = isinstance(data, list | tuple) and len(data) > 0
    return is_list and all(isinstance(each, str | os.PathLike) for each in data)


def _as_one(paths: list[Path], options: ReadOptions) -> tuple[Path, ReadOptions]:
    """Several files are some of the files of their folder. A folder may come with its labels."""
    folders = [path for path in paths if path.is_dir()]
    if len(paths) == 1:
        return paths[0], options
    if len(folders) == 1 and len(paths) == 2 and not options.labels:
        return folders[0], replace(options, labels=str(paths[1 - paths.index(folders[0])]))
    for path in paths:
        if not path.is_file():
            what = "a folder. Open the folder that holds them all" if folders else "not there"
            raise DataError(f"Cannot read these as the bags of one study: {path} is {what}.")
    whole = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100, as links must stay
    try:
        folder = Path(os.path.commonpath([path.parent for path in whole]))
    except ValueError:
        raise DataError("The files are on different drives. Put them in one folder.") from None
    return folder, replace(options, files=tuple(p.relative_to(folder).as_posix() for p in whole))


def suffix_of(name: str) -> str:
    """A file's suffix in lower case, not counting .gz."""
    return os.path.splitext(name.lower().removesuffix(".gz"))[1]  # noqa: PTH122, for its speed


def stem_of(name: str) -> str:
    return name[: len(name) - len(suffix_of(name)) - (3 if name.lower().endswith(".gz") else 0)]


def check_file(path: Path) -> None:
    if not path.is_file():
        what = "It is a folder or a device" if path.exists() else "There is no such file"
        raise DataError(f"{what}. Check the path: {path}")
    if path.stat().st_size > limits.FILE_BYTES:
        raise DataError(f"It is larger than the limit of {limits.FILE_BYTES >> 30} GB.")


@contextmanager
def worded() -> Iterator[None]:
    """Put the ways in which reading any file can fail in the user's words."""
    try:
        yield
    except (EOFError, zlib.error) as error:
        raise DataError("It is damaged or cut short: fetch or save it again.") from error
    except OSError as error:
        raise DataError(f"{error.strerror or error}.") from error


def shown(text: str) -> str:
    """A user's text in quotes, short enough for a message."""
    return repr(text if len(text) <= 40 else f"{text[:40]}...")
