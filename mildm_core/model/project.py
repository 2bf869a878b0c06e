"""A project: which data is open, the settings, and every run."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import file_digest
from pathlib import Path, PureWindowsPath
from typing import Literal, NamedTuple

from mildm_core.data.source import Source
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

    Parameters
    ----------
    sources : tuple of Source
        The data that is open.
    settings : Settings, optional
        The experiment as it is set up.
    results : tuple of Result
        Every run.
    test : Source, optional
        The data to test on, if it is separate.
    saved_in, opened_in : str
        The project file's folders, for finding data that moved with it. Saving and loading set
        them.
    """

    sources: tuple[Source, ...] = ()
    settings: Settings | None = None
    results: tuple[Result, ...] = ()
    test: Source | None = None
    saved_in: str = ""
    opened_in: str = ""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the project to a file.

        Parameters
        ----------
        path : str or path
            A file that is there is replaced.

        Returns
        -------
        None
        """
        archive.save(path, "project", replace(self, saved_in=_folder(path), opened_in=""))

    def locate(self, source: Source) -> Located:
        """Look where the file was, where it would be had it moved with the project, and beside.

        Parameters
        ----------
        source : Source
            One of the project's. All its files must be found together.

        Returns
        -------
        Located
            The status, the source as it is now, and a message for the user.
        """
        was = Path(source.path)
        found = [_as_found(source, place) for place in self._places(source)]
        complete = [now for now in found if all(now.hashes)]
        for now in complete:
            if now == source:
                return Located("same", source, message="")
            if now.hashes == source.hashes:
                folder = Path(now.path).parent
                message = f"{was.name} has moved, and was found unchanged in {folder}."
                return Located("moved", now, message)
        if complete:
            now = complete[0]
            files = zip(now.files, source.hashes, strict=True)
            changed = next(path for (path, digest), before in files if digest != before)
            message = (
                f"{changed.name} has changed since the project was saved. "
                "The stored results are of the data as it was then."
            )
            return Located("changed", now, message)
        for now in found:
            if now.sha256:
                lost = next(path for path, digest in now.files if not digest)
                message = (
                    f"{lost.name} is no longer with {was.name} in {Path(now.path).parent}. The "
                    "stored results still open; to run again, put it back."
                )
                return Located("missing", source, message)
        message = (
            f"{was.name} is no longer in {was.parent}. The stored results still open; "
            "to run again, open the file from its new place."
        )
        return Located("missing", source, message)

    def _places(self, source: Source) -> list[Path]:
        """Where the main file may be, the likeliest first."""
        places = [Path(source.path)]
        with suppress(ValueError):  # on another drive
            places.append(Path(self.opened_in, os.path.relpath(source.path, self.saved_in or ".")))
        # The project may have been saved on another system.
        places.append(Path(self.opened_in, PureWindowsPath(source.path).name))
        return list(dict.fromkeys(place.resolve() for place in places))


def _as_found(source: Source, place: Path) -> Source:
    """The source with its main file at this place. A file that is not there has the hash ""."""
    companions = tuple((name, _digest(place.parent / name)) for name, _ in source.companions)
    return replace(source, path=str(place), sha256=_digest(place), companions=companions)


def _folder(path: str | os.PathLike[str]) -> str:
    return str(Path(path).resolve().parent)


def _digest(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file_digest(file, "sha256").hexdigest()
    return ""


def load_project(path: str | os.PathLike[str]) -> Project:
    """Open a project that was saved before. Its data files are not read.

    Parameters
    ----------
    path : str or path
        A file that `Project.save` wrote.

    Returns
    -------
    Project

    Raises
    ------
    DataError
        If the file is damaged or is no project.
    """
    with archive.opening(path, "project"):
        return replace(archive.load(path, "project"), opened_in=_folder(path))
