"""A project: which data is open, the settings, and every run."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Literal, NamedTuple

from mildm_core.data.source import Source
from mildm_core.evaluation.results import Result
from mildm_core.evaluation.settings import Settings
from mildm_core.io.hashing import combined, quick_hash, sha256
from mildm_core.io.request import suffix_of
from mildm_core.io.study.folder import path_from
from mildm_core.io.study.listing import matching, names_in
from mildm_core.storage import archive
from mildm_core.support.errors import DataError
from mildm_core.support.parallel import parallel_map
from mildm_core.support.wording import name_some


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
            if now.hashes != source.hashes or _added(now):
                continue
            if now.path == source.path:
                return Located("same", now, message="")
            message = f"{was.name} has moved, and was found unchanged in {Path(now.path).parent}."
            return Located("moved", now, message)
        # A folder can still be read when some of its files have gone.
        for now in complete or [now for now in found if now.is_folder and any(now.hashes[1:])]:
            message = (
                f"{_changes(source, now)} since the project was saved. "
                "The stored results are of the data as it was then."
            )
            return Located("changed", now, message)
        for now in found:
            if now.sha256 and not now.is_folder:
                lost = next(path for path, digest in now.files if not digest)
                message = (
                    f"{lost.name} is no longer with {was.name} in {Path(now.path).parent}. The "
                    "stored results still open; to run again, put it back."
                )
                return Located("missing", source, message)
        message = (
            f"{was.name} is no longer in {was.parent}. The stored results still open; "
            "to run again, open it from its new place."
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
    now, labels = replace(source, path=str(place)), source.options.labels
    names = [name for name, _ in source.companions]
    for position, (was, _) in enumerate(source.files[1:]):
        if labels and was.as_posix() == Path(labels.replace("\\", "/")).as_posix():
            # The labels may have moved with the data, or have stayed where they were.
            moved = Path(os.path.normpath(now.folder / names[position]))
            sheet = was if was.is_file() and not moved.is_file() else moved
            names[position] = path_from(now.folder, sheet)
            now = replace(now, options=replace(source.options, labels=str(sheet)))
    digests = list(parallel_map(lambda name: _digest(now.folder / name, quick_hash), names))
    main = combined(digests) if source.is_folder else _digest(place, sha256)
    return replace(now, sha256=main, companions=tuple(zip(names, digests, strict=True)))


def _added(source: Source) -> list[str]:
    """The files like a folder's bags that were not there when it was read."""
    known = {*dict(source.companions), *source.unread}
    if not source.is_folder or set(source.options.files) & known:
        return []
    suffixes = {suffix_of(name) for name, _ in source.companions[:-1] or source.companions}
    with suppress(DataError, OSError):
        names = [name for name in names_in(source.folder) if name not in known]
        names = matching(names, source.options.files) if source.options.files else names
        return [name for name in names if suffix_of(name) in suffixes]
    return []


def _changes(before: Source, now: Source) -> str:
    """Such as "s3.csv has changed and s9.csv has gone"."""
    files = list(zip(now.files, before.hashes, strict=True))[now.is_folder :]
    changes = {
        "changed": [path.name for (path, digest), old in files if digest and digest != old],
        "gone": [path.name for (path, digest), _ in files if not digest],
        "been added": _added(now),
    }
    return " and ".join(
        f"{name_some(names)} {'has' if len(names) == 1 else 'have'} {what}"
        for what, names in changes.items()
        if names
    )


def _folder(path: str | os.PathLike[str]) -> str:
    return str(Path(path).resolve().parent)


def _digest(path: Path, hashed: Callable[[Path], str]) -> str:
    with suppress(OSError):
        if path.is_file():
            return hashed(path)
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
