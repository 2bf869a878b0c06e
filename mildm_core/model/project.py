"""A project: which data is open, the settings, and every run."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import file_digest
from pathlib import Path
from typing import Literal, NamedTuple

from mildm_core.data.dataset import Source
from mildm_core.evaluation.results import Result
from mildm_core.evaluation.settings import Settings
from mildm_core.storage import archive


class Located(NamedTuple):
    """Where a project's data file is now. `message` is empty if nothing has happened to it."""

    status: Literal["same", "moved", "changed", "missing"]
    source: Source
    message: str


@dataclass(frozen=True, eq=False)
class Project:
    """The data is referred to by path and hash, not held. The results stand without it.

    `saved_in` and `opened_in` are the project file's folders, for finding data that moved with it.
    """

    sources: tuple[Source, ...] = ()
    settings: Settings | None = None
    results: tuple[Result, ...] = ()
    test: Source | None = None
    saved_in: str = ""
    opened_in: str = ""

    def save(self, path: str | os.PathLike[str]) -> None:
        archive.save(path, "project", replace(self, saved_in=_folder(path), opened_in=""))

    def locate(self, source: Source) -> Located:
        """Look where the file was, where it would be had it moved with the project, and beside."""
        was = Path(source.path)
        places = [was, Path(self.opened_in, source.path.replace("\\", "/").rpartition("/")[2])]
        with suppress(ValueError):  # on another drive
            places.insert(1, Path(self.opened_in, os.path.relpath(was, self.saved_in or ".")))
        digests = {place.resolve(): digest for place in places if (digest := _digest(place))}
        for place, digest in digests.items():
            if digest == source.sha256 and place == was:
                return Located("same", source, "")
            if digest == source.sha256:
                message = f"{was.name} has moved, and was found unchanged in {place.parent}."
                return Located("moved", replace(source, path=str(place)), message)
        if digests:
            place, digest = next(iter(digests.items()))
            message = (
                f"{was.name} has changed since the project was saved. "
                "The stored results are of the data as it was then."
            )
            return Located("changed", replace(source, path=str(place), sha256=digest), message)
        message = (
            f"{was.name} is no longer in {was.parent}. The stored results still open; "
            "to run again, open the file from its new place."
        )
        return Located("missing", source, message)


def _folder(path: str | os.PathLike[str]) -> str:
    return str(Path(path).resolve().parent)


def _digest(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file_digest(file, "sha256").hexdigest()
    return ""


def load_project(path: str | os.PathLike[str]) -> Project:
    with archive.opening(path, "project"):
        return replace(archive.load(path, "project"), opened_in=_folder(path))
