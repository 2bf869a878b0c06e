"""Writing a file so that a failure or a crash leaves the previous one whole."""

import errno
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import copymode
from threading import current_thread, main_thread
from typing import BinaryIO
from uuid import uuid4

from mildm_core.support.errors import DataError

_drafts: set[Path] = set()


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of `path` once the block has succeeded."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid4().hex}.part")
    _drafts.add(draft)
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise DataError(_why_not(path, error)) from error
    finally:
        with suppress(OSError):
            draft.unlink()
        _drafts.discard(draft)


def clean_up_if_terminated() -> None:
    """For our own programs: remove half-written files before a signal ends the process."""

    def terminate(number: int, _frame: object) -> None:
        for draft in list(_drafts):
            with suppress(OSError):
                draft.unlink()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    for name in ("SIGTERM", "SIGHUP") if current_thread() is main_thread() else ():
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, terminate)


def _why_not(path: str | os.PathLike[str], error: OSError) -> str:
    remedy = "Choose another place or name."
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        remedy = "Make room, or choose another place."
    elif isinstance(error, PermissionError) and os.path.isfile(path):  # noqa: PTH113
        remedy = "If it is open in another program, such as Excel, close it there first."
    return f"Could not write {path}: {error.strerror or error}. Nothing was changed. {remedy}"


def check_writable(path: Path) -> None:
    """Raise the error that writing would, as far as that can be known beforehand."""
    try:
        if not path.parent.is_dir():
            raise DataError(f"Cannot write {path}: there is no folder {path.parent}.")
        if path.is_dir() or not os.access(path.parent, os.W_OK):
            raise DataError(f"Cannot write {path}. Choose another place.")
        # On Windows, this fails while another program holds the file.
        with suppress(FileNotFoundError), path.open("r+b"):
            pass
    except OSError as error:
        raise DataError(_why_not(path, error)) from error
