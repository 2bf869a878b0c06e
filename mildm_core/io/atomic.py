"""Writing a file so that a failure or a crash leaves the previous one whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import copymode
from typing import BinaryIO
from uuid import uuid4

from mildm_core.errors import DataError


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of `path` once the block has succeeded."""
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise DataError(
            f"Could not write {path}: {error.strerror or error}. Nothing was changed; "
            "choose another place or make room."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()
